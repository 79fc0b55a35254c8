//! `--deny` and `--allow`, and the marks that they read.

use serde_json::{Value, json};
use tfsift::{Deny, Format};

use crate::support::*;

const REPLACE: &[&str] = &["delete", "create"];

fn doing(address: &str, actions: &[&str]) -> Value {
    plan([entry(address, actions, json!({"name": "a"}), json!({"name": "b"}))])
}

/// What `destroy` and `data-loss` make of it.
fn refusals(plan: &Value, own_rules: &str) -> [bool; 2] {
    let mut plan = plan.clone();
    let entry = &mut plan["resource_changes"][0];
    entry["provider_name"] = json!(format!("hashicorp/{}", entry["type"].as_str().unwrap().split('_').next().unwrap()));
    [Deny::Destroy, Deny::DataLoss].map(|kind| {
        let mut report = sift_with(&plan, &rules(own_rules)).0;
        report.deny(&[kind], &[]);
        report.denied().next().is_some()
    })
}

#[test]
fn a_replacement_is_a_destroy_and_forgetting_is_none() {
    for (address, actions, expected) in [
        ("aws_iam_role.a", &["delete"][..], [true, false]),
        ("aws_iam_role.a", &["create", "delete"], [true, false]),
        ("aws_db_instance.a", &["delete"], [true, true]),
        ("aws_db_instance.a", REPLACE, [true, true]),
        ("aws_db_instance.a", &["update"], [false, false]),
        ("aws_db_instance.a", &["forget"], [false, false]),
        ("aws_ecs_task_definition.a", REPLACE, [false, false]),
        ("aws_ecs_task_definition.a", &["delete"], [true, false]),
        ("aws_newer_than_the_table.a", &["delete"], [true, true]),
        ("acme_store.a", &["delete"], [true, true]),
    ] {
        assert_eq!(refusals(&doing(address, actions), ""), expected, "{address} {actions:?}");
    }
}

#[test]
fn turning_protection_off_is_data_loss() {
    let nested = |is_on: bool| json!({"settings": [{"deletion_protection_enabled": is_on}]});
    for (type_name, before, after, expected) in [
        ("aws_db_instance", json!({"deletion_protection": true}), json!({"deletion_protection": false}), true),
        ("aws_db_instance", json!({"deletion_protection": true}), json!({"deletion_protection": null}), true),
        ("aws_db_instance", json!({"deletion_protection": true}), json!({"deletion_protection": "?"}), true),
        ("aws_db_instance", json!({"deletion_protection": false}), json!({"deletion_protection": true}), false),
        ("aws_s3_bucket", json!({"force_destroy": null}), json!({"force_destroy": true}), true),
        ("aws_s3_bucket", json!({"force_destroy": null}), json!({"force_destroy": false}), false),
        ("google_spanner_database", json!({"deletion_protection": null}), json!({"deletion_protection": false}), true),
        ("google_sql_database_instance", nested(true), nested(false), true),
        ("google_sql_database_instance", nested(true), json!({"settings": "?"}), true),
        ("google_sql_database", json!({"deletion_policy": "PREVENT"}), json!({"deletion_policy": "ABANDON"}), false),
        ("google_sql_database", json!({"deletion_policy": "ABANDON"}), json!({"deletion_policy": "DELETE"}), true),
        ("aws_lb", json!({"enable_deletion_protection": true}), json!({"enable_deletion_protection": false}), false),
        ("acme_store", json!({"force_destroy": false}), json!({"force_destroy": true}), true),
    ] {
        let plan = update(type_name, before, after);
        assert_eq!(refusals(&plan, ""), [false, expected], "{plan}");
    }
}

#[test]
fn a_project_can_add_to_the_marks_and_never_lift_one() {
    let rule = |settings: &str| format!("[[rule]]\nresource = '*'\n{settings}");
    let unprotect =
        |type_name| update(type_name, json!({"deletion_protection": true}), json!({"deletion_protection": false}));
    let (database, task) = (doing("aws_db_instance.a", REPLACE), doing("aws_ecs_task_definition.a", REPLACE));
    for (plan, settings, expected) in [
        (&doing("acme_store.a", &["delete"]), "holds_data = true", [true, true]),
        (&unprotect("acme_store"), "holds_data = true", [false, true]),
        (&task, "routine = false", [true, false]),
        (&task, "routine = true", [false, false]),
        (&database, "holds_data = false", [true, true]),
        (&database, "routine = true", [true, true]),
        (&doing("acme_job.a", REPLACE), "routine = true", [true, true]),
        (&doing("acme_job.a", REPLACE), "holds_data = false", [true, false]),
        (
            &plan([entry("acme_store.a", &["delete"], json!({"force_destroy": true}), json!(null))]),
            "holds_data = false",
            [true, true],
        ),
        (&task, "holds_data = true", [true, true]),
        (&unprotect("aws_db_instance"), "path = '**'\nignore = true", [false, true]),
        (&unprotect("aws_db_instance"), "path = 'deletion_protection'\nprotects = false", [false, true]),
    ] {
        assert_eq!(refusals(plan, &rule(settings)), expected, "{settings} {plan}");
    }
}

#[test]
fn a_routine_replacement_is_named_and_not_headlined() {
    let sifted = sift(&doing("aws_ecs_task_definition.a", REPLACE));
    let markdown = sifted.render(Format::Markdown);
    assert!(
        markdown.starts_with("### 1 to replace as a matter of routine\n\nPlan: 1 to add, 0 to change, 1 to destroy.")
    );
    assert!(
        markdown.contains("#### Routinely replaced\n\n- `aws_ecs_task_definition.a`") && !sifted.0.is_destructive()
    );
    let own = sift_with(&doing("acme_job.a", REPLACE), &rules("[[rule]]\nresource = 'acme_job'\nroutine = true"));
    assert!(!own.shows("this project's own rules").0.is_destructive());
}

#[test]
fn an_allowance_names_an_instance_a_resource_or_a_module() {
    let plan = doing(r#"module.app["eu"].module.db.aws_db_instance.main[0]"#, &["delete"]).to_string();
    let status = |allowed: &str| pipe(&["--deny", "destroy", "--allow", allowed], &plan).status;
    let whole = r#"module.app["eu"].module.db.aws_db_instance.main"#;
    for allowed in [&format!("{whole}[0]"), whole, "module.app", r#"module.app["eu"].module.db"#, "*.main[?]"] {
        assert_eq!(status(allowed), 0, "{allowed}");
    }
    for other in [&format!("{whole}[1]"), "module.ap", r#"module.app["us"]"#, "aws_db_instance.main", "module", ""] {
        assert_eq!(status(other), 3, "{other}");
    }
}

#[test]
fn the_report_names_them_first_and_the_status_ranks_below_an_error() {
    let plan = doing("aws_db_instance.main", &["delete"]).to_string();
    let ran = pipe(&["--deny", "data-loss,destroy", "--detailed-exitcode"], &plan);
    let start = "# Denied: 1 change may not be applied:\n#   aws_db_instance.main is destroyed, and holds data (--deny data-loss)\n";
    assert!(ran.status == 3 && ran.out.starts_with(start) && ran.err.contains("aws_db_instance.main"), "{ran:?}");
    for flags in [&["--format", "markdown"][..], &["--format", "json"], &["--format", "plan-json"], &["explain"]] {
        assert_eq!(pipe(&[&["--deny", "destroy"], flags].concat(), &plan).status, 3, "{flags:?}");
    }
    assert_eq!(
        pipe(&["--deny", "destroy", "explain", "--deny", "data-loss"], doing("a.b", REPLACE).to_string()).status,
        3
    );
    assert_eq!(pipe(&["--deny", "destroy", "--plan-status", "1"], &plan).status, 1);
}

#[test]
fn an_unknown_choice_gets_one_sentence_and_passes_no_gate() {
    let plan = doing("aws_db_instance.main", &["create"]).to_string();
    for (flag, given, sentence) in [
        ("--deny", "destory", "--deny <KIND> cannot be 'destory'; give one of: destroy, data-loss"),
        ("--deny", "destroy,all\n##[x", "--deny <KIND> cannot be 'all # #[x'; give one of: destroy, data-loss"),
        ("--deny", "", "--deny <KIND> cannot be ''; give one of: destroy, data-loss"),
        ("--trust", "all", "--trust <TRUST> cannot be 'all'; give one of: proven, likely"),
    ] {
        let ran = pipe(&[flag, given], &plan);
        assert!(ran.status == 1 && ran.out.is_empty() && ran.err == format!("tfsift: {sentence}\n"), "{ran:?}");
    }
}

#[test]
fn an_update_that_deletes_data_is_refused() {
    let columns =
        |names: &[&str]| json!(json!(names.iter().map(|name| json!({"name": name})).collect::<Vec<_>>()).to_string());
    for (loss, before, after, expected) in [
        ("if = 'lowered'", json!(30), json!(7), true),
        ("if = 'lowered'", json!(7), json!(30), false),
        ("if = 'lowered'", json!(7), json!("?"), true),
        ("if = 'lowered'", json!("P1Y"), json!("P11M"), true),
        ("if = 'lowered'", json!("7d"), json!("2w"), false),
        ("if = 'lowered', unlimited = ['0']", json!(0), json!(3653), true),
        ("if = 'lowered', unlimited = ['0']", json!(7), json!(0), false),
        ("if = 'leaves', values = ['true']", json!(true), json!(null), true),
        ("if = 'leaves', values = ['true']", json!(false), json!(true), false),
        ("if = 'removed', key = 'name'", columns(&["a", "b"]), columns(&["b"]), true),
        ("if = 'removed', key = 'name'", columns(&["a", "b"]), columns(&["b", "c", "a"]), false),
        ("if = 'removed', key = 'name'", columns(&["a"]), json!("?"), true),
    ] {
        let plan = update("acme_store", json!({"kept": before}), json!({"kept": after}));
        let rule = format!("[[rule]]\nresource = '*'\npath = 'kept'\nloses_data = {{ {loss} }}");
        assert_eq!(refusals(&plan, &rule), [false, expected], "{loss} {plan}");
    }
}

#[test]
fn a_refusal_for_want_of_knowledge_says_so() {
    let mut sifted = sift(&doing("acme_store.a", &["delete"]));
    sifted.0.deny(&[Deny::DataLoss], &[]);
    sifted.shows("acme_store.a is destroyed, and no rule says whether it holds data");
}

#[test]
fn allow_matches_the_true_address_and_not_its_mask() {
    let address = r#"acme_db.a["SECRET-production"]"#;
    let mut sifted = sift(&plan([entry(address, &["delete"], json!({"env": "!SECRET-production"}), json!(null))]));
    for (allowed, denied) in [(address, 0), (r#"acme_db.a["(sensitive)"]"#, 1)] {
        sifted.0.deny(&[Deny::Destroy], &[allowed.to_owned()]);
        assert_eq!(sifted.0.denied().count(), denied, "{allowed}");
    }
    assert!(!format!("{:?}", sifted.0).contains("SECRET-"));
}
