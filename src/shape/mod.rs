//! Paths, and everything that becomes paths: plain shapes, text, maths, SVG, plots and morphs.

pub mod arrow;
mod art;
mod bitmap;
pub mod boolean;
mod code;
mod color_filter;
mod color_profile;
mod effects;
mod fallback;
pub mod fonts;
mod glyph;
mod measure;
pub mod morph;
pub mod network;
mod outline;
mod overlap;
mod paint;
mod photo;
pub mod plot;
pub mod primitive;
mod prose;
mod scripts;
pub mod space;
mod svg;
mod tex;
mod text;
pub mod warp;

pub use art::{Art, ArtLayer, Drawn, Piece, PieceRole, Slot};
#[cfg(feature = "studio")]
pub(crate) use bitmap::encode_png;
pub(crate) use bitmap::{halved, premultiplied};
pub(crate) use code::MOST_CODE_BYTES;
pub use code::code;
pub use color_filter::ColorFilter;
pub use effects::{Blend, LayerEffects, Mask, Shadow};
pub use fonts::Font;
pub use measure::{Measure, clip, trim};
pub use morph::{MorphStyle, mix_paint};
pub use outline::{Outline, to_affine, to_point, to_vector};
pub(crate) use outline::{axis_scales, mean_scale, rect_corners, rect_size};
pub use paint::{
    Bitmap, Cap, Dash, DrawStyle, Drawing, FillRule, Gradient, GradientGeometry, Join, Paint, Pixels, Spread,
    StrokeStyle,
};
pub use photo::{Photo, image};
pub use prose::{Prose, has_maths, prose};
pub use svg::svg;
pub use tex::{Formula, TexError, tex};
pub use text::{Align, Language, TextStyle, text};
