//! The style sheets of an SVG, and the values that they give each element, as a browser has them on a light page.

use std::collections::HashMap;
use std::rc::Rc;

use cssparser::{Delimiter, ParseError, Parser, Token};
use usvg::roxmltree::{Document, Node};

use super::selector::{self, Matcher, Selector};
use super::values::{self, Variables};

pub(super) const HTML: &str = "http://www.w3.org/1999/xhtml";

/// What HTML elements look like unless a sheet says otherwise.
const HTML_DEFAULTS: &str = "
    html, body, div, p, h1, h2, h3, h4, h5, h6, ul, ol, pre, hr, center, blockquote, section, tbody, thead, td, th { display: block }
    head, style, script, title, [hidden] { display: none }
    table { display: table } tr { display: table-row } li { display: list-item } td, th { padding: 1px }
    p, ul, ol, pre, blockquote { margin: 1em 0 } ul, ol { padding-left: 40px } hr { margin: 0.5em 0; border: 0.5px solid gray }
    b, strong, th, h1, h2, h3, h4, h5, h6 { font-weight: bold } i, em, var, cite { font-style: italic }
    h1 { font-size: 2em; margin: 0.67em 0 } h2 { font-size: 1.5em; margin: 0.83em 0 } h3 { font-size: 1.17em; margin: 1em 0 }
    u, ins, a[href] { text-decoration: underline } a[href] { color: #00e } s, strike, del { text-decoration: line-through }
    code, pre, tt, kbd { font-family: monospace } pre { white-space: pre } center, th { text-align: center }
    small, sub, sup { font-size: 83% } sub { vertical-align: sub } sup { vertical-align: super }";

/// How deep `@media` and the like may lie in one another.
const DEEPEST: usize = 16;
/// The pixels of each side that media queries see.
const SCREEN: f64 = 1000.0;

#[derive(Clone, Debug)]
pub(super) struct Declaration {
    pub name: String,
    pub value: String,
    is_important: bool,
}

struct Rule {
    selector: Selector,
    declarations: Rc<[Declaration]>,
    is_default: bool,
}

#[derive(Default)]
pub(super) struct Sheet {
    /// The weakest first.
    rules: Vec<Rule>,
    /// What each `@font-face` says.
    pub faces: Vec<Vec<Declaration>>,
    matcher: Matcher,
}

/// What one element is given. Only variables are inherited here.
#[derive(Clone, Default)]
pub(super) struct Style {
    /// In forms that usvg reads.
    pub values: Vec<(String, String)>,
    pub variables: Variables,
}

impl Style {
    pub fn get(&self, name: &str) -> Option<&str> {
        self.values.iter().find(|value| value.0 == name).map(|value| value.1.as_str())
    }

    fn set(&mut self, name: &str, value: &str) {
        self.values.retain(|known| known.0 != name);
        self.values.push((name.to_owned(), value.to_owned()));
    }
}

impl Sheet {
    pub fn of(document: &Document<'_>) -> Self {
        let mut sheet = Self::default();
        sheet.add_rules(&mut Parser::new(HTML_DEFAULTS), 0);
        sheet.rules.iter_mut().for_each(|rule| rule.is_default = true);
        let is_css = |node: &Node<'_, '_>| node.attribute("type").is_none_or(|kind| kind == "text/css");
        for style in document.descendants().filter(|node| node.tag_name().name() == "style").filter(is_css) {
            let text: String = style.children().filter(Node::is_text).filter_map(|node| node.text()).collect();
            if style.attribute("media").is_none_or(media_applies) {
                sheet.add_rules(&mut Parser::new(text.trim().trim_start_matches("<!--")), 0);
            }
        }
        sheet.rules.sort_by_key(|rule| (!rule.is_default, rule.selector.specificity()));
        sheet
    }

    fn add_rules(&mut self, input: &mut Parser<'_>, depth: usize) {
        while !input.is_exhausted() {
            let prelude = values::text_before(input, Delimiter::CurlyBracketBlock | Delimiter::Semicolon);
            if !matches!(input.next(), Ok(Token::CurlyBracketBlock)) {
                continue;
            }
            let (keyword, condition) = prelude.split_at(prelude.find([' ', '(']).unwrap_or(prelude.len()));
            let _ = input.parse_nested_block(|input| {
                match keyword.to_ascii_lowercase().as_str() {
                    "@font-face" => self.faces.push(declarations(input)),
                    "@media" if depth < DEEPEST && media_applies(condition) => self.add_rules(input, depth + 1),
                    "@supports" | "@layer" if depth < DEEPEST && !condition.trim_start().starts_with("not") => {
                        self.add_rules(input, depth + 1);
                    }
                    _ => {
                        let declarations: Rc<[Declaration]> = declarations(input).into();
                        let rule = |selector| Rule { selector, declarations: declarations.clone(), is_default: false };
                        self.rules.extend(selector::parse(&prelude).into_iter().map(rule));
                    }
                }
                Ok::<_, ParseError<()>>(())
            });
        }
    }

    /// The style of an element whose parent has these variables.
    pub fn style(&mut self, element: Node<'_, '_>, inherited: &Variables) -> Style {
        let is_html = element.tag_name().namespace() == Some(HTML);
        let inline = element.attribute("style").map(|style| declarations(&mut Parser::new(style))).unwrap_or_default();
        let applies = |rule: &&Rule| (is_html || !rule.is_default) && self.matcher.matches(&rule.selector, element);
        let mut given: Vec<&Declaration> =
            self.rules.iter().filter(applies).flat_map(|rule| &*rule.declarations).chain(&inline).collect();
        given.sort_by_key(|declaration| declaration.is_important);

        let is_variable =
            |declaration: &&&Declaration| declaration.name.starts_with("--") || declaration.name == "color-scheme";
        let own: HashMap<&str, &str> = given.iter().filter(is_variable).map(|it| (&*it.name, &*it.value)).collect();
        let mut style = Style { values: Vec::new(), variables: inherited.with(&own) };
        for Declaration { name, value, .. } in given.into_iter().filter(|it| !it.name.starts_with("--")) {
            match values::resolved(value, &style.variables) {
                // A value that is not understood leaves the one before it, which is how fallbacks are written.
                Some(value) if !values::is_valid(name, &value) => {}
                Some(value) => values::longhands(name, &value, &mut |name, value| style.set(name, value)),
                None => values::longhands(name, "unset", &mut |name, value| style.set(name, value)),
            }
        }
        style
    }
}

fn declarations(input: &mut Parser<'_>) -> Vec<Declaration> {
    let mut found = Vec::new();
    while !input.is_exhausted() {
        let text = values::text_before(input, Delimiter::Semicolon);
        let _ = input.next();
        let Some((name, value)) = text.split_once(':') else { continue };
        let name = name.trim();
        let important = value.rsplit_once('!').filter(|(_, word)| word.trim().eq_ignore_ascii_case("important"));
        found.push(Declaration {
            name: if name.starts_with("--") { name.to_owned() } else { name.to_ascii_lowercase() },
            value: important.map_or(value, |(value, _)| value).trim().to_owned(),
            is_important: important.is_some(),
        });
    }
    found
}

/// Whether a list of media queries holds for a light screen.
fn media_applies(queries: &str) -> bool {
    let holds = |feature: &str| {
        let feature = feature.replace(['(', ')', ' '], "");
        let settings = ["", "all", "screen", "prefers-color-scheme:light", "orientation:landscape"];
        let limit = feature.split_once(':').and_then(|(_, limit)| limit.strip_suffix("px")?.parse::<f64>().ok());
        let fits = limit.is_some_and(|limit| feature.starts_with(if limit <= SCREEN { "min-" } else { "max-" }));
        settings.contains(&&*feature) || fits || feature.ends_with("no-preference")
    };
    queries.to_ascii_lowercase().split(',').any(|query| {
        let query = query.trim().trim_start_matches("only ");
        query.trim_start_matches("not ").split(" and ").all(holds) != query.starts_with("not ")
    })
}
