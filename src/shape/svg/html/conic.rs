//! CSS's `conic-gradient`, which SVG lacks, as a picture.

use base64::Engine;
use image::RgbaImage;

use crate::shape::bitmap::encode_png;
use crate::shape::color_filter::degrees;
use crate::shape::svg::values::split_at_commas;
use crate::timing::{Color, Mix};

const SIDE: u32 = 768;

/// The gradient in a box whose width is `aspect` times its height, as a PNG in base 64.
pub(super) fn png(gradient: &str, aspect: f64) -> Option<String> {
    let turns = |angle: &str| {
        let (number, unit) = angle.split_at(angle.find(|c: char| c.is_alphabetic() || c == '%').unwrap_or(angle.len()));
        let number: f32 = number.parse().ok()?;
        Some(f64::from(if unit == "%" { number / 100.0 } else { degrees(number, unit).unwrap_or(number) / 360.0 }))
    };
    let parts = split_at_commas(gradient.strip_prefix("conic-gradient(")?.strip_suffix(')')?);
    let start = parts[0].strip_prefix("from ").and_then(turns);
    let parts = &parts[usize::from(start.is_some())..];
    let stop = |(index, part): (usize, &String)| {
        let placed = part.rsplit_once(' ').and_then(|(color, angle)| Some((turns(angle)?, color)));
        let (offset, color) = placed.unwrap_or((index as f64 / (parts.len().max(2) - 1) as f64, part));
        Some((offset, Color::parse(color).ok()?))
    };
    let stops: Vec<(f64, Color)> = parts.iter().enumerate().map(stop).collect::<Option<_>>()?;
    let last = stops.len().checked_sub(1)?;
    let pixels = RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let [x, y] = [x, y].map(|at| f64::from(at) + 0.5 - f64::from(SIDE) / 2.0);
        let offset = ((x * aspect).atan2(-y) / std::f64::consts::TAU - start.unwrap_or(0.0)).rem_euclid(1.0);
        let next = stops.partition_point(|stop| stop.0 <= offset);
        let [from, to] = [stops[next.saturating_sub(1)], stops[next.min(last)]];
        let share = if to.0 > from.0 { (offset - from.0) / (to.0 - from.0) } else { 0.0 };
        from.1.mix(&to.1, share).to_bytes().into()
    });
    Some(base64::prelude::BASE64_STANDARD.encode(encode_png(&pixels, [SIDE; 2])))
}
