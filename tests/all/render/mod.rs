//! The renderer, through hand-made frames whose scene units are the picture's pixels.

mod coverage;
mod history;
mod layers;
mod limits;
mod paints;
mod reference;

use std::sync::LazyLock;

use glam::{DAffine2, DVec2};
use image::RgbaImage;
use inbetween::frame::{DrawPath, FRAME_HEIGHT, Frame, Item};
use inbetween::render::{Drawing, Gpu, Readback, Renderer};
use inbetween::shape::{Cap, DrawStyle, FillRule, Join, Outline, Paint, StrokeStyle};
use inbetween::timing::Color;
use kurbo::{BezPath, Rect, Shape};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

const SIDE: u32 = 256;
const BLACK: Color = Color::new(0.0, 0.0, 0.0, 1.0);
const RED: Color = Color::new(1.0, 0.0, 0.0, 1.0);
const BLUE: Color = Color::new(0.0, 0.0, 1.0, 1.0);

/// A renderer and its texture.
struct Canvas {
    renderer: Renderer,
    target: wgpu::Texture,
}

impl Canvas {
    fn new() -> Self {
        let renderer = Renderer::new(&GPU.device, &GPU.queue);
        Self { target: renderer.target([SIDE; 2]).unwrap(), renderer }
    }

    fn draw(&mut self, frame: &Frame) -> Drawing {
        self.renderer.draw(frame, &self.target).unwrap()
    }

    fn pixels(&self) -> RgbaImage {
        let mut readback = Readback::new(&GPU, [SIDE; 2]).unwrap();
        readback.request(&self.target).unwrap();
        readback.take_image().unwrap()
    }

    /// The items on black.
    fn show(&mut self, items: Vec<Item>) -> RgbaImage {
        self.draw(&frame(items));
        self.pixels()
    }
}

/// A black frame with the origin at its top left.
fn frame(items: Vec<Item>) -> Frame {
    let unit = FRAME_HEIGHT / f64::from(SIDE);
    let corner = DVec2::new(-FRAME_HEIGHT, FRAME_HEIGHT) / 2.0;
    let camera = DAffine2::from_scale_angle_translation(DVec2::new(unit, -unit), 0.0, corner);
    Frame { background: BLACK, camera, items }
}

/// A white fill.
fn fill(path: BezPath) -> DrawPath {
    let style = DrawStyle::Fill(FillRule::NonZero);
    let paint = Paint::Solid(Color::WHITE);
    DrawPath { outline: Outline::new(path), transform: DAffine2::IDENTITY, style, paint, opacity: 1.0, owner: 0 }
}

fn round_pen(width: f64) -> StrokeStyle {
    StrokeStyle { width, scales: false, cap: Cap::Round, join: Join::Round, miter_limit: 4.0, dash: None }
}

fn stroke(path: BezPath, stroke_style: StrokeStyle) -> DrawPath {
    DrawPath { style: DrawStyle::Stroke(stroke_style), ..fill(path) }
}

fn block(sides: [f64; 4], color: Color) -> Item {
    Item::Path(DrawPath { paint: Paint::Solid(color), ..fill(rectangle(sides)) })
}

fn rectangle([left, top, right, bottom]: [f64; 4]) -> BezPath {
    Rect::new(left, top, right, bottom).to_path(0.0)
}

fn circle(radius: f64) -> BezPath {
    kurbo::Circle::new((0.0, 0.0), radius).to_path(radius * 1e-9)
}

fn svg_path(data: &str) -> BezPath {
    BezPath::from_svg(data).unwrap()
}

/// The same ink, not to be kept between frames.
fn volatile(draw_path: &DrawPath) -> DrawPath {
    DrawPath { outline: Outline::volatile(draw_path.outline.path().clone()), ..draw_path.clone() }
}

fn placed(draw_path: DrawPath, scale: f64, angle: f64, at: [f64; 2]) -> DrawPath {
    DrawPath { transform: DAffine2::from_scale_angle_translation(DVec2::splat(scale), angle, at.into()), ..draw_path }
}

#[track_caller]
fn assert_pixel(picture: &RgbaImage, [x, y]: [u32; 2], expected: [u8; 4]) {
    let found = picture.get_pixel(x, y).0;
    let is_near = found.iter().zip(expected).all(|(found, expected)| found.abs_diff(expected) <= 3);
    assert!(is_near, "pixel {x}, {y} is {found:?}, not {expected:?}");
}
