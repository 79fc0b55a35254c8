//! Where the comments of a file are, so that they move with their code and stay aligned.

use std::ops::Range;

use hcl_edit::Span;
use hcl_edit::expr::Expression;
use hcl_edit::structure::BlockLabel;
use hcl_edit::visit::{self, Visit};

use super::native;
use super::splice::{self, Part, Splice};

const BLANKS: [char; 2] = [' ', '\t'];

pub(crate) struct Commented {
    pub text: String,
    /// In order. None holds the line end that closes it.
    comments: Vec<Range<usize>>,
}

/// The outermost strings, in which `#` starts no comment.
#[derive(Default)]
struct Strings(Vec<Range<usize>>);

impl Visit for Strings {
    fn visit_block_label(&mut self, label: &BlockLabel) {
        self.0.extend(label.span());
    }

    fn visit_expr(&mut self, expression: &Expression) {
        match expression {
            Expression::String(_) | Expression::StringTemplate(_) | Expression::HeredocTemplate(_) => {
                self.0.extend(expression.span())
            }
            _ => visit::visit_expr(self, expression),
        }
    }
}

impl Commented {
    /// `None` if it does not parse. It needs a deep stack.
    pub fn read(text: &str) -> Option<Self> {
        let mut strings = Strings::default();
        strings.visit_body(&native::parse(text)?);
        strings.0.sort_by_key(|span| span.start);

        let (mut comments, mut at) = (Vec::new(), 0);
        for string in strings.0.into_iter().chain(std::iter::once(text.len()..text.len())) {
            while let Some(found) = text.get(at..string.start).and_then(|code| code.find(['#', '/'])) {
                let (start, rest) = (at + found, &text[at + found..]);
                at = start + 1;
                if let Some(inside) = rest.strip_prefix("/*") {
                    at = start + inside.find("*/")? + "/**/".len();
                    comments.push(start..at);
                } else if rest.starts_with('#') || rest.starts_with("//") {
                    at = start + rest.lines().next()?.len();
                    comments.push(start..at);
                }
            }
            at = string.end;
        }
        Some(Self { text: text.to_owned(), comments })
    }

    pub fn comments(&self) -> &[Range<usize>] {
        &self.comments
    }

    pub fn line_end(&self) -> &'static str {
        if self.text.contains("\r\n") { "\r\n" } else { "\n" }
    }

    pub fn has_comment_in(&self, range: Range<usize>) -> bool {
        let first = self.comments.partition_point(|comment| comment.start < range.start);
        self.comments.get(first).is_some_and(|comment| comment.start < range.end)
    }

    /// The lines of some code, with the comments right above and beside it, and without the last line end. `None` if it
    /// shares a line with other code.
    pub fn whole_lines(&self, code: Range<usize>) -> Option<Range<usize>> {
        let mut start = self.start_of_line(code.start)?;
        while let Some(above) = self.text[..start].strip_suffix('\n')
            && let Some(comment) = self.comment_ending_at(above.trim_end_matches('\r').len())
            && let Some(earlier) = self.start_of_line(comment.start)
        {
            start = earlier;
        }
        Some(start..self.end_of_line(code.end)?)
    }

    /// `None` if there is code before `at`.
    fn start_of_line(&self, mut at: usize) -> Option<usize> {
        while let Some(comment) = self.comment_ending_at(at) {
            at = comment.start;
        }
        let before = self.text.get(..at)?.trim_end_matches(BLANKS);
        if before.is_empty() || before.ends_with('\n') { Some(before.len()) } else { None }
    }

    /// `None` if there is code after `at`.
    pub fn end_of_line(&self, mut at: usize) -> Option<usize> {
        loop {
            let rest = self.text.get(at..)?.trim_start_matches(BLANKS);
            at = self.text.len() - rest.len();
            match self.comments.binary_search_by_key(&at, |comment| comment.start) {
                Ok(found) => at = self.comments[found].end,
                Err(_) if rest.is_empty() || rest.starts_with(['\r', '\n']) => return Some(at),
                Err(_) => return None,
            }
        }
    }

    /// Blanks may stand between the two.
    fn comment_ending_at(&self, at: usize) -> Option<&Range<usize>> {
        let last = self.comments[..self.comments.partition_point(|comment| comment.end <= at)].last()?;
        if self.text.get(last.end..at)?.trim_start_matches(BLANKS).is_empty() { Some(last) } else { None }
    }

    /// As `terraform fmt` has it: the comments that end neighbouring lines start in one column.
    pub fn aligned(&self) -> String {
        let text = &self.text;
        let mut trailing = Vec::new();
        for comment in self.comments.iter().filter(|comment| !text[comment.start..].starts_with("/*")) {
            let line_start = text[..comment.start].rfind('\n').map_or(0, |end| end + 1);
            let code = text[line_start..comment.start].trim_end_matches(BLANKS);
            if !code.is_empty() {
                trailing.push((line_start..line_start + code.len(), comment));
            }
        }

        let mut splices = Vec::new();
        let width = |code: &Range<usize>| text[code.clone()].chars().count();
        for run in trailing.chunk_by(|(_, comment), (next, _)| matches!(&text[comment.end..next.start], "\n" | "\r\n"))
        {
            let widest = run.iter().map(|(code, _)| width(code)).max().unwrap_or_default();
            for (code, comment) in run {
                let gap = " ".repeat(widest - width(code) + 1);
                splices.push(Splice { range: code.end..comment.start, parts: vec![Part::Text(gap)] });
            }
        }
        splice::apply(text, splices.iter().collect())
    }
}
