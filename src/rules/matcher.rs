//! Follows a path, name by name, through the patterns of all the rules of one type.
//!
//! After `task`, the patterns `task`, `task.depends_on` and `**.tags` can still match, and `trigger` cannot. Following a
//! name tries each pattern that is left, so each thread remembers where it led. The next time costs two look-ups.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use foldhash::HashMap;

use super::pattern::PatternSegment;
use super::rule::Rule;
use super::wildcard::{letters, matches};
use crate::value::Value;

/// A thread's cache is emptied at about this size, as the keys of maps are data and have no limit.
const MAX_CACHE_BYTES: usize = 2 << 20;
/// What an item of the cache takes besides its name or its prefixes.
const ITEM_BYTES: usize = 64;

static NEXT_ID: AtomicU64 = AtomicU64::new(0);

thread_local! {
    static CACHE: RefCell<MatchCache> = RefCell::default();
}

#[derive(Default)]
struct MatchCache {
    /// By the id of their matcher and their prefixes. Most names lead to the same few states.
    states: HashMap<(u64, Vec<MatchedPrefix>), Arc<MatchState>>,
    /// By the id of a state and a name.
    next: HashMap<u64, HashMap<Box<str>, Arc<MatchState>>>,
    bytes: usize,
}

pub(super) struct PathMatcher {
    id: u64,
    /// In the order in which they were given.
    pub rules: Vec<Arc<Rule>>,
    /// Every `path` of every rule, in order of precedence.
    paths: Vec<RulePath>,
}

struct RulePath {
    /// An index into the matcher's rules.
    rule: usize,
    segments: Arc<[PatternSegment]>,
}

/// The names so far match this many segments of one of the matcher's paths.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct MatchedPrefix {
    path: usize,
    segments: usize,
}

/// What the names so far have matched. A rule is an index into the matcher's rules.
pub(super) struct MatchState {
    id: u64,
    /// Sorted.
    prefixes: Vec<MatchedPrefix>,
    /// The rules whose path matches in full, in order of precedence.
    pub rules: Vec<usize>,
    /// The first rule with a `shape` whose path matches here or may match below.
    pub shaped_rule: Option<usize>,
}

impl MatchState {
    /// Whether no rule can match here or below.
    pub fn is_exhausted(&self) -> bool {
        self.prefixes.is_empty()
    }
}

impl PathMatcher {
    /// Each rule comes with the number of wildcards by which it names the resource.
    pub fn new(rules: &[(&Arc<Rule>, usize)]) -> Self {
        let mut ranked = Vec::new();
        for (number, (rule, looseness)) in rules.iter().enumerate() {
            for path in &rule.paths {
                let is_everywhere = rule.entry.address.is_none();
                let looseness = looseness + path.looseness;
                let rank = (rule.is_fallback(), rule.citation.layer, is_everywhere, looseness, Reverse(number));
                ranked.push((rank, RulePath { rule: number, segments: Arc::clone(&path.segments) }));
            }
        }
        ranked.sort_unstable_by_key(|(rank, _)| *rank);
        Self {
            id: new_id(),
            rules: rules.iter().map(|(rule, _)| Arc::clone(rule)).collect(),
            paths: ranked.into_iter().map(|(_, path)| path).collect(),
        }
    }

    /// The state at the top of a resource, with the wanted rules.
    pub fn start(&self, is_wanted: impl Fn(&Rule) -> bool) -> Arc<MatchState> {
        Arc::new(self.new_state(self.starts(|rule| rule.entry.shape.is_none() && is_wanted(rule))))
    }

    pub fn field(&self, from: &Arc<MatchState>, name: &str) -> Arc<MatchState> {
        if from.is_exhausted() {
            return Arc::clone(from);
        }
        CACHE.with_borrow_mut(|cache| {
            if let Some(known) = cache.next.get(&from.id).and_then(|by_name| by_name.get(name)) {
                return Arc::clone(known);
            }
            if cache.bytes > MAX_CACHE_BYTES {
                *cache = MatchCache::default();
            }
            let prefixes = self.follow(from, name);
            let state = if prefixes == from.prefixes { Arc::clone(from) } else { self.shared_state(cache, prefixes) };
            cache.next.entry(from.id).or_default().insert(name.into(), Arc::clone(&state));
            cache.bytes += ITEM_BYTES + name.len();
            state
        })
    }

    /// Enters a document, where the paths start of the rules whose `shape` every one of its `sides` has.
    pub fn document(&self, from: &Arc<MatchState>, sides: &[&Value]) -> Arc<MatchState> {
        let is_in_all = |path: &String| sides.iter().all(|side| !side.at(path).is_missing());
        let mut prefixes = self.starts(|rule| rule.entry.shape.as_ref().is_some_and(|it| it.0.iter().all(is_in_all)));
        if prefixes.is_empty() {
            return Arc::clone(from);
        }
        prefixes.extend(&from.prefixes);
        CACHE.with_borrow_mut(|cache| self.shared_state(cache, prefixes))
    }

    fn starts(&self, is_wanted: impl Fn(&Rule) -> bool) -> Vec<MatchedPrefix> {
        let wanted = (0..self.paths.len()).filter(|path| is_wanted(&self.rules[self.paths[*path].rule]));
        wanted.map(|path| MatchedPrefix { path, segments: 0 }).collect()
    }

    fn follow(&self, from: &MatchState, name: &str) -> Vec<MatchedPrefix> {
        let lacking = !letters(name);
        let mut prefixes = Vec::with_capacity(from.prefixes.len());
        for &MatchedPrefix { path, segments } in &from.prefixes {
            for (at, segment) in self.paths[path].segments.iter().enumerate().skip(segments) {
                let PatternSegment::Name(pattern, needed) = segment else {
                    // `**` takes this name and stays open. It may also take none, so the next segment is tried too.
                    prefixes.push(MatchedPrefix { path, segments: at });
                    continue;
                };
                if needed & lacking == 0 && matches(pattern, name) {
                    prefixes.push(MatchedPrefix { path, segments: at + 1 });
                }
                break;
            }
        }
        prefixes
    }

    fn shared_state(&self, cache: &mut MatchCache, mut prefixes: Vec<MatchedPrefix>) -> Arc<MatchState> {
        prefixes.sort_unstable();
        prefixes.dedup();
        let state = cache.states.entry((self.id, prefixes)).or_insert_with_key(|(_, prefixes)| {
            cache.bytes += ITEM_BYTES + 2 * size_of_val(&prefixes[..]);
            Arc::new(self.new_state(prefixes.clone()))
        });
        Arc::clone(state)
    }

    fn new_state(&self, prefixes: Vec<MatchedPrefix>) -> MatchState {
        let mut rules = Vec::new();
        for prefix in &prefixes {
            let RulePath { rule, segments } = &self.paths[prefix.path];
            let is_whole =
                segments[prefix.segments..].iter().all(|segment| matches!(segment, PatternSegment::AnyNames));
            if is_whole && rules.last() != Some(rule) {
                rules.push(*rule);
            }
        }
        let mut in_reach = prefixes.iter().map(|prefix| self.paths[prefix.path].rule);
        let shaped_rule = in_reach.find(|rule| self.rules[*rule].entry.shape.is_some());
        MatchState { id: new_id(), prefixes, rules, shaped_rule }
    }
}

fn new_id() -> u64 {
    NEXT_ID.fetch_add(1, Ordering::Relaxed)
}
