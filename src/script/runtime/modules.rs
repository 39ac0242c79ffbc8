//! Running Luau files: the scene, and the modules that it requires.

use std::path::Path;

use mlua::Value;
use mlua::chunk::ChunkMode;

use super::host::Context;
use super::sources::Chunk;
use crate::scene::{Fault, Outcome};

/// Runs a file with globals of its own, and gives what it returns.
pub fn run_file(context: Context<'_>, path: &Path) -> Outcome<Value> {
    let lua = context.lua;
    let Chunk { name, text } = context.host.sources.borrow_mut().add(&mut context.host.assets.borrow_mut(), path)?;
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
    let path = names.iter().map(|name| context.path(name)).find(|path| path.is_file());
    let real = path.as_ref().and_then(|path| path.canonicalize().ok()).filter(|real| is_luau(&real.to_string_lossy()));
    let (Some(path), Some(real)) = (path, real) else {
        return Err(Fault::new(format!("there is no Luau file `{}`", context.path(&names[0]).display())).hint(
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
