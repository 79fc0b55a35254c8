//! The sentences that every format shares.

pub(crate) mod advice;
mod change;
mod fold;
pub(crate) mod guard;

mod plan;
pub(crate) mod relation;
mod resource;
pub(crate) mod since;

pub(crate) use change::{RESTORES, hint, label, mark, place, warning};
pub(crate) use fold::{ORDER_CAME_BACK, folds, reason, renewed, verdict, why_folded};
pub(crate) use plan::{DRIFT, NO_CHANGES, headline, left_out, notice, own_rules, plan_line, quoted, real_line, tool};
pub(crate) use resource::{
    HOLDS_DATA, Heading, because, drift_heading, heading, list, may_delete, name, object_label, participle, subject,
};
