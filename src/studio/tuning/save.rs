//! Replaces a scene file whole or not at all, and never over someone else's save.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// Why a file was left as it was.
#[derive(Debug)]
pub enum Refusal {
    /// It no longer holds the text that the edit was made on.
    Changed,
    ReadOnly,
    Failed(io::Error),
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => Self::ReadOnly,
            _ => Self::Failed(error),
        }
    }
}

/// Writes `new` to the file at `path`, or to the one that it links to, provided that it still holds `old`.
pub fn replace(path: &Path, old: &str, new: &str) -> Result<(), Refusal> {
    let target = fs::canonicalize(path)?;
    // A rename needs no right to write the file, so ask for that right first.
    let metadata = File::options().write(true).open(&target)?.metadata()?;
    if metadata.permissions().readonly() {
        return Err(Refusal::ReadOnly);
    }
    let mut replacement = tempfile::Builder::new().prefix(".inbetween").tempfile_in(target.with_file_name(""))?;
    replacement.write_all(new.as_bytes())?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away. For others it becomes theirs, as when an editor saves it.
        _ = fchown(replacement.as_file(), None, Some(metadata.gid()));
        _ = fchown(replacement.as_file(), Some(metadata.uid()), None);
    }
    replacement.as_file().set_permissions(metadata.permissions())?;
    replacement.as_file().sync_all()?;
    // Checked last, to leave an editor the least time to save unseen.
    if fs::read(&target)? != old.as_bytes() {
        return Err(Refusal::Changed);
    }
    replacement.persist(&target).map_err(|failure| failure.error)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_or_read_only_file_is_left_alone_with_nothing_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scène 1.luau");
        fs::write(&path, "theirs").unwrap();
        assert!(matches!(replace(&path, "old", "new"), Err(Refusal::Changed)));

        let mut permissions = fs::metadata(&path).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions).unwrap();
        assert!(matches!(replace(&path, "theirs", "new"), Err(Refusal::ReadOnly)));
        assert_eq!(fs::read_to_string(&path).unwrap(), "theirs");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn links_and_permissions_stay_and_a_reader_keeps_the_whole_old_text() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let (here, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (link, target) = (here.path().join("link.luau"), elsewhere.path().join("scene.luau"));
        fs::write(&target, "old").unwrap();
        fs::set_permissions(&target, fs::Permissions::from_mode(0o754)).unwrap();
        symlink(&target, &link).unwrap();
        let reader = File::open(&link).unwrap();

        replace(&link, "old", "new").unwrap();
        assert_eq!(fs::read_link(&link).unwrap(), target);
        assert_eq!(fs::read_to_string(&target).unwrap(), "new");
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o7777, 0o754);
        assert_eq!(io::read_to_string(reader).unwrap(), "old");
    }
}
