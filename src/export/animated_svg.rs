//! A baked scene as an SVG that plays by itself. It uses SMIL, which needs no script, and can change an outline in every browser.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;

use glam::DAffine2;
use kurbo::{BezPath, PathEl, Point};

use super::bake::{Abilities, Baked, Body, Content, Group, Motion, Node, Paint, Shape, ShapeStyle, Track, hull};
use super::numbers::{Number, WriteValue, joined};
use super::smil::{Clock, Element};
use super::svg::{BLUR_REACH, PIXELATED, cap_name, join_name, spread_name};
use crate::shape::{FillRule, Measure};

pub const ABILITIES: Abilities =
    Abilities { name: "SVG", filters: true, all_gradients: true, pixelated: true, trims: false };

/// An outline whose text is shorter than this is written where it is used.
const SHORT: usize = 60;
/// The `pathLength` of a trimmed outline, summed over its contours.
const LENGTH: f64 = 1000.0;

/// Text for an element or for an attribute in double quotes, in XML or in HTML.
pub fn escaped(text: &str) -> String {
    let is_allowed = |c: &char| !c.is_control() && !matches!(c, '\u{fffe}' | '\u{ffff}');
    let text: String = text.chars().map(|c| Some(c).filter(is_allowed).unwrap_or(' ')).collect();
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// If it does not repeat, it holds its last frame.
pub fn document(baked: &Baked, repeats: bool) -> String {
    let Baked { size: [width, height], fps, frames, background, .. } = *baked;
    let clock = Clock { fps, period: repeats.then_some(frames) };
    let mut writer = Writer { baked, clock, definitions: String::new(), ids: HashMap::new(), margin: 0.0 };
    let whole = || Element::new("rect", clock).with("width", width).with("height", height);
    let edge = writer.define(Element::new("clipPath", clock).holding(whole()));
    let mut picture = Element::new("g", clock).with("clip-path", format_args!("url(#{edge})"));
    if background.a > 0.0 {
        let color = hex(&[background.r, background.g, background.b].map(f64::from));
        picture = picture.holding(whole().with("fill", color).with("fill-opacity", background.a));
    }
    for (index, image) in baked.images.iter().enumerate() {
        let ([width, height], rendering) = (image.size, if image.is_pixelated { PIXELATED } else { "" });
        _ = writeln!(
            writer.definitions,
            r#"<image id="i{index}" width="{width}" height="{height}"{rendering} href="{}"/>"#,
            image.url
        );
    }
    let picture = picture.holding(writer.nodes(&baked.nodes, &(0..frames), false));
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
         <defs>\n{}</defs>\n{picture}\n</svg>\n",
        writer.definitions
    )
}

struct Writer<'a> {
    baked: &'a Baked,
    clock: Clock,
    definitions: String,
    /// The id of each definition, by its text.
    ids: HashMap<String, String>,
    /// How far outside the picture the enclosing blurs and shadows can see.
    margin: f64,
}

impl Writer<'_> {
    fn element(&self, tag: &'static str) -> Element {
        Element::new(tag, self.clock)
    }

    /// Defines an element once, and gives its id.
    fn define(&mut self, element: Element) -> String {
        let number = self.ids.len() + 1;
        let define = || {
            let id = format!("d{number}");
            _ = writeln!(self.definitions, "{}", element.clone().with("id", &id));
            id
        };
        self.ids.entry(element.to_string()).or_insert_with(define).clone()
    }

    /// `outer` is the life of what they are in, which may have been moved by the camera already.
    fn nodes(&mut self, nodes: &[Node], outer: &Range<u32>, has_camera: bool) -> String {
        let mut text = String::new();
        for run in nodes.chunk_by(|a, b| follows_camera(a) == follows_camera(b)) {
            let mut own = String::new();
            for node in run {
                let mut element = match node {
                    Node::Body(body) => self.body(body),
                    Node::Group(group) => self.group(group, follows_camera(node)),
                };
                if let Some(name) = node.name() {
                    element = element.with("data-name", escaped(name));
                }
                _ = writeln!(own, "{}", element.shown(node.life(), outer));
            }
            match hull(run.iter().filter(|node| !has_camera && follows_camera(node)).map(Node::life)) {
                Some(life) => text += &self.moved(&self.baked.camera.during(&life), own).to_string(),
                None => text += &own,
            }
        }
        text
    }

    /// Groups within groups, one for each part of a motion that changes.
    fn moved(&self, Motion { anchor, x, y, rotation, skew, scale }: &Motion, content: String) -> Element {
        let plain = |value: &[f64]| joined(value.iter().copied().map(Number), " ");
        let down = |value: &[f64]| format!("0 {}", Number(value[0]));
        let steps: [(&str, &Track, &WriteValue, f64); 5] = [
            ("scale", scale, &plain, 1.0),
            ("skewX", skew, &plain, 0.0),
            ("rotate", rotation, &plain, 0.0),
            ("translate", y, &down, 0.0),
            ("translate", x, &plain, 0.0),
        ];
        let mut layers: Vec<Element> = Vec::new();
        // The steps that never change, since the last that does.
        let mut still = if *anchor == glam::DVec2::ZERO {
            String::new()
        } else {
            format!("translate({})", plain(&(-*anchor).to_array()))
        };
        let close = |still: &mut String| {
            (!still.is_empty()).then(|| self.element("g").with("transform", std::mem::take(still)))
        };
        for (kind, track, write, neutral) in steps {
            if !track.is_still() {
                layers.extend(close(&mut still));
                layers.push(self.element("g").transformed(kind, track, write));
            } else if track.first().iter().any(|&number| number != neutral) {
                still.insert_str(0, &format!("{kind}({})", write(track.first())));
            }
        }
        layers.extend(close(&mut still));
        let mut layers = layers.into_iter();
        let innermost = layers.next().unwrap_or_else(|| self.element("g")).holding(content);
        layers.fold(innermost, |inner, outer| outer.holding(inner))
    }

    fn body(&mut self, body: &Body) -> Element {
        let content = match &body.content {
            Content::Image(index, opacity) => {
                self.element("use").with("href", format_args!("#i{index}")).faded("opacity", opacity).to_string()
            }
            Content::Shapes(shapes) => joined(shapes.iter().map(|shape| self.shape(shape)), "\n"),
        };
        self.moved(&body.motion, content)
    }

    /// One contour of a shape or all of it, with the length that it is taken to have.
    fn outline(&mut self, shape: &Shape, contour: Option<(usize, f64)>) -> Element {
        let data = |value: &[f64]| {
            let path = shape.path(value);
            path_data(
                contour.and_then(|(index, _)| path.subpaths().nth(index)).unwrap_or(path.elements()),
                shape.decimals,
            )
        };
        let mut path = self.element("path").animated("d", &shape.points, data);
        if let Some((_, length)) = contour {
            path = path.with("pathLength", Number::rounded(length, 2));
        }
        if shape.points.is_still() && path.size() > SHORT {
            self.element("use").with("href", format_args!("#{}", self.define(path)))
        } else {
            path
        }
    }

    fn shape(&mut self, shape: &Shape) -> Element {
        let (element, paint, opacity) = match &shape.style {
            ShapeStyle::Fill(FillRule::NonZero) => (self.outline(shape, None), "fill", "fill-opacity"),
            ShapeStyle::Fill(FillRule::EvenOdd) => {
                (self.outline(shape, None).with("fill-rule", "evenodd"), "fill", "fill-opacity")
            }
            ShapeStyle::Stroke(stroke) => {
                let mut element = match &stroke.trim {
                    Some(trim) => self.trimmed(shape, trim),
                    None => self.outline(shape, None),
                };
                if let Some(dashes) = &stroke.dashes {
                    let lengths = |value: &[f64]| joined(value[..value.len() - 1].iter().copied().map(Number), " ");
                    element = element.animated("stroke-dasharray", dashes, lengths).number(
                        "stroke-dashoffset",
                        dashes,
                        dashes.first().len() - 1,
                    );
                }
                element = element
                    .with("fill", "none")
                    .with("stroke-linecap", cap_name(stroke.cap))
                    .with("stroke-linejoin", join_name(stroke.join));
                if stroke.miter_limit != 4.0 {
                    element = element.with("stroke-miterlimit", stroke.miter_limit);
                }
                (element.number("stroke-width", &stroke.width, 0), "stroke", "stroke-opacity")
            }
        };
        let element = match &shape.paint {
            Paint::Solid(color) => element.animated(paint, color, hex),
            &Paint::Gradient { is_radial, spread, ref layout, ref stops } => {
                let (tag, names) = if is_radial {
                    ("radialGradient", &["cx", "cy", "fx", "fy", "r", "fr"][..])
                } else {
                    ("linearGradient", &["x1", "y1", "x2", "y2"][..])
                };
                let gradient =
                    self.element(tag).with("gradientUnits", "userSpaceOnUse").with("spreadMethod", spread_name(spread));
                let gradient =
                    names.iter().enumerate().fold(gradient, |it, (column, name)| it.number(name, layout, column));
                let stop = |at: usize| {
                    let stop = self.element("stop").number("offset", stops, at).number("stop-opacity", stops, at + 4);
                    stop.animated("stop-color", stops, |value| hex(&value[at + 1..]))
                };
                let gradient = gradient.holding(joined((0..stops.first().len()).step_by(5).map(stop), ""));
                element.with(paint, format_args!("url(#{})", self.define(gradient)))
            }
        };
        let element = element.faded(opacity, &shape.opacity);
        if let Some(transform) = matrix(shape.placement) { element.with("transform", transform) } else { element }
    }

    /// A trim is one long dash. Dashes begin anew in each contour, so each is a path that is offset by those before it.
    fn trimmed(&mut self, shape: &Shape, trim: &Track) -> Element {
        const PERIOD: f64 = 3.0 * LENGTH;
        let path = shape.path(shape.points.first());
        let lengths: Vec<f64> =
            path.subpaths().map(|own| Measure::new(&BezPath::from_vec(own.to_vec())).length()).collect();
        let unit = LENGTH / lengths.iter().sum::<f64>();
        let dash = |value: &[f64]| {
            // A little more at the very end lets a closed contour have its corner.
            let length = Number::rounded((value[1] - value[0]) * LENGTH + if value[1] < 1.0 { 0.0 } else { 0.5 }, 2);
            format!("{length} {}", Number(PERIOD - length.0))
        };
        let (mut group, mut before) = (self.element("g").animated("stroke-dasharray", trim, dash), 0.0);
        for (index, length) in lengths.iter().map(|length| length * unit).enumerate().filter(|it| it.1 > 0.0) {
            let offset = |value: &[f64]| Number::rounded(PERIOD + before - value[0] * LENGTH, 2).to_string();
            group =
                group.holding(self.outline(shape, Some((index, length))).animated("stroke-dashoffset", trim, offset));
            before += length;
        }
        group
    }

    /// SVG filters a group, then masks it, then fades it, as a layer is.
    fn group(&mut self, group: &Group, has_camera: bool) -> Element {
        let mut element = self.element("g").faded("opacity", &group.opacity);
        if let Some(blend) = group.blend {
            element = element.with("style", format_args!("isolation:isolate;mix-blend-mode:{}", blend.name()));
        }
        if let Some((nodes, luminance)) = &group.mask {
            let kind = if *luminance { "mask-type:luminance" } else { "mask-type:alpha" };
            let mask =
                self.region("mask", "maskUnits").with("style", kind).holding(self.nodes(nodes, &group.life, false));
            element = element.with("mask", format_args!("url(#{})", self.define(mask)));
        }
        let outer = self.margin;
        let most = |track: &Track| track.keys.iter().map(|key| key.value[0]).fold(0.0, f64::max);
        self.margin += group.blur.as_ref().map_or(0.0, |blur| BLUR_REACH * most(blur));
        self.margin += group.shadow.as_ref().map_or(0.0, |own| BLUR_REACH * most(&own.blur) + most(&own.distance));
        if group.blur.is_some() || group.shadow.is_some() || !group.filters.is_empty() {
            element = element.with("filter", format_args!("url(#{})", self.define(self.filter(group))));
        }
        // Chromium would put lines that lie far apart on layers of their own, which blurs them, unless one shape spans them.
        if group.nodes.iter().map(strokes).sum::<usize>() > 3 {
            let [width, height] = self.baked.size.map(f64::from);
            let span = self
                .element("rect")
                .with("x", -width)
                .with("y", -height)
                .with("width", 2.0 * width)
                .with("height", 2.0 * height);
            element = element.holding(span.with("fill-opacity", 0));
        }
        let content = self.nodes(&group.nodes, &group.life, has_camera);
        self.margin = outer;
        element.holding(content)
    }

    fn filter(&self, group: &Group) -> Element {
        let blur = group.blur.as_ref().map(|blur| self.element("feGaussianBlur").number("stdDeviation", blur, 0));
        let shadow = group.shadow.as_ref().map(|own| {
            let shadow = self.element("feDropShadow").number("stdDeviation", &own.blur, 0);
            let shadow = shadow.number("dx", &own.offset, 0).number("dy", &own.offset, 1);
            shadow.animated("flood-color", &own.color, hex).faded("flood-opacity", &own.opacity)
        });
        let matrices = group.filters.iter().map(|matrix| {
            let row = |value: &[f64], row: usize| [value[row], value[3 + row], value[6 + row], 0.0, value[9 + row]];
            let rows =
                |value: &[f64]| joined((0..3).flat_map(|index| row(value, index)).map(Number), " ") + " 0 0 0 1 0";
            self.element("feColorMatrix").animated("values", matrix, rows)
        });
        let filter = self.region("filter", "filterUnits").with("color-interpolation-filters", "sRGB");
        filter.holding(joined(blur.into_iter().chain(shadow).chain(matrices), ""))
    }

    /// All that can be seen. The default, a box around the content, would cut off strokes and blurs.
    fn region(&self, tag: &'static str, units: &str) -> Element {
        let [width, height] = self.baked.size.map(f64::from);
        let margin = self.margin.min(width.max(height)).ceil();
        let element =
            self.element(tag).with(units, "userSpaceOnUse").with("x", Number(-margin)).with("y", Number(-margin));
        element.with("width", width + 2.0 * margin).with("height", height + 2.0 * margin)
    }
}

/// A fade goes along with its content, so that neighbours share one copy of the camera's keys.
fn follows_camera(node: &Node) -> bool {
    match node {
        Node::Body(body) => body.follows_camera,
        Node::Group(group) => group.only_fades() && group.nodes.iter().all(follows_camera),
    }
}

/// How many strokes it has that are never trimmed.
fn strokes(node: &Node) -> usize {
    let is_stroke = |shape: &&Shape| matches!(&shape.style, ShapeStyle::Stroke(stroke) if stroke.trim.is_none());
    match node {
        Node::Body(body) if let Content::Shapes(shapes) = &body.content => shapes.iter().filter(is_stroke).count(),
        Node::Body(_) => 0,
        Node::Group(group) => group.nodes.iter().map(strokes).sum(),
    }
}

fn hex(color: &[f64]) -> String {
    let [red, green, blue] = [0, 1, 2].map(|part| (color[part] * 255.0).round() as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The value of a `transform` attribute; `None` for the identity.
fn matrix(transform: DAffine2) -> Option<String> {
    let linear = transform.matrix2.to_cols_array().map(|it| Number::rounded(it, 6));
    let place = transform.translation.to_array().map(|it| Number::rounded(it, 2));
    if linear.map(|it| it.0) != [1.0, 0.0, 0.0, 1.0] {
        return Some(format!("matrix({})", joined(linear.into_iter().chain(place), " ")));
    }
    (place.map(|it| it.0) != [0.0; 2]).then(|| format!("translate({})", joined(place, " ")))
}

/// Each point is given from the end of the segment before.
fn path_data(elements: &[PathEl], decimals: i32) -> String {
    let (mut data, mut start, mut from) = (String::new(), Point::ZERO, Point::ZERO);
    for element in elements {
        let (command, points): (char, &[Point]) = match *element {
            PathEl::MoveTo(a) => ('m', &[a]),
            PathEl::LineTo(a) => ('l', &[a]),
            PathEl::QuadTo(a, b) => ('q', &[a, b]),
            PathEl::CurveTo(a, b, c) => ('c', &[a, b, c]),
            PathEl::ClosePath => ('z', &[]),
        };
        data.push(command);
        for (index, number) in points
            .iter()
            .flat_map(|point| [point.x - from.x, point.y - from.y])
            .map(|it| Number::rounded(it, decimals))
            .enumerate()
        {
            _ = write!(data, "{}{}", if index > 0 && number.0 >= 0.0 { " " } else { "" }, number);
        }
        from = points.last().copied().unwrap_or(start);
        start = if command == 'm' { from } else { start };
    }
    data
}
