//! The state that belongs to the open file.

use std::io::Write;
use std::path::PathBuf;

use super::Wake;
use super::command::Command;
use super::document::Document;
use super::isolation::Isolation;
use super::loader::{Cause, Overrides};
use super::scene::{Scene, moving_span};
use super::selection::Selection;
use super::timeline::{Arrangement, Mode, TimelinePanel};
use super::transport::Transport;
use super::tuning::{MissingEdit, Tuner, View};
use crate::diagnostic::{Diagnostic, Result};
use crate::scene::ClipKey;
use crate::timing::Mute;

pub struct Session {
    pub document: Document,
    pub transport: Transport,
    pub selection: Selection,
    pub timeline: TimelinePanel,
    pub tuner: Tuner,
    pub isolation: Isolation,
    pub look: Option<super::look::Look>,
    /// Its `sources` are left empty: they are the tuner's.
    pub overrides: Overrides,
    /// The clip that the loop range follows.
    pub looped: Option<ClipKey>,
    /// The tuner's revision at the latest load.
    pub revision: u64,
    /// What to do when the first scene arrives.
    opening: Option<Opening>,
}

pub enum Opening {
    Play,
    /// Where the scene was left.
    Resume {
        playhead: f64,
        paused: bool,
    },
    Present,
    PauseAt(String),
}

impl Session {
    pub fn open(file: PathBuf, opening: Opening, allowed_folders: Vec<PathBuf>, wake: &Wake) -> Result<Self> {
        let tuner = Tuner::default();
        let overrides = Overrides { allowed_folders, ..Overrides::default() };
        Ok(Self {
            document: Document::open(file, overrides.clone(), wake)?,
            transport: Transport::default(),
            selection: Selection::default(),
            timeline: TimelinePanel::default(),
            isolation: Isolation::default(),
            looped: None,
            revision: tuner.revision(),
            look: None,
            tuner,
            overrides,
            opening: Some(opening),
        })
    }

    pub fn load(&mut self, cause: Cause) {
        self.revision = self.tuner.revision();
        self.document.load(Overrides { sources: self.tuner.overrides(), ..self.overrides.clone() }, cause);
    }

    /// Whether the latest run was of the newest texts.
    pub fn is_current(&self) -> bool {
        self.document.loading_for().is_none() && self.tuner.revision() == self.revision
    }

    /// Calls `tune` with the tuner and its view of the scene, if there is one.
    pub fn tune<R>(&mut self, tune: impl FnOnce(&mut Tuner, &View) -> R) -> Option<R> {
        let scene = self.document.scene.as_ref()?;
        let view = View {
            timeline: &scene.timeline,
            sources: &scene.sources,
            time: self.transport.time(),
            selected: self.selection.clip(),
            also_selected: self.selection.others(),
            shows_keys: self.timeline.mode == Mode::Keys,
            mute: self.overrides.mute,
            clip_mutes: &self.overrides.clip_mutes,
        };
        Some(tune(&mut self.tuner, &view))
    }

    /// Whether any timing layer is switched off.
    pub fn is_muted(&self) -> bool {
        // A clip's mute is kept while a save takes that clip away.
        let is_there = |&key: &ClipKey| self.document.scene.iter().any(|scene| scene.timeline.clip_with(key).is_some());
        self.overrides.mute != Mute::NONE || self.overrides.clip_mutes.keys().any(is_there)
    }

    pub fn arrange(&mut self) {
        let folds = &self.overrides.toggled_folds;
        if let Some(scene) = self.document.scene.as_mut().filter(|scene| scene.arrangement.toggled() != folds) {
            scene.arrangement = Arrangement::new(scene.timeline.clips(), folds);
        }
    }

    pub fn take_up_scene(&mut self) -> Result<()> {
        self.arrange();
        self.carry_look_over();
        let Some(scene) = &self.document.scene else { return Ok(()) };
        self.transport.set_scene(scene.timeline.duration(), scene.timeline.settings().fps);
        self.selection.carry_over(scene);
        self.isolation.carry_over(&scene.timeline);
        if let Some(key) = self.looped {
            let span = scene.timeline.clip_with(key).map(|index| moving_span(scene.timeline.clips(), index));
            self.transport.set_loop_range(span);
        }
        // The marks that come after a slow simulation are not known until it is done.
        let is_whole = self.document.simulated.is_none();
        let can_open = |opening: &mut Opening| match opening {
            Opening::Play | Opening::Resume { .. } => true,
            Opening::PauseAt(time) => is_whole || time == "end",
            Opening::Present => is_whole,
        };
        match self.opening.take_if(can_open) {
            Some(Opening::Play) => self.transport.play(1.0),
            Some(Opening::Resume { playhead, paused }) => {
                self.transport.seek(playhead);
                if !paused {
                    self.transport.play(1.0);
                }
            }
            Some(Opening::Present) if scene.timeline.marks().iter().all(|(_, time)| *time > 0.0) => {
                next_hold(&mut self.transport, scene);
            }
            Some(Opening::PauseAt(time)) if time == "end" => self.transport.seek(f64::INFINITY),
            Some(Opening::PauseAt(time)) => self.transport.seek(scene.timeline.time_of(&time)?),
            Some(Opening::Present) | None => {}
        }
        Ok(())
    }

    /// Carries out the commands that need a scene.
    pub fn navigate(&mut self, command: &Command) {
        let Some(scene) = &self.document.scene else { return };
        let transport = &mut self.transport;
        let selection = &mut self.selection;
        let time = transport.time();
        match *command {
            Command::PreviousBoundary => transport.seek(scene.boundaries.before(time).unwrap_or(0.0)),
            Command::NextBoundary => transport.seek(scene.boundaries.after(time).unwrap_or(time)),
            Command::NextHold => next_hold(transport, scene),
            Command::PreviousHold => transport.seek(scene.holds.before(time).unwrap_or(0.0)),
            Command::LoopSelection => {
                if let Some(index) = selection.clip() {
                    let span = moving_span(scene.timeline.clips(), index);
                    self.looped = Some(scene.timeline.clips()[index].key);
                    transport.set_loop_range(Some(span));
                    transport.seek(span[0]);
                    transport.play(1.0);
                }
            }
            Command::SelectClip(index) => show_clip(scene, selection, transport, index),
            Command::GrabClip(index) if !selection.has_clip(index) => selection.select_clip(scene, index),
            Command::ToggleClip(index) => selection.toggle_clip(scene, index),
            Command::SoloObject | Command::HideObject => {
                let set =
                    if *command == Command::SoloObject { &mut self.isolation.solo } else { &mut self.isolation.hidden };
                selection.object().into_iter().for_each(|id| set.toggle(&scene.timeline, id));
                self.document.version += 1;
            }
            Command::ShowAllObjects => {
                self.isolation = Isolation::default();
                self.document.version += 1;
            }
            Command::SelectObject(Some(id)) => selection.select_object(scene, id, time),
            Command::SelectPreviousClip | Command::SelectNextClip => {
                let mut written = scene.written.iter().copied();
                let current = selection.clip();
                let neighbour = match command {
                    Command::SelectNextClip => written.find(|&index| current.is_none_or(|current| index > current)),
                    _ => written.rfind(|&index| current.is_none_or(|current| index < current)),
                };
                neighbour.into_iter().for_each(|index| show_clip(scene, selection, transport, index));
            }
            _ => {}
        }
    }
}

/// However the studio ends, the terminal keeps the text of what was never saved.
impl Drop for Session {
    fn drop(&mut self) {
        self.tuner.finish_typing();
        for MissingEdit { place, text } in self.tuner.unsaved() {
            let warning = Diagnostic::warning(format!("`{text}` was only previewed, and is not in the file")).at(place);
            writeln!(std::io::stderr(), "{warning}").ok();
        }
    }
}

/// Selects a clip. A paused playhead that is not within it goes to its middle, where its effect shows.
fn show_clip(scene: &Scene, selection: &mut Selection, transport: &mut Transport, index: usize) {
    selection.select_clip(scene, index);
    let Some(index) = selection.clip().filter(|_| transport.rate().is_none()) else { return };
    let [start, end] = moving_span(scene.timeline.clips(), index);
    if transport.time() <= start || transport.time() > end {
        transport.seek(transport.nearest_frame((start + end) / 2.0).clamp(start, end));
    }
}

/// Plays on to the next hold; if it is already on its way there, jumps to it.
fn next_hold(transport: &mut Transport, scene: &Scene) {
    match scene.holds.after(transport.position()) {
        Some(hold) if transport.rate().is_some() => transport.seek(hold),
        Some(hold) => transport.play_until(hold),
        None => {}
    }
}
