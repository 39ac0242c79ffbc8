//! Bad numbers, and more than the device can take.

use std::sync::Arc;

use inbetween::shape::Dash;
use inbetween::shape::Shadow;

use super::layers::layer;
use super::*;

#[test]
fn no_number_makes_the_renderer_fail() {
    const NUMBERS: [f64; 14] =
        [0.0, 1.0, -1.0, 0.5, 30.0, 200.0, 1e-4, 1e-12, 1e-300, 1e6, -1e20, 1e300, f64::INFINITY, f64::NAN];
    let mut random = fastrand::Rng::with_seed(5);
    let mut canvas = Canvas::new();
    for _ in 0..1500 {
        let is_wild = |random: &mut fastrand::Rng| random.u32(..6) == 0;
        let choices: Vec<_> = (0..32)
            .map(|_| NUMBERS[if is_wild(&mut random) { random.usize(..14) } else { random.usize(..6) }])
            .collect();
        let mut numbers = choices.into_iter();
        let mut number = || numbers.next().unwrap();
        let mut path = BezPath::new();
        path.move_to((number(), number()));
        path.curve_to((number(), number()), (number(), number()), (number(), number()));
        path.line_to((number(), number()));
        if random.bool() {
            path.close_path();
        }
        let dash = Dash { lengths: vec![number(), number()], offset: number(), even: random.bool() };
        let dash = (random.u32(..4) == 0).then(|| Arc::new(dash));
        let join = [Join::Miter, Join::Round][random.usize(..2)];
        let stroke_style =
            StrokeStyle { scales: random.bool(), miter_limit: number() as f32, dash, join, ..round_pen(number()) };
        let draw_path = if random.bool() { fill(path) } else { stroke(path, stroke_style) };
        let transform = DAffine2::from_cols_array(&std::array::from_fn(|_| number()));
        let mut item = Item::Path(DrawPath { transform, opacity: number() as f32, ..draw_path });
        if random.u32(..4) == 0 {
            let shadow = Shadow { color: RED, blur: number(), offset: DVec2::new(number(), number()) };
            item = layer(vec![item], |layer| {
                (layer.effects.blur, layer.effects.shadow, layer.effects.opacity) =
                    (number(), Some(shadow), number() as f32)
            });
        }
        canvas.draw(&frame(vec![item, block([0.0, 0.0, 9.0, 9.0], BLUE)]));
    }
    assert_pixel(&canvas.pixels(), [4, 4], [0, 0, 255, 255]);
}

#[test]
fn a_picture_must_have_pixels_and_fit_the_device() {
    let renderer = Canvas::new().renderer;
    assert!(renderer.target([GPU.largest_picture() + 1, 1]).unwrap_err().message.contains("limit"));
    assert!(renderer.target([0, 9]).unwrap_err().message.contains("no pixels"));
}

#[test]
fn layers_nest_deeply_but_shadows_within_shadows_meet_a_limit() {
    let nest = |depth: u32, change: fn(&mut inbetween::frame::Layer)| {
        let square = block([0.0, 0.0, 9.0, 9.0], RED);
        frame(vec![(0..depth).fold(square.clone(), |inner, _| layer(vec![square.clone(), inner], change))])
    };
    let mut canvas = Canvas::new();
    let shadows = nest(60, |layer| layer.effects.shadow = Some(Shadow { color: BLUE, blur: 1.0, offset: DVec2::ZERO }));
    assert!(canvas.renderer.draw(&shadows, &canvas.target).unwrap_err().message.contains("limit"));
    canvas.draw(&nest(200, |layer| layer.effects.opacity = 0.99));
    assert_pixel(&canvas.pixels(), [4, 4], [252, 0, 0, 255]);
}

#[test]
fn a_texture_that_cannot_be_drawn_into_is_an_error() {
    let mut canvas = Canvas::new();
    canvas.target.destroy();
    assert!(canvas.renderer.draw(&frame(Vec::new()), &canvas.target).unwrap_err().message.contains("GPU"));
}

#[test]
fn a_lost_device_is_an_error() {
    let gpu = Gpu::headless().unwrap();
    gpu.device.destroy();
    assert!(inbetween::render::still(&gpu, &frame(vec![block([0.0, 0.0, 9.0, 9.0], RED)]), [9, 9]).is_err());
    assert!(gpu.finish().unwrap_err().message.contains("lost"));
    assert!(gpu.is_lost());
}
