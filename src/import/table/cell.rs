//! What the text of one cell means.

use crate::diagnostic::Diagnostic;
use crate::import::number::{self, Mark};
use crate::import::quoted;

/// What programs and people write where a number is missing.
pub fn is_gap(text: &str) -> bool {
    ["nan", "-nan", "na", "n/a", "#n/a", "null", "none", "-", "–", "—"].iter().any(|gap| gap.eq_ignore_ascii_case(text))
}

pub fn boolean(text: &str) -> Option<bool> {
    [("true", true), ("false", false)].into_iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|(_, on)| on)
}

pub fn is_number(text: &str) -> bool {
    [Mark::Point, Mark::Comma].into_iter().any(|mark| number::number(text, mark).is_some())
}

/// The fault of a number that has the other decimal mark than its table.
pub fn wrong_mark(text: &str, mark: Mark) -> Option<Diagnostic> {
    number::number(text, mark.other())?;
    let text = quoted(text);
    let its = mark.other().name();
    let ours = mark.name();
    Some(Diagnostic::error(format!("{text} has a decimal {its}, but other numbers have a decimal {ours}")))
}

/// Whether a spreadsheet, or we, would take `text` for something else, even under any apostrophes that it begins with.
fn needs_mark(text: &str) -> bool {
    let core = text.trim_start_matches('\'');
    let is_other_kind = is_number(core) || is_gap(core) || boolean(core).is_some();
    core.is_empty() || core.starts_with(['=', '+', '-', '@']) || core.trim() != core || is_other_kind
}

/// `text` with the apostrophe by which spreadsheets keep a cell as text, where it needs one.
pub fn marked(text: &str) -> String {
    format!("{}{text}", if needs_mark(text) { "'" } else { "" })
}

/// The text of a cell: as it stands after such an apostrophe, or else without its outer spaces.
pub fn unmarked(cell: &str) -> &str {
    cell.trim_start().strip_prefix('\'').filter(|text| needs_mark(text)).unwrap_or(cell.trim())
}
