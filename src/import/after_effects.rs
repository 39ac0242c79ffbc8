//! The text that After Effects puts on the clipboard when keyframes are copied, and that trackers export.
//! Lines are told apart by their content, because text that has been through a web page has lost its tabs.

use std::collections::HashSet;
use std::sync::Arc;

use super::{InputText, Tracks, check_key_count, components, number, quoted};
use crate::diagnostic::Result;
use crate::timing::{Track, Value};

const RATE: &str = "Units Per Second";
const END: &str = "End of Keyframe Data";

/// Whether `text` begins as keyframe data does.
pub fn is_signed(text: &str) -> bool {
    text.trim_start().starts_with("Adobe After Effects")
}

/// A line without its outer spaces, and where it begins.
#[derive(Clone, Copy)]
struct Line<'a> {
    offset: usize,
    text: &'a str,
    /// Whether it begins with an empty cell, as the one row of a property with no keyframes does.
    lacks_frame: bool,
}

struct Block<'a> {
    path: Line<'a>,
    layer: usize,
    units: &'a str,
    rows: Vec<Line<'a>>,
}

pub fn parse(source: InputText) -> Result<Tracks> {
    if !is_signed(source.text) {
        return Err(source.error(0, "a .txt file must begin `Adobe After Effects … Keyframe Data`").with_hint(
            "select keyframes in After Effects, copy them and paste them into the file; name a table .csv or .tsv",
        ));
    }
    let (rate, blocks) = blocks(source)?;
    let mut tracks = Tracks::new();
    let mut names = HashSet::new();
    // Mocha's shapes are not numbers, and nothing here could play them.
    for block in blocks.iter().filter(|block| block.rows.first().is_some_and(|row| !row.text.contains("Spline("))) {
        let rate = rate.ok_or_else(|| source.error(block.path.offset, format!("`{RATE}` must come before this")))?;
        let path = block.path.text.strip_prefix("Transform").filter(|rest| rest.starts_with(char::is_whitespace));
        let path: Vec<_> = path.unwrap_or(block.path.text).trim().split('\t').map(str::trim).collect();
        let name = path.join("/");
        let name =
            [name.clone(), format!("Layer {}/{name}", block.layer)].into_iter().find(|name| names.insert(name.clone()));
        let name = name.ok_or_else(|| source.error(block.path.offset, "this property is given twice in its layer"))?;
        tracks.push((name, Arc::new(block.track(source, rate)?)));
    }
    Ok(tracks)
}

fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let line = |offset: &mut usize, raw: &'_ str| std::mem::replace(offset, *offset + raw.len() + 1);
    let lines = text.split(['\n', '\r']).scan(0, move |offset, raw| {
        Some(Line { offset: line(offset, raw), text: raw.trim(), lacks_frame: raw.starts_with("\t\t") })
    });
    lines.filter(|line| !line.text.is_empty())
}

fn read_number(text: &str) -> Option<f64> {
    number::plain(text).or_else(|| number::plain(&text.replace(',', ".")))
}

/// The frame rate and the properties.
fn blocks(source: InputText<'_>) -> Result<(Option<f64>, Vec<Block<'_>>)> {
    let mut rate = None;
    let mut blocks = Vec::<Block>::new();
    let mut layer = 0;
    let mut rows = 0;
    let mut lines = lines(source.text).skip(1).peekable();
    let is_columns = |line: &Line| line.text.split_whitespace().next() == Some("Frame") && !line.text.contains('#');
    while let Some(line) = lines.next() {
        if line.text == END {
            let trailing = lines.find(|line| is_signed(line.text));
            return trailing.map_or(Ok((rate, blocks)), |second| {
                Err(source
                    .error(second.offset, "a second set of keyframe data begins here")
                    .with_hint("give each its own file"))
            });
        } else if let Some(columns) = lines.next_if(is_columns) {
            blocks.push(Block {
                path: line,
                layer: layer.max(1),
                units: &columns.text["Frame".len()..],
                rows: Vec::new(),
            });
        } else if let Some(text) = line.text.strip_prefix(RATE) {
            let bad = || source.error(line.offset, format!("`{RATE}` must be a number above 0"));
            rate = Some(read_number(text.trim()).filter(|&rate| rate > 0.0).ok_or_else(bad)?);
        } else if line.text == "Layer" {
            layer += 1;
        } else if lines.next_if(|next| next.text == "Expression Data").is_some() || line.text == "Expression Data" {
            // An expression may stand under its property's name, or straight after the rows.
            blocks.last_mut().filter(|_| is_row(line)).into_iter().for_each(|block| block.rows.push(line));
            lines.find(|line| line.text == "End of Expression Data");
        } else if let Some(block) = blocks.last_mut() {
            rows += 1;
            check_key_count(rows)?;
            block.rows.push(line);
        }
    }
    Err(source.error(source.text.len(), format!("the file is cut short: `{END}` is missing")))
}

fn is_row(line: Line) -> bool {
    line.text.split_whitespace().next().and_then(read_number).is_some()
}

impl Block<'_> {
    fn track(&self, source: InputText, rate: f64) -> Result<Track<Value>> {
        let mut at = Vec::new();
        let mut values = Vec::new();
        let mut width = None;
        let is_color = self.units.contains("alpha");
        let named = self.units.split_whitespace().filter(|word| !["X", "Y", "Z"].contains(word)).count();
        for row in &self.rows {
            let read = |word| {
                read_number(word).ok_or_else(|| source.error(row.offset, format!("{} is not a number", quoted(word))))
            };
            let numbers = row.text.split_whitespace().map(read).collect::<Result<Vec<_>>>()?;
            let is_still =
                row.lacks_frame || (self.rows.len() == 1 && !row.text.contains('\t') && numbers.len() <= named.max(1));
            let (frame, numbers) = if is_still { (0.0, &numbers[..]) } else { (numbers[0], &numbers[1..]) };
            let expected = *width.get_or_insert(numbers.len());
            let value = match *numbers {
                _ if numbers.len() != expected => {
                    let message = format!("this row has {} values, but the first has {expected}", numbers.len());
                    return Err(source.error(row.offset, message));
                }
                [a, r, g, b] if is_color => Some(components::color([r, g, b, a].map(|part| part / 255.0))),
                _ => components::join(numbers).filter(|_| expected < 4),
            };
            let unknown =
                || source.error(row.offset, format!("a row must have 1 to 3 values, or a colour, not {expected}"));
            values.push(value.ok_or_else(unknown)?);
            at.push(frame / rate);
        }
        Track::from_columns(at, values).map_err(|error| error.at(source.place(self.path.offset)))
    }
}
