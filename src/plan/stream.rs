//! Finds the plans in a text, between the lines that wrappers and CI logs put around them.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::log::{self, without_colors};
use super::model::Plan;
use super::parse::parse;
use crate::error::Problem;
use crate::value::Raw;

/// How a plan starts after a log line's prefix: as Terraform writes it, or with sorted keys.
const PLAN_STARTS: [&str; 3] = [r#"{"format_version":"#, r#"{"applyable":"#, r#"{"configuration":"#];
/// Text that only a piece of a plan would hold.
const PLAN_PIECES: [&str; 4] = [r#""resource_changes":"#, r#""prior_state":"#, r#""root_module":"#, r#""errored":"#];
const NEWEST_MAJOR_VERSION: u64 = 1;
/// Each failure may cost a pass over the text, and the run has failed by the first.
const MAX_FAILURES: usize = 20;
const PIECE: usize = 1 << 20;

pub(crate) struct FoundPlan<'a> {
    /// The unit that Terragrunt named in the line's prefix.
    pub unit: Option<&'a str>,
    /// The plan's own JSON.
    pub json: &'a str,
    pub plan: Result<Plan<'a>, Problem>,
    /// What the lines around the plans hold. Only the first plan of a text has it.
    pub beside: Beside,
}

/// Signs that the text holds more than its plans say.
#[derive(Clone, Copy, Default)]
pub(crate) struct Beside {
    pub error: bool,
    pub undecodable: bool,
    pub human_plan: bool,
}

impl FoundPlan<'_> {
    pub fn failed(problem: Problem) -> Self {
        Self { unit: None, json: "", plan: Err(problem), beside: Beside::default() }
    }
}

impl Beside {
    fn read(&mut self, line: &str) {
        let line = without_colors(line);
        // After a box, and after Terragrunt's `12:00:00.000 STDERR [unit] tofu: `.
        let said = line.split_once(": ").filter(|(prefix, _)| prefix.contains(" STD")).map_or(&*line, |(_, said)| said);
        let said = said.trim_start_matches(['│', ' ']);
        self.error |= ["Error: ", "::error", "##[error]"].iter().any(|start| said.starts_with(start))
            || line.split(' ').nth(1) == Some("ERROR")
            || line.contains(r#""level":"error""#) && !is_ci_command(&line);
        self.undecodable |= line.contains(['\0', '\u{fffd}']) && !is_ci_command(&line);
        self.human_plan |= log::PLAN_STARTS.iter().any(|start| said.starts_with(start));
    }
}

/// Every plan in `text`, and every piece of one. Never empty.
pub(crate) fn plans(text: &str) -> Vec<FoundPlan<'_>> {
    let (failed, mut beside) = (FoundPlan::failed, Beside::default());
    let mut found = Vec::new();
    let (mut rest, mut failures) = (text, 0);
    // The length of what follows the current line. A line may hold many plans, so its end is sought once.
    let mut after_line = text.len();
    while failures < MAX_FAILURES {
        // Concatenated files each bring their own byte-order mark.
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if rest.is_empty() {
            break;
        }
        let is_new_line = rest.len() <= after_line;
        if is_new_line {
            after_line = rest.len() - first_line(rest).len();
        }
        let line = &rest[..rest.len() - after_line];
        let start = if rest.starts_with('{') { Some(0) } else { start_in_log_line(line) };
        let Some(start) = start else {
            if !is_ci_command(line) && PLAN_PIECES.iter().any(|piece| line.contains(piece)) {
                found.push(failed(Problem::CutOff));
                failures += 1;
            }
            beside.read(line);
            rest = &rest[line.len()..];
            continue;
        };
        let (prefix, json) = rest.split_at(start);
        let line = &line[start..];
        let (length, plan) = match parse(json, if is_new_line { line } else { "" }) {
            Ok((length, plan)) => (length, check(plan, &json[..length])),
            // Human plan text has lines that start with a brace.
            Err(_) if !json[1..].trim_start().starts_with('"') && json.trim_end() != "{" => (line.len(), None),
            Err(error) => {
                let problem = syntax_problem(&error, json, &text[..text.len() - json.len()]);
                // Only where each plan is one line can the next be found.
                (if line.trim_end() == "{" { json.len() } else { line.len() }, Some(Err(problem)))
            }
        };
        failures += match plan {
            Some(Err(Problem::EventStream)) => MAX_FAILURES,
            Some(Err(_)) => 1,
            _ => 0,
        };
        match plan {
            Some(plan) => {
                found.push(FoundPlan { unit: unit_in(prefix), json: &json[..length], plan, beside: Beside::default() })
            }
            None => beside.read(&json[..length]),
        }
        rest = &json[length..];
    }
    if found.is_empty() {
        found.push(failed(match text.trim() {
            "" => Problem::Empty,
            text if text.contains('\0') => Problem::Encoding,
            _ => Problem::Text,
        }));
    }
    if let Some(first) = found.iter_mut().find(|found| found.plan.is_ok()) {
        first.beside = beside;
    }
    found
}

fn first_line(text: &str) -> &str {
    let end_in = |(at, piece): (usize, &[u8])| Some(at * PIECE + memchr::memchr(b'\n', piece)?);
    let bytes = text.as_bytes();
    // A whole plan is one line, which is worth searching on every core.
    let end = end_in((0, &bytes[..bytes.len().min(PIECE)]))
        .or_else(|| bytes.par_chunks(PIECE).enumerate().skip(1).by_exponential_blocks().find_map_first(end_in));
    &text[..end.unwrap_or(text.len())]
}

/// The setup-terraform wrapper repeats the whole plan in such a line.
fn is_ci_command(line: &str) -> bool {
    line.starts_with("::") || line.starts_with("[command]") || line.starts_with("##[")
}

fn start_in_log_line(line: &str) -> Option<usize> {
    let start = line.find("{\"")?;
    let starts_plan = PLAN_STARTS.iter().any(|first| line[start..].starts_with(first));
    if starts_plan && !is_ci_command(line) { Some(start) } else { None }
}

/// The `unit` of `18:44:26.066 STDOUT [unit] tofu: `.
fn unit_in(prefix: &str) -> Option<&str> {
    Some(prefix.split_once(" [")?.1.rsplit_once("] ")?.0)
}

/// Tells a plan from other JSON, which would otherwise read as a plan without changes. `None` is a log line.
fn check<'a>(plan: Plan<'a>, json: &str) -> Option<Result<Plan<'a>, Problem>> {
    let has = |name: &str| plan.new_fields.iter().any(|field| field.name == name);
    let problem = match newer_format(plan.format_version.as_deref()) {
        Some(problem) => problem,
        None if plan.planned_values.is_some() || plan.resource_changes.is_some() => return Some(Ok(plan)),
        None if has("@level") => Problem::EventStream,
        None if has("level") && has("msg") && !json.contains("format_version") => return None,
        None if has("values") || has("lineage") => Problem::State,
        None if plan.format_version.as_deref() == Some("1.0") && plan.new_fields.is_empty() => Problem::State,
        None => Problem::OtherJson,
    };
    Some(Err(problem))
}

fn newer_format(version: Option<&str>) -> Option<Problem> {
    let major = version?.split('.').next()?.parse().ok()?;
    if major > NEWEST_MAJOR_VERSION { Some(Problem::NewFormat(major)) } else { None }
}

/// Gives a position and never serde's message, which quotes the value.
fn syntax_problem(error: &serde_json::Error, json: &str, skipped: &str) -> Problem {
    if error.is_eof() {
        return Problem::CutOff;
    }
    let fields = serde_json::Deserializer::from_str(json).into_iter::<BTreeMap<String, Raw>>().next();
    let fields = fields.and_then(Result::ok).unwrap_or_default();
    let version = fields.get("format_version").and_then(|raw| Some(raw.as_ref()?.get().trim_matches('"')));
    if let Some(problem) = newer_format(version) {
        return problem;
    }
    let line = first_line(json).trim_end();
    if error.line() <= 2 && !line.ends_with('}') && line != "{" && error.is_syntax() {
        return Problem::CutOff;
    }
    Problem::Malformed { line: skipped.matches('\n').count() + error.line(), column: error.column() }
}
