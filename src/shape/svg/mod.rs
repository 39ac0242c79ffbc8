//! SVG files, simplified by usvg. An SVG reads no other file and fetches nothing.

mod convert;
mod filter;
mod style;
mod typefaces;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use kurbo::Rect;
use usvg::{ImageHrefResolver, Options, Resolvers, Tree};

use super::asset::{Asset, read_within, unreadable};
use super::cache::Cache;
use super::{Art, Drawn};
use crate::diagnostic::{Diagnostic, Place, Result};

const LIMIT_MIB: u64 = 64;
const DEEPEST: u32 = 200;
const GZIP: [u8; 2] = [0x1f, 0x8b];

/// The drawing in an SVG or SVGZ file, with its viewport one unit high and centred.
pub fn svg(path: &Path) -> Result<Drawn> {
    static DRAWINGS: Cache<Asset, Drawn> = Cache::new(128 << 20, |drawn| drawn.art.bytes());
    let asset = Asset::open(path)?;
    DRAWINGS.try_get(asset.clone(), || read(path, asset.read(LIMIT_MIB)?))
}

/// What could not be drawn as the file asks, each thing once.
#[derive(Default)]
struct Shortfalls(Mutex<BTreeSet<String>>);

impl Shortfalls {
    fn note(&self, shortfall: impl Into<String>) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).insert(shortfall.into());
    }
}

fn read(path: &Path, bytes: Vec<u8>) -> Result<Drawn> {
    let text = unpack(bytes).map_err(|cause| unreadable(path, cause))?;
    let shortfalls = Shortfalls::default();
    let art = match parse(&text, &shortfalls) {
        Ok(tree) => convert::art(&tree, &shortfalls).map_err(|cause| unreadable(path, cause))?,
        // As the standard has it, this is valid and draws nothing.
        Err(usvg::Error::InvalidSize) => {
            shortfalls.note("nothing is drawn: the width or the height is not above zero");
            Art { frame: Rect::new(-0.5, -0.5, 0.5, 0.5), painted: true, ..Art::default() }
        }
        Err(error) => return Err(explain(path, &text, error)),
    };
    let shortfalls = shortfalls.0.into_inner().unwrap_or_else(PoisonError::into_inner);
    let warn = |shortfall| Diagnostic::warning(format!("in `{}`, {shortfall}", path.display()));
    Ok(Drawn { art: Arc::new(art), warnings: shortfalls.into_iter().map(warn).collect() })
}

/// The XML in a file's bytes, whether compressed or in an older encoding.
fn unpack(mut bytes: Vec<u8>) -> Result<String, String> {
    if bytes.starts_with(&GZIP) {
        bytes = read_within(flate2::read::GzDecoder::new(&bytes[..]), LIMIT_MIB)?;
    }
    let encoding = encoding_rs::Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
    let usual = if str::from_utf8(&bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    Ok(encoding.unwrap_or(usual).decode(&bytes).0.into_owned())
}

fn parse(text: &str, shortfalls: &Shortfalls) -> Result<Tree, usvg::Error> {
    let embedded = ImageHrefResolver::default_data_resolver();
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(move |mime, mut data, options, resolvers| {
            if data.starts_with(&GZIP) {
                let note = |cause: &String| shortfalls.note(format!("an embedded drawing is left out: {cause}"));
                data = Arc::new(unpack(data.to_vec()).inspect_err(note).ok()?.into_bytes());
            }
            let image = embedded(mime, data, options, resolvers);
            if image.is_none() {
                shortfalls.note(format!("an embedded `{mime}` image cannot be read and is left out"));
            }
            image
        }),
        resolve_string: Box::new(|href, _, _| {
            let href: String = href.chars().take(80).collect();
            shortfalls.note(format!("the linked image `{href}` is left out: only embedded images are drawn"));
            None
        }),
    };
    let options = Options { font_family: "Inter".into(), max_depth: DEEPEST, ..Options::default() };
    Tree::from_str(text, &options, &Resolvers { image_href, font: &typefaces::Typefaces::new(shortfalls) })
}

fn explain(path: &Path, text: &str, error: usvg::Error) -> Diagnostic {
    use usvg::roxmltree::Error::NodesLimitReached;
    match error {
        usvg::Error::ElementsLimitReached | usvg::Error::ParsingFailed(NodesLimitReached) => {
            unreadable(path, format!("it is past the limit of a million elements, nested {DEEPEST} deep"))
        }
        usvg::Error::ParsingFailed(error) => {
            let row = error.pos().row as usize;
            let column = error.pos().col as usize;
            let excerpt = text.lines().nth(row.saturating_sub(1)).unwrap_or_default().to_owned();
            let place = Place { file: path.to_owned(), line: row, column: column.max(1), excerpt };
            let diagnostic = unreadable(path, format!("it is not valid SVG: {error}"));
            if (row, column) > (1, 1) { diagnostic.at(place) } else { diagnostic }
        }
        other => unreadable(path, other),
    }
}

#[cfg(test)]
mod tests;
