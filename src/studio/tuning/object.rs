//! The controls for an object's properties at the playhead.

use egui::{
    Align, ComboBox, Label, Layout, Popup, PopupCloseBehavior, RichText, Role, Sense, Ui, UiBuilder, WidgetInfo, vec2,
};

use super::controls::{self, caption};
use super::editor::{CallEditor, Editors};
use super::fields::{Number, TextField};
use super::property::{self, AXES, PropertyEdit, Tool};
use super::written_keys::literal_of;
use super::{View, color_picker};
use crate::scene::ObjectId;
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType};
use crate::script::edit::{Action, Literal};
use crate::studio::theme::{self, ROW};
use crate::studio::widgets::file_name;
use crate::timing::{Color, Value};

const NAME_WIDTH: f32 = 96.0;
/// Of the properties that every object has, these are shown though no call gives them.
const ALWAYS_SHOWN: [Property; 8] = [
    Property::At,
    Property::Coordinate(2),
    Property::Rotation,
    Property::Scale,
    Property::Opacity,
    Property::Fill,
    Property::Stroke,
    Property::StrokeWidth,
];

/// Shows a row for each property. `shows_all` includes those that are seldom used.
pub fn show(ui: &mut Ui, view: &View, editors: &mut Editors, id: ObjectId, shows_all: bool) {
    for (property, key) in view.timeline.named_properties(id) {
        let is_usual = ALWAYS_SHOWN.contains(&property) || matches!(property, Property::Own(_));
        // A few seldom used properties show when the call that makes the object gives them.
        let is_written = || {
            let site = view.timeline.objects()[id.index()].site;
            site.is_some_and(|site| view.script().has_entry(site, &super::editor::key(key.name)))
        };
        if is_usual
            || shows_all
            || (matches!(property, Property::Size(_) | Property::Halo | Property::Fixed | Property::FaceEye)
                && is_written())
            || view.timeline.is_changed(id, property)
        {
            row(ui, view, editors, (id, property, key), key.name);
        }
    }
}

/// One property under a title, with the line that an edit goes to.
pub fn row(
    ui: &mut Ui,
    view: &View,
    editors: &mut Editors,
    (id, property, key): (ObjectId, Property, &Key),
    title: &str,
) {
    let loaded = property::literal(&view.timeline.read(id, property, view.time));
    if loaded.is_none() && !matches!(key.takes, ValueType::Paint) {
        return;
    }
    match PropertyEdit::all(view, editors, id, property, Tool::Field) {
        Ok(edits) => edits.into_iter().for_each(|edit| {
            let title = edit.axis.map_or(title, |axis| AXES[axis]);
            line(ui, view, editors, (id, property, key), title, Ok(edit));
        }),
        Err(why) => line(ui, view, editors, (id, property, key), title, Err(why)),
    }
}

fn line(
    ui: &mut Ui,
    view: &View,
    editors: &mut Editors,
    (id, property, key): (ObjectId, Property, &Key),
    title: &str,
    edit: Result<PropertyEdit, String>,
) {
    let loaded = property::literal(&view.timeline.read(id, property, view.time));
    let mut editor = edit.as_ref().ok().and_then(|edit| editors.open(view, edit.stack.clone()));
    let scope = UiBuilder::new().scope_id(egui::Id::unique(("property", view.timeline.key_of(id), title)));
    ui.scope_builder(scope, |ui| {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 4.0;
            let (name, _) = ui.allocate_exact_size(vec2(NAME_WIDTH, ROW), Sense::hover());
            controls::within(ui, name, |ui| {
                ui.add(Label::new(RichText::new(format!("{title} ")).weak()).truncate()).on_hover_text(key.help)
            });
            match (&edit, &mut editor) {
                (Ok(edit), Some(editor)) => ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    let options = editor.options(title, &edit.action(loaded.clone().unwrap_or(Literal::Bool(false))));
                    let chosen = options.and_then(|options| editor.editors.reach.chosen(&options, false).cloned());
                    let place = chosen
                        .as_ref()
                        .map_or_else(|| view.script().short_place(edit.stack[0]), |chosen| chosen.place.clone());
                    let shared =
                        chosen.filter(|chosen| chosen.is_shared()).map(|chosen| format!(": {}", chosen.label()));
                    let line =
                        place.replace(&format!("{}:", file_name(&view.sources[0].path)), "line ").replace(".luau", "");
                    let line = if shared.is_some() {
                        caption(format!("{line}, shared")).color(theme::PLAYHEAD)
                    } else {
                        caption(line)
                    };
                    ui.label(line).on_hover_text(format!(
                        "Edits go to {}, at {place}{}",
                        edit.words,
                        shared.unwrap_or_default()
                    ));
                    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                        control(ui, editor, edit, (property, key), title)
                    });
                }),
                _ => ui.horizontal(|ui| {
                    read_only(ui, loaded.as_ref());
                    let why = edit.as_ref().err().map_or("its call has no name", String::as_str);
                    ui.add(Label::new(caption(why).color(theme::PLAYHEAD)).truncate());
                }),
            }
        });
        editor.iter_mut().for_each(|editor| editor.show_routes(ui));
    });
}

/// Shows a value that has no control. A gradient has no literal either.
fn read_only(ui: &mut Ui, value: Option<&Literal>) {
    ui.label(RichText::new(value.map_or("gradient".into(), in_words)).monospace());
}

fn in_words(literal: &Literal) -> String {
    match literal {
        Literal::Number(number) => controls::round(*number, 0.001).to_string(),
        Literal::List(items) => items.iter().map(in_words).collect::<Vec<_>>().join(", "),
        Literal::Text(text) => text.chars().take(24).collect(),
        other => other.to_luau('"'),
    }
}

fn control(ui: &mut Ui, editor: &mut CallEditor, edit: &PropertyEdit, (property, key): (Property, &Key), title: &str) {
    let pending = edit.path().filter(|_| edit.axis.is_none()).and_then(|path| editor.pending(path)).cloned();
    let set = |new: Literal| edit.action(new);
    let as_color = |text: &str| Color::parse(text).ok().filter(|color| *color != Color::TRANSPARENT);
    match (pending.or(edit.value.clone()), key.takes) {
        (Some(Literal::Text(text)), ValueType::Paint | ValueType::Color | ValueType::Halo) => {
            editor.color_field(ui, title, as_color(&text), set)
        }
        (Some(Literal::Text(text)), ValueType::Any) if as_color(&text).is_some() => {
            editor.color_field(ui, title, as_color(&text), set)
        }
        (Some(Literal::Text(text)), ValueType::Choice(choices)) => {
            let list = ComboBox::from_id_salt("choice").selected_text(&text).show_ui(ui, |ui| {
                choices().into_iter().filter(|&choice| ui.selectable_label(choice == text, choice).clicked()).last()
            });
            list.response.accessible_name(title);
            list.inner.flatten().into_iter().for_each(|choice| editor.act(set(Literal::Text(choice.into()))));
        }
        (Some(Literal::Text(text)), _) => editor.string_field(ui, title, &text, set),
        (Some(Literal::Bool(mut truth)), _) => {
            if ui.checkbox(&mut truth, "").accessible_name(title).changed() {
                editor.act(set(Literal::Bool(truth)));
            }
        }
        (Some(Literal::Number(radians)), _) if property::is_angle(property, key) => {
            let degrees = Number { step: 1.0, ..Number::new(title, radians.to_degrees()) };
            editor.number_field(ui, &degrees, |degrees| Ok(set(Literal::Number(degrees.to_radians()))));
            ui.weak("°");
        }
        (Some(Literal::Number(number)), takes) => {
            let (limits, step) = match takes {
                _ if matches!(property, Property::Opacity | Property::FillOpacity) => (0.0..=1.0, 0.01),
                _ if property == Property::StrokeWidth => (0.0..=f64::MAX, 0.1),
                ValueType::Size | ValueType::BoxHeight | ValueType::Pair => (0.0..=f64::MAX, 0.01),
                ValueType::Positive => (0.001..=f64::MAX, 0.01),
                ValueType::Count(least, most) => (least.into()..=most.into(), 1.0),
                ValueType::Weight => (100.0..=900.0, 10.0),
                _ => (f64::MIN..=f64::MAX, 0.01),
            };
            let number = Number { step, ..Number::new(title, number).within(limits) };
            editor
                .number_field(ui, &number, |new| Ok(set(Literal::Number(if step >= 1.0 { new.round() } else { new }))));
        }
        (Some(list @ Literal::List(_)), _) if let Some(pair) = list.as_pair() => {
            for (axis, name) in
                AXES.into_iter().enumerate().filter(|(axis, _)| edit.axis.is_none_or(|only| only == *axis))
            {
                let with = |new: f64| if axis == 0 { pair.with_x(new) } else { pair.with_y(new) };
                let name = if edit.axis.is_some() { name.to_owned() } else { format!("{title} {name}") };
                editor.number_field(ui, &Number::new(&name, pair[axis]), |new| Ok(set(Literal::pair(with(new)))));
            }
            // The third number of `at` has a row of its own.
            if let Literal::List(all) = &list
                && let Some(third) = all.get(2).and_then(Literal::as_number).filter(|_| property != Property::At)
                && let Some(unchanged) = edit.third(third)
            {
                editor.number_field(ui, &Number::new(&format!("{title} z"), third), |new| {
                    Ok(edit.third(new).unwrap_or(unchanged.clone()))
                });
            }
        }
        (other, _) => read_only(ui, other.as_ref()),
    }
}

impl CallEditor<'_> {
    /// A field for any text.
    pub fn string_field(&mut self, ui: &mut Ui, name: &str, text: &str, set: impl Fn(Literal) -> Action) {
        let options = self.options(name, &set(Literal::Text(String::new())));
        let shown = text.replace('\n', LINE_END);
        let field = TextField {
            id: self.id().with((ui.scope_id(), name)),
            name,
            shown: &shown,
            style: |field| field.margin(vec2(6.0, 4.0)).desired_width(f32::INFINITY),
        };
        ui.add_enabled_ui(options.is_none_or(|options| !options.is_impossible), |ui| {
            self.text_field(ui, field, |typed| Ok(set(Literal::Text(typed.replace(LINE_END, "\n")))));
        });
    }

    /// A swatch that opens a picker, and a field that takes any CSS colour.
    pub fn color_field(&mut self, ui: &mut Ui, name: &str, color: Option<Color>, set: impl Fn(Literal) -> Action) {
        let text_of = |color: Color| literal_of(&Value::Color(color)).unwrap_or(Literal::Bool(false));
        if self.options(name, &set(Literal::Text(String::new()))).is_some_and(|options| options.is_impossible) {
            ui.disable();
        }
        let (rect, swatch) = ui.allocate_exact_size(vec2(ROW + 8.0, ROW), Sense::click());
        swatch.widget_info(|| WidgetInfo::labeled(Role::ColorWell, true, format!("Pick {name}")));
        ui.painter().rect(
            rect.shrink(1.0),
            theme::RADIUS,
            color.map_or(theme::BACKDROP, color_picker::painted),
            (1.0, theme::LINE),
            egui::StrokeKind::Inside,
        );
        let popup = Popup::from_toggle_button_response(&swatch).close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        if let Some(picked) =
            popup.show(|ui| color_picker::show(ui, color.unwrap_or(Color::WHITE))).and_then(|shown| shown.inner)
        {
            self.act(set(text_of(picked)));
        }
        let shown = color.map_or("none".into(), |color| in_words(&text_of(color)));
        let field = TextField {
            id: self.id().with((ui.scope_id(), name)),
            name,
            shown: &shown,
            style: |field| field.font(theme::MONO).margin(vec2(6.0, 4.0)).desired_width(96.0),
        };
        self.text_field(ui, field, |typed| {
            Color::parse(typed.trim()).map(|_| set(Literal::Text(typed.trim().to_owned())))
        });
    }
}

/// What stands for a line end in a field of one line.
const LINE_END: &str = "↵";
