//! LaTeX maths.

use std::sync::Arc;

use super::text;
use crate::scene::kind::{Built, Kind, ShapeSpec, Traits};
use crate::scene::schema::{Key, Usage, ValueType, property};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, Outcome};
use crate::script::runtime::construct::object;
use crate::script::runtime::formulas;
use crate::script::runtime::function::{Body, Function};
use crate::shape::{Art, Formula, Piece, Slot};

const FORMULA: Key = property("text", ValueType::Formula, "", "the LaTeX source").used_as(Usage::Entry);
const SIZE: Key = property("size", ValueType::Size, "0.8", "the font size, in units");

pub const TEX: Function = Function {
    name: "tex",
    help: "LaTeX: maths, or a sentence with maths between `$` signs. Its parts are its glyphs.",
    example: &[r#"add(tex{ "x^2 + y", size = 1.2 })"#],
    body: Body::Kind {
        signature: object(&[FORMULA, SIZE]).with_entries("string", 1),
        make: |call| text::make_from_string(call, Tex { macros: formulas::macros(call.context) }, &FORMULA),
    },
};

#[derive(Debug)]
struct Tex {
    macros: Arc<str>,
}

impl Tex {
    fn formula<'a>(&'a self, spec: &'a ShapeSpec) -> Formula<'a> {
        Formula { source: spec.get(&FORMULA).text(), macros: &self.macros }
    }
}

impl Kind for Tex {
    fn traits(&self) -> Traits {
        Traits::WRITING
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        let drawn = self.formula(spec).draw().map_err(|error| {
            Fault { within: error.offset.map(|offset| offset as u32), ..error.diagnostic.into() }.bad_value()
        })?;
        Ok(text::at_size(drawn, spec.get(&SIZE).number()))
    }

    fn may_refuse(&self, _key: &Key, value: &PropertyValue) -> bool {
        value.as_text().is_some()
    }

    fn find_cells(&self, art: &Art, row: Option<usize>, column: Option<usize>) -> Option<Vec<usize>> {
        let cell = |piece: &Piece| match piece.slot {
            Some(Slot::Cell { matrix: 0, row, column }) => Some([row, column].map(usize::from)),
            _ => None,
        };
        let is_wanted =
            |cell: [usize; 2]| row.is_none_or(|row| row == cell[0]) && column.is_none_or(|column| column == cell[1]);
        art.pieces.iter().find_map(cell)?;
        Some((0..art.pieces.len()).filter(|&index| cell(&art.pieces[index]).is_some_and(is_wanted)).collect())
    }

    fn find_parts(&self, spec: &ShapeSpec, _: &Art, what: &str) -> Option<Outcome<Vec<Vec<usize>>>> {
        Some(self.formula(spec).part(what).map_err(Fault::from))
    }
}
