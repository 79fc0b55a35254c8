//! Applies a diff to `before`, without looking at `after`, and then asks the folds to explain what still differs.

use serde_json::{Value as Json, json};

use crate::policy::Reason;
use crate::present::mask::{Masked, Shown};
use crate::present::report::{Change, Edit, Element, Fold, Item, ShownDiff};
use crate::rewrite::Alignment;

pub const UNKNOWN: &str = "<unknown>";
const SOME_SECRET: &str = "<a secret>";

pub fn apply(diff: &ShownDiff, alignments: &[Alignment], before: &Json) -> Json {
    Replay(alignments).fields(before, &diff.fields.changes(), &[])
}

struct Replay<'d>(&'d [Alignment]);

impl Replay<'_> {
    fn fields(&self, before: &Json, changes: &[(Masked, Change)], path: &[Json]) -> Json {
        let mut names: Vec<_> = before
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .chain(changes.iter().map(|(name, _)| name.to_string()))
            .collect();
        names.sort();
        names.dedup();
        let field = |name: &String| {
            let change = changes.iter().find(|(changed, _)| **changed == **name).map(|(_, change)| change);
            (name.clone(), self.value(&before[name], change, &[path, &[json!(name)]].concat()))
        };
        names.iter().map(field).collect()
    }

    fn value(&self, before: &Json, change: Option<&Change>, path: &[Json]) -> Json {
        match change.map(|change| &change.edit) {
            None if before.is_object() => self.fields(before, &[], path),
            None if before.is_array() => self.elements(before, &[], path),
            None | Some(Edit::Mark { .. }) => before.clone(),
            Some(Edit::Fields { fields, .. }) => self.fields(before, fields, path),
            Some(Edit::Elements(elements)) => self.elements(before, &elements.items, path),
            Some(Edit::Add(after)) => {
                assert!(before.is_null(), "added over {before}");
                json_of(after)
            }
            Some(Edit::Remove(old)) => checked(before, &json_of(old), Json::Null),
            Some(Edit::Update { before: old, after }) => checked(before, &json_of(old), json_of(after)),
            Some(Edit::Lines(lines)) => checked(before, &json!(*lines.whole.0[0]), json!(*lines.whole.0[1])),
            Some(Edit::Document { .. } | Edit::Expected(_)) => unreachable!("no documents are generated"),
        }
    }

    /// Also checks that every element on either side is accounted for exactly once.
    fn elements(&self, before: &Json, items: &[Item], path: &[Json]) -> Json {
        let before = before.as_array().unwrap();
        let listed: Vec<&Element> = items
            .iter()
            .filter_map(|item| if let Item::Changed(element) = item { Some(&**element) } else { None })
            .collect();
        let unlisted: Vec<_> =
            (0..before.len()).filter(|i| listed.iter().all(|element| element.pairing.0.before() != Some(*i))).collect();
        assert_eq!(
            unlisted.len() + listed.iter().filter(|element| element.pairing.0.before().is_some()).count(),
            before.len()
        );
        if !items.is_empty() {
            let count = |item: &Item| match item {
                Item::Changed(_) => 0,
                Item::Context(_) => 1,
                Item::Hidden { count, .. } => *count,
            };
            assert_eq!(items.iter().map(count).sum::<usize>(), unlisted.len());
        }

        let reorder = self.0.iter().find(|alignment| alignment.before_path == path);
        let mut sources: Vec<Option<(Option<usize>, Option<&Change>)>> =
            vec![None; unlisted.len() + listed.iter().filter(|element| element.pairing.0.after().is_some()).count()];
        for element in &listed {
            match element.pairing.0.after() {
                Some(j) => assert!(sources[j].replace((element.pairing.0.before(), element.change.as_ref())).is_none()),
                None => drop(self.value(&before[element.pairing.0.before().unwrap()], element.change.as_ref(), path)),
            }
        }
        for i in unlisted {
            let folded = reorder.map(|reorder| reorder.pairs.iter().find(|pair| pair.0 == i).unwrap().1);
            let j = folded.unwrap_or_else(|| sources.iter().position(Option::is_none).unwrap());
            assert!(sources[j].replace((Some(i), None)).is_none());
        }
        let has_moved =
            |i: usize| listed.iter().any(|element| element.pairing.0.before() == Some(i) && element.moved.is_some());
        let stayers = sources.iter().flatten().filter_map(|(i, _)| *i).filter(|i| !has_moved(*i));
        assert!(reorder.is_some() || stayers.is_sorted(), "a move is neither shown nor folded");

        let element = |(i, change): (Option<usize>, _)| {
            self.value(i.map_or(&Json::Null, |i| &before[i]), change, &[path, &[json!(i)]].concat())
        };
        sources.into_iter().map(|source| element(source.unwrap())).collect()
    }
}

fn checked(before: &Json, printed: &Json, after: Json) -> Json {
    assert!(explain(printed, before, &mut Vec::new(), &[]), "{before} is printed as {printed}");
    after
}

fn json_of(shown: &Shown) -> Json {
    match shown {
        Shown::Null | Shown::Varies { .. } => Json::Null,
        Shown::Unknown | Shown::Awaited { .. } => json!(UNKNOWN),
        Shown::Aside(value) => json_of(value),
        Shown::Sensitive(_) | Shown::Copy(_) => json!(SOME_SECRET),
        Shown::Bool(flag) => json!(flag),
        Shown::Number(digits) => digits.parse().unwrap(),
        Shown::Bare(text) | Shown::Text(text) | Shown::Json { text, .. } => json!(**text),
        Shown::List { elements, .. } => elements.iter().map(json_of).collect(),
        Shown::Object { fields, .. } => fields.iter().map(|(name, field)| (name.to_string(), json_of(field))).collect(),
    }
}

/// Whether each difference uses up one fold at its path whose reason is true of it.
pub fn explain(applied: &Json, after: &Json, folds: &mut Vec<&Fold>, names: &[&str]) -> bool {
    match (applied, after) {
        _ if applied == after || applied == SOME_SECRET => true,
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| explain(a, b, folds, names))
        }
        (Json::Object(a), Json::Object(b)) => {
            let mut keys = a.keys().chain(b.keys().filter(|name| !a.contains_key(*name)));
            keys.all(|name| explain(&applied[name], &after[name], folds, &[names, &[name]].concat()))
        }
        _ => {
            let is_zero = |value: &Json| [json!(""), json!(0), json!(false), json!([]), json!({})].contains(value);
            let is_true = |fold: &Fold| match fold.excuse.reason() {
                Reason::Computed => after == UNKNOWN,
                Reason::ZeroForNull => (is_zero(applied) && after.is_null()) || (applied.is_null() && is_zero(after)),
                _ => false,
            };
            folds
                .iter()
                .position(|fold| {
                    fold.path.names().iter().map(|name| name.as_str()).eq(names.iter().copied()) && is_true(fold)
                })
                .map(|at| folds.remove(at))
                .is_some()
        }
    }
}
