//! Installed fonts for the parts of a text that the chosen and the bundled ones lack.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fontique::Language;

use super::fonts::Library;
use super::{Font, scripts};

/// Each character that no font has costs a search of them all.
const MOST_FAILED_SEARCHES: usize = 64;

/// Some bytes of a text, and the families that they try before any other.
pub(super) type Preference = (Range<usize>, Vec<Font>);

/// Fonts for the `missing` clusters, which are in order. Each script gets one font if there is one for all of it, and a
/// word whose letters join is never split between fonts.
pub(super) fn preferences(
    library: &mut Library,
    text: &str,
    missing: &[Range<usize>],
    language: Option<Language>,
) -> Vec<Preference> {
    let mut by_script: BTreeMap<_, Vec<Range<usize>>> = BTreeMap::new();
    for cluster in missing {
        let ranges = by_script.entry(text[cluster.clone()].chars().find_map(scripts::of)).or_default();
        if ranges.last().is_none_or(|last| last.end < cluster.end) {
            let range = scripts::joined_word(text, cluster).unwrap_or(cluster.clone());
            match ranges.last_mut() {
                Some(last) if last.end >= range.start => last.end = range.end,
                _ => ranges.push(range),
            }
        }
    }
    let mut failures = 0;
    let mut preferences = Vec::new();
    for ranges in by_script.into_values() {
        let mut needed: BTreeSet<char> = ranges.iter().flat_map(|range| text[range.clone()].chars()).collect();
        let mut families: Vec<Font> = Vec::new();
        needed.retain(|&c| {
            let provider = (failures < MOST_FAILED_SEARCHES).then(|| library.provider(c, language)).flatten();
            failures += usize::from(provider.is_none());
            families.extend(provider.clone().filter(|provider| !families.contains(provider)));
            provider.is_some()
        });
        if families.len() > 1 {
            families.sort_by_cached_key(|family| needed.iter().filter(|&&c| !library.has(family, c)).count());
        }
        preferences.extend(ranges.into_iter().map(|range| (range, families.clone())));
    }
    preferences
}
