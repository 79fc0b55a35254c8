//! Numbers as exact decimals: `1.0` is `1.00`, and no digit is ever rounded away.

use std::fmt;
use std::hash::{Hash, Hasher};

/// No float64 has more significant digits.
const MAX_FLOAT_DIGITS: usize = 767;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Number {
    /// Every whole number that fits, however it was spelled.
    Small(i64),
    Other(Box<Decimal>),
}

/// `digits` times ten to the `exponent`, with no zero at either end of `digits`.
#[derive(Clone, Debug, Eq)]
pub(crate) struct Decimal {
    digits: String,
    exponent: i64,
    spelling: String,
}

impl PartialEq for Decimal {
    fn eq(&self, other: &Self) -> bool {
        (&self.digits, self.exponent) == (&other.digits, other.exponent)
    }
}

impl Hash for Decimal {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.digits, self.exponent).hash(hasher);
    }
}

impl Number {
    /// Takes a number as JSON spells it.
    pub fn parse(spelling: &str) -> Self {
        let other = |digits, exponent| Self::Other(Box::new(Decimal { digits, exponent, spelling: spelling.into() }));
        let (mantissa, exponent) = spelling.split_once(['e', 'E']).unwrap_or((spelling, "0"));
        let Ok(exponent) = exponent.parse::<i32>() else { return other(spelling.to_owned(), 0) };
        let (sign, mantissa) = mantissa.strip_prefix('-').map_or(("", mantissa), |rest| ("-", rest));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = format!("{whole}{fraction}");
        let trailing_zeros = all.len() - all.trim_end_matches('0').len();
        let exponent = i64::from(exponent) - fraction.len() as i64 + trailing_zeros as i64;
        let digits = match all.trim_matches('0') {
            "" => return Self::Small(0),
            digits => format!("{sign}{digits}"),
        };
        let small = || digits.parse::<i64>().ok()?.checked_mul(10_i64.checked_pow(exponent.try_into().ok()?)?);
        small().map_or_else(|| other(digits, exponent), Self::Small)
    }

    /// Equal only to the same spelling, for a reader that may tell `300` from `300.0`.
    pub fn as_spelled(spelling: &str) -> Self {
        Self::Other(Box::new(Decimal { digits: spelling.into(), exponent: 0, spelling: spelling.into() }))
    }

    /// The nearest float64, unless this is a whole number.
    pub fn fraction(&self) -> Option<f64> {
        match self {
            Self::Other(decimal) if decimal.exponent < 0 => decimal.spelling.parse().ok(),
            _ => None,
        }
    }

    /// Two fractions that are one float64, one of them its shortest spelling: `33.3` and `33.299999999999997`.
    pub fn is_same_float(&self, other: &Self) -> bool {
        let Some(float) = self.fraction().filter(|float| float.is_finite() && other.fraction() == Some(*float)) else {
            return false;
        };
        // The longer one must be that float's own digits, and not merely round to it.
        let is_its_digits = |number: &Self| {
            let Self::Other(decimal) = number else { return false };
            let places = decimal.digits.trim_start_matches('-').len().saturating_sub(1).min(MAX_FLOAT_DIGITS);
            *number == Self::parse(&format!("{float:.places$e}"))
        };
        let shortest = Self::parse(&format!("{float:e}"));
        [(self, other), (other, self)]
            .iter()
            .any(|(short, long)| **short == shortest && (*long == *short || is_its_digits(long)))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Small(number) => number.fmt(to),
            Self::Other(decimal) => decimal.spelling.fmt(to),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Number;

    #[test]
    fn numbers_compare_exactly() {
        for (a, b, equal, same_float) in [
            ("1.0", "1.00", true, false),
            ("1e3", "1000", true, false),
            ("-0", "0.0", true, false),
            ("0.50", "5e-1", true, true),
            ("-1.5", "1.5", false, false),
            ("33.3", "33.299999999999997", false, true),
            ("33.3", "33.31", false, false),
            ("0.1", "0.10000000000000000001", false, false),
            ("9007199254740992", "9007199254740993", false, false),
            ("9007199254740992", "9007199254740992.5", false, false),
            ("1e30", "1000000000000000000000000000001", false, false),
            ("0.12345678901234567890121", "0.12345678901234567890122", false, false),
            ("1e-999", "2e-999", false, false),
            ("1e99999999999", "1e99999999998", false, false),
        ] {
            let (x, y) = (Number::parse(a), Number::parse(b));
            assert_eq!((x == y, x.is_same_float(&y)), (equal, same_float), "{a} and {b}");
        }
    }
}
