//! Terraform's warnings and errors quote what no plan holds. The logs here are as Terraform 1.15 words them.

use serde_json::{Value, json};
use tfsift::{Input, Run};

use crate::support::*;

struct Message {
    severity: &'static str,
    file: &'static str,
    code: &'static str,
    /// The value of `var.a`.
    value: Option<&'static str>,
    detail: &'static str,
}

const ERROR: Message = Message { severity: "Error", file: "main.tf", code: "a = b", value: None, detail: "" };
const WARNING: Message = Message { severity: "Warning", ..ERROR };

impl Message {
    /// With `-json`, with `-no-color`, and boxed.
    fn logs(&self) -> [String; 3] {
        let Self { severity, file, code, value, detail } = self;
        let values =
            Vec::from_iter(value.map(|value| json!({"traversal": "var.a", "statement": format!("is {value}")})));
        let event = json!({"diagnostic": {
            "severity": severity.to_lowercase(), "summary": "Broken", "detail": detail.replace('\n', " "),
            "address": "acme_thing.main[\"a1b2\"]", "range": {"filename": file, "start": {"line": 3}},
            "snippet": {"context": "variable \"password\"", "code": code, "start_line": 3, "values": values},
        }});
        let values = value.map(|value| format!("    ├────\n    │ var.a is {value}\n")).unwrap_or_default();
        let place = format!("  with acme_thing.main[\"a1b2\"],\n  on {file} line 3, in variable \"password\":");
        let plain = format!("{severity}: Broken\n\n{place}\n   3: {code}\n{values}\n{detail}\n");
        let boxed: String = plain.lines().map(|line| format!("│ {line}\n")).collect();
        [event.to_string(), plain, format!("╷\n{boxed}╵\n")]
    }

    /// Asserts that each log shows what is wanted, and never `unwanted`.
    #[track_caller]
    fn check(&self, plan: Option<&Value>, variables: &str, wanted: &[&str], unwanted: &str) {
        for log in self.logs() {
            let mut run = Run::default();
            run.set_plan_log(&log);
            run.add_variable_file(variables);
            if let Some(plan) = plan {
                run.add(Input::read("plan", plan.to_string().as_bytes()).unwrap());
            }
            let sifted = Sifted(run.sift(&rules("")).unwrap());
            sifted.shows("Broken").shows(&format!("on {} line 3", self.file)).shows("main[\"a1b2\"]");
            sifted.never_prints(unwanted);
            for wanted in wanted {
                sifted.shows(wanted);
            }
        }
    }
}

#[test]
fn without_a_plan_no_source_line_or_value_is_quoted() {
    for base in [ERROR, WARNING] {
        Message { code: "a = swordfish", value: Some("\"swordfish\""), ..base }.check(None, "", &[], "swordfish");
    }
}

#[test]
fn without_a_plan_identifiers_addresses_and_the_providers_message_stay() {
    for detail in [
        "An argument named \"instance_type\" is not expected here. Use \"=\".",
        "The name \"module.db.aws_s3_bucket.logs[0]\" isn't in the file \"prod.tfvars\".",
        "Run \"terraform init -upgrade\", or pass \"-lock=false\".",
        "ID: 6f1b5a52-3c1e-9d7a-04b2-8e5f0c7d1a93",
        "api error AccessDenied: arn:aws:iam::111122223333:user/ci can't get token: no route to host",
    ] {
        Message { detail, ..ERROR }.check(None, "", &[detail], "(sensitive)");
    }
}

#[test]
fn other_quoted_text_goes_from_an_error_with_or_without_a_plan() {
    for detail in [
        "Two items produced the key \"q7z\\\"x y\" here.",
        "Two items produced the key \"SECRET-q7z\" here.",
        "Two items produced the key 'one two\nq7z' here.",
        "Two items produced the key `q7z=a` here.",
    ] {
        for plan in [None, Some(&plan([]))] {
            Message { detail, ..ERROR }.check(plan, "", &["produced the key", "here."], "q7z");
        }
    }
}

#[test]
fn the_argument_of_a_function_that_failed_is_masked() {
    for detail in [
        "Call to function \"cidrhost\" failed: invalid CIDR expression: invalid CIDR\naddress: swordfish x.",
        "Invalid value for \"pattern\" parameter: invalid pattern: missing closing ) in swordfish9!x.",
    ] {
        for plan in [None, Some(&plan([]))] {
            Message { detail, ..ERROR }.check(plan, "", &["invalid"], "swordfish");
        }
    }
}

#[test]
fn with_a_plan_source_and_values_are_quoted_and_may_be_repeated() {
    let detail = "Call to function \"cidrhost\" failed: invalid CIDR address: 10.0.0/8x.";
    let message = Message { code: "a = cidrhost(var.a, 1)", value: Some("\"10.0.0/8x\""), detail, ..ERROR };
    message.check(Some(&plan([])), "", &["3: a = cidrhost(var.a, 1)", "var.a is \"10.0.0/8x\"", detail], "(sensitive)");
}

#[test]
fn a_file_of_variables_is_never_quoted() {
    let detail = "\"swordfish\" is no keyword. The argument \"pw\" was set.";
    let message = Message { file: "terraform.tfvars", code: "pw = \"a%{swordfish}\"", detail, ..ERROR };
    for plan in [None, Some(&plan([]))] {
        message.check(plan, message.code, &["\"pw\" was set"], "swordfish");
    }
}

#[test]
fn the_strings_of_a_file_of_variables_are_masked_though_it_does_not_parse() {
    for (variables, detail) in [
        ("a = \"q7z-9f3kQ2\" x\nregion = \"eu-west-1\"", "eu-west-1 refuses q7z-9f3kQ2"),
        ("a = \"q7z\\\"9f3kQ2\nregion = \"eu-west-1\"", "eu-west-1 refuses q7z\"9f3kQ2"),
        ("{\"a\": {\"b\": [\"q7z one\\u0020two\"]}}", "eu-west-1 refuses q7z one\ntwo"),
        ("a = <<EOT\nq7z-9f3kQ2\nb\n", "eu-west-1 refuses q7z-9f3kQ2"),
        ("db_password = \"q7zab\"", "eu-west-1 refuses q7zab."),
    ] {
        for plan in [None, Some(&plan([]))] {
            Message { detail, ..WARNING }.check(plan, variables, &["eu-west-1 refuses (sensitive)"], "q7z");
        }
    }
}

#[test]
fn what_only_the_configuration_marks_is_masked() {
    let mut plan = plan([]);
    plan["configuration"] = json!({"root_module": {"variables": {"a": {"sensitive": true}}}});
    let detail = "The server refuses swordfish.";
    Message { detail, ..WARNING }.check(Some(&plan), "a = \"swordfish\"", &["refuses (sensitive)"], "swordfish");
    let message = Message { code: "a = f(sensitive(\"swordfish\"))", detail, ..WARNING };
    message.check(Some(&plan), "", &["a = f(sensitive(\"(sensitive)\"))"], "swordfish");
}

#[test]
fn a_credential_in_a_message_is_masked_also_over_a_line_break() {
    let detail = "Cannot reach a://b:q7z@c with Bearer\nq7z9f3kQ2x";
    Message { detail, ..WARNING }.check(Some(&plan([])), "", &["a://b:(sensitive)@c"], "q7z");
}

#[test]
fn the_command_reads_every_file_of_variables_in_the_directory() {
    let directory = repository(&[
        ("log", "Error: Refused\n\nq7z-first1, q7z-second2 and q7z-third3 are wrong.\n"),
        ("terraform.tfvars", "a = \"q7z-first1\""),
        ("b.auto.tfvars.json", "{\"b\": \"q7z-second2\"}"),
        ("prod.tfvars", "c = \"q7z-third3\""),
    ]);
    let ran = run(&mut tfsift(directory.path(), &["--plan-status", "1", "--plan-log", "log", "tfplan"]), "");
    assert!(ran.out.contains("(sensitive), (sensitive) and (sensitive) are wrong"), "{ran:?}");
}

#[test]
fn a_deprecation_keeps_its_origin() {
    let event = |origin| {
        let warning = json!({"severity": "warning", "summary": "Deprecated", "deprecation_origin_description": origin});
        json!({"diagnostic": warning})
    };
    let mut run = Run::default();
    run.set_plan_log(&format!("{}\n{}\n", event("module.a.old"), event("module.b.old")));
    Sifted(run.sift(&rules("")).unwrap()).shows("originates from module.a.old").shows("originates from module.b.old");
}
