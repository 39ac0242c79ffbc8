//! An animation that the script writes itself.

use mlua::WeakLua;
use rustc_hash::FxHashMap;

use crate::scene::action::Action;
use crate::scene::animation::{Targets, Verb, VerbTraits};
use crate::scene::build::Binder;
use crate::scene::property::Property;
use crate::scene::recorded::Rehearsed;
use crate::scene::value::PropertyValue;
use crate::scene::{ObjectId, Outcome};
use crate::script::runtime::animation::{Draft, animation};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::host::{Context, lend};
use crate::script::runtime::{convert, cursor};

/// The body is called twice for each frame of its duration, within these.
const STEPS: [f64; 2] = [240.0, 7200.0];

pub const ANIMATE: Function = Function {
    name: "animate",
    help: "An animation of your own: a function that assigns properties as its progress `p` goes from 0 to \
           1. Each call finds the scene as it is at the animation's start.",
    example: &[r#"local obj = square{ fill = "teal" }"#, "play(animate{ function(p) obj.scale *= 1 + p * p end })"],
    body: Body::Verb { signature: animation(&[]).with_entries("(p: number) -> ()", 1), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    let body = convert::function("the body of `animate`", call.first("a function of p")?)?;
    Ok(Draft::new(Animate { lua: call.context.lua.weak(), body }, Vec::new()))
}

struct Animate {
    lua: WeakLua,
    body: mlua::Function,
}

impl std::fmt::Debug for Animate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.body.fmt(f)
    }
}

/// For each property that was assigned, its value at each step so far.
type Tracks = FxHashMap<(ObjectId, Property), Vec<Option<PropertyValue>>>;

impl Animate {
    fn rehearse(&self, context: Context<'_>, steps: usize) -> Outcome<Tracks> {
        let mut tracks = Tracks::default();
        for step in 0..=steps {
            cursor::run_body(context, &self.body, step as f64 / steps as f64)?;
            tracks.values_mut().for_each(|values| values.push(values[values.len() - 1].clone()));
            let mut recorder = context.recorder();
            let mut bytes = 0;
            for (id, property, value) in recorder.take_rehearsed() {
                bytes += value.heap_bytes();
                tracks.entry((id, property)).or_insert_with(|| vec![None; step + 1])[step] = Some(value);
            }
            recorder.spend(bytes + tracks.len() * size_of::<PropertyValue>())?;
        }
        Ok(tracks)
    }
}

impl Verb for Animate {
    fn traits(&self) -> VerbTraits {
        VerbTraits { targets: Targets::Unnamed, ..VerbTraits::PLAIN }
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        let frames = (binder.seconds() * binder.model.recorder.settings().fps).ceil();
        let steps = (2.0 * frames).clamp(STEPS[0], STEPS[1]) as usize;
        let tracks = binder.rehearse(|model| lend(&self.lua, model, |context| self.rehearse(context, steps)))?;
        let mut tracks: Vec<_> = tracks.into_iter().collect();
        tracks.sort_by_key(|((id, _), _)| *id);
        let assigned: Vec<ObjectId> = tracks.iter().map(|((id, _), _)| *id).collect();
        for &id in assigned.chunk_by(|a, b| a == b).map(|run| &run[0]) {
            // What is assigned only through its whole comes on with that, unless it is gone.
            if !binder.scene().ancestors(id).any(|whole| assigned.binary_search(&whole).is_ok()) {
                binder.bring_on(id)?;
            }
        }
        tracks.into_iter().try_for_each(|((id, property), values)| {
            binder.write_at(
                id,
                property,
                binder.when(),
                Action::Rehearsed(Box::new(Rehearsed { values, space: binder.color_space() })),
            )
        })
    }
}
