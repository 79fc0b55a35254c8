//! Addresses, whose instance keys may hold dots, brackets and quotes.

use std::borrow::Cow;

use serde::Deserialize;

/// The address of a resource, a module or an instance of one, unmasked. The root module's is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(transparent)]
pub(crate) struct Address<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'a> Address<'a> {
    pub fn new(text: &'a str) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn owned(&self) -> Address<'static> {
        Address(self.0.to_string().into())
    }

    /// Splits `module.a["x.y"].b.c[0]` into `module.a`, `["x.y"]`, `.b.c` and `[0]`.
    pub fn pieces(&self) -> impl Iterator<Item = &str> {
        let mut rest = self.as_str();
        std::iter::from_fn(move || {
            let length = if rest.starts_with('[') { key_length(rest) } else { rest.find('[').unwrap_or(rest.len()) };
            let (piece, tail) = rest.split_at(length);
            rest = tail;
            if piece.is_empty() { None } else { Some(piece) }
        })
    }

    /// As it is written inside `module`, which holds it.
    pub(crate) fn within(&self, module: &Address) -> &str {
        self.as_str().get(module.join("").as_str().len()..).unwrap_or_default()
    }

    /// The address as `configuration` has it.
    pub fn without_keys(&self) -> Address<'static> {
        Address(self.pieces().filter(|piece| !piece.starts_with('[')).collect::<String>().into())
    }

    /// Its instance keys alone, those of its modules included.
    pub fn keys(&self) -> String {
        self.pieces().filter(|piece| piece.starts_with('[')).collect()
    }

    /// The module instance that this resource is in.
    pub fn module(&self) -> Address<'static> {
        let resource = self.without_last_key();
        let head = resource.0.rsplitn(3, '.').nth(2).unwrap_or_default();
        let is_data = |rest: &&str| !rest.ends_with("module");
        let head = if head == "data" { "" } else { head.strip_suffix(".data").filter(is_data).unwrap_or(head) };
        Address::new(head).owned()
    }

    /// The key of this instance, brackets included.
    pub fn key(&self) -> Option<&str> {
        self.pieces().last().filter(|piece| piece.starts_with('['))
    }

    /// The resource or module call that this is an instance of.
    pub fn without_last_key(&self) -> Address<'_> {
        Address::new(&self.0[..self.0.len() - self.key().map_or(0, str::len)])
    }

    /// The module instance that calls this one.
    pub fn caller(&self) -> Address<'static> {
        let call = self.without_last_key();
        let (head, _name) = call.0.rsplit_once('.').unwrap_or_default();
        Address::new(head.strip_suffix(".module").unwrap_or_default()).owned()
    }

    /// This module instance and those around it, innermost first and without the root.
    pub fn with_callers(&self) -> impl Iterator<Item = Address<'static>> + use<> {
        std::iter::successors(Some(self.owned()), |module| Some(module.caller())).take_while(|module| !module.is_root())
    }

    /// The address of something in this module.
    pub fn join(&self, local: &str) -> Address<'static> {
        Address(if self.is_root() { local.to_owned() } else { format!("{}.{local}", self.0) }.into())
    }
}

fn key_length(text: &str) -> usize {
    let (mut quoted, mut escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => quoted = !quoted,
            b']' if !quoted => return at + 1,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_may_look_like_addresses() {
        let address = Address::new(r#"module.site["a\"].b[\"c"].terraform_data.node["x[0]"]"#);
        assert_eq!(address.without_keys().as_str(), "module.site.terraform_data.node");
        assert_eq!(address.key(), Some(r#"["x[0]"]"#));
        assert_eq!(Address::new(r#"module.a["x"].module.b["y.z"]"#).caller().as_str(), r#"module.a["x"]"#);
        assert!(Address::new("module.a").caller().is_root());
        assert_eq!(address.module().as_str(), r#"module.site["a\"].b[\"c"]"#);
        let modules =
            ["a.b", "data.a.b", "module.data.a.b[0]", "module.m.data.a.b"].map(|it| Address::new(it).module());
        assert_eq!(modules, ["", "", "module.data", "module.m"].map(Address::new));
    }
}
