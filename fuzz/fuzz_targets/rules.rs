//! Any bytes as a rule file, applied to a real plan.
#![no_main]

use tfsift::Rules;
use tfsift_fuzz::exercise;

const PLAN: &[u8] = include_bytes!("../../tests/cases/corpus/acme-keyed-list-reorder/plan.json");

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let mut rules = Rules::builtin().unwrap();
    if rules.add_file("fuzz", file).is_ok() {
        rules.list(Some("acme_router"), std::io::sink()).unwrap();
        exercise(PLAN, &rules);
    }
});
