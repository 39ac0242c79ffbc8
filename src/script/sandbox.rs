//! The Luau that a scene runs in: our functions, the pure parts of the standard library, and nothing else.

use std::path::Path;
use std::rc::Rc;

use mlua::chunk::Compiler;
use mlua::{Lua, LuaOptions, MultiValue, StdLib, Table, Value};

use super::catalog::{CONSTANTS, functions};
use super::functions::setup;
use super::objects;
use super::runtime::host::{Context, Host, called};
use super::runtime::interrupt::Interrupt;
use super::runtime::{args, convert, cursor, hints, modules};
use crate::diagnostic::Diagnostic;
use crate::scene::{Fault, ObjectId, Outcome, limits};

/// Luau's own memory limit lies this far above ours. One allocation is at most 1 GiB, so our interrupt, which knows the
/// line, comes first.
const MEMORY_SLACK: usize = 1280 << 20;

/// Runs a scene file to its end.
pub fn run(host: &Rc<Host>, path: &Path) -> Outcome<()> {
    let libraries =
        [StdLib::TABLE, StdLib::STRING, StdLib::MATH, StdLib::BIT, StdLib::UTF8, StdLib::VECTOR, StdLib::BUFFER];
    let lua = Lua::new_with(libraries.into_iter().fold(StdLib::COROUTINE, |all, one| all | one), LuaOptions::new())?;
    lua.set_app_data(host.clone());
    lua.set_memory_limit(limits::MEMORY + MEMORY_SLACK)?;
    // Otherwise Luau would read `scene.time` and `camera.zoom` once, at load.
    let compiler = Compiler::new().set_mutable_globals(["scene", "camera"]);
    // `vec` of plain numbers is then one instruction, and ours only reports mistakes.
    lua.set_compiler(compiler.set_vector_ctor("vec"));
    install(&lua, host)?;
    let _interrupt = Interrupt::install(&lua, host)?;
    let context = Context { lua: &lua, host };
    setup::seed(context, 0)?;
    modules::run_file(context, path)?;
    cursor::run_out(context)
}

fn install(lua: &Lua, host: &Rc<Host>) -> Outcome<()> {
    let globals = lua.globals();
    for unwanted in ["loadstring", "getfenv", "setfenv", "collectgarbage", "gcinfo"] {
        globals.raw_remove(unwanted)?;
    }
    for function in functions() {
        let host = host.clone();
        let run = lua.create_function(move |lua, arguments: MultiValue| {
            Context { lua, host: &host }.run(|context| function.call(context, arguments))
        })?;
        globals.raw_set(function.name, run)?;
    }
    for (name, value) in CONSTANTS {
        globals.raw_set(name, value)?;
    }
    let args = args::to_lua(lua, &host.request.args)?;
    globals.raw_set("scene", setup::scene_global(lua, globals.raw_get("scene")?, args)?)?;
    globals.raw_set("camera", convert::from_object(ObjectId::CAMERA))?;
    _ = host.clone_table.set(globals.raw_get::<Table>("table")?.raw_get("clone")?);
    objects::install(lua, host)?;
    let unknown = lua.create_function(|lua, (globals, name): (Table, String)| {
        called::<()>(lua, |context| Err(unknown_global(context, &globals, &name)))
    })?;
    globals.set_metatable(Some(lua.create_table_from([("__index", unknown)])?))?;
    Ok(lua.sandbox(true)?)
}

fn unknown_global(context: Context<'_>, globals: &Table, name: &str) -> Fault {
    if ["io", "os", "debug", "package", "loadstring", "dofile"].contains(&name) {
        return Fault::new(format!("there is no `{name}` in a scene"))
            .hint("a scene cannot write files, start programs, read a clock or reach the network");
    }
    let text = context.host.sources.borrow().list[context.site().file as usize].text.clone();
    let words: Vec<&str> =
        text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let locals = words.windows(2).filter(|pair| ["local", "function"].contains(&pair[0]) && pair[1] != name);
    let known = globals.pairs::<String, Value>().flatten().map(|global| global.0);
    let mut known: Vec<String> = known.chain(locals.map(|pair| pair[1].to_owned())).collect();
    known.sort_unstable();
    hints::for_guess(Diagnostic::unknown("global", name, known), name, hints::Among::Globals)
}
