//! Cures, and why one is not written.

use crate::analyze::advice::{Obstacle, Remedy};
use crate::present::mask::Masked;
use crate::present::outline::phrase::plural;
use crate::present::report::ShownAdvice;

/// Which resources, and where.
pub(crate) fn subject(advice: &ShownAdvice) -> String {
    let addresses = match (&advice.remedy, &advice.addresses[..]) {
        (Remedy::ForEach { family, .. }, _) => family.to_string(),
        (_, []) => String::new(),
        (_, [only]) => only.to_string(),
        (_, all @ [first, ..]) => format!("{} of {}", all.len(), first.block()),
    };
    match &advice.place {
        Some((file, line)) => format!("{addresses} ({file}:{line})"),
        None => addresses,
    }
}

/// What to do, in words that follow the subject and a colon.
pub(crate) fn remedy(advice: &ShownAdvice) -> Vec<String> {
    let one = |line: String| vec![line];
    let ignore = |paths: &[Masked]| format!("  lifecycle {{ ignore_changes = [{}] }}", listed(paths));
    match &advice.remedy {
        Remedy::Sort { path, key } => one(format!("sort the dynamic {path} blocks by {key}.")),
        Remedy::Reorder { path } => one(format!("put {path} in the order in which the API returns it.")),
        Remedy::Respell { path, spelling: Some(text) } => one(format!("spell {path} as the server does, {text}.")),
        Remedy::Respell { path, spelling: None } => one(format!("spell {path} as the server does.")),
        Remedy::Move { from, to, .. } => one(format!("add a moved block from {from} to {to}.")),
        Remedy::NearMove { to, stack, differing } => near_move(advice, to, stack.as_ref(), differing),
        Remedy::ForEach { shifted, .. } => vec![
            format!("{} of a count shifted.", plural(*shifted, "instance")),
            "A moved block cannot cure that, as the index that it names still exists. Use for_each with a key that stays.".into(),
            "Make that change alone first, and `tfsift --format moved` prints a block for each instance.".into(),
        ],
        Remedy::IgnoreStamp { path, ignored } => vec![
            format!("{path} seems to be new on every plan, as with timestamp() or uuid()."),
            "To keep the value that it has, add this. Terraform then ignores your own edits to it too:".into(),
            ignore(ignored),
        ],
        Remedy::IgnoreScaling { path } => vec![
            format!("the plan undoes a change to {path} that was made outside Terraform."),
            "If an autoscaler owns that value, add this. Terraform then ignores your own edits to it too:".into(),
            ignore(std::slice::from_ref(path)),
        ],
        Remedy::IdleRule { path } => {
            one(format!("your rule for a key of {path} cannot apply, as the whole map is unknown and any key may change."))
        }
    }
}

fn listed(texts: &[Masked]) -> String {
    texts.iter().map(Masked::as_str).collect::<Vec<_>>().join(", ")
}

fn near_move(advice: &ShownAdvice, to: &Masked, stack: Option<&Masked>, differing: &[Masked]) -> Vec<String> {
    let edits = if differing.is_empty() { String::new() } else { format!(", with an edit to {}", listed(differing)) };
    let from = advice.addresses.first().map(ToString::to_string).unwrap_or_default();
    match stack {
        None => vec![
            format!("it is destroyed, and may have been renamed to {to}{edits}."),
            "If they are one object, add this and plan again. The edit may still replace it:".into(),
            "  moved {".into(),
            format!("    from = {from}"),
            format!("    to   = {to}"),
            "  }".into(),
        ],
        Some(stack) => vec![
            format!("it is destroyed, and may have moved to {to} in the stack {stack}{edits}."),
            "No moved block crosses stacks. If they are one object, give this stack a removed block with".into(),
            "`lifecycle { destroy = false }`, and the other an import block. The provider's docs give the id to import.".into(),
        ],
    }
}

/// Ends a sentence such as "It is not written, as".
pub(crate) fn obstacle(obstacle: Obstacle) -> &'static str {
    match obstacle {
        Obstacle::ByHand => "only you can tell whether it is wanted",
        Obstacle::NoSource => "its source was not found",
        Obstacle::RemoteModule => "it is in a remote module",
        Obstacle::JsonSyntax => "the file is JSON",
        Obstacle::Unparsed => "a file of its module is too large or cannot be parsed",
        Obstacle::Expression => "an expression gives the value, and may feed others too",
        Obstacle::Ambiguous => "it is not clear which block gives which value",
        Obstacle::Unproven => "nothing proves that the order is free; if you know that it is, add a rule",
        Obstacle::Conditional => "the block is dynamic, and its order may matter for values that it is given later",
        Obstacle::OwnRule => "no built-in rule proves the two spellings equal",
        Obstacle::Secret => "that would put a secret in the file",
        Obstacle::Multiline => "the value takes several lines",
        Obstacle::NotSorted => "the block is dynamic, and the API's order is not that of its key",
        Obstacle::BadKey => "the block is dynamic, and has no key that is known, distinct and no secret",
        Obstacle::UsesIteratorKey => "the block takes more of its iterator than `.value`, and sorting changes its key",
        Obstacle::MixedBlocks => "other blocks of that type belong among those of the dynamic one",
        Obstacle::SeveralDynamic => "several dynamic blocks give the list",
        Obstacle::Indexed => "other code reads that list, and may pick an element by its index",
        Obstacle::ForcesReplacement => "the provider replaces the object for this difference, which you may want",
        Obstacle::Removed => "a removed block says that the old object is to go",
        Obstacle::NewElement => "one is new, and has no place in that order until it is applied",
        Obstacle::TangledComments => "its comments could not be kept with their code",
        Obstacle::Doomed => "the object would be replaced all the same",
    }
}
