//! Leaves one label of a stack on the pull request. It counts as done only if the forge then lists it alone.

use super::destination::Destination;
use super::error::Error;
use super::label_names::{Finding, LabelNames};
use crate::cli::forge::api::Call;
use crate::cli::forge::http::RequestError;
use crate::cli::forge::labels::Label;

pub fn relabel(to: &Destination, names: &LabelNames, finding: Finding) -> Result<(), Error> {
    Relabel { to, names, finding }.run().map_err(|cause| Error::Label {
        name: names.of(finding),
        cause,
        permission: to.forge.label_permission(),
    })
}

struct Relabel<'a> {
    to: &'a Destination,
    names: &'a LabelNames,
    finding: Finding,
}

/// The stack's labels on the pull request.
struct Standing {
    has_wanted: bool,
    stale: Vec<Label>,
}

impl Standing {
    fn is_right(&self) -> bool {
        self.has_wanted && self.stale.is_empty()
    }
}

impl Relabel<'_> {
    /// The stale label goes first, as a merge may be waiting on it. One failed request stops no other: a
    /// `no-changes` that cannot be removed is less harmful beside `destroy` than alone.
    fn run(&self) -> Result<(), RequestError> {
        let Destination { forge, pull, .. } = self.to;
        let before = self.standing()?;
        if before.is_right() {
            return Ok(());
        }
        let mut sent: Vec<_> = before.stale.iter().map(|label| self.send(&forge.remove_label(pull, label))).collect();
        if !before.has_wanted {
            sent.push(self.add());
        }
        // A removal that is repeated after a lost reply fails, and a forge may ignore a request in silence.
        let after = self.standing();
        if after.as_ref().is_ok_and(Standing::is_right) {
            return Ok(());
        }
        sent.into_iter().collect::<Result<(), _>>()?;
        after?;
        Err(RequestError::Ignored)
    }

    /// Adding comes before defining, so that a label of the repository or its organisation is used if there is one.
    fn add(&self) -> Result<(), RequestError> {
        let Destination { forge, pull, client } = self.to;
        let name = self.names.of(self.finding);
        let add = forge.add_label(pull, &name);
        let mut attempt = 0;
        loop {
            self.send(&add)?;
            let Some(define) = forge.define_label(pull, &name, self.finding.color()) else { return Ok(()) };
            if self.standing()?.has_wanted {
                return Ok(());
            }
            // Repeated blindly, this would define it twice.
            match client.send(define.method, &client.path(&define.path), define.body.as_ref()) {
                Ok(_) => return self.send(&add),
                Err(error) => error.wait_to_retry(attempt)?,
            }
            attempt += 1;
        }
    }

    fn standing(&self) -> Result<Standing, RequestError> {
        let Destination { forge, pull, .. } = self.to;
        let labels = self.to.list(&forge.labels_path(pull), |reply| forge.read_labels(reply))?;
        let is = |label: &Label, finding| forge.is_same_label(&label.name, &self.names.of(finding));
        let is_stale = |label: &Label| Finding::ALL.into_iter().any(|other| other != self.finding && is(label, other));
        Ok(Standing {
            has_wanted: labels.iter().any(|label| is(label, self.finding)),
            stale: labels.into_iter().filter(is_stale).collect(),
        })
    }

    fn send(&self, call: &Call) -> Result<(), RequestError> {
        let client = &self.to.client;
        client.send_with_retries(call.method, &client.path(&call.path), call.body.as_ref()).map(drop)
    }
}
