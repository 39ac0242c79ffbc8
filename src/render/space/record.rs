//! Turns a planned space into draws.

use glam::{IVec2, Vec3};
use rayon::prelude::*;

use super::dividers::Dividers;
use super::draws::{Kind, Level, Piece, SpacePass};
use super::links::{self, Link};
use super::pipelines::{CoverageSource, Primitive};
use super::plan::{PlannedSpace, depths_in};
use super::surfaces::{self, Shaded};
use super::tiles::{CROSSING, Extent};
use crate::frame::Member;
use crate::render::bounds::Bounds;
use crate::render::passes::{Quad, Recorder, VERTICES_PER_QUAD, pack, sides};
use crate::render::plan::NodeSource;

/// How far a mesh may lie from the smooth surface that it stands for, in scene units.
const SLACK: f64 = 0.02;

/// In a space with something translucent, flat members are cut into pieces that are `1 << PIECE` pixels wide.
const PIECE: u32 = 5;
/// Pieces of that size are larger than any picture.
const WHOLE: u32 = 20;
/// With more pieces than this, every level draws them all, which takes less time than choosing.
const MOST_CULLED: usize = 100_000;

/// The indices of a quad's two triangles, which share two corners.
fn quad_indices(quad: u32) -> [u32; 6] {
    [0, 1, 2, 1, 4, 2].map(|vertex| quad * VERTICES_PER_QUAD + vertex)
}

struct PassBuilder {
    pass: SpacePass,
    shown: Bounds,
    /// `None` if every level draws everything.
    pieces: Option<Vec<Piece>>,
}

impl PassBuilder {
    /// How far from its own depth a fragment with this reach may count as lying on something; `sides` in space.wgsl agrees.
    fn margin(&self, reach: f32) -> f32 {
        CROSSING + if reach > 0.0 { 4.0 * reach.ceil().min(62.0) + 3.0 * self.pass.slack } else { 0.0 }
    }

    fn extent(&self, [low, high]: [Vec3; 2], reach: f32) -> Extent {
        let pixels = self.shown.touched(low.truncate().as_dvec2(), high.truncate().as_dvec2());
        Extent { pixels, depths: [low.z, high.z], margin: self.margin(reach) }
    }

    fn add_mesh(&mut self, shaded: &mut Shaded) {
        let first = self.pass.vertices.len() as u32;
        let (is_opaque, is_peeled) = (shaded.may_be_opaque, shaded.may_be_translucent);
        let primitive = Primitive::Mesh { has_holes: shaded.has_holes };
        let kind = Kind { primitive, bitmap: None, is_opaque, is_peeled, is_between: false };
        let indices = self.pass.add(kind, shaded.triangles.as_flattened().iter().map(|corner| first + corner));
        self.pass.cover(shaded.bounds, self.shown);
        if let Some(mut pieces) = self.pieces.take() {
            let start = pieces.len();
            let piece = |indices, around, sheet, triangle| Piece {
                kind,
                indices,
                extent: self.extent(around, 0.0),
                sheet,
                divider: None,
                triangle,
            };
            if is_peeled {
                let triangle = |(index, at)| {
                    piece(at..at + 3, shaded.triangle_bounds(index), start + shaded.sheet(index), shaded.covered(index))
                };
                pieces.extend(indices.step_by(3).enumerate().map(triangle));
            } else {
                pieces.push(piece(indices, shaded.bounds, start, None));
            }
            self.pieces = Some(pieces);
        }
        match first {
            0 => self.pass.vertices = std::mem::take(&mut shaded.vertices),
            _ => self.pass.vertices.append(&mut shaded.vertices),
        }
    }

    /// `place` gives its extent, its sheet and its divider.
    #[inline]
    fn add_quad(&mut self, kind: Kind, quad: u32, place: impl FnOnce(&Self) -> (Extent, usize, Option<usize>)) {
        let indices = self.pass.add(kind, quad_indices(quad));
        if self.pieces.is_some() {
            let (extent, sheet, divider) = place(self);
            self.pieces.iter_mut().for_each(|all| {
                all.push(Piece { kind, indices: indices.clone(), extent, sheet, divider, triangle: None })
            });
        }
    }
}

impl Recorder<'_> {
    /// The draws for the pixels `shown` of a space. `layer_corners` say where each of its layers is in the scratch texture.
    pub(in crate::render) fn space_pass(
        &mut self,
        planned: &PlannedSpace<'_>,
        shown: Bounds,
        offset: IVec2,
        layer_corners: &[IVec2],
    ) -> SpacePass {
        let PlannedSpace { space, view, flats } = planned;
        let pass = SpacePass {
            levels: vec![Level::default()],
            dividers: Dividers::default(),
            vertices: Vec::new(),
            indices: Vec::new(),
            bounds: Bounds::default(),
            offset,
            deepest: 1.0,
            slack: (SLACK * view.unit * space.eye.scale()) as f32,
        };
        let mut links = Vec::new();
        let mut surfaces = Vec::new();
        for member in &space.members {
            match member {
                Member::Beads(beads) => links::add(beads, view, &mut links),
                Member::Surface(surface) => surfaces.push(surface),
                Member::Flat(_) => {}
            }
        }
        let shade = |surface| surfaces::shade(surface, &space.eye, view.transform, view.unit as f32);
        let meshes: Vec<Shaded> = surfaces.into_par_iter().map(|surface| shade(surface)).collect();
        let peeled: usize = meshes.iter().filter(|mesh| mesh.may_be_translucent).map(|mesh| mesh.triangles.len()).sum();
        let is_culled =
            (peeled > 0 || flats.iter().any(|flat| flat.may_be_translucent)) && peeled + links.len() <= MOST_CULLED;
        let mut builder = PassBuilder { pass, shown, pieces: is_culled.then(Vec::new) };
        if is_culled {
            builder.pass.dividers = Dividers::of(flats);
        }
        for mut mesh in meshes {
            builder.add_mesh(&mut mesh);
            links.extend(mesh.links);
        }
        self.add_flats(&mut builder, planned, layer_corners);
        self.add_links(&mut builder, links);
        if let Some(pieces) = builder.pieces {
            builder.pass.cull_per_level(&pieces);
        }
        builder.pass
    }

    fn add_flats(&mut self, builder: &mut PassBuilder, planned: &PlannedSpace<'_>, layer_corners: &[IVec2]) {
        let (mut layer_corners, shown) = (layer_corners.iter(), builder.shown);
        for flat in planned.flats.iter().filter(|flat| flat.node.bounds.meets(shown)) {
            let (node, seen) = (&flat.node, flat.node.bounds.intersection(shown));
            builder.pass.bounds = builder.pass.bounds.union(seen);
            builder.pass.deepest =
                flat.depths.range.iter().fold(builder.pass.deepest, |most, near| most.max(near.abs() as f32));
            let (paint, bitmap) = (node.shading.kind, self.plan.paints.bitmap_of(&node.shading));
            let (is_opaque, is_translucent) = (flat.may_be_opaque, flat.may_be_translucent);
            let divider = builder.pass.dividers.holding(flat);
            let is_peeled = is_translucent && divider.is_none();
            let (sheet, shift) = match &builder.pieces {
                Some(pieces) => (pieces.len(), if is_translucent { PIECE } else { WHOLE }),
                None => (0, WHOLE),
            };
            let mut add = |coverage: CoverageSource, origin: IVec2, area: Bounds, details: [u32; 2]| {
                let is_between = !is_peeled && (is_translucent || coverage != CoverageSource::Block);
                let kind =
                    Kind { primitive: Primitive::Flat(coverage, paint), bitmap, is_opaque, is_peeled, is_between };
                for pixels in area.moved(origin).intersection(shown).cut(shift) {
                    let part = pixels.moved(-origin);
                    // A span's columns count from its left side.
                    let advance = if coverage == CoverageSource::Span { details[1] } else { 0 };
                    let details = [details[0] + advance * (part.min.x - area.min.x) as u32, details[1]];
                    let quad = Quad::new(&node.shading, origin.as_vec2(), sides(part), details, flat.plane);
                    builder.add_quad(kind, self.quads.push(quad), |builder| {
                        let (depths, margin) = (depths_in(&flat.depths, pixels), builder.margin(flat.reach));
                        (Extent { pixels, depths, margin }, sheet, divider)
                    });
                }
            };
            let NodeSource::Raster(index) = node.source else {
                let corner = *layer_corners.next().expect("each layer that is shown has a corner");
                add(CoverageSource::Layer, seen.min, seen.moved(-seen.min), [pack(corner), 0]);
                continue;
            };
            let Some((spans, first)) = &self.rasters[index as usize] else { continue };
            for span in &spans.shaded {
                add(CoverageSource::Span, node.bounds.min, span.bounds, span.details(*first));
            }
            spans.solid.iter().for_each(|&block| add(CoverageSource::Block, node.bounds.min, block, [0; 2]));
        }
    }

    fn add_links(&mut self, builder: &mut PassBuilder, mut links: Vec<Link>) {
        let shown = builder.shown;
        let [left, right] = [shown.min, shown.max].map(|corner| corner.as_vec2());
        let mut all = [Vec3::MAX, Vec3::MIN];
        links.retain(|link| {
            let [low, high] = link.bounds();
            let shows =
                high.truncate().cmpgt(left).all() && low.truncate().cmplt(right).all() && (high - low).is_finite();
            all = if shows { [all[0].min(low), all[1].max(high)] } else { all };
            shows
        });
        builder.pass.cover(all, shown);
        let mut order: Vec<(f32, u32)> = links.iter().map(Link::near).zip(0..).collect();
        order.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        // Of an opaque link only the rim is blended, so those can come first, apart from the others.
        order.sort_by_key(|&(_, index)| !links[index as usize].is_opaque());
        for link in order.iter().map(|&(_, index)| links[index as usize]) {
            let kind = Kind {
                primitive: Primitive::Link,
                bitmap: None,
                is_opaque: link.is_opaque(),
                is_peeled: false,
                is_between: true,
            };
            builder.add_quad(kind, self.quads.push(bytemuck::cast(link)), |builder| {
                (builder.extent(link.bounds(), link.reach()), usize::MAX, None)
            });
        }
    }
}
