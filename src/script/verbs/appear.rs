//! `appear` and `disappear`.

use crate::scene::Outcome;
use crate::scene::action::Action;
use crate::scene::animation::{EntranceRule, Verb, VerbTraits};
use crate::scene::build::Binder;
use crate::scene::presence::{Reveal, Shown};
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key, names};
use crate::script::runtime::animation::{Draft, animation, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};

const REVEALS: [(&str, Reveal); 3] = [("draw", Reveal::Draw), ("fade", Reveal::Fade), ("grow", Reveal::Grow)];
const MANNER: Key =
    key("style", ValueType::Choice(|| names(&REVEALS)), "\"draw\"", "`\"draw\"` goes outline then fill, part by part");

pub const APPEAR: Function = Function {
    name: "appear",
    help: "Reveals it: `shown` becomes the progress.",
    body: Body::Verb { signature: animation(&[MANNER]), example: "appear{ obj }", draft: |call| draft(call, true) },
};

pub const DISAPPEAR: Function = Function {
    name: "disappear",
    help: "Hides it: `shown` is multiplied by what is left of the progress.",
    body: Body::Verb {
        signature: animation(&[MANNER]),
        example: "disappear{ obj, style = \"fade\" }",
        draft: |call| draft(call, false),
    },
};

fn draft(call: &Call<'_>, appears: bool) -> Outcome<Draft> {
    on_targets(call, |_| Ok(Revealing { reveal: call.choice(&MANNER, &REVEALS)?, appears }))
}

#[derive(Debug)]
struct Revealing {
    reveal: Reveal,
    appears: bool,
}

impl Verb for Revealing {
    fn traits(&self) -> VerbTraits {
        let entrance = if self.appears { EntranceRule::Deliberate } else { EntranceRule::Incidental };
        VerbTraits { entrance, reveal: Some(self.reveal), ..VerbTraits::PLAIN }
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, target| {
            // A whole whose parts have clips of their own only keeps count of the progress.
            let manner =
                Shown { reveal: self.reveal, by: (!target.has_staggered_parts).then_some(target.id), ..Shown::FULL };
            let action = if self.appears { Action::Appear(manner) } else { Action::Disappear(manner) };
            if target.has_staggered_parts {
                binder.write(target, Property::Shown, action)
            } else {
                binder.model.recorder.write_through(target.id, Property::Shown, target.when, &action)
            }
        })
    }
}
