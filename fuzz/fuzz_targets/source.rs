//! Any bytes as a saved plan, and as the files of a module before and after an edit.
#![no_main]

use tfsift::{Branch, Format, Input, Options, Run, Source};
use tfsift_fuzz::BUILTIN;

const PLAN: &str = r#"{"format_version": "1.2",
    "configuration": {"root_module": {"resources": [{"address": "a.b"}]}},
    "resource_changes": [{"address": "a.b", "type": "a", "name": "b", "change": {"actions": ["create"], "after": {}}}]}"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Source::of_saved_plan(&Input::read("plan", bytes).unwrap());

    let mut halves = bytes.splitn(2, |byte| *byte == 0).map(<[u8]>::to_vec);
    let (old, new) = (halves.next().unwrap_or_default(), halves.next().unwrap_or_default());
    for name in ["main.tf", "main.tf.json"] {
        let block = ("block.tf".to_owned(), b"resource \"a\" \"b\" { c = local.d }".to_vec());
        let mut source = Source::of_directory(None, |_| Some(vec![block.clone(), (name.to_owned(), new.clone())])).unwrap();
        let mut branch = Branch::default();
        branch.base_files = [block, (name.to_owned(), old.clone())].into();
        source.branch = Some(branch);
        let mut run = Run::default();
        run.add_with_source(Input::read("plan", PLAN.as_bytes()).unwrap(), source);
        run.sift(&BUILTIN).unwrap().render(Format::Markdown, &Options::default(), std::io::sink()).unwrap();
    }
});
