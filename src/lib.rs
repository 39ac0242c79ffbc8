//! A live animation studio, and its engine as a library.

pub mod diagnostic;
pub mod timing;

#[cfg(feature = "import")]
pub mod import;

#[cfg(feature = "studio")]
pub mod cli;
#[cfg(feature = "studio")]
pub mod export;
#[cfg(feature = "studio")]
pub mod frame;
#[cfg(feature = "studio")]
pub mod render;
#[cfg(feature = "studio")]
pub mod scene;
#[cfg(feature = "studio")]
pub mod script;
#[cfg(feature = "studio")]
pub mod shape;
#[cfg(feature = "studio")]
pub mod simulate;
#[cfg(feature = "studio")]
pub mod sound;
#[cfg(feature = "studio")]
pub mod studio;
