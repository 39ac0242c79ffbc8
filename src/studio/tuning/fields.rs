//! The fields that are typed into or dragged to change a call.
//!
//! Typed text is saved when its field is left, which may be in a pass that no longer shows that field: the click that
//! leaves it can select another clip. So [`Typing`] keeps the edit that the text stands for, with the call that it is for.

use std::ops::RangeInclusive;

use egui::{
    DragValue, Id, Key, Label, Modifiers, Response, RichText, Sense, Slider, SliderClamping, Stroke, StrokeKind,
    TextEdit, Tooltip, Ui, UiBuilder, vec2,
};

use super::controls::{round, row, within};
use super::editor::CallEditor;
use super::edits::{Edits, Gesture};
use super::quantity::{self, TimeScale};
use crate::diagnostic::{Diagnostic, Result};
use crate::script::Source;
use crate::script::edit::{Action, Change, Edit, Literal, Unit};
use crate::studio::theme::{self, ROW};

const NUMBER_WIDTH: f32 = 52.0;
const NAME_WIDTH: f32 = 72.0;
/// A slider's number moves by this share of the slider's range for each point that it is dragged.
const SLIDER_STEP: f64 = 1.0 / 200.0;

/// The text in the field that has the keyboard.
struct Typed {
    field: Id,
    text: String,
    sources: Vec<Source>,
    /// What the text would do, or why it is refused; `None` while the text is still the field's own.
    edit: Option<Result<Vec<Edit>>>,
    /// Whether the field was shown in this pass.
    is_shown: bool,
}

/// What is being typed, and what was last refused.
#[derive(Default)]
pub struct Typing {
    typed: Option<Typed>,
    /// A field, and why it did not take its value. It says so until the next key or press.
    refused: Option<(Id, Diagnostic)>,
}

impl Typing {
    /// Saves what has been typed into the call that it was typed for, or says why not.
    pub fn finish(&mut self, edits: &mut Edits) {
        let Some(Typed { field, sources, edit: Some(edit), .. }) = self.typed.take() else { return };
        match edit {
            Ok(edit) => {
                edits.preview(&sources, edit, Gesture::Control);
                edits.commit();
            }
            Err(why) => {
                edits.tell(why.clone());
                self.refused = Some((field, why));
            }
        }
    }

    /// Finishes the text of a field that has gone out of view.
    pub fn end_pass(&mut self, edits: &mut Edits) {
        if self.typed.as_mut().is_some_and(|typed| !std::mem::take(&mut typed.is_shown)) {
            self.finish(edits);
        }
    }

    /// Lets a refusal go once the user has moved on.
    pub fn begin_pass(&mut self, ui: &Ui) {
        let is_press = |event: &egui::Event| {
            matches!(event, egui::Event::Key { pressed: true, .. } | egui::Event::PointerButton { pressed: true, .. })
        };
        self.refused.take_if(|_| ui.input(|input| input.events.iter().any(is_press)));
    }
}

/// A number to drag or type.
#[derive(Clone)]
pub struct Number<'a> {
    /// What hover texts and messages call it.
    pub name: &'a str,
    pub value: f64,
    /// A drag stops at these, and a typed number beyond them is refused.
    pub limits: RangeInclusive<f64>,
    /// How far a drag of one point moves it.
    pub step: f64,
    /// For a time or a share of one: the seconds that 1 stands for.
    pub seconds: Option<f64>,
}

impl<'a> Number<'a> {
    pub fn new(name: &'a str, value: f64) -> Self {
        Self { name, value, limits: f64::MIN..=f64::MAX, step: 0.01, seconds: None }
    }

    pub fn within(self, limits: RangeInclusive<f64>) -> Self {
        Self { limits, ..self }
    }

    /// The same as a time, in units of so many `seconds`.
    pub fn timed(self, seconds: f64) -> Self {
        Self { seconds: Some(seconds), ..self }
    }

    /// Tells a plain change of this number what the number is now, and whether it is a time.
    fn complete(&self, mut action: Action) -> Action {
        if let Action::Set(change @ Change { was: None, value: Literal::Number(_), .. }) = &mut action {
            change.was = Some(Literal::Number(self.value));
            change.unit = if self.seconds == Some(1.0) { Unit::Seconds } else { change.unit };
        }
        action
    }

    /// The key that an action sets, or else this number's name.
    fn title<'t>(&'t self, action: &'t Action) -> &'t str {
        match action {
            Action::Set(change) if let Some(crate::script::edit::PathStep::Key(key)) = change.path.first() => key,
            _ => self.name,
        }
    }

    fn text_of(&self, value: f64) -> String {
        round(value, self.step.min(0.001)).to_string()
    }

    fn read(&self, text: &str, fps: f64) -> Result<f64> {
        let scale = self.seconds.map(|seconds| TimeScale { seconds, fps });
        let value = quantity::evaluate(text, scale).map_err(Diagnostic::error)?;
        let [least, most] = [*self.limits.start(), *self.limits.end()];
        match value {
            _ if value < least => Err(Diagnostic::error(format!("it must be at least {}", self.text_of(least)))),
            _ if value > most => Err(Diagnostic::error(format!("it must be at most {}", self.text_of(most)))),
            _ => Ok(value),
        }
    }

    fn clamp(&self, value: f64) -> f64 {
        value.min(*self.limits.end()).max(*self.limits.start())
    }
}

/// A field for text that stands for a change.
pub struct TextField<'a> {
    pub id: Id,
    /// What messages call it.
    pub name: &'a str,
    /// Its text while nothing has been typed.
    pub shown: &'a str,
    pub style: fn(TextEdit<'_>) -> TextEdit<'_>,
}

impl CallEditor<'_> {
    /// Shows a text field. When it is left, other than by Esc, the change that `read` makes of its text is saved.
    pub fn text_field<A: Into<Action>>(
        &mut self,
        ui: &mut Ui,
        field: TextField<'_>,
        read: impl FnOnce(&str) -> Result<A>,
    ) {
        let TextField { id, name, shown, style } = field;
        let typing = &mut self.editors.typing;
        let earlier = typing.typed.take_if(|typed| typed.field == id).filter(|typed| typed.edit.is_some());
        let mut text = earlier.map_or_else(|| shown.to_owned(), |typed| typed.text);
        let response = ui.add(style(TextEdit::singleline(&mut text).id(id))).accessible_name(name);
        if ui.input(|input| input.pointer.any_pressed()) && !response.contains_pointer() {
            response.surrender_focus();
        }
        let has_focus = ui.memory(|memory| memory.has_focus(id));
        if has_focus || (text != shown && !ui.input(|input| input.key_pressed(Key::Escape))) {
            let refuse = |why: Diagnostic| Diagnostic {
                hint: why.hint,
                ..Diagnostic::warning(format!("{name} cannot be `{text}`: {}", why.message))
            };
            let edit = (text != shown).then(|| read(&text).map(|action| self.edits(action.into())).map_err(refuse));
            let typing = &mut self.editors.typing;
            let edits = &mut self.editors.edits;
            typing.finish(edits);
            typing.typed = Some(Typed { field: id, text, sources: self.view.sources.to_vec(), edit, is_shown: true });
            if !has_focus {
                typing.finish(edits);
            }
        }
        self.show_refusal(ui, &response);
    }

    /// Shows a number to drag or type. `change` says what a new value does to the call.
    pub fn number_field<A: Into<Action>>(
        &mut self,
        ui: &mut Ui,
        number: &Number<'_>,
        change: impl Fn(f64) -> Result<A>,
    ) {
        let change = |new: f64| change(new).map(|action| number.complete(action.into()));
        let another = number.clamp(number.value + number.step);
        let probe = change(if another == number.value { number.value - number.step } else { another });
        let options = probe.ok().and_then(|probe| self.options(number.title(&probe), &probe));
        let mut scope = UiBuilder::new().scope_id(self.id().with((ui.scope_id(), number.name)));
        scope.disabled = options.is_some_and(|options| options.is_impossible);
        ui.scope_builder(scope, |ui| {
            // The id that the `DragValue` takes. A click or Tab gives that the focus, and the text field stands in for it.
            let id = ui.next_auto_id();
            let is_typed_into = self.editors.typing.typed.as_ref().is_some_and(|typed| typed.field == id);
            if is_typed_into || ui.memory(|memory| memory.has_focus(id)) {
                self.type_number(ui, id, number, change);
            } else {
                self.drag_number(ui, number, change);
            }
        });
    }

    fn type_number(&mut self, ui: &mut Ui, id: Id, number: &Number<'_>, change: impl Fn(f64) -> Result<Action>) {
        let fps = self.view.timeline.settings().fps;
        let presses = |key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as f64;
        let steps = presses(Key::ArrowUp) - presses(Key::ArrowDown);
        if steps != 0.0 {
            let typed = self.editors.typing.typed.take().and_then(|typed| number.read(&typed.text, fps).ok());
            let stepped = round(typed.unwrap_or(number.value) + steps * number.step, number.step / 10.0);
            self.set_or_refuse(id, change(number.clamp(stepped)));
        }
        let field = TextField { id, name: number.name, shown: &number.text_of(number.value), style: number_style };
        self.text_field(ui, field, |text| change(number.read(text, fps)?));
    }

    fn drag_number(&mut self, ui: &mut Ui, number: &Number<'_>, change: impl Fn(f64) -> Result<Action>) {
        let mut value = number.value;
        let field = DragValue::new(&mut value)
            .range(number.limits.clone())
            .clamp_existing_to_range(false)
            .speed(number.step)
            .custom_formatter(|value, _| number.text_of(value))
            .custom_parser(|_| None)
            .min_size(vec2(NUMBER_WIDTH, ROW));
        ui.spacing_mut().button_padding.x = 4.0;
        let response = ui.add(field).accessible_name(number.name);
        if value != number.value && value.is_finite() {
            self.set_or_refuse(response.id, change(value));
        }
        if !self.show_refusal(ui, &response) {
            response.on_hover_text(format!("{}: drag, or click to type", number.name));
        }
    }

    /// Shows a row with a name, a slider over `range` and the number, which may be typed beyond that range.
    pub fn slider(
        &mut self,
        ui: &mut Ui,
        number: Number<'_>,
        range: RangeInclusive<f64>,
        change: impl Fn(f64) -> Result<Change>,
    ) {
        let number = Number { step: (range.end() - range.start()).abs() * SLIDER_STEP, ..number };
        let name = number.name;
        let mut slid = number.value;
        let mut slider = None;
        let left = |ui: &mut Ui| {
            let (label, _) = ui.allocate_exact_size(vec2(NAME_WIDTH, ROW), Sense::hover());
            within(ui, label, |ui| ui.add(Label::new(RichText::new(format!("{name} ")).weak()).truncate()));
            ui.spacing_mut().slider_width = ui.available_width();
            let spans_decades = *range.start() > 0.0 && range.end() / range.start() >= 100.0;
            let widget = Slider::new(&mut slid, range).logarithmic(spans_decades).clamping(SliderClamping::Never);
            slider = Some(ui.add(widget.show_value(false)).accessible_name(format!("{name} slider")));
        };
        let scope = UiBuilder::new().scope_id(self.id().with((ui.scope_id(), name, "slider")));
        ui.scope_builder(scope, |ui| row(ui, |ui| self.number_field(ui, &number, &change), left));
        if let Some(slider) = slider {
            if slid != number.value {
                let change = change(number.clamp(round(slid, number.step.min(slid.abs() / 20.0))));
                self.set_or_refuse(slider.id, change.map(|change| number.complete(change.into())));
            }
            self.show_refusal(ui, &slider);
        }
    }

    fn set_or_refuse(&mut self, field: Id, change: Result<Action>) {
        self.editors.typing.refused = change.map(|change| self.act(change)).err().map(|why| (field, why));
    }

    /// Outlines a field that has refused a value, and gives the reason under it. Says whether it had.
    fn show_refusal(&self, ui: &Ui, field: &Response) -> bool {
        let Some((_, why)) = self.editors.typing.refused.as_ref().filter(|(id, _)| *id == field.id) else {
            return false;
        };
        ui.painter().rect_stroke(field.rect, theme::RADIUS, Stroke::new(1.0, theme::ERROR), StrokeKind::Inside);
        Tooltip::for_widget(field).width(260.0).show(|ui| {
            ui.colored_label(theme::ERROR, &why.message);
            why.hint.iter().for_each(|hint| _ = ui.label(hint));
        });
        true
    }
}

fn number_style(field: TextEdit<'_>) -> TextEdit<'_> {
    let field = field.font(egui::TextStyle::Monospace).align(egui::Align2::CENTER_CENTER).margin(vec2(4.0, 2.0));
    field.desired_width(0.0).clip_text(false).min_size(vec2(NUMBER_WIDTH, ROW))
}
