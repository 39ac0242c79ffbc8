//! Splits pieces into regions, each an outline with its holes, and pairs them up.

use std::sync::Arc;

use glam::DVec2;
use kurbo::{Line, ParamCurve, PathEl, PathSeg, Point, Rect, Shape, TranslateScale};

use super::contour::{Contour, ContourMorph};
use super::paint::PiecePaints;
use super::step::{Fade, Flow, PieceMorph};
use super::{Numbered, assign};
use crate::shape::{FillRule, Piece, rect_size, to_point, to_vector};

/// Finding holes is quadratic; a piece with more contours than this keeps them as separate outlines.
const MOST_NESTED: usize = 4000;
/// In a morph of more regions than this, each is too small for a stray hole to be seen.
const MOST_CUT: usize = 40;
/// In one of more than this, each is too small for a pinched stroke to be seen.
const MOST_UNPINCHED: usize = 12;

/// An outline, counter-clockwise if it is closed, with its holes, clockwise. In scene coordinates.
pub(super) struct Region {
    outer: Contour,
    holes: Vec<Contour>,
    paints: Arc<PiecePaints>,
    /// The piece, if this is all of it.
    whole: Option<Numbered>,
    /// Of the piece that it is a region of.
    index: usize,
}

impl Region {
    /// A copy that is no larger than `partner`, within this region's bounds, on the side that `towards` points to.
    /// Full-sized copies would hide each other for most of the way.
    fn bud(&self, partner: &Self, towards: DVec2) -> Self {
        let own = self.outer.bounds;
        let scale = (partner.outer.bounds.size().max_side() / own.size().max_side()).min(1.0);
        let room = rect_size(own) * (1.0 - scale);
        let centre = to_vector(own.center());
        let shift = centre * (1.0 - scale) + towards.clamp_length_max(0.5) * room;
        let by = TranslateScale::new(to_point(shift).to_vec2(), scale);
        let whole = self.whole.clone().filter(|_| scale == 1.0);
        let holes = self.holes.iter().map(|hole| hole.placed(by)).collect();
        Self { outer: self.outer.placed(by), holes, paints: self.paints.clone(), whole, index: self.index }
    }
}

pub(super) fn regions(piece: &Numbered) -> Vec<Region> {
    let path = piece.path();
    let contours: Vec<Contour> = path.subpaths().filter_map(|elements| contour(elements, piece)).collect();
    let parents = hole_parents(&contours, piece.rule);
    let turned =
        |contour: &Contour, sign: f64| if contour.area * sign < 0.0 { contour.reversed() } else { contour.clone() };
    let mut holes = vec![Vec::new(); contours.len()];
    for (contour, parent) in contours.iter().zip(&parents) {
        if let Some(parent) = *parent {
            holes[parent].push(turned(contour, -1.0));
        }
    }
    let paints = Arc::new(PiecePaints::in_scene(piece));
    let is_whole = parents.iter().filter(|parent| parent.is_none()).count() == 1;
    let outers = contours.iter().zip(holes).zip(&parents).filter(|(_, parent)| parent.is_none());
    let region = |outer, holes| Region {
        outer,
        holes,
        paints: paints.clone(),
        whole: is_whole.then(|| piece.clone()),
        index: piece.index,
    };
    outers.map(|((outer, holes), _)| region(turned(outer, 1.0), holes)).collect()
}

fn contour(elements: &[PathEl], piece: &Piece) -> Option<Contour> {
    let mut segments: Vec<PathSeg> = elements.path_segments(0.0).collect();
    let start = segments.first()?.start();
    let end = segments.last()?.end();
    let meets = start.distance(end) <= 1e-9 * (1.0 + start.to_vec2().length());
    // A fill closes an open contour; only a stroke shows the difference.
    if !meets && piece.stroke.is_none() {
        segments.push(Line::new(end, start).into());
    }
    if segments.len() > 1 {
        let point = segments[0];
        segments.retain(|segment| segment.start() != segment.end() || segment.start() != segment.eval(0.3));
        segments.extend(segments.is_empty().then_some(point));
    }
    Contour::new(segments, meets || piece.stroke.is_none())
}

/// For each contour that is a hole, the outline that it is a hole in.
fn hole_parents(contours: &[Contour], rule: FillRule) -> Vec<Option<usize>> {
    let mut parents = vec![None; contours.len()];
    if !(2..=MOST_NESTED).contains(&contours.len()) {
        return parents;
    }
    let paths: Vec<_> = contours.iter().map(Contour::path).collect();
    let mut order: Vec<usize> = (0..contours.len()).filter(|&index| contours[index].closed).collect();
    order.sort_by(|&a, &b| contours[b].area.abs().total_cmp(&contours[a].area.abs()));
    for (rank, &index) in order.iter().enumerate() {
        let own = &contours[index];
        let probe = contours[index].point(0.37);
        let encloses =
            |&other: &usize| contours[other].bounds.contains_rect(own.bounds) && paths[other].winding(probe) != 0;
        let around: Vec<usize> = order[..rank].iter().copied().filter(encloses).collect();
        let is_hole = match rule {
            FillRule::EvenOdd => around.len() % 2 == 1,
            FillRule::NonZero => around.iter().chain([&index]).map(|&i| contours[i].area.signum()).sum::<f64>() == 0.0,
        };
        parents[index] = around.into_iter().rfind(|&other| is_hole && parents[other].is_none());
    }
    parents
}

/// Every region flows into one of the other side. Where one side has more, the other's bud or absorb them.
pub(super) fn steps(from: &[Region], to: &[Region]) -> Vec<PieceMorph> {
    let [old_bounds, new_bounds] = [from, to]
        .map(|regions| regions.iter().map(|region| region.outer.bounds).reduce(|a, b| a.union(b)).unwrap_or_default());
    let spots = |regions: &[Region], all| Spots::new(regions.iter().map(|region| &region.outer), all);
    let old = spots(from, old_bounds);
    let new = spots(to, new_bounds);
    let cost = |a: usize, b: usize| {
        let unlike = from[a].holes.len().abs_diff(to[b].holes.len()).min(2)
            + usize::from(from[a].outer.closed != to[b].outer.closed);
        // Enough to choose between neighbours, and not enough to send a glyph across the line.
        old.cost(a, &new, b) + unlike as f64 * 0.25 * old.sizes[a].min(new.sizes[b]).powi(2)
    };
    let mut pairs = assign::cover(&old.places, &new.places, &cost);
    // The order of drawing changes from the old to the new; halfway between them is least wrong for both.
    // The buds of a lone outline come out from behind it.
    pairs.sort_by_key(|&(a, b, is_surplus)| {
        (!(is_surplus && from.len().min(to.len()) == 1), a * to.len() + b * from.len())
    });
    let surplus = if from.len() < to.len() { Fade::Splits } else { Fade::Merges };
    let (is_small, avoids_pinches) = (pairs.len() <= MOST_CUT, pairs.len() <= MOST_UNPINCHED);
    let step = |(a, b, is_surplus): (usize, usize, bool)| {
        let (from, to) = match surplus {
            _ if !is_surplus => (&from[a], &to[b]),
            Fade::Splits => (&from[a].bud(&to[b], new.places[b] - old.places[a]), &to[b]),
            _ => (&from[a], &to[b].bud(&from[a], old.places[a] - new.places[b])),
        };
        let carried =
            from.whole.as_ref().zip(to.whole.as_ref()).and_then(|(a, b)| PieceMorph::carry(a, b, DVec2::ZERO));
        let step = carried.unwrap_or_else(|| {
            let contours = contour_morphs(from, to, avoids_pinches);
            let cuts_holes = is_small && contours.len() > 1 && from.outer.closed && to.outer.closed;
            PieceMorph::flow(
                Flow { contours, cuts_holes },
                [from.paints.clone(), to.paints.clone()],
                [from.index, to.index],
            )
        });
        step.with_fade(if is_surplus { surplus } else { Fade::Always })
    };
    pairs.into_iter().map(step).collect()
}

/// A hole with no partner opens from, or closes to, the same relative place in the other outline.
fn contour_morphs(from: &Region, to: &Region, avoids_pinches: bool) -> Vec<ContourMorph> {
    let [old, new] = [from, to].map(|region| Spots::new(region.holes.iter(), region.outer.bounds));
    let pairs = assign::pairs(&old.places, &new.places, &|a, b| old.cost(a, &new, b));
    let mut contours = vec![
        ContourMorph::new(&from.outer, &to.outer, avoids_pinches && from.holes.is_empty() && to.holes.is_empty())
            .keeping_starts(from.paints.is_dashed() || to.paints.is_dashed()),
    ];
    contours.extend(pairs.iter().map(|&(a, b)| ContourMorph::new(&from.holes[a], &to.holes[b], false)));
    let mut old_paired = vec![false; from.holes.len()];
    let mut new_paired = vec![false; to.holes.len()];
    pairs.into_iter().for_each(|(a, b)| (old_paired[a], new_paired[b]) = (true, true));
    for (hole, _) in from.holes.iter().zip(old_paired).filter(|(_, paired)| !paired) {
        contours.push(ContourMorph::new(hole, &hole.collapsed(seed(hole, &from.outer, &to.outer)), false));
    }
    for (hole, _) in to.holes.iter().zip(new_paired).filter(|(_, paired)| !paired) {
        contours.push(ContourMorph::new(&hole.collapsed(seed(hole, &to.outer, &from.outer)), hole, false));
    }
    contours
}

/// The point of `other` that stands for a hole in `own`: the nearest to its relative place that is well inside.
fn seed(hole: &Contour, own: &Contour, other: &Contour) -> Point {
    let size = |bounds: Rect| rect_size(bounds).max(DVec2::splat(1e-100));
    let share = (to_vector(hole.bounds.center()) - to_vector(own.bounds.center())) / size(own.bounds);
    let wanted = to_point(to_vector(other.bounds.center()) + share * size(other.bounds));
    let path = other.path();
    if other.closed && path.winding(wanted) != 0 {
        return wanted;
    }
    let edge = (0..32).map(|step| other.point(f64::from(step) / 32.0));
    edge.min_by(|a, b| a.distance(wanted).total_cmp(&b.distance(wanted))).unwrap_or(wanted)
}

/// Where contours lie and how large they are, relative to a box around them all.
struct Spots {
    places: Vec<DVec2>,
    sizes: Vec<f64>,
}

impl Spots {
    fn new<'a>(contours: impl Iterator<Item = &'a Contour>, all: Rect) -> Self {
        let unit = all.size().max_side().max(1e-100);
        let place = |bounds: Rect| (to_vector(bounds.center()) - to_vector(all.center())) / unit;
        let (places, sizes) = contours.map(|one| (place(one.bounds), one.bounds.size().max_side() / unit)).unzip();
        Self { places, sizes }
    }

    /// About the mean squared travel of the points of one contour to another's.
    fn cost(&self, own: usize, others: &Self, other: usize) -> f64 {
        self.places[own].distance_squared(others.places[other]) + (self.sizes[own] - others.sizes[other]).powi(2) / 4.0
    }
}
