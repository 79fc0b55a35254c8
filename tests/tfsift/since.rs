//! `--since`: a plan held against an earlier one.

use serde_json::{Value, json};
use tfsift::{Format, Input, Rules, Run, Trust};

use crate::support::*;

const UNORDERED: &str = "[[rule]]\nresource = '*'\npath = ['route', 'cidrs', 'ingress']\norder = 'ignore'";

/// Of two plans of one commit.
fn since_with(earlier: &impl ToString, later: &impl ToString, rules: &Rules) -> Sifted {
    since_from(earlier, later, rules, true)
}

fn since_from(earlier: &impl ToString, later: &impl ToString, rules: &Rules, is_same_source: bool) -> Sifted {
    let input = |text: String| Input::read("plan", text.as_bytes()).unwrap();
    let mut run = Run::default();
    run.set_same_source(is_same_source);
    run.add_earlier(input(earlier.to_string()));
    run.add(input(later.to_string()));
    Sifted(run.sift(rules).unwrap())
}

fn since(earlier: &Value, later: &Value) -> Sifted {
    since_with(earlier, later, &rules(UNORDERED))
}

/// The standing of each difference, joined by spaces. Also checks that the gate agrees.
#[track_caller]
fn standings(earlier: &Value, later: &Value) -> String {
    let sifted = since(earlier, later);
    let differences = sifted.json()["plans"][0]["since"]["differences"].take();
    let words: Vec<_> = differences.as_array().unwrap().iter().map(|it| it["standing"].as_str().unwrap()).collect();
    assert_eq!(sifted.0.does_more(Trust::Proven), words.iter().any(|word| ["new", "altered"].contains(word)));
    words.join(" ")
}

fn change(before: Value, after: Value) -> Value {
    update("acme_thing", before, after)
}

fn doing(actions: &[&str], before: Value, after: Value) -> Value {
    plan([entry("acme_thing.main", actions, before, after)])
}

fn routes(routes: &[(&str, u32)]) -> Value {
    json!({"route": routes.iter().map(|(name, port)| json!({"name": name, "port": port})).collect::<Vec<_>>()})
}

#[test]
fn every_case_is_the_same_as_itself() {
    let rules = rules("");
    for case in cases("tests/cases") {
        let Ok(text) = std::fs::read_to_string(case.join("plan.json")) else { continue };
        if tfsift::sift(&Input::read("plan", text.as_bytes()).unwrap(), &rules).is_ok_and(|it| !it.has_errors()) {
            let sifted = since_with(&text, &text, &rules);
            let differences = &sifted.json()["plans"][0]["since"]["differences"];
            assert_eq!(differences, &json!([]), "{}", case.display());
        }
    }
}

#[test]
fn an_update_may_do_less_and_nothing_else() {
    let state = || json!({"id": "i-1", "size": 1, "zone": "a", "tags": {"team": "x"}});
    let with = |edits: Value| {
        let mut value = state();
        edits.as_object().unwrap().iter().for_each(|(name, field)| value[name] = field.clone());
        value
    };
    let earlier = change(state(), with(json!({"size": 2, "tags": {"team": "y"}})));
    for (about, before, after, expected) in [
        ("the same", json!({}), json!({"size": 2, "tags": {"team": "y"}}), ""),
        ("beside drift", json!({"zone": "b"}), json!({"zone": "b", "size": 2, "tags": {"team": "y"}}), ""),
        ("an edit is dropped", json!({}), json!({"size": 2}), "reduced"),
        ("half is applied", json!({"size": 2}), json!({"size": 2, "tags": {"team": "y"}}), "reduced"),
        ("another value", json!({}), json!({"size": 3}), "altered"),
        ("from another value", json!({"size": 5}), json!({"size": 2}), "altered"),
        ("another attribute", json!({}), json!({"size": 2, "zone": "b"}), "altered"),
        ("another key", json!({}), json!({"tags": {"team": "y", "cost": "z"}}), "altered"),
        ("a value turns unknown", json!({}), json!({"size": "?"}), "altered"),
        ("a null becomes zero", json!({"max": null}), json!({"size": 2, "max": 0}), "altered"),
        ("another object", json!({"id": "i-2"}), json!({"id": "i-2", "size": 2}), "altered"),
    ] {
        assert_eq!(standings(&earlier, &change(with(before), with(after))), expected, "{about}");
    }
}

#[test]
fn noise_does_not_count() {
    let (stored, shuffled) = (routes(&[("a", 1), ("b", 2), ("c", 3)]), routes(&[("c", 3), ("a", 1), ("b", 2)]));
    let edited = routes(&[("a", 1), ("b", 9), ("c", 3), ("d", 4)]);
    let earlier = change(stored.clone(), edited.clone());
    assert_eq!(standings(&earlier, &change(shuffled.clone(), edited)), "");
    assert_eq!(standings(&earlier, &change(shuffled.clone(), routes(&[("a", 9), ("b", 2), ("c", 3)]))), "altered");
    assert_eq!(standings(&earlier, &change(shuffled.clone(), stored.clone())), "gone");
    assert_eq!(standings(&plan([]), &change(shuffled, stored)), "");
}

#[test]
fn likely_noise_counts_when_it_is_new_unless_it_is_trusted() {
    let stored = |order: [&str; 3]| json!({"member": order.map(|name| json!({"name": name}))});
    let written = stored(["a", "b", "c"]);
    let known = change(stored(["b", "a", "c"]), written.clone());
    assert_eq!(standings(&known, &change(stored(["c", "b", "a"]), written)), "");
    assert_eq!(standings(&known, &change(stored(["b", "a", "c"]), stored(["c", "a", "b"]))), "altered");
    assert_eq!(standings(&plan([]), &known), "new");
    assert!(!since(&plan([]), &known).0.does_more(Trust::Likely));
}

#[test]
fn elements_without_a_key_are_known_by_their_content() {
    let open = |ports: &[u32]| json!({"ingress": ports.iter().map(|port| json!({"port": port})).collect::<Vec<_>>()});
    let earlier = change(open(&[80]), open(&[22, 80, 443]));
    assert_eq!(standings(&earlier, &change(open(&[80]), open(&[80, 443]))), "reduced");
    assert_eq!(standings(&earlier, &change(open(&[80]), open(&[23, 80, 443]))), "altered");
    assert_eq!(standings(&earlier, &change(open(&[80]), open(&[22, 443]))), "altered");

    let pair = |a: u32, b: u32| json!({"ingress": [{"net": "a", "zone": "a", "port": a}, {"net": "b", "zone": "b", "port": b}]});
    let mut other = change(pair(80, 80), pair(80, 443));
    other["resource_changes"][0]["change"]["after"]["ingress"].as_array_mut().unwrap().reverse();
    assert_eq!(standings(&change(pair(80, 80), pair(443, 80)), &other), "altered");
}

#[test]
fn another_secret_counts_and_neither_is_printed() {
    let setting = |secret: &str| change(json!({"password": "!SECRET-old"}), json!({"password": format!("!{secret}")}));
    assert_eq!(standings(&setting("SECRET-one"), &setting("SECRET-one")), "");
    assert_eq!(standings(&setting("SECRET-one"), &setting("SECRET-two")), "altered");
    since(&setting("SECRET-one"), &setting("SECRET-two")).shows("in password").never_prints("SECRET-");

    let unmarked = change(json!({"note": ""}), json!({"note": "was SECRET-one"}));
    since(&setting("SECRET-one"), &unmarked).never_prints("SECRET-");
}

#[test]
fn what_was_unknown_may_be_known() {
    let creating = |after| doing(&["create"], json!(null), after);
    let earlier = creating(json!({"vpc": "?", "cidrs": ["b", "?"], "port": 22}));
    assert_eq!(standings(&earlier, &creating(json!({"vpc": "vpc-1", "cidrs": ["a", "b"], "port": 22}))), "");
    assert_eq!(
        standings(&earlier, &creating(json!({"vpc": "vpc-1", "cidrs": ["a", "b", "c"], "port": 22}))),
        "altered"
    );
    assert_eq!(standings(&earlier, &creating(json!({"vpc": "vpc-1", "cidrs": ["a", "c"], "port": 22}))), "altered");
    assert_eq!(standings(&earlier, &creating(json!({"vpc": "?", "cidrs": ["b", "?"], "port": "?"}))), "altered");
    let updating = |after| change(json!({"policy": "old"}), json!({"policy": after}));
    assert_eq!(standings(&updating("?"), &updating("new")), "");
    assert_eq!(standings(&updating("new"), &updating("?")), "altered");
}

#[test]
fn an_unknown_value_admits_neither_another_reference_nor_a_new_argument() {
    let creating = |value: Value, written| configured(doing(&["create"], json!(null), json!({"open": value})), written);
    let from = |name: &str| json!({"open": {"references": [name]}});
    assert_eq!(standings(&creating(json!("?"), from("acme_a.x")), &creating(json!("?"), from("acme_b.x"))), "altered");
    let set = creating(json!(true), json!({"open": {"constant_value": true}}));
    assert_eq!(standings(&creating(json!("?"), json!({})), &set), "altered");
    assert_eq!(standings(&creating(json!("?"), from("acme_a.x")), &set), "altered");
    assert_eq!(standings(&creating(json!("?"), from("acme_a.x")), &creating(json!(true), from("acme_a.x"))), "");
}

#[test]
fn an_expression_that_the_plan_cannot_show_is_only_likely_the_same() {
    let reference = json!({"references": ["acme_role.a.id", "acme_role.a"]});
    let creating = |value: Value, written| configured(doing(&["create"], json!(null), value), written);
    for (plan, is_doubted) in [
        (creating(json!({"role": "?"}), json!({"role": reference})), true),
        (creating(json!({"role": "?"}), json!({"role": {}})), true),
        (creating(json!({"grant": [{"role": "?"}]}), json!({"grant": [{"role": reference}]})), true),
        (creating(json!({"dynamic": [{"role": "?"}]}), json!({})), true),
        (creating(json!({"password_wo": null}), json!({"password_wo": {"references": ["local.pw"]}})), true),
        (creating(json!({"role": "known"}), json!({"role": reference})), false),
        (creating(json!({"id": "?", "role": null}), json!({"role": {"references": ["local.role"]}})), false),
    ] {
        let sifted = since_from(&plan, &plan, &rules(""), false);
        assert_eq!(sifted.0.does_more(Trust::Proven), is_doubted, "{plan}");
        assert_eq!(sifted.text().contains("--same-source"), is_doubted, "{plan}");
        assert!(!sifted.0.does_more(Trust::Likely) && !since(&plan, &plan).0.does_more(Trust::Proven), "{plan}");
    }
}

#[test]
fn all_that_both_plans_hold_is_compared_even_from_one_commit() {
    let refers = |names: &[&str]| json!({"references": names});
    let mut earlier = doing(&["create"], json!(null), json!({"role": "?", "other": "?", "password_wo": null}));
    earlier["variables"] = json!({"role": {"value": "reader"}, "region": {"value": "eu"}, "size": {"value": 1}});
    let stored = json!({"address": "data.acme_user.a", "mode": "data", "values": {"name": "ci", "seen": 1}});
    earlier["prior_state"] = json!({"values": {"root_module": {"resources": [stored]}}});
    earlier["configuration"] = json!({
    "provider_config": {"acme": {"expressions": {"account": {"constant_value": "test"}, "region": refers(&["var.region"])}}},
    "root_module": {"resources": [{
    "address": "acme_thing.main", "provider_config_key": "acme",
    "provisioners": [{"type": "local-exec", "expressions": {"command": {"constant_value": "true"}}}],
    "expressions": {
    "role": refers(&["acme_role.a.id", "acme_role.a", "var.role"]),
    "other": refers(&["acme_role.a.id", "acme_role.a", "data.acme_user.a.name", "data.acme_user.a"]),
    "password_wo": {"constant_value": "SECRET-one"},
    },
    }]},
    });
    let written = "/configuration/root_module/resources/0";
    for (pointer, value, expected) in [
        ("/variables/role/value".to_owned(), json!("admin"), "altered"),
        ("/variables/region/value".to_owned(), json!("us"), "altered"),
        ("/variables/size/value".to_owned(), json!(2), ""),
        ("/prior_state/values/root_module/resources/0/values/name".to_owned(), json!("root"), "altered"),
        ("/prior_state/values/root_module/resources/0/values/seen".to_owned(), json!(2), ""),
        ("/configuration/provider_config/acme/expressions/account/constant_value".to_owned(), json!("prod"), "altered"),
        (format!("{written}/provisioners/0/expressions/command/constant_value"), json!("false"), "altered"),
        (format!("{written}/expressions/password_wo/constant_value"), json!("SECRET-two"), "altered"),
    ] {
        let mut later = earlier.clone();
        *later.pointer_mut(&pointer).unwrap() = value;
        assert_eq!(standings(&earlier, &later), expected, "{pointer}");
        since(&earlier, &later).never_prints("SECRET-");
    }
}

#[test]
fn an_action_with_another_caller_is_another() {
    let invoking = |caller: &str| {
        let action =
            json!({"address": "action.acme_run.a", "invoke_action_trigger": {"calling_resource_address": caller}});
        json!({"format_version": "1.2", "resource_changes": [], "action_invocations": [action]})
    };
    assert_eq!(standings(&invoking("acme_job.a"), &invoking("acme_job.b")), "new gone");
    sift(&invoking("acme_job.a")).shows("will be invoked for acme_job.a");
}

#[test]
fn an_action_may_shrink_and_never_grow() {
    let (old, new) = (json!({"id": "i-1", "size": 1}), json!({"id": "i-1", "size": 2}));
    let [update, replace, other_way] =
        [&["update"][..], &["delete", "create"], &["create", "delete"]].map(|it| doing(it, old.clone(), new.clone()));
    let (create, delete) = (doing(&["create"], json!(null), new), doing(&["delete"], old, json!(null)));
    for (earlier, later, expected) in [
        (&replace, &update, "reduced"),
        (&replace, &create, "reduced"),
        (&update, &replace, "altered"),
        (&other_way, &replace, "altered"),
        (&replace, &delete, "altered"),
        (&update, &create, "altered"),
        (&plan([]), &delete, "new"),
        (&delete, &plan([]), "gone"),
        (&delete, &doing(&["delete"], json!({"id": "i-1", "size": 7}), json!(null)), "altered"),
        (&delete, &delete, ""),
        (&delete, &doing(&["delete"], json!({"id": "i-2", "size": 1}), json!(null)), "altered"),
    ] {
        assert_eq!(standings(earlier, later), expected, "{earlier}\n{later}");
    }
}

#[test]
fn imports_moves_outputs_and_refreshes_are_compared_too() {
    let with = |name: &str, value: Value| {
        let mut plan = doing(&["no-op"], json!({}), json!({}));
        let entry = &mut plan["resource_changes"][0];
        *if name == "importing" { &mut entry["change"][name] } else { &mut entry[name] } = value;
        plan
    };
    assert_eq!(standings(&with("importing", json!({"id": "a"})), &with("importing", json!({"id": "b"}))), "altered");
    let moved = |from: &str| with("previous_address", json!(from));
    assert_eq!(standings(&moved("acme_thing.a"), &moved("acme_thing.b")), "altered");

    let output = |value: &str| {
        let change = entry("a.b", &["update"], json!("old"), json!(value))["change"].take();
        json!({"format_version": "1.2", "resource_changes": [], "output_changes": {"url": change}})
    };
    for (earlier, later, expected) in [("a", "a", ""), ("?", "a", ""), ("a", "b", "altered"), ("!a", "a", "altered")] {
        assert_eq!(standings(&output(earlier), &output(later)), expected, "{earlier} {later}");
    }

    let drift = |size: u32| {
        let drift = [entry("acme_thing.main", &["update"], json!({"size": 1}), json!({"size": size}))];
        json!({"format_version": "1.2", "resource_changes": [], "resource_drift": drift})
    };
    assert_eq!([2, 3].map(|size| standings(&drift(2), &drift(size))), ["", "altered"]);
}

#[test]
fn a_projects_rule_cannot_excuse_another_create() {
    let creating = |team: &str| doing(&["create"], json!(null), json!({"team": team}));
    let rules = rules("[[rule]]\nresource = '*'\npath = '**'\nignore = true");
    assert!(since_with(&creating("a"), &creating("b"), &rules).0.does_more(Trust::Likely));
}

#[test]
fn any_edit_to_a_new_value_of_the_real_job_is_more() {
    let (rules, text) = (rules(""), std::fs::read_to_string(root().join("examples/databricks-insert-one-task.json")));
    let earlier: Value = serde_json::from_str(&text.unwrap()).unwrap();
    let earlier = plan([earlier["resource_changes"][0].clone()]);
    let tasks = earlier["resource_changes"][0]["change"]["after"]["task"].as_array().unwrap().len();
    for at in 0..tasks {
        for field in ["task_key", "max_retries", "notebook_task/0/notebook_path"] {
            let mut later = earlier.clone();
            *later.pointer_mut(&format!("/resource_changes/0/change/after/task/{at}/{field}")).unwrap() =
                json!("edited");
            assert!(since_with(&earlier, &later, &rules).shows("edited").0.does_more(Trust::Likely), "{at} {field}");
        }
    }
    let mut reordered = earlier.clone();
    for side in ["before", "before_sensitive"] {
        reordered["resource_changes"][0]["change"][side]["task"].as_array_mut().unwrap().reverse();
    }
    assert!(!since_with(&earlier, &reordered, &rules).0.does_more(Trust::Proven));
}

#[test]
fn only_the_differences_are_told_and_the_counts_stay_whole() {
    let sized = |name: &str, size: u32| {
        entry(&format!("acme_thing.{name}"), &["update"], json!({"size": 0}), json!({"size": size}))
    };
    let earlier = plan([sized("kept", 1), sized("resized", 2), sized("dropped", 3)]);
    let sifted = since(&earlier, &plan([sized("kept", 1), sized("resized", 4), sized("added", 5)]));
    let expected = r#"  # New: acme_thing.added is updated
  # Altered: acme_thing.resized, in size
  # Gone: acme_thing.dropped is no longer updated

  # acme_thing.resized will be updated in-place
  ~ resource "acme_thing" "resized" {
      ~ size = 0 -> 4
    }

  # acme_thing.added will be updated in-place
  ~ resource "acme_thing" "added" {
      ~ size = 0 -> 5
    }

Plan: 0 to add, 3 to change, 0 to destroy.
Does more than the earlier plan: 1 new, 1 altered, 1 gone, 1 the same.
"#;
    assert_eq!(sifted.text(), expected);
    assert!(![sifted.full(), sifted.render(Format::Markdown)].iter().any(|report| report.contains("kept")));
    assert_eq!(sifted.verdicts(), "real real real");
}

#[test]
fn folders_are_paired_by_stack() {
    let [small, large] = [1, 2].map(|size| change(json!({"size": 0}), json!({"size": size})).to_string());
    let gate = |old: &[(&str, &String)], new: &[(&str, &String)]| {
        let named = |folder: &'static str| {
            move |(name, plan): &(&str, &String)| (format!("{folder}/{name}/plan.json"), plan.to_string())
        };
        let files: Vec<_> = old.iter().map(named("old")).chain(new.iter().map(named("new"))).collect();
        let directory = repository(&files.iter().map(|(name, plan)| (&**name, &**plan)).collect::<Vec<_>>());
        run(&mut tfsift(directory.path(), &["--since", "old", "--detailed-exitcode", "new"]), "")
    };
    let both = [("a", &small), ("b", &large)];
    assert_eq!(gate(&both, &both).status, 0);
    assert_eq!(gate(&both, &[("a", &large), ("b", &small)]).status, 2);
    assert_eq!(gate(&both[..1], &both).status, 2);
    assert_eq!(gate(&[("a", &small)], &[("b", &small)]).status, 2);
    let fewer = gate(&both, &both[..1]);
    assert!(fewer.status == 0 && fewer.out.contains("the stack b has no plan now"), "{fewer:?}");
}

#[test]
fn a_bad_earlier_plan_never_passes() {
    let (good, failed) = (fixture("terraform-create"), fixture("terraform-errored-partial"));
    let files = [("good.json", &*good), ("empty", ""), ("cut", &good[..200]), ("failed", &failed), ("none/a.txt", "")];
    let directory = repository(&[&files[..], &[("mixed/a.json", &*good), ("mixed/b.json", "{")]].concat());
    for old in ["missing", "empty", "cut", "failed", "none", "mixed"] {
        let ran = run(&mut tfsift(directory.path(), &["--since", old, "good.json"]), "");
        assert_eq!((ran.status, &*ran.out, ran.err.lines().count()), (1, "", 1), "{ran:?}");
        assert!(ran.err.starts_with(&format!("tfsift: --since {old}: ")), "{ran:?}");
    }
    let same = ["--since", "good.json", "--same-source", "--detailed-exitcode"];
    assert_eq!(run(&mut tfsift(directory.path(), &same), &good).status, 0);
}
