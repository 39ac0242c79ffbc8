//! `scene`, `require` and `print`.

use mlua::Value;
use mlua::{Function as LuaFunction, Lua, MultiValue, Table};

use crate::diagnostic::Diagnostic;
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::{Fault, Outcome, Settings};
use crate::script::runtime::call::Call;
use crate::script::runtime::convert::argument;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::hooks::Read;
use crate::script::runtime::host::{Context, called};
use crate::script::runtime::signature::{CURVE, Signature};
use crate::script::runtime::{convert, formulas, modules, read};

/// The largest picture that any device draws.
const LARGEST_SIDE: f64 = 32768.0;

const SIZE: Key = key(
    "size",
    ValueType::Range,
    "{1920, 1080}",
    "the width and height of the picture in pixels; at any size the frame is 9 units high",
);
const FPS: Key = key("fps", ValueType::Positive, "60", "the frame rate, in frames a second");
const BACKGROUND: Key = key("background", ValueType::Color, "\"#14161c\"", "the colour behind everything");
const EASE: Key = key("ease", CURVE, "\"smooth\"", "the easing of animations that name none");
const SEED: Key = key(
    "seed",
    ValueType::Count(0, i32::MAX as u32),
    "0",
    "the seed of `math.random`, of `\"random\"` colours, and of flocks and particles",
);

const MOTION_BLUR: Key = key(
    "motion_blur",
    ValueType::Size,
    "0",
    "the fraction of a frame over which exports and the paused studio blur motion; a film camera has 0.5",
);

const MACROS: Key = key(
    "macros",
    ValueType::Other("string | { [string]: string }"),
    "",
    "LaTeX definitions for every formula: a preamble, or a table from names to what they stand for",
)
.or("none");

pub const FUNCTIONS: &[Function] = &[
    Function {
        name: "scene",
        help: "Sets the scene up, and must come before any object. `scene` also has fields to read: `time` is \
               the cursor and `dt` one frame, in seconds; `args` is what `--set` or `embed` gave it; `fps` and \
               `size` are as set here; and `left`, `right`, `top`, `bottom`, `width` and `height` measure the frame \
               in units.",
        example: &[
            r#"scene{ size = {1080, 1080}, fps = 30, background = "white" }"#,
            r#"add(circle{ radius = scene.width / 4, fill = "tomato" })"#,
        ],
        body: Body::Table {
            signature: Signature::of(&[SIZE, FPS, BACKGROUND, EASE, SEED, MOTION_BLUR, MACROS]),
            result: "()",
            run: scene,
        },
    },
    Function {
        name: "require",
        help: "Runs another Luau file and gives what that returns. The path starts from this file's folder, and \
               a file runs only once.",
        example: &[r#"local palette = require("./palette")"#, "add(square{ fill = palette.accent })"],
        body: Body::Plain {
            luau_type: "(path: string): any",
            run: |context, arguments| modules::require(context, &convert::text("the path", argument(arguments, 0))?),
        },
    },
    Function {
        name: "print",
        help: "Writes values to standard error, or to the studio's console.",
        example: &[r#"print("the title is", text{ "Hello" }.width, "units wide")"#],
        body: Body::Plain { luau_type: "(...: any): ()", run: print },
    },
];

fn scene(call: &Call<'_>) -> Outcome<Value> {
    let context = call.context;
    if !context.recorder().is_blank() {
        return Err(Fault::new("`scene{}` must come first, before any object or animation"));
    }
    let size = call.pair(&SIZE)?.to_array();
    if size.iter().any(|side| side.fract() != 0.0 || !(1.0..=LARGEST_SIDE).contains(side)) {
        return Err(
            Fault::new(format!("`size` must be whole pixels, from 1 to the limit of {LARGEST_SIDE}")).at_key(SIZE.name)
        );
    }
    let is_rate = |fps| (0.01..=1000.0).contains(&fps);
    let fps = call.read(&FPS, |fps| convert::number_that(FPS.name, "from 0.01 to the limit of 1000", fps, is_rate))?;
    let background = call.color(&BACKGROUND)?;
    let motion_blur = call.read(&MOTION_BLUR, |share| convert::fraction(MOTION_BLUR.name, share))?;
    // An embedded scene has these two from the one that embeds it.
    let usual = &context.host.request.settings;
    let size = if call.has(&SIZE) { size.map(|side| side as u32) } else { usual.size };
    let fps = if call.has(&FPS) { fps } else { usual.fps };
    *context.recorder().settings() = Settings { size, fps, background, motion_blur };
    context.host.ease.replace(call.read(&EASE, |ease| read::curve(context, EASE.name, ease))?);
    call.optional(&MACROS, |macros| formulas::set_macros(context, macros))?;
    seed(context, call.number(&SEED)? as u32)?;
    Ok(Value::Nil)
}

pub fn seed(context: Context<'_>, seed: u32) -> Outcome<()> {
    context.model().seed = seed.into();
    context.host.random.borrow_mut().seed(seed.into());
    Ok(context.lua.globals().get::<Table>("math")?.get::<LuaFunction>("randomseed")?.call(seed)?)
}

/// The global `scene`, which is called as `set_up` and has fields too.
pub fn scene_global(lua: &Lua, set_up: LuaFunction, args: Value) -> mlua::Result<Table> {
    const FIELDS: [&str; 11] =
        ["time", "dt", "fps", "size", "args", "left", "right", "top", "bottom", "width", "height"];
    let call = lua.create_function(move |_, (_, arguments): (Value, MultiValue)| set_up.call::<()>(arguments))?;
    let index = lua.create_function(move |lua, (_, name): (Value, String)| {
        called(lua, |context| {
            let mut recorder = context.recorder();
            let Settings { size, fps, .. } = *recorder.settings();
            let frame = recorder.settings().frame_size();
            match name.as_str() {
                "args" => Ok(args.clone()),
                "width" => Ok(Value::Number(frame.x)),
                "height" => Ok(Value::Number(frame.y)),
                "left" => Ok(Value::Number(-frame.x / 2.0)),
                "right" => Ok(Value::Number(frame.x / 2.0)),
                "bottom" => Ok(Value::Number(-frame.y / 2.0)),
                "top" => Ok(Value::Number(frame.y / 2.0)),
                "time" => {
                    context.host.hooks.borrow_mut().note_read(Read::Time);
                    Ok(Value::Number(recorder.cursor()))
                }
                "dt" => Ok(Value::Number(fps.recip())),
                "fps" => Ok(Value::Number(fps)),
                "size" => Ok(convert::from_point(size.map(f64::from).into())),
                _ => Err(Diagnostic::unknown("field of `scene`", &name, FIELDS).into()),
            }
        })
    })?;
    let scene = lua.create_table()?;
    let metatable = lua.create_table_from([("__call", call), ("__index", index)])?;
    metatable.raw_set("__type", "scene")?;
    scene.set_metatable(Some(metatable))?;
    Ok(scene)
}

fn print(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let tostring: LuaFunction = context.lua.globals().get("tostring")?;
    let words = arguments.iter().map(|value| Ok(tostring.call::<mlua::LuaString>(value)?.to_string_lossy()));
    (context.host.print)(&words.collect::<Outcome<Vec<_>>>()?.join("\t"));
    Ok(Value::Nil)
}
