//! The Luau that a scene runs in: our functions, the pure parts of the standard library, and nothing else.

use std::path::Path;
use std::rc::Rc;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Lua, LuaOptions, MultiValue, StdLib, Table, Value, VmState};

use super::catalog::{CONSTANTS, functions};
use super::host::{Context, Host, Outcome, called};
use super::{functions as scene_functions, members, values};
use crate::diagnostic::Diagnostic;
use crate::scene::{Fault, ObjectId, limits};

/// Runs a scene file to its end.
pub fn run(host: &Rc<Host>, path: &Path) -> Outcome<()> {
    let libraries =
        [StdLib::TABLE, StdLib::STRING, StdLib::MATH, StdLib::BIT, StdLib::UTF8, StdLib::VECTOR, StdLib::BUFFER];
    let lua = Lua::new_with(libraries.into_iter().fold(StdLib::COROUTINE, |all, one| all | one), LuaOptions::new())?;
    lua.set_app_data(host.clone());
    // One allocation is at most 1 GiB, so the interrupt, which knows the line, comes first.
    lua.set_memory_limit(limits::MEMORY + (5 << 28))?;
    // Otherwise Luau would read `scene.time` and `camera.zoom` once, at load.
    let compiler = Compiler::new().set_mutable_globals(["scene", "camera"]);
    // `vec` of plain numbers is then one instruction, and ours only reports mistakes.
    lua.set_compiler(compiler.set_vector_ctor("vec"));
    install(&lua, host)?;
    let watchdog = host.clone();
    lua.set_interrupt(move |lua| watchdog.check_limits(lua).map(|()| VmState::Continue).map_err(mlua::Error::external));
    let context = Context { lua: &lua, host };
    scene_functions::setup::seed(context, 0)?;
    run_file(context, path)?;
    scene_functions::frames::run_out(context)
}

fn install(lua: &Lua, host: &Rc<Host>) -> mlua::Result<()> {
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
    globals.raw_set("scene", scene_functions::setup::scene_global(lua, globals.raw_get("scene")?)?)?;
    globals.raw_set("camera", values::object(ObjectId::CAMERA))?;
    members::install(lua, host)?;
    let unknown = lua.create_function(|lua, (globals, name): (Table, String)| {
        called::<()>(lua, |context| Err(unknown_global(context, &globals, &name)))
    })?;
    globals.set_metatable(Some(lua.create_table_from([("__index", unknown)])?))?;
    lua.sandbox(true)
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
    super::hints::for_guess(Diagnostic::unknown("global", name, known), name)
}

/// Runs a file with globals of its own, and gives what it returns.
fn run_file(context: Context<'_>, path: &Path) -> Outcome<Value> {
    let lua = context.lua;
    let (name, text) = context.host.sources.borrow_mut().add(path)?;
    let environment = lua.create_table()?;
    environment.set_metatable(Some(lua.create_table_from([("__index", lua.globals())])?))?;
    environment.set_safeenv(true);
    Ok(lua.load(text).set_name(name).set_mode(ChunkMode::Text).set_environment(environment).call(())?)
}

/// Runs a module once, however often it is required.
pub fn require(context: Context<'_>, name: &str) -> Outcome<Value> {
    let is_luau = |name: &str| name.ends_with(".luau") || name.ends_with(".lua");
    let names = if is_luau(name) {
        vec![name.to_owned()]
    } else {
        [".luau", ".lua", "/init.luau"].map(|ending| format!("{name}{ending}")).into()
    };
    let path = names.iter().map(|name| context.asset(name)).find(|path| path.is_file());
    let real = path.as_ref().and_then(|path| path.canonicalize().ok()).filter(|real| is_luau(&real.to_string_lossy()));
    let (Some(path), Some(real)) = (path, real) else {
        return Err(Fault::new(format!("there is no Luau file `{}`", context.asset(&names[0]).display())).hint(
            "`require` takes only Luau files, named from the file that requires them, as in require(\"./lib\")",
        ));
    };
    let modules = &context.host.modules;
    if let Some(known) = modules.borrow().get(&real) {
        return known.clone().ok_or_else(|| Fault::new(format!("`{}` requires itself, in a cycle", path.display())));
    }
    modules.borrow_mut().insert(real.clone(), None);
    let returned = run_file(context, &path);
    match &returned {
        Ok(value) => modules.borrow_mut().insert(real, Some(value.clone())),
        Err(_) => modules.borrow_mut().remove(&real),
    };
    returned
}
