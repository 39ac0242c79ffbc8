//! Render pipelines, each built when it is first used, since a software driver takes long to compile one.

use rustc_hash::FxHashMap;

use super::paint::PaintKind;

/// A way to fill a quad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Technique {
    /// Coverage from the atlas.
    Sprite,
    /// Coverage from the edges of a mesh's cells.
    EdgedCells,
    /// The cells of a mesh that are fully covered.
    SolidCells,
    /// Coverage that the CPU worked out.
    CoverageSpan,
    /// A fully covered rectangle.
    Block,
    /// A rectangle that replaces what was there.
    Erase,
    /// A layer, pixel for pixel.
    Layer,
    /// A layer through its mask.
    MaskedLayer,
    /// A layer through a colour matrix.
    RecoloredLayer,
    /// A layer mixed with a copy of what lies under it, which it replaces.
    BlendedLayer,
    /// A blurred layer, enlarged.
    SoftLayer,
    /// One direction of a Gaussian blur, which replaces what was there.
    Blur,
}

macro_rules! shader {
    ($($name:literal),*) => { concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl"))),*) };
}

pub(super) use shader;

impl Technique {
    /// The paint is a constant, so that the driver compiles only the one that is used.
    pub fn source(self, paint: PaintKind) -> String {
        format!("const PAINT = {};\n{}", paint as u8, self.shader().0)
    }

    /// The shader's source, and its fragment entry point.
    fn shader(self) -> (&'static str, &'static str) {
        match self {
            Self::Sprite => (shader!("common", "paint", "sprite"), "sprite"),
            Self::EdgedCells => (shader!("common", "paint", "cells"), "edged"),
            Self::SolidCells => (shader!("common", "paint", "cells"), "solid"),
            Self::CoverageSpan => (shader!("common", "paint", "columns", "span"), "span"),
            Self::Block | Self::Erase => (shader!("common", "paint", "columns", "span"), "block"),
            Self::Layer => (shader!("common", "layer"), "plain"),
            Self::MaskedLayer => (shader!("common", "layer"), "masked"),
            Self::RecoloredLayer => (shader!("common", "recolor"), "recolored"),
            Self::BlendedLayer => (shader!("common", "layer", "blend"), "blended"),
            Self::SoftLayer => (shader!("common", "layer"), "soft"),
            Self::Blur => (shader!("common", "layer"), "blur"),
        }
    }
}

/// The textures that every draw of a frame can read, in the order of their bindings in common.wgsl.
pub struct Tables<'a> {
    pub quads: &'a wgpu::TextureView,
    pub paints: &'a wgpu::TextureView,
    pub sprites: &'a wgpu::TextureView,
    pub cells: &'a wgpu::TextureView,
    pub edges: &'a wgpu::TextureView,
    pub columns: &'a wgpu::TextureView,
    pub ramps: &'a wgpu::TextureView,
    pub atlas: &'a wgpu::TextureView,
}

/// The pipelines and their bindings.
pub struct Pipelines {
    device: wgpu::Device,
    /// Of every texture that they draw into.
    pub format: wgpu::TextureFormat,
    pub tables: wgpu::BindGroupLayout,
    pub source: wgpu::BindGroupLayout,
    layout: wgpu::PipelineLayout,
    /// Nearest, linear and trilinear.
    samplers: [wgpu::Sampler; 3],
    built: FxHashMap<(Technique, PaintKind), wgpu::RenderPipeline>,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        use wgpu::{ShaderStages as Stages, TextureSampleType as Type};
        let texture = |visibility, sample_type| {
            let view_dimension = wgpu::TextureViewDimension::D2;
            (visibility, wgpu::BindingType::Texture { sample_type, view_dimension, multisampled: false })
        };
        let [filtered, unfiltered] = [true, false].map(|filterable| Type::Float { filterable });
        let filtered = texture(Stages::VERTEX_FRAGMENT, filtered);
        let [linear, nearest] = [wgpu::SamplerBindingType::Filtering, wgpu::SamplerBindingType::NonFiltering]
            .map(|kind| (Stages::FRAGMENT, wgpu::BindingType::Sampler(kind)));
        let group = |entries: &[(Stages, wgpu::BindingType)]| {
            let entry =
                |(binding, &(visibility, ty))| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries: Vec<_> = (0..).zip(entries).map(entry).collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        };
        let records = texture(Stages::VERTEX, Type::Uint);
        let edges = texture(Stages::VERTEX_FRAGMENT, unfiltered);
        let tables =
            group(&[records, records, records, records, edges, filtered, filtered, filtered, nearest, linear, linear]);
        let source = group(&[filtered]);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&tables), Some(&source)],
            ..Default::default()
        });
        let point = wgpu::FilterMode::Nearest;
        let blend = wgpu::FilterMode::Linear;
        let one_level = wgpu::MipmapFilterMode::Nearest;
        let two_levels = wgpu::MipmapFilterMode::Linear;
        let samplers = [(point, one_level), (blend, one_level), (blend, two_levels)].map(|(filter, mipmap_filter)| {
            let mag_filter = filter;
            let min_filter = filter;
            device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter,
                min_filter,
                mipmap_filter,
                ..Default::default()
            })
        });
        Self { device: device.clone(), format, tables, source, layout, samplers, built: FxHashMap::default() }
    }

    pub fn bind_tables(
        &self,
        Tables { quads, paints, sprites, cells, edges, columns, ramps, atlas }: Tables,
    ) -> wgpu::BindGroup {
        self.bind(&self.tables, &[quads, paints, sprites, cells, edges, columns, ramps, atlas], &self.samplers)
    }

    /// Binds an image or a scratch texture of layers.
    pub fn bind_source(&self, view: &wgpu::TextureView) -> wgpu::BindGroup {
        self.bind(&self.source, &[view], &[])
    }

    fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        views: &[&wgpu::TextureView],
        samplers: &[wgpu::Sampler],
    ) -> wgpu::BindGroup {
        let resources = views.iter().map(|view| wgpu::BindingResource::TextureView(view));
        let resources = resources.chain(samplers.iter().map(wgpu::BindingResource::Sampler));
        let entries: Vec<_> =
            (0..).zip(resources).map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }

    pub fn get(&mut self, technique: Technique, paint: PaintKind) -> &wgpu::RenderPipeline {
        self.built.entry((technique, paint)).or_insert_with(|| {
            let (_, entry_point) = technique.shader();
            let source = wgpu::ShaderSource::Wgsl(technique.source(paint).into());
            let module = &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            let blends = !matches!(technique, Technique::Erase | Technique::Blur | Technique::BlendedLayer);
            let target = wgpu::ColorTargetState {
                blend: blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                ..self.format.into()
            };
            self.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(entry_point),
                layout: Some(&self.layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(entry_point),
                    compilation_options: Default::default(),
                    targets: &[Some(target)],
                }),
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        })
    }
}
