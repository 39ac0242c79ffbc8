//! Colours, as CSS has them.

#[cfg(feature = "import")]
mod css;

use glam::{DMat3, DVec3};

use super::mix::{Mix, Neighbours, exact_at_ends, spline_as};

/// An sRGB colour with straight alpha, each component from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Color {
    /// Red.
    pub r: f32,
    /// Green.
    pub g: f32,
    /// Blue.
    pub b: f32,
    /// Opacity.
    pub a: f32,
}

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self::new(1.0, 1.0, 1.0, 1.0);
    /// No colour at all.
    pub const TRANSPARENT: Self = Self::new(0.0, 0.0, 0.0, 0.0);

    /// From its components.
    pub const fn new(r: f32, g: f32, b: f32, a: f32) -> Self {
        Self { r, g, b, a }
    }

    /// From red, green, blue and alpha bytes.
    pub const fn from_bytes([r, g, b, a]: [u8; 4]) -> Self {
        Self::new(r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0, a as f32 / 255.0)
    }

    /// Red, green, blue and alpha bytes.
    pub fn to_bytes(self) -> [u8; 4] {
        [self.r, self.g, self.b, self.a].map(|part| (part * 255.0).round() as u8)
    }

    /// The same with its opacity multiplied.
    pub fn faded(self, opacity: f32) -> Self {
        Self { a: self.a * opacity, ..self }
    }

    /// Any CSS colour, or `none`.
    ///
    /// ```
    /// use inbetween::timing::Color;
    ///
    /// assert_eq!(Color::parse("seagreen").unwrap().to_string(), "#2e8b57ff");
    /// assert_eq!(Color::parse("seagren").unwrap_err().hint.unwrap(), "did you mean `seagreen`?");
    /// ```
    #[cfg(feature = "import")]
    pub fn parse(text: &str) -> crate::diagnostic::Result<Self> {
        use crate::diagnostic::Diagnostic;
        /// Longer than any colour, and too short to nest relative colours deeply.
        const LONGEST: usize = 1024;

        let text = text.trim();
        if text.eq_ignore_ascii_case("none") {
            return Ok(Self::TRANSPARENT);
        }
        if text.len() > LONGEST {
            return Err(Diagnostic::error(format!("a colour is longer than the limit of {LONGEST} characters")));
        }
        let is_word = text.chars().all(|c| c.is_alphabetic() || c == ' ' || c == '_');
        // The parser takes hex digits with no `#`, which would turn a typo such as "fade" into a colour.
        let is_bare_hex = text.chars().all(|c| c.is_ascii_hexdigit());
        match css::parse(text) {
            Some(parts) if !is_bare_hex && parts.iter().all(|part| part.is_finite()) => {
                let [r, g, b, a] = parts.map(|part| part.clamp(0.0, 1.0));
                Ok(Self { r, g, b, a })
            }
            _ if is_word => {
                let names = csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str());
                Err(Diagnostic::unknown("colour", text, names.chain(["none", "transparent"])))
            }
            _ => Err(Diagnostic::error(format!("`{text}` is not a CSS colour"))
                .with_hint("write a name, `#rrggbb`, or a function such as `rgb(46 139 87)`")),
        }
    }

    /// Like [`Mix::mix`], but through Oklab, where equal steps look equal.
    pub fn mix_oklab(self, to: Self, t: f64) -> Self {
        exact_at_ends(self, to, t, || Self::from_premultiplied(self.in_oklab().mix(&to.in_oklab(), t), from_oklab))
    }

    /// Like [`Mix::spline`], but through Oklab.
    pub(super) fn spline_oklab(keys: Neighbours<&Self>, t: f64) -> Self {
        exact_at_ends(*keys.values[1], *keys.values[2], t, || {
            Self::from_premultiplied(spline_as(keys, t, |color| color.in_oklab()), from_oklab)
        })
    }

    /// Like [`Self::premultiplied`], in Oklab.
    fn in_oklab(self) -> [f64; 4] {
        premultiplied(to_oklab(self.rgb()), self.a)
    }

    fn rgb(self) -> DVec3 {
        glam::vec3(self.r, self.g, self.b).as_dvec3()
    }

    /// Red, green and blue times alpha, and alpha: the numbers that mix in a straight line.
    pub(crate) fn premultiplied(self) -> [f64; 4] {
        premultiplied(self.rgb(), self.a)
    }

    fn from_premultiplied([x, y, z, alpha]: [f64; 4], to_rgb: fn(DVec3) -> DVec3) -> Self {
        if alpha <= 0.0 {
            return Self::TRANSPARENT;
        }
        let parts = to_rgb(DVec3::new(x, y, z) / alpha).extend(alpha).to_array();
        let [r, g, b, a] = parts.map(|part| part.clamp(0.0, 1.0) as f32);
        Self { r, g, b, a }
    }
}

/// Per sRGB component with premultiplied alpha, as in CSS. Overshoot is clamped.
impl Mix for Color {
    #[inline]
    fn mix(&self, to: &Self, t: f64) -> Self {
        exact_at_ends(*self, *to, t, || {
            Self::from_premultiplied(self.premultiplied().mix(&to.premultiplied(), t), |rgb| rgb)
        })
    }

    fn spline(keys: Neighbours<&Self>, t: f64) -> Self {
        exact_at_ends(*keys.values[1], *keys.values[2], t, || {
            Self::from_premultiplied(spline_as(keys, t, |color| color.premultiplied()), |rgb| rgb)
        })
    }
}

fn premultiplied(color: DVec3, alpha: f32) -> [f64; 4] {
    (color.extend(1.0) * f64::from(alpha)).to_array()
}

/// The space in which colours mix.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ColorSpace {
    /// As CSS and SVG mix them.
    #[default]
    Srgb,
    /// Where equal steps look equal.
    Oklab,
}

impl ColorSpace {
    /// The colour at `t` of the way from one to another.
    pub fn mix(self, from: Color, to: Color, t: f64) -> Color {
        match self {
            Self::Srgb => from.mix(&to, t),
            Self::Oklab => from.mix_oklab(to, t),
        }
    }
}

/// Linear sRGB to Oklab's cone responses.
const TO_CONES: DMat3 = DMat3::from_cols(
    DVec3::new(0.4122214708, 0.2119034982, 0.0883024619),
    DVec3::new(0.5363325363, 0.6806995451, 0.2817188376),
    DVec3::new(0.0514459929, 0.1073969566, 0.6299787005),
);

/// Oklab but for its last matrix, which is linear and so changes no mix.
fn to_oklab(rgb: DVec3) -> DVec3 {
    let light = rgb.map(|part| if part <= 0.04045 { part / 12.92 } else { ((part + 0.055) / 1.055).powf(2.4) });
    (TO_CONES * light).map(f64::cbrt)
}

fn from_oklab(roots: DVec3) -> DVec3 {
    let light = TO_CONES.inverse() * (roots * roots * roots);
    light.map(|part| if part <= 0.0031308 { part * 12.92 } else { 1.055 * part.powf(1.0 / 2.4) - 0.055 })
}

/// As `#rrggbbaa`.
impl std::fmt::Display for Color {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "#{:08x}", u32::from_be_bytes(self.to_bytes()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RED: Color = Color::new(1.0, 0.0, 0.0, 1.0);
    const BLUE: Color = Color::new(0.0, 0.0, 1.0, 1.0);

    #[test]
    fn fading_to_nothing_keeps_the_hue() {
        assert_eq!(RED.mix(&Color::TRANSPARENT, 0.5), RED.faded(0.5));
    }

    #[test]
    fn overshoot_is_clamped() {
        assert_eq!(RED.mix(&BLUE, 1.2), BLUE);
        assert_eq!(RED.mix(&Color::TRANSPARENT, 1.2), Color::TRANSPARENT);
    }

    #[test]
    fn oklab_agrees_with_css() {
        assert_eq!(RED.mix_oklab(BLUE, 0.5).to_bytes(), [140, 83, 162, 255]);
    }

    #[test]
    #[cfg(feature = "import")]
    fn parses_css_and_nothing_else() {
        assert_eq!(Color::parse(" RGB(255 0 0 / 50%) ").unwrap(), RED.faded(0.5));
        assert_eq!(Color::parse("none").unwrap(), Color::TRANSPARENT);
        for (derived, plain) in [
            ("color-mix(in srgb, red 25%, blue)", "#4000bf"),
            ("color-mix(in oklab, red, blue)", "#8c53a2"),
            ("color-mix(in hsl longer hue, red, 50% blue)", "lime"),
            ("color-mix(in srgb, red 20%, red 20%)", "#ff000066"),
            ("light-dark(rgb(255, 0, 0), blue)", "red"),
            ("rgb(from red b g calc(r / 5) / alpha)", "#000033"),
            ("hsl(from red calc(h + 120) s l)", "lime"),
            (
                "color(from color(from #777 srgb-linear clamp(0, (r - 0.2) * 1e9, 1) 0 0) srgb calc(1 + -1*r) 0 0)",
                "red",
            ),
        ] {
            assert_eq!(Color::parse(derived).unwrap().to_bytes(), Color::parse(plain).unwrap().to_bytes(), "{derived}");
        }
        for bad in ["", "fade", "123", "#12", "#éé", "rgb(1", "color-mix(red)", "rgb(nan 0 0)"] {
            assert!(Color::parse(bad).is_err(), "{bad}");
        }
    }
}
