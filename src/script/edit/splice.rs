//! Replacements of bytes in a file, kept so that they can be undone or done again after an editor has changed that file.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use crate::script::Source;
use crate::script::syntax::lexer::{Token, Tokens, prelude_length};
use crate::script::syntax::table::Table;

/// After this long, comparing two texts settles for a coarser answer.
const DIFF_PATIENCE: Duration = Duration::from_millis(200);

/// New text for some bytes of one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    /// Its index among the files.
    pub file: usize,
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    pub fn new(file: usize, range: Range<usize>, text: String) -> Self {
        Self { file, range, text }
    }

    pub fn insert(file: usize, at: usize, text: String) -> Self {
        Self::new(file, at..at, text)
    }

    fn collides_with(&self, other: &Self) -> bool {
        self.file == other.file
            && (self == other || self.range.start < other.range.end && other.range.start < self.range.end)
    }
}

/// Adds one edit's splices to those of others, unless those have changed the same text already.
pub fn merge(splices: &mut Vec<Splice>, more: Vec<Splice>) {
    if !more.iter().any(|new| splices.iter().any(|old| old.collides_with(new))) {
        splices.extend(more);
    }
}

/// The bytes that one splice took out of a text, and those that it put into the next.
#[derive(Clone, Debug)]
struct Hunk {
    before: Range<usize>,
    after: Range<usize>,
}

fn spliced(text: &str, file: usize, splices: &[Splice]) -> (String, Vec<Hunk>) {
    let mut splices: Vec<&Splice> =
        splices.iter().filter(|splice| splice.file == file && text[splice.range.clone()] != splice.text).collect();
    splices.sort_by_key(|splice| (splice.range.start, splice.range.end));
    let mut result = String::new();
    let mut hunks = Vec::new();
    let mut copied = 0;
    for splice in splices {
        result.push_str(&text[copied..splice.range.start.max(copied)]);
        hunks.push(Hunk { before: splice.range.clone(), after: result.len()..result.len() + splice.text.len() });
        result.push_str(&splice.text);
        copied = splice.range.end.max(copied);
    }
    result.push_str(&text[copied..]);
    (result, hunks)
}

/// `text`, which is that of the file with this index, after those of `splices` that are for it.
pub fn apply(text: &str, file: usize, splices: &[Splice]) -> String {
    spliced(text, file, splices).0
}

/// What an edit did to one file.
#[derive(Clone, Debug)]
pub struct Rewrite {
    pub before: Source,
    pub after: Source,
    hunks: Vec<Hunk>,
}

impl Rewrite {
    /// `None` if the splices change nothing in this file.
    pub fn new(before: &Source, file: usize, splices: &[Splice]) -> Option<Self> {
        let (text, hunks) = spliced(&before.text, file, splices);
        (*before.text != *text).then(|| Self { before: before.clone(), after: before.revised(&text), hunks })
    }

    /// The rewrite that takes this one back.
    pub fn reversed(&self) -> Self {
        let hunks = self.hunks.iter().map(|hunk| Hunk { before: hunk.after.clone(), after: hunk.before.clone() });
        Self { before: self.after.clone(), after: self.before.clone(), hunks: hunks.collect() }
    }

    /// The same rewrite of another version of the file; `None` if that has changed what this one replaces.
    pub fn rebased(&self, now: &Source) -> Option<Self> {
        if self.before.text == now.text {
            return Some(Self { before: now.clone(), ..self.clone() });
        }
        let revised = self.before.revised(&now.text);
        let splice = |hunk: &Hunk| {
            let range = follow(&self.before, &revised, hunk.before.clone())?;
            Some(Splice::new(0, range, self.after.text[hunk.after.clone()].to_owned()))
        };
        let rebased = Self::new(now, 0, &self.hunks.iter().map(splice).collect::<Option<Vec<_>>>()?)?;
        (!rebased.breaks_the_script()).then_some(rebased)
    }

    /// Whether a version of the file has what this wrote.
    pub fn is_in(&self, version: &Source) -> bool {
        self.reversed().rebased(version).is_some()
    }

    /// Whether it makes a script that compiled into one that does not.
    pub fn breaks_the_script(&self) -> bool {
        !compiles(&self.after.text) && compiles(&self.before.text)
    }

    /// The byte at which it begins to differ.
    pub fn offset(&self) -> usize {
        self.hunks[0].after.start
    }
}

fn compiles(text: &str) -> bool {
    mlua::chunk::Compiler::new().compile(&text[prelude_length(text)..]).is_ok()
}

/// The bytes of the call whose name begins at `offset`.
fn call_span(text: &str, offset: usize) -> Option<Range<usize>> {
    Some(offset..Table::of_call(text, offset)?.close.end())
}

/// Where some bytes of `old` are in `new`. They are looked for in the same call, wherever that has moved.
fn follow(old: &Source, new: &Source, range: Range<usize>) -> Option<Range<usize>> {
    let holds = |span: &Range<usize>| span.start < range.start && range.end < span.end;
    let around = old
        .calls_before(range.start)
        .find_map(|(offset, call)| Some((call_span(&old.text, offset).filter(holds)?, call)));
    let [old_span, new_span] = match around {
        Some((span, call)) => [span, call_span(&new.text, new.offset_of(call)?)?],
        None => [0..old.text.len(), 0..new.text.len()],
    };
    let [before, after] = [(old, old_span), (new, new_span)].map(|(source, span)| {
        Tokens::new(&source.text, span.start).take_while(|token| token.start < span.end).collect::<Vec<_>>()
    });
    let partners = partners(&before, &after);
    let first = before.partition_point(|token| token.start < range.start);
    let end = before.partition_point(|token| token.start < range.end);
    // The same space or comment is taken along where it is still there.
    let with_gap_after = |old_token: &Token<'_>, new_token: &Token<'_>, to: usize| {
        let gap = &old.text[old_token.end()..to];
        new_token.end() + if new.text[new_token.end()..].starts_with(gap) { gap.len() } else { 0 }
    };
    let with_gap_before = |old_token: &Token<'_>, new_token: &Token<'_>, from: usize| {
        let gap = &old.text[from..old_token.start];
        new_token.start - if new.text[..new_token.start].ends_with(gap) { gap.len() } else { 0 }
    };
    if first == end {
        // A place between two tokens is still there while nothing has come between them.
        let next = partners.get(first).map_or(Some(after.len()), |partner| *partner)?;
        let previous = first.checked_sub(1).map_or(Some(0), |previous| Some(partners[previous]? + 1))?;
        let at = match before.get(first).filter(|token| token.start == range.start || first == 0) {
            Some(token) => with_gap_before(token, &after[next], range.start),
            None => with_gap_after(before.get(first.checked_sub(1)?)?, &after[previous - 1], range.start),
        };
        return (previous == next).then_some(at..at);
    }
    // A lone value is known by the key before it too, and must not have become a part of a longer one.
    let is_value = end - first <= 2;
    let lead = if is_value { first.saturating_sub(2) } else { first };
    let start = partners[lead]?;
    let is_kept = |index: usize| {
        partners[index] == Some(start + index - lead)
            && before[index].unquoted() == after[start + index - lead].unquoted()
    };
    let last = start + end - 1 - lead;
    let is_operator = |token: &Token<'_>| ["+", "-", "*", "/", "..", "or", "and"].contains(&token.text);
    let goes_on = || after.get(last + 1).is_some_and(is_operator) && !before.get(end).is_some_and(is_operator);
    ((lead..end).all(is_kept) && !goes_on()).then(|| {
        with_gap_before(&before[first], &after[start + first - lead], range.start)
            ..with_gap_after(&before[end - 1], &after[last], range.end)
    })
}

/// For each old token, the index of the new one that it is, or that has replaced it one for one.
fn partners(old: &[Token<'_>], new: &[Token<'_>]) -> Vec<Option<usize>> {
    let [old_words, new_words] = [old, new].map(|tokens| tokens.iter().map(Token::unquoted).collect::<Vec<_>>());
    let mut partners = vec![None; old.len()];
    let deadline = Some(Instant::now() + DIFF_PATIENCE);
    for operation in similar::capture_diff_slices_deadline(Algorithm::Myers, &old_words, &new_words, deadline) {
        let (tag, old, new) = operation.as_tag_tuple();
        if matches!(tag, DiffTag::Equal | DiffTag::Replace) && old.len() == new.len() {
            old.zip(new).for_each(|(old, new)| partners[old] = Some(new));
        }
    }
    partners
}
