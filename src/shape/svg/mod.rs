//! SVG files, simplified by usvg. An SVG reads no other file and fetches nothing.

mod convert;
mod css;
mod filter;
mod html;
mod images;
mod normalize;
mod raster;
mod selector;
mod style;
mod typefaces;
mod values;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use glam::{DAffine2, DVec2};
use kurbo::Rect;
use usvg::{ImageHrefResolver, Options, Resolvers, Tree, roxmltree};

use self::images::Images;
use self::normalize::{Normalizer, escaped};
use self::typefaces::{OneFont, Typefaces};
use super::{Art, Drawn, LayerEffects, Piece};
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

/// The glyph that a colour font has for `text`, at one unit to the em, with its origin on the baseline.
pub(super) fn glyph(font: &parley::FontData, text: &str) -> Option<Piece> {
    const EM: f64 = 100.0;
    let source =
        format!("<svg xmlns=\"http://www.w3.org/2000/svg\"><text font-size=\"{EM}\">{}</text></svg>", escaped(text));
    let resolvers = Resolvers { image_href: ImageHrefResolver::default(), font: &OneFont(font) };
    let tree = Tree::from_str(&source, &Options::default(), &resolvers).ok()?;
    let usvg::Node::Text(text) = tree.root().children().first()? else { return None };
    let area = convert::rect(text.flattened().layer_bounding_box()?);
    let content = raster::Content::Whole(usvg::Node::Group(Box::new(text.flattened().clone())));
    Some(raster::piece(content, area, DAffine2::from_scale(DVec2::new(1.0, -1.0) / EM), None))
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
    let images = Images::default();
    let art = match parse(&text, &images, &shortfalls, 0) {
        Ok((tree, has_size)) => convert::art(&tree, has_size, &images).map_err(|cause| unreadable(path, cause))?,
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

/// The drawing, and whether it gives its own size. `depth` counts the drawings that this one is embedded in.
fn parse(text: &str, images: &Images, shortfalls: &Shortfalls, depth: u32) -> Result<(Tree, bool), usvg::Error> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text, options).map_err(usvg::Error::ParsingFailed)?;
    let sheet = css::Sheet::of(&document);
    let typefaces = Typefaces::new(&sheet.faces, shortfalls);
    let ids = document.descendants().filter_map(|node| Some((node.attribute("id")?, node.id()))).collect();
    let mut normalizer =
        Normalizer { sheet, typefaces: &typefaces, shortfalls, ids, written: String::with_capacity(text.len()) };
    normalizer.element(document.root_element(), &mut Vec::new(), None)?;

    let image_href = ImageHrefResolver {
        resolve_data: Box::new(move |_, data, _, _| {
            let note = |cause: &String| shortfalls.note(format!("an embedded image is left out: {cause}"));
            images.add(data, shortfalls, depth).inspect_err(note).ok()
        }),
        resolve_string: Box::new(|href, _, _| {
            let href: String = href.chars().take(80).collect();
            shortfalls.note(format!("the linked image `{href}` is left out: only embedded images are drawn"));
            None
        }),
    };
    let options = Options { font_family: "Inter".into(), font_size: 16.0, max_depth: DEEPEST, ..Options::default() };
    let tree = Tree::from_str(&normalizer.written, &options, &Resolvers { image_href, font: &typefaces })?;
    Ok((tree, ["width", "height"].iter().any(|side| document.root_element().has_attribute(*side))))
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
