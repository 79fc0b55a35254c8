//! Relations between resources: shifts, renames, moves, shared changes, causes and expected policies.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use tfsift::{Format, Options};

use crate::support::*;

const REPLACE: &[&str] = &["delete", "create"];

fn with(mut object: Value, name: &str, value: Value) -> Value {
    object[name] = value;
    object
}

fn create(address: &str, after: Value) -> Value {
    at(address, &["create"], Value::Null, after)
}

fn destroy(address: &str, before: Value) -> Value {
    at(address, &["delete"], before, Value::Null)
}

/// An entry whose address may start with one module.
fn at(address: &str, actions: &[&str], before: Value, after: Value) -> Value {
    let Some((module, local)) = address.strip_prefix("module.").and_then(|rest| rest.split_once('.')) else {
        return entry(address, actions, before, after);
    };
    let entry = with(entry(local, actions, before, after), "address", json!(address));
    with(entry, "module_address", json!(format!("module.{module}")))
}

fn relations(sifted: &Sifted, field: &str) -> Value {
    sifted.json()["plans"][0][field].take()
}

/// `from>to` for each pair.
fn pairs(pairs: &Value) -> Vec<String> {
    let pair = |pair: &Value| format!("{}>{}", pair["from"].as_str().unwrap(), pair["to"].as_str().unwrap());
    pairs.as_array().unwrap().iter().map(pair).collect()
}

#[track_caller]
fn in_order(text: &str, parts: &[&str]) {
    let positions: Vec<_> = parts.iter().map(|part| text.find(part)).collect();
    assert!(positions[0].is_some() && positions.is_sorted(), "not {parts:?} in:\n{text}");
}

fn rules_named(names: &str) -> Vec<Value> {
    let rule =
        |name: char| json!({"name": format!("rule-{name}"), "port": name as u32, "about": format!("for-{name}")});
    names.chars().map(rule).collect()
}

/// What Terraform plans when the list behind a `count` changes. `*` in the address stands for the index.
fn counted(address: &str, actions: &[&str], old: &[Value], new: &[Value]) -> Vec<Value> {
    let instance = |index: usize| {
        let (address, id) = (address.replace('*', &index.to_string()), json!(format!("id-{index}")));
        let new_id = if actions == ["update"] && index < old.len() { id.clone() } else { json!("?") };
        let before = old.get(index).map(|old| with(old.clone(), "id", id));
        match (before, new.get(index).map(|new| with(new.clone(), "id", new_id))) {
            _ if old.get(index) == new.get(index) => None,
            (Some(before), Some(after)) => Some(at(&address, actions, before, after)),
            (before, None) => Some(destroy(&address, before?)),
            (None, after) => Some(create(&address, after?)),
        }
    };
    (0..old.len().max(new.len())).filter_map(instance).collect()
}

fn shifted(actions: &[&str], old: &[Value], new: &[Value]) -> Sifted {
    sift(&plan(counted("acme_rule.in[*]", actions, old, new)))
}

#[test]
fn an_inserted_instance_comes_before_the_shift_that_it_causes() {
    let sifted = shifted(REPLACE, &rules_named("abcd"), &rules_named("axbcd"));
    let warning = "Warning: that shifts 3 instances, so the plan replaces [1] to [3]";
    in_order(&sifted.text(), &["acme_rule.in[1] is inserted", "for-x", warning, "creates [4]"]);
    assert!(!sifted.text().contains("for-c"));
    let shift = &relations(&sifted, "shifts")[0];
    assert_eq!((&shift["address"], &shift["inserted"]), (&json!("acme_rule.in[*]"), &json!(["acme_rule.in[1]"])));
    assert_eq!(pairs(&shift["shifted"]), [1, 2, 3].map(|at| format!("acme_rule.in[{at}]>acme_rule.in[{}]", at + 1)));
    assert_eq!(sifted.render(Format::Moved), "");
    assert!(sifted.render(Format::Suggestions).contains("for_each"));
}

#[test]
fn a_removal_says_which_object_is_really_destroyed() {
    let sifted = shifted(&["update"], &rules_named("abcd"), &rules_named("acd"));
    sifted.shows("acme_rule.in[1] is taken out of the list").shows("for-b");
    sifted.shows("destroys [3] (\"rule-d\")").shows("takes on a neighbour's name");
    assert_eq!(relations(&sifted, "shifts")[0]["removed"], json!(["acme_rule.in[1]"]));
}

#[test]
fn swapped_instances_trade_places() {
    let sifted = shifted(REPLACE, &rules_named("abc"), &rules_named("cba"));
    sifted.shows("2 instances of acme_rule.in[*] trade places, so the plan replaces [0], [2]").is("real real");
    assert_eq!(pairs(&relations(&sifted, "shifts")[0]["shifted"]).len(), 2);
}

#[test]
fn a_shift_names_what_changes_on_the_objects() {
    shifted(&["update"], &rules_named("abcd"), &rules_named("acd")).shows("on those objects: about, name, port.");
}

#[test]
fn the_last_instance_shifts_though_it_is_spelled_another_way() {
    let mut new = rules_named("xabc");
    new[3] = json!({"name": "RULE-C", "port": "99", "about": "FOR-C"});
    let sifted = shifted(&["update"], &rules_named("abc"), &new);
    assert_eq!(pairs(&relations(&sifted, "shifts")[0]["shifted"]).len(), 3);
    sifted.shows("acme_rule.in[3] gets the settings of [2]").shows("\"rule-c\" -> \"RULE-C\"");
}

proptest! {
#![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

/// Few values, so that instances often exchange them by chance.
#[test]
fn every_independent_edit_of_a_counted_instance_is_printed(
settings in prop::collection::vec([[0..3_usize, 0..3], [0..3, 0..3]], 2..5),
name in prop::sample::select(&["name", "identifier", "bucket", ""][..]),
is_replaced: bool,
is_grown: bool,
) {
let instance = |at: usize, side: usize| {
let [size, access] = settings[at][side];
let value = json!({"size": (["small", "medium", "large"][size]), "access": (["none", "vpn", "public"][access])});
if name.is_empty() { value } else { with(value, name, json!(format!("db-{at}"))) }
};
// Without a name, a new instance could make these edits a true shift.
let count = settings.len() - usize::from(is_grown && !name.is_empty());
let old: Vec<_> = (0..count).map(|at| instance(at, 0)).collect();
let new: Vec<_> = (0..settings.len()).map(|at| instance(at, 1)).collect();
let text = shifted(if is_replaced { REPLACE } else { &["update"] }, &old, &new).text();
for (old, new) in old.iter().zip(&new) {
for field in ["size", "access"].into_iter().filter(|field| old[field] != new[field]) {
prop_assert!(text.contains(&format!("{} -> {}", old[field], new[field])), "{old} to {new} in:\n{text}");
}
}
}
}

#[test]
fn a_count_on_a_module_shifts_too() {
    let entries = counted("module.site[*].acme_rule.in", REPLACE, &rules_named("abc"), &rules_named("xabc"));
    let sifted = sift(&plan(entries));
    sifted.shows("module.site[0].acme_rule.in is inserted");
    assert_eq!(relations(&sifted, "shifts")[0]["address"], "module.site[*].acme_rule.in");
}

#[test]
fn an_attribute_that_stays_at_its_index_is_named() {
    let zoned = |names| -> Vec<_> {
        rules_named(names).into_iter().zip(0..).map(|(rule, at)| with(rule, "zone", json!(at + 1))).collect()
    };
    let entries = counted("acme_rule.in[*]", &["update"], &zoned("abcd"), &zoned("bcd"));
    let written = json!({"address": "acme_rule.in", "expressions": {"zone": {"references": ["count.index"]}}});
    let plan = with(plan(entries), "configuration", json!({"root_module": {"resources": [written]}}));
    sift(&plan).shows("These stay at their index, and so go to a neighbour: zone.");
}

#[test]
fn instances_whose_marks_differ_are_not_taken_apart() {
    let keyed = |names, keys: &[&str]| -> Vec<_> {
        rules_named(names).into_iter().zip(keys).map(|(rule, key)| with(rule, "key", json!(key))).collect()
    };
    let sifted = shifted(REPLACE, &keyed("abc", &["!k1", "k2", "k3"]), &keyed("xabc", &["hush", "!k1", "k2", "k3"]));
    assert_eq!(relations(sifted.never_prints("hush"), "shifts"), json!([]));
}

#[test]
fn a_mark_that_only_a_moved_block_lends_still_hides() {
    let env =
        |names: [&str; 2], values: [&str; 2]| json!([0, 1].map(|at| json!({"name": names[at], "value": values[at]})));
    let (mut old, mut new) = (rules_named("abc"), rules_named("xabc"));
    old[0]["env"] = env(["PIN", "MODE"], ["!old", "on"]);
    new[0]["env"] = env(["MODE", "PIN"], ["!on", "hush"]);
    new[1]["env"] = old[0]["env"].clone();
    old[1]["env"] = env(["PIN", "MODE"], ["!other", "on"]);
    new[2]["env"] = old[1]["env"].clone();
    shifted(&["update"], &old, &new).shows("rule-x").never_prints("hush");
}

#[test]
fn instances_that_are_marked_alike_shift() {
    let keyed = |names| {
        Vec::from_iter(
            rules_named(names)
                .into_iter()
                .map(|rule| with(rule.clone(), "key", json!(format!("!hush{}", rule["port"])))),
        )
    };
    shifted(REPLACE, &keyed("abc"), &keyed("xabc")).shows("acme_rule.in[0] is inserted").never_prints("hush");
}

#[test]
fn instances_that_tie_are_not_shifted() {
    let sifted = shifted(REPLACE, &rules_named("aab"), &rules_named("bba"));
    assert_eq!(relations(sifted.shows("acme_rule.in[1] must be replaced"), "shifts"), json!([]));
}

fn renamed(from: &str, to: &str, name: &str) -> [Value; 2] {
    [destroy(from, json!({"name": name, "id": format!("id-{name}")})), create(to, json!({"name": name, "id": "?"}))]
}

#[test]
fn a_rename_is_one_entry_and_one_moved_block() {
    let sifted = sift(&plan(renamed("acme_repo.api", "acme_repo.all[\"api\"]", "shop")));
    sifted.shows("acme_repo.api will be destroyed, and created again as acme_repo.all[\"api\"]");
    sifted.shows("lost unless it is moved").shows("Plan: 1 to add, 0 to change, 1 to destroy.");
    assert_eq!(pairs(&relations(&sifted, "renames")), ["acme_repo.api>acme_repo.all[\"api\"]"]);
    assert_eq!(sifted.render(Format::Moved), "moved {\n  from = acme_repo.api\n  to   = acme_repo.all[\"api\"]\n}\n");
}

#[test]
fn twins_that_tie_are_not_renamed() {
    let [old, new] = renamed("acme_repo.a", "acme_repo.b", "shop");
    let [old_twin, new_twin] = renamed("acme_repo.c", "acme_repo.d", "shop");
    for twin in [old_twin, new_twin] {
        let sifted = sift(&plan([old.clone(), new.clone(), twin]));
        assert_eq!(relations(sifted.shows("acme_repo.a will be destroyed\n"), "renames"), json!([]));
    }
}

#[test]
fn children_are_paired_through_their_parents() {
    let child = |parent: &str| json!({"repo": parent, "days": 30});
    let mut entries =
        [renamed("acme_repo.a", "acme_repo.x", "one"), renamed("acme_repo.b", "acme_repo.y", "two")].concat();
    entries.extend([destroy("acme_hook.c", child("id-one")), destroy("acme_hook.d", child("id-two"))]);
    entries.extend([create("acme_hook.p", child("?")), create("acme_hook.q", child("?"))]);
    let resources = [("p", "acme_repo.y"), ("q", "acme_repo.x")].map(
        |(name, parent)| json!({"address": format!("acme_hook.{name}"), "expressions": {"repo": refers(parent, "id")}}),
    );
    let sifted = sift(&with(plan(entries), "configuration", json!({"root_module": {"resources": resources}})));
    assert_eq!(pairs(&relations(&sifted, "renames"))[2..], ["acme_hook.c>acme_hook.q", "acme_hook.d>acme_hook.p"]);
}

#[test]
fn a_whole_module_is_one_moved_block() {
    let rename = |name| renamed(&format!("module.old.acme_repo.{name}"), &format!("module.new.acme_repo.{name}"), name);
    let mut entries = [rename("a"), rename("b")].concat();
    let moved = |entries: &[Value]| sift(&plan(entries.to_vec())).render(Format::Moved);
    assert_eq!(moved(&entries), "moved {\n  from = module.old\n  to   = module.new\n}\n");
    entries.push(at("module.old.acme_repo.stays", &["no-op"], json!({}), json!({})));
    in_order(&moved(&entries), &["from = module.old.acme_repo.a", "from = module.old.acme_repo.b"]);
}

#[test]
fn no_move_is_offered_for_a_masked_key_a_replacement_or_another_plan() {
    let mut masked = renamed("acme_repo.a[\"SECRET-key-1\"]", "acme_repo.b", "shop").to_vec();
    masked.push(create("acme_vault.main", json!({"token": "!SECRET-key-1"})));
    let [old, new] = renamed("acme_repo.a", "acme_repo.b", "shop");
    let replaced = entry("acme_repo.a", REPLACE, json!({"name": "shop"}), json!({"name": "store"}));
    let apart = format!("{}\n{}", plan([old]), plan([new.clone()]));
    for text in [plan(masked).to_string(), plan([replaced, new]).to_string(), apart] {
        let sifted = sift(&text);
        assert_eq!(
            sifted.shows("acme_repo.b").never_prints("SECRET-").never_prints("--format moved").render(Format::Moved),
            ""
        );
    }
}

#[test]
fn moves_that_terraform_makes_take_one_line_a_module() {
    let moved = |name| {
        let entry = at(&format!("module.new.acme_repo.{name}"), &["no-op"], json!({}), json!({}));
        with(entry, "previous_address", json!(format!("module.old.acme_repo.{name}")))
    };
    let sifted = sift(&plan(["a", "b", "c"].map(moved)));
    sifted.shows("module.old has moved to module.new, with its 3 resources").is("real real real");
    assert_eq!(sifted.full().matches("has moved to").count(), 3);
}

fn tagged(address: &str, size: u32) -> Value {
    let before = json!({"size": 1, "tags": {"env": "prod"}});
    entry(address, &["update"], before, json!({"size": size, "tags": {"env": "prod", "team": "ops"}}))
}

#[test]
fn a_change_that_many_types_share_is_printed_once() {
    let addresses = ["acme_disk.a", "acme_queue.b", "acme_host.c"];
    for (size, heading) in [(1, "The same change is made to 2 other"), (2, "One change is made to 3 resources")] {
        let sifted = sift(&plan(addresses.iter().zip([1, 1, size]).map(|(address, size)| tagged(address, size))));
        let text = sifted.shows(heading).text();
        assert!(addresses.iter().all(|address| text.contains(address)), "{text}");
        assert_eq!((text.matches("\"ops\"").count(), text.contains("size = 1 -> 2")), (1, size == 2), "{text}");
        let group = &relations(&sifted, "groups")[0];
        assert_eq!((&group["addresses"], &group["changes"][0]["path"]), (&json!(addresses), &json!("tags.team")));
    }
}

#[test]
fn secrets_that_only_look_alike_are_not_shared() {
    let rotated =
        |at| entry(&format!("acme_db.n{at}"), &["update"], json!({"key": "!a"}), json!({"key": format!("!b{at}")}));
    assert_eq!(relations(&sift(&plan((0..3).map(rotated))), "groups"), json!([]));
}

fn host(name: &str, backup: Value) -> Value {
    json!({"name": name, "image": "debian", "region": "north", "size": 4, "backup": backup})
}

#[test]
fn siblings_print_only_what_differs() {
    let sifted =
        sift(&plan(["a", "b"].map(|key| create(&format!("acme_host.web[\"{key}\"]"), host(key, json!(true))))));
    let text = sifted.shows("name = \"a\" # in [\"a\"]").shows("name = \"b\" # in [\"b\"]").text();
    assert_eq!(text.matches("debian").count(), 1);
}

#[test]
fn a_value_that_is_left_out_does_not_pass_for_a_siblings() {
    let destroyed =
        [(0, true), (1, false)].map(|(at, backup)| destroy(&format!("acme_host.web[{at}]"), host("a", json!(backup))));
    let created = [(0, json!(true)), (1, json!("?"))]
        .map(|(at, backup)| create(&format!("acme_host.web[{at}]"), host("a", backup)));
    let unset = json!({"root_module": {"resources": [{"address": "acme_host.web", "expressions": {}}]}});
    for entries in [destroyed, created] {
        sift(&with(plan(entries), "configuration", unset.clone()))
            .shows("backup = true")
            .never_prints("the rest as in");
    }
}

fn refers(resource: &str, attribute: &str) -> Value {
    json!({"references": [format!("{resource}.{attribute}"), resource]})
}

/// A network is replaced, and so is a host that comes first in the plan and has this expression for it.
fn following(network: Value) -> Value {
    let host = entry("acme_host.web", REPLACE, json!({"network": "n-1"}), json!({"network": "?"}));
    let edit = entry("acme_net.main", REPLACE, json!({"id": "n-1", "size": 1}), json!({"id": "?", "size": 2}));
    let stored = json!({"address": "acme_host.web", "mode": "managed", "type": "acme_host", "name": "web", "depends_on": ["acme_net.main"]});
    let state = json!({"values": {"root_module": {"resources": [stored]}}});
    with(configured(plan([host, edit]), json!({"network": network})), "prior_state", state)
}

#[test]
fn what_follows_stands_under_its_cause() {
    let through_local = json!({"references": ["local.network"]});
    for (network, start) in [(refers("acme_net.main", "id"), "Because"), (through_local, "Probably because")] {
        let sifted = sift(&following(network));
        let title = format!("--- {start} acme_net.main is replaced ---");
        in_order(&sifted.text(), &["size = 1 -> 2", &title, "acme_host.web must be replaced"]);
        let follower =
            json!({"address": "acme_host.web", "waits_on": ["acme_net.main"], "certain": start == "Because"});
        assert_eq!(relations(&sifted, "causes"), json!([{"edits": ["acme_net.main"], "followers": [follower]}]));
    }
}

#[test]
fn a_resource_with_an_edit_of_its_own_is_no_follower() {
    let mut plan = following(refers("acme_net.main", "id"));
    plan["resource_changes"][0]["change"]["after"]["size"] = json!(9);
    assert_eq!(relations(sift(&plan).shows("+ size"), "causes"), json!([]));
}

const DOCUMENT: &str = "data.aws_iam_policy_document.keys";

fn policy(action: &str) -> String {
    let statement = json!({"Sid": "Use", "Effect": "Allow", "Action": action, "Resource": "*"});
    json!({"Version": "2012-10-17", "Statement": [statement]}).to_string()
}

/// A policy that allowed `kms:Decrypt` turns unknown, as a document with these arguments is read at apply.
fn deferred(arguments: Value) -> Value {
    let user =
        entry("aws_iam_policy.keys", &["update"], json!({"policy": policy("kms:Decrypt")}), json!({"policy": "?"}));
    let read = entry(DOCUMENT, &["read"], Value::Null, with(arguments, "json", json!("?")));
    configured(plan([user, read]), json!({"policy": refers(DOCUMENT, "json")}))
}

fn allowing(action: &str) -> Value {
    json!({"statement": [{"sid": "Use", "actions": [action], "resources": ["*"]}]})
}

#[test]
fn a_deferred_policy_is_expected_to_stay_the_same() {
    let sifted = sift(&deferred(allowing("kms:Decrypt")));
    assert!(!sifted.shows("# expected to stay the same").shows(DOCUMENT).is("real real").text().contains("kms:"));
    let expected = json!({"address": "aws_iam_policy.keys", "attribute": "policy", "source": DOCUMENT, "changes": []});
    assert_eq!(relations(&sifted, "expected"), json!([expected]));
}

#[test]
fn an_edit_to_a_deferred_policy_is_shown() {
    let sifted = sift(&deferred(allowing("kms:*")));
    sifted.shows("\"kms:Decrypt\" -> \"kms:*\"").shows("this is what its policy document should give");
    assert_eq!(relations(&sifted, "expected")[0]["changes"][0]["after"], "kms:*");
}

#[test]
fn a_document_that_cannot_be_paired_is_printed_as_a_read() {
    let unknown_source = deferred(with(allowing("kms:*"), "source_policy_documents", json!(["?"])));
    let unconfigured = with(deferred(allowing("kms:*")), "configuration", json!({}));
    for plan in [unknown_source, unconfigured] {
        assert_eq!(relations(sift(&plan).shows("kms:*").shows("-> (known after apply)"), "expected"), json!([]));
    }
}

#[test]
fn a_document_is_printed_if_a_new_policy_may_use_it_too() {
    let mut plan = deferred(allowing("kms:Decrypt"));
    plan["resource_changes"].as_array_mut().unwrap().push(create("aws_iam_policy.more", json!({"policy": "?"})));
    let written = json!({"address": "aws_iam_policy.more", "expressions": {"policy": refers(DOCUMENT, "json")}});
    plan["configuration"]["root_module"]["resources"].as_array_mut().unwrap().push(written);
    sift(&plan).shows("# expected to stay the same").shows("kms:Decrypt");
}

#[test]
fn a_secret_document_is_not_opened_for_an_expectation() {
    let secret = policy("vault:Unseal");
    let marked = deferred(json!({"source_policy_documents": [format!("!{secret}")]}));
    let mut copied = deferred(json!({"source_policy_documents": [secret]}));
    copied["resource_changes"]
        .as_array_mut()
        .unwrap()
        .push(create("acme_vault.main", json!({"text": format!("!{secret}")})));
    for plan in [marked, copied] {
        sift(&plan).shows("sensitive").never_prints("Unseal");
    }
}

/// One plan with a shift, a rename and a shared change, and one with a cause.
fn related() -> [Value; 2] {
    let mut entries = counted("acme_rule.in[*]", REPLACE, &rules_named("abc"), &rules_named("xabc"));
    entries.extend(renamed("acme_repo.a", "acme_repo.b", "shop"));
    entries.extend([tagged("acme_disk.a", 1), tagged("acme_queue.b", 1), tagged("acme_host.c", 2)]);
    [plan(entries), following(refers("acme_net.main", "id"))]
}

#[test]
fn full_has_one_entry_for_each_resource_in_the_plans_order() {
    for plan in related().into_iter().chain([deferred(allowing("kms:*"))]) {
        let (entries, full) = (plan["resource_changes"].as_array().unwrap(), sift(&plan).full());
        let headings: Vec<_> =
            entries.iter().map(|entry| format!("# {} ", entry["address"].as_str().unwrap())).collect();
        in_order(&full, &headings.iter().map(String::as_str).collect::<Vec<_>>());
        for word in ["inserted", "created again", "is made to", "Because", "expect"] {
            assert!(!full.contains(word), "{word:?} in:\n{full}");
        }
    }
}

#[test]
fn relations_change_no_verdict_count_or_status() {
    let [plan, _] = related();
    let sifted = sift(&plan);
    sifted.is(&["real"; 9].join(" "));
    let mut options = Options::default();
    options.full = true;
    assert_eq!(sifted.render(Format::Json), sifted.render_with(Format::Json, &options));
    for flags in [&["--detailed-exitcode"][..], &["--detailed-exitcode", "--full"]] {
        let ran = pipe(flags, plan.to_string());
        assert!(ran.status == 2 && ran.out.contains("Plan: 5 to add, 3 to change, 4 to destroy."), "{ran:?}");
    }
}

#[test]
fn a_comment_names_all_that_a_relation_destroys() {
    let markdown = sift(&related()[0]).render(Format::Markdown);
    in_order(
        &markdown,
        &["`acme_repo.a` is destroyed, and created again as", "`acme_rule.in[0 to 2]` are replaced", "#### Changes"],
    );
}

#[derive(Clone, Copy, Debug)]
enum Edit {
    Change,
    Add,
    Remove,
}

fn settings(name: usize) -> Value {
    json!({
        "name": format!("name-{name}"), "port": 8000 + name, "about": format!("about-{name}"), "owner": "owner-all",
        "labels": {"tier": "tier-all", "zone": format!("zone-{name}")}, "hosts": ["host-all", format!("host-{name}")],
        "limit": [{"unit": "unit-all", "scope": format!("scope-{name}")}],
    })
}

const PLACES: [&str; 8] =
    ["/about", "/owner", "/labels/tier", "/labels/zone", "/hosts/0", "/hosts/1", "/limit/0/unit", "/limit/0/scope"];

/// Edits the value at `place`, or adds one beside it. Gives the text that a report must then hold.
fn apply(object: &mut Value, place: &str, edit: Edit) -> String {
    let old = object.pointer(place).unwrap().to_string();
    let (parent, last) = place.rsplit_once('/').unwrap();
    match (edit, object.pointer_mut(parent).unwrap()) {
        (Edit::Change, parent) => *parent.pointer_mut(&format!("/{last}")).unwrap() = json!("needle"),
        (Edit::Add, Value::Array(elements)) => elements.push(json!("needle")),
        (Edit::Add, parent) => parent["extra"] = json!("needle"),
        (Edit::Remove, Value::Array(elements)) => drop(elements.remove(last.parse().unwrap())),
        (Edit::Remove, parent) => parent[last] = Value::Null,
    }
    if matches!(edit, Edit::Remove) { old } else { "\"needle\"".to_owned() }
}

/// The plan in which `old` becomes `new` amid a relation of this kind.
fn amid(kind: usize, gap: usize, old: &[Value], new: &[Value]) -> Value {
    let more = |list: &[Value]| [&list[..gap], &[json!({"name": "more", "port": 1})], &list[gap..]].concat();
    let actions = if kind.is_multiple_of(2) { REPLACE } else { &["update"] };
    let each = |(at, (old, new)): (usize, (&Value, &Value))| match kind {
        4 => vec![
            destroy(&format!("acme_rule.old{at}"), old.clone()),
            create(&format!("acme_rule.new{at}"), new.clone()),
        ],
        _ => {
            vec![entry(&format!("acme_t{at}.main"), &["update"], old.clone(), with(new.clone(), "team", json!("ops")))]
        }
    };
    plan(match kind {
        0 | 1 => counted("acme_rule.in[*]", actions, old, &more(new)),
        2 | 3 => counted("acme_rule.in[*]", actions, &more(old), new),
        _ => old.iter().zip(new).enumerate().flat_map(each).collect(),
    })
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_one_edit_amid_a_relation_is_printed(
        (kind, gap, count, victim) in (0..6usize, 0..2usize, 4..7usize, 0..7usize),
        place in prop::sample::select(&PLACES[..]),
        edit in prop::sample::select(&[Edit::Change, Edit::Add, Edit::Remove][..]),
    ) {
        let old: Vec<_> = (0..count).map(settings).collect();
        let mut new = old.clone();
        let wanted = apply(&mut new[victim % count], place, edit);
        let [plain, edited] = [&old, &new].map(|new| sift(&amid(kind, gap, &old, new)));
        let field = ["shifts", "shifts", "shifts", "shifts", "renames", "groups"][kind];
        prop_assert_ne!(relations(&plain, field), json!([]));
        prop_assert!(!plain.text().contains(&wanted), "{wanted} without an edit in:\n{}", plain.text());
        prop_assert!(edited.text().contains(&wanted), "no {wanted} in:\n{}", edited.text());
    }
}
