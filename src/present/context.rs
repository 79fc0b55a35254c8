//! Which unchanged lines say where in a text a change is: those that enclose it, and its neighbours in the same section.
//!
//! ```text
//! location /checkout/ {          encloses it
//!   proxy_pass http://checkout;
//!   proxy_buffering on;          a neighbour
//!   proxy_read_timeout 300s;     the change
//! }
//! location /search/ {            is near, but in another section
//! ```

use std::ops::Range;

pub(super) struct ContextLines<'t> {
    lines: &'t [&'t str],
    /// For each line, the nearest one above that is less deep. For a blank line, the nearest that is not blank.
    above: Vec<Option<usize>>,
    pub is_shown: Vec<bool>,
}

/// `None` for a blank line. A heading such as `[server]` encloses the lines of its own indent.
fn depth(line: &str) -> Option<usize> {
    let text = line.trim();
    let is_heading = line.starts_with('[') && text.ends_with(']');
    if text.is_empty() { None } else { Some(line.len() - line.trim_start().len() + usize::from(!is_heading)) }
}

impl<'t> ContextLines<'t> {
    pub fn new(lines: &'t [&'t str]) -> Self {
        let mut open: Vec<usize> = Vec::new();
        let mut above = Vec::with_capacity(lines.len());
        for (at, line) in lines.iter().enumerate() {
            let own = depth(line);
            while own.is_some() && open.last().is_some_and(|last| depth(lines[*last]) >= own) {
                open.pop();
            }
            above.push(open.last().copied());
            if own.is_some() {
                open.push(at);
            }
        }
        Self { lines, above, is_shown: vec![false; lines.len()] }
    }

    /// For the change of the lines `removed` to those at `added`, with up to `count` neighbours on each side.
    pub fn show_around(&mut self, removed: &[&str], added: Range<usize>, count: usize) {
        let own = removed.iter().chain(&self.lines[added.clone()]).filter_map(|line| depth(line)).min();
        let is_neighbour = |at: &usize| own.is_none() || depth(self.lines[*at]) == own;
        let before = (0..added.start).rev().take(count).take_while(is_neighbour);
        // A line that opens a section would pass for the change's own.
        let opens = |at: usize| self.lines.get(at + 1).is_some_and(|next| depth(next) > own);
        let after = (added.end..self.lines.len()).take(count).take_while(|at| is_neighbour(at) && !opens(*at));
        for at in before.chain(after).collect::<Vec<_>>() {
            self.is_shown[at] = true;
        }

        let mut next = added.start.checked_sub(1);
        while let Some(at) = next {
            let its = depth(self.lines[at]);
            self.is_shown[at] |= its.is_some() && its < own;
            next = self.above[at];
        }
    }
}
