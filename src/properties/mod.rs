//! What holds of every plan, checked on generated ones. Seeded, so that every run tries the same cases.

mod planted;
mod promises;
mod replay;
mod tree;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;
use tree::{Dice, Tree};

use crate::sift::Purpose;
use crate::{Format, Input, Options, Report, Rules};

const FORMATS: [Format; 6] =
    [Format::Text, Format::Markdown, Format::Json, Format::Atlantis, Format::Explanation, Format::Suggestions];
const ALL_SETS: &[u8] = b"[[rule]]\nresource = 'acme_*'\npath = '**'\norder = 'set'";

thread_local! {
    /// The packs alone, and with every list declared a set.
    static RULES: [Rules; 2] = {
        let mut sets = Rules::builtin().unwrap();
        sets.add_file("sets", ALL_SETS).unwrap();
        [Rules::builtin().unwrap(), sets]
    };
}

fn seeded() -> Config {
    Config { max_global_rejects: u32::MAX, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn sift(changes: &[(Tree, Tree)], all_sets: bool) -> Report {
    let input = Input::read("plan", tree::plan(changes).as_bytes()).unwrap();
    RULES.with(|rules| crate::sift(&input, &rules[usize::from(all_sets)]).unwrap())
}

fn render(report: &Report, format: Format) -> String {
    let mut out = Vec::new();
    report.render(format, &Options::default(), &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn edited(before: &Tree, throws: Vec<u8>) -> (Tree, Tree) {
    let mut after = before.clone();
    after.edit(&mut Dice::new(throws));
    (before.clone(), after)
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn the_changes_and_folds_turn_before_into_after(before in tree::resource(false), throws in Dice::throws(), all_sets: bool) {
        let change = edited(&before, throws);
        let after = change.1.value(&json!(replay::UNKNOWN));
        let plan = tree::plan(&[change]);
        let plans = crate::run::named("plan", crate::plan::stream::plans(&plan));
        let (report, alignments) = RULES.with(|rules| crate::sift::run(&plans, &[], &Default::default(), &rules[usize::from(all_sets)], Purpose::Rewrite));
        let diff = &report.plans[0].resources[0].diff;
        let applied = replay::apply(diff, &alignments[0][0], &before.value(&json!(null)));
        prop_assert!(replay::explain(&applied, &after, &mut diff.folds.iter().collect(), &[]), "{applied} is not {after}");
    }

    #[test]
    fn a_fresh_scalar_amid_a_shuffle_is_real_and_printed(before in tree::resource(false), throws in Dice::throws(), all_sets: bool) {
        let (mut after, mut dice) = (before.clone(), Dice::new(throws));
        let mut scalars = after.scalars();
        prop_assume!(!scalars.is_empty());
        *scalars.swap_remove(dice.below(scalars.len())) = Tree::Scalar(json!("fresh-value"));
        after.shuffle(&mut dice);
        // A value that faces a secret after pairing is masked too.
        let has_secrets = before.value(&json!(null)).to_string().contains("SECRET-");
        let report = sift(&[(before, after)], all_sets);
        prop_assert_eq!(report.summary().real, 1);
        for text in FORMATS[..4].iter().map(|format| render(&report, *format)) {
            prop_assert!(text.contains("fresh-value") || (has_secrets && text.contains("(sensitive value)")), "{text}");
        }
    }

    #[test]
    fn a_shuffle_of_unordered_lists_changes_nothing(before in tree::resource(true), throws in Dice::throws()) {
        let mut after = before.clone();
        after.shuffle(&mut Dice::new(throws));
        prop_assume!(after != before);
        let report = sift(&[(before, after)], true);
        prop_assert_eq!(report.summary().noise, 1, "{}", render(&report, Format::Text));
    }

    #[test]
    fn no_format_holds_a_secret(before in tree::resource(true), throws in Dice::throws(), all_sets: bool) {
        let report = sift(&[edited(&before, throws)], all_sets);
        for text in FORMATS.map(|format| render(&report, format)) {
            prop_assert!(!text.contains("SECRET-") && !text.contains("hunter"), "{text}");
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 3, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn output_is_the_same_on_any_number_of_threads(cases in proptest::collection::vec((tree::resource(true), Dice::throws()), 30)) {
        let changes: Vec<_> = cases.into_iter().map(|(before, throws)| edited(&before, throws)).collect();
        let outputs = [1, 2, 7].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let report = pool.install(|| sift(&changes, false));
            FORMATS.map(|format| render(&report, format))
        });
        prop_assert!(outputs[0] == outputs[1] && outputs[1] == outputs[2]);
    }
}
