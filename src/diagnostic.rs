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

    /// "There is no `what` called `name`", with the nearest of the `known` names as the hint.
    ///
    /// ```
    /// let error = inbetween::diagnostic::Diagnostic::unknown("curve", "smoth", ["linear", "smooth"]);
    /// assert_eq!(error.hint.as_deref(), Some("did you mean `smooth`?"));
    /// ```
    pub fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> Self {
        let typed: String = name.chars().take(64).flat_map(char::to_lowercase).collect();
        let likeness = |other: &str| {
            let other = other.to_lowercase();
            strsim::normalized_damerau_levenshtein(&typed, &other) + strsim::jaro_winkler(&typed, &other)
        };
        let nearest =
            known.into_iter().map(|other| (likeness(other.as_ref()), other)).max_by(|a, b| a.0.total_cmp(&b.0));
        Self {
            hint: nearest.map(|(_, other)| format!("did you mean `{}`?", other.as_ref())),
            ..Self::error(format!("there is no {what} called `{name}`"))
        }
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
