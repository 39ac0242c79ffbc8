//! The built-in examples. They are opened as copies on disk, so that they can be edited and tuned like any scene.

use std::fs;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};

/// The scenes under `examples/` and their assets, by relative path; the build script lists them.
static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/gallery.rs"));

/// The example that opens when no file is named.
pub const FIRST: &str = "tour.luau";

/// A scene at the top of `examples/`.
pub struct Example {
    pub file: &'static str,
    pub title: String,
    /// The first sentence of the comment that it starts with.
    pub summary: String,
    /// A PNG file.
    pub thumbnail: Option<&'static [u8]>,
}

/// Every example, [`FIRST`] first.
pub fn examples() -> Vec<Example> {
    let describe = |&(file, bytes): &(&'static str, &[u8])| {
        let name = file.strip_suffix(".luau").filter(|name| !name.contains(['/', '.']))?;
        let mut title = name.replace(['-', '_'], " ");
        title.get_mut(..1)?.make_ascii_uppercase();
        let lines = str::from_utf8(bytes).ok()?.lines().skip_while(|line| line.starts_with("--!"));
        let comment = lines.map_while(|line| line.strip_prefix("--")).map(str::trim).collect::<Vec<_>>().join(" ");
        Some(Example {
            file,
            title,
            thumbnail: FILES
                .iter()
                .find(|(file, _)| *file == format!("thumbnails/{name}.png"))
                .map(|(_, bytes)| *bytes),
            summary: comment.split_inclusive(". ").next().unwrap_or_default().trim().replace('`', ""),
        })
    };
    let mut examples: Vec<Example> = FILES.iter().filter_map(describe).collect();
    examples.sort_by_key(|example| example.file != FIRST);
    examples
}

/// A copy of the examples in a temporary folder. It is removed when dropped, unless the user has changed it.
pub struct ExampleFolder(tempfile::TempDir);

impl ExampleFolder {
    pub fn new() -> Result<Self> {
        let unpack = || {
            let folder = tempfile::Builder::new().prefix("inbetween-examples-").tempdir()?;
            for (file, bytes) in FILES {
                let path = folder.path().join(file);
                path.parent().map(fs::create_dir_all).transpose()?;
                fs::write(path, bytes)?;
            }
            Ok(Self(folder))
        };
        unpack().map_err(|error: std::io::Error| Diagnostic::error(format!("cannot unpack the examples: {error}")))
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path_of(&self, file: &str) -> PathBuf {
        self.folder().join(file)
    }

    fn is_untouched(&self) -> bool {
        let is_ours =
            |entry: fs::DirEntry| FILES.iter().any(|(file, _)| Path::new(file).starts_with(entry.file_name()));
        fs::read_dir(self.folder()).is_ok_and(|entries| entries.flatten().all(is_ours))
            && FILES.iter().all(|(file, bytes)| fs::read(self.path_of(file)).is_ok_and(|now| now == *bytes))
    }
}

impl Drop for ExampleFolder {
    fn drop(&mut self) {
        if !self.is_untouched() {
            use std::io::Write;
            self.0.disable_cleanup(true);
            writeln!(std::io::stderr(), "The examples that you changed are in {}", self.folder().display()).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tour_comes_first_and_every_example_says_what_it_shows() {
        let examples = examples();
        assert_eq!(examples[0].title, "Tour");
        examples.iter().for_each(|example| {
            assert!(!example.summary.is_empty() && example.thumbnail.is_some(), "{}", example.file)
        });
    }

    #[test]
    fn copies_are_removed_unless_they_were_changed() {
        let untouched = ExampleFolder::new().unwrap().path_of(FIRST);
        assert!(!untouched.exists());
        let copies = ExampleFolder::new().unwrap();
        let edited = copies.path_of(FIRST);
        fs::write(&edited, "wait(1)").unwrap();
        drop(copies);
        assert_eq!(fs::read_to_string(&edited).unwrap(), "wait(1)");
        fs::remove_dir_all(edited.parent().unwrap()).unwrap();
    }
}
