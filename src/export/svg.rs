//! A frame as an SVG document: paths in pixel coordinates, which any editor can take apart.

use std::collections::HashMap;

use base64::Engine;
use glam::{DAffine2, DVec2};
use kurbo::{BezPath, PathEl};

use super::bake::{enlargement, is_invertible};
use super::numbers::Number;
use super::rasterize;
use crate::diagnostic::{Diagnostic, Result};
use crate::frame::{DrawPath, Frame, Instances, Item, Layer};
use crate::shape::{
    Bitmap, Cap, Dash, DrawStyle, FillRule, Gradient, GradientGeometry, Join, Mask, Paint, Spread, StrokeStyle,
    axis_scales, encode_png, to_affine,
};
use crate::timing::Color;

/// How far a blur reaches, in standard deviations.
pub const BLUR_REACH: f64 = 3.0;
/// The attributes of an image whose pixels are squares. Editors know the older word, and browsers the newer.
pub const PIXELATED: &str = " image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\"";

/// The frame must hold no space: see `rasterize.rs`.
pub(super) fn document(frame: &Frame, size: [u32; 2]) -> Result<String> {
    let [width, height] = size;
    let view = frame.to_pixels(size);
    let mut writer = Writer {
        view,
        unit: view.matrix2.x_axis.length(),
        size: DVec2::new(width.into(), height.into()),
        margin: 0.0,
        whiten: false,
        definitions: Vec::new(),
        bitmaps: HashMap::new(),
        fault: None,
    };
    let mut body = writer.items(&frame.items);
    if frame.background.a > 0.0 {
        let fill = writer.color("fill", "fill-opacity", frame.background);
        body.insert_str(0, &format!("<rect width=\"{width}\" height=\"{height}\"{fill}/>\n"));
    }
    writer.fault.map_or(Ok(()), Err)?;
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
         width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n<defs>\n{}</defs>\n{body}</svg>\n",
        writer.definitions.concat()
    ))
}

struct Writer {
    /// From scene coordinates to pixels.
    view: DAffine2,
    /// Pixels in a scene unit.
    unit: f64,
    size: DVec2,
    /// How far outside the picture the enclosing blurs and shadows can see, in pixels.
    margin: f64,
    /// Whether only opacity counts. Paints are then white, for viewers that know only luminance masks.
    whiten: bool,
    definitions: Vec<String>,
    /// The id of each bitmap that is defined, by its key, its size and whether it is pixelated.
    bitmaps: HashMap<(u64, [u32; 2], bool), String>,
    /// Why a picture could not be read.
    fault: Option<Diagnostic>,
}

impl Writer {
    /// Defines an element, and gives its id.
    fn define(&mut self, tag: &str, attributes: &str, content: &str) -> String {
        let id = format!("d{}", self.definitions.len());
        self.definitions.push(format!("<{tag} id=\"{id}\"{attributes}>{content}</{tag}>\n"));
        id
    }

    fn items(&mut self, items: &[Item]) -> String {
        let element = |item: &Item| match item {
            Item::Path(draw_path) => self.draw_path(draw_path),
            Item::Instances(copies) => self.copies(copies),
            Item::Layer(layer) => self.layer(layer),
            Item::Space(_) => unreachable!("spaces have been made pictures"),
        };
        items.iter().map(element).collect()
    }

    fn draw_path(&mut self, draw_path: &DrawPath) -> String {
        let to_pixels = self.view * draw_path.transform;
        if draw_path.opacity <= 0.0 || !is_invertible(to_pixels) {
            return String::new();
        }
        // A stroke that is stretched with its outline needs a space of its own, in which a unit is about a pixel.
        let (space, stroke_unit) = match &draw_path.style {
            DrawStyle::Stroke(stroke_style) if stroke_style.scales => {
                let unit = enlargement(to_pixels);
                (DAffine2::from_scale(DVec2::splat(unit)), unit)
            }
            _ => (to_pixels, self.unit),
        };
        let path = to_affine(space) * draw_path.outline.path();
        let property = if matches!(draw_path.style, DrawStyle::Fill(_)) { "fill" } else { "stroke" };
        let color = |color| self.color(property, &format!("{property}-opacity"), color);
        let mut style = match &draw_path.paint {
            Paint::Solid(solid) => color(solid.faded(draw_path.opacity)),
            Paint::Image(_) => color(Color::WHITE.faded(draw_path.opacity)),
            Paint::Gradient(gradient) => {
                let opacity = opacity(&format!("{property}-opacity"), draw_path.opacity);
                format!(" {property}=\"url(#{})\"{opacity}", self.gradient(gradient, space))
            }
        };
        if space != to_pixels {
            style += &matrix("transform", to_pixels * space.inverse());
        }
        let marks = match &draw_path.style {
            DrawStyle::Fill(FillRule::NonZero) => path_element(&path, &style),
            DrawStyle::Fill(FillRule::EvenOdd) => path_element(&path, &format!("{style} fill-rule=\"evenodd\"")),
            DrawStyle::Stroke(stroke_style) => stroke(&path, stroke_style, stroke_unit, &style),
        };
        let Paint::Image(bitmap) = &draw_path.paint else { return marks };
        let (id, [width, height]) = self.bitmap(bitmap, to_pixels);
        let texel = DVec2::new(1.0 / f64::from(width), -1.0 / f64::from(height));
        let transform = matrix("transform", to_pixels * DAffine2::from_scale_angle_translation(texel, 0.0, DVec2::Y));
        let mask = self.define("mask", &self.region("mask"), &marks);
        format!("<g mask=\"url(#{mask})\"><use xlink:href=\"#{id}\"{transform}/></g>\n")
    }

    fn copies(&mut self, copies: &Instances) -> String {
        let one: String = copies.draw_paths.iter().map(|draw_path| self.draw_path(draw_path)).collect();
        let id = self.define("g", "", &one);
        let from_pixels = self.view.inverse();
        let placed = copies.placements.iter().filter_map(|copy| {
            let scale = DVec2::splat(copy.scale.into());
            let placement =
                self.view * DAffine2::from_scale_angle_translation(scale, 0.0, copy.at.into()) * from_pixels;
            let transform = matrix("transform", placement);
            let opacity = opacity("opacity", copy.opacity);
            is_invertible(placement).then(|| format!("<use xlink:href=\"#{id}\"{transform}{opacity}/>\n"))
        });
        placed.collect()
    }

    /// SVG filters a group, then masks it, then fades it, as a layer is.
    fn layer(&mut self, layer: &Layer) -> String {
        let mut attributes = opacity("opacity", layer.effects.opacity * layer.effects.filter.opacity());
        if let Some(blend) = layer.effects.blend {
            attributes += &format!(" style=\"isolation:isolate;mix-blend-mode:{}\"", blend.name());
        }
        if let Some(mask) = &layer.effects.mask {
            attributes += &format!(" mask=\"url(#{})\"", self.mask(mask));
        }
        let outer_margin = self.margin;
        let shadow_reach = layer.effects.shadow.map_or(0.0, |shadow| BLUR_REACH * shadow.blur + shadow.offset.length());
        self.margin += (BLUR_REACH * layer.effects.blur + shadow_reach) * self.unit;
        if layer.effects.blur > 0.0
            || layer.effects.shadow.is_some()
            || layer.effects.filter.matrices().next().is_some()
        {
            attributes += &format!(" filter=\"url(#{})\"", self.filter(layer));
        }
        let content = self.items(&layer.items);
        self.margin = outer_margin;
        format!("<g{attributes}>\n{content}</g>\n")
    }

    fn mask(&mut self, mask: &Mask<Vec<Item>>) -> String {
        let outer = std::mem::replace(&mut self.whiten, !mask.luminance);
        let content = self.items(&mask.content);
        self.whiten = outer;
        let kind = if mask.luminance { "" } else { " style=\"mask-type:alpha\"" };
        self.define("mask", &(self.region("mask") + kind), &content)
    }

    /// The shadow is built from the older primitives, which editors know as well as browsers.
    fn filter(&mut self, layer: &Layer) -> String {
        let blur = |deviation: f64| match deviation * self.unit {
            pixels if pixels > 0.0 => format!("<feGaussianBlur stdDeviation=\"{}\"/>", thousandths(pixels)),
            _ => String::new(),
        };
        let mut steps = blur(layer.effects.blur);
        if let Some(shadow) = layer.effects.shadow {
            let [dx, dy] = self.view.transform_vector2(shadow.offset).to_array().map(thousandths);
            steps += &format!(
                "<feOffset result=\"art\"/>{}<feOffset dx=\"{dx}\" dy=\"{dy}\" result=\"shape\"/><feFlood{}/>\
                 <feComposite in2=\"shape\" operator=\"in\" result=\"shadow\"/>\
                 <feMerge><feMergeNode in=\"shadow\"/><feMergeNode in=\"art\"/></feMerge>",
                blur(shadow.blur),
                self.color("flood-color", "flood-opacity", shadow.color),
            );
        }
        for matrix in layer.effects.filter.matrices() {
            let row = |row: usize| {
                let [red, green, blue] = matrix.matrix3.row(row).to_array();
                format!("{red} {green} {blue} 0 {} ", matrix.translation[row])
            };
            steps += &format!("<feColorMatrix values=\"{}0 0 0 1 0\"/>", [0, 1, 2].map(row).concat());
        }
        self.define("filter", &(self.region("filter") + " color-interpolation-filters=\"sRGB\""), &steps)
    }

    /// All that can be seen. The default, a box around the content, would cut off strokes and blurs.
    fn region(&self, element: &str) -> String {
        let margin = self.margin.min(self.size.max_element()).ceil();
        let corner = 0.0 - margin;
        let DVec2 { x: width, y: height } = self.size + 2.0 * margin;
        format!(
            " {element}Units=\"userSpaceOnUse\" x=\"{corner}\" y=\"{corner}\" width=\"{width}\" height=\"{height}\""
        )
    }

    fn gradient(&mut self, gradient: &Gradient, space: DAffine2) -> String {
        let (tag, layout) = match gradient.geometry {
            GradientGeometry::Linear { from, to } => {
                ("linearGradient", vec![("x1", from.x), ("y1", from.y), ("x2", to.x), ("y2", to.y)])
            }
            GradientGeometry::Radial { focus, focal_radius, center, radius } => {
                let outer = [("cx", center.x), ("cy", center.y), ("r", radius)];
                ("radialGradient", [outer, [("fx", focus.x), ("fy", focus.y), ("fr", focal_radius)]].concat())
            }
        };
        let mut attributes: String =
            layout.iter().map(|&(name, value)| format!(" {name}=\"{}\"", value as f32)).collect();
        attributes += " gradientUnits=\"userSpaceOnUse\"";
        attributes += &matrix("gradientTransform", space * gradient.transform);
        attributes += &format!(" spreadMethod=\"{}\"", spread_name(gradient.spread));
        let stop = |&(offset, color): &(f32, Color)| {
            format!("<stop offset=\"{offset}\"{}/>", self.color("stop-color", "stop-opacity", color))
        };
        self.define(tag, &attributes, &gradient.stops.iter().map(stop).collect::<String>())
    }

    /// The id and the size of a bitmap whose unit square lies under `to_pixels`.
    fn bitmap(&mut self, bitmap: &Bitmap, to_pixels: DAffine2) -> (String, [u32; 2]) {
        let seen = axis_scales(to_pixels.matrix2);
        let size @ [width, height] = rasterize::bitmap_size(bitmap, seen);
        let key = (bitmap.key, size, bitmap.pixelated);
        if !self.bitmaps.contains_key(&key) {
            let png = rasterize::bitmap_pixels(bitmap, seen).map(|pixels| encode_png(&pixels, size));
            let png = png.map_err(|fault| self.fault = Some(fault)).unwrap_or_default();
            let data = base64::prelude::BASE64_STANDARD.encode(png);
            let rendering = if bitmap.pixelated { PIXELATED } else { "" };
            let attributes = format!(
                " width=\"{width}\" height=\"{height}\"{rendering} xlink:href=\"data:image/png;base64,{data}\""
            );
            let id = self.define("image", &attributes, "");
            self.bitmaps.insert(key, id);
        }
        (self.bitmaps[&key].clone(), size)
    }

    fn color(&self, name: &str, opacity_name: &str, color: Color) -> String {
        let [red, green, blue, _] = if self.whiten { Color::WHITE } else { color }.to_bytes();
        format!(" {name}=\"#{red:02x}{green:02x}{blue:02x}\"{}", opacity(opacity_name, color.a))
    }
}

/// `unit` takes the stroke's lengths to the path's.
fn stroke(path: &BezPath, stroke_style: &StrokeStyle, unit: f64, style: &str) -> String {
    let (cap, join) = (cap_name(stroke_style.cap), join_name(stroke_style.join));
    let style = format!(
        "{style} fill=\"none\" stroke-width=\"{}\" stroke-linecap=\"{cap}\" stroke-linejoin=\"{join}\" stroke-miterlimit=\"{}\"",
        thousandths(stroke_style.width * unit),
        stroke_style.miter_limit
    );
    let dashed = |path: &BezPath, dash: &Dash, unit: f64| {
        let lengths: Vec<_> = dash.lengths.iter().map(|length| ((length * unit) as f32).to_string()).collect();
        let lengths = lengths.join(" ");
        let offset = thousandths(dash.offset * unit);
        path_element(path, &format!("{style} stroke-dasharray=\"{lengths}\" stroke-dashoffset=\"{offset}\""))
    };
    match stroke_style.dash.as_deref() {
        None => path_element(path, &style),
        Some(dash) if !dash.even => dashed(path, dash, unit),
        Some(dash) => {
            let fitted =
                |(contour, stretch): (&[PathEl], f64)| dashed(&contour.iter().copied().collect(), dash, unit * stretch);
            dash.contours(path, unit).map(fitted).collect()
        }
    }
}

fn path_element(path: &BezPath, style: &str) -> String {
    let mut data = String::new();
    for element in path.elements() {
        let (command, points): (char, &[kurbo::Point]) = match *element {
            PathEl::MoveTo(a) => ('M', &[a]),
            PathEl::LineTo(a) => ('L', &[a]),
            PathEl::QuadTo(a, b) => ('Q', &[a, b]),
            PathEl::CurveTo(a, b, c) => ('C', &[a, b, c]),
            PathEl::ClosePath => ('Z', &[]),
        };
        let points: Vec<_> =
            points.iter().map(|point| format!("{},{}", thousandths(point.x), thousandths(point.y))).collect();
        data.push(command);
        data += &points.join(" ");
    }
    if data.is_empty() || !path.is_finite() { String::new() } else { format!("<path d=\"{data}\"{style}/>\n") }
}

fn matrix(name: &str, transform: DAffine2) -> String {
    format!(" {name}=\"matrix({})\"", transform.to_cols_array().map(|entry| (entry as f32).to_string()).join(" "))
}

fn opacity(name: &str, opacity: f32) -> String {
    if opacity < 1.0 { format!(" {name}=\"{}\"", thousandths(opacity.into())) } else { String::new() }
}

fn thousandths(number: f64) -> Number {
    Number::rounded(number, 3)
}

pub fn cap_name(cap: Cap) -> &'static str {
    match cap {
        Cap::Butt => "butt",
        Cap::Round => "round",
        Cap::Square => "square",
    }
}

pub fn join_name(join: Join) -> &'static str {
    match join {
        Join::Miter => "miter",
        Join::MiterClip => "miter-clip",
        Join::Round => "round",
        Join::Bevel => "bevel",
    }
}

pub fn spread_name(spread: Spread) -> &'static str {
    match spread {
        Spread::Pad => "pad",
        Spread::Reflect => "reflect",
        Spread::Repeat => "repeat",
    }
}
