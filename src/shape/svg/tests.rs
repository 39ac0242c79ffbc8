use std::io::Write;

use glam::DAffine2;

use super::*;
use crate::shape::Paint;

fn document(body: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100">{body}</svg>"#)
}

fn drawing(body: &str) -> Result<Drawn> {
    read("a.svg".as_ref(), document(body).into_bytes())
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn the_viewport_is_one_unit_high_with_y_up() {
    let art = drawing(r#"<rect width="50" height="25" fill="red" fill-opacity="0.5"/>"#).unwrap().art;
    assert_eq!(art.frame, Rect::new(-1.0, -0.5, 1.0, 0.5));
    assert_eq!(art.pieces[0].bounds_under(DAffine2::IDENTITY), Some(Rect::new(-1.0, 0.25, -0.5, 0.5)));
    assert!(matches!(art.pieces[0].fill, Some(Paint::Solid(color)) if color.to_bytes() == [255, 0, 0, 128]));
    assert!(art.layers.is_empty(), "nothing sticks out, so nothing is clipped");
    assert_eq!(drawing(r#"<circle r="9"/>"#).unwrap().art.layers.len(), 1);
}

#[test]
fn groups_give_ids_and_nested_layers() {
    let dot = r#"<circle cx="50" cy="50" r="9"/>"#;
    let body = format!(
        r#"<clipPath id="c">{dot}</clipPath>{dot}
        <g id="pair" opacity="0.5">{dot}<g id="one" clip-path="url(#c)">{dot}</g><g opacity="0.1"/></g>"#
    );
    let art = drawing(&body).unwrap().art;
    assert_eq!(art.ids, [("one".into(), 2..3), ("pair".into(), 1..3)]);
    let layers: Vec<_> = art
        .layers
        .iter()
        .map(|layer| (layer.pieces.clone(), layer.effects.opacity, layer.effects.mask.is_some()))
        .collect();
    assert_eq!(layers, [(1..3, 0.5, false), (2..3, 1.0, true)]);
}

#[test]
fn text_is_set_in_the_bundled_fonts() {
    let width = |weight: u32| {
        let drawn =
            drawing(&format!(r#"<text x="9" y="50" font-size="20" font-weight="{weight}">Hello</text>"#)).unwrap();
        assert_eq!(drawn.warnings, []);
        crate::shape::Art::new(drawn.art.pieces.clone()).frame.width()
    };
    assert!(width(400) > 0.4 && width(900) > width(400));
}

#[test]
fn what_is_not_drawn_is_named_and_no_other_file_is_read() {
    let folder = tempfile::tempdir().unwrap();
    let linked = folder.path().join("linked.png");
    image::RgbaImage::new(2, 2).save(&linked).unwrap();
    let body = format!(
        r#"<rect width="9" height="9"/><image href="{}" width="9" height="9"/>
           <image href="data:image/png;base64,iVBORw0KGgoAAAAN" width="9" height="9"/>
           <foreignObject width="9" height="9"><img xmlns="http://www.w3.org/1999/xhtml" src="a.png"/></foreignObject>"#,
        linked.display()
    );
    let drawn = drawing(&body).unwrap();
    assert_eq!(drawn.art.pieces.len(), 1);
    for name in ["linked.png", "an embedded image is left out", "`<img>`"] {
        assert!(drawn.warnings.iter().any(|warning| warning.message.contains(name)), "{name}");
    }
}

#[test]
fn blurs_shadows_and_patterns_are_drawn() {
    let drawn = drawing(
        r#"<filter id="b"><feGaussianBlur stdDeviation="2"/></filter>
        <pattern id="p" width="10" height="10" patternUnits="userSpaceOnUse"><circle cx="5" cy="5" r="2"/></pattern>
        <rect x="50" y="30" width="20" height="20" filter="url(#b) drop-shadow(0 5px 1px red)"/>
        <rect width="30" height="15" fill="url(#p)"/>"#,
    );
    let Drawn { art, warnings } = drawn.unwrap();
    assert_eq!(warnings, []);
    assert_eq!((art.layers[0].effects.shadow.unwrap().offset.y, art.layers[1].effects.blur), (-0.05, 0.02));
    assert_eq!(art.layers[2].pieces, 1..7, "three tiles by two");
}

#[test]
fn compressed_files_are_read_within_the_limit() {
    let read = |text: &str| read("a.svgz".as_ref(), gzip(text));
    assert_eq!(read(&document(r#"<rect width="9" height="9"/>"#)).unwrap().art.pieces.len(), 1);
    let mut endless = flate2::read::GzDecoder::new(std::io::Cursor::new(gzip(&" ".repeat(2 << 20))));
    assert!(read_within(&mut endless, 1).unwrap_err().contains("limit"));
}

#[test]
fn broken_and_deep_files_are_refused() {
    let whole = document("\n<g><rect width='9' height='9'/></g>");
    assert!((0..whole.len()).all(|end| read("a.svg".as_ref(), whole[..end].into()).is_err()));
    assert_eq!(drawing("\n\n<g></rect>").unwrap_err().place.unwrap().line, 3);
    for depth in [300, 200_000] {
        let nested = "<g>".repeat(depth) + &"</g>".repeat(depth);
        assert!(drawing(&nested).unwrap_err().message.contains("limit"));
    }
}

fn fills(drawn: &Drawn) -> Vec<String> {
    let name = |piece: &crate::shape::Piece| match &piece.fill {
        Some(Paint::Solid(color)) => color.to_string(),
        Some(Paint::Image(_)) => "picture".to_owned(),
        _ => "none".to_owned(),
    };
    assert_eq!(drawn.warnings, []);
    drawn.art.pieces.iter().map(name).collect()
}

#[test]
fn style_sheets_apply_as_in_a_browser_on_a_light_page() {
    let red_by = |sheet: &str, attributes: &str| {
        let body = format!(
            r#"<style>{sheet}</style><g class="a"><desc/><rect id="x-end" width="9" height="9" {attributes}/></g>"#
        );
        assert_eq!(fills(&drawing(&body).unwrap()), ["#ff0000ff"], "{sheet} {attributes}");
    };
    red_by(":root { --a: red; --b: var(--a) } rect { fill: var(--b) }", "");
    red_by(".a { --a: var(--a) } rect { fill: var(--a, var(--none, red)) }", "");
    red_by("g { fill: red } rect { fill: var(--none) }", r#"fill="blue""#);
    red_by("rect { fill: red; fill: nonsense(1); /* fill: blue; */ }", "");
    red_by("rect { fill: red !important }", r#"style="fill: blue""#);
    red_by("#x-end { fill: red } rect, .a > rect { fill: blue }", "");
    red_by("[id$='-end']:not(.b):nth-child(2), a:hover { fill: red } rect:hover { fill: blue }", "");
    red_by("@import url(a.css); @media screen { rect { fill: red } } @media print { rect { fill: blue } }", "");
    red_by("rect { fill: red } @media (prefers-color-scheme: dark) { rect { fill: blue } }", "");
    red_by("@keyframes a { from { fill: blue } } rect { fill: color-mix(in srgb, red, red) }", "");
    red_by("rect, g:has(a) { fill: red } @media (min-width: 5000px) { rect { fill: blue } }", "");
    red_by("g { fill: red; fill-opacity: 0.5 } rect { fill-opacity: initial; fill-opacity: NaN }", r#"fill="bogus""#);
    red_by("svg { color-scheme: dark }", r#"fill="light-dark(blue, red)""#);
    red_by("", r#"fill="red" filter="url(#none)""#);
    let moved =
        drawing(r#"<rect width="9" height="9" style="transform: translateX(100px) rotate(0.25turn); height: 20px"/>"#);
    let bounds = moved.unwrap().art.pieces[0].bounds_under(DAffine2::IDENTITY).unwrap();
    assert!((bounds.x0 + 0.2).abs() < 1e-6 && bounds.x1.abs() < 1e-6, "{bounds:?}");
}

fn label(attributes: &str, html: &str) -> String {
    format!(r#"<foreignObject {attributes}><div xmlns="http://www.w3.org/1999/xhtml" {html}</div></foreignObject>"#)
}

fn ink(body: &str) -> Rect {
    let art = Art::new(drawing(body).unwrap().art.pieces.clone());
    kurbo::Affine::new([100.0, 0.0, 0.0, -100.0, 100.0, 50.0]).transform_rect_bbox(art.frame)
}

#[test]
fn an_html_label_is_centred_wrapped_and_drawn_in_place_of_its_fallback() {
    let centred = |words: &str| {
        let flex =
            "display: flex; align-items: unsafe center; justify-content: unsafe center; width: 60px; height: 1px";
        let html = format!(
            r#"style="{flex}; padding-top: 40px; margin-left: 100px"><div style="font-size: 0; text-align: center">
               <div style="display: inline-block; font-size: 12px; color: red">{words}</div></div>"#
        );
        let needs_html = r#"requiredFeatures="http://www.w3.org/TR/SVG11/feature#Extensibility""#;
        let label = label(&format!(r#"width="100%" height="100%" style="overflow: visible" {needs_html}"#), &html);
        format!(
            r#"<switch>{label}<text y="9">cut...</text></switch><switch><g {needs_html}/><text y="9">No HTML</text></switch>"#
        )
    };
    for (words, lines) in [("HOH", 1.0), ("HOH HOH HOH", 2.0), ("H<br/>H<br/><b>H</b>", 3.0)] {
        let ink = ink(&centred(words));
        assert!((ink.center() - kurbo::Point::new(130.0, 40.5)).length() < 1.0, "{words}: {ink:?}");
        assert!((ink.height() - 8.8 - 14.4 * (lines - 1.0)).abs() < 0.5 && ink.width() < 60.0, "{words}: {ink:?}");
    }
    assert_eq!(fills(&drawing(&centred("a &lt;b&gt; &amp;")).unwrap()), ["#ff0000ff"]);
}

#[test]
fn a_label_that_is_a_little_too_wide_for_its_box_is_made_to_fit() {
    let ink = ink(&label(r#"x="50" y="30" width="50" height="24""#, r#"style="white-space: nowrap">HHHHH"#));
    assert!(ink.x0 > 50.0 && ink.x1 < 101.0 && ink.width() > 44.0, "{ink:?}");
}

#[test]
fn a_filter_that_lays_shadows_around_its_group_leaves_that_as_outlines() {
    let card = |steps: &str| {
        let group = r#"<g filter="url(#f)"><rect id="card" x="50" y="30" width="40" height="30" fill="red"/></g>"#;
        drawing(&format!(r#"<filter id="f" color-interpolation-filters="sRGB">{steps}</filter>{group}"#)).unwrap()
    };
    let shadowed =
        card(r#"<feMorphology in="SourceAlpha" radius="1" result="a"/><feBlend in="SourceGraphic" in2="a"/>"#);
    assert_eq!((fills(&shadowed), &shadowed.art.ids[0].1), (vec!["picture".into(), "#ff0000ff".into()], &(1..2)));
    let recoloured = card(r#"<feColorMatrix type="saturate" values="0"/>"#);
    assert_eq!((fills(&recoloured), &recoloured.art.ids[0].1), (vec!["picture".into()], &(0..0)));
}

#[test]
fn each_use_gives_its_own_variables() {
    let icon = r#"<symbol id="a"><rect width="9" height="9" style="fill: var(--c, blue)"/></symbol>"#;
    let uses = r##"<use href="#a" style="--c: red"/><use href="#a"/><g style="--c: lime"><use href="#a"/></g>"##;
    assert_eq!(fills(&drawing(&format!("{icon}{uses}")).unwrap()), ["#ff0000ff", "#0000ffff", "#00ff00ff"]);
}

#[test]
fn a_pattern_paints_the_stroke_of_a_level_line() {
    let pattern =
        r#"<pattern id="p" width="4" height="4" patternUnits="userSpaceOnUse"><rect width="2" height="4"/></pattern>"#;
    let art = drawing(&format!(r#"{pattern}<path d="M10 50H130" fill="none" stroke="url(#p)" stroke-width="20"/>"#))
        .unwrap()
        .art;
    let piece = art.pieces.last().unwrap();
    let Some((Paint::Image(_), style)) = &piece.stroke else { panic!("{piece:?}") };
    assert!((style.in_scene(piece.transform).width - 0.2).abs() < 1e-6);
}

#[test]
fn variables_that_multiply_come_to_an_end() {
    let doubling: String = (0..40).map(|level| format!("--v{level}: var(--v{0}) var(--v{0});", level + 1)).collect();
    let body = format!(r#"<rect width="9" height="9" style="{doubling} --v40: a; fill: var(--v0, red)"/>"#);
    assert_eq!(fills(&drawing(&body).unwrap()), ["#ff0000ff"]);
}
