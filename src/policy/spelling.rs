//! Two spellings of one value: `"2m"` and `"120s"`, `"2Gi"` and `"2048Mi"`. Whether the API takes them for one is for
//! a rule to say. All arithmetic is exact, and a number too large for it equals nothing.

use crate::rules::CONVENTIONS;
use crate::rules::Equivalence::{
    self, Case, DnsName, Duration, Empty, FinalNewline, Float32, Number, Quantity, Quotes, Single, SwitchedOff, Trim,
    Unset, Whitespace,
};
use crate::value::{self, Kind, Value};

/// The decimal places that an amount keeps.
const SCALE: u32 = 12;
/// A longer text is not read as a number.
const MAX_NUMBER_BYTES: usize = 100;

const GO_UNITS: [(&str, i128); 8] = [
    ("ns", 1),
    ("us", 1_000),
    ("µs", 1_000),
    ("μs", 1_000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("h", 3_600 * SECOND),
];
// Months and years have no fixed length.
const ISO_DAYS: [(&str, i128); 2] = [("W", 604_800 * SECOND), ("D", 86_400 * SECOND)];
const ISO_TIMES: [(&str, i128); 3] = [("H", 3_600 * SECOND), ("M", 60 * SECOND), ("S", SECOND)];
const SECOND: i128 = 1_000_000_000;

/// Where several hold, the first is reported.
pub(crate) const SPELLINGS: [Equivalence; 10] =
    [Number, Duration, Quantity, Float32, Case, DnsName, FinalNewline, Whitespace, Trim, Quotes];

/// What all spellings of one value have in common.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    Amount(i128),
    Text(String),
}

/// Each way in which two different values are the same: `Empty`, `SwitchedOff`, then in the order of [`SPELLINGS`].
pub(crate) fn spellings<'v>(before: &'v Value, after: &'v Value) -> impl Iterator<Item = Equivalence> + use<'v> {
    // Two different whole numbers are not the same in any way.
    let is_whole = |value: &Value| matches!(value.kind, Kind::Number(value::Number::Small(_)));
    let are_whole = is_whole(before) && is_whole(after);
    let differs = !are_whole && !before.equals(after);
    // `true` and `"true"` differ in type alone, and only a number may. Comparing the letters first saves copying texts.
    let may_be_same_text = before.as_str().zip(after.as_str()).is_some_and(|(a, b)| letters(a).eq(letters(b)));
    let is_same = move |kind: &Equivalence| {
        let is_comparable = may_be_same_text || matches!(kind, Number | Duration | Quantity | Float32);
        differs && is_comparable && meaning(*kind, before).is_some_and(|old| Some(old) == meaning(*kind, after))
    };
    let empty = if differs && before.is_empty() && after.is_empty() { Some(Empty) } else { None };
    let is_off = (before.is_empty() && is_switched_off(after)) || (after.is_empty() && is_switched_off(before));
    let off = if is_off { Some(SwitchedOff) } else { None };
    empty.into_iter().chain(off).chain(SPELLINGS.into_iter().filter(is_same))
}

/// A block with a switch, all of whose switches are off, or a list of such blocks.
pub(super) fn is_switched_off(value: &Value) -> bool {
    if value.holds_sensitive || value.holds_unknown || !value.has_children() {
        return false;
    }
    if value.is_list() {
        return value.elements().iter().all(|block| block.is_object() && is_switched_off(block));
    }
    let is_on = |(name, field): &value::Field| match field.kind {
        Kind::Bool(flag) if CONVENTIONS.switches.iter().any(|switch| switch == name) => Some(flag),
        Kind::Bool(flag) if CONVENTIONS.inverse_switches.iter().any(|switch| switch == name) => Some(!flag),
        _ => None,
    };
    value.fields().iter().filter_map(is_on).reduce(|a, b| a || b) == Some(false)
}

fn letters(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase())
}

pub(crate) fn meaning(kind: Equivalence, value: &Value) -> Option<Meaning> {
    // A secret in another spelling is another secret.
    if value.sensitive {
        return None;
    }
    let text = value.scalar_text()?;
    Some(match kind {
        Number => Meaning::Amount(signed(&text, |text| scaled(text, 0))?),
        Duration => Meaning::Amount(signed(&text, duration)?),
        Quantity => Meaning::Amount(signed(&text, quantity)?),
        // The length tells the Kelvin sign from a `K`.
        Case => Meaning::Text(format!("{} {}", text.len(), text.to_lowercase())),
        DnsName => Meaning::Text(dns_name(&text)?.to_ascii_lowercase()),
        FinalNewline => Meaning::Text(without_final_newline(&text).to_owned()),
        Whitespace => Meaning::Text(text.lines().flat_map(|line| [unindented(line), "\n"]).collect()),
        Trim => Meaning::Text(text.trim().to_owned()),
        Quotes => Meaning::Text(without_quotes(&text).to_owned()),
        Float32 if matches!(value.kind, Kind::Number(_)) => {
            Meaning::Amount(text.parse::<f32>().ok().filter(|float| float.is_normal())?.to_bits().into())
        }
        Empty | Single | Float32 | SwitchedOff | Unset => return None,
    })
}

/// Which of two numbers, durations or quantities is larger. `None` unless both are of one of these kinds.
pub(crate) fn compare_amounts(a: &Value, b: &Value) -> Option<std::cmp::Ordering> {
    let (a, b) = (a.scalar_text()?, b.scalar_text()?);
    let readers: [fn(&str) -> Option<i128>; 4] = [|text| scaled(text, 0), duration, period, quantity];
    readers.into_iter().find_map(|read| Some(signed(&a, read)?.cmp(&signed(&b, read)?)))
}

/// `P1Y6M` or `7d`. Near enough to tell which is longer, but not that two are equal.
fn period(text: &str) -> Option<i128> {
    const DAY: i128 = 86_400 * SECOND;
    const UNITS: [(&str, i128); 4] = [("Y", 365 * DAY), ("M", 30 * DAY), ("W", 7 * DAY), ("D", DAY)];
    match text.strip_prefix('P') {
        Some(rest) => sum(rest, &UNITS),
        None if text.is_empty() => None,
        None => sum(text, &[("y", 365 * DAY), ("w", 7 * DAY), ("d", DAY), ("h", DAY / 24)]),
    }
}

/// A line without its indentation and its line end.
pub(crate) fn unindented(line: &str) -> &str {
    line.trim_start_matches([' ', '\t']).trim_end_matches(['\r', '\n'])
}

fn without_final_newline(text: &str) -> &str {
    text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text)
}

/// The two quotes of `"a" "b"` are no pair.
fn without_quotes(text: &str) -> &str {
    let inside = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.filter(|inside| !inside.contains('"')).unwrap_or(text)
}

fn dns_name(text: &str) -> Option<&str> {
    let name = text.strip_suffix('.').unwrap_or(text);
    let is_label =
        |label: &str| !label.is_empty() && label.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_*".contains(&it));
    if name.contains('.') && name.split('.').all(is_label) { Some(name) } else { None }
}

fn signed(text: &str, read: fn(&str) -> Option<i128>) -> Option<i128> {
    if let Some(rest) = text.strip_prefix('-') {
        Some(-read(rest)?)
    } else {
        read(text.strip_prefix('+').unwrap_or(text))
    }
}

/// A decimal, which may have an exponent, times ten to the `power`. `010` may be octal, so it is none.
fn scaled(text: &str, power: i32) -> Option<i128> {
    if text.len() > MAX_NUMBER_BYTES || !text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    if (whole.len() > 1 && whole.starts_with('0')) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let power = i64::from(SCALE) + i64::from(power) + i64::from(exponent.parse::<i32>().ok()?) - fraction.len() as i64;
    let (digits, factor) = (digits.parse::<i128>().ok()?, 10_i128.checked_pow(power.unsigned_abs().try_into().ok()?)?);
    if power >= 0 {
        return digits.checked_mul(factor);
    }
    if digits % factor == 0 { Some(digits / factor) } else { None }
}

fn duration(text: &str) -> Option<i128> {
    match text.strip_prefix('P').map(|rest| rest.split_once('T').unwrap_or((rest, ""))) {
        Some(("", "")) => None,
        Some((days, times)) => sum(days, &ISO_DAYS)?.checked_add(sum(times, &ISO_TIMES)?),
        None if text == "0" => Some(0),
        None if text.is_empty() => None,
        None => sum(text, &GO_UNITS),
    }
}

/// `1h30m`.
fn sum(mut text: &str, units: &[(&str, i128)]) -> Option<i128> {
    let is_digit = |c: char| c.is_ascii_digit() || c == '.';
    let mut total: i128 = 0;
    while !text.is_empty() {
        let (number, rest) = text.split_at(text.find(|c| !is_digit(c))?);
        let (unit, rest) = rest.split_at(rest.find(is_digit).unwrap_or(rest.len()));
        let (_, size) = units.iter().find(|(name, _)| *name == unit)?;
        total = total.checked_add(scaled(number, 0)?.checked_mul(*size)?)?;
        text = rest;
    }
    Some(total)
}

/// As Kubernetes writes one.
fn quantity(text: &str) -> Option<i128> {
    for (unit, power) in ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].into_iter().zip(1..) {
        if let Some(number) = text.strip_suffix(unit) {
            return scaled(number, 0)?.checked_mul(1024_i128.pow(power));
        }
    }
    let units = [('n', -9), ('u', -6), ('m', -3), ('k', 3), ('M', 6), ('G', 9), ('T', 12), ('P', 15), ('E', 18)];
    let (number, power) =
        units.iter().find_map(|(unit, power)| Some((text.strip_suffix(*unit)?, *power))).unwrap_or((text, 0));
    scaled(number, power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_are_compared_exactly() {
        let rows: [(&str, &str, &[Equivalence]); 26] = [
            ("a ", " a", &[Trim]),
            ("\"a b\"", "a b", &[Quotes]),
            ("\"a\" \"b\"", "a\" \"b", &[]),
            ("0.9", "0.8999999761581421", &[]),
            ("1.0", "1", &[Number, Quantity]),
            ("1e3", "1000", &[Number, Quantity]),
            ("010", "10", &[]),
            ("1.10", "1.1.0", &[]),
            ("0.1", "0.10000000000000000001", &[]),
            ("1e99999", "1e99998", &[]),
            ("-1", "1", &[]),
            ("1h30m", "5400s", &[Duration]),
            ("PT2M", "PT120S", &[Duration]),
            ("P1D", "24h0m0s", &[Duration]),
            ("P1M", "P30D", &[]),
            ("P1M", "PT1M", &[]),
            ("PT2M", "PT121S", &[]),
            ("2Gi", "2048Mi", &[Quantity]),
            ("500m", "0.5", &[Quantity]),
            ("2G", "2Gi", &[]),
            ("1m", "1M", &[Case]),
            ("a.Example.net", "a.example.net.", &[DnsName]),
            ("The end", "The end.", &[]),
            ("a\n", "a", &[FinalNewline, Whitespace, Trim]),
            ("<a>\r\n\t<b/>\r\n", "<a>\n  <b/>", &[Whitespace]),
            ("a b\nc", "a  b\nc", &[]),
        ];
        for (before, after, expected) in rows {
            let [old, new] = [before, after].map(|text| Value::new(Kind::String(text.into())));
            assert_eq!(spellings(&old, &new).collect::<Vec<_>>(), expected, "{before:?} and {after:?}");
        }
    }
}
