//! Finds the call that decides a property of an object at some moment, which is where the studio writes a new value.

use std::ops::RangeInclusive;

use glam::{DMat2, DVec2};

use super::action::Action;
use super::channel::Operation;
use super::kind::Role;
use super::kind::builtin::HELD_VALUE;
use super::property::{COMMON, COORDINATES, Flag, Property, SIZES};
use super::schema::{Key, Usage};
use super::space::{Conversion, inverse};
use super::value::PropertyValue;
use super::{Clip, ObjectId, Sampler, Site, Timeline};
use crate::timing::{Color, Value};

/// An animation that has come less far than this hardly shows, so what came before it decides.
const LEAST_PROGRESS: f64 = 0.1;

/// How a call decides a property.
#[derive(Clone, Debug)]
pub enum Decision {
    /// It made the object. `first` is the value that it gave, or that was taken by default.
    Constructor { first: PropertyValue },
    /// A line such as `a.x = 1`, which assigns the key of this name.
    Assignment(&'static str),
    /// The clip with this index animates it. `entry` is the key of the clip's call that holds the amount or the goal.
    Clip { index: usize, entry: &'static str, progress: f64 },
    /// A clip plays one of its tracks, both given by their indices, and has reached the key `at`.
    Track { clip: usize, track: usize, at: f64 },
}

#[derive(Clone, Debug)]
pub struct Decider {
    /// The call, and then its callers.
    pub stack: Vec<Site>,
    pub decision: Decision,
    /// Takes a movement on screen to the same movement in the scene as that call saw it.
    pub then_from_now: DMat2,
}

/// The calls that a search for a decider passes over.
#[derive(Clone, Copy, Default)]
pub struct Passing<'a> {
    /// The names of coordinates, such as `y`. A call that sets only one of these is passed over.
    pub beside: &'a [&'a str],
    /// Whether it passes over a `shift`, `rotate` or `scale` of several objects, which would change the others too.
    pub shared: bool,
}

/// Why no literal decides a property: what does, and where that is written.
#[derive(Clone, Debug)]
pub struct Undecided {
    pub cause: String,
    pub site: Option<Site>,
}

impl Timeline {
    /// The properties that a script can name on an object, its kind's own first.
    pub(crate) fn named_properties(&self, id: ObjectId) -> Vec<(Property, &'static Key)> {
        let spec = &self.objects[id.index()].spec;
        let common =
            COMMON.iter().filter(|(property, _)| spec.traits.has_picture() && !spec.traits.unused.contains(property));
        let sizes = SIZES.iter().filter(|(_, key)| spec.traits.has_picture() && spec.own(key.name).is_none());
        let is_in_space = self.space_of(id, self.duration).is_some();
        let common = common.filter(|(property, _)| is_in_space || *property != Property::FaceEye);
        let elevation = COORDINATES[2..].iter().filter(|_| is_in_space && spec.ride().is_none());
        let (places, common): (Vec<_>, Vec<_>) = common.partition(|(property, _)| *property == Property::At);
        let common = places.into_iter().chain(elevation).chain(common);
        spec.properties().chain(common.chain(sizes).map(|(property, key)| (*property, key))).collect()
    }

    /// The space that an object is in at `time`.
    pub(crate) fn space_of(&self, id: ObjectId, time: f64) -> Option<ObjectId> {
        self.at(time).space_of(id)
    }

    /// Turns a movement on screen into one of the object. In a space, that keeps the object at its elevation.
    pub(crate) fn own_from_seen(&self, id: ObjectId, time: f64) -> DMat2 {
        let scene = self.at(time);
        scene.space_of(id).map_or(DMat2::IDENTITY, |space| inverse(scene.seen_by(space, id)).matrix2)
    }

    /// The spaces that show at `time`.
    pub(crate) fn spaces(&self, time: f64) -> impl Iterator<Item = ObjectId> {
        let all = self.objects_with_ids().take_while(|_| self.has_spaces);
        all.filter(move |(id, object)| object.spec.traits.is_space && self.at(time).is_visible(*id)).map(|(id, _)| id)
    }

    /// A property as a script would read it at `time`.
    pub(crate) fn read(&self, id: ObjectId, property: Property, time: f64) -> PropertyValue {
        self.at(time).read_named(id, property)
    }

    /// The `value`s that the script made with a colour or a point.
    pub(crate) fn colors_and_points(&self) -> impl Iterator<Item = ObjectId> {
        let values = self.objects_with_ids().filter(|(_, object)| object.role() == Role::Value && object.key.is_some());
        values.map(|(id, _)| id).filter(|&id| match self.read(id, HELD_VALUE, 0.0) {
            PropertyValue::Plain(Value::Text(text)) => Color::parse(&text).is_ok(),
            held => matches!(held, PropertyValue::Plain(Value::Color(_) | Value::Vec2(_) | Value::Vec3(_))),
        })
    }

    /// Whether any animation or assignment changes a property of this object.
    pub(crate) fn is_changed(&self, id: ObjectId, property: Property) -> bool {
        self.objects[id.index()].channel(property).is_some()
    }

    pub(crate) fn decider(
        &self,
        id: ObjectId,
        property: Property,
        time: f64,
        Passing { beside, shared }: Passing<'_>,
    ) -> Result<Decider, Undecided> {
        let scene = self.at(time);
        let object = &self.objects[id.index()];
        let name = object.spec.key_of(property).map_or("", |key| key.name);
        if property == Property::At {
            let is_morphing = |clip: &&Clip| clip.maker == "morph" && clip.start < time && time < clip.end;
            if let Some(morph) = self.clips_of(id).into_iter().map(|index| &self.clips.list[index]).find(is_morphing) {
                return Err(Undecided { cause: "it is in the middle of a morph".into(), site: Some(morph.site) });
            }
            if object.coordinate_parent.is_some() {
                return Err(Undecided {
                    cause: "the plot or the axes that it is on decide its place".into(),
                    site: None,
                });
            }
        }
        let kept = scene.destination(id, property).property;
        let operations = object.operations(kept);
        let begun = operations.partition_point(|operation| operation.when.opens <= scene.time());
        let decider = |stack: Vec<Site>, decision, then: f64| {
            let then = Sampler::new(self, then, None).scene_from_parent(id);
            Decider { stack, decision, then_from_now: (then * inverse(scene.scene_from_parent(id))).matrix2 }
        };
        for operation in operations[..begun].iter().rev() {
            let Operation { when, action, .. } = operation;
            let Some(clip) = when.clip else {
                let assigned = match action {
                    Action::Constrain(_) => {
                        return Err(Undecided { cause: "it follows another object".into(), site: None });
                    }
                    Action::Assigned(assignments) => assignments.last_time(scene.time()),
                    Action::Set(_) => when.opens,
                    _ => continue,
                };
                match self.assigner(id, property, name, when.opens..=assigned, beside)? {
                    (_, Decision::Assignment(key)) if beside.contains(&key) => continue,
                    (stack, decision) => return Ok(decider(stack, decision, assigned)),
                }
            };
            let Some(progress) = self.clips.progress(clip, scene.time(), None) else { continue };
            let index = self.written_clip(clip.index());
            let clip = &self.clips.list[index];
            let leads = |entry| Decision::Clip { index, entry, progress: progress.eased };
            let decision = match (clip.maker, action) {
                (_, Action::Withdrawn) => continue,
                (_, Action::Track(played)) => {
                    let track =
                        clip.tracks.iter().position(|track| std::sync::Arc::ptr_eq(&track.track, &played.track));
                    Decision::Track { clip: index, track: track.unwrap_or(0), at: progress.eased * played.seconds }
                }
                _ if progress.eased.abs() < LEAST_PROGRESS => continue,
                ("shift" | "rotate" | "scale", _) if shared && clip.targets.len() > 1 => continue,
                ("shift" | "rotate", Action::Add(_)) | ("scale", Action::Multiply(_) | Action::Stretch(_)) => {
                    leads("by")
                }
                ("move", Action::Mix { .. } | Action::Tween(_)) => leads("to"),
                ("tween", Action::Mix { .. }) => leads(name),
                ("tween", Action::Tween(tween)) => match tween.conversion {
                    Conversion::Coordinate(_, axis) => leads(COORDINATES[axis].1.name),
                    _ => leads(name),
                },
                // These measure where the object is, and so undo any change that is made before them.
                ("stack" | "align" | "layout", Action::Add(_))
                | ("along" | "flock" | "physics" | "fit" | "warp" | "animate" | "restore", _) => {
                    return Err(Undecided { cause: format!("`{}` decides it", clip.maker), site: Some(clip.site) });
                }
                _ => continue,
            };
            let entry = match decision {
                Decision::Clip { entry, .. } => Some(entry),
                Decision::Track { track, .. } => clip.tracks.get(track).map(|track| track.name.as_str()),
                _ => None,
            };
            if entry.is_none_or(|entry| !beside.contains(&entry)) {
                return Ok(decider(clip.stack(), decision, when.opens));
            }
        }
        let (stack, decision) = self.constructor(id, property)?;
        Ok(decider(stack, decision, object.made_at))
    }

    /// The last line that set a property within `times`, on the object or on a whole that hands that property down.
    fn assigner(
        &self,
        id: ObjectId,
        property: Property,
        name: &str,
        times: RangeInclusive<f64>,
        beside: &[&str],
    ) -> Result<(Vec<Site>, Decision), Undecided> {
        let time = *times.end();
        let wholes = self.ancestors(id).filter(|_| property.is(Flag::Inherited));
        let holders: Vec<ObjectId> = [id].into_iter().chain(wholes).collect();
        let sets_it = |key: &str| key == name || (property == Property::At && matches!(key, "x" | "y" | "elevation"));
        let lines = self.assignments.iter().filter(|line| {
            (line.time == time || !beside.is_empty() && times.contains(&line.time))
                && holders.contains(&line.object)
                && sets_it(line.key)
        });
        if let Some(line) = lines.max_by_key(|line| !beside.contains(&line.key)) {
            return Ok((line.stack.sites().collect(), Decision::Assignment(line.key)));
        }
        // A group's keys, and those of a copy, are assigned when it is made.
        let assigns_its_keys = |holder: &&ObjectId| {
            let object = &self.objects[holder.index()];
            object.made_at == time && object.key.is_some() && (**holder == id || object.role() == Role::Group)
        };
        let holder = holders.iter().rfind(assigns_its_keys);
        holder.map_or(Err(Undecided { cause: "a frame loop sets it".into(), site: None }), |&holder| {
            self.constructor(holder, property)
        })
    }

    fn constructor(&self, id: ObjectId, property: Property) -> Result<(Vec<Site>, Decision), Undecided> {
        let object = &self.objects[id.index()];
        let Some(site) = object.site.filter(|_| object.key.is_some()) else {
            return Err(Undecided {
                cause: "it has no call of its own; select the whole that it is in".into(),
                site: None,
            });
        };
        let first = match property {
            Property::At if object.is_free() => PropertyValue::point(object.pose.at),
            _ => Sampler::new(self, object.made_at, None).read_named(id, property),
        };
        Ok(([site].into_iter().chain(object.callers.iter().copied()).collect(), Decision::Constructor { first }))
    }

    /// Whether all the objects that its call made began in the same place. If not, writing one `at` into that call
    /// would pile them up.
    pub(crate) fn starts_with_its_like(&self, id: ObjectId) -> bool {
        /// Enough to tell.
        const MOST: usize = 16;
        let site = self.objects[id.index()].site;
        let place = |id: ObjectId| Sampler::new(self, self.objects[id.index()].made_at, None).position(id);
        let alike = self.objects_with_ids().filter(|(_, object)| object.site == site && object.key.is_some());
        alike.take(MOST).all(|(other, _)| place(other).abs_diff_eq(place(id), 1e-6))
    }

    /// Whether the constructor takes this property as its first entry, without the key.
    pub(crate) fn is_first_entry(&self, id: ObjectId, property: Property) -> bool {
        self.objects[id.index()].spec.key_of(property).is_some_and(|key| key.usage == Usage::Entry)
    }

    /// The boxes of the outermost objects that show at `time`, other than the one that holds `except`; at most `most`.
    pub(crate) fn boxes(&self, time: f64, except: ObjectId, most: usize) -> Vec<kurbo::Rect> {
        let scene = self.at(time);
        let own = self.root_of(except);
        let siblings = self.objects[except.index()]
            .parent
            .iter()
            .flat_map(|parent| &self.objects[parent.index()].family().members);
        let most = if scene.space_of(except).is_some() { 0 } else { most };
        let roots =
            self.roots.iter().filter(|root| root.id != own && root.span.contains(&scene.time())).map(|root| root.id);
        let others = siblings.copied().filter(|&other| other != except).chain(roots).take(most);
        others.filter(|&other| scene.is_visible(other)).map(|other| scene.bounds(other)).collect()
    }

    /// The outermost group around an object that the same call of a helper made; otherwise the object itself.
    pub(crate) fn component_of(&self, id: ObjectId) -> ObjectId {
        let call = |id: ObjectId| self.objects[id.index()].callers.last();
        self.ancestors(id).take_while(|&group| call(id).is_some() && call(group) == call(id)).last().unwrap_or(id)
    }

    /// The corners of an object's own box in the scene, which turn with it; `None` while it does not show.
    pub(crate) fn corners(&self, id: ObjectId, time: f64) -> Option<[DVec2; 4]> {
        let scene = self.at(time);
        let corners = |kurbo::Rect { x0, y0, x1, y1 }| [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(DVec2::from);
        let scene_from_object = Some(scene.scene_from_object(id)).filter(|_| scene.is_visible(id))?;
        if scene.space_of(id).is_some() {
            return Some(corners(scene.bounds_seen_by(ObjectId::CAMERA, id, glam::DAffine2::IDENTITY)));
        }
        let own_box = scene.bounds_through(&[id], inverse(scene_from_object))?;
        let seen = scene.seen_by(ObjectId::CAMERA, id) * scene_from_object;
        Some(corners(own_box).map(|corner| seen.transform_point2(corner)))
    }
}
