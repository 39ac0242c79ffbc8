//! The state that belongs to the open file.

use std::io::Write;
use std::path::PathBuf;

use super::Wake;
use super::command::Command;
use super::document::Document;
use super::isolation::Isolation;
use super::loader::{Cause, Overrides};
use super::parts::PartPath;
use super::scene::{Scene, SortedTimes, moving_span};
use super::selection::Selection;
use super::timeline::{Mode, TimelinePanel};
use super::transport::Transport;
use super::tuning::{MissingEdit, Tuner, View};
use crate::diagnostic::{Diagnostic, Result};
use crate::scene::ClipKey;
use crate::script::Arg;
use crate::timing::Mute;

/// In seconds of loading.
const WORTH_AN_EARLY_PICTURE: f64 = 0.025;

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
    /// The clip that the loop range follows, and its part.
    pub looped: Option<(PartPath, ClipKey)>,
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
    pub fn open(
        file: PathBuf,
        opening: Opening,
        args: Arg,
        allowed_folders: Vec<PathBuf>,
        wake: &Wake,
    ) -> Result<Self> {
        let tuner = Tuner::default();
        let overrides = Overrides { args, allowed_folders, ..Overrides::default() };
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
        // An early picture is drawn on the side, so it is worth having only if much of a slow script comes after it.
        let (time, took) = (self.transport.time(), self.document.load_time.unwrap_or_default());
        let rest = took.as_secs_f64() * (1.0 - time / self.transport.duration());
        let is_plain = self.transport.rate().is_none() && self.document.alone().is_empty() && !self.isolation.is_on();
        let early_time = (is_plain && rest > WORTH_AN_EARLY_PICTURE).then_some(time);
        self.document.load(Overrides { sources: self.tuner.overrides(), early_time, ..self.overrides.clone() }, cause);
    }

    /// Whether the latest run was of the newest texts.
    pub fn is_current(&self) -> bool {
        self.document.loading_for().is_none() && self.tuner.revision() == self.revision
    }

    /// Calls `tune` with the tuner and its view of the scene, if there is one.
    pub fn tune<R>(&mut self, tune: impl FnOnce(&mut Tuner, &View) -> R) -> Option<R> {
        let (scene, offset) = self.selection.focus(&self.document)?;
        let view = View {
            timeline: &scene.timeline,
            sources: &scene.sources,
            time: self.transport.time() - offset,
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
        let is_there = |&key: &ClipKey| {
            self.document
                .whole()
                .into_iter()
                .flat_map(Scene::family)
                .any(|scene| scene.timeline.clip_with(key).is_some())
        };
        self.overrides.mute != Mute::NONE || self.overrides.clip_mutes.keys().any(is_there)
    }

    pub fn arrange(&mut self) {
        self.document.scene.iter_mut().for_each(|scene| scene.arrange(&self.overrides.toggled_folds));
    }

    /// Carries the playhead, the selection and the loop over to a newly loaded scene.
    pub fn adopt_scene(&mut self) -> Result<()> {
        self.arrange();
        self.carry_look_over();
        let Some(scene) = &self.document.scene else { return Ok(()) };
        self.transport.set_scene(scene.timeline.duration(), scene.timeline.settings().fps);
        self.selection.carry_over(scene);
        self.isolation.carry_over(&scene.timeline);
        if let Some((path, key)) = &self.looped {
            let span = scene
                .part_at(path)
                .and_then(|(part, offset)| Some(span_of(part, part.timeline.clip_with(*key)?, offset)));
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
    pub fn apply_to_scene(&mut self, command: &Command) {
        // Only the objects of the scene that is shown can be left out of its picture.
        if matches!(command, Command::SoloObject | Command::HideObject) && !self.selection.part.is_empty() {
            self.enter_part(self.selection.part.clone());
        }
        let Some((shown, (scene, offset))) = self.document.scene.as_ref().zip(self.selection.focus(&self.document))
        else {
            return;
        };
        let transport = &mut self.transport;
        let selection = &mut self.selection;
        let time = transport.time();
        match *command {
            Command::PreviousBoundary => {
                transport.seek(shown.boundary(time, SortedTimes::before, f64::max).unwrap_or(0.0))
            }
            Command::NextBoundary => transport.seek(shown.boundary(time, SortedTimes::after, f64::min).unwrap_or(time)),
            Command::NextHold => next_hold(transport, shown),
            Command::PreviousHold => transport.seek(shown.holds.before(time).unwrap_or(0.0)),
            Command::LoopSelection => {
                if let Some(index) = selection.clip() {
                    let span = span_of(scene, index, offset);
                    self.looped = Some((selection.part.clone(), scene.timeline.clips()[index].key));
                    transport.set_loop_range(Some(span));
                    transport.seek(span[0]);
                    transport.play(1.0);
                }
            }
            Command::SelectClip(index) => show_clip((scene, offset), selection, transport, index),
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
            Command::SelectObject(Some(id)) => selection.select_object(scene, id, time - offset),
            Command::SelectPreviousClip | Command::SelectNextClip => {
                let mut written = scene.written.iter().copied();
                let current = selection.clip();
                let neighbour = match command {
                    Command::SelectNextClip => written.find(|&index| current.is_none_or(|current| index > current)),
                    _ => written.rfind(|&index| current.is_none_or(|current| index < current)),
                };
                neighbour.into_iter().for_each(|index| show_clip((scene, offset), selection, transport, index));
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

/// When a clip moves, if its scene's clock is 0 at `offset`.
fn span_of(scene: &Scene, clip: usize, offset: f64) -> [f64; 2] {
    moving_span(scene.timeline.clips(), clip).map(|time| time + offset)
}

/// Selects a clip. A paused playhead that is not within it goes to its middle, where its effect shows.
fn show_clip((scene, offset): (&Scene, f64), selection: &mut Selection, transport: &mut Transport, index: usize) {
    selection.select_clip(scene, index);
    let Some(index) = selection.clip().filter(|_| transport.rate().is_none()) else { return };
    let [start, end] = span_of(scene, index, offset);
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
