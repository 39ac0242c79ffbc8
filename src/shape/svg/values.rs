//! CSS values in the older forms that usvg reads: no variables, no new colour functions, and no shorthands.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;
use std::str::FromStr;

use cssparser::{Delimiters, ParseError, Parser, Token};

use crate::shape::color_filter::degrees;
use crate::timing::Color;

const COLOR_FUNCTIONS: [&str; 11] =
    ["rgb", "rgba", "hsl", "hsla", "hwb", "lab", "lch", "oklab", "oklch", "color", "color-mix"];

/// The initial values of the usual properties, and whether each is inherited.
const INITIAL: [(&str, &str, bool); 16] = [
    ("fill", "black", true),
    ("stroke", "none", true),
    ("color", "black", true),
    ("stroke-width", "1", true),
    ("fill-opacity", "1", true),
    ("stroke-opacity", "1", true),
    ("stroke-dasharray", "none", true),
    ("font-weight", "normal", true),
    ("font-style", "normal", true),
    ("visibility", "visible", true),
    ("opacity", "1", false),
    ("display", "inline", false),
    ("filter", "none", false),
    ("clip-path", "none", false),
    ("mask", "none", false),
    ("transform", "", false),
];

/// Variables can multiply, so a value may use only this many, and be only this long with them.
const MOST_VARIABLES: usize = 64;
const LONGEST: usize = 1 << 16;
const DEEPEST: usize = 32;

/// Custom properties, with no `var` left in them, and `color-scheme`. Each scope leads to the one around it.
#[derive(Clone, Default)]
pub(super) struct Variables(Option<Rc<(Scope, Self)>>);

/// A variable that uses one with no value has none.
type Scope = HashMap<String, Option<String>>;

impl Variables {
    /// These, under those that an element defines.
    pub fn with(&self, own: &HashMap<&str, &str>) -> Self {
        if own.is_empty() {
            return self.clone();
        }
        let resolve = |(name, value): (&&str, &&str)| {
            ((*name).to_owned(), Substitution { own, outer: self, uses: Cell::new(0) }.apply(value))
        };
        Self(Some(Rc::new((own.iter().map(resolve).collect(), self.clone()))))
    }

    fn get(&self, name: &str) -> Option<&str> {
        let mut scopes = std::iter::successors(self.0.as_deref(), |scope| scope.1.0.as_deref());
        scopes.find_map(|scope| scope.0.get(name))?.as_deref()
    }

    /// Whether no element between the two has defined any.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.0.as_ref().map(Rc::as_ptr) == other.0.as_ref().map(Rc::as_ptr)
    }

    fn is_dark(&self) -> bool {
        self.get("color-scheme").is_some_and(|scheme| scheme.contains("dark") && !scheme.contains("light"))
    }
}

struct Substitution<'a> {
    own: &'a HashMap<&'a str, &'a str>,
    outer: &'a Variables,
    uses: Cell<usize>,
}

impl Substitution<'_> {
    fn apply(&self, value: &str) -> Option<String> {
        if !value.contains("var(") {
            return Some(value.to_owned());
        }
        let replace = |function: &str, arguments: &str| {
            if function != "var" {
                return Some(format!("{function}({arguments})"));
            }
            if self.uses.replace(self.uses.get() + 1) > MOST_VARIABLES {
                return None;
            }
            let (name, fallback) =
                arguments.split_once(',').map_or((arguments, None), |parts| (parts.0, Some(parts.1.trim())));
            let value = match self.own.get(name.trim()) {
                Some(value) => self.apply(value),
                None => self.outer.get(name.trim()).map(str::to_owned),
            };
            value.or(fallback.map(str::to_owned)).filter(|value| value.len() < LONGEST)
        };
        with_functions(&mut Parser::new(value), &replace, 0).filter(|value| value.len() < LONGEST)
    }
}

/// The text, with each function, innermost first, replaced by what `replace` makes of its name and its arguments.
fn with_functions(
    input: &mut Parser<'_>,
    replace: &dyn Fn(&str, &str) -> Option<String>,
    depth: usize,
) -> Option<String> {
    let mut text = String::new();
    loop {
        let start = input.position();
        let name = match input.next_including_whitespace_and_comments() {
            Ok(Token::Function(name)) => name.to_string(),
            Ok(Token::ParenthesisBlock) => String::new(),
            Ok(_) => {
                text += input.slice_from(start);
                continue;
            }
            Err(_) => return Some(text),
        };
        let inside = |input: &mut Parser<'_>| {
            (depth < DEEPEST)
                .then(|| with_functions(input, replace, depth + 1))
                .flatten()
                .ok_or_else(ParseError::<()>::unexpected_token)
        };
        text += &replace(&name, &input.parse_nested_block(inside).ok()?)?;
    }
}

/// The text up to a delimiter, trimmed, and without the comments that lie outside brackets.
pub(super) fn text_before(input: &mut Parser<'_>, delimiters: Delimiters) -> String {
    let mut text = String::new();
    let _ = input.parse_until_before(delimiters, |input| {
        let mut start = input.position();
        while let Ok(token) = input.next_including_whitespace_and_comments() {
            let comment = if let Token::Comment(comment) = token { Some(comment.len() + "/**/".len()) } else { None };
            if let Some(length) = comment {
                let kept = input.slice_from(start);
                text += kept.get(..kept.len().saturating_sub(length)).unwrap_or_default();
                start = input.position();
            }
        }
        text += input.slice_from(start);
        Ok::<_, ParseError<()>>(())
    });
    text.trim().to_owned()
}

/// The parts of a list that lie between its commas.
pub(super) fn split_at_commas(list: &str) -> Vec<String> {
    let mut input = Parser::new(list);
    let mut parts = vec![text_before(&mut input, cssparser::Delimiter::Comma)];
    while input.next().is_ok() {
        parts.push(text_before(&mut input, cssparser::Delimiter::Comma));
    }
    parts
}

/// A value with its variables put in and its colours in hexadecimal. `None` if it uses a variable that has no value.
pub(super) fn resolved(value: &str, variables: &Variables) -> Option<String> {
    if !value.contains('(') || value.starts_with("url(data:") {
        return Some(value.to_owned());
    }
    let value = Substitution { own: &HashMap::new(), outer: variables, uses: Cell::new(0) }.apply(value)?;
    let replace = |function: &str, arguments: &str| {
        let whole = format!("{function}({arguments})");
        let function = function.to_ascii_lowercase();
        // usvg is left to read, or to refuse, the form with commas.
        let is_old = (function.starts_with("rgb") || function.starts_with("hsl"))
            && arguments.contains(',')
            && !arguments.contains("from")
            && !(arguments.matches(',').count() == 3 && arguments.ends_with('%'));
        Some(match function.as_str() {
            "light-dark" => split_at_commas(arguments).into_iter().nth(variables.is_dark().into()).unwrap_or(whole),
            "url" => format!("url({})", arguments.trim().trim_matches(['"', '\''])),
            name if COLOR_FUNCTIONS.contains(&name) && !is_old => {
                Color::parse(&whole).map_or(whole, |color| color.to_string())
            }
            _ => whole,
        })
    };
    with_functions(&mut Parser::new(&value), &replace, 0)
}

pub(super) fn is_valid(name: &str, value: &str) -> bool {
    match name {
        _ if matches!(value, "inherit" | "unset" | "initial") || value.eq_ignore_ascii_case("none") => true,
        "fill" | "stroke" => svgtypes::Paint::from_str(value).is_ok() || value.eq_ignore_ascii_case("currentcolor"),
        "color" | "stop-color" | "flood-color" | "lighting-color" | "background-color" => {
            svgtypes::Color::from_str(value).is_ok() || value.eq_ignore_ascii_case("currentcolor")
        }
        "stroke-width" | "stroke-dashoffset" | "stroke-miterlimit" => svgtypes::Length::from_str(value).is_ok(),
        _ if name.ends_with("opacity") => svgtypes::Length::from_str(value).is_ok(),
        "font-size" => {
            value.starts_with(|c: char| c.is_ascii_digit() || c == '.')
                || ["small", "medium", "large"].iter().any(|word| value.contains(word))
        }
        "image-rendering" => value == "auto" || usvg::ImageRendering::from_str(value).is_ok(),
        _ => !value.is_empty(),
    }
}

/// Calls `set` with each property that a declaration stands for.
pub(super) fn longhands(name: &str, value: &str, set: &mut dyn FnMut(&str, &str)) {
    match name {
        _ if value == "unset" || value == "initial" => match INITIAL.iter().find(|known| known.0 == name) {
            Some((_, initial, is_inherited)) if value == "initial" || !is_inherited => set(name, initial),
            _ => set(name, "inherit"),
        },
        _ if value.eq_ignore_ascii_case("none") && name != "marker" => set(name, "none"),
        "font-size" if let Some(Ok(rems)) = value.strip_suffix("rem").map(str::parse::<f64>) => {
            set(name, &(16.0 * rems).to_string())
        }
        _ if value.eq_ignore_ascii_case("currentcolor") => set(name, "currentColor"),
        "marker" => ["marker-start", "marker-mid", "marker-end"].into_iter().for_each(|name| set(name, value)),
        "font" => {
            let Ok(font) = svgtypes::FontShorthand::from_str(value) else { return };
            let (style, weight) = (("font-style", font.font_style), ("font-weight", font.font_weight));
            for (name, value) in
                [style, weight, ("font-variant", font.font_variant), ("font-stretch", font.font_stretch)]
            {
                set(name, value.unwrap_or("normal"));
            }
            set("font-size", font.font_size);
            set("font-family", font.font_family);
        }
        "margin" | "padding" => {
            let lengths: Vec<&str> = value.split_whitespace().collect();
            let places = [[0, 0, 0, 0], [0, 1, 0, 1], [0, 1, 2, 1], [0, 1, 2, 3]][lengths.len().clamp(1, 4) - 1];
            for (side, place) in ["top", "right", "bottom", "left"].into_iter().zip(places) {
                set(&format!("{name}-{side}"), lengths.get(place).unwrap_or(&"0"));
            }
        }
        "background" if value.contains("gradient(") || value.contains("url(") => set("background-image", value),
        "background" if is_valid("background-color", value) => set("background-color", value),
        "text-decoration-line" => set("text-decoration", value),
        "transform" if let Some(unitless) = unitless_transform(value) => set(name, &unitless),
        _ => set(name, value),
    }
}

/// A CSS transform as the attribute has it: in pixels and degrees, with no functions for one axis.
fn unitless_transform(value: &str) -> Option<String> {
    let replace = |function: &str, arguments: &str| {
        let mut input = Parser::new(arguments);
        let mut numbers = Vec::new();
        while let Ok(token) = input.next() {
            match token {
                Token::Number { value, .. } => numbers.push(value.to_string()),
                Token::Dimension { value, unit, .. } => {
                    numbers.push(degrees(*value, unit).unwrap_or(*value).to_string())
                }
                Token::Comma => {}
                _ => return None,
            }
        }
        let first = numbers.first()?;
        Some(match function {
            "translateX" => format!("translate({first} 0)"),
            "translateY" => format!("translate(0 {first})"),
            "translate3d" => format!("translate({first} {})", numbers.get(1)?),
            "rotateZ" => format!("rotate({first})"),
            "scaleX" => format!("scale({first} 1)"),
            "scaleY" => format!("scale(1 {first})"),
            _ => format!("{function}({})", numbers.join(" ")),
        })
    };
    with_functions(&mut Parser::new(value), &replace, 0)
}
