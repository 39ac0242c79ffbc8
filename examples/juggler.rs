//! Animates a program's own types from its own loop: `cargo run --example juggler --no-default-features`.

use inbetween::diagnostic::Result;
use inbetween::timing::{Clip, Components, Curve, Juggler, Keyed, Signal, Start, Timing};

/// Any type that is a list of numbers can be animated.
#[derive(Clone, Copy, Default)]
struct Span {
    left: f64,
    width: f64,
}

impl Components for Span {
    type Array = [f64; 2];

    fn components(&self) -> [f64; 2] {
        [self.left, self.width]
    }

    fn from_components([left, width]: [f64; 2]) -> Self {
        Self { left, width }
    }
}

#[derive(Default)]
struct Toast {
    span: Span,
    glow: f64,
    note: Option<&'static str>,
}

fn main() -> Result<()> {
    let spring: Curve = "spring(120, 12)".parse()?;
    let seconds = spring.natural_duration().unwrap_or(1.0);
    let enter = spring
        .with_range(Span::default(), Span { left: 30.0, width: 20.0 })
        .with_domain([0.0, seconds])
        .drive(|toast: &mut Toast, span| toast.span = span);
    let blink = Curve::linear()
        .with_timing(Timing { times: 2.0, behavior: "back_and_forth".parse()?, ..Timing::default() })
        .drive(|toast: &mut Toast, glow| toast.glow = glow);

    let mut juggler = Juggler::new();
    let entering = juggler.schedule(Clip::new(enter).on_complete(|toast| toast.note = Some("arrived")), Start::Now);
    juggler.schedule(Clip::new(blink).on_start(|toast| toast.note = Some("blinking")), Start::After(entering, 0.2));

    let mut toast = Toast::default();
    while !juggler.is_empty() {
        juggler.advance(1.0 / 15.0, &mut toast);
        let indent = " ".repeat(toast.span.left as usize);
        let bar = if toast.glow > 0.5 { "#" } else { "=" }.repeat(toast.span.width as usize);
        println!("{indent}{bar} {}", toast.note.take().unwrap_or_default());
    }
    Ok(())
}
