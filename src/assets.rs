//! The one way by which scenes read files: it limits their size, notes them for watching, and keeps what is made of them.
//!
//! A loader takes an [`Asset`], and so has nothing to do with the file system itself.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use crate::diagnostic::{Diagnostic, Place, Result};

/// All that is kept of files takes about this much at most, though the newest thing is always kept.
const CACHE_BYTES: usize = 1 << 30;

/// The files that one load of a scene has read or looked for. A change to any of them can change the scene.
#[derive(Clone, Debug, Default)]
pub struct Assets {
    paths: Vec<PathBuf>,
    /// Each as it was when it was first named; `None` if it was not there.
    versions: HashMap<PathBuf, Option<Asset>>,
}

impl Assets {
    /// Notes a file, whether or not it exists.
    pub fn watch(&mut self, path: &Path) {
        if !self.versions.contains_key(path) {
            self.note(path, Asset::open(path).ok());
        }
    }

    fn note(&mut self, path: &Path, version: Option<Asset>) {
        self.paths.push(path.to_owned());
        self.versions.insert(path.to_owned(), version);
    }

    /// Notes the files of another load, as they were for that.
    pub fn include(&mut self, other: &Self) {
        for path in &other.paths {
            if !self.versions.contains_key(path) {
                self.note(path, other.versions[path].clone());
            }
        }
    }

    /// The files that have changed, come or gone since they were noted.
    pub fn changed(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().filter(|&path| Asset::open(path).ok() != self.versions[path]).map(PathBuf::as_path)
    }

    /// Notes a file and finds it.
    pub fn open(&mut self, path: &Path) -> Result<Asset> {
        self.watch(path);
        Asset::open(path)
    }

    /// In the order in which they were first named.
    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }
}

/// One saved version of an ordinary file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Asset {
    path: PathBuf,
    length: u64,
    modified: Option<SystemTime>,
}

/// Something that was made from a file.
struct Cached {
    asset: Asset,
    kind: TypeId,
    /// Whatever else it was made from.
    options: String,
    bytes: usize,
    value: Box<dyn Any + Send>,
}

/// The least recently used first.
static CACHE: Mutex<Vec<Cached>> = Mutex::new(Vec::new());

impl Asset {
    /// Finds a file that is not to be watched.
    pub fn open(path: &Path) -> Result<Self> {
        let metadata = path.metadata().map_err(|cause| unreadable(path, cause))?;
        // A pipe or a device might never end.
        if !metadata.is_file() {
            return Err(unreadable(path, "it is not a file"));
        }
        Ok(Self { path: path.to_owned(), length: metadata.len(), modified: metadata.modified().ok() })
    }

    /// As it was named.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The error that says why it cannot be read.
    pub fn unreadable(&self, cause: impl Display) -> Diagnostic {
        unreadable(&self.path, cause)
    }

    /// Fails if the file is no longer this version. What reads it long after it was found asks this after each read.
    pub fn check_unchanged(&self) -> Result<()> {
        if Self::open(&self.path)? == *self {
            Ok(())
        } else {
            Err(self.unreadable("it has changed since the scene was loaded"))
        }
    }

    /// The open file, for a decoder that streams it and has a limit of its own.
    pub fn stream(&self) -> Result<File> {
        File::open(&self.path).map_err(|cause| self.unreadable(cause))
    }

    /// All its bytes, unless they are more than so many mebibytes.
    pub fn bytes(&self, limit_mib: u64) -> Result<Vec<u8>> {
        read_within(self.stream()?, limit_mib).map_err(|cause| self.unreadable(cause))
    }

    /// Its text, exactly as it is on disk, for a file that may be written again. It must be UTF-8.
    pub fn source(&self, limit_mib: u64) -> Result<String> {
        String::from_utf8(self.bytes(limit_mib)?).map_err(|error| {
            let text = String::from_utf8_lossy(error.as_bytes());
            not_text(Place::in_text(&self.path, &text, error.utf8_error().valid_up_to()), "UTF-8")
        })
    }

    /// What `make` makes of it, which is made again only when the file or the `options` have changed.
    pub fn cached<T: Clone + Send + 'static>(
        &self,
        options: &str,
        bytes: fn(&T) -> usize,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let cache = || CACHE.lock().unwrap_or_else(PoisonError::into_inner);
        let kind = TypeId::of::<T>();
        let is_same = |known: &Cached| known.kind == kind && known.options == options && known.asset.path == self.path;
        {
            let mut cache = cache();
            let known = cache.iter().rposition(is_same).map(|index| cache.remove(index));
            if let Some(known) = known.filter(|known| known.asset == *self) {
                return Ok(cache.push_mut(known).value.downcast_ref::<T>().expect("it is of this kind").clone());
            }
        }
        // The cache is not locked meanwhile, since this may take seconds.
        let value = make()?;
        let mut cache = cache();
        let mut total = bytes(&value);
        let is_past_budget = |known: &Cached| {
            total += known.bytes;
            total > CACHE_BYTES
        };
        let stale = cache.iter().rposition(is_past_budget).map_or(0, |last| last + 1);
        cache.drain(..stale);
        let options = options.to_owned();
        cache.push(Cached { asset: self.clone(), kind, options, bytes: bytes(&value), value: Box::new(value.clone()) });
        Ok(value)
    }
}

/// All of `source`, or why not.
pub(crate) fn read_within(source: impl Read, limit_mib: u64) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    source.take((limit_mib << 20) + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if bytes.len() as u64 > limit_mib << 20 {
        Err(format!("it is past the limit of {limit_mib} MiB"))
    } else {
        Ok(bytes)
    }
}

/// The text in some bytes: UTF-8, or UTF-16 with its byte order mark. `path` names it in the error.
pub(crate) fn decode<'a>(path: &Path, bytes: &'a [u8]) -> Result<Cow<'a, str>> {
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if is_malformed || text.contains('\0') {
        let offset = text.find([char::REPLACEMENT_CHARACTER, '\0']).unwrap_or(0);
        return Err(not_text(Place::in_text(path, &text, offset), encoding.name()));
    }
    Ok(text)
}

fn not_text(place: Place, encoding: &str) -> Diagnostic {
    Diagnostic::error(format!("this is not {encoding} text")).with_hint("save it as UTF-8").at(place)
}

pub(crate) fn unreadable(path: &Path, cause: impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read `{}`: {cause}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_read_again_only_when_it_or_the_options_have_changed() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.txt");
        let mut assets = Assets::default();
        assert!(assets.open(&path).is_err());
        let mut load =
            |options: &str, fresh: u8| assets.open(&path).unwrap().cached(options, |_| 1, || Ok(fresh)).unwrap();
        std::fs::write(&path, "a").unwrap();
        assert_eq!([load("", 1), load("", 2), load("other", 3), load("", 4)], [1, 1, 3, 1]);
        std::fs::write(&path, "longer").unwrap();
        assert_eq!(load("", 5), 5);
        assert_eq!(assets.changed().collect::<Vec<_>>(), [&path]);
        assert_eq!(assets.paths(), [path]);
    }

    #[test]
    fn bytes_in_another_encoding_are_an_error_with_a_place() {
        assert_eq!(decode("a".as_ref(), b"\xff\xfea\0").unwrap(), "a");
        assert_eq!(decode("a".as_ref(), b"a\nb\xe9").unwrap_err().place.map(|at| (at.line, at.column)), Some((2, 2)));
    }
}
