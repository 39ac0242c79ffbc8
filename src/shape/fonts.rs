//! The bundled fonts, and the way to others.
//!
//! Once the system's fonts are listed, a layout falls back on them by itself. So they are kept in a second library,
//! which only text that needs them uses. What a text looks like then does not depend on what was set before it.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use fontique::{
    Attributes, Blob, Collection, CollectionOptions, FontInfoOverride, FontStyle, FontWeight, QueryFont, QueryStatus,
};
use parley::{FontContext, LayoutContext};
use rustc_hash::FxHashMap;

use crate::assets::Asset;
use crate::diagnostic::{Diagnostic, Result};

/// Inter, a variable font: the default for text.
pub static SANS: &[u8] = include_bytes!("../../assets/fonts/Inter-roman.var.ttf");
/// JetBrains Mono: the font of code.
pub static MONO: &[u8] = include_bytes!("../../assets/fonts/JetBrainsMono-Regular.ttf");
static SANS_ITALIC: &[u8] = include_bytes!("../../assets/fonts/Inter-italic.var.ttf");
static MONO_BOLD: &[u8] = include_bytes!("../../assets/fonts/JetBrainsMono-Bold.ttf");

/// The bundled families, in the order in which they stand in for a font that lacks a glyph.
/// Their names are our own, so that an installed font of the same name changes nothing.
pub(super) const BUNDLED: [&str; 4] = ["bundled sans", "bundled mono", "bundled serif", "bundled symbols"];
/// What authors call them.
const ALIASES: [(&str, usize); 6] =
    [("Inter", 0), ("sans-serif", 0), ("JetBrains Mono", 1), ("monospace", 1), ("Computer Modern", 2), ("serif", 2)];
/// The family of a font file is called this, with a number.
const FILE_PREFIX: &str = "file ";
const FILE_LIMIT_MIB: u64 = 256;

/// A font family that is known to exist.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Font(pub(super) Arc<str>);

impl Font {
    /// A bundled or installed family, by a name in any case.
    pub fn family(name: &str) -> Result<Self> {
        if let Some(&(_, index)) = ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)) {
            return Ok(Self(BUNDLED[index].into()));
        }
        let mut library = library(Fonts::Installed);
        let collection = &mut library.fonts.collection;
        if let Some(family) = collection.family_by_name(name) {
            return Ok(Self(family.name().into()));
        }
        let installed = collection.family_names().filter(|name| !is_own(name));
        Err(Diagnostic::unknown("font", name, installed.chain(ALIASES.map(|(alias, _)| alias))))
    }

    /// The font in a TrueType or OpenType file.
    pub fn file(file: &Asset) -> Result<Self> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        // The libraries keep the font, so the cache holds only its name.
        let register = || {
            let font = Self(format!("{FILE_PREFIX}{}", COUNT.fetch_add(1, Ordering::Relaxed)).into());
            let data = Blob::from(file.bytes(FILE_LIMIT_MIB)?);
            if library(Fonts::Own).fonts.collection.register_fonts(data.clone(), Some(named(&font.0))).is_empty() {
                return Err(file.unreadable("it is not a TrueType or OpenType font"));
            }
            lock(Fonts::Installed).fonts.collection.register_fonts(data, Some(named(&font.0)));
            Ok(font)
        };
        file.cached("", |_| 0, register)
    }

    /// Whether it is bundled or comes from a file.
    pub(super) fn is_own(&self) -> bool {
        is_own(&self.0)
    }

    pub(super) fn mono() -> Self {
        Self(BUNDLED[1].into())
    }
}

/// Every font known so far, and the scratch space for laying them out.
pub(super) struct Library {
    pub fonts: FontContext,
    pub layouts: LayoutContext<()>,
    /// The installed family that has a character, if any has.
    providers: FxHashMap<char, Option<Font>>,
}

/// Which fonts a library has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fonts {
    /// The bundled ones, and those from files.
    Own,
    /// Those, and the system's.
    Installed,
}

fn is_own(family: &str) -> bool {
    BUNDLED.contains(&family) || family.starts_with(FILE_PREFIX)
}

fn lock(fonts: Fonts) -> MutexGuard<'static, Library> {
    static LIBRARIES: [LazyLock<Mutex<Library>>; 2] = [const { LazyLock::new(|| Mutex::new(Library::bundled())) }; 2];
    LIBRARIES[fonts as usize].lock().unwrap_or_else(PoisonError::into_inner)
}

/// A library, locked. The system's fonts are listed when they are first asked for.
pub(super) fn library(fonts: Fonts) -> MutexGuard<'static, Library> {
    let mut library = lock(fonts);
    if fonts == Fonts::Installed {
        library.fonts.collection.load_system_fonts();
    }
    library
}

/// An installed font that has a character: its family, its file's bytes, and its index in that file.
#[cfg(feature = "studio")]
pub(crate) fn installed_with(needed: char) -> Option<(Arc<str>, Blob<u8>, u32)> {
    let mut library = library(Fonts::Installed);
    let Font(family) = library.provider(needed)?;
    let face = library.face(&[&family], Attributes::default(), Some(needed))?;
    Some((family, face.blob, face.index))
}

/// One of the maths fonts, such as `Main-Regular`.
pub(super) fn katex(face: &str) -> Option<Cow<'static, [u8]>> {
    ratex_katex_fonts::ttf_bytes(&format!("KaTeX_{face}.ttf"))
}

fn named(family: &str) -> FontInfoOverride<'_> {
    FontInfoOverride { family_name: Some(family), ..FontInfoOverride::default() }
}

impl Library {
    fn bundled() -> Self {
        let mut collection = Collection::new(CollectionOptions { shared: false, system_fonts: false });
        let faces = [
            (0, Some(SANS.into()), false, false),
            (0, Some(SANS_ITALIC.into()), false, true),
            (1, Some(MONO.into()), false, false),
            (1, Some(MONO_BOLD.into()), true, false),
            (2, katex("Main-Regular"), false, false),
            (2, katex("Main-Bold"), true, false),
            (2, katex("Main-Italic"), false, true),
            (2, katex("Main-BoldItalic"), true, true),
            (3, katex("AMS-Regular"), false, false),
        ];
        for (family, data, bold, italic) in faces {
            let face = FontInfoOverride {
                weight: Some(if bold { FontWeight::BOLD } else { FontWeight::NORMAL }),
                style: Some(if italic { FontStyle::Italic } else { FontStyle::Normal }),
                ..named(BUNDLED[family])
            };
            collection.register_fonts(Blob::new(Arc::new(data.unwrap_or_default())), Some(face));
        }
        let fonts = FontContext { collection, source_cache: Default::default() };
        Self { fonts, layouts: LayoutContext::new(), providers: FxHashMap::default() }
    }

    /// The face of the first of `families` that suits `attributes` and has `needed`.
    pub fn face(&mut self, families: &[&str], attributes: Attributes, needed: Option<char>) -> Option<QueryFont> {
        let mut query = self.fonts.collection.query(&mut self.fonts.source_cache);
        query.set_families(families.iter().copied());
        query.set_attributes(attributes);
        let mut found = None;
        query.matches_with(|face| {
            let has = |c: char| face.charmap().and_then(|map| map.map(c)).is_some_and(|glyph| glyph != 0);
            found = needed.is_none_or(has).then(|| face.clone());
            if found.is_some() { QueryStatus::Stop } else { QueryStatus::Continue }
        });
        found
    }

    /// An installed family that has `needed`: a plain sans-serif one for choice.
    pub fn provider(&mut self, needed: char) -> Option<Font> {
        if !self.providers.contains_key(&needed) {
            let names = self.fonts.collection.family_names().filter(|name| !name.starts_with(FILE_PREFIX));
            let mut names: Vec<String> = names.map(str::to_owned).collect();
            names.sort_by_cached_key(|name| (!name.contains("Sans"), name.contains("Mono"), name.len(), name.clone()));
            let mut has = |name: &String| self.face(&[name], Attributes::default(), Some(needed)).is_some();
            let found = names.into_iter().find(|name| has(name)).map(|name| Font(name.into()));
            self.providers.insert(needed, found);
        }
        self.providers[&needed].clone()
    }
}
