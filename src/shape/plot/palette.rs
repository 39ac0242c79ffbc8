//! Colour maps.

use colorous::Gradient;

use crate::timing::{Color, ColorSpace};

const NAMED: [(&str, Gradient); 12] = [
    ("viridis", colorous::VIRIDIS),
    ("plasma", colorous::PLASMA),
    ("inferno", colorous::INFERNO),
    ("magma", colorous::MAGMA),
    ("cividis", colorous::CIVIDIS),
    ("turbo", colorous::TURBO),
    ("cool", colorous::COOL),
    ("warm", colorous::WARM),
    ("spectral", colorous::SPECTRAL),
    ("red_blue", colorous::RED_BLUE),
    ("rainbow", colorous::RAINBOW),
    ("sinebow", colorous::SINEBOW),
];

/// Colours that are evenly spread from 0 to 1; at least one.
#[derive(Clone, Debug)]
pub struct Palette(pub Vec<Color>);

impl Palette {
    /// Those that [`Self::named`] knows.
    pub fn names() -> Vec<&'static str> {
        NAMED.map(|named| named.0).into()
    }

    /// One of the usual colour maps.
    pub fn named(name: &str) -> Option<Self> {
        let (_, gradient) = NAMED.iter().find(|named| named.0 == name)?;
        let colors = (0..256).map(|index| gradient.eval_rational(index, 256));
        Some(Self(colors.map(|color| Color::from_bytes([color.r, color.g, color.b, u8::MAX])).collect()))
    }

    /// The colour at this share, or at the nearer end.
    pub fn at(&self, share: f64) -> Color {
        let last = self.0.len() - 1;
        let place = if share > 0.0 { share.min(1.0) * last as f64 } else { 0.0 };
        let index = place as usize;
        ColorSpace::Srgb.mix(self.0[index], self.0[(index + 1).min(last)], place.fract())
    }
}
