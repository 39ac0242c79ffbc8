//! One function of a pipe, checked and ready to evaluate.

use std::fmt;
use std::sync::Arc;

use super::bezier::Bezier;
use super::families::{self, Arguments, Family, FamilyKind};
use super::polyline::Polyline;
use super::spring::Spring;
use crate::diagnostic::{Diagnostic, Result};
use crate::timing::layers::snap_to_whole;

#[derive(Clone)]
pub struct Stage {
    pub family: &'static Family,
    pub arguments: Arguments,
    pub formula: Formula,
    /// The values at 0 and 1, free of rounding error.
    ends: [f64; 2],
}

#[derive(Clone)]
pub enum Formula {
    Plain(fn(f64, &Arguments) -> f64),
    Bezier(Arc<Bezier>),
    Spring(Spring),
    Polyline(Arc<Polyline>),
}

impl Stage {
    pub fn new(family: &'static Family, arguments: Arguments) -> Result<Self> {
        let refuse = |reason: &str| Diagnostic::error(format!("in the curve `{}`, {reason}", family.name));
        for (slot, value) in family.slots.iter().zip(arguments) {
            let name = slot.name;
            let [low, high] = slot.allowed;
            if !(low..=high).contains(&value) {
                return Err(refuse(&format!("`{name}` must be from {low} to {high}, not {value}")));
            }
            if slot.integer && value.fract() != 0.0 {
                return Err(refuse(&format!("`{name}` must be a whole number, not {value}")));
            }
        }
        if let Some((_, reason)) = family.rule.filter(|(holds, _)| !holds(&arguments)) {
            return Err(refuse(reason));
        }
        let formula = match family.kind {
            FamilyKind::Plain(function) | FamilyKind::Steps(_, function) => Formula::Plain(function),
            FamilyKind::Bezier => Formula::Bezier(Arc::new(Bezier::new(arguments))),
            FamilyKind::Spring => Formula::Spring(Spring::new(arguments)),
        };
        Ok(Self::with_formula(family, arguments, formula))
    }

    pub fn polyline(points: Polyline) -> Self {
        Self::with_formula(&families::LINEAR, [0.0; 4], Formula::Polyline(Arc::new(points)))
    }

    fn with_formula(family: &'static Family, arguments: Arguments, formula: Formula) -> Self {
        let mut stage = Self { family, arguments, formula, ends: [0.0; 2] };
        // Adding zero turns a negative zero into the plain one.
        stage.ends = [0.0, 1.0].map(|end| snap_to_whole(stage.inside(end)) + 0.0);
        stage
    }

    #[inline]
    pub fn at(&self, t: f64) -> f64 {
        if t <= 0.0 {
            self.ends[0] + t
        } else if t >= 1.0 {
            self.ends[1] + (t - 1.0)
        } else {
            self.inside(t)
        }
    }

    #[inline]
    fn inside(&self, t: f64) -> f64 {
        match &self.formula {
            Formula::Plain(function) => function(t, &self.arguments),
            Formula::Bezier(bezier) => bezier.at(t),
            Formula::Spring(spring) => spring.at(t),
            Formula::Polyline(points) => points.at(t),
        }
    }

    /// Whether its text is CSS as it stands.
    pub fn is_css(&self) -> bool {
        match &self.formula {
            Formula::Polyline(points) => points.is_written(),
            _ => matches!(self.family.kind, FamilyKind::Bezier | FamilyKind::Steps(..)),
        }
    }
}

impl PartialEq for Stage {
    fn eq(&self, other: &Self) -> bool {
        match (&self.formula, &other.formula) {
            (Formula::Polyline(ours), Formula::Polyline(theirs)) => ours.points() == theirs.points(),
            _ => std::ptr::eq(self.family, other.family) && self.arguments == other.arguments,
        }
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Formula::Polyline(points) = &self.formula {
            return points.fmt(f);
        }
        let Self { family, arguments, .. } = self;
        let is_ours = |keyword: &&families::Keyword| std::ptr::eq(keyword.1, *family) && keyword.2 == *arguments;
        if let Some((name, ..)) = families::KEYWORDS.iter().find(is_ours) {
            return f.write_str(name);
        }
        match family.kind {
            FamilyKind::Steps("jump-end", _) => return write!(f, "steps({})", arguments[0]),
            FamilyKind::Steps(position, _) => return write!(f, "steps({}, {position})", arguments[0]),
            _ => f.write_str(family.name)?,
        }
        let last_given = family.slots.iter().zip(arguments).rposition(|(slot, value)| slot.default != Some(*value));
        let Some(last_given) = last_given else { return Ok(()) };
        // The first two come as a pair, as in `spring(120, 10)`.
        let shown = (last_given + 1).max(2).min(family.slots.len());
        let numbers: Vec<_> = arguments[..shown].iter().map(f64::to_string).collect();
        write!(f, "({})", numbers.join(", "))
    }
}
