//! The scene's text, to read: it marks the lines that run at the playhead, and a click selects what a line made.

use egui::text::LayoutJob;
use egui::{Align2, Frame, Id, Margin, RichText, ScrollArea, TextFormat, Ui, vec2};
use rustc_hash::FxHashSet;

use crate::scene::{Clip, ObjectId, Site};
use crate::script::edit::{TokenKind, Tokens};
use crate::studio::command::Command;
use crate::studio::scene::Scene;
use crate::studio::session::Session;
use crate::studio::theme;
use crate::studio::widgets::{self, file_name};

const LINE_HEIGHT: f32 = 17.0;
const NUMBER_WIDTH: f32 = 40.0;
/// Only this many bytes of a line are drawn.
const LONGEST_LINE: usize = 240;
const KEYWORDS: [&str; 17] = [
    "and", "break", "do", "else", "elseif", "end", "for", "function", "if", "in", "local", "not", "or", "repeat",
    "return", "then", "while",
];

/// What the view remembers between passes.
#[derive(Clone, Default)]
struct State {
    file: usize,
    /// The selection's calls and the playhead at the last pass. The view follows whichever changes.
    seen: (Vec<Site>, f64),
    rows: std::ops::Range<usize>,
    /// Whether the next selection comes from a click here, which must not move the text.
    was_clicked: bool,
}

/// The call that made the selection, and then its callers.
fn selected_stack(session: &Session, scene: &Scene) -> Vec<Site> {
    let of_object = |id: ObjectId| {
        let object = &scene.timeline.objects()[scene.timeline.written_object(id).index()];
        object.site.into_iter().chain(object.callers.iter().copied()).collect()
    };
    let clip = session.selection.clip().filter(|_| !session.selection.began_with_object());
    clip.map(|index| scene.timeline.clips()[index].stack())
        .or(session.selection.object().map(of_object))
        .unwrap_or_default()
}

/// The calls that are running at `time`, with their callers.
fn running(scene: &Scene, time: f64) -> FxHashSet<Site> {
    let clips = scene
        .written
        .iter()
        .map(|&index| &scene.timeline.clips()[index])
        .filter(|clip| (clip.start..clip.end).contains(&time));
    let steps = scene.timeline.steps().iter().filter(|step| (step.start..step.end).contains(&time));
    clips.flat_map(Clip::sites).chain(steps.flat_map(|step| step.stack.sites())).collect()
}

/// What a click on a line does: it selects the clip of that line nearest to the playhead, or else its object, or goes
/// to the time at which it runs.
fn on_click(scene: &Scene, file: usize, line: usize, time: f64, offset: f64) -> Option<Command> {
    let timeline = &scene.timeline;
    let is_here = |site: Site| site.file as usize == file && scene.line_of(site) == line;
    let step = timeline.steps().iter().find(|step| step.stack.sites().any(is_here));
    let distance =
        |&index: &usize| (timeline.clips()[index].start - time).max(time - timeline.clips()[index].end).max(0.0);
    let made = scene.written.iter().copied().filter(|&index| timeline.clips()[index].sites().any(is_here));
    let played = || {
        scene
            .written
            .iter()
            .copied()
            .find(|&index| step.and_then(|step| step.run()) == Some(timeline.clips()[index].clock.run))
    };
    let clip = made.min_by(|a, b| distance(a).total_cmp(&distance(b))).or_else(played);
    let object = || {
        let objects = (0..timeline.objects().len() as u32).map(ObjectId).zip(timeline.objects());
        // The last is the whole that a helper made of the others.
        objects.rev().find(|(_, object)| {
            object.key.is_some() && object.site.iter().chain(&object.callers).any(|&site| is_here(site))
        })
    };
    clip.map(Command::SelectClip)
        .or_else(|| Some(Command::SelectObject(Some(object()?.0))))
        .or(step.map(|step| Command::Seek(step.start + offset)))
}

pub fn show(ui: &mut Ui, session: &Session, scene: &Scene, commands: &mut Vec<Command>) {
    let id = Id::unique("source");
    let mut state: State = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let time = session.time();
    let stack = selected_stack(session, scene);
    let running = running(scene, time);
    let is_read = ui.rect_contains_pointer(ui.max_rect());
    let mut reveals = match &state.seen {
        (seen, _) if *seen != stack => stack.last().copied().filter(|_| !std::mem::take(&mut state.was_clicked)),
        _ if is_read => None,
        (_, seen) if *seen != time => running.iter().filter(|site| site.file as usize == state.file).max().copied(),
        _ => None,
    };
    state.was_clicked &= is_read;
    let before = state.file;
    Frame::NONE.inner_margin(Margin::symmetric(12, 6)).show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        ui.horizontal_wrapped(|ui| {
            for (file, source) in scene.sources.iter().enumerate() {
                ui.selectable_value(&mut state.file, file, RichText::new(file_name(&source.path)).font(theme::SMALL));
            }
        });
        // One line whatever it says, so that a click does not move the text.
        ScrollArea::horizontal().id_salt("callers").show(ui, |ui| {
            ui.horizontal(|ui| {
                let small = |text: String| RichText::new(text).font(theme::SMALL);
                for (frame, &site) in stack.iter().enumerate() {
                    ui.label(small(if frame == 0 { "Made at" } else { "from" }.into()).weak());
                    if ui.link(small(scene.script().short_place(site))).clicked() {
                        reveals = Some(site);
                    }
                }
                if stack.is_empty() {
                    ui.label(small("Click a line to select what it made; double-click to edit it.".into()).weak());
                }
            });
        });
    });
    state.file = reveals.map_or(state.file, |site| site.file as usize).min(scene.sources.len() - 1);
    let file = state.file;
    let mut area = ScrollArea::both().id_salt(("source", file)).auto_shrink(false);
    if let Some(line) = reveals
        .map(|site| scene.line_of(site))
        .filter(|line| file != before || !(state.rows.start + 1..state.rows.end.saturating_sub(2)).contains(line))
    {
        area = area.vertical_scroll_offset(line.saturating_sub(4) as f32 * LINE_HEIGHT);
    }
    let lines_of = |sites: &mut dyn Iterator<Item = &Site>| {
        sites.filter(|site| site.file as usize == file).map(|&site| scene.line_of(site)).collect::<FxHashSet<_>>()
    };
    let [selected, running] = [lines_of(&mut stack.iter()), lines_of(&mut running.iter())];
    let starts = scene.line_starts(file);
    ui.spacing_mut().item_spacing.y = 0.0;
    area.show_rows(ui, LINE_HEIGHT, starts.len(), |ui, rows| {
        state.rows = rows.clone();
        for line in rows {
            let text = scene.sources[file].text[starts[line]..].lines().next().unwrap_or_default();
            let row = show_line(ui, line, text, selected.contains(&line), running.contains(&line));
            if row.double_clicked() {
                commands
                    .extend(scene.place(Site { file: file as u32, offset: starts[line] as u32 }).map(Command::Edit));
            } else if row.clicked() {
                state.was_clicked = true;
                commands.extend(on_click(scene, file, line, time, session.offset()));
            }
        }
    });
    state.seen = (stack, time);
    ui.data_mut(|data| data.insert_temp(id, state));
}

fn show_line(ui: &mut Ui, line: usize, text: &str, is_selected: bool, is_running: bool) -> egui::Response {
    let text = &text[..text.floor_char_boundary(LONGEST_LINE)];
    let galley = ui.painter().layout_job(colored(text));
    ui.set_min_width(ui.available_width().max(NUMBER_WIDTH + galley.size().x + 12.0));
    let label = format!("Line {}{}: {}", line + 1, if is_running { ", running" } else { "" }, text.trim());
    let row = widgets::list_row(ui, LINE_HEIGHT, is_selected, &label);
    let (painter, rect) = (ui.painter(), row.rect);
    if is_running {
        painter.rect_filled(rect, 0, theme::PLAYHEAD.gamma_multiply(0.08));
        painter.rect_filled(rect.with_max_x(rect.left() + 3.0), 0, theme::PLAYHEAD);
    }
    let color = if is_selected { theme::ACCENT } else { theme::MUTED.gamma_multiply(0.7) };
    painter.text(
        rect.left_center() + vec2(NUMBER_WIDTH - 8.0, 0.0),
        Align2::RIGHT_CENTER,
        line + 1,
        theme::SMALL_MONO,
        color,
    );
    painter.galley(rect.left_center() + vec2(NUMBER_WIDTH, -galley.size().y / 2.0), galley, theme::TEXT);
    row
}

fn colored(line: &str) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut add = |text: &str, color| job.append(text, 0.0, TextFormat::simple(theme::SMALL_MONO, color));
    let mut end = 0;
    for token in Tokens::new(line, 0) {
        // What lies between tokens is blanks and comments.
        add(&line[end..token.start], theme::MUTED);
        let color = match token.kind {
            TokenKind::Name if KEYWORDS.contains(&token.text) => theme::ACCENT,
            TokenKind::Name | TokenKind::Symbol => theme::TEXT,
            TokenKind::Number => theme::PLAYHEAD,
            _ => theme::OK,
        };
        add(token.text, color);
        end = token.end();
    }
    add(&line[end..], theme::MUTED);
    job
}
