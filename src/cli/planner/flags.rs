//! The flags for `terraform plan`, and those of them that tfsift needs to know.

use std::ffi::OsString;
use std::path::PathBuf;

use super::apply_flags::narrows_plan;
use crate::cli::environment::variable;
use crate::cli::exit::Failure;

/// Terraform puts the words of these, in this order, before the flags of its command line.
const FLAG_VARIABLES: [&str; 2] = ["TF_CLI_ARGS_plan", "TF_CLI_ARGS"];
/// The flags that tfsift reads. Each takes a value, after `=` or as the next word.
const KNOWN: [&str; 4] = ["chdir", "out", "var", "var-file"];

#[derive(Default)]
pub struct PlanFlags {
    /// From `-chdir`, which Terraform takes only before its command.
    pub directory: PathBuf,
    /// From `-out`, seen from the working directory.
    pub out: Option<PathBuf>,
    /// From `-var`.
    pub variables: Vec<(String, String)>,
    /// From `-var-file`.
    pub variable_files: Vec<PathBuf>,
    /// Both of those, as they were given.
    pub variable_flags: Vec<OsString>,
    /// The name of a flag that narrows the plan, or turns off its refresh.
    pub narrowed_by: Option<String>,
    /// Those of the command line, but for `-chdir`. Terraform reads those of the environment itself.
    pub passed: Vec<OsString>,
}

/// One flag, or a word that is none.
#[derive(Clone)]
pub(super) struct Flag {
    /// Without its dashes.
    pub name: String,
    pub value: OsString,
    /// As it was given.
    pub words: Vec<OsString>,
}

impl PlanFlags {
    /// Those of the environment, then `words`. Of two that disagree the later wins, as in Terraform.
    pub fn read(words: Vec<PathBuf>) -> Result<Self, Failure> {
        if starts_with_plan(&words) {
            return Err("--plan makes the plan, so it takes no PLAN; Terraform's flags go after `--`".into());
        }
        let mut flags = Self::default();
        for name in FLAG_VARIABLES {
            let Some(words) = shlex::split(&variable(name).unwrap_or_default()) else {
                return Err(format!("{name} has a quote that is not closed, so its flags cannot be told").into());
            };
            for flag in split(words.into_iter().map(OsString::from), &KNOWN) {
                flags.note(&flag);
            }
        }
        for flag in split(words.into_iter().map(PathBuf::into_os_string), &KNOWN) {
            if flag.name == "chdir" {
                flags.directory = flag.value.into();
            } else {
                flags.note(&flag);
                flags.passed.extend(flag.words);
            }
        }
        flags.out = flags.out.map(|out| flags.directory.join(out));
        Ok(flags)
    }

    fn note(&mut self, flag: &Flag) {
        match flag.name.as_str() {
            "out" if flag.value.is_empty() => self.out = None,
            "out" => self.out = Some(PathBuf::from(&flag.value)),
            "var-file" => {
                self.variable_files.push(PathBuf::from(&flag.value));
                self.variable_flags.extend_from_slice(&flag.words);
            }
            "var" => {
                if let Some((name, value)) = flag.value.to_string_lossy().split_once('=') {
                    self.variables.push((name.to_owned(), value.to_owned()));
                }
                self.variable_flags.extend_from_slice(&flag.words);
            }
            "refresh" if is_off(flag) => self.narrowed_by = Some("refresh=false".to_owned()),
            name if narrows_plan(name) && !is_off(flag) => self.narrowed_by = Some(name.to_owned()),
            _ => {}
        }
    }

    /// What stands for the plan in its name and in the id of a comment: its file, or else its directory.
    pub fn place(&self) -> Option<&PathBuf> {
        match &self.out {
            Some(out) => Some(out),
            None if self.directory.as_os_str().is_empty() => None,
            None => Some(&self.directory),
        }
    }
}

/// Whether the first word is no flag.
pub(super) fn starts_with_plan(words: &[PathBuf]) -> bool {
    words.first().is_some_and(|first| !first.as_os_str().as_encoded_bytes().starts_with(b"-"))
}

/// As Go reads a boolean flag.
fn is_off(flag: &Flag) -> bool {
    ["0", "f", "F", "false", "False", "FALSE"].iter().any(|word| flag.value == *word)
}

/// The flags in `valued` take a value, after `=` or as the next word.
pub(super) fn split(mut words: impl Iterator<Item = OsString>, valued: &[&str]) -> Vec<Flag> {
    let mut flags = Vec::new();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        let (dashed, joined) = match text.split_once('=') {
            Some((dashed, value)) => (dashed, Some(value)),
            None => (text.as_str(), None),
        };
        let name = dashed.strip_prefix("--").or(dashed.strip_prefix('-')).unwrap_or_default();
        let mut flag = Flag { name: name.to_owned(), value: joined.unwrap_or_default().into(), words: vec![word] };
        if joined.is_none()
            && valued.contains(&name)
            && let Some(value) = words.next()
        {
            flag.value = value.clone();
            flag.words.push(value);
        }
        flags.push(flag);
    }
    flags
}
