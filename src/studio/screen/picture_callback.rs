//! Shows the scene's picture among the panels, as a paint callback of egui-wgpu.
//!
//! egui-wgpu could draw it as an image. But a software driver runs every branch of egui's shader for every pixel, which
//! for so large an image doubles the time from a save to the screen.

use egui::PaintCallbackInfo;
use egui_wgpu::{CallbackResources, CallbackTrait};

#[derive(Clone)]
pub struct PictureCallback {
    pipeline: wgpu::RenderPipeline,
    /// `None` until there is a picture.
    texture: Option<wgpu::BindGroup>,
}

impl PictureCallback {
    pub fn new(device: &wgpu::Device, format: wgpu::TextureFormat) -> Self {
        let module = &device.create_shader_module(wgpu::include_wgsl!("../../../shaders/picture.wgsl"));
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let targets = &[Some(wgpu::ColorTargetState { blend, ..format.into() })];
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("picture"),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets,
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { pipeline, texture: None }
    }

    pub fn set_texture(&mut self, device: &wgpu::Device, texture: &wgpu::Texture) {
        let view = texture.create_view(&Default::default());
        self.texture = Some(device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) }],
        }));
    }
}

impl CallbackTrait for PictureCallback {
    fn paint(&self, _: PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, _: &CallbackResources) {
        if let Some(texture) = &self.texture {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, texture, &[]);
            pass.draw(0..3, 0..1);
        }
    }
}
