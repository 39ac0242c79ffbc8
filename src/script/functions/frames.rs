//! Moving the cursor frame by frame, and the bodies that run on the way.

use mlua::{Function as LuaFunction, IntoLua, IntoLuaMulti, Value};

use crate::scene::Fault;
use crate::scene::datum::PropertyValue;
use crate::script::call::Call;
use crate::script::catalog::{Body, CURVE, Function, Key, Shape, Type, function, key};
use crate::script::host::{Context, Outcome};
use crate::script::members::argument;
use crate::script::read;
use crate::script::values::Handle;
use crate::timing::Mix;

const DURATION: Key = key("duration", Type::Size, "1", "seconds");
const FRAMES: Key = key("frames", Type::Count(0, u32::MAX), "", "a number of frames, in place of `duration`");

pub const FUNCTIONS: &[Function] = &[
    function(
        "advance",
        "Moves the cursor one frame.",
        Body::Plain("(): ()", |context, _| {
            check_may_move(context)?;
            let dt = context.builder().settings().fps.recip();
            step(context, dt).map(|()| Value::Nil)
        }),
    ),
    function(
        "each_frame",
        "Calls a body with `t, dt, frame`, from 0, at each frame of a span, and leaves the cursor at its end.",
        Body::Table(
            Shape::of(&[DURATION, FRAMES]).with_entries("(t: number, dt: number, frame: number) -> ()", 1),
            "()",
            |call| {
                let body = body("the body", call.first("a function")?)?;
                frame_loop(call, |t, _, dt, frame| run_body(call.context, body, (t, dt, frame)))?;
                come_to_rest(call.context).map(|()| Value::Nil)
            },
        ),
    ),
    function(
        "sweep",
        "Calls a body with `value, progress, dt` at each frame, and once more at the end with progress 1.",
        Body::Table(
            Shape::of(&[
                key("from", Type::Any, "0", "the first value"),
                key("to", Type::Any, "1", "the last value"),
                key("ease", CURVE, "", "eases the value, not the progress; the scene's"),
                DURATION,
                FRAMES,
            ])
            .with_entries("(value: any, progress: number, dt: number) -> ()", 1),
            "()",
            sweep,
        ),
    ),
    function(
        "always",
        "Calls a body with the scene's time at every frame that the cursor passes, and where it rests, after the animations.",
        Body::Plain("(body: (t: number) -> ()): Handle", always),
    ),
    function(
        "stop",
        "In a body: ends its `each_frame`, `sweep` or `always` after this frame.",
        Body::Plain("(): ()", |context, _| match &mut context.host.hooks.borrow_mut().stopping {
            Some(stopping) => {
                *stopping = true;
                Ok(Value::Nil)
            }
            None => Err(Fault::new("`stop()` belongs in the body of `each_frame`, `sweep` or `always`")
                .hint("a clip stops with `clip:stop()`")),
        }),
    ),
    function(
        "skip",
        "Everything in the body happens, and the time that it takes is cut out.",
        Body::Plain("(body: () -> ()): ()", |context, arguments| {
            let body = body("what `skip` takes", argument(arguments, 0))?;
            context.builder().begin_skip();
            let ran = body.call::<()>(());
            context.builder().end_skip();
            Ok(ran.map(|()| Value::Nil)?)
        }),
    ),
];

/// The bodies that run as the cursor moves.
#[derive(Default)]
pub struct Hooks {
    /// `None` once stopped.
    always: Vec<Option<LuaFunction>>,
    /// Where they last ran, unless the script has changed the scene there since.
    ran_at: Option<f64>,
    /// While a body runs, whether it has called `stop()`.
    stopping: Option<bool>,
}

impl Hooks {
    pub fn stop(&mut self, index: usize) {
        self.always[index] = None;
    }

    /// The scene was changed at the cursor, so the bodies must see it again.
    pub fn note_change(&mut self) {
        self.ran_at = None;
    }
}

fn body<'v>(name: &str, value: &'v Value) -> Outcome<&'v LuaFunction> {
    value.as_function().ok_or_else(|| read::mismatch(name, "a function", value))
}

pub fn check_may_move(context: Context<'_>) -> Outcome<()> {
    match context.host.hooks.borrow().stopping {
        Some(_) => {
            Err(Fault::new("a body that runs at each frame may not move the cursor")
                .hint("`start` and `now` work here"))
        }
        None => Ok(()),
    }
}

/// Gives whether the body asked to stop.
fn run_body(context: Context<'_>, body: &LuaFunction, arguments: impl IntoLuaMulti) -> Outcome<bool> {
    let outer = context.host.hooks.borrow_mut().stopping.replace(false);
    let ran = body.call::<()>(arguments);
    let stopping = std::mem::replace(&mut context.host.hooks.borrow_mut().stopping, outer);
    Ok(ran.map(|()| stopping == Some(true))?)
}

/// Runs the `always` bodies from the one with this index.
fn run_always(context: Context<'_>, first: usize) -> Outcome<()> {
    let hooks = &context.host.hooks;
    let cursor = context.builder().cursor();
    let count = hooks.borrow().always.len();
    let time = context.builder().to_shown(cursor);
    for index in first..count {
        let body = hooks.borrow().always[index].clone();
        if body.map(|body| run_body(context, &body, time)).transpose()? == Some(true) {
            hooks.borrow_mut().stop(index);
        }
    }
    hooks.borrow_mut().ran_at = Some(cursor);
    Ok(())
}

/// Runs the `always` bodies, unless they have seen the scene as it is at the cursor.
fn come_to_rest(context: Context<'_>) -> Outcome<()> {
    let is_current = context.host.hooks.borrow().ran_at == Some(context.builder().cursor());
    if is_current { Ok(()) } else { run_always(context, 0) }
}

/// Takes the cursor to `to`, with the `always` bodies at each frame before it.
fn travel(context: Context<'_>, to: f64) -> Outcome<()> {
    let (cursor, fps, shown) = {
        let mut builder = context.builder();
        (builder.cursor(), builder.settings().fps, builder.to_shown(builder.cursor()))
    };
    let advance_to = |time: f64| {
        context.host.unhurried(|| context.builder().advance_to(time))?;
        context.host.cursor_moved(time);
        Ok::<_, Fault>(())
    };
    if to > cursor && context.host.hooks.borrow().always.iter().any(Option::is_some) {
        come_to_rest(context)?;
        let frames = ((shown * fps + 1e-6) as u64 + 1..).map(|frame| cursor - shown + frame as f64 / fps);
        for time in frames.take_while(|time| *time < to - 1e-6 / fps) {
            advance_to(time)?;
            run_always(context, 0)?;
        }
    }
    advance_to(to)
}

pub fn move_cursor(context: Context<'_>, to: f64) -> Outcome<()> {
    travel(context, to)?;
    come_to_rest(context)
}

/// A step of a frame loop. The `always` bodies wait for what the loop assigns at the next frame.
fn step(context: Context<'_>, seconds: f64) -> Outcome<()> {
    let to = context.builder().step(seconds)?;
    travel(context, to)
}

/// When the script has ended, the cursor runs on to the last clip's end.
pub fn run_out(context: Context<'_>) -> Outcome<()> {
    let end = context.builder().end();
    move_cursor(context, end)
}

/// Calls `frame` with the time, the progress, dt and the frame's number; gives whether it stopped the loop.
fn frame_loop(call: &Call<'_>, frame: impl Fn(f64, f64, f64, u64) -> Outcome<bool>) -> Outcome<bool> {
    let context = call.context;
    check_may_move(context)?;
    if call.given("frames").is_some() && call.given("duration").is_some() {
        return Err(Fault::new("give `duration` or `frames`, not both").at_key("frames"));
    }
    let fps = context.builder().settings().fps;
    let duration = call.maybe("frames", |frames| frames.number() / fps)?.unwrap_or(call.number("duration")?);
    let count = (duration * fps - 1e-6).ceil() as u64;
    for index in 0..count {
        let t = index as f64 / fps;
        let stopped = frame(t, t / duration, fps.recip(), index)?;
        step(context, if index + 1 < count { fps.recip() } else { duration - t })?;
        if stopped {
            return Ok(true);
        }
    }
    Ok(false)
}

fn sweep(call: &Call<'_>) -> Outcome<Value> {
    let context = call.context;
    let body = body("the body", call.first("a function")?)?;
    let end = |name: &str| call.read(name, |_, value| read::keyed(name, value));
    let from = end("from")?;
    let to = end("to")?;
    let ease = call
        .optional("ease", |_, ease| read::curve(context, "ease", ease))?
        .unwrap_or_else(|| context.host.ease.borrow().clone());
    let at = |progress: f64, dt: f64| {
        let value = crate::script::values::to_lua(context.lua, PropertyValue::from(from.mix(&to, ease.at(progress))))?;
        run_body(context, body, (value, progress, dt))
    };
    if !frame_loop(call, |_, progress, dt, _| at(progress, dt))? {
        let dt = context.builder().settings().fps.recip();
        at(1.0, dt)?;
    }
    come_to_rest(context).map(|()| Value::Nil)
}

fn always(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let hooks = &context.host.hooks;
    let body = body("what `always` takes", argument(arguments, 0))?.clone();
    if hooks.borrow().stopping.is_none() {
        come_to_rest(context)?;
    }
    let index = hooks.borrow().always.len();
    hooks.borrow_mut().always.push(Some(body));
    if hooks.borrow().stopping.is_none() {
        run_always(context, index)?;
    }
    Ok(Handle::Always(index).into_lua(context.lua)?)
}
