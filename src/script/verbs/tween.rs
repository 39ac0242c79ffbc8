//! Mixes properties to new values.

use mlua::Value;

use crate::scene::animation::{Targets, Verb, VerbTraits};
use crate::scene::build::{Binder, assign};
use crate::scene::kind::Role;
use crate::scene::kind::builtin::HELD_VALUE;
use crate::scene::property::Property;
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome, Sampler};
use crate::script::runtime::animation::{Draft, animation, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::properties::{Given, STYLE};
use crate::script::runtime::{convert, properties};
use crate::timing::{self, Color};

pub const TWEEN: Function = Function {
    name: "tween",
    help: "Changes properties of objects gradually to new values. Any property can be a key, and its value \
           may be a function of `i, obj`. Strings switch at the end.",
    example: &[r#"local obj = square{ fill = "teal" }"#, r#"play(tween{ obj, opacity = 0.5, stroke = "red" })"#],
    body: Body::Verb { signature: animation(&[STYLE]).open_to("any"), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    if call.others.is_empty() && !call.has(&STYLE) {
        return Err(Fault::new("`tween` needs a property to change").hint("as in tween{ sq, fill = \"red\" }"));
    }
    let goals_of = |(&target, number): (&ObjectId, usize)| {
        properties::given_by(call, target, |value| match value {
            Value::Function(each) => Ok(each.call((number, convert::from_object(target)))?),
            value => Ok(value.clone()),
        })
    };
    on_targets(call, |targets| Ok(Tween { goals: targets.iter().zip(1..).map(goals_of).collect::<Outcome<_>>()? }))
}

#[derive(Debug)]
struct Tween {
    /// For each target.
    goals: Vec<Given>,
}

impl Verb for Tween {
    fn traits(&self) -> VerbTraits {
        VerbTraits { targets: Targets::Any, ..VerbTraits::PLAIN }
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, target| {
            sized(&binder.scene(), target.id, self.goals[target.index].clone()).iter().try_for_each(
                |(property, goal)| {
                    let goal = color_for_color(&binder.scene(), target.id, goal)?.unwrap_or_else(|| goal.clone());
                    binder.tween(target, *property, goal)
                },
            )
        })
    }
}

/// The goals, with a `width` or `height` that holds at the end, when the others have turned or resized the object too.
fn sized(scene: &Sampler<'_>, id: ObjectId, goals: Given) -> Given {
    let mut goals = assign::with_one_size(scene, id, goals);
    let size = goals.iter().enumerate().find_map(|(index, goal)| {
        if let Property::Size(axis) = goal.0 { Some((index, usize::from(axis))) } else { None }
    });
    if let Some((index, axis)) = size.filter(|_| id != ObjectId::CAMERA) {
        let mut state = scene.state(id);
        for (property, goal) in
            goals.iter().filter(|goal| matches!(goal.0, Property::Own(_) | Property::Rotation | Property::Scale))
        {
            state.set(
                *property,
                scene.destination(id, *property).conversion.apply(goal.clone(), &PropertyValue::Nothing),
            );
        }
        let factor = goals[index].1.number() / scene.natural_size_in(id, state)[axis];
        if factor.is_finite() {
            goals[index] = (Property::SizeFactor, factor.into());
        }
    }
    goals
}

/// A string is the name of a colour, if it is the goal of a `value` that holds a colour.
fn color_for_color(scene: &Sampler<'_>, id: ObjectId, goal: &PropertyValue) -> Outcome<Option<PropertyValue>> {
    let holds_color = || {
        scene.object(id).role() == Role::Value
            && matches!(scene.value(id, HELD_VALUE), PropertyValue::Plain(timing::Value::Color(_)))
    };
    let color = goal.as_text().filter(|_| holds_color()).map(Color::parse).transpose();
    Ok(color.map_err(|error| Fault::from(error).at_key("value"))?.map(PropertyValue::from))
}
