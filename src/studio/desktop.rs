//! What the studio asks of the rest of the desktop: the user's editor, and file dialogs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, TryRecvError};

use super::Wake;
use crate::diagnostic::{Diagnostic, Place, Result};

/// Editors with windows of their own, and how each is told a place.
const EDITORS: [(&[&str], &str); 5] = [
    (&["code", "code-insiders", "codium", "cursor"], "--goto {file}:{line}:{column}"),
    (&["zed", "zeditor", "subl"], "{file}:{line}:{column}"),
    (&["gvim", "mvim", "emacs", "emacsclient", "gedit"], "+{line} {file}"),
    (&["idea", "rustrover", "kate"], "--line {line} {file}"),
    (&["mate"], "-l {line} {file}"),
];

/// Opens `place` in the editor that the environment names, or else in the system's choice for the file.
pub fn edit(place: &Place) -> Result<()> {
    let file = std::path::absolute(&place.file).unwrap_or_else(|_| place.file.clone());
    let started = match editor_command(|name| std::env::var(name).ok(), &Place { file: file.clone(), ..place.clone() })
    {
        Some(mut command) => command.stdin(Stdio::null()).spawn().map(|mut editor| {
            std::thread::spawn(move || editor.wait());
        }),
        None => open::that_detached(&file),
    };
    started.map_err(|error| {
        Diagnostic::error(format!("cannot open your editor: {error}"))
            .with_hint("set INBETWEEN_EDITOR to a command such as `code --goto {file}:{line}:{column}`")
    })
}

fn editor_command(variable: impl Fn(&str) -> Option<String>, place: &Place) -> Option<Command> {
    let known = |name| {
        let editor: String = variable(name)?;
        let program = editor.split_whitespace().next()?;
        let stem = Path::new(program).file_stem()?.to_str()?;
        EDITORS.iter().find(|(names, _)| names.contains(&stem)).map(|(_, arguments)| format!("{program} {arguments}"))
    };
    let template = variable("INBETWEEN_EDITOR").or_else(|| known("VISUAL")).or_else(|| known("EDITOR"))?;
    let template = template.replace("{line}", &place.line.to_string()).replace("{column}", &place.column.to_string());
    // The file's name goes in last and through no shell, so that it stays one argument whatever it holds.
    let mut words = template.split_whitespace().map(|word| match word.split_once("{file}") {
        Some((before, after)) => OsString::from_iter([before.as_ref(), place.file.as_os_str(), after.as_ref()]),
        None => word.into(),
    });
    let mut command = Command::new(words.next()?);
    command.args(words).args((!template.contains("{file}")).then_some(&place.file));
    Some(command)
}

/// A system file dialog, awaited off the window's thread.
#[derive(Default)]
pub struct FileChooser(Option<Receiver<PathBuf>>);

impl FileChooser {
    /// Shows the dialog that `show` makes, unless one is already up.
    pub fn ask<F>(&mut self, wake: &Wake, show: impl FnOnce(rfd::AsyncFileDialog) -> F)
    where
        F: Future<Output = Option<rfd::FileHandle>> + Send + 'static,
    {
        if self.0.is_none() {
            let (sender, answer) = mpsc::channel();
            let (dialog, wake) = (show(rfd::AsyncFileDialog::new()), wake.clone());
            std::thread::spawn(move || {
                pollster::block_on(dialog).and_then(|file| sender.send(file.path().to_owned()).ok());
                drop(sender);
                wake();
            });
            self.0 = Some(answer);
        }
    }

    /// The chosen file, or why no dialog could be shown; once.
    pub fn answer(&mut self) -> Option<Result<PathBuf>> {
        let answer = self.0.as_ref()?.try_recv();
        if answer != Err(TryRecvError::Empty) {
            self.0 = None;
        }
        answer.ok().map(Ok)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(set: &str, value: &str) -> Option<Vec<String>> {
        let place = Place { file: "/my {line}; $x.luau".into(), line: 3, column: 7, excerpt: String::new() };
        let command = editor_command(|name| (name == set).then(|| value.to_owned()), &place)?;
        let words = std::iter::once(command.get_program()).chain(command.get_args());
        Some(words.map(|word| word.to_string_lossy().into_owned()).collect())
    }

    #[test]
    fn the_file_name_stays_one_untouched_argument() {
        assert_eq!(words("EDITOR", "/bin/code --wait").unwrap(), ["/bin/code", "--goto", "/my {line}; $x.luau:3:7"]);
        assert_eq!(words("INBETWEEN_EDITOR", "foot vi +{line}").unwrap(), ["foot", "vi", "+3", "/my {line}; $x.luau"]);
    }

    #[test]
    fn an_editor_that_needs_a_terminal_is_not_started_without_one() {
        assert_eq!(words("EDITOR", "nano"), None);
    }
}
