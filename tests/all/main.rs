//! The integration tests, as one program so that the library is linked once.

mod common;
mod desktop;
mod render;
