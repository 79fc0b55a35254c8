//! The `Link` header of RFC 8288, by which a forge names its next page.

use regex_lite::Regex;

const QUOTED: &str = r#""(?:\\.|[^"\\])*""#;

pub fn next(header: &str) -> Option<&str> {
    let link = Regex::new(&format!(r#"<([^>]*)>((?:{QUOTED}|[^",<])*)"#)).ok()?;
    let parameter = Regex::new(&format!(r";\s*([^=;\s]+)\s*=\s*({QUOTED}|[^;\s]*)")).ok()?;
    for (_, [url, parameters]) in link.captures_iter(header).map(|found| found.extract()) {
        let mut parameters = parameter.captures_iter(parameters).map(|found| found.extract().1);
        // Only the first `rel` counts, and it may name several relations.
        let [_, relations] = parameters.find(|[name, _]| name.eq_ignore_ascii_case("rel")).unwrap_or_default();
        if relations.trim_matches('"').split(' ').any(|relation| relation.eq_ignore_ascii_case("next")) {
            return Some(url);
        }
    }
    None
}
