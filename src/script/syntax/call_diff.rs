//! Finds the calls of one version of a file among those of the next.
//!
//! This is a patience diff over calls. Those that are surely the same are paired first. They split the rest into gaps,
//! and each gap is then matched on its own, where less likeness is enough. A call that could be either of two others
//! is paired with neither, since a wrong pair would send an edit to the wrong line.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

/// Calls are compared by this many of their entries.
const MOST_ENTRIES: usize = 16;
/// Looking for rivals is quadratic. When more calls than this have changed, the file was reformatted and not reordered.
const MOST_RIVALS: usize = 500;

/// Hashes of a call's tokens, so that layout and comments do not count.
#[derive(Clone, Debug)]
pub struct Fingerprint {
    /// All of it.
    pub whole: u64,
    /// Its name, what it is assigned to or called on, and its first argument.
    head: u64,
    name: u64,
    arguments: u64,
    /// The variable that it is assigned to, or else its name.
    variable: u64,
    /// Its first few arguments or table entries, each on its own.
    entries: Vec<u64>,
}

/// The word before a call, which tells it from others that are alike.
#[derive(Clone, Copy, Hash)]
pub enum Subject<'a> {
    None,
    /// `a` in `local a = square{}`.
    Variable(&'a str),
    /// `a` in `a:with{}` or `a.pop()`.
    Receiver(&'a str),
}

impl Fingerprint {
    /// That of a call whose arguments are not known yet.
    pub fn new(name: &str, subject: Subject<'_>, first_word: Option<&str>) -> Self {
        let head = FxBuildHasher.hash_one((name, subject, first_word));
        let name = FxBuildHasher.hash_one(name);
        let variable = if matches!(subject, Subject::Variable(_)) { FxBuildHasher.hash_one(subject) } else { name };
        Self { whole: head, head, name, arguments: head, variable, entries: Vec::new() }
    }

    /// Takes the hashes of its arguments, or of its table's entries.
    pub fn set_entries(&mut self, mut entries: Vec<u64>) {
        if !entries.is_empty() {
            self.arguments = FxBuildHasher.hash_one(&entries);
            self.whole = FxBuildHasher.hash_one((self.head, self.arguments));
            entries.truncate(MOST_ENTRIES);
            self.entries = entries;
        }
    }

    /// How many entries two calls of one function have in common.
    fn likeness(&self, other: &Self) -> usize {
        self.entries.iter().filter(|entry| self.name == other.name && other.entries.contains(entry)).count()
    }
}

/// Indices of calls that are not paired yet, and that lie between the same two pairs in both versions.
#[derive(Default)]
struct Gap {
    old: Vec<usize>,
    new: Vec<usize>,
}

/// The indices of one call in the old version and in the new.
type Pair = (usize, usize);

/// For each `old` call, the index of the `new` call that it certainly is.
pub fn match_calls(old: &[Fingerprint], new: &[Fingerprint]) -> Vec<Option<usize>> {
    let versions = Versions { old, new };
    let mut new_of_old = vec![None; old.len()];
    let mut old_of_new = vec![None; new.len()];
    let mut gaps = vec![Gap { old: (0..old.len()).collect(), new: (0..new.len()).collect() }];
    while let Some(gap) = gaps.pop() {
        let pairs = versions.surest_pairs(&gap);
        if pairs.is_empty() {
            continue;
        }
        for (old, new) in pairs {
            new_of_old[old] = Some(new);
            old_of_new[new] = Some(old);
        }
        let mut smaller: FxHashMap<_, Gap> = FxHashMap::default();
        for (neighbours, run) in unpaired_runs(&gap.old, |old| new_of_old[old].map(|_| old)) {
            smaller.entry(neighbours).or_default().old = run;
        }
        for (neighbours, run) in unpaired_runs(&gap.new, |new| old_of_new[new]) {
            smaller.entry(neighbours).or_default().new = run;
        }
        gaps.extend(smaller.into_values().filter(|gap| !gap.old.is_empty() && !gap.new.is_empty()));
    }
    for old in versions.doubted(&new_of_old, &old_of_new) {
        new_of_old[old] = None;
    }
    new_of_old
}

/// Each run of `calls` that are in no pair, with the pairs before and after it. `pair_of` names a call's pair.
fn unpaired_runs(calls: &[usize], pair_of: impl Fn(usize) -> Option<usize>) -> Vec<([Option<usize>; 2], Vec<usize>)> {
    let mut runs = Vec::new();
    let mut before = None;
    let mut run = Vec::new();
    for &call in calls {
        match pair_of(call) {
            None => run.push(call),
            after => {
                if !run.is_empty() {
                    runs.push(([before, after], std::mem::take(&mut run)));
                }
                before = after;
            }
        }
    }
    runs.push(([before, None], run));
    runs
}

struct Versions<'a> {
    old: &'a [Fingerprint],
    new: &'a [Fingerprint],
}

impl Versions<'_> {
    /// The old calls that were paired with a changed call by their place, though another changed call is more alike.
    /// That happens when calls are moved and edited in one save.
    fn doubted(&self, new_of_old: &[Option<usize>], old_of_new: &[Option<usize>]) -> Vec<usize> {
        let differ = |old: usize, new: usize| self.old[old].whole != self.new[new].whole;
        let olds: Vec<usize> =
            (0..self.old.len()).filter(|&old| new_of_old[old].is_none_or(|new| differ(old, new))).collect();
        let news: Vec<usize> =
            (0..self.new.len()).filter(|&new| old_of_new[new].is_none_or(|old| differ(old, new))).collect();
        if olds.len().min(news.len()) > MOST_RIVALS {
            return Vec::new();
        }
        let likeness = |old: usize, new: usize| self.old[old].likeness(&self.new[new]);
        let has_rival = |old: usize, new: usize| {
            let own = likeness(old, new);
            news.iter().any(|&other| likeness(old, other) > own) || olds.iter().any(|&other| likeness(other, new) > own)
        };
        olds.iter().copied().filter(|&old| new_of_old[old].is_some_and(|new| has_rival(old, new))).collect()
    }

    /// The pairs that the surest test finds in a gap.
    fn surest_pairs(&self, gap: &Gap) -> Vec<Pair> {
        let in_order = || gap.old.iter().copied().zip(gap.new.iter().copied());
        let has_same_names =
            gap.old.len() == gap.new.len() && in_order().all(|(old, new)| self.old[old].name == self.new[new].name);
        let unchanged_or_moved = || {
            if !has_same_names {
                return self.alike(gap, |call| call.whole, 1);
            }
            let (mut pairs, changed): (Vec<Pair>, Vec<Pair>) =
                in_order().partition(|&(old, new)| self.old[old].whole == self.new[new].whole);
            let (old, new) = changed.into_iter().unzip();
            pairs.extend(self.alike(&Gap { old, new }, |call| call.whole, 1));
            pairs
        };
        let tests: [&dyn Fn() -> Vec<Pair>; 7] = [
            &unchanged_or_moved,
            &|| self.alike(gap, |call| call.whole, usize::MAX),
            &|| self.alike(gap, |call| call.head, 1),
            &|| in_order().filter(|_| has_same_names).collect(),
            &|| self.alike(gap, |call| call.name, 1),
            &|| self.alike(gap, |call| call.variable, 1),
            &|| self.alike(gap, |call| call.arguments, 1),
        ];
        tests.into_iter().map(|test| test()).find(|pairs| !pairs.is_empty()).unwrap_or_default()
    }

    /// Pairs, in order, the calls that have the same `key`, where both versions have equally many and at most `most`.
    fn alike(&self, gap: &Gap, key: fn(&Fingerprint) -> u64, most: usize) -> Vec<Pair> {
        let mut groups: FxHashMap<u64, Gap> = FxHashMap::default();
        for &old in &gap.old {
            groups.entry(key(&self.old[old])).or_default().old.push(old);
        }
        for &new in &gap.new {
            groups.entry(key(&self.new[new])).or_default().new.push(new);
        }
        let even = groups.into_values().filter(|group| group.old.len() == group.new.len() && group.old.len() <= most);
        even.flat_map(|group| group.old.into_iter().zip(group.new)).collect()
    }
}
