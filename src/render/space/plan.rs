//! Where a space and its flat members lie in the picture, and a digest of all that it shows.

use glam::{DVec2, Vec2};

use crate::diagnostic::Result;
use crate::frame::{Bead, Flat, Item, Member, Space, Surface};
use crate::render::bounds::Bounds;
use crate::render::digest::Digest;
use crate::render::layer::{Effect, PlannedLayer, bounds_of};
use crate::render::paint::Shading;
use crate::render::plan::{FramePlan, Node, NodeSource};
use crate::render::visible::{RenderView, VisibleDraw};
use crate::shape::space::{Depths, Eye};
use crate::shape::{Paint, to_vector};
use crate::timing::Color;

/// The steepest slope, in depth for each pixel, that the rim of a flat member follows beyond its outline.
const STEEPEST_RIM: f64 = 12.0;

/// A space that can be seen.
pub struct PlannedSpace<'a> {
    pub(super) space: &'a Space,
    /// From the space's own scene coordinates.
    pub(super) view: RenderView,
    pub flats: Vec<PlannedFlat>,
}

/// A raster or a layer, in its plane.
pub struct PlannedFlat {
    pub node: Node,
    /// The index of the record that holds its plane.
    pub(super) plane: u32,
    /// Both can hold, for different parts of it.
    pub(super) may_be_opaque: bool,
    pub(super) may_be_translucent: bool,
    /// In pixels.
    pub(super) depths: Depths,
    pub(super) reach: f32,
}

/// The least and the greatest nearness of a plane in these pixels.
pub(super) fn depths_in(plane: &Depths, pixels: Bounds) -> [f32; 2] {
    let corners = pixels.corners();
    let reaches_horizon = corners.iter().any(|corner| plane.bend.dot(corner - plane.origin) < -0.99);
    let nears = corners.map(|corner| plane.at(corner));
    let extremes = [f64::min, f64::max].map(|extreme| nears.into_iter().fold(nears[0], extreme));
    (if reaches_horizon { plane.range } else { extremes }).map(|near| near as f32)
}

fn color_digest(digest: Digest, Color { r, g, b, a }: Color) -> Digest {
    digest.data(&[r, g, b, a])
}

fn surface_digest(digest: Digest, surface: &Surface) -> Digest {
    let Surface { mesh, eye_from_mesh, color, lit, cells, lines, has_edges, .. } = surface;
    let digest = digest.word(mesh.key()).data(&eye_from_mesh.to_cols_array()).word((*has_edges).into());
    color_digest(color_digest(digest.data(&[*lit, cells.x, cells.y, lines.1]), *color), lines.0)
}

impl<'a> FramePlan<'a> {
    pub(in crate::render) fn add_space(
        &mut self,
        space: &'a Space,
        outer: &RenderView,
        nodes: &mut Vec<Node>,
    ) -> Result<()> {
        let view = RenderView::new(outer.transform * space.transform, outer.clip);
        let scene_from_picture = view.transform * space.eye.scene_from_picture;
        let to_pixels = Eye { scene_from_picture, eye_from_space: glam::DAffine3::IDENTITY, ..space.eye };
        let mut content = Digest::default().data(&to_pixels.scene_from_picture.to_cols_array());
        content = content
            .data(&view.transform.to_cols_array())
            .data(&space.eye.light.extend(space.eye.perspective).to_array());
        let mut flats = Vec::new();
        let mut bounds = Bounds::default();
        let mut cover = |low: DVec2, high: DVec2, margin: f64| {
            bounds = bounds.union(view.clip.touched(low - margin - 2.0, high + margin + 2.0));
        };
        self.count(space.members.len())?;
        for member in &space.members {
            match member {
                Member::Flat(flat) => flats.extend(self.add_flat(flat, &view)?),
                Member::Beads(beads) => {
                    let (mut low, mut high, mut widest) = (DVec2::MAX, DVec2::MIN, 0.0_f32);
                    for &Bead { at, radius, color } in &beads.beads {
                        let pixel = view.transform.transform_point2(at.truncate().as_dvec2());
                        (low, high, widest) = (low.min(pixel), high.max(pixel), widest.max(radius));
                        content = color_digest(content.data(&at.extend(radius).to_array()), color);
                    }
                    content = content.word(beads.is_line.into());
                    cover(low, high, f64::from(widest) * view.unit);
                }
                Member::Surface(surface) => {
                    let area = to_pixels.bounds(surface.mesh.bounds(), surface.eye_from_mesh);
                    let [low, high] = [area.origin(), (area.x1, area.y1).into()].map(to_vector);
                    cover(low, high, f64::from(surface.lines.1) * view.unit);
                    content = surface_digest(content, surface);
                }
            }
        }
        for PlannedFlat { node, plane, .. } in &flats {
            bounds = bounds.union(node.bounds);
            content = content.and(node.digest()).data(&[self.paints.records[*plane as usize]]);
        }
        if !bounds.is_empty() {
            self.spaces.push(PlannedSpace { space, view, flats });
            let source = NodeSource::Space(self.spaces.len() as u32 - 1);
            let shading = Shading::solid([u16::MAX; 4]);
            nodes.push(Node { source, bounds, origin: Vec2::ZERO, matrix: [0.0; 4], shading, content });
        }
        Ok(())
    }

    fn add_flat(&mut self, flat: &'a Flat, view: &RenderView) -> Result<Option<PlannedFlat>> {
        let (node, paint_is_opaque) = if let Item::Path(path) = &flat.item {
            let seen = VisibleDraw::of(path, view, 1.0);
            let node = seen.and_then(|seen| {
                let node = self.rasterize(&seen);
                self.paints.apply(&path.paint, &seen.placed.transform, node)
            });
            let is_opaque = match &path.paint {
                Paint::Solid(_) => true,
                Paint::Gradient(gradient) => gradient.stops.iter().all(|stop| stop.1.a >= 1.0),
                Paint::Image(_) => false,
            };
            (node, is_opaque)
        } else {
            let mut nodes = Vec::new();
            self.add_items(std::slice::from_ref(&flat.item), view, &mut nodes)?;
            let bounds = bounds_of(&nodes);
            let layer = PlannedLayer { nodes, bounds, effect: Effect::None };
            ((!bounds.is_empty()).then(|| self.node_of(layer, bounds, [u16::MAX; 4])), false)
        };
        let Some(node) = node else { return Ok(None) };

        let Depths { origin, near, slope, bend, range } = flat.depths;
        let per_pixel = view.transform.matrix2.inverse().transpose();
        let reach = flat.reach * view.unit;
        let rim = (reach + 2.0) * STEEPEST_RIM;
        let range = DVec2::from(range) * view.unit + DVec2::new(-rim, rim);
        let [origin, bend, slope] =
            [view.transform.transform_point2(origin), per_pixel * bend, per_pixel * slope * view.unit];
        let rows = [
            [origin.x, origin.y, bend.x, bend.y],
            [near * view.unit, slope.x, slope.y, reach],
            [range.x, range.y, 0.0, 0.0],
        ];
        let plane = self.paints.add_rows(rows.map(|row| row.map(|number| number as f32)));
        let may_be_opaque = node.shading.color[3] >= 0xff00;
        let may_be_translucent = !(may_be_opaque && paint_is_opaque);
        let depths = Depths { origin, near: near * view.unit, slope, bend, range: range.into() };
        Ok(Some(PlannedFlat { node, plane, may_be_opaque, may_be_translucent, depths, reach: reach as f32 }))
    }
}
