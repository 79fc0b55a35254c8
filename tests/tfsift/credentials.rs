//! What is a credential by its name or its shape is masked without a mark, and nothing else is.

use std::io::Write;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::support::*;

/// Stands for `@` in each credential. Nothing may print its first part.
const NEW: &str = "Zq9vXk27Lm4Rt8Wc5Yd1";
const OLD: &str = "Zq9vXk27Hb3Ns6Pe0Gf2";
const TRACE: &str = "Zq9vXk27";

fn created(values: Value) -> Sifted {
    sift(&plan([entry("acme_thing.main", &["create"], json!(null), values)]))
}

fn filled(template: &Value, credential: &str) -> Value {
    serde_json::from_str(&template.to_string().replace("@@", credential)).unwrap()
}

/// In a create, an update of the credential, an update beside it, and a value that takes the place of another.
#[track_caller]
fn assert_masked(template: &Value) {
    let (old, new) = (filled(template, OLD), filled(template, NEW));
    created(json!({"input": new})).never_prints(TRACE);
    sift(&update("acme_thing", json!({"input": old}), json!({"input": new}))).is("real").never_prints(TRACE);
    sift(&update("acme_thing", json!({"input": 1}), json!({"input": new}))).is("real").never_prints(TRACE);
}

fn gzipped(text: &str) -> String {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    STANDARD.encode(encoder.finish().unwrap())
}

const IN_TEXT: [(&str, &str); 36] = [
    ("run --password \\\n  @@ \\\n  -v\n", "(sensitive) \\"),
    ("redis-server --requirepass @@ -v", "--requirepass (sensitive) -v"),
    ("app:@@@tcp(db:3306)/shop", "app:(sensitive)@tcp(db:3306)/shop"),
    ("mysql://app:@@@tcp(db:3306)/shop", "mysql://app:(sensitive)@tcp(db:3306)/shop"),
    ("define( 'DB_PASSWORD', '@@' );", "define( 'DB_PASSWORD', '(sensitive)' );"),
    ("CMD ['app', '--db-password', '@@', '-v']", "'--db-password', '(sensitive)', '-v'"),
    ("cat <<E\nargs:\n- --db-password\n- @@\n- -v\nE\n", "- -v\n"),
    ("cat <<E\ndb:\n  password: |\n    @@\n\n    @@\n  user: app\nE\n", "user: app"),
    ("cat <<E\n- password: >-\n    @@\n  user: app\nE\n", "user: app"),
    ("postgres://app:@@@db.internal/shop", "postgres://app:(sensitive)@db.internal/shop"),
    ("redis://:a/b@@@@@cache:6379", "redis://:(sensitive)@cache:6379"),
    ("https://@@@git.example.com/a.git", "https://(sensitive)@git.example.com/a.git"),
    ("https://example.com/a?token=@@&page=2", "?token=(sensitive)&page=2"),
    ("https://example.com/a?sv=2020&sig=@@%3D", "sv=2020&sig=(sensitive)"),
    ("https://hooks.slack.com/services/T0/B0/@@", "https://hooks.slack.com/services/(sensitive)"),
    ("AccountName=shop;AccountKey=@@==;Suffix=net", "AccountKey=(sensitive);Suffix=net"),
    ("Password=a;b&@@;Server=db", "Password=(sensitive);Server=db"),
    ("Bearer @@", "Bearer (sensitive)"),
    ("curl -H 'Authorization: Basic @@==' a", "Basic (sensitive)' a"),
    ("curl -H 'X-Api-Key: @@' a", "X-Api-Key: (sensitive)' a"),
    ("use ghp_@@ here", "use (sensitive) here"),
    ("use glpat-@@.", "use (sensitive)."),
    ("id eyJhbGciOiJub25lIn0.eyJhIjoxfQ.@@", "id (sensitive)"),
    ("run --password @@ --fast", "--password (sensitive) --fast"),
    ("CREATE USER a PASSWORD 'it''s @@' LOGIN", "PASSWORD '(sensitive)' LOGIN"),
    ("<a><password>@@</password></a>", "<password>(sensitive)</password>"),
    ("#!/bin/sh\nexport PGPASSWORD=@@\nrun\n", "export PGPASSWORD=(sensitive)\n"),
    ("#!/bin/sh\nexport DB_PASSWORD=\"a b\\\"@@\"\nrun\n", "DB_PASSWORD=\"(sensitive)\"\n"),
    ("[db]\npassword = two words @@\nhost = a\n", "password = (sensitive)\n"),
    ("db:\n  password: @@ # rotated\n", "password: (sensitive) # rotated"),
    ("env:\n- name: API_TOKEN\n  value: @@\n", "value: (sensitive)"),
    ("password: >-\n  @@\nuser: app\n", "user: app"),
    ("-----BEGIN EC PRIVATE KEY-----\n@@\n@@\n-----END EC PRIVATE KEY-----\n", "-----END EC PRIVATE KEY-----"),
    ("-----BEGIN PRIVATE KEY-----\n@@\n", "-----BEGIN PRIVATE KEY-----"),
    ("x @@-(sensitive value 0a1b2c3d)-@@ y", "x (sensitive) y"),
    ("é€ token=@@é€ ü", "token=(sensitive) ü"),
];

#[test]
fn a_credential_in_a_text_is_masked_and_the_rest_is_shown() {
    for (text, shown) in IN_TEXT {
        assert_masked(&json!(text));
        assert_masked(&json!(json!({"note": text}).to_string()));
        created(filled(&json!({"input": text}), NEW)).shows(shown);
    }
}

#[test]
fn the_value_of_a_credentials_name_is_masked_in_maps_and_documents() {
    for value in [
        json!({"DB_PASSWORD": "@@"}),
        json!({"api key": "@@"}),
        json!({"clientSecret": "@@"}),
        json!({"STRIPE_KEY": "@@"}),
        json!({"SECRET_KEY_BASE": "@@"}),
        json!({"DB_PASSWORD_PROD": "@@"}),
        json!({"private_key": "@@\n@@\n"}),
        json!({"passwords": ["@@", "<@@"]}),
        json!(["serve", "--db-password", "@@", "--fast"]),
        json!({"command": ["-token", "@@"]}),
        json!({"api_keys": {"alice": "@@"}}),
        json!([{"name": "API_TOKEN", "type": "PLAINTEXT", "value": "@@"}]),
        json!([{"Value": "@@", "Key": "password"}]),
        json!({"name": "auth.password", "value": "@@"}),
    ] {
        assert_masked(&value);
        assert_masked(&json!(value.to_string()));
        assert_masked(&json!(json!({"inner": value.to_string()}).to_string()));
    }
    created(json!({"password": "swordfish"})).shows("password = (sensitive value)").never_prints("swordfish");
    created(json!({"password": 86753091})).never_prints("86753091");
    created(json!({"key": "DB_PASSWORD", "value": "swordfish"})).shows("DB_PASSWORD").never_prints("swordfish");
}

#[test]
fn an_argument_after_a_flag_is_masked_beside_any_edit() {
    let args = |before, after| sift(&update("acme_thing", json!({"args": before}), json!({"args": after})));
    args(json!(["--password", NEW, "a"]), json!(["--password", NEW, "b"])).shows("\"b\"").never_prints(TRACE);
    args(json!(["--password", NEW]), json!(["-v", NEW])).never_prints(TRACE);
    args(json!(["--password", NEW, "-v"]), json!(["-v"])).never_prints(TRACE);
    created(json!({"args": ["--password", "--fast", "--password-file", "key.txt"]})).never_prints("sensitive");
}

#[test]
fn a_credential_is_masked_in_keys_labels_and_messages() {
    let url = format!("postgres://app:{NEW}@db");
    assert_masked(&json!({"ghp_@@": 1}));
    assert_masked(&json!([{"ghp_@@": 1}]));

    let blocks = |size| json!({"link": [{"name": url, "size": size}, {"name": "b", "size": 1}]});
    let mut plan = plan([entry(&format!("acme_thing.main[\"{url}\"]"), &["update"], blocks(1), blocks(2))]);
    plan["checks"] = json!([{"status": "fail", "instances": [{"status": "fail", "problems": [{"message": url}]}]}]);
    plan["output_changes"] = json!({"db_password": {"actions": ["create"], "before": null, "after": NEW}});
    sift(&plan).shows("main[\"postgres://app:(sensitive)@db\"]").never_prints(TRACE);
}

#[test]
fn base64_that_holds_a_credential_is_printed_only_decoded_and_masked() {
    let script = |password| format!("#!/bin/sh\nexport DB_PASSWORD={password}\nrun\n");
    for encode in [gzipped, |text: &str| STANDARD.encode(text)] {
        let (old, new) = (encode(&script(OLD)), encode(&script(NEW)));
        let changed = sift(&update("acme_thing", json!({"user_data": old}), json!({"user_data": new})));
        changed.shows("+ export DB_PASSWORD=(sensitive)").never_prints(TRACE).never_prints(&new[24..48]);
        created(json!({"user_data": new})).never_prints(&new[24..48]);
        created(json!({"input": format!("content: {new}\n")})).shows("content: (sensitive)");

        let harmless = encode("#!/bin/sh\nrun --fast\n");
        created(json!({"user_data": harmless})).shows(&harmless[..20]);
        let side = |text: &str| json!({"password": encode(&format!("a\n{text}\n"))});
        sift(&update("acme_thing", side(OLD), side(NEW))).is("real").never_prints(TRACE);
    }
}

#[test]
fn a_marked_secret_is_found_in_gzip() {
    let packed = gzipped(&format!("login {NEW}\n"));
    created(json!({"key": format!("!{NEW}"), "user_data": packed})).never_prints(&packed[16..32]);
}

#[test]
fn gzip_that_is_too_large_to_search_is_masked_and_not_decoded() {
    let bomb = |last: &str| gzipped(&format!("{}export DB_PASSWORD={last}\n", "a\n".repeat(200_000)));
    // Each level packs by less than the budget, but the two together pack by more.
    let file = format!("content: {}\n", gzipped(&"a\n".repeat(2_000)));
    let nested = |last: &str| gzipped(&format!("{}run {last}\n", file.repeat(40)));
    for (old, new) in [(bomb(OLD), bomb(NEW)), (nested("old"), nested("new"))] {
        let changed = sift(&update("acme_thing", json!({"user_data": old}), json!({"user_data": new})));
        changed.is("real").shows("user_data = (sensitive").never_prints("H4sI").never_prints("run new");
        created(json!({"user_data": new})).never_prints("H4sI");
    }
}

#[test]
fn what_only_speaks_of_a_credential_stays_readable() {
    let key_arn = "arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab";
    let secret_arn = "arn:aws:secretsmanager:eu-west-1:111122223333:secret:prod/db-a1B2c3:password::";
    for (name, value) in [
        ("password_length", "16"),
        ("password_encryption", "scram-sha-256"),
        ("token_ttl", "86400000"),
        ("MAX_TOKENS", "4096"),
        ("access_token", "minutes"),
        ("http_tokens", "required"),
        ("require_password", "true"),
        ("key", "Name"),
        ("task_key", "load_2024_q1x"),
        ("S3_KEY", "builds/a3f9c2e1d4b7.zip"),
        ("kms_key", key_arn),
        ("encryption_key", key_arn),
        ("DB_PASSWORD", secret_arn),
        ("password_id", "a3f9c2e1d4b7a8c6"),
        ("DB_PASSWORD_FILE", "/run/secrets/a3f9c2e1"),
        ("private_key", "/etc/ssl/a3f9c2e1.pem"),
        ("public_key", "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGb2x"),
        ("secret_name", "db-a3f9c2e1d4b7"),
        ("secret", "db-password"),
        ("existingSecret", "shop-login-7f9c8d6b5"),
        ("credentials", "deploy@shop-123456.iam.example.com"),
        ("secretKey", "password"),
        ("DB_SECRET", "prod/k8s/DB_LOGIN"),
        ("authorization", "COGNITO_USER_POOLS"),
        ("bypass", "AzureServices"),
        ("password", "${DB_PASSWORD}"),
        ("password", "$DB_PASSWORD"),
        ("password", "{{resolve:secretsmanager:prod/db:SecretString:password:AWSCURRENT}}"),
        ("token.actions.example.com:sub", "repo:Acme2/k8s1x:*"),
        ("action", "secretsmanager:GetSecretValue"),
        ("image", "docker://shop:1.2@sha256:a3f9c2e1"),
        ("link", "https://example.com:8443/a@b"),
        ("link", "postgres://app:${PASSWORD}@db"),
        ("script", "token = get_token()"),
        ("script", "password = var.password"),
        ("script", "npm_config_registry_mirror_url=a"),
        ("sudo", "ALL=(ALL) NOPASSWD: ALL"),
        ("note", "failed to get token: context deadline exceeded"),
        ("note", "Bearer authentication is required"),
        ("pem", "-----BEGIN PUBLIC KEY----- MFkwEwYHKoZIzj0CAQ -----END PUBLIC KEY-----"),
    ] {
        for values in [json!({name: value}), json!(format!("{name}={value}")), json!(json!({name: value}).to_string())]
        {
            let full = sift(&update("acme_thing", json!({"input": null}), json!({"input": values}))).full();
            assert!(full.contains(value), "{name}: {full}");
        }
    }
    created(json!({"password": false, "password_length": 16})).shows("= false").shows("= 16");
}

#[test]
fn a_guess_is_masked_only_where_it_stands() {
    created(json!({"password": "postgres", "user": "postgres"})).shows("user     = \"postgres\"");
}

#[test]
fn a_guess_changes_no_verdict() {
    let verdicts = |name: &str| {
        let side = |text: &str| json!({"input": text.replace("NAME", name).replace("@@", NEW)});
        let blocks = |order: [&str; 2]| json!({"user": order.map(|each| json!({"name": each, name: NEW}))});
        let edits = [
            (side(r#"{"NAME":"@@","a":1}"#), side(r#"{ "a": 1, "NAME": "@@" }"#)),
            (side("NAME: @@\na: 1\n"), side("a: 1\nNAME: '@@'\n")),
            (side("NAME: @@\na: 1\n"), side("NAME: @@x\na: 1\n")),
            (blocks(["a", "b"]), blocks(["b", "a"])),
        ];
        edits.map(|(before, after)| sift(&update("acme_thing", before, after)).verdicts())
    };
    assert_eq!(verdicts("password"), ["likely", "likely", "real", "likely"]);
    assert_eq!(verdicts("password"), verdicts("colour"));
}

#[test]
fn masked_changes_are_the_same_only_if_their_credentials_are() {
    for template in [json!({"password": "@@"}), json!({"url": "a://b:@@@c"}), json!({"text": "a\ntoken=@@\n"})] {
        let change = |name: &str, new| entry(name, &["update"], filled(&template, OLD), filled(&template, new));
        for (other, is_same) in [(NEW, true), ("Zq9vXk27Other55", false)] {
            let text = sift(&plan([change("acme_thing.a", NEW), change("acme_thing.b", other)])).text();
            assert_eq!(text.contains("same change"), is_same, "{text}");
        }
    }
}

#[test]
fn a_guess_yields_to_public() {
    let values = |token: &str| {
        let document = json!({"token": format!("{token}-inner"), "password": OLD}).to_string();
        json!({"env": [{"SITE_TOKEN": token, "API_TOKEN": OLD}], "url": format!("a://b:{token}@c"), "json": document})
    };
    let rules = rules("[[rule]]\nresource = 'acme_*'\npath = ['env.SITE_TOKEN', 'url', 'json.token']\npublic = true");
    for (action, before) in [("create", json!(null)), ("update", values("pub-0ld1x2"))] {
        let sifted = sift_with(&plan([entry("acme_thing.main", &[action], before, values("pub-n3w4y5"))]), &rules);
        sifted.shows("\"pub-n3w4y5\"").shows("b:pub-n3w4y5@c").shows("pub-n3w4y5-inner").never_prints(TRACE);
        sifted.shows("own rules changed what is masked");
    }
}

#[test]
fn the_token_of_the_forge_is_masked_in_every_format() {
    let plan =
        update("acme_thing", json!({"a": "", "b": ""}), json!({"a": format!("x {NEW}"), "b": STANDARD.encode(NEW)}));
    for variable in ["TFSIFT_TOKEN", "CI_JOB_TOKEN"] {
        for format in ["text", "markdown", "json", "atlantis"] {
            let ran = run(tfsift(root(), &["--format", format]).env(variable, NEW), plan.to_string());
            assert!(ran.out.contains("x (sensitive)") && !ran.out.contains(&STANDARD.encode(NEW)), "{ran:?}");
        }
    }
}

#[test]
fn no_cut_of_a_credential_makes_masking_panic() {
    for (text, _) in IN_TEXT {
        let text = text.replace("@@", "é9😀Zq");
        let cuts = text.char_indices().flat_map(|(at, _)| [&text[..at], &text[at..]]);
        created(json!({"input": cuts.collect::<Vec<_>>()})).is("real");
    }
}

#[cfg(feature = "comment")]
#[test]
fn each_variable_that_comment_takes_a_token_from_is_masked() {
    let help = pipe(&["comment", "--help"], "").out;
    let (_, sentence) = help.split_once("The token is read from").unwrap();
    let words = sentence.split('.').next().unwrap().split([' ', ',', '\n']);
    let variables: Vec<_> = words.filter(|word| word.contains('_')).collect();
    assert!(variables.len() > 5, "{help}");
    let plan = update("acme_thing", json!({"a": ""}), json!({"a": NEW})).to_string();
    for variable in variables {
        let ran = run(tfsift(root(), &[]).env(variable, NEW), &plan);
        assert!(ran.out.contains("(copy of a sensitive value)"), "{variable}: {ran:?}");
    }
}
