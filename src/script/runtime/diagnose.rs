//! Turns a fault into a diagnostic: with a line and a column, and with the calls that led there.

use super::hints;
use super::sources::{CHUNK, MOST_CALLERS, Sources};
use crate::diagnostic::{Diagnostic, Place};
use crate::scene::{Fault, Site, limits};
use crate::script::syntax::backslashes;
use crate::script::syntax::blame::{InFile, argument_for, positional_values, within_string};
use crate::script::syntax::locate::field_at;
use crate::script::syntax::table::{Field, PathStep};

pub fn diagnose(sources: &Sources, fault: &Fault) -> Diagnostic {
    let place = |site: Site| sources.list[site.file as usize].place(site.offset as usize);
    let mut diagnostic = fault.diagnostic.clone();
    if fault.is_of_part {
        let calls = fault.stack.iter().flat_map(|stack| stack.sites()).map(place);
        return Diagnostic { trace: diagnostic.trace.iter().cloned().chain(calls).collect(), ..diagnostic };
    }
    let (written, words) = split_message(sources, &fault.diagnostic.message);
    diagnostic.message =
        written.first().and_then(|site| renumbered(sources, *site, words)).unwrap_or_else(|| words.to_owned());
    // Luau's own errors come with their places in their text.
    let mut calls = match &fault.stack {
        Some(stack) if written.is_empty() => stack.sites().collect(),
        _ => written,
    };
    if calls.is_empty() {
        return diagnostic;
    }
    // A mistake in an asset is told at the call that reads it, with its own place in the words.
    if let Some(Place { file, line, column, .. }) = diagnostic.place.take().as_deref() {
        diagnostic.message = format!("{}, line {line}, column {column}: {}", file.display(), diagnostic.message);
    }

    let blamed = point_at_values(sources, fault, &mut calls);
    let blamed = place(calls.remove(blamed));
    if diagnostic.message.starts_with("Expected") && backslashes::ends_too_soon(&blamed.excerpt) {
        diagnostic.hint = Some(
            "the first `]]` ends a string: put a space between the brackets, or write it between [=[ and ]=]".into(),
        );
    }
    diagnostic.place = Some(Box::new(blamed));
    calls.dedup();
    Diagnostic { trace: calls.into_iter().map(place).collect(), ..diagnostic }
}

/// Moves the innermost of `calls` to the entry that is wrong. While that value is an argument of the function that it is
/// in, does the same with the next. Gives the index of the last that it moved, where the mistake was written.
fn point_at_values(sources: &Sources, fault: &Fault, calls: &mut [Site]) -> usize {
    let in_file = |site: Site| InFile { text: &sources.list[site.file as usize].text, offset: site.offset as usize };
    let mut inside = in_file(calls[0]);
    let steps: Vec<PathStep> =
        fault.key.iter().flat_map(|key| key.split('.')).map(|key| PathStep::Key(key.to_owned())).collect();
    let entry = (1..=steps.len()).rev().find_map(|count| field_at(inside.text, inside.offset, &steps[..count]));
    let in_string = || within_string(inside.text, inside.offset, fault.within? as usize);
    calls[0].offset = entry.as_ref().map(|entry| entry.start).or_else(in_string).unwrap_or(inside.offset) as u32;

    let mut suspects: Vec<Field<'_>> = match entry {
        _ if !fault.is_bad_value => Vec::new(),
        None if steps.is_empty() => positional_values(inside),
        entry => entry.into_iter().collect(),
    };
    for (index, call) in calls.iter_mut().enumerate().skip(1) {
        let caller = in_file(*call);
        let Some(argument) = suspects.iter().find_map(|suspect| argument_for(&suspect.value, inside, caller)) else {
            return index - 1;
        };
        call.offset = argument.start as u32;
        suspects = vec![argument];
        inside = caller;
    }
    calls.len() - 1
}

fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()))
}

/// The places that Luau wrote into a message, innermost first, and its words without them.
fn split_message<'m>(sources: &Sources, message: &'m str) -> (Vec<Site>, &'m str) {
    let place = |text: &'m str| {
        let (file, rest) = text.split_once(':')?;
        let (line, rest) = split_number(rest);
        Some((sources.site_of(file.parse().ok()?, line.parse().ok()?)?, rest.trim_start_matches([':', ' '])))
    };
    let (words, traceback) = message.split_once("\nstack traceback:").unwrap_or((message, ""));
    let own = words.strip_prefix(CHUNK).and_then(place);
    let frames = traceback.lines().filter_map(|line| place(line.trim_start().strip_prefix(CHUNK)?));
    let frames: Vec<Site> = frames.map(|(site, _)| site).take(MOST_CALLERS).collect();
    let Some((site, words)) = own else { return (frames, words) };
    ([site].into_iter().chain(frames.into_iter().filter(|frame| *frame != site)).collect(), words)
}

/// Rewrites Luau's "at line N", which counts the lines of the compiled text of the file that `site` is in.
fn renumbered(sources: &Sources, site: Site, words: &str) -> Option<String> {
    let file = site.file as usize;
    let mut pieces = words.split("at line ");
    let first = pieces.next()?.to_owned();
    pieces.try_fold(first, |done, piece| {
        let (line, rest) = split_number(piece);
        let before = sources.list[file].text.get(..sources.site_of(file, line.parse().ok()?)?.offset as usize)?;
        Some(format!("{done}at line {}{rest}", before.matches('\n').count() + 1))
    })
}

impl From<mlua::Error> for Fault {
    fn from(error: mlua::Error) -> Self {
        if let Some(fault) = error.downcast_ref::<Self>() {
            return fault.clone();
        }
        match error {
            mlua::Error::CallbackError { cause, traceback } => {
                let fault = Self::from((*cause).clone());
                let message = format!("{fault}\n{traceback}");
                if fault.stack.is_some() { fault } else { Diagnostic { message, ..fault.diagnostic }.into() }
            }
            mlua::Error::RuntimeError(message) if message.starts_with("error in error handling") => {
                limits::too_deep("calls")
            }
            mlua::Error::MemoryError(_) => limits::too_much_memory(),
            mlua::Error::BadArgument { .. } => {
                Self::new(error.to_string()).hint("call a method with a colon, as in `clip:stop()`")
            }
            mlua::Error::SyntaxError { message, .. } | mlua::Error::RuntimeError(message) => hints::for_luau(&message),
            other => Self::new(other.to_string()),
        }
    }
}
