//! Another scene as an object.

use std::sync::Arc;

use mlua::Value;

use crate::diagnostic::Severity;
use crate::scene::embed::Embedded;
use crate::scene::kind::{Built, DefaultPaint, Geometry, Kind, ShapeSpec, Traits};
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key, property};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome, Sampler, Settings, Timeline};
use crate::script::part::{Part, Request};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create, object};
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::host::Context;
use crate::script::runtime::{args, convert};
use crate::script::syntax::lexer::{TokenKind, Tokens};
use crate::shape::primitive;

/// This and [`VOLUME`] must be its first two keys: see [`crate::scene::embed::TIME`].
const TIME: Key = property(
    "time",
    ValueType::Size,
    "0",
    "the moment of the embedded scene that is shown, in seconds; past the end, its last frame stays",
);
const VOLUME: Key = property(
    "volume",
    ValueType::Size,
    "1",
    "the factor by which all sounds of the embedded scene are made louder or softer",
);
pub const ARGS: Key = key(
    "args",
    ValueType::Other("{ [any]: any }"),
    "{}",
    "what the embedded file finds in `scene.args`: plain values, and tables of those",
);

pub const EMBED: Function = Function {
    name: "embed",
    help: "Another scene file as an object, which shows that scene's frame and background. `run` plays it, \
           and `.duration` is its length in seconds.",
    example: &[r#"local part = embed{ "part.luau", height = 3 }"#, "play(run{ part })"],
    body: Body::Kind { signature: object(&[TIME, VOLUME, ARGS]).with_entries("string", 1), make: embed },
};

/// What a call with `args` asks of the file of this name.
pub fn request(call: &Call<'_>, name: &str) -> Outcome<Request> {
    let Settings { size, fps, .. } = *call.context.recorder().settings();
    Ok(Request {
        path: call.context.locate(name),
        args: call.read(&ARGS, |table| args::from_lua(ARGS.name, table))?,
        settings: Settings { size, fps, ..Settings::default() },
    })
}

fn embed(call: &Call<'_>) -> Outcome<ObjectId> {
    let context = call.context;
    let name = convert::text("its file", call.first("a scene's file")?)?;
    let request = request(call, &name)?;
    context.path(&name);
    if context.host.parts.are_new() {
        let others =
            scenes_named(context).into_iter().map(|name| Request { path: context.locate(&name), ..request.clone() });
        context.host.parts.begin([request.clone()].into_iter().chain(others));
    }
    let loaded = context.host.time_limit.excuse(|| context.host.parts.get(request.clone(), &context.host.cancel));
    let (part, is_first) = loaded.map_err(Fault::bad_value)?;
    if is_first {
        take_in(context, &part)?;
    }
    let timeline = match &part.timeline {
        Some(timeline) => timeline.clone(),
        None if context.host.shared.keeps_broken_parts => Arc::new(Timeline::blank(request.settings, 1.0)),
        None => return Err(Fault::of_part(part.diagnostics.last().expect("it has an error").clone())),
    };
    let fit = (context.recorder().settings().frame_size() / timeline.settings().frame_size()).min_element();
    create(call, ShapeSpec::new(Embed { scene: Embedded { timeline, path: request.path }, fit }, call.signature.keys))
}

/// The other scenes that the running file names. It will probably embed them too, so they can load meanwhile.
fn scenes_named(context: Context<'_>) -> Vec<String> {
    let text = context.host.sources.borrow().list[context.site().file as usize].text.clone();
    let strings = Tokens::new(&text, 0).filter(|token| token.kind == TokenKind::String);
    let names = strings.map(|token| token.text.trim_matches(['"', '\'']));
    names.filter(|name| name.ends_with(".luau")).map(String::from).collect()
}

/// Makes what a part read, printed and warned of the script's own.
fn take_in(context: Context<'_>, part: &Part) -> Outcome<()> {
    let host = context.host;
    host.assets.borrow_mut().include(&part.inputs.assets);
    let printed = part.printed.lock().map(|mut lines| std::mem::take(&mut *lines)).unwrap_or_default();
    printed.iter().for_each(|line| (host.print)(line));
    let told =
        part.diagnostics.iter().filter(|told| told.severity == Severity::Warning || host.shared.keeps_broken_parts);
    told.for_each(|told| context.warn(Fault::of_part(told.clone())));
    context.recorder().spend(part.bytes)
}

/// An embed's object, its timeline and its file's stem, or else an error that calls the value `name`.
pub fn embedded(context: Context<'_>, name: &str, value: &Value) -> Outcome<(ObjectId, Arc<Timeline>, String)> {
    let recorder = context.recorder();
    let found = convert::as_object(value).and_then(|id| {
        let scene = recorder.object(id).spec.kind.embedded()?;
        Some((id, scene.timeline.clone(), scene.stem()))
    });
    found.ok_or_else(|| convert::mismatch(name, "an `embed`", value).hint("as in embed{ \"part.luau\" }"))
}

#[derive(Debug)]
struct Embed {
    scene: Embedded,
    /// The scale at which its frame fits inside ours.
    fit: f64,
}

impl Kind for Embed {
    fn traits(&self) -> Traits {
        Traits {
            default_paint: DefaultPaint::None,
            is_embed: true,
            unused: &[Property::Fill, Property::FillOpacity],
            ..Traits::SHAPE
        }
    }

    fn build(&self, _: &ShapeSpec, _: f64) -> Outcome<Built> {
        let art = Arc::new(primitive::rect(self.scene.timeline.settings().frame_size(), 0.0));
        Ok(Built { geometry: Geometry { art, unit: self.fit }, warnings: Vec::new() })
    }

    fn embedded(&self) -> Option<&Embedded> {
        Some(&self.scene)
    }

    fn measure(&self, _: &Sampler<'_>, _: ObjectId, name: &str) -> Option<PropertyValue> {
        (name == "duration").then(|| self.scene.timeline.duration().into())
    }
}
