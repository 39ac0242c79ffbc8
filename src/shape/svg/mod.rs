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

use super::{Art, Drawn, LayerEffects};
use crate::assets::{Asset, decode, read_within, unreadable};
use crate::diagnostic::{Diagnostic, Place, Result};

type Effects = LayerEffects<Arc<Art>>;

const LIMIT_MIB: u64 = 64;
const DEEPEST: u32 = 200;
const GZIP: [u8; 2] = [0x1f, 0x8b];

/// The drawing in an SVG or SVGZ file, with its viewport one unit high and centred.
pub fn svg(file: &Asset) -> Result<Drawn> {
    file.cached("svg", Drawn::bytes, || read(file.path(), file.bytes(LIMIT_MIB)?))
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
    let bytes = unpack(bytes).map_err(|cause| unreadable(path, cause))?;
    let text = decode(path, &bytes)?;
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

/// The bytes of an SVGZ file uncompressed, and any others as they are.
fn unpack(bytes: Vec<u8>) -> Result<Vec<u8>, String> {
    if bytes.starts_with(&GZIP) { read_within(flate2::read::GzDecoder::new(&bytes[..]), LIMIT_MIB) } else { Ok(bytes) }
}

fn parse(text: &str, shortfalls: &Shortfalls) -> Result<Tree, usvg::Error> {
    let embedded = ImageHrefResolver::default_data_resolver();
    let image_href = ImageHrefResolver {
        resolve_data: Box::new(move |mime, mut data, options, resolvers| {
            if data.starts_with(&GZIP) {
                let note = |cause: &String| shortfalls.note(format!("an embedded drawing is left out: {cause}"));
                data = Arc::new(unpack(data.to_vec()).inspect_err(note).ok()?);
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
