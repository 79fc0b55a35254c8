//! Spells a literal as the server does, where a rule proves that both spellings are one value.

use super::written::{Finder, agrees};
use super::{Obstacle, Remedy, Splices, dotted};
use crate::config::source::splice::{Part, Splice};
use crate::config::source::tree::Form;
use crate::diff::{Excused, Place, ResourceDiff, Step};
use crate::hcl;
use crate::policy::{Habit, Reason, Verdict};
use crate::secrets::{SecretIndex, Suspicion};
use crate::value::Kind;

/// `None` if this noise is no matter of spelling.
pub(super) fn cure(
    resource: &ResourceDiff,
    Excused { place, excuse, .. }: &Excused,
    finder: &Finder,
) -> Option<(Remedy<String>, Splices)> {
    let is_spelling = matches!(
        excuse.reason(),
        Reason::LetterCase | Reason::Respelled(_) | Reason::Alias | Reason::ReadBack(Habit::Respells)
    );
    let (stored, planned) = (place.before.scalar_text()?, place.after.scalar_text()?);
    if !is_spelling || excuse.verdict() != Verdict::Noise || stored.is_empty() {
        return None;
    }
    let path = dotted(place);
    if [&stored, &planned].iter().any(|text| is_secret(text, place, resource.setting.secrets)) {
        return Some((Remedy::Respell { path, spelling: None }, Err(Obstacle::Secret)));
    }
    if hcl::is_multiline(&stored) || hcl::is_multiline(&planned) {
        return Some((Remedy::Respell { path, spelling: None }, Err(Obstacle::Multiline)));
    }

    let spelling =
        if matches!(place.before.kind, Kind::String(_)) { hcl::literal(&stored) } else { stored.to_string() };
    let splices = || {
        if excuse.relied_on().is_none_or(|rule| rule.is_own()) {
            return Err(Obstacle::OwnRule);
        }
        // A local or a variable may feed other arguments too.
        let code = finder.code(resource.entry, place)?;
        finder.file(&resource.entry.module, code)?;
        if !matches!(code.form, Form::Text(_) | Form::Bare(_)) || !agrees(code, place.after) {
            return Err(Obstacle::Expression);
        }
        if code.lines.first != code.lines.last {
            return Err(Obstacle::Multiline);
        }
        Ok(vec![Splice { range: code.lines.span(), parts: vec![Part::Text(spelling.clone())] }])
    };
    Some((Remedy::Respell { path, spelling: Some(spelling.clone()) }, splices()))
}

/// Whether a report would mask any of it.
fn is_secret(text: &str, place: &Place, secrets: &SecretIndex) -> bool {
    let mut suspicion = Suspicion::None;
    for place in place.lineage() {
        if place.before.sensitive || place.after.sensitive {
            return true;
        }
        if let (Step::Field(name), Some(object)) = (place.step, place.parent) {
            suspicion = suspicion.field(name).beside(name, object.after);
        }
    }
    suspicion.covers(text) || secrets.finds_any(text)
}
