//! What all the layers add up to: a clip's progress over the scene's time, and its speed.

use egui::{Align2, Sense, Ui, vec2};

use super::plot::{self, Plot};
use super::selected_clip::SelectedClip;
use crate::studio::theme;

/// Plots the selected clip.
pub fn show(ui: &mut Ui, selected_clip: &SelectedClip) {
    let view = selected_clip.view;
    let (frame, response) = ui.allocate_exact_size(vec2(ui.available_width(), plot::height(ui, 92.0)), Sense::hover());
    let [start, end] = selected_clip.span();
    let progress_at = |time| selected_clip.trace_at(time).easing;
    let steps = frame.width().max(2.0) as usize;
    let step = (end - start) / steps as f64;
    let speed_at = |time: f64| (progress_at(time + step / 2.0) - progress_at(time - step / 2.0)) / step;
    let progress = plot::sample(steps, |share| progress_at(start + share * (end - start)));
    let speeds = without_jumps(progress.windows(2).map(|pair| (pair[1] - pair[0]) / step).collect());

    let painter = ui.painter_at(frame);
    painter.rect_filled(frame, theme::RADIUS, theme::BACKDROP);
    let graphs = frame.shrink(8.0).with_min_x(frame.left() + 68.0);
    let (upper, lower) = graphs.split_top_bottom_at_fraction(0.6);
    let upper = Plot { x: [start, end], ..Plot::around(&painter, upper.shrink2(vec2(0.0, 2.0)), progress.clone()) };
    let speed_range = plot::range_of(speeds.iter().copied().chain([0.0]));
    let lower = Plot { rect: lower.with_min_y(lower.top() + 6.0), y: speed_range, ..upper };
    let now = view.time.clamp(start, end);
    let speed = speed_at(view.time);
    for (plot, values, name, value, unit, color) in [
        (upper, &progress, "Progress", progress_at(view.time), "", theme::ACCENT),
        (lower, &speeds, "Speed", speed, "/s", theme::OK),
    ] {
        plot.hline(0.0, theme::LINE);
        plot.tint(values, color);
        plot.line(values, 1.5, color);
        plot.dot(now, value.clamp(plot.y[0], plot.y[1]), 3.0);
        let left = egui::pos2(frame.left() + 8.0, plot.rect.center().y);
        painter.text(left, Align2::LEFT_BOTTOM, name, theme::SMALL, theme::MUTED);
        painter.text(left, Align2::LEFT_TOP, format!("{value:.2}{unit}"), theme::SMALL_MONO, theme::TEXT);
    }
    let summary = format!("All layers together: progress {:.2}, speed {speed:.2} a second", progress_at(view.time));
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, &summary));
    response.on_hover_text(format!("All the layers together, containers included, from {start:.2} s to {end:.2} s"));
}

/// A jump has no speed, and its spike would flatten the rest: gives each the speed of a neighbour.
fn without_jumps(speeds: Vec<f64>) -> Vec<f64> {
    let median = |index: usize| {
        let middle = index.clamp(1, speeds.len().max(3) - 2);
        let mut three = [middle - 1, middle, middle + 1].map(|index| speeds[index.min(speeds.len() - 1)]);
        three.sort_by(f64::total_cmp);
        three[1]
    };
    (0..speeds.len()).map(median).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_jump_leaves_no_spike_in_the_speed() {
        assert_eq!(super::without_jumps(vec![2.0, 2.0, -300.0, 2.0, 2.0, 300.0]), [2.0; 6]);
    }
}
