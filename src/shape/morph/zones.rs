//! The cells of matrices and the lines of listings, within which glyphs are matched.

use std::collections::BTreeMap;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::Numbered;
use crate::shape::Slot;

/// Lines with less in common than this are not one line that was edited.
const LEAST_LIKENESS: f32 = 0.3;
/// Comparing changed lines is quadratic.
const MOST_COMPARED: usize = 2500;

/// For each piece of each side, its zone. Only pieces of one zone may become each other.
pub(super) fn of(sides: [&[Numbered]; 2]) -> [Vec<Option<Slot>>; 2] {
    let last_matrix = |pieces: &[Numbered]| {
        pieces
            .iter()
            .filter_map(|piece| if let Some(Slot::Cell { matrix, .. }) = piece.slot { Some(matrix) } else { None })
            .max()
    };
    let by_cell = last_matrix(sides[0]) == last_matrix(sides[1]);
    let lines = sides.map(|pieces| {
        let mut lines: BTreeMap<u32, String> = BTreeMap::new();
        for piece in pieces {
            if let (Some(Slot::Line(line)), Some(token)) = (piece.slot, &piece.token) {
                let words = lines.entry(line).or_default();
                // Each glyph of a word has the whole word for its token.
                if !words.ends_with(&**token) {
                    *words += token;
                }
            }
        }
        lines
    });
    let by_line = lines.iter().all(|lines| !lines.is_empty());
    let partners = if by_line { partners(&lines) } else { BTreeMap::new() };
    [0, 1].map(|side| {
        let zone = |piece: &Numbered| match piece.slot? {
            cell @ Slot::Cell { .. } => by_cell.then_some(cell),
            Slot::Line(line) if side == 1 => {
                by_line.then(|| Slot::Line(partners.get(&line).copied().unwrap_or(u32::MAX)))
            }
            slot => by_line.then_some(slot),
        };
        sides[side].iter().map(zone).collect()
    })
}

/// For each new line that was there before, though perhaps edited or elsewhere, the number that it had.
fn partners(lines: &[BTreeMap<u32, String>; 2]) -> BTreeMap<u32, u32> {
    let [old, new] = lines.each_ref().map(|lines| lines.values().map(String::as_str).collect::<Vec<_>>());
    let mut pairs: Vec<(f32, usize, usize)> = Vec::new();
    let mut changed = [Vec::new(), Vec::new()];
    for (tag, from, to) in
        capture_diff_slices(Algorithm::Patience, &old, &new).iter().map(|change| change.as_tag_tuple())
    {
        if tag == DiffTag::Equal {
            pairs.extend(from.zip(to).map(|(a, b)| (2.0, a, b)));
            continue;
        }
        // A line that stands in another's place is that line, if neither has a better partner.
        pairs.extend(
            from.clone().zip(to.clone()).filter(|_| from.len() == to.len()).map(|(a, b)| (LEAST_LIKENESS, a, b)),
        );
        changed[0].extend(from);
        changed[1].extend(to);
    }
    let candidates = changed[0].iter().flat_map(|&a| changed[1].iter().map(move |&b| (a, b))).take(MOST_COMPARED);
    let alike = candidates.map(|(a, b)| (strsim::sorensen_dice(old[a], new[b]) as f32, a, b));
    pairs.extend(alike.filter(|pair| pair.0 > LEAST_LIKENESS));
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.abs_diff(a.2).cmp(&b.1.abs_diff(b.2))));

    let numbers = lines.each_ref().map(|lines| lines.keys().copied().collect::<Vec<_>>());
    let mut is_taken = vec![false; old.len()];
    let mut partners = BTreeMap::new();
    for (_, a, b) in pairs {
        if !partners.contains_key(&numbers[1][b]) && !std::mem::replace(&mut is_taken[a], true) {
            partners.insert(numbers[1][b], numbers[0][a]);
        }
    }
    partners
}
