//! Plays an embedded scene.

use crate::scene::action::Action;
use crate::scene::animation::Verb;
use crate::scene::build::Binder;
use crate::scene::{Outcome, embed};
use crate::script::kinds::embed::embedded;
use crate::script::runtime::animation::{Draft, animation};
use crate::script::runtime::call::Call;
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};

pub const RUN: Function = Function {
    name: "run",
    help: "Plays an `embed`: its `time` goes from 0 to its duration at its own speed, and its marks join the \
           scene's. Its sound and its transcript come along only while it runs forwards at that speed.",
    example: &[r#"play(run{ embed{ "part.luau" } })"#],
    body: Body::Verb { signature: animation(&[]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    call.first("an `embed`")?;
    let name = format!("the target of `{}`", call.name);
    convert::flattened(&call.entries, &|entry| embedded(call.context, &name, entry))?;
    let targets = call.targets()?;
    let duration = |&id| Ok(embedded(call.context, &name, &convert::from_object(id))?.1.duration());
    let durations: Vec<f64> = targets.iter().map(duration).collect::<Outcome<_>>()?;
    let seconds = durations.iter().copied().fold(0.0, f64::max);
    Ok(Draft::new(Run { seconds, durations }, targets).linear().lasting(seconds))
}

#[derive(Debug)]
struct Run {
    /// The longest of the targets' `durations`, so that all of them go at one speed.
    seconds: f64,
    durations: Vec<f64>,
}

impl Verb for Run {
    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, target| {
            binder.write(target, embed::TIME, Action::Run { seconds: self.seconds, end: self.durations[target.index] })
        })
    }
}
