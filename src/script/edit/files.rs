//! The files of a scene as edits see them: their texts, and their programs, which are parsed on another thread.

use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::program::Program;
use crate::script::{CallId, STACK_BYTES, Source, module_path};

/// How many texts' programs are kept beyond those of the files at hand.
const SPARE_PROGRAMS: usize = 8;

type Parsed = Arc<OnceLock<Program>>;

/// The texts that were parsed lately, the newest last.
#[derive(Default)]
pub struct Programs(Mutex<Vec<(Arc<str>, Parsed)>>);

impl Programs {
    /// The program of `text`, which is parsed on a new thread unless it is known. `room` other texts are kept.
    fn start(&self, text: &Arc<str>, room: usize) -> Parsed {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let earlier = known.iter().position(|(other, _)| other == text).map(|index| known.remove(index).1);
        let parsed = earlier.unwrap_or_else(|| {
            let parsed = Parsed::default();
            let (result, text) = (parsed.clone(), text.clone());
            let parse = move || result.set(std::panic::catch_unwind(|| Program::parse(&text)).unwrap_or_default()).ok();
            if std::thread::Builder::new().stack_size(STACK_BYTES).spawn(parse).is_err() {
                parsed.get_or_init(Program::default);
            }
            parsed
        });
        let excess = known.len().saturating_sub(room);
        known.drain(..excess);
        known.push((text.clone(), parsed.clone()));
        parsed
    }
}

/// One version of each file.
pub struct Files<'p> {
    pub sources: Vec<Source>,
    programs: &'p Programs,
    parsed: Vec<OnceLock<Parsed>>,
}

/// A written call.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct CallSite {
    pub file: usize,
    pub offset: usize,
}

impl<'p> Files<'p> {
    pub fn new(sources: Vec<Source>, programs: &'p Programs) -> Self {
        Self { parsed: vec![OnceLock::new(); sources.len()], sources, programs }
    }

    pub fn text(&self, file: usize) -> &str {
        &self.sources[file].text
    }

    fn parsed(&self, file: usize) -> &Parsed {
        self.parsed[file]
            .get_or_init(|| self.programs.start(&self.sources[file].text, self.sources.len() + SPARE_PROGRAMS))
    }

    /// A file's program. This waits until the file is parsed.
    pub(super) fn program(&self, file: usize) -> &Program {
        self.parsed(file).wait()
    }

    /// Starts to parse each file that is not parsed yet.
    pub fn start_parsing(&self) {
        for file in 0..self.sources.len() {
            self.parsed(file);
        }
    }

    /// Starts to parse every file, and says whether all are done.
    pub fn are_parsed(&self) -> bool {
        self.start_parsing();
        (0..self.sources.len()).all(|file| self.parsed(file).get().is_some())
    }

    pub fn find(&self, call: CallId) -> Option<CallSite> {
        self.sources
            .iter()
            .enumerate()
            .find_map(|(file, source)| Some(CallSite { file, offset: source.offset_of(call)? }))
    }

    /// The file that `require(name)` ran for the file `from`.
    pub(super) fn required(&self, from: usize, name: &str) -> Option<usize> {
        let paths = module_path::candidates(&self.sources[from].path, name, &mut Default::default()).ok()?;
        let is_same =
            |a: &Path, b: &Path| a == b || a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b));
        let among = |same: &dyn Fn(&Path, &Path) -> bool| {
            paths.iter().find_map(|path| self.sources.iter().position(|source| same(&source.path, path)))
        };
        among(&|a, b| a.components().filter(is_named).eq(b.components().filter(is_named))).or_else(|| among(&is_same))
    }
}

fn is_named(part: &std::path::Component<'_>) -> bool {
    *part != std::path::Component::CurDir
}
