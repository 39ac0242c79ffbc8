//! `inbetween manual`: the pages of docs/, whole or by topic.

use std::collections::BTreeMap;

use super::{CommandResult, print};
use crate::diagnostic::{Diagnostic, Result};
use crate::script;

macro_rules! pages {
    ($($name:literal),*) => { [$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/", $name, ".md")))),*] };
}

/// The pages for users, by name, in the order of reading.
const PAGES: [(&str, &str); 24] = pages![
    "tutorial",
    "command-line",
    "objects",
    "timing",
    "curves",
    "text-and-maths",
    "formulas",
    "charts",
    "explaining",
    "space",
    "svg-and-images",
    "keyframes",
    "keyframe-files",
    "simulation",
    "films",
    "export",
    "handing-off",
    "studio",
    "editing",
    "tuning",
    "coming-from",
    "limits",
    "library",
    "reference"
];
const REFERENCE: &str = PAGES[PAGES.len() - 1].1;

/// A heading, and all that is under it.
struct Section {
    /// The function that it describes, or else the [`anchor`] of its heading.
    topic: String,
    is_function: bool,
    text: &'static str,
}

pub(super) fn run(words: &[String]) -> CommandResult {
    let parts = match words.join(" ").trim() {
        "" => [contents()].into_iter().chain(PAGES.map(|page| page.1.to_owned())).collect(),
        "contents" => vec![contents()],
        topic => find(topic)?,
    };
    let text = parts.iter().map(|part| part.trim_end()).collect::<Vec<_>>().join("\n\n");
    // Pictures cannot be shown here.
    let lines: Vec<&str> = text.lines().filter(|line| !line.starts_with("![")).collect();
    print(lines.join("\n").replace("\n\n\n", "\n\n"))
}

fn contents() -> String {
    let pages = PAGES.map(|(name, text)| {
        let headings =
            sections(text).into_iter().filter_map(|section| section.text.lines().next()?.strip_prefix("## "));
        let title = text.lines().next().unwrap_or_default().trim_start_matches("# ");
        let headings = headings.collect::<Vec<_>>().join("; ");
        format!("- `{name}`: {title}{}{headings}\n", if headings.is_empty() { "" } else { ". " })
    });
    let functions = sections(REFERENCE).into_iter().filter(|section| section.is_function);
    format!(
        "# The manual of inbetween\n\n`inbetween manual TOPIC` prints one page, heading, function or key. A link such as \
         `timing.md#containers` is a topic too.\n\n## Pages\n\n{}\n## Functions and methods\n\n{}\n",
        pages.concat(),
        functions.map(|section| section.topic).collect::<Vec<_>>().join(", ")
    )
}

/// What the manual says of a topic: the function and the page of that name, or else the headings; and the key.
fn find(asked: &str) -> Result<Vec<String>> {
    let link = asked.trim_start_matches("docs/");
    let (page, heading) = link.split_once('#').unwrap_or(("", link));
    let topic = &anchor(without_receiver(heading.trim_end_matches(".md")));
    let is_searched = |name: &str| page.is_empty() || name == page.trim_end_matches(".md");
    let pages = PAGES.iter().filter(|(name, _)| is_searched(name));
    let all: Vec<Section> = pages.flat_map(|(_, text)| sections(text)).collect();
    let named =
        |is_function| all.iter().filter(move |section| section.is_function == is_function && section.topic == *topic);

    let mut found: Vec<String> = named(true).map(|section| section.text.to_owned()).collect();
    found.extend(found.first().and_then(|_| shared_keys(topic)));
    found.extend(PAGES.iter().filter(|(name, _)| page.is_empty() && *name == topic).map(|page| page.1.to_owned()));
    if found.is_empty() {
        found.extend(named(false).map(|section| section.text.to_owned()));
    }
    found.extend(key_rows(topic).filter(|_| is_searched("reference")));
    if !found.is_empty() {
        return Ok(found);
    }
    let known = PAGES.iter().map(|page| page.0).chain(all.iter().map(|section| &*section.topic));
    let unknown = Diagnostic::unknown("topic", asked, known);
    let hint = script::hint_for_guess(asked).map(str::to_owned).or_else(|| unknown.hint.clone());
    Err(unknown.with_hint(hint.unwrap_or_else(|| "`inbetween manual contents` lists the topics".into())))
}

/// Where to read about the keys that a function takes besides its own.
fn shared_keys(function: &str) -> Option<String> {
    let heading = script::shared_keys_of(function)?;
    Some(format!("It also takes the {}: `inbetween manual {}`.", heading.to_lowercase(), anchor(heading)))
}

/// What a key means to each function of the reference that takes it.
fn key_rows(key: &str) -> Option<String> {
    let start = format!("| `{key}` |");
    let innermost = sections(REFERENCE).into_iter().filter(|section| section.text.starts_with("### "));
    // The reference's tables differ in their columns, so there is one here for each header.
    let mut tables: BTreeMap<&str, String> = BTreeMap::new();
    for section in innermost {
        let line = |start: &str| section.text.lines().find(|line| line.starts_with(start));
        if let Some((header, row)) = line("| Key |").zip(line(&start)) {
            *tables.entry(header).or_default() += &format!("| `{}` {row}\n", section.topic);
        }
    }
    let table = |(header, rows): (&&str, &String)| {
        format!("\n| Topic {header}\n{}|\n{rows}", "|---".repeat(header.matches('|').count()))
    };
    (!tables.is_empty()).then(|| format!("# The key `{key}`\n{}", tables.iter().map(table).collect::<String>()))
}

/// Each heading below a page's title, with the text up to the next heading of its level or above.
fn sections(page: &'static str) -> Vec<Section> {
    use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};
    let headings: Vec<(HeadingLevel, usize)> = (Parser::new(page).into_offset_iter())
        .filter_map(|(event, range)| match event {
            Event::Start(Tag::Heading { level, .. }) if level > HeadingLevel::H1 => Some((level, range.start)),
            _ => None,
        })
        .collect();
    let section = |(index, &(level, start)): (usize, &(HeadingLevel, usize))| {
        let end = headings[index + 1..].iter().find(|next| next.0 <= level).map_or(page.len(), |next| next.1);
        let text = &page[start..end];
        let heading = text.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']);
        let function =
            heading.strip_prefix('`').and_then(|usage| usage.split_once(['{', '(', '<'])).map(|(name, _)| name);
        let topic = anchor(function.map_or(heading, without_receiver));
        Section { topic, is_function: function.is_some(), text }
    };
    headings.iter().enumerate().map(section).collect()
}

/// The name of a method without its object: `copy` for `object:copy`.
fn without_receiver(name: &str) -> &str {
    name.rsplit_once(':').map_or(name, |(_, method)| method)
}

/// A heading in the form that follows `#` in a link.
fn anchor(heading: &str) -> String {
    let kept = heading.trim().chars().filter(|&c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    kept.flat_map(char::to_lowercase).map(|c| if c == ' ' { '-' } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_finds_a_key_only_in_the_reference() {
        assert!(find("fill").is_ok() && find("reference.md#fill").is_ok());
        assert!(find("timing.md#fill").is_err() && find("no-such-page.md#fill").is_err());
    }
}
