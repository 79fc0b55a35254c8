//! Learns from an apply: a difference that both the applied plan and the next one hold is perpetual.
//!
//! | Module | Job |
//! |---|---|
//! | `evidence` | Checks that the one plan was applied, and that the other was made after it |
//! | `findings` | Lists the differences of an update that a rule could name |
//! | `judge` | Gives each that came back its verdict, and its row |
//! | `row` | One learned rule, as it is written |
//! | `file` | Merges new rows into those that are stored |

mod evidence;
mod file;
mod findings;
mod judge;
mod row;

pub use evidence::Applied;
use file::LearnedFile;
use foldhash::HashMap;
use judge::{Judge, Outcome};

use crate::config::Config;
use crate::diff::{Arena, Differ};
use crate::error::Error;
use crate::escape::escape;
use crate::plan::{Action, Input, Plan, ResourceChange};
use crate::present::mask::Masker;
use crate::rules::{Rules, Whose};
use crate::secrets::SecretIndex;
use crate::sift::single::{gather, only_plan, text_of, unreadable};

/// What an apply has taught.
#[derive(Debug)]
#[non_exhaustive]
pub struct Lesson {
    /// The whole new text of `.tfsift.learned.toml`. Empty if it has no rule.
    pub file: String,
    /// What was learned, kept, dropped and refused, and what did not stick. Each is one line that is safe to print.
    pub lines: Vec<String>,
}

/// Learns from the plan that was applied and the one made straight after, whose [`Stack`](crate::Stack) the rules will
/// name. `stored` is the content of `.tfsift.learned.toml` so far, and `rules` must not include it. `tokens` are
/// secrets that no plan need mark, as for [`Run::add_token`](crate::Run::add_token).
pub fn learn(
    applied: &Applied,
    next: &Input,
    stored: &[u8],
    rules: &Rules,
    tokens: &[String],
) -> Result<Lesson, Error> {
    let (applied_text, next_text) = (text_of(applied.plan)?, text_of(next)?);
    let (earlier, later) = (only_plan(applied.plan, &applied_text)?, only_plan(next, &next_text)?);
    applied.check(&earlier, next, &later).map_err(Error::evidence)?;
    let mut file = LearnedFile::read(stored, &next.stack, next.timestamp())?;

    let secrets = gather(&[&earlier, &later], rules, tokens)?;
    let (earlier_config, later_config) = (Config::new(&earlier), Config::new(&later));
    let old = blind_differ(&earlier, &earlier_config, rules, &secrets);
    let new = blind_differ(&later, &later_config, rules, &secrets);
    let masker = Masker::new(&secrets);
    let applied_entries: HashMap<_, _> = current(&earlier).map(|entry| (entry.address.as_str(), entry)).collect();

    let mut refusals = Vec::new();
    for entry in current(&later) {
        let (address, applied) = (masker.mask_address(&entry.address), applied_entries.get(entry.address.as_str()));
        let actions = (applied.map(|it| Action::of(&it.change.actions)), Action::of(&entry.change.actions));
        if let Some(why) = why_not(actions) {
            refusals.push(format!("Not learned: {address}: {why}"));
        }
        if actions.1 != Action::Update {
            continue;
        }
        let arena = Arena::default();
        let again = new.planned(entry, None, &[], &arena).map_err(|bad| unreadable(&bad, &masker))?;
        let first = applied.filter(|_| actions.0 == Some(Action::Update)).map(|it| old.planned(it, None, &[], &arena));
        let first = first.transpose().map_err(|bad| unreadable(&bad, &masker))?;
        for outcome in (Judge { masker: &masker, resource: &again, is_for_file: true }).after_apply(first.as_ref()) {
            match outcome {
                Outcome::CameBack(row) => file.confirm(row),
                Outcome::Seen(row) => file.keep(&row),
                Outcome::Refused(why) => refusals.push(format!("Not learned: {address}: {why}")),
            }
        }
    }
    refusals.dedup();
    let (file, lines) = file.finish();
    Ok(Lesson { file, lines: refusals.iter().chain(&lines).map(|line| escape(line)).collect() })
}

/// The narrowest rules that settle one update which is known to be noise: its very values, at its exact address.
pub fn settle(input: &Input, address: &str, rules: &Rules, tokens: &[String]) -> Result<String, Error> {
    let text = text_of(input)?;
    let plan = only_plan(input, &text)?;
    let is_update = |entry: &&ResourceChange| {
        entry.address.as_str() == address && Action::of(&entry.change.actions) == Action::Update
    };
    let Some(entry) = current(&plan).find(is_update) else {
        let problem =
            format!("it has no update of {address}; give the whole address of one, as `--format summary` prints it");
        return Err(Error::plan(&input.stack.name, problem));
    };
    let (secrets, config, arena) = (gather(&[&plan], rules, tokens)?, Config::new(&plan), Arena::default());
    let (differ, masker) = (blind_differ(&plan, &config, rules, &secrets), Masker::new(&secrets));
    let resource = differ.planned(entry, None, &[], &arena).map_err(|bad| unreadable(&bad, &masker))?;

    let mut paragraphs = indexmap::IndexSet::new();
    for outcome in (Judge { masker: &masker, resource: &resource, is_for_file: false }).as_declared() {
        paragraphs.insert(match outcome {
            Outcome::CameBack(row) | Outcome::Seen(row) => row.text(),
            Outcome::Refused(why) => format!("# No rule for {}\n", escape(&why)),
        });
    }
    let heading = match paragraphs.is_empty() {
        true => "# Nothing to suggest: this update has no difference that a rule could settle.\n",
        false => "# Paste these only if you know that applying this update changes nothing that matters.\n",
    };
    Ok([heading.to_owned()].into_iter().chain(paragraphs).collect::<Vec<_>>().join("\n"))
}

/// Why a resource that the next plan changes has nothing to teach, given what each plan does to it.
fn why_not(actions: (Option<Action>, Action)) -> Option<&'static str> {
    Some(match actions {
        (_, Action::NoOp) | (Some(Action::Update), Action::Update) => return None,
        (Some(first), again) if first.is_replacement() && again.is_replacement() => {
            "replaced again straight after an apply"
        }
        (Some(Action::Create), Action::Create) => "created again straight after an apply",
        (None | Some(Action::NoOp), _) => "the applied plan did not change it",
        (_, Action::Update) => {
            "this is its first update, which may send what the create did not; apply and learn once more"
        }
        _ => "only an update can be noise",
    })
}

/// The entries of managed objects that are not deposed.
fn current<'p>(plan: &'p Plan<'p>) -> impl Iterator<Item = &'p ResourceChange<'p>> {
    plan.resource_changes().iter().filter(|entry| entry.is_reported() && !entry.is_data() && entry.deposed.is_none())
}

fn blind_differ<'p>(
    plan: &'p Plan<'p>,
    config: &'p Config<'p>,
    rules: &'p Rules,
    secrets: &'p SecretIndex<'p>,
) -> Differ<'p> {
    let mut differ = Differ::new(("", plan), config, rules, secrets, Whose::Everyone, Whose::Everyone);
    differ.pairs_blindly = true;
    differ
}
