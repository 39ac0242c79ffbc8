//! The pipelines that draw a space, each built when it is first used.

use rustc_hash::FxHashMap;

use super::surfaces::Vertex;
use crate::render::paint::PaintKind;
use crate::render::pipelines::{Pipelines, shader};
use crate::shape::space::NEAREST;

pub const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// What levels are stored as; space_floats.wgsl and space_words.wgsl say why.
#[derive(Clone, Copy)]
pub struct LevelFormat {
    pub texture: wgpu::TextureFormat,
    shader: &'static str,
    /// The number to clear a level to, for it to hold this one.
    pub stored: fn(f32) -> f64,
}

impl LevelFormat {
    const FLOATS: Self =
        Self { texture: wgpu::TextureFormat::Rg32Float, shader: shader!("space_floats"), stored: |near| near.into() };
    const WORDS: Self = Self {
        texture: wgpu::TextureFormat::Rg32Uint,
        shader: shader!("space_words"),
        stored: |near| near.to_bits().into(),
    };

    pub fn of(device: &wgpu::Device) -> Self {
        if device.adapter_info().backend == wgpu::Backend::Gl { Self::WORDS } else { Self::FLOATS }
    }
}

/// What a pass over a space's draws is for; space.wgsl agrees, and describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    FindOpaque,
    Peel,
    DrawOpaque,
    DrawBetween,
    DrawLevel,
    DrawRank,
}

/// Where a flat member's coverage comes from; space_flat.wgsl agrees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CoverageSource {
    Span,
    Block,
    Layer,
}

/// What a draw is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Mesh { has_holes: bool },
    Flat(CoverageSource, PaintKind),
    Link,
}

pub struct SpacePipelines {
    device: wgpu::Device,
    format: wgpu::TextureFormat,
    pub level_format: LevelFormat,
    /// The view, and the previous and the current level.
    pub levels: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    built: FxHashMap<(Primitive, Phase, usize), wgpu::RenderPipeline>,
}

impl SpacePipelines {
    pub fn new(device: &wgpu::Device, flat: &Pipelines) -> Self {
        let level_format = LevelFormat::of(device);
        let view = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let level = wgpu::BindingType::Texture {
            sample_type: level_format.texture.sample_type(None, None).expect("it holds colours"),
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        let entries = [(0, view), (1, level), (2, level)].map(|(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        });
        let levels =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&flat.tables), Some(&flat.source), Some(&levels)],
            ..Default::default()
        });
        Self { device: device.clone(), format: flat.format, level_format, levels, layout, built: FxHashMap::default() }
    }

    /// `dividers` is how many of those the fragments are ranked by.
    pub fn get(&mut self, primitive: Primitive, phase: Phase, dividers: usize) -> &wgpu::RenderPipeline {
        self.built.entry((primitive, phase, dividers)).or_insert_with(|| {
            let is_mesh = matches!(primitive, Primitive::Mesh { .. });
            let source = wgpu::ShaderSource::Wgsl(source(self.level_format, primitive, phase, dividers).into());
            let module = &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });

            let compare = match phase {
                Phase::FindOpaque => Some(wgpu::CompareFunction::Greater),
                Phase::Peel => Some(wgpu::CompareFunction::Less),
                Phase::DrawOpaque | Phase::DrawBetween | Phase::DrawLevel | Phase::DrawRank => None,
            };
            let blended = wgpu::ColorTargetState {
                blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                ..self.format.into()
            };
            let (entry_point, target) =
                if compare.is_some() { ("find", self.level_format.texture.into()) } else { ("draw", blended) };
            let corners = [Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Vertex>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &Vertex::ATTRIBUTES,
            })];
            self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("space"),
                layout: Some(&self.layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: if is_mesh { &corners } else { &[] },
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(entry_point),
                    compilation_options: Default::default(),
                    targets: &[Some(target)],
                }),
                primitive: Default::default(),
                depth_stencil: compare.map(|compare| wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(true),
                    depth_compare: Some(compare),
                    stencil: Default::default(),
                    bias: Default::default(),
                }),
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        })
    }
}

/// A shader with these as constants, so that the driver compiles only what is used.
fn source(level_format: LevelFormat, primitive: Primitive, phase: Phase, dividers: usize) -> String {
    let (constants, source) = match primitive {
        Primitive::Mesh { has_holes } => {
            (format!("const HAS_HOLES = {has_holes};"), shader!("common", "space", "space_mesh"))
        }
        Primitive::Flat(coverage, paint) => (
            format!("const COVERAGE = {}; const PAINT = {};", coverage as u8, paint as u8),
            shader!("common", "paint", "columns", "space", "space_flat"),
        ),
        Primitive::Link => (String::new(), shader!("common", "space", "space_link")),
    };
    let is_mesh = matches!(primitive, Primitive::Mesh { .. });
    let shared = format!("{}const PHASE = {}; const DIVIDERS = {dividers};", level_format.shader, phase as u8);
    format!("{shared} const IS_MESH = {is_mesh}; const NEAREST = {NEAREST}; {constants}\n{source}")
}

#[cfg(test)]
pub fn every_source(paints: &[PaintKind]) -> Vec<String> {
    use Phase::*;
    let flats = [CoverageSource::Span, CoverageSource::Block, CoverageSource::Layer]
        .into_iter()
        .flat_map(|coverage| paints.iter().map(move |&paint| Primitive::Flat(coverage, paint)));
    let mut sources = Vec::new();
    for primitive in
        flats.chain([Primitive::Mesh { has_holes: false }, Primitive::Mesh { has_holes: true }, Primitive::Link])
    {
        for phase in [FindOpaque, Peel, DrawOpaque, DrawBetween, DrawLevel, DrawRank] {
            sources.push(source(LevelFormat::FLOATS, primitive, phase, 0));
            sources.push(source(LevelFormat::FLOATS, primitive, phase, super::dividers::MOST_DIVIDERS));
        }
        sources.push(source(LevelFormat::WORDS, primitive, Peel, 0));
    }
    sources
}
