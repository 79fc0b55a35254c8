//! Whatever relations `analyze` claims, every change stays in the report.

use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::{Value as Json, json};

use super::{RULES, render};
use crate::analyze::Changes;
use crate::analyze::relations::{Cause, Follower, Handover, Member, Move, Relations, Shift};
use crate::config::Config;
use crate::diff::Differ;
use crate::plan::{Address, stream};
use crate::rules::{Rules, Whose};
use crate::sift::draft::Drafter;
use crate::{Format, Report, secrets, sift};

const COUNT: usize = 6;

/// The last instance is destroyed and the one before it created. The others take the next one's name, as in a true
/// shift, and a size that none had.
fn entry(at: usize) -> Json {
    let before = json!({"name": format!("name-{at}"), "size": format!("old-{at}")});
    let after = json!({"name": format!("name-{}", at + 1), "size": format!("new-{at}")});
    let change = match COUNT - at {
        1 => json!({"actions": ["delete"], "before": before}),
        2 => json!({"actions": ["create"], "after": after}),
        _ => json!({"actions": ["update"], "before": before, "after": after}),
    };
    json!({"address": format!("acme_disk.a[{at}]"), "type": "acme_disk", "name": "a", "change": change})
}

fn report_with(relations: &Relations, rules: &Rules) -> Report {
    let text = json!({"format_version": "1.2", "resource_changes": Vec::from_iter((0..COUNT).map(entry))}).to_string();
    let plan = stream::plans(&text).remove(0).plan.unwrap();
    let (config, (secrets, _)) = (Config::new(&plan), secrets::gather(&[&plan], &[], rules, Whose::Everyone));
    let differ = Differ::new(("", &plan), &config, rules, &secrets, Whose::Everyone, Whose::Everyone);
    let mut draft = Drafter { differ: &differ, wants_alignments: false }.draft(|_| true).ok().unwrap();
    sift::tell_together(&mut draft.report, Changes { differ: &differ, outcomes: &draft.outcomes }, relations);
    draft.report.arrange();
    Report { plans: vec![draft.report], missing_stacks: Vec::new() }
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn a_wrong_relation_hides_no_change(claims in vec((0..5, 0..COUNT, 0..COUNT), 1..5)) {
        let (mut relations, name) = (Relations::default(), || Address::new("acme_disk.a[*]").owned());
        for (kind, from, to) in claims {
            let members = (0..COUNT).map(|resource| Member { index: resource as u64, resource }).collect();
            let followers = vec![Follower { resource: to, waits_on: vec![name()], is_guess: false }];
            let true_handovers = (1..COUNT - 2).map(|from| Handover { from, to: from - 1 });
            match kind {
                0 => relations.shifts.push(Shift { family: name(), members, handovers: vec![Handover { from, to }] }),
                1 => relations.shifts.push(Shift { family: name(), members, handovers: true_handovers.collect() }),
                2 => relations.renames.push(Handover { from, to }),
                3 => relations.moves.push(Move { from: name(), to: name(), resources: vec![from, to] }),
                _ => relations.causes.push(Cause { edits: vec![from], depends_on: None, followers }),
            }
        }
        let text = render(&RULES.with(|rules| report_with(&relations, &rules[0])), Format::Text);
        for lost in (0..COUNT - 1).map(|at| format!("new-{at}")).chain([format!("old-{}", COUNT - 1)]) {
            prop_assert!(text.contains(&lost), "{lost} is not in\n{text}");
        }
    }
}
