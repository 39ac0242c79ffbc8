//! `scene`, `require` and `print`.

use mlua::{Function as LuaFunction, Lua, MultiValue, Table, Value};

use crate::diagnostic::Diagnostic;
use crate::scene::{Fault, Settings};
use crate::script::call::Call;
use crate::script::catalog::{Body, CURVE, Function, Shape, Type, function, key};
use crate::script::host::{Context, Outcome, called};
use crate::script::members::argument;
use crate::script::{read, sandbox, values};

/// The largest picture that any device draws.
const LARGEST_SIDE: f64 = 32768.0;

pub const FUNCTIONS: &[Function] = &[
    function(
        "scene",
        "Sets the scene up; it comes first. `scene.time` is the cursor, `scene.dt` one frame, and `scene.fps` and `scene.size` can be read too.",
        Body::Table(
            Shape::of(&[
                key("size", Type::Range, "{1920, 1080}", "width and height in pixels; the frame is 9 units high"),
                key("fps", Type::Positive, "60", "frames a second"),
                key("background", Type::Color, "\"#14161c\"", "the colour under everything"),
                key("ease", CURVE, "\"smooth\"", "the easing of animations that name none"),
                key(
                    "seed",
                    Type::Count(0, i32::MAX as u32),
                    "0",
                    "seeds `math.random`, `\"random\"` colours, flocks and particles",
                ),
            ]),
            "()",
            scene,
        ),
    ),
    function(
        "require",
        "Runs another Luau file, named from this one, once, and gives what it returns.",
        Body::Plain("(path: string): any", |context, arguments| {
            sandbox::require(context, &read::text("the path", argument(arguments, 0))?)
        }),
    ),
    function("print", "Writes to standard error, or to the studio's console.", Body::Plain("(...: any): ()", print)),
];

fn scene(call: &Call<'_>) -> Outcome<Value> {
    let context = call.context;
    if !context.builder().is_blank() {
        return Err(Fault::new("`scene{}` must come first, before any object or animation"));
    }
    let size = call.pair("size")?.to_array();
    if size.iter().any(|side| side.fract() != 0.0 || !(1.0..=LARGEST_SIDE).contains(side)) {
        return Err(
            Fault::new(format!("`size` must be whole pixels, from 1 to the limit of {LARGEST_SIDE}")).at_key("size")
        );
    }
    let fps = call.read("fps", |_, fps| {
        read::number_that("fps", "from 0.01 to the limit of 1000", fps, |fps| (0.01..=1000.0).contains(&fps))
    })?;
    let background = call.read("background", |_, color| read::color(context, "background", color))?;
    *context.builder().settings() = Settings { size: size.map(|side| side as u32), fps, background };
    context.host.ease.replace(call.read("ease", |_, ease| read::curve(context, "ease", ease))?);
    seed(context, call.number("seed")? as u32)?;
    Ok(Value::Nil)
}

pub fn seed(context: Context<'_>, seed: u32) -> Outcome<()> {
    context.builder().seed = seed.into();
    context.host.random.borrow_mut().seed(seed.into());
    Ok(context.lua.globals().get::<Table>("math")?.get::<LuaFunction>("randomseed")?.call(seed)?)
}

/// The global `scene`, which is called as `set_up` and has fields too.
pub fn scene_global(lua: &Lua, set_up: LuaFunction) -> mlua::Result<Table> {
    let call = lua.create_function(move |_, (_, arguments): (Value, MultiValue)| set_up.call::<()>(arguments))?;
    let index = lua.create_function(|lua, (_, name): (Value, String)| {
        called(lua, |context| {
            let mut builder = context.builder();
            let Settings { size, fps, .. } = *builder.settings();
            match name.as_str() {
                "time" => Ok(Value::Number(builder.to_shown(builder.cursor()))),
                "dt" => Ok(Value::Number(fps.recip())),
                "fps" => Ok(Value::Number(fps)),
                "size" => Ok(values::point(size.map(f64::from).into())),
                _ => Err(Diagnostic::unknown("field of `scene`", &name, ["time", "dt", "fps", "size"]).into()),
            }
        })
    })?;
    let scene = lua.create_table()?;
    scene.set_metatable(Some(lua.create_table_from([("__call", call), ("__index", index)])?))?;
    Ok(scene)
}

fn print(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let tostring: LuaFunction = context.lua.globals().get("tostring")?;
    let words = arguments.iter().map(|value| Ok(tostring.call::<mlua::LuaString>(value)?.to_string_lossy()));
    (context.host.print)(&words.collect::<Outcome<Vec<_>>>()?.join("\t"));
    Ok(Value::Nil)
}
