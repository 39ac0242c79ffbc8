//! Baking: from a scene's frames to shapes with keys, which Lottie and animated SVG are both written from.
//!
//! It looks only at frames, so whatever a scene can draw, it can bake.
//!
//! | Module | Step |
//! |---|---|
//! | `entry` | A frame in the terms that the formats share, with pictures for the rest |
//! | `matching`, `recording` | Which entries are one thing, and the `series` of their numbers |
//! | `bodies` | Which things move as one |
//! | `motion`, `track`, `easing` | Keys that stay near those numbers |

mod bodies;
mod easing;
mod entry;
mod images;
mod matching;
mod motion;
mod recording;
mod series;
mod track;

use std::ops::Range;
use std::sync::atomic::AtomicBool;

use glam::DAffine2;
use kurbo::{BezPath, PathEl, Point, Rect};
use rayon::prelude::*;

pub use self::images::Image;
pub use self::motion::{Motion, Parts, enlargement, is_invertible};
pub use self::series::Series;
pub use self::track::{Ease, Key, Track};
use super::check_cancel;
use super::job::Job;
use crate::diagnostic::{Diagnostic, Result};
use crate::frame::Frame;
use crate::scene::Timeline;
use crate::shape::{Blend, Cap, FillRule, Join, Spread, to_affine};
use crate::timing::Color;

/// The largest file.
const MOST_MEGABYTES: usize = 100;
/// A recording of this size would make a file that is larger still, or that no player could keep up with.
const MOST_RECORDED_BYTES: usize = 1 << 30;
const MOST_NODES: usize = 200_000;
/// So many frames are sampled side by side.
const BATCH: usize = 8;

/// What a format can do beyond the rest.
#[derive(Clone, Copy)]
pub struct Abilities {
    /// For messages.
    pub name: &'static str,
    /// Colour filters.
    pub filters: bool,
    /// Gradients that repeat or have a focus.
    pub all_gradients: bool,
    pub pixelated: bool,
    /// Trims of its own, which cost nothing while they leave all of a stroke, and which go together with dashes.
    pub trims: bool,
}

/// A scene as keys. Lengths are in pixels with y down, and times are frames.
pub struct Baked {
    pub size: [u32; 2],
    pub fps: f64,
    pub frames: u32,
    pub background: Color,
    /// It moves the bodies that follow it.
    pub camera: Motion,
    /// Bottom first, as all lists here are.
    pub nodes: Vec<Node>,
    pub images: Vec<Image>,
    /// Each with its time in seconds.
    pub marks: Vec<(String, f64)>,
}

pub enum Node {
    Body(Box<Body>),
    Group(Box<Group>),
}

/// Things that move as one.
pub struct Body {
    pub life: Range<u32>,
    pub name: Option<String>,
    pub follows_camera: bool,
    pub motion: Motion,
    pub content: Content,
}

pub enum Content {
    Shapes(Vec<Shape>),
    /// The index of an image, whose pixels are the body's units, and its opacity.
    Image(usize, Track),
}

/// Nodes that are composited as one picture, as a [`Layer`](crate::frame::Layer) is.
pub struct Group {
    pub life: Range<u32>,
    pub name: Option<String>,
    pub opacity: Track,
    pub blur: Option<Track>,
    pub shadow: Option<Shadow>,
    /// Affine maps of red, green and blue, by columns.
    pub filters: Vec<Track>,
    /// With whether it goes by luminance.
    pub mask: Option<(Vec<Node>, bool)>,
    pub blend: Option<Blend>,
    pub nodes: Vec<Node>,
}

pub struct Shadow {
    pub blur: Track,
    pub offset: Track,
    /// The offset again, with its direction in degrees from the x axis.
    pub distance: Track,
    pub direction: Track,
    pub color: Track,
    pub opacity: Track,
}

pub struct Shape {
    /// From its own units to its body's.
    pub placement: DAffine2,
    /// Only the kinds of these count. Their points are in `points`, as [`points_of`] lists them.
    segments: BezPath,
    pub points: Track,
    /// The decimal places to which the points are rounded.
    pub decimals: i32,
    pub style: ShapeStyle,
    pub paint: Paint,
    pub opacity: Track,
}

pub enum ShapeStyle {
    Fill(FillRule),
    Stroke(Stroke),
}

pub struct Stroke {
    pub cap: Cap,
    pub join: Join,
    pub miter_limit: f64,
    pub width: Track,
    /// The shares of its whole length between which it is drawn.
    pub trim: Option<Track>,
    /// Ink and gap in turn, and then the offset.
    pub dashes: Option<Track>,
}

pub enum Paint {
    Solid(Track),
    /// The numbers are those of [`entry::PaintForm::Gradient`].
    Gradient {
        is_radial: bool,
        spread: Spread,
        layout: Track,
        stops: Track,
    },
}

impl Node {
    /// The range of frames in which it may show.
    pub fn life(&self) -> Range<u32> {
        match self {
            Self::Body(body) => body.life.clone(),
            Self::Group(group) => group.life.clone(),
        }
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Body(body) => body.name.as_deref(),
            Self::Group(group) => group.name.as_deref(),
        }
    }
}

impl Group {
    pub fn only_fades(&self) -> bool {
        self.blur.is_none()
            && self.shadow.is_none()
            && self.filters.is_empty()
            && self.mask.is_none()
            && self.blend.is_none()
    }
}

/// From the first frame of any of these lives to the last.
pub fn hull(lives: impl Iterator<Item = Range<u32>>) -> Option<Range<u32>> {
    lives.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

fn points_in(element: &mut PathEl) -> Vec<&mut Point> {
    match element {
        PathEl::MoveTo(a) | PathEl::LineTo(a) => vec![a],
        PathEl::QuadTo(a, b) => vec![a, b],
        PathEl::CurveTo(a, b, c) => vec![a, b, c],
        PathEl::ClosePath => Vec::new(),
    }
}

/// The x and y of each point of each segment.
fn points_of(path: &BezPath) -> Vec<f64> {
    let mut numbers = Vec::with_capacity(6 * path.elements().len());
    path.iter()
        .for_each(|mut own| numbers.extend(points_in(&mut own).into_iter().flat_map(|point| [point.x, point.y])));
    numbers
}

impl Shape {
    pub fn has_outline_of(&self, other: &Self) -> bool {
        self.points == other.points && self.path(self.points.first()) == other.path(other.points.first())
    }

    /// Its outline at one value of `points`.
    pub fn path(&self, points: &[f64]) -> BezPath {
        let mut path = self.segments.clone();
        let own = path.elements_mut().iter_mut().flat_map(points_in);
        own.zip(points.as_chunks().0).for_each(|(point, &[x, y])| *point = Point::new(x, y));
        path
    }
}

/// Fails if a file of this size is too large for the web.
pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MOST_MEGABYTES * 1_000_000 { Err(too_much(&format!("a file of {MOST_MEGABYTES} MB"))) } else { Ok(()) }
}

fn too_much(limit: &str) -> Diagnostic {
    Diagnostic::error(format!("as keys and pictures, this scene goes past the limit of {limit}"))
        .with_hint("export it as video, .mp4 or .webm; or a shorter span, fewer frames a second or a smaller size")
}

/// Bakes the frames of a job. `notes` is told of what has become pictures.
pub fn bake(
    timeline: &Timeline,
    job: &Job,
    abilities: Abilities,
    cancel: &AtomicBool,
    progress: &mut dyn FnMut(usize, usize),
    notes: &mut Vec<Diagnostic>,
) -> Result<Baked> {
    let total = job.frames();
    let mut converter = entry::Converter::new(abilities, job.size);
    let mut recording = recording::Recording::default();
    let mut record = |frame: &Frame, frames: Range<usize>| {
        let (entries, camera) = converter.convert(frame)?;
        recording.add(frames.start as u32..frames.end as u32, entries, camera);
        converter.images.settle(abilities)?;
        if recording.nodes.len() > MOST_NODES || recording.bytes > MOST_RECORDED_BYTES {
            return Err(too_much(&format!("{MOST_NODES} shapes, or of 1 GiB of changes to them")));
        }
        check_size(converter.images.bytes)
    };
    // The newest frame, and since when it has been like this.
    let (mut shown, mut since) = (timeline.frame_with_origins(job.time(0)), 0);
    for first in (1..total).step_by(BATCH) {
        progress(first, total);
        let indices = (first..total.min(first + BATCH)).into_par_iter();
        for (index, frame) in
            indices.map(|index| (index, timeline.frame_with_origins(job.time(index)))).collect::<Vec<_>>()
        {
            check_cancel(cancel)?;
            if frame != shown {
                record(&shown, since..index)?;
                (shown, since) = (frame, index);
            }
        }
    }
    record(&shown, since..total)?;

    for &(owner, what) in &converter.pictured {
        let mut note = Diagnostic::warning(format!(
            "{} cannot hold {what} as vectors, so this goes in as pictures",
            abilities.name
        ))
        .with_hint("they are as sharp as the export's size, and each change of them adds one to the file");
        note.place = timeline.place_of_owner(owner).map(Into::into);
        notes.extend((!notes.contains(&note)).then_some(note));
    }
    if timeline.settings().motion_blur > 0.0 {
        notes.push(Diagnostic::warning(format!("{} has no motion blur", abilities.name)).with_hint("video has"));
    }
    let images = converter.images.finish(abilities)?;
    let nodes = bodies::Baker { recording: &recording, timeline, images: &images }.nodes(&recording.top);
    let picture = Rect::new(0.0, 0.0, job.size[0].into(), job.size[1].into());
    let views = recording
        .camera
        .rows()
        .map(|(_, row)| to_affine(motion::transform(row).inverse()).transform_rect_bbox(picture));
    let marks = timeline.marks().iter().filter(|mark| (job.from..=job.to).contains(&mark.1));
    progress(total, total);
    Ok(Baked {
        size: job.size,
        fps: job.fps,
        frames: total as u32,
        background: if job.transparent { Color::TRANSPARENT } else { timeline.settings().background },
        // Its error adds to that of everything.
        camera: Motion::fit(
            &recording.camera,
            views.reduce(|a, b| a.union(b)).unwrap_or(picture),
            bodies::PIXELS / 3.0,
        ),
        nodes,
        images,
        marks: marks.map(|(name, time)| (name.clone(), time - job.from)).collect(),
    })
}
