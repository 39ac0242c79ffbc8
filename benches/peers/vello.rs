//! Times vello and vello_cpu beside our renderer: `cargo bench -p inbetween-peers -- [SCENE…]`.
//!
//! Each is given the same frames, already sampled, and is timed until its picture is complete: on the device for the
//! first two, in memory for vello_cpu. All redraw the whole picture every time.

#[path = "../all/measure.rs"]
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod measure;
#[path = "../all/scenes.rs"]
mod scenes;

use inbetween::frame::{Frame, Item};
use inbetween::render::{Gpu, Readback, Renderer};
use inbetween::shape::{Cap, DrawStyle, FillRule, Join, Paint, to_affine};
use inbetween::timing::Color;
use kurbo::{Affine, BezPath, Stroke};
use measure::{median, timed};
use scenes::SIZE;
use vello::peniko::{self, Fill};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SCENES: [&str; 7] = ["hello", "long", "text", "shapes", "morph", "crowd-10k", "crowd-100k"];

/// The frames that are timed in each scene. Each is drawn once before, to fill caches.
const FRAMES: usize = 12;

fn main() {
    let chosen: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    // Cargo starts a benchmark in its package's folder, and the scenes are named from the repository's root.
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).unwrap();
    let gpu = Gpu::headless().unwrap();
    // vello needs compute shaders and large buffers, which we do not ask for.
    let descriptor = wgpu::DeviceDescriptor { required_limits: gpu.adapter.limits(), ..Default::default() };
    let mut vello_gpu = gpu.clone();
    (vello_gpu.device, vello_gpu.queue) = pollster::block_on(gpu.adapter.request_device(&descriptor)).unwrap();
    let mut ours = Ours::new(gpu.clone());
    let mut vello = Vello::new(vello_gpu);
    let mut vello_cpu = VelloCpu::new();
    println!("{}. Median milliseconds a frame at {SIZE:?}.", gpu.adapter.get_info().name);
    println!("In brackets: the mean difference from our last picture, of 255.\n");
    println!("| Scene | inbetween | vello | vello_cpu |\n|---|---|---|---|");
    for name in SCENES.into_iter().filter(|name| chosen.is_empty() || chosen.iter().any(|chosen| chosen == name)) {
        let timeline = scenes::load(name);
        let times = scenes::times(&timeline);
        let frames: Vec<_> = times.iter().step_by(times.len() / FRAMES).map(|&time| timeline.frame(time)).collect();
        let (time, picture) = measure(&mut ours, &frames);
        let [vello, vello_cpu] = [&mut vello as &mut dyn Contestant, &mut vello_cpu].map(|peer| {
            let (time, other) = measure(peer, &frames);
            let difference: f64 = picture.iter().zip(&other).map(|(a, b)| f64::from(a.abs_diff(*b))).sum();
            format!("{time:.2} ({:.2})", difference / picture.len() as f64)
        });
        println!("| {name} | {time:.2} | {vello} | {vello_cpu} |");
    }
}

trait Contestant {
    fn draw(&mut self, frame: &Frame);
    fn pixels(&self) -> Vec<u8>;
}

fn measure(contestant: &mut dyn Contestant, frames: &[Frame]) -> (f64, Vec<u8>) {
    frames.iter().for_each(|frame| contestant.draw(frame));
    (median(frames.iter().map(|frame| timed(|| contestant.draw(frame)).1)), contestant.pixels())
}

fn read(gpu: &Gpu, texture: &wgpu::Texture) -> Vec<u8> {
    let mut readback = Readback::new(gpu, SIZE).unwrap();
    readback.request(texture).unwrap();
    readback.take_image().unwrap().into_raw()
}

struct Ours {
    gpu: Gpu,
    renderer: Renderer,
    target: wgpu::Texture,
}

impl Ours {
    fn new(gpu: Gpu) -> Self {
        let renderer = Renderer::new(&gpu.device, &gpu.queue);
        Self { gpu, target: renderer.target(SIZE).unwrap(), renderer }
    }
}

impl Contestant for Ours {
    fn draw(&mut self, frame: &Frame) {
        self.renderer.forget();
        self.renderer.draw(frame, &self.target).unwrap();
        self.gpu.finish().unwrap();
    }

    fn pixels(&self) -> Vec<u8> {
        read(&self.gpu, &self.target)
    }
}

enum Style {
    Fill(Fill),
    Stroke(Stroke),
}

fn color(Color { r, g, b, a }: Color) -> peniko::Color {
    peniko::Color::new([r, g, b, a])
}

/// Hands each path to `draw` in vello's terms. The scenes have only plain paths of one colour.
fn each_path(frame: &Frame, mut draw: impl FnMut(&BezPath, Affine, Style, peniko::Color)) {
    let view = frame.to_pixels(SIZE);
    for item in &frame.items {
        let Item::Path(draw_path) = item else { panic!("the peers are given only paths") };
        let Paint::Solid(paint) = draw_path.paint else { panic!("the peers are given only solid paints") };
        let path = draw_path.outline.path();
        let transform = view * draw_path.transform;
        let paint = color(paint.faded(draw_path.opacity));
        match &draw_path.style {
            DrawStyle::Fill(FillRule::NonZero) => draw(path, to_affine(transform), Style::Fill(Fill::NonZero), paint),
            DrawStyle::Fill(FillRule::EvenOdd) => draw(path, to_affine(transform), Style::Fill(Fill::EvenOdd), paint),
            DrawStyle::Stroke(stroke_style) => {
                let stroke = Stroke::new(stroke_style.width).with_miter_limit(stroke_style.miter_limit.into());
                let stroke = stroke.with_caps(match stroke_style.cap {
                    Cap::Butt => kurbo::Cap::Butt,
                    Cap::Round => kurbo::Cap::Round,
                    Cap::Square => kurbo::Cap::Square,
                });
                let stroke = stroke.with_join(match stroke_style.join {
                    Join::Miter | Join::MiterClip => kurbo::Join::Miter,
                    Join::Round => kurbo::Join::Round,
                    Join::Bevel => kurbo::Join::Bevel,
                });
                if stroke_style.scales {
                    draw(path, to_affine(transform), Style::Stroke(stroke), paint);
                } else {
                    draw(&(to_affine(draw_path.transform) * path), to_affine(view), Style::Stroke(stroke), paint);
                }
            }
        }
    }
}

struct Vello {
    gpu: Gpu,
    renderer: vello::Renderer,
    scene: vello::Scene,
    target: wgpu::TextureView,
}

impl Vello {
    fn new(gpu: Gpu) -> Self {
        let options =
            vello::RendererOptions { antialiasing_support: vello::AaSupport::area_only(), ..Default::default() };
        let target = gpu.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        let renderer = vello::Renderer::new(&gpu.device, options).unwrap();
        Self { gpu, renderer, scene: vello::Scene::new(), target: target.create_view(&Default::default()) }
    }
}

impl Contestant for Vello {
    fn draw(&mut self, frame: &Frame) {
        self.scene.reset();
        each_path(frame, |path, transform, style, paint| match style {
            Style::Fill(rule) => self.scene.fill(rule, transform, paint, None, path),
            Style::Stroke(stroke) => self.scene.stroke(&stroke, transform, paint, None, path),
        });
        let [width, height] = SIZE;
        let base_color = color(frame.background);
        let params = vello::RenderParams { base_color, width, height, antialiasing_method: vello::AaConfig::Area };
        self.renderer.render_to_texture(&self.gpu.device, &self.gpu.queue, &self.scene, &self.target, &params).unwrap();
        self.gpu.finish().unwrap();
    }

    fn pixels(&self) -> Vec<u8> {
        read(&self.gpu, self.target.texture())
    }
}

struct VelloCpu {
    context: vello_cpu::RenderContext,
    resources: vello_cpu::Resources,
    target: vello_cpu::Pixmap,
}

impl VelloCpu {
    fn new() -> Self {
        let [width, height] = SIZE.map(|side| side as u16);
        let context = vello_cpu::RenderContext::new(width, height);
        let target = vello_cpu::Pixmap::new(width, height);
        Self { context, resources: vello_cpu::Resources::new(), target }
    }
}

impl Contestant for VelloCpu {
    fn draw(&mut self, frame: &Frame) {
        let context = &mut self.context;
        context.reset();
        context.set_paint(color(frame.background));
        context.fill_rect(&kurbo::Rect::new(0.0, 0.0, SIZE[0].into(), SIZE[1].into()));
        each_path(frame, |path, transform, style, paint| {
            context.set_transform(transform);
            context.set_paint(paint);
            match style {
                Style::Fill(rule) => {
                    context.set_fill_rule(rule);
                    context.fill_path(path);
                }
                Style::Stroke(stroke) => {
                    context.set_stroke(stroke);
                    context.stroke_path(path);
                }
            }
        });
        context.flush();
        context.render(&mut self.target, &mut self.resources);
    }

    fn pixels(&self) -> Vec<u8> {
        self.target.data_as_u8_slice().to_vec()
    }
}
