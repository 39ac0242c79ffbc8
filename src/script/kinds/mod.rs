//! The kinds of object, one to a file. To add one, write its file and name it in [`KINDS`].

mod arc;
mod area;
mod arrow;
mod axes;
mod brace;
mod code;
mod dot;
mod ellipse;
mod ends;
mod group;
pub mod line;
mod particles;
mod path;
mod picture;
mod plot;
mod polygon;
pub mod rect;
mod star;
mod tex;
pub mod text;
mod trace;
mod value;

use super::runtime::function::Function;

/// In the order of the reference.
pub const KINDS: &[Function] = &[
    rect::SQUARE,
    rect::RECT,
    ellipse::CIRCLE,
    ellipse::ELLIPSE,
    arc::ARC,
    dot::DOT,
    polygon::POLYGON,
    star::STAR,
    line::LINE,
    arrow::ARROW,
    brace::BRACE,
    path::PATH,
    text::TEXT,
    tex::TEX,
    code::CODE,
    picture::SVG,
    picture::IMAGE,
    axes::AXES,
    plot::PLOT,
    area::AREA,
    trace::TRACE,
    particles::PARTICLES,
    group::GROUP,
    value::VALUE,
];
