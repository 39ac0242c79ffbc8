//! A message with its place and hint, shown alike by the terminal and the studio.

use std::fmt;
use std::path::{Path, PathBuf};

/// How bad a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// The work stopped.
    Error,
    /// The work went on, probably not as its author meant.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

/// A point in a text file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    /// The file, as it was named.
    pub file: PathBuf,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The text of that line.
    pub excerpt: String,
}

impl Place {
    /// The place of byte `offset` in `text`; an offset past the end is the end.
    pub fn in_text(file: &Path, text: &str, offset: usize) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let head = before.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
        let tail = after.lines().next().unwrap_or_default();
        Self {
            file: file.to_owned(),
            line: before.matches('\n').count() + 1,
            column: head.chars().count() + 1,
            excerpt: format!("{head}{tail}"),
        }
    }
}

/// A mistake in what the user gave us: what is wrong, what to try, and where it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    /// Whether the work stopped.
    pub severity: Severity,
    /// What is wrong, in the author's words.
    pub message: String,
    /// What to try.
    pub hint: Option<String>,
    /// Where it is, when it is in a file.
    pub place: Option<Box<Place>>,
    /// When it is in a function of a script: the calls that were running, innermost first, other than its place.
    pub trace: Box<[Place]>,
}

/// A result whose failure is told to the user.
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

impl Diagnostic {
    /// An error with no place yet.
    pub fn error(message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), hint: None, place: None, trace: Box::default() }
    }

    /// A warning with no place yet.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// The error that stands for a panic of ours in a load.
    #[cfg(feature = "render")]
    pub(crate) fn bug() -> Self {
        Self::error("inbetween failed while loading this scene")
            .with_hint("this is a bug: please report it, with what the terminal shows")
    }

    /// "There is no `what` called `name`". The hint is the nearest of the `known` names if that is near, or else all of
    /// them if they are few enough to read.
    ///
    /// ```
    /// let error = inbetween::diagnostic::Diagnostic::unknown("curve", "smoth", ["linear", "smooth"]);
    /// assert_eq!(error.hint.as_deref(), Some("did you mean `smooth`?"));
    /// ```
    pub fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        /// The most names that a hint lists.
        const MOST_LISTED: usize = 64;

        let mut known: Vec<S> = known.into_iter().collect();
        let guess = nearest(name, known.iter().map(S::as_ref)).map(|guess| format!("did you mean `{guess}`?"));
        let mut seen = std::collections::HashSet::new();
        known.retain(|other| seen.insert(other.as_ref().to_owned()));
        let list = (1..=MOST_LISTED).contains(&known.len()).then(|| {
            let names: Vec<String> = known.iter().map(|other| format!("`{}`", other.as_ref())).collect();
            format!("{} {}", if names.len() == 1 { "there is only" } else { "choose from" }, names.join(", "))
        });
        Self { hint: guess.or(list), ..Self::error(format!("there is no {what} called `{name}`")) }
    }

    /// The same with this hint.
    pub fn with_hint(self, hint: impl Into<String>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }

    /// The same at this place.
    pub fn at(self, place: Place) -> Self {
        Self { place: Some(Box::new(place)), ..self }
    }
}

/// The name that `typed` is a slip of the fingers for, or the only one that it is a part of, or that is a part of it.
fn nearest<'a>(typed: &str, known: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let letters = |name: &str| -> String {
        name.chars().take(64).filter(|c| !matches!(c, '_' | '-' | ' ' | '\\')).flat_map(char::to_lowercase).collect()
    };
    let typed = letters(typed);
    let length = typed.chars().count();
    let scored = known.clone().map(|name| {
        let other = letters(name);
        (strsim::osa_distance(&typed, &other), -strsim::jaro_winkler(&typed, &other), name)
    });
    let slips = if length < 3 { 0 } else { (length / 3).min(3) };
    let slip = scored.filter(|score| score.0 <= slips).min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    slip.map(|score| score.2).or_else(|| {
        let holds = |whole: &str, part: &str| {
            part.len() >= 3 && 2 * part.len() >= whole.len() && (whole.starts_with(part) || whole.ends_with(part))
        };
        let mut related =
            known.filter(|name| holds(&letters(name), &typed) || (name.len() > 3 && holds(&typed, &letters(name))));
        related.next().filter(|first| related.all(|other| other == *first))
    })
}

/// A time in a message: to the millisecond, and with its unit.
#[derive(Clone, Copy, Debug)]
pub struct Seconds(pub f64);

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero drops the sign of a negative zero.
        write!(f, "{} s", (self.0 * 1000.0).round() / 1000.0 + 0.0)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Characters of the line shown on each side of the place.
        const CONTEXT: usize = 80;
        write!(f, "{}: {}", self.severity, self.message)?;
        if let Some(place) = &self.place {
            write!(f, "\n  --> {}:{}:{}", place.file.display(), place.line, place.column)?;
            let skipped = place.column.saturating_sub(CONTEXT);
            let shown = place.excerpt.chars().skip(skipped).take(2 * CONTEXT);
            let shown: String = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
            if !shown.trim().is_empty() {
                write!(f, "\n   | {shown}\n   | {:>1$}", "^", place.column - skipped)?;
            }
        }
        for call in &self.trace {
            write!(f, "\n  through {}:{}:{}", call.file.display(), call.line, call.column)?;
        }
        self.hint.iter().try_for_each(|hint| write!(f, "\n  hint: {hint}"))
    }
}

impl std::error::Error for Diagnostic {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guess_is_offered_only_when_it_is_near() {
        let hint = |name, known: &str| Diagnostic::unknown("key", name, known.split(' ')).hint;
        assert_eq!(hint("fade_out", "volume offset volume").unwrap(), "choose from `volume`, `offset`");
        assert_eq!(hint(r"\mbox", r"\max").unwrap(), r"there is only `\max`");
        for (typed, meant) in
            [("strokeWidth", "stroke_width"), ("raduis", "radius"), ("rectangel", "rectangle"), ("opac", "opacity")]
        {
            assert_eq!(
                hint(typed, "stroke stroke_width radius rectangle opacity at").unwrap(),
                format!("did you mean `{meant}`?")
            );
        }
        assert_eq!(Diagnostic::unknown("key", "other", (0..100).map(|number| number.to_string())).hint, None);
    }

    #[test]
    fn times_are_rounded() {
        assert_eq!([0.1 + 0.2, 2.0 / 3.0, -1e-9].map(|time| Seconds(time).to_string()), ["0.3 s", "0.667 s", "0 s"]);
    }
}
