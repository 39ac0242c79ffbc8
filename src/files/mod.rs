//! The rules that keep the user's files safe: what a path really names, which files may be replaced, and which
//! files a scene may show.

mod project;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

pub use project::Project;

/// The first wait for a locked file. Each later wait is twice as long, so all of them take about a second.
const FIRST_WAIT: Duration = Duration::from_millis(1);
const MOST_RETRIES: u32 = 10;
/// `ERROR_SHARING_VIOLATION` and `ERROR_LOCK_VIOLATION`, which have no [`ErrorKind`].
const WINDOWS_LOCK_ERRORS: [i32; 2] = [32, 33];

/// The absolute path with its links and `..` resolved. Unlike [`fs::canonicalize`], it accepts files and folders
/// that do not exist yet, so `new/../photo.png` resolves to `photo.png` before `new` is made.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(path)?.components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            Component::Normal(name) => {
                resolved.push(name);
                resolved = resolved.canonicalize().unwrap_or(resolved);
            }
            root => resolved.push(root),
        }
    }
    Ok(resolved)
}

/// Whether an ordinary file is marked read-only, or this user may not write it.
///
/// A rename replaces a file without any right to write it, and root may write anything, so the system cannot be left
/// to refuse. A file that another program has locked is not read-only.
pub fn is_read_only(path: &Path) -> bool {
    let is_marked = fs::metadata(path).is_ok_and(|metadata| metadata.permissions().readonly());
    let is_refusal =
        |error: io::Error| matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem);
    is_marked || File::options().write(true).open(path).is_err_and(is_refusal)
}

/// Runs a rename, and runs it again for about a second while it fails as it does on a locked file.
///
/// On Windows and on network shares, a file cannot be replaced while a virus scanner or an indexer has it open.
pub fn retry_while_locked<T>(mut rename: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for retry in 0..MOST_RETRIES {
        match rename() {
            Err(error) if may_be_lock(&error) => std::thread::sleep(FIRST_WAIT * (1 << retry)),
            outcome => return outcome,
        }
    }
    rename()
}

fn may_be_lock(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::ResourceBusy)
        || cfg!(windows) && error.raw_os_error().is_some_and(|code| WINDOWS_LOCK_ERRORS.contains(&code))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a rename that fails this often with this error succeeds in the end, and how often it was run.
    fn retried(kind: ErrorKind, failures: u32) -> (bool, u32) {
        let mut runs = 0;
        let outcome = retry_while_locked(|| {
            runs += 1;
            if runs > failures { Ok(()) } else { Err(kind.into()) }
        });
        (outcome.is_ok(), runs)
    }

    #[test]
    fn only_a_lock_is_waited_for_and_not_for_ever() {
        assert_eq!(retried(ErrorKind::PermissionDenied, 3), (true, 4));
        assert_eq!(retried(ErrorKind::ResourceBusy, u32::MAX), (false, MOST_RETRIES + 1));
        assert_eq!(retried(ErrorKind::NotFound, 3), (false, 1));
    }
}
