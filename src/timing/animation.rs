//! Signals tied to the properties of a program's own types, by closure or by name.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Keyed, Mix, Signal, Track, Value};
use crate::diagnostic::Diagnostic;

/// Puts a `Target` into its state at a key. It keeps no state of its own, so keys may come in any order.
pub trait Animation<Target>: Keyed {
    /// Sets the properties of `target` to what they are at `key`.
    fn set_key(&self, target: &mut Target, key: f64);
}

/// Shared, so that it can be played again.
impl<Target, A: Animation<Target> + ?Sized> Animation<Target> for Arc<A> {
    fn set_key(&self, target: &mut Target, key: f64) {
        A::set_key(self, target, key);
    }
}

/// See [`Signal::drive`].
#[derive(Clone)]
pub struct Driven<S, F> {
    pub(super) signal: S,
    pub(super) set: F,
}

impl<S: Keyed, F> Keyed for Driven<S, F> {
    fn domain(&self) -> [f64; 2] {
        self.signal.domain()
    }
}

impl<Target, S: Signal, F: Fn(&mut Target, S::Output)> Animation<Target> for Driven<S, F> {
    #[inline]
    fn set_key(&self, target: &mut Target, key: f64) {
        (self.set)(target, self.signal.at(key));
    }
}

/// Animations that are set by one key, in the order in which they were added. Each holds its ends outside its own domain.
///
/// ```
/// use inbetween::timing::{Animation, Collection, Curve, Keyed, Signal};
///
/// let by_speed = Collection::new()
///     .with(Curve::linear().with_domain([0.0, 200.0]).drive(|dial: &mut [f64; 2], needle| dial[0] = needle))
///     .with(Curve::linear().with_domain([120.0, 140.0]).drive(|dial: &mut [f64; 2], warning| dial[1] = warning));
/// let mut dial = [0.0; 2];
/// by_speed.set_key(&mut dial, 125.0);
/// assert_eq!((dial, by_speed.domain()), ([0.625, 0.25], [0.0, 200.0]));
/// ```
pub struct Collection<Target> {
    members: Vec<Member<Target>>,
    domain: Option<[f64; 2]>,
}

struct Member<Target> {
    animation: Box<dyn Animation<Target>>,
    domain: [f64; 2],
}

impl<Target> Default for Collection<Target> {
    fn default() -> Self {
        Self { members: Vec::new(), domain: None }
    }
}

impl<Target> Collection<Target> {
    /// With no animations.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds `animation`.
    pub fn push(&mut self, animation: impl Animation<Target> + 'static) {
        let domain @ [from, to] = animation.domain();
        self.domain = Some(self.domain.map_or(domain, |[first, last]| [first.min(from), last.max(to)]));
        self.members.push(Member { animation: Box::new(animation), domain });
    }

    /// The same with `animation` added.
    pub fn with(mut self, animation: impl Animation<Target> + 'static) -> Self {
        self.push(animation);
        self
    }
}

impl<Target> Keyed for Collection<Target> {
    fn domain(&self) -> [f64; 2] {
        self.domain.unwrap_or_default()
    }
}

impl<Target> Animation<Target> for Collection<Target> {
    fn set_key(&self, target: &mut Target, key: f64) {
        for Member { animation, domain: [from, to] } in &self.members {
            // Just before its start rather than on it, where a jump would already show its far side.
            animation.set_key(target, key.max(from.next_down()).min(*to));
        }
    }
}

/// Adds a track to a collection, or gives back the value that is of the wrong kind.
type Binder<Target> = Box<dyn Fn(&Track<Value>, &mut Collection<Target>) -> Result<(), Value>>;

/// The properties of a `Target` by name, for tracks that come from files.
///
/// ```
/// use inbetween::timing::{Animation, Properties, Track, Value};
///
/// struct Dashboard { needle: f64 }
///
/// let properties = Properties::new().with("needle.rotation", |dash: &mut Dashboard, angle: f64| dash.needle = angle);
/// let sweep = Track::evenly(vec![Value::Number(0.0), Value::Number(3.0)], 2.0)?;
/// let (animation, warnings) = properties.bind([("needle.rotation", &sweep), ("nedle.rotation", &sweep)]);
/// assert_eq!(warnings[0].hint.as_deref(), Some("did you mean `needle.rotation`?"));
///
/// let mut dash = Dashboard { needle: 0.0 };
/// animation.set_key(&mut dash, 1.0);
/// assert_eq!(dash.needle, 1.5);
/// # Ok::<(), inbetween::diagnostic::Diagnostic>(())
/// ```
pub struct Properties<Target> {
    binders: BTreeMap<String, Binder<Target>>,
}

impl<Target> Default for Properties<Target> {
    fn default() -> Self {
        Self { binders: BTreeMap::new() }
    }
}

impl<Target: 'static> Properties<Target> {
    /// With no properties.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same with a property called `name`, which holds one of the kinds of [`Value`].
    pub fn with<T>(mut self, name: impl Into<String>, set: impl Fn(&mut Target, T) + Clone + 'static) -> Self
    where
        T: Mix + TryFrom<Value, Error = Value> + 'static,
    {
        let bind = move |track: &Track<Value>, collection: &mut Collection<Target>| {
            collection.push(track.try_map(|value| T::try_from(value.clone()))?.drive(set.clone()));
            Ok(())
        };
        self.binders.insert(name.into(), Box::new(bind));
        self
    }

    /// The tracks as one animation, and a warning for each whose name is unknown or whose values are of the wrong kind.
    pub fn bind(
        &self,
        tracks: impl IntoIterator<Item = (impl AsRef<str>, impl Borrow<Track<Value>>)>,
    ) -> (Collection<Target>, Vec<Diagnostic>) {
        let mut collection = Collection::new();
        let mut warnings = Vec::new();
        for (name, track) in tracks {
            let name = name.as_ref();
            let fault = match self.binders.get(name).map(|bind| bind(track.borrow(), &mut collection)) {
                Some(Ok(())) => continue,
                Some(Err(value)) => Diagnostic::error(format!("`{name}` cannot take a {}", value.kind_name())),
                None => Diagnostic::unknown("property", name, self.binders.keys()),
            };
            warnings.push(Diagnostic { hint: fault.hint, ..Diagnostic::warning(fault.message) });
        }
        (collection, warnings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::timing::Curve;

    #[test]
    fn a_track_of_the_wrong_kind_is_reported_and_left_out() {
        let properties = Properties::new().with("x", |x: &mut f64, value| *x = value);
        let (animation, warnings) = properties.bind([("x", Track::evenly(vec![Value::Bool(true)], 1.0).unwrap())]);
        let mut x = 7.0;
        animation.set_key(&mut x, 0.0);
        assert_eq!((x, warnings), (7.0, vec![Diagnostic::warning("`x` cannot take a boolean")]));
    }

    #[test]
    fn a_short_member_holds_its_end() {
        let set = |index: usize| move |pair: &mut [f64; 2], value| pair[index] = value;
        let both = Collection::new()
            .with(Curve::linear().drive(set(0)))
            .with(Curve::linear().with_domain([0.0, 4.0]).drive(set(1)));
        let mut pair = [0.0; 2];
        both.set_key(&mut pair, 3.0);
        assert_eq!(pair, [1.0, 0.75]);
    }
}
