//! The `match` style: equal glyphs, or equal words of code, travel to their new places, and the rest fade.

use std::collections::BTreeMap;

use glam::DVec2;

use super::step::PieceMorph;
use super::{Numbered, assign, bounds, flow, zones};
use crate::shape::{Slot, tex, to_vector};

/// A run of this many equal units stays together, whatever nearer partners its members have.
const PHRASE: usize = 3;
/// Finding common runs is quadratic.
const MOST_DIFFED: usize = 4000;

/// What travels as one: a glyph, or a word of code.
struct Unit<'a> {
    pieces: &'a [Numbered],
    centre: DVec2,
    /// Its cell or its line, if it must keep to one.
    zone: Option<Slot>,
    /// Whether its way is settled: it has a partner, or `map` makes it fade.
    paired: bool,
    fades: bool,
}

impl<'a> Unit<'a> {
    /// Equal for units that match. A piece with no token is known by its outline.
    fn name(&self) -> (&'a str, u64, Option<Slot>) {
        let first = &self.pieces[0];
        first.token.as_deref().map_or(("", first.outline.key(), self.zone), |token| (token, 0, self.zone))
    }
}

fn units<'a>(pieces: &'a [Numbered], zones: &[Option<Slot>]) -> Vec<Unit<'a>> {
    let is_one = |a: &Numbered, b: &Numbered| {
        let is_in_word = a.token.as_ref().is_some_and(|token| token.len() > a.source.len());
        a.token == b.token && !a.source.is_empty() && is_in_word && a.source.end == b.source.start
    };
    let unit = |pieces: &'a [Numbered]| Unit {
        pieces,
        centre: to_vector(bounds(pieces).center()),
        zone: zones[pieces[0].index],
        paired: false,
        fades: false,
    };
    pieces.chunk_by(is_one).map(unit).collect()
}

/// The two sides, and the runs of pieces that have been paired so far.
struct Matcher<'a> {
    old: Vec<Unit<'a>>,
    new: Vec<Unit<'a>>,
    pairs: Vec<[Vec<&'a Numbered>; 2]>,
    /// Where each pair starts among the old and the new units.
    places: Vec<[usize; 2]>,
}

pub(super) fn steps(from: &[Numbered], to: &[Numbered], map: &[(String, String)]) -> Vec<PieceMorph> {
    let zones = zones::of([from, to]);
    let mut matcher =
        Matcher { old: units(from, &zones[0]), new: units(to, &zones[1]), pairs: Vec::new(), places: Vec::new() };
    matcher.pair_mapped(map);
    matcher.pair_phrases();
    matcher.pair_nearest();

    let travel = |[old, new]: &[Vec<&Numbered>; 2]| {
        to_vector(bounds(new.iter().copied()).center()) - to_vector(bounds(old.iter().copied()).center())
    };
    let travels: Vec<DVec2> = matcher.pairs.iter().map(travel).collect();
    let old_bounds = bounds(from);
    let new_bounds = bounds(to);
    // What fades goes along with the whole, when the whole moves to another place.
    let is_apart = !old_bounds.overlaps(new_bounds) && !from.is_empty() && !to.is_empty();
    let drift = if is_apart { to_vector(new_bounds.center()) - to_vector(old_bounds.center()) } else { DVec2::ZERO };
    let glyph = median(from.iter().map(|piece| bounds([piece]).size().max_side()));
    let common = DVec2::from([0, 1].map(|axis| median(travels.iter().map(|travel| travel[axis]))));

    let unpaired = |units: &[Unit<'_>], step: fn(&Numbered, DVec2) -> PieceMorph| -> Vec<PieceMorph> {
        units
            .iter()
            .filter(|unit| !unit.paired || unit.fades)
            .flat_map(|unit| unit.pieces)
            .map(|piece| step(piece, drift))
            .collect()
    };
    let mut steps = unpaired(&matcher.old, PieceMorph::leave);
    steps.extend(unpaired(&matcher.new, PieceMorph::arrive));
    for (([old, new], travel), passes) in matcher.pairs.iter().zip(travels).zip(matcher.passing()) {
        // Only what changes places swings out, to the left of its movement, so that glyphs pass each other.
        let own = if is_apart { travel - common } else { shorter(travel, travel - common) };
        let swing = (own.perp() / 2.0 * (own.length() / (2.0 * glyph)).min(1.0)).clamp_length_max(1.5 * glyph);
        let slides = matches!(zones[0][old[0].index], Some(Slot::Line(_) | Slot::LineNumber(_)));
        let swing = if passes && !slides && swing.is_finite() { swing } else { DVec2::ZERO };
        let carried: Option<Vec<PieceMorph>> =
            old.iter().zip(new).map(|(a, b)| PieceMorph::carry(a, b, swing)).collect();
        let flowing = || flow(old, new).into_iter().map(|step| step.with_swing(swing)).collect();
        steps.extend(carried.filter(|_| old.len() == new.len()).unwrap_or_else(flowing));
    }
    steps
}

impl<'a> Matcher<'a> {
    fn pair(&mut self, old: &[usize], new: &[usize]) {
        let take = |units: &mut [Unit<'a>], indices: &[usize]| {
            indices.iter().for_each(|&index| units[index].paired = true);
            indices.iter().flat_map(|&index| units[index].pieces).collect()
        };
        self.places.push([old[0], new[0]]);
        self.pairs.push([take(&mut self.old, old), take(&mut self.new, new)]);
    }

    /// Every occurrence takes part: if the counts differ, some split or merge. What is mapped to `""` fades.
    fn pair_mapped(&mut self, map: &[(String, String)]) {
        let applies = |(old, new): &&(String, String)| {
            !occurrences(&self.old, old).is_empty() && (new.is_empty() || !occurrences(&self.new, new).is_empty())
        };
        let mut map: Vec<&(String, String)> = map.iter().filter(applies).collect();
        map.sort();
        let old_runs = claim(&mut self.old, map.iter().map(|entry| &*entry.0));
        let new_runs = claim(&mut self.new, map.iter().map(|entry| &*entry.1));
        for (old_source, new_source) in map {
            let (old, new) = (&old_runs[&**old_source], &new_runs[&**new_source]);
            if new_source.is_empty() {
                old.iter().flatten().for_each(|&index| (self.old[index].paired, self.old[index].fades) = (true, true));
                continue;
            }
            let from: Vec<DVec2> = old.iter().map(|run| self.old[run[0]].centre).collect();
            let to: Vec<DVec2> = new.iter().map(|run| self.new[run[0]].centre).collect();
            for (a, b, _) in assign::cover(&from, &to, &|a, b| from[a].distance_squared(to[b])) {
                self.pair(&old[a], &new[b]);
            }
        }
    }

    /// Pairs the runs that both sides have, the longest first.
    fn pair_phrases(&mut self) {
        let old = self.old.len();
        let new = self.new.len();
        if old.max(new) > MOST_DIFFED {
            return;
        }
        let [from, to] = [&self.old, &self.new].map(|units| units.iter().map(Unit::name).collect::<Vec<_>>());
        let mut runs = Vec::new();
        for (a, b) in (0..old).map(|a| (a, 0)).chain((1..new).map(|b| (0, b))) {
            let diagonal: Vec<[usize; 2]> = (a..old).zip(b..new).map(Into::into).collect();
            // An exponent or an index belongs to its base: it starts no run, and makes one with that base alone.
            let is_script = |&[a, b]: &[usize; 2]| is_script(&self.old, a) || is_script(&self.new, b);
            let equal = diagonal
                .split(|&[a, b]| from[a] != to[b])
                .map(|run| &run[run.iter().take_while(|pair| is_script(pair)).count()..]);
            let equal = equal.filter(|run| run.len() >= PHRASE || run.get(1).is_some_and(is_script));
            runs.extend(equal.map(|run| (run[0], run.len())));
        }
        runs.sort_by_key(|&([a, b], length)| (std::cmp::Reverse(length), a.abs_diff(b)));
        for ([a, b], length) in runs {
            let is_taken = |step: &usize| self.old[a + step].paired || self.new[b + step].paired;
            let steps: Vec<usize> = (0..length).collect();
            let left: Vec<usize> =
                steps.split(is_taken).filter(|run| run.len() >= PHRASE.min(length)).flatten().copied().collect();
            left.into_iter().for_each(|step| self.pair(&[a + step], &[b + step]));
        }
    }

    /// For each pair, whether it changes places with another.
    fn passing(&self) -> Vec<bool> {
        let mut order: Vec<usize> = (0..self.places.len()).collect();
        order.sort_by_key(|&pair| self.places[pair]);
        let mut passing = vec![false; order.len()];
        let mut latest = 0;
        let mut earliest = usize::MAX;
        for (&ahead, &behind) in order.iter().zip(order.iter().rev()) {
            latest = latest.max(self.places[ahead][1]);
            earliest = earliest.min(self.places[behind][1]);
            passing[ahead] |= latest > self.places[ahead][1];
            passing[behind] |= earliest < self.places[behind][1];
        }
        passing
    }

    fn pair_nearest(&mut self) {
        let mut kinds: BTreeMap<_, [Vec<usize>; 2]> = BTreeMap::new();
        for (side, units) in [&self.old, &self.new].into_iter().enumerate() {
            free(units).into_iter().for_each(|index| kinds.entry(units[index].name()).or_default()[side].push(index));
        }
        let middle = |units: &[Unit<'_>]| units.iter().map(|unit| unit.centre).sum::<DVec2>() / units.len() as f64;
        let old_middle = middle(&self.old);
        let new_middle = middle(&self.new);
        for [old, new] in kinds.into_values() {
            let from: Vec<DVec2> = old.iter().map(|&index| self.old[index].centre - old_middle).collect();
            let to: Vec<DVec2> = new.iter().map(|&index| self.new[index].centre - new_middle).collect();
            for (a, b) in assign::pairs(&from, &to, &|a, b| from[a].distance_squared(to[b])) {
                self.pair(&[old[a]], &[new[b]]);
            }
        }
    }
}

/// Whether a unit is set smaller than the one before it.
fn is_script(units: &[Unit<'_>], index: usize) -> bool {
    let area = |index: usize| units[index].pieces[0].transform.matrix2.determinant().abs();
    index > 0 && area(index) < 0.8 * area(index - 1)
}

fn free(units: &[Unit<'_>]) -> Vec<usize> {
    (0..units.len()).filter(|&index| !units[index].paired).collect()
}

/// The runs of units that spell each source. Where two sources want the same unit, the longer one has it.
fn claim<'s>(units: &mut [Unit<'_>], sources: impl Iterator<Item = &'s str>) -> BTreeMap<&'s str, Vec<Vec<usize>>> {
    let mut sources: Vec<&str> = sources.collect();
    sources.sort_by_key(|source| (std::cmp::Reverse(source.len()), *source));
    sources.dedup();
    let take = |source| {
        let runs = occurrences(units, source);
        runs.iter().flatten().for_each(|&index| units[index].paired = true);
        (source, runs)
    };
    let claims = sources.into_iter().map(take).collect();
    units.iter_mut().for_each(|unit| unit.paired = false);
    claims
}

/// The unpaired runs of units that spell `source`, either as it is written or as it is set as a formula.
fn occurrences(units: &[Unit<'_>], source: &str) -> Vec<Vec<usize>> {
    let spelling = |wanted: &str| {
        let mut found = Vec::new();
        let mut start = 0;
        while start < units.len() && !wanted.is_empty() {
            let mut rest = wanted;
            let mut end = start;
            while let Some(unit) = units.get(end).filter(|unit| !unit.paired && !rest.is_empty())
                && let Some(after) =
                    rest.strip_prefix(unit.name().0).filter(|_| end > start || !unit.name().0.is_empty())
            {
                rest = after;
                end += 1;
            }
            if rest.is_empty() {
                found.push((start..end).collect());
            }
            start = if rest.is_empty() { end } else { start + 1 };
        }
        found
    };
    let written = spelling(&source.split_whitespace().collect::<String>());
    match (written.is_empty() && !source.is_empty()).then(|| tex(source)) {
        Some(Ok(set)) => {
            spelling(&set.art.pieces.iter().filter_map(|piece| piece.token.as_deref()).collect::<String>())
        }
        _ => written,
    }
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).map_or(0.0, |upper| upper.midpoint(values[(values.len() - 1) / 2]))
}

fn shorter(a: DVec2, b: DVec2) -> DVec2 {
    if a.length_squared() <= b.length_squared() { a } else { b }
}
