//! Which files a scene may list with `code{ file = … }`.
//!
//! A listing puts any text into a picture that is then published, so it is confined to the scene's project and to
//! the folders that the user allows.

use std::path::{Path, PathBuf};

use super::resolve;
use crate::assets;
use crate::diagnostic::{Diagnostic, Result};

/// The folders whose files a scene may list. Every path in it is resolved.
pub struct Project {
    /// The git work tree that holds the scene, or else the scene's folder.
    root: PathBuf,
    /// False when the root is the home folder or lies above it, where the subfolders hold all that the user has.
    has_subfolders: bool,
    allowed_folders: Vec<PathBuf>,
}

impl Project {
    /// The project of the scene at this path.
    pub fn of(scene: &Path, allowed_folders: &[PathBuf]) -> Result<Self> {
        let folder = resolve(&Path::new(".").join(scene).with_file_name(""))
            .map_err(|why| Diagnostic::error(format!("cannot find the folder of `{}`: {why}", scene.display())))?;
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let holds_home = |folder: &Path| folder.parent().is_none() || home.iter().any(|home| home.starts_with(folder));
        // Some people keep their home folder in git, for its settings. That does not make it one project.
        let mut candidates = folder.ancestors().take_while(|folder| !holds_home(folder));
        // In a submodule or a linked work tree, `.git` is a file.
        let root = candidates.find(|folder| folder.join(".git").exists()).unwrap_or(&folder);
        Ok(Self {
            root: root.to_owned(),
            has_subfolders: !holds_home(root),
            allowed_folders: allowed_folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect(),
        })
    }

    /// Fails unless `file` exists and may be listed.
    pub fn check(&self, file: &Path) -> Result<()> {
        let unreadable = |why| assets::unreadable(file, why);
        match file.canonicalize() {
            Ok(real) => self.check_resolved(file, &real),
            // A missing file is judged by its place first, so that the error does not tell which private files exist.
            Err(why) => {
                self.check_resolved(file, &resolve(file).map_err(unreadable)?)?;
                Err(unreadable(why))
            }
        }
    }

    /// A script can catch the error and draw its message, so only the hint says where a link leads.
    fn check_resolved(&self, named: &Path, real: &Path) -> Result<()> {
        let folder = real.parent().unwrap_or(real);
        let is_in_project = if self.has_subfolders { real.starts_with(&self.root) } else { folder == self.root };
        let roots = self.allowed_folders.iter().chain(is_in_project.then_some(&self.root));
        let roots: Vec<_> = roots.filter(|root| real.starts_with(root)).collect();
        if roots.iter().any(|root| !real.ancestors().take_while(|path| path != root).any(is_hidden)) {
            return Ok(());
        }
        let reason = if roots.is_empty() { "outside the scene's project" } else { "hidden, or in a hidden folder" };
        let to_allow = if is_hidden(real) { real } else { folder };
        let hint = format!("to show it, run with `--allow FOLDER`, here `--allow \"{}\"`", to_allow.display());
        Err(Diagnostic::error(format!("cannot list `{}`: it is {reason}", named.display())).with_hint(hint))
    }
}

fn is_hidden(path: &Path) -> bool {
    #[cfg(windows)]
    {
        use std::os::windows::fs::MetadataExt;
        const FILE_ATTRIBUTE_HIDDEN: u32 = 2;
        if path.metadata().is_ok_and(|metadata| metadata.file_attributes() & FILE_ATTRIBUTE_HIDDEN != 0) {
            return true;
        }
    }
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}
