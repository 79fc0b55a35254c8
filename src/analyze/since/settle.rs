//! Lets a value that was unknown be what it has since become.
//!
//! `[{id = ?, port = 22}, {id = "a"}]` held against `[{id = "a"}, {id = "b", port = 22}]` gets `id = "b"`.

use foldhash::HashMap;

use crate::value::{self, Kind, Value};

/// Elements tried for each one that holds an unknown value, as a set moves them once they are known.
const MAX_CANDIDATES: usize = 256;

/// Whether `later` is what `earlier` could turn out to be.
pub(super) fn admits(earlier: &Value, later: &Value) -> bool {
    match &earlier.kind {
        Kind::Unknown => true,
        _ if !earlier.holds_unknown => earlier.equals(later),
        Kind::List(elements) => {
            elements.len() == later.elements().len() && elements.iter().zip(later.elements()).all(|(a, b)| admits(a, b))
        }
        _ => later.is_object() && value::union(earlier, later).all(|(_, a, b)| admits(a, b)),
    }
}

/// Puts in the place of each unknown value what `later` has there.
pub(super) fn fill<'a>(earlier: &mut Value<'a>, later: &Value<'a>) {
    if earlier.is_unknown() {
        *earlier = later.clone();
    } else if earlier.holds_unknown {
        let mut partners = partners(earlier.elements(), later.elements()).into_iter();
        earlier.update_children(|name, child| match name {
            Some(name) => fill(child, later.field(name)),
            None if let Some(at) = partners.next().flatten() => fill(child, later.element(at)),
            None => {}
        });
    }
}

/// For each earlier element that holds an unknown value, the later one that it has become.
fn partners(earlier: &[Value], later: &[Value]) -> Vec<Option<usize>> {
    let is_in_place = earlier.len() == later.len() && earlier.iter().zip(later).all(|(a, b)| admits(a, b));
    if is_in_place {
        return (0..later.len()).map(Some).collect();
    }
    let mut known: HashMap<u64, usize> = HashMap::default();
    for element in earlier.iter().filter(|it| !it.holds_unknown) {
        *known.entry(element.hash).or_default() += 1;
    }
    let mut was_known = |hash| known.get_mut(&hash).filter(|left| **left > 0).map(|left| *left -= 1).is_some();
    // Taken from the end, which is cheap.
    let mut free: Vec<_> = (0..later.len()).filter(|at| !was_known(later[*at].hash)).collect();
    free.reverse();
    let mut partners = vec![None; earlier.len()];
    for (at, element) in earlier.iter().enumerate().filter(|(_, element)| element.holds_unknown) {
        let mut tried = (0..free.len()).rev().take(MAX_CANDIDATES);
        partners[at] = tried.find(|slot| admits(element, &later[free[*slot]])).map(|slot| free.remove(slot));
    }
    // What is left differs in a known value too, which the diff will find.
    let left = partners.iter_mut().zip(earlier).filter(|(partner, element)| partner.is_none() && element.holds_unknown);
    for (partner, _) in left {
        *partner = free.pop();
    }
    partners
}

/// Makes what is still unknown a value that equals only its like, as the diff takes no two unknowns for the same.
pub(super) fn pin(value: &mut Value) {
    if value.is_unknown() {
        value.kind = Kind::Bare("?".to_owned());
        value.refresh();
    } else if value.holds_unknown {
        value.update_children(|_, child| pin(child));
    }
}
