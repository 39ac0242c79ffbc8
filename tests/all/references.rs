//! Compares pictures with those in the repository. `UPDATE=1 scripts/test` writes them anew; look at them before you commit.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use image::RgbaImage;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

/// Drivers round differently.
const NOISE: u8 = 48;
const MOST_DIFFERENT: f64 = 0.0002;

#[track_caller]
pub fn assert_matches(picture: &RgbaImage, path: &Path) {
    let differing = |reference: &RgbaImage| {
        let is_off =
            |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > NOISE);
        picture.pixels().zip(reference.pixels()).filter(is_off).count()
    };
    let reference = image::open(path).ok().map(|reference| reference.into_rgba8());
    let count = reference.filter(|reference| reference.dimensions() == picture.dimensions()).map(|it| differing(&it));
    if count.is_some_and(|count| count as f64 <= MOST_DIFFERENT * f64::from(picture.width() * picture.height())) {
        return;
    }
    assert!(std::env::var_os("UPDATE").is_some(), "{} is missing or stale: {count:?} pixels differ", path.display());
    let file = BufWriter::new(File::create(path).unwrap());
    picture
        .write_with_encoder(PngEncoder::new_with_quality(file, CompressionType::Best, FilterType::Adaptive))
        .unwrap();
}
