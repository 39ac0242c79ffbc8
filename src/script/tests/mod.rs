//! Tests that are generated from the catalog, so that they cover a new kind, property or verb by themselves.

mod dead_keys;
mod laws;
mod pictures;
mod random_scenes;
