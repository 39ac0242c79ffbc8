use kurbo::{ParamCurve, ParamCurveNearest, Shape};

use super::*;
use crate::shape::{Art, Cap, Join, Paint, StrokeStyle, TextStyle, code, primitive, tex, text, to_affine};
use crate::timing::Color;

fn filled(art: &Art) -> Vec<Piece> {
    art.pieces.iter().map(|piece| Piece { fill: Some(Paint::Solid(Color::WHITE)), ..piece.clone() }).collect()
}

fn path(data: &str) -> Vec<Piece> {
    filled(&primitive::path(data).unwrap())
}

fn stroked(data: &str) -> Vec<Piece> {
    let stroke_style =
        StrokeStyle { width: 0.1, scales: false, cap: Cap::Round, join: Join::Miter, miter_limit: 4.0, dash: None };
    vec![Piece { fill: None, stroke: Some((Paint::Solid(Color::WHITE), stroke_style)), ..path(data).remove(0) }]
}

fn letters(source: &str) -> Vec<Piece> {
    filled(&text(source, &TextStyle::default()).art)
}

fn plan_of(from: Vec<Piece>, to: Vec<Piece>, style: MorphStyle, map: &[(String, String)]) -> MorphPlan {
    MorphPlan::new(Art::new(from), Art::new(to), style, map)
}

fn moment(plan: &MorphPlan, p: f64) -> Vec<(Piece, f32)> {
    let mut seen = Vec::new();
    plan.at(p, ColorSpace::Srgb, None, &mut |event| {
        if let MorphEvent::Piece { piece, opacity, .. } = event {
            seen.push((Piece { transform: plan.turn(p) * piece.transform, ..piece.clone() }, opacity));
        }
    });
    seen
}

fn placed(piece: &Piece) -> kurbo::BezPath {
    to_affine(piece.transform) * piece.outline.path()
}

fn halfway(from: Vec<Piece>, to: Vec<Piece>) -> Vec<kurbo::BezPath> {
    moment(&plan_of(from, to, MorphStyle::Auto, &[]), 0.5).iter().map(|(piece, _)| placed(piece)).collect()
}

#[test]
fn neither_start_point_nor_winding_twists_a_shape() {
    for other in ["M0 0 V2 H4 V0 Z", "M4 2 H0 V0 H4 Z", "M2 0 H4 V2 H0 V0 Z"] {
        let [middle] = &halfway(path("M0 0 H2 V2 H0 Z"), path(other))[..] else { panic!("one outline") };
        assert!((middle.area() - 6.0).abs() < 1e-6, "{other}: {}", middle.to_svg());
    }
}

#[test]
fn holes_stay_open() {
    let ring = path("M0 0 H6 V6 H0 Z M2 2 V4 H4 V2 Z");
    let mut even_odd = path("M3 3 m-2 0 h4 v2 h-4 Z M0 0 H6 V6 H0 Z");
    even_odd[0].rule = crate::shape::FillRule::EvenOdd;
    let [middle] = &halfway(ring, even_odd)[..] else { panic!("one outline") };
    assert_eq!((middle.winding((3.0, 3.5).into()), middle.winding((0.5, 0.5).into())), (0, 1));
}

#[test]
fn open_paths_go_start_to_start_and_stay_open() {
    let [middle] = &halfway(stroked("M0 0 H4"), stroked("M6 2 L0 2"))[..] else { panic!("one outline") };
    assert_eq!(middle.to_svg(), "M3,1 L2,1");
}

#[test]
fn a_graph_becomes_another_by_moving_vertically() {
    let [middle] = &halfway(stroked("M0 0 L1 8 L4 8"), stroked("M0 0 L3 0 L4 2"))[..] else { panic!("one outline") };
    assert_eq!(middle.to_svg(), "M0,0 L1,4 L3,4 L4,5");
}

#[test]
fn pieces_take_the_nearest_partner() {
    let row = |xs: [f64; 3]| xs.iter().flat_map(|x| path(&format!("M{x} 0 h1 v1 Z"))).collect();
    let lefts: Vec<f64> =
        halfway(row([0.0, 4.0, 8.0]), row([8.0, 0.0, 4.0])).iter().map(|path| path.bounding_box().x0).collect();
    assert!([0.0, 4.0, 8.0].iter().all(|x| lefts.contains(x)), "{lefts:?}");
}

#[test]
fn any_morph_leaves_one_picture_and_reaches_the_other_without_a_jump() {
    let star = filled(&primitive::star(5, 1.0, 0.4));
    let pictures =
        [letters("B8i"), letters("%"), star, filled(&primitive::ellipse(DVec2::ONE)), stroked("M0 0 Q1 2 3 0 L4 4")];
    let is_on = |shown: &[kurbo::BezPath], others: &[kurbo::BezPath]| {
        let long = shown.iter().flat_map(|path| path.subpaths()).filter(|contour| contour.perimeter(0.01) > 1e-3);
        let mut points = long.flat_map(|contour| contour.path_segments(0.0)).map(|segment| segment.eval(0.4));
        points.all(|point| {
            others.iter().flat_map(|path| path.segments()).any(|on| on.nearest(point, 1e-6).distance_sq < 1e-8)
        })
    };
    for (from, to) in pictures.iter().flat_map(|from| pictures.iter().map(move |to| (from, to))) {
        let plan = plan_of(from.clone(), to.clone(), MorphStyle::Auto, &[]);
        for (p, end) in [(1e-7, from), (1.0 - 1e-7, to)] {
            let near: Vec<_> =
                moment(&plan, p).iter().filter(|seen| seen.1 > 0.01).map(|(piece, _)| placed(piece)).collect();
            let end: Vec<_> = end.iter().map(placed).collect();
            assert!(is_on(&near, &end) && is_on(&end, &near), "at {p}: {}", near[0].to_svg());
        }
    }
}

#[test]
fn degenerate_pictures_morph_to_finite_ones() {
    let huge = filled(&primitive::rect(DVec2::new(1e308, 1e-300), 0.0));
    let pictures =
        [Vec::new(), path("M1 1"), path("M1 1 L1 1 Z"), filled(&primitive::ellipse(DVec2::ZERO)), huge, letters("aB")];
    for style in [MorphStyle::Auto, MorphStyle::Flip, MorphStyle::Match] {
        for (from, to) in pictures.iter().flat_map(|from| pictures.iter().map(move |to| (from, to))) {
            let plan = plan_of(from.clone(), to.clone(), style, &[]);
            let seen = [-0.2, 0.3, 1.2].into_iter().flat_map(|p| moment(&plan, p));
            assert!(
                seen.into_iter()
                    .all(|(piece, opacity)| piece.outline.path().is_finite() && (0.0..=1.0).contains(&opacity))
            );
        }
    }
}

#[test]
fn matched_glyphs_keep_their_outlines_pass_each_other_and_stand_still_if_they_can() {
    let formula = |source: &str| filled(&tex(source).unwrap().art);
    let from = formula("1+2=c");
    let seen = moment(&plan_of(from.clone(), formula("2+1=c"), MorphStyle::Match, &[]), 0.5);
    let rise = |index: usize| {
        let (piece, opacity) = seen.iter().find(|(piece, _)| piece.outline == from[index].outline).unwrap();
        assert_eq!(*opacity, 1.0);
        piece.transform.translation.y - from[index].transform.translation.y
    };
    assert!(seen.len() == 5 && rise(0) > 0.3 && rise(2) < -0.3 && rise(1).abs() + rise(4).abs() < 1e-3);
}

#[test]
fn the_map_overrides_and_words_of_code_match_whole() {
    let solid = |plan: MorphPlan| moment(&plan, 0.5).iter().filter(|(_, opacity)| *opacity == 1.0).count();
    let from = filled(&tex(r"\alpha+x").unwrap().art);
    let to = filled(&tex("z-y").unwrap().art);
    assert_eq!(solid(plan_of(from.clone(), to.clone(), MorphStyle::Match, &[])), 0);
    assert_eq!(solid(plan_of(from, to, MorphStyle::Match, &[(r"\alpha".into(), "y".into())])), 1);
    let listing = |source: &str| filled(&code(source, "text", false).unwrap().art);
    assert_eq!(solid(plan_of(listing("sum = act"), listing("cat + sum"), MorphStyle::Match, &[])), 3);
}

#[test]
fn a_flip_is_edge_on_halfway() {
    let plan = plan_of(path("M0 0 H2 V2 H0 Z"), path("M4 0 H6 V2 Z"), MorphStyle::Flip, &[]);
    let edge = placed(&moment(&plan, 0.5)[0].0).bounding_box();
    assert!(edge.width() < 1e-9 && (edge.x0 - 3.0).abs() < 1e-9 && edge.height() == 2.0);
}

#[test]
fn a_missing_paint_fades_without_darkening() {
    let red = Paint::Solid(Color::new(1.0, 0.0, 0.0, 1.0));
    assert_eq!(
        mix_paint(Some(&red), None, 0.75, ColorSpace::Srgb),
        Some(Paint::Solid(Color::new(1.0, 0.0, 0.0, 0.25)))
    );
    assert_eq!(mix_paint(Some(&red), None, 1.0, ColorSpace::Srgb), None);
}

#[test]
fn an_arrows_head_keeps_its_shape_as_it_turns() {
    let arrow = |to| crate::shape::arrow::Arrow {
        spine: primitive::way(DVec2::ZERO, to, 0.0),
        heads: [None, Some(0.2)],
        weight: 1.0,
    };
    let head = |to: DVec2| filled(&arrow(to).art(0.03)).split_off(1);
    let [(middle, _)] = &moment(&plan_of(head(DVec2::X), head(DVec2::Y), MorphStyle::Auto, &[]), 0.5)[..] else {
        panic!("one piece")
    };
    assert_eq!(middle.outline, head(DVec2::X)[0].outline);
    assert!((middle.transform.matrix2.x_axis.to_angle() - PI / 4.0).abs() < 1e-9);
}

#[test]
fn unlike_letters_do_not_cross_themselves_on_the_way() {
    for (from, to) in [("C", "W"), ("S", "M"), ("E", "Z"), ("G", "N")] {
        let [middle] = &halfway(letters(from), letters(to))[..] else { panic!("one outline") };
        let area = middle.bounding_box();
        let share = |step: u32| f64::from(step % 80) / 80.0;
        let point = |step: u32| (area.x0 + area.width() * share(step), area.y0 + area.height() * share(step / 80));
        let inside_out = (0..6400).filter(|&step| middle.winding(point(step).into()) < 0).count();
        assert_eq!(inside_out, 0, "{from} to {to}");
    }
}

/// The most pieces that fade at once in a match.
fn fading(from: &str, to: &str, map: &[(&str, &str)]) -> usize {
    let map: Vec<_> = map.iter().map(|&(old, new)| (old.to_owned(), new.to_owned())).collect();
    let plan = plan_of(letters(from), letters(to), MorphStyle::Match, &map);
    let fading = |p| moment(&plan, p).iter().filter(|(_, opacity)| *opacity < 1.0).count();
    (1..10).map(|tenth| fading(f64::from(tenth) / 10.0)).max().unwrap()
}

#[test]
fn the_longer_target_of_a_map_has_the_glyphs_that_two_want() {
    assert_eq!(fading("ck+→", "xr+r", &[("ck", "xr"), ("→", "r")]), 0);
    assert_eq!(fading("a+b", "x+x", &[("a", "x"), ("b", "x")]), 0);
    assert_eq!(fading("ab+a", "ab+x", &[("ab", "absent"), ("+a", "+x")]), 0);
}

#[test]
fn what_is_mapped_to_nothing_fades_and_is_not_matched() {
    assert_eq!(fading("2r", "r2", &[]), 0);
    assert!(fading("2r", "r2", &[("2", "")]) > 0);
}
