//! What is kept between frames saves work and never shows.

use inbetween::shape::{GradientGeometry, Mask, Shadow, Spread};

use super::layers::layer;
use super::paints::gradient;
use super::*;

fn random_item(random: &mut fastrand::Rng, depth: u32) -> Item {
    if depth < 2 && random.u32(..4) == 0 {
        let items = (0..3).map(|_| random_item(random, depth + 1)).collect();
        return layer(items, |layer| match random.u32(..6) {
            4 => layer.effects.blend = Some(inbetween::shape::Blend::NAMES[random.usize(..17)].1),
            5 => layer.effects.filter = format!("sepia({}) invert(1)", random.f32()).parse().unwrap(),
            0 => layer.effects.opacity = random.f32(),
            1 => layer.effects.blur = random.f64() * 12.0,
            2 => {
                layer.effects.shadow = Some(Shadow { color: BLUE, blur: random.f64() * 6.0, offset: DVec2::splat(4.0) })
            }
            _ => layer.effects.mask = Some(Mask { content: vec![random_item(random, 2)], luminance: random.bool() }),
        });
    }
    let path = if random.bool() { circle(1.0) } else { rectangle([-1.0, -random.f64(), 1.0, 0.5]) };
    let draw_path = if random.bool() { fill(path) } else { stroke(path, round_pen(random.f64() * 6.0)) };
    let draw_path =
        DrawPath { paint: Paint::Solid(Color::new(random.f32(), random.f32(), random.f32(), 0.7)), ..draw_path };
    let draw_path = placed(draw_path, random.f64() * 60.0, random.f64(), [random.f64() * 256.0, random.f64() * 256.0]);
    Item::Path(if random.u32(..3) == 0 { volatile(&draw_path) } else { draw_path })
}

/// Replaces something in a layer or in its mask.
fn change_within(item: &mut Item, random: &mut fastrand::Rng) {
    if let Item::Layer(layer) = item {
        let items =
            layer.effects.mask.as_mut().filter(|_| random.bool()).map_or(&mut layer.items, |mask| &mut mask.content);
        items[0] = random_item(random, 1);
    }
}

#[test]
fn small_changes_far_apart_and_within_layers_redraw_little() {
    let scene = |x: f64| {
        let backdrop = layer(vec![block([30.0, 30.0, 220.0, 220.0], RED)], |layer| layer.effects.blur = 9.0);
        let faded = vec![block([0.0, 0.0, 256.0, 256.0], BLUE), block([x, 10.0, x + 9.0, 19.0], RED)];
        frame(vec![
            backdrop,
            layer(faded, |layer| layer.effects.opacity = 0.5),
            block([220.0, 200.0 + x, 229.0, 240.0], RED),
        ])
    };
    let mut canvas = Canvas::new();
    let mut whole = Canvas::new();
    canvas.draw(&scene(20.0));
    assert!(canvas.draw(&scene(23.3)).pixels < 600);
    whole.draw(&scene(23.3));
    assert!(canvas.pixels() == whole.pixels());
}

#[test]
fn redrawing_what_changed_gives_exactly_the_picture_of_a_whole_redraw() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut scene = frame((0..25).map(|_| random_item(&mut random, 0)).collect());
    let mut canvas = Canvas::new();
    let mut whole = Canvas::new();
    let mut partial = 0;
    for round in 0..100 {
        let index = random.usize(..scene.items.len());
        match round % 5 {
            4 => scene.items.iter_mut().step_by(3).for_each(|item| change_within(item, &mut random)),
            0 => scene.items.insert(index, random_item(&mut random, 0)),
            1 => drop(scene.items.remove(index)),
            2 => scene.items[index] = random_item(&mut random, 0),
            _ => scene.items.swap(index, index.saturating_sub(1)),
        }
        if round == 40 {
            scene.background = RED.faded(0.3);
        }
        let before = canvas.pixels();
        let rows = canvas.draw(&scene).rows;
        partial += u32::from(rows.len() < 150);
        whole.renderer.forget();
        whole.draw(&scene);
        let after = canvas.pixels();
        assert!(after == whole.pixels(), "round {round}");
        assert!(before.rows().zip(after.rows()).zip(0..).all(|((old, new), y)| rows.contains(&y) || old.eq(new)));
    }
    assert!(partial > 20, "{partial}");
    let mut fresh = Canvas::new();
    fresh.draw(&scene);
    assert!(fresh.pixels() == canvas.pixels());
}

#[test]
fn a_list_long_enough_for_several_threads_is_drawn_like_short_ones() {
    let mut random = fastrand::Rng::with_seed(6);
    let dots = [fill(circle(1.0)), stroke(rectangle([0.0, 0.0, 1.0, 1.0]), round_pen(1.0))];
    let item = |index: usize| {
        let at = [random.f64() * 300.0, random.f64() * 256.0];
        let paint = Paint::Solid(Color::new(random.f32(), random.f32(), 0.5, 0.8));
        let dot = DrawPath { paint, ..placed(dots[index % 2].clone(), 1.0 + index as f64 / 1000.0, 0.4, at) };
        if index.is_multiple_of(499) { random_item(&mut random, 0) } else { Item::Path(dot) }
    };
    let items: Vec<_> = (0..6000).map(item).collect();
    let short_lists = items.chunks(1000).map(|items| layer(items.to_vec(), |_| ())).collect();
    assert!(Canvas::new().show(items) == Canvas::new().show(short_lists));
}

#[test]
fn the_changed_rows_can_be_read_back_alone() {
    let (mut canvas, mut readback) = (Canvas::new(), Readback::new(&GPU, [SIDE; 2]).unwrap());
    canvas.draw(&frame(Vec::new()));
    let rows = canvas.draw(&frame(vec![block([0.0, 100.0, 9.0, 120.0], RED)])).rows;
    readback.request_rows(&canvas.target, rows).unwrap();
    let picture = readback.take_image().unwrap();
    [[0, 100], [8, 119]].into_iter().for_each(|at| assert_pixel(&picture, at, [255, 0, 0, 255]));
    assert_pixel(&picture, [0, 50], [0; 4]);
}

#[test]
fn an_equal_frame_draws_nothing_unless_its_texture_is_another() {
    let scene = || frame((0..9).map(|seed| random_item(&mut fastrand::Rng::with_seed(seed), 0)).collect());
    let mut canvas = Canvas::new();
    assert!(canvas.draw(&scene()).changed);
    assert!(!canvas.draw(&scene()).changed);
    canvas.target = canvas.renderer.target([SIDE; 2]).unwrap();
    assert_eq!(canvas.draw(&scene()).rows, 0..SIDE);
}

#[test]
fn moving_turning_and_fading_tessellate_nothing() {
    let mut canvas = Canvas::new();
    for step in 0..20 {
        let time = f64::from(step) / 20.0;
        let draw_paths = [fill(circle(1.0)), stroke(rectangle([0.0, 0.0, 1.0, 1.0]), round_pen(4.0))];
        let items = [17.0, 27.0, 32.0, 80.0, 128.0].into_iter().flat_map(|size| {
            let draw_path = move |draw_path| placed(draw_path, size, time * 6.0, [100.0 + time * 50.0, 128.0]);
            draw_paths.clone().map(|own| Item::Path(DrawPath { opacity: 1.0 - time as f32, ..draw_path(own) }))
        });
        let drawing = canvas.draw(&frame(items.collect()));
        assert_eq!((drawing.tessellated, drawing.rasterized), (if step == 0 { 10 } else { 0 }, 0), "step {step}");
    }
}

#[test]
fn a_picture_is_the_same_after_the_atlas_has_overflowed() {
    // More distinct small shapes than one frame may keep as sprites.
    let crowd = |seed: u32| {
        let shape = |index: u32| fill(rectangle([0.0, 0.0, 1.0, 1.0 + f64::from(seed * 1000 + index) * 1e-6]));
        let place = |index| Item::Path(placed(shape(index), 70.0, f64::from(index), [f64::from(index * 2), 128.0]));
        (0..120).map(place).collect::<Vec<_>>()
    };
    let mut canvas = Canvas::new();
    let first = canvas.show(crowd(0));
    (1..3).for_each(|seed| drop(canvas.show(crowd(seed))));
    assert!(canvas.draw(&frame(crowd(0))).tessellated > 0);
    assert!(canvas.pixels() == first);
}

#[test]
fn leaving_out_what_opaque_shapes_hide_changes_no_pixel() {
    let mut random = fastrand::Rng::with_seed(7);
    let forms = [circle(1.0), rectangle([-1.0, -0.6, 1.0, 0.6]), svg_path("M-1 -1H1V1H0.4V-0.2H-0.4V1H-1Z")];
    let (mut canvas, mut spared) = (Canvas::new(), 0);
    for round in 0..40 {
        let opaque = |random: &mut fastrand::Rng| {
            let paint = Paint::Solid(Color::from_bytes([random.u8(..), random.u8(..), random.u8(..), 255]));
            let angle = [0.0, std::f64::consts::FRAC_PI_2, random.f64() * 7.0][random.usize(..3)];
            let at = [random.f64() * 256.0, random.f64() * 256.0];
            let shape = DrawPath { paint, ..fill(forms[random.usize(..3)].clone()) };
            Item::Path(placed(shape, 45.0 + random.f64() * 50.0, angle, at))
        };
        let items: Vec<_> =
            (0..24).map(|_| if random.bool() { opaque(&mut random) } else { random_item(&mut random, 0) }).collect();
        // Only a plain colour hides anything.
        let veiled = items.iter().cloned().map(|item| match item {
            Item::Path(path @ DrawPath { paint: Paint::Solid(color), .. }) if color.a == 1.0 => {
                let line = GradientGeometry::Linear { from: DVec2::ZERO, to: DVec2::X };
                Item::Path(DrawPath { paint: gradient(line, &[(0.0, color), (1.0, color)], Spread::Pad), ..path })
            }
            other => other,
        });
        let all = canvas.draw(&frame(veiled.collect())).draws;
        let expected = canvas.pixels();
        canvas.renderer.forget();
        spared += all.saturating_sub(canvas.draw(&frame(items)).draws);
        // A gradient can round an edge's pixel the other way.
        let differing = expected.pixels().zip(canvas.pixels().pixels()).filter(|(a, b)| a != b).count();
        assert!(differing <= 3, "round {round}: {differing}");
        canvas.renderer.forget();
    }
    assert!(spared > 40, "{spared}");
}
