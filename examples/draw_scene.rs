//! Loads a scene and draws one moment of it into this program's own wgpu texture, then saves that.
//!
//! `cargo run --example draw_scene -- examples/tour.luau 2.5 picture.png`

use std::error::Error;
use std::process::ExitCode;

use inbetween::render::{Gpu, Readback, Renderer};
use inbetween::script;

fn main() -> ExitCode {
    // Deeply nested scenes need more stack than a main thread has.
    let worker = std::thread::Builder::new().stack_size(script::STACK_BYTES).spawn(run);
    match worker.expect("a thread starts").join().expect("drawing does not panic") {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<(), Box<dyn Error + Send + Sync>> {
    let [_, scene, time, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: draw_scene SCENE.luau TIME PICTURE.png".into());
    };
    let loaded = script::load(scene.as_ref(), Default::default());
    loaded.diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
    let timeline = loaded.timeline.ok_or("the scene did not load")?;

    // A program that has a device and a queue already passes those to `Renderer::new`.
    let gpu = Gpu::headless()?;
    let [width, height] = timeline.settings().size;
    let mut readback = Readback::new(&gpu, [width, height])?;
    let texture = gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("scene"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
    });
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue);
    renderer.draw(&timeline.frame(timeline.time_of(time)?), &texture)?;

    readback.request(&texture)?;
    Ok(readback.take_image()?.save(output)?)
}
