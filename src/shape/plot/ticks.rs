//! Where the ticks of an axis are, which of them are labelled, and how their numbers are written.

use std::f64::consts::PI;

use glam::DVec2;

pub(super) const MOST_TICKS: f64 = 2000.0;

/// The ticks of one axis.
pub(super) enum Ticks {
    /// At these whole numbers of steps.
    Even { counts: Vec<f64>, step: f64 },
    /// At each digit times a power of ten.
    Decades(Vec<(u8, i32)>),
}

/// The least of 1, 2 and 5 times a power of ten that is not below `least`.
pub fn nice_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    let mut steps = [1.0, 2.0, 5.0, 10.0].into_iter().map(|digit| digit * power);
    steps.find(|step| *step >= least * (1.0 - 1e-9) && step.is_normal()).unwrap_or(1.0)
}

/// Whether a person would count in these steps: 1, 2 or 5 times a power of ten, or of π, or an even share of π.
fn is_round(step: f64) -> bool {
    let is_nice = |step: f64| (nice_step(step) / step - 1.0).abs() < 1e-6;
    is_nice(step)
        || (step > 3.0 && is_nice(step / PI))
        || [2.0, 3.0, 4.0, 6.0].iter().any(|parts| (step * parts - PI).abs() < 1e-9)
}

impl Ticks {
    pub fn even(range: DVec2, step: f64) -> Self {
        let [first, last] = [(range.x / step).ceil(), (range.y / step).floor()];
        Self::Even {
            counts: (0..(last - first + 1.0).min(MOST_TICKS + 1.0) as u32)
                .map(|index| first + f64::from(index))
                .collect(),
            step,
        }
    }

    /// `range` is in powers of ten, each of which is `decade` long in the scene.
    pub fn logarithmic(range: DVec2, decade: f64) -> Self {
        let digits: &[u8] = if decade > 1.0 { &[1, 2, 3, 4, 5, 6, 7, 8, 9] } else { &[1] };
        let powers = range.x.floor().max(-300.0) as i32..=range.y.min(300.0) as i32;
        let all = powers.flat_map(|power| digits.iter().map(move |&digit| (digit, power)));
        Self::Decades(
            all.filter(|&(digit, power)| (range.x..=range.y).contains(&(f64::from(digit).log10() + f64::from(power))))
                .collect(),
        )
    }

    /// Each tick's value, and whether it is a main one.
    pub fn values(&self) -> Vec<(f64, bool)> {
        match self {
            Self::Even { counts, step } => counts.iter().map(|count| (count * step, true)).collect(),
            Self::Decades(ticks) => ticks.iter().map(|&(digit, power)| (decimal(digit, power), digit == 1)).collect(),
        }
    }

    /// The ways to label them, each with fewer than the last: the values, and their numbers in writing.
    pub fn labellings(&self) -> Box<dyn Iterator<Item = Vec<(f64, String)>> + '_> {
        match *self {
            Self::Even { ref counts, step } => {
                // A step such as 3 or 15 has no round multiples that a person would want.
                let has_round_multiples = [1.0, 2.0, 3.0, 4.0, 8.0].iter().any(|stride| is_round(step * stride));
                let is_wanted = move |&stride: &f64| {
                    stride == 1.0 || is_round(if has_round_multiples { step * stride } else { stride })
                };
                Box::new((1..=MOST_TICKS as u32).map(f64::from).filter(is_wanted).map(move |stride| {
                    let labelled = counts.iter().filter(|&count| count % stride == 0.0);
                    labelled.map(|count| (count * step, label(count / stride, step * stride))).collect()
                }))
            }
            Self::Decades(ref ticks) => {
                let is_plain = ticks.iter().all(|(digit, power)| *digit != 1 || (-3..=4).contains(power));
                let decades = ticks.iter().filter(|tick| tick.0 == 1).count();
                let ways: [(&[u8], i32); 9] = [
                    (&[1, 2, 3, 4, 5, 6, 7, 8, 9], 1),
                    (&[1, 2, 5], 1),
                    (&[1], 1),
                    (&[1], 2),
                    (&[1], 5),
                    (&[1], 10),
                    (&[1], 20),
                    (&[1], 50),
                    (&[1], 100),
                ];
                let with_number = move |&(digit, power): &(u8, i32)| {
                    let value = decimal(digit, power);
                    (value, if is_plain { written(value) } else { scientific(digit, power) })
                };
                // Every digit is labelled only with one power of ten in view, and 1, 2 and 5 only with up to two.
                Box::new(ways.into_iter().skip(decades.clamp(1, 3) - 1).map(move |(digits, stride)| {
                    let labelled = ticks.iter().filter(|(digit, power)| digits.contains(digit) && power % stride == 0);
                    labelled.map(with_number).collect()
                }))
            }
        }
    }
}

fn decimal(digit: u8, power: i32) -> f64 {
    if power < 0 { f64::from(digit) / 10f64.powi(-power) } else { f64::from(digit) * 10f64.powi(power) }
}

fn scientific(digit: u8, power: i32) -> String {
    let raised = |c: char| c.to_digit(10).and_then(|digit| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit as usize)).unwrap_or('⁻');
    let factor = if digit == 1 { String::new() } else { format!("{digit}×") };
    format!("{factor}10{}", power.to_string().chars().map(raised).collect::<String>())
}

/// A number without the noise in its last digits, and with a real minus sign.
pub fn written(number: f64) -> String {
    let rounded: f64 = format!("{number:.11e}").parse().unwrap_or(number);
    (rounded + 0.0).to_string().replace('-', "−")
}

/// The number at `tick` steps: in fractions of π if the step is one, else with as many decimals as the step has.
fn label(tick: f64, step: f64) -> String {
    let is_whole = |number: f64| number.round() != 0.0 && (number - number.round()).abs() < 1e-9;
    let size = (tick * step).abs();
    let over = |size: f64| (1..=12).map(f64::from).find(|&below| size < 1e3 && is_whole(size / PI * below));
    let digits = match over(step).and(over(size)) {
        _ if tick == 0.0 => return "0".into(),
        Some(below) => {
            let above = (size / PI * below).round();
            let above = if above == 1.0 { String::new() } else { above.to_string() };
            if below == 1.0 { format!("{above}π") } else { format!("{above}π/{below}") }
        }
        None if !(1e-5..1e7).contains(&step) => format!("{:e}", size as f32).replace('-', "−"),
        None => {
            let most = (2.0 - step.log10().floor()).max(0.0) as usize;
            let decimals = (0..most).find(|&places| is_whole(step * 10f64.powi(places as i32))).unwrap_or(most);
            format!("{size:.decimals$}")
        }
    };
    if tick < 0.0 { format!("−{digits}") } else { digits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_written_as_a_person_would() {
        let labels =
            [(3.0, 0.1), (-2.0, 0.25), (2.0, 500.0), (3.0, PI / 2.0), (-2.0, PI / 2.0), (0.0, 0.5), (2.0, 1e9)];
        assert_eq!(labels.map(|(tick, step)| label(tick, step)), ["0.3", "−0.50", "1000", "3π/2", "−π", "0", "2e9"]);
        assert_eq!([0.1 + 0.2, -0.0, -2.5, 1e6].map(written), ["0.3", "0", "−2.5", "1000000"]);
        assert_eq!([0.83, 0.17, 0.0].map(nice_step), [1.0, 0.2, 1.0]);
    }

    #[test]
    fn labels_thin_to_round_values() {
        let seconds = |step: f64| -> Vec<String> {
            Ticks::even(DVec2::new(0.0, step * 40.0), step)
                .labellings()
                .take(4)
                .map(|labels| labels[1].1.clone())
                .collect()
        };
        assert_eq!(seconds(0.25), ["0.25", "0.5", "1", "2"]);
        assert_eq!(seconds(2.0), ["2", "10", "20", "50"]);
        assert_eq!(seconds(15.0), ["15", "30", "75", "150"]);
        assert_eq!(seconds(PI / 4.0), ["π/4", "π/2", "π", "2π"]);
    }
}
