//! The integration tests, as one program so that the library is linked once.

mod cases;
mod cli;
mod common;
mod desktop;
mod explainer;
mod export;
mod export_failures;
mod films;
mod gallery;
mod inputs;
mod keys;
mod language;
mod laws;
mod limits;
mod manual;
mod narration;
mod outside;
mod privacy;
mod ray_caster;
mod references;
mod render;
mod scenes;
mod space;
mod timing_laws;
mod window;
mod write_back;
