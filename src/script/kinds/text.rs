//! Text, and what formulas and listings have in common with it.

use std::ops::Range;

use crate::scene::kind::{Built, Geometry, Kind, ShapeSpec, Traits};
use crate::scene::schema::{Key, Usage, ValueType, chosen, names, property};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create, object};
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::read;
use crate::shape::{self, Align, Art, Drawn, Language, Piece, TextStyle};

const ALIGNMENTS: [(&str, Align); 3] = [("left", Align::Left), ("center", Align::Center), ("right", Align::Right)];

pub const WORDS: Key = property("text", ValueType::Text, "", "the text to show").used_as(Usage::Entry);
pub const SIZE: Key = property("size", ValueType::Size, "0.6", "the font size, in units");
pub const FONT: Key =
    property("font", ValueType::Font, "", "the name of a font family, or the path of a font file").or("Inter");
pub const WEIGHT: Key = property(
    "weight",
    ValueType::Weight,
    "400",
    "how heavy its letters are, from 100 to 900; `\"normal\"` is 400 and `\"bold\"` is 700",
);
pub const ITALIC: Key = property("italic", ValueType::Flag, "false", "whether it is set in italics");
pub const ALIGN: Key = property(
    "align",
    ValueType::Choice(|| names(&ALIGNMENTS)),
    "\"left\"",
    "how its lines are aligned with one another",
);
pub const WRAP: Key = property("wrap", ValueType::Size, "", "the width at which lines break, in units")
    .or("lines break only where the text does");
pub const LETTER_SPACING: Key = property(
    "letter_spacing",
    ValueType::Number,
    "0",
    "the extra space between letters, as a fraction of the font size",
);
pub const TABULAR: Key = property(
    "tabular",
    ValueType::Flag,
    "true",
    "whether digits are all of one width, which keeps a counting label still",
);

pub const LANGUAGE: Key = property(
    "lang",
    ValueType::Text,
    "",
    "its language, such as `\"ja\"` or `\"zh-TW\"`, which picks the forms of Han characters",
)
.or("guessed from its scripts")
.used_as(Usage::Fixed);

const KEYS: &[Key] = &[WORDS, SIZE, FONT, WEIGHT, ITALIC, ALIGN, WRAP, LETTER_SPACING, TABULAR, LANGUAGE];

pub const TEXT: Function = Function {
    name: "text",
    help: "Text. Its parts are its glyphs.",
    example: &[r#"add(text{ "Hello", size = 1.2 })"#],
    body: Body::Kind {
        signature: object(KEYS).with_entries("string | number", 1),
        make: |call| make_from_string(call, Text, &WORDS),
    },
};

#[derive(Debug)]
struct Text;

impl Kind for Text {
    fn traits(&self) -> Traits {
        Traits::WRITING
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(at_size(shape::text(spec.get(&WORDS).text(), &style(spec)?), spec.get(&SIZE).number()))
    }

    fn is_typed(&self, key: &Key) -> bool {
        key.name == WORDS.name
    }

    /// The bundled fonts have all of ASCII, so that needs no trial build. A counter assigns its text at every frame.
    fn may_refuse(&self, _key: &Key, value: &PropertyValue) -> bool {
        matches!(value, PropertyValue::Font(_)) || value.as_text().is_some_and(|text| !text.is_ascii())
    }

    fn find_parts(&self, spec: &ShapeSpec, art: &Art, what: &str) -> Option<Outcome<Vec<Vec<usize>>>> {
        Some(Ok(occurrences(spec.get(&WORDS).text(), art, what)))
    }
}

/// How the keys of a text say that it is set.
pub fn style(spec: &ShapeSpec) -> Outcome<TextStyle> {
    let size = spec.get(&SIZE).number();
    Ok(TextStyle {
        font: if let PropertyValue::Font(named) = spec.get(&FONT) { Some(named.font.clone()) } else { None },
        weight: spec.get(&WEIGHT).number() as f32,
        italic: spec.get(&ITALIC).flag(),
        align: chosen(&ALIGNMENTS, spec.get(&ALIGN).text()),
        wrap: spec.get(&WRAP).as_number().map(|width| width / size).filter(|ems| ems.is_normal()),
        letter_spacing: spec.get(&LETTER_SPACING).number(),
        tabular: spec.get(&TABULAR).flag(),
        language: spec.get(&LANGUAGE).as_text().map(language).transpose()?,
    })
}

fn language(tag: &str) -> Outcome<Language> {
    Language::parse(tag).map_err(|_| {
        Fault::new(format!("`{tag}` is not a language tag"))
            .hint("write one such as \"ja\", \"zh-TW\" or \"sr\"")
            .at_key(LANGUAGE.name)
    })
}

/// Makes an object whose first entry is the text for its key `entry`.
pub fn make_from_string(call: &Call<'_>, kind: impl Kind, entry: &Key) -> Outcome<ObjectId> {
    let text = read::typed(call.context, entry.help, entry.takes, call.first(entry.help)?)?;
    create(call, ShapeSpec::new(kind, call.signature.keys).with(entry, text))
}

/// Writing that was set at one unit to the em.
pub fn at_size(Drawn { art, warnings }: Drawn, size: f64) -> Built {
    Built { geometry: Geometry { art, unit: size }, warnings }
}

/// The pieces that show each occurrence of `what` in the `source` of some art.
pub fn occurrences(source: &str, art: &Art, what: &str) -> Vec<Vec<usize>> {
    source.match_indices(what).map(|(at, _)| pieces_showing(art, at..at + what.len())).collect()
}

/// The pieces that show these bytes of the source.
pub fn pieces_showing(art: &Art, bytes: Range<usize>) -> Vec<usize> {
    let shows = |piece: &Piece| piece.source.start < bytes.end && bytes.start < piece.source.end;
    (0..art.pieces.len()).filter(|&index| shows(&art.pieces[index])).collect()
}
