//! Finds what to mask in Terraform's warnings and errors, which quote what no plan holds: source lines, files of variables, and the
//! arguments of a function that failed.
//!
//! | Part | Without a plan | With one |
//! |---|---|---|
//! | Source lines, and the values of their references | Left out | Masked; left out for a file of variables |
//! | Quoted text in a message | Only identifiers and addresses stay | The same in an error, whose plan is incomplete |
//! | The rest | Masked | Masked |

use std::ops::Range;

use foldhash::HashSet;

use super::assignments::quoted;
use super::credentials::looks_generated;
use super::harmless::is_name;
use super::parts::{Strictness, collect_text};
use super::search::{Known, MIN_LENGTH, SecretIndex};
use super::spellings::unescaped;
use super::variables::{Literal, Variables, literals};
use crate::plan::Plan;
use crate::plan::log::{Diagnostic, LineRole};

/// A secret variable is sought in messages down to this length, as a whole word.
const MIN_SHORT_SECRET: usize = 4;
/// What Terraform says before a function's own error, which may hold an argument though that is sensitive.
const FUNCTION_FAILURES: [&str; 2] = ["\" failed: ", "\" parameter: "];
/// The last clause of such an error is taken for the argument, unless it has this many words.
const MIN_SENTENCE: usize = 4;
/// How `terraform init -upgrade` and `-lock=false` start.
const ADVICE: [&str; 3] = ["terraform ", "tofu ", "-"];

pub(crate) struct Messages<'m> {
    secrets: &'m SecretIndex<'m>,
    has_plan: bool,
    /// The strings of variables, and those that a quoted source line passes to `sensitive`.
    given: SecretIndex<'static>,
    /// Those that are too short for the index.
    short: HashSet<String>,
    /// What the files of variables assign to.
    variable_names: HashSet<&'m str>,
}

impl<'m> Messages<'m> {
    pub fn new(
        secrets: &'m SecretIndex<'m>,
        plans: &[&Plan],
        variables: &'m Variables,
        diagnostics: &[Diagnostic],
    ) -> Self {
        let in_files: Vec<_> = variables.files.iter().flat_map(|file| literals(file)).collect();
        let variable_names = in_files.iter().map(|literal| literal.variable).collect();

        let mut given = Given::default();
        for Literal { variable, key, text } in in_files {
            given.add(text, strictness_of(variable, plans).under(key));
        }
        for (name, value) in &variables.values {
            // A plan's own marks cover the variables that it has. It leaves out those that are ephemeral.
            if plans.iter().any(|plan| plan.variables.contains_key(name)) {
                continue;
            }
            let strictness = strictness_of(name, plans);
            if value.starts_with(['{', '[']) {
                for Literal { key, text, .. } in literals(value) {
                    given.add(text, strictness.under(key));
                }
            }
            given.add(value, strictness);
        }
        for (_, line) in diagnostics.iter().flat_map(|each| &each.lines).filter(|(role, _)| *role == LineRole::Source) {
            for text in marked_in_source(line) {
                given.add(text, Strictness::STRICT);
            }
        }

        let mut known = Known::default();
        known.add_secrets(given.long, "a variable");
        let (has_plan, short) = (!plans.is_empty(), given.short);
        Self { secrets, has_plan, given: SecretIndex::new(known, &[]), short, variable_names }
    }

    /// The text to print, and what to hide in it besides what is hidden in any text.
    pub fn prepare(&self, diagnostic: &Diagnostic) -> (String, Vec<Range<usize>>) {
        let is_in_variables = diagnostic.is_outside_configuration();
        let quotes_source = self.has_plan && !is_in_variables;
        let lines = diagnostic.lines.iter().filter(|(role, _)| quotes_source || !role.is_snippet());
        let lines: Vec<_> = lines.collect();
        let text: String = lines.iter().flat_map(|(_, line)| [line, "\n"]).collect();

        // Terraform wraps a message at its spaces, also those inside a secret. This keeps every position.
        let unwrapped = text.replace('\n', " ");
        let mut hidden = Vec::new();
        for text in [&text, &unwrapped] {
            hidden.extend(self.given.spans(text).into_iter().map(|span| span.range));
        }

        // Terraform prints no value that is sensitive, so a message may repeat those that it prints.
        let values = lines.iter().filter(|(role, _)| *role == LineRole::Value).map(|(_, line)| line);
        let open: HashSet<_> = values.flat_map(|line| quotations(line).into_iter().map(|it| &line[it])).collect();
        let may_stay = |quoted: &str| {
            if is_in_variables {
                self.variable_names.contains(quoted)
            } else {
                is_identifier(quoted) || open.contains(quoted)
            }
        };

        let mut start = 0;
        for section in lines.chunk_by(|a, b| a.0 == b.0) {
            let length: usize = section.iter().map(|(_, line)| line.len() + 1).sum();
            let (role, text) = (section[0].0, unwrapped[start..start + length].trim_end());
            let mut found = Vec::new();
            if role != LineRole::Place {
                found.extend(words(text).filter(|word| self.short.contains(&text[word.clone()])));
            }
            if role == LineRole::Message {
                found.extend(self.secrets.guesses(text));
                found.extend(self.secrets.spans(text).into_iter().map(|span| span.range));
            }
            if role == LineRole::Message && (diagnostic.is_error || !quotes_source) {
                found.extend(quotations(text).into_iter().filter(|inside| !may_stay(&text[inside.clone()])));
                found.extend(function_arguments(text).into_iter().filter(|it| !open.contains(&text[it.clone()])));
            }
            hidden.extend(found.into_iter().map(|range| start + range.start..start + range.end));
            start += length;
        }
        (text, hidden)
    }
}

/// Strings that may be secret.
#[derive(Default)]
struct Given {
    long: Vec<String>,
    short: HashSet<String>,
}

impl Given {
    fn add(&mut self, written: &str, strictness: Strictness) {
        let text = unescaped(written).replace("$${", "${").replace("%%{", "%{");
        collect_text(&text, strictness, &mut self.long);
        if text != written {
            collect_text(written, strictness, &mut self.long);
        }
        let is_short = (MIN_SHORT_SECRET..MIN_LENGTH).contains(&text.chars().count());
        if strictness.is_strict && is_short && !matches!(&*text, "true" | "false" | "null") {
            self.short.insert(text);
        }
    }
}

/// Even ordinary words are secret in a variable that is declared sensitive, or is named like a secret.
fn strictness_of<'v>(variable: &'v str, plans: &[&Plan]) -> Strictness<'v> {
    let mut roots = plans.iter().filter_map(|plan| Some(&plan.configuration.as_ref()?.root_module));
    let is_sensitive = roots.any(|root| root.variables.get(variable).is_some_and(|declared| declared.sensitive));
    if is_sensitive { Strictness::STRICT } else { Strictness::LENIENT.under(variable) }
}

/// The strings after a call of `sensitive` in a line of source.
fn marked_in_source(line: &str) -> Vec<&str> {
    let mut calls = line.match_indices("sensitive(").filter(|(at, _)| !line[..*at].ends_with(char::is_alphabetic));
    let Some((at, _)) = calls.next() else { return Vec::new() };
    quotations(&line[at..]).into_iter().map(|inside| &line[at..][inside]).collect()
}

/// What stands between double quotes, single quotes or backticks. The key in an address is no quotation.
fn quotations(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(offset) = text[at..].find(['"', '\'', '`']) {
        let (before, rest) = text.split_at(at + offset);
        let inside = if rest.starts_with('"') {
            quoted(rest)
        } else if before.ends_with(char::is_alphanumeric) {
            // An apostrophe.
            None
        } else {
            rest[1..].find(&rest[..1]).map(|length| 1..1 + length)
        };
        at = before.len() + 1;
        let Some(inside) = inside else { continue };
        let is_key = before.strip_suffix('[').is_some_and(|name| name.ends_with(char::is_alphanumeric));
        if !is_key && !inside.is_empty() {
            found.push(before.len() + inside.start..before.len() + inside.end);
        }
        at = text.len().min(before.len() + inside.end + 1);
    }
    found
}

/// A name, a file, an address, a sign such as `=`, or a command or a flag that Terraform advises. Of an address, the
/// keys must be names or numbers too.
fn is_identifier(text: &str) -> bool {
    let is_sign = text.len() <= 3 && text.bytes().all(|byte| byte.is_ascii_punctuation());
    let is_advice = ADVICE.iter().any(|start| text.starts_with(start)) && text.split([' ', '=']).all(is_name);
    is_sign || is_advice || text.split(['[', ']', '"', '\\']).all(|part| is_name(part) || part.parse::<u16>().is_ok())
}

/// Each without the punctuation of the sentence around it.
fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_punctuation = |c: char| "\"'`.,:;()[]".contains(c);
    let mut start = 0;
    text.split(' ').map(move |piece| {
        let word_start = start + piece.len() - piece.trim_start_matches(is_punctuation).len();
        start += piece.len() + 1;
        word_start..word_start + piece.trim_matches(is_punctuation).len()
    })
}

/// What may be an argument in the error of a function: `Call to function "f" failed: invalid address: ARGUMENT.`
fn function_arguments(message: &str) -> Vec<Range<usize>> {
    let Some((_, reason)) = FUNCTION_FAILURES.iter().find_map(|lead| message.split_once(lead)) else {
        return Vec::new();
    };
    let start = message.len() - reason.len();
    // A place in a template, such as `./user.tpl:3,14-20`, is no argument.
    let is_argument = |word: &str| looks_generated(word) && !is_name(&word.replace(',', "."));
    let mut found: Vec<_> = words(reason).filter(|word| is_argument(&reason[word.clone()])).collect();
    if let Some((_, last)) = reason.rsplit_once(": ")
        && last.split(' ').count() < MIN_SENTENCE
    {
        let last_start = reason.len() - last.len();
        found.push(last_start..last_start + last.trim_end_matches('.').len());
    }
    found.into_iter().map(|range| start + range.start..start + range.end).collect()
}
