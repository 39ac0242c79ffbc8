//! Dimming all parts of a whole but some. It is one operation on the whole, however many parts that has.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::kind::Role;
use super::property::Property;
use super::state::State;
use super::value::Stored;
use super::{ObjectId, Sampler};

/// It multiplies the opacity of each member and glyph that is not spared.
#[derive(Clone, Debug, PartialEq)]
pub struct Dim {
    pub factor: f64,
    pub spared: Arc<FxHashSet<ObjectId>>,
}

pub type Dims = Option<Arc<[Dim]>>;

impl Dim {
    /// Adds this one, at a `share` of its strength, to the `earlier` dims.
    pub fn after(&self, earlier: Dims, share: f64) -> Dims {
        let own = Self { factor: 1.0 - (1.0 - self.factor) * share, spared: self.spared.clone() };
        if own.factor == 1.0 {
            earlier
        } else {
            Some(earlier.iter().flat_map(|all| all.to_vec()).chain([own]).collect())
        }
    }
}

impl Sampler<'_> {
    /// Gives `state` what its whole does to its opacity.
    #[cold]
    pub(super) fn apply_dims(&self, id: ObjectId, state: &mut State<'_>) {
        let object = self.object(id);
        let is_selection = object.role() == Role::Part && !object.family().members.is_empty();
        let Some(whole) =
            self.parent(id).filter(|&whole| !is_selection && self.object(whole).channel(Property::Dims).is_some())
        else {
            return;
        };
        // A whole's parts are sampled one after another, so its dims are kept for the next.
        let mut last = self.last_dims.borrow_mut();
        last.take_if(|last| last.0 != whole);
        let (_, dims) = last.get_or_insert_with(|| (whole, Dims::from_value(self.value(whole, Property::Dims))));
        let factor: f64 = dims
            .iter()
            .flat_map(|all| all.iter())
            .filter(|dim| !dim.spared.contains(&id))
            .map(|dim| dim.factor)
            .product();
        state.pose.opacity = (state.pose.opacity * factor).clamp(0.0, 1.0);
    }
}
