//! Replaces a scene file whole or not at all, and never over someone else's save.

use std::fs;
use std::hash::BuildHasher;
use std::io::{self, Write};
use std::path::Path;

use rustc_hash::FxBuildHasher;

use crate::files;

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
        Self::Failed(error)
    }
}

/// Writes `new` to the file at `path`, or to the one that it links to, provided that it still holds `old`.
pub fn replace(path: &Path, old: &str, new: &str) -> Result<(), Refusal> {
    let target = fs::canonicalize(path)?;
    if files::is_read_only(&target) {
        return Err(Refusal::ReadOnly);
    }
    let metadata = fs::metadata(&target)?;
    let folder = target.with_file_name("");
    // The prefix is this file's own, so that a save of another scene in the same folder is not taken for a leftover.
    let prefix = format!(".inbetween-{:x}-", FxBuildHasher.hash_one(target.file_name()));
    remove_leftovers(&folder, &prefix);
    // `make_in` leaves out the mark that Windows puts on temporary files, which the scene would inherit.
    let mut replacement = tempfile::Builder::new().prefix(&prefix).make_in(&folder, create_private)?;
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
    let mut replacement = replacement.into_temp_path();
    let is_replaced = files::retry_while_locked(|| {
        // Checked just before each try, to leave an editor the least time to save unseen.
        if fs::read(&target)? != old.as_bytes() {
            return Ok(false);
        }
        fs::rename(&replacement, &target).map(|()| true)
    })?;
    replacement.disable_cleanup(is_replaced);
    if is_replaced { Ok(()) } else { Err(Refusal::Changed) }
}

/// A new file that others cannot read until it is given the scene's permissions.
fn create_private(path: &Path) -> io::Result<fs::File> {
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

/// Removes the temporary file of a save that was killed. One that stays does no harm, so failures are ignored.
fn remove_leftovers(folder: &Path, prefix: &str) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().as_encoded_bytes().starts_with(prefix.as_bytes()) {
            fs::remove_file(entry.path()).ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};
    use std::time::{Duration, Instant};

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
        let here = tempfile::tempdir().unwrap();
        let elsewhere = tempfile::tempdir().unwrap();
        let link = here.path().join("link.luau");
        let target = elsewhere.path().join("scene.luau");
        fs::write(&target, "old").unwrap();
        fs::set_permissions(&target, fs::Permissions::from_mode(0o754)).unwrap();
        symlink(&target, &link).unwrap();
        let reader = fs::File::open(&link).unwrap();

        replace(&link, "old", "new").unwrap();
        assert_eq!(fs::read_link(&link).unwrap(), target);
        assert_eq!(fs::read_to_string(&target).unwrap(), "new");
        assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o7777, 0o754);
        assert_eq!(io::read_to_string(reader).unwrap(), "old");
    }

    #[test]
    fn a_refusal_by_the_system_is_not_called_read_only() {
        assert!(matches!(Refusal::from(io::Error::from(io::ErrorKind::PermissionDenied)), Refusal::Failed(_)));
    }

    /// The test starts its own program again with this variable set to a scene, and that process does the saving.
    const SCENE_TO_SAVE: &str = "INBETWEEN_TEST_SCENE_TO_SAVE";
    const SAVING: &str = "saving now";

    /// Swaps the file between two texts until the process is killed, or plainly has been forgotten.
    fn save_until_killed(path: &Path, [first, second]: &[String; 2]) {
        let began = Instant::now();
        println!("{SAVING}");
        while began.elapsed() < Duration::from_secs(60) {
            let old = fs::read_to_string(path).unwrap();
            replace(path, &old, if old == *first { second } else { first }).unwrap();
        }
    }

    #[test]
    fn a_save_that_is_killed_leaves_the_old_text_or_the_new() {
        const LEAST_KILLS: usize = 40;
        let texts = ["wait(1)\n".repeat(100_000), "wait(2.5)\n".repeat(60_000)];
        if let Some(path) = std::env::var_os(SCENE_TO_SAVE) {
            return save_until_killed(path.as_ref(), &texts);
        }
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("scene.luau");
        fs::write(&path, &texts[0]).unwrap();
        let count_files = || fs::read_dir(folder.path()).unwrap().count();
        // The kills are spread over about three saves, however fast this disk is.
        let began = Instant::now();
        replace(&path, &texts[0], &texts[0]).unwrap();
        let span = 3 * began.elapsed();

        let mut random = fastrand::Rng::with_seed(14);
        let mut saver = Command::new(std::env::current_exe().unwrap());
        saver.args(["--exact", "--nocapture", std::thread::current().name().unwrap()]);
        saver.env(SCENE_TO_SAVE, &path).stdout(Stdio::piped());
        let mut was_replaced = false;
        let mut was_interrupted = false;
        for kill in 0.. {
            if kill >= LEAST_KILLS && was_replaced && was_interrupted {
                break;
            }
            assert!(kill < 20 * LEAST_KILLS, "the kills do not fall both inside a save and after one");
            let mut child = saver.spawn().unwrap();
            let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
            assert!(lines.any(|line| line.unwrap().contains(SAVING)));
            std::thread::sleep(span.mul_f64(random.f64()));
            child.kill().and_then(|()| child.wait()).unwrap();

            let text = fs::read_to_string(&path).unwrap();
            assert!(texts.contains(&text), "kill {kill} left {} bytes", text.len());
            assert!(count_files() <= 2, "temporary files pile up");
            was_replaced |= text == texts[1];
            was_interrupted |= count_files() == 2;
        }
        replace(&path, &fs::read_to_string(&path).unwrap(), "wait(3)").unwrap();
        assert_eq!(count_files(), 1);
    }
}
