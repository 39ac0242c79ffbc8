//! Running Luau files: the scene, and the modules that it requires.

use std::path::Path;

use mlua::Value;
use mlua::chunk::ChunkMode;

use super::host::Context;
use super::sources::Chunk;
use crate::scene::{Fault, Outcome};
use crate::script::module_path::{candidates, folder_module, is_luau};

/// Runs a file with globals of its own, and gives what it returns.
pub fn run_file(context: Context<'_>, path: &Path) -> Outcome<Value> {
    let lua = context.lua;
    let Chunk { name, text } = context.host.sources.borrow_mut().add(&mut context.host.assets.borrow_mut(), path)?;
    context.host.sources.borrow().list.last().inspect(|source| context.host.time_limit.note_source(source));
    let environment = lua.create_table()?;
    environment.set_metatable(Some(lua.create_table_from([("__index", lua.globals())])?))?;
    environment.set_safeenv(true);
    Ok(lua.load(text).set_name(name).set_mode(ChunkMode::Text).set_environment(environment).call(())?)
}

/// Runs a module once, however often it is required.
pub fn require(context: Context<'_>, name: &str) -> Outcome<Value> {
    let site = context.site();
    let file = context.host.sources.borrow().list[site.file as usize].path.clone();
    let candidates = candidates(&file, name, &mut context.host.assets.borrow_mut())?;
    candidates.iter().for_each(|path| context.host.assets.borrow_mut().watch(path));
    let path = candidates.iter().find(|path| path.is_file());
    let real = path.and_then(|path| path.canonicalize().ok()).filter(|real| is_luau(real));
    let (Some(path), Some(real)) = (path, real) else {
        let hint = if folder_module(&file).is_some() {
            "in an `init` file, `./` is the folder that holds the module, and `@self/` is the module's own"
        } else {
            "`require` takes only Luau files, named from the file that requires them, as in require(\"./lib\")"
        };
        return Err(Fault::new(format!("there is no Luau file `{}`", candidates[0].display())).hint(hint));
    };
    let modules = &context.host.modules;
    if let Some(known) = modules.borrow().get(&real) {
        return known.clone().ok_or_else(|| Fault::new(format!("`{}` requires itself, in a cycle", path.display())));
    }
    modules.borrow_mut().insert(real.clone(), None);
    let returned = run_file(context, path);
    match &returned {
        Ok(value) => modules.borrow_mut().insert(real, Some(value.clone())),
        Err(_) => modules.borrow_mut().remove(&real),
    };
    returned
}
