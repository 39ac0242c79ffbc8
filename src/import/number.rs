//! Numbers and times as people and spreadsheets write them.

/// What a file puts before its decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub fn name(self) -> &'static str {
        if self == Self::Point { "point" } else { "comma" }
    }

    pub fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }

    fn character(self) -> char {
        if self == Self::Point { '.' } else { ',' }
    }
}

/// A finite number as programs write it.
#[inline]
pub fn plain(text: &str) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|number: &f64| number.is_finite())
}

/// A finite number, which may have its thousands grouped, a typographic minus, or a percent sign.
#[inline]
pub fn number(text: &str, mark: Mark) -> Option<f64> {
    if mark == Mark::Point
        && let Some(number) = plain(text)
    {
        return Some(number);
    }
    typeset(text, mark)
}

fn typeset(text: &str, mark: Mark) -> Option<f64> {
    let (text, divisor) = text.strip_suffix('%').map_or((text, 1.0), |text| (text.trim_end(), 100.0));
    let (text, sign) =
        text.strip_prefix(['-', '−']).map_or((text.strip_prefix('+').unwrap_or(text), 1.0), |text| (text, -1.0));
    let (whole, decimals) = text.split_at(text.find([mark.character(), 'e', 'E']).unwrap_or(text.len()));
    let is_separator = |c| c == mark.other().character() || matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’');
    let is_grouped = whole.contains(is_separator);
    if is_grouped && decimals.contains(['e', 'E']) {
        return None;
    }
    let mut digits = String::with_capacity(text.len());
    for (index, group) in whole.split(is_separator).enumerate() {
        let fits =
            if index == 0 { (1..=3).contains(&group.len()) && !group.starts_with('0') } else { group.len() == 3 };
        if (is_grouped && !fits) || !group.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        digits += group;
    }
    digits.extend(decimals.strip_prefix(mark.character()).map_or(["", decimals], |decimals| [".", decimals]));
    plain(&digits).map(|number| sign * number / divisor)
}

/// A number, a time such as `1:02.5` or `1:00:02.5`, or an ISO 8601 date and time; the last two in seconds.
#[inline]
pub fn key(text: &str, mark: Mark) -> Option<f64> {
    number(text, mark).or_else(|| signed_clock(text)).or_else(|| timestamp(text))
}

fn signed_clock(text: &str) -> Option<f64> {
    text.strip_prefix('-').map_or_else(|| clock(text), |text| clock(text).map(|seconds| -seconds))
}

fn whole(text: &str) -> Option<f64> {
    text.parse::<u32>().ok().map(f64::from)
}

fn clock(text: &str) -> Option<f64> {
    let (larger, seconds) = text.rsplit_once(':')?;
    let seconds = plain(&seconds.replace(',', ".")).filter(|seconds| (0.0..60.0).contains(seconds))?;
    let minutes = match larger.split_once(':') {
        Some((hours, minutes)) => whole(hours)? * 60.0 + whole(minutes).filter(|&minutes| minutes < 60.0)?,
        None => whole(larger)?,
    };
    Some(minutes * 60.0 + seconds)
}

/// Seconds since 1970. With no offset it is taken as UTC.
fn timestamp(text: &str) -> Option<f64> {
    let (date, time) = text.split_once(['T', ' ']).unwrap_or((text, "0:0"));
    let (time, zone) = time.split_at(time.find(['Z', '+', '-']).unwrap_or(time.len()));
    // Here, unlike in a duration, two parts are hours and minutes.
    let of_day = |time: &str| Some(clock(time)? * if time.matches(':').count() == 1 { 60.0 } else { 1.0 });
    let ahead = match zone.split_at_checked(1) {
        None | Some(("Z", "")) => 0.0,
        Some(("+", offset)) => of_day(offset)?,
        Some(("-", offset)) => -of_day(offset)?,
        Some(_) => return None,
    };
    Some(days_since_1970(date)? as f64 * 86_400.0 + of_day(time.trim_end())? - ahead)
}

fn days_since_1970(date: &str) -> Option<i64> {
    let mut parts = date.splitn(3, '-').map(|part| part.parse::<u16>().ok().map(i64::from));
    let year = parts.next()??;
    let month = parts.next()??;
    let day = parts.next()??;
    // Counted in years that begin in March, so that the leap day comes last.
    let first_of = |month: i64| {
        let year = year - i64::from(month <= 2);
        year * 365 + year / 4 - year / 100 + year / 400 + (153 * if month > 2 { month - 3 } else { month + 9 } + 2) / 5
    };
    let exists =
        year >= 1000 && (1..=12).contains(&month) && (1..=first_of(month + 1) - first_of(month)).contains(&day);
    exists.then(|| first_of(month) + day - 719_469)
}

#[cfg(test)]
mod tests {
    use super::Mark::{Comma, Point};
    use super::*;

    #[test]
    fn spellings_of_keys() {
        for (text, mark, expected) in [
            ("-1.5E-3", Point, Some(-0.0015)),
            ("−1,5e3", Comma, Some(-1500.0)),
            ("1,234.5", Point, Some(1234.5)),
            ("1.234.567,5", Comma, Some(1_234_567.5)),
            ("1\u{a0}234", Comma, Some(1234.0)),
            ("12,5 %", Comma, Some(0.125)),
            ("00:01.5", Point, Some(1.5)),
            ("-1:02:03,25", Comma, Some(-3723.25)),
            ("1970-01-02", Point, Some(86_400.0)),
            ("2024-02-29T12:00:01.5+02:00", Point, Some(1_709_200_801.5)),
            ("2023-12-31 23:59", Point, Some(1_704_067_140.0)),
            ("2023-02-29", Point, None),
            ("01-02-2024", Point, None),
            ("1,5", Point, None),
            ("0.123", Comma, None),
            ("1:75", Point, None),
            ("00:00:01:12", Point, None),
            ("--1", Point, None),
            ("inf", Point, None),
            ("1e999", Comma, None),
            ("", Comma, None),
        ] {
            assert_eq!(key(text, mark), expected, "{text}");
        }
    }
}
