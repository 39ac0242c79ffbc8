//! Everything that the user can ask of the studio, and the one table that gives it keys and names.

use std::path::{Path, PathBuf};

use egui::{Event, Key, KeyboardShortcut, Modifiers};

use super::panels::side::Tab;
use super::parts::PartPath;
use super::timeline::Mode;
use crate::diagnostic::Place;
use crate::scene::{ClipKey, ObjectId};
use crate::timing::Layer;

/// A change to the studio's state. Panels and keys return these; `Studio::apply` carries them out.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    TogglePlay,
    PlayBackward,
    Pause,
    PlayForward,
    StepFrames(i32),
    StepSeconds(i32),
    GoToStart,
    GoToEnd,
    PreviousBoundary,
    NextBoundary,
    Seek(f64),
    SetSpeed(f64),
    ToggleLooping,
    SetLoopIn,
    SetLoopOut,
    SetLoopRange([f64; 2]),
    LoopSelection,
    ClearLoopRange,

    ZoomTimelineIn,
    ZoomTimelineOut,
    FitTimeline,
    ToggleSnap,
    ToggleKeepRest,
    ShowRows(Mode),
    ToggleFold(ClipKey),
    /// Makes the selections that follow go to this part.
    FocusPart(PartPath),
    PlayPartAlone,
    /// Goes back from a part that plays alone to the scene that runs it.
    LeavePart,
    SelectClip(usize),
    /// Selects a clip that is being dragged, and leaves the playhead alone.
    GrabClip(usize),
    /// Adds a clip to the selection, or takes it out.
    ToggleClip(usize),
    SelectPreviousClip,
    SelectNextClip,
    SelectObject(Option<ObjectId>),
    SoloObject,
    HideObject,
    ShowAllObjects,
    ToggleMute(Layer),
    ToggleClipMute(ClipKey, Layer),
    UnmuteAll,
    Undo,
    Redo,
    /// Writes again the edits that an editor has saved its older text over.
    ApplyAgain,
    DismissOverwritten,
    /// Lists the unsaved previews.
    ShowUnsaved,
    /// Answers whether to leave a scene that has unsaved previews.
    AnswerClosing {
        discard: bool,
    },
    Cancel,

    FitPicture,
    /// Writes the view that a space has been dragged to.
    WriteView,
    ResetView,
    ToggleGrid,
    ToggleGuides,
    ToggleOnionSkin,
    ToggleMotionPath,

    ChooseFile,
    ChooseNew,
    ChooseCopy,
    Open(PathBuf),
    New(PathBuf),
    SaveCopy(PathBuf),
    OpenExample(&'static str),
    Reload,
    EditSelection,
    Edit(Place),
    ShowExport,
    ShowTab(Tab),
    ToggleExamples,
    ToggleConsole,
    ToggleSearch,
    ToggleShortcuts,
    ToggleFullscreen,
    Quit,

    Present,
    NextHold,
    PreviousHold,
    StopPresenting,
}

/// A heading of the list of shortcuts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Playing,
    Timeline,
    Picture,
    Studio,
    /// While presenting these are the only keys, and otherwise they do nothing.
    Presenting,
}

/// A command's name and keys.
pub struct Binding {
    pub command: Command,
    pub group: Group,
    pub label: &'static str,
    /// The first is the one that is shown.
    pub keys: &'static [KeyboardShortcut],
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(SHIFT);

macro_rules! bindings {
    ($($group:ident { $($command:expr, $label:literal, [$($modifiers:ident $key:ident),+];)+ })+) => {
        &[$($(Binding {
            command: $command,
            group: Group::$group,
            label: $label,
            keys: &[$(KeyboardShortcut::new($modifiers, Key::$key)),+],
        }),+),+]
    };
}

/// The source of the keys, the hover texts and the list of shortcuts.
pub static BINDINGS: &[Binding] = bindings! {
    Playing {
        Command::TogglePlay, "Play or pause", [PLAIN Space];
        Command::PlayBackward, "Play backwards; again for faster", [PLAIN J];
        Command::Pause, "Stop", [PLAIN K];
        Command::PlayForward, "Play forwards; again for faster", [PLAIN L];
        Command::StepFrames(-1), "Previous frame", [PLAIN ArrowLeft];
        Command::StepFrames(1), "Next frame", [PLAIN ArrowRight];
        Command::StepSeconds(-1), "One second back", [SHIFT ArrowLeft];
        Command::StepSeconds(1), "One second on", [SHIFT ArrowRight];
        Command::GoToStart, "First frame", [PLAIN Home];
        Command::GoToEnd, "Last frame", [PLAIN End];
        Command::PreviousBoundary, "Previous animation boundary", [PLAIN ArrowUp];
        Command::NextBoundary, "Next animation boundary", [PLAIN ArrowDown];
    }
    Timeline {
        Command::SelectPreviousClip, "Select the previous animation", [PLAIN Comma];
        Command::SelectNextClip, "Select the next animation", [PLAIN Period];
        Command::LoopSelection, "Loop the selected animation", [PLAIN X];
        Command::PlayPartAlone, "Play the part alone", [PLAIN P];
        Command::LeavePart, "Back out of the part", [SHIFT P];
        Command::SetLoopIn, "Set loop in", [PLAIN I];
        Command::SetLoopOut, "Set loop out", [PLAIN O];
        Command::ClearLoopRange, "Clear loop in and out", [ALT X];
        Command::ToggleLooping, "Loop", [CTRL L];
        Command::ToggleSnap, "Snap to animations and marks", [PLAIN S];
        Command::ToggleKeepRest, "Keep the rest in place", [PLAIN R];
        Command::ShowRows(Mode::Clips), "Rows of clips", [PLAIN Num1];
        Command::ShowRows(Mode::Objects), "A row for each object", [PLAIN Num2];
        Command::ShowRows(Mode::Keys), "Plot the selected keys", [PLAIN Num3];
        Command::ZoomTimelineIn, "Zoom the timeline in", [PLAIN Equals, PLAIN Plus];
        Command::ZoomTimelineOut, "Zoom the timeline out", [PLAIN Minus];
        Command::FitTimeline, "Fit the whole timeline", [SHIFT Z];
    }
    Picture {
        Command::FitPicture, "Fit the picture", [PLAIN F];
        Command::ToggleGrid, "Grid", [PLAIN G];
        Command::ToggleGuides, "Safe areas", [PLAIN T];
        Command::ToggleOnionSkin, "Onion skin", [PLAIN N];
        Command::ToggleMotionPath, "Motion path", [PLAIN M];
        Command::WriteView, "Write this view of the space", [PLAIN V];
        Command::ResetView, "Back to the scene's view of it", [SHIFT V];
        Command::SoloObject, "Solo the selected object", [SHIFT S];
        Command::HideObject, "Hide the selected object", [PLAIN H];
        Command::ShowAllObjects, "Show every object", [SHIFT H];
    }
    Studio {
        Command::Undo, "Undo", [CTRL Z];
        Command::Redo, "Redo", [CTRL_SHIFT Z, CTRL Y];
        Command::Cancel, "Cancel, close or deselect", [PLAIN Escape];
        Command::EditSelection, "Open in your editor", [PLAIN E];
        Command::ToggleSearch, "Search, or go to a time", [CTRL K, CTRL F];
        Command::ChooseNew, "New scene", [CTRL N];
        Command::ChooseFile, "Open a scene", [CTRL O];
        Command::ChooseCopy, "Save a copy", [CTRL_SHIFT S];
        Command::ToggleExamples, "Examples", [CTRL_SHIFT O];
        Command::Reload, "Load again", [CTRL R];
        Command::ShowExport, "Export", [CTRL E];
        Command::Present, "Present", [PLAIN F5];
        Command::ToggleConsole, "Console", [CTRL J];
        Command::ToggleFullscreen, "Full screen", [PLAIN F11];
        Command::ToggleShortcuts, "Shortcuts", [PLAIN Questionmark, PLAIN F1];
        Command::Quit, "Quit", [CTRL Q];
    }
    Presenting {
        Command::NextHold, "On to the next mark",
            [PLAIN ArrowRight, PLAIN Space, PLAIN ArrowDown, PLAIN PageDown, PLAIN Enter];
        Command::PreviousHold, "Back to the previous mark",
            [PLAIN ArrowLeft, PLAIN ArrowUp, PLAIN PageUp, PLAIN Backspace];
        Command::GoToStart, "First frame", [PLAIN Home];
        Command::GoToEnd, "Last frame", [PLAIN End];
        Command::ToggleFullscreen, "Full screen", [PLAIN F, PLAIN F11];
        Command::StopPresenting, "Stop presenting", [PLAIN Escape, PLAIN Q];
    }
};

impl Command {
    fn binding(&self) -> Option<&'static Binding> {
        BINDINGS.iter().find(|binding| binding.command == *self)
    }

    /// Its name in the table; empty for a command that has no key.
    pub fn label(&self) -> &'static str {
        self.binding().map_or("", |binding| binding.label)
    }

    /// Its first key as this system writes it; empty if it has none.
    pub fn key_text(&self, context: &egui::Context) -> String {
        self.binding().map(|binding| binding.key_text(context)).unwrap_or_default()
    }

    /// Whether it ends the work on the open scene.
    pub fn closes_the_scene(&self) -> bool {
        matches!(self, Self::Quit | Self::OpenExample(_) | Self::New(_) | Self::SaveCopy(_))
            || matches!(self, Self::Open(file) if is_scene(file))
    }

    /// Whether holding its key down does it again and again.
    fn repeats(&self) -> bool {
        use Command::*;
        matches!(self, StepFrames(_) | StepSeconds(_) | PreviousBoundary | NextBoundary | Undo | Redo)
            || matches!(self, ZoomTimelineIn | ZoomTimelineOut | SelectPreviousClip | SelectNextClip)
    }
}

impl Binding {
    /// Its first key as this system writes it.
    pub fn key_text(&self, context: &egui::Context) -> String {
        let shortcut = &self.keys[0];
        match shortcut.logical_key {
            key if is_symbol(key) => key.symbol_or_name().to_owned(),
            Key::Escape => "Esc".to_owned(),
            _ => context.format_shortcut(shortcut),
        }
    }
}

/// Whether a file's name says that it is a scene.
pub fn is_scene(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("luau"))
}

/// Keyboards differ in which of these need Shift.
fn is_symbol(key: Key) -> bool {
    matches!(key, Key::Questionmark | Key::Plus | Key::Equals | Key::Minus | Key::Comma | Key::Period)
}

fn find(key: Key, modifiers: Modifiers, presenting: bool) -> Option<&'static Binding> {
    let modifiers = Modifiers { shift: modifiers.shift && !is_symbol(key), ..modifiers };
    let matches =
        |shortcut: &KeyboardShortcut| shortcut.logical_key == key && modifiers.matches_exact(shortcut.modifiers);
    BINDINGS
        .iter()
        .find(|binding| (binding.group == Group::Presenting) == presenting && binding.keys.iter().any(matches))
}

/// Takes the presses of bound keys out of this pass's input, in order. A focused control keeps the keys that work it.
pub fn take_pressed(context: &egui::Context, presenting: bool) -> Vec<Command> {
    use Key::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, Space};
    let focused = context.egui_wants_keyboard_input();
    let mut commands = Vec::new();
    context.input_mut(|input| {
        input.events.retain(|event| {
            let &Event::Key { key, modifiers, repeat, pressed: true, .. } = event else { return true };
            let kept = focused && matches!(key, Space | ArrowLeft | ArrowRight | ArrowUp | ArrowDown);
            let Some(binding) = find(key, modifiers, presenting).filter(|_| !kept) else { return true };
            if !repeat || binding.command.repeats() {
                commands.push(binding.command.clone());
            }
            false
        });
    });
    commands
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_reaches_its_own_command() {
        for binding in BINDINGS {
            for shortcut in binding.keys {
                let found = find(shortcut.logical_key, shortcut.modifiers, binding.group == Group::Presenting);
                assert_eq!(found.map(|found| found.label), Some(binding.label), "{shortcut:?} clashes");
            }
        }
    }

    #[test]
    fn shift_counts_except_on_symbols() {
        let command = |key| find(key, SHIFT, false).map(|binding| binding.command.clone());
        assert_eq!(command(Key::ArrowLeft), Some(Command::StepSeconds(-1)));
        assert_eq!(command(Key::Questionmark), Some(Command::ToggleShortcuts));
        assert_eq!(command(Key::G), None);
    }

    #[test]
    fn the_manual_lists_every_shortcut() {
        let manual = include_str!("../../docs/studio.md");
        BINDINGS.iter().for_each(|binding| assert!(manual.contains(binding.label), "{}", binding.label));
    }
}
