//! A live animation studio, and its engine as a library.
//!
//! | To | Use | Feature |
//! |---|---|---|
//! | Animate your own program | [`timing`]: curves, layers, tracks and the juggler | none |
//! | Read keyframe files | `import` | `import` |
//! | Load a scene, sample it and draw it into a wgpu texture | `script::load`, `scene::Timeline`, `render::Renderer` | `render` |
//! | Write videos and pictures | `export` | `studio`, the default |
//!
//! A scene goes through four steps. `script` runs its file, and records a `scene::Timeline`. The timeline gives a
//! `frame::Frame` for any time, which is plain data. `render` draws a frame, and `export` writes many.
//!
//! ```
//! let ease: inbetween::timing::Curve = "cubic-bezier(0.4, 0, 0.2, 1)".parse()?;
//! assert!(ease.at(0.5) > 0.75);
//! # Ok::<(), inbetween::diagnostic::Diagnostic>(())
//! ```

#![warn(missing_docs)]
#![cfg_attr(not(test), deny(unsafe_code))]
// The program uses parts of `scene`, `script` and `files` that a library without it has no way to reach.
#![cfg_attr(not(feature = "studio"), allow(dead_code, unused_imports))]

pub mod diagnostic;
pub mod timing;

#[cfg(feature = "import")]
pub mod assets;
#[cfg(feature = "import")]
pub mod import;

#[cfg(feature = "render")]
mod cache;
#[cfg(feature = "render")]
mod files;
#[cfg(feature = "render")]
pub mod frame;
#[cfg(feature = "render")]
pub mod render;
#[cfg(feature = "render")]
pub mod scene;
#[cfg(feature = "render")]
pub mod script;
#[cfg(feature = "render")]
pub mod shape;
#[cfg(feature = "render")]
pub mod simulate;
#[cfg(feature = "render")]
pub mod sound;
#[cfg(feature = "render")]
pub mod transcript;

// The program's entry point, which is no part of the library's interface.
#[cfg(feature = "studio")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "studio")]
pub mod export;
#[cfg(feature = "studio")]
mod new_scene;
#[cfg(feature = "studio")]
mod signals;
#[cfg(feature = "studio")]
mod studio;
