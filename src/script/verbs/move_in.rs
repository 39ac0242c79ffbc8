//! Brings an object from beyond a side of the view.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::offstage::Offstage;
use crate::scene::Outcome;
use crate::scene::action::Action;
use crate::scene::animation::{Each, EntranceRule, Verb, VerbTraits};
use crate::scene::build::{Binder, Target};
use crate::scene::motion::{Displacement, Movement};
use crate::scene::presence::{Exit, Shown};
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::value::{PropertyValue, Stored};
use crate::script::runtime::animation::{Draft, movement, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};

const FROM: Key =
    key("from", ValueType::Each(&ValueType::Side), "\"left\"", "the side of the view from which it comes in");

pub const MOVE_IN: Function = Function {
    name: "move_in",
    help: "Slides objects in from beyond a side of the view. What `move_out` took away comes back to where \
           it was.",
    example: &[r#"local obj = square{ fill = "teal" }"#, r#"play(move_in{ obj, from = "down" })"#],
    body: Body::Verb { signature: movement(&[FROM]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    on_targets(call, |targets| {
        Ok(MoveIn { from: call.each(&FROM, targets, PropertyValue::pair)?, offstage: Offstage::default() })
    })
}

#[derive(Debug)]
struct MoveIn {
    from: Each<DVec2>,
    offstage: Offstage,
}

impl Verb for MoveIn {
    fn traits(&self) -> VerbTraits {
        VerbTraits { entrance: EntranceRule::Deliberate, ..VerbTraits::PLAIN }
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(undo_exits)?;
        // All are measured before any is moved, since a follower lies wherever its leader has been put.
        let targets = binder.targets().iter();
        let outside: Vec<Option<DVec3>> =
            targets.map(|target| self.offstage.way_out(binder, target.id, self.from.of(target.index))).collect();
        for (target, outside) in binder.targets().iter().zip(outside) {
            binder.model.recorder.write_through(
                target.id,
                Property::Shown,
                target.when,
                &Action::Set(Shown::FULL.to_value()),
            )?;
            if let Some(outside) = outside {
                let parent_from_scene = binder.parent_from_scene(target.id);
                let movement = Movement::Displace { way: Displacement::Entry(outside), parent_from_scene };
                binder.write_at(target.id, Property::At, target.when, Action::Move(Box::new(movement)))?;
                binder.add_effects(target, -outside)?;
            }
        }
        Ok(())
    }
}

/// Puts back whatever `move_out` has left outside: the target, what is in it, and the groups that it is in.
fn undo_exits(binder: &mut Binder<'_>, target: &Target) -> Outcome<()> {
    let mut family = binder.model.recorder.tree(target.id, &|_| true);
    family.extend(binder.scene().ancestors(target.id));
    for id in family {
        let state = binder.scene().state(id);
        // A follower's place says nothing about its own exit, since its leader moves it too.
        let is_outside = |exit: &&Arc<Exit>| exit.is_still_outside(state.pose.at) || binder.is_following(id);
        if let Some(back) = state.style.exit.as_ref().filter(is_outside).map(|exit| -exit.by) {
            binder.write_at(id, Property::At, target.when, Action::Offset(back))?;
            binder.write_at(id, Property::Exit, target.when, Action::Set(PropertyValue::Nothing))?;
        }
    }
    Ok(())
}
