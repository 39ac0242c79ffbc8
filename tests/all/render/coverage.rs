//! Edges, in each of the ways that they are drawn.

use std::f64::consts::TAU;
use std::sync::Arc;

use inbetween::frame::{Instances, Placement};
use inbetween::shape::Dash;

use super::*;

/// Compares the ink, both kept and volatile, with the reference.
#[track_caller]
fn check(canvas: &mut Canvas, draw_path: &DrawPath, most_mean: f64, most: f64) {
    let shares = reference::coverage(draw_path);
    for draw_path in [draw_path.clone(), volatile(draw_path)] {
        let (mean, worst) =
            reference::errors(&canvas.show(vec![Item::Path(draw_path.clone())]), &shares, draw_path.opacity);
        // Where overlapping edges cross in one pixel, a volatile outline counts both.
        let most = if draw_path.outline.is_volatile() && matches!(draw_path.style, DrawStyle::Stroke(_)) {
            130.0
        } else {
            most
        };
        assert!(
            mean <= most_mean && worst <= most,
            "errors of {mean:.1} on average and {worst:.0} at most: {draw_path:?}"
        );
    }
}

/// A ring with a stem and a bar, one unit high.
fn letter() -> DrawPath {
    fill(svg_path(
        "M.3 .3A.3 .35 0 1 0 .3 1A.3 .35 0 1 0 .3 .3ZM.3 .4A.2 .25 0 1 1 .3 .9A.2 .25 0 1 1 .3 .4Z\
         M.7 0V1H.8V.58H1V.5H.8V0Z",
    ))
}

fn scribble(random: &mut fastrand::Rng, size: f64, segments: usize) -> BezPath {
    let mut point = || ((random.f64() - 0.5) * size, (random.f64() - 0.5) * size);
    let mut path = BezPath::new();
    path.move_to(point());
    for index in 0..segments {
        match index % 3 {
            0 => path.line_to(point()),
            1 => path.quad_to(point(), point()),
            _ => path.curve_to(point(), point(), point()),
        }
    }
    path
}

#[test]
fn a_letter_is_right_at_every_size_and_angle() {
    let mut canvas = Canvas::new();
    for size in [5.0, 7.3, 10.0, 16.0, 27.0, 40.0, 79.0, 100.0, 171.0, 700.0] {
        check(&mut canvas, &placed(letter(), size, 0.0, [20.3, 9.6]), 7.0, 32.0);
        check(&mut canvas, &placed(letter(), size, size, [128.1, 127.7]), 7.0, 48.0);
    }
}

#[test]
fn small_shapes_lose_nothing_to_the_polygons_that_they_are_drawn_with() {
    let mut canvas = Canvas::new();
    for points in 3..9 {
        let corners = (0..points * 2).map(|index| {
            DVec2::from_angle(f64::from(index) * TAU / f64::from(points * 2)) * if index % 2 == 0 { 1.0 } else { 0.4 }
        });
        let data: Vec<_> = corners.map(|corner| format!("{} {}", corner.x, corner.y)).collect();
        check(
            &mut canvas,
            &placed(fill(svg_path(&format!("M{}Z", data.join("L")))), 36.0, 0.3, [99.2, 99.5]),
            5.0,
            32.0,
        );
    }
}

#[test]
fn sides_on_pixel_borders_are_crisp() {
    let mut canvas = Canvas::new();
    for side in [10.0, 37.0, 200.0] {
        check(&mut canvas, &fill(rectangle([8.0, 16.0, 8.0 + side, 16.0 + side])), 1.0, 1.0);
    }
}

#[test]
fn stretched_skewed_and_mirrored_shapes_are_right() {
    let mut canvas = Canvas::new();
    for [a, b, c, d] in
        [[200.0, 0.0, 0.0, 9.0], [30.0, 0.0, 25.0, 30.0], [-90.0, 20.0, 60.0, 90.0], [50.0, 0.0, 99.0, 8.0]]
    {
        let transform = DAffine2::from_cols_array(&[a, b, c, d, 100.2, 90.4]);
        check(&mut canvas, &DrawPath { transform, ..letter() }, 7.0, 48.0);
        check(&mut canvas, &DrawPath { transform, ..stroke(circle(0.5), round_pen(3.0)) }, 8.0, 48.0);
    }
}

#[test]
fn both_fill_rules_hold_for_shapes_that_cross_themselves() {
    let mut canvas = Canvas::new();
    let mut random = fastrand::Rng::with_seed(1);
    for round in 0..16 {
        let style = DrawStyle::Fill([FillRule::NonZero, FillRule::EvenOdd][round % 2]);
        let draw_path = DrawPath { style, ..fill(scribble(&mut random, [50.0, 150.0, 300.0, 900.0][round / 4], 7)) };
        let draw_path = placed(draw_path, 1.0, random.f64() * TAU, [128.0, 128.0]);
        let shares = reference::coverage(&draw_path);
        let (mean, worst) = reference::errors(&canvas.show(vec![Item::Path(draw_path.clone())]), &shares, 1.0);
        assert!(mean < 7.0 && worst < 64.0, "{mean} {worst} {draw_path:?}");
        let (mean, _) = reference::errors(&canvas.show(vec![Item::Path(volatile(&draw_path))]), &shares, 1.0);
        assert!(mean < 10.0, "{mean} {draw_path:?}");
    }
}

#[test]
fn translucent_strokes_blend_once_and_have_no_spikes_or_holes() {
    let mut canvas = Canvas::new();
    let mut random = fastrand::Rng::with_seed(2);
    for (size, width) in [(40.0, 1.0), (40.0, 9.0), (6.0, 30.0), (200.0, 0.5), (200.0, 4.0), (120.0, 40.0)] {
        let draw_path = DrawPath { opacity: 0.5, ..stroke(scribble(&mut random, size, 4), round_pen(width)) };
        check(&mut canvas, &placed(draw_path, 1.0, size, [128.0, 128.0]), 7.0, 40.0);
    }
    check(&mut canvas, &placed(stroke(circle(2.0), round_pen(40.0)), 1.0, 0.0, [99.0, 99.0]), 9.0, 40.0);
}

#[test]
fn a_pen_that_scales_is_stretched_with_its_outline() {
    let draw_path =
        stroke(rectangle([-1.0, -1.0, 1.0, 1.0]), StrokeStyle { scales: true, join: Join::Miter, ..round_pen(0.5) });
    let ring = fill(svg_path("M-1.25 -1.25H1.25V1.25H-1.25ZM-.75 -.75V.75H.75V-.75Z"));
    let mut canvas = Canvas::new();
    for scale in [DVec2::new(20.0, 7.0), DVec2::new(30.0, 90.0)] {
        let transform = DAffine2::from_scale_angle_translation(scale, 0.2, DVec2::splat(128.0));
        let shares = reference::coverage(&DrawPath { transform, ..ring.clone() });
        for draw_path in [draw_path.clone(), volatile(&draw_path)] {
            let (mean, _) =
                reference::errors(&canvas.show(vec![Item::Path(DrawPath { transform, ..draw_path })]), &shares, 1.0);
            assert!(mean < 6.0, "{mean}");
        }
    }
}

#[test]
fn edges_stay_sharp_and_in_place_at_any_zoom() {
    let mut canvas = Canvas::new();
    for radius in [3e3, 5e5, 1e9] {
        // Seen this closely, the corner of a square and the side of a circle are plain.
        let corner = placed(fill(rectangle([-1.0, -1.0, 1.0, 1.0])), radius, 0.0, [100.25 - radius, 60.5 + radius]);
        check(&mut canvas, &corner, 2.0, 4.0);
    }
    let at = DVec2::splat(128.0) - DVec2::from_angle(0.7) * 5e5;
    check(&mut canvas, &placed(fill(circle(1.0)), 5e5, 0.0, at.into()), 8.0, 24.0);
    check(&mut canvas, &placed(stroke(circle(1.0), round_pen(7.0)), 5e5, 0.0, at.into()), 8.0, 24.0);
}

#[test]
fn a_very_long_path_is_rasterized_once_and_not_tessellated() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut path = svg_path("M0 128");
    (1..5000).for_each(|index| path.line_to((f64::from(index) / 20.0, 100.0 + random.f64() * 50.0)));
    let mut canvas = Canvas::new();
    let noise = Item::Path(stroke(path, round_pen(2.0)));
    let drawing = canvas.draw(&frame(vec![noise.clone()]));
    assert_eq!((drawing.tessellated, drawing.rasterized), (0, 1));
    assert_pixel(&canvas.pixels(), [128, 125], [255; 4]);
    assert_pixel(&canvas.pixels(), [128, 90], [0, 0, 0, 255]);
    assert_eq!(canvas.draw(&frame(vec![block([0.0, 0.0, 200.0, 200.0], RED), noise])).rasterized, 0);
}

#[test]
fn a_path_that_crosses_itself_everywhere_is_rasterized() {
    let mut chords = svg_path("M100 0");
    (1..1000).for_each(|index| chords.line_to((kurbo::Vec2::from_angle(f64::from(index) * 2.9) * 100.0).to_point()));
    let mut canvas = Canvas::new();
    let drawing = canvas.draw(&frame(vec![Item::Path(placed(stroke(chords, round_pen(2.0)), 1.0, 0.0, [128.0; 2]))]));
    assert_eq!((drawing.tessellated, drawing.rasterized), (0, 1));
    assert_pixel(&canvas.pixels(), [128, 128], [0, 0, 0, 255]);
    assert_pixel(&canvas.pixels(), [128, 90], [255; 4]);
}

fn dashed(path: BezPath, lengths: &[f64], even: bool, stroke_style: StrokeStyle) -> DrawPath {
    stroke(
        path,
        StrokeStyle { dash: Some(Arc::new(Dash { lengths: lengths.to_vec(), offset: 0.0, even })), ..stroke_style },
    )
}

#[test]
fn dashes_fit_a_closed_shape_evenly() {
    let draw_path = dashed(circle(100.0), &[30.0, 20.0], true, StrokeStyle { cap: Cap::Butt, ..round_pen(8.0) });
    let picture = Canvas::new().show(vec![Item::Path(placed(draw_path, 1.0, 0.0, [128.0, 128.0]))]);
    // 628 pixels take 13 periods.
    for step in 0..130 {
        let at = (DVec2::from_angle((f64::from(step) + 0.5) / 130.0 * TAU) * 100.0 + 128.0).as_uvec2();
        assert_pixel(&picture, at.into(), if step % 10 < 6 { [255; 4] } else { [0, 0, 0, 255] });
    }
}

#[test]
fn dashes_of_no_length_are_dots_and_dashes_too_fine_to_see_are_a_tone() {
    let dots = dashed(svg_path("M20 20H220"), &[0.0, 40.0], false, round_pen(10.0));
    let tone = dashed(svg_path("M20 80H220"), &[1e-9, 3e-9], false, StrokeStyle { cap: Cap::Butt, ..round_pen(10.0) });
    let picture = Canvas::new().show(vec![Item::Path(dots), Item::Path(tone)]);
    for x in [20, 60, 180] {
        assert_pixel(&picture, [x, 22], [255; 4]);
        assert_pixel(&picture, [x + 20, 20], [0, 0, 0, 255]);
    }
    assert_pixel(&picture, [100, 80], [64, 64, 64, 255]);
}

#[test]
fn copies_are_their_inks_scaled_moved_and_faded() {
    let placements = [(40.0, 1.0, 1.0), (150.0, 4.0, 0.5)];
    let draw_paths = placements.map(|(at, scale, opacity): (f32, f32, f32)| {
        let draw_path = DrawPath { opacity, ..stroke(circle(12.0), round_pen(3.0 * f64::from(scale))) };
        Item::Path(placed(draw_path, scale.into(), 0.0, [at.into(); 2]))
    });
    let placements = placements.map(|(at, scale, opacity)| Placement { at: [at; 2].into(), scale, opacity }).to_vec();
    let copies = Instances { draw_paths: vec![stroke(circle(12.0), round_pen(3.0))], placements };
    let picture = Canvas::new().show(vec![Item::Instances(Box::new(copies))]);
    assert_pixel(&picture, [198, 150], [128, 128, 128, 255]);
    assert!(picture == Canvas::new().show(draw_paths.to_vec()));
}
