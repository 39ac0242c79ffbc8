//! Highlighted source code.

use std::path::Path;
use std::sync::Arc;

use mlua::{IntoLua, Value};

use super::text;
use crate::assets::Asset;
use crate::files::Project;
use crate::scene::kind::{Built, Kind, ShapeSpec, Traits};
use crate::scene::schema::{Key, Usage, ValueType, key, property};
use crate::scene::value::PropertyValue;
use crate::scene::{ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create, object};
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::host::Context;
use crate::shape::{self, Art};

const FILE_LIMIT_MIB: u64 = 64;

const SOURCE: Key = property("text", ValueType::Text, "", "the source code to show").used_as(Usage::Entry);
const LANGUAGE: Key =
    property("language", ValueType::Text, "", "the language to highlight, by its name or its file extension")
        .or("the extension of `file`, or else plain text");
const FILE: Key =
    key("file", ValueType::Text, "", "a file of the scene's project whose text is shown, in place of the first entry")
        .or("the first entry is shown");
const SIZE: Key = property("size", ValueType::Size, "0.35", "the font size, in units");

const NUMBERS: Key = property("numbers", ValueType::Flag, "false", "whether its lines are numbered");

pub const CODE: Function = Function {
    name: "code",
    help: "Highlighted source code.",
    example: &[r#"add(code{ "let n = 1;", language = "rust", size = 0.7 })"#],
    body: Body::Kind {
        signature: object(&[SOURCE, LANGUAGE, FILE, SIZE, NUMBERS]).with_entries("string", 1),
        make: code,
    },
};

fn code(call: &Call<'_>) -> Outcome<ObjectId> {
    call.refuse(&FILE, !call.entries.is_empty(), "when the source is given too")?;
    let file = call.maybe(&FILE, |name| call.context.path(name.text()))?;
    let source = match &file {
        Some(file) => read_listing(call.context, file).map_err(|fault| fault.at_key(FILE.name))?,
        None => call.first(SOURCE.help)?.clone(),
    };
    let mut spec = ShapeSpec::new(Code, call.signature.keys).with(&SOURCE, convert::text(SOURCE.help, &source)?);
    if let Some(extension) = file.as_ref().and_then(|file| file.extension()?.to_str()).filter(|_| !call.has(&LANGUAGE))
    {
        spec = spec.with(&LANGUAGE, Arc::<str>::from(extension));
    }
    create(call, spec).map_err(|fault| fault.at_key(LANGUAGE.name))
}

/// The text of a file that the scene may show. A module or a part has the rights of the scene, wherever it lies.
fn read_listing(context: Context<'_>, file: &Path) -> Outcome<Value> {
    let project = Project::of(context.host.parts.outermost(), &context.host.shared.allowed_folders)?;
    project.check(file)?;
    Ok(Asset::open(file)?.source(FILE_LIMIT_MIB)?.into_lua(context.lua)?)
}

#[derive(Debug)]
struct Code;

impl Kind for Code {
    fn traits(&self) -> Traits {
        Traits::WRITING
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        let language = spec.get(&LANGUAGE).as_text().unwrap_or("txt");
        Ok(text::at_size(
            shape::code(spec.get(&SOURCE).text(), language, spec.get(&NUMBERS).flag())?,
            spec.get(&SIZE).number(),
        ))
    }

    fn is_typed(&self, key: &Key) -> bool {
        key.name == SOURCE.name
    }

    fn may_refuse(&self, key: &Key, value: &PropertyValue) -> bool {
        value
            .as_text()
            .is_some_and(|text| key.name != SOURCE.name || !text.is_ascii() || text.len() > shape::MOST_CODE_BYTES)
    }

    fn find_parts(&self, spec: &ShapeSpec, art: &Art, what: &str) -> Option<Outcome<Vec<Vec<usize>>>> {
        Some(Ok(text::occurrences(spec.get(&SOURCE).text(), art, what)))
    }
}
