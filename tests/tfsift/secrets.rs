//! No format but plan-json prints a marked value, or a copy of one.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::support::*;

/// A plan in which an unchanged resource marks `secret`, and another is created with `copy`.
fn copied(secret: &str, copy: Value) -> Sifted {
    let holder = json!({"key": format!("!{secret}")});
    sift(&plan([
        entry("acme_vault.main", &["no-op"], holder.clone(), holder),
        entry("acme_thing.main", &["create"], json!(null), copy),
    ]))
}

#[test]
fn copies_are_masked_in_values_and_keys() {
    let secret = "hunter2-hunter2";
    for copy in [
        json!(secret),
        json!(format!("a {secret} b")),
        json!({secret: 1}),
        json!([{secret: 1}]),
        json!(format!("{{\"{secret}\":1}}")),
    ] {
        copied(secret, json!({"input": copy})).never_prints("hunter2");
    }
    copied("12345678", json!({"pin": 12345678})).never_prints("12345678");
}

#[test]
fn a_secret_is_masked_however_json_escapes_it() {
    let secret = "hunter2\"<&>\\tail";
    let once = json!({"password": secret}).to_string();
    let spelled = [
        once.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026"),
        json!([once]).to_string(),
        once.replace("tail", "\\u0074ail"),
        once,
    ];
    for copy in spelled {
        copied(secret, json!({"input": copy})).never_prints("hunter2");
    }
}

#[test]
fn the_parts_of_a_marked_text_are_secrets_too() {
    copied("line-one-hunter2\nline-two-hunter2", json!({"input": "  line-two-hunter2 "})).never_prints("hunter2");
    copied(r#"{"token":"hunter2-leaf"}"#, json!({"input": "x hunter2-leaf"})).never_prints("hunter2");
    copied("token: hunter2-leaf\n", json!({"input": "x hunter2-leaf"})).never_prints("hunter2");
}

#[test]
fn a_copy_is_masked_before_it_is_split() {
    for (secret, wrapper) in
        [(r#"{"p":"q7z"}"#, r#"{"n":#,"in":@}"#), ("a: q7z\nb: q7z", "n: #\n@\n"), ("q7z\nq7z\nq7z", "#\n@\n")]
    {
        let text = |number| json!({"input": wrapper.replace('@', secret).replace('#', number)});
        let holder =
            entry("acme_vault.main", &["create"], json!(null), json!({"key": format!("!{secret}"), "copy": text("1")}));
        let changed = entry("acme_thing.main", &["update"], text("1"), text("2"));
        let replaced = entry("acme_thing.other", &["update"], text("1"), json!({"input": "n: 1\nm: 2\n"}));
        sift(&plan([holder, changed, replaced])).never_prints("q7z");
    }
}

#[test]
fn a_secret_that_changes_inside_a_text_shows_as_changed() {
    let side = |secret: &str, text: &str| json!({"key": format!("!{secret}"), "input": text.replace('@', secret)});
    for (text, shown) in [("token=@", "# the secret in it changed"), ("a\ntoken=@\nb", "+ token=(sensitive)")] {
        sift(&update("acme_thing", side("hunter2-old", text), side("hunter2-new", text)))
            .shows(shown)
            .never_prints("hunter2");
    }
}

#[test]
fn a_mark_on_either_side_covers_both() {
    sift(&update("acme_thing", json!({"pin": "q7z"}), json!({"pin": "!x8y"})))
        .shows("pin = (sensitive value)")
        .never_prints("q7z");
    sift(&update("acme_thing", json!({"pin": "q7z"}), json!({"pin": ["!x8y"]}))).never_prints("q7z");
    let members = |name, pin| json!({"member": [{"name": name, "pin": pin}, {"name": "z"}]});
    sift(&update("acme_thing", members("a", "q7z"), members("b", "!x8y"))).never_prints("q7z");
}

#[test]
fn a_sensitive_key_names_no_block() {
    let steps = |names: [&str; 2]| json!({"step": names.map(|name| json!({"name": name}))});
    sift(&update("acme_thing", steps(["q7z", "b"]), steps(["b", "!q7z"]))).is("real").never_prints("q7z");
    let members = |weight| json!({"member": [{"api_key": "q7z", "weight": weight}, {"api_key": "x8y", "weight": 1}]});
    sift(&update("acme_thing", members(1), members(2))).never_prints("q7z");
}

#[test]
fn a_mark_that_is_dropped_amid_a_reorder_is_real() {
    let tasks = |keys: [&str; 2], token| json!({"task": keys.map(|key| json!({"task_key": key, "token": if key == "a" { token } else { "" }}))});
    sift(&update("databricks_job", tasks(["a", "b"], "!q7z"), tasks(["b", "a"], "q7z")))
        .is("real")
        .shows("no longer")
        .never_prints("q7z");
}

#[test]
fn names_are_never_masked_but_instance_keys_are() {
    let mut created =
        entry("acme_password.password[\"password\"]", &["create"], json!(null), json!({"password": "!password"}));
    created["change"]["importing"] = json!({"id": "db/password"});
    sift(&plan([created]))
        .shows("acme_password.password[\"(sensitive)\"]")
        .shows("password = (sensitive value)")
        .shows("db/(sensitive)");
}

#[test]
fn secrets_are_gathered_from_the_whole_plan() {
    let secret = "hunter2-hunter2";
    let data = json!({"type": "acme_vault", "values": {"key": secret}, "sensitive_values": {"key": true}});
    let call = json!({"expressions": {"key": {"constant_value": secret}}, "module": {"variables": {"key": {"sensitive": true}}}});
    for (field, holder) in [
        ("prior_state", json!({"values": {"root_module": {"child_modules": [{"resources": [data]}]}}})),
        ("prior_state", json!({"values": {"outputs": {"key": {"sensitive": true, "value": secret}}}})),
        ("output_changes", json!({"key": {"actions": ["no-op"], "before": secret, "before_sensitive": true}})),
        ("action_invocations", json!([{"config_values": {"key": secret}, "config_sensitive": {"key": true}}])),
        ("configuration", json!({"root_module": {"module_calls": {"db": call}}})),
    ] {
        let mut plan = update("acme_thing", json!({"input": "a"}), json!({"input": secret}));
        plan["checks"] =
            json!([{"status": "fail", "instances": [{"status": "fail", "problems": [{"message": secret}]}]}]);
        plan[field] = holder;
        sift(&plan).never_prints("hunter2");
    }
}

#[test]
fn a_plan_without_marks_prints_paths_alone() {
    let change =
        json!({"actions": ["update"], "before": {"db": {"password": "q7z"}}, "after": {"db": {"password": "x8y"}}});
    let plan = json!({"format_version": "0.1", "resource_changes": [{"address": "acme_db.main", "change": change}]});
    sift(&plan).shows("before Terraform 0.15").shows("password").never_prints("q7z").never_prints("x8y");
}

#[test]
fn a_parse_error_quotes_nothing() {
    let ran = pipe(&[], r#"{"format_version":"1.2","resource_changes":"hunter2"}"#);
    assert!(ran.status == 1 && ran.err.contains("line 1, column") && !ran.err.contains("hunter2"), "{ran:?}");
}

#[test]
fn no_real_plan_gives_up_a_secret() {
    for path in corpus() {
        sift(&std::fs::read_to_string(path).unwrap()).never_prints("SECRET-");
    }
}

#[test]
fn a_secret_that_one_plan_marks_is_masked_in_all() {
    let holder = update("acme_vault", json!({"key": "!old"}), json!({"key": "!hunter2-hunter2"})).to_string();
    let user = update("acme_thing", json!({"url": ""}), json!({"url": "x://hunter2-hunter2"})).to_string();
    sift(&format!("{user}\n{holder}")).never_prints("hunter2").explains("masked  a copy of acme_vault.main.key");
    let stacks = repository(&[("app.json", &user), ("vault.json", &holder)]);
    let ran = run(&mut tfsift(stacks.path(), &["."]), "");
    assert!(ran.out.contains("x://(sensitive)") && !ran.out.contains("hunter2"), "{ran:?}");
}

#[test]
fn a_harmless_leaf_is_masked_only_under_a_secret_like_key() {
    let copy = || json!({"input": "swordfish"});
    copied(r#"{"fish":"swordfish"}"#, copy()).shows("swordfish");
    for marked in
        ["swordfish", r#"{"db":{"rootPassword":"swordfish"}}"#, r#"[{"name":"API_TOKEN","value":"swordfish"}]"#]
    {
        copied(marked, copy()).shows("input = (copy of a sensitive value)").never_prints("swordfish");
    }
}

#[test]
fn public_lifts_the_masking_of_copies_and_never_a_mark() {
    let plan = update(
        "acme_thing",
        json!({"ami": "!ami-old", "user": ""}),
        json!({"ami": "!ami-12345678", "user": "ami-12345678"}),
    );
    let rule = |settings| rules(&format!("[[rule]]\nresource = 'acme_*'\npath = 'ami'\n{settings}"));
    let public = sift_with(&plan, &rule("public = true"));
    public.shows("ami  = (sensitive value)").shows("\"ami-12345678\"").shows("own rules changed what is masked");
    sift_with(&plan, &rule("public = true\nwhen = {user = 'other'}")).never_prints("12345678");
    sift_with(&plan, &rule("mask = false")).never_prints("12345678");
}

#[test]
fn before_terraform_1_1_nested_secrets_are_masked_by_name() {
    let mut plan = update(
        "acme_thing",
        json!({"login": {"password": "q7z", "user": "a"}}),
        json!({"login": {"password": "x8y", "user": "b"}}),
    );
    plan["terraform_version"] = json!("1.0.11");
    sift(&plan).shows("before Terraform 1.1").shows("\"a\" -> \"b\"").never_prints("q7z");
}

#[test]
fn a_copy_is_found_in_hex_in_another_case_and_in_either_utf_16() {
    let secret = "q7z9f3kq2xé";
    let hex: String = secret.bytes().map(|byte| format!("{byte:02x}")).collect();
    let utf16 = |order: fn(u16) -> [u8; 2]| STANDARD.encode(secret.encode_utf16().flat_map(order).collect::<Vec<_>>());
    for copy in [hex.to_uppercase(), hex, secret.to_uppercase(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        copied(secret, json!({"input": format!("x a{copy}")})).never_prints(&copy[2..8]);
    }
    copied("password", json!({"input": "DB_PASSWORD"})).shows("DB_PASSWORD");
}

#[test]
fn a_key_inside_a_secret_is_named_only_if_it_is_ordinary_and_under_no_secret_like_key() {
    let changed = |template: &str| {
        let side = |word| json!({"values": [format!("!{}", template.replace('@', word))]});
        sift(&update("helm_release", side("swordfish"), side("marlin")))
    };
    changed("db:\n  rootPassword: @\n").shows("db.rootPassword = (sensitive value)").never_prints("marlin");
    changed("s3:\n  tls.crt: @\n").shows("tls.crt");
    changed("apiKeys:\n  @: admin\n").is("real").shows("apiKeys = (sensitive value)").never_prints("marlin");
    changed("tokens:\n  ci:\n    @: admin\n").is("real").never_prints("marlin");
    for key in ["k7f3a9c2", "xkqzjwvbnm", "hunter22", "aBcDeFgH", "SECRET-word", "a+b.example"] {
        changed(&format!("users:\n  {key}: @\n")).is("real").shows("users = (sensitive value)");
        changed(&format!("{key}: @\n")).is("real").never_prints(key);
    }
}
