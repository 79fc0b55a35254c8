//! The strings that a plan was given in its variables.
//!
//! They matter most when a file of variables does not parse, as Terraform then quotes it. So this is no parser: it
//! reads HCL or JSON line by line, and gives up the strings of any text.

use super::assignments::quoted;

/// The input variables of the command that planned.
#[derive(Clone, Default)]
pub(crate) struct Variables {
    /// The name and value of each `-var` and `TF_VAR_` variable.
    pub values: Vec<(String, String)>,
    /// The text of each file of variables.
    pub files: Vec<String>,
}

/// One string or unquoted word, as it is written.
#[derive(Debug, PartialEq)]
pub(super) struct Literal<'t> {
    pub variable: &'t str,
    /// The nearest name before it, which in a map is its key.
    pub key: &'t str,
    pub text: &'t str,
}

pub(super) fn literals(text: &str) -> Vec<Literal<'_>> {
    let top = usize::from(text.trim_start().starts_with('{'));
    let mut reader = LiteralReader { top, ..LiteralReader::default() };
    for line in text.lines().map(str::trim) {
        match reader.heredoc {
            Some(end) if line == end => reader.heredoc = None,
            Some(_) => reader.add(line),
            None => reader.read(line),
        }
    }
    reader.literals
}

#[derive(Default)]
struct LiteralReader<'t> {
    /// The depth at which variables are named: 1 in JSON.
    top: usize,
    /// Brackets that are open.
    depth: usize,
    /// The word that ends the heredoc that is open.
    heredoc: Option<&'t str>,
    variable: &'t str,
    key: &'t str,
    literals: Vec<Literal<'t>>,
}

impl<'t> LiteralReader<'t> {
    fn read(&mut self, mut rest: &'t str) {
        while let Some(first) = rest.chars().next() {
            if first == '#' || rest.starts_with("//") {
                return;
            }
            if let Some(end) = rest.strip_prefix("<<") {
                self.heredoc = Some(end.trim_start_matches('-'));
                return;
            }
            match first {
                '{' | '[' | '(' => self.depth += 1,
                '}' | ']' | ')' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if is_punctuation(first) {
                rest = &rest[first.len_utf8()..];
                continue;
            }
            let (text, after) = split_literal(rest);
            if after.trim_start().starts_with(['=', ':']) {
                self.key = text;
                self.variable = if self.depth <= self.top { text } else { self.variable };
            } else {
                self.add(text);
            }
            rest = after;
        }
    }

    fn add(&mut self, text: &'t str) {
        self.literals.push(Literal { variable: self.variable, key: self.key, text });
    }
}

fn is_punctuation(c: char) -> bool {
    c.is_whitespace() || "{}[]()=:,".contains(c)
}

/// The string or the word that `text` starts with, and what follows it. A string that is not closed ends with its line.
fn split_literal(text: &str) -> (&str, &str) {
    match quoted(text) {
        Some(inside) => {
            (&text[inside.clone()], text[inside.end..].trim_start_matches('\\').get(1..).unwrap_or_default())
        }
        None => text.split_at(text.find(|c| is_punctuation(c) || c == '"').unwrap_or(text.len())),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_gives_up_its_strings_even_if_it_does_not_parse() {
        for (file, wanted) in [
            ("a = \"x y\" # no\nb = { k = \"z\", l = [1] }\n", "a.a=x y|b.k=z|b.l=1"),
            ("{\"a\": \"x\\\"y\", \"b\": {\"k\": \"z\"}}", "a.a=x\\\"y|b.k=z"),
            ("a = \"not closed\nb = bare\nc = \"x\" stray\n", "a.a=not closed|b.b=bare|c.c=x|c.c=stray"),
            ("a = <<-EOT\n  one # 1\n  EOT\nb = <<EOT\ntwo", "a.a=one # 1|b.b=two"),
        ] {
            let literals = super::literals(file);
            let found: Vec<_> = literals.iter().map(|it| format!("{}.{}={}", it.variable, it.key, it.text)).collect();
            assert_eq!(found.join("|"), wanted);
        }
    }
}
