//! Leaves one label of a stack on the pull request. It counts as done only if the forge then lists it alone.

use super::destination::Destination;
use super::error::CommentError;
use super::label_names::{Finding, LabelNames};
use crate::cli::forge::api::{ForgeLabel, Operation};
use crate::cli::forge::http::RequestError;

/// A later round mends what a lost reply or another run left.
const MAX_ROUNDS: usize = 3;

pub struct Relabel<'a> {
    to: &'a Destination,
    names: &'a LabelNames,
    /// The labels that were set before this run wrote its comment. Any other is from a run at the same time, and is
    /// replaced only by a graver one.
    outdated: Vec<Finding>,
    /// The stack's labels, as last listed.
    standing: Vec<(Finding, ForgeLabel)>,
}

impl<'a> Relabel<'a> {
    /// Call it before the comment is written.
    pub fn begin(to: &'a Destination, names: &'a LabelNames) -> Self {
        let mut relabel = Self { to, names, outdated: Finding::ALL.to_vec(), standing: Vec::new() };
        // If the labels cannot be read, `finish` fails too, and says why.
        let _ = relabel.read();
        relabel
    }

    /// Sets the label of `finding` or a graver one, and gives its name. Labels with the `former` names go.
    pub fn finish(mut self, mut finding: Finding, former: Option<&LabelNames>) -> Result<String, CommentError> {
        let result = self.run(&mut finding, former);
        let name = self.names.of(finding);
        let Err(cause) = result else { return Ok(name) };
        let permission = self.to.forge.profile().label_permission;
        if finding != Finding::NoChanges && self.has(Finding::NoChanges) {
            return Err(CommentError::FalseLabel { name: self.names.of(Finding::NoChanges), cause, permission });
        }
        Err(CommentError::Label { name, cause, permission })
    }

    fn run(&mut self, wanted: &mut Finding, former: Option<&LabelNames>) -> Result<(), RequestError> {
        let mut first_error = None;
        for round in 0..=MAX_ROUNDS {
            let all = self.read()?;
            for (finding, _) in &self.standing {
                if finding > wanted && !self.outdated.contains(finding) {
                    *wanted = *finding;
                }
            }
            let mut stale: Vec<_> = former.map(|names| self.named(&all, names)).unwrap_or_default();
            // Two runs at once may each define the wanted label. All keep the same one of those.
            let namesakes = self.standing.iter().filter(|(finding, _)| finding == wanted);
            let kept = namesakes.map(|(_, label)| &label.id).min();
            stale.extend(self.standing.iter().filter(|(_, label)| Some(&label.id) != kept).cloned());
            if stale.is_empty() && self.has(*wanted) {
                return Ok(());
            }
            if round < MAX_ROUNDS
                && let Err(error) = self.replace(&stale, *wanted)
            {
                first_error.get_or_insert(error);
            }
        }
        Err(first_error.unwrap_or(RequestError::Ignored))
    }

    /// Stale labels go first, as a merge may be waiting on one. If one stays, the wanted one is still added, as
    /// `no-changes` is less harmful beside `destroy` than alone; but `no-changes` is never added beside another.
    fn replace(&mut self, stale: &[(Finding, ForgeLabel)], wanted: Finding) -> Result<(), RequestError> {
        let mut removed = Ok(());
        for (finding, label) in stale {
            match self.remove(label) {
                Ok(()) => self.outdated.retain(|outdated| outdated != finding),
                Err(error) => removed = Err(error),
            }
        }
        if !self.has(wanted) && (removed.is_ok() || wanted != Finding::NoChanges) {
            return removed.and(self.add(wanted));
        }
        removed
    }

    fn remove(&self, label: &ForgeLabel) -> Result<(), RequestError> {
        let Destination { forge, pull, client, .. } = self.to;
        let mut request = self.to.request(Operation::RemoveLabel(label));
        if forge.profile().may_fail_to_remove_labels {
            match client.send(&request) {
                Err(RequestError::MaybeDone(..)) => {
                    let mut others = self.list()?;
                    others.retain(|other| other.id != label.id);
                    request = self.to.in_api(forge.set_labels(pull, &others));
                }
                Err(RequestError::NotDone(..)) => {}
                result => return result.map(drop),
            }
        }
        client.send_with_retries(&request).map(drop)
    }

    /// Adding comes before defining, so that a label of the repository or its organisation is used if there is one.
    fn add(&self, finding: Finding) -> Result<(), RequestError> {
        let Destination { forge, pull, client, .. } = self.to;
        let name = self.names.of(finding);
        let mut attempt = 0;
        loop {
            self.to.send(Operation::AddLabel(&name))?;
            let Some(define) = forge.define_label(pull, &name, finding.color()) else { return Ok(()) };
            if self.list()?.iter().any(|label| forge.is_same_label(&label.name, &name)) {
                return Ok(());
            }
            // Repeated blindly, this would define it twice.
            match client.send(&self.to.in_api(define)) {
                Ok(_) => return self.to.send(Operation::AddLabel(&name)).map(drop),
                Err(error) => error.wait_to_retry(attempt)?,
            }
            attempt += 1;
        }
    }

    /// Notes the stack's labels, and gives all.
    fn read(&mut self) -> Result<Vec<ForgeLabel>, RequestError> {
        let all = self.list()?;
        self.standing = self.named(&all, self.names);
        self.outdated.retain(|outdated| self.standing.iter().any(|(finding, _)| finding == outdated));
        Ok(all)
    }

    fn has(&self, wanted: Finding) -> bool {
        self.standing.iter().any(|(finding, _)| *finding == wanted)
    }

    /// Those of `labels` that have one of the names.
    fn named(&self, labels: &[ForgeLabel], names: &LabelNames) -> Vec<(Finding, ForgeLabel)> {
        let mut found = Vec::new();
        for finding in Finding::ALL {
            let name = names.of(finding);
            let alike = labels.iter().filter(|label| self.to.forge.is_same_label(&label.name, &name));
            found.extend(alike.map(|label| (finding, label.clone())));
        }
        found
    }

    fn list(&self) -> Result<Vec<ForgeLabel>, RequestError> {
        self.to.list(Operation::ListLabels, |reply| self.to.forge.read_labels(reply))
    }
}
