//! The edits behind a change, for a source and a branch that are given to the library.

use serde_json::json;
use tfsift::{Branch, Format, Input, Options, Rules, Run, Source};

fn report(name: &str, old: &str, new: &str, format: Format) -> String {
    let change = json!({"actions": ["update"], "before": {"size": 1}, "after": {"size": 2}});
    let plan = json!({
        "format_version": "1.2",
        "configuration": {"root_module": {"resources": [{"address": "a.b"}]}},
        "resource_changes": [{"address": "a.b", "type": "a", "name": "b", "change": change}],
    });
    let mut source = Source::of_directory(None, |_| Some(vec![(name.to_owned(), new.into())])).unwrap();
    let mut branch = Branch::default();
    branch.root = "infra/".to_owned();
    branch.base_files.insert(format!("infra/{name}"), old.into());
    source.branch = Some(branch);
    let mut run = Run::default();
    run.add_with_source(Input::read("plan", plan.to_string().as_bytes()).unwrap(), source);
    let (mut options, mut out) = (Options::default(), Vec::new());
    options.line_url = Some("https://forge.example/{file}#L{line}".to_owned());
    run.sift(&Rules::builtin().unwrap()).unwrap().render(format, &options, &mut out).unwrap();
    String::from_utf8(out).unwrap()
}

fn main_tf(size: &str) -> String {
    format!("resource \"a\" \"b\" {{\n  size = local.size\n}}\nlocals {{\n  size = {size}\n}}\n")
}

#[test]
fn no_file_name_can_end_its_link() {
    let markdown = report("a) [b](c.tf", &main_tf("1"), &main_tf("2"), Format::Markdown);
    let link = "[`infra/a) [b](c.tf:5`](https://forge.example/infra/a%29%20%5Bb%5D%28c.tf#L5)";
    assert!(markdown.contains(link), "{markdown}");
}

#[test]
fn line_ends_and_a_byte_order_mark_are_no_edit() {
    let saved = format!("\u{feff}{}", main_tf("2").replace('\n', "\r\n"));
    assert!(report("main.tf", &main_tf("1"), &saved, Format::Text).contains("the edit at infra/main.tf:5\n"));
}

#[test]
fn a_file_that_does_not_parse_costs_only_the_places() {
    for size in ["((".to_owned(), "[".repeat(100_000), format!("local{}", ".a".repeat(100_000)) + " +"] {
        let text = report("main.tf", &main_tf(&size), &main_tf("2"), Format::Text);
        assert!(text.contains("size = 1 -> 2") && !text.contains("edit"), "{text}");
    }
}

#[test]
fn a_circle_of_locals_ends() {
    let text = report("main.tf", &main_tf("local.size + 1"), &main_tf("local.size + 2"), Format::Text);
    assert!(text.contains("infra/main.tf:5"), "{text}");
}
