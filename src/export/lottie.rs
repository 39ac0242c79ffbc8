//! A baked scene as Lottie.
//!
//! Players disagree on the opacity of a group of shapes, so only layers fade. A precomposition clips at its own edges,
//! so those never move.

use std::fmt::{Display, Write};
use std::io::{self, Cursor};
use std::ops::Range;

use kurbo::{BezPath, PathEl, Point, Vec2};
use serde_json::json;

use super::bake::{
    Abilities, Baked, Body, Content, Ease, Group, Image, Motion, Node, Paint, Parts, Shape, ShapeStyle, Track, hull,
};
use super::numbers::{Number, joined};
use crate::shape::{Blend, Cap, FillRule, Join};

pub const ABILITIES: Abilities =
    Abilities { name: "Lottie", filters: false, all_gradients: false, pixelated: false, trims: true };

/// Players take this share of a blur's size for its standard deviation.
const DEVIATION: f64 = 0.3;
const UNMOVED: &str = r#""a":{"a":0,"k":[0,0]},"p":{"a":0,"k":[0,0]},"s":{"a":0,"k":[100,100]},"r":{"a":0,"k":0}"#;
const OPAQUE: &str = r#"{"a":0,"k":100}"#;

pub fn document(baked: &Baked, title: &str) -> String {
    let Baked { size: [width, height], fps, frames, .. } = *baked;
    let image = |(index, image): (usize, &Image)| {
        let ([width, height], url) = (image.size, &image.url);
        format!(r#"{{"id":"image_{index}","w":{width},"h":{height},"u":"","e":1,"p":"{url}"}}"#)
    };
    let mut writer = Writer { baked, assets: baked.images.iter().enumerate().map(image).collect(), count: 0 };
    let [red, green, blue, _] = baked.background.to_bytes();
    let background = (baked.background.a > 0.0).then(|| {
        let solid = format!(r##","sw":{width},"sh":{height},"sc":"#{red:02x}{green:02x}{blue:02x}""##);
        let opacity = still(Number(f64::from(baked.background.a) * 100.0));
        writer.layer(1, Some("background"), &(0..frames), UNMOVED, &opacity) + &solid
    });
    let layers = writer.layers(&baked.nodes, background);
    let ends = baked.marks.iter().skip(1).map(|mark| mark.1 * fps).chain([f64::from(frames)]);
    let round = |frame: f64| Number::rounded(frame, 3).0;
    let markers = baked
        .marks
        .iter()
        .zip(ends)
        .map(|((name, time), end)| json!({ "cm": name, "tm": round(time * fps), "dr": round(end - time * fps) }));
    format!(
        r#"{{"v":"5.12.0","ver":10000,"nm":{},"fr":{fps},"ip":0,"op":{frames},"w":{width},"h":{height},"markers":[{}],"assets":[{}],"layers":{layers}}}"#,
        json!(title),
        joined(markers, ","),
        writer.assets.join(",")
    )
}

/// A `.lottie` file: a zip archive in the second version of that format.
pub fn archive(document: &str) -> io::Result<Vec<u8>> {
    let manifest = json!({ "version": "2", "generator": "inbetween", "animations": [{ "id": "animation" }] });
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in [("manifest.json", &*manifest.to_string()), ("a/animation.json", document)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default())?;
        io::Write::write_all(&mut zip, content.as_bytes())?;
    }
    Ok(zip.finish()?.into_inner())
}

/// The JSON of a layer lacks its closing brace until [`Self::layers`] lists it, so that fields can be appended.
struct Writer<'a> {
    baked: &'a Baked,
    assets: Vec<String>,
    /// The index of the newest layer.
    count: usize,
}

impl Writer<'_> {
    fn layer(&mut self, kind: u8, name: Option<&str>, life: &Range<u32>, transform: &str, opacity: &str) -> String {
        self.count += 1;
        let (index, Range { start, end }) = (self.count, life);
        let name = name.map(|name| format!(r#","nm":{}"#, json!(name))).unwrap_or_default();
        format!(
            r#"{{"ty":{kind},"ind":{index}{name},"ip":{start},"op":{end},"st":0,"ks":{{{transform},"o":{opacity}}}"#
        )
    }

    /// The layers of a composition, top first.
    fn layers(&mut self, nodes: &[Node], lowest: Option<String>) -> String {
        let mut layers = Vec::from_iter(lowest);
        let camera =
            hull(nodes.iter().filter(|node| matches!(node, Node::Body(body) if body.follows_camera)).map(Node::life))
                .map(|life| {
                    layers.push(self.layer(
                        3,
                        Some("camera"),
                        &life,
                        &motion(&self.baked.camera.during(&life)),
                        OPAQUE,
                    ));
                    self.count
                });
        for node in nodes {
            match node {
                Node::Body(body) => {
                    let parent = camera.filter(|_| body.follows_camera).map(|index| format!(r#","parent":{index}"#));
                    layers.push(self.body(body, OPAQUE) + &parent.unwrap_or_default());
                }
                Node::Group(group) => self.group(group, &mut layers),
            }
        }
        format!("[{}]", joined(layers.into_iter().rev().map(|layer| layer + "}"), ","))
    }

    fn body(&mut self, body: &Body, opacity: &str) -> String {
        let mut layer =
            |kind, opacity: &str| self.layer(kind, body.name.as_deref(), &body.life, &motion(&body.motion), opacity);
        match &body.content {
            Content::Image(index, own) => layer(2, &percent(own, 0)) + &format!(r#","refId":"image_{index}""#),
            Content::Shapes(shapes) => {
                let is_whole = |shape: &Shape| !matches!(&shape.style, ShapeStyle::Stroke(own) if own.trim.is_some());
                let shares_outline = |a: &Shape, b: &Shape| {
                    is_whole(a) && is_whole(b) && a.placement.abs_diff_eq(b.placement, 1e-6) && a.has_outline_of(b)
                };
                layer(4, opacity)
                    + &format!(r#","shapes":[{}]"#, joined(shapes.chunk_by(shares_outline).rev().map(group_of), ","))
            }
        }
    }

    fn precomposition(&mut self, nodes: &[Node], lowest: Option<String>, group: &Group, opacity: &str) -> String {
        let (layers, [width, height]) = (self.layers(nodes, lowest), self.baked.size);
        let id = format!("group_{}", self.assets.len());
        self.assets.push(format!(r#"{{"id":"{id}","layers":{layers}}}"#));
        self.layer(0, group.name.as_deref(), &group.life, UNMOVED, opacity)
            + &format!(r#","refId":"{id}","w":{width},"h":{height}"#)
    }

    fn group(&mut self, group: &Group, layers: &mut Vec<String>) {
        // Players keep the blends within a layer to that layer only if it is not quite opaque.
        let most = if group.blend == Some(Blend::Normal) { 99.75 } else { 100.0 };
        let (opacity, effects) = (scalar(&group.opacity, |value| most * value[0]), effects(group));
        let mut layer = match &group.nodes[..] {
            [Node::Body(body)]
                if effects.is_empty() && !body.follows_camera && matches!(body.content, Content::Shapes(_)) =>
            {
                self.body(body, &opacity)
            }
            nodes if effects.is_empty() => self.precomposition(nodes, None, group, &opacity),
            nodes => {
                // lottie-web cuts an effect off at the box of its layer, so that box is made the whole picture.
                let [width, height] = self.baked.size;
                let [middle, size] =
                    [0.5, 1.0].map(|share| still(list([width, height].map(|side| share * f64::from(side)))));
                let (zero, black) = (still(0), still("[0,0,0,1]"));
                let clear =
                    format!(r#"{{"ty":"rc","p":{middle},"s":{size},"r":{zero}}},{{"ty":"fl","c":{black},"o":{zero}}}"#);
                let extent = self.layer(4, None, &group.life, UNMOVED, OPAQUE) + &format!(r#","shapes":[{clear}]"#);
                self.precomposition(nodes, Some(extent), group, &opacity) + &format!(r#","ef":[{}]"#, effects.join(","))
            }
        };
        if let Some(blend) = group.blend {
            // Lottie lists the modes in the order of CSS.
            _ = write!(layer, r#","bm":{}"#, blend as u8);
        }
        let matte = group.mask.as_ref().map(|(nodes, luminance)| {
            let matte = self.precomposition(nodes, None, group, OPAQUE) + r#","td":1"#;
            _ = write!(layer, r#","tt":{},"tp":{}"#, if *luminance { 3 } else { 1 }, self.count);
            matte
        });
        layers.extend([layer].into_iter().chain(matte));
    }
}

fn effects(group: &Group) -> Vec<String> {
    let effect = |kind: u8, name: &str, values: &[(u8, String)]| {
        let values = values.iter().map(|(kind, value)| format!(r#"{{"ty":{kind},"v":{value}}}"#));
        format!(r#"{{"ty":{kind},"nm":"{name}","mn":"ADBE {name}","en":1,"ef":[{}]}}"#, joined(values, ","))
    };
    let size = |blur: &Track| scalar(blur, |value| value[0] / DEVIATION);
    let blur =
        group.blur.as_ref().map(|blur| effect(29, "Gaussian Blur 2", &[(0, size(blur)), (7, still(1)), (7, still(0))]));
    let shadow = group.shadow.as_ref().map(|shadow| {
        let values = [
            (2, color(&shadow.color)),
            (0, scalar(&shadow.opacity, |value| value[0] * 255.0)),
            (0, scalar(&shadow.direction, |value| value[0] + 90.0)),
            (0, scalar(&shadow.distance, |value| value[0])),
            (0, size(&shadow.blur)),
            (7, still(0)),
        ];
        effect(25, "Drop Shadow", &values)
    });
    blur.into_iter().chain(shadow).collect()
}

fn motion(Motion { anchor, x, y, rotation, skew, scale }: &Motion) -> String {
    let [x_text, y_text, turn] = [x, y, rotation].map(|track| scalar(track, |value| value[0]));
    let position = if x.is_still() && y.is_still() {
        still(list([x.first()[0], y.first()[0]]))
    } else {
        format!(r#"{{"s":true,"x":{x_text},"y":{y_text}}}"#)
    };
    let size = vector(scale, |value| list([100.0 * value[0], 100.0 * value[1]]));
    let mut text = format!(r#""a":{},"p":{position},"s":{size},"r":{turn}"#, still(list(anchor.to_array())));
    if !skew.is_still() || skew.first() != [0.0] {
        _ = write!(text, r#","sk":{},"sa":{}"#, scalar(skew, |value| -value[0]), still(0));
    }
    text
}

/// Shapes that have one outline.
fn group_of(shapes: &[Shape]) -> String {
    let first = &shapes[0];
    let contours: Vec<Vec<String>> =
        first.points.keys.iter().map(|key| contours(&first.path(&key.value), first.decimals)).collect();
    let mut items: Vec<String> = (0..contours[0].len())
        .map(|contour| {
            let ks = property(&first.points, contours.iter().map(|all| all[contour].clone()).collect(), true);
            format!(r#"{{"ty":"sh","ks":{ks}}}"#)
        })
        .collect();
    if let ShapeStyle::Stroke(stroke) = &first.style
        && let Some(trim) = &stroke.trim
    {
        items.push(format!(
            r#"{{"ty":"tm","s":{},"e":{},"o":{},"m":2}}"#,
            percent(trim, 0),
            percent(trim, 1),
            still(0)
        ));
    }
    items.extend(shapes.iter().rev().map(style));
    let Parts { rotation, skew, scale } = Parts::of(first.placement.matrix2, None);
    let position =
        format!("[{}]", joined(first.placement.translation.to_array().map(|it| Number::rounded(it, 2)), ","));
    let slant =
        if skew.abs() < 1e-4 { String::new() } else { format!(r#","sk":{},"sa":{}"#, still(Number(-skew)), still(0)) };
    format!(
        r#"{{"ty":"gr","it":[{},{{"ty":"tr","a":{},"o":{OPAQUE},"r":{}{slant},"s":{},"p":{}}}]}}"#,
        items.join(","),
        still("[0,0]"),
        still(Number::rounded(rotation, 4)),
        still(list((scale * 100.0).to_array().map(|part| Number::rounded(part, 4).0))),
        still(position)
    )
}

fn style(shape: &Shape) -> String {
    let (kinds, mut rest) = match &shape.style {
        ShapeStyle::Fill(rule) => (["fl", "gf"], format!(r#""r":{}"#, if *rule == FillRule::EvenOdd { 2 } else { 1 })),
        ShapeStyle::Stroke(stroke) => {
            let cap = match stroke.cap {
                Cap::Butt => 1,
                Cap::Round => 2,
                Cap::Square => 3,
            };
            let join = match stroke.join {
                Join::Miter | Join::MiterClip => 1,
                Join::Round => 2,
                Join::Bevel => 3,
            };
            let width = scalar(&stroke.width, |value| value[0]);
            let mut text = format!(r#""lc":{cap},"lj":{join},"ml":{},"w":{width}"#, stroke.miter_limit);
            if let Some(dashes) = &stroke.dashes {
                let count = dashes.first().len();
                let dash = |index: usize| {
                    let kind = if index + 1 == count { "o" } else { ["d", "g"][index % 2] };
                    format!(r#"{{"n":"{kind}","nm":"{kind}{index}","v":{}}}"#, scalar(dashes, |value| value[index]))
                };
                _ = write!(text, r#","d":[{}]"#, joined((0..count).map(dash), ","));
            }
            (["st", "gs"], text)
        }
    };
    let kind = match &shape.paint {
        Paint::Solid(own) => {
            _ = write!(rest, r#","c":{}"#, color(own));
            kinds[0]
        }
        &Paint::Gradient { is_radial, ref layout, ref stops, .. } => {
            let start = vector(layout, |value| list([value[0], value[1]]));
            let end = vector(layout, |value| list([value[2] + value[4], value[3]]));
            let is_opaque = stops.keys.iter().all(|key| key.value.chunks(5).all(|stop| stop[4] >= 1.0));
            let colors = vector(stops, |value| {
                let alphas = value.chunks(5).filter(|_| !is_opaque).flat_map(|stop| [stop[0], stop[4]]);
                list(value.chunks(5).flat_map(|stop| stop[..4].to_vec()).chain(alphas))
            });
            let (count, layout) = (stops.first().len() / 5, 1 + u8::from(is_radial));
            _ = write!(
                rest,
                r#","t":{layout},"s":{start},"e":{end},"h":{0},"a":{0},"g":{{"p":{count},"k":{colors}}}"#,
                still(0)
            );
            kinds[1]
        }
    };
    format!(r#"{{"ty":"{kind}",{rest},"o":{}}}"#, percent(&shape.opacity, 0))
}

/// Each contour as its corners, with the tangents that lead into them and out of them.
fn contours(path: &BezPath, decimals: i32) -> Vec<String> {
    let contour = |elements: &[PathEl]| {
        let mut corners: Vec<(Point, Vec2, Vec2)> = Vec::new();
        for element in elements {
            let from = corners.last().map_or(Point::ZERO, |last| last.0);
            let (out, into, to) = match *element {
                PathEl::MoveTo(to) | PathEl::LineTo(to) => (Vec2::ZERO, Vec2::ZERO, to),
                PathEl::QuadTo(by, to) => ((by - from) * (2.0 / 3.0), (by - to) * (2.0 / 3.0), to),
                PathEl::CurveTo(a, b, to) => (a - from, b - to, to),
                PathEl::ClosePath => continue,
            };
            corners.last_mut().into_iter().for_each(|last| last.2 = out);
            corners.push((to, into, Vec2::ZERO));
        }
        let column = |pick: fn(&(Point, Vec2, Vec2)) -> Vec2| {
            joined(
                corners.iter().map(pick).map(|it| list([it.x, it.y].map(|part| Number::rounded(part, decimals).0))),
                ",",
            )
        };
        let is_closed = elements.last() == Some(&PathEl::ClosePath);
        let [v, i, o] = [column(|it| it.0.to_vec2()), column(|it| it.1), column(|it| it.2)];
        format!(r#"{{"c":{is_closed},"v":[{v}],"i":[{i}],"o":[{o}]}}"#)
    };
    path.subpaths().filter(|elements| elements.len() > 1).map(contour).collect()
}

fn list(numbers: impl IntoIterator<Item = f64>) -> String {
    format!("[{}]", joined(numbers.into_iter().map(Number), ","))
}

fn still(value: impl Display) -> String {
    format!(r#"{{"a":0,"k":{value}}}"#)
}

fn scalar(track: &Track, pick: impl Fn(&[f64]) -> f64) -> String {
    property(track, track.keys.iter().map(|key| Number(pick(&key.value)).to_string()).collect(), true)
}

fn percent(track: &Track, column: usize) -> String {
    scalar(track, |value| 100.0 * value[column])
}

fn vector(track: &Track, write: impl Fn(&[f64]) -> String) -> String {
    property(track, track.keys.iter().map(|key| write(&key.value)).collect(), false)
}

fn color(track: &Track) -> String {
    vector(track, |value| list([value[0], value[1], value[2], 1.0]))
}

/// A track with these values at its keys. A key holds a list, so a value that `is_single` is put in one there.
fn property(track: &Track, values: Vec<String>, is_single: bool) -> String {
    if values.iter().all(|value| *value == values[0]) {
        return still(&values[0]);
    }
    let keys = track.keys.iter().zip(values).map(|(key, value)| {
        let [open, close] = if is_single { ["[", "]"] } else { ["", ""] };
        let handles = |[x1, y1, x2, y2]: [f64; 4]| format!(r#""o":{{"x":{x1},"y":{y1}}},"i":{{"x":{x2},"y":{y2}}}"#);
        let ease = match key.ease {
            Ease::Hold => r#""h":1"#.into(),
            Ease::Linear => handles([0.0, 0.0, 1.0, 1.0]),
            Ease::Bezier(own) => handles(own),
        };
        format!(r#"{{"t":{},"s":{open}{value}{close},{ease}}}"#, key.frame)
    });
    format!(r#"{{"a":1,"k":[{}]}}"#, joined(keys, ","))
}
