//! The named curves, as thumbnails that can be searched and that preview on hover.

use std::sync::LazyLock;

use egui::{Id, Role, ScrollArea, Sense, Stroke, StrokeKind, TextEdit, Ui, Vec2, WidgetInfo};

use super::controls::caption;
use super::plot::{self, Plot};
use crate::studio::theme;
use crate::timing::Curve;

const COLUMNS: usize = 3;
const GAP: f32 = 4.0;
/// How the names begin of the presets that show without scrolling.
const MOST_USED: [&str; 7] = ["linear", "smooth", "spring", "cubic_", "back_", "elastic_", "bounce_"];

struct Preset {
    name: &'static str,
    curve: Curve,
    values: Vec<f64>,
}

static PRESETS: LazyLock<Vec<Preset>> = LazyLock::new(|| {
    let preset = |&name: &&'static str| {
        let curve: Curve = name.parse().expect("a preset is a curve");
        Preset { name, values: plot::sample(48, |t| curve.at(t)), curve }
    };
    let mut presets: Vec<_> = Curve::presets().iter().map(preset).collect();
    let rank = |name: &str| MOST_USED.iter().position(|start| name.starts_with(start) && !name.starts_with("back_and"));
    presets.sort_by_key(|preset| rank(preset.name).unwrap_or(MOST_USED.len()));
    presets
});

/// What the pointer does to a preset, which is named.
pub enum Choice {
    Hovered(&'static str),
    Chosen(&'static str),
}

/// The state of the list.
#[derive(Default)]
pub struct Presets {
    search: String,
    /// Chosen, with the pointer still on it. It previews no more, or an undo would not show.
    just_chosen: Option<&'static str>,
}

impl Presets {
    /// Fills `ui`, marking the preset that equals `saved`. Enter in the search field chooses the first one found.
    /// `owner` is the id of the entry that a click would set.
    pub fn show(&mut self, ui: &mut Ui, owner: Id, saved: &Curve) -> Option<Choice> {
        let field = TextEdit::singleline(&mut self.search).hint_text("Search presets").desired_width(f32::INFINITY);
        let field = ui.add(field.margin(Vec2::splat(4.0))).accessible_name("Search presets");
        let search = self.search.to_lowercase();
        let is_found = |preset: &&Preset| search.split([' ', '_', '-']).all(|word| preset.name.contains(word));
        let found: Vec<_> = PRESETS.iter().filter(is_found).collect();
        let Some(first) = found.first() else {
            ui.label(caption("No preset has that name."));
            return None;
        };
        if field.lost_focus() && !search.is_empty() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
            return Some(Choice::Chosen(first.name));
        }

        let side = (ui.available_width() - GAP * (COLUMNS - 1) as f32) / COLUMNS as f32;
        let mut hovered = None;
        let mut chosen = None;
        ScrollArea::vertical().id_salt("presets").auto_shrink(false).show(ui, |ui| {
            // No gaps between the hit areas, so that the picture does not flash back between two presets.
            ui.spacing_mut().item_spacing = Vec2::ZERO;
            // A family's in, out and in-out share a row.
            let is_of_family = |preset: &Preset| preset.name.ends_with("_in") || preset.name.ends_with("_out");
            for row in found.chunk_by(|a, b| is_of_family(a) == is_of_family(b)).flat_map(|run| run.chunks(COLUMNS)) {
                ui.horizontal(|ui| {
                    for preset in row {
                        let size = Vec2::new(side + GAP * 2.0 / 3.0, side.min(28.0) + GAP);
                        let response = thumbnail(ui, owner, preset, size, preset.curve == *saved);
                        hovered = hovered.or(response.hovered().then_some(preset.name));
                        chosen = chosen.or(response.clicked().then_some(preset.name));
                    }
                });
            }
        });
        self.just_chosen = chosen.or(self.just_chosen.filter(|&name| hovered == Some(name)));
        chosen.map(Choice::Chosen).or(hovered.filter(|_| self.just_chosen.is_none()).map(Choice::Hovered))
    }
}

fn thumbnail(ui: &mut Ui, owner: Id, preset: &Preset, size: Vec2, is_saved: bool) -> egui::Response {
    let (_, rect) = ui.allocate_space(size);
    let response = ui.interact(rect, owner.with(preset.name), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::RadioButton, true, is_saved, format!("Preset {}", preset.name)));
    if ui.is_rect_visible(rect) {
        let tile = rect.shrink(GAP / 2.0);
        let is_lit = response.hovered() || response.has_focus();
        let outline = if is_saved { Stroke::new(1.0, theme::ACCENT) } else { Stroke::NONE };
        let fill = if is_lit { theme::LINE } else { theme::RAISED };
        ui.painter().rect(tile, theme::RADIUS, fill, outline, StrokeKind::Inside);
        let color = if is_saved || is_lit { theme::ACCENT } else { theme::MUTED };
        Plot::around(ui.painter(), tile.shrink2(Vec2::new(7.0, 5.0)), preset.values.iter().copied()).line(
            &preset.values,
            1.25,
            color,
        );
    }
    response
}
