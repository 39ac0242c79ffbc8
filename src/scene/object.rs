//! An object: its first state, its family, and what happens to it.

use std::borrow::Cow;
use std::sync::Arc;

use glam::DAffine3;

use super::Site;
use super::channel::{Channel, Operation};
use super::kind::{Geometry, Origin, Role, ShapeSpec};
use super::property::{Flag, Pose, Property, Style};
use super::state::State;

/// An object of a scene, numbered in the order of making.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId(pub u32);

impl ObjectId {
    /// Every scene's first object.
    pub(crate) const CAMERA: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names an object in a way that survives reloads: by the calls that made it, and how many they had made before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectKey(pub(crate) u64);

/// What an object is made of.
///
/// A part that stands for one piece of a shape is called a glyph, though it may be a bar of an area or an element of
/// an SVG. A part that stands for several, such as `eq:part("x^2")`, is called a selection.
#[derive(Clone, Debug, Default)]
pub struct Family {
    /// A group's members, a shape's label, or what a selection stands for.
    pub members: Vec<ObjectId>,
    /// A shape's glyphs, by piece. Each is made when it is first needed.
    pub glyphs: Vec<Option<ObjectId>>,
    /// A shape's selections, largest first.
    pub selections: Vec<ObjectId>,
    /// For a part, the pieces of its parent that it stands for, in order.
    pub pieces: Vec<usize>,
    /// For a group, how many groups deep it is, itself included.
    pub group_depth: u16,
}

/// How an object became a member of a whole that was there already.
///
/// A copy has one too, if it must keep the transform of the group that it was copied out of.
#[derive(Clone, Copy, Debug)]
pub struct Joining {
    /// Until then it has no parent.
    pub time: f64,
    /// From the space that its `at` is in to the whole's, which kept it where it was.
    pub whole_from_parent: DAffine3,
}

/// How an object with no parent shares the space that another is in, as a plot shares that of its axes.
#[derive(Clone, Copy, Debug)]
pub struct Guest {
    pub of: ObjectId,
    pub since: f64,
}

static NO_FAMILY: Family =
    Family { members: Vec::new(), glyphs: Vec::new(), selections: Vec::new(), pieces: Vec::new(), group_depth: 0 };

#[derive(Clone, Debug)]
pub struct Object {
    pub pose: Pose,
    pub style: Arc<Style>,
    pub spec: Arc<ShapeSpec>,
    /// The art of its first state.
    pub geometry: Geometry,
    /// In the order in which they are sampled.
    pub channels: Vec<Channel>,
    pub family: Option<Box<Family>>,
    /// Its group, or the shape that it is a part of.
    pub parent: Option<ObjectId>,
    /// The object in whose space it lies without belonging to it, as a plot lies in that of its axes.
    pub coordinate_parent: Option<ObjectId>,
    pub joining: Option<Box<Joining>>,
    pub guest: Option<Box<Guest>>,
    /// The inherited properties that it does not take from its whole.
    pub independent: &'static [Property],
    /// Whether it clips something. Then only a call that names it puts it on screen.
    pub is_clip_shape: bool,
    /// The function that made it.
    pub maker: &'static str,
    pub name: Option<Arc<str>>,
    /// Its `id`, by which a whole finds it.
    pub tag: Option<Arc<str>>,
    pub site: Option<Site>,
    /// The calls that led to `site`, innermost first.
    pub callers: Box<[Site]>,
    /// The cursor at that call.
    pub made_at: f64,
    /// `None` for one that no call gave to the script, such as a part: see [`Timeline::key_of`](super::Timeline::key_of).
    pub key: Option<ObjectKey>,
}

impl Object {
    pub fn new(maker: &'static str, style: Arc<Style>, spec: Arc<ShapeSpec>, geometry: Geometry) -> Self {
        Self {
            pose: Pose::DEFAULT,
            style,
            spec,
            geometry,
            channels: Vec::new(),
            family: None,
            parent: None,
            coordinate_parent: None,
            joining: None,
            guest: None,
            independent: &[],
            tag: None,
            is_clip_shape: false,
            maker,
            name: None,
            site: None,
            callers: Box::default(),
            made_at: 0.0,
            key: None,
        }
    }

    /// An object in the default style, for a `spec` that cannot fail to build.
    pub fn plain(maker: &'static str, spec: ShapeSpec) -> Self {
        let geometry = spec.geometry(0.0);
        Self::new(maker, Arc::new(Style::DEFAULT), Arc::new(spec), geometry)
    }

    #[inline]
    pub fn first_state(&self) -> State<'_> {
        State { pose: self.pose, style: Cow::Borrowed(&self.style), spec: Cow::Borrowed(&self.spec) }
    }

    pub fn role(&self) -> Role {
        self.spec.traits.role
    }

    pub fn family(&self) -> &Family {
        self.family.as_deref().unwrap_or(&NO_FAMILY)
    }

    pub fn family_mut(&mut self) -> &mut Family {
        self.family.get_or_insert_default()
    }

    /// The objects directly inside it, which take the inherited properties that are set on it.
    pub fn children(&self) -> impl Iterator<Item = ObjectId> {
        let family = self.family();
        family.members.iter().chain(family.glyphs.iter().flatten()).copied()
    }

    /// How high it stands in its family: a whole's level is above that of everything inside it.
    pub fn level(&self) -> u16 {
        let family = self.family();
        match family.pieces.len() {
            1 => 0,
            2.. => 1,
            0 => 2 + family.group_depth,
        }
    }

    /// Whether its stored `at` is already a scene point, and needs no conversion.
    pub fn is_free(&self) -> bool {
        let is_at_its_origin = matches!(self.spec.traits.origin, Origin::BoxCenter | Origin::ArtZero);
        is_at_its_origin && self.parent.is_none() && self.coordinate_parent.is_none()
    }

    /// The object whose units and warps it shares: the axes or the plot that it is on, or the chart that it is a part of.
    #[inline]
    pub fn host(&self) -> Option<ObjectId> {
        self.coordinate_parent.or(self.parent.filter(|_| self.spec.traits.lies_in_whole))
    }

    /// For a part, the shape or the group whose pieces or members it stands for.
    pub fn owner(&self) -> Option<ObjectId> {
        self.parent.filter(|_| !self.family().pieces.is_empty())
    }

    pub fn channel(&self, property: Property) -> Option<&Channel> {
        self.channels.iter().find(|channel| channel.property == property)
    }

    /// The operations on a property, in order.
    pub fn operations(&self, property: Property) -> &[Operation] {
        self.channel(property).map_or(&[], Channel::operations)
    }

    /// The channel of a property, which is made if there is none yet.
    pub fn channel_mut(&mut self, property: Property) -> &mut Channel {
        let index = self.channels.iter().position(|channel| channel.property == property).unwrap_or_else(|| {
            let index = self.channels.partition_point(|channel| !channel.property.is(Flag::Position));
            self.channels.reserve_exact(1);
            self.channels.insert(index, Channel::new(property));
            index
        });
        &mut self.channels[index]
    }

    /// What to call it in a message or a list.
    pub fn label(&self) -> &str {
        self.name.as_deref().or(self.tag.as_deref()).unwrap_or(self.maker)
    }
}
