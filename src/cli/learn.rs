//! `tfsift learn` and `tfsift suggest --only`: the commands that write rules from a plan's very values.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use tfsift::{Applied, Input, Rules};

use super::exit::{Exit, Failure};
use super::known_secrets;
use super::planner::PlanFlags;
use super::project::{self, LEARNED_FILE};
use super::settings::Settings;
use super::stack;
use super::terminal::{print, shown};
use super::whole_file;

pub fn run(settings: &Settings, applied: &Path, log: &Path, next: &Path, flags: Vec<PathBuf>) -> Result<Exit, Failure> {
    let (log, mut rules) = (project::read(log)?, settings.rules.load(None)?);
    let applied = settings.plans.read_one(&[applied.to_owned()], &mut rules)?;
    let next_plan = settings.plans.read_one(&[next.to_owned()], &mut rules)?;
    // A plan that is saved elsewhere, as in a folder of artifacts, is of the stack in the working directory.
    let directory =
        next.parent().filter(|it| stack::is_one(it) || it.join(LEARNED_FILE).exists()).unwrap_or(Path::new(""));
    write_lesson(
        &Applied::with_log(&applied, &log),
        next_plan,
        (directory, &PlanFlags::read(flags)?.variable_files),
        &rules,
    )?;
    Ok(Exit::Done)
}

/// Learns for the stack in `directory`, and says what it wrote.
pub fn write_lesson(
    applied: &Applied,
    mut next: Input,
    (directory, variable_files): (&Path, &[PathBuf]),
    rules: &Rules,
) -> Result<(), Failure> {
    let name = std::mem::replace(&mut next.stack, stack::in_directory(directory, variable_files)).name;
    next.rename(&name);
    let path = directory.join(LEARNED_FILE);
    let stored = match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        stored => stored.map_err(|error| format!("{}: cannot be read: {error}", shown(&path)))?,
    };
    let lesson = tfsift::learn(applied, &next, &stored, rules, &known_secrets::tokens())?;

    let outcome = if lesson.file.as_bytes() == stored {
        if lesson.lines.is_empty() {
            "Nothing came back after the apply.".to_owned()
        } else {
            "No file was written.".to_owned()
        }
    } else {
        replace(&path, &lesson.file).map_err(|error| format!("{}: cannot be written: {error}", shown(&path)))?;
        format!(
            "{} {}; review that, and commit it.",
            if lesson.file.is_empty() { "Deleted" } else { "Wrote" },
            shown(&path)
        )
    };
    Ok(print(|out| Ok(lesson.lines.iter().chain([&outcome]).try_for_each(|line| writeln!(out, "{line}"))?))?)
}

/// An empty text deletes the file.
fn replace(path: &Path, text: &str) -> std::io::Result<()> {
    if text.is_empty() {
        return fs::remove_file(path);
    }
    whole_file::replace(path, text.as_bytes())
}

pub fn settle(settings: &Settings) -> Result<Exit, Failure> {
    let mut rules = settings.rules.load(None)?;
    let input = settings.plans.read_one(&settings.plans.paths, &mut rules)?;
    let texts = settings
        .only
        .iter()
        .map(|address| tfsift::settle(&input, address, &rules, &known_secrets::tokens()))
        .collect::<Result<Vec<_>, _>>()?;
    print(|out| Ok(out.write_all(texts.join("\n").as_bytes())?))?;
    Ok(Exit::Done)
}
