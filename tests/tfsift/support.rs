//! Builds small plans, sifts them, and runs the binary.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tfsift::{Format, Input, Options, Report, Rules};

pub const FORMATS: [Format; 7] = [
    Format::Text,
    Format::Markdown,
    Format::Json,
    Format::Atlantis,
    Format::Summary,
    Format::Explanation,
    Format::Suggestions,
];

/// The cases of the corpus that have a snapshot, and that the slower tests use.
pub const SAMPLE: &[&str] = &[
    "acme-keyed-list-reorder",
    "acme-reorder-forces-replacement",
    "aws-ecs-task-definition-one-value",
    "aws-iam-policy-action-added-amid-reorder",
    "databricks-cascade-with-own-edit",
    "databricks-optional-computed-leak",
    "databricks-reorder-one-edit",
    "databricks-sensitive-mark-lost",
    "databricks-task-reorder",
    "kubernetes-configmap-yaml-one-value",
    "kubernetes-env-duplicate-name-swap",
    "terraform-action-triggered",
    "terraform-check-failed",
    "terraform-create",
    "terraform-delete-reasons",
    "terraform-deposed",
    "terraform-drift",
    "terraform-drift-refresh-only",
    "terraform-errored-partial",
    "terraform-hostile-keys-and-addresses",
    "terraform-hostile-values",
    "terraform-import-with-change",
    "terraform-multiline-one-line",
    "terraform-no-changes",
    "terraform-outputs-only",
    "terraform-read-during-apply",
    "terraform-replace-both-orders",
    "terraform-secret-in-unmarked-attribute",
    "terraform-secret-variable-only",
    "terraform-sensitivity-only",
    "terraform-targeted",
    "terraform-whitespace-only",
    "tofu-forget-import-move",
];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn fixture(name: &str) -> String {
    std::fs::read_to_string(root().join(format!("tests/cases/corpus/{name}/plan.json"))).unwrap()
}

/// Every folder in or below `directory` that has an `expect.json`.
pub fn cases(directory: &str) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(root().join(directory)).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.unwrap().into_path());
    let cases: Vec<_> = paths.filter(|path| path.join("expect.json").is_file()).collect();
    assert!(!cases.is_empty(), "{directory} has no case");
    cases
}

/// The path of each plan in the corpus.
pub fn corpus() -> Vec<PathBuf> {
    cases("tests/cases/corpus").iter().map(|case| case.join("plan.json")).collect()
}

pub fn files(directory: &str, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(root().join(directory)).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths.filter(|path| path.extension().is_some_and(|each| each == extension)).collect();
    files.sort();
    assert!(!files.is_empty(), "{directory} is empty");
    files
}

/// Splits a value in which `"?"` is unknown and a string that starts with `!` is sensitive into Terraform's three trees.
fn split(value: &Value) -> [Value; 3] {
    match value {
        Value::Array(elements) => {
            [0, 1, 2].map(|tree| elements.iter().map(|element| split(element)[tree].take()).collect())
        }
        Value::Object(fields) => {
            let mut trees = [json!({}), json!({}), json!({})];
            for (name, field) in fields {
                trees.iter_mut().zip(split(field)).for_each(|(tree, part)| tree[name] = part);
            }
            trees
        }
        _ if value == "?" => [json!(null), json!(true), json!(false)],
        Value::String(text) if text.starts_with('!') => [json!(text[1..]), json!(false), json!(true)],
        _ => [value.clone(), json!(false), json!(false)],
    }
}

/// An entry of `resource_changes`. See [`split`] for how to write unknown and sensitive values.
pub fn entry(address: &str, actions: &[&str], before: Value, after: Value) -> Value {
    let ([before, _, before_sensitive], [after, after_unknown, after_sensitive]) = (split(&before), split(&after));
    let parts: Vec<_> = address.split('[').next().unwrap().rsplit('.').collect();
    json!({
        "address": address, "type": parts[1], "name": parts[0],
        "mode": if parts.get(2) == Some(&"data") { "data" } else { "managed" },
        "change": {
            "actions": actions, "before": before, "after": after, "after_unknown": after_unknown,
            "before_sensitive": before_sensitive, "after_sensitive": after_sensitive,
        },
    })
}

pub fn in_module(module: &str, mut entry: Value) -> Value {
    entry["address"] = json!(format!("{module}.{}", entry["address"].as_str().unwrap()));
    entry["module_address"] = json!(module);
    entry
}

pub fn plan(entries: impl IntoIterator<Item = Value>) -> Value {
    json!({"format_version": "1.2", "resource_changes": entries.into_iter().collect::<Vec<_>>()})
}

pub fn update(type_name: &str, before: Value, after: Value) -> Value {
    plan([entry(&format!("{type_name}.main"), &["update"], before, after)])
}

/// Gives the plan's first resource these expressions.
pub fn configured(mut plan: Value, expressions: Value) -> Value {
    let resource = json!({"address": plan["resource_changes"][0]["address"], "expressions": expressions});
    plan["configuration"] = json!({"root_module": {"resources": [resource]}});
    plan
}

pub struct Sifted(pub Report);

pub fn rules(own: &str) -> Rules {
    let mut rules = Rules::builtin().unwrap();
    rules.add_file(".tfsift.toml", own.as_bytes()).unwrap();
    rules
}

pub fn sift(plan: &(impl ToString + ?Sized)) -> Sifted {
    static BUILTIN: std::sync::LazyLock<Rules> = std::sync::LazyLock::new(|| rules(""));
    sift_with(plan, &BUILTIN)
}

pub fn sift_with(plan: &(impl ToString + ?Sized), rules: &Rules) -> Sifted {
    Sifted(tfsift::sift(&Input::read("plan", plan.to_string().as_bytes()).unwrap(), rules).unwrap())
}

impl Sifted {
    pub fn render(&self, format: Format) -> String {
        self.render_with(format, &Options::default())
    }

    pub fn render_with(&self, format: Format, options: &Options) -> String {
        let mut out = Vec::new();
        self.0.render(format, options, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    pub fn text(&self) -> String {
        self.render(Format::Text)
    }

    pub fn full(&self) -> String {
        let mut options = Options::default();
        options.full = true;
        self.render_with(Format::Text, &options)
    }

    #[track_caller]
    pub fn explains(&self, wanted: &str) -> &Self {
        let explanation = self.render(Format::Explanation);
        assert!(explanation.contains(wanted), "no {wanted:?} in:\n{explanation}");
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.render(Format::Json)).unwrap()
    }

    /// Every resource's verdict, joined by spaces.
    pub fn verdicts(&self) -> String {
        let report = self.json();
        let resources = report["plans"][0]["resources"].as_array().unwrap();
        resources.iter().map(|resource| resource["verdict"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    pub fn shows(&self, wanted: &str) -> &Self {
        assert!(self.text().contains(wanted), "no {wanted:?} in:\n{}", self.text());
        self
    }

    #[track_caller]
    pub fn never_prints(&self, unwanted: &str) -> &Self {
        for output in
            FORMATS.map(|format| self.render(format)).into_iter().chain([self.full(), self.render(Format::Moved)])
        {
            assert!(!output.contains(unwanted), "{unwanted:?} in:\n{output}");
        }
        self
    }

    #[track_caller]
    pub fn is(&self, verdicts: &str) -> &Self {
        assert_eq!(self.verdicts(), verdicts, "\n{}", self.text());
        self
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

/// The binary with none of this machine's variables, so that no CI, proxy or token is picked up.
pub fn tfsift(directory: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tfsift"));
    command
        .current_dir(directory)
        .args(arguments)
        .env_clear()
        .envs(std::env::var_os("SYSTEMROOT").map(|root| ("SYSTEMROOT", root)));
    command.env("PATH", directory).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn run(command: &mut Command, stdin: impl AsRef<[u8]>) -> Ran {
    let mut child = command.spawn().unwrap();
    // The command may exit without reading.
    let _ = child.stdin.take().unwrap().write_all(stdin.as_ref());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { status: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

pub fn pipe(arguments: &[&str], stdin: impl AsRef<[u8]>) -> Ran {
    run(&mut tfsift(root(), arguments), stdin)
}

/// A repository in a temporary directory, with these files.
pub fn repository(files: &[(&str, &str)]) -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (name, content) in files.iter().chain([&(".git/HEAD", "")]) {
        let path = directory.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    directory
}

/// A run of one plan whose root module is this `main.tf`. The configuration has each resource that is not destroyed.
pub fn with_source(plan: &Value, text: &str) -> tfsift::Run {
    let mut plan = plan.clone();
    if plan.get("configuration").is_none() {
        let kept =
            plan["resource_changes"].as_array().unwrap().iter().filter(|it| it["change"]["actions"][0] != "delete");
        let resources: Vec<_> =
            kept.map(|it| json!({"address": it["address"].as_str().unwrap().split('[').next()})).collect();
        plan["configuration"] = json!({"root_module": {"resources": resources}});
    }
    let source = tfsift::Source::of_directory(None, |_| Some(vec![("main.tf".to_owned(), text.into())]));
    let mut run = tfsift::Run::default();
    run.add_with_source(Input::read("plan", plan.to_string().as_bytes()).unwrap(), source.unwrap());
    run
}
