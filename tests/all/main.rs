//! The integration tests, as one program so that the library is linked once.

mod assistants;
mod browser;
mod cases;
mod cli;
#[cfg_attr(not(unix), allow(dead_code, reason = "the tests that wait need Unix"))]
mod common;
mod definitions;
#[cfg(target_os = "linux")]
mod desktop;
mod documents;
mod explainer;
mod export;
mod export_failures;
mod films;
mod gallery;
mod handoff;
mod inputs;
mod keys;
mod language;
mod large;
mod laws;
mod limits;
mod manual;
mod narration;
#[cfg(target_os = "linux")]
mod outside;
mod page;
mod privacy;
mod ray_caster;
mod references;
mod render;
mod scenes;
mod space;
mod timing_laws;
mod web;
#[cfg(target_os = "linux")]
mod window;
#[cfg(target_os = "linux")]
mod write_back;
