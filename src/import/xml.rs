//! Our XML: `<Animation>` holds `<AnimationProperty name type>`, which holds `<Keyframe key value ease>`.

use std::collections::HashSet;
use std::fmt::Write;
use std::sync::Arc;

use roxmltree::{Document, Node, ParsingOptions};

use super::number::{self, Mark};
use super::{InputText, Tracks, components, quoted};
use crate::diagnostic::{Diagnostic, Result};
use crate::timing::{Color, Curve, Interpolation, Key, Track, Value};

/// The parsed tree is several times the size of the text.
const MOST_NODES: u32 = 8_000_000;

/// A type's name, how its values are spelled, and how one is read.
type Type = (&'static str, &'static str, fn(&str) -> Option<Value>);

const TYPES: [Type; 6] = [
    ("float", "a number such as 1.5", |text| number::plain(text.trim()).map(Value::Number)),
    ("vector", "two or three numbers", |text| {
        numbers(text).filter(|value| matches!(value, Value::Vec2(_) | Value::Vec3(_)))
    }),
    ("color", "a CSS colour", |text| Color::parse(text).ok().map(Value::Color)),
    ("quaternion", "four numbers, x y z w", |text| numbers(text).filter(|value| matches!(value, Value::Quat(_)))),
    ("string", "text", |text| Some(Value::Text(text.into()))),
    ("bool", "true or false", |text| text.trim().to_ascii_lowercase().parse().ok().map(Value::Bool)),
];

const INTERPOLATIONS: [(&str, Interpolation); 3] =
    [("gated", Interpolation::Gated), ("slerp", Interpolation::Slerp), ("spline", Interpolation::Spline)];

/// The long names of easings, as in `quadraticInAndOut`, and ours.
const FAMILIES: [(&str, &str); 10] = [
    ("quadratic", "quad"),
    ("cubic", "cubic"),
    ("quartic", "quart"),
    ("quintic", "quint"),
    ("sinusoidal", "sine"),
    ("exponential", "expo"),
    ("circular", "circ"),
    ("back", "back"),
    ("elastic", "elastic"),
    ("bounce", "bounce"),
];
const DIRECTIONS: [(&str, &str); 4] = [("In", "in"), ("Out", "out"), ("InAndOut", "in_out"), ("InOut", "in_out")];

/// Numbers that are apart by commas or by spaces. Not by both: `1,5 2` might hold a decimal comma.
fn numbers(text: &str) -> Option<Value> {
    let parts: Vec<_> = if text.contains(',') { text.split(',').collect() } else { text.split_whitespace().collect() };
    components::join(&parts.into_iter().map(|part| number::plain(part.trim())).collect::<Option<Vec<_>>>()?)
}

pub fn parse(source: InputText) -> Result<Tracks> {
    let options = ParsingOptions { nodes_limit: MOST_NODES, ..ParsingOptions::default() };
    let document = Document::parse_with_options(source.text, options).map_err(|error| {
        let line_start: usize =
            source.text.split_inclusive('\n').take(error.pos().row as usize - 1).map(str::len).sum();
        let column: usize =
            source.text[line_start..].chars().take(error.pos().col as usize - 1).map(char::len_utf8).sum();
        source.error(line_start + column, format!("this is not well-formed XML: {error}"))
    })?;
    let mut tracks = Tracks::new();
    let mut names = HashSet::new();
    let root = Element { source, node: document.root_element() }.checked("Animation", None)?;
    for property in root.children("AnimationProperty", &["name", "type"]) {
        let property = property?;
        let name = property.required("name", |name| match name.trim() {
            "" => Err(Diagnostic::error("a property's name must not be empty")),
            _ if !names.insert(name) => {
                Err(Diagnostic::error(format!("there are two properties called {}", quoted(name))))
            }
            _ => Ok(name),
        })?;
        tracks.push((name.to_owned(), Arc::new(track(property)?)));
    }
    Ok(tracks)
}

fn track(property: Element) -> Result<Track<Value>> {
    let ((kind, spelling, read), interpolation, ease) = property.required("type", read_type)?;
    let key = |keyframe: Result<Element>| {
        let keyframe = keyframe?;
        keyframe.children("", &[]).try_for_each(|stray| stray.map(drop))?;
        let bad_key = |text| Diagnostic::error(format!("the key {} is not a number or a time", quoted(text)));
        let bad_value = |text| Diagnostic::error(format!("a {kind} is {spelling}, not {}", quoted(text)));
        let place = |text: &str| number::key(text.trim(), Mark::Point).filter(|_| !text.contains(','));
        Ok(Key {
            at: keyframe.required("key", |text| place(text).ok_or_else(|| bad_key(text)))?,
            value: keyframe.required("value", |text| read(text).ok_or_else(|| bad_value(text)))?,
            ease: keyframe.optional("ease", read_curve)?,
        })
    };
    let keys = property.children("Keyframe", &["key", "value", "ease"]).map(key).collect::<Result<_>>()?;
    let track = Track::new(keys).map_err(|error| property.blame(error))?;
    Ok(track.with_interpolation(interpolation).with_ease(ease))
}

fn read_type(text: &str) -> Result<(Type, Interpolation, Curve)> {
    let (kind, between) = text.split_once(':').unwrap_or((text, "linear"));
    let known = TYPES.into_iter().find(|known| known.0.eq_ignore_ascii_case(kind.trim()));
    let kind = known.ok_or_else(|| Diagnostic::unknown("type", kind, TYPES.map(|known| known.0)))?;
    Ok(match INTERPOLATIONS.into_iter().find(|(name, _)| name.eq_ignore_ascii_case(between.trim())) {
        Some((_, interpolation)) => (kind, interpolation, Curve::linear()),
        None => (kind, Interpolation::Linear, read_curve(between)?),
    })
}

fn read_curve(text: &str) -> Result<Curve> {
    let text = text.trim();
    text.parse().or_else(|error| {
        let mut aliases = Vec::new();
        for ((long, short), (direction, ours)) in FAMILIES.iter().flat_map(|family| DIRECTIONS.map(|way| (family, way)))
        {
            aliases.extend([long, short].map(|family| (format!("{family}{direction}"), format!("{short}_{ours}"))));
        }
        match aliases.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(text)) {
            Some((_, ours)) => ours.parse(),
            None if text.chars().all(char::is_alphabetic) => {
                let names = aliases.iter().map(|alias| alias.0.as_str()).chain(INTERPOLATIONS.map(|way| way.0));
                Err(Diagnostic::unknown("interpolation", text, names.chain(Curve::presets().iter().copied())))
            }
            None => Err(error),
        }
    })
}

#[derive(Clone, Copy)]
struct Element<'a> {
    source: InputText<'a>,
    node: Node<'a, 'a>,
}

impl<'a> Element<'a> {
    fn blame(self, error: Diagnostic) -> Diagnostic {
        error.at(self.source.place(self.node.range().start))
    }

    /// Fails unless it is called `name` and has only these `attributes`, beside those of other namespaces.
    fn checked(self, name: &str, attributes: Option<&[&str]>) -> Result<Self> {
        let found =
            if self.node.is_text() { "text".to_owned() } else { format!("`<{}>`", self.node.tag_name().name()) };
        if !self.node.is_element() || self.node.tag_name().name() != name {
            let error = self.blame(Diagnostic::error(format!("{found} does not belong here")));
            return Err(if name.is_empty() { error } else { error.with_hint(format!("expected `<{name}>`")) });
        }
        let mut own = self.node.attributes().filter(|attribute| attribute.namespace().is_none());
        match attributes.and_then(|known| Some((known, own.find(|attribute| !known.contains(&attribute.name()))?))) {
            Some((known, stray)) => Err(Diagnostic::unknown(&format!("attribute of {found}"), stray.name(), known)
                .at(self.source.place(stray.range().start))),
            None => Ok(self),
        }
    }

    fn children(self, name: &'a str, attributes: &'a [&str]) -> impl Iterator<Item = Result<Self>> {
        let matters =
            |node: &Node| node.is_element() || (node.is_text() && !node.text().unwrap_or("").trim().is_empty());
        self.node.children().filter(matters).map(move |node| Self { node, ..self }.checked(name, Some(attributes)))
    }

    fn optional<T>(self, name: &str, read: impl FnOnce(&'a str) -> Result<T>) -> Result<Option<T>> {
        let Some(attribute) = self.node.attribute_node(name) else { return Ok(None) };
        read(attribute.value()).map(Some).map_err(|error| error.at(self.source.place(attribute.range().start)))
    }

    fn required<T>(self, name: &str, read: impl FnOnce(&'a str) -> Result<T>) -> Result<T> {
        let missing = || self.blame(Diagnostic::error(format!("`<{}>` needs a `{name}`", self.node.tag_name().name())));
        self.optional(name, read)?.ok_or_else(missing)
    }
}

pub fn write(tracks: &[(&str, Track<Value>)]) -> Result<String> {
    let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<Animation>\n");
    for (name, track) in tracks {
        let between = match INTERPOLATIONS.into_iter().find(|way| way.1 == track.interpolation()) {
            Some((name, _)) => format!(":{name}"),
            None if track.ease().is_linear() => String::new(),
            None => format!(":{}", track.ease()),
        };
        let kind = spell(&track.values()[0]).0;
        xml += &format!("  <AnimationProperty name=\"{}\" type=\"{kind}{between}\">\n", escaped(name)?);
        for Key { at, value, ease } in track.keys() {
            let ease = ease.map(|ease| format!(" ease=\"{ease}\"")).unwrap_or_default();
            let value = escaped(&spell(&value).1)?;
            writeln!(xml, "    <Keyframe key=\"{at}\" value=\"{value}\"{ease}/>").expect("a string takes any text");
        }
        xml += "  </AnimationProperty>\n";
    }
    Ok(xml + "</Animation>\n")
}

/// A value's type and text.
fn spell(value: &Value) -> (&'static str, String) {
    let numbers = || components::split(value).1.iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
    match value {
        Value::Number(number) => ("float", number.to_string()),
        Value::Vec2(_) | Value::Vec3(_) => ("vector", numbers()),
        Value::Quat(_) => ("quaternion", numbers()),
        Value::Color(color) if Color::from_bytes(color.to_bytes()) == *color => ("color", color.to_string()),
        Value::Color(Color { r, g, b, a }) => {
            ("color", format!("rgb({} {} {} / {a})", r * 255.0, g * 255.0, b * 255.0))
        }
        Value::Text(text) => ("string", text.to_string()),
        Value::Bool(on) => ("bool", on.to_string()),
    }
}

fn escaped(text: &str) -> Result<String> {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => safe += &format!("&#{};", u32::from(character)),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => {
                return Err(Diagnostic::error(format!("XML cannot hold the control character in {}", quoted(text))));
            }
            _ => safe.push(character),
        }
    }
    Ok(safe)
}
