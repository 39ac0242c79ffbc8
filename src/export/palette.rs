//! A GIF frame's colours, fitted into its palette.

use quantette::color_map::IndexedColorMap;
use quantette::wu::{BinnerU8x3, WuU8x3};
use quantette::{PaletteCounts, PaletteSize, deps::palette::Srgb};
use rustc_hash::FxHashMap;

/// A GIF's 256, less the clear one.
const MOST_COLORS: usize = 255;
/// How many of the commonest colours stay exact when not all can, so that flat areas do not shift or flicker.
const EXACT_COLORS: usize = 32;

/// Pixels as places in a palette.
pub(super) struct Indexed {
    /// Red, green and blue of each entry. The first stands for the clear pixels.
    pub palette: Vec<u8>,
    pub indices: Vec<u8>,
}

impl Indexed {
    pub const CLEAR: u8 = 0;

    /// `None` is a clear pixel.
    pub fn fit(pixels: &[Option<[u8; 3]>]) -> Self {
        let runs = || pixels.chunk_by(|a, b| a == b);
        let mut counts = FxHashMap::<[u8; 3], u32>::default();
        for run in runs() {
            if let Some(color) = run[0] {
                *counts.entry(color).or_default() += run.len() as u32;
            }
        }
        let mut commonest: Vec<_> = counts.into_iter().collect();
        commonest.sort_unstable_by_key(|&(color, count)| (std::cmp::Reverse(count), color));
        let (exact, rest) =
            commonest.split_at(if commonest.len() > MOST_COLORS { EXACT_COLORS } else { commonest.len() });

        let mut palette = vec![0; 3];
        palette.extend(exact.iter().flat_map(|(color, _)| color));
        let mut places: FxHashMap<[u8; 3], u8> = exact.iter().map(|(color, _)| *color).zip(1..=u8::MAX).collect();
        let (colors, counts) = rest.iter().map(|&(color, count)| (Srgb::<u8>::from(color), count)).unzip();
        let histogram = PaletteCounts::new(colors, counts).ok();
        if let Some(wu) = histogram.and_then(|it| WuU8x3::run_palette_counts(&it, BinnerU8x3::<64, 64, 32>::new())) {
            let map = wu.color_map(PaletteSize::from_usize_clamped(MOST_COLORS - EXACT_COLORS));
            palette.extend(map.palette().iter().flat_map(|&color| <[u8; 3]>::from(color)));
            let first = 1 + EXACT_COLORS as u8;
            places.extend(rest.iter().map(|&(color, _)| (color, first + map.palette_index(&color.into()))));
        }

        let mut indices = Vec::with_capacity(pixels.len());
        for run in runs() {
            indices.resize(indices.len() + run.len(), run[0].map_or(Self::CLEAR, |color| places[&color]));
        }
        Self { palette, indices }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn errors(pixels: &[Option<[u8; 3]>]) -> Vec<u8> {
        let Indexed { palette, indices } = Indexed::fit(pixels);
        assert!(palette.len() <= 3 * 256);
        let error = |(pixel, index): (&Option<[u8; 3]>, u8)| {
            assert_eq!(pixel.is_none(), index == Indexed::CLEAR);
            let shown = &palette[3 * usize::from(index)..];
            pixel.iter().flatten().zip(shown).map(|(want, &got)| want.abs_diff(got)).max().unwrap_or(0)
        };
        pixels.iter().zip(indices).map(error).collect()
    }

    #[test]
    fn colours_that_fit_are_exact() {
        let pixels: Vec<_> = (0..255).map(|level| Some([level, 0, 0])).chain([None]).collect();
        assert_eq!(errors(&pixels), [0; 256]);
        assert_eq!(errors(&[None]), [0]);
    }

    #[test]
    fn a_flat_area_stays_exact_beside_a_rich_one() {
        let rich = (0..=255).flat_map(|red| (100..164).map(move |green| Some([red, green, 3])));
        let pixels: Vec<_> = [Some([0, 0x88, 0]); 100].into_iter().chain(rich).collect();
        let errors = errors(&pixels);
        assert_eq!(errors[..100], [0; 100]);
        assert!(errors.iter().all(|&error| error <= 10));
    }
}
