//! Places in a script, and the mistakes found at them.

use crate::diagnostic::Diagnostic;

/// A call in a script.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    /// The index of its file among the loaded sources.
    pub file: u32,
    /// The byte at which the called name starts.
    pub offset: u32,
}

/// A call in a script, with the calls that led to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CallStack {
    pub site: Site,
    /// Innermost first.
    pub callers: Box<[Site]>,
    /// Stands for these calls wherever edits have moved them, unlike their offsets.
    pub identity: u64,
}

impl CallStack {
    /// The call, and then its callers.
    pub fn sites(&self) -> impl Iterator<Item = Site> {
        std::iter::once(self.site).chain(self.callers.iter().copied())
    }
}

/// A diagnostic on its way to the script, which turns the call and the key into a line and a column.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fault {
    pub diagnostic: Diagnostic,
    /// `None` is the call that is running.
    pub stack: Option<Box<CallStack>>,
    /// A path of keys, joined by dots.
    pub key: Option<Box<str>>,
    /// A byte within the string that is the call's first entry.
    pub within: Option<u32>,
    /// Whether it is a value that is wrong, which may have come from a caller, and not the way the call is written.
    pub is_bad_value: bool,
    /// Whether it is a mistake in an embedded scene, which keeps its place there. The call only joins its trace.
    pub is_of_part: bool,
}

/// A result whose failure is a mistake in the script.
pub(crate) type Outcome<T> = Result<T, Fault>;

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::error(message).into()
    }

    pub fn of_part(diagnostic: Diagnostic) -> Self {
        Self { is_of_part: diagnostic.place.is_some(), ..diagnostic.into() }
    }

    pub fn hint(self, hint: impl Into<String>) -> Self {
        Self { diagnostic: self.diagnostic.with_hint(hint), ..self }
    }

    /// Points at this key, unless it points at one already.
    pub fn at_key(self, key: &str) -> Self {
        Self { key: self.key.or_else(|| Some(key.into())), ..self }
    }

    pub fn bad_value(self) -> Self {
        Self { is_bad_value: true, ..self }
    }

    /// Points into the table that is the value of `key`.
    pub fn inside(self, key: &str) -> Self {
        Self { key: Some(self.key.map_or(key.into(), |inner| format!("{key}.{inner}").into())), ..self }
    }

    /// Points at this call, unless it points at one already.
    pub fn at_call(self, stack: &CallStack) -> Self {
        Self { stack: self.stack.or_else(|| Some(Box::new(stack.clone()))), ..self }
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic, stack: None, key: None, within: None, is_bad_value: false, is_of_part: false }
    }
}

/// What a script gets from `pcall`, and so could draw. A mistake inside a file quotes that file, which may be private,
/// so the script learns only where the mistake is.
impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.diagnostic.place {
            Some(place) => write!(f, "there is a mistake in line {} of `{}`", place.line, place.file.display()),
            None => f.write_str(&self.diagnostic.message),
        }
    }
}

impl std::error::Error for Fault {}
