//! The studio's state, and what each command does to it.

use std::path::PathBuf;
use std::time::Duration;

use egui::ViewportCommand;

use super::command::{Command, is_scene};
use super::desktop::{self, FileChooser};
use super::export_dialog::ExportDialog;
use super::gallery::{self, ExampleFolder};
use super::loader::Cause;
use super::memory::Memory;
use super::panels::Panes;
use super::panels::console::Notices;
use super::panels::search::Search;
use super::panels::side::Tab;
use super::panels::status::FrameTime;
use super::picture::Picture;
use super::read_ahead::ReadAhead;
use super::selection::Selection;
use super::session::{Opening, Session};
use super::{Launch, Wake, opening};
use crate::diagnostic::{Diagnostic, Place, Result};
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
    pub memory: Memory,
    pub chooser: FileChooser,
    /// What the chooser's file is for.
    pub with_chosen: fn(PathBuf) -> Command,
    #[cfg(feature = "playback")]
    speaker: super::speaker::Speaker,
    read_ahead: ReadAhead,
    pub wake: Wake,
}

impl Studio {
    /// Starts to load the scene at once, so that it is ready by the time that there is a window.
    pub fn new(launch: Launch, wake: Wake) -> Result<Self> {
        let (file, examples) = match launch.file {
            Some(file) => (file, None),
            None => ExampleFolder::new().map(|copies| (copies.path_of(gallery::FIRST), Some(copies)))?,
        };
        let memory = Memory::open(launch.memory_file);
        let opening = if launch.present { Opening::Present } else { opening::usual(&memory, &file) };
        let mut session = Session::open(
            file,
            launch.at.map_or(opening, Opening::PauseAt),
            launch.args,
            launch.allowed_folders,
            &wake,
        )?;
        session.timeline.mode = memory.layout.timeline_mode;
        Ok(Self {
            session,
            panes: Panes {
                presenting: launch.present,
                examples: examples.is_some(),
                console: memory.layout.shows_console,
                ..Panes::default()
            },
            picture: Picture::default(),
            export: ExportDialog::new(wake.clone()),
            notices: Notices::default(),
            frame_time: FrameTime::default(),
            examples,
            only_presents: launch.present,
            memory,
            chooser: FileChooser::default(),
            with_chosen: Command::Open,
            #[cfg(feature = "playback")]
            speaker: Default::default(),
            read_ahead: ReadAhead::default(),
            wake,
        })
    }

    /// Takes in the workers' news, and says whether the window should show it. It does not depend on painting,
    /// which a hidden window may never be asked to do.
    pub fn poll(&mut self) -> bool {
        let answer = self.chooser.answer();
        let chosen = answer.is_some();
        match answer {
            Some(Ok(file)) => self.panes.chosen = Some((self.with_chosen)(file)),
            Some(Err(error)) => self.notices.push(error),
            None => {}
        }
        let exported = self.export.poll(&mut self.notices);
        self.take_news(Duration::ZERO) | chosen | exported
    }

    /// Loads the scene again after one of its files was saved. Another program's save ends a drag in that file.
    pub fn reload_after_save(&mut self) {
        let was_editing = self.session.tuner.is_editing();
        self.session.tuner.files_changed();
        if was_editing && !self.session.tuner.is_editing() {
            self.abandon_drags();
        }
        self.session.load(Cause::Save);
    }

    fn take_news(&mut self, patience: Duration) -> bool {
        let news = self.session.document.news(patience);
        if news.saved {
            self.reload_after_save();
        }
        if self.session.is_current() {
            self.session.tuner.note_outcome(self.session.document.error());
        }
        if news.replaced {
            self.notices.report(self.session.adopt_scene());
        }
        let is_visible = news.visible || news.trouble.is_some();
        if let Some(trouble) = news.trouble {
            self.notices.push(trouble);
        }
        is_visible
    }

    /// Ends a pass of the panels: loads what they tuned, and brings the sound to the playhead.
    /// Says whether that gave the panels something new to show.
    pub fn end_pass(&mut self) -> bool {
        #[cfg(feature = "playback")]
        self.speaker.follow(self.session.document.scene.as_ref(), &self.session.transport, !self.panes.presenting);
        if let Some((scene, placement)) = self.session.document.scene.as_ref().zip(self.picture.stage().placement) {
            self.read_ahead.follow(scene, &self.session.transport, placement.size());
        }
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

    fn edit_selection(&self) -> Result<()> {
        let Session { document, selection, .. } = &self.session;
        let of_error = document.error().and_then(|error| error.place.as_deref().cloned());
        let of_selection = || self.session.scene().and_then(|scene| scene.place(selection.site(scene)?));
        desktop::edit(&of_error.or_else(of_selection).unwrap_or_else(|| Place::in_text(document.path(), "", 0)))
    }

    /// Ends the drag in the timeline or on the picture without saving it, and says whether there was one.
    fn abandon_drags(&mut self) -> bool {
        self.session.timeline.abandon_drag() | self.picture.abandon_drag()
    }

    /// Backs out of the innermost thing that is going on.
    fn cancel(&mut self) {
        if self.abandon_drags() | self.session.tuner.is_editing() {
            self.session.tuner.cancel();
        } else if !self.notices.dismiss() && !self.session.drop_look() {
            self.deselect();
        }
    }

    fn deselect(&mut self) {
        self.session.selection = Selection::default();
        self.panes.turn_to(Tab::default());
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

    fn attempt(&mut self, action: impl FnOnce(&mut Self) -> Result<()>) {
        let outcome = action(self);
        self.notices.report(outcome);
    }

    fn carry_out(&mut self, command: Command, context: &egui::Context) {
        let Self { session, panes, picture, notices, .. } = self;
        if matches!(
            command,
            Command::SetLoopIn | Command::SetLoopOut | Command::SetLoopRange(_) | Command::ClearLoopRange
        ) {
            session.looped = None;
        }
        // An audience gets the whole scene.
        if matches!(command, Command::ShowExport | Command::Present) {
            session.show_alone(Vec::new());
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
            Command::PreviousBoundary | Command::NextBoundary | Command::LoopSelection => {
                session.apply_to_scene(&command)
            }
            Command::NextHold | Command::PreviousHold => session.apply_to_scene(&command),

            Command::ZoomTimelineIn => session.timeline.zoom(2.0, transport),
            Command::ZoomTimelineOut => session.timeline.zoom(0.5, transport),
            Command::FitTimeline => session.timeline.fit(),
            Command::ToggleSnap => session.timeline.snaps ^= true,
            Command::ToggleKeepRest => session.timeline.keeps_rest ^= true,
            Command::ShowRows(mode) => session.timeline.mode = mode,
            Command::ToggleFold(key) => {
                if !session.overrides.toggled_folds.remove(&key) {
                    session.overrides.toggled_folds.insert(key);
                }
                session.arrange();
            }
            Command::FocusPart(path) => session.focus(path),
            Command::PlayPartAlone => {
                notices.report(session.play_part_alone());
                panes.turn_to(if session.selection.clip().is_some() { panes.tab } else { Tab::default() });
            }
            Command::LeavePart => {
                session.show_alone(session.document.alone().split_last().map_or(&[][..], |path| path.1).into());
                self.deselect();
            }
            Command::SelectClip(_)
            | Command::GrabClip(_)
            | Command::ToggleClip(_)
            | Command::SelectPreviousClip
            | Command::SelectNextClip => {
                session.apply_to_scene(&command);
                panes.turn_to(Tab::Timing);
            }
            Command::SelectObject(Some(_)) => {
                session.apply_to_scene(&command);
                panes.turn_to(Tab::Object);
            }
            Command::SelectObject(None) => self.deselect(),
            Command::SoloObject | Command::HideObject | Command::ShowAllObjects => session.apply_to_scene(&command),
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
            Command::Undo | Command::Redo => {
                self.abandon_drags();
                if command == Command::Undo { self.session.tuner.undo() } else { self.session.tuner.redo() }
            }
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
            Command::WriteView => notices.report(session.write_look()),
            Command::ResetView => _ = session.drop_look(),
            Command::ToggleGrid => picture.aids.grid ^= true,
            Command::ToggleGuides => picture.aids.guides ^= true,
            Command::ToggleOnionSkin => picture.aids.onion_skin ^= true,
            Command::ToggleMotionPath => picture.aids.motion_path ^= true,

            Command::ChooseFile | Command::ChooseNew | Command::ChooseCopy => self.choose(&command),
            Command::Open(file) if is_scene(&file) => self.attempt(|studio| studio.open(file)),
            Command::Open(file) => notices.push(
                Diagnostic::error(format!("`{}` is not a scene", file.display())).with_hint("scenes are `.luau` files"),
            ),
            Command::OpenExample(file) => self.attempt(|studio| studio.open_example(file)),
            Command::New(file) => self.attempt(|studio| studio.open_new(file)),
            Command::SaveCopy(file) => self.attempt(|studio| studio.open_copy(file)),
            Command::Reload => self.reload_after_save(),
            Command::EditSelection => self.attempt(|studio| studio.edit_selection()),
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
            Command::ToggleSearch => panes.search = panes.search.is_none().then(Search::default),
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
