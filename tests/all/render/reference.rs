//! Coverage by brute force, which shares no code with the renderer.

use image::RgbaImage;
use inbetween::frame::DrawPath;
use inbetween::shape::{DrawStyle, FillRule, to_affine};
use kurbo::{Line, ParamCurve, ParamCurveNearest, PathEl, Point};

use super::SIDE;

/// Samples across a pixel.
const SAMPLES: u32 = 16;

/// The share of each pixel that a fill, or a stroke with a round pen that does not scale, covers.
pub fn coverage(draw_path: &DrawPath) -> Vec<f64> {
    let mut elements = Vec::new();
    kurbo::flatten(to_affine(draw_path.transform) * draw_path.outline.path(), 0.004, |element| elements.push(element));
    let contours = elements.chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)));
    let closing = matches!(draw_path.style, DrawStyle::Fill(_)).then_some(PathEl::ClosePath);
    let segments = contours.flat_map(|contour| kurbo::segments(contour.iter().copied().chain(closing)));
    let lines: Vec<_> = segments.map(|segment| Line::new(segment.start(), segment.end())).collect();
    match &draw_path.style {
        DrawStyle::Fill(rule) => filled(&lines, *rule),
        DrawStyle::Stroke(stroke_style) => stroked(&lines, stroke_style.width / 2.0),
    }
}

fn filled(lines: &[Line], rule: FillRule) -> Vec<f64> {
    let mut shares = vec![0.0; (SIDE * SIDE) as usize];
    for row in 0..SIDE * SAMPLES {
        let y = (f64::from(row) + 0.5) / f64::from(SAMPLES);
        let crossing = |&Line { p0, p1 }: &Line| {
            let x = p0.x + (y - p0.y) / (p1.y - p0.y) * (p1.x - p0.x);
            ((p0.y < y) != (p1.y < y)).then_some((x.clamp(0.0, SIDE.into()), if p0.y < y { 1 } else { -1 }))
        };
        let mut crossings: Vec<(f64, i32)> = lines.iter().filter_map(crossing).collect();
        crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut winding = 0;
        for [(from, turn), (to, _)] in crossings.array_windows() {
            winding += turn;
            if if rule == FillRule::NonZero { winding != 0 } else { winding % 2 != 0 } {
                for x in *from as u32..to.ceil() as u32 {
                    let inside = to.min(f64::from(x + 1)) - from.max(x.into());
                    shares[(row / SAMPLES * SIDE + x) as usize] += inside / f64::from(SAMPLES);
                }
            }
        }
    }
    shares
}

fn stroked(lines: &[Line], radius: f64) -> Vec<f64> {
    let distance = |line: &Line, point: Point| line.nearest(point, 0.0).distance_sq.sqrt();
    let mut near: Vec<Vec<&Line>> = vec![Vec::new(); (SIDE * SIDE) as usize];
    let mut shares = vec![0.0; near.len()];
    for line in lines {
        let area = kurbo::Rect::from_points(line.p0, line.p1).inflate(radius + 1.0, radius + 1.0);
        for y in area.y0 as u32..SIDE.min(area.y1 as u32 + 1) {
            for x in area.x0 as u32..SIDE.min(area.x1 as u32 + 1) {
                let index = (y * SIDE + x) as usize;
                if shares[index] < 1.0 {
                    match distance(line, Point::new(f64::from(x) + 0.5, f64::from(y) + 0.5)) - radius {
                        ..-0.75 => shares[index] = 1.0,
                        ..0.75 => near[index].push(line),
                        _ => {}
                    }
                }
            }
        }
    }
    // The points of a Fibonacci lattice, no two of which share a row or a column.
    let lattice =
        (0..55).map(|index| kurbo::Vec2::new(f64::from(index) + 0.5, f64::from(index * 34 % 55) + 0.5) / 55.0);
    for ((index, share), near) in (0..).zip(&mut shares).zip(near) {
        if *share < 1.0 && !near.is_empty() {
            let corner = Point::new((index % SIDE).into(), (index / SIDE).into());
            let is_inked = |offset: &kurbo::Vec2| near.iter().any(|line| distance(line, corner + *offset) < radius);
            *share = lattice.clone().filter(is_inked).count() as f64 / 55.0;
        }
    }
    shares
}

/// The mean error over the pixels that an edge crosses, and the worst of all, out of 255, for white on black.
pub fn errors(picture: &RgbaImage, shares: &[f64], opacity: f32) -> (f64, f64) {
    let mut sum = 0.0;
    let mut count = 0.0;
    let mut worst = 0.0f64;
    for (pixel, share) in picture.pixels().zip(shares) {
        let error = (f64::from(pixel[0]) - share * 255.0 * f64::from(opacity)).abs();
        worst = worst.max(error);
        if (0.002..0.998).contains(share) {
            sum += error;
            count += 1.0;
        }
    }
    (sum / f64::max(count, 1.0), worst)
}
