//! Binds a table's columns to properties by name, with speed as the key:
//! `cargo run --example gauge --no-default-features --features import`.

use std::sync::Arc;

use inbetween::diagnostic::Result;
use inbetween::import::{Format, TableOptions, parse};
use inbetween::timing::{Animation, Properties};

const TABLE: &str = "\
km/h,needle.degrees,warning.on,caption
0,-120,false,parked
10,,,town
60,-40,,road
130,,true,too fast
240,120,,
";

#[derive(Default)]
struct Gauge {
    needle: f64,
    is_warning: bool,
    caption: Arc<str>,
}

fn main() -> Result<()> {
    let tracks = parse(Format::Table, "gauge.csv".as_ref(), TABLE.as_bytes(), &TableOptions::default())?;
    let (by_speed, warnings) = Properties::new()
        .with("needle.degrees", |gauge: &mut Gauge, degrees| gauge.needle = degrees)
        .with("warning.on", |gauge: &mut Gauge, on| gauge.is_warning = on)
        .with("caption", |gauge: &mut Gauge, caption| gauge.caption = caption)
        .bind(tracks);
    warnings.iter().for_each(|warning| eprintln!("{warning}"));

    let mut gauge = Gauge::default();
    for speed in [0.0, 150.0, 30.0, 100.0] {
        by_speed.set_key(&mut gauge, speed);
        let lamp = if gauge.is_warning { "(!)" } else { "   " };
        println!("{speed:3} km/h  needle {:6.1}°  {lamp} {}", gauge.needle, gauge.caption);
    }
    Ok(())
}
