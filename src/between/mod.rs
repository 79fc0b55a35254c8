//! What no resource can tell alone. Runs once, after every resource is diffed.

mod cascade;
mod reads;

pub(crate) use cascade::fold_cascades;
