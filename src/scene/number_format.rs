//! The part of `string.format` that `drive` needs after the script has ended.

use super::Fault;
use super::value::PropertyValue;

/// Text with one `%` field for a value, such as `%.1f km/h`.
#[derive(Clone, Debug, PartialEq)]
pub struct NumberFormat {
    before: String,
    flags: String,
    width: usize,
    precision: Option<usize>,
    conversion: char,
    after: String,
}

impl NumberFormat {
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let wrong = || {
            Fault::new(format!("`{text}` is not a format for one value"))
                .hint("write one of %f, %d, %e, %g or %s, as in \"%.1f km/h\", and %% for a percent sign")
        };
        // Doubled signs are set aside as NUL, which no label shows.
        let marked = text.replace("%%", "\0");
        let (before, field) = marked.split_once('%').ok_or_else(wrong)?;
        let end = field.find(|c: char| c.is_ascii_alphabetic()).ok_or_else(wrong)?;
        let conversion = char::from(field.as_bytes()[end]);
        let after = &field[end + 1..];
        let sizes = field[..end].trim_start_matches(['+', '-', ' ', '0']);
        let (width, precision) = sizes.split_once('.').map_or((sizes, None), |(width, rest)| (width, Some(rest)));
        let size = |digits: &str| {
            if digits.is_empty() { Ok(0) } else { digits.parse::<u8>().map(usize::from).map_err(|_| wrong()) }
        };
        if !"fdiegs".contains(conversion) || after.contains('%') {
            return Err(wrong());
        }
        Ok(Self {
            before: before.replace('\0', "%"),
            flags: field[..end - sizes.len()].to_owned(),
            width: size(width)?,
            precision: precision.map(size).transpose()?,
            conversion,
            after: after.replace('\0', "%"),
        })
    }

    /// `None` for a value that is neither a number nor text.
    pub fn print(&self, value: &PropertyValue) -> Option<String> {
        let text = value.as_text();
        let number = if text.is_some() { 0.0 } else { value.as_number()? };
        let places = self.precision.unwrap_or(6);
        let size = number.abs();
        let digits = match (text, self.conversion) {
            (Some(text), _) => text.to_owned(),
            (_, 'f') => format!("{size:.places$}"),
            (_, 'e') => as_in_c(&format!("{size:.places$e}")),
            (_, 'd' | 'i') => size.trunc().to_string(),
            _ => format!("{size:.*e}", places.saturating_sub(1)).parse().unwrap_or(size).to_string(),
        };
        // A needle that settles at −0.001 should read 0, not −0.
        let negative = number < 0.0 && digits.contains(|c| ('1'..='9').contains(&c));
        let sign =
            if negative { "-" } else { ["+", " "].into_iter().find(|flag| self.flags.contains(flag)).unwrap_or("") };
        let width = self.width;
        let field = match format!("{sign}{digits}") {
            signed if self.flags.contains('-') => format!("{signed:<width$}"),
            _ if self.flags.contains('0') => format!("{sign}{digits:0>0$}", width.saturating_sub(sign.len())),
            signed => format!("{signed:>width$}"),
        };
        Some(format!("{}{field}{}", self.before, self.after))
    }
}

/// Gives an exponent its sign and two digits: `1.5e3` becomes `1.5e+03`.
fn as_in_c(scientific: &str) -> String {
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) => format!("{digits}e{exponent:+03}"),
        None => scientific.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prints_as_string_format_does() {
        for (format, number, expected) in [
            ("%.0f km/h", 41.6, "42 km/h"),
            ("%d%%", 99.9, "99%"),
            ("%+06.1f°", 3.25001, "+003.3°"),
            ("%-4d|", -7.0, "-7  |"),
            ("%.1e", 1500.0, "1.5e+03"),
            ("%.3g", 1234.5, "1230"),
            ("%.1f", -0.001, "0.0"),
        ] {
            assert_eq!(NumberFormat::parse(format).unwrap().print(&number.into()).unwrap(), expected);
        }
    }

    #[test]
    fn refuses_what_it_cannot_print() {
        for format in ["km/h", "%", "%q", "%f and %f", "%9999f", "%é"] {
            assert!(NumberFormat::parse(format).is_err(), "{format}");
        }
    }
}
