//! Curves, layers, tracks and the juggler: timing for any Rust program. Scenes use the first three.
//!
//! A [`Signal`] is a value as a function of a key, which is usually time: a [`Curve`], a [`Track`], or one of those
//! with its domain, range or [`Timing`] changed. Tied to a property of your own type, it becomes an [`Animation`].
//! Set an animation's key yourself, or hand it to a [`Juggler`] to be played.
//!
//! ```
//! use inbetween::timing::{Clip, Curve, Juggler, Keyed, Signal, Start};
//!
//! #[derive(Default)]
//! struct Panel { x: f64, opacity: f32 }
//!
//! let slide = "quad_out".parse::<Curve>()?.with_range(-200.0, 0.0).with_domain([0.0, 0.5]);
//! let fade = Curve::linear().with_range(0.0, 1.0);
//!
//! let mut juggler = Juggler::new();
//! let first = juggler.schedule(Clip::new(slide.drive(|panel: &mut Panel, x| panel.x = x)), Start::Now);
//! juggler.schedule(Clip::new(fade.drive(|panel: &mut Panel, a| panel.opacity = a)), Start::After(first, 0.0));
//!
//! let mut panel = Panel::default();
//! juggler.advance(0.25, &mut panel);
//! assert_eq!((panel.x, panel.opacity), (-50.0, 0.0));
//! juggler.advance(0.5, &mut panel);
//! assert_eq!((panel.x, panel.opacity), (0.0, 0.25));
//! # Ok::<(), inbetween::diagnostic::Diagnostic>(())
//! ```

mod animation;
mod color;
mod curve;
mod juggler;
mod layers;
mod mix;
mod signal;
pub(crate) mod simplify;
mod track;
mod value;

pub use animation::{Animation, Collection, Driven, Properties};
pub use color::{Color, ColorSpace};
pub use curve::{Curve, Parameter};
pub use juggler::{Clip, ClipId, Juggler, Start};
pub use layers::{Layer, Mute, Stagger, Timing, Trace};
pub use mix::{Components, Mix, Neighbours};
pub use signal::{Keyed, Mapped, Ranged, Rekeyed, Signal};
pub use track::{Cursor, Interpolation, Key, Track};
pub use value::Value;
