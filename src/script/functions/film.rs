//! `film`: scenes in turn. It is made of `embed`, `run` and ordinary animations.

use std::collections::VecDeque;

use glam::DVec2;
use mlua::{IntoLua, Value};

use crate::diagnostic::{Diagnostic, Seconds};
use crate::scene::build::{Scheduling, assign};
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key, names};
use crate::scene::value::PropertyValue;
use crate::scene::{ObjectId, Outcome};
use crate::script::kinds::embed::{self, ARGS, EMBED};
use crate::script::kinds::rect::RECT;
use crate::script::runtime::animation::gather;
use crate::script::runtime::call::Call;
use crate::script::runtime::convert::{self, from_object, from_point};
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::host::Context;
use crate::script::runtime::signature::Signature;
use crate::script::runtime::{cursor, live};
use crate::script::verbs::appear::{APPEAR, DISAPPEAR};
use crate::script::verbs::run::RUN;
use crate::script::verbs::shift::SHIFT;

#[derive(Clone, Copy, PartialEq)]
enum Transition {
    Cut,
    Fade,
    Slide,
    Wipe,
}

const TRANSITIONS: [(&str, Transition); 4] =
    [("cut", Transition::Cut), ("fade", Transition::Fade), ("slide", Transition::Slide), ("wipe", Transition::Wipe)];

const TRANSITION: Key = key(
    "transition",
    ValueType::Choice(|| names(&TRANSITIONS)),
    "\"cut\"",
    "how each scene follows the last: at once, fading in, pushing in from the right, or wiped in from the left",
);
const OVERLAP: Key =
    key("overlap", ValueType::Size, "0.5", "the seconds that a transition takes, in which both scenes run");

pub const FILM: Function = Function {
    name: "film",
    help: "Plays scene files, or embeds, one after another, and moves the cursor past them. The last stays \
           on screen. It gives a list of the embeds.",
    example: &[r#"film{ "intro.luau", "proof.luau", transition = "fade" }"#],
    body: Body::Table {
        signature: Signature::of(&[
            TRANSITION,
            OVERLAP,
            Key { help: "what each of the files finds in `scene.args`", ..ARGS },
        ])
        .with_entries("string | Object | { any }", usize::MAX),
        result: "{ Object }",
        run: film,
    },
};

/// One scene of a film.
struct Shot {
    id: ObjectId,
    name: String,
    duration: f64,
    /// Whether it hides all that lies under it.
    is_cover: bool,
}

fn film(call: &Call<'_>) -> Outcome<Value> {
    let context = call.context;
    cursor::check_may_move(context)?;
    call.first("a scene's file")?;
    call.refuse(&OVERLAP, !call.has(&TRANSITION), "without a `transition`")?;
    let transition = call.choice(&TRANSITION, &TRANSITIONS)?;
    let wanted = call.number(&OVERLAP)? * f64::from(transition != Transition::Cut);
    let shots = shots(call)?;

    let mut end = context.recorder().cursor();
    // The shots that are to leave, each with its time and the shot that follows it.
    let mut leaving: VecDeque<(f64, &Shot, &Shot)> = VecDeque::new();
    let pass_to = |time: f64, leaving: &mut VecDeque<(f64, &Shot, &Shot)>| {
        while let Some((at, old, new)) = leaving.pop_front_if(|next| next.0 <= time) {
            cursor::move_to(context, at)?;
            context.model().remove(old.id)?;
            if transition == Transition::Wipe && leaving.is_empty() {
                assign::assign(&mut context.recorder(), new.id, Property::Clip, PropertyValue::Nothing)?;
            }
        }
        cursor::move_to(context, time)
    };
    for (index, new) in shots.iter().enumerate() {
        let old = shots[..index].last().filter(|old| old.id != new.id);
        let overlap = old.map_or(0.0, |old| wanted.min(old.duration).min(new.duration));
        if let Some(old) = old.filter(|_| overlap < wanted) {
            let short = if old.duration < new.duration { old } else { new };
            let message =
                format!("`{}` lasts {}, which is less than the `overlap`", short.name, Seconds(short.duration));
            context.warn(Diagnostic::warning(message).with_hint("its transitions are shortened to fit"));
        }
        pass_to(end - overlap, &mut leaving)?;
        context.model().add(new.id)?;
        start(context, &RUN, &[new.id], &[("name", new.name.as_str().into_lua(context.lua)?)])?;
        if let Some(old) = old {
            leaving.push_back((end, old, new));
            if overlap > 0.0 {
                give_way(context, transition, [old, new], overlap)?;
            }
        }
        end += new.duration - overlap;
    }
    pass_to(end, &mut leaving)?;
    Ok(shots.iter().map(|shot| from_object(shot.id)).collect::<Vec<_>>().into_lua(context.lua)?)
}

fn shots(call: &Call<'_>) -> Outcome<Vec<Shot>> {
    let context = call.context;
    let entries = convert::flattened(&call.entries, &|entry| Ok(entry.clone()))?;
    let files = entries.iter().filter_map(Value::as_string).map(|name| embed::request(call, &name.to_string_lossy()));
    let files: Vec<_> = files.collect::<Outcome<_>>()?;
    call.refuse(&ARGS, files.is_empty(), "on embeds, which have their own")?;
    context.host.parts.begin(files);
    live::refresh(context)?;
    let shot = |entry: &Value| {
        let mut object = entry.clone();
        if entry.is_string() {
            let args = [(ARGS.name, call.given(&ARGS).cloned().unwrap_or_default())];
            let id = EMBED.make_member(context, std::slice::from_ref(entry), &args)?;
            let stack = context.call_stack();
            context.recorder().identify_as(id, &stack, entry.to_string()?);
            object = from_object(id);
        }
        let (id, timeline, name) =
            embed::embedded(context, "each scene of `film`, unless it is a file's name,", &object)?;
        let is_as_wide = timeline.settings().frame_size() == context.recorder().settings().frame_size();
        let is_cover = entry.is_string() && is_as_wide && timeline.settings().background.a >= 1.0;
        Ok(Shot { id, name, duration: timeline.duration(), is_cover })
    };
    entries.iter().map(shot).collect()
}

/// Starts the transition from one shot to the next. What the new one will not hide has to leave by itself.
fn give_way(context: Context<'_>, transition: Transition, [old, new]: [&Shot; 2], seconds: f64) -> Outcome<()> {
    /// The old shot slides this much less far, so that no seam shows between the two.
    const LAP: f64 = 0.3;
    let lua = context.lua;
    let frame = context.recorder().settings().frame_size();
    let name = TRANSITIONS.iter().find(|known| known.1 == transition).map_or("", |known| known.0);
    let start = |verb: &Function, targets: &[ObjectId], keys: &[(&str, Value)]| {
        let shared = [("duration", Value::Number(seconds)), ("name", name.into_lua(lua)?)];
        start(context, verb, targets, &[keys, &shared].concat())
    };
    let by = |x: f64| [("by", from_point(DVec2::X * x))];
    match transition {
        Transition::Cut => Ok(()),
        Transition::Fade => {
            let keys = [("style", "fade".into_lua(lua)?), ("ease", "linear".into_lua(lua)?)];
            start(&APPEAR, &[new.id], &keys)?;
            if new.is_cover { Ok(()) } else { start(&DISAPPEAR, &[old.id], &keys) }
        }
        Transition::Slide => {
            // Luau's vectors are in single precision, and the new shot must come to rest exactly where it was.
            let way = f64::from(frame.x as f32);
            let at = context.recorder().sampler().position(new.id) + DVec2::X * way;
            assign::assign(&mut context.recorder(), new.id, Property::At, at.into())?;
            start(&SHIFT, &[new.id], &by(-way))?;
            start(&SHIFT, &[old.id], &by(if new.is_cover { LAP } else { 0.0 } - way))
        }
        Transition::Wipe => {
            let window = |shot: &Shot, x: f64| {
                let keys = [("size", from_point(frame * DVec2::new(1.0, 2.0))), ("at", from_point(DVec2::X * x))];
                let shape = RECT.make_member(context, &[], &keys)?;
                assign::assign(&mut context.recorder(), shot.id, Property::Clip, PropertyValue::Object(shape))
                    .map(|()| shape)
            };
            let windows = [Some(window(new, -frame.x)?), (!new.is_cover).then(|| window(old, 0.0)).transpose()?];
            start(&SHIFT, &windows.into_iter().flatten().collect::<Vec<_>>(), &by(frame.x))
        }
    }
}

/// Starts an animation at the cursor.
fn start(context: Context<'_>, verb: &Function, targets: &[ObjectId], keys: &[(&str, Value)]) -> Outcome<()> {
    let targets: Vec<Value> = targets.iter().copied().map(from_object).collect();
    let animations = gather(FILM.name, &[verb.make_animation(context, FILM.name, &targets, keys)?])?;
    let (stack, cursor) = (context.call_stack(), context.recorder().cursor());
    context.builder()?.schedule(&animations, Scheduling::Start(cursor), &stack).map(drop)
}
