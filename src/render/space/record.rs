//! Turns a planned space into draws.

use std::ops::Range;

use glam::{IVec2, Vec3};
use rayon::prelude::*;

use crate::render::bounds::Bounds;
use crate::render::paint::{PaintKind, Shading};
use crate::render::passes::{Quad, Recorder, VERTICES_PER_QUAD, pack, sides};
use crate::render::plan::NodeSource;
use super::links::{self, Link};
use super::pipelines::{Coverage, Stuff};
use super::plan::PlannedSpace;
use super::surfaces::{self, Shaded, Vertex};
use crate::frame::Member;

/// How far a mesh may lie from the smooth surface that it stands for, in scene units.
const SLACK: f64 = 0.02;

/// Things of one kind that follow one another.
#[derive(Debug)]
pub(super) struct Draw {
    pub stuff: Stuff,
    /// The index of an image paint's bitmap.
    pub bitmap: Option<u32>,
    /// Of indices for a mesh, and otherwise of the vertices of quads.
    pub range: Range<u32>,
    /// Whether any of it hides what lies behind it.
    pub is_opaque: bool,
    /// Whether any of it needs a level of its own.
    pub is_peeled: bool,
    /// Whether it has soft rims, which are on no level.
    pub has_rims: bool,
}

/// All that draws a part of a space into one texture.
#[derive(Debug)]
pub struct SpacePass {
    /// Meshes, flat members in their order, and then links from the back to the front.
    pub(super) draws: Vec<Draw>,
    pub(super) vertices: Vec<Vertex>,
    pub(super) indices: Vec<u32>,
    /// The pixels that are drawn, and the way from those to the texture's.
    pub(super) bounds: Bounds,
    pub(super) offset: IVec2,
    /// In pixels.
    pub(super) deepest: f32,
    pub(super) slack: f32,
}

impl SpacePass {
    fn push(&mut self, draw: Draw) {
        let kind = |draw: &Draw| (draw.stuff, draw.bitmap, draw.is_opaque, draw.is_peeled, draw.has_rims);
        match self.draws.last_mut() {
            _ if draw.range.is_empty() => {}
            Some(last) if kind(last) == kind(&draw) && last.range.end == draw.range.start => last.range.end = draw.range.end,
            _ => self.draws.push(draw),
        }
    }

    /// Widens it to a box of pixels and depths, as far as that is within `shown`.
    fn cover(&mut self, [low, high]: [Vec3; 2], shown: Bounds) {
        if low.x <= high.x {
            self.bounds = self.bounds.union(shown.touched(low.truncate().as_dvec2(), high.truncate().as_dvec2()));
            self.deepest = self.deepest.max(-low.z).max(high.z);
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
        let PlannedSpace { space, view, .. } = planned;
        let mut pass = SpacePass {
            draws: Vec::new(),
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
        for shaded in surfaces.into_par_iter().map(|surface| shade(surface)).collect::<Vec<Shaded>>() {
            let (first, start) = (pass.vertices.len() as u32, pass.indices.len() as u32);
            pass.indices.extend(shaded.triangles.as_flattened().iter().map(|corner| first + corner));
            let [is_opaque, is_peeled] = shaded.opacities;
            let (stuff, range) = (Stuff::Mesh { has_holes: shaded.has_holes }, start..pass.indices.len() as u32);
            pass.push(Draw { stuff, bitmap: None, range, is_opaque, is_peeled, has_rims: false });
            pass.cover(shaded.bounds, shown);
            links.extend(shaded.links);
            if first == 0 { pass.vertices = shaded.vertices } else { pass.vertices.extend(shaded.vertices) }
        }
        self.add_flats(&mut pass, planned, shown, layer_corners);
        self.add_links(&mut pass, links, shown);
        pass
    }

    fn add_flats(&mut self, pass: &mut SpacePass, planned: &PlannedSpace<'_>, shown: Bounds, layer_corners: &[IVec2]) {
        let mut layer_corners = layer_corners.iter();
        for flat in planned.flats.iter().filter(|flat| flat.node.bounds.meets(shown)) {
            let (node, seen) = (&flat.node, flat.node.bounds.intersection(shown));
            pass.bounds = pass.bounds.union(seen);
            pass.deepest = pass.deepest.max(flat.deepest);
            let Shading { kind, record, .. } = node.shading;
            let bitmap = (kind == PaintKind::Image).then(|| self.plan.paints.records[record as usize].source);
            let mut add = |coverage: Coverage, origin: IVec2, area: Bounds, details: [u32; 2]| {
                let quad = Quad::new(&node.shading, origin.as_vec2(), sides(area), details, flat.plane);
                let first = self.quads.push(quad) * VERTICES_PER_QUAD;
                let [is_opaque, is_peeled] = flat.opacities;
                let has_rims = !is_peeled && coverage != Coverage::Block;
                let range = first..first + VERTICES_PER_QUAD;
                pass.push(Draw { stuff: Stuff::Flat(coverage, kind), bitmap, range, is_opaque, is_peeled, has_rims });
            };
            let NodeSource::Raster(index) = node.source else {
                let corner = *layer_corners.next().expect("each layer that is shown has a corner");
                add(Coverage::Layer, seen.min, seen.moved(-seen.min), [pack(corner), 0]);
                continue;
            };
            let Some((spans, first)) = &self.rasters[index as usize] else { continue };
            for span in &spans.shaded {
                add(Coverage::Span, node.bounds.min, span.bounds, [first + span.first, u32::from(!span.even)]);
            }
            spans.solid.iter().for_each(|&block| add(Coverage::Block, node.bounds.min, block, [0; 2]));
        }
    }

    fn add_links(&mut self, pass: &mut SpacePass, mut links: Vec<Link>, shown: Bounds) {
        let [left, right] = [shown.min, shown.max].map(|corner| corner.as_vec2());
        let mut all = [Vec3::MAX, Vec3::MIN];
        links.retain(|link| {
            let [low, high] = link.bounds();
            let shows = high.truncate().cmpgt(left).all() && low.truncate().cmplt(right).all() && (high - low).is_finite();
            all = if shows { [all[0].min(low), all[1].max(high)] } else { all };
            shows
        });
        pass.cover(all, shown);
        let mut order: Vec<(f32, u32)> = links.iter().map(Link::near).zip(0..).collect();
        order.par_sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let first = self.quads.extend(order.iter().map(|&(_, index)| bytemuck::cast(links[index as usize])));
        let range = first * VERTICES_PER_QUAD..(first + links.len() as u32) * VERTICES_PER_QUAD;
        let is_opaque = links.iter().any(Link::is_opaque);
        pass.push(Draw { stuff: Stuff::Link, bitmap: None, range, is_opaque, is_peeled: false, has_rims: true });
    }
}
