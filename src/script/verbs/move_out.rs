//! Takes an object beyond a side of the view, and then off the screen.

use std::sync::Arc;

use glam::DVec2;

use super::offstage::Offstage;
use crate::scene::Outcome;
use crate::scene::action::Action;
use crate::scene::animation::{Each, Verb};
use crate::scene::build::Binder;
use crate::scene::presence::Exit;
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::value::PropertyValue;
use crate::script::runtime::animation::{Draft, movement, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};

const TO: Key = key("to", ValueType::Each(&ValueType::Side), "\"right\"", "the side of the view by which it leaves");

pub const MOVE_OUT: Function = Function {
    name: "move_out",
    help: "Slides objects out beyond a side of the view, and then takes them off the screen.",
    example: &[r#"local obj = square{ fill = "teal" }"#, r#"play(move_out{ obj, to = "up" })"#],
    body: Body::Verb { signature: movement(&[TO]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    on_targets(call, |targets| {
        Ok(MoveOut { to: call.each(&TO, targets, PropertyValue::pair)?, offstage: Offstage::default() })
    })
}

#[derive(Debug)]
struct MoveOut {
    to: Each<DVec2>,
    offstage: Offstage,
}

impl Verb for MoveOut {
    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, target| {
            if let Some(travel) = self.offstage.way_out(binder, target.id, self.to.of(target.index)) {
                let by = binder.parent_from_scene(target.id) * travel;
                let exit = Exit { from: binder.scene().state(target.id).pose.at, by };
                binder.write_at(target.id, Property::At, target.when, Action::Add(by))?;
                binder.write(target, Property::Exit, Action::Set(PropertyValue::Exit(Arc::new(exit))))?;
                binder.add_effects(target, travel)?;
            }
            binder.leave_when_done(target, None)
        })
    }
}
