//! Opening, starting and copying scenes, and remembering how each was left.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::app::Studio;
use super::command::Command;
use super::gallery::ExampleFolder;
use super::memory::{Memory, Recent};
use super::panels::side::Tab;
use super::session::{Opening, Session};
use super::widgets::file_name;
use crate::diagnostic::Result;
use crate::new_scene;

/// How a scene opens when nothing else is asked for.
pub fn usual(memory: &Memory, file: &Path) -> Opening {
    memory.of(file).map_or(Opening::Play, |&Recent { playhead, paused, .. }| Opening::Resume { playhead, paused })
}

impl Studio {
    /// Whether the open file is a copy of a built-in example.
    pub fn shows_example(&self) -> bool {
        self.examples.as_ref().is_some_and(|copies| self.session.document.path().starts_with(copies.folder()))
    }

    pub(super) fn open(&mut self, file: PathBuf) -> Result<()> {
        self.remember();
        let opening = if self.panes.presenting { Opening::Present } else { usual(&self.memory, &file) };
        // The arguments were meant for the scene that the studio was started with.
        let allowed_folders = self.session.overrides.allowed_folders.clone();
        self.session = Session::open(file, opening, Default::default(), allowed_folders, &self.wake)?;
        self.session.timeline.mode = self.memory.layout.timeline_mode;
        if self.panes.tab != Tab::Source {
            self.panes.tab = Tab::default();
        }
        self.panes.examples &= self.shows_example();
        self.picture.forget();
        self.notices.dismiss();
        Ok(())
    }

    pub(super) fn open_example(&mut self, file: &str) -> Result<()> {
        let copies = self.examples.take().map_or_else(ExampleFolder::new, Ok)?;
        let path = self.examples.insert(copies).path_of(file);
        self.open(path)
    }

    pub(super) fn open_new(&mut self, file: PathBuf) -> Result<()> {
        self.open(new_scene::start(file, drop)?)
    }

    /// Copies the scene as it is saved, and goes on in the copy.
    pub(super) fn open_copy(&mut self, file: PathBuf) -> Result<()> {
        let document = &self.session.document;
        let inputs = document.whole().map_or(&[][..], |scene| scene.timeline.inputs());
        let copy = new_scene::copy(document.path(), inputs, file)?;
        self.open(copy.clone())?;
        self.notices.succeed(format!("You are now in the copy, {}", file_name(&copy)));
        Ok(())
    }

    /// Shows the system's dialog for the file that `command` needs.
    pub(super) fn choose(&mut self, command: &Command) {
        let name = file_name(self.session.document.path());
        let folder = Some(self.session.document.path())
            .filter(|_| !self.shows_example())
            .and_then(|file| Some(file.canonicalize().ok()?.parent()?.to_owned()));
        let scenes = |dialog: rfd::AsyncFileDialog| {
            folder.iter().fold(dialog, |dialog, folder| dialog.set_directory(folder)).add_filter("Scenes", &["luau"])
        };
        let (then, name): (fn(PathBuf) -> Command, _) = match command {
            Command::ChooseNew => (Command::New, Some("scene.luau".to_owned())),
            Command::ChooseCopy => (Command::SaveCopy, Some(format!("copy of {name}"))),
            _ => (Command::Open, None),
        };
        if !self.chooser.is_open() {
            self.with_chosen = then;
        }
        match name {
            Some(name) => self.chooser.ask(&self.wake, |dialog| scenes(dialog).set_file_name(name).save_file()),
            None => self.chooser.ask(&self.wake, |dialog| scenes(dialog).pick_file()),
        }
    }

    fn remember(&mut self) {
        let Session { document, transport, timeline, .. } = &self.session;
        let left = Recent {
            file: document.path().into(),
            playhead: transport.time() + document.offset(),
            paused: transport.rate().is_none(),
        };
        let left = Some(left).filter(|_| document.scene.is_some() && !self.shows_example());
        self.memory.layout.shows_console = self.panes.console;
        self.memory.layout.timeline_mode = timeline.mode;
        if let Err(why) = self.memory.store(left) {
            writeln!(std::io::stderr(), "The window's layout and the recent scenes could not be stored: {why}").ok();
        }
    }
}

impl Drop for Studio {
    fn drop(&mut self) {
        self.remember();
    }
}
