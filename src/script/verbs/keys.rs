//! Plays tracks on properties.

use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashMap;

use crate::diagnostic::Diagnostic;
use crate::frame::FRAME_HEIGHT;
use crate::scene::action::{Action, PlayedTrack};
use crate::scene::animation::{Targets, Verb, VerbTraits};
use crate::scene::build::{Binder, Target};
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::space::Destination;
use crate::scene::value::PropertyValue;
use crate::scene::{ClipTrack, Fault, ObjectId, Outcome};
use crate::script::runtime::animation::{Draft, animation};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::tracks::{Binding, TRACKS};
use crate::script::runtime::values::TrackValue;
use crate::script::runtime::{properties, tracks};
use crate::timing;

const AFTER_EFFECTS: Key = key(
    "after_effects",
    ValueType::Other("{ [string]: Track }"),
    "",
    "After Effects tracks from `load_tracks`, which are converted to the object's properties and units",
)
.or("none");

const COMPOSITION: Key = key(
    "composition",
    ValueType::Range,
    "",
    "the size of the After Effects composition in pixels; its height is mapped to the frame's",
)
.or("the scene's `size`");

pub const KEYS: Function = Function {
    name: "keys",
    help: "Plays keyframes on objects. Any property can be a key, with a track or a list of `{seconds, \
           value}`. With no keyframe at 0, it starts from the value that the property has.",
    example: &[r#"local obj = square{ fill = "teal" }"#, "play(keys{ obj, scale = { {0.5, 2}, {1, 0.5} } })"],
    body: Body::Verb {
        signature: animation(&[TRACKS, AFTER_EFFECTS, COMPOSITION]).open_to("Track | { [any]: any }"),
        draft,
    },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    if call.others.is_empty() && !call.has(&TRACKS) && !call.has(&AFTER_EFFECTS) {
        return Err(Fault::new("`keys` needs a track to play").hint("as in keys{ sq, x = { {0, 0}, {1, 2} } }"));
    }
    let mut targets = call.objects()?;
    let mut bindings = tracks::bindings(call, &targets, |_, _| false)?;
    bindings.extend(from_after_effects(call, &targets)?);
    let mut by_object: FxHashMap<ObjectId, Vec<usize>> = targets.iter().map(|&id| (id, Vec::new())).collect();
    for (index, binding) in bindings.iter().enumerate() {
        if !by_object.contains_key(&binding.object) {
            targets.push(binding.object);
        }
        by_object.entry(binding.object).or_default().push(index);
    }
    let seconds = bindings.iter().map(|binding| binding.track.track.to()).fold(0.0, f64::max);
    Ok(Draft::new(Keys { bindings, by_object, seconds }, targets).linear().lasting(seconds))
}

/// After Effects counts pixels from the top left, percent, and degrees clockwise.
fn from_after_effects(call: &Call<'_>, targets: &[ObjectId]) -> Outcome<Vec<Binding>> {
    use timing::Value::{Number, Vec2};
    let context = call.context;
    call.refuse(&COMPOSITION, !call.has(&AFTER_EFFECTS), "without `after_effects`")?;
    let size = call.maybe(&COMPOSITION, PropertyValue::pair)?;
    let size = size.unwrap_or_else(|| DVec2::from_array(context.recorder().settings().size.map(f64::from)));
    if size.min_element() <= 0.0 {
        return Err(Fault::new("`composition` must be a width and a height above 0").at_key(COMPOSITION.name));
    }
    let to_scene = |pixels: DVec2| (pixels - size / 2.0) * DVec2::new(1.0, -1.0) * FRAME_HEIGHT / size.y;
    let mut bindings = Vec::new();
    for (name, TrackValue { track, .. }) in tracks::named_tracks(call, &AFTER_EFFECTS)? {
        let is_numeric = matches!(track.values()[0], Number(_) | Vec2(_) | timing::Value::Vec3(_));
        let mapped = |convert: &dyn Fn(DVec2) -> timing::Value| {
            track.map(|value| convert(PropertyValue::from(value.clone()).pair()))
        };
        let (property, track) = match name.as_str() {
            "Position" if is_numeric => ("at", mapped(&|pixels| Vec2(to_scene(pixels)))),
            "X Position" if is_numeric => ("x", mapped(&|pixels| Number(to_scene(pixels).x))),
            "Y Position" if is_numeric => ("y", mapped(&|pixels| Number(to_scene(pixels).y))),
            "Scale" if is_numeric => ("scale", mapped(&|percent| Vec2(percent / 100.0))),
            "Opacity" if is_numeric => ("opacity", mapped(&|percent| Number(percent.x / 100.0))),
            "Rotation" | "Z Rotation" if is_numeric => ("rotation", mapped(&|degrees| Number(-degrees.x.to_radians()))),
            _ if name.contains("Fill") && matches!(track.values()[0], timing::Value::Color(_)) => {
                ("fill", (*track).clone())
            }
            _ => {
                let message = format!("the After Effects track `{name}` is not used: objects have no such property");
                context.warn(Fault::from(Diagnostic::warning(message)).at_key(AFTER_EFFECTS.name));
                continue;
            }
        };
        let track = TrackValue { track: Arc::new(track), keys_site: None };
        for &object in targets {
            if let Some(named) = properties::find(context, object, property) {
                bindings.push(tracks::bind(context, object, property, named, track.clone())?);
            }
        }
    }
    Ok(bindings)
}

#[derive(Debug)]
struct Keys {
    bindings: Vec<Binding>,
    /// For each target, the indices of its bindings.
    by_object: FxHashMap<ObjectId, Vec<usize>>,
    /// The last key of any track.
    seconds: f64,
}

impl Verb for Keys {
    fn traits(&self) -> VerbTraits {
        VerbTraits { targets: Targets::Any, ..VerbTraits::PLAIN }
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, target| {
            self.by_object[&target.id].iter().try_for_each(|&index| self.play(binder, target, &self.bindings[index]))
        })
    }

    fn tracks(&self) -> Vec<ClipTrack> {
        self.bindings.iter().map(|binding| binding.track.clone()).collect()
    }
}

impl Keys {
    fn play(&self, binder: &mut Binder<'_>, target: &Target, binding: &Binding) -> Outcome<()> {
        let Destination { property, conversion } = binder.scene().destination(target.id, binding.property);
        // A track that names its own object, as in a rig, is meant to add to what its group does.
        if !binding.is_by_path && binder.moves_twice(target.id, property) {
            return Ok(());
        }
        let track = &binding.track.track;
        let lead_in = track.keys().next().and_then(|first| first.ease).unwrap_or_else(|| track.ease().clone());
        let space = binder.color_space();
        binder.write_mix(target.id, property, target.when, |fallback| {
            let played = PlayedTrack {
                track: track.clone(),
                seconds: self.seconds,
                lead_in: lead_in.clone(),
                conversion,
                fallback,
                space,
            };
            Action::Track(Box::new(played))
        })
    }
}
