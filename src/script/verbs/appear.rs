//! `appear` and `disappear`.

use glam::DVec3;

use crate::scene::Outcome;
use crate::scene::action::Action;
use crate::scene::animation::{Each, EntranceRule, Verb, VerbTraits};
use crate::scene::build::{Binder, Target};
use crate::scene::presence::{Reveal, Shown};
use crate::scene::property::Property;
use crate::scene::scaling::given_factors;
use crate::scene::schema::{Key, ValueType, key, names};
use crate::scene::value::PropertyValue;
use crate::script::runtime::animation::{Draft, animation, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};

const REVEALS: [(&str, Reveal); 3] = [("draw", Reveal::Draw), ("fade", Reveal::Fade), ("grow", Reveal::Grow)];
const MANNER: Key = key(
    "style",
    ValueType::Choice(|| names(&REVEALS)),
    "",
    "`\"draw\"` traces the outline and then fills it, part by part; `\"fade\"` fades it; `\"grow\"` scales it",
)
.or("`\"draw\"`, or `\"fade\"` with `by` or `scale`");
const BY: Key = key(
    "by",
    ValueType::Each(&ValueType::Point),
    "",
    "a vector that it travels meanwhile, in units; afterwards its `at` is as before",
)
.or("it stays in place");
const SCALE: Key = key(
    "scale",
    ValueType::Each(&ValueType::Pair),
    "",
    "its size at the hidden end of the animation, as a factor of its own size",
)
.or("it keeps its size");

pub const APPEAR: Function = Function {
    name: "appear",
    help: "Brings objects on screen by drawing, fading or growing them. Their `shown` goes from 0 to 1.",
    example: &[r#"local obj = text{ "Hello" }"#, "play(appear{ obj })"],
    body: Body::Verb { signature: animation(&[MANNER, BY, SCALE]), draft: |call| draft(call, true) },
};

pub const DISAPPEAR: Function = Function {
    name: "disappear",
    help: "Hides objects by undrawing, fading or shrinking them. Their `shown` goes to 0, and stays there \
           until an `appear` or an `add`.",
    example: &[r#"local obj = square{ fill = "teal" }"#, "add(obj)", r#"play(disappear{ obj, style = "fade" })"#],
    body: Body::Verb { signature: animation(&[MANNER, BY, SCALE]), draft: |call| draft(call, false) },
};

fn draft(call: &Call<'_>, appears: bool) -> Outcome<Draft> {
    let usual = if call.has(&BY) || call.has(&SCALE) { Reveal::Fade } else { Reveal::Draw };
    let reveal = call.maybe_choice(&MANNER, &REVEALS)?.unwrap_or(usual);
    on_targets(call, |targets| {
        let each = |key: &Key, read| call.has(key).then(|| call.each(key, targets, read)).transpose();
        Ok(Revealing {
            reveal,
            appears,
            by: each(&BY, PropertyValue::triple as fn(&_) -> _)?,
            scale: each(&SCALE, given_factors)?,
        })
    })
}

#[derive(Debug)]
struct Revealing {
    reveal: Reveal,
    appears: bool,
    by: Option<Each<DVec3>>,
    scale: Option<Each<DVec3>>,
}

impl Revealing {
    fn travel(&self, binder: &mut Binder<'_>, target: &Target) -> Outcome<()> {
        let timed =
            |action: Action| if self.appears { Action::Backwards(Box::new(action)) } else { action.until_done() };
        if let Some(by) = &self.by {
            let by = binder.parent_from_scene(target.id) * by.of(target.index) * if self.appears { -1.0 } else { 1.0 };
            binder.write(target, Property::At, timed(Action::Add(by)))?;
        }
        self.scale
            .iter()
            .try_for_each(|scale| binder.write(target, Property::Scale, timed(Action::scaling(scale.of(target.index)))))
    }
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
                self.travel(binder, target)?;
                binder.model.recorder.write_through(target.id, Property::Shown, target.when, &action)
            }
        })
    }
}
