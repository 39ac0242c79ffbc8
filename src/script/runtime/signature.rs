//! What the table of a call may hold.

use crate::scene::schema::{Key, Usage, ValueType};

pub const CURVE: ValueType = ValueType::Other("Curve");
pub const SPOT: ValueType = ValueType::Other("Point | Object | \"screen\"");

#[derive(Clone, Copy, Debug)]
pub struct Signature {
    /// The Luau type of its entries without a key.
    pub entry_type: &'static str,
    pub most_entries: usize,
    pub keys: &'static [Key],
    /// The keys that it has in common with all kinds, or with all verbs.
    pub shared: &'static [&'static [Key]],
    /// The Luau type of the values of other keys, if it takes any, such as its target's properties.
    pub open_type: Option<&'static str>,
}

impl Signature {
    pub const fn of(keys: &'static [Key]) -> Self {
        Self { entry_type: "", most_entries: 0, keys, shared: &[], open_type: None }
    }

    pub const fn with_entries(self, entry_type: &'static str, most_entries: usize) -> Self {
        Self { entry_type, most_entries, ..self }
    }

    /// This signature, taking any other key with a value of this Luau type.
    pub const fn open_to(self, open_type: &'static str) -> Self {
        Self { open_type: Some(open_type), ..self }
    }

    /// The keys that can be written as keys.
    pub fn all_keys(&self) -> impl Iterator<Item = &'static Key> + use<> {
        let own = self.keys.iter().filter(|key| !matches!(key.usage, Usage::Entry | Usage::Internal));
        own.chain(self.shared.iter().copied().flatten())
    }

    pub fn key(&self, name: &str) -> Option<&'static Key> {
        self.all_keys().find(|key| key.name == name)
    }
}
