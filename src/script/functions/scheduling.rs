//! Playing animations, moving the cursor, and what is on screen.

use std::rc::Rc;

use glam::DVec2;
use mlua::{IntoLua, Value};

use super::containers::run_of;
use crate::diagnostic::{Diagnostic, Seconds};
use crate::scene::animation::Animation;
use crate::scene::build::{Model, Scheduling};
use crate::scene::constraint::Constraint;
use crate::scene::property::Property;
use crate::scene::schema::{Key, REQUIRED, ValueType, key};
use crate::scene::steps::StepKind;
use crate::scene::value::PropertyValue;
use crate::scene::{CallStack, Fault, ObjectId, Outcome, RunId};
use crate::script::runtime::animation::{finite, gather};
use crate::script::runtime::call::Call;
use crate::script::runtime::convert::argument;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::host::Context;
use crate::script::runtime::signature::Signature;
use crate::script::runtime::values::{Handle, RunHandle};
use crate::script::runtime::{convert, cursor, live, read, screen};

const AT: Key = key("at", ValueType::Number, "", "the time at which the animation starts, in seconds").or("the cursor");
const AFTER: Key =
    key("after", ValueType::Other("Clip"), "", "a clip at whose finish the animation starts, in place of `at`")
        .or("it starts at the cursor");
const WITH: Key =
    key("with", ValueType::Other("Clip"), "", "a clip at whose start the animation starts, in place of `at`")
        .or("it starts at the cursor");
const OFFSET: Key = key("offset", ValueType::Number, "0", "the seconds that are added to the time at which it starts");
pub const START: Signature = Signature::of(&[AT, AFTER, WITH, OFFSET]);

const LEADER: Key = key("to", ValueType::Object, REQUIRED, "the object to stay beside");
const SIDE: Key = key("side", ValueType::Side, "\"up\"", "the side or corner of `to` that it stays at")
    .or("`\"up\"`, or the centre for the camera");
const GAP: Key = key("gap", ValueType::Number, "0.1", "the space that is kept between the two, in units");

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "play",
        help: "Plays animations together from the cursor, moves the cursor to their end, and gives their clip. A \
               nil among them is passed over.",
        example: &[r#"local obj = square{ fill = "teal" }"#, "play(shift{ obj, by = {3, 0} }, rotate{ obj, by = PI })"],
        body: Body::Plain { luau_type: "(...: Animations?): Clip", run: play },
    },
    Function {
        name: "start",
        help: "Schedules an animation at the cursor or later, and gives its clip. The cursor stays where it is.",
        example: &[
            "local first = start(appear{ circle{} })",
            "start(appear{ star{} }, { after = first, offset = 0.5 })",
        ],
        body: Body::Plain { luau_type: "(animation: Animations, when: StartKeys?): Clip", run: start },
    },
    Function {
        name: "now",
        help: "Gives objects these animations' end state at once. Only `appear`, `move_in` and `morph` put anything on screen.",
        example: &[
            r#"local title = text{ "Title" }"#,
            r#"now(stack{ title, to = "screen", side = "up" })"#,
            "add(title)",
        ],
        body: Body::Plain { luau_type: "(...: Animations?): ()", run: now },
    },
    Function {
        name: "wait",
        help: "Moves the cursor on by some seconds, or to the finish of a clip. With no argument, it waits 1 \
               second.",
        example: &["local clip = start(appear{ circle{}, duration = 2 })", "wait(clip)", "wait(0.5)"],
        body: Body::Plain { luau_type: "(seconds: (number | Clip)?): ()", run: wait },
    },
    Function {
        name: "wait_until",
        help: "Moves the cursor to a time in seconds, and warns if that has passed.",
        example: &["play(appear{ circle{} })", "wait_until(4)"],
        body: Body::Plain { luau_type: "(time: number): ()", run: wait_until },
    },
    Function {
        name: "add",
        help: "Puts objects on screen, shown in full.",
        example: &[r#"add(circle{}, text{ "A circle", at = {0, -1} })"#, "wait(1)"],
        body: Body::Plain {
            luau_type: "(...: Objects): ()",
            run: |context, arguments| for_each_picture(context, "add", arguments, Model::add),
        },
    },
    Function {
        name: "remove",
        help: "Takes objects off the screen.",
        example: &[r#"local note = text{ "Gone in a second" }"#, "add(note)", "wait(1)", "remove(note)"],
        body: Body::Plain {
            luau_type: "(...: Objects): ()",
            run: |context, arguments| for_each_picture(context, "remove", arguments, Model::remove),
        },
    },
    Function {
        name: "clear",
        help: "Takes everything off the screen.",
        example: &[r#"play(appear{ text{ "Part one" } })"#, "clear()", r#"play(appear{ text{ "Part two" } })"#],
        body: Body::Plain { luau_type: "(): ()", run: clear },
    },
    Function {
        name: "follow",
        help: "Keeps objects beside another from the cursor on, until `:stop()` is called on the handle that it \
               gives.",
        example: &[
            r#"local ball, label = circle{}, text{ "ball" }"#,
            r#"follow{ label, to = ball, side = "up" }"#,
            "add(label)",
            "play(shift{ ball, by = {4, 0} })",
        ],
        body: Body::Table {
            signature: Signature::of(&[LEADER, SIDE, GAP]).with_entries("Objects", usize::MAX),
            result: "Handle",
            run: follow,
        },
    },
    Function {
        name: "mark",
        help: "Gives the cursor's time a name, for the studio's timeline, `--at` and `present`.",
        example: &["play(appear{ circle{} })", r#"mark("circle")"#],
        body: Body::Plain { luau_type: "(name: string): ()", run: mark },
    },
];

fn schedule(context: Context<'_>, animations: &[Rc<Animation>], how: Scheduling) -> Outcome<RunId> {
    let stack = context.call_stack();
    live::refresh(context)?;
    let animations: Vec<_> =
        animations.iter().map(|animation| screen::resolve(context, animation, &[])).collect::<Outcome<_>>()?;
    let run = context.builder()?.schedule(&animations, how, &stack)?;
    match how {
        Scheduling::Play => note_run(context, StepKind::Play(run), run, stack)?,
        Scheduling::Start(_) => note_run(context, StepKind::Start(run), run, stack)?,
        Scheduling::Now => {}
    }
    Ok(run)
}

pub fn note_run(context: Context<'_>, kind: StepKind, run: RunId, stack: CallStack) -> Outcome<()> {
    let mut recorder = context.recorder();
    let span = [recorder.run(run).start, recorder.run(run).end];
    recorder.note_step(kind, stack, span)
}

/// Notes the running call as a step from the cursor to `to`, and moves the cursor there.
pub fn wait_to(context: Context<'_>, kind: StepKind, to: f64) -> Outcome<Value> {
    let stack = context.call_stack();
    let from = context.recorder().cursor();
    context.recorder().note_step(kind, stack, [from, to.max(from)])?;
    cursor::move_to(context, to).map(|()| Value::Nil)
}

fn play(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    cursor::check_may_move(context)?;
    let run = schedule(context, &finite("play", arguments)?, Scheduling::Play)?;
    cursor::move_to(context, finish_of(context, run)?)?;
    Ok(RunHandle(run).into_lua(context.lua)?)
}

fn now(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    context.host.hooks.borrow_mut().note_change();
    schedule(context, &finite("now", arguments)?, Scheduling::Now).map(|_| Value::Nil)
}

fn start(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let has_keys = matches!(arguments, [_, .., Value::Table(last)] if last.raw_len() == 0);
    let (animations, keys) = arguments.split_at(arguments.len() - usize::from(has_keys));
    let animations = gather("start", animations)?;
    let call = Call::from_arguments(context, "start", &START, keys)?;
    if animations.len() > 1 && animations.iter().any(|animation| animation.forever) {
        return Err(Fault::new("`forever` needs a `start` of its own"));
    }
    let run_in = |key: &Key| call.optional(key, |clip| run_of(key.name, clip));
    let time = match (call.maybe(&AT, PropertyValue::number)?, run_in(&AFTER)?, run_in(&WITH)?) {
        (None, None, None) => context.recorder().cursor(),
        (Some(at), None, None) => at,
        (None, Some(after), None) => finish_of(context, after)?,
        (None, None, Some(with)) => context.recorder().run(with).start,
        _ => return Err(Fault::new("give only one of `at`, `after` and `with`")),
    };
    let run = schedule(context, &animations, Scheduling::Start(time + call.number(&OFFSET)?))?;
    Ok(RunHandle(run).into_lua(context.lua)?)
}

fn finish_of(context: Context<'_>, run: RunId) -> Outcome<f64> {
    Some(context.recorder().run(run).finish_or_start())
        .filter(|finish| finish.is_finite())
        .ok_or_else(|| Fault::new("this clip goes on forever, so it has no finish").hint("`clip:stop()` ends it"))
}

fn wait(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    cursor::check_may_move(context)?;
    let to = match argument(arguments, 0) {
        Value::Nil => context.recorder().step(1.0)?,
        clip @ Value::UserData(_) => finish_of(context, run_of("what `wait` takes", clip)?)?,
        seconds => context.recorder().step(convert::size("the seconds to `wait`", seconds)?)?,
    };
    wait_to(context, if argument(arguments, 0).is_userdata() { StepKind::WaitForClip } else { StepKind::Wait }, to)
}

fn wait_until(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    cursor::check_may_move(context)?;
    let time = convert::number("the time", argument(arguments, 0))?;
    let now = context.recorder().cursor();
    if time < now - 1e-6 {
        context.warn(
            Diagnostic::warning(format!("{} has passed: the cursor is at {}", Seconds(time), Seconds(now)))
                .with_hint("shorten what comes before"),
        );
    }
    wait_to(context, StepKind::WaitUntil, time)
}

fn for_each_picture(
    context: Context<'_>,
    function: &'static str,
    arguments: &[Value],
    act: fn(&mut Model, ObjectId) -> Outcome<()>,
) -> Outcome<Value> {
    context.host.hooks.borrow_mut().note_change();
    const OBJECTS: Signature = Signature::of(&[]).with_entries("Objects", usize::MAX);
    let call = Call { entries: arguments.to_vec(), ..Call::empty(context, function, &OBJECTS) };
    for id in if call.names_screen() {
        call.targets()?
    } else {
        convert::objects(&format!("what `{function}` takes"), arguments)?
    } {
        if !context.recorder().object(id).spec.traits.has_picture() {
            let maker = context.recorder().object(id).maker;
            return Err(Fault::new(format!("`{function}` cannot act on a `{maker}`, which has no picture")).bad_value());
        }
        act(&mut context.model(), id)?;
    }
    Ok(Value::Nil)
}

fn clear(context: Context<'_>, _: &[Value]) -> Outcome<Value> {
    context.host.hooks.borrow_mut().note_change();
    context.model().clear().map(|()| Value::Nil)
}

fn follow(call: &Call<'_>) -> Outcome<Value> {
    let context = call.context;
    let to = call.object(&LEADER)?;
    let side = call.pair(&SIDE)?;
    let gap = call.number(&GAP)?;
    let constrain = |id: ObjectId| {
        read::placed_object(context, "the target of `follow`", &convert::from_object(id))?;
        let side = if id == ObjectId::CAMERA && !call.has(&SIDE) { DVec2::ZERO } else { side };
        context.model().constrain(id, Property::At, Constraint::Follow { to, side, gap })
    };
    Ok(Handle::Constraints(call.targets()?.into_iter().map(constrain).collect::<Outcome<_>>()?)
        .into_lua(context.lua)?)
}

fn mark(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let name = convert::text("a mark's name", argument(arguments, 0))?;
    let stack = context.call_stack();
    let mut recorder = context.recorder();
    let now = recorder.cursor();
    recorder.mark(&name)?;
    recorder.note_step(StepKind::Mark, stack, [now; 2]).map(|()| Value::Nil)
}
