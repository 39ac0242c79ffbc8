//! Colours, gradients and images.

use std::sync::Arc;

use inbetween::shape::{Bitmap, Gradient, GradientGeometry, Spread};

use super::*;

const LINE: GradientGeometry = GradientGeometry::Linear { from: DVec2::new(50.5, 0.0), to: DVec2::new(150.5, 0.0) };

pub fn gradient(geometry: GradientGeometry, stops: &[(f32, Color)], spread: Spread) -> Paint {
    Paint::Gradient(Arc::new(Gradient { geometry, transform: DAffine2::IDENTITY, stops: stops.to_vec(), spread }))
}

fn flooded(canvas: &mut Canvas, paint: Paint) -> RgbaImage {
    canvas.show(vec![Item::Path(DrawPath { paint, ..fill(rectangle([0.0, 0.0, 256.0, 256.0])) })])
}

fn bitmap(key: u64, pixels: RgbaImage, side: f64) -> Item {
    let draw_path = DrawPath {
        paint: Paint::Image(Arc::new(Bitmap {
            key,
            pixels: inbetween::shape::Pixels::Fixed(Arc::new(pixels)),
            pixelated: false,
        })),
        ..fill(rectangle([0.0, 0.0, 1.0, 1.0]))
    };
    Item::Path(DrawPath { transform: DAffine2::from_cols_array(&[side, 0.0, 0.0, -side, 0.0, side]), ..draw_path })
}

#[test]
fn translucent_colours_blend_in_srgb_and_come_back_with_straight_alpha() {
    let items = vec![block([0.0, 0.0, 20.0, 20.0], RED.faded(0.5)), block([10.0, 0.0, 30.0, 20.0], BLUE.faded(0.5))];
    let clear = Frame { background: Color::TRANSPARENT, ..frame(items) };
    let picture = inbetween::render::still(&GPU, &clear, [SIDE; 2]).unwrap();
    assert_pixel(&picture, [5, 5], [255, 0, 0, 128]);
    assert_pixel(&picture, [15, 5], [85, 0, 170, 191]);
    assert_pixel(&picture, [50, 5], [0; 4]);
}

#[test]
fn a_linear_gradient_pads_reflects_and_repeats() {
    let mut canvas = Canvas::new();
    for (spread, before, after) in [(Spread::Pad, 0, 255), (Spread::Reflect, 64, 191), (Spread::Repeat, 191, 64)] {
        let picture = flooded(&mut canvas, gradient(LINE, &[(0.0, RED), (1.0, BLUE)], spread));
        for (x, blue) in [(25, before), (100, 128), (175, after)] {
            assert_pixel(&picture, [x, 200], [255 - blue, 0, blue, 255]);
        }
    }
}

#[test]
fn stops_may_be_uneven_hard_and_translucent() {
    let stops = [(0.2, RED), (0.305, RED), (0.305, BLUE), (0.5, BLUE), (0.9, RED.faded(0.0))];
    let picture = flooded(&mut Canvas::new(), gradient(LINE, &stops, Spread::Pad));
    for (x, [red, blue]) in [(10, [255, 0]), (80, [255, 0]), (81, [0, 255]), (120, [64, 64]), (200, [0, 0])] {
        assert_pixel(&picture, [x, 9], [red, 0, blue, 255]);
    }
}

#[test]
fn a_radial_gradient_runs_from_its_focus_to_its_circle() {
    let focus = DVec2::new(68.5, 128.5);
    let center = DVec2::splat(128.5);
    let geometry = GradientGeometry::Radial { focus, focal_radius: 0.0, center, radius: 100.0 };
    let picture = flooded(&mut Canvas::new(), gradient(geometry, &[(0.0, RED), (1.0, BLUE)], Spread::Pad));
    for (at, blue) in [([68, 128], 0), ([48, 128], 128), ([148, 128], 128), ([98, 178], 128), ([250, 250], 255)] {
        assert_pixel(&picture, at, [255 - blue, 0, blue, 255]);
    }
}

#[test]
fn a_gradient_moves_with_its_outline_however_that_is_drawn() {
    let paint = gradient(LINE, &[(0.0, RED), (1.0, BLUE)], Spread::Pad);
    let draw_path = DrawPath { paint, ..fill(rectangle([0.0, -50.0, 200.0, 50.0])) };
    let mut canvas = Canvas::new();
    for (draw_path, scale) in [(draw_path.clone(), 0.2), (draw_path.clone(), 1.0), (volatile(&draw_path), 1.0)] {
        let turned = placed(draw_path, scale, std::f64::consts::FRAC_PI_2, [128.0, 120.5 - 75.5 * scale]);
        assert_pixel(&canvas.show(vec![Item::Path(turned)]), [128, 120], [191, 0, 64, 255]);
    }
}

#[test]
fn a_gradient_with_no_extent_is_its_last_colour() {
    let point = GradientGeometry::Linear { from: DVec2::ONE, to: DVec2::ONE };
    let picture = flooded(&mut Canvas::new(), gradient(point, &[(0.0, RED), (1.0, BLUE)], Spread::Repeat));
    assert_pixel(&picture, [9, 9], [0, 0, 255, 255]);
}

#[test]
fn an_image_is_upright_and_takes_no_colour_from_its_clear_pixels() {
    let pixels = [[255, 0, 0, 255], [0, 255, 0, 0], [0, 0, 255, 255], [0, 0, 255, 255]].concat();
    let picture = Canvas::new().show(vec![bitmap(1, RgbaImage::from_raw(2, 2, pixels).unwrap(), 200.0)]);
    assert_pixel(&picture, [10, 10], [255, 0, 0, 255]);
    assert_pixel(&picture, [100, 10], [127, 0, 0, 255]);
    assert_pixel(&picture, [10, 190], [0, 0, 255, 255]);
}

#[test]
fn a_reduced_image_is_averaged() {
    let stripes = RgbaImage::from_fn(512, 300, |x, _| [if x % 2 == 0 { 255 } else { 0 }, 0, 0, 255].into());
    let picture = Canvas::new().show(vec![bitmap(2, stripes, 37.0)]);
    (1..36).for_each(|x| assert_pixel(&picture, [x, 20], [128, 0, 0, 255]));
}

#[test]
fn an_image_wider_than_any_texture_is_drawn() {
    let wide = RgbaImage::from_pixel(GPU.largest_picture() + 1, 1, [0, 0, 255, 255].into());
    assert_pixel(&Canvas::new().show(vec![bitmap(3, wide, 100.0)]), [50, 50], [0, 0, 255, 255]);
}
