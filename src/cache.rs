//! What is costly to make and asked for again at every reload.

use std::convert::Infallible;
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::{FxBuildHasher, FxHashMap};

/// A map that forgets what has not been used for longest, to hold about twice its budget at most.
pub(crate) struct Cache<K, V> {
    budget: usize,
    bytes: fn(&V) -> usize,
    generations: Mutex<Generations<K, V>>,
}

struct Generations<K, V> {
    young: FxHashMap<K, V>,
    young_bytes: usize,
    old: FxHashMap<K, V>,
}

impl<K: Hash + Eq, V: Clone> Cache<K, V> {
    pub const fn new(budget: usize, bytes: fn(&V) -> usize) -> Self {
        let young = FxHashMap::with_hasher(FxBuildHasher);
        let old = FxHashMap::with_hasher(FxBuildHasher);
        Self { budget, bytes, generations: Mutex::new(Generations { young, young_bytes: 0, old }) }
    }

    /// The value for `key`. `make` runs unlocked, and its failures are not kept.
    pub fn try_get<E>(&self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<V, E> {
        let aged = {
            let mut generations = self.lock();
            if let Some(value) = generations.young.get(&key) {
                return Ok(value.clone());
            }
            generations.old.remove(&key)
        };
        let value = aged.map_or_else(make, Ok)?;
        let mut generations = self.lock();
        if generations.young_bytes > self.budget {
            generations.old = std::mem::take(&mut generations.young);
            generations.young_bytes = 0;
        }
        generations.young_bytes += size_of::<(K, V)>() + (self.bytes)(&value);
        generations.young.insert(key, value.clone());
        Ok(value)
    }

    /// The value for `key`.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> V {
        let Ok(value) = self.try_get(key, || Ok::<_, Infallible>(make()));
        value
    }

    fn lock(&self) -> MutexGuard<'_, Generations<K, V>> {
        self.generations.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_what_is_used_and_forgets_the_rest() {
        let cache = Cache::<u32, u32>::new(1000, |_| 100);
        cache.get(0, || 7);
        for key in 1..500 {
            cache.get(key, || key);
            assert_eq!(cache.get(0, || 0), 7);
        }
        assert_eq!(cache.get(1, || 99), 99);
    }
}
