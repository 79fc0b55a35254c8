//! Values as a rule spells them. TOML has no null, so a null field is left out, and a null element is `{}`.

use super::json::load;
use super::number::Number;
use super::raw::RawText;
use super::tree::{Kind, Value, union};

impl Value<'_> {
    /// One that is too deep to load is unknown, which no value equals.
    pub fn from_toml(literal: &toml::Value) -> Value<'static> {
        let json = serde_json::to_string(literal).ok();
        load(json.as_deref().map(RawText), None, None).map_or_else(|| Value::new(Kind::Unknown), Value::into_owned)
    }

    /// `None` if TOML cannot say it exactly, or it is missing.
    pub fn to_toml(&self) -> Option<toml::Value> {
        let literal = match &self.kind {
            Kind::Bool(flag) => toml::Value::from(*flag),
            Kind::String(text) => toml::Value::from(text.as_ref()),
            Kind::Number(number) => {
                let text = number.to_string();
                text.parse::<i64>().map(toml::Value::from).or(text.parse::<f64>().map(toml::Value::from)).ok()?
            }
            Kind::List(elements) => {
                let spell = |it: &Value| if it.is_null() { Some(toml::Table::new().into()) } else { it.to_toml() };
                toml::Value::Array(elements.iter().map(spell).collect::<Option<_>>()?)
            }
            Kind::Object(fields) => {
                let set = fields.iter().filter(|(_, field)| !field.is_missing());
                toml::Value::Table(
                    set.map(|(name, it)| Some((name.to_string(), it.to_toml()?))).collect::<Option<_>>()?,
                )
            }
            Kind::Absent | Kind::Null | Kind::Unknown | Kind::Bare(_) => return None,
        };
        if self.has_children() || self.is_literal(&Value::from_toml(&literal)) { Some(literal) } else { None }
    }

    /// Whether a rule's `literal` stands for this value. None stands for a secret.
    pub fn is_literal(&self, literal: &Value) -> bool {
        match (&self.kind, &literal.kind) {
            _ if self.sensitive => false,
            (Kind::Null | Kind::Absent, _) => literal.is_missing(),
            (Kind::List(own), Kind::List(spelled)) => {
                let is_same = |(own, spelled): (&Value, &Value)| {
                    own.is_literal(spelled) || (own.is_null() && spelled.is_object() && spelled.is_empty())
                };
                own.len() == spelled.len() && own.iter().zip(spelled).all(is_same)
            }
            (Kind::Object(_), Kind::Object(_)) => union(self, literal).all(|(_, own, spelled)| own.is_literal(spelled)),
            // A document keeps its numbers as they are spelled.
            (Kind::Number(own), Kind::Number(spelled)) => Number::parse(&own.to_string()) == *spelled,
            _ => self.equals(literal),
        }
    }
}
