//! How the keys of properties, kinds and verbs are described. Checks, hints, type definitions and the reference page
//! all come from these descriptions.

/// What a key takes.
#[derive(Clone, Copy, Debug)]
pub enum ValueType {
    Number,
    /// From 0 up.
    Size,
    /// A size that a constructor takes as it is. Later it stands for the height of the object's box in the scene.
    BoxHeight,
    /// Above 0.
    Positive,
    /// A whole number within these.
    Count(u32, u32),
    Flag,
    Text,
    /// Text that is LaTeX.
    Formula,
    Point,
    /// Two numbers.
    Range,
    /// One number for both axes, or two; a third is kept too.
    Pair,
    /// One number for all three axes, or three.
    Triple,
    Numbers,
    /// Numbers that mix one by one.
    Values,
    Points,
    Color,
    Paint,
    /// An object that has a place, which a `value` has not.
    Object,
    /// An object, or a scene point, which is kept in the object's own space.
    End,
    Side,
    Anchor,
    Quat,
    Shadow,
    /// A colour, or `true` for the background's.
    Halo,
    Filter,
    Font,
    Weight,
    /// Anything that a track can hold.
    Any,
    Choice(fn() -> Vec<&'static str>),
    /// This, or a function that gives one for each target.
    Each(&'static ValueType),
    /// Read by the function itself; this is its Luau type.
    Other(&'static str),
}

/// What becomes of a key's value once the call that took it has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    /// Nothing: only that call reads it.
    Setting,
    /// The object keeps it, to be read, assigned and animated.
    Property,
    /// A property that the constructor takes as its first entry, without the key.
    Entry,
    /// It can be assigned to the object at any time, but is no property, so it has no in-betweens.
    Assignable,
    /// The object keeps it, and it never changes.
    Fixed,
    /// The object keeps it, and no script can name it.
    Internal,
}

/// One key of a call's table.
#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub name: &'static str,
    pub takes: ValueType,
    /// Its value when it is left out, in Luau; [`REQUIRED`], or empty for none.
    pub default: &'static str,
    /// What happens without it, in words, where that is no plain value.
    pub implied: &'static str,
    /// Whether assigning nil to a kind's own property takes it back to what is `implied`.
    pub may_be_unset: bool,
    /// What it means, with its unit. It is shown alone, as a tooltip and in the hint for a missing key, so it leans on no other.
    pub help: &'static str,
    pub usage: Usage,
}

/// The default of a key that must be given.
pub const REQUIRED: &str = "(required)";

/// A key that only its call reads.
pub const fn key(name: &'static str, takes: ValueType, default: &'static str, help: &'static str) -> Key {
    Key { name, takes, default, implied: "", may_be_unset: false, help, usage: Usage::Setting }
}

/// A key that is also a property of the object that it makes.
pub const fn property(name: &'static str, takes: ValueType, default: &'static str, help: &'static str) -> Key {
    key(name, takes, default, help).used_as(Usage::Property)
}

impl Key {
    /// Says in words what happens when it is left out.
    pub const fn or(self, implied: &'static str) -> Self {
        Self { implied, may_be_unset: self.default.is_empty(), ..self }
    }

    /// Like [`Self::or`], for a property that cannot be unset once it has a value.
    pub const fn or_at_first(self, implied: &'static str) -> Self {
        Self { implied, ..self }
    }

    pub const fn used_as(self, usage: Usage) -> Self {
        Self { usage, ..self }
    }

    pub fn is_property(&self) -> bool {
        matches!(self.usage, Usage::Property | Usage::Entry)
    }
}

/// The names of a table of choices.
pub fn names<T>(choices: &[(&'static str, T)]) -> Vec<&'static str> {
    choices.iter().map(|choice| choice.0).collect()
}

/// The choice called `name`, which was checked against [`names`] when it was read.
#[track_caller]
pub fn chosen<T: Copy>(choices: &[(&str, T)], name: &str) -> T {
    choices.iter().find(|choice| choice.0 == name).unwrap_or_else(|| unreachable!("`{name}` is not a choice")).1
}
