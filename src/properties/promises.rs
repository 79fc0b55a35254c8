//! Properties of single strings: copies of secrets, edits to words, and changes that look alike once masked.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use super::{FORMATS, RULES, render};
use crate::{Format, Input, Report};

/// One update for each triple of before, after and marks.
fn sift(changes: &[[Json; 3]]) -> Report {
    let entries = changes.iter().enumerate().map(|(at, [before, after, marks])| {
        let change = json!({"actions": ["update"], "before": before, "after": after, "before_sensitive": marks, "after_sensitive": marks});
        json!({"address": format!("acme_thing.r{at}"), "type": "acme_thing", "name": "r", "change": change})
    });
    let plan = json!({"format_version": "1.2", "resource_changes": entries.collect::<Vec<_>>()}).to_string();
    RULES.with(|rules| crate::sift(&Input::read("plan", plan.as_bytes()).unwrap(), &rules[0]).unwrap())
}

fn base64(text: &str, last_two: &str) -> String {
    let alphabet: Vec<_> = ('A'..='Z').chain('a'..='z').chain('0'..='9').chain(last_two.chars()).collect();
    let group = |bytes: &[u8]| {
        let bits = (0..3).fold(0, |bits, at| bits << 8 | usize::from(*bytes.get(at).unwrap_or(&0)));
        (0..4).map(|at| if at > bytes.len() { '=' } else { alphabet[bits >> (18 - 6 * at) & 63] }).collect::<String>()
    };
    text.as_bytes().chunks(3).map(group).collect()
}

fn encode(text: &str, encoding: u8) -> String {
    let each = |spell: &dyn Fn(char) -> String| {
        text.chars().map(|c| if c.is_ascii_alphanumeric() { c.into() } else { spell(c) }).collect()
    };
    match encoding {
        0 => each(&|c| c.to_string().bytes().map(|byte| format!("%{byte:02X}")).collect()),
        1 => each(&|c| c.to_string().bytes().map(|byte| format!("%{byte:02x}")).collect()),
        2 => each(&|c| c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()),
        3 => json!(text).to_string().replace('/', "\\/"),
        4 => base64(text, "+/"),
        5 => base64(text, "-_"),
        _ => text.to_owned(),
    }
}

/// Pieces from which text is made that often parses as YAML or JSON. `@` stands for a word.
const LINES: [&str; 12] = [
    "@: @\n",
    "@:\n  @: @\n",
    "# @ @\n",
    "@: @ #@\n",
    "@: \"@ @\"\n",
    "@:\n  - @\n",
    "@: |\n  @\n  @\n",
    "@: [@, @]\n",
    "@ @:\n  @(@)\n",
    "--- # @\n",
    "@: &@ @\n",
    "@: {\"@\": \"@\"}\n",
];

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_secret_copied_in_any_encoding_is_in_no_format(
        tail in "[ -~é😀]{0,8}",
        around in ["[a-z:/ ]{0,5}", "[a-z:/ ]{0,5}"],
        encodings in [0..8_u8, 0..8_u8],
        is_key: bool,
    ) {
        let secret = format!("Zq9vXk27Lm4Rt8{tail}!");
        let spell = |secret: &str| encodings.iter().fold(format!("{}{secret}{}", around[0], around[1]), |text, encoding| encode(&text, *encoding));
        let (copy, other) = (spell(&secret), spell(&secret.replace("Xk27Lm", "000000")));
        // The part of the copy that spells the middle of the secret.
        let start = copy.bytes().zip(other.bytes()).take_while(|(a, b)| a == b).count();
        let trace = &copy[start..start + 6];
        let after = if is_key { json!({"tokens": [{&copy: 1}]}) } else { json!({"url": copy}) };
        let report = sift(&[[json!({"pw": "old"}), json!({"pw": secret}), json!({"pw": true})], [json!({}), after, json!({})]]);
        for text in FORMATS.map(|format| render(&report, format)) {
            prop_assert!(!text.contains(trace), "{trace} in {text}");
        }
    }

    #[test]
    fn an_edit_to_any_word_of_an_unruled_string_is_real_and_printed(
        lines in proptest::collection::vec(proptest::sample::select(&LINES[..]), 1..6),
        edited: proptest::sample::Index,
        name in proptest::sample::select(&["text", "settings_json", "definition", "policy", "user_data"][..]),
    ) {
        let template = lines.concat();
        let edited = edited.index(template.matches('@').count());
        let fill = |edited: Option<usize>| -> String {
            let word = |at: usize| if Some(at) == edited { "fresh".to_owned() } else { format!("w{at}") };
            template.split_inclusive('@').enumerate().map(|(at, piece)| piece.replace('@', &word(at))).collect()
        };
        let report = sift(&[[json!({name: fill(None)}), json!({name: fill(Some(edited))}), json!({})]]);
        prop_assert_eq!(report.summary().real, 1);
        for text in FORMATS[..4].iter().map(|format| render(&report, *format)) {
            prop_assert!(text.contains("fresh"), "{text}");
        }
    }

    #[test]
    fn masked_changes_are_grouped_only_if_their_true_values_are_the_same(
        secrets in ["[ab]", "[ab]", "[ab]", "[ab]"],
        template in proptest::sample::select(&["@", "x @ y", "a\n@\nb", "{\"k\":\"@\"}"][..]),
        is_marked: bool,
    ) {
        prop_assume!(secrets[0] != secrets[1] && secrets[2] != secrets[3]);
        let side = |secret: &str| json!({"value": template.replace('@', &format!("Zq9vXk27-{secret}"))});
        let change = |at: usize| [side(&secrets[at]), side(&secrets[at + 1]), json!({"value": is_marked})];
        let holder = [json!({"pw": "Zq9vXk27-a"}), json!({"pw": "Zq9vXk27-b"}), json!({"pw": true})];
        let text = render(&sift(&[change(0), change(2), holder]), Format::Text);
        prop_assert_eq!(text.contains("same change"), secrets[..2] == secrets[2..], "{}", text);
    }
}
