//! A Luau file's text, with an identity for each call in it that outlasts edits elsewhere in the file.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHasher;

use super::call_diff::{Fingerprint, Subject, match_calls};
use super::lexer::{Token, TokenKind, Tokens, word_at};
use super::variables::{chain_start, variable_before};
use crate::diagnostic::Place;

/// The name of a `:with{ … }` that a preview appends to a call. It counts as a part of that call.
pub(crate) const APPENDED: &str = "with--[[preview]]";

/// How many deleted calls are remembered, in case they are pasted back or uncommented.
const MOST_DELETED: usize = 4096;

/// A Luau file of a scene.
#[derive(Clone, Debug)]
pub struct Source {
    /// As it was named.
    pub path: PathBuf,
    /// Exactly what was run.
    pub text: Arc<str>,
    calls: Arc<Calls>,
}

/// Names a written call, or an assignment of a field such as `a.x = 1`.
/// [`Source::revised`] gives the call the same id in the next version of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct CallId(u64);

impl CallId {
    fn fresh() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

/// The calls of one text, in the order of their names.
#[derive(Debug, Default)]
struct Calls {
    /// The byte at which each name begins.
    offsets: Vec<usize>,
    fingerprints: Vec<Fingerprint>,
    ids: Vec<CallId>,
    /// The bytes of the name that each call's result is given, as in `local title = text{…}`; empty for none.
    variables: Vec<Range<usize>>,
    /// The byte of each [`APPENDED`] name, with the index of the call that it is a part of.
    appended: Vec<(usize, usize)>,
    /// Calls of earlier versions that this one lacks, by [`Fingerprint::whole`], the most recently deleted first.
    deleted: Vec<(u64, CallId)>,
}

impl Source {
    /// A file that has no earlier version.
    pub(crate) fn new(path: PathBuf, text: &str) -> Self {
        Self { path, text: "".into(), calls: Arc::default() }.revised(text)
    }

    /// The same file with another text. A call that is certainly one of this version keeps its id.
    pub(crate) fn revised(&self, text: &str) -> Self {
        if *self.text == *text {
            return self.clone();
        }
        let old = &*self.calls;
        let mut new = scan(text);
        let mut ids = vec![None; new.offsets.len()];
        for (index, partner) in match_calls(&old.fingerprints, &new.fingerprints).into_iter().enumerate() {
            match partner {
                Some(partner) => ids[partner] = Some(old.ids[index]),
                None => new.deleted.push((old.fingerprints[index].whole, old.ids[index])),
            }
        }
        new.deleted.extend(&old.deleted);
        new.restore_deleted(&mut ids);
        new.deleted.truncate(MOST_DELETED);
        new.ids = ids.into_iter().map(|id| id.unwrap_or_else(CallId::fresh)).collect();
        Self { path: self.path.clone(), text: text.into(), calls: Arc::new(new) }
    }

    /// The call whose name begins at byte `offset`.
    pub(crate) fn call_at(&self, offset: usize) -> Option<CallId> {
        let Calls { offsets, ids, appended, .. } = &*self.calls;
        let of_appended = || appended.iter().find(|(start, _)| *start == offset).map(|&(_, index)| index);
        offsets.binary_search(&offset).ok().or_else(of_appended).map(|index| ids[index])
    }

    /// The call at `offset` or, where the called function has no name (`list[i](…)`), the last one before it.
    pub(crate) fn call_near(&self, offset: usize) -> Option<CallId> {
        let before = || self.calls.offsets.partition_point(|&start| start < offset).checked_sub(1);
        self.call_at(offset).or_else(|| Some(self.calls.ids[before()?]))
    }

    /// The byte at which a call's name begins, if this version has that call.
    pub(crate) fn offset_of(&self, call: CallId) -> Option<usize> {
        self.calls.ids.iter().position(|&id| id == call).map(|index| self.calls.offsets[index])
    }

    /// The calls whose names begin before byte `offset`, the nearest first.
    pub(crate) fn calls_before(&self, offset: usize) -> impl Iterator<Item = (usize, CallId)> {
        let count = self.calls.offsets.partition_point(|&start| start < offset);
        (0..count).rev().map(|index| (self.calls.offsets[index], self.calls.ids[index]))
    }

    /// The name that the script gives the result of the call at `offset`: a variable, a key, or the list that it joins.
    pub(crate) fn variable_at(&self, offset: usize) -> Option<&str> {
        let index = self.calls.offsets.binary_search(&offset).ok()?;
        Some(&self.text[self.calls.variables[index].clone()]).filter(|name| !name.is_empty() && *name != "_")
    }

    /// The called name: `shift`, or `with` in `a:with{ … }`.
    pub(crate) fn name_of(&self, call: CallId) -> Option<&str> {
        Some(word_at(&self.text, self.offset_of(call)?))
    }

    /// The line and column of byte `offset`.
    pub(crate) fn place(&self, offset: usize) -> Place {
        Place::in_text(&self.path, &self.text, offset)
    }
}

impl Calls {
    /// Gives a call that has no id yet that of a deleted one, if they alone have that text.
    fn restore_deleted(&mut self, ids: &mut [Option<CallId>]) {
        if self.deleted.is_empty() {
            return;
        }
        let mut candidates: HashMap<u64, (Vec<usize>, usize)> = HashMap::new();
        for index in (0..ids.len()).filter(|&index| ids[index].is_none()) {
            candidates.entry(self.fingerprints[index].whole).or_default().0.push(index);
        }
        for (whole, _) in &self.deleted {
            candidates.entry(*whole).and_modify(|(_, deleted)| *deleted += 1);
        }
        self.deleted.retain(|(whole, id)| match candidates.get(whole) {
            Some((added, 1)) if added.len() == 1 => {
                ids[added[0]] = Some(*id);
                false
            }
            _ => true,
        });
    }
}

/// An open bracket, with hashes of what it holds so far.
#[derive(Default)]
struct Bracket {
    entries: Vec<u64>,
    /// The entry since the last separator, if one has begun.
    entry: Option<FxHasher>,
    /// The index of the call whose arguments it holds.
    call: Option<usize>,
    /// The index of the call that it was appended to.
    appended_to: Option<usize>,
}

impl Bracket {
    fn add(&mut self, part: impl Hash) {
        part.hash(self.entry.get_or_insert_default());
    }

    fn end_entry(&mut self) {
        self.entries.extend(self.entry.take().map(|entry| entry.finish()));
    }
}

/// Finds every name that is followed by `(`, `{` or a string, and every assignment of a field. The result has no ids yet.
fn scan(text: &str) -> Calls {
    let tokens: Vec<Token<'_>> = Tokens::new(text, 0).collect();
    let mut calls = Calls::default();
    let mut outer = Vec::new();
    let mut inner = Bracket::default();
    let mut last_closed = None;
    for (index, token) in tokens.iter().enumerate() {
        let opens = matches!(token.text, "(" | "{");
        let name = tokens[..index]
            .last()
            .filter(|name| name.kind == TokenKind::Name && (opens || token.kind == TokenKind::String));
        let mut bracket = Bracket::default();
        match name {
            Some(name) if text[name.start..].starts_with(APPENDED) => {
                calls.appended.extend(last_closed.map(|call| (name.start, call)));
                bracket.appended_to = last_closed;
            }
            Some(name) => {
                bracket.call = Some(calls.offsets.len());
                calls.offsets.push(name.start);
                calls.fingerprints.push(fingerprint(&tokens, index));
                let variable = variable_before(&tokens[..index - 1]);
                calls.variables.push(variable.map_or(0..0, |name| name.start..name.end()));
            }
            None if token.text == "="
                && let [.., Token { text: ".", .. }, field] = tokens[..index]
                && let first = tokens[chain_start(&tokens[..index])]
                && calls.offsets.last().is_none_or(|&last| last < first.start) =>
            {
                calls.offsets.push(first.start);
                calls.fingerprints.push(Fingerprint::new(field.text, Subject::Receiver(first.text), Some("=")));
                calls.variables.push(0..0);
            }
            None => {}
        }
        if opens {
            outer.push(std::mem::replace(&mut inner, bracket));
        } else if matches!(token.text, ")" | "}")
            && let Some(enclosing) = outer.pop()
        {
            let mut closed = std::mem::replace(&mut inner, enclosing);
            closed.end_entry();
            inner.add(&closed.entries);
            last_closed = closed.call.or(closed.appended_to);
            if let Some(call) = closed.call {
                calls.fingerprints[call].set_entries(closed.entries);
            }
        } else if matches!(token.text, "," | ";") {
            inner.end_entry();
        } else {
            inner.add(token.text);
        }
    }
    calls
}

/// The fingerprint of the call whose arguments begin at token `open`, as far as its first argument.
fn fingerprint(tokens: &[Token<'_>], open: usize) -> Fingerprint {
    let subject = match tokens[..open - 1] {
        [.., variable, Token { text: "=", .. }] => Subject::Variable(variable.text),
        [.., receiver, Token { text: ":" | ".", .. }] => Subject::Receiver(receiver.text),
        _ => Subject::None,
    };
    let first_argument = tokens[open..].iter().take(3).find(|token| !matches!(token.text, "(" | "{"));
    let first_word = first_argument.filter(|token| matches!(token.kind, TokenKind::Name | TokenKind::String));
    Fingerprint::new(tokens[open - 1].text, subject, first_word.map(|word| word.text))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where the call after `@` in `before` is in `after`, marked likewise; `None` if it is not followed.
    fn follow(before: &str, after: &str) -> Option<String> {
        let old = Source::new("a.luau".into(), &before.replace('@', ""));
        let call = old.call_at(before.find('@').unwrap()).unwrap();
        let mut marked = after.replace('@', "");
        marked.insert(old.revised(&marked).offset_of(call)?, '@');
        Some(marked)
    }

    #[test]
    fn a_call_is_followed_through_edits_elsewhere_and_in_it() {
        for (before, after) in [
            ("play(@rotate{ a, by = 2 })", "play(rotate{ a, by = 1 })\nplay(@rotate{ a, by = 2 })"),
            ("play(@rotate{ a, by = 2 })", "play(rotate{ a, by = 1 }, @rotate{ a, by = 2 })"),
            ("play(@rotate{ a, by = 2 })", "-- rotate{ a }\nplay(\n\t@rotate({ a, by = 3 })\n)"),
            ("play(@rotate{ a, by = 2 })", "start(sequence{ pause(1), @rotate{ a, by = 2 } })"),
            ("@f{ a, 1 } wait(1) f{ a, 2 }", "f{ a, 2 } wait(1) @f{ a, 1 }"),
            ("@f{ a, 1 } f{ a, 2 }", "@f{ a, 2 } f{ a, 2 }"),
            ("f{ a, 1 } @f{ a, 2 } f{ a, 3 }", "@f{ a, 2 } f{ a, 3 } f{ a, 4 }"),
            ("@f{ a, 1 } f{ b, 1 }", "f{ c, 1 } @f{ a, 2 }"),
            ("wait(1) @wait(1) wait(1)", "wait(1) g() @wait(1) wait(1)"),
            ("local a = @square{}", "local b = square{} local a = @square{}"),
            ("local a = @square{} g()", "h() local a = @circle{ radius = 2 } g()"),
            ("@text 'a'", "text 'b' @text 'a'"),
            ("@pause(x) pause(x)", "@pause(({ x, 2 })[2]) pause(x)"),
        ] {
            assert_eq!(follow(before, after).as_deref(), Some(after), "from {before}");
        }
    }

    #[test]
    fn an_uncertain_match_is_no_match() {
        for (before, after) in [
            ("@f{ a, 1 }", "f{ a, 1 } f{ a, 1 }"),
            ("@f{ a, 1 }", "f{ a, 2 } f{ a, 3 }"),
            ("f{ a, 1 } @f{ a, 1 }", "f{ a, 1 }"),
            ("@f{ a, 1 } f{ a, 2 }", "f{ a, 2 }"),
            ("@f{ a, 1 } g()", "g() f{ a, 2 }"),
            ("@f{ a, 1 }", "g{ b, 2 }"),
            ("@f{ a, 1, x = 1 } g() f{ a, 2, x = 1 }", "f{ a, 2 } g() f{ a, 1 }"),
        ] {
            assert_eq!(follow(before, after), None, "from {before}");
        }
    }

    #[test]
    fn a_call_that_is_cut_and_pasted_back_has_its_id_again() {
        let first = Source::new("a.luau".into(), "f{ 1 } f{ 2 }");
        let back = first.revised("").revised("g()").revised("f{ 2 } f{ 1 }");
        assert_eq!([back.call_at(7), back.call_at(0)], [first.call_at(0), first.call_at(7)]);
    }
}
