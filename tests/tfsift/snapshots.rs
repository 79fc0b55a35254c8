//! The whole output for real plans.

use tfsift::Format;

use crate::support::*;

fn assert_snapshot(name: &str, output: &str) {
    insta::with_settings!({snapshot_path => "../snapshots", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!(name, output);
    });
}

#[test]
fn each_plan_as_text() {
    for name in SAMPLE {
        assert_snapshot(name, &sift(&fixture(name)).text());
    }
}

#[test]
fn each_example_as_text_markdown_in_full_and_explained() {
    for path in files("examples", "json") {
        let (name, path) = (path.file_stem().unwrap().to_str().unwrap(), path.to_str().unwrap());
        assert_snapshot(name, &pipe(&[path], "").out);
        assert_snapshot(&format!("{name}-markdown"), &pipe(&["--format=markdown", path], "").out);
        assert_snapshot(&format!("{name}-full"), &pipe(&["--full", path], "").out);
        // A pack's lines move with every edit to it.
        let explanation = pipe(&["explain", path], "").out;
        assert_snapshot(
            &format!("{name}-explain"),
            &regex_lite::Regex::new(r"toml:\d+").unwrap().replace_all(&explanation, "toml"),
        );
    }
}

#[test]
fn one_stream_in_every_format() {
    let plans = [
        "acme-keyed-list-reorder",
        "databricks-task-reorder",
        "terraform-import-with-change",
        "terraform-check-failed",
    ];
    let sifted = sift(&plans.map(fixture).join("\n"));
    for format in FORMATS.into_iter().filter(|format| *format != Format::Explanation) {
        assert_snapshot(&format!("stream-{format:?}").to_lowercase(), &sifted.render(format));
    }
}

#[test]
fn one_inserted_task_takes_at_most_35_lines() {
    assert!(pipe(&["examples/databricks-insert-one-task.json"], "").out.lines().count() <= 35);
}
