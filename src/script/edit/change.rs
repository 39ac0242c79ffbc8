//! A new value for one entry of a call.

use glam::{DMat2, DVec2};

use super::literal::Literal;
use crate::script::syntax::table::PathStep;

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// The way from the call's table to the entry.
    pub path: Vec<PathStep>,
    pub value: Literal,
    /// What `value` was when the gesture began. With it, `i * 0.1` can be solved though `i` is not known.
    pub was: Option<Literal>,
    /// The new value of the table that holds the entry, for when that table is absent or computed.
    pub holder: Option<Literal>,
    pub relation: Relation,
    pub unit: Unit,
    /// How far a number that is worked out may be from its goal, so that it can be short.
    pub tolerance: f64,
    /// The third number of a point that has to be written anew.
    pub third: Option<f64>,
}

/// How the entry depends on [`Change::value`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    /// It is that value.
    Same,
    /// It changes by `gain` times as much, as `by` does with the place that a shift leads to.
    /// `unwritten` is what it counts as while the call lacks it.
    Offset { gain: DMat2, unwritten: Option<DVec2> },
    /// It grows by the same factor.
    Factor { unwritten: Option<DVec2> },
}

/// What a number means, which decides how it is best written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Plain,
    /// `BEAT` may become `BEAT * 1.5`.
    Seconds,
    /// A new one is written as `30 * DEG`.
    Radians,
}

impl Change {
    /// Sets the entry at `path`.
    pub fn new(path: &[PathStep], value: Literal) -> Self {
        Self {
            path: path.into(),
            value,
            was: None,
            holder: None,
            relation: Relation::Same,
            unit: Unit::Plain,
            tolerance: TOLERANCE,
            third: None,
        }
    }

    /// Sets the entry at `path` to a number.
    pub fn number(path: &[PathStep], number: f64) -> Self {
        Self::new(path, Literal::Number(number))
    }

    /// Changes a time that is `was` now.
    pub fn seconds(path: &[PathStep], was: f64, seconds: f64) -> Self {
        Self { was: Some(Literal::Number(was)), unit: Unit::Seconds, ..Self::number(path, seconds) }
    }

    /// Adds to a time, which is 0 if the call lacks it.
    pub(super) fn later(path: &[PathStep], seconds: f64) -> Self {
        let relation = Relation::Offset { gain: DMat2::IDENTITY, unwritten: Some(DVec2::ZERO) };
        Self { relation, ..Self::seconds(path, 0.0, seconds) }
    }

    /// The same, writing `holder` where the table that holds the entry is absent or computed.
    pub fn or_whole(self, holder: Literal) -> Self {
        Self { holder: Some(holder), ..self }
    }

    /// A change of the same entry that moves each of its numbers, which shows all the routes that it has.
    pub fn trial(&self) -> Self {
        let is_factor = matches!(self.relation, Relation::Factor { .. });
        let value = match &self.was {
            Some(Literal::Number(was)) => Literal::Number(if is_factor { was * 1.5 } else { was + 0.5 }),
            Some(was) if let Some(pair) = was.as_pair() => {
                Literal::pair(if is_factor { pair * 1.5 } else { pair + 0.5 })
            }
            _ => self.value.clone(),
        };
        Self { value, ..self.clone() }
    }

    /// The same change, made by writing the table that holds the entry.
    pub(super) fn of_holder(&self) -> Option<Self> {
        Some(Self::new(self.path.split_last()?.1, self.holder.clone()?))
    }

    /// The change as a user would type it, such as `ease = "back_out"`.
    pub fn to_luau(&self) -> String {
        let whole = self.of_holder().unwrap_or_else(|| self.clone());
        match whole.path.last() {
            Some(PathStep::Key(key)) => format!("{key} = {}", whole.value.to_luau('"')),
            _ => whole.value.to_luau('"'),
        }
    }

    /// What becomes of each coordinate of the entry; `None` unless it is a number or a pair.
    pub(super) fn goals(&self) -> Option<[Goal; 2]> {
        let value = self.value.as_pair()?;
        let was = self.was.as_ref().and_then(Literal::as_pair);
        let goal = |axis: usize| match self.relation {
            Relation::Same => Some(Goal::To { value: value[axis], was: was.map(|was| was[axis]) }),
            Relation::Offset { gain, .. } => Some(Goal::Add((gain * (value - was?))[axis])),
            Relation::Factor { .. } => Some((value / was?)[axis]).filter(|by| by.is_finite()).map(Goal::Times),
        };
        Some([goal(0)?, goal(1)?])
    }

    /// What is written where the call lacks the entry.
    pub(super) fn when_absent(&self) -> Option<Literal> {
        let (Relation::Offset { unwritten, .. } | Relation::Factor { unwritten }) = self.relation else {
            return Some(self.value.clone());
        };
        let goals = self.goals()?;
        let unwritten = unwritten?;
        let [x, y] = [0, 1].map(|axis| self.literal(goals[axis].of(unwritten[axis])));
        let is_point = matches!((&self.value, self.relation), (Literal::List(_), Relation::Offset { .. }));
        Some(if is_point || x != y || self.third.is_some() {
            Literal::List([x, y].into_iter().chain(self.third.map(|z| self.literal(z))).collect())
        } else {
            x
        })
    }

    /// A number that was worked out, as a user would have typed it.
    pub(super) fn literal(&self, number: f64) -> Literal {
        match self.unit {
            Unit::Radians if number != 0.0 => Literal::Degrees(shortest(number.to_degrees(), 0.05)),
            _ => Literal::Number(shortest(number, self.tolerance) + 0.0),
        }
    }
}

/// The usual [`Change::tolerance`].
pub(super) const TOLERANCE: f64 = 5e-4;

/// The number with the fewest decimals that is within `tolerance` of this one.
pub(super) fn shortest(number: f64, tolerance: f64) -> f64 {
    let rounded = (0..10).map(|decimals| 10f64.powi(decimals)).map(|scale| (number * scale).round() / scale);
    rounded.into_iter().find(|rounded| (rounded - number).abs() <= tolerance * (1.0 + 1e-9)).unwrap_or(number)
}

/// What is to become of one number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Goal {
    To { value: f64, was: Option<f64> },
    Add(f64),
    Times(f64),
}

impl Goal {
    pub fn of(self, old: f64) -> f64 {
        match self {
            Self::To { value, .. } => value,
            Self::Add(by) => old + by,
            Self::Times(by) => old * by,
        }
    }

    pub fn changes_nothing(self) -> bool {
        match self {
            Self::To { value, was } => was == Some(value),
            Self::Add(by) => by.abs() < 1e-9,
            Self::Times(by) => (by - 1.0).abs() < 1e-9,
        }
    }
}
