//! Reads what people type into a number field: `1.5`, `0,4`, `30f`, `500ms`, `25%` or `0.6*2`.

/// Brackets and signs may be nested this deep.
const DEEPEST: usize = 32;

/// What units of time mean in a field.
#[derive(Clone, Copy)]
pub struct TimeScale {
    /// The seconds that the number 1 stands for: 1 in a duration, and the clip's duration in a slot.
    pub seconds: f64,
    pub fps: f64,
}

/// The value of `text`, or why it has none. Times are understood where the field has a `scale`.
pub fn evaluate(text: &str, scale: Option<TimeScale>) -> Result<f64, String> {
    let text = text.to_lowercase().replace('−', "-").replace('×', "*");
    let mut reader = Reader { rest: &text, scale };
    let value = reader.sum(0)?;
    if !reader.rest.trim().is_empty() {
        return Err(reader.not_a_number());
    }
    if !value.is_finite() {
        return Err("it is not a finite number".into());
    }
    // Nine decimals keep a count of frames exact enough, and drop the noise in 0.1 + 0.2.
    Ok(egui::emath::round_to_decimals(value, 9))
}

struct Reader<'a> {
    rest: &'a str,
    scale: Option<TimeScale>,
}

impl<'a> Reader<'a> {
    fn eat(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest.trim_start();
        let taken;
        (taken, self.rest) = rest.split_at(rest.find(|character| !wanted(character)).unwrap_or(rest.len()));
        taken
    }

    fn not_a_number(&self) -> String {
        let examples = if self.scale.is_some() { "0.4, 30f, 500ms or 0.6*2" } else { "0.4 or 0.6*2" };
        format!("type a number, such as {examples}")
    }

    fn sum(&mut self, depth: usize) -> Result<f64, String> {
        let mut sum = self.product(depth)?;
        loop {
            if self.eat('+') {
                sum += self.product(depth)?;
            } else if self.eat('-') {
                sum -= self.product(depth)?;
            } else {
                return Ok(sum);
            }
        }
    }

    fn product(&mut self, depth: usize) -> Result<f64, String> {
        let mut product = self.factor(depth)?;
        loop {
            if self.eat('*') {
                product *= self.factor(depth)?;
            } else if self.eat('/') {
                product /= self.factor(depth)?;
            } else {
                return Ok(product);
            }
        }
    }

    fn factor(&mut self, depth: usize) -> Result<f64, String> {
        if depth > DEEPEST {
            return Err(self.not_a_number());
        }
        if self.eat('-') {
            return Ok(-self.factor(depth + 1)?);
        }
        self.eat('+');
        let value = if self.eat('(') {
            let inner = self.sum(depth + 1)?;
            self.eat(')').then_some(inner).ok_or("a bracket is not closed")?
        } else {
            self.number()?
        };
        Ok(value * self.unit()?)
    }

    fn number(&mut self) -> Result<f64, String> {
        let digits = self.take_while(|character| character.is_ascii_digit() || matches!(character, '.' | ','));
        if let Some((whole, fraction)) = digits.split_once(',')
            && fraction.len() == 3
            && whole.starts_with(|first| first != '0')
        {
            return Err(format!("write {whole}.{fraction} or {whole}{fraction}, since {digits} could be either"));
        }
        let mut number = digits.replace(',', ".");
        if self.eat('e') {
            number += if self.eat('-') { "e-" } else { "e" };
            number += self.take_while(|character| character.is_ascii_digit());
        }
        number.parse().map_err(|_| self.not_a_number())
    }

    /// The factor of the unit that comes next, if one does.
    fn unit(&mut self) -> Result<f64, String> {
        match (self.take_while(|character| character.is_alphabetic() || character == '%'), self.scale) {
            ("", _) => Ok(1.0),
            ("%", _) => Ok(0.01),
            ("s" | "sec", Some(scale)) => Ok(1.0 / scale.seconds),
            ("ms", Some(scale)) => Ok(0.001 / scale.seconds),
            ("f" | "frames", Some(scale)) => Ok(1.0 / scale.fps / scale.seconds),
            ("s" | "sec" | "ms" | "f" | "frames", None) => Err("this number is not a time".into()),
            _ => Err(self.not_a_number()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECONDS: Option<TimeScale> = Some(TimeScale { seconds: 1.0, fps: 60.0 });

    #[test]
    fn units_commas_and_arithmetic_are_read() {
        for (text, value) in [
            ("30f", 0.5),
            ("500 MS", 0.5),
            ("0,4", 0.4),
            ("0,125", 0.125),
            ("0.6*2", 1.2),
            (" 1s + 15f ", 1.25),
            ("(1 + 2) / -4", -0.75),
            ("0.1+0.2", 0.3),
            ("25%", 0.25),
            ("1e-3", 0.001),
            ("−.5", -0.5),
        ] {
            assert_eq!(evaluate(text, SECONDS), Ok(value), "{text}");
        }
        assert_eq!(evaluate("500ms", Some(TimeScale { seconds: 2.0, fps: 60.0 })), Ok(0.25));
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["", "abc", "1..2", "1 2", "1/0", "(1", "2 +", "3m", "1,000", "1,0,0", &"(".repeat(9999)] {
            assert!(evaluate(text, SECONDS).is_err(), "{text}");
        }
        assert_eq!(evaluate("30f", None), Err("this number is not a time".into()));
    }
}
