//! The ways in which a copy of a secret may be written.

/// A secret as it is, and as JSON, JSON within JSON, an address and single-quoted YAML spell it.
pub(super) fn spellings(secret: &str) -> Vec<String> {
    let escaped = |text: &str| {
        let quoted = serde_json::Value::from(text).to_string();
        let plain = quoted[1..quoted.len() - 1].to_owned();
        // Terraform's `jsonencode` escapes these as well.
        [plain.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026"), plain]
    };
    let mut all = vec![secret.to_owned()];
    if secret.contains(|c: char| c.is_control() || "\"\\<>&'{".contains(c)) {
        let once = escaped(secret);
        all.push(once[1].replace("${", "$${").replace("%{", "%%{"));
        all.push(secret.replace('\'', "''"));
        all.extend(once.iter().flat_map(|text| escaped(text)));
        all.extend(once);
    }
    all
}
