//! `.tfsift.learned.toml`: the stored rows of one stack, and what an apply makes of them.

use std::collections::BTreeMap;

use toml::{Table, Value};

use super::row::{Row, spelled, text_of};
use crate::error::Error;
use crate::plan::Stack;
use crate::rules::{Site, provider_versions, read_rows, without_registry};

const NAME: &str = ".tfsift.learned.toml";
const HEADER: &str = "\
# Differences that were back straight after an apply. `tfsift learn` writes this file anew; review it and commit it.
# To accept a rule further, delete its line `show` (from real to likely) or `likely` (to noise). That edit is kept, and comments are not.
";

/// Orders the rows, and tells one from another: its type, address, path, claim, workspace and variable files.
type RowKey = [String; 6];

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    /// It is of another workspace or other variable files.
    Untouched,
    Dropped,
    Kept,
    Learned,
}

pub(super) struct LearnedFile<'s> {
    rows: BTreeMap<RowKey, (Table, Fate)>,
    site: Site,
    versions: BTreeMap<&'s str, &'s str>,
    today: Option<toml::value::Datetime>,
}

impl<'s> LearnedFile<'s> {
    /// `now` is the time of the next plan, which dates the rows, so that learning twice writes the same.
    pub fn read(stored: &[u8], stack: &'s Stack, now: Option<String>) -> Result<Self, Error> {
        let today = now.and_then(|time| time.split('T').next()?.parse().ok());
        let mut file = Self { rows: BTreeMap::new(), site: Site::of(stack), versions: provider_versions(stack), today };
        let [.., workspace, var_files] = key_of(&file.dated(Table::new(), ""));
        for row in read_rows(NAME, stored)? {
            let key = key_of(&row);
            let is_own = (&key[4], &key[5]) == (&workspace, &var_files);
            file.rows.insert(key, (row, if is_own { Fate::Dropped } else { Fate::Untouched }));
        }
        Ok(file)
    }

    fn dated(&self, mut row: Table, source: &str) -> Table {
        let source = without_registry(source);
        let version = self.versions.get(source);
        let fields = [
            ("on", self.today.map(Value::from)),
            ("provider", version.map(|version| Value::from(*version))),
            ("source", version.map(|_| Value::from(source))),
            ("workspace", self.site.workspace.clone().map(Value::from)),
            ("var_files", self.site.var_files.clone().map(Value::from)),
        ];
        let learned = fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)));
        row.insert("learned".to_owned(), Value::Table(learned.collect()));
        row
    }

    /// A stored row keeps its date and a reviewer's edits, and gets the version and the effect of this apply. It is lowered
    /// if there is a new reason for caution, and never raised.
    pub fn confirm(&mut self, row: Row) {
        let mut new = self.dated(row.table(), &row.source);
        let Some((stored, fate)) = self.rows.get_mut(&key_of(&new)) else {
            self.rows.insert(key_of(&new), (new, Fate::Learned));
            return;
        };
        let is_lowered =
            stored.get("reason") != new.get("reason") && new.contains_key("show") && !stored.contains_key("show");
        let mut fields = vec!["effect"];
        if is_lowered {
            fields.extend(["show", "likely", "reason"]);
        }
        // Several resources may teach one row, and the effect of any counts.
        if *fate == Fate::Dropped {
            stored.remove("effect");
            *fate = Fate::Kept;
        }
        stored.extend(fields.into_iter().filter_map(|field| Some((field.to_owned(), new.remove(field)?))));
        if let (Some(Value::Table(stored)), Some(learned)) = (stored.get_mut("learned"), new.get("learned")) {
            stored.extend(
                ["provider", "source"].into_iter().filter_map(|it| Some((it.to_owned(), learned.get(it)?.clone()))),
            );
        }
    }

    pub fn keep(&mut self, row: &Row) {
        let key = key_of(&self.dated(row.table(), &row.source));
        if let Some((_, fate @ Fate::Dropped)) = self.rows.get_mut(&key) {
            *fate = Fate::Kept;
        }
    }

    /// The file's text, and a line for each row that a reader should hear of.
    pub fn finish(self) -> (String, Vec<String>) {
        let (mut paragraphs, mut lines, mut stuck, mut kept) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for (row, fate) in self.rows.values() {
            match fate {
                Fate::Dropped => lines.push(format!("Dropped: {}: the plan no longer has it", subject(row))),
                Fate::Learned | Fate::Kept if row.contains_key("show") => {
                    stuck.push(format!("Did not stick: {}; it may not be in force", subject(row)))
                }
                Fate::Learned => lines.push(format!("Learned: {} ({})", subject(row), verdict(row))),
                Fate::Kept => kept += 1,
                Fate::Untouched => {}
            }
            if *fate != Fate::Dropped {
                paragraphs.push(text_of(row));
            }
        }
        if kept > 0 {
            lines.push(format!(
                "Kept: {kept} {}",
                if kept == 1 { "rule that still holds" } else { "rules that still hold" }
            ));
        }
        // Last, where they are seen however many others there are.
        lines.append(&mut stuck);
        (if paragraphs.is_empty() { String::new() } else { format!("{HEADER}\n{}", paragraphs.join("\n")) }, lines)
    }
}

fn key_of(row: &Table) -> RowKey {
    let learned = |field| row.get("learned")?.get(field);
    let claim = row.get("reads_back").or(row.get("equal"));
    [row.get("resource"), row.get("address"), row.get("path"), claim, learned("workspace"), learned("var_files")]
        .map(|part| part.map(|part| spelled(&sorted(part))).unwrap_or_default())
}

/// A formatter may have put the keys of a table in another order.
fn sorted(value: &Value) -> Value {
    let Value::Table(fields) = value else { return value.clone() };
    let fields: BTreeMap<_, _> = fields.iter().map(|(name, field)| (name.clone(), sorted(field))).collect();
    Value::Table(fields.into_iter().collect())
}

fn text<'r>(row: &'r Table, field: &str) -> Option<&'r str> {
    row.get(field)?.as_str()
}

/// `acme_role.web: ttl = "1h" is read back as "3600"`. It holds all that the row stores of a plan.
fn subject(row: &Table) -> String {
    let whose = text(row, "address")
        .map_or_else(|| format!("every {}", text(row, "resource").unwrap_or("resource")), str::to_owned);
    let side = |name| row.get("reads_back").and_then(|it| it.get(name));
    let what = match (side("sent"), side("read")) {
        (Some(sent), Some(read)) => format!(" = {} is read back as {}", spelled(sent), spelled(read)),
        (Some(sent), None) => format!(" = {} is not read back", spelled(sent)),
        (None, Some(read)) => format!(" = {} is read back, though it is not set", spelled(read)),
        (None, None) if side("order").is_some() => " is read back in another order".to_owned(),
        (None, None) if side("unknown").is_some() => " turns unknown".to_owned(),
        (None, None) => " is read back in another form".to_owned(),
    };
    let path = text(row, "path")
        .map_or_else(|| format!("each of {}", row.get("path").map(spelled).unwrap_or_default()), str::to_owned);
    format!("{whose}: {path}{what}")
}

fn verdict(row: &Table) -> String {
    let verdict = if row.contains_key("likely") || row.contains_key("effect") { "likely noise" } else { "noise" };
    let effect = text(row, "effect").map(|effect| format!("; applying it {effect}")).unwrap_or_default();
    format!("{verdict}: {}{effect}", text(row, "reason").unwrap_or_default())
}
