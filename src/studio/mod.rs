//! The studio module.
