//! What the scene needs to know of a kind of object. Each kind that scripts can make is one file in `script/kinds`.

pub mod builtin;

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use glam::{DAffine2, DVec2, DVec3};
use kurbo::Rect;

use super::embed::Embedded;
use super::property::{COMMON, COORDINATES, Property, SIZES};
use super::schema::{Key, ValueType};
use super::state::State;
use super::value::{Anchor, PropertyValue};
use super::{ObjectId, Outcome, Sampler};
use crate::diagnostic::Diagnostic;
use crate::shape::plot::{Chart, Graph};
use crate::shape::space::Eye;
use crate::shape::{Art, Join};
use crate::simulate::ParticleField;
use crate::timing::{Color, Mix};

/// A kind of object, with whatever about it cannot change. A plain shape needs only [`Kind::build`].
pub trait Kind: Any + Debug + Send + Sync {
    fn traits(&self) -> Traits {
        Traits::SHAPE
    }

    /// Its art, from its own keys. `stroke_width` is in scene units, and counts only with [`Traits::needs_stroke_width`].
    fn build(&self, spec: &ShapeSpec, stroke_width: f64) -> Outcome<Built>;

    /// With [`Traits::is_live`]: its art at this moment, if that depends on other objects or on time.
    fn live_geometry(&self, _scene: &Sampler<'_>, _id: ObjectId, _state: &State<'_>) -> Option<Geometry> {
        None
    }

    /// For a kind of which two objects morph by mixing their keys: those keys, with no object among them.
    fn keys_to_mix(&self, _scene: &Sampler<'_>, _id: ObjectId, _state: &State<'_>) -> Option<ShapeSpec> {
        None
    }

    /// The value that one of its keys has in effect while it is not given, from which a tween of that key starts.
    fn implied(&self, _scene: &Sampler<'_>, _id: ObjectId, _key: &Key) -> Option<PropertyValue> {
        None
    }

    /// Whether, when text is appended to this key, building the new end alone finds all that could be wrong with it.
    fn is_typed(&self, _key: &Key) -> bool {
        false
    }

    /// Whether [`Kind::build`] could fail or warn with this new value of a key. If so, it is built when that is assigned.
    fn may_refuse(&self, _key: &Key, _value: &PropertyValue) -> bool {
        false
    }

    /// For `obj:part(what)`: the pieces of each occurrence of `what`. `None` if its parts have no names.
    fn find_parts(&self, _spec: &ShapeSpec, _art: &Art, _what: &str) -> Option<Outcome<Vec<Vec<usize>>>> {
        None
    }

    /// For `obj:cell`, `:row` and `:column`: the indices of its parts in a row and a column, which count from 0. `None` if
    /// it has no cells.
    fn find_cells(&self, _art: &Art, _row: Option<usize>, _column: Option<usize>) -> Option<Vec<usize>> {
        None
    }

    /// What a script can read of it under this name, beyond what it can of any object.
    fn measure(&self, _scene: &Sampler<'_>, _id: ObjectId, _name: &str) -> Option<PropertyValue> {
        None
    }

    /// For a kind that takes any width and height: the value of one of its keys that gives it this size.
    fn stretched(&self, _size: DVec2) -> Option<(&'static Key, PropertyValue)> {
        None
    }

    /// The point of its own space that its label stands beside, and the direction in which it stands off.
    fn label_spot(&self, _scene: &Sampler<'_>, _id: ObjectId) -> Option<[DVec2; 2]> {
        None
    }

    /// With [`Traits::has_chart`]: what it shows.
    fn chart(&self, _spec: &ShapeSpec) -> Option<Chart> {
        None
    }

    /// With [`Traits::is_plot`]: its graph on the `chart` of its axes, for the dots and areas that keep to it.
    fn plot(&self, _spec: &ShapeSpec, _chart: Option<Chart>) -> Option<Plot> {
        None
    }

    /// With [`Origin::OnPlot`]: the plot that it rides, and the key that says where.
    fn ride(&self, _spec: &ShapeSpec) -> Option<Ride> {
        None
    }

    /// With [`Traits::is_space`]: what sees its members.
    fn eye(&self, _spec: &ShapeSpec) -> Option<Eye> {
        None
    }

    /// With [`Traits::is_embed`]: the scene that it shows. Its art is that scene's frame, in that scene's units.
    fn embedded(&self) -> Option<&Embedded> {
        None
    }

    /// For particles: the places at which its art is repeated.
    fn particles(&self) -> Option<&ParticleField> {
        None
    }
}

/// The rules of a kind. Write them as changes to [`Traits::SHAPE`].
#[derive(Clone, Copy, Debug)]
pub struct Traits {
    pub role: Role,
    pub origin: Origin,
    pub paint_mode: PaintMode,
    pub default_paint: DefaultPaint,
    /// Whether its pieces are letters, which are meant to be read.
    pub is_writing: bool,
    /// Whether each of its pieces is a part.
    pub has_parts: bool,
    /// Whether its pieces' own colours, such as a keyword's, show through the fill that it is made with.
    pub keeps_own_colors: bool,
    /// Whether its box is the frame of its art, as a picture's is, and not the box of its ink.
    pub is_boxed_by_frame: bool,
    /// Whether it is an ellipse, at whose rim an arrow stops.
    pub is_round: bool,
    /// Whether [`Kind::live_geometry`] is asked.
    pub is_live: bool,
    /// Whether its art changes with `stroke_width`.
    pub needs_stroke_width: bool,
    /// Whether each new value of a key gives a new outline, which is then not worth caching during a tween.
    pub is_volatile: bool,
    /// Whether a warp only moves it.
    pub keeps_shape: bool,
    /// Whether it is a pair of axes.
    pub has_chart: bool,
    /// Whether it is a graph that dots can ride.
    pub is_plot: bool,
    /// Whether it is drawn in the very space of its whole, as the grid of some axes is.
    pub lies_in_whole: bool,
    /// Whether, when it is filled, it lies just behind its [attachments](ShapeSpec::attachments).
    pub is_backdrop: bool,
    /// Whether it shows what lies in the box of its attachment.
    pub is_inset: bool,
    /// Whether it shows another scene.
    pub is_embed: bool,
    /// Whether it is a group with depth and an eye of its own.
    pub is_space: bool,
    /// Whether it can be drawn only in one of those.
    pub needs_space: bool,
    /// The common properties that can do nothing on it. Setting one is an error.
    pub unused: &'static [Property],
}

impl Traits {
    /// One outline, centred on `at`, that is filled and stroked.
    pub const SHAPE: Self = Self {
        role: Role::Shape,
        origin: Origin::BoxCenter,
        paint_mode: PaintMode::FillAndStroke,
        default_paint: DefaultPaint::Outline,
        is_writing: false,
        has_parts: false,
        keeps_own_colors: false,
        is_boxed_by_frame: false,
        is_round: false,
        is_live: false,
        needs_stroke_width: false,
        is_volatile: false,
        keeps_shape: false,
        has_chart: false,
        is_plot: false,
        lies_in_whole: false,
        is_backdrop: false,
        is_inset: false,
        is_embed: false,
        is_space: false,
        needs_space: false,
        unused: &[],
    };

    /// A line through points, in one colour.
    pub const LINE: Self =
        Self { origin: Origin::Points, paint_mode: PaintMode::Line, unused: &[Property::FillOpacity], ..Self::SHAPE };

    /// Filled pieces in one colour, whose thickness is their stroke width.
    pub const SOLID: Self = Self {
        paint_mode: PaintMode::Solid,
        default_paint: DefaultPaint::Fill(Color::WHITE),
        needs_stroke_width: true,
        unused: &[Property::Dash, Property::Cap, Property::Join, Property::Trim],
        ..Self::SHAPE
    };

    /// Glyphs, each of which is a part.
    pub const WRITING: Self = Self {
        default_paint: DefaultPaint::Fill(Color::WHITE),
        is_writing: true,
        has_parts: true,
        keeps_own_colors: true,
        ..Self::SHAPE
    };

    /// No art of its own.
    pub const fn structural(role: Role) -> Self {
        let origin = if matches!(role, Role::Group | Role::Part) { Origin::Points } else { Origin::BoxCenter };
        Self { role, origin, default_paint: DefaultPaint::None, ..Self::SHAPE }
    }

    pub fn has_picture(&self) -> bool {
        !matches!(self.role, Role::Value | Role::Camera)
    }
}

/// An object's place in the structure of a scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It has art of its own.
    Shape,
    Group,
    /// It stands for some pieces of a shape.
    Part,
    /// It holds a value, and has neither a place nor a picture.
    Value,
    Camera,
}

/// What `at` places while the anchor is `"center"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The centre of its box.
    BoxCenter,
    /// The origin of its art, which need not be the centre of its box, as with an arc or a star.
    ArtZero,
    /// The centre of its box, but it lies where its points say, so `at` is kept as an offset from there.
    Points,
    /// The centre of its box, which [`Kind::ride`] keeps on a plot.
    OnPlot,
}

/// How an object's fill and stroke are put on its pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PaintMode {
    FillAndStroke,
    /// One colour, by either name, which strokes its pieces and fills an arrow's heads. Its corners are round.
    Line,
    /// One colour, by either name, which fills every piece.
    Solid,
    /// Its fill, or its stroke while it has been given no fill, fills every piece.
    Label,
}

impl PaintMode {
    pub fn usual_join(self) -> Join {
        if self == Self::Line { Join::Round } else { Join::Miter }
    }
}

/// The paint of an object that was given neither fill nor stroke.
#[derive(Clone, Copy, Debug)]
pub enum DefaultPaint {
    None,
    /// A white stroke.
    Outline,
    Fill(Color),
}

/// A graph, and the chart that it is on.
#[derive(Clone, Debug, PartialEq)]
pub struct Plot {
    pub graph: Graph,
    pub chart: Chart,
}

/// How an object keeps to a plot.
#[derive(Clone, Copy, Debug)]
pub struct Ride {
    pub plot: ObjectId,
    /// The rider's own property that is its x on the plot.
    pub x: Property,
}

/// A kind, with the values of its own keys.
#[derive(Clone, Debug)]
pub struct ShapeSpec {
    pub kind: Arc<dyn Kind>,
    /// Those of `kind`, kept here because every sample reads them.
    pub traits: Traits,
    pub keys: &'static [Key],
    /// One for each of `keys`; [`PropertyValue::Nothing`] for a key that is not kept.
    pub values: Vec<PropertyValue>,
}

impl ShapeSpec {
    /// A spec whose keys have no values yet.
    pub fn new(kind: impl Kind, keys: &'static [Key]) -> Self {
        Self { traits: kind.traits(), kind: Arc::new(kind), keys, values: vec![PropertyValue::Nothing; keys.len()] }
    }

    /// This spec with a value for one key.
    pub fn with(mut self, key: &Key, value: impl Into<PropertyValue>) -> Self {
        let index = self.index_of(key);
        self.values[index] = value.into();
        self
    }

    #[track_caller]
    fn index_of(&self, key: &Key) -> usize {
        let index = self.keys.iter().position(|own| own.name == key.name);
        index.unwrap_or_else(|| unreachable!("{:?} has no key `{}`", self.kind, key.name))
    }

    #[track_caller]
    pub fn get(&self, key: &Key) -> &PropertyValue {
        &self.values[self.index_of(key)]
    }

    #[track_caller]
    pub fn property_of(&self, key: &Key) -> Property {
        Property::Own(self.index_of(key) as u8)
    }

    /// Its own properties, with their keys.
    pub fn properties(&self) -> impl Iterator<Item = (Property, &'static Key)> + use<> {
        let keys = self.keys.iter().zip(0..).filter(|(key, _)| key.is_property());
        keys.map(|(key, index)| (Property::Own(index), key))
    }

    /// Its own property of this name.
    pub fn own(&self, name: &str) -> Option<(Property, &'static Key)> {
        self.properties().find(|(_, key)| key.name == name)
    }

    /// The key that scripts know a property by; `None` for one that they cannot name.
    pub fn key_of(&self, property: Property) -> Option<&'static Key> {
        match property {
            Property::Own(index) => self.keys.get(usize::from(index)),
            _ => {
                COMMON.iter().chain(&COORDINATES).chain(&SIZES).find(|known| known.0 == property).map(|known| &known.1)
            }
        }
    }

    /// The objects that its keys name, such as those that an arrow joins.
    pub fn attachments(&self) -> impl Iterator<Item = ObjectId> {
        self.values.iter().flat_map(PropertyValue::objects).copied()
    }

    /// Whether a property is one of its [ends](ValueType::End).
    pub fn is_end(&self, property: Property) -> bool {
        matches!(property, Property::Own(index) if matches!(self.keys[usize::from(index)].takes, ValueType::End))
    }

    /// Its keys that are ends, and hold points.
    pub fn loose_ends(&self) -> impl Iterator<Item = (Property, DVec3)> {
        let ends =
            self.keys.iter().zip(&self.values).zip(0..).filter(|((key, _), _)| matches!(key.takes, ValueType::End));
        ends.filter_map(|((_, value), index)| Some((Property::Own(index), value.as_triple()?)))
    }

    /// Its kind, if that is a `K`.
    pub fn downcast<K: Kind>(&self) -> Option<&K> {
        (&*self.kind as &dyn Any).downcast_ref()
    }

    pub fn is_same_kind(&self, other: &Self) -> bool {
        (*self.kind).type_id() == (*other.kind).type_id()
    }

    /// Whether both are sure to make the same art. Kinds that hold data are not compared.
    pub fn is_equal(&self, other: &Self) -> bool {
        std::ptr::eq(self.keys, other.keys)
            && self.values == other.values
            && self.is_same_kind(other)
            && size_of_val(&*self.kind) == 0
    }

    pub fn ride(&self) -> Option<Ride> {
        (self.traits.origin == Origin::OnPlot).then(|| self.kind.ride(self))?
    }

    /// Its art, or why there is none.
    pub fn build(&self, stroke_width: f64) -> Outcome<Built> {
        self.kind.build(self, stroke_width)
    }

    /// Its art. What could not be built was reported when it was assigned, and is empty.
    pub fn geometry(&self, stroke_width: f64) -> Geometry {
        self.build(stroke_width).map_or_else(|_| Art::default().into(), |built| built.geometry)
    }
}

/// A kind's art, with what could not be drawn as asked.
pub struct Built {
    pub geometry: Geometry,
    pub warnings: Vec<Diagnostic>,
}

impl From<Art> for Built {
    fn from(art: Art) -> Self {
        Self { geometry: art.into(), warnings: Vec::new() }
    }
}

/// Art, and the size of its unit in the object's space.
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
    pub fn object_from_art(&self) -> DAffine2 {
        DAffine2::from_scale(DVec2::splat(self.unit))
    }

    /// This geometry, marked as needed for one frame only. An outline that others share, such as a plain rectangle's, stays as it is.
    pub fn volatile(mut self) -> Self {
        for piece in &mut Arc::make_mut(&mut self.art).pieces {
            piece.outline.mark_volatile();
        }
        self
    }

    /// The art's box in the object's space.
    pub fn bounds(&self) -> Rect {
        self.art.frame.scale_from_origin(self.unit)
    }

    /// The elevation of the middle of its box.
    pub fn middle(&self) -> f64 {
        self.art.elevations.element_sum() / 2.0 * self.unit
    }

    /// The box that this anchor refers to. On a baseline it has no height.
    #[inline]
    pub fn bounds_for(&self, anchor: &Anchor) -> Rect {
        let frame = self.bounds();
        if anchor.baseline == 0.0 {
            return frame;
        }
        let y = self.art.baseline.map_or(frame.y0, |baseline| baseline * self.unit);
        Rect { y0: frame.y0.mix(&y, anchor.baseline), y1: frame.y1.mix(&y, anchor.baseline), ..frame }
    }

    /// The box around some of its pieces, in the object's space.
    pub fn bounds_of_pieces(&self, pieces: &[usize]) -> Rect {
        let boxes = pieces.iter().filter_map(|&piece| self.art.pieces.get(piece)?.bounds_under(self.object_from_art()));
        boxes.reduce(|a, b| a.union(b)).unwrap_or_default()
    }
}
