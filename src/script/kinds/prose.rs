//! Markdown with maths.

use std::sync::Arc;

use super::text::{self, ALIGN, FONT, ITALIC, LANGUAGE, LETTER_SPACING, SIZE, TABULAR, WEIGHT, WORDS};
use crate::scene::kind::{Built, Kind, ShapeSpec, Traits};
use crate::scene::schema::Key;
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create, object};
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::{convert, formulas};
use crate::shape::{self, Art};

/// The room that prose with no `wrap` leaves on each side of the frame.
const MARGIN: f64 = 1.0;

const WRAP: Key = text::WRAP.or("the frame's width, less 1 unit on each side");
const KEYS: &[Key] = &[WORDS, SIZE, FONT, WEIGHT, ITALIC, ALIGN, WRAP, LETTER_SPACING, TABULAR, LANGUAGE];

pub const PROSE: Function = Function {
    name: "prose",
    help: "Text in Markdown: bold, italic, code, headings and lists, with maths between `$` signs.",
    example: &["add(prose{ [[A **sum**, $x + y$]], size = 1 })"],
    body: Body::Kind { signature: object(KEYS).with_entries("string", 1), make: prose },
};

fn prose(call: &Call<'_>) -> Outcome<ObjectId> {
    let context = call.context;
    let words = convert::text(WORDS.help, call.first(WORDS.help)?)?;
    if words.contains('$') {
        formulas::check_quotes(context, &words)?;
    }
    let widest = (context.recorder().sampler().frame_size().x - 2.0 * MARGIN).max(MARGIN);
    let macros = formulas::macros(context);
    create(call, ShapeSpec::new(Prose { macros, widest }, KEYS).with(&WORDS, words))
}

#[derive(Debug)]
struct Prose {
    macros: Arc<str>,
    widest: f64,
}

impl Prose {
    fn set(&self, spec: &ShapeSpec) -> Outcome<Arc<shape::Prose>> {
        let mut style = text::style(spec)?;
        style.wrap = style.wrap.or(Some(self.widest / spec.get(&SIZE).number()).filter(|ems| ems.is_normal()));
        shape::prose(spec.get(&WORDS).text(), &style, &self.macros)
            .map_err(|error| Fault::from(error.diagnostic).bad_value())
    }
}

impl Kind for Prose {
    fn traits(&self) -> Traits {
        Traits::WRITING
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(text::at_size(self.set(spec)?.drawn.clone(), spec.get(&SIZE).number()))
    }

    fn may_refuse(&self, _key: &Key, value: &PropertyValue) -> bool {
        matches!(value, PropertyValue::Font(_)) || value.as_text().is_some()
    }

    fn find_parts(&self, spec: &ShapeSpec, _: &Art, what: &str) -> Option<Outcome<Vec<Vec<usize>>>> {
        Some(self.set(spec).map(|prose| prose.part(what, &self.macros)))
    }
}
