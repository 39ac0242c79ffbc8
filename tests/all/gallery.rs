//! The scenes of `examples/`: whole, and cut short as they are while being typed.

use std::fs;
use std::path::PathBuf;

use inbetween::diagnostic::Severity;
use inbetween::render::{self, Gpu};

use crate::common::repository;
use crate::references::assert_matches;
use crate::scenes::load_as;

/// Places within lines at which each example is cut, beside every line's end.
const CUTS_WITHIN_LINES: usize = 30;

fn examples() -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(repository("examples")).unwrap().map(|entry| entry.unwrap().path());
    let mut scenes: Vec<_> = paths.filter(|path| path.extension().is_some_and(|ending| ending == "luau")).collect();
    scenes.sort();
    assert!(!scenes.is_empty());
    scenes.into_iter().map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_example_starts_with_one_sentence() {
    for (path, source) in examples() {
        let line = source.lines().next().unwrap();
        let is_one_sentence = line.starts_with("-- ") && line.ends_with('.') && !line.contains(". ");
        assert!(is_one_sentence, "{} starts with: {line}", path.display());
    }
}

#[test]
fn every_example_loads_cleanly_and_looks_as_its_reference_does() {
    const FRACTIONS: [f64; 3] = [0.2, 0.45, 0.7];
    const SIZE: [u32; 2] = [320, 180];
    let gpu = Gpu::headless().unwrap();
    for (path, source) in examples() {
        let loaded = load_as(&path, &source);
        assert!(loaded.diagnostics.is_empty(), "{}", loaded.diagnostics[0]);
        let timeline = loaded.timeline.unwrap();
        // A flock or a pile is chaotic, so another processor's rounding would show if it ran for long.
        let is_chaotic = source.contains("flock{") || source.contains("physics{");
        let length = if is_chaotic { 2.0 } else { timeline.duration() };
        let mut strip = image::RgbaImage::new(SIZE[0] * FRACTIONS.len() as u32, SIZE[1]);
        for (fraction, left) in FRACTIONS.into_iter().zip((0..).step_by(SIZE[0] as usize)) {
            let picture = render::still(&gpu, &timeline.frame(fraction * length), SIZE).unwrap();
            image::imageops::replace(&mut strip, &picture, left, 0);
        }
        let reference = |folder: &str| repository(folder).join(path.file_name().unwrap()).with_extension("png");
        assert_matches(&strip, &reference("tests/gallery"));
        let last = image::imageops::crop_imm(&strip, strip.width() - SIZE[0], 0, SIZE[0], SIZE[1]);
        assert_matches(&last.to_image(), &reference("examples/thumbnails"));
    }
}

#[test]
fn every_example_cut_short_gives_a_picture_or_an_error_with_a_place() {
    let mut random = fastrand::Rng::with_seed(0);
    for (path, source) in examples() {
        let line_ends = source.match_indices('\n').map(|(end, _)| end);
        let within_lines = (0..CUTS_WITHIN_LINES).map(|_| source.floor_char_boundary(random.usize(..source.len())));
        for cut in line_ends.chain(within_lines) {
            let loaded = load_as(&path, &source[..cut]);
            let scene = format!("{} cut at byte {cut}", path.display());
            for diagnostic in &loaded.diagnostics {
                let is_placed = diagnostic.place.as_ref().is_some_and(|place| place.file == path);
                assert!(is_placed, "{scene} does not say where: {diagnostic}");
            }
            let has_error = loaded.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
            assert_eq!(has_error, loaded.timeline.is_none(), "{scene}");
            if let Some(timeline) = loaded.timeline {
                for share in [0.0, 0.5, 1.0] {
                    timeline.frame(share * timeline.duration());
                }
            }
        }
    }
}
