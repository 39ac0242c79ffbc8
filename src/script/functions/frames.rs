//! Moving the cursor frame by frame, and the bodies that run on the way.

use mlua::{IntoLua, Value};

use crate::scene::schema::{Key, ValueType, key};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::convert::argument;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::hooks::BodyState;
use crate::script::runtime::host::Context;
use crate::script::runtime::signature::{CURVE, Signature};
use crate::script::runtime::values::{Handle, to_lua};
use crate::script::runtime::{convert, cursor};

const DURATION: Key = key("duration", ValueType::Size, "1", "how long the loop runs, in seconds");
const FRAMES: Key =
    key("frames", ValueType::Count(0, u32::MAX), "", "how many frames the loop runs for, in place of `duration`")
        .or("as many as fit in `duration`");
const FROM: Key = key("from", ValueType::Any, "0", "the value that the function is given first");
const TO: Key = key("to", ValueType::Any, "1", "the value that the function is given last");
const EASE: Key =
    key("ease", CURVE, "", "the curve along which the value goes from `from` to `to`; `progress` is not eased")
        .or("the scene's `ease`");

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "advance",
        help: "Moves the cursor on by one frame, for a loop of your own.",
        example: &[
            "local ball = circle{}",
            "add(ball)",
            "while ball.x < 3 do",
            "  ball.x += 2 * scene.dt",
            "  advance()",
            "end",
        ],
        body: Body::Plain { luau_type: "(): ()", run: advance },
    },
    Function {
        name: "each_frame",
        help: "Calls a function at each frame of a span, and leaves the cursor at its end. The function gets the \
               seconds since the span began, the seconds of one frame, and the frame's number from 0.",
        example: &[
            "local ball = circle{}",
            "add(ball)",
            "each_frame{ duration = 2, function(t) ball.y = math.sin(TAU * t) end }",
        ],
        body: Body::Table {
            signature: Signature::of(&[DURATION, FRAMES])
                .with_entries("(t: number, dt: number, frame: number) -> ()", 1),
            result: "()",
            run: each_frame,
        },
    },
    Function {
        name: "sweep",
        help: "Calls a function at each frame of a span, with a value that goes from `from` to `to`, the \
               progress from 0 to 1, and the seconds of one frame. A last call at the end has progress 1.",
        example: &[
            r#"local count = text{ "0" }"#,
            "add(count)",
            "sweep{ to = 100, function(n) count.text = math.round(n) end }",
        ],
        body: Body::Table {
            signature: Signature::of(&[FROM, TO, EASE, DURATION, FRAMES])
                .with_entries("(value: any, progress: number, dt: number) -> ()", 1),
            result: "()",
            run: sweep,
        },
    },
    Function {
        name: "always",
        help: "Calls a function at every frame that the cursor passes, and where it rests, after the animations. \
               `t` is `scene.time`, and `dt` the seconds since the last call. It gives a handle with `:stop()`.",
        example: &[
            r#"local clock = text{ "" }"#,
            "add(clock)",
            r#"always(function(t) clock.text = string.format("%.1f s", t) end)"#,
            "wait(2)",
        ],
        body: Body::Plain { luau_type: "(body: (t: number, dt: number) -> ()): Handle", run: always },
    },
    Function {
        name: "stop",
        help: "Inside the function of an `each_frame`, `sweep` or `always`, makes this frame its last.",
        example: &[
            "local ball = circle{}",
            "add(ball)",
            "each_frame{ duration = 10, function(t, dt)",
            "  ball.x += 2 * dt",
            "  if ball.x > 3 then stop() end",
            "end }",
        ],
        body: Body::Plain { luau_type: "(): ()", run: stop },
    },
    Function {
        name: "skip",
        help: "Runs a function, and cuts the time that it takes out of what is shown. All that it does still \
               happens, and `scene.time` still counts it.",
        example: &[
            r#"local title = text{ "Finished part" }"#,
            "skip(function() play(appear{ title, duration = 5 }) end)",
            "play(shift{ title, by = {0, 3} })",
        ],
        body: Body::Plain { luau_type: "(body: () -> ()): ()", run: skip },
    },
];

fn frame_seconds(context: Context<'_>) -> f64 {
    context.recorder().settings().fps.recip()
}

fn advance(context: Context<'_>, _: &[Value]) -> Outcome<Value> {
    cursor::check_may_move(context)?;
    cursor::step(context, frame_seconds(context)).map(|()| Value::Nil)
}

/// One frame of a loop.
struct Tick {
    index: u64,
    /// Seconds since the loop began.
    t: f64,
    progress: f64,
}

/// Calls `frame` at each frame of the call's span, until it gives true. Gives whether it did.
fn frame_loop(call: &Call<'_>, frame: impl Fn(Tick) -> Outcome<bool>) -> Outcome<bool> {
    let context = call.context;
    cursor::check_may_move(context)?;
    call.either(&DURATION, &FRAMES)?;
    let fps = context.recorder().settings().fps;
    let duration = call.maybe(&FRAMES, |frames| frames.number() / fps)?.unwrap_or(call.number(&DURATION)?);
    let count = (duration * fps - cursor::FRAME_SLACK).ceil() as u64;
    for index in 0..count {
        let t = index as f64 / fps;
        let is_stopped = frame(Tick { index, t, progress: t / duration })?;
        cursor::step(context, if index + 1 < count { fps.recip() } else { duration - t })?;
        if is_stopped {
            return Ok(true);
        }
    }
    Ok(false)
}

fn each_frame(call: &Call<'_>) -> Outcome<Value> {
    let context = call.context;
    let body = convert::function("the body", call.first("a function")?)?;
    let dt = frame_seconds(context);
    frame_loop(call, |tick| cursor::run_body(context, &body, (tick.t, dt, tick.index)))?;
    cursor::run_always_if_stale(context).map(|()| Value::Nil)
}

fn sweep(call: &Call<'_>) -> Outcome<Value> {
    let context = call.context;
    let body = convert::function("the body", call.first("a function")?)?;
    let from = call.value(&FROM)?;
    let to = call.value(&TO)?;
    let ease = call.curve(&EASE)?.unwrap_or_else(|| context.host.ease.borrow().clone());
    let dt = frame_seconds(context);
    let at = |progress: f64| {
        let value = to_lua(context.lua, PropertyValue::mix(&from, &to, ease.at(progress), Default::default()))?;
        cursor::run_body(context, &body, (value, progress, dt))
    };
    if !frame_loop(call, |tick| at(tick.progress))? {
        at(1.0)?;
    }
    cursor::run_always_if_stale(context).map(|()| Value::Nil)
}

fn always(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let index = cursor::add_always(context, convert::function("what `always` takes", argument(arguments, 0))?)?;
    Ok(Handle::Always(index).into_lua(context.lua)?)
}

fn stop(context: Context<'_>, _: &[Value]) -> Outcome<Value> {
    let mut hooks = context.host.hooks.borrow_mut();
    if hooks.body == BodyState::Outside {
        return Err(Fault::new("`stop()` belongs in the body of `each_frame`, `sweep` or `always`")
            .hint("a clip stops with `clip:stop()`"));
    }
    hooks.body = BodyState::Stopping;
    Ok(Value::Nil)
}

fn skip(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let body = convert::function("what `skip` takes", argument(arguments, 0))?;
    context.builder()?.begin_skip();
    let ran = body.call::<()>(());
    context.builder()?.end_skip();
    Ok(ran.map(|()| Value::Nil)?)
}
