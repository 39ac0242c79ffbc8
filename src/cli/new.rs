//! `inbetween new`: a starter scene, and what an editor needs to complete and check it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{CommandResult, tell};
use crate::diagnostic::{Diagnostic, Result};
use crate::script;

const STARTER: &str = include_str!("../../assets/starter.luau");
const DEFINITIONS: &str = "inbetween.d.luau";

pub(super) fn run(mut scene: PathBuf) -> CommandResult {
    if scene.extension().is_none() {
        scene.set_extension("luau");
    }
    if !create(&scene, STARTER)? {
        let refusal = Diagnostic::error(format!("`{}` exists already", scene.display()));
        return Err(refusal.with_hint("choose another name; nothing is overwritten").into());
    }
    let settings = json!({
        "luau-lsp.platform.type": "standard",
        "luau-lsp.sourcemap.enabled": false,
        "luau-lsp.types.definitionFiles": { "@inbetween": DEFINITIONS },
    });
    let companions = [
        (DEFINITIONS, script::definitions(), "`inbetween definitions` prints the current ones".to_owned()),
        (".vscode/settings.json", format!("{settings:#}\n"), format!("for completion, it needs {settings}")),
    ];
    for (name, content, advice) in companions {
        let path = scene.with_file_name(name);
        if !create(&path, &content)? && fs::read_to_string(&path).ok() != Some(content) {
            tell(format_args!("kept {} as it is; {advice}", path.display()));
        }
    }
    tell(format_args!("open it with: inbetween {}", scene.display()));
    Ok(())
}

/// Writes a file that is not there yet; `false` if it is.
fn create(path: &Path, content: &str) -> Result<bool> {
    let fault = |why: io::Error| Diagnostic::error(format!("cannot write `{}`: {why}", path.display()));
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(fault)?;
    let mut file = match fs::File::create_new(path) {
        Err(why) if why.kind() == io::ErrorKind::AlreadyExists => return Ok(false),
        file => file.map_err(fault)?,
    };
    if let Err(why) = file.write_all(content.as_bytes()) {
        // Left there, half a file would never be replaced.
        fs::remove_file(path).ok();
        return Err(fault(why));
    }
    tell(format_args!("wrote {}", path.display()));
    Ok(true)
}
