//! A project's own rules, the provider schema, and the commands around them.

use serde_json::{Value, json};
use tfsift::{Format, Rules};

use crate::support::*;

fn rule(path: &str, settings: &str) -> Rules {
    rules(&format!("[[rule]]\nresource = 'acme_*'\npath = '{path}'\n{settings}"))
}

fn swapped(name: &str) -> Value {
    let members = |names: [&str; 2]| json!({name: names.map(|name| json!({"name": name}))});
    update("acme_thing", members(["a", "b"]), members(["b", "a"]))
}

#[test]
fn a_key_alone_hides_nothing() {
    sift_with(&swapped("member"), &rule("member", "key = ['name']")).is("likely");
    sift_with(&swapped("member"), &rule("member", "order = 'ignore'"))
        .is("noise")
        .shows("own rules hid 1 difference: .tfsift.toml");
    sift_with(&swapped("member"), &rule("member", "order = 'keep'")).is("real");
}

#[test]
fn flags_win_over_the_project_and_the_project_over_packs() {
    let mut rules = rules("[[rule]]\nresource = '*'\npath = '**'\norder = 'keep'");
    sift_with(&fixture("databricks-task-reorder"), &rules).is("real");
    rules.add_unordered("databricks_job.task=task_key").unwrap();
    assert!(
        sift_with(&fixture("databricks-task-reorder"), &rules)
            .is("noise")
            .render(Format::Explanation)
            .contains("[--unordered]")
    );
}

#[test]
fn a_rule_is_announced_if_and_only_if_it_changes_the_report() {
    let keeps = rule("member", "order = 'keep'");
    sift_with(&swapped("member"), &keeps).shows("own rules changed what is shown of 1 resource: .tfsift.toml");
    sift_with(&swapped("step"), &rule("step", "order = 'keep'")).never_prints("own rules");
    sift_with(&swapped("member"), &rule("absent", "mask = true")).never_prints("own rules");
}

#[test]
fn explain_names_a_rule_that_matched_nothing() {
    let explained = |path| sift_with(&swapped("member"), &rule(path, "order = 'ignore'")).render(Format::Explanation);
    assert!(explained("membre").contains("[.tfsift.toml:1] matched nothing"));
    assert!(!explained("member").contains("matched nothing"));
}

#[test]
fn the_order_of_a_list_says_nothing_of_lists_in_it() {
    let plan = update("acme_thing", json!({"point": [[1, 2], [3, 4]]}), json!({"point": [[2, 1], [3, 4]]}));
    sift_with(&plan, &rule("point", "order = 'ignore'")).is("real");
}

#[test]
fn a_key_of_the_projects_own_is_named_when_it_lets_a_pack_hide_more() {
    let own = rules("[[rule]]\nresource = 'kubernetes_*'\npath = '**.env'\nkey = ['name', 'value']");
    sift_with(&fixture("kubernetes-env-duplicate-name-swap"), &own).shows("own rules hid");
}

#[test]
fn ignore_and_equal_fold_updates_only() {
    for (path, settings, before, after) in [
        ("tags", "ignore = true", json!({"tags": {"a": "1"}}), json!({"tags": {"b": "2"}})),
        (r#"tags."x.io/at""#, "ignore = true", json!({"tags": null}), json!({"tags": {"x.io/at": "2"}})),
        ("zone", "equal = ['case']", json!({"zone": "West"}), json!({"zone": "west"})),
        ("zone", "equal = ['empty']", json!({"zone": ""}), json!({"zone": null})),
    ] {
        let rules = rule(path, settings);
        sift_with(&update("acme_thing", before.clone(), after.clone()), &rules).is("noise").shows("own rules hid");
        let replaced = entry("acme_thing.main", &["delete", "create"], before, after);
        sift_with(&plan([replaced]), &rules).is("real").never_prints("own rules hid");
    }
    sift_with(&update("acme_thing", json!({"on": false}), json!({"on": null})), &rule("on", "equal = ['empty']"))
        .is("real");
    let created = entry("acme_thing.main", &["create"], json!(null), json!({"zone": "west"}));
    sift_with(&plan([created]), &rule("**", "ignore = true")).is("real").shows("west");
}

#[test]
fn masks_cover_paths_patterns_and_copies() {
    let side = |token: &str| json!({"token": token, "url": format!("h?t={token}"), "doc": json!({"pin": &token[..3]}).to_string()});
    let plan = update("acme_thing", side("q7z-hunter2-a"), side("x8y-hunter2-b"));
    sift_with(&plan, &rule("token", "mask = true"))
        .is("real")
        .shows("own rules changed what is masked")
        .never_prints("hunter2");
    sift_with(&plan, &rule("doc.pin", "mask = true")).shows("pin = (sensitive value)").never_prints("\"q7z\"");
    sift_with(&plan, &rules("[[rule]]\nmask_pattern = 'hunter\\d-.'"))
        .is("real")
        .shows("own rules changed what is masked")
        .never_prints("hunter2");
}

#[test]
fn a_wrong_rule_is_an_error_with_its_line() {
    for (text, message) in [
        ("[[rule]]\nresource = 'a'\npath = 'b'\nordre = 'keep'", "line 4: unknown field `ordre`"),
        ("[[rule]]\nresource = 'a'\npath = 'b'\norder = 'any'", "line 4: unknown variant `any`"),
        ("\n[[rule]]\nresource = 'a'\npath = 'b[0].c'\norder = 'keep'", "line 2: the path `b[0].c` takes no indexes"),
        ("[[rule]]\nresource = 'a'\npath = 'b'", "line 1: the rule says nothing"),
        ("[[rule]]\nresource = 'a.b'\npath = 'b'\nignore = true", "not an address"),
        ("[[rule]]\nresource = 'a'\nignore = true", "names no `path`"),
        ("[[rule]]\nmask_pattern = '('", "no regular expression"),
        ("[[rules]]\nresource = 'a'", "line 1: unknown field `rules`"),
        ("[types]\na = 'b'\n[[rule]]\nresource = '@c'\nsdkv2 = true", "line 3: there is no group `@c`"),
        ("[types]\na = 'b'\nc = ['@a']", "line 3: the group `c` takes one or more types"),
        ("[types]\na = []", "line 2: the group `a` takes one or more types"),
    ] {
        let error = Rules::builtin().unwrap().add_file("f", text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_group_stands_for_its_types() {
    let own = rules(
        "[[rule]]\nresource = ['@things', 'acme_c']\npath = 'size'\nignore = true\n[types]\nthings = ['acme_a', '*_b']",
    );
    let mut listed = Vec::new();
    own.list(Some("acme_b"), &mut listed).unwrap();
    for rules in [own, rules(&String::from_utf8(listed).unwrap())] {
        for (name, verdict) in [("acme_a", "noise"), ("acme_b", "noise"), ("acme_c", "noise"), ("acme_d", "real")] {
            sift_with(&update(name, json!({"size": 1}), json!({"size": 2})), &rules).is(verdict);
        }
    }
}

#[test]
fn the_first_release_of_the_format_still_opens() {
    let stored = std::fs::read_to_string(root().join("tests/stored/v1.tfsift.toml")).unwrap();
    sift_with(&fixture("acme-keyed-list-reorder"), &rules(&stored)).is("noise");
}

#[test]
fn what_suggest_prints_turns_likely_into_noise() {
    let dotted = update("acme_thing", json!({"a.b": r#"{"a":1}"#}), json!({"a.b": r#"{"a": 1}"#})).to_string();
    for plan in [fixture("acme-keyed-list-reorder"), dotted] {
        let suggested = sift(&plan).is("likely").never_prints("ignore_changes").render(Format::Suggestions);
        sift_with(&plan, &rules(&suggested)).is("noise");
    }
}

#[test]
fn the_listed_rules_load_again() {
    let listed = pipe(&["rules", "databricks_job", "--unordered", "databricks_job.x"], "").out;
    assert!(
        listed.starts_with("# From --unordered")
            && listed.contains("built-in databricks pack")
            && !listed.contains("aws_instance")
    );
    rules(&pipe(&["rules"], "").out);
}

fn with_schema(block: Value) -> Rules {
    let schema = json!({"provider_schemas": {"example.com/acme/acme": {"resource_schemas": {"acme_thing": {"block": block}, "acme_unread": 1}}}});
    let mut rules = Rules::builtin().unwrap();
    rules.add_schema("schema.json", schema.to_string().as_bytes()).unwrap();
    rules
}

#[test]
fn a_schema_proves_sets_over_guesses_from_names() {
    let nested = |mode| with_schema(json!({"block_types": {"rule": {"nesting_mode": mode, "block": {}}}}));
    sift_with(&swapped("rule"), &nested("set")).is("noise").never_prints("own rules");
    sift_with(&swapped("rule"), &nested("list")).is("real");
    let plan = update("acme_thing", json!({"zones": ["a", "b"]}), json!({"zones": ["b", "a"]}));
    sift_with(&plan, &with_schema(json!({"attributes": {"zones": {"type": ["set", "string"]}}}))).is("noise");

    let mut foreign = swapped("rule");
    foreign["resource_changes"][0]["provider_name"] = json!("example.com/other/acme");
    sift_with(&foreign, &nested("set")).is("real");
}

#[test]
fn a_schema_tells_computed_only_from_optional() {
    let members =
        |names: [&str; 2]| json!({"member": [{"name": names[0], "uid": "1"}, {"name": names[1], "uid": "2"}]});
    let plan = update("acme_thing", members(["a", "b"]), members(["b", "a"]));
    let uid = |optional| {
        with_schema(
            json!({"block_types": {"member": {"nesting_mode": "list", "block": {"attributes": {"uid": {"computed": true, "optional": optional}}}}}}),
        )
    };
    sift_with(&plan, &uid(false)).is("likely");
    sift_with(&plan, &uid(true)).is("real").shows("stayed at its index");
}

#[test]
fn a_schema_tells_blocks_from_attributes() {
    let side = |size| json!({"single": {"size": size}, "objects": [{"size": size}]});
    let attributes = json!({"objects": {"type": ["list", ["object", {"size": "number"}]]}});
    let rules = with_schema(
        json!({"attributes": attributes, "block_types": {"single": {"nesting_mode": "single", "block": {}}}}),
    );
    let full = sift_with(&update("acme_thing", side(1), side(2)), &rules).full();
    assert!(full.contains("~ single {") && full.contains("~ objects = ["), "{full}");
}

fn schema_to_check() -> String {
    let member = json!({"attributes": {"name": {"type": "string"}, "rank": {"type": "number"}}});
    let thing = json!({"block": {
        "attributes": {"size": {"type": "number"}, "text": {"type": "string"}, "tags": {"type": ["map", "number"]}},
        "block_types": {"member": {"nesting_mode": "list", "block": member}},
    }});
    let acme = json!({
        "resource_schemas": {"acme_thing": thing, "acme_plain": {"block": {"attributes": {"member": {"type": "bool"}}}}},
        "data_source_schemas": {"acme_lookup": thing},
    });
    let parameter = json!({"nesting_mode": "list", "block": member});
    let aws =
        json!({"resource_schemas": {"aws_db_parameter_group": {"block": {"block_types": {"parameter": parameter}}}}});
    json!({"provider_schemas": {"example.com/acme/acme": acme, "example.com/hashicorp/aws": aws}}).to_string()
}

#[test]
fn check_refutes_only_what_the_schema_rules_out() {
    const FITS: &str = "1 fit, 0 at fault";
    const INSIDE: &str = "what is in a map or a string: f:1";
    let many_wildcards = format!("path = '{}rank'", "**.".repeat(59));
    for (resource, fields, at_fault, message) in [
        ("'acme_thing'", "path = 'member'\nkey = 'name'\norder = 'set'", 0, FITS),
        ("'acme_*'", "path = 'member'\nkey = 'name'", 0, FITS),
        ("'acme_lookup'", "path = '**.rank'", 0, FITS),
        ("'acme_thing'", &many_wildcards, 0, FITS),
        ("'acme_thnig'", "path = 'size'", 1, "f:1: the provider has no type `acme_thnig`"),
        ("'acme_thing'", "path = 'member.rnak'", 1, "f:1: `acme_thing` has no path `member.rnak`"),
        ("'acme_thing'", "path = 'size.x'", 1, "has no path `size.x`"),
        ("'acme_thing'", "path = ['size', 'sise']", 1, "none of the rule's types has the path `sise`"),
        ("['acme_thing', 'acme_plain']", "path = ['size', 'text']", 1, "`acme_plain` has none of the rule's paths"),
        ("'acme_thing'", "path = 'member'\nkey = 'nmae'", 1, "`acme_thing.member` has no field `nmae`"),
        ("'acme_thing'", "path = 'member'\norder = 'set'\nonly_if.without.x = '*'", 1, "has no field `x`"),
        ("'acme_thing'", "path = 'size'\norder = 'keep'", 1, "`acme_thing.size` is no list or set"),
        ("'acme_thing'", "path = 'size'\ndefault = 1\nif_set = 'x'", 1, "has no path `x`"),
        ("'acme_thing'", "path = 'tags.any.thing'", 0, INSIDE),
        ("'acme_thing'", "path = 'text'\norder = 'ignore'", 0, INSIDE),
        ("'acme_thing'", "path = '**.anything'", 0, INSIDE),
        ("'acme_thing'", "shape = 'kind'\npath = 'x'", 0, INSIDE),
        ("['acme_thing', 'other_thing']", "path = ['size', 'x']", 0, "no schema covers the type: f:1"),
        ("'*'", "path = 'x'", 0, "may be of any provider: f:1"),
        ("'acme_thing'", "path = 'x'\nolder_versions = true", 0, "for older versions: f:1"),
        ("'acme_thing'", "path = 'size'\nkey = 'x'\nolder_versions = true", 1, "is no list or set"),
    ] {
        let mut rules = Rules::builtin().unwrap();
        rules.add_file("f", format!("[[rule]]\nresource = {resource}\nignore = true\n{fields}").as_bytes()).unwrap();
        rules.add_schema("schema.json", schema_to_check().as_bytes()).unwrap();
        let mut out = Vec::new();
        let (count, out) = (rules.check(false, &mut out).unwrap(), String::from_utf8(out).unwrap());
        assert!(count == at_fault && out.contains(message), "{resource} {fields}:\n{out}");
    }
}

#[test]
fn check_fails_on_a_fault_and_on_a_pack_only_when_asked() {
    let own = "\n[[rule]]\nresource = 'acme_thing'\npath = 'sise'\nignore = true";
    let directory = repository(&[(".tfsift.toml", own), ("empty.toml", ""), ("s.json", &schema_to_check())]);
    for (flags, status, message) in [
        ("", 0, "Own rules that load: 1. No type or path was checked"),
        ("--schema s.json", 1, ".tfsift.toml:2: `acme_thing` has no path `sise`"),
        ("--schema s.json --config empty.toml", 0, "Own rules that load: 0."),
        ("--schema s.json --config empty.toml --unordered acme_thing.x", 1, "--unordered: `acme_thing` has no path"),
        ("--schema s.json --no-config", 1, "`aws_db_parameter_group.parameter` is a list, but the rule says"),
    ] {
        let arguments: Vec<_> = ["rules", "--check"].into_iter().chain(flags.split_whitespace()).collect();
        let ran = run(&mut tfsift(directory.path(), &arguments), "");
        assert!(ran.status == status && ran.out.contains(message), "{flags}: {ran:?}");
    }
}
