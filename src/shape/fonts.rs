//! The bundled fonts, and the way to others.
//!
//! Once the system's fonts are listed, a layout falls back on them by itself. So they are kept in a second library,
//! which only text that needs them uses. What a text looks like then does not depend on what was set before it.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use fontique::{
    Attributes, Blob, Collection, CollectionOptions, FontInfoOverride, FontStyle, FontWeight, Language, QueryFont,
    QueryStatus,
};
use parley::{FontContext, LayoutContext};
use rustc_hash::FxHashMap;

use super::scripts;

use crate::assets::Asset;
use crate::diagnostic::{Diagnostic, Result};

/// Inter, a variable font: the default for text.
pub static SANS: &[u8] = include_bytes!("../../assets/fonts/Inter-roman.var.ttf");
/// JetBrains Mono: the font of code.
pub static MONO: &[u8] = include_bytes!("../../assets/fonts/JetBrainsMono-Regular.ttf");

/// The bundled families have names of our own, so that an installed font of the same name changes nothing.
pub(super) mod bundled {
    pub const SANS: &str = "bundled sans";
    pub const MONO: &str = "bundled mono";
    /// The roman of the maths fonts, which has little more than ASCII.
    pub const SERIF: &str = "bundled serif";
    /// The same design with accents, Greek and Cyrillic.
    pub const WIDER_SERIF: &str = "bundled wider serif";
    pub const TEX_SANS: &str = "bundled tex sans";
    pub const TEX_MONO: &str = "bundled tex mono";
    pub const SYMBOLS: &str = "bundled symbols";
    /// All of Unicode's maths.
    pub const MATHS: &str = "bundled maths";
    pub const EMOJI: &str = "bundled emoji";
}

/// What authors call them.
const ALIASES: [(&str, &str); 6] = [
    ("Inter", bundled::SANS),
    ("sans-serif", bundled::SANS),
    ("JetBrains Mono", bundled::MONO),
    ("monospace", bundled::MONO),
    ("Computer Modern", bundled::SERIF),
    ("serif", bundled::SERIF),
];

/// The family of a font file is called this, with a number.
const FILE_PREFIX: &str = "file ";
const FILE_LIMIT_MIB: u64 = 256;

/// A font family that is known to exist.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Font(pub(super) Arc<str>);

impl Font {
    /// A bundled or installed family, by a name in any case.
    pub fn family(name: &str) -> Result<Self> {
        Self::find(name).ok_or_else(|| {
            let mut library = library(Fonts::Installed);
            let installed = library.fonts.collection.family_names().filter(|name| !is_own(name));
            Diagnostic::unknown("font", name, installed.chain(ALIASES.map(|(alias, _)| alias)))
        })
    }

    pub(super) fn find(name: &str) -> Option<Self> {
        match ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(name)) {
            Some(&(_, family)) => Some(Self(family.into())),
            None => {
                library(Fonts::Installed).fonts.collection.family_by_name(name).map(|family| Self(family.name().into()))
            }
        }
    }

    /// The font in a TrueType, OpenType or WOFF file.
    pub fn file(file: &Asset) -> Result<Self> {
        let unknown = || file.unreadable("it is not a TrueType, OpenType or WOFF font");
        // The libraries keep the font, so the cache holds only its name.
        file.cached("", |_| 0, || Self::from_bytes(file.bytes(FILE_LIMIT_MIB)?).ok_or_else(unknown))
    }

    /// The font in the bytes of such a file. The same bytes give the same font.
    pub(super) fn from_bytes(bytes: Vec<u8>) -> Option<Self> {
        let font = Self(format!("{FILE_PREFIX}{}", rustc_hash::FxBuildHasher.hash_one(&bytes)).into());
        if library(Fonts::Own).fonts.collection.family_id(&font.0).is_some() {
            return Some(font);
        }
        let data = Blob::from(match bytes.get(..4)? {
            b"wOFF" => wuff::decompress_woff1(&bytes).ok()?,
            b"wOF2" => wuff::decompress_woff2(&bytes).ok()?,
            _ => bytes,
        });
        let register = |fonts| lock(fonts).fonts.collection.register_fonts(data.clone(), Some(named(&font.0)));
        [Fonts::Installed, Fonts::Own].into_iter().all(|fonts| !register(fonts).is_empty()).then_some(font)
    }

    /// The families in which a character is looked for, in order: this one, and then the bundled ones that suit it.
    pub(super) fn with_stand_ins(font: Option<&Self>) -> Vec<Self> {
        use bundled::*;
        let stand_ins: &[&str] = match font.map(|font| &*font.0) {
            Some(SERIF | TEX_SANS | TEX_MONO) => &[SERIF, WIDER_SERIF, SYMBOLS, MATHS, SANS, MONO],
            _ => &[SANS, MONO, SERIF, SYMBOLS, WIDER_SERIF, MATHS],
        };
        font.cloned().into_iter().chain(stand_ins.iter().map(|&name| Self(name.into()))).collect()
    }

    /// Whether it is bundled or comes from a file.
    pub(super) fn is_own(&self) -> bool {
        is_own(&self.0)
    }

    pub(super) fn mono() -> Self {
        Self(bundled::MONO.into())
    }
}

/// Every font known so far, and the scratch space for laying them out.
pub(super) struct Library {
    pub fonts: FontContext,
    pub layouts: LayoutContext<()>,
    /// The installed family that has a character, if any has.
    providers: FxHashMap<(char, Option<Language>), Option<Font>>,
    /// The installed families, plain sans-serif ones first.
    ranking: Vec<Font>,
}

/// Which fonts a library has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fonts {
    /// The bundled ones, and those from files.
    Own,
    /// Those, and the system's.
    Installed,
}

pub(super) fn is_bundled(family: &str) -> bool {
    family.starts_with("bundled ")
}

fn is_own(family: &str) -> bool {
    is_bundled(family) || family.starts_with(FILE_PREFIX)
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
    let Font(family) = library.provider(needed, None)?;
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
        macro_rules! file {
            ($name:literal) => {{
                static BYTES: &[u8] = include_bytes!(concat!("../../assets/fonts/", $name));
                Some(Cow::Borrowed(BYTES))
            }};
        }
        let [regular, bold, italic, both] = [(false, false), (true, false), (false, true), (true, true)];
        let faces = [
            (bundled::SANS, Some(SANS.into()), regular),
            (bundled::SANS, file!("Inter-italic.var.ttf"), italic),
            (bundled::MONO, Some(MONO.into()), regular),
            (bundled::MONO, file!("JetBrainsMono-Bold.ttf"), bold),
            (bundled::SERIF, katex("Main-Regular"), regular),
            (bundled::SERIF, katex("Main-Bold"), bold),
            (bundled::SERIF, katex("Main-Italic"), italic),
            (bundled::SERIF, katex("Main-BoldItalic"), both),
            (bundled::WIDER_SERIF, file!("cmunrm.ttf"), regular),
            (bundled::WIDER_SERIF, file!("cmunbx.ttf"), bold),
            (bundled::WIDER_SERIF, file!("cmunti.ttf"), italic),
            (bundled::WIDER_SERIF, file!("cmunbi.ttf"), both),
            (bundled::TEX_SANS, file!("cmunss.ttf"), regular),
            (bundled::TEX_SANS, file!("cmunsx.ttf"), bold),
            (bundled::TEX_SANS, file!("cmunsi.ttf"), italic),
            (bundled::TEX_MONO, file!("cmuntt.ttf"), regular),
            (bundled::SYMBOLS, katex("AMS-Regular"), regular),
            (bundled::MATHS, file!("NewCMMath-Regular.otf"), regular),
            (bundled::EMOJI, file!("TwemojiMozilla.ttf"), regular),
        ];
        for (family, data, (bold, italic)) in faces {
            let face = FontInfoOverride {
                weight: Some(if bold { FontWeight::BOLD } else { FontWeight::NORMAL }),
                style: Some(if italic { FontStyle::Italic } else { FontStyle::Normal }),
                ..named(family)
            };
            collection.register_fonts(Blob::new(Arc::new(data.unwrap_or_default())), Some(face));
        }
        let fonts = FontContext { collection, source_cache: Default::default() };
        Self { fonts, layouts: LayoutContext::new(), providers: FxHashMap::default(), ranking: Vec::new() }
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

    pub fn has(&mut self, family: &Font, needed: char) -> bool {
        self.face(&[&family.0], Attributes::default(), Some(needed)).is_some()
    }

    /// An installed family that has `needed`: the system's choice for its script and language, or else a plain one.
    /// The last resort is the bundled emoji.
    pub fn provider(&mut self, needed: char, language: Option<Language>) -> Option<Font> {
        if let Some(known) = self.providers.get(&(needed, language)) {
            return known.clone();
        }
        let collection = &mut self.fonts.collection;
        // The LastResort of macOS has a box for every character.
        let is_usable = |name: &&str| !is_own(name) && !name.contains("LastResort");
        if self.ranking.is_empty() {
            self.ranking = collection.family_names().filter(is_usable).map(|name| Font(name.into())).collect();
            let rank = |Font(name): &Font| (!name.contains("Sans"), name.contains("Mono"), name.len(), name.clone());
            self.ranking.sort_by_cached_key(rank);
        }
        let key = scripts::of(needed).map(|script| fontique::FallbackKey::new(script, language.as_ref()));
        let chosen: Vec<_> = key.map(|key| collection.fallback_families(key).collect()).unwrap_or_default();
        let name = |id| collection.family_name(id).filter(is_usable).map(|name| Font(name.into()));
        let candidates: Vec<Font> = chosen
            .into_iter()
            .filter_map(name)
            .chain(self.ranking.iter().cloned())
            .chain([Font(bundled::EMOJI.into())])
            .collect();
        let found = candidates.into_iter().find(|family| self.has(family, needed));
        self.providers.insert((needed, language), found.clone());
        found
    }
}
