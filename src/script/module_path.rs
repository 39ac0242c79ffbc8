//! Which file a `require` means, by Luau's rules.

use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

use crate::assets::{Assets, decode};
use crate::diagnostic::{Diagnostic, Result};

pub fn is_luau(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "luau" || extension == "lua")
}

/// The folder that an `init` file stands for.
pub fn folder_module(file: &Path) -> Option<&Path> {
    file.parent().filter(|_| file.file_stem().is_some_and(|stem| stem == "init"))
}

/// The files that a name in `file` may stand for, in the order in which they are tried.
pub fn candidates(file: &Path, name: &str, assets: &mut Assets) -> Result<Vec<PathBuf>> {
    let module = folder_module(file).map_or_else(|| file.with_extension(""), Path::to_owned);
    let folder = if folder_module(file).is_some() { joined(&module, "..") } else { file.with_file_name("") };
    let named = match split_alias(name) {
        Some((alias, rest)) if alias.eq_ignore_ascii_case("self") => joined(&module, rest),
        Some((alias, rest)) => joined(&aliased(assets, &folder, alias, 0)?, rest),
        None => joined(&folder, name),
    };
    if is_luau(&named) {
        return Ok(vec![named]);
    }
    let with_ending = |ending| [named.as_os_str(), OsStr::new(ending)].into_iter().collect::<OsString>().into();
    Ok(vec![with_ending(".luau"), with_ending(".lua"), named.join("init.luau"), named.join("init.lua")])
}

/// The alias that a name starts with, and the rest of it.
fn split_alias(name: &str) -> Option<(&str, &str)> {
    name.strip_prefix('@').map(|name| name.split_once('/').unwrap_or((name, "")))
}

/// A path from a folder, with no `.`, and with no `..` but at its start.
fn joined(folder: &Path, name: &str) -> PathBuf {
    let mut path = folder.to_owned();
    for step in Path::new(name).components() {
        match step {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() && !path.is_symlink() => drop(path.pop()),
            step => path.push(step),
        }
    }
    path
}

/// Where an alias leads, by the nearest `.luaurc` that has it. `depth` counts the aliases that led to this one.
fn aliased(assets: &mut Assets, start: &Path, alias: &str, depth: usize) -> Result<PathBuf> {
    const LIMIT_MIB: u64 = 1;
    const DEEPEST: usize = 16;

    let levels = std::path::absolute(start.join(".")).map_or(1, |path| path.components().count());
    let mut known = vec!["self".to_owned()];
    for folder in std::iter::successors(Some(start.to_owned()), |folder| Some(joined(folder, ".."))).take(levels) {
        let path = folder.join(".luaurc");
        let Ok(file) = assets.open(&path) else { continue };
        let bytes = file.bytes(LIMIT_MIB)?;
        let settings = json5::from_str::<serde_json::Value>(&decode(&path, &bytes)?)
            .map_err(|_| file.unreadable("it is not valid JSON"))?;
        for (name, target) in settings["aliases"].as_object().into_iter().flatten() {
            let Some(target) = target.as_str().filter(|_| name.eq_ignore_ascii_case(alias)) else {
                known.push(name.clone());
                continue;
            };
            return match split_alias(target) {
                Some(_) if depth == DEEPEST => Err(Diagnostic::error(format!("the alias `{alias}` leads to itself"))),
                Some((next, rest)) => Ok(joined(&aliased(assets, &folder, next, depth + 1)?, rest)),
                None => Ok(joined(&folder, target)),
            };
        }
    }
    Err(Diagnostic::unknown("alias in `.luaurc`", alias, known))
}
