//! Opens the one plan of an input, for the commands that work on its very values and print no report.

use std::borrow::Cow;

use crate::diff::BadValue;
use crate::error::{Error, Problem};
use crate::plan::{Input, Plan, stream};
use crate::present::mask::Masker;
use crate::rules::{Rules, Whose};
use crate::secrets::{self, SecretIndex};

pub(crate) fn text_of(input: &Input) -> Result<Cow<'_, str>, Error> {
    input.text().map_err(|problem| Error::plan(&input.stack.name, problem))
}

pub(crate) fn only_plan<'t>(input: &Input, text: &'t str) -> Result<Plan<'t>, Error> {
    let fail = |problem: &dyn ToString| Error::plan(&input.stack.name, problem.to_string());
    match <[_; 1]>::try_from(stream::plans(text)).map(|[found]| found.plan) {
        Ok(Ok(plan)) if plan.errored => Err(fail(&"this plan failed; give one that succeeded")),
        Ok(plan) => plan.map_err(|problem| fail(&problem)),
        Err(_) => Err(fail(&"this holds several plans; give that of one stack")),
    }
}

pub(crate) fn gather<'r>(plans: &[&Plan], rules: &'r Rules, tokens: &[String]) -> Result<SecretIndex<'r>, Error> {
    let (secrets, problems) = secrets::gather(plans, tokens, rules, Whose::Everyone);
    problems.into_iter().flatten().next().map_or(Ok(secrets), |problem| Err(Error::plan("plan", problem)))
}

pub(crate) fn unreadable(BadValue(address): &BadValue, masker: &Masker) -> Error {
    Error::plan("plan", Problem::BadValue(masker.mask_address(address).to_string()))
}
