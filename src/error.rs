//! What can go wrong. No message quotes a value from a plan.

use crate::escape::escape;

/// Why an input, a rule file or a schema was refused, or a report could not be written.
///
/// Its `Display` is one message with the cause and the next step.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is not a plan that can be read.
    #[error("{name}: {problem}")]
    #[non_exhaustive]
    Plan {
        /// The name given to the input.
        name: String,
        /// The cause and the next step.
        problem: String,
    },
    /// An earlier plan cannot be read or has failed, so nothing can be held against it.
    #[error("the earlier plan {name}: {problem}")]
    #[non_exhaustive]
    Earlier {
        /// The name of its stack.
        name: String,
        /// The cause and the next step.
        problem: String,
    },
    /// A rule file, a rule from a flag or a provider schema is wrong.
    #[error("{name}: {problem}")]
    #[non_exhaustive]
    Rules {
        /// The name given to the file.
        name: String,
        /// The cause, with its line where there is one.
        problem: String,
    },
    /// The plans and the log do not show what an apply left behind.
    #[error("nothing was learned: {problem}")]
    #[non_exhaustive]
    Evidence {
        /// The cause and the next step.
        problem: String,
    },
    /// The output could not be written.
    #[error("cannot write the report: {0}")]
    Write(#[from] std::io::Error),
}

impl Error {
    pub(crate) fn plan(name: &str, problem: impl ToString) -> Self {
        Self::Plan { name: escape(name), problem: escape(&problem.to_string()) }
    }

    pub(crate) fn earlier(name: &str, problem: impl ToString) -> Self {
        Self::Earlier { name: escape(name), problem: escape(&problem.to_string()) }
    }

    pub(crate) fn evidence(problem: impl ToString) -> Self {
        Self::Evidence { problem: escape(&problem.to_string()) }
    }

    pub(crate) fn rules(name: &str, problem: impl ToString) -> Self {
        Self::Rules { name: escape(name), problem: escape(&problem.to_string()) }
    }
}

/// What is wrong with an input that should hold a plan.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error(
        "the input is empty, so the command before tfsift may have failed; run `terraform show -json tfplan | tfsift`"
    )]
    Empty,
    #[error("the input is over the limit of 1 GiB; plan a smaller part of the configuration")]
    TooLarge,
    /// Already in words.
    #[error("{0}")]
    Given(String),
    #[error("it failed, so nobody can have approved it; give a plan that succeeded")]
    Failed,
    #[error("cannot be read: {0}")]
    Unreadable(std::io::Error),
    #[error(
        "this is a binary plan file, an encrypted plan or the bookmark of a remote run, which only Terraform or OpenTofu can read; \
         run `terraform show -json tfplan | tfsift`, or `tfsift tfplan`"
    )]
    Binary,
    #[error(
        "this is not UTF-8 text, or UTF-16 with a byte-order mark; save `terraform show -json tfplan` again as UTF-8"
    )]
    Encoding,
    #[error(
        "this is text, not a plan in JSON; run `terraform plan -out tfplan`, then `terraform show -json tfplan | tfsift`"
    )]
    Text,
    #[error("this is a state, not a plan; name the plan file, as in `terraform show -json tfplan | tfsift`")]
    State,
    #[error(
        "this is the log of `terraform plan -json`, which holds no values; \
         run `terraform plan -out tfplan`, then `terraform show -json tfplan | tfsift`"
    )]
    EventStream,
    #[error(
        "this JSON is not a plan, as it has neither planned_values nor resource_changes; run `terraform show -json tfplan | tfsift`"
    )]
    OtherJson,
    #[error("the plan is cut off; run `terraform show -json tfplan` again and pass all of its output")]
    CutOff,
    #[error(
        "the JSON is not that of a plan at line {line}, column {column}; run `terraform show -json tfplan` again and pass its output unedited"
    )]
    Malformed { line: usize, column: usize },
    #[error(
        "the plan's format has major version {0}, and this tfsift reads 0 and 1; upgrade tfsift, or read it with `terraform show tfplan`"
    )]
    NewFormat(u64),
    #[error(
        "a value in {0} repeats a key or is nested past the limit of 128 levels; read the plan with `terraform show tfplan`"
    )]
    BadValue(String),
}
