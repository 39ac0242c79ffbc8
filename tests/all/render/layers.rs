//! Opacity, masks, blurs and shadows.

use inbetween::frame::Layer;
use inbetween::shape::{Mask, Shadow};

use super::*;

pub fn layer(items: Vec<Item>, change: impl FnOnce(&mut Layer)) -> Item {
    let mut layer = Layer::of(items);
    change(&mut layer);
    Item::Layer(Box::new(layer))
}

fn overlapping(x: f64, y: f64) -> Vec<Item> {
    vec![block([x, y, x + 8.0, y + 8.0], RED), block([x + 4.0, y, x + 12.0, y + 8.0], BLUE)]
}

#[test]
fn a_layer_fades_as_one_picture_and_layers_nest() {
    let inner = layer(overlapping(0.0, 0.0), |layer| layer.effects.opacity = 0.5);
    let outer = layer(vec![block([0.0, 4.0, 20.0, 8.0], Color::WHITE), inner], |layer| layer.effects.opacity = 0.5);
    let picture = Canvas::new().show(vec![outer]);
    assert_pixel(&picture, [2, 2], [64, 0, 0, 255]);
    assert_pixel(&picture, [6, 2], [0, 0, 64, 255]);
    assert_pixel(&picture, [6, 6], [64, 64, 128, 255]);
}

#[test]
fn a_layer_whose_inks_are_apart_needs_no_texture() {
    let items = vec![block([0.0, 0.0, 8.0, 8.0], RED), block([20.0, 0.0, 28.0, 8.0], BLUE)];
    let mut canvas = Canvas::new();
    assert_eq!(canvas.draw(&frame(vec![layer(items, |layer| layer.effects.opacity = 0.5)])).draws, 1);
    assert_pixel(&canvas.pixels(), [24, 4], [0, 0, 128, 255]);
}

#[test]
fn layers_keep_their_order_when_they_fill_several_sheets() {
    let sheet = |index: u32| {
        let items = vec![block([index.into(), 0.0, 256.0, 256.0], RED); 2];
        let mask = Mask { content: vec![block([0.0, 0.0, 256.0, 256.0], Color::WHITE)], luminance: false };
        [layer(items, |layer| layer.effects.mask = Some(mask)), block([f64::from(index + 1), 0.0, 256.0, 256.0], BLUE)]
    };
    let picture = Canvas::new().show((0..100).step_by(2).flat_map(sheet).collect());
    (0..100).for_each(|x| assert_pixel(&picture, [x, 77], [[255, 0, 0, 255], [0, 0, 255, 255]][x as usize % 2]));
}

#[test]
fn a_mask_counts_opacity_or_brightness() {
    let mut canvas = Canvas::new();
    for (luminance, shown) in [(false, 128), (true, 27)] {
        let mask = Mask { content: vec![block([50.0, 50.0, 100.0, 100.0], RED.faded(0.5))], luminance };
        let picture = canvas
            .show(vec![layer(vec![block([0.0, 0.0, 80.0, 256.0], BLUE)], |layer| layer.effects.mask = Some(mask))]);
        assert_pixel(&picture, [50, 99], [0, 0, shown, 255]);
        [[49, 60], [60, 100], [80, 60]].into_iter().for_each(|at| assert_pixel(&picture, at, [0, 0, 0, 255]));
    }
    let nothing = Mask { content: Vec::new(), luminance: false };
    let picture = canvas.show(vec![layer(overlapping(0.0, 0.0), |layer| layer.effects.mask = Some(nothing))]);
    assert_pixel(&picture, [2, 2], [0, 0, 0, 255]);
}

#[test]
fn a_blur_is_gaussian_at_any_width_and_takes_in_what_is_off_the_picture() {
    let mut canvas = Canvas::new();
    let bell = |x: f64| (-x * x / 2.0).exp() / std::f64::consts::TAU.sqrt();
    for (blur, edge) in [(1.5, 100.0), (3.9, 100.0), (4.1, 101.0), (20.0, 103.0), (20.0, -5.0), (900.0, 100.0)] {
        let half_plane = block([-1e5, -1e5, edge, 1e5], RED);
        let picture = canvas.show(vec![layer(vec![half_plane], |layer| layer.effects.blur = blur)]);
        for x in 0..SIDE {
            let from = ((f64::from(x) + 0.5 - edge) / blur).max(-5.0);
            let tail: f64 = (0..500).map(|step| bell(from + (f64::from(step) + 0.5) / 50.0) / 50.0).sum();
            assert_pixel(&picture, [x, x], [(tail * 255.0).round() as u8, 0, 0, 255]);
        }
    }
}

#[test]
fn a_shadow_lies_under_its_layer_and_is_masked_and_faded_with_it() {
    let picture = Canvas::new().show(vec![layer(vec![block([20.0, 20.0, 120.0, 120.0], RED)], |layer| {
        layer.effects.shadow = Some(Shadow { color: BLUE, blur: 5.0, offset: DVec2::new(50.5, 60.0) });
        layer.effects.mask = Some(Mask { content: vec![block([0.0, 0.0, 256.0, 140.0], RED)], luminance: false });
        layer.effects.opacity = 0.5;
    })]);
    assert_pixel(&picture, [110, 110], [128, 0, 0, 255]);
    assert_pixel(&picture, [140, 130], [0, 0, 128, 255]);
    assert_pixel(&picture, [170, 130], [0, 0, 64, 255]);
    assert_pixel(&picture, [140, 150], [0, 0, 0, 255]);
}
