//! Setting text and maths, and planning morphs, with nothing cached but glyphs.

use glam::DVec2;
use inbetween::shape::morph::{MorphPlan, MorphStyle};
use inbetween::shape::{Art, Paint, Piece, TextStyle, primitive, tex, text};
use inbetween::timing::Color;

use crate::measure::{median, timed};

fn filled(art: &Art) -> Art {
    let pieces =
        art.pieces.iter().map(|piece| Piece { fill: Some(Paint::Solid(Color::WHITE)), ..piece.clone() }).collect();
    Art { pieces, frame: art.frame, ..Art::default() }
}

fn report<T>(name: &str, runs: usize, work: impl Fn(usize) -> T) {
    println!("{name}: {:.3} ms", median((0..runs).map(|run| timed(|| work(run)).1)));
}

/// Prints the median time of each.
pub fn run() {
    let style = TextStyle::default();
    report("set a number label", 10_000, |run| text(&format!("x = {run}"), &style));
    report("set a formula", 200, |run| tex(&format!(r"\frac{{-b \pm \sqrt{{b^2 - {run}ac}}}}{{2a}}")));

    report("set a sentence with units", 200, |run| {
        tex(&format!(r"It falls at \SI{{{run}}}{{\metre\per\second}}, \\ so $\dv{{y}}{{t}} < 0$"))
    });

    let circle = filled(&primitive::ellipse(DVec2::splat(0.28)));
    let square = |index: u32| filled(&primitive::rect(DVec2::splat(0.56 - f64::from(index) / 2000.0), 0.0));
    let plans =
        |_| (0..200).map(|index| MorphPlan::new(square(index), circle.clone(), MorphStyle::Auto, &[])).collect();
    report::<Vec<MorphPlan>>("plan 200 morphs of a square to a circle", 9, plans);

    let page = |line: &str| filled(&text(&line.repeat(12), &style).art);
    let from = page("Sphinx of black quartz, judge my vow; 0123456789.\n");
    let to = page("The quick brown fox jumps over the lazy dog 98765.\n");
    for style in [MorphStyle::Auto, MorphStyle::Match] {
        let name = format!("plan a morph of 500 glyphs, {style:?}");
        report(&name, 9, |_| MorphPlan::new(from.clone(), to.clone(), style, &[]));
    }
}
