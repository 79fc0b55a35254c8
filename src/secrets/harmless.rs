//! Tells what is plainly no secret from what may be one.
//!
//! One sensitive variable marks a whole document such as `{"engine": "postgres", "password": "..."}`. If every leaf
//! were masked wherever else it stands, `family = "postgres16"` would print as `"(sensitive)16"` and cost a reviewer a
//! real change. When unsure, a leaf is a secret.

use std::net::{IpAddr, SocketAddr};

/// Found anywhere in a key, in any case.
const SECRET_STEMS: [&str; 17] = [
    "secret",
    "passw",
    "passph",
    "passco",
    "token",
    "credential",
    "apikey",
    "private",
    "accesskey",
    "signature",
    "cookie",
    "bearer",
    "webhook",
    "license",
    "licence",
    "connectionstring",
    "mnemonic",
];
/// Only as a whole word of a key.
const SECRET_WORDS: [&str; 20] = [
    "pass",
    "pw",
    "pwd",
    "key",
    "keys",
    "auth",
    "authorization",
    "pin",
    "psk",
    "salt",
    "pepper",
    "seed",
    "dsn",
    "sas",
    "otp",
    "jwt",
    "creds",
    "hmac",
    "phrase",
    "community",
];
/// Under these, a word may end in digits, as `postgres16` does.
const VERSION_WORDS: [&str; 10] =
    ["version", "runtime", "engine", "family", "image", "tag", "type", "class", "region", "location"];
const MAX_WORD: usize = 20;

/// The words of `db_password`, `dbPassword` or `DB-PASSWORD`.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).flat_map(|piece| {
        let words = piece.as_bytes().chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase()));
        words.filter_map(|word| str::from_utf8(word).ok())
    })
}

fn has_word(key: &str, list: &[&str]) -> bool {
    words(key).any(|word| {
        list.iter().any(|listed| word.trim_end_matches(|c: char| c.is_ascii_digit()).eq_ignore_ascii_case(listed))
    })
}

fn has_secret_stem(text: &str) -> bool {
    let letters = words(text).collect::<String>().to_ascii_lowercase();
    SECRET_STEMS.iter().any(|stem| letters.contains(stem))
}

pub(crate) fn is_secret_like(key: &str) -> bool {
    has_secret_stem(key) || has_word(key, &SECRET_WORDS)
}

/// Whether a part of it looks generated. An id such as `sg-0a1b2c3d` does not count.
pub(crate) fn is_token_like(text: &str) -> bool {
    let is_id = |(kind, hex): (&str, &str)| {
        is_word(kind) && matches!(hex.len(), 8 | 17) && hex.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let is_generated = |piece: &str| {
        let changes = piece.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).count();
        piece.len() >= 12
            && (changes > 3 || words(piece).any(|word| word.len() > MAX_WORD) || words(piece).count() > piece.len() / 4)
    };
    !text.split_once('-').is_some_and(is_id) && text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_generated)
}

/// A CIDR, address, host, version, region, IAM action or ordinary word. `key` is the name that it stands under.
pub(super) fn is_harmless(text: &str, key: &str) -> bool {
    let is_variable_name =
        text.contains('_') && text.split('_').all(|part| is_word(part) && part == part.to_uppercase());
    is_ip(text) || is_action(text) || is_variable_name || (!has_secret_stem(text) && is_plain(text, key))
}

/// With or without a prefix length or a port.
pub(crate) fn is_ip(text: &str) -> bool {
    let address =
        text.split_once('/').filter(|(_, bits)| bits.parse::<u8>().is_ok()).map_or(text, |(address, _)| address);
    address.parse::<IpAddr>().is_ok() || text.parse::<SocketAddr>().is_ok()
}

/// With or without a scheme and a port, but with no user and no path.
pub(crate) fn is_host(text: &str) -> bool {
    let host = text.split_once("://").map_or(text, |(_, rest)| rest.trim_end_matches('/'));
    let host = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(host, _)| host);
    let is_label = |label: &str| {
        (1..64).contains(&label.len())
            && label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'*'))
    };
    // One label of random letters may be a token with a suffix.
    host.rsplit_once('.').is_some_and(|(name, top)| is_word(top) && (name.contains('.') || !is_token_like(name)))
        && host.split('.').all(is_label)
}

/// `kms:Decrypt` or `s3:*`.
fn is_action(text: &str) -> bool {
    text.split_once(':').is_some_and(|(service, action)| {
        let is_service = service.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        let is_verb = action.starts_with(|c: char| c.is_ascii_uppercase() || c == '*');
        let is_camel_case =
            action.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'*') && words(action).all(is_word);
        is_service && is_verb && is_camel_case
    })
}

/// Words and short numbers: `production`, `eu-west-1`, `2012-10-17`, `python3.12`, `/var/log`.
fn is_plain(text: &str, key: &str) -> bool {
    let may_end_in_digits = has_word(key, &VERSION_WORDS) || text.contains('.') && !text.contains(char::is_uppercase);
    let is_piece = |piece: &str| {
        let stem = piece.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_number = piece.trim_end_matches(char::is_alphabetic).parse::<u16>().is_ok() && piece.len() <= 5;
        is_number
            || (stem.bytes().all(|byte| byte.is_ascii_alphabetic())
                && words(stem).all(is_word)
                && !is_token_like(stem)
                && (stem == piece || (may_end_in_digits && piece.len() - stem.len() <= 2)))
    };
    let pieces = || text.split(['-', '_', '.', '/']).filter(|piece| !piece.is_empty());
    // A longer run of words may be a passphrase, and one of numbers a card or a code.
    let is_code = text.bytes().filter(u8::is_ascii_digit).count() > 8 && !text.contains('.');
    is_host(text) || (pieces().count() <= 4 && !is_code && pieces().all(is_piece))
}

/// Words in lower case, joined by underscores, as the name of an attribute is.
pub(super) fn is_ordinary(text: &str) -> bool {
    text.split('_').all(is_word) && !text.contains(char::is_uppercase)
}

/// Letters in one case, or with a capital, that can be pronounced.
fn is_word(word: &str) -> bool {
    let rest = word.get(1..).unwrap_or_default();
    let is_one_case =
        rest.bytes().all(|byte| byte.is_ascii_lowercase()) || word.bytes().all(|byte| byte.is_ascii_uppercase());
    let consonants = word.split(|c: char| "aeiouyAEIOUY".contains(c)).map(str::len).max().unwrap_or_default();
    word.len() <= MAX_WORD && word.starts_with(|c: char| c.is_ascii_alphabetic()) && is_one_case && consonants <= 4
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_plainly_no_secret_is_harmless() {
        for text in [
            "0.0.0.0/0",
            "2001:db8::/32",
            "10.0.0.1:5432",
            "db.internal",
            "https://shop.example.com",
            "python3.12",
            "2012-10-17",
            "shop.c9akciq32xyz.eu-west-1.rds.amazonaws.com",
            "eu-west-1",
            "kms:Decrypt",
            "secretsmanager:GetSecretValue",
            "production",
            "IfNotPresent",
            "DB_PASSWORD",
            "shop_app",
            "/var/log/app",
        ] {
            assert!(is_harmless(text, "value"), "{text}");
        }
        for text in [
            "hunter22",
            "Summer2024",
            "xkqzjwvbnm",
            "a3f9c2e1d4b7a8c6",
            "SECRET-old-db-pw",
            "my-password",
            "p@ss/word",
            "admin:hunter2",
            "https://u:p@example.com",
            "https://example.com/T0/B0/x9Y",
            "correct horse battery",
            "12345678",
            "4111-1111-1111-1111",
            "hvs.a3f9c2e1d4b7a8c6",
            "a3f9c2e1d4b7a8c6.token",
            "aBcDeFgHiJkLmNoP",
        ] {
            assert!(!is_harmless(text, "value"), "{text}");
        }
        assert!(is_harmless("postgres16", "family") && !is_harmless("postgres16", "value"));
    }

    #[test]
    fn keys_are_read_in_any_case() {
        assert!(["db_password", "apiKey", "API-TOKEN", "rootPw", "pass2"].into_iter().all(is_secret_like));
        assert!(!["engine", "monkey", "passthrough", "author"].into_iter().any(is_secret_like));
    }
}
