//! Dots, lines with depth and the soft edges of meshes, as the records that space_link.wgsl draws.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::premultiplied;
use crate::frame::{Bead, Beads};
use crate::render::visible::RenderView;

/// A smaller dot is drawn with this radius, in pixels, and as much fainter.
const SMALLEST_DOT: f32 = 0.7;
/// A corner of a line is passed over if it is within so many pixels of the last.
const SHORTEST_LINK: f32 = 1.5;
/// So is one that lies within so many pixels of a straight link of at most `LONGEST_LINK` pixels.
const STRAIGHT: f32 = 0.06;
const LONGEST_LINK: f32 = 24.0;

/// What a link is; space_link.wgsl agrees.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Stroke,
    Fringe,
    Crease,
}

/// A mark between two points, whose third number is how near they are. It takes the room of a quad.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Link {
    start: [f32; 3],
    radius: f32,
    end: [f32; 3],
    form: f32,
    colors: [[u8; 4]; 2],
    cuts: [[u16; 2]; 2],
}

impl Link {
    /// `cuts` are the directions of the line at its ends, or zero for a round end.
    #[inline]
    pub fn new(form: Form, [start, end]: [Vec3; 2], radius: f32, colors: [[u8; 4]; 2], cuts: [Vec2; 2]) -> Self {
        let cuts = cuts.map(|cut| (cut * 32000.0 + 32768.0).to_array().map(|part| part as u16));
        Self { start: start.into(), radius, end: end.into(), form: f32::from(form as u8), colors, cuts }
    }

    pub fn is_opaque(&self) -> bool {
        self.form == 0.0 && self.colors.iter().any(|color| color[3] == u8::MAX)
    }

    /// As in space_link.wgsl, at most.
    pub fn reach(&self) -> f32 {
        self.radius + 0.5
    }

    /// Twice the nearness of its middle.
    #[inline]
    pub fn near(&self) -> f32 {
        self.start[2] + self.end[2]
    }

    /// The least and the greatest coordinates of its ink.
    #[inline]
    pub fn bounds(&self) -> [Vec3; 2] {
        let [start, end] = [self.start, self.end].map(Vec3::from);
        [start.min(end) - self.radius - 1.0, start.max(end) + self.radius + 1.0]
    }
}

/// The corners that a line needs.
fn simplified(corners: &[Bead]) -> Vec<Bead> {
    let mut kept = vec![corners[0]];
    let mut start = 0;
    for end in 2..corners.len() {
        let (from, to) = (corners[start], corners[end]);
        let (way, length) = (to.at - from.at).normalize_and_length();
        let is_on_it = |bead: &Bead| {
            bead.at.distance(from.at + way * way.dot(bead.at - from.at).max(0.0).min(length)) < STRAIGHT
                && premultiplied(bead.color) == premultiplied(from.color)
        };
        if length > LONGEST_LINK || !corners[start + 1..=end].iter().all(is_on_it) {
            start = end - 1;
            kept.push(corners[start]);
        }
    }
    kept.extend(corners.last());
    kept
}

/// Adds the links of a line, or one for each dot.
pub fn add(Beads { beads, is_line, .. }: &Beads, view: &RenderView, links: &mut Vec<Link>) {
    let (transform, unit) = (view.transform.as_affine2(), view.unit as f32);
    let in_pixels = |bead: &Bead| Bead {
        at: transform.transform_point2(bead.at.truncate()).extend(bead.at.z * unit),
        radius: bead.radius * unit,
        ..*bead
    };
    if !is_line {
        return links.extend(beads.iter().map(in_pixels).map(|Bead { at, radius, color }| {
            let drawn = radius.max(SMALLEST_DOT);
            Link::new(
                Form::Stroke,
                [at; 2],
                drawn,
                [premultiplied(color.faded((radius / drawn).powi(2))); 2],
                [Vec2::ZERO; 2],
            )
        }));
    }

    let mut corners: Vec<Bead> = beads.iter().map(in_pixels).collect();
    let Some(&last) = corners.last() else { return };
    corners.dedup_by(|next, kept| next.at.truncate().distance(kept.at.truncate()) < SHORTEST_LINK);
    corners.truncate((corners.len() - 1).max(1));
    corners.push(last);
    let corners = simplified(&corners);
    let end = corners.len() - 1;
    let is_loop = end > 2 && corners[0].at == last.at;
    let way = |link: usize| (corners[link + 1].at - corners[link].at).truncate().normalize_or_zero();
    // Two links meet on the line that halves their angle, so that no pixel is drawn twice.
    let cut = |corner: usize| match corner % end {
        0 if is_loop => (way(end - 1) + way(0)).normalize_or_zero(),
        0 => Vec2::ZERO,
        _ => (way(corner - 1) + way(corner)).normalize_or_zero(),
    };
    links.extend(corners.array_windows().enumerate().map(|(index, [from, to])| {
        let colors = [from, to].map(|bead| premultiplied(bead.color));
        Link::new(Form::Stroke, [from.at, to.at], from.radius, colors, [cut(index), cut(index + 1)])
    }));
}
