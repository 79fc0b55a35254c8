//! What rules and the built-in table know: spellings, addresses, repeats, Helm's values and encoded text.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tfsift::{Format, Rules};

use crate::support::*;

const SECRET: &str = "Zq8vN2xLr5Tk";

fn rule(path: &str, settings: &str) -> Rules {
    rules(&rule_text(path, settings))
}

fn rule_text(path: &str, settings: &str) -> String {
    format!("[[rule]]\nresource = '*'\npath = '{path}'\n{settings}\n")
}

fn edit(before: impl Into<Value>, after: impl Into<Value>) -> Value {
    update("acme_thing", json!({"setting": before.into()}), json!({"setting": after.into()}))
}

/// Adds a resource that marks `secret`, so that its copies are masked.
fn beside_secret(mut plan: Value, secret: &str) -> Value {
    let value = json!({"value": format!("!{secret}")});
    plan["resource_changes"].as_array_mut().unwrap().push(entry("acme_vault.main", &["no-op"], value.clone(), value));
    plan
}

#[track_caller]
fn omits(sifted: &Sifted, unwanted: &str) {
    assert!(!sifted.text().contains(unwanted), "{unwanted:?} in:\n{}", sifted.text());
}

mod spellings {
    use super::*;

    #[test]
    fn no_rule_is_suggested_for_a_key_that_it_cannot_name_alone() {
        let sized = |size: &str| json!({"": size, "*": size, "a.b": size});
        let suggested = sift(&edit(sized("2Gi"), sized("2048Mi"))).render(Format::Suggestions);
        let paths: Vec<_> = suggested.lines().filter(|line| line.starts_with("path = ")).collect();
        assert_eq!(paths, [r#"path = "setting.\"a.b\"""#]);
    }

    /// The `equal`, its hint, a value, another spelling of it, and values that only come close.
    const ROWS: [(&str, &str, &str, &str, &[&str]); 8] = [
        ("duration", "the same duration", "1h30m", "90m0s", &["1h31m", "90", "-90m", "1h30M", "1h 30m"]),
        ("duration", "the same duration", "P30D", "PT720H", &["P1M", "PT30D", "PT720M", "P30DT1S"]),
        ("quantity", "the same quantity", "2Gi", "2048Mi", &["2G", "2048M", "2049Mi", "2GiB"]),
        ("number", "the same number", "10", "10.0", &["010", "0xa", "1_0", "10.0.0", "10.0000000000000001", " 10x"]),
        ("dns-name", "the same DNS name", "a.example", "A.example.", &["a.example..", ".a.example", "b.example."]),
        ("final-newline", "only the final newline differs", "key", "key\n", &["key\n\n", "\nkey", "key "]),
        (
            "whitespace",
            "only whitespace differs",
            "<a>\n <b/>",
            "<a>\r\n\t<b/>",
            &["<a><b/>", "<a>\n\n <b/>", "<a> \n <b/>"],
        ),
        ("case", "only the case differs", "West", "west", &["Wes", "west "]),
    ];

    fn declaring(kind: &str) -> Rules {
        rule("setting", &format!("equal = ['{kind}']"))
    }

    #[test]
    fn only_its_own_rule_proves_each() {
        for (kind, hint, before, after, _) in ROWS {
            let plan = edit(before, after);
            sift(&plan).is("real").shows(hint);
            sift_with(&plan, &declaring(kind)).is("noise").shows("own rules hid 1 difference");
            sift_with(&plan, &rule("setting", &format!("equal = ['{kind}']\nlikely = true"))).is("likely");
            sift_with(&plan, &declaring("empty")).is("real");
            sift_with(&plan, &rule("other", &format!("equal = ['{kind}']"))).is("real");
        }
    }

    #[test]
    fn a_near_miss_stays_real_and_gets_no_such_hint() {
        for (kind, hint, before, _, misses) in ROWS {
            let rules = declaring(kind);
            for miss in misses {
                sift_with(&edit(before, *miss), &rules).is("real").never_prints(hint);
            }
        }
    }

    #[test]
    fn a_secret_in_another_spelling_is_another_secret() {
        for (kind, hint, before, after, _) in ROWS {
            sift_with(&edit(format!("!{before}"), format!("!{after}")), &declaring(kind)).is("real").never_prints(hint);
        }
    }

    #[test]
    fn the_suggested_rule_makes_it_noise() {
        let places: [fn(Value) -> Value; 4] = [
            |value| value,
            |value| json!([{"name": "a", "limit": value}]),
            |value| json!({"example.com/limit": value}),
            |value| json!(["first", value, "last"]),
        ];
        let pairs = ROWS.map(|(_, _, before, after, _)| [json!(before), json!(after)]);
        for ([before, after], place) in pairs.iter().flat_map(|pair| places.map(|place| (pair.clone(), place))) {
            let plan = edit(place(before), place(after));
            let suggested = sift(&plan).is("real").render(Format::Suggestions);
            sift_with(&plan, &rules(&suggested)).is("noise");
        }
        let plan = edit(json!([]), json!(null));
        sift_with(&plan, &rules(&sift(&plan).is("real").shows("empty either way").render(Format::Suggestions)))
            .is("noise");
    }

    #[test]
    fn respelled_elements_keep_their_order_and_their_number() {
        let sifted = |after: Value| sift_with(&edit(json!(["1m", "2m"]), after), &declaring("duration"));
        sifted(json!(["60s", "120s"])).is("noise");
        sifted(json!(["120s", "60s"])).is("real");
        sifted(json!(["60s", "1m0s", "120s"])).is("real");
        sifted(json!(["60s", "121s"])).is("real").shows("121s");
    }

    #[test]
    fn inside_a_document_there_is_no_hint() {
        sift(&edit(r#"{"wait":"1m"}"#, r#"{"wait":"60s"}"#)).is("real").never_prints("the same duration");
    }

    #[test]
    fn one_that_forces_a_replacement_is_shown() {
        let sides = ["1m", "60s"].map(|wait| json!({"setting": wait}));
        let mut plan = plan([entry("acme_thing.main", &["delete", "create"], sides[0].clone(), sides[1].clone())]);
        plan["resource_changes"][0]["change"]["replace_paths"] = json!([["setting"]]);
        sift_with(&plan, &declaring("duration")).is("real").shows(r#""1m" -> "60s""#).shows("forces replacement");
    }
}

mod alone_and_show {
    use super::*;

    #[test]
    fn alone_holds_block_by_block() {
        let rules = rule("setting.method", "ignore = true\nalone = true");
        let blocks = |method: &str, value: Value| json!([{"name": "a", "method": method, "value": "1"}, {"name": "b", "method": format!("{method}-b"), "value": value}]);
        let sifted = |value| sift_with(&edit(blocks("now", json!("1")), blocks("later", value)), &rules);
        sifted(json!("1")).is("noise");
        for value in [json!("2"), json!("?"), json!("!1"), json!(null)] {
            omits(sifted(value).is("real").shows(r#""now-b" -> "later-b""#), r#""now" -> "later""#);
        }
    }

    #[test]
    fn alone_needs_ignore() {
        let error = Rules::builtin().unwrap().add_file("f", rule_text("a", "alone = true").as_bytes()).unwrap_err();
        assert!(error.to_string().contains("`alone` needs `ignore = true`"));
    }

    #[test]
    fn show_wins_over_a_rule_at_above_or_below_it() {
        let in_map: fn(&str) -> Value = |owner| json!({"owner": {"name": owner}});
        let in_list: fn(&str) -> Value = |owner| json!([{"owner": {"name": owner}}]);
        let in_document: fn(&str) -> Value = |owner| json!(json!({"owner": {"name": owner}}).to_string());
        for ignored in ["setting", "setting.owner", "setting.owner.name", "**"] {
            let ignoring = rule_text(ignored, "ignore = true");
            let both = rules(&(ignoring.clone() + &rule_text("setting.owner", "show = true")));
            for place in [in_map, in_list, in_document] {
                let plan = edit(place("ann"), place("bob"));
                sift_with(&plan, &rules(&ignoring)).is("noise");
                sift_with(&plan, &both).is("real").shows(r#""ann" -> "bob""#);
            }
        }
    }

    #[test]
    fn show_leaves_the_rest_to_other_rules() {
        let both = rules(&(rule_text("setting", "ignore = true") + &rule_text("setting.owner", "show = true")));
        sift_with(&edit(json!({"owner": "ann", "at": 1}), json!({"owner": "ann", "at": 2})), &both).is("noise");
        sift_with(&edit(json!({"owner": "ann"}), "?"), &both).is("real");
    }

    #[test]
    fn show_keeps_a_reorder_a_layout_and_an_unknown() {
        let (a, b) = (json!({"name": "a"}), json!({"name": "b"}));
        let layout = edit(r#"{"kind": 1}"#, r#"{"kind":1}"#);
        for plan in [edit(json!([a, b]), json!([b, a])), layout.clone(), configured(edit("a", "?"), json!({}))] {
            sift(&plan).is("likely");
            sift_with(&plan, &rule("setting", "show = true")).is("real").shows("own rules changed what is shown");
        }
        sift_with(&layout, &rules("[[rule]]\nresource = '*'\nshape = 'kind'\nshow = true")).is("real");
    }

    #[test]
    fn show_keeps_a_value_that_follows_from_noise() {
        let mut plan =
            configured(edit("a", "?"), json!({"setting": {"references": ["acme_source.main.id", "acme_source.main"]}}));
        let source =
            entry("acme_source.main", &["update"], json!({"spec": "{\"a\": 1}"}), json!({"spec": "{\"a\":1}"}));
        plan["resource_changes"].as_array_mut().unwrap().push(source);
        sift(&plan).is("likely likely");
        sift_with(&plan, &rule("setting", "show = true")).is("real likely");
    }
}

mod addresses {
    use super::*;

    const ADDRESSES: [&str; 7] = [
        "acme_thing.a",
        "acme_thing.b[0]",
        "acme_thing.b[1]",
        r#"acme_other.c["module.edge.x"]"#,
        "module.edge.acme_thing.a",
        r#"module.edge["eu"].acme_other.b[1]"#,
        "module.edge_two.acme_thing.a",
    ];

    fn changed(address: &str, before: Value, after: Value) -> Value {
        let type_name = if address.contains("acme_other") { "acme_other" } else { "acme_thing" };
        let mut changed = entry(&format!("{type_name}.main"), &["update"], before, after);
        changed["address"] = json!(address);
        changed
    }

    fn everywhere() -> Value {
        plan(ADDRESSES.map(|address| changed(address, json!({"at": 1}), json!({"at": 2}))))
    }

    fn noisy(own: &str) -> Vec<usize> {
        let verdicts = sift_with(&everywhere(), &rules(own)).verdicts();
        verdicts.split(' ').enumerate().filter(|(_, verdict)| *verdict == "noise").map(|(at, _)| at).collect()
    }

    fn ignoring(selector: &str) -> String {
        format!("[[rule]]\n{selector}\npath = 'at'\nignore = true\n")
    }

    #[test]
    fn a_pattern_covers_what_it_names_and_its_instances() {
        let rows: [(&str, &[usize]); 13] = [
            ("address = 'acme_thing.a'", &[0]),
            ("address = 'acme_thing.b'", &[1, 2]),
            ("address = 'acme_thing.b[1]'", &[2]),
            ("address = 'acme_thing.b[01]'", &[]),
            (r#"address = 'acme_other.c["module.*"]'"#, &[3]),
            ("address = 'module.edge.*'", &[4, 5]),
            ("address = 'module.edge'", &[4, 5]),
            (r#"address = 'module.edge["eu"]'"#, &[5]),
            (r#"address = 'module.edge["us"].*'"#, &[]),
            (r#"address = 'module.edge["??"].acme_other.b'"#, &[5]),
            ("address = '*.acme_thing.a'", &[4, 6]),
            ("address = ['acme_thing.a', 'module.edge_*']", &[0, 6]),
            ("address = 'module.*'\nresource = 'acme_other'", &[5]),
        ];
        for (selector, expected) in rows {
            assert_eq!(noisy(&ignoring(selector)), expected, "{selector}");
        }
    }

    #[test]
    fn it_wins_over_a_rule_without_one_and_the_closer_pattern_wins() {
        let keeping = |address| format!("[[rule]]\naddress = '{address}'\npath = 'at'\nignore = false\n");
        assert_eq!(noisy(&(keeping("module.*") + &ignoring("resource = 'acme_thing'"))), [0, 1, 2]);
        assert_eq!(noisy(&(keeping("module.edge.acme_thing.a") + &ignoring("address = 'module.*'"))), [5, 6]);
    }

    #[test]
    fn it_is_announced_and_listed() {
        let own = rules(&ignoring("address = 'module.edge.*'"));
        sift_with(&everywhere(), &own).shows("own rules hid 2 differences: .tfsift.toml");
        let elsewhere = sift_with(&everywhere(), &rules(&ignoring("address = 'module.core.*'")));
        omits(elsewhere.explains("[.tfsift.toml:1] matched nothing"), "own rules");
        let mut listed = Vec::new();
        own.list(Some("acme_thing"), &mut listed).unwrap();
        assert_eq!(noisy(&String::from_utf8(listed).unwrap()), [4, 5]);
    }

    #[test]
    fn it_is_announced_in_drift_and_under_a_masked_key() {
        let keyed = changed(&format!("acme_thing.a[\"{SECRET}\"]"), json!({"at": 1}), json!({"at": 2}));
        let mut plan =
            beside_secret(plan([changed("acme_thing.b", json!({"at": 1}), json!({"at": 2})), keyed.clone()]), SECRET);
        plan["resource_drift"] = json!([keyed]);
        plan["relevant_attributes"] = json!([{"resource": keyed["address"], "attribute": ["at"]}]);
        let own = rules(&ignoring("address = 'acme_thing.a[\"Zq*\"]'"));
        sift_with(&plan, &own).is("real noise").shows("own rules hid 2 differences").never_prints(SECRET);
    }

    #[test]
    fn it_masks_a_value_and_its_copies() {
        let plan = plan([
            changed("module.edge.acme_thing.a", json!({"note": "old"}), json!({"note": SECRET})),
            changed(
                "acme_thing.a",
                json!({"note": "old", "url": ""}),
                json!({"note": "plain words", "url": format!("x/{SECRET}")}),
            ),
        ]);
        let own = rules("[[rule]]\naddress = 'module.edge.*'\npath = 'note'\nmask = true");
        sift_with(&plan, &own).never_prints(SECRET).shows("plain words").shows("own rules");
    }

    #[test]
    fn one_that_could_match_nothing_is_an_error() {
        for selector in ["address = []", "address = ''", "address = 'acme_thing'", "address = 'a.b'\nresource = []"] {
            assert!(Rules::builtin().unwrap().add_file("f", ignoring(selector).as_bytes()).is_err(), "{selector}");
        }
        assert!(Rules::builtin().unwrap().add_file("f", b"[[rule]]\naddress = 'a.b'\nmask_pattern = 'x'").is_err());
    }
}

mod repeats {
    use super::*;

    fn manifest([old, new]: [Value; 2], [old_object, new_object]: [Value; 2]) -> Sifted {
        let side = |spec: Value, object: Value| {
            let whole = |spec| json!({"kind": "Widget", "metadata": {"name": "web"}, "spec": spec});
            json!({"manifest": whole(spec), "object": whole(object)})
        };
        sift(&update("kubernetes_manifest", side(old, old_object), side(new, new_object)))
    }

    #[test]
    fn each_change_prints_once_under_its_kind_and_name() {
        let written = |image: &str| json!({"containers": [{"name": "app", "image": image}]});
        let served =
            |image: &str| json!({"paused": false, "containers": [{"name": "app", "image": image, "tty": false}]});
        let sifted = manifest(["app:1", "app:2"].map(written), ["app:1", "app:2"].map(served));
        assert_eq!(sifted.is("real").shows("Widget").shows("\"web\"").text().matches("app:2").count(), 1);
    }

    #[test]
    fn what_only_the_object_changes_is_shown() {
        let written = [2, 3].map(|replicas| json!({"replicas": replicas}));
        let served = |paused, replicas| json!({"paused": paused, "replicas": replicas});
        manifest(written.clone(), [served(true, 2), served(false, 3)]).shows("true -> false");
        // Someone scaled it by hand.
        manifest(written, [served(true, 9), served(true, 3)]).shows("2 -> 3").shows("9 -> 3");
        manifest([json!({}), json!({})], [served(true, 9), served(true, 3)]).is("real");
    }

    #[test]
    fn an_element_that_comes_or_goes_prints_once_with_what_the_server_adds() {
        let hosts =
            |names: &[&str]| json!({"hosts": names.iter().map(|name| json!({"name": name})).collect::<Value>()});
        let mut served = hosts(&["stays", "comes"]);
        served["hosts"][1]["weight"] = json!(77);
        let sifted =
            manifest([hosts(&["goes", "stays"]), hosts(&["stays", "comes"])], [hosts(&["goes", "stays"]), served]);
        assert_eq!(sifted.shows("77").text().matches("\"goes\"").count(), 1, "{}", sifted.text());
    }

    #[test]
    fn an_element_that_stays_in_the_manifest_is_compared_in_the_object() {
        let written = json!({"hosts": [{"a": 1}, {"a": 2}]});
        let drifted = json!({"hosts": [{"a": 1, "b": 71, "c": 72, "d": 73, "e": 74}, {"a": 2}]});
        manifest([written.clone(), written.clone()], [drifted, written]).is("real").shows("74");
        let twins = json!({"hosts": [{"a": 1}, {"a": 1}]});
        let served = |x, y| json!({"hosts": [{"a": 1, "x": x}, {"a": 1, "x": y}]});
        manifest([twins.clone(), twins], [served(1, 2), served(2, 1)]).is("real");
    }

    #[test]
    fn helms_resources_repeat_its_manifest_object_by_object() {
        let side = |image: &str, paused: bool| {
            let mut object = json!({"kind": "Deployment", "metadata": {"name": "web"}, "spec": {"image": image}});
            let manifest = json!({"deployment/apps/v1/web": object}).to_string();
            object["spec"]["paused"] = json!(paused);
            json!({"manifest": manifest, "resources": {"deployment.apps/v1/default/web": object.to_string()}})
        };
        let sifted = sift(&update("helm_release", side("app:1", true), side("app:2", false)));
        assert_eq!(sifted.shows("true -> false").text().matches("app:2").count(), 1, "{}", sifted.text());
    }

    #[test]
    fn the_object_takes_the_manifests_marks() {
        let pins = |pins: [&str; 2]| pins.map(|pin| json!({"hosts": [{"pin": pin}]}));
        manifest(pins(["!7141", "!7142"]), pins(["7140", "7142"])).is("real").never_prints("714");
    }
}

mod helm {
    use super::*;

    fn release(before: &[&str], after: &[&str]) -> Value {
        update("helm_release", json!({"values": before}), json!({"values": after}))
    }

    #[test]
    fn values_are_compared_as_helm_merges_them() {
        let rows: [(&[&str], &[&str], &str); 11] = [
            (&["a: 1\nb: {c: 2, d: 3}\n"], &["b: {c: 2}\n", "", "a: 1\nb:\n  d: 3 # why\n"], "noise"),
            (&["a: 1\n", "a: 3\n"], &["a: 2\n", r#"{"a": 3}"#], "noise"),
            (&["a: 1\n", "b: 2\n"], &["b: 2\n", "a: 1\n"], "noise"),
            (&["a: 1\n", "a: 2\n"], &["a: 2\n", "a: 1\n"], "real"),
            (&["a: [1, 2]\n"], &["a: [1]\n", "a: [2]\n"], "real"),
            (&["a: {b: 1}\n"], &["a: {b: 1}\n", "a: 0\n", "a: {}\n"], "real"),
            // Null removes the chart's default.
            (&["a: 1\n"], &["a: 1\n", "b: null\n"], "real"),
            (&["a: 1\n"], &["a: '1'\n"], "real"),
            (&["a: 0755\n"], &["a: 755\n"], "real"),
            (&["a: 1\n"], &["a: 1\n", "?"], "real"),
            (&["a: 1\n"], &["a: 1\n", "{{ broken"], "real"),
        ];
        for (before, after, verdict) in rows {
            sift(&release(before, after)).is(verdict).shows("runs a Helm upgrade");
        }
    }

    #[test]
    fn an_edit_amid_a_split_prints_alone() {
        let sifted = sift(&release(&["kept: 1\nimage: {tag: v1}\n"], &["kept: 1\n", "image: {tag: v2}\n"]));
        omits(sifted.is("real").shows(r#""v1" -> "v2""#), "kept");
    }

    #[test]
    fn a_project_can_keep_the_files_apart() {
        for treatment in ["text", "verbatim"] {
            let own = rule("values", &format!("document = '{treatment}'"));
            sift_with(&release(&["a: 1\nb: 2\n"], &["a: 1\n", "b: 2\n"]), &own).is("real");
        }
    }

    #[test]
    fn sensitive_values_name_their_paths_and_no_value() {
        let before = "!db:\n  pin: 7141\n  effect: 7142\n  gone: [7143]\nquiet: 7144\n";
        let after = "!db:\n  pin: 7145\n  effect: 7142\n  fresh: {inner7146: 7147}\nquiet: 7144\n";
        let mut marked_whole = release(&[&before[1..]], &[&after[1..]]);
        for side in ["before_sensitive", "after_sensitive"] {
            marked_whole["resource_changes"][0]["change"][side] = json!({"values": true});
        }
        for plan in [release(&[before], &[after]), release(&["a: 1\n", before], &["a: 1\n", after]), marked_whole] {
            sift(&plan).is("real").shows("pin").shows("gone").shows("fresh").never_prints("714").never_prints("quiet");
        }
    }

    #[test]
    fn a_key_that_may_be_a_value_is_not_named() {
        for key in ["ann@example.com", "ghp_a8Kd93jfLq02Xm7Zp41Rt6"] {
            let values = |role| format!("!users:\n  {key}: {role}\n");
            sift(&release(&[&values("reader")], &[&values("writer")])).is("real").shows("users").never_prints(key);
            sift(&release(&[&format!("!{key}: 1\n")], &[&format!("!{key}: 2\n")])).is("real").never_prints(key);
        }
    }

    #[test]
    fn an_open_file_beside_a_sensitive_one_shows_its_edit() {
        let sifted = |secret| sift(&release(&["tag: v1\n", "!pin: 7141\n"], &["tag: v2\n", secret]));
        sifted("!pin: 7141\n").shows(r#""v1" -> "v2""#).never_prints("714");
        sifted("!pin: 7142\n").shows(r#""v1" -> "v2""#).shows("pin").never_prints("714");
    }

    #[test]
    fn a_file_that_loses_its_mark_is_real() {
        sift(&release(&["!a: 1\n", "!pin: 7141\n"], &["!a: 1\n", "pin: 7141\n"])).is("real").never_prints("714");
        sift(&release(&["!a: 1\npin: 7141\n"], &["!pin: 7141\n", "!a: 1\n"])).is("noise").never_prints("714");
    }
}

mod strings {
    use super::*;

    fn base64(text: &str) -> String {
        STANDARD.encode(text)
    }

    fn gzip(text: &str) -> String {
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        packer.write_all(text.as_bytes()).unwrap();
        STANDARD.encode(packer.finish().unwrap())
    }

    const ENCODINGS: [fn(&str) -> String; 2] = [base64, gzip];

    #[test]
    fn a_sensitive_document_is_compared_for_its_verdict_alone() {
        let parsed = rule("setting", "document = 'parsed'");
        let to = |after: &str| edit(r#"!{"inner": 7141, "b": [1, 2]}"#, after);
        let reformatted = to(r#"!{"b":[1,2],"inner":7141}"#);
        sift(&reformatted).is("likely").never_prints("714").never_prints("inner");
        sift_with(&reformatted, &parsed).is("noise").never_prints("714").never_prints("inner");
        sift_with(&reformatted, &rule("setting", "document = 'text'")).is("real");
        for after in [r#"!{"inner":7142,"b":[1,2]}"#, r#"!{"inner":7141,"b":[2,1]}"#, r#"{"inner":7141,"b":[1,2]}"#] {
            sift_with(&to(after), &parsed).is("real").never_prints("714");
        }
        sift_with(&to(r#"!{"inner":7141,"b":[2,1]}"#), &parsed).shows("b = (sensitive value)").never_prints("inner");
        sift(&edit("!a: 1 # old\nb: 2\n", "!a: 1 # new\nb: 2\n")).is("real");
    }

    #[test]
    fn text_that_is_indented_anew_is_one_note_beside_its_edit() {
        let before = "<a>\n  <b/>\n  <c/>\n  <d/>\n  <old/>\n</a>\n";
        for respaced in [before.replace("  ", "\t"), before.replace('\n', "\r\n")] {
            sift(&edit(before, &*respaced)).is("real").shows("lines differ only in indentation or line ends");
            let sifted = sift(&edit(before, respaced.replace("old", "new")));
            omits(sifted.shows("<old/>").shows("<new/>").shows("differ only in indentation"), "<b/>");
            assert_eq!(sifted.full().matches("<b/>").count(), 2);
        }
    }

    #[test]
    fn a_line_that_changes_its_depth_is_shown() {
        let before = "if a():\n  b()\n  c()\n  d()\n  wipe()\n";
        let sifted = sift(&edit(before, "if a():\n    b()\n    c()\n    d()\nwipe()\n"));
        sifted.shows("-   wipe()").shows("+ wipe()").shows("3 lines differ only");
        omits(sift(&edit(before, before.replace("  ", ""))).shows("+ wipe()"), "differ only in indentation");
    }

    #[test]
    fn tabs_and_returns_are_escaped_only_where_they_are_the_change() {
        let sifted = sift(&edit("all(x)\r\n\tcc old\r\n", "all(x)\r\n\tcc new\r\n"));
        omits(sifted.shows("cc new"), "\\");
        sift(&edit("all(x)\n\tcc a\n", "all(x)\n    cc a\n")).is("real").shows("\\tcc a");
        sift(&edit("all(x)\ncc a\n", "all(x)\ncc a\r\n")).is("real").shows("cc a\\r");
    }

    #[test]
    fn encoded_text_shows_its_changed_lines_alone() {
        for encode in ENCODINGS {
            let script = |version| encode(&format!("#!/bin/sh\nlogin unmarked-word\ninstall {version}\nreboot\n"));
            let plan = edit(script("v1"), script("v2"));
            sift(&plan).is("real").shows("- install v1").shows("+ install v2").never_prints("unmarked-word");
            sift_with(&plan, &rule("setting", "document = 'text'")).is("real").never_prints("install");
        }
    }

    #[test]
    fn secrets_are_masked_after_decoding() {
        for encode in ENCODINGS {
            let script = |flag| encode(&format!("#!/bin/sh\njoin {SECRET} {flag}\n"));
            let plan = edit(script("-a"), script("-b"));
            sift(&beside_secret(plan.clone(), SECRET)).shows("join (sensitive) -b").never_prints(SECRET);
            sift_with(&plan, &rules("[[rule]]\nmask_pattern = 'Zq8[A-Za-z0-9]+'")).shows("-b").never_prints(SECRET);
        }
    }

    #[test]
    fn encoded_text_that_is_itself_a_secret_is_not_decoded() {
        for encode in ENCODINGS {
            let [old, new] = ["7141", "7142"].map(|pin| encode(&format!("start\npin {pin}\n")));
            sift(&edit(format!("!{old}"), &*new)).is("real").never_prints("714");
            sift(&beside_secret(edit(&*old, &*new), &old)).is("real").never_prints("714");
        }
    }

    #[test]
    fn what_is_no_text_on_both_sides_stays_encoded() {
        let text = "a\nb\n";
        let large = gzip(&"line\n".repeat(300_000));
        for (before, after) in [(base64(text), base64("a\n\0\n")), (base64(text), gzip(text)), (gzip(text), large)] {
            sift(&edit(&*before, after)).is("real").shows(&before);
        }
    }
}

mod table {
    use super::*;

    const AWS: &str = "registry.terraform.io/hashicorp/aws";

    fn from(provider: &str, mut plan: Value) -> Value {
        plan["resource_changes"][0]["provider_name"] = json!(provider);
        plan
    }

    /// No pack knows this type.
    fn fleet(provider: &str, before: Value, after: Value) -> Value {
        from(provider, update("aws_gamelift_fleet", before, after))
    }

    fn permissions(ports: &[u32], range: &Value) -> Value {
        let permission = |port| json!({"from_port": port, "to_port": port, "protocol": "TCP", "ip_range": range});
        json!({"ec2_inbound_permission": ports.iter().map(permission).collect::<Value>()})
    }

    fn swapped(provider: &str) -> Value {
        fleet(provider, permissions(&[1, 2], &json!("a")), permissions(&[2, 1], &json!("a")))
    }

    fn schema(nesting_mode: &str) -> Rules {
        let block = json!({"block_types": {"ec2_inbound_permission": {"nesting_mode": nesting_mode, "block": {}}}});
        let schema = json!({"provider_schemas": {AWS: {"resource_schemas": {"aws_gamelift_fleet": {"block": block}}}}});
        let mut rules = rules("");
        rules.add_schema("schema.json", schema.to_string().as_bytes()).unwrap();
        rules
    }

    #[test]
    fn a_set_never_proves_a_reorder() {
        sift(&swapped(AWS)).is("likely").explains("built-in table, hashicorp/aws");
        let subnets = |ids: [&str; 2]| json!({"vpc_subnets": ids});
        sift(&from(AWS, update("aws_gamelift_game_server_group", subnets(["a", "b"]), subnets(["b", "a"])))).is("real");
    }

    #[test]
    fn a_new_member_of_a_set_has_no_position() {
        let inserted =
            |provider| fleet(provider, permissions(&[1, 3], &json!("a")), permissions(&[1, 2, 3], &json!("a")));
        sift(&inserted("")).shows("before");
        omits(sift(&inserted(AWS)).is("real"), "before");
    }

    #[test]
    fn it_knows_what_only_the_provider_sets() {
        let turning = |provider, name: &str| sift(&fleet(provider, json!({name: "a"}), json!({name: "?"})));
        turning(AWS, "operating_system").is("likely").explains("built-in table");
        turning("registry.opentofu.org/hashicorp/aws", "operating_system").is("likely");
        turning(AWS, "description").is("real");
        sift(&fleet(AWS, json!({"operating_system": "a"}), json!({"operating_system": "b"}))).is("real");
    }

    #[test]
    fn a_provider_of_the_same_name_from_another_namespace_is_unknown() {
        for provider in ["registry.terraform.io/acme/aws", "registry.terraform.io/nothashicorp/aws", "aws", ""] {
            sift(&fleet(provider, json!({"operating_system": "a"}), json!({"operating_system": "?"}))).is("real");
            sift(&swapped(provider)).never_prints("built-in table");
        }
    }

    #[test]
    fn it_knows_sdkv2() {
        let rewritten =
            |provider| fleet(provider, permissions(&[1, 2], &json!("")), permissions(&[1, 2], &json!(null)));
        sift(&rewritten(AWS)).is("noise").explains("built-in table");
        sift_with(&rewritten(AWS), &rule("**", "sdkv2 = false")).is("real");
        sift(&rewritten("registry.terraform.io/acme/aws")).is("likely");
        // Outside a set or a block that moved, null is the author's.
        sift(&fleet(AWS, json!({"description": ""}), json!({"description": null}))).is("real");
    }

    #[test]
    fn it_yields_to_a_schema_and_to_every_rule() {
        sift_with(&swapped(AWS), &schema("set")).is("noise").never_prints("built-in table");
        sift_with(&swapped(AWS), &schema("list")).is("likely").never_prints("built-in table");
        sift_with(&fleet(AWS, json!({"operating_system": "a"}), json!({"operating_system": "?"})), &schema("set"))
            .is("real");
        sift_with(&swapped(AWS), &rule("ec2_inbound_permission", "order = 'keep'")).is("real");
        let ingress = |ports: [u32; 2]| json!({"ingress": ports.map(|port| json!({"from_port": port}))});
        let packed = from(AWS, update("aws_security_group", ingress([1, 2]), ingress([2, 1])));
        sift(&packed).is("noise").never_prints("built-in table");
    }

    #[test]
    fn blocks_that_it_does_not_call_computed_turn_unknown_by_the_configuration() {
        let sifted = |provider| {
            let plan = update(
                "aws_bedrock_guardrail",
                json!({"word_policy_config": [{"a": 1}]}),
                json!({"word_policy_config": "?"}),
            );
            sift(&configured(from(provider, plan), json!({})))
        };
        sifted("").is("likely");
        sifted(AWS).is("real");
    }

    #[test]
    fn it_confirms_a_rule_and_refutes_none() {
        let checked = |path: &str| {
            let mut out = Vec::new();
            let own = rules(&format!("[[rule]]\nresource = 'aws_gamelift_fleet'\npath = '{path}'\nignore = true"));
            assert_eq!(own.check(false, &mut out).unwrap(), 0);
            String::from_utf8(out).unwrap()
        };
        assert!(checked("description").contains("The built-in table confirms 1."));
        assert!(checked("descriptoin").contains("Not confirmed by the built-in table: .tfsift.toml:1"));
    }
}
