//! How a plan differs from an earlier one, as JSON.

use serde::Serialize;

use crate::present::outline::wording::since::word;
use crate::present::report;
use crate::present::report::Subject;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub(super) struct Since<'r> {
    differences: Vec<Difference<'r>>,
    /// How many changes both plans make.
    same: usize,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Difference<'r> {
    /// `resource`, `drift`, `output` or `invocation`.
    kind: &'static str,
    /// Of an output, its name.
    address: &'r str,
    #[serde(skip_serializing_if = "Option::is_none")]
    deposed: Option<&'r str>,
    /// `new`, `altered`, `reduced` or `gone`.
    standing: &'static str,
    /// Where it does more or, if it is reduced, less.
    paths: Vec<String>,
    /// All that it does more is likely noise, which `--trust likely` lets pass.
    only_likely: bool,
    /// Nothing differs that the plans show, but an edit to an expression would not. `--same-source` settles it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    may_hide_edit: bool,
}

impl<'r> Since<'r> {
    pub fn of(since: &'r report::Since) -> Self {
        let difference = |it: &'r report::Departure| Difference {
            kind: match it.subject {
                Subject::Resource => "resource",
                Subject::Drift => "drift",
                Subject::Output => "output",
                Subject::Invocation => "invocation",
            },
            address: &it.name,
            deposed: it.deposed.as_deref(),
            standing: word(it.standing),
            paths: it.paths.iter().map(ToString::to_string).collect(),
            only_likely: it.is_only_likely,
            may_hide_edit: it.may_hide_edit,
        };
        Self { differences: since.departures.iter().map(difference).collect(), same: since.same }
    }
}
