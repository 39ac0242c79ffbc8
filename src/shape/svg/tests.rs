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
        r#"<filter id="wobble"><feTurbulence/></filter>
        <rect width="9" height="9" filter="url(#wobble)" style="mix-blend-mode:multiply"/>
        <image href="{}" width="9" height="9"/>"#,
        linked.display()
    );
    let drawn = drawing(&body).unwrap();
    assert_eq!(drawn.art.pieces.len(), 1);
    for name in ["filter `wobble` (feTurbulence)", "multiply", "linked.png"] {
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
