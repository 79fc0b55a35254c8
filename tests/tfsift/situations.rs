//! The situations of docs/what-is-hidden.md, on types that no pack knows unless the row is about a pack.

use serde_json::{Value, json};
use tfsift::Trust;

use crate::support::*;

fn named(names: &str) -> Value {
    names.chars().map(|name| json!({"name": name, "about": format!("about-{name}")})).collect()
}

fn list(name: &str, before: Value, after: Value) -> Sifted {
    sift(&update("acme_thing", json!({name: before}), json!({name: after})))
}

#[test]
fn a_shift_is_no_reorder() {
    list("step", named("abc"), named("axbc"))
        .is("real")
        .shows("(goes before the one with name = \"b\")")
        .never_prints("moved")
        .never_prints("about-b");
    list("step", named("abc"), named("abcx")).shows("(goes last)");
    list("step", named("abc"), named("bc")).shows("- step { about = \"about-a\", name = \"a\" }").never_prints("moved");
    list("args", json!(["-v", "a", "-v", "b"]), json!(["-v", "x", "-v", "a", "-v", "b"])).never_prints("moved");
}

#[test]
fn order_is_ignored_only_on_evidence() {
    list("member", named("abc"), named("cab")).is("likely");
    for sequence in ["step", "ordered_thing", "init_container", "column", "rule", "stages"] {
        list(sequence, named("abc"), named("cab"))
            .is("real")
            .shows("(moved: it now comes before the one with name = \"a\")")
            .never_prints("about-");
    }
    list("member", json!(["a", "b"]), json!(["b", "a"])).is("real");
    list("member", json!([["a"], ["b"]]), json!([["b"], ["a"]])).is("real");
}

#[test]
fn rules_are_free_of_order_only_with_distinct_priorities() {
    let rule = |priority, port| json!({"priority": priority, "port": port});
    list("rule", json!([rule(1, 22), rule(2, 80)]), json!([rule(2, 80), rule(1, 22)])).is("likely");
    list("rule", json!([rule(1, 22), rule(1, 80)]), json!([rule(1, 80), rule(1, 22)])).is("real");
}

#[test]
fn blocks_that_share_a_key_may_not_swap() {
    let [a, b, c] = [("x", 1), ("x", 2), ("y", 3)].map(|(name, value)| json!({"name": name, "value": value}));
    list("member", json!([a, b, c]), json!([b, a, c]))
        .is("real")
        .shows("the last may win")
        .shows("value = 2")
        .shows("before the one with value = 1");
    list("member", json!([a, b, c]), json!([c, a, b])).is("likely");
    list("member", json!([a, a, c]), json!([c, a, a])).is("likely");
}

#[test]
fn a_keyless_block_is_told_by_its_content() {
    let [ssh, web] =
        [(22, "deny"), (443, "allow")].map(|(port, action)| json!({"port": port, "action": action, "to": "all"}));
    list("rule", json!([ssh, web]), json!([web, ssh]))
        .is("real")
        .shows("# action = \"allow\", port = 443")
        .shows("before the one with action = \"deny\", port = 22");
    let edited = json!({"port": 22, "action": "deny", "to": "some"});
    list("rule", json!([ssh, web]), json!([edited, web])).shows("rule { # action = \"deny\"");
    let noted = |to| json!([{"port": 22, "note": "unmarked", "to": to}, {"port": 443, "note": "", "to": "all"}]);
    list("rule", noted("all"), noted("some")).shows("rule { # port = 22").never_prints("unmarked");
}

#[test]
fn a_long_keyless_list_with_every_block_edited_still_pairs() {
    let blocks = |weight| (0..2_000).map(move |at| json!({"row": at / 50 + 1, "seat": at % 50 + 1, "weight": weight}));
    let report = list("member", blocks(1).collect(), blocks(2).rev().collect()).json();
    let changes = report["plans"][0]["resources"][0]["changes"].as_array().unwrap();
    assert_eq!(changes.len(), 2_000);
    assert!(changes.iter().all(|change| change["before"] == 1 && change["after"] == 2));
}

#[test]
fn in_a_long_list_blocks_pair_by_a_rare_value_and_the_rest_are_still_shown() {
    let counts = |after: &dyn Fn(u32) -> Value| {
        let before = (1..=1_500).map(|at| json!({"a": at, "b": at, "c": 1, "d": 1})).collect();
        let report = list("member", before, (1..=1_500).rev().map(after).collect()).json();
        let changes = report["plans"][0]["resources"][0]["changes"].as_array().unwrap();
        ["delete", "create", "update"].map(|action| changes.iter().filter(|change| change["action"] == action).count())
    };
    assert_eq!(counts(&|at| json!({"a": at, "b": at, "c": 2, "d": 2})), [0, 0, 3_000]);
    assert_eq!(counts(&|at| json!({"a": at, "b": 0, "c": 2, "d": 2})), [1_500, 1_500, 0]);
}

#[test]
fn zero_for_null_is_folded_only_in_a_block_that_moved() {
    let tasks = |type_name, before, after| sift(&update(type_name, json!({"task": before}), json!({"task": after})));
    let task = |key, retries: Value| json!({"task_key": key, "max_retries": retries});
    let before = || json!([task("a", json!(0)), task("b", json!(1))]);
    tasks("databricks_job", before(), json!([task("b", json!(1)), task("a", json!(null))])).is("noise");
    tasks("acme_job", before(), json!([task("b", json!(1)), task("a", json!(null))])).is("likely");
    tasks("terraform_data", before(), json!([task("b", json!(1)), task("a", json!(null))])).is("real");
    tasks("databricks_job", before(), json!([task("a", json!(null)), task("b", json!(1))])).is("real");
    // Null turns into a zero that was not at that index, so the configuration set it.
    let unset = json!([task("a", json!(null)), task("b", json!(1))]);
    tasks("databricks_job", unset, json!([task("b", json!(1)), task("a", json!(0))])).is("real");
}

#[test]
fn a_default_holds_only_under_its_condition() {
    let job = |source: Value, git: Value| json!({"git_source": git, "task": [{"notebook_task": [{"source": source}]}]});
    let change =
        |source, git: Value| sift(&update("databricks_job", job(json!(source), git.clone()), job(json!(null), git)));
    change("WORKSPACE", json!([])).is("noise");
    change("WORKSPACE", json!([{"url": "u"}])).is("real");
    change("GIT", json!([])).is("real");
    change("GIT", json!([{"url": "u"}])).is("noise");
}

#[test]
fn a_map_that_repeats_another_prints_only_when_it_says_more() {
    let side = |owner, default| json!({"tags": {"owner": owner}, "tags_all": {"owner": owner, "stage": default}});
    let once = sift(&update("aws_thing", side("old", "dev"), side("new", "dev")));
    assert_eq!(once.is("real").text().matches("\"old\" -> \"new\"").count(), 1);
    sift(&update("aws_thing", side("old", "dev"), side("new", "prod"))).shows("\"dev\" -> \"prod\"");
    sift(&update("aws_thing", side("old", "dev"), side("old", "prod"))).is("real");
}

#[test]
fn numbers_are_exact() {
    for (before, after, verdict) in
        [("33.299999999999997", "33.3", "noise"), ("33.3", "33.31", "real"), ("1.0", "1.00", "likely")]
    {
        list("size", before.parse().unwrap(), after.parse().unwrap()).is(verdict);
    }
}

#[test]
fn an_unknown_is_the_providers_only_where_the_configuration_is_silent() {
    let plan = || update("acme_thing", json!({"arn": "a"}), json!({"arn": "?"}));
    sift(&configured(plan(), json!({}))).is("likely");
    sift(&configured(plan(), json!({"arn": {"references": ["var.x"]}}))).is("real");
    sift(&configured(plan(), json!({"arn": {}}))).is("real");
    sift(&plan()).is("real");

    let blocks = |ids: [&str; 2]| json!({"member": [{"name": "a", "id": ids[0]}, {"name": "b", "id": ids[1]}]});
    let plan = || update("acme_thing", blocks(["1", "2"]), blocks(["?", "2"]));
    let [a, b] = ["a", "b"].map(|name| json!({"name": {"constant_value": name}}));
    sift(&configured(plan(), json!({"member": [a, b]}))).is("likely");
    sift(&configured(plan(), json!({"member": [a]}))).is("real");
    sift(&configured(plan(), json!({}))).is("real");
    // A set lists its blocks in another order than the configuration does.
    let set_a = json!({"name": {"constant_value": "a"}, "id": {"references": ["var.x"]}});
    sift(&configured(plan(), json!({"member": [b, set_a]}))).is("real");
    // Only something unknown could feed a dynamic block that gives the whole list.
    let mut whole = configured(update("acme_thing", blocks(["1", "2"]), json!({"member": "?"})), json!({}));
    sift(&whole).is("likely");
    let source = entry("acme_source.main", &["create"], json!(null), json!({"names": "?"}));
    whole["resource_changes"].as_array_mut().unwrap().push(source);
    whole["relevant_attributes"] = json!([{"resource": "acme_source.main", "attribute": ["names"]}]);
    sift(&whole).is("real real");
}

#[test]
fn a_long_list_of_written_blocks_is_read_as_a_whole() {
    let blocks = |id: &dyn Fn(u32) -> String| json!({"member": (0..1_000).map(|at| json!({"size": at, "id": id(at)})).collect::<Value>()});
    let plan = update("acme_thing", blocks(&|at| at.to_string()), blocks(&|_| "?".to_owned()));
    let mut written: Value = (0..1_000).map(|at| json!({"size": {"constant_value": at}})).collect();
    sift(&configured(plan.clone(), json!({"member": written}))).is("likely");
    written[700]["id"] = json!({"references": ["var.x"]});
    sift(&configured(plan, json!({"member": written}))).is("real");
}

#[test]
fn edits_far_apart_in_a_long_text_print_alone() {
    let text = |end: &str| {
        json!(format!("{end}\n{}{end}\n", (0..30_000).map(|at| format!("line {at}\n")).collect::<String>()))
    };
    list("script", text("old"), text("new")).shows("(29996 unchanged lines hidden)");
}

#[test]
fn an_empty_list_that_turns_unknown_is_real_if_a_dynamic_block_could_cause_it() {
    let mut plan = configured(update("acme_thing", json!({"ingress": []}), json!({"ingress": "?"})), json!({}));
    sift(&plan).is("likely");
    plan["resource_changes"].as_array_mut().unwrap().push(entry(
        "acme_net.new",
        &["create"],
        json!(null),
        json!({"cidrs": "?"}),
    ));
    plan["relevant_attributes"] = json!([{"resource": "acme_net.new", "attribute": ["cidrs"]}]);
    sift(&plan).is("real real");
}

#[test]
fn an_optional_value_that_turns_unknown_in_place_was_set_by_a_dynamic_block() {
    let job = |retry| json!({"task": [{"task_key": "a", "retry_on_timeout": retry}]});
    sift(&configured(update("databricks_job", job(json!(true)), job(json!("?"))), json!({}))).is("real");
}

#[test]
fn documents_compare_as_data() {
    let parsed = rules("[[rule]]\nresource = 'acme_*'\npath = ['settings_json', 'definition']\ndocument = 'parsed'");
    for (name, before, after, verdict) in [
        ("settings_json", r#"{"a":1,"b":2}"#, "{\"b\": 2,\n \"a\": 1.0}", "noise"),
        ("settings", r#"{"a":1,"b":2}"#, r#"{"b":2,"a":1}"#, "likely"),
        ("user_data", "a: 1\nb: 2\n", "b: 2\na: 1\n", "likely"),
        ("user_data", "a: 1\nb: 2\n", "# why\nb: 2\na: 1\n", "real"),
        ("settings", r#"{"a":1}"#, r#"{"a":1.0}"#, "real"),
        ("definition", "a: 1\n", "# why\na: 1\n", "noise"),
        ("definition", "a: |\n  x\n", "a: |\n  x", "real"),
        ("definition", "a: 1 # x\n", "a: 1 # x\u{85}b: 2\n", "real"),
        ("user_data", "#cloud-config\na: 1\n", "#cloud-boothook\na: 1\n", "real"),
        ("settings_json", r#"{"a":1}"#, r#"{"a":"1"}"#, "real"),
        ("settings_json", r#"{"a":null}"#, "{}", "real"),
        ("settings_json", r#"[{"name":"a"},{"name":"b"}]"#, r#"[{"name":"b"},{"name":"a"}]"#, "real"),
        ("settings_json", r#"{"a":1,"a":2}"#, r#"{"a":2}"#, "real"),
        ("settings_json", r#"{"a":1.5}"#, r#"{"a":{"$serde_json::private::Number":"1.5"}}"#, "real"),
        ("settings_json", "{\"a\":1}\n", "{\"a\":1,}\n", "real"),
        ("definition", "a: x\nb: [1]\n", "b:\n- 1\na: 'x'\n", "noise"),
        ("definition", "a: 1\n---\nb: 2\n", "---\na:  1\n---\nb:  2\n", "noise"),
        ("definition", "a: 1\n---\nb: 2\n", "b: 2\n---\na: 1\n", "real"),
        ("definition", "a: yes\n", "a: 'yes'\n", "real"),
        ("definition", "on: 1\n", "'on': 1\n", "real"),
        ("definition", "a: 0755\n", "a: 755\n", "real"),
        ("definition", "a: 1.10\n", "a: 1.1\n", "real"),
        ("definition", "a: 2024-01-01\n", "a: '2024-01-01'\n", "real"),
        ("definition", "a: &x 1\nb: *x\n", "a: 1\nb: 1\n", "real"),
        ("definition", "a: !Ref b\n", "a: b\n", "real"),
        ("definition", "a: 1\na: 2\n", "a: 2\n", "real"),
        ("definition", "a: 1\n\0b: 1\n", "a: 1\n\0b: 2\n", "real"),
    ] {
        let plan = update("acme_thing", json!({name: before}), json!({name: after}));
        assert_eq!(sift_with(&plan, &parsed).verdicts(), verdict, "{before:?} to {after:?}");
    }
}

#[test]
fn a_deep_document_is_compared_as_text() {
    let deep = |inner| format!("{}{inner}{}", "[".repeat(5_000), "]".repeat(5_000));
    list("settings_json", json!(deep("1")), json!(deep(" 1"))).is("real");
    let deep = |inner| format!("a:\n {}{inner}\n", "- ".repeat(5_000));
    list("definition", json!(deep("1")), json!(deep(" 1"))).is("real");
}

#[test]
fn deep_documents_inside_deep_values_fit_the_stack() {
    let wrap = |value, levels| (0..levels).fold(value, |inner, _| json!([inner]));
    for outer in [60, 120] {
        let deep = |leaf| wrap((0..3).fold(json!(leaf), |inner, _| json!(wrap(inner, 63).to_string())), outer);
        let change = json!({"actions": ["update"], "before": {"a": deep("old")}, "after": {"a": deep("new")}});
        sift(&plan([json!({"address": "acme_thing.main", "change": change})])).shows("new");
    }
}

#[test]
fn a_policy_is_known_by_its_shape() {
    let policy = |statements: Value| json!(json!({"Statement": statements}).to_string());
    let (get, put) = (json!({"Effect": "Allow", "Action": "s3:Get"}), json!({"Effect": "Deny", "Action": ["a", "b"]}));
    let before = || policy(json!([get, put]));
    let same = || policy(json!([{"Effect": "Deny", "Action": ["b", "a"]}, {"Effect": "Allow", "Action": ["s3:Get"]}]));
    sift(&update("aws_thing", json!({"anything": before()}), json!({"anything": same()}))).is("noise");
    list("anything", before(), same()).is("likely");
    list("content", before(), same()).is("likely");
    list("anything", before(), policy(json!([put, {"Effect": "Allow", "Action": ["s3:Get", "s3:Put"]}])))
        .is("real")
        .shows("s3:Put");
}

#[test]
fn what_forces_a_replacement_is_never_folded() {
    let replace = |before, after, paths| {
        let mut entry = entry("acme_thing.main", &["delete", "create"], before, after);
        entry["change"]["replace_paths"] = paths;
        sift(&configured(plan([entry]), json!({})))
    };
    replace(json!({"member": named("ab")}), json!({"member": named("ba")}), json!([["member"]]))
        .shows("A MERE REORDER");
    replace(json!({"zone": "a"}), json!({"zone": "?"}), json!([["zone"]]))
        .shows("\"a\" -> (known after apply) # forces replacement");
    replace(json!({"zone": ""}), json!({"zone": null}), json!([["zone"]])).shows("differs only in form");
    replace(json!({"zone": "a"}), json!({"zone": "a"}), json!([["zone"]])).shows("(zone forces replacement)");
}

#[test]
fn a_new_block_warns_of_what_it_inherits() {
    let task = |key, retry| json!({"task_key": key, "retry_on_timeout": retry});
    let plan = update(
        "databricks_job",
        json!({"task": [task("b", true)]}),
        json!({"task": [task("a", true), task("b", true)]}),
    );
    let written = json!([{"task_key": {"constant_value": "a"}}, {"task_key": {"constant_value": "b"}, "retry_on_timeout": {"constant_value": true}}]);
    sift(&configured(plan, json!({"task": written}))).shows("this block takes retry_on_timeout from");
}

#[test]
fn identical_updates_print_once() {
    let tagged = |at| {
        entry(
            &format!("acme_thing.main[{at}]"),
            &["update"],
            json!({"id": at, "tag": "old"}),
            json!({"id": at, "tag": "new"}),
        )
    };
    let sifted = sift(&plan((0..200).map(tagged)));
    assert_eq!(sifted.shows("acme_thing.main[0 to 199]").text().matches("\"old\" -> \"new\"").count(), 1);
}

#[test]
fn what_a_newer_terraform_adds_is_shown() {
    sift(&plan([entry("acme_thing.main", &["teleport"], json!({"a": 1}), json!({"a": 2}))]))
        .is("real")
        .shows("teleport")
        .shows("1 -> 2");

    let mut noise: Value = fixture("databricks-task-reorder").parse().unwrap();
    noise["resource_changes"][0]["change"]["side_effects"] = json!(["SECRET-unmarked"]);
    assert!(sift(&noise).is("likely").shows("side_effects").never_prints("SECRET-").0.has_changes(Trust::Likely));

    let empty = json!({"format_version": "1.9", "planned_values": {}, "stack_changes": [1], "applyable": true});
    assert!(sift(&empty).shows("stack_changes").never_prints("No changes").0.has_changes(Trust::Likely));
}

#[test]
fn a_deferred_change_is_no_clean_plan() {
    let mut plan = plan([]);
    let change = entry("acme_thing.main", &["create"], json!(null), json!({"size": 42}));
    plan["deferred_changes"] = json!([{"reason": "provider_config_unknown", "resource_change": change}]);
    assert!(
        sift(&plan).shows("acme_thing.main (provider config unknown)").shows("size = 42").0.has_changes(Trust::Likely)
    );
}

#[test]
fn an_output_folds_nothing() {
    let mut plan = plan([]);
    plan["output_changes"] = json!({"members": {"actions": ["update"], "before": named("ab"), "after": named("ba")}});
    assert!(sift(&plan).shows("moved").0.has_changes(Trust::Likely));
}

#[test]
fn a_replacement_says_what_will_be_new() {
    let before = json!({"id": "i-1", "ip": "10.0.0.7", "encrypted": true, "spot": false});
    let replaced = entry(
        "acme_thing.main",
        &["delete", "create"],
        before,
        json!({"id": "?", "ip": "?", "encrypted": "?", "spot": "?"}),
    );
    let rules = rules("[[rule]]\nresource = 'acme_*'\npath = 'ip'\ncomputed = 'only'");
    let sifted = sift_with(&configured(plan([replaced]), json!({})), &rules);
    sifted.shows("encrypted = true -> (known after apply)").shows("(will be new: ip (now \"10.0.0.7\"), id)");
    sifted.explains("\"i-1\" -> (known after apply)").explains("false -> (known after apply)");
}

#[test]
fn an_effect_is_said_on_any_update_and_stays_in_sight() {
    let rules = rules(
        "[[rule]]\nresource = 'acme_*'\neffect = 'reboots it'\nwhen = {live = 'true'}\n\
        [[rule]]\nresource = 'acme_*'\npath = 'zone'\nequal = ['case']",
    );
    let change = |live, zone| {
        sift_with(
            &update("acme_thing", json!({"live": live, "zone": "a"}), json!({"live": live, "zone": zone})),
            &rules,
        )
    };
    change(true, "b").shows("will be updated in-place, which reboots it");
    change(false, "b").never_prints("reboots");
    let markdown = change(true, "A").is("noise").shows("applying it reboots it").render(tfsift::Format::Markdown);
    assert!(markdown.contains("reboots it") && !markdown.contains("<details>"), "{markdown}");
}

#[test]
fn full_gives_each_resource_its_entry() {
    let tagged =
        |at| entry(&format!("acme_thing.main[{at}]"), &["update"], json!({"tag": "old"}), json!({"tag": "new"}));
    assert_eq!(sift(&plan((0..3).map(tagged))).full().matches("\"old\" -> \"new\"").count(), 3);
}
