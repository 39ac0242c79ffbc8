//! The kinds that the scene makes by itself: the camera, parts, and pictures of fixed art.

use std::sync::Arc;

use super::{Built, DefaultPaint, Geometry, Kind, Origin, Role, ShapeSpec, Traits};
use crate::diagnostic::Diagnostic;
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::{Fault, Outcome};
use crate::shape::{Art, Paint};

/// An object with no art of its own, in one of the structural roles.
#[derive(Debug)]
pub struct Empty(pub Role);

impl Kind for Empty {
    fn traits(&self) -> Traits {
        Traits::structural(self.0)
    }

    fn build(&self, _: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(Art::default().into())
    }
}

pub const CAMERA_KEYS: &[Key] =
    &[property("zoom", ValueType::Positive, "1", "the camera's magnification; 2 shows everything twice as large")];
pub const ZOOM: Property = Property::Own(0);

pub fn camera() -> ShapeSpec {
    ShapeSpec::new(Empty(Role::Camera), CAMERA_KEYS).with(&CAMERA_KEYS[0], 1.0)
}

/// What an object in [`Role::Value`] holds: its first key.
pub const HELD_VALUE: Property = Property::Own(0);

/// Art that never changes, and takes its object's paints.
#[derive(Debug)]
pub struct Figure(pub Arc<Art>);

impl Kind for Figure {
    fn traits(&self) -> Traits {
        Traits { origin: Origin::Points, ..Traits::SHAPE }
    }

    fn build(&self, _: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(Built { geometry: Geometry { art: self.0.clone(), unit: 1.0 }, warnings: Vec::new() })
    }
}

/// Art that has all its own paints: an SVG, an image, or a copy of a part.
#[derive(Debug)]
pub struct Picture {
    pub art: Arc<Art>,
    /// The height of the art in its own units.
    pub height: f64,
}

pub const HEIGHT: Key =
    property("height", ValueType::BoxHeight, "4", "the height of the picture, in units; its width keeps in proportion");

impl Kind for Picture {
    fn traits(&self) -> Traits {
        let is_bitmap = matches!(&self.art.pieces[..], [only] if matches!(only.fill, Some(Paint::Image(_))));
        Traits {
            default_paint: DefaultPaint::None,
            has_parts: true,
            is_boxed_by_frame: true,
            unused: if is_bitmap { &[Property::Fill] } else { &[] },
            ..Traits::SHAPE
        }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        let geometry = Geometry { art: self.art.clone(), unit: spec.get(&HEIGHT).number() / self.height };
        Ok(Built { geometry, warnings: Vec::new() })
    }

    fn find_parts(&self, _: &ShapeSpec, art: &Art, what: &str) -> Option<Outcome<Vec<Vec<usize>>>> {
        let named = art.ids.iter().filter(|(id, _)| id == what);
        let found: Vec<Vec<usize>> = named.map(|(_, pieces)| pieces.clone().collect()).collect();
        if found.iter().any(Vec::is_empty) {
            let fault = Fault::new(format!("`{what}` is inside a filtered group, which is drawn as one picture"));
            return Some(Err(fault.hint("take that group as the part, or move the element out of it")));
        }
        let unknown = || Diagnostic::unknown("id in this picture", what, art.ids.iter().map(|(id, _)| id)).into();
        Some(if found.is_empty() { Err(unknown()) } else { Ok(found) })
    }
}
