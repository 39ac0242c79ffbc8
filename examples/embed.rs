//! Draws a moment of a scene into a program's own wgpu texture:
//! `cargo run --release --example embed -- examples/tour.luau 2.5 moment.png`.

use std::error::Error;
use std::path::PathBuf;
use std::thread;

use inbetween::render::{Gpu, Readback, Renderer};
use inbetween::script::{self, LoadOptions};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [scene, seconds, picture] = &arguments[..] else { return Err("usage: embed SCENE SECONDS PICTURE".into()) };

    let scene = PathBuf::from(scene);
    let loader = thread::Builder::new().stack_size(script::STACK_BYTES);
    let loading = loader.spawn(move || script::load(&scene, LoadOptions::default()))?;
    let loaded = loading.join().map_err(|_| "the loading thread failed")?;
    loaded.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    let timeline = loaded.timeline.ok_or("the scene has errors")?;

    // A program with a window has its own device and queue; the renderer needs nothing else.
    let gpu = Gpu::headless()?;
    let size @ [width, height] = [960, 540];
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("scene"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT
            | wgpu::TextureUsages::TEXTURE_BINDING
            | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
    renderer.draw(&timeline.frame(seconds.parse()?), &texture)?;

    // Such a program would now sample the texture. This one reads it back.
    let mut readback = Readback::new(&gpu, size)?;
    readback.request(&texture)?;
    Ok(readback.take_image()?.save(picture)?)
}
