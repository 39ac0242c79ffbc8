//! From a recording to keys. Shapes that move as one share a body, so that a line of text has one motion.

use std::ops::Range;

use glam::{DAffine2, DVec2};
use kurbo::{BezPath, Rect};
use rayon::prelude::*;

use super::entry::{Form, PaintForm, Style};
use super::motion::{Motion, enlargement, transform};
use super::recording::{self, List, Recording};
use super::series::Series;
use super::track::Track;
use super::{Body, Content, Group, Image, Node, Paint, Shadow, Shape, ShapeStyle, Stroke, hull, points_of};
use crate::scene::Timeline;
use crate::shape::{Measure, Outline, to_affine};

/// The pixels by which one track may be off.
pub const PIXELS: f64 = 0.15;
/// The same for the ends of a trim or a gradient.
const END_PIXELS: f64 = 0.4;
const COLOR: f64 = 1.5 / 255.0;
const OPACITY: f64 = 0.008;
/// Two transforms that put a shape within so many pixels are the same.
const NOISE: f64 = 0.01;

pub struct Baker<'a> {
    pub recording: &'a Recording,
    pub timeline: &'a Timeline,
    pub images: &'a [Image],
}

/// A shape or an image, placed on the stage or in the picture.
struct Leaf<'a> {
    node: &'a recording::Node,
    name: Option<&'a str>,
    follows_camera: bool,
    transforms: Series,
    /// The most that the camera enlarges it, if it follows that.
    zoom: f64,
    /// Around all its outlines and their strokes.
    bounds: Rect,
}

/// Leaves that move as the first does, each with the way from its outline's space to the first one's.
type Rigid<'a> = Vec<(Leaf<'a>, DAffine2)>;

enum Run<'a> {
    Body(Rigid<'a>),
    Group(&'a recording::Node),
}

/// Some columns of a series, each multiplied by its factor or by the last one.
fn columns(series: &Series, columns: Range<usize>, factors: &[f64], tolerance: f64) -> Track {
    let factor = |index: usize| factors[index.min(factors.len() - 1)];
    let scaled =
        |row: &[f64]| row[columns.clone()].iter().enumerate().map(|(index, it)| it * factor(index)).collect::<Vec<_>>();
    Track::fit(&series.map(scaled), tolerance)
}

/// How far apart two transforms put the corners of a box.
fn gap(a: DAffine2, b: DAffine2, Rect { x0, y0, x1, y1 }: Rect) -> f64 {
    let corners = [[x0, y0], [x1, y0], [x0, y1], [x1, y1]].map(DVec2::from);
    corners
        .into_iter()
        .map(|corner| a.transform_point2(corner).distance(b.transform_point2(corner)))
        .fold(0.0, f64::max)
}

fn largest(transforms: &Series) -> f64 {
    transforms.rows().map(|(_, row)| enlargement(transform(row))).fold(0.0, f64::max)
}

impl<'a> Baker<'a> {
    pub fn nodes(&self, list: &List) -> Vec<Node> {
        let mut runs: Vec<Run<'a>> = Vec::new();
        for node in self.recording.all(list) {
            if matches!(node.form, Form::Fade | Form::Group(_)) {
                runs.push(Run::Group(node));
                continue;
            }
            let leaf = self.leaf(node);
            match runs.last_mut() {
                Some(Run::Body(rigid)) if let Some(place) = place_in(rigid, &leaf) => rigid.push((leaf, place)),
                _ => runs.push(Run::Body(vec![(leaf, DAffine2::IDENTITY)])),
            }
        }
        let bake = |run: Run<'a>| match run {
            Run::Body(rigid) => vec![Node::Body(Box::new(self.body(&rigid)))],
            Run::Group(node) => self.group(node),
        };
        runs.into_par_iter().flat_map_iter(bake).collect()
    }

    /// The group, or what is in it if it turns out to do nothing.
    fn group(&self, node: &recording::Node) -> Vec<Node> {
        let nodes = self.nodes(&node.children);
        let life = hull(nodes.iter().map(Node::life)).expect("a group has held something");
        let opacity = Track::fit(&node.opacity, OPACITY).during(&life);
        let (name, (blur, shadow, filters, mask, blend)) = (None, Default::default());
        let mut group = Group { life, name, opacity, blur, shadow, filters, mask, blend, nodes };
        match node.form {
            Form::Group(effects) => {
                let mut next = 0;
                let mut take = |count: usize, tolerance: f64| {
                    next += count;
                    columns(&node.numbers, next - count..next, &[1.0], tolerance)
                };
                group.blur = effects.has_blur.then(|| take(1, PIXELS));
                group.shadow = effects.has_shadow.then(|| {
                    let [blur, offset, color, opacity] =
                        [(1, PIXELS), (2, PIXELS), (3, COLOR), (1, OPACITY)].map(|it| take(it.0, it.1));
                    let polar = node.numbers.map(|row| {
                        let offset = DVec2::from_slice(&row[usize::from(effects.has_blur) + 1..]);
                        [offset.length(), offset.to_angle().to_degrees()]
                    });
                    let [distance, direction] =
                        [0, 1].map(|column| columns(&polar, column..column + 1, &[1.0], PIXELS));
                    Shadow { blur, offset, distance, direction, color, opacity }
                });
                group.filters = (0..effects.filters).map(|_| take(12, COLOR / 3.0)).collect();
                group.mask = effects.mask.map(|luminance| (self.nodes(&node.mask), luminance));
                group.blend = effects.blend;
            }
            _ if group.opacity.is_still() && group.opacity.first() == [1.0] => return group.nodes,
            _ => {}
        }
        group.name =
            group.nodes[0].name().filter(|&name| group.nodes.iter().all(|it| it.name() == Some(name))).map(Into::into);
        vec![Node::Group(Box::new(group))]
    }

    /// It follows the camera unless it moves less in the picture, as what is fixed to the screen does.
    fn leaf(&self, node: &'a recording::Node) -> Leaf<'a> {
        let outlines = node.outlines.iter().map(|(_, outline)| outline.bounds());
        let mut bounds = outlines.reduce(|a, b| a.union(b)).unwrap_or(Rect::new(0.0, 0.0, 1.0, 1.0));
        if let Form::Shape(Style::Stroke { .. }, paint) = node.form {
            let half = node.numbers.rows().map(|(_, row)| row[paint_width(paint)] / 2.0).fold(0.0, f64::max);
            bounds = bounds.inflate(half, half);
        }
        let camera = &self.recording.camera;
        let zoom = camera.changes(&node.life).map(|frame| enlargement(transform(camera.at(frame)))).fold(0.0, f64::max);
        let name = self.timeline.name_of_owner(node.owner);
        let on_stage = Leaf { node, name, follows_camera: true, transforms: node.transform.clone(), zoom, bounds };
        let (own, has_camera) = (node.transform.frames().len(), camera.frames().len() > 1);
        let is_image = matches!(node.form, Form::Image(_));
        if has_camera && own == 1 && !is_image {
            return on_stage;
        }
        let mut frames: Vec<u32> = camera.changes(&node.life).chain(node.transform.changes(&node.life)).collect();
        frames.sort_unstable();
        let mut seen: Vec<_> = frames
            .into_iter()
            .map(|frame| (frame, transform(camera.at(frame)) * transform(node.transform.at(frame))))
            .collect();
        seen.dedup_by(|next, last| gap(next.1, last.1, bounds) < 1e-7);
        if has_camera && seen.len() >= own + usize::from(is_image) {
            return on_stage;
        }
        let transforms = seen.into_iter().map(|(frame, seen)| (frame, seen.to_cols_array())).collect();
        Leaf { follows_camera: false, transforms, zoom: 1.0, ..on_stage }
    }

    fn body(&self, rigid: &Rigid<'a>) -> Body {
        let first = &rigid[0].0;
        let life = hull(rigid.iter().map(|(leaf, _)| leaf.node.life.clone())).expect("it has a leaf");
        let zoom = rigid.iter().map(|(leaf, _)| leaf.zoom).fold(0.0, f64::max);
        // A body's units are pixels when it is largest, or those of its image.
        let first_from_body = match first.node.form {
            Form::Image(index) => {
                let [width, height] = self.images[index].size.map(f64::from);
                DAffine2::from_cols_array(&[1.0 / width, 0.0, 0.0, -1.0 / height, 0.0, 1.0])
            }
            _ if first.transforms.frames().len() == 1 => transform(first.transforms.row(0)).inverse(),
            _ => DAffine2::from_scale(DVec2::new(1.0, -1.0) / largest(&first.transforms)),
        };
        let body_from = |place: &DAffine2| first_from_body.inverse() * *place;
        let boxes = rigid.iter().map(|(leaf, place)| to_affine(body_from(place)).transform_rect_bbox(leaf.bounds));
        let bounds = boxes.reduce(|a, b| a.union(b)).expect("it has a leaf");
        let transforms = first.transforms.map(|row| (transform(row) * first_from_body).to_cols_array());
        let content = match first.node.form {
            Form::Image(index) => Content::Image(index, Track::fit(&first.node.opacity, OPACITY)),
            _ => Content::Shapes(rigid.par_iter().map(|(leaf, place)| shape(leaf, body_from(place), &life)).collect()),
        };
        let motion = Motion::fit(&transforms, bounds, PIXELS / zoom);
        Body { life, name: first.name.map(Into::into), follows_camera: first.follows_camera, motion, content }
    }
}

/// The way from a leaf's space to that of the first of some, if it belongs with those and that way never changes.
fn place_in(rigid: &Rigid<'_>, leaf: &Leaf<'_>) -> Option<DAffine2> {
    let (first, last) = (&rigid[0].0, &rigid[rigid.len() - 1].0);
    let (life, lead) = (&leaf.node.life, &first.node.life);
    // Players skip a body outside its life, so one with a short life is better off alone.
    let shared = life.end.min(lead.end).saturating_sub(life.start.max(lead.start));
    let lives_along = 2 * shared >= lead.end - lead.start || leaf.node.outline() == last.node.outline();
    let are_shapes = first.node.outline().and(leaf.node.outline()).is_some();
    if !are_shapes || !lives_along || (leaf.name, leaf.follows_camera) != (first.name, first.follows_camera) {
        return None;
    }
    let at = |leaf: &Leaf<'_>, frame: u32| transform(leaf.transforms.at(frame));
    let area = |frame: &u32| at(first, *frame).matrix2.determinant().abs();
    let mut frames = leaf.transforms.changes(life).chain(first.transforms.changes(life));
    let clearest = frames.clone().max_by(|a, b| area(a).total_cmp(&area(b)))?;
    let place = at(first, clearest).inverse() * at(leaf, clearest);
    // A body's own numbers are only so precise, so it holds nothing that is far larger or further off.
    let is_near = enlargement(place) * largest(&first.transforms) < 4.0 * largest(&leaf.transforms);
    (is_near && frames.all(|frame| gap(at(first, frame) * place, at(leaf, frame), leaf.bounds) * leaf.zoom < NOISE))
        .then_some(place)
}

/// How many of a shape's numbers are its paint's.
fn paint_width(paint: PaintForm) -> usize {
    if let PaintForm::Gradient { stops, .. } = paint { 6 + 5 * stops } else { 3 }
}

fn shape(leaf: &Leaf<'_>, body_from_outline: DAffine2, body_life: &Range<u32>) -> Shape {
    let node = leaf.node;
    let Form::Shape(style, paint) = node.form else { unreachable!("only shapes share a body") };
    let outline = &node.outlines[0].1;
    // Its units are its body's.
    let unit = enlargement(body_from_outline);
    let seen = largest(&leaf.transforms) * leaf.zoom;
    // A small outline may be looked at enlarged. Rounding lengthens a path, and dashes would drift along it.
    let is_dashed = matches!(style, Style::Stroke { dashes: 1.., .. });
    let fineness = match node.outlines.len() {
        1 if is_dashed => PIXELS / 10.0,
        1 => (outline.bounds().size().max_side() * seen / 60.0).clamp(PIXELS / 10.0, PIXELS),
        _ => PIXELS,
    };
    let tolerance = fineness * unit / seen;
    let pixel = unit / seen;
    let scaled = |outline: &Outline| -> BezPath { kurbo::Affine::scale_non_uniform(unit, -unit) * outline.path() };
    let points: Series = node.outlines.iter().map(|(frame, outline)| (*frame, points_of(&scaled(outline)))).collect();
    let lengths = |range: Range<usize>, factors: &[f64], pixels: f64| {
        columns(&node.numbers, range, &factors.iter().map(|it| it * unit).collect::<Vec<_>>(), pixels * pixel)
    };

    let after = paint_width(paint);
    let style = match style {
        Style::Fill(rule) => ShapeStyle::Fill(rule),
        Style::Stroke { cap, join, miter_hundredths, dashes } => {
            let is_whole = node.numbers.rows().all(|(_, row)| row[after + 1..after + 3] == [0.0, 1.0]);
            let length = || Measure::new(outline.path()).length() * seen;
            // An error in a dash adds up along the stroke.
            let period = || node.numbers.row(0)[after + 3..after + 2 + dashes].iter().sum::<f64>() * seen;
            ShapeStyle::Stroke(Stroke {
                cap,
                join,
                miter_limit: f64::from(miter_hundredths) / 100.0,
                width: lengths(after..after + 1, &[1.0], PIXELS / 2.0),
                trim: (!is_whole)
                    .then(|| columns(&node.numbers, after + 1..after + 3, &[1.0], (END_PIXELS / length()).min(0.01))),
                dashes: (dashes > 0)
                    .then(|| lengths(after + 3..after + 3 + dashes, &[1.0], PIXELS * (period() / length()).min(1.0))),
            })
        }
    };
    let hidden = |frame: u32, is_hidden: bool| is_hidden.then_some((frame, &[0.0][..]));
    let opacity = hidden(body_life.start, body_life.start < node.life.start).into_iter().chain(node.opacity.rows());
    Shape {
        placement: body_from_outline * DAffine2::from_scale(DVec2::new(1.0, -1.0) / unit),
        segments: scaled(outline),
        points: Track::fit(&points, tolerance),
        decimals: Track::decimals(tolerance),
        opacity: Track::fit(&opacity.chain(hidden(node.life.end, node.life.end < body_life.end)).collect(), OPACITY),
        paint: match paint {
            PaintForm::Solid => Paint::Solid(columns(&node.numbers, 0..3, &[1.0], COLOR)),
            PaintForm::Gradient { is_radial, spread, .. } => Paint::Gradient {
                is_radial,
                spread,
                layout: lengths(0..6, &[1.0, -1.0, 1.0, -1.0, 1.0], END_PIXELS),
                stops: columns(&node.numbers, 6..after, &[1.0], COLOR / 2.0),
            },
        },
        style,
    }
}
