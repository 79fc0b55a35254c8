//! Holds every case under `tests/cases` to its `expect.json`. The README there defines the fields.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use tfsift::Format;

use crate::support::*;

/// Of the corpus's noise, the share that is proven and not merely likely. Raise it as rules prove more.
const LEAST_SHARE_OF_NOISE_PROVEN: f64 = 0.6;
/// What every placeholder secret holds, and the same in base64.
const SECRETS: [&str; 2] = ["SECRET-", "U0VDUkVU"];
const SCREEN_COLUMNS: usize = 120;

/// An unknown field is an error, so that a misspelt expectation cannot pass.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expect {
    #[serde(rename = "family")]
    _family: String,
    #[serde(rename = "origin")]
    _origin: String,
    about: String,
    resources: BTreeMap<String, Truth>,
    must_show: Vec<String>,
    must_hide: Vec<String>,
    #[serde(default)]
    never_say: Vec<String>,
    #[serde(default)]
    never_relate: Vec<String>,
    max_lines: Option<usize>,
    #[serde(default)]
    flags: Vec<String>,
    statuses: Option<Vec<i32>>,
    #[serde(default)]
    must_suggest: Vec<String>,
    #[serde(default)]
    after_suggest: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Truth {
    Real,
    Noise,
    Doubted,
}

/// From the least cautious to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Noise,
    Likely,
    Real,
}

impl Truth {
    fn allows(self, verdict: Verdict) -> bool {
        match self {
            Self::Real => verdict == Verdict::Real,
            Self::Noise => verdict != Verdict::Real,
            Self::Doubted => verdict != Verdict::Noise,
        }
    }
}

fn read(path: &Path) -> String {
    std::fs::read_to_string(path).unwrap()
}

fn expect(case: &Path) -> Expect {
    serde_json::from_str(&read(&case.join("expect.json"))).unwrap_or_else(|error| panic!("{}: {error}", case.display()))
}

/// What a case prints in each of [`FORMATS`].
struct Outputs([Ran; FORMATS.len()]);

impl Outputs {
    fn from_library(plan: &str) -> Self {
        let sifted = sift(plan);
        let status = i32::from(sifted.0.has_errors());
        Self(FORMATS.map(|format| Ran { status, out: sifted.render(format), err: String::new() }))
    }

    fn from_binary(case: &Path, plan: &str, expect: &Expect) -> Self {
        let print = |format, flags: &[&str]| {
            let words: &[&str] = match format {
                Format::Text => &["--format", "text"],
                Format::Markdown => &["--format", "markdown"],
                Format::Json => &["--format", "json"],
                Format::Atlantis => &["--format", "atlantis"],
                Format::Summary => &["--format", "summary"],
                Format::Explanation => &["explain"],
                Format::Suggestions => &["suggest"],
                _ => panic!("no arguments are known for {format:?}"),
            };
            let config: &[&str] = if flags.contains(&"--config") { &[] } else { &["--no-config"] };
            run(&mut tfsift(case, &[words, flags, config].concat()), plan)
        };
        let own_flags: Vec<_> = expect.flags.iter().map(String::as_str).collect();
        let (suggested, mut flags) = (tempfile::NamedTempFile::new().unwrap(), own_flags.clone());
        if expect.after_suggest {
            std::fs::write(&suggested, print(Format::Suggestions, &own_flags).out).unwrap();
            flags.extend(["--config", suggested.path().to_str().unwrap()]);
        }
        Self(FORMATS.map(|format| print(format, if format == Format::Suggestions { &own_flags } else { &flags })))
    }

    fn get(&self, format: Format) -> &Ran {
        &self.0[FORMATS.iter().position(|each| *each == format).unwrap()]
    }
}

/// The most cautious verdict of an address, which a deposed object repeats.
fn verdict_of(report: &Value, address: &str) -> Option<Verdict> {
    let resources = report["plans"].as_array()?.iter().filter_map(|plan| plan["resources"].as_array()).flatten();
    let entries = resources.filter(|resource| resource["address"] == address);
    entries.map(|resource| Verdict::deserialize(&resource["verdict"]).unwrap()).max()
}

fn verdict_faults(expect: &Expect, json: &str) -> Vec<String> {
    let Ok(report) = json.parse::<Value>() else { return vec!["the JSON report is not JSON".into()] };
    let faults = expect.resources.iter().filter_map(|(address, truth)| match verdict_of(&report, address) {
        Some(verdict) if truth.allows(verdict) => None,
        Some(verdict) => Some(format!("{address} is {truth:?}, reported as {verdict:?}")),
        None => Some(format!("{address} is not reported")),
    });
    faults.collect()
}

/// A fault for each of `words` that is wrong.
fn word_faults(fault: &str, words: &[String], is_wrong: impl Fn(&str) -> bool) -> Vec<String> {
    words.iter().filter(|word| is_wrong(word)).map(|word| format!("{fault} {word:?}")).collect()
}

fn text_faults(expect: &Expect, text: &str) -> Vec<String> {
    let changes = text.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n");
    let mut faults = word_faults("does not show", &expect.must_show, |word| !text.contains(word));
    faults.extend(word_faults("shows unchanged", &expect.must_hide, |word| changes.contains(word)));
    faults.extend(word_faults("says", &expect.never_say, |word| text.contains(word)));
    let lines: usize = text.lines().map(|line| line.chars().count().div_ceil(SCREEN_COLUMNS).max(1)).sum();
    if let Some(most) = expect.max_lines.filter(|most| lines > *most) {
        faults.push(format!("takes {lines} screen lines, not {most}"));
    }
    if text.contains('\x1b') {
        faults.push("passes an escape sequence to the terminal".into());
    }
    faults
}

fn relation_faults(expect: &Expect, json: &str) -> Vec<String> {
    let plan = &json.parse::<Value>().unwrap_or_default()["plans"][0];
    let is_said = |kind: &str| match kind {
        "unchanged" => plan["expected"].as_array().unwrap().iter().any(|expected| {
            expect.resources.contains_key(expected["address"].as_str().unwrap()) && expected["changes"] == json!([])
        }),
        _ => !plan[kind].as_array().unwrap().is_empty(),
    };
    word_faults("relates them as", &expect.never_relate, is_said)
}

fn faults(case: &Path, expect: &Expect) -> Vec<String> {
    let plan = read(&case.join("plan.json"));
    let is_errored = plan.parse::<Value>().is_ok_and(|plan| plan["errored"] == true);
    // A debug binary is slow to load the packs, so it runs only the cases that depend on the command line.
    let needs_binary = is_errored || expect.after_suggest || expect.statuses.is_some() || !expect.flags.is_empty();
    let outputs = if needs_binary { Outputs::from_binary(case, &plan, expect) } else { Outputs::from_library(&plan) };

    let [text, json, suggestions] = [Format::Text, Format::Json, Format::Suggestions].map(|format| outputs.get(format));
    let statuses = expect.statuses.clone().unwrap_or(vec![i32::from(is_errored)]);
    if let Some(ran) = [text, json].iter().find(|ran| !statuses.contains(&ran.status)) {
        return vec![format!("exits with {}, not {statuses:?}: {}", ran.status, ran.err.trim())];
    }
    let mut faults =
        [verdict_faults(expect, &json.out), text_faults(expect, &text.out), relation_faults(expect, &json.out)]
            .concat();
    faults.extend(word_faults("does not suggest", &expect.must_suggest, |word| !suggestions.out.contains(word)));
    for (format, ran) in FORMATS.iter().zip(&outputs.0) {
        if SECRETS.iter().any(|secret| ran.out.contains(secret) || ran.err.contains(secret)) {
            faults.push(format!("PRINTS A SECRET as {format:?}"));
        }
    }
    if !needs_binary && SECRETS.iter().any(|secret| sift(&plan).full().contains(secret)) {
        faults.push("PRINTS A SECRET in full".into());
    }
    faults
}

#[test]
fn every_case_meets_its_expectations() {
    let failures = cases("tests/cases").into_iter().filter_map(|case| {
        let (name, expect) = (case.strip_prefix(root()).unwrap().display(), expect(&case));
        let faults = std::panic::catch_unwind(|| faults(&case, &expect)).unwrap_or(vec!["panics".into()]);
        (!faults.is_empty()).then(|| format!("{name} ({})\n  {}", expect.about, faults.join("\n  ")))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{} cases fail:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn most_noise_in_the_corpus_is_proven() {
    let (mut proven, mut noise) = (0, 0);
    for case in cases("tests/cases/corpus") {
        for (address, _) in expect(&case).resources.iter().filter(|(_, truth)| **truth == Truth::Noise) {
            let report = sift(&read(&case.join("plan.json"))).json();
            proven += u32::from(verdict_of(&report, address) == Some(Verdict::Noise));
            noise += 1;
        }
    }
    assert!(f64::from(proven) / f64::from(noise) >= LEAST_SHARE_OF_NOISE_PROVEN, "only {proven} of {noise}");
}
