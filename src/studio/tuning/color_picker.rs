//! A colour picker: saturation and brightness in a square, with a bar for hue and one for opacity.

use egui::ecolor::{hsv_from_rgb, rgb_from_hsv};
use egui::{Color32, Mesh, Rect, Role, Sense, Ui, Vec2, WidgetInfo, vec2};

use crate::studio::theme;
use crate::timing::Color;

const WIDTH: f32 = 216.0;
const BAR_HEIGHT: f32 = 16.0;

/// Hue, saturation, brightness and opacity of sRGB, each from 0 to 1.
type Hsba = [f32; 4];

fn color_of([hue, saturation, brightness, opacity]: Hsba) -> Color {
    let [red, green, blue] = rgb_from_hsv((hue, saturation, brightness));
    Color::new(red, green, blue, opacity)
}

pub fn painted(color: Color) -> Color32 {
    let [red, green, blue, alpha] = color.to_bytes();
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

/// Gives the colour that is being picked, if any is.
pub fn show(ui: &mut Ui, color: Color) -> Option<Color> {
    // Grey has no hue, so the numbers are kept for as long as they give the colour.
    let id = ui.scope_id().with("hsba");
    let kept = ui.data(|data| data.get_temp::<Hsba>(id)).filter(|kept| color_of(*kept).to_bytes() == color.to_bytes());
    let (hue, saturation, brightness) = hsv_from_rgb([color.r, color.g, color.b]);
    let old @ [hue, saturation, brightness, opacity] = kept.unwrap_or([hue, saturation, brightness, color.a]);
    let mut new = old;
    if let Some(place) = area(ui, "Saturation and brightness", WIDTH * 0.7, vec2(saturation, 1.0 - brightness), |at| {
        [hue, at.x, 1.0 - at.y, 1.0]
    }) {
        [new[1], new[2]] = [place.x, 1.0 - place.y];
    }
    new[0] = area(ui, "Hue", BAR_HEIGHT, vec2(hue, 0.5), |at| [at.x, 1.0, 1.0, 1.0]).map_or(hue, |place| place.x);
    new[3] = area(ui, "Opacity", BAR_HEIGHT, vec2(opacity, 0.5), |at| [hue, saturation, brightness, at.x])
        .map_or(opacity, |place| place.x);
    ui.data_mut(|data| data.insert_temp(id, new));
    (new != old).then(|| color_of(new))
}

/// Paints the colours of the places from 0 to 1 each way, with a ring `at` one. Gives the place that is pressed.
fn area(ui: &mut Ui, name: &str, height: f32, at: Vec2, color: impl Fn(Vec2) -> Hsba) -> Option<Vec2> {
    /// The cells along each side. Hue turns a corner at each sixth.
    const CELLS: u32 = 12;
    let (rect, response): (Rect, _) = ui.allocate_exact_size(vec2(WIDTH, height), Sense::drag());
    response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, name));
    let mut mesh = Mesh::default();
    for corner in 0..(CELLS + 1).pow(2) {
        let (column, row) = (corner % (CELLS + 1), corner / (CELLS + 1));
        let place = vec2(column as f32, row as f32) / CELLS as f32;
        mesh.colored_vertex(rect.lerp_inside(place), painted(color_of(color(place))));
        if column < CELLS && row < CELLS {
            mesh.indices.extend([0, 1, CELLS + 1, 1, CELLS + 2, CELLS + 1].map(|step| corner + step));
        }
    }
    ui.painter().add(mesh);
    ui.painter().circle_stroke(rect.lerp_inside(at), 5.5, (3.5, theme::BACKDROP));
    ui.painter().circle_stroke(rect.lerp_inside(at), 6.5, (1.5, theme::TEXT));
    response.interact_pointer_pos().map(|pointer| (rect.clamp(pointer) - rect.min) / rect.size())
}
