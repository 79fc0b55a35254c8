//! What `fix` writes, prints and keeps, on plans that are built here. `tests/live/test_fix.py` has real ones.

use serde_json::{Value, json};
use tfsift::{Fix, Input};

use crate::support::*;

const RULES: &str = r#"
[[rule]]
resource = "acme_*"
path = ["route", "route.hop"]
key = ["name"]
order = "ignore"

[[rule]]
resource = "acme_*"
path = "servers"
order = "ignore"
"#;

fn routes(names: Value) -> Value {
    json!({"route": names.as_array().unwrap().iter().map(|name| json!({"name": name})).collect::<Vec<_>>()})
}

fn reordered(before: Value, after: Value) -> Value {
    update("acme_router", routes(before), routes(after))
}

fn swapped() -> Value {
    reordered(json!(["a", "b"]), json!(["b", "a"]))
}

fn router(body: &str) -> String {
    format!("resource \"acme_router\" \"main\" {{\n{body}}}\n")
}

fn dynamic(items: &str, content: &str) -> String {
    format!("  dynamic \"route\" {{\n    for_each = {items}\n    content {{\n      {content}\n    }}\n  }}\n")
}

fn printed(fix: &Fix, is_dry: bool) -> String {
    let mut out = Vec::new();
    fix.render("", is_dry, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// The text with every cure, and what a dry run prints.
fn proposal(plan: &Value, text: &str) -> (String, String) {
    let (run, rules) = (with_source(plan, text), rules(RULES));
    let fix = Fix::new(&run, &rules).unwrap();
    (fix.proposed().pop().map_or(text.to_owned(), |file| file.after), printed(&fix, true))
}

#[track_caller]
fn is_left(plan: &Value, text: &str, why: &str) {
    let (after, said) = proposal(plan, text);
    assert!(after == text && said.contains(why), "{said}");
}

#[test]
fn a_dynamic_block_is_sorted_by_the_expression_of_its_key() {
    for (items, content, sorted) in [
        ("var.all", "name = route.value", "{ for route in var.all : route => route }"),
        (
            "var.all",
            r#"name = "${route.value.a}${lower(route.value.b)}""#,
            r#"{ for route in var.all : "${route.a}${lower(route.b)}" => route }"#,
        ),
        ("var.on ? var.all : []", "name = route.value", "{ for route in(var.on ? var.all : []) : route => route }"),
        (
            "[\n \"b\", # last\n \"a\",\n]",
            "name = route.value",
            "{ for route in [\n \"b\", # last\n \"a\",\n] : route => route }",
        ),
    ] {
        assert_eq!(proposal(&swapped(), &router(&dynamic(items, content))).0, router(&dynamic(sorted, content)));
    }
    let numbered =
        proposal(&reordered(json!([9, 10]), json!([10, 9])), &router(&dynamic("var.all", "name = route.value")));
    assert!(numbered.0.contains(r#"format("%010d", route) => route"#), "{}", numbered.1);
}

#[test]
fn a_dynamic_block_is_left_where_sorting_is_wrong_or_useless() {
    let plain = router(&dynamic("var.all", "name = route.value"));
    for content in ["name = route.value\nrank = try([5][route.key], 1)", "name = route.value\nall = jsonencode(route)"]
    {
        is_left(&swapped(), &router(&dynamic("var.all", content)), "more of its iterator");
    }
    is_left(&reordered(json!(["b", "a"]), json!(["a", "b"])), &plain, "not that of its key");
    is_left(&reordered(json!(["!a", "!b"]), json!(["!b", "!a"])), &plain, "no secret");
    let mixed = router(&(dynamic("var.all", "name = route.value") + "  route { name = \"m\" }\n"));
    is_left(&reordered(json!(["a", "m", "z"]), json!(["z", "a", "m"])), &mixed, "other blocks of that type");

    let unruled = update("other_router", routes(json!(["a", "b"])), routes(json!(["b", "a"])));
    is_left(&unruled, &plain.replace("acme_", "other_"), "nothing proves that the order is free");

    let env = |names: [&str; 2]| json!({"spec": [{"container": [{"env": names.map(|name| json!({"name": name}))}]}]});
    let pod = format!(
        "resource \"kubernetes_pod_v1\" \"main\" {{\nspec {{\ncontainer {{\n{}}}\n}}\n}}\n",
        dynamic("var.all", "name = route.value")
    );
    is_left(
        &update("kubernetes_pod_v1", env(["a", "b"]), env(["b", "a"])),
        &pod.replace("route", "env"),
        "given later",
    );
}

#[test]
fn written_blocks_move_with_their_comments_and_nothing_else() {
    let b = "  # about b\n  /* more\n\n  */\n  route {\n    name = \"b\" # \"#\n  } // end of b";
    let a = "\troute { name = \"a\" }";
    let file = |first: &str, second: &str| {
        let body =
            format!("  note = \"x # y\" # stays\n  # a heading\n\n{first}\n  other {{}}\n\n{second}\n  # last\n");
        format!("\u{feff}{}", router(&body).trim_end())
    };
    for line_end in ["\n", "\r\n"] {
        let [old, new] = [file(b, a), file(a, b)].map(|text| text.replace('\n', line_end));
        assert_eq!(proposal(&swapped(), &old).0, new);
    }
    let three = router("  route { name = \"c\" }\n  route { name = \"b\" }\n  route { name = \"a\" }\n");
    is_left(&reordered(json!(["a", "b"]), json!(["c", "b", "a"])), &three, "one is new");
}

#[test]
fn a_list_is_left_if_code_picks_from_it_by_index() {
    let blocks = "route { name = \"b\" }\nroute { name = \"a\" }\n";
    for ignored in ["route[1].metric", "\"route[1].metric\""] {
        is_left(
            &swapped(),
            &router(&format!("{blocks}lifecycle {{ ignore_changes = [{ignored}] }}\n")),
            "by its index",
        );
    }
    let beside = |locals: &str| router(blocks) + &format!("locals {{\n{locals}\n}}\n");
    for locals in [
        "a = acme_router.main.route[0].metric",
        "a = element(acme_router.main[\"route\"], 0)",
        "a = (acme_router.main.route[*].metric)[var.at]",
        "a = acme_router.main\nb = local.a.route[0]",
    ] {
        is_left(&swapped(), &beside(locals), "by its index");
    }
    assert!(proposal(&swapped(), &beside("a = acme_router.main.id\nb = var.given.route")).1.contains("Would cure"));
    assert!(proposal(&swapped(), &router(&format!("{blocks}note = var.route[0]\n"))).1.contains("Would cure"));
}

#[test]
fn a_reorder_that_forces_a_replacement_is_named() {
    let mut plan = swapped();
    plan["resource_changes"][0]["change"]["actions"] = json!(["delete", "create"]);
    plan["resource_changes"][0]["change"]["replace_paths"] = json!([["route"]]);
    is_left(&plan, &two_routes("main"), "the provider replaces the object");
}

#[test]
fn a_cure_inside_a_block_moves_with_it() {
    let route = |name: &str, hops: [&str; 2]| json!({"name": name, "hop": hops.map(|hop| json!({"name": hop}))});
    let stored = json!({"route": [route("a", ["x", "y"]), route("b", ["x", "y"])]});
    let plan = update("acme_router", stored, json!({"route": [route("b", ["y", "x"]), route("a", ["x", "y"])]}));
    let block = |name: &str, [one, two]: [&str; 2]| {
        format!("route {{\nname = \"{name}\"\nhop {{ name = \"{one}\" }}\nhop {{ name = \"{two}\" }}\n}}\n")
    };
    let cured = router(&(block("a", ["x", "y"]) + &block("b", ["x", "y"])));
    assert_eq!(proposal(&plan, &router(&(block("b", ["y", "x"]) + &block("a", ["x", "y"])))).0, cured);
}

#[test]
fn the_elements_of_a_literal_list_trade_places() {
    let plan = update("acme_router", json!({"servers": ["a", "bb"]}), json!({"servers": ["bb", "a"]}));
    for (old, new) in [
        (r#"["bb", "a"]"#, r#"["a", "bb"]"#),
        ("[\n  \"bb\", # two\n  \"a\",  # one\n]", "[\n  \"a\",  # one\n  \"bb\", # two\n]"),
        ("[\n  \"bb\",\n  \"a\"\n]", "[\n  \"a\",\n  \"bb\"\n]"),
    ] {
        let [old, new] = [old, new].map(|list| router(&format!("servers = {list}\n")));
        assert_eq!(proposal(&plan, &old).0, new);
    }
    is_left(&plan, &router("servers = [\n  \"bb\", # two\n  \"a\"   # one\n]\n"), "its comments");
    is_left(&plan, &router("servers = var.servers\n"), "an expression gives the value");
}

fn role(body: &str) -> String {
    format!("resource \"vault_pki_secret_backend_role\" \"main\" {{\n{body}}}\n")
}

fn respelled(stored: &str, planned: &str) -> Value {
    update(
        "vault_pki_secret_backend_role",
        json!({"not_before_duration": stored}),
        json!({"not_before_duration": planned}),
    )
}

#[test]
fn a_literal_is_respelled_and_its_comments_stay_aligned() {
    let old = role("  name                = \"a\"    # one\n  not_before_duration = \"120s\" # two\n");
    let new = role("  name                = \"a\"  # one\n  not_before_duration = \"2m\" # two\n");
    assert_eq!(proposal(&respelled("2m", "120s"), &old).0, new);
    let ragged = old.replace("    # one", " # one");
    assert_eq!(proposal(&respelled("2m", "120s"), &ragged).0, ragged.replace("120s", "2m"));

    is_left(&respelled("2m", "120s"), &role("not_before_duration = local.wait\n"), "an expression gives the value");
    assert_eq!(proposal(&respelled("!2m", "!120s"), &old).0, old);
}

#[test]
fn only_a_built_in_rule_respells() {
    let text = router("ttl = \"120s\"\n");
    let run = with_source(&update("acme_router", json!({"ttl": "2m"}), json!({"ttl": "120s"})), &text);
    let rules = rules("[[rule]]\nresource = \"acme_router\"\npath = \"ttl\"\nequal = [\"duration\"]\n");
    let fix = Fix::new(&run, &rules).unwrap();
    assert!(fix.proposed().is_empty() && printed(&fix, true).contains("no built-in rule"));
}

#[test]
fn a_spelling_starts_no_template() {
    let plan = update("datadog_monitor", json!({"name": "${a} %{b} \"c\""}), json!({"name": "${a} %{b} \"c\" "}));
    let monitor = |name: &str| format!("resource \"datadog_monitor\" \"main\" {{\n  name = \"{name}\"\n}}\n");
    assert_eq!(proposal(&plan, &monitor(r#"$${a} %%{b} \"c\" "#)).0, monitor(r#"$${a} %%{b} \"c\""#));
}

#[test]
fn the_patch_masks_what_only_the_source_holds() {
    let inside = [
        "value_wo = \"tulip\"",
        "pin = \"tu${var.a}lip\"",
        "connection { host_key = \"SECRET-1x\" }",
        "note = sensitive(\"tulip\")",
        "note = var.on ? \"SECRET-1x\" : \"\"",
        "db_password = var.on ? \"tulip\" : \"\"",
        "# was \"tulip\"",
        "# password = \"SECRET-1x\"",
        "/* db = \"SECRET-1x\" */",
        "# ask for Zq8SECRET77aaaaBBBB",
    ];
    let below = [
        "provider \"acme\" { login = \"SECRET-1x\" }",
        "variable \"db_password\" { default = \"tulip\" }",
        "ephemeral \"acme_key\" \"k\" { seed = \"tulip\" }",
        "locals { raw = \"tulip\" }",
        "locals { users = { \"Zq8SECRET77aaaaBBBB\" = \"ann\" } }",
    ];
    let mut plan = swapped();
    for side in ["before", "after"] {
        plan["resource_changes"][0]["change"][side]["pin"] = json!("1");
        plan["resource_changes"][0]["change"][format!("{side}_sensitive")]["pin"] = json!(true);
    }
    let with_line = |line| router(&format!("route {{\nname = \"b\"\n{line}\n}}\nroute {{\nname = \"a\"\n{line}\n}}\n"));
    let in_blocks = inside.map(|line| proposal(&plan, &with_line(line)).1);
    let after_move = below.map(|line| proposal(&renamed(), &(router("") + line)).1);
    for said in in_blocks.into_iter().chain(after_move) {
        assert!(said.contains("(sensitive)") && said.contains("Would cure"), "{said}");
        assert!(!said.contains("SECRET") && !said.contains("lip"), "{said}");
    }
}

fn two_routes(name: &str) -> String {
    router("route { name = \"b\" }\nroute { name = \"a\" }\n").replace("main", name)
}

fn noisy(name: &str) -> Value {
    entry(&format!("acme_router.{name}"), &["update"], routes(json!(["a", "b"])), routes(json!(["b", "a"])))
}

/// Runs the trials against `terraform`, which gives the plan of a text or fails. Gives the kept text, the output, and
/// the number of trials.
fn tried(
    first: &Value,
    text: &str,
    terraform: impl Fn(&str) -> Result<(Value, &'static str), &'static str>,
) -> (String, String, usize) {
    let (run, rules) = (with_source(first, text), rules(RULES));
    let (mut fix, mut count) = (Fix::new(&run, &rules).unwrap(), 0);
    while let Some(files) = fix.next_trial() {
        match terraform(&files[0].after) {
            Ok((plan, log)) => fix.judge(Some(&Input::read("plan", plan.to_string().as_bytes()).unwrap()), log),
            Err(log) => fix.judge(None, log),
        }
        count += 1;
    }
    (fix.kept().pop().map_or(text.to_owned(), |file| file.after), printed(&fix, false), count)
}

#[test]
fn a_cure_is_kept_only_if_all_else_is_as_it_was() {
    let other = |actions: &[&str], after: Value| entry("acme_disk.d", actions, json!({"size": 1, "ref": "x"}), after);
    let (edit, waits) =
        (other(&["update"], json!({"size": 2, "ref": "x"})), other(&["update"], json!({"size": 1, "ref": "?"})));
    let text = two_routes("main") + "resource \"acme_disk\" \"d\" {}\n";
    for (before, after, log, is_kept) in [
        (vec![], vec![], "", true),
        (vec![edit.clone()], vec![edit.clone()], "", true),
        (vec![waits.clone()], vec![], "", true),
        (vec![], vec![noisy("main")], "", false),
        (vec![], vec![], "Warning: New\n", false),
        (vec![edit.clone()], vec![], "", false),
        (vec![], vec![edit.clone()], "", false),
        (vec![], vec![waits.clone()], "", false),
        (vec![waits.clone()], vec![edit.clone()], "", false),
        (vec![edit.clone()], vec![other(&["update"], json!({"size": 3, "ref": "x"}))], "", false),
        (vec![edit.clone()], vec![other(&["delete", "create"], json!({"size": 2, "ref": "x"}))], "", false),
    ] {
        let first = plan([vec![noisy("main")], before].concat());
        let (kept, said, count) = tried(&first, &text, |_| Ok((plan(after.clone()), log)));
        assert_eq!((kept != text, said.contains("# Cured"), count), (is_kept, is_kept, 1), "{after:?}\n{said}");
    }
}

#[test]
fn one_cure_that_breaks_the_plan_costs_only_itself_and_few_plans() {
    let names = ["p", "q", "r"];
    let (first, text) = (plan(names.map(noisy)), names.map(two_routes).concat());
    let is_cured = |text: &str, name: &str| !text.contains(&two_routes(name));
    for (log, trials) in
        [("Error: Bad\n\n  on main.tf line 2, in resource \"acme_router\" \"r\":\n", 2), ("Error: Bad\n", 3)]
    {
        let terraform = |text: &str| match is_cured(text, "r") {
            true => Err(log),
            false => Ok((plan(names.into_iter().filter(|name| !is_cured(text, name)).map(noisy)), "")),
        };
        let (kept, said, count) = tried(&first, &text, terraform);
        assert_eq!((names.map(|name| is_cured(&kept, name)), count), ([true, true, false], trials), "{said}");
    }

    // However the halves fall, a run cures some, so that the next has fewer.
    let (eight, bad) = (["a", "b", "c", "d", "e", "f", "g", "h"], "a");
    let terraform = |text: &str| match is_cured(text, bad) {
        true => Err(""),
        false => Ok((plan(eight.into_iter().filter(|name| !is_cured(text, name)).map(noisy)), "")),
    };
    assert!(is_cured(&tried(&plan(eight.map(noisy)), &eight.map(two_routes).concat(), terraform).0, "h"));

    let many: Vec<_> = (0..40).map(|at| format!("n{at}")).collect();
    let text: String = many.iter().map(|name| two_routes(name)).collect();
    let (kept, said, count) = tried(&plan(many.iter().map(|name| noisy(name))), &text, |_| Err(""));
    assert!(kept == text && count == 4 && said.contains("The plans ran out"), "{said}");
}

fn renamed() -> Value {
    let stored = json!({"name": "edge", "size": 1});
    let created = entry("acme_router.main", &["create"], json!(null), stored.clone());
    let plan = plan([created, entry("acme_router.old", &["delete"], stored, json!(null))]);
    configured(plan, json!({"name": {"constant_value": "edge"}}))
}

#[test]
fn an_object_that_is_meant_to_go_is_not_moved() {
    is_left(&renamed(), &(router("") + "removed { from = acme_router.old }\n"), "a removed block");
}

#[test]
fn a_new_block_may_take_zeros_from_its_index_and_nothing_else() {
    let route = |name: &str, metric: Value| json!({"name": name, "metric": metric});
    let stored = json!({"route": [route("a", json!(0)), route("c", json!(0))]});
    let given = |routes: [Value; 3]| update("acme_router", stored.clone(), json!({"route": routes}));
    let text = router(&dynamic("var.all", "name = route.value"));
    for (unset, metric, is_kept) in [(json!(null), 0, true), (json!(null), 5, false), (json!("?"), 5, false)] {
        let first = given([route("c", json!(0)), route("a", json!(0)), route("b", unset)]);
        let later = given([route("a", json!(0)), route("b", json!(metric)), route("c", json!(null))]);
        assert_eq!(tried(&first, &text, |_| Ok((later.clone(), ""))).0 != text, is_kept);
    }
}

#[test]
fn a_default_counts_only_where_its_condition_holds() {
    let task = |key: &str, source: Value| json!({"task_key": key, "notebook_task": [{"source": source}]});
    let [a, c] = ["a", "c"].map(|key| task(key, json!("GIT")));
    let given = |tasks: [Value; 3]| update("databricks_job", json!({"task": [a, c]}), json!({"task": tasks}));
    let first = given([c.clone(), a.clone(), task("b", json!(null))]);
    let text = router(&dynamic("var.all", "task_key = route.value"))
        .replace("acme_router", "databricks_job")
        .replace("route", "task");
    for (source, is_kept) in [("WORKSPACE", true), ("GIT", false)] {
        let later = given([a.clone(), task("b", json!(source)), c.clone()]);
        assert_eq!(tried(&first, &text, |_| Ok((later.clone(), ""))).0 != text, is_kept);
    }
}

#[test]
fn a_mark_may_follow_its_block() {
    let pinned = |pins: [(&str, &str); 2]| json!({"route": pins.map(|(name, pin)| json!({"name": name, "pin": pin}))});
    let stored = pinned([("a", "!1"), ("b", "2")]);
    let first = update("acme_router", stored.clone(), pinned([("b", "!2"), ("a", "1")]));
    let later = update("acme_router", stored, pinned([("a", "1"), ("b", "!2")]));
    assert!(tried(&first, &two_routes("main"), |_| Ok((later.clone(), ""))).1.contains("# Cured"));
}

#[test]
fn a_move_is_kept_only_if_the_object_then_stays_as_it_is() {
    let (first, stored) = (renamed(), json!({"name": "edge", "size": 1}));
    let moved = |actions: &[&str], size: u8| {
        let mut moved = entry("acme_router.main", actions, stored.clone(), json!({"name": "edge", "size": size}));
        moved["previous_address"] = json!("acme_router.old");
        plan([moved])
    };
    let text = router("").trim_end().to_owned() + " # edge";
    let block = "\n\nmoved {\n  from = acme_router.old\n  to   = acme_router.main\n}";
    assert_eq!(tried(&first, &text, |_| Ok((moved(&["no-op"], 1), ""))).0, text.clone() + block);
    for later in [moved(&["update"], 2), moved(&["delete", "create"], 1), first.clone()] {
        assert_eq!(tried(&first, &text, |_| Ok((later.clone(), ""))).0, text);
    }
}
