//! Writes an SVG again in the part of the language that usvg reads, so that it comes out as in a browser.
//!
//! Style sheets become attributes, and HTML labels become text.

use std::collections::HashMap;
use std::fmt::Write;

use usvg::roxmltree::{self, Node, NodeId};

use super::css::{Sheet, Style};
use super::html::{self, Look};
use super::typefaces::Typefaces;
use super::{DEEPEST, LIMIT_MIB, Shortfalls, values};

const SVG: &str = "http://www.w3.org/2000/svg";
const XLINK: &str = "http://www.w3.org/1999/xlink";

/// The properties that are attributes too, other than those that start with one of the next.
const PRESENTATION: &str = "alignment-baseline background-color baseline-shift direction display dominant-baseline filter \
    letter-spacing lighting-color opacity overflow paint-order shape-rendering transform transform-origin unicode-bidi \
    visibility word-spacing writing-mode";
const PRESENTATION_FAMILIES: [&str; 10] =
    ["clip-", "color", "fill", "flood-", "font-", "marker-", "mask", "stop-", "stroke", "text-"];
const GEOMETRY: [&str; 9] = ["x", "y", "width", "height", "cx", "cy", "r", "rx", "ry"];
/// usvg takes these only from a `style`.
const STYLE_ONLY: [&str; 4] = ["mix-blend-mode", "isolation", "font-kerning", "image-rendering"];

pub(super) struct Normalizer<'a> {
    pub sheet: Sheet,
    pub typefaces: &'a Typefaces<'a>,
    pub shortfalls: &'a Shortfalls,
    pub ids: HashMap<&'a str, NodeId>,
    pub written: String,
}

/// Text that stays text in XML.
pub(super) fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn is_presentation(name: &str) -> bool {
    let is_name = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    is_name
        && (PRESENTATION_FAMILIES.iter().any(|start| name.starts_with(start))
            || PRESENTATION.split(' ').any(|known| known == name))
}

impl Normalizer<'_> {
    /// Writes an element. `outer` is the style of each element around it, and `own_id` replaces its id.
    pub fn element(
        &mut self,
        element: Node<'_, '_>,
        outer: &mut Vec<Style>,
        own_id: Option<&str>,
    ) -> Result<(), usvg::Error> {
        let tag = element.tag_name().name();
        if !matches!(element.tag_name().namespace(), None | Some(SVG)) || matches!(tag, "style" | "script" | "metadata")
        {
            return Ok(());
        }
        if outer.len() > DEEPEST as usize || self.written.len() as u64 > (8 * LIMIT_MIB) << 20 {
            return Err(usvg::Error::ElementsLimitReached);
        }
        let inherited = outer.last().map(|style| style.variables.clone()).unwrap_or_default();
        let mut style = self.sheet.style(element, &inherited);
        let is_label = tag == "foreignObject";
        let name = if is_label { "g" } else { tag };
        let _ = write!(self.written, "<{name}");
        if outer.is_empty() {
            let _ = write!(self.written, " xmlns=\"{SVG}\" xmlns:xlink=\"{XLINK}\"");
        }
        let copy =
            self.themed_target(element, &style, outer).map(|target| (target, format!("copy-{}", self.written.len())));
        match (&copy, own_id) {
            (Some((_, id)), _) => self.written += &format!(" href=\"#{id}\""),
            (_, Some(id)) => self.written += &format!(" id=\"{id}\""),
            _ => {}
        }
        self.attributes(element, &mut style, if copy.is_some() { "href" } else { own_id.map_or("", |_| "id") });
        self.note_unapplied(element, &style);
        self.written.push('>');
        outer.push(style);
        if is_label {
            let look = outer.iter().fold(Look::default(), |look, style| look.under(style));
            html::write_label(self, element, &outer[outer.len() - 1], &look);
        } else {
            for child in element.children() {
                match child.text().filter(|_| child.is_text()) {
                    Some(text) => self.written += &escaped(text),
                    None if child.is_element() => self.element(child, outer, None)?,
                    None => {}
                }
            }
        }
        let _ = write!(self.written, "</{name}>");
        if let Some((target, id)) = copy {
            self.written += "<defs>";
            self.element(target, outer, Some(&id))?;
            self.written += "</defs>";
        }
        outer.pop();
        Ok(())
    }

    /// What a `use` shows, if it gives that variables of its own. It then needs a copy in which they are put in.
    fn themed_target<'d, 'i>(&self, element: Node<'d, 'i>, style: &Style, outer: &[Style]) -> Option<Node<'d, 'i>> {
        let is_themed = element.tag_name().name() == "use" && !style.variables.is_same_as(&outer.first()?.variables);
        let link = element.attributes().find(|attribute| is_themed && attribute.name() == "href")?;
        let target = element.document().get_node(*self.ids.get(link.value().strip_prefix('#')?)?)?;
        (!element.ancestors().any(|around| around == target)).then_some(target)
    }

    fn note_unapplied(&self, element: Node<'_, '_>, style: &Style) {
        let is_scaled = || {
            element
                .ancestors()
                .filter_map(|it| it.attribute("transform"))
                .any(|it| it.contains("scale") || it.contains("matrix"))
        };
        let vector_effect = element.attribute("vector-effect").map(|value| ("vector-effect", value));
        for (name, value) in
            style.values.iter().map(|(name, value)| (name.as_str(), value.as_str())).chain(vector_effect)
        {
            let is_unapplied = match name {
                _ if value == "none" || value == "inherit" => false,
                "d" | "rotate" | "translate" | "scale" => true,
                "text-transform" => matches!(element.tag_name().name(), "text" | "tspan"),
                "clip-path" => !value.starts_with("url("),
                "transform" => value.contains('%'),
                "transform-box" => {
                    value == "fill-box" && (element.has_attribute("transform") || style.get("transform").is_some())
                }
                "vector-effect" => is_scaled(),
                _ => false,
            };
            if is_unapplied {
                self.shortfalls.note(format!("`{name}: {}` is not applied", &value[..value.floor_char_boundary(40)]));
            }
        }
    }

    /// Writes the element's attributes other than `except`, and adds to its style those that are properties.
    fn attributes(&mut self, element: Node<'_, '_>, style: &mut Style, except: &str) {
        let mut write = |name: &str, value: &str| {
            let _ = write!(self.written, " {name}=\"{}\"", escaped(value));
        };
        let is_shape = matches!(element.tag_name().name(), "rect" | "circle" | "ellipse" | "image");
        let is_attribute = |name: &str| {
            !STYLE_ONLY.contains(&name) && (is_presentation(name) || (is_shape && GEOMETRY.contains(&name)))
        };
        for attribute in element.attributes().filter(|attribute| attribute.name() != except) {
            let (name, value) = (attribute.name(), attribute.value());
            match attribute.namespace() {
                Some(XLINK) => write(&format!("xlink:{name}"), value),
                Some(roxmltree::NS_XML_URI) if name == "space" && style.get("white-space").is_some() => {}
                Some(roxmltree::NS_XML_URI) => write(&format!("xml:{name}"), value),
                Some(_) => {}
                None if matches!(name, "style" | "class") || (is_attribute(name) && style.get(name).is_some()) => {}
                // These ask whether HTML is understood.
                None if name.starts_with("required")
                    && (value.ends_with("#Extensibility") || value == super::css::HTML) => {}
                None if is_attribute(name) && name != "transform" => {
                    let value = values::resolved(value, &style.variables).unwrap_or_else(|| "inherit".into());
                    if !matches!(name, "fill" | "stroke") || values::is_valid(name, &value) {
                        style.values.push((name.to_owned(), value));
                    }
                }
                None => write(name, value),
            }
        }
        let mut rest = String::new();
        for (name, value) in &style.values {
            match name.as_str() {
                "white-space" if ["pre", "pre-wrap", "break-spaces"].contains(&value.as_str()) => {
                    write("xml:space", "preserve")
                }
                // Browsers draw the element without a filter that is not there, where usvg would hide it.
                "filter"
                    if value
                        .split("url(#")
                        .skip(1)
                        .any(|id| !self.ids.contains_key(id.split(')').next().unwrap_or(id))) => {}
                name if is_attribute(name) => write(name, value),
                name if STYLE_ONLY.contains(&name) => rest += &format!("{name}:{value};"),
                _ => {}
            }
        }
        if !rest.is_empty() {
            write("style", &rest);
        }
    }
}
