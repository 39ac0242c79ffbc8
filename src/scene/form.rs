//! The kinds of object, their own keys, and the art that those make.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::Rect;

use super::datum::{Anchor, PropertyValue};
use super::property::Property;
use super::state::{PIXEL, named};
use super::{Fault, ObjectId, limits};
use crate::diagnostic::Diagnostic;
use crate::shape::plot::{Axes, Graph};
use crate::shape::{self, Align, Art, Drawn, TextStyle, primitive, to_vector};
use crate::simulate::ParticleField;

pub const ALIGNMENTS: [(&str, Align); 3] = [("left", Align::Left), ("center", Align::Center), ("right", Align::Right)];

/// A graph, and how its units lie in the space of its axes.
#[derive(Debug, PartialEq)]
pub struct Plot {
    pub graph: Graph,
    pub to_art: DAffine2,
}

/// A crowd of copies.
pub struct Crowd {
    pub field: ParticleField,
    /// One copy, about the origin, framed by the crowd's area.
    pub art: Arc<Art>,
}

impl std::fmt::Debug for Crowd {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} particles", self.field.len())
    }
}

impl PartialEq for Crowd {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

/// What an object is, with whatever about it cannot change.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Rect,
    Ellipse,
    Arc,
    /// A dot that rides this plot.
    Rider(ObjectId),
    RegularPolygon,
    Polygon,
    Star,
    Line,
    Arrow,
    Brace,
    Path,
    Text,
    Tex,
    Code,
    /// An SVG or an image, one unit high.
    Picture(Arc<Art>),
    Axes(Arc<Axes>),
    Plot(Arc<Plot>),
    Area(Arc<Plot>),
    /// The index of its trail in the timeline.
    Trace(usize),
    Particles(Arc<Crowd>),
    /// With its bounds when it was made.
    Group(Rect),
    Part,
    Value,
    Camera,
}

/// Which of an object's paints a piece takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inking {
    /// Both, as they are.
    Plain,
    /// One colour: the first piece is stroked with it and the others filled.
    Line,
    /// One colour, which fills.
    Solid,
}

impl Kind {
    /// Whether it lies where its points say, so that `at` is kept as an offset from there.
    pub fn lies_at_its_points(&self) -> bool {
        use Kind::*;
        matches!(
            self,
            Polygon | Line | Arrow | Brace | Path | Plot(_) | Area(_) | Trace(_) | Particles(_) | Group(_) | Part
        )
    }

    /// Whether its centre is the origin of its art, though its box is not even about that.
    pub fn is_round(&self) -> bool {
        matches!(self, Self::Arc | Self::RegularPolygon | Self::Star | Self::Axes(_))
    }

    /// Whether its pieces are parts.
    pub fn has_glyphs(&self) -> bool {
        matches!(self, Self::Text | Self::Tex | Self::Code | Self::Picture(_) | Self::Area(_))
    }

    pub fn has_picture(&self) -> bool {
        !matches!(self, Self::Value | Self::Camera)
    }

    pub fn inking(&self) -> Inking {
        match self {
            Self::Line | Self::Arrow | Self::Plot(_) | Self::Trace(_) => Inking::Line,
            Self::Brace | Self::Axes(_) => Inking::Solid,
            _ => Inking::Plain,
        }
    }
}

/// Art, and the size of its unit.
#[derive(Clone, Debug)]
pub struct Geometry {
    pub art: Arc<Art>,
    pub unit: f64,
}

impl From<Art> for Geometry {
    fn from(art: Art) -> Self {
        Self { art: Arc::new(art), unit: 1.0 }
    }
}

impl Geometry {
    /// From the art's space to the object's.
    pub fn to_local(&self) -> DAffine2 {
        DAffine2::from_scale(DVec2::splat(self.unit))
    }

    /// The same, for one frame only. An outline that others share, such as a plain rectangle's, stays as it is.
    pub fn volatile(mut self) -> Self {
        for piece in Arc::make_mut(&mut self.art).pieces.iter_mut() {
            piece.outline.mark_volatile();
        }
        self
    }

    /// The box that this anchor refers to: on a baseline, it has no height.
    #[inline]
    pub fn frame_for(&self, anchor: &Anchor) -> Rect {
        let frame = self.frame();
        if !anchor.on_baseline {
            return frame;
        }
        let y = self.art.baseline.map_or(frame.y0, |baseline| baseline * self.unit);
        Rect { y0: y, y1: y, ..frame }
    }

    /// The art's box in the object's space.
    pub fn frame(&self) -> Rect {
        self.art.frame.scale_from_origin(self.unit)
    }
}

/// A kind with its own keys.
#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    pub kind: Kind,
    pub keys: Vec<(Property, PropertyValue)>,
}

impl Form {
    pub fn new(kind: Kind) -> Self {
        Self { kind, keys: Vec::new() }
    }

    pub fn has(&self, prop: Property) -> bool {
        self.keys.iter().any(|key| key.0 == prop)
    }

    /// Which coordinate of `at` a property is, unless this form has it as a key of its own.
    pub fn axis(&self, prop: Property) -> Option<usize> {
        [Property::X, Property::Y].iter().position(|&coordinate| coordinate == prop).filter(|_| !self.has(prop))
    }

    pub fn get(&self, prop: Property) -> &PropertyValue {
        self.keys.iter().find(|key| key.0 == prop).map_or(&PropertyValue::Nothing, |key| &key.1)
    }

    pub fn set(&mut self, prop: Property, datum: PropertyValue) {
        match self.keys.iter_mut().find(|key| key.0 == prop) {
            Some(key) => key.1 = datum,
            None => self.keys.push((prop, datum)),
        }
    }

    /// Its art, with the warnings of making it. `ends` are a line's, in its parent's space.
    pub fn build(&self, stroke_width: f64, ends: [DVec2; 2]) -> Result<(Geometry, Vec<Diagnostic>), Fault> {
        let number = |prop| self.get(prop).number();
        let count = |prop, least| number(prop).round().clamp(least, limits::CORNERS) as u32;
        let sized = |drawn: Drawn| Ok((Geometry { art: drawn.art, unit: number(Property::Size) }, drawn.warnings));
        let radius = number(Property::Radius);
        let text = self.get(Property::Text).text();
        let art = match &self.kind {
            Kind::Rect => primitive::rect(self.get(Property::Size).pair(), radius),
            Kind::Ellipse | Kind::Rider(_) => primitive::ellipse(self.get(Property::Radius).pair()),
            Kind::Arc => primitive::arc(radius, number(Property::From), number(Property::To)),
            Kind::RegularPolygon => primitive::regular_polygon(count(Property::Sides, 3.0), radius),
            Kind::Star => {
                let inner =
                    if let PropertyValue::Number(inner) = self.get(Property::Inner) { *inner } else { radius * 0.4 };
                primitive::star(count(Property::Points, 2.0), radius, inner)
            }
            Kind::Polygon => primitive::polygon(if let PropertyValue::Points(points) = self.get(Property::Points) {
                points
            } else {
                &[]
            }),
            Kind::Line => primitive::line(ends[0], ends[1]),
            Kind::Arrow => primitive::arrow(ends[0], ends[1], stroke_width * PIXEL),
            Kind::Brace => primitive::brace(ends[0], ends[1]),
            Kind::Path => primitive::path(text)?,
            Kind::Text => return sized(shape::text(text, &self.text_style())),
            Kind::Code => return sized(shape::code(text, self.get(Property::Language).text())?),
            Kind::Tex => {
                return sized(shape::tex(text).map_err(|error| Fault {
                    within: error.offset.map(|offset| offset as u32),
                    ..error.diagnostic.into()
                })?);
            }
            Kind::Picture(art) => {
                return Ok((Geometry { art: art.clone(), unit: number(Property::Height) }, Vec::new()));
            }
            Kind::Particles(crowd) => return Ok((Geometry { art: crowd.art.clone(), unit: 1.0 }, Vec::new())),
            Kind::Axes(axes) => axes.art()?,
            Kind::Plot(plot) => plot.graph.art(plot.to_art),
            Kind::Area(plot) => {
                let bars =
                    matches!(self.get(Property::Bars), PropertyValue::Number(_)).then(|| count(Property::Bars, 1.0));
                plot.graph.area(self.get(Property::X).pair().to_array(), bars, plot.to_art)
            }
            Kind::Group(frame) => Art { frame: *frame, ..Art::default() },
            Kind::Trace(_) | Kind::Part | Kind::Value | Kind::Camera => Art::default(),
        };
        Ok((art.into(), Vec::new()))
    }

    fn text_style(&self) -> TextStyle {
        TextStyle {
            font: if let PropertyValue::Font(font, _) = self.get(Property::Font) {
                Some((**font).clone())
            } else {
                None
            },
            weight: self.get(Property::Weight).number() as f32,
            italic: *self.get(Property::Italic) == PropertyValue::Bool(true),
            align: named(&ALIGNMENTS, self.get(Property::Align).text()),
            wrap: Some(self.get(Property::Wrap).number() / self.get(Property::Size).number())
                .filter(|ems| ems.is_normal()),
            letter_spacing: self.get(Property::LetterSpacing).number(),
        }
    }
}

/// The centre of a box, and half its size.
pub fn center_and_half(rect: Rect) -> (DVec2, DVec2) {
    (to_vector(rect.center()), DVec2::new(rect.width(), rect.height()) / 2.0)
}
