//! How a plan differs from an earlier one.

use foldhash::HashSet;

use super::path::Path;
use super::resource::Trust;
use crate::analyze::since::{Likeness, Standing};
use crate::plan::Action;
use crate::present::mask::Masked;
use crate::value::Sides;

#[derive(Debug, Default)]
pub(crate) struct Since {
    pub departures: Vec<Departure>,
    /// How many changes both plans make.
    pub same: usize,
    /// What the report still prints: the differences, and new noise that has an effect.
    pub told: HashSet<(Subject, usize)>,
}

/// A change that only one of the plans makes, or that they make differently.
#[derive(Debug)]
pub(crate) struct Departure {
    pub subject: Subject,
    /// An address, or the name of an output.
    pub name: Masked,
    pub deposed: Option<Masked>,
    /// What a resource has in the earlier plan, and in this one.
    pub actions: Sides<Option<Action>>,
    pub standing: Standing,
    /// Where it does more or, if it is reduced, less.
    pub paths: Vec<Path>,
    /// All that it does more is likely noise, of a kind that can be trusted.
    pub is_only_likely: bool,
    /// Nothing differs that the plans show, but an edit to an expression in `paths` would not show.
    pub may_hide_edit: bool,
}

/// The list of a plan's report that something is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Resource,
    Drift,
    Output,
    Invocation,
}

impl Departure {
    pub fn new(subject: Subject, name: &Masked, standing: Standing) -> Self {
        let (name, actions) = (name.clone(), Sides::default());
        Self {
            subject,
            name,
            deposed: None,
            actions,
            standing,
            paths: Vec::new(),
            is_only_likely: false,
            may_hide_edit: false,
        }
    }

    pub fn with_likeness(self, likeness: Likeness) -> Self {
        Self {
            standing: if likeness == Likeness::Reduced { Standing::Reduced } else { Standing::Altered },
            is_only_likely: matches!(likeness, Likeness::Doubted | Likeness::LikelyNoise),
            may_hide_edit: likeness == Likeness::Doubted,
            ..self
        }
    }

    pub fn does_more(&self, trust: Trust) -> bool {
        self.standing <= Standing::Altered && !(self.is_only_likely && trust == Trust::Likely)
    }
}
