//! The meshes that are on the GPU.

use std::ops::Range;

use glam::Vec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::data_texture::DataTexture;
use super::digest::Digest;
use super::mesh::{Cell, Edge, Mesh};
use super::plan::Geometry;

/// Meshes that the frame does not use are dropped when they take more bytes than this.
const IDLE_BYTES: usize = 8 << 20;

/// The area, in pixels, from which solid cells repay a change to a cheaper pipeline.
pub const LARGE_SOLID_AREA: f32 = 10_000.0;

/// Where a mesh's cells are.
#[derive(Clone, Debug)]
pub struct MeshPlace {
    /// Those for the pipeline that sums edges.
    pub edged: Range<u32>,
    /// Those for the pipeline that does not.
    pub solid: Range<u32>,
    /// See [`Mesh::occluders`].
    pub occluders: Option<[[Vec2; 2]; 2]>,
}

/// Meshes by their geometry's key, stored end to end.
pub struct Meshes {
    known: FxHashMap<Digest, (Mesh, u32)>,
    pub cells: DataTexture<Cell>,
    pub edges: DataTexture<Edge>,
}

impl Meshes {
    pub fn new(device: &wgpu::Device) -> Self {
        let cells = DataTexture::new(device, wgpu::TextureFormat::Rgba32Uint);
        Self { known: FxHashMap::default(), cells, edges: DataTexture::new(device, wgpu::TextureFormat::Rgba32Float) }
    }

    /// Gives the place of each geometry's mesh, and how many had to be made.
    pub fn provide(&mut self, wanted: &[Geometry]) -> (Vec<MeshPlace>, usize) {
        let (known, missing): (Vec<_>, Vec<_>) = wanted.iter().partition(|wanted| self.known.contains_key(&wanted.key));
        let made: Vec<_> = missing.par_iter().map(|wanted| Mesh::new(&wanted.spec.polygon(None))).collect();
        let bytes = |mesh: &Mesh| size_of_val(&*mesh.cells) + size_of_val(&*mesh.edges) + size_of::<Mesh>();
        if !made.is_empty() {
            let all = self.cells.bytes() + self.edges.bytes() + self.known.len() * size_of::<Mesh>();
            if all > IDLE_BYTES + known.iter().map(|wanted| bytes(&self.known[&wanted.key].0)).sum::<usize>() {
                let mut old = std::mem::take(&mut self.known);
                self.cells.clear();
                self.edges.clear();
                for (key, (mesh, _)) in known.iter().filter_map(|wanted| old.remove_entry(&wanted.key)) {
                    self.insert(key, mesh);
                }
            }
        }
        missing.iter().zip(made).for_each(|(wanted, mesh)| self.insert(wanted.key, mesh));
        let place = |wanted: &Geometry| {
            let (mesh, first) = &self.known[&wanted.key];
            let end = first + mesh.cells.len() as u32;
            let split = if mesh.solid_area < LARGE_SOLID_AREA { end } else { first + mesh.edged };
            MeshPlace { edged: *first..split, solid: split..end, occluders: mesh.occluders }
        };
        (wanted.iter().map(place).collect(), missing.len())
    }

    fn insert(&mut self, key: Digest, mesh: Mesh) {
        let first_edge = self.edges.extend(mesh.edges.iter().copied());
        let first = self.cells.extend(mesh.cells.iter().copied().map(|mut cell| {
            cell.first_edge += first_edge;
            cell
        }));
        self.known.insert(key, (mesh, first));
    }
}
