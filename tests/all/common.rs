//! A temporary folder to write scenes into, and the program run in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use image::RgbaImage;
use serde_json::Value;

/// A path in the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A temporary folder, removed when dropped.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that holds `source` as `scene.luau`.
    pub fn with_scene(source: &str) -> Self {
        let folder = Self::empty();
        folder.write("scene.luau", source);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes a file, and the folders that lead to it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> RgbaImage {
        image::open(self.path(name)).unwrap().into_rgba8()
    }

    /// The sorted names in a subfolder, hidden ones too; `""` is the folder itself.
    pub fn names(&self, subfolder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(subfolder)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Any program, set to run in this folder.
    pub fn program(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.path()).env("XDG_RUNTIME_DIR", std::env::temp_dir());
        // The studio must neither read nor change what it remembers of the user's own work.
        let state = Path::new(env!("CARGO_TARGET_TMPDIR")).join("state").join(self.0.path().file_name().unwrap());
        command.env("XDG_STATE_HOME", state);
        command
    }

    /// `inbetween`, set to run in this folder.
    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(env!("CARGO_BIN_EXE_inbetween"), arguments)
    }

    /// Runs `inbetween` in this folder, to its end.
    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }
}

/// What a program left behind.
pub struct Ran {
    /// `None` when a signal ended it.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap_or_else(|why| panic!("cannot run {command:?}: {why}; run scripts/setup")).into()
    }

    /// Asserts that it succeeded.
    #[track_caller]
    pub fn ok(self) -> Self {
        self.fails(0, "")
    }

    /// Asserts its exit status, and that it said `words` on standard error.
    #[track_caller]
    pub fn fails(self, status: i32, words: &str) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert!(self.stderr.contains(words), "no `{words}` in: {}", self.stderr);
        self
    }

    /// Standard output as text.
    pub fn text(&self) -> &str {
        std::str::from_utf8(&self.stdout).unwrap()
    }

    /// Standard output as one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.stdout).unwrap_or_else(|why| panic!("{why}: {}{}", self.text(), self.stderr))
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Self { status: output.status.code(), stdout: output.stdout, stderr }
    }
}

/// Generous, because no test is timed.
const PATIENCE: Duration = Duration::from_secs(60);

/// Waits until `find` finds something.
#[track_caller]
pub fn wait<T>(what: &str, find: impl FnMut() -> Option<T>) -> T {
    try_wait(find).unwrap_or_else(|| panic!("never saw {what}"))
}

/// `None` if it never does.
pub fn try_wait<T>(mut find: impl FnMut() -> Option<T>) -> Option<T> {
    let began = Instant::now();
    let attempt = || {
        std::thread::sleep(Duration::from_millis(20));
        (began.elapsed() < PATIENCE).then(&mut find)
    };
    std::iter::from_fn(attempt).flatten().next()
}
