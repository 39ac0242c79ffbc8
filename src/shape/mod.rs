//! Paths, and everything that becomes paths: plain shapes, text, maths, SVG, plots and morphs.

mod art;
mod bitmap;
mod code;
mod effects;
pub mod fonts;
mod glyph;
mod measure;
pub mod morph;
mod outline;
mod overlap;
mod paint;
pub mod plot;
pub mod primitive;
mod svg;
mod tex;
mod text;

pub use art::{Art, ArtLayer, Drawn, Piece};
pub use bitmap::image;
pub use code::code;
pub use effects::{LayerEffects, Mask, Shadow};
pub use fonts::Font;
pub use measure::{Measure, trim};
pub use morph::{MorphStyle, mix_paint};
pub use outline::{Outline, to_affine, to_point, to_vector};
pub use paint::{Bitmap, Cap, Dash, DrawStyle, FillRule, Gradient, GradientGeometry, Join, Paint, Spread, StrokeStyle};
pub use svg::svg;
pub use tex::{TexError, tex, tex_part};
pub use text::{Align, TextStyle, text};
