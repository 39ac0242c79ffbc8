//! The studio's colours, sizes and fonts, named by role. The animation is the most colourful thing on screen.

use std::sync::Arc;

use egui::epaint::text::{FallbackRequest, FontInsert, FontTweak, VariationCoords};
use egui::style::{HandleShape, WidgetVisuals};
use egui::{Color32, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Margin, Shadow, Stroke, TextStyle};

use crate::shape::fonts;

/// Around the picture, and behind graphs and text fields.
pub const BACKDROP: Color32 = Color32::from_rgb(0x11, 0x12, 0x14);
/// Panels.
pub const PANEL: Color32 = Color32::from_rgb(0x1A, 0x1C, 0x1F);
/// Controls, bars and popovers.
pub const RAISED: Color32 = Color32::from_rgb(0x28, 0x2B, 0x30);
/// Dividers and grids.
pub const LINE: Color32 = Color32::from_rgb(0x3A, 0x3E, 0x45);
/// Text.
pub const TEXT: Color32 = Color32::from_rgb(0xE4, 0xE6, 0xEA);
/// Text of less weight.
pub const MUTED: Color32 = Color32::from_rgb(0xA0, 0xA6, 0xB0);
/// Selection, focus and curves. Text on it is [`BACKDROP`].
pub const ACCENT: Color32 = Color32::from_rgb(0x7D, 0xB4, 0xFF);
/// The playhead, and whatever shows the present moment. Also warnings.
pub const PLAYHEAD: Color32 = Color32::from_rgb(0xFF, 0xC2, 0x66);
/// Errors.
pub const ERROR: Color32 = Color32::from_rgb(0xFF, 0x8F, 0x87);
/// Success.
pub const OK: Color32 = Color32::from_rgb(0x7F, 0xD1, 0xA0);

/// The colours that tell objects apart in the timeline.
const OBJECT_COLORS: [Color32; 8] = [
    Color32::from_rgb(0x5B, 0x9B, 0xF0),
    Color32::from_rgb(0xE0, 0x8A, 0x3C),
    Color32::from_rgb(0x4F, 0xB8, 0x7E),
    Color32::from_rgb(0xD9, 0x66, 0xA8),
    Color32::from_rgb(0x3F, 0xB5, 0xC4),
    Color32::from_rgb(0xC9, 0xB8, 0x45),
    Color32::from_rgb(0x9C, 0x7F, 0xE8),
    Color32::from_rgb(0xE0, 0x6A, 0x60),
];

/// The colour of the object with this number.
pub fn object_color(number: usize) -> Color32 {
    OBJECT_COLORS[number % OBJECT_COLORS.len()]
}

/// The height of a row, and the side of a hit area.
pub const ROW: f32 = 24.0;
/// The corner radius of controls.
pub const RADIUS: u8 = 4;
/// The corner radius of popovers and cards.
const POPOVER_RADIUS: u8 = 8;

/// Body text.
pub const BODY: FontId = FontId::proportional(13.0);
/// Rulers and captions.
pub const SMALL: FontId = FontId::proportional(11.0);
/// Numbers, so that they do not jitter, and code.
pub const MONO: FontId = FontId::monospace(13.0);
/// Numbers in captions.
pub const SMALL_MONO: FontId = FontId::monospace(11.0);

const STRONG_FAMILY: &str = "strong";

/// Semibold text of this size.
pub fn strong(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name(STRONG_FAMILY.into()))
}

/// Gives `context` the studio's look, from its next pass on.
pub fn apply(context: &egui::Context) {
    context.set_fonts(fonts());
    context.add_font_provider(Arc::new(|request: &FallbackRequest<'_>| {
        let (family, bytes, index) = fonts::installed_with(request.cluster.chars().next()?)?;
        Some(FontInsert::new(&family, FontData::from_blob(Arc::new(bytes), index), Vec::new()))
    }));
    context.set_theme(egui::Theme::Dark);
    context.global_style_mut(|style| {
        style.text_styles = [
            (TextStyle::Body, BODY),
            (TextStyle::Button, BODY),
            (TextStyle::Small, SMALL),
            (TextStyle::Monospace, MONO),
            (TextStyle::Heading, FontId::proportional(15.0)),
        ]
        .into();
        style.drag_value_text_style = TextStyle::Monospace;
        // Nothing fades or slides, so that an input costs one frame.
        style.animation_time = 0.0;
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.4;

        let spacing = &mut style.spacing;
        spacing.item_spacing = egui::vec2(8.0, 4.0);
        spacing.button_padding = egui::vec2(8.0, 4.0);
        spacing.interact_size = egui::vec2(ROW, ROW);
        spacing.window_margin = Margin::same(16);
        spacing.menu_margin = Margin::same(8);
        spacing.slider_rail_height = 4.0;
        spacing.tooltip_width = 360.0;
        color(&mut style.visuals);
    });
}

fn fonts() -> FontDefinitions {
    let semibold = FontTweak { coords: VariationCoords::new([(b"wght", 600.0)]), ..FontTweak::default() };
    let faces = [
        ("sans", FontData::from_static(fonts::SANS)),
        ("semibold", FontData::from_static(fonts::SANS).tweak(semibold)),
        ("mono", FontData::from_static(fonts::MONO)),
    ];
    let families = [
        (FontFamily::Proportional, ["sans", "mono"]),
        (FontFamily::Monospace, ["mono", "sans"]),
        (FontFamily::Name(STRONG_FAMILY.into()), ["semibold", "mono"]),
    ];
    FontDefinitions {
        font_data: faces.map(|(name, face)| (name.to_owned(), Arc::new(face))).into(),
        families: families.map(|(family, names)| (family, names.map(str::to_owned).into())).into(),
    }
}

fn color(visuals: &mut egui::Visuals) {
    let widget = |fill, outline, text| WidgetVisuals {
        bg_fill: fill,
        weak_bg_fill: fill,
        bg_stroke: outline,
        corner_radius: CornerRadius::same(RADIUS),
        fg_stroke: Stroke::new(1.0, text),
        expansion: 0.0,
    };
    let widgets = &mut visuals.widgets;
    widgets.noninteractive = widget(PANEL, Stroke::new(1.0, RAISED), TEXT);
    widgets.inactive = WidgetVisuals { bg_fill: LINE, ..widget(RAISED, Stroke::NONE, TEXT) };
    widgets.hovered = widget(LINE, Stroke::NONE, TEXT);
    widgets.active = widget(LINE, Stroke::new(1.0, ACCENT), TEXT);
    widgets.open = widget(LINE, Stroke::NONE, TEXT);

    visuals.selection.bg_fill = ACCENT;
    visuals.selection.stroke = Stroke::new(1.0, BACKDROP);
    visuals.weak_text_color = Some(MUTED);
    visuals.hyperlink_color = ACCENT;
    visuals.warn_fg_color = PLAYHEAD;
    visuals.error_fg_color = ERROR;
    visuals.panel_fill = PANEL;
    visuals.faint_bg_color = RAISED;
    visuals.extreme_bg_color = BACKDROP;
    visuals.window_fill = PANEL;
    visuals.window_stroke = Stroke::new(1.0, LINE);
    visuals.window_corner_radius = CornerRadius::same(POPOVER_RADIUS);
    visuals.menu_corner_radius = CornerRadius::same(POPOVER_RADIUS);
    visuals.window_shadow = Shadow { offset: [0, 4], blur: 16, spread: 0, color: Color32::from_black_alpha(96) };
    visuals.popup_shadow = visuals.window_shadow;
    visuals.slider_trailing_fill = true;
    visuals.handle_shape = HandleShape::Rect { aspect_ratio: 0.5 };
    // A blinking cursor would repaint a window that is otherwise at rest.
    visuals.text_cursor.blink = false;
    visuals.text_cursor.stroke.color = ACCENT;
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contrast(light: Color32, dark: Color32) -> f32 {
        let luminance = |color| {
            let linear = egui::Rgba::from(color);
            0.2126 * linear.r() + 0.7152 * linear.g() + 0.0722 * linear.b()
        };
        (luminance(light) + 0.05) / (luminance(dark) + 0.05)
    }

    #[test]
    fn text_is_readable_on_every_surface() {
        for text in [TEXT, MUTED, ACCENT, PLAYHEAD, ERROR, OK] {
            for surface in [BACKDROP, PANEL, RAISED] {
                assert!(contrast(text, surface) >= 4.5, "{text:?} on {surface:?}");
            }
        }
    }
}
