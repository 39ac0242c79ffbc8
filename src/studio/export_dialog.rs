//! The export dialog. The work goes on in the background, whether the dialog is open or not.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use egui::{Checkbox, DragValue, Grid, Modal, ProgressBar, RichText, TextEdit, Ui};

use super::desktop::FileChooser;
use super::joined::Joined;
use super::panels::console::Notices;
use super::session::Session;
use super::transport::Transport;
use super::widgets::{self, time_text};
use super::{Wake, theme};
use crate::diagnostic::{Diagnostic, Result};
use crate::export::{self, Job};
use crate::scene::Timeline;

/// Progress is shown this often; painting it would otherwise slow the export down.
const PROGRESS_PERIOD: Duration = Duration::from_millis(250);
/// The disk is asked again whether the file may be written when the answer is this old.
const CHECK_PERIOD: Duration = Duration::from_secs(1);
const SEQUENCE_NAME: &str = "%04d.png";

/// A format's button, the end of its file's name, and what it is for.
type Choice = (&'static str, &'static str, &'static str);

/// The formats, by their rows.
const FORMATS: [(&str, &[Choice]); 3] = [
    (
        "Video",
        &[
            ("MP4", "mp4", "H.264 video, which plays everywhere"),
            ("WebM", "webm", "VP9 video for the web, which can be transparent"),
            ("MOV", "mov", "ProRes 4444 video for editing, which can be transparent"),
            ("GIF", "gif", "An animated picture, without sound"),
            ("Frames", SEQUENCE_NAME, "A folder with a PNG for each frame"),
        ],
    ),
    (
        "Web",
        &[
            ("Lottie", "json", "Shapes and keys for the Lottie players of apps and pages, without sound"),
            ("dotLottie", "lottie", "The same, compressed"),
            (ANIMATED_SVG, "svg", "An SVG that plays by itself, without sound"),
            ("Page", "html", "One file that plays in any browser, with sound, captions and marks as slides"),
        ],
    ),
    (
        "Other",
        &[
            ("PNG", "png", "The picture at the playhead"),
            ("SVG", "svg", "The picture at the playhead, as paths"),
            ("SRT", "srt", "The transcript, as subtitles for editors and video sites"),
            ("VTT", "vtt", "The transcript, as subtitles for the web"),
        ],
    ),
];
const ANIMATED_SVG: &str = "Animated SVG";

/// What the user has chosen. The file's name tells the format, except whether an SVG is animated.
#[derive(Default)]
struct ExportSettings {
    /// The scene that the file was named after.
    scene: PathBuf,
    file: String,
    animates_svg: bool,
    /// `None` follows the scene.
    height: Option<u32>,
    fps: Option<f64>,
    only_loop_range: bool,
    transparent: bool,
    looped: bool,
}

impl ExportSettings {
    fn ending(&self) -> Option<&'static str> {
        let name = Path::new(&self.file).file_name()?.to_str()?.to_lowercase();
        let ends = |ending: &&str| name == *ending || name.rsplit_once('.').is_some_and(|(_, last)| last == *ending);
        let numbered = (name.contains('%') && name.ends_with("d.png")).then_some(SEQUENCE_NAME);
        numbered.or_else(|| FORMATS.iter().flat_map(|row| row.1).map(|choice| choice.1).find(ends))
    }

    fn set_ending(&mut self, ending: &str) {
        let file = Path::new(&self.file);
        let stem = match self.ending() {
            Some(SEQUENCE_NAME) => file.parent().unwrap_or(file).to_owned(),
            Some(_) => file.with_extension(""),
            None => file.to_owned(),
        };
        let file = if ending == SEQUENCE_NAME { stem.join(ending) } else { stem.with_added_extension(ending) };
        self.file = file.to_string_lossy().into_owned();
    }

    fn job(&self, timeline: &Timeline, transport: &Transport) -> Job {
        // As a path of ours, `-` is a file and not standard output.
        let mut job = Job::new(timeline, Path::new(".").join(&self.file));
        if let Some(height) = self.height {
            let width = f64::from(height) * f64::from(job.size[0]) / f64::from(job.size[1]);
            job.size = [(width.round() as u32).max(1), height];
        }
        [job.from, job.to] = transport.loop_range().filter(|_| self.only_loop_range).unwrap_or([job.from, job.to]);
        job.fps = self.fps.unwrap_or(job.fps);
        job.at = (self.ending() == Some("png") || (self.ending() == Some("svg") && !self.animates_svg))
            .then(|| transport.time());
        job.transparent = self.transparent && self.ending() != Some("mp4");
        job.looped = self.looped;
        job
    }

    fn only_loop_switch(&mut self, ui: &mut Ui, transport: &Transport) {
        if let Some([from, to]) = transport.loop_range() {
            ui.checkbox(&mut self.only_loop_range, format!("Only {} to {}", time_text(from), time_text(to)));
        }
    }

    /// Shows the rows of the form, and says whether Browse was clicked.
    fn show(&mut self, ui: &mut Ui, job: &Job, transport: &Transport) -> bool {
        let mut browses = false;
        Grid::new("export").num_columns(2).spacing([16.0, 8.0]).show(ui, |ui| {
            for (title, choices) in FORMATS {
                row(ui, title, |ui| {
                    ui.spacing_mut().item_spacing.x = 2.0;
                    for &(name, ending, purpose) in choices {
                        let animates_svg = name == ANIMATED_SVG;
                        let is_chosen =
                            self.ending() == Some(ending) && (ending != "svg" || self.animates_svg == animates_svg);
                        if ui.selectable_label(is_chosen, name).on_hover_text(purpose).clicked() {
                            self.set_ending(ending);
                            self.animates_svg = animates_svg;
                        }
                    }
                });
            }
            row(ui, "File", |ui| {
                ui.add(TextEdit::singleline(&mut self.file).desired_width(300.0).margin(4))
                    .accessible_name("File name");
                browses = ui.button("Browse…").clicked();
            });
            if matches!(self.ending(), Some("srt" | "vtt")) {
                if transport.loop_range().is_some() {
                    row(ui, "Span", |ui| self.only_loop_switch(ui, transport));
                }
                return;
            }
            row(ui, "Height", |ui| {
                let mut height = job.size[1];
                let field = ui.add(DragValue::new(&mut height).range(1..=16_384).clamp_existing_to_range(false));
                self.height = field.accessible_name("Height in pixels").changed().then_some(height).or(self.height);
                for preset in [480, 720, 1080, 2160] {
                    let button = ui.selectable_label(preset == height, format!("{preset}p"));
                    self.height = button.clicked().then_some(preset).or(self.height);
                }
            });
            if job.at.is_none() {
                row(ui, "Frame rate", |ui| {
                    let mut fps = job.fps;
                    let field = ui
                        .add(DragValue::new(&mut fps).range(1.0..=240.0).clamp_existing_to_range(false).suffix(" fps"));
                    self.fps = field.accessible_name("Frames a second").changed().then_some(fps).or(self.fps);
                });
            }
            row(ui, "Background", |ui| {
                let mut transparent = job.transparent;
                let switch =
                    ui.add_enabled(self.ending() != Some("mp4"), Checkbox::new(&mut transparent, "Transparent"));
                self.transparent ^=
                    switch.on_disabled_hover_text("MP4 cannot be transparent; WebM and MOV can").changed();
            });
            if job.at.is_none() {
                row(ui, "Span", |ui| {
                    ui.checkbox(&mut self.looped, "Seamless loop")
                        .on_hover_text("Leaves out the closing frame. An SVG or a page then repeats.");
                    self.only_loop_switch(ui, transport);
                });
            }
        });
        browses
    }
}

fn row(ui: &mut Ui, name: &str, add: impl FnOnce(&mut Ui)) {
    ui.weak(name);
    ui.horizontal(add);
    ui.end_row();
}

/// An export on its own thread. Dropping it cancels it, and waits until it has cleared its partial files away.
struct Running {
    file: String,
    began: Instant,
    shared: Arc<Shared>,
    outcome: Receiver<Result<Vec<Diagnostic>>>,
    _thread: Joined,
}

#[derive(Default)]
struct Shared {
    cancel: AtomicBool,
    /// The bits of the share that is done.
    done: AtomicU32,
}

impl Running {
    fn start(timeline: Arc<Timeline>, job: Job, file: String, wake: Wake) -> Self {
        let shared = Arc::new(Shared::default());
        let (sender, outcome) = mpsc::channel();
        let theirs = shared.clone();
        let thread = std::thread::spawn(move || {
            let mut report =
                |done: usize, total: usize| theirs.done.store((done as f32 / total as f32).to_bits(), Relaxed);
            sender.send(export::run(&timeline, &job, &theirs.cancel, &mut report)).ok();
            wake();
        });
        Self { file, began: Instant::now(), shared, outcome, _thread: Joined(Some(thread)) }
    }

    fn done(&self) -> f32 {
        f32::from_bits(self.shared.done.load(Relaxed))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.shared.cancel.store(true, Relaxed);
    }
}

/// What [`export::check`] said of a job. It is kept because it looks at every file of a sequence.
struct Check {
    job: Job,
    /// The document's version, which stands for the files that the scene read.
    version: u64,
    made: Instant,
    replaces: Result<bool>,
}

/// The dialog, and the export that it has started.
pub struct ExportDialog {
    is_open: bool,
    settings: ExportSettings,
    check: Option<Check>,
    running: Option<Running>,
    chooser: FileChooser,
    wake: Wake,
}

impl ExportDialog {
    pub fn new(wake: Wake) -> Self {
        Self {
            is_open: false,
            settings: ExportSettings::default(),
            check: None,
            running: None,
            chooser: FileChooser::default(),
            wake,
        }
    }

    /// Opens it; for a `scene` that it has not seen, with a file beside that one.
    pub fn open(&mut self, scene: &Path, transport: &Transport) {
        if self.settings.scene != scene {
            let file = std::path::absolute(scene).unwrap_or_else(|_| scene.to_owned());
            let file = file.with_extension(if transport.duration() > 0.0 { "mp4" } else { "png" });
            self.settings = ExportSettings {
                scene: scene.to_owned(),
                file: file.to_string_lossy().into_owned(),
                ..ExportSettings::default()
            };
        }
        self.check = None;
        self.is_open = true;
    }

    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// The share that is done, while an export runs.
    pub fn progress(&self) -> Option<f32> {
        self.running.as_ref().map(Running::done)
    }

    /// Takes in a chosen file or the end of the export, and says whether there was either.
    pub fn poll(&mut self, notices: &mut Notices) -> bool {
        let answer = self.chooser.answer();
        let chosen = answer.is_some();
        match answer {
            Some(Ok(file)) => self.settings.file = file.to_string_lossy().into_owned(),
            Some(Err(error)) => notices.push(error),
            None => {}
        }
        let Some(running) = &self.running else { return chosen };
        match running.outcome.try_recv() {
            Err(TryRecvError::Empty) => return chosen,
            Ok(Ok(notes)) => {
                let seconds = running.began.elapsed().as_secs_f64();
                notices.succeed(format!("Exported {} in {seconds:.1} s", running.file));
                notes.into_iter().for_each(|note| notices.push(note));
            }
            Ok(Err(error)) if error == export::cancelled() => {
                notices.push(Diagnostic::warning("The export was cancelled"))
            }
            Ok(Err(error)) => notices.push(error),
            Err(TryRecvError::Disconnected) => notices.push(Diagnostic::error("the export stopped before it was done")),
        }
        self.running = None;
        self.is_open = false;
        true
    }

    pub fn show(&mut self, context: &egui::Context, session: &Session) {
        if self.running.is_some() {
            context.request_repaint_after(PROGRESS_PERIOD);
        }
        let Some(scene) = session.document.scene.as_ref().filter(|_| self.is_open) else {
            self.is_open = false;
            return;
        };
        let frame = egui::Frame::window(&context.global_style());
        // Hung from the top, so that its buttons stay put when a format has fewer rows.
        let id = egui::Id::unique("export");
        let area =
            Modal::default_area(id).anchor(egui::Align2::CENTER_TOP, [0.0, context.content_rect().height() / 6.0]);
        let modal = Modal::new(id).area(area).frame(frame).show(context, |ui| {
            ui.set_width(500.0);
            ui.label(RichText::new("Export").font(theme::strong(15.0)));
            ui.add_space(8.0);
            match &self.running {
                Some(running) => show_progress(ui, running),
                None => self.show_form(ui, &scene.timeline, session),
            }
        });
        self.is_open = !modal.should_close();
    }

    /// Why the job would be refused, or else whether it would replace a file.
    fn check(&mut self, timeline: &Timeline, job: &Job, version: u64) -> Result<bool> {
        self.check
            .take_if(|check| check.job != *job || check.version != version || check.made.elapsed() > CHECK_PERIOD);
        let check = self.check.get_or_insert_with(|| {
            let replaces = export::check(timeline, job);
            Check { job: job.clone(), version, made: Instant::now(), replaces }
        });
        check.replaces.clone()
    }

    fn show_form(&mut self, ui: &mut Ui, timeline: &Arc<Timeline>, session: &Session) {
        if self.settings.show(ui, &self.settings.job(timeline, &session.transport), &session.transport) {
            let file = Path::new(&self.settings.file);
            // zenity does not start in a folder that is yet to be made, as a sequence's often is.
            let folder = file.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            self.chooser.ask(&self.wake, |dialog| dialog.set_directory(folder).set_file_name(name).save_file());
        }
        let job = self.settings.job(timeline, &session.transport);
        let replaces = self.check(timeline, &job, session.document.version);
        ui.add_space(8.0);
        if let Err(error) = job.format() {
            ui.colored_label(theme::ERROR, error.hint.unwrap_or(error.message));
        } else if let Err(refusal) = &replaces {
            ui.colored_label(theme::ERROR, &refusal.message);
        } else if session.document.error().is_some() {
            ui.colored_label(theme::PLAYHEAD, "The scene has an error, so this exports its last good save.");
        } else if session.is_muted() {
            ui.colored_label(theme::PLAYHEAD, "Some timing layers are muted, and will be in the export too.");
        }
        let unsaved = session.tuner.unsaved().len();
        if unsaved > 0 {
            let previews = widgets::count(unsaved, "unsaved preview");
            ui.colored_label(theme::PLAYHEAD, format!("The export includes {previews}, which the file does not have."));
        }
        ui.separator();
        ui.horizontal(|ui| {
            let span = job.at.map_or_else(|| time_text(job.to - job.from), |at| format!("at {}", time_text(at)));
            ui.weak(format!("{} × {} · {span}", job.size[0], job.size[1]));
            widgets::from_right(ui, |ui| {
                let button = widgets::primary(if replaces == Ok(true) { "Replace" } else { "Export" });
                if ui.add_enabled(replaces.is_ok() && session.document.simulated.is_none(), button).clicked() {
                    self.running =
                        Some(Running::start(timeline.clone(), job, self.settings.file.clone(), self.wake.clone()));
                }
                if ui.button("Close").clicked() {
                    ui.close();
                }
            });
        });
    }
}

fn show_progress(ui: &mut Ui, running: &Running) {
    let done = running.done();
    ui.add(egui::Label::new(&running.file).truncate());
    ui.add(ProgressBar::new(done).desired_height(6.0)).accessible_name("Export progress");
    ui.add_space(8.0);
    ui.horizontal(|ui| {
        let left = running.began.elapsed().as_secs_f32() * (1.0 - done) / done;
        let left = if done > 0.02 { format!(" · {} left", time_text(left.ceil().into())) } else { String::new() };
        ui.weak(format!("{:.0}%{left}", done * 100.0));
        widgets::from_right(ui, |ui| {
            if ui.add(widgets::primary("Keep working")).clicked() {
                ui.close();
            }
            if ui.button("Cancel the export").clicked() {
                running.shared.cancel.store(true, Relaxed);
            }
        });
    });
}

#[cfg(test)]
mod tests {
    use egui_kittest::Harness;
    use egui_kittest::kittest::{NodeT, Queryable};

    use super::*;
    use crate::studio::Launch;
    use crate::studio::app::Studio;
    use crate::studio::command::Command;

    #[test]
    fn a_file_that_the_scene_read_is_refused_before_the_click() {
        let folder = tempfile::tempdir().unwrap();
        // A still scene is exported to its own name with `.png`, which here is its picture.
        image::RgbaImage::new(2, 2).save(folder.path().join("photo.png")).unwrap();
        std::fs::write(folder.path().join("photo.luau"), "add(image{ 'photo.png' })").unwrap();
        let launch = Launch { file: Some(folder.path().join("photo.luau")), ..Launch::default() };
        let (wake, wakes) = mpsc::channel();
        let mut studio = Studio::new(launch, Arc::new(move || wake.send(()).unwrap_or_default())).unwrap();
        while studio.session.document.scene.is_none() {
            wakes.recv_timeout(Duration::from_secs(60)).unwrap();
            studio.poll();
        }
        studio.apply(Command::ShowExport, &egui::Context::default());
        let show = |ui: &mut Ui, studio: &mut Studio| studio.export.show(ui.ctx(), &studio.session);
        let mut harness = Harness::builder().with_context_setup(theme::apply).build_ui_state(show, studio);
        let mut refuses = |format| {
            harness.run_steps(3);
            harness.get_by_label(format).click();
            harness.run_steps(3);
            let is_told = harness.query_by_label_contains("would replace the input").is_some();
            let button = harness.get_by_role_and_label(egui::Role::Button, "Export");
            assert_eq!(button.accesskit_node().is_disabled(), is_told);
            is_told
        };
        assert!(refuses("PNG"));
        assert!(!refuses("SVG"));
        assert!(!refuses("Lottie"));
    }

    #[test]
    fn changing_the_format_keeps_the_rest_of_the_name() {
        let mut settings = ExportSettings { file: "talk v1.2.MP4".into(), ..ExportSettings::default() };
        let names = [SEQUENCE_NAME, "png", "gif"].map(|ending| {
            settings.set_ending(ending);
            assert_eq!(settings.ending(), Some(ending));
            PathBuf::from(&settings.file)
        });
        assert_eq!(names, ["talk v1.2/%04d.png", "talk v1.2.png", "talk v1.2.gif"].map(PathBuf::from));
    }
}
