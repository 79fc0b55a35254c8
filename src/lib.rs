//! Trims a Terraform or OpenTofu plan to its real changes.
//!
//! Read the output of `terraform show -json` into an [`Input`], [`sift`] it by some [`Rules`], and render the [`Report`]:
//!
//! ```
//! use tfsift::{Format, Input, Options, Rules, Trust};
//!
//! let plan = r#"{"format_version": "1.2", "resource_changes": [{
//!     "address": "acme_router.edge", "type": "acme_router", "name": "edge",
//!     "change": {
//!         "actions": ["update"],
//!         "before": {"route": [{"name": "lab"}, {"name": "office"}]},
//!         "after": {"route": [{"name": "office"}, {"name": "lab"}]}
//!     }
//! }]}"#;
//! let mut rules = Rules::builtin()?;
//! rules.add_unordered("acme_router.route=name")?;
//!
//! let report = tfsift::sift(&Input::read("prod", plan.as_bytes())?, &rules)?;
//! assert_eq!(report.summary().noise, 1);
//! assert!(!report.has_changes(Trust::Proven));
//! report.render(Format::Text, &Options::default(), std::io::stdout())?;
//! # Ok::<(), tfsift::Error>(())
//! ```
//!
//! # serde_json features
//!
//! This crate turns on serde_json's `arbitrary_precision` and `preserve_order`, and Cargo then does so for your whole
//! program. With the first, `#[serde(flatten)]` and `#[serde(untagged)]` fail on floats; with the second, a
//! `serde_json::Map` keeps its keys in insertion order.

mod align;
mod analyze;
mod config;
mod diff;
mod error;
mod escape;
mod fix;
mod hcl;
mod learn;
mod plan;
mod policy;
mod present;

#[cfg(test)]
mod properties;
mod render;
mod rewrite;
mod rules;
mod run;
mod secrets;
mod sift;
mod value;

use std::io::Write;

pub use config::source::Source;
pub use config::source::branch::{Branch, ChangedFile};
pub use error::Error;
pub use fix::{EditedFile, Fix};
pub use learn::{Applied, Lesson, learn, settle};
pub use plan::{Input, Stack};
pub use present::history::History;
pub use present::report::{Counts, Deny, Report, Summary, Trust};
pub use render::{Format, Options};
pub use rules::Rules;
pub use run::Run;

/// Sifts every plan in `input`. For several inputs use a [`Run`], so that they share their secrets.
///
/// It is an error if none can be read. Where only some can, the others are in the report; see [`Report::has_errors`].
pub fn sift(input: &Input, rules: &Rules) -> Result<Report, Error> {
    Run::of(input).sift(rules)
}

/// The same for [`Run::rewrite`].
pub fn rewrite(input: &Input, rules: &Rules, trust: Trust, out: impl Write) -> Result<Report, Error> {
    Run::of(input).rewrite(rules, trust, out)
}

/// Run with `INSTA_UPDATE=always` to write the schema again.
#[cfg(test)]
fn assert_schema_is_current<T: schemars::JsonSchema>(file: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas").join(file);
    let current = serde_json::to_string_pretty(&schemars::schema_for!(T)).unwrap() + "\n";
    if std::env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        std::fs::write(&path, &current).unwrap();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap().replace('\r', ""), current, "{file} is out of date");
}
