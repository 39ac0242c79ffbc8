//! Playing animations, moving the cursor, and what is on screen.

use mlua::{IntoLua, Value};

use super::containers::{clip, finite, gather};
use super::frames::{check_may_move, move_cursor};
use crate::diagnostic::Diagnostic;
use crate::scene::animation::Animation;
use crate::scene::build::{Builder, Scheduling};
use crate::scene::datum::PropertyValue;
use crate::scene::property::Property;
use crate::scene::{Fault, Link, ObjectId};
use crate::script::call::Call;
use crate::script::catalog::{Body, Function, REQUIRED, Shape, Type, function, key};
use crate::script::host::{Context, Outcome};
use crate::script::members::argument;
use crate::script::read;
use crate::script::values::{ClipValue, Handle};
use crate::sound::Sound;

pub const START: Shape = Shape::of(&[
    key("at", Type::Number, "", "a time; the cursor"),
    key("after", Type::Other("Clip"), "", "a clip at whose finish it starts"),
    key("with", Type::Other("Clip"), "", "a clip at whose start it starts"),
    key("offset", Type::Number, "0", "seconds added to that"),
]);

pub const FUNCTIONS: &[Function] = &[
    function(
        "play",
        "Plays animations together, and moves the cursor to their end.",
        Body::Plain("(...: Animations): Clip", play),
    ),
    function(
        "start",
        "Schedules an animation, at the cursor or later, and leaves the cursor where it is.",
        Body::Plain("(animation: Animations, when: StartKeys?): Clip", start),
    ),
    function(
        "now",
        "Gives objects these animations' end state at once. Only `appear`, `move_in` and `morph` put anything on screen.",
        Body::Plain("(...: Animations): ()", |context, arguments| {
            context.host.hooks.borrow_mut().note_change();
            schedule(context, &finite("now", arguments)?, Scheduling::Now).map(|_| Value::Nil)
        }),
    ),
    function(
        "wait",
        "Moves the cursor on by some seconds (1), or to a clip's finish.",
        Body::Plain("(seconds: (number | Clip)?): ()", wait),
    ),
    function(
        "wait_until",
        "Moves the cursor to a time, and warns if that has passed.",
        Body::Plain("(time: number): ()", wait_until),
    ),
    function(
        "add",
        "Puts objects on screen, shown in full.",
        Body::Plain("(...: Objects): ()", |context, arguments| {
            for_each_object(context, "what `add` takes", arguments, Builder::add)
        }),
    ),
    function(
        "remove",
        "Takes objects off the screen.",
        Body::Plain("(...: Objects): ()", |context, arguments| {
            for_each_object(context, "what `remove` takes", arguments, Builder::remove)
        }),
    ),
    function(
        "clear",
        "Takes everything off the screen.",
        Body::Plain("(): ()", |context, _| context.builder().clear().map(|()| Value::Nil)),
    ),
    function(
        "follow",
        "Keeps an object beside another from the cursor on.",
        Body::Table(
            Shape::of(&[
                key("to", Type::Object, REQUIRED, "the object to stay beside"),
                key("side", Type::Side, "\"up\"", "on which side or corner; the camera stays on its centre"),
                key("gap", Type::Number, "0.1", "the room between them"),
            ])
            .with_entries("Objects", usize::MAX),
            "Handle",
            follow,
        ),
    ),
    function(
        "mark",
        "Names the cursor's time, for the timeline, `--at` and `present`.",
        Body::Plain("(name: string): ()", |context, arguments| {
            let name = read::text("a mark's name", argument(arguments, 0))?;
            context.builder().mark(&name).map(|()| Value::Nil)
        }),
    ),
    function(
        "audio",
        "Starts a sound file at the cursor.",
        Body::Table(
            Shape::of(&[key("volume", Type::Size, "1", "a factor")]).with_entries("string", 1),
            "Clip",
            |call| {
                let context = call.context;
                let volume = call.number("volume")?;
                let path = context.asset(&read::text("its file", call.first("a file's name")?)?);
                let sound = context.host.unhurried(|| Sound::load(&path))?;
                let run = context.builder().audio(sound, volume)?;
                Ok(ClipValue(run).into_lua(context.lua)?)
            },
        ),
    ),
];

fn schedule(context: Context<'_>, animations: &[std::rc::Rc<Animation>], scheduling: Scheduling) -> Outcome<usize> {
    let stack = context.call_stack();
    context.host.unhurried(|| context.builder().schedule(animations, scheduling, &stack))
}

fn play(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    check_may_move(context)?;
    let run = schedule(context, &finite("play", arguments)?, Scheduling::Play)?;
    let (_, finish) = context.builder().run(run);
    move_cursor(context, finish)?;
    Ok(ClipValue(run).into_lua(context.lua)?)
}

fn start(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let (animations, keys) = match arguments.split_last() {
        Some((Value::Table(keys), animations)) if !animations.is_empty() && keys.raw_len() == 0 => {
            arguments.split_at(animations.len())
        }
        _ => (arguments, &[][..]),
    };
    let animations = gather("start", animations)?;
    let call = Call::from_arguments(context, "start", &START, keys)?;
    if animations.len() > 1 && animations.iter().any(|animation| animation.forever) {
        return Err(Fault::new("`forever` needs a `start` of its own"));
    }
    let of_clip = |name: &str| call.optional(name, |_, value| Ok(context.builder().run(clip(name, value)?)));
    let at = call.maybe("at", PropertyValue::number)?;
    let time = match (at, of_clip("after")?, of_clip("with")?) {
        (None, None, None) => context.builder().cursor(),
        (Some(at), None, None) => context.builder().to_script(at),
        (None, Some((_, finish)), None) => ending(finish)?,
        (None, None, Some((start, _))) => start,
        _ => return Err(Fault::new("give only one of `at`, `after` and `with`")),
    };
    let run = schedule(context, &animations, Scheduling::Start(time + call.number("offset")?))?;
    Ok(ClipValue(run).into_lua(context.lua)?)
}

fn ending(finish: f64) -> Outcome<f64> {
    if finish.is_finite() {
        Ok(finish)
    } else {
        Err(Fault::new("this clip goes on forever, so it has no finish").hint("`clip:stop()` ends it"))
    }
}

fn wait(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    check_may_move(context)?;
    let to = match argument(arguments, 0) {
        Value::Nil => context.builder().step(1.0)?,
        other @ Value::UserData(_) => ending(context.builder().run(clip("what `wait` takes", other)?).1)?,
        seconds => context.builder().step(read::size("the seconds to `wait`", seconds)?)?,
    };
    move_cursor(context, to).map(|()| Value::Nil)
}

fn wait_until(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    check_may_move(context)?;
    let time = read::number("the time", argument(arguments, 0))?;
    let (to, now) = {
        let builder = context.builder();
        (builder.to_script(time), builder.to_shown(builder.cursor()))
    };
    if time < now - 1e-6 {
        context.warn(
            Diagnostic::warning(format!("{time} s has passed: the cursor is at {now} s"))
                .with_hint("shorten what comes before"),
        );
    }
    move_cursor(context, to).map(|()| Value::Nil)
}

fn for_each_object(
    context: Context<'_>,
    name: &str,
    arguments: &[Value],
    act: fn(&mut Builder, ObjectId) -> Outcome<()>,
) -> Outcome<Value> {
    read::objects(name, arguments)?.into_iter().try_for_each(|id| act(&mut context.builder(), id))?;
    Ok(Value::Nil)
}

fn follow(call: &Call<'_>) -> Outcome<Value> {
    let to = call.read("to", |_, to| read::object("to", to))?;
    let side = call.pair("side")?;
    let gap = call.number("gap")?;
    let side = |id| if id == ObjectId::CAMERA && call.given("side").is_none() { glam::DVec2::ZERO } else { side };
    let knots = call
        .targets()?
        .into_iter()
        .map(|id| call.context.builder().tie(id, Property::At, Link::Follow { to, side: side(id), gap }));
    Ok(Handle::Ties(knots.collect::<Outcome<_>>()?).into_lua(call.context.lua)?)
}
