//! The grammar of curves: stages joined by `|`, each a name with optional arguments. As in CSS, case does not matter.

use super::families::{self, Family, FamilyKind, KEYWORDS, STEPS, Slot};
use super::polyline::{Polyline, Stop};
use super::stage::Stage;
use crate::diagnostic::{Diagnostic, Result};

const DEEPEST_CALC: usize = 32;

pub fn stages(text: &str) -> Result<Vec<Stage>> {
    let lower = text.to_ascii_lowercase();
    let mut reader = Reader { text: &lower, rest: &lower, depth: 0 };
    let mut stages = Vec::new();
    loop {
        stages.extend(reader.stage()?);
        if !reader.eat("|") {
            return if reader.rest.is_empty() { Ok(stages) } else { Err(reader.expected("`|` or the end")) };
        }
    }
}

#[derive(Clone, Copy)]
struct Number {
    value: f64,
    is_percentage: bool,
    /// CSS clamps the result of `calc()` to what is allowed, where it refuses a plain number.
    is_calculated: bool,
}

struct Reader<'a> {
    text: &'a str,
    rest: &'a str,
    depth: usize,
}

impl<'a> Reader<'a> {
    fn skip_space(&mut self) {
        self.rest = self.rest.trim_start();
        while let Some((_, after)) = self.rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
            self.rest = after.trim_start();
        }
    }

    fn eat(&mut self, token: &str) -> bool {
        self.skip_space();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn require(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn fault(&self, reason: &str) -> Diagnostic {
        Diagnostic::error(format!("in the curve `{}`, {reason}", shortened(self.text, 60)))
    }

    fn expected(&self, what: &str) -> Diagnostic {
        match self.rest {
            "" => self.fault(&format!("expected {what} at the end")),
            rest => self.fault(&format!("expected {what} at `{}`", shortened(rest, 16))),
        }
    }

    fn name(&mut self) -> Option<&'a str> {
        self.skip_space();
        self.rest.starts_with(char::is_alphabetic).then(|| {
            let end = self.rest.find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '-'));
            let name;
            (name, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
            name
        })
    }

    /// `None` for plain `linear`, which needs no stage.
    fn stage(&mut self) -> Result<Option<Stage>> {
        let name = self.name().ok_or_else(|| self.expected("a name such as `smooth`"))?;
        Ok(Some(if name == "linear" {
            if !self.eat("(") {
                return Ok(None);
            }
            self.stops()?
        } else if name == "steps" {
            self.steps()?
        } else if let Some(&(_, family, arguments)) = KEYWORDS.iter().find(|keyword| keyword.0 == name) {
            Stage::new(family, arguments)?
        } else if let Some(family) = families::all().find(|family| family.name == name) {
            self.call(family)?
        } else {
            // GSAP writes `back.out`.
            let way = self.rest.strip_prefix('.').map_or("", |rest| rest.split(['(', ' ']).next().unwrap_or_default());
            let name = shortened(&format!("{name}{}{way}", if way.is_empty() { "" } else { "." }), 60);
            let unknown = Diagnostic::unknown("curve", &name, families::names());
            return Err(match super::foreign::our_name(&name) {
                Some(ours) => unknown.with_hint(format!("did you mean `{ours}`?")),
                None => unknown,
            });
        }))
    }

    fn call(&mut self, family: &'static Family) -> Result<Stage> {
        let names = || family.slots.iter().map(|slot| slot.name);
        let usage = || match names().collect::<Vec<_>>().join(", ") {
            list if list.is_empty() => format!("write `{}`", family.name),
            list => format!("write `{}({list})`", family.name),
        };
        let mut given = [None; 4];
        if self.eat("(") && !self.eat(")") {
            for position in 0.. {
                let before = self.rest;
                let index = match self.name().filter(|_| self.eat("=")) {
                    Some(name) => names()
                        .position(|known| known == name)
                        .ok_or_else(|| Diagnostic::unknown(&format!("argument of `{}`", family.name), name, names()))?,
                    None => {
                        self.rest = before;
                        position
                    }
                };
                let too_many = || self.fault(&format!("`{}` has too many arguments", family.name)).with_hint(usage());
                let slot = family.slots.get(index).ok_or_else(too_many)?;
                if given[index].replace(self.argument(slot)?).is_some() {
                    return Err(self.fault(&format!("`{}` is given twice", slot.name)));
                }
                if !self.eat(",") {
                    break;
                }
            }
            self.require(")")?;
        }
        let mut arguments = [0.0; 4];
        for ((argument, slot), given) in arguments.iter_mut().zip(family.slots).zip(given) {
            let missing = || self.fault(&format!("`{}` is missing", slot.name)).with_hint(usage());
            *argument = given.or(slot.default).ok_or_else(missing)?;
        }
        Stage::new(family, arguments)
    }

    fn argument(&mut self, slot: &Slot) -> Result<f64> {
        match self.number()? {
            Number { is_percentage: true, .. } => Err(self.fault(&format!("`{}` is not a percentage", slot.name))),
            Number { value, is_calculated: true, .. } => {
                Ok(if slot.integer { value.round() } else { value }.clamp(slot.allowed[0], slot.allowed[1]))
            }
            Number { value, .. } => Ok(value),
        }
    }

    fn steps(&mut self) -> Result<Stage> {
        self.require("(")?;
        let count = self.argument(&STEPS[0].slots[0])?;
        let position = match self.eat(",").then(|| self.name()) {
            None | Some(Some("end")) => "jump-end",
            Some(Some("start")) => "jump-start",
            Some(name) => name.ok_or_else(|| self.expected("a step position such as `jump-start`"))?,
        };
        self.require(")")?;
        let positions = STEPS.iter().filter_map(|family| match family.kind {
            FamilyKind::Steps(name, _) => Some((name, family)),
            _ => None,
        });
        match positions.clone().find(|(name, _)| *name == position) {
            Some((_, family)) => Stage::new(family, [count, 0.0, 0.0, 0.0]),
            None => Err(Diagnostic::unknown("step position", position, positions.map(|(name, _)| name))),
        }
    }

    fn stops(&mut self) -> Result<Stage> {
        let mut stops = vec![self.stop()?];
        while self.eat(",") {
            stops.push(self.stop()?);
        }
        self.require(")")?;
        if stops.len() < 2 {
            return Err(self.fault("`linear(…)` needs at least two stops").with_hint("write `linear(0, 0.8 25%, 1)`"));
        }
        Ok(Stage::polyline(Polyline::from_stops(&stops)))
    }

    fn stop(&mut self) -> Result<Stop> {
        let mut numbers = vec![self.number()?];
        self.skip_space();
        while !(self.rest.is_empty() || self.rest.starts_with([',', ')'])) {
            numbers.push(self.number()?);
            self.skip_space();
        }
        match &numbers[..] {
            [output, inputs @ ..] | [inputs @ .., output]
                if !output.is_percentage && inputs.len() <= 2 && inputs.iter().all(|input| input.is_percentage) =>
            {
                Ok(Stop { output: output.value, percentages: inputs.iter().map(|input| input.value).collect() })
            }
            _ => Err(self.fault("a stop is one number, with up to two percentages before it or after it")),
        }
    }

    fn number(&mut self) -> Result<Number> {
        let number = if self.eat("calc(") || (self.depth > 0 && self.eat("(")) { self.calc() } else { self.literal() }?;
        // Room to subtract any two and scale the result.
        if number.value.abs() < 1e100 { Ok(number) } else { Err(self.fault("a number is not finite, or too large")) }
    }

    fn literal(&mut self) -> Result<Number> {
        let mut previous = 'e';
        let end = self.rest.find(|c: char| {
            let belongs = matches!((c, previous), ('0'..='9' | '.' | 'e', _) | ('+' | '-', 'e'));
            previous = c;
            !belongs
        });
        let (digits, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        let value = digits.parse().map_err(|_| self.expected("a number"))?;
        self.rest = rest.strip_prefix('%').unwrap_or(rest);
        Ok(Number { value, is_percentage: rest.starts_with('%'), is_calculated: false })
    }

    /// A sum, up to and with its closing bracket.
    fn calc(&mut self) -> Result<Number> {
        self.depth += 1;
        if self.depth > DEEPEST_CALC {
            return Err(self.fault(&format!("`calc` is nested past the limit of {DEEPEST_CALC}")));
        }
        let mut sum = self.product()?;
        while let Some((_, sign)) = [("+", 1.0), ("-", -1.0)].into_iter().find(|(token, _)| self.eat(token)) {
            let term = self.product()?;
            if term.is_percentage != sum.is_percentage {
                return Err(self.fault("a number and a percentage cannot be added"));
            }
            sum.value += sign * term.value;
        }
        self.require(")")?;
        self.depth -= 1;
        Ok(Number { is_calculated: true, ..sum })
    }

    fn product(&mut self) -> Result<Number> {
        let mut product = self.number()?;
        while let Some(operator) = ["*", "/"].into_iter().find(|token| self.eat(token)) {
            let factor = self.number()?;
            if factor.is_percentage && (product.is_percentage || operator == "/") {
                return Err(self.fault("a percentage can only be multiplied or divided by a number"));
            }
            product.value = if operator == "*" { product.value * factor.value } else { product.value / factor.value };
            product.is_percentage |= factor.is_percentage;
        }
        Ok(product)
    }
}

fn shortened(text: &str, characters: usize) -> String {
    text.char_indices().nth(characters).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
