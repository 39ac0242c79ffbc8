//! Edits one curve of a call: by its handles, by a preset, by its numbers or as text.

use egui::{Align2, Event, Id, Rect, RichText, Sense, Stroke, Ui, UiBuilder, vec2};

use super::controls::{self, Handle};
use super::editor::CallEditor;
use super::fields::{Number, TextField};
use super::fit::{self, BezierFit};
use super::plot::{self, Plot};
use super::presets::{Choice, Presets};
use crate::diagnostic::{Diagnostic, Result};
use crate::script::edit::{Change, Literal, PathStep};
use crate::studio::theme;
use crate::timing::Curve;

const PRESETS_WIDTH: f32 = 116.0;
/// A curve gets handles unasked when a Bézier is this near to it.
const NEAR_FIT: f64 = 0.015;
/// Room above and below the unit square, for dragging a handle into overshoot.
const HEADROOM: f64 = 0.15;
const BEZIER_NUMBERS: [&str; 4] = ["x1", "y1", "x2", "y2"];

/// The editor's state.
#[derive(Default)]
pub struct CurveEditor {
    presets: Presets,
    /// The id of the entry being edited, and the curve that the file has for it.
    saved: Option<(Id, Curve)>,
    fit: Option<(Curve, BezierFit)>,
    /// The plot's height range, which holds still during a drag.
    held_range: Option<[f64; 2]>,
    /// Why the last curve that was pasted or dragged was not taken.
    mistake: Option<Diagnostic>,
    /// The last curve that was copied as CSS. Pasting that CSS gives this back, so a spring stays a spring.
    copied: Option<Curve>,
}

/// Sets the curve at `path`.
fn change(path: &[PathStep], curve: &Curve) -> Change {
    Change::new(path, Literal::Text(curve.to_string()))
}

impl CurveEditor {
    /// Edits the curve at `path`, which is `loaded` in the scene and takes `input` at the playhead.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        editor: &mut CallEditor,
        path: &[PathStep],
        loaded: &Curve,
        input: Option<f64>,
    ) {
        let scope = UiBuilder::new().scope_id(editor.id().with(path));
        ui.scope_builder(scope, |ui| self.contents(ui, editor, path, loaded, input));
    }

    fn contents(
        &mut self,
        ui: &mut Ui,
        editor: &mut CallEditor,
        path: &[PathStep],
        loaded: &Curve,
        input: Option<f64>,
    ) {
        if self.saved.take_if(|(id, _)| *id != ui.scope_id()).is_some() {
            self.mistake = None;
        }
        self.saved.take_if(|_| editor.shows_saved(path));
        let saved = self.saved.get_or_insert_with(|| (ui.scope_id(), loaded.clone())).1.clone();

        let title = if let Some(PathStep::Key(key)) = path.last() { key } else { "curve" };
        editor.options(title, &change(path, loaded).into());

        let width = ui.available_width();
        let height = plot::height(ui, 168.0);
        let (whole, _) = ui.allocate_exact_size(vec2(width, height), Sense::hover());
        let (left, right) = whole.split_left_right_at_x(whole.right() - PRESETS_WIDTH);
        // The list keeps its search and its scrolling from one clip to the next.
        let list = UiBuilder::new().scope_id(Id::unique("presets")).max_rect(right);
        let owner = ui.scope_id();
        match self.presets.show(&mut ui.new_child(list), owner, &saved) {
            Some(Choice::Hovered(name)) => editor.hover(Change::new(path, Literal::Text(name.into()))),
            Some(Choice::Chosen(name)) => self.set(editor, path, name.parse()),
            None => {}
        }

        let mut curve = editor.curve(path, loaded);
        if let Some(new) = self.graph(ui, left.with_max_x(left.right() - 6.0), &mut curve, &saved, input) {
            self.set(editor, path, new);
        }
        self.text(ui, editor, path, &curve);
        numbers(ui, editor, path, &curve);
        editor.show_routes(ui);
        if let Some(mistake) = &self.mistake {
            let hint = mistake.hint.as_ref().map(|hint| format!("; {hint}")).unwrap_or_default();
            ui.label(controls::caption(format!("{}{hint}", mistake.message)).color(theme::ERROR));
        }
    }

    fn set(&mut self, editor: &mut CallEditor, path: &[PathStep], curve: Result<Curve>) {
        self.mistake = curve.map(|curve| editor.act(change(path, &curve))).err();
    }

    fn fit(&mut self, curve: &Curve) -> BezierFit {
        self.fit.take_if(|(fitted, _)| fitted != curve);
        self.fit.get_or_insert_with(|| (curve.clone(), fit::bezier(curve))).1
    }

    /// The plot. A dragged handle changes `curve` before it is painted.
    fn graph(
        &mut self,
        ui: &mut Ui,
        frame: Rect,
        curve: &mut Curve,
        saved: &Curve,
        input: Option<f64>,
    ) -> Option<Result<Curve>> {
        let painter = ui.painter_at(frame);
        let mut handles = curve.bezier().or_else(|| {
            let fit = self.fit(curve);
            (fit.error < NEAR_FIT && curve.natural_duration().is_none()).then_some(fit.handles)
        });
        let heights = handles.iter().flat_map(|&[_, y1, _, y2]| [y1, y2]).chain([-HEADROOM, 1.0 + HEADROOM]);
        let mut plot = Plot::around(&painter, frame.shrink2(vec2(14.0, 8.0)), heights.chain(values(curve, frame)));
        plot.y = self.held_range.take().unwrap_or(plot.y);

        let mut new = None;
        let mut lit = [false; 2];
        if let Some(numbers) = &mut handles {
            for (index, name) in ["First handle", "Second handle"].into_iter().enumerate() {
                let handle = Handle::new(ui, &plot, name, [numbers[2 * index], numbers[2 * index + 1]]);
                lit[index] = handle.is_lit();
                self.held_range = self.held_range.or(handle.response.dragged().then_some(plot.y));
                if let Some([x, y]) = handle.dragged_to {
                    numbers[2 * index..][..2].copy_from_slice(&[x.clamp(0.0, 1.0), y]);
                    new = Some(Curve::cubic_bezier(*numbers).inspect(|dragged| *curve = dragged.clone()));
                }
            }
        }

        paint(&plot, frame, curve, saved, input);
        if let Some(numbers) = handles {
            paint_handles(&plot, numbers, lit, curve.bezier().is_some());
        } else {
            let corner = Align2::RIGHT_BOTTOM.align_size_within_rect(vec2(76.0, theme::ROW), frame.shrink(4.0));
            let button = controls::within(ui, corner, |ui| controls::chip(ui, "Fit handles", false));
            if button.on_hover_text("Replace this curve with the nearest cubic Bézier").clicked() {
                new = Some(Curve::cubic_bezier(self.fit(curve).handles));
            }
        }
        new.or_else(|| self.clipboard(ui, frame, curve))
    }

    /// Copies and pastes while the pointer is over `frame` and no text is being typed.
    fn clipboard(&self, ui: &Ui, frame: Rect, curve: &Curve) -> Option<Result<Curve>> {
        if !ui.rect_contains_pointer(frame) || ui.ctx().text_edit_focused() {
            return None;
        }
        if ui.input(|input| input.events.contains(&Event::Copy)) {
            ui.ctx().copy_text(curve.to_string());
        }
        let pasted = |event: &Event| if let Event::Paste(text) = event { Some(self.read(text)) } else { None };
        ui.input(|input| input.events.iter().find_map(pasted))
    }

    /// The curve that typed or pasted text stands for.
    fn read(&self, text: &str) -> Result<Curve> {
        self.copied.clone().filter(|copied| copied.to_css() == text.trim()).map_or_else(|| parse(text), Ok)
    }

    /// The curve as text, to read, type over, paste into and copy.
    fn text(&mut self, ui: &mut Ui, editor: &mut CallEditor, path: &[PathStep], curve: &Curve) {
        let mut copies = false;
        let button = |ui: &mut Ui| {
            let help = "Copy it as a CSS easing. Over the graph, Ctrl+C copies it as it is written and Ctrl+V pastes.";
            copies = controls::chip(ui, "Copy CSS", false).on_hover_text(help).clicked();
        };
        let field = TextField {
            id: ui.scope_id().with("text"),
            name: "Curve",
            shown: &curve.to_string(),
            style: |field| field.font(theme::SMALL_MONO).margin(vec2(6.0, 5.0)).desired_width(f32::INFINITY),
        };
        controls::row(ui, button, |ui| editor.text_field(ui, field, |text| Ok(change(path, &self.read(text)?))));
        if copies {
            ui.ctx().copy_text(curve.to_css());
            self.copied = Some(curve.clone());
        }
    }
}

fn values(curve: &Curve, frame: Rect) -> Vec<f64> {
    plot::sample(frame.width().max(1.0) as usize, |t| curve.at(t))
}

fn paint(plot: &Plot, frame: Rect, curve: &Curve, saved: &Curve, input: Option<f64>) {
    plot.painter.rect_filled(frame, theme::RADIUS, theme::BACKDROP);
    let square = Plot { rect: Rect::from_two_pos(plot.point(0.0, 0.0), plot.point(1.0, 1.0)), y: [0.0, 1.0], ..*plot };
    for quarter in [0.25, 0.5, 0.75] {
        square.hline(quarter, theme::PANEL);
        square.vline(quarter, theme::PANEL);
    }
    for edge in [0.0, 1.0] {
        square.vline(edge, theme::RAISED);
        square.hline(edge, theme::LINE);
    }
    if saved != curve {
        plot.dashes(&values(saved, frame), theme::MUTED);
        let corner = frame.left_bottom() + vec2(14.0, -4.0);
        plot.painter.text(corner, Align2::LEFT_BOTTOM, "- - saved", theme::SMALL, theme::MUTED);
    }
    let values = values(curve, frame);
    plot.tint(&values, theme::ACCENT);
    plot.line(&values, 2.0, theme::ACCENT);
    if let Some(x) = input {
        square.vline(x, theme::PLAYHEAD.gamma_multiply(0.3));
        plot.dot(x, curve.at(x), 4.0);
    }
}

/// Handles that were only fitted are hollow: dragging one turns the curve into a Bézier.
fn paint_handles(plot: &Plot, numbers: [f64; 4], lit: [bool; 2], are_own: bool) {
    for (index, end) in [0.0, 1.0].into_iter().enumerate() {
        let tip = plot.point(numbers[2 * index], numbers[2 * index + 1]);
        let color = if are_own || lit[index] { theme::TEXT } else { theme::MUTED };
        plot.painter.line_segment([plot.point(end, end), tip], Stroke::new(1.0, color.gamma_multiply(0.6)));
        let fill = if are_own { color } else { theme::BACKDROP };
        plot.painter.circle(tip, if lit[index] { 6.0 } else { 4.5 }, fill, Stroke::new(1.5, color));
    }
}

/// A Bézier's four numbers in a row, or a slider for each number of any other curve.
fn numbers(ui: &mut Ui, editor: &mut CallEditor, path: &[PathStep], curve: &Curve) {
    if let Some(handles) = curve.bezier() {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 5.0;
            for (index, name) in BEZIER_NUMBERS.into_iter().enumerate() {
                ui.label(RichText::new(format!("{name} ")).weak());
                let limits = if index % 2 == 0 { 0.0..=1.0 } else { -100.0..=100.0 };
                let number = Number::new(name, handles[index]).within(limits);
                editor.number_field(ui, &number, |new| Ok(change(path, &curve.with_parameter(index, new)?)));
            }
        });
        return;
    }
    for (index, parameter) in curve.parameters().into_iter().enumerate() {
        let with = |new: f64| curve.with_parameter(index, if parameter.integer { new.round() } else { new });
        let number = Number::new(parameter.name, parameter.value);
        ui.push_id(index, |ui| editor.slider(ui, number, parameter.range.clone(), |new| Ok(change(path, &with(new)?))));
    }
}

/// A curve as it is copied from elsewhere: alone, in a CSS declaration or a line of Luau, or as a Bézier's four numbers.
fn parse(text: &str) -> Result<Curve> {
    let unwrapped = text.split('"').nth(1).or_else(|| text.rsplit(':').next()).unwrap_or(text);
    let bare = unwrapped.trim_matches(|character: char| character.is_whitespace() || "[];'".contains(character));
    if bare.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return format!("cubic-bezier({bare})").parse();
    }
    bare.parse()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_curve_is_read_from_what_people_copy() {
        for text in [
            "cubic-bezier(0.2, 0, 0, 1)",
            "  transition-timing-function: cubic-bezier(.2,0,0,1);\n",
            "ease = \"cubic-bezier(0.2, 0, 0, 1)\",",
            "[.2, 0, 0, 1]",
        ] {
            assert_eq!(parse(text).unwrap().bezier(), Some([0.2, 0.0, 0.0, 1.0]), "{text}");
        }
    }
}
