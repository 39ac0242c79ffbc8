//! What lies above the bars: the ruler, the loop range, the marks, the words, the sound and the waits; and the playhead over all of it.

use egui::emath::GuiRounding;
use egui::{Mesh, Painter, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::axis::Axis;
use super::drag::{Grip, Grips};
use super::rows::GRIP;
use crate::scene::steps::StepKind;
use crate::shape::plot::nice_step;
use crate::sound::Cue;
use crate::studio::command::Command;
use crate::studio::scene::Scene;
use crate::studio::theme;
use crate::studio::transport::Transport;
use crate::studio::widgets::{self, time_text};
use crate::transcript::Transcript;

/// Points between the ruler's labels, at least.
const LABEL_SPACING: f32 = 72.0;
/// Small ticks fade in as the points between them grow over this range.
const TICK_FADE: [f64; 2] = [4.0, 12.0];
/// Points that each column of the waveform takes.
const WAVE_COLUMN: f32 = 2.0;

/// Seconds between labels, and between the small ticks that divide them.
fn steps(least: f64) -> (f64, f64) {
    const CLOCK: [(f64, f64); 7] =
        [(15.0, 5.0), (30.0, 5.0), (60.0, 10.0), (120.0, 30.0), (300.0, 60.0), (600.0, 120.0), (1800.0, 300.0)];
    let decimal =
        |step: f64| (step, step / if (step / 10f64.powf(step.log10().floor())).round() == 2.0 { 4.0 } else { 5.0 });
    match CLOCK.into_iter().find(|&(step, _)| step >= least) {
        _ if least <= 10.0 => decimal(nice_step(least)),
        Some(steps) => steps,
        None => decimal(nice_step(least / 3600.0) * 3600.0),
    }
}

/// The ticks and labels in `rect`, and a faint line down to `bottom` from each label.
pub fn ruler(painter: &Painter, rect: Rect, bottom: f32, axis: &Axis, transport: &Transport) {
    let [from, to] = axis.visible();
    let multiples =
        |step: f64| ((from / step).floor().max(0.0) as u64..=(to / step) as u64).map(move |n| n as f64 * step);
    let x = |time| axis.x(time).round_to_pixel_center(painter.pixels_per_point());
    let (label_step, tick_step) = steps(axis.seconds(LABEL_SPACING));
    let frame = 1.0 / transport.fps();
    let tick_step = if frame * axis.scale() > TICK_FADE[0] * 1.5 { frame } else { tick_step };
    let strength = ((tick_step * axis.scale() - TICK_FADE[0]) / (TICK_FADE[1] - TICK_FADE[0])).clamp(0.0, 1.0) as f32;
    for time in multiples(tick_step) {
        painter.vline(x(time), rect.bottom() - 4.0..=rect.bottom(), (1.0, theme::LINE.gamma_multiply(strength)));
    }
    for time in multiples(label_step) {
        painter.vline(x(time), rect.top() + 6.0..=rect.bottom(), (1.0, theme::LINE));
        painter.vline(x(time), rect.bottom()..=bottom, (1.0, theme::RAISED.gamma_multiply(0.6)));
        let label = painter.layout_no_wrap(time_text(time), theme::SMALL, theme::MUTED);
        if x(time) + 6.0 + label.size().x <= rect.right() {
            painter.galley(pos2(x(time) + 6.0, rect.top() + 4.0), label, theme::MUTED);
        }
    }
    painter.hline(rect.x_range(), rect.bottom() - 0.5, (1.0, theme::RAISED));
}

pub fn loop_range(painter: &Painter, ruler: Rect, axis: &Axis, transport: &Transport) {
    if let Some([from, to]) = transport.loop_range() {
        let band = Rect::from_x_y_ranges(axis.range(from, to), ruler.y_range());
        painter.rect_filled(band, 0, theme::ACCENT.gamma_multiply(0.14));
        painter.rect_filled(band.with_min_y(band.bottom() - 2.0), 0, theme::ACCENT);
    }
}

pub fn playhead(painter: &Painter, area: Rect, x: f32, strength: f32) {
    let x = x.round_to_pixel_center(painter.pixels_per_point());
    let color = theme::PLAYHEAD.gamma_multiply(strength);
    let head = [(-4.5, 0.0), (4.5, 0.0), (4.5, 5.0), (0.0, 10.0), (-4.5, 5.0)];
    painter.add(Shape::convex_polygon(head.map(|(dx, dy)| pos2(x + dx, area.top() + dy)).into(), color, Stroke::NONE));
    painter.vline(x, area.top() + 9.0..=area.bottom(), (1.0, color));
}

pub fn marks_height(scene: &Scene) -> f32 {
    if scene.timeline.marks().is_empty() { 0.0 } else { 20.0 }
}

/// A flag for each mark, with as much of its name as fits before the next. A click goes there.
pub fn marks(ui: &Ui, lane: Rect, axis: &Axis, scene: &Scene, grips: &mut Grips, commands: &mut Vec<Command>) {
    let painter = ui.painter_at(lane);
    let marks = scene.timeline.marks();
    let mut index = marks.partition_point(|(_, time)| *time < axis.visible()[0]);
    while let Some((name, time)) = marks.get(index).filter(|(_, time)| *time <= axis.visible()[1]) {
        let x = axis.x(*time);
        let next = index + marks[index..].partition_point(|(_, later)| axis.x(*later) < x + 4.0).max(1);
        let room =
            lane.with_min_x(x + 9.0).with_max_x(marks.get(next).map_or(lane.right(), |(_, next)| axis.x(*next) - 6.0));
        let end = if room.width() > 16.0 {
            widgets::fit_text(&painter, room, name, theme::SMALL, theme::OK)
        } else {
            x + 4.0
        };
        let flag = [(-0.5, -5.0), (6.5, -1.5), (-0.5, 2.0)].map(|(dx, dy)| pos2(x + dx, lane.center().y + dy));
        painter.add(Shape::convex_polygon(flag.into(), theme::OK, Stroke::NONE));
        painter.vline(x, lane.center().y..=lane.bottom() - 3.0, (1.0, theme::OK));

        let response = ui.interact(
            lane.with_min_x(x - 4.0).with_max_x(end),
            ui.scope_id().with(("mark", index)),
            Sense::CLICK | Sense::DRAG,
        );
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Mark {name}")));
        commands.extend(response.clicked().then_some(Command::Seek(*time)));
        // The marks that parts bring have no step here.
        let same_time = index - marks.partition_point(|(_, earlier)| earlier < time);
        let steps = scene.timeline.steps();
        let own = scene.marks.get(scene.marks.partition_point(|&step| steps[step].start < *time) + same_time);
        if let Some(&step) = own.filter(|&&step| steps[step].start == *time) {
            grips.watch(ui, &response, || format!("{name} · {}", time_text(*time)), Grip::Step(step));
        } else {
            response.on_hover_text_at_pointer(format!("{name} · {}", time_text(*time)));
        }
        index = next;
    }
}

pub fn waits_height(scene: &Scene) -> f32 {
    if scene.waits.is_empty() { 0.0 } else { 18.0 }
}

/// A bracket for each wait, whose end can be dragged.
pub fn waits(ui: &Ui, lane: Rect, axis: &Axis, scene: &Scene, grips: &mut Grips) {
    let painter = ui.painter_at(lane);
    let steps = scene.timeline.steps();
    let mut rest = &scene.waits[scene.waits.partition_point(|&index| steps[index].end < axis.visible()[0])..];
    while let Some((&index, later)) = rest.split_first().filter(|(first, _)| steps[**first].start <= axis.visible()[1])
    {
        let step = &steps[index];
        let rect = Rect::from_x_y_ranges(axis.range(step.start, step.end), lane.y_range());
        let words = match step.kind {
            StepKind::WaitUntil => format!("until {}", time_text(step.script_end)),
            StepKind::WaitForWords => "wait for words".to_owned(),
            StepKind::WaitForClip => "wait for a clip".to_owned(),
            _ => format!("wait {}", time_text(step.end - step.start)),
        };
        let end = Rect::from_center_size(rect.right_center(), vec2(GRIP, lane.height()));
        let id = ui.scope_id().with(("wait", index));
        let is_lit = matches!(step.kind, StepKind::Wait | StepKind::WaitUntil)
            && grips
                .add(
                    ui,
                    end.with_min_x(end.left().min(rect.left())),
                    id,
                    || format!("Length of {words}"),
                    Grip::WaitEnd(index),
                )
                .hovered();
        let color = if is_lit { theme::TEXT } else { theme::MUTED.gamma_multiply(0.6) };
        let has_room = rect.width() >= 6.5 * words.len() as f32;
        let text_end = if has_room {
            widgets::fit_text(&painter, rect.shrink2(vec2(4.0, 0.0)), &words, theme::SMALL, theme::MUTED) + 4.0
        } else {
            rect.left()
        };
        painter.hline(text_end.min(rect.right())..=rect.right(), rect.center().y, (1.0, color));
        painter.vline(rect.right(), lane.y_range().shrink(4.0), (1.5, color));
        // Those that end within a grip's width of this one could not be told apart.
        rest = &later[later.partition_point(|&other| axis.x(steps[other].end) < rect.right() + GRIP / 2.0)..];
    }
}

/// A tab at the start of each sound, by which it is dragged.
pub fn sound_tabs(ui: &Ui, lane: Rect, axis: &Axis, scene: &Scene, grips: &mut Grips) {
    let mut taken = f32::NAN;
    for &index in &scene.sounds {
        let start = scene.timeline.steps()[index].start;
        let x = axis.x(start);
        if axis.across.contains(x) && (taken.is_nan() || (x - taken).abs() >= GRIP / 2.0) {
            taken = x;
            let tab = lane.with_min_x(x - GRIP / 2.0).with_max_x(x + GRIP);
            let response = grips.add(
                ui,
                tab,
                ui.scope_id().with(("sound", index)),
                || format!("Sound at {}", time_text(start)),
                Grip::Step(index),
            );
            let color = if response.hovered() { theme::TEXT } else { theme::ACCENT };
            ui.painter().rect_filled(tab.with_min_x(x - 2.0).with_max_x(x + 2.0).shrink2(vec2(0.0, 4.0)), 2, color);
        }
    }
}

pub fn words_height(scene: &Scene) -> f32 {
    if scene.timeline.transcript().lines().is_empty() { 0.0 } else { 18.0 }
}

/// Each word where it is said, with a line down to `bottom`. Where they would crowd, as much of each line as fits.
pub fn words(painter: &Painter, lane: Rect, bottom: f32, axis: &Axis, transcript: &Transcript) {
    /// The points that a character needs, with some to spare since speech is uneven.
    const CHARACTER: f32 = 7.5;
    let [from, to] = axis.visible();
    let lines = transcript.lines();
    let mut free = f32::MIN;
    for (index, line) in
        lines.iter().enumerate().take_while(|(_, line)| line.start < to).filter(|(_, line)| line.end > from)
    {
        let [left, right] = [line.start, line.end].map(|time| axis.x(time));
        if right < free {
            continue;
        }
        free = right + 2.0;
        let band = Rect::from_x_y_ranges(axis.range(line.start, line.end), lane.y_range().shrink(1.0));
        painter.rect_filled(band.with_max_x((band.right() - 1.0).max(band.left() + 1.0)), 2, theme::RAISED);
        let next_line = lines.get(index + 1).map_or(f32::MAX, |next| axis.x(next.start));
        let write = |text: &str, left: f32, right: f32| {
            if right - left > 14.0 && axis.across.min < right && left < axis.across.max {
                widgets::fit_text(
                    painter,
                    lane.with_min_x(left + 3.0).with_max_x(right),
                    text,
                    theme::SMALL,
                    theme::TEXT,
                );
            }
        };
        if right - left < CHARACTER * line.text().chars().count() as f32 {
            write(&line.text().replace('\n', " "), band.left(), band.right().min(next_line) - 2.0);
            continue;
        }
        let mut words = line.words().peekable();
        while let Some((time, word)) = words.next() {
            painter.vline(axis.x(time), lane.top() + 1.0..=bottom, (1.0, theme::LINE));
            write(word, axis.x(time), words.peek().map_or(next_line.min(right + 40.0), |next| axis.x(next.0)));
        }
    }
}

pub fn sound_height(scene: &Scene) -> f32 {
    if scene.sound_files.is_empty() { 0.0 } else { 32.0 }
}

/// The waveform of all the cues together.
pub fn sound(painter: &Painter, lane: Rect, axis: &Axis, cues: &[Cue<'_>]) {
    let mut peaks = vec![None; (lane.width() / WAVE_COLUMN) as usize];
    let left = |column: usize| lane.left() + column as f32 * WAVE_COLUMN;
    for cue in cues {
        let [first, last] = cue.span.map(|time| (axis.x(time) - lane.left()) / WAVE_COLUMN);
        for (column, peak) in peaks.iter_mut().enumerate().take(last.ceil() as usize).skip(first as usize) {
            *peak.get_or_insert(0.0) += cue.peak(axis.time(left(column)), axis.time(left(column + 1)));
        }
    }
    let mut mesh = Mesh::default();
    for (column, peak) in peaks.into_iter().enumerate().filter_map(|(column, peak)| Some((column, peak?))) {
        let size = vec2(WAVE_COLUMN / 2.0, (f32::min(peak, 1.0) * (lane.height() - 6.0)).max(1.0));
        let stick = Rect::from_center_size(pos2(left(column) + WAVE_COLUMN / 4.0, lane.center().y), size);
        mesh.add_colored_rect(stick, theme::MUTED.gamma_multiply(0.7));
    }
    if !mesh.is_empty() {
        painter.add(mesh);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_fall_on_round_times_and_never_crowd() {
        let steps = [0.013, 0.4, 7.0, 11.0, 45.0, 4000.0].map(steps);
        assert_eq!(steps.map(|(label, _)| label), [0.02, 0.5, 10.0, 15.0, 60.0, 7200.0]);
        assert_eq!(steps[0].1, 0.005);
    }
}
