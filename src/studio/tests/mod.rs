//! The whole studio worked through its panels, with no window or GPU.

mod documents;
mod edits;
mod finding;
mod gestures;
mod parts;
mod picture;
mod placing;
mod random_use;
mod retiming;
mod routes;
mod spaces;
mod timeline;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;

use super::app::Studio;
use super::command::Command;
use super::scene::Scene;
use super::session::Session;
use super::{Launch, theme};

/// A square that crosses the frame in two seconds, passes a mark, and turns for two more.
const PLAIN: &str = r#"scene{ fps = 10, ease = "linear" }
local sq = square{ name = "sq", fill = "red", at = {-4, 0} }
play(shift{ sq, name = "cross", by = {8, 0}, duration = 2 })
mark("there")
play(rotate{ sq, name = "turn", by = 1, duration = 2 })
"#;

/// A studio on a scene in a temporary folder.
struct Rig {
    harness: Harness<'static, Studio>,
    wakes: Receiver<()>,
    folder: tempfile::TempDir,
    held: Modifiers,
}

impl Rig {
    /// Opens `source`, paused at its start.
    fn new(source: &str) -> Self {
        Self::launch(&[("scene.luau", source.as_bytes())], Launch { at: Some("0".into()), ..Launch::default() })
    }

    /// The same in a window of this size, which may show the whole inspector.
    fn sized(source: &str, size: [f32; 2]) -> Self {
        let mut rig = Self::new(source);
        rig.harness.set_size(size.into());
        rig.settle();
        rig
    }

    /// Writes `files` and opens the first of them.
    fn launch(files: &[(&str, &[u8])], launch: Launch) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (wake, wakes) = mpsc::channel();
        for (name, bytes) in files {
            let mut file = std::fs::File::create(folder.path().join(name)).unwrap();
            std::io::Write::write_all(&mut file, bytes).unwrap();
            // A file that was written this very moment counts as saved, and would be loaded a second time.
            file.set_modified(std::time::SystemTime::now() - Duration::from_secs(60)).unwrap();
        }
        let launch = Launch { file: files.first().map(|(name, _)| folder.path().join(name)), ..launch };
        let studio = Studio::new(launch, Arc::new(move || wake.send(()).unwrap_or_default())).unwrap();
        let builder = Harness::builder().with_size([1280.0, 720.0]).with_step_dt(0.05).with_context_setup(theme::apply);
        let harness = builder.build_ui_state(|ui, studio: &mut Studio| studio.show(ui), studio);
        let mut rig = Self { harness, wakes, folder, held: Modifiers::NONE };
        rig.settle();
        rig
    }

    fn studio(&self) -> &Studio {
        self.harness.state()
    }

    fn session(&self) -> &Session {
        &self.studio().session
    }

    fn scene(&self) -> &Scene {
        self.session().document.scene.as_ref().unwrap_or_else(|| panic!("{:?}", self.session().document.diagnostics))
    }

    fn time(&self) -> f64 {
        self.session().transport.time()
    }

    /// The name of the selected clip.
    fn selected(&self) -> Option<&str> {
        self.scene().timeline.clips()[self.session().selection.clip()?].name.as_deref()
    }

    /// The label of the clip with this name.
    fn label(&self, name: &str) -> String {
        self.scene().timeline.clips().iter().find(|clip| clip.name.as_deref() == Some(name)).unwrap().label.clone()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn source(&self) -> String {
        std::fs::read_to_string(self.path("scene.luau")).unwrap()
    }

    /// Takes the workers' news until `done`, as the window would.
    #[track_caller]
    fn until(&mut self, done: impl Fn(&Self) -> bool) {
        loop {
            self.harness.state_mut().poll();
            self.harness.run_steps(3);
            while self.session().tuner.is_parsing() {
                self.harness.run_steps(2);
            }
            if done(self) {
                return;
            }
            self.wakes.recv_timeout(Duration::from_secs(60)).expect("the studio never got there");
        }
    }

    /// Lets the queued input, and any load that it starts, take effect.
    fn settle(&mut self) {
        self.until(|rig| rig.session().document.loading_for().is_none());
    }

    fn save(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.settle();
    }

    fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    #[track_caller]
    fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.settle();
    }

    #[track_caller]
    fn rect(&self, label: &str) -> Rect {
        self.harness.get_by_label(label).rect()
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    fn button(&mut self, button: PointerButton, pos: Pos2, pressed: bool) {
        self.harness.hover_at(pos);
        self.harness.event(Event::PointerButton { pos, button, pressed, modifiers: self.held });
        self.settle();
    }

    fn click_at(&mut self, pos: Pos2) {
        [true, false].into_iter().for_each(|pressed| self.button(PointerButton::Primary, pos, pressed));
    }

    /// Presses at `from` and moves by `by`, leaving the button down. Returns where the pointer is.
    fn drag(&mut self, button: PointerButton, from: Pos2, by: Vec2) -> Pos2 {
        self.button(button, from, true);
        for share in [0.5, 1.0] {
            self.harness.hover_at(from + by * share);
            self.settle();
        }
        from + by
    }

    /// Holds these keys from now on.
    fn hold(&mut self, modifiers: Modifiers) {
        self.held = modifiers;
        self.harness.event(Event::ModifiersChanged(modifiers));
    }

    /// Drags and lets go, and checks that the saved scene is the one that was previewed.
    #[track_caller]
    fn drag_and_drop(&mut self, from: Pos2, by: Vec2) {
        let end = self.drag(PointerButton::Primary, from, by);
        // A drag may correct itself by what its previews show.
        let mut revision = None;
        while revision.replace(self.session().tuner.revision()) != revision {
            self.settle();
        }
        let previewed = samples(&self.scene().timeline);
        let previews = self.session().tuner.overrides();
        self.button(PointerButton::Primary, end, false);
        assert_eq!(self.session().tuner.overrides(), Default::default(), "it was only previewed");
        self.harness.state_mut().reload_after_save();
        self.settle();
        assert_eq!(self.session().document.error(), None, "{}", self.source());
        assert!(
            samples(&self.scene().timeline) == previewed,
            "{previews:?} was not what was saved:\n{}",
            self.source()
        );
    }

    /// Where a point of the scene is in the window.
    fn on_picture(&self, x: f64, y: f64) -> Pos2 {
        let to_screen =
            self.studio().picture.stage().placement.unwrap().to_screen(&self.scene().timeline.frame(self.time()));
        let point = to_screen.transform_point2([x, y].into()).as_vec2();
        Pos2::new(point.x, point.y)
    }

    /// The points that a second takes across a timeline that is fitted.
    fn second(&self) -> Vec2 {
        Vec2::X * (self.rect("Ruler").width() - 32.0) / self.scene().timeline.duration() as f32
    }

    fn command(&mut self, command: Command) {
        let context = self.harness.ctx.clone();
        self.harness.state_mut().apply(command, &context);
        self.settle();
    }

    /// Clicks a field and types over its text, without leaving it.
    fn fill(&mut self, label: &str, text: &str) {
        self.click(label);
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(text.into()));
        self.settle();
    }

    fn enter(&mut self, label: &str, text: &str) {
        self.fill(label, text);
        self.key(Key::Enter);
    }

    /// Saves the scene as an editor would, and waits until it has loaded.
    fn edit(&mut self, text: &str) {
        self.save("scene.luau", text);
        self.harness.state_mut().reload_after_save();
        self.settle();
    }

    fn bar(&self, name: &str) -> Rect {
        self.rect(&format!("Bar {}", self.label(name)))
    }

    fn pinch(&mut self, at: Pos2, factor: f32) {
        self.harness.hover_at(at);
        self.harness.event(Event::Zoom(factor));
        self.settle();
    }

    /// Everything that the latest pass painted.
    fn shapes(&self) -> impl Iterator<Item = &egui::Shape> {
        self.harness.output().shapes.iter().map(|clipped| &clipped.shape)
    }
}

/// The named objects at times throughout a scene, and when each clip runs.
fn samples(timeline: &crate::scene::Timeline) -> (Vec<serde_json::Value>, Vec<[f64; 2]>) {
    let reports = (0..=12).map(|step| timeline.report(timeline.duration() * f64::from(step) / 12.0));
    let marks = timeline.marks().iter().map(|(_, time)| [*time; 2]);
    (reports.collect(), timeline.clips().iter().map(|clip| [clip.start, clip.end]).chain(marks).collect())
}

/// A WAV file of one second at a steady half of full scale.
pub fn steady_wav() -> Vec<u8> {
    crate::sound::tests::wav(8000, [0.5; 8000])
}
