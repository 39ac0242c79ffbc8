//! The properties of text that an HTML element inherits.

use usvg::roxmltree::Node;

use super::share_before;
use crate::shape::svg::css::Style;

#[derive(Clone, Debug, PartialEq)]
pub struct Look {
    pub(super) families: String,
    /// In pixels, as all lengths are.
    pub(super) size: f64,
    pub(super) weight: f32,
    pub(super) italic: bool,
    pub(super) color: String,
    pub(super) decoration: String,
    /// The colour behind the words of an inline element.
    pub(super) background: Option<String>,
    /// So many times the size, plus so many pixels.
    pub(super) line_height: [f64; 2],
    /// The share of a line's spare room that lies to its left.
    pub(super) alignment: f64,
    pub(super) white_space: String,
    /// How far it lies above the baseline.
    pub(super) rise: f64,
    pub(super) is_visible: bool,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            families: "sans-serif".into(),
            size: 16.0,
            weight: 400.0,
            italic: false,
            color: "black".into(),
            decoration: "none".into(),
            background: None,
            line_height: [1.2, 0.0],
            alignment: 0.0,
            white_space: "normal".into(),
            rise: 0.0,
            is_visible: true,
        }
    }
}

/// A CSS length in pixels. A percentage is of `whole`.
pub(super) fn length(value: &str, em: f64, whole: f64) -> Option<f64> {
    let (number, unit) =
        value.trim().split_at(value.trim().trim_end_matches(|c: char| c.is_alphabetic() || c == '%').len());
    let units =
        [("", 1.0), ("px", 1.0), ("pt", 4.0 / 3.0), ("em", em), ("rem", 16.0), ("ex", em / 2.0), ("%", whole / 100.0)];
    let pixels = number.parse::<f64>().ok()? * units.into_iter().find(|known| known.0 == unit)?.1;
    pixels.is_finite().then_some(pixels)
}

/// The sizes that `<font size>` counts from 1, with their names in CSS.
const SIZES: [(&str, f64); 7] = [
    ("x-small", 10.0),
    ("small", 13.0),
    ("medium", 16.0),
    ("large", 18.0),
    ("x-large", 24.0),
    ("xx-large", 32.0),
    ("xxx-large", 48.0),
];

impl Look {
    /// The look of an element with this style, inside one that has this look.
    pub fn under(&self, style: &Style) -> Self {
        let mut look = self.clone();
        if let Some(size) = style.get("font-size") {
            let named = SIZES.into_iter().find(|named| named.0 == size).map(|named| named.1);
            look.size = named.or_else(|| length(size, self.size, self.size)).unwrap_or(self.size);
        }
        for (name, value) in &style.values {
            match (name.as_str(), value.as_str()) {
                (_, "inherit" | "currentColor") => {}
                ("font-family", _) => look.families = value.clone(),
                ("font-weight", "bold" | "bolder") => look.weight = 700.0,
                ("font-weight", _) => look.weight = value.parse().unwrap_or(400.0),
                ("font-style", _) => look.italic = value != "normal",
                ("color", _) => look.color = value.clone(),
                ("text-decoration", _) => look.decoration = value.clone(),
                ("line-height", _) => {
                    let pixels = || length(value, look.size, look.size).map_or([1.2, 0.0], |pixels| [0.0, pixels]);
                    look.line_height = value.parse().map_or_else(|_| pixels(), |factor| [factor, 0.0]);
                }
                ("text-align", _) => look.alignment = share_before(Some(value)),
                ("white-space", _) => look.white_space = value.clone(),
                ("vertical-align", "super") => look.rise += self.size / 3.0,
                ("vertical-align", "sub") => look.rise -= self.size / 5.0,
                ("opacity", "0") => look.is_visible = false,
                ("visibility", _) => look.is_visible = value == "visible",
                _ => {}
            }
        }
        look
    }

    /// With what the attributes of HTML 3 say, as in `<font color="red">` and `<div align="left">`.
    pub(super) fn under_attributes(&self, element: Node<'_, '_>) -> Self {
        let size = element.attribute("size").filter(|_| element.tag_name().name() == "font");
        let size = size.and_then(|size| SIZES.get(size.parse::<usize>().ok()?.checked_sub(1)?)).map(|size| size.0);
        let given = [("color", "color"), ("face", "font-family"), ("align", "text-align")];
        let given = given
            .into_iter()
            .map(|(attribute, name)| (name, element.attribute(attribute)))
            .chain([("font-size", size)]);
        let values = given.filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned()))).collect();
        self.under(&Style { values, ..Style::default() })
    }

    pub(super) fn behind_words(self, style: &Style) -> Self {
        let own = style.get("background-color").filter(|color| *color != "inherit").map(str::to_owned);
        Self { background: own.or(self.background), ..self }
    }

    pub(super) fn without_background(self) -> Self {
        Self { background: None, ..self }
    }
}
