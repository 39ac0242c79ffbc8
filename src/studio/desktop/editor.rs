//! Opens a place in the user's editor.

use std::error::Error;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::diagnostic::{Diagnostic, Place, Result};

/// Editors with windows of their own, and how each is told a place.
const EDITORS: [(&[&str], &str); 5] = [
    (&["code", "code-insiders", "codium", "cursor"], "--goto {file}:{line}:{column}"),
    (&["zed", "zeditor", "subl", "sublime_text"], "{file}:{line}:{column}"),
    (&["gvim", "mvim", "emacs", "emacsclient", "gedit"], "+{line} {file}"),
    (&["idea", "idea64", "rustrover", "rustrover64", "kate"], "--line {line} {file}"),
    (&["mate"], "-l {line} {file}"),
];

/// Opens `place` in the editor that the environment names, or else in the system's choice for the file.
pub fn edit(place: &Place) -> Result<()> {
    start_editor(place).map_err(|error| {
        Diagnostic::error(format!("cannot open your editor: {error}")).with_hint(
            "set INBETWEEN_EDITOR to a command such as `code --goto {file}:{line}:{column}`, with quotes around a path that has spaces",
        )
    })
}

fn start_editor(place: &Place) -> Result<(), Box<dyn Error>> {
    let place = Place { file: std::path::absolute(&place.file)?, ..place.clone() };
    let words = command_line(|name| std::env::var(name).ok(), &place)?;
    let Some((program, arguments)) = words.split_first() else { return Ok(open::that_detached(&place.file)?) };
    // On Windows `code` is `code.cmd`, which `Command` does not look for.
    let program = which::which(program).map_err(|_| format!("there is no program `{}`", program.display()))?;
    let mut editor = Command::new(program).args(arguments).stdin(Stdio::null()).spawn()?;
    std::thread::spawn(move || editor.wait());
    Ok(())
}

/// The program and its arguments. There are no words if the variables name no editor that has a window.
fn command_line(variable: impl Fn(&str) -> Option<String>, place: &Place) -> Result<Vec<OsString>, String> {
    let words_of = |name| split(&variable(name).unwrap_or_default());
    let known = |name| {
        let program = words_of(name).ok()?.into_iter().next()?;
        let stem = Path::new(&program).file_stem()?.to_str()?.to_lowercase();
        let (_, arguments) = EDITORS.iter().find(|(names, _)| names.contains(&stem.as_str()))?;
        Some(std::iter::once(program).chain(arguments.split(' ').map(str::to_owned)).collect())
    };
    let mut template = words_of("INBETWEEN_EDITOR").map_err(|error| format!("in INBETWEEN_EDITOR, {error}"))?;
    if template.is_empty() {
        template = known("VISUAL").or_else(|| known("EDITOR")).unwrap_or_default();
    } else if !template.iter().any(|word| word.contains("{file}")) {
        template.push("{file}".into());
    }
    let fill = |word: String| {
        let word = word.replace("{line}", &place.line.to_string()).replace("{column}", &place.column.to_string());
        // The file's name goes in last and through no shell, so that it stays one argument whatever it holds.
        match word.split_once("{file}") {
            Some((before, after)) => OsString::from_iter([before.as_ref(), place.file.as_os_str(), after.as_ref()]),
            None => word.into(),
        }
    };
    Ok(template.into_iter().map(fill).collect())
}

/// The words of a command, by this system's rules for quotes. A program's whole path needs none.
fn split(command: &str) -> Result<Vec<String>, shell_words::ParseError> {
    if Path::new(command).is_file() {
        Ok(vec![command.to_owned()])
    } else if cfg!(windows) {
        Ok(winsplit::split(command))
    } else {
        shell_words::split(command)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "/my {line}; $x.luau";

    fn words(set: &str, value: &str) -> Result<Vec<OsString>, String> {
        let place = Place { file: FILE.into(), line: 3, column: 7, excerpt: String::new() };
        command_line(|name| (name == set).then(|| value.to_owned()), &place)
    }

    #[test]
    fn the_file_name_stays_one_untouched_argument() {
        assert_eq!(words("EDITOR", "/bin/code --wait").unwrap(), ["/bin/code", "--goto", "/my {line}; $x.luau:3:7"]);
        assert_eq!(words("INBETWEEN_EDITOR", "foot vi +{line}").unwrap(), ["foot", "vi", "+3", FILE]);
    }

    #[test]
    fn an_editor_that_needs_a_terminal_is_not_started_without_one() {
        assert_eq!(words("EDITOR", "nano"), Ok(Vec::new()));
    }

    #[test]
    fn a_path_with_spaces_is_one_word_in_quotes_or_alone() {
        let quoted = words("INBETWEEN_EDITOR", r#""C:\Program Files\Ed\ed.exe" "{file}""#);
        assert_eq!(quoted.unwrap(), [r"C:\Program Files\Ed\ed.exe", FILE]);
        assert_eq!(words("VISUAL", r#""/Sublime Text.app/subl" -w"#).unwrap()[0], "/Sublime Text.app/subl");

        let folder = tempfile::Builder::new().prefix("VS Code").tempdir().unwrap();
        let program = folder.path().join("Code.cmd");
        std::fs::write(&program, "").unwrap();
        assert_eq!(words("EDITOR", program.to_str().unwrap()).unwrap()[..2], [program.as_os_str(), "--goto".as_ref()]);
    }

    #[cfg(unix)]
    #[test]
    fn an_unclosed_quote_is_named() {
        assert!(words("INBETWEEN_EDITOR", "'my editor").unwrap_err().contains("INBETWEEN_EDITOR"));
    }
}
