//! One edit to one instance of a module among many is never lost in what the instances share.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};
use tfsift::Format;

use crate::support::*;

#[derive(Clone, Copy, Debug)]
enum Deed {
    Create,
    Update,
    Move,
}

const DEEDS: [Deed; 3] = [Deed::Create, Deed::Update, Deed::Move];
const TYPES: [&str; 3] = ["acme_queue", "acme_service", "acme_alarm"];
const PLACES: [&str; 6] = ["/owner", "/labels/tier", "/hosts/1", "/limit/0/unit", "/env/1/value", "/level"];

fn settings(type_name: &str, instance: usize, level: &str) -> Value {
    json!({
        "name": format!("{type_name}-s{instance}"), "about": format!("about-{type_name}-s{instance}"), "owner": "all",
        "level": level, "labels": {"tier": "all", "zone": "all"}, "hosts": ["first", "second"],
        "limit": [{"unit": "all", "size": 4}], "env": [{"name": "A", "value": "a"}, {"name": "B", "value": "b"}],
    })
}

fn planned(deed: Deed, type_name: &str, instance: usize, after: Value) -> Value {
    let (old, new) = (format!("module.old[\"s{instance}\"]"), format!("module.new[\"s{instance}\"]"));
    let (local, before) = (format!("{type_name}.this"), settings(type_name, instance, "info"));
    match deed {
        Deed::Create => in_module(&new, entry(&local, &["create"], Value::Null, after)),
        Deed::Update => in_module(&new, entry(&local, &["update"], before, after)),
        Deed::Move => {
            let action = if before == after { "no-op" } else { "update" };
            let mut moved = in_module(&new, entry(&local, &[action], before, after));
            moved["previous_address"] = json!(format!("{old}.{local}"));
            moved
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn it_is_in_the_overview_and_in_the_report(
        deed in prop::sample::select(&DEEDS[..]),
        (count, victim, edited_type) in (3..12usize, 0..12usize, 0..TYPES.len()),
        place in prop::sample::select(&PLACES[..]),
        is_shared_edit in any::<bool>(),
    ) {
        let level = if is_shared_edit || matches!(deed, Deed::Update) { "debug" } else { "info" };
        let mut all = Vec::new();
        for instance in 0..count {
            for (at, type_name) in TYPES.iter().enumerate() {
                let mut after = settings(type_name, instance, level);
                if (instance, at) == (victim % count, edited_type) {
                    *after.pointer_mut(place).unwrap() = json!("needle");
                }
                all.push(planned(deed, type_name, instance, after));
            }
        }
        // A comment on two stacks has an overview however short it is.
        let text = format!("{}\n{}", plan(all), plan([]));
        let comment = sift(&text).render(Format::Markdown);
        let (overview, report) = comment.split_once("| Stack |").unwrap();
        let key = format!("\"s{}\"", victim % count);
        prop_assert!(overview.lines().any(|line| line.contains("needle") && line.contains(&key)), "{comment}");
        prop_assert_eq!(report.matches("needle").count(), 1, "{}", comment);
    }
}
