//! The kinds of object, one to a file. To add one, write its file and name it in [`KINDS`].

mod angle;
mod annotation;
mod arc;
mod area;
mod arrow;
pub mod axes;
mod bars;
mod boolean;
mod brace;
mod captions;
mod cells;
pub mod chart;
mod code;
mod contour;
mod dot;
mod ellipse;
pub mod embed;
mod ends;
mod field;
mod group;
mod label;
pub mod line;
pub mod network;
mod particles;
mod path;
mod picture;
mod pixels;
mod plot;
mod polygon;
mod prose;
pub mod rect;
mod solids;
pub mod space;
mod star;
pub mod surface;
mod tex;
pub mod text;
mod trace;
mod value;
mod view;

use super::runtime::function::Function;

/// In the order of the reference.
pub const KINDS: &[Function] = &[
    rect::SQUARE,
    rect::RECT,
    ellipse::CIRCLE,
    ellipse::ELLIPSE,
    arc::ARC,
    arc::SECTOR,
    dot::DOT,
    polygon::POLYGON,
    star::STAR,
    line::LINE,
    arrow::ARROW,
    brace::BRACE,
    annotation::BOX,
    annotation::UNDERLINE,
    annotation::CROSS,
    angle::ANGLE,
    path::PATH,
    boolean::UNION,
    boolean::INTERSECTION,
    boolean::DIFFERENCE,
    boolean::EXCLUSION,
    text::TEXT,
    tex::TEX,
    prose::PROSE,
    code::CODE,
    picture::SVG,
    picture::IMAGE,
    axes::AXES,
    axes::PLANE,
    plot::PLOT,
    area::AREA,
    contour::CONTOUR,
    field::FIELD,
    field::FLOW,
    pixels::PIXELS,
    bars::BARS,
    cells::CELLS,
    network::NETWORK,
    trace::TRACE,
    particles::PARTICLES,
    view::VIEW,
    embed::EMBED,
    captions::CAPTIONS,
    group::GROUP,
    value::VALUE,
    space::SPACE,
    surface::SURFACE,
    solids::SPHERE,
    solids::CUBOID,
    solids::CYLINDER,
    solids::CONE,
    solids::TORUS,
    solids::MESH,
];
