//! The files of a scene, and the way from Luau's line numbers back to places in them.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use mlua::Lua;
use rustc_hash::FxHasher;

use super::Source;
use super::edit::{PathStep, locate};
use super::lexer::spread;
use crate::diagnostic::{Diagnostic, Place};
use crate::scene::{CallStack, Fault, Site};

/// Chunks are named by this and their index, which is how an error's file is found again.
const CHUNK: &str = "script#";
/// A call stack keeps this many callers, so that deep recursion stays cheap.
const MOST_CALLERS: usize = 16;
const LARGEST_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub struct Sources {
    overrides: HashMap<PathBuf, String>,
    /// The files as an earlier load had them.
    previous: Vec<Source>,
    pub list: Vec<Source>,
    /// For each source, the byte at which each line of its compiled text starts.
    lines: Vec<Vec<u32>>,
    pub files: Vec<PathBuf>,
}

/// A text file's content, with an error that names it.
pub fn read_text(path: &Path) -> Result<String, Fault> {
    let read = || match path.metadata()? {
        found if !found.is_file() => Err(std::io::Error::other("it is not a file")),
        found if found.len() > LARGEST_BYTES => Err(std::io::Error::other("it is larger than the limit of 64 MiB")),
        _ => std::fs::read(path),
    };
    let bytes = read().map_err(|cause| Fault::new(format!("cannot read `{}`: {cause}", path.display())))?;
    String::from_utf8(bytes).map_err(|error| {
        let place = Place::in_text(path, &String::from_utf8_lossy(error.as_bytes()), error.utf8_error().valid_up_to());
        Diagnostic::error("this is not UTF-8 text").with_hint("save the file as UTF-8").at(place).into()
    })
}

impl Sources {
    pub fn new(overrides: HashMap<PathBuf, String>, previous: Vec<Source>) -> Self {
        Self { overrides, previous, ..Self::default() }
    }

    pub fn watch(&mut self, path: &Path) {
        if !self.files.iter().any(|file| file == path) {
            self.files.push(path.to_owned());
        }
    }

    /// Reads a Luau file; gives its chunk name and the text to compile, which has a line for each name.
    pub fn add(&mut self, path: &Path) -> Result<(String, String), Fault> {
        self.watch(path);
        let text = self.overrides.remove(path).map_or_else(|| read_text(path), Ok)?;
        let spread = spread(&text);
        let previous = self.previous.iter().find(|source| source.path == path);
        self.list.push(previous.map_or_else(|| Source::new(path.to_owned(), &text), |source| source.revised(&text)));
        self.lines.push(spread.offsets);
        Ok((format!("={CHUNK}{}", self.list.len() - 1), spread.text))
    }

    fn site_of(&self, file: usize, line: usize) -> Option<Site> {
        let lines = self.lines.get(file)?;
        Some(Site { file: file as u32, offset: *lines.get(line.saturating_sub(1)).or(lines.last())? })
    }

    /// The innermost place in the script that is running.
    pub fn running(&self, lua: &Lua) -> Option<Site> {
        self.frames(lua).next()
    }

    /// The place in the script that is running, and the calls that led to it.
    pub fn call_stack(&self, lua: &Lua) -> CallStack {
        let mut frames = self.frames(lua);
        let site = frames.next().unwrap_or_default();
        let callers: Box<[Site]> = frames.take(MOST_CALLERS).collect();
        let mut identity = FxHasher::default();
        for site in callers.iter().chain([&site]) {
            self.list[site.file as usize].call_near(site.offset as usize).hash(&mut identity);
        }
        CallStack { site, callers, identity: identity.finish() }
    }

    /// Where each Luau function that is running has come to, innermost first.
    fn frames(&self, lua: &Lua) -> impl Iterator<Item = Site> {
        let frame = |debug: &mlua::debug::Debug| {
            let line = debug.current_line()?;
            let file =
                if self.list.len() == 1 { 0 } else { debug.source().source?.split_once(CHUNK)?.1.parse().ok()? };
            self.site_of(file, line)
        };
        (0..).map_while(move |level| lua.inspect_stack(level, frame)).flatten()
    }

    /// The place that Luau wrote first into `message`, and the words without it.
    fn split<'m>(&self, message: &'m str) -> (Option<Site>, &'m str) {
        let words = message.split("\nstack traceback:").next().unwrap_or(message);
        let place = |text: &'m str| {
            let (file, rest) = text.split_once(':')?;
            let (line, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
            Some((self.site_of(file.parse().ok()?, line.parse().ok()?)?, rest.trim_start_matches([':', ' '])))
        };
        match words.strip_prefix(CHUNK).and_then(place) {
            Some((site, words)) => (Some(site), words),
            None => (message.split_once(CHUNK).and_then(|(_, rest)| place(rest)).map(|found| found.0), words),
        }
    }

    /// Rewrites Luau's "at line N", which counts the compiled text's lines.
    fn renumbered(&self, file: usize, words: &str) -> Option<String> {
        let mut pieces = words.split("at line ");
        pieces.next().map(str::to_owned).and_then(|first| {
            pieces.try_fold(first, |done, piece| {
                let (line, rest) = piece.split_at(piece.find(|c: char| !c.is_ascii_digit()).unwrap_or(piece.len()));
                let before = self.list[file].text.get(..self.site_of(file, line.parse().ok()?)?.offset as usize)?;
                Some(format!("{done}at line {}{rest}", before.matches('\n').count() + 1))
            })
        })
    }

    /// Gives a fault its line and column.
    pub fn diagnose(&self, fault: Fault) -> Diagnostic {
        let Fault { mut diagnostic, site, key, within } = fault;
        let (written, words) = self.split(&diagnostic.message);
        diagnostic.message =
            written.and_then(|site| self.renumbered(site.file as usize, words)).unwrap_or_else(|| words.to_owned());
        let Some(Site { file, offset }) = written.or(site) else { return diagnostic };
        // A mistake in an asset is told at the call that reads it, with its own place in the words.
        if let Some(inner) = diagnostic.place.take() {
            diagnostic.message = format!(
                "{}, line {}, column {}: {}",
                inner.file.display(),
                inner.line,
                inner.column,
                diagnostic.message
            );
        }
        let source = &self.list[file as usize];
        let offset = offset as usize;
        let of_key = || {
            let steps: Vec<PathStep> = key.as_deref()?.split('.').map(|key| PathStep::Key(key.to_owned())).collect();
            (1..=steps.len())
                .rev()
                .find_map(|count| locate(&source.text, offset, &steps[..count]))
                .map(|entry| entry.start)
        };
        let in_string = || {
            let within = within? as usize;
            let value = locate(&source.text, offset, &[PathStep::Index(1)])?.value;
            let literal = &source.text[value.clone()];
            let opening = match literal.strip_prefix('[') {
                // Luau drops a line end that follows the opening bracket.
                Some(long) => {
                    long.find('[').map(|at| at + 2).map(|at| at + usize::from(literal[at..].starts_with('\n')))?
                }
                None if literal.starts_with(['"', '\'']) => {
                    let mut escaped = false;
                    let unescaped = literal.bytes().enumerate().skip(1).filter(|&(_, byte)| {
                        escaped = !escaped && byte == b'\\';
                        !escaped
                    });
                    return Some(value.start + unescaped.map(|(at, _)| at).nth(within)?);
                }
                None => return Some(value.start),
            };
            Some((value.start + opening + within).min(value.end))
        };
        diagnostic.at(Place::in_text(&source.path, &source.text, of_key().or_else(in_string).unwrap_or(offset)))
    }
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
                if fault.site.is_some() { fault } else { Diagnostic { message, ..fault.diagnostic }.into() }
            }
            mlua::Error::RuntimeError(message) if message.starts_with("error in error handling") => {
                crate::scene::limits::too_deep("calls")
            }
            mlua::Error::MemoryError(_) => crate::scene::limits::too_much_memory(),
            mlua::Error::BadArgument { .. } => {
                Self::new(error.to_string()).hint("call a method with a colon, as in `clip:stop()`")
            }
            mlua::Error::SyntaxError { message, .. } | mlua::Error::RuntimeError(message) => {
                super::hints::for_luau(&message)
            }
            other => Self::new(other.to_string()),
        }
    }
}
