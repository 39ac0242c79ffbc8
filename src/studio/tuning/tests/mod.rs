//! Drives the tuner through its controls, on real files, with the window's part played by [`Desk`].

mod controls;
mod write_back;

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use egui::{Key, Modifiers, OutputCommand, Pos2, Vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::{InspectorRequest, Tuner, View};
use crate::scene::{Clip, ClipKey, Timeline};
use crate::script::{self, LoadOptions, Source};
use crate::studio::theme;
use crate::timing::Mute;

struct Scene {
    timeline: Timeline,
    sources: Vec<Source>,
}

fn load(path: PathBuf, sources: HashMap<PathBuf, String>, previous: Vec<Source>) -> Scene {
    let run = move || {
        let loaded = script::load(&path, LoadOptions { sources, previous, ..LoadOptions::default() });
        Scene {
            timeline: loaded.timeline.unwrap_or_else(|| panic!("{:?}", loaded.diagnostics)),
            sources: loaded.sources,
        }
    };
    std::thread::Builder::new().stack_size(script::STACK_BYTES).spawn(run).unwrap().join().unwrap()
}

/// What the window keeps around a tuner.
struct Desk {
    folder: tempfile::TempDir,
    tuner: Tuner,
    scene: Scene,
    revision: u64,
    /// While set, reloads do not finish.
    is_busy: bool,
    selected: Option<usize>,
    time: f64,
    mute: Mute,
    clip_mutes: HashMap<ClipKey, Mute>,
    copied: String,
}

impl Desk {
    fn show(&mut self, ui: &mut egui::Ui) {
        if !self.is_busy && std::mem::replace(&mut self.revision, self.tuner.revision()) != self.revision {
            self.scene = load(self.path(), self.tuner.overrides(), self.scene.sources.clone());
        }
        if ui.input(|input| input.key_pressed(Key::Escape)) {
            self.tuner.cancel();
        }
        let requests = self.with_view(|tuner, view| {
            tuner.begin_pass(ui);
            tuner.sliders(ui, view);
            let requests = tuner.inspector(ui, view);
            tuner.end_pass(ui);
            requests
        });
        for request in requests {
            match request {
                InspectorRequest::ToggleMute(layer) => self.mute = self.mute.toggled(layer),
                InspectorRequest::ToggleClipMute(key, layer) => {
                    let mute = self.clip_mutes.entry(key).or_default();
                    *mute = mute.toggled(layer);
                }
                InspectorRequest::Select(index) => self.selected = Some(index),
                InspectorRequest::Loop => self.time = self.scene.timeline.clips()[self.selected.unwrap()].start,
            }
        }
        for command in ui.output(|output| output.commands.clone()) {
            if let OutputCommand::CopyText(text) = command {
                self.copied = text;
            }
        }
    }

    fn with_view<R>(&mut self, act: impl FnOnce(&mut Tuner, &View) -> R) -> R {
        let Self { scene: Scene { timeline, sources }, time, selected, mute, clip_mutes, tuner, .. } = self;
        act(
            tuner,
            &View {
                timeline,
                sources,
                time: *time,
                selected: *selected,
                also_selected: &[],
                shows_keys: false,
                mute: *mute,
                clip_mutes,
            },
        )
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join("scene.luau")
    }
}

/// Someone at the inspector.
struct User(Harness<'static, Option<Desk>>);

impl User {
    /// With the first clip selected, of a scene that plays `animation` on the square `sq`.
    fn playing(animation: &str) -> Self {
        Self::with_files(&[("scene.luau", &format!("local sq = square{{ name = \"sq\" }}\nplay({animation})\n"))])
    }

    fn with_files(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let show = |ui: &mut egui::Ui, desk: &mut Option<Desk>| desk.iter_mut().for_each(|desk| desk.show(ui));
        let mut harness = Harness::builder().with_size([356.0, 1200.0]).build_ui_state(show, None);
        theme::apply(&harness.ctx);
        *harness.state_mut() = Some(Desk {
            scene: load(folder.path().join("scene.luau"), HashMap::new(), Vec::new()),
            folder,
            tuner: Tuner::default(),
            revision: 0,
            is_busy: false,
            selected: Some(0),
            time: 0.25,
            mute: Mute::NONE,
            clip_mutes: HashMap::new(),
            copied: String::new(),
        });
        let mut user = Self(harness);
        user.wait();
        user
    }

    fn wait(&mut self) {
        self.0.run_steps(3);
        while self.desk().tuner.is_parsing() {
            self.0.run_steps(2);
        }
    }

    fn desk(&mut self) -> &mut Desk {
        self.0.state_mut().as_mut().unwrap()
    }

    fn act(&mut self, act: impl FnOnce(&mut Desk)) {
        act(self.desk());
        self.wait();
    }

    /// The selected clip in the loaded scene.
    fn clip(&mut self) -> &Clip {
        let desk = self.desk();
        &desk.scene.timeline.clips()[desk.selected.unwrap()]
    }

    fn ease(&mut self) -> String {
        self.clip().timing.ease.to_string()
    }

    fn file(&mut self) -> String {
        fs::read_to_string(self.desk().path()).unwrap()
    }

    /// The animation of [`Self::playing`], as the file now has it.
    fn saved(&mut self) -> String {
        self.file().split_once("\nplay(").unwrap().1.strip_suffix(")\n").unwrap().into()
    }

    fn messages(&mut self) -> String {
        self.desk().tuner.take_messages().iter().map(ToString::to_string).collect()
    }

    fn sees(&self, words: &str) -> bool {
        self.0.query_all_by_label_contains(words).next().is_some()
    }

    fn place(&self, label: &str) -> Pos2 {
        self.0.get_by_label(label).rect().center()
    }

    fn hover(&mut self, place: Pos2) {
        self.0.hover_at(place);
        self.wait();
    }

    fn click(&mut self, label: &str) {
        self.0.get_by_label(label).click();
        self.wait();
    }

    fn press(&mut self, key: Key) {
        self.0.key_press(key);
        self.wait();
    }

    fn fill(&mut self, label: &str, text: &str) {
        self.click(label);
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.0.event(egui::Event::Text(text.into()));
        self.wait();
    }

    fn enter(&mut self, label: &str, text: &str) {
        self.fill(label, text);
        self.press(Key::Enter);
    }

    /// Presses a control and moves the pointer `by`, without letting go. Gives where the pointer is.
    fn pull(&mut self, label: &str, by: [f32; 2]) -> Pos2 {
        let from = self.place(label);
        self.hover(from);
        self.0.drag_at(from);
        for share in [0.5, 1.0] {
            self.hover(from + Vec2::from(by) * share);
        }
        from + Vec2::from(by)
    }

    fn release(&mut self, place: Pos2) {
        self.0.drop_at(place);
        self.wait();
    }

    fn drag(&mut self, label: &str, by: [f32; 2]) {
        let end = self.pull(label, by);
        self.release(end);
    }
}
