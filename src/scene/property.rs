//! The table of the properties that every object has.
//!
//! One entry gives a property its field, its Rust type, its default, its flags, and the key that scripts know it by.
//! Reading, assigning, tweening, keying, copying and documenting it all follow from that entry. A kind's own
//! properties, such as a star's `inner`, are in that kind's file.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec2, DVec3};

use super::ObjectId;
use super::dim::Dims;
use super::morph::MorphStep;
use super::presence::{Exit, Presence, Shown};
use super::schema::{Key, ValueType, names, property};
use super::value::{Anchor, CAPS, JOINS, PaintSlot, PropertyValue, Stored};
use super::warp::Warps;
use crate::shape::{Blend, Cap, ColorFilter, Join, Shadow};
use crate::timing::Color;

/// The width of a stroke that nothing gives one, in pixels of a 1080-line frame.
pub const STROKE_WIDTH: f64 = 4.0;

/// How a property behaves.
#[derive(Clone, Copy)]
pub enum Flag {
    /// Setting it on a whole sets it on each part, and not on the picture that they make together.
    Inherited = 1,
    /// It moves, turns or sizes the object, and with it whatever lies in the object's space.
    Transform = 2,
    /// It places the anchor, so it depends on every other property, and is sampled and assigned after them.
    Position = 4,
    /// It is held between 0 and 1, once all its operations have been applied.
    Fraction = 8,
    /// Relative animations pile up on it, so that settled runs of them are worth summing up: see `summary.rs`.
    Summable = 16,
    /// It is kept just as a script gives it, on any object, and is never unset. Assigning it takes a short cut.
    Plain = 32,
}

macro_rules! properties {
    ($(
        $(#[$group_doc:meta])* $group:ident in $place:ident {$(
            $(#[$doc:meta])* $variant:ident($field:ident: $type:ty = $default:expr) [$($flag:ident),*] $($key:expr)?;
        )*}
    )*) => {
        /// Something about an object that can change with time.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Property {
            $($($(#[$doc])* $variant,)*)*
            /// The key with this index among those of the object's kind.
            Own(u8),
            /// `x`, `y` or `elevation`. Scripts name these, and what they do to them is written to `At`.
            Coordinate(u8),
            /// `width` or `height`. What scripts do to these is written to `SizeFactor`.
            Size(u8),
        }

        $(
            $(#[$group_doc])*
            pub struct $group { $($(#[$doc])* pub $field: $type,)* }

            impl $group {
                pub const DEFAULT: Self = Self { $($field: $default,)* };

                /// What a part starts with: the inherited properties as they are here, and the others' defaults.
                pub fn inherited(&self) -> Self {
                    let is_inherited = |property: Property| property.is(Flag::Inherited);
                    Self { $($field: if is_inherited(Property::$variant) { Clone::clone(&self.$field) } else { $default },)* }
                }
            }
        )*

        /// The properties of the table that scripts can name, with their keys.
        pub static COMMON: &[(Property, Key)] = &[$($($((Property::$variant, $key),)?)*)*];

        /// The keys of [`COMMON`] alone.
        pub const COMMON_KEYS: &[Key] = &[$($($($key,)?)*)*];

        impl Property {
            #[inline]
            pub const fn is(self, flag: Flag) -> bool {
                let flags = match self {
                    $($(Self::$variant => 0 $(| Flag::$flag as u8)*,)*)*
                    Self::Own(_) => 0,
                    Self::Coordinate(_) => Flag::Position as u8 | Flag::Transform as u8,
                    Self::Size(_) => Flag::Transform as u8,
                };
                flags & flag as u8 != 0
            }
        }

        impl super::state::State<'_> {
            pub fn get(&self, property: Property) -> PropertyValue {
                match property {
                    $($(Property::$variant => self.$place.$field.to_value(),)*)*
                    Property::Own(index) => self.spec.values[usize::from(index)].clone(),
                    Property::Coordinate(_) | Property::Size(_) => unreachable!("{property:?} is kept in another"),
                }
            }

            #[inline]
            pub fn set(&mut self, property: Property, mut value: PropertyValue) {
                if property.is(Flag::Fraction) {
                    value = value.number().clamp(0.0, 1.0).into();
                }
                match property {
                    $($(Property::$variant => self.$place().$field = Stored::from_value(value),)*)*
                    Property::Own(index) => self.set_own(index, value),
                    Property::Coordinate(_) | Property::Size(_) => unreachable!("{property:?} is kept in another"),
                }
            }
        }
    };
}

properties! {
    /// The properties that most animations change.
    #[derive(Clone, Copy, Debug)]
    Pose in pose {
        /// In its parent's space. For a shape that is given by points, this is an offset from where they lie.
        At(at: DVec3 = DVec3::ZERO) [Position, Transform, Summable]
            property("at", ValueType::Point, "", "the place of its anchor, in units").or("`{0, 0}`, or for a shape given by points, where they lie");
        Rotation(rotation: f64 = 0.0) [Transform, Summable, Plain]
            property("rotation", ValueType::Number, "", "the angle by which it is turned about its anchor, in radians counter-clockwise");
        /// Its third number is the z factor less the usual one: see `scaling.rs`.
        Scale(scale: DVec3 = DVec3::new(1.0, 1.0, 0.0)) [Transform, Summable, Plain]
            property("scale", ValueType::Pair, "", "the factor on its size, about its anchor: one number, or `{x, y}`");
        Opacity(opacity: f64 = 1.0) [Fraction, Summable, Plain]
            property("opacity", ValueType::Number, "", "how solid it is, from 0 to 1; its fill, stroke and parts fade as one picture");
        Z(z: f64 = 0.0) [Plain]
            property("z", ValueType::Number, "", "its place in the drawing order: higher is in front, and among equals what came on screen later");
        /// Whether it is on screen.
        Presence(presence: Presence = Presence::Never) [Inherited];
        /// How far it has appeared.
        Shown(shown: Shown = Shown::FULL) [Inherited];
    }

    /// The properties that seldom change, which objects that look alike share.
    #[derive(Clone, Debug, PartialEq)]
    Style in style {
        Fill(fill: PaintSlot = PaintSlot::UNSET) [Inherited]
            property("fill", ValueType::Paint, "", "the colour or gradient of its inside").or("none, or white for text and dots");
        Stroke(stroke: PaintSlot = PaintSlot::UNSET) [Inherited]
            property("stroke", ValueType::Paint, "", "the colour or gradient of its outline")
                .or("white, if a shape is given no fill either");
        /// This and the next three are `None` until they are given, so that an SVG keeps its own.
        StrokeWidth(stroke_width: Option<f64> = None) [Inherited]
            property("stroke_width", ValueType::Size, "", "the width of its outline, in pixels at 1080p; it grows with the camera's zoom, not with `scale`")
                .or("`4`, or an SVG's own");
        Dash(dash: Option<Arc<[f64]>> = None) [Inherited]
            property("dash", ValueType::Numbers, "", "the lengths of the dashes and gaps of its outline, in units; one number is for both").or("a solid line");
        Cap(cap: Option<Cap> = None) [Inherited]
            property("cap", ValueType::Choice(|| names(&CAPS)), "", "the shape of the ends of its stroke").or("`\"round\"`");
        Join(join: Option<Join> = None) [Inherited]
            property("join", ValueType::Choice(|| names(&JOINS)), "", "the shape of the corners of its stroke").or("`\"miter\"`, or `\"round\"` for lines and plots");
        Trim(trim: DVec2 = DVec2::Y) [Inherited]
            property("trim", ValueType::Range, "", "the part of its outline that is stroked, as `{from, to}` between 0 and 1");
        FillOpacity(fill_opacity: f64 = 1.0) [Inherited, Fraction]
            property("fill_opacity", ValueType::Number, "", "how solid its fill alone is, from 0 to 1");
        Anchor(anchor: Anchor = Anchor::CENTER) []
            property(
                "anchor",
                ValueType::Anchor,
                "",
                "the point that `at` places and that it turns and scales about: a side, an offset from its centre, or a baseline",
            )
            .or("`\"center\"`");
        Orientation(orientation: DQuat = DQuat::IDENTITY) [Transform]
            property("orientation", ValueType::Quat, "", "a `quat` that turns it in three dimensions; outside a space there is no perspective").or("it lies flat");
        FaceEye(face_eye: bool = false) []
            property("face_eye", ValueType::Flag, "", "whether, in a space, it stays upright and faces the eye")
                .or("`false`");
        Blur(blur: f64 = 0.0) []
            property("blur", ValueType::Size, "", "how far it is blurred, in units");
        Shadow(shadow: Option<Arc<Shadow>> = None) []
            property("shadow", ValueType::Shadow, "", "a drop shadow: `{ color, blur, offset }`, or `true` for the usual one").or("no shadow");
        Filter(filter: ColorFilter = ColorFilter::NONE) []
            property("filter", ValueType::Filter, "", "CSS's colour filters, such as `\"grayscale(1) contrast(1.2)\"`").or("no filter");
        Blend(blend: Blend = Blend::Normal) []
            property("blend", ValueType::Choice(|| names(&Blend::NAMES)), "", "how its colours mix with those under it, as in CSS")
                .or("`\"normal\"`");
        Clip(clip: Option<ObjectId> = None) []
            property("clip", ValueType::Object, "", "a shape outside which nothing of it shows; that shape moves on its own").or("all of it shows");
        Fixed(fixed: bool = false) []
            property("fixed", ValueType::Flag, "", "whether it is fixed to the screen: drawn as if the camera had never moved, above all that is not")
                .or("`false`");
        Halo(halo: Color = Color::TRANSPARENT) []
            property("halo", ValueType::Halo, "", "the colour of an outline behind it, which sets it off from a busy ground; `true` is the background's").or("no halo");
        /// By how much `width` and `height` have enlarged it, apart from its `scale`.
        SizeFactor(size_factor: f64 = 1.0) [Transform];
        Warp(warp: Option<Arc<Warps>> = None) [];
        /// A slant that rotation and scale cannot express: from a 3×3 warp, or from the group that a copy was taken out of.
        Skew(skew: Option<Arc<DMat3>> = None) [Transform];
        /// The morph that is drawn in its place.
        Morph(morph: Option<MorphStep> = None) [];
        /// The scene vector by which a jump takes that morph aside.
        Swing(swing: DVec3 = DVec3::ZERO) [];
        /// How `move_out` took it away, for `move_in` to bring it back.
        Exit(exit: Option<Arc<Exit>> = None) [];
        /// What `"dim_others"` does to its parts.
        Dims(dims: Dims = None) [];
    }
}

/// `x`, `y` and `elevation`, which every object with a place has, unless its kind has keys of those names.
pub static COORDINATES: [(Property, Key); 3] = [
    (Property::Coordinate(0), property("x", ValueType::Number, "", "the x of its `at`, in units")),
    (Property::Coordinate(1), property("y", ValueType::Number, "", "the y of its `at`, in units")),
    (Property::Coordinate(2), ELEVATION),
];

pub const ELEVATION: Key = property(
    "elevation",
    ValueType::Number,
    "",
    "the third coordinate of its `at`, in units, which counts only in a space",
)
.or("`0`");

/// `width` and `height`, unless its kind has a key of that name.
pub static SIZES: [(Property, Key); 2] = [(Property::Size(0), SIZE_KEYS[0]), (Property::Size(1), SIZE_KEYS[1])];
pub const SIZE_KEYS: [Key; 2] = [
    property(
        "width",
        ValueType::Size,
        "",
        "the width of its box, in units; setting it scales the object evenly about its anchor",
    )
    .or("its natural width"),
    property(
        "height",
        ValueType::Size,
        "",
        "the height of its box, in units; with `width` too, a `rect` or `ellipse` stretches and others fit inside",
    )
    .or("its natural height"),
];

impl Property {
    /// The property of the table that scripts call `name`, and its key.
    pub fn common(name: &str) -> Option<(Self, &'static Key)> {
        COMMON.iter().find(|(_, key)| key.name == name).map(|(property, key)| (*property, key))
    }
}
