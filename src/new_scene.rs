//! Writes the files of a new scene: a starter, or a copy of another scene. Nothing is ever overwritten.

use std::fs;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use serde_json::json;

use crate::assets::unreadable;
use crate::diagnostic::{Diagnostic, Result};
use crate::export::cannot_write;
use crate::script;

const STARTER: &str = include_str!("../assets/starter.luau");
const FOR_ASSISTANTS: &str = include_str!("../assets/agents.md");
const DEFINITIONS: &str = "inbetween.d.luau";

/// Writes a starter scene, and what an editor and a coding assistant need to work on it. Returns the scene's path.
pub fn start(scene: PathBuf, mut tell: impl FnMut(String)) -> Result<PathBuf> {
    let scene = with_default_extension(scene);
    if !create(&scene, STARTER.as_bytes())? {
        return Err(exists(&scene));
    }
    tell(format!("wrote {}", scene.display()));
    let settings = json!({
        "luau-lsp.platform.type": "standard",
        "luau-lsp.sourcemap.enabled": false,
        "luau-lsp.types.definitionFiles": { "@inbetween": DEFINITIONS },
    });
    let companions = [
        (DEFINITIONS, script::definitions(), "`inbetween definitions` prints the current ones".to_owned()),
        (".vscode/settings.json", format!("{settings:#}\n"), format!("for completion, it needs {settings}")),
        ("AGENTS.md", FOR_ASSISTANTS.to_owned(), "tell your coding assistant of `inbetween manual`".to_owned()),
    ];
    for (name, content, advice) in companions {
        let path = scene.with_file_name(name);
        if create(&path, content.as_bytes())? {
            tell(format!("wrote {}", path.display()));
        } else if fs::read_to_string(&path).ok() != Some(content) {
            tell(format!("kept {} as it is; {advice}", path.display()));
        }
    }
    Ok(scene)
}

/// Copies a scene, and into another folder also the `inputs` that it reads from its own. Returns the copy's path.
pub fn copy(scene: &Path, inputs: &[PathBuf], to: PathBuf) -> Result<PathBuf> {
    let to = with_default_extension(to);
    let read = |file: &Path| fs::read(file).map_err(|why| unreadable(file, why));
    let folder_of =
        |file: &Path| path::absolute(file).map(|file| file.with_file_name("")).map_err(|why| unreadable(file, why));
    let [old_folder, new_folder] = [folder_of(scene)?, folder_of(&to)?];
    if to.exists() {
        return Err(exists(&to));
    }
    let mut missing = Vec::new();
    for input in inputs.iter().filter(|input| input.is_file() && *input != scene) {
        let input = path::absolute(input).map_err(|why| unreadable(input, why))?;
        // A file that is named by its whole path is found from anywhere.
        let Ok(relative) = input.strip_prefix(&old_folder) else { continue };
        let copy = new_folder.join(relative);
        match fs::read(&copy) {
            Ok(there) if there == read(&input)? => {}
            Err(_) if !relative.components().any(|part| part == path::Component::ParentDir) => {
                missing.push((input, copy))
            }
            _ => {
                let message =
                    format!("the copy would not find the scene's `{}` at `{}`", relative.display(), copy.display());
                return Err(Diagnostic::error(message)
                    .with_hint("save it in an empty folder or beside the scene; nothing is overwritten"));
            }
        }
    }
    for (file, copy) in missing.iter().chain([&(scene.to_owned(), to.clone())]) {
        create(copy, &read(file)?)?;
    }
    Ok(to)
}

fn with_default_extension(scene: PathBuf) -> PathBuf {
    if scene.extension().is_none() { scene.with_extension("luau") } else { scene }
}

fn exists(file: &Path) -> Diagnostic {
    Diagnostic::error(format!("`{}` exists already", file.display()))
        .with_hint("choose another name; nothing is overwritten")
}

/// Writes a file that is not there yet; `false` if it is.
fn create(path: &Path, content: &[u8]) -> Result<bool> {
    let fault = |why: io::Error| cannot_write(path, why);
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(fault)?;
    let mut file = match fs::File::create_new(path) {
        Err(why) if why.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
        file => file.map_err(fault)?,
    };
    if let Err(why) = file.write_all(content) {
        // Left there, half a file would never be replaced.
        fs::remove_file(path).ok();
        return Err(fault(why));
    }
    Ok(true)
}
