//! The studio's state, and what each command does to it.

use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use egui::ViewportCommand;

use super::command::{Command, is_scene};
use super::desktop::{self, FileChooser};
use super::document::Document;
use super::export_dialog::ExportDialog;
use super::gallery::{self, ExampleFolder};
use super::loader::{Cause, Overrides};
use super::panels::Panes;
use super::panels::console::Notices;
use super::panels::side::Tab;
use super::panels::status::FrameTime;
use super::picture::Picture;
use super::scene::{Scene, moving_span};
use super::selection::Selection;
use super::timeline::{Arrangement, TimelinePanel};
use super::transport::Transport;
use super::tuning::{MissingEdit, Tuner, View};
use super::{Launch, Wake};
use crate::diagnostic::{Diagnostic, Place, Result};
use crate::scene::ClipKey;
use crate::timing::Mute;

/// While tuning, a scene that loads within this time is waited for, so that the picture follows in the same frame.
const QUICK_LOAD: Duration = Duration::from_millis(8);

/// The whole studio but for its window.
pub struct Studio {
    pub session: Session,
    pub panes: Panes,
    pub picture: Picture,
    pub export: ExportDialog,
    pub notices: Notices,
    pub frame_time: FrameTime,
    pub examples: Option<ExampleFolder>,
    /// Whether leaving the presentation ends the program.
    only_presents: bool,
    chooser: FileChooser,
    #[cfg(feature = "playback")]
    speaker: super::speaker::Speaker,
    wake: Wake,
}

/// The state that belongs to the open file.
pub struct Session {
    pub document: Document,
    pub transport: Transport,
    pub selection: Selection,
    pub timeline: TimelinePanel,
    pub tuner: Tuner,
    /// Its `sources` are left empty: they are the tuner's.
    pub overrides: Overrides,
    /// The clip that the loop range follows.
    looped: Option<ClipKey>,
    /// The tuner's revision at the latest load.
    revision: u64,
    /// What to do when the first scene arrives.
    opening: Option<Opening>,
}

enum Opening {
    Play,
    Present,
    PauseAt(String),
}

impl Session {
    fn open(file: PathBuf, opening: Opening, allowed_folders: Vec<PathBuf>, wake: &Wake) -> Result<Self> {
        let tuner = Tuner::default();
        let overrides = Overrides { allowed_folders, ..Overrides::default() };
        Ok(Self {
            document: Document::open(file, overrides.clone(), wake)?,
            transport: Transport::default(),
            selection: Selection::default(),
            timeline: TimelinePanel::default(),
            looped: None,
            revision: tuner.revision(),
            tuner,
            overrides,
            opening: Some(opening),
        })
    }

    fn load(&mut self, cause: Cause) {
        self.revision = self.tuner.revision();
        self.document.load(Overrides { sources: self.tuner.overrides(), ..self.overrides.clone() }, cause);
    }

    /// Calls `tune` with the tuner and its view of the scene, if there is one.
    pub fn tune<R>(&mut self, tune: impl FnOnce(&mut Tuner, &View) -> R) -> Option<R> {
        let scene = self.document.scene.as_ref()?;
        let view = View {
            timeline: &scene.timeline,
            sources: &scene.sources,
            time: self.transport.time(),
            selected: self.selection.clip(),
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

    fn arrange(&mut self) {
        let folds = &self.overrides.toggled_folds;
        if let Some(scene) = self.document.scene.as_mut().filter(|scene| scene.arrangement.toggled() != folds) {
            scene.arrangement = Arrangement::new(scene.timeline.clips(), folds);
        }
    }

    fn take_up_scene(&mut self) -> Result<()> {
        self.arrange();
        let Some(scene) = &self.document.scene else { return Ok(()) };
        self.transport.set_scene(scene.timeline.duration(), scene.timeline.settings().fps);
        self.selection.carry_over(scene);
        if let Some(key) = self.looped {
            let span = scene.timeline.clip_with(key).map(|index| moving_span(scene.timeline.clips(), index));
            self.transport.set_loop_range(span);
        }
        // The marks that come after a slow simulation are not known until it is done.
        let is_whole = self.document.simulated.is_none();
        let can_open = |opening: &mut Opening| match opening {
            Opening::Play => true,
            Opening::PauseAt(time) => is_whole || time == "end",
            Opening::Present => is_whole,
        };
        match self.opening.take_if(can_open) {
            Some(Opening::Play) => self.transport.play(1.0),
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
    fn navigate(&mut self, command: &Command) {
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
            Command::SelectClip(index) => selection.select_clip(scene, index),
            Command::SelectObject(Some(id)) => selection.select_object(scene, id, time),
            Command::SelectPreviousClip | Command::SelectNextClip => {
                let mut written = scene.written.iter().copied();
                let current = selection.clip();
                let neighbour = match command {
                    Command::SelectNextClip => written.find(|&index| current.is_none_or(|current| index > current)),
                    _ => written.rfind(|&index| current.is_none_or(|current| index < current)),
                };
                neighbour.into_iter().for_each(|index| selection.select_clip(scene, index));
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

/// Plays on to the next hold; if it is already on its way there, jumps to it.
fn next_hold(transport: &mut Transport, scene: &Scene) {
    match scene.holds.after(transport.position()) {
        Some(hold) if transport.rate().is_some() => transport.seek(hold),
        Some(hold) => transport.play_until(hold),
        None => {}
    }
}

impl Studio {
    /// Starts to load the scene at once, so that it is ready by the time that there is a window.
    pub fn new(launch: Launch, wake: Wake) -> Result<Self> {
        let (file, examples) = match launch.file {
            Some(file) => (file, None),
            None => ExampleFolder::new().map(|copies| (copies.path_of(gallery::FIRST), Some(copies)))?,
        };
        let opening = launch.at.map_or(if launch.present { Opening::Present } else { Opening::Play }, Opening::PauseAt);
        Ok(Self {
            session: Session::open(file, opening, launch.allowed_folders, &wake)?,
            panes: Panes { presenting: launch.present, examples: examples.is_some(), ..Panes::default() },
            picture: Picture::default(),
            export: ExportDialog::new(wake.clone()),
            notices: Notices::default(),
            frame_time: FrameTime::default(),
            examples,
            only_presents: launch.present,
            chooser: FileChooser::default(),
            #[cfg(feature = "playback")]
            speaker: Default::default(),
            wake,
        })
    }

    /// Takes in the workers' news, and says whether the window should show it. It does not depend on painting,
    /// which a hidden window may never be asked to do.
    pub fn poll(&mut self) -> bool {
        let answer = self.chooser.answer();
        let chosen = answer.is_some();
        match answer {
            Some(Ok(file)) => self.panes.chosen = Some(file),
            Some(Err(error)) => self.notices.push(error),
            None => {}
        }
        let exported = self.export.poll(&mut self.notices);
        self.take_news(Duration::ZERO) | chosen | exported
    }

    /// Loads the scene again after one of its files was saved. Another program's save ends a drag in that file.
    pub fn take_in_save(&mut self) {
        let was_editing = self.session.tuner.is_editing();
        self.session.tuner.files_changed();
        if was_editing && !self.session.tuner.is_editing() {
            self.session.timeline.abandon_drag();
        }
        self.session.load(Cause::Save);
    }

    fn take_news(&mut self, patience: Duration) -> bool {
        let news = self.session.document.news(patience);
        if news.saved {
            self.take_in_save();
        }
        if news.replaced {
            self.notices.report(self.session.take_up_scene());
            #[cfg(feature = "playback")]
            self.session.document.scene.iter().for_each(|scene| self.speaker.set_cues(scene.timeline.cues()));
        }
        news.trouble.map(|trouble| self.notices.push(trouble)).is_some() || news.visible
    }

    /// Ends a pass of the panels: loads what they tuned, and brings the sound to the playhead.
    /// Says whether that gave the panels something new to show.
    pub fn settle(&mut self) -> bool {
        #[cfg(feature = "playback")]
        self.speaker.follow(&self.session.transport);
        let messages = self.session.tuner.take_messages();
        let told = !messages.is_empty();
        messages.into_iter().for_each(|message| self.notices.push(message));
        if self.session.tuner.revision() == self.session.revision {
            return told;
        }
        self.session.load(Cause::Preview);
        let is_quick = self.session.document.load_time.is_some_and(|took| took < QUICK_LOAD);
        (is_quick && self.take_news(QUICK_LOAD)) || told
    }

    /// Whether the open file is a copy of a built-in example.
    pub fn shows_example(&self) -> bool {
        self.examples.as_ref().is_some_and(|copies| self.session.document.path().starts_with(copies.folder()))
    }

    fn open(&mut self, file: PathBuf) {
        let opening = if self.panes.presenting { Opening::Present } else { Opening::Play };
        match Session::open(file, opening, self.session.overrides.allowed_folders.clone(), &self.wake) {
            Ok(session) => self.session = session,
            Err(error) => return self.notices.push(error),
        }
        self.panes.tab = Tab::default();
        self.panes.examples &= self.shows_example();
        self.picture.forget();
        self.notices.dismiss();
    }

    fn open_example(&mut self, file: &str) -> Result<()> {
        let copies = self.examples.take().map_or_else(ExampleFolder::new, Ok)?;
        let path = self.examples.insert(copies).path_of(file);
        self.open(path);
        Ok(())
    }

    fn edit_selection(&self) -> Result<()> {
        let Session { document, selection, .. } = &self.session;
        let of_error = document.error().and_then(|error| error.place.as_deref().cloned());
        let of_selection = || document.scene.as_ref().and_then(|scene| scene.place(selection.site(scene)?));
        desktop::edit(&of_error.or_else(of_selection).unwrap_or_else(|| Place::in_text(document.path(), "", 0)))
    }

    /// Backs out of the innermost thing that is going on.
    fn cancel(&mut self) {
        if self.session.timeline.abandon_drag() | self.session.tuner.is_editing() {
            self.session.tuner.cancel();
        } else if !self.notices.dismiss() {
            self.deselect();
        }
    }

    fn deselect(&mut self) {
        self.session.selection = Selection::default();
        self.panes.tab = Tab::default();
    }

    /// Carries out one command. One that would lose unsaved previews waits for the user's answer.
    pub fn apply(&mut self, command: Command, context: &egui::Context) {
        // What was typed belongs to the state in which it was typed.
        self.session.tuner.finish_typing();
        // Asking twice, as with the window's close button, is an answer too.
        let is_repeated = self.panes.closing.take_if(|closing| *closing == command).is_some();
        if command.closes_the_scene() && !is_repeated && !self.session.tuner.unsaved().is_empty() {
            self.panes.closing = Some(command);
            return;
        }
        self.carry_out(command, context);
    }

    fn carry_out(&mut self, command: Command, context: &egui::Context) {
        let Self { session, panes, picture, notices, .. } = self;
        if matches!(
            command,
            Command::SetLoopIn | Command::SetLoopOut | Command::SetLoopRange(_) | Command::ClearLoopRange
        ) {
            session.looped = None;
        }
        let transport = &mut session.transport;
        match command {
            Command::TogglePlay => transport.toggle_play(),
            Command::PlayBackward => transport.play(-1.0),
            Command::Pause => transport.pause(),
            Command::PlayForward => transport.play(1.0),
            Command::StepFrames(frames) => transport.step(frames.into()),
            Command::StepSeconds(seconds) => transport.step((f64::from(seconds) * transport.fps().ceil()) as i64),
            Command::GoToStart => transport.seek(0.0),
            Command::GoToEnd => transport.seek(f64::INFINITY),
            Command::Seek(time) => transport.seek(time),
            Command::SetSpeed(speed) => transport.set_speed(speed),
            Command::ToggleLooping => transport.toggle_looping(),
            Command::SetLoopIn => transport.set_loop_in(),
            Command::SetLoopOut => transport.set_loop_out(),
            Command::SetLoopRange(range) => transport.set_loop_range(Some(range)),
            Command::ClearLoopRange => transport.set_loop_range(None),
            Command::PreviousBoundary | Command::NextBoundary | Command::LoopSelection => session.navigate(&command),
            Command::NextHold | Command::PreviousHold => session.navigate(&command),

            Command::ZoomTimelineIn => session.timeline.zoom(2.0, transport),
            Command::ZoomTimelineOut => session.timeline.zoom(0.5, transport),
            Command::FitTimeline => session.timeline.fit(),
            Command::ToggleSnap => session.timeline.snaps ^= true,
            Command::ToggleFold(key) => {
                if !session.overrides.toggled_folds.remove(&key) {
                    session.overrides.toggled_folds.insert(key);
                }
                session.arrange();
            }
            Command::SelectClip(_) | Command::SelectPreviousClip | Command::SelectNextClip => {
                session.navigate(&command);
                panes.tab = Tab::Timing;
            }
            Command::SelectObject(Some(_)) => {
                session.navigate(&command);
                panes.tab = Tab::Object;
            }
            Command::SelectObject(None) => self.deselect(),
            Command::PreviewDuration { clip, seconds } => {
                session.tune(|tuner, view| tuner.preview_duration(view, clip, seconds));
            }
            Command::CommitEdit => session.tuner.commit(),
            Command::ToggleMute(layer) => {
                session.overrides.mute = session.overrides.mute.toggled(layer);
                session.load(Cause::Preview);
            }
            Command::ToggleClipMute(key, layer) => {
                let mute = session.overrides.clip_mutes.remove(&key).unwrap_or_default().toggled(layer);
                session.overrides.clip_mutes.extend((mute != Mute::NONE).then_some((key, mute)));
                session.load(Cause::Preview);
            }
            Command::UnmuteAll => {
                (session.overrides.mute, session.overrides.clip_mutes) = Default::default();
                session.load(Cause::Preview);
            }
            Command::Undo => session.tuner.undo(),
            Command::Redo => session.tuner.redo(),
            Command::ApplyAgain => session.tuner.apply_again(),
            Command::DismissOverwritten => session.tuner.dismiss_overwritten(),
            Command::ShowUnsaved => {
                self.deselect();
                self.panes.tab = Tab::Timing;
            }
            Command::AnswerClosing { discard } => {
                if let Some(closing) = panes.closing.take().filter(|_| discard) {
                    self.carry_out(closing, context);
                }
            }
            Command::Cancel => self.cancel(),

            Command::FitPicture => picture.fit(),
            Command::ToggleGrid => picture.aids.grid ^= true,
            Command::ToggleOnionSkin => picture.aids.onion_skin ^= true,
            Command::ToggleMotionPath => picture.aids.motion_path ^= true,

            Command::ChooseFile => {
                self.chooser.ask(&self.wake, |dialog| dialog.add_filter("Scenes", &["luau"]).pick_file());
            }
            Command::Open(file) if is_scene(&file) => self.open(file),
            Command::Open(file) => notices.push(
                Diagnostic::error(format!("`{}` is not a scene", file.display())).with_hint("scenes are `.luau` files"),
            ),
            Command::OpenExample(file) => {
                let opened = self.open_example(file);
                self.notices.report(opened);
            }
            Command::Reload => self.take_in_save(),
            Command::EditSelection => {
                let started = self.edit_selection();
                self.notices.report(started);
            }
            Command::Edit(place) => notices.report(desktop::edit(&place)),
            Command::ShowExport => {
                self.session.transport.pause();
                let file = self.session.document.path();
                // An example's own folder is a temporary one, which is no place for a finished film.
                let beside = file.file_name().filter(|_| self.shows_example()).map_or(file, |name| name.as_ref());
                self.export.open(beside, &self.session.transport);
            }
            Command::ShowTab(tab) => panes.tab = tab,
            Command::ToggleExamples => panes.examples ^= true,
            Command::ToggleConsole => panes.console ^= true,
            Command::ToggleShortcuts => panes.shortcuts ^= true,
            Command::ToggleFullscreen => {
                let fullscreen = context.input(|input| input.viewport().fullscreen.unwrap_or(false));
                context.send_viewport_cmd(ViewportCommand::Fullscreen(!fullscreen));
            }
            Command::Quit => context.send_viewport_cmd(ViewportCommand::Close),

            Command::Present => {
                panes.presenting = true;
                transport.pause();
                transport.set_speed(1.0);
            }
            Command::StopPresenting if self.only_presents => self.apply(Command::Quit, context),
            Command::StopPresenting => {
                panes.presenting = false;
                transport.pause();
                context.send_viewport_cmd(ViewportCommand::Fullscreen(false));
            }
        }
    }
}
