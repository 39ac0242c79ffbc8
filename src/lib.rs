//! A live animation studio, and its engine as a library.
//!
//! | To | Use | Features |
//! |---|---|---|
//! | Animate your own program | [`timing`]: curves, layers, tracks and the juggler | none |
//! | Read keyframe files | `import` | `import` |
//! | Load a scene, sample it and draw it into a wgpu texture | `script::load`, `scene::Timeline`, `render::Renderer` | default |
//! | Write videos and pictures | `export` | default |
//!
//! ```
//! let ease: inbetween::timing::Curve = "cubic-bezier(0.4, 0, 0.2, 1)".parse()?;
//! assert!(ease.at(0.5) > 0.75);
//! # Ok::<(), inbetween::diagnostic::Diagnostic>(())
//! ```

#![warn(missing_docs)]

pub mod diagnostic;
pub mod timing;

#[cfg(feature = "import")]
pub mod import;

// The program's entry point, which is no part of the library's interface.
#[cfg(feature = "studio")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "studio")]
pub mod export;
#[cfg(feature = "studio")]
mod files;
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
mod signals;
#[cfg(feature = "studio")]
pub mod simulate;
#[cfg(feature = "studio")]
pub mod sound;
#[cfg(feature = "studio")]
mod studio;
