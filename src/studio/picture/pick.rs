//! Which object is under the pointer.

use glam::{DVec2, DVec3};
use kurbo::{ParamCurveNearest, Shape};

use crate::frame::{DrawPath, Frame, Item, Member, Space, Surface};
use crate::shape::space::{Eye, NEAREST};
use crate::shape::{DrawStyle, FillRule, Paint, mean_scale, to_affine, to_point};

/// Fainter than this, a mark is not seen and so not picked.
const FAINTEST: f32 = 0.02;

/// The owner of the topmost path within `reach` of `point`, or else of the topmost outline that encloses it.
/// Only an owner that `counts` is picked.
pub fn owner_at(frame: &Frame, point: DVec2, reach: f64, counts: &dyn Fn(u32) -> bool) -> Option<u32> {
    let topmost = |hollow| topmost(&frame.items, Probe { point, reach, hollow, counts });
    topmost(false).or_else(|| topmost(true))
}

/// Whether a point is inside the box with these corners, which go round it.
pub fn is_in(corners: [DVec2; 4], point: DVec2) -> bool {
    let sides = [0, 1, 2, 3].map(|index| (corners[(index + 1) % 4] - corners[index]).perp_dot(point - corners[index]));
    sides.iter().all(|side| *side > 0.0) || sides.iter().all(|side| *side < 0.0)
}

#[derive(Clone, Copy)]
struct Probe<'a> {
    point: DVec2,
    reach: f64,
    /// Whether the inside of a stroke counts.
    hollow: bool,
    counts: &'a dyn Fn(u32) -> bool,
}

fn topmost(items: &[Item], probe: Probe) -> Option<u32> {
    items.iter().rev().find_map(|item| match item {
        Item::Path(draw_path) => probe.hits(draw_path).then_some(draw_path.owner),
        Item::Instances(copies) => copies.placements.iter().filter(|copy| copy.opacity >= FAINTEST).find_map(|copy| {
            let scale = f64::from(copy.scale);
            let probe =
                Probe { point: (probe.point - copy.at.as_dvec2()) / scale, reach: probe.reach / scale, ..probe };
            copies.draw_paths.iter().find(|draw_path| probe.hits(draw_path)).map(|draw_path| draw_path.owner)
        }),
        Item::Space(space) => nearest(space, probe),
        Item::Layer(layer) => {
            let is_masked = || {
                layer
                    .effects
                    .mask
                    .as_ref()
                    .is_some_and(|mask| topmost(&mask.content, Probe { counts: &|_| true, ..probe }).is_none())
            };
            topmost(&layer.items, probe).filter(|_| layer.effects.opacity >= FAINTEST && !is_masked())
        }
    })
}

/// The owner of the member that is nearest to the eye; of several in one plane, the topmost.
fn nearest(space: &Space, probe: Probe) -> Option<u32> {
    let point = space.transform.inverse().transform_point2(probe.point);
    let probe = Probe { point, reach: probe.reach / mean_scale(space.transform.matrix2), ..probe };
    let nearness = |member: &Member| match member {
        Member::Flat(flat) => {
            topmost(std::slice::from_ref(&flat.item), probe).map(|_| flat.depths.at(point) + 2.0 * flat.reach)
        }
        Member::Beads(beads) => {
            let next = beads.beads.iter().skip(usize::from(beads.is_line));
            let hits =
                beads.beads.iter().zip(next).filter(|(bead, _)| bead.color.a >= FAINTEST).filter_map(|(bead, next)| {
                    let [from, to] = [bead, next].map(|end| end.at.as_dvec3());
                    let share =
                        (point - from.truncate()).dot((to - from).truncate()) / (to - from).truncate().length_squared();
                    let (at, reach) = (
                        from.lerp(to, if share > 0.0 { share.min(1.0) } else { 0.0 }),
                        probe.reach + f64::from(bead.radius),
                    );
                    (at.truncate().distance(point) <= reach).then_some(at.z + 2.0 * reach)
                });
            hits.reduce(f64::max)
        }
        Member::Surface(surface) => nearness_of(surface, &space.eye, point),
    };
    let hits = space
        .members
        .iter()
        .filter_map(|member| Some((member.owner().filter(|&owner| (probe.counts)(owner))?, nearness(member)?)));
    hits.reduce(|best, next| if next.1 > best.1 - 1e-6 { next } else { best }).map(|hit| hit.0)
}

/// How near the nearest part of a surface is at a scene point.
fn nearness_of(surface: &Surface, eye: &Eye, point: DVec2) -> Option<f64> {
    let seen = |own: &glam::Vec3| {
        let own = surface.eye_from_mesh.transform_point3(own.as_dvec3());
        if eye.divisor(own.z) > NEAREST { (eye.show(own) - point).extend(own.z * eye.scale()) } else { DVec3::NAN }
    };
    let corners: Vec<DVec3> = surface.mesh.points().iter().map(seen).collect();
    let hits = surface.mesh.topology().triangles.iter().filter_map(|triangle| {
        let [a, b, c] = triangle.map(|corner| corners[corner as usize]);
        let areas = DVec3::new(b.cross(c).z, c.cross(a).z, a.cross(b).z);
        let shares = areas / areas.element_sum();
        shares.cmpge(DVec3::ZERO).all().then(|| shares.dot(DVec3::new(a.z, b.z, c.z)))
    });
    hits.reduce(f64::max).filter(|_| surface.color.a.max(surface.lines.0.a) >= FAINTEST)
}

impl Probe<'_> {
    fn hits(self, draw_path: &DrawPath) -> bool {
        let alpha = if let Paint::Solid(color) = &draw_path.paint { color.a } else { 1.0 };
        let (reach, rule) = match &draw_path.style {
            DrawStyle::Fill(rule) => (self.reach, Some(*rule)),
            DrawStyle::Stroke(stroke_style) => {
                let scale = if stroke_style.scales { mean_scale(draw_path.transform.matrix2) } else { 1.0 };
                (self.reach + stroke_style.width * scale / 2.0, self.hollow.then_some(FillRule::NonZero))
            }
        };
        let point = to_point(self.point);
        let to_scene = to_affine(draw_path.transform);
        let is_near = to_scene.transform_rect_bbox(draw_path.outline.bounds()).inflate(reach, reach).contains(point);
        if !is_near
            || alpha * draw_path.opacity < FAINTEST
            || !draw_path.transform.is_finite()
            || !(self.counts)(draw_path.owner)
        {
            return false;
        }
        let path = to_scene * draw_path.outline.path();
        let is_inside = match rule {
            Some(FillRule::NonZero) => path.winding(point) != 0,
            Some(FillRule::EvenOdd) => path.winding(point) % 2 != 0,
            None => false,
        };
        is_inside || path.segments().any(|segment| segment.nearest(point, reach / 8.0).distance_sq <= reach * reach)
    }
}
