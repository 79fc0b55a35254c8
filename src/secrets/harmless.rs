//! Tells what is plainly no secret from what may be one.
//!
//! One sensitive variable marks a whole document such as `{"engine": "postgres", "password": "..."}`. If every leaf
//! were masked wherever else it stands, `family = "postgres16"` would print as `"(sensitive)16"` and cost a reviewer a
//! real change. When unsure, a leaf is a secret.

use std::net::{IpAddr, SocketAddr};

use super::vocabulary::{VOCABULARY, is_listed};

const MAX_WORD: usize = 20;
/// A longer key may be a value in disguise.
const MAX_KEY: usize = 40;
const MAX_STORED: usize = 120;

/// The words of `db_password`, `dbPassword` or `DB-PASSWORD`.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).flat_map(|piece| {
        let words = piece.as_bytes().chunk_by(|a, b| !(a.is_ascii_lowercase() && b.is_ascii_uppercase()));
        words.filter_map(|word| str::from_utf8(word).ok())
    })
}

pub(super) fn without_last_digits(word: &str) -> &str {
    word.trim_end_matches(|c: char| c.is_ascii_digit())
}

fn count_digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

fn has_word(key: &str, list: &[String]) -> bool {
    words(key).any(|word| is_listed(list, without_last_digits(word)))
}

fn has_secret_stem(text: &str) -> bool {
    let letters = words(text).collect::<String>().to_ascii_lowercase();
    VOCABULARY.marked.stems.iter().any(|stem| letters.contains(stem))
}

pub(crate) fn is_secret_like(key: &str) -> bool {
    has_secret_stem(key) || has_word(key, &VOCABULARY.marked.words)
}

/// Whether a key inside a secret map or document may be printed. `ancestors` are the keys above it in that secret.
/// Below a key such as `apiKeys`, the keys may be the secrets.
pub(crate) fn may_name_key(key: &str, ancestors: &[&str]) -> bool {
    let is_ordinary_words = key.len() <= MAX_KEY && count_digits(key) <= 2 && is_name(key);
    let is_hex = |word: &str| word.len() >= 8 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_token =
        words(key).any(is_hex) || VOCABULARY.shapes.token_prefixes.iter().any(|prefix| key.starts_with(prefix));
    is_ordinary_words && !is_token && !ancestors.iter().any(|ancestor| is_secret_like(ancestor))
}

/// Whether a part of it looks generated. An id such as `sg-0a1b2c3d` does not count.
pub(crate) fn is_token_like(text: &str) -> bool {
    let is_generated = |piece: &str| {
        let runs = piece.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).count();
        runs > 3 || words(piece).any(|word| word.len() > MAX_WORD) || words(piece).count() > piece.len() / 4
    };
    let mut pieces = text.split(|c: char| !c.is_ascii_alphanumeric());
    !is_id(text) && pieces.any(|piece| piece.len() >= 12 && is_generated(piece))
}

fn is_id(text: &str) -> bool {
    let Some((kind, hex)) = text.split_once('-') else { return false };
    is_word(kind) && VOCABULARY.marked.id_lengths.contains(&hex.len()) && hex.bytes().all(|it| it.is_ascii_hexdigit())
}

/// Whether it reads as something that a person has named: `db-password`, `var.region`, `prod/k8s/apiKey`, `main.tf`.
pub(super) fn is_name(text: &str) -> bool {
    let pieces: Vec<_> = text.split(['-', '_', '.', '/', ':']).filter(|piece| !piece.is_empty()).collect();
    let max_digits = if pieces.len() == 1 { 1 } else { 8 };
    let mixed_pieces = pieces.iter().filter(|piece| (1..piece.len()).contains(&count_digits(piece)));
    count_digits(text) <= max_digits
        && mixed_pieces.count() <= 2
        && pieces.iter().all(|piece| is_piece_of_name(piece))
        && text.split(['.', '/', ':']).all(keeps_its_case)
}

/// `s3`, `2024`, `https`, `oauth2` or `existingSecret`.
fn is_piece_of_name(piece: &str) -> bool {
    if !piece.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return false;
    }
    let letters = without_last_digits(piece);
    let is_abbreviation = letters.len() <= 5 && letters.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_words =
        count_digits(letters) == 0 && words(letters).all(is_word) && words(letters).count() * 3 <= piece.len();
    piece.len() <= 3 || (count_digits(piece) <= 4 && (is_abbreviation || is_words))
}

/// A name does not join a word in capitals to one in lower case. An abbreviation such as `API` may stand anywhere.
fn keeps_its_case(text: &str) -> bool {
    let is_in_capitals = |word: &str| word.len() >= 5 && word.bytes().all(|byte| byte.is_ascii_uppercase());
    !(text.contains(char::is_lowercase) && text.split(['-', '_']).any(is_in_capitals))
}

/// A CIDR, address, host, version, region, permission or ordinary word. `key` is the name that it stands under.
pub(super) fn is_harmless(text: &str, key: &str) -> bool {
    let is_variable_name = text.contains('_') && !text.contains(char::is_lowercase) && text.split('_').all(is_word);
    is_ip(text) || is_permission(text) || is_variable_name || (is_plain(text, key) && !has_secret_stem(text))
}

/// Whether an unmarked text may be written to a file that is committed. Beside what is harmless, that is a short amount,
/// a date, and a path or an ARN made of harmless pieces and account numbers.
pub(crate) fn may_store(text: &str, key: &str) -> bool {
    // `token_ttl` is no token, but `auth` and `pin` may be what they say.
    if words(key).last().is_some_and(is_secret_like) {
        return false;
    }
    let is_amount = count_digits(text) <= 7
        && text.len() <= 10
        && text.starts_with(|c: char| c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_digit() || ".hmsKMGTi".contains(c));
    let is_date = matches!(text.as_bytes(), [b'1' | b'2', _, _, _, b'-', _, _, b'-', ..])
        && text.chars().all(|c| c.is_ascii_digit() || "-:+.TZ ".contains(c));
    let is_piece = |piece: &str| (piece.len() == 12 && count_digits(piece) == 12) || is_harmless(piece, key);
    let is_place = ["arn:", "http", "/", "projects/"].iter().any(|start| text.starts_with(start))
        && text.strip_prefix("https:").or(text.strip_prefix("http:")).unwrap_or(text).split([':', '/']).all(is_piece);
    text.len() <= MAX_STORED
        && !text.contains('\n')
        && (is_harmless(text.trim(), key) || is_amount || is_date || is_place)
}

/// With or without a prefix length or a port.
pub(crate) fn is_ip(text: &str) -> bool {
    let address = match text.split_once('/') {
        Some((address, bits)) if bits.parse::<u8>().is_ok() => address,
        _ => text,
    };
    address.parse::<IpAddr>().is_ok() || text.parse::<SocketAddr>().is_ok()
}

/// With or without a scheme and a port, but with no user and no path.
pub(crate) fn is_host(text: &str) -> bool {
    let authority = text.split_once("://").map_or(text, |(_, rest)| rest.trim_end_matches('/'));
    let host = match authority.rsplit_once(':') {
        Some((host, port)) if port.parse::<u16>().is_ok() => host,
        _ => authority,
    };
    let Some((name, top)) = host.rsplit_once('.') else { return false };
    let is_label = |label: &str| {
        (1..64).contains(&label.len())
            && label.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'*'))
    };
    // One label of random letters may be a token with a suffix.
    is_word(top) && host.split('.').all(is_label) && (name.contains('.') || !is_token_like(name))
}

/// A service and a verb: `kms:Decrypt`, `s3:*`.
fn is_permission(text: &str) -> bool {
    let Some((service, verb)) = text.split_once(':') else { return false };
    service.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && verb.starts_with(|c: char| c.is_ascii_uppercase() || c == '*')
        && verb.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'*')
        && words(verb).all(is_word)
}

/// Words and short numbers: `production`, `eu-west-1`, `2012-10-17`, `python3.12`, `/var/log`.
fn is_plain(text: &str, key: &str) -> bool {
    let is_dotted = text.contains('.');
    let may_end_in_digits =
        (is_dotted && !text.contains(char::is_uppercase)) || has_word(key, &VOCABULARY.marked.version_words);
    let max_digits = if may_end_in_digits { 2 } else { 0 };
    let is_number =
        |piece: &str| piece.len() <= 5 && piece.trim_end_matches(char::is_alphabetic).parse::<u16>().is_ok();
    let is_words = |piece: &str| {
        let letters = without_last_digits(piece);
        piece.len() - letters.len() <= max_digits
            && letters.bytes().all(|byte| byte.is_ascii_alphabetic())
            && words(letters).all(is_word)
            && !is_token_like(letters)
    };
    let pieces = || text.split(['-', '_', '.', '/']).filter(|piece| !piece.is_empty());
    // A longer run of words may be a passphrase, and one of numbers a card or a code.
    let is_too_long = pieces().nth(4).is_some() || (count_digits(text) > 8 && !is_dotted);
    is_host(text) || (!is_too_long && pieces().all(|piece| is_number(piece) || is_words(piece)))
}

/// Words in lower case, joined by underscores, as the name of an attribute is.
pub(crate) fn is_ordinary(text: &str) -> bool {
    text.split('_').all(is_word) && !text.contains(char::is_uppercase)
}

/// Letters in one case, or with a capital, that can be pronounced.
fn is_word(word: &str) -> bool {
    if word.len() > MAX_WORD || !word.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return false;
    }
    let is_one_case = word.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
        || word.bytes().all(|byte| byte.is_ascii_uppercase());
    is_one_case && word.split(|c: char| "aeiouyAEIOUY".contains(c)).all(|consonants| consonants.len() <= 4)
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
