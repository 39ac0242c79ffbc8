//! The Luau files of a scene, and the way from Luau's line numbers back to places in them.
//!
//! Luau tells only the line that is running. So it is given a text with each name on a line of its own, and a line then
//! stands for one byte of the real text.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use mlua::Lua;
use rustc_hash::FxHasher;

use crate::assets::Assets;
use crate::scene::{CallStack, Outcome, Site};
use crate::script::part::Shared;
use crate::script::syntax::lexer::spread;
use crate::script::syntax::source::Source;

/// Chunks are named by this and their index, which is how an error's file is found again.
pub const CHUNK: &str = "script#";
/// A call stack keeps this many callers, so that deep recursion stays cheap.
pub const MOST_CALLERS: usize = 16;

#[derive(Default)]
pub struct Sources {
    shared: Arc<Shared>,
    pub list: Vec<Source>,
    /// For each source, the byte at which each line of its compiled text starts.
    lines: Vec<Vec<u32>>,
}

/// A file as Luau is to compile it.
pub struct Chunk {
    pub name: String,
    pub text: String,
}

impl Sources {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self { shared, ..Self::default() }
    }

    /// Reads a Luau file.
    pub fn add(&mut self, assets: &mut Assets, path: &Path) -> Outcome<Chunk> {
        assets.watch(path);
        let spread = spread(&self.list.push_mut(self.shared.source(path)?).text);
        self.lines.push(spread.offsets);
        Ok(Chunk { name: format!("={CHUNK}{}", self.list.len() - 1), text: spread.text })
    }

    /// The place that a line of a compiled text stands for.
    pub fn site_of(&self, file: usize, line: usize) -> Option<Site> {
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
            // Our own Luau has no lines.
            let line = debug.current_line().filter(|&line| line > 0)?;
            let file =
                if self.list.len() == 1 { 0 } else { debug.source().source?.rsplit_once('#')?.1.parse().ok()? };
            self.site_of(file, line)
        };
        (0..).map_while(move |level| lua.inspect_stack(level, frame)).flatten()
    }
}
