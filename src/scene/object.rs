//! An object: its first state, its family, and what happens to it.

use std::borrow::Cow;
use std::sync::Arc;

use super::Site;
use super::channel::Channel;
use super::form::{Form, Geometry, Kind};
use super::property::Property;
use super::state::{Look, Pose, State};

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
#[derive(Clone, Debug, Default)]
pub struct Family {
    /// A group's members, or the glyphs that a selection picks.
    pub members: Vec<ObjectId>,
    /// The parts that stand for single pieces, by piece; each is made when it is first needed.
    pub glyphs: Vec<Option<ObjectId>>,
    /// The parts of several pieces, largest first.
    pub selections: Vec<ObjectId>,
    /// For a part, the pieces of its parent that it stands for, in order.
    pub pieces: Vec<usize>,
}

static NO_FAMILY: Family =
    Family { members: Vec::new(), glyphs: Vec::new(), selections: Vec::new(), pieces: Vec::new() };

#[derive(Clone, Debug)]
pub struct Object {
    pub pose: Pose,
    pub look: Arc<Look>,
    pub form: Arc<Form>,
    /// The art of its first state.
    pub geometry: Geometry,
    /// Sorted by property.
    pub channels: Vec<Channel>,
    pub family: Option<Box<Family>>,
    /// Its group, or the object that it is a part of.
    pub parent: Option<ObjectId>,
    /// The object in whose space it lies, as a plot lies in its axes'.
    pub carrier: Option<ObjectId>,
    /// The function that made it.
    pub maker: &'static str,
    pub name: Option<Arc<str>>,
    pub site: Option<Site>,
    /// `None` for one that no call gave to the script, such as a part: see [`Timeline::key_of`](super::Timeline::key_of).
    pub key: Option<ObjectKey>,
}

impl Object {
    pub fn new(maker: &'static str, look: Arc<Look>, form: Arc<Form>, geometry: Geometry) -> Self {
        let pose = Pose::default();
        let channels = Vec::new();
        Self {
            pose,
            look,
            form,
            geometry,
            channels,
            family: None,
            parent: None,
            carrier: None,
            maker,
            name: None,
            site: None,
            key: None,
        }
    }

    #[inline]
    pub fn first_state(&self) -> State<'_> {
        State { pose: self.pose, look: Cow::Borrowed(&self.look), form: Cow::Borrowed(&self.form), morph: None }
    }

    pub fn family(&self) -> &Family {
        self.family.as_deref().unwrap_or(&NO_FAMILY)
    }

    pub fn family_mut(&mut self) -> &mut Family {
        self.family.get_or_insert_default()
    }

    /// The objects that take what is set on it and reaches parts.
    pub fn heirs(&self) -> impl Iterator<Item = ObjectId> {
        let family = self.family();
        family.members.iter().chain(family.glyphs.iter().flatten()).copied()
    }

    /// Whether its `at` is kept in scene coordinates.
    pub fn is_free(&self) -> bool {
        self.parent.is_none()
            && self.carrier.is_none()
            && !self.form.kind.lies_at_its_points()
            && !matches!(self.form.kind, Kind::Rider(_))
    }

    /// For a part, the object whose pieces it stands for.
    pub fn owner(&self) -> Option<ObjectId> {
        self.parent.filter(|_| !self.family().pieces.is_empty())
    }

    pub fn channel(&self, prop: Property) -> Option<&Channel> {
        self.channels.iter().find(|channel| channel.prop == prop)
    }

    pub fn channel_mut(&mut self, prop: Property) -> &mut Channel {
        let index = self.channels.partition_point(|channel| channel.prop < prop);
        if self.channels.get(index).is_none_or(|channel| channel.prop != prop) {
            self.channels.reserve_exact(1);
            self.channels.insert(index, Channel::new(prop));
        }
        &mut self.channels[index]
    }

    /// What to call it in a message or a list.
    pub fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(self.maker)
    }
}
