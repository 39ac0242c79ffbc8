//! What reaches across the cells of an array: `\multicolumn`, `\intertext` and `\cline`.

use std::ops::Range;

use serde_json::{Value, json};

use super::draw::RULE;
use super::kind;
use super::nodes::{Inserts, alignment, group, instruction, kern, placed, row, smashed, take_body};
use crate::diagnostic::{Diagnostic, Result};

/// The room on each side of a column that names none, and the least height of a row, in ems.
const GAP: f64 = 0.5;
const STRUT: f64 = 0.84;

/// The nodes of a cell, within the groups and styles that RaTeX puts around them.
pub(super) fn content(cell: &mut Value) -> Option<&mut Vec<Value>> {
    let is_wrapper = |node: &Value| matches!(kind(node), "ordgroup" | "styling");
    let body = cell.get_mut("body")?.as_array_mut()?;
    if body.len() == 1 && is_wrapper(&body[0]) { content(&mut body[0]) } else { Some(body) }
}

impl Inserts {
    /// Carries out the instructions in the cells of an array, whose content has been repaired.
    pub fn place_spans(&mut self, array: &mut Value) -> Result<()> {
        let Value::Array(mut rows) = array["body"].take() else { return Ok(()) };
        let mut found = Vec::new();
        for (y, cells) in rows.iter_mut().enumerate() {
            for (x, cell) in cells.as_array_mut().into_iter().flatten().enumerate() {
                let taken = content(cell)
                    .map(|nodes| nodes.extract_if(.., |node| instruction(node).is_some()).collect::<Vec<_>>());
                found.extend(taken.into_iter().flatten().map(|node| (y, x, node)));
            }
        }
        if !found.is_empty() {
            self.place(&mut rows, found, array)?;
        }
        array["body"] = rows.into();
        Ok(())
    }

    fn place(&mut self, rows: &mut [Value], found: Vec<(usize, usize, Value)>, array: &Value) -> Result<()> {
        let mut widths: Vec<f64> = Vec::new();
        let mut heights = vec![STRUT * array["arraystretch"].as_f64().unwrap_or(1.0); rows.len()];
        for (y, cells) in rows.iter().enumerate() {
            for (x, cell) in cells.as_array().into_iter().flatten().enumerate() {
                let size = self.measure(cell)?;
                widths.resize(widths.len().max(x + 1), 0.0);
                (widths[x], heights[y]) = (widths[x].max(size.width), heights[y].max(size.height));
            }
        }
        let columns = array["cols"].as_array().map_or(&[][..], Vec::as_slice);
        let count = widths.len();
        let aligned: Vec<&Value> = columns.iter().filter(|column| column["type"] == "align").collect();
        let gap = |x: usize, side: &str| aligned.get(x).and_then(|column| column[side].as_f64()).unwrap_or(GAP);
        // From the left of the first of some columns to the right of the last.
        let extent = |widths: &[f64], spanned: &Range<usize>| {
            let outer: f64 = spanned.clone().map(|x| gap(x, "pregap") + widths[x] + gap(x, "postgap")).sum();
            outer - gap(spanned.start, "pregap") - gap(spanned.end - 1, "postgap")
        };
        let mut wide = Vec::new();
        for (y, x, mut node) in found {
            let words = instruction(&node).unwrap_or_default();
            let number = |index: usize| words.get(index).and_then(|word| word.parse::<usize>().ok());
            if words[0] == "rule" {
                let [first, last] = [1, 2].map(|index| number(index).unwrap_or(1).clamp(1, count) - 1);
                wide.push((y, 0, first..last.max(first) + 1, None));
                continue;
            }
            let end = number(1).map_or(count, |spanned| (x + spanned.max(1)).min(count));
            let text =
                json!({ "type": "styling", "mode": "math", "style": "text", "body": [group(take_body(&mut node))] });
            let width = self.measure(&text)?.width;
            if number(1).is_some() {
                widths[end - 1] += (width - extent(&widths, &(x..end))).max(0.0);
            }
            let mut letters = columns.iter().scan(0, |passed, column| {
                Some(std::mem::replace(passed, *passed + usize::from(column["type"] == "align"))).zip(Some(column))
            });
            if letters.any(|(before, column)| column["type"] == "separator" && (x + 1..end).contains(&before)) {
                self.warnings
                    .push(Diagnostic::warning("the rules between a table's columns run through its `\\multicolumn`"));
            }
            wide.push((y, x, x..end, Some((text, width, alignment(words.last().map_or("c", String::as_str))))));
        }
        for (y, x, spanned, text) in wide {
            let room = extent(&widths, &spanned);
            let node = match text {
                Some((text, width, alignment)) => placed((room - width) * alignment, 0.0, text),
                None => {
                    let [left, right] = [gap(spanned.start, "pregap"), gap(spanned.end - 1, "postgap")];
                    let [width, height] =
                        [left + room + right, RULE].map(|number| json!({ "number": number, "unit": "em" }));
                    let rule = json!({ "type": "rule", "mode": "math", "width": width, "height": height });
                    smashed(placed(extent(&widths, &(0..spanned.end)) - room - left, heights[y] - RULE / 2.0, rule))
                }
            };
            // The cell is made as wide as its column, so that the start of one is the start of the other.
            let letter = aligned.get(x).and_then(|column| column["align"].as_str());
            let spare = widths[x] - self.measure(&rows[y][x])?.width;
            let before = spare * alignment(letter.unwrap_or("c"));
            rows[y][x] = row(vec![node, kern(before), rows[y][x].take(), kern(spare - before)]);
            if let Some(last) = rows[y].get_mut(spanned.end - 1).filter(|_| x == spanned.start && spanned.len() > 1)
                && self.measure(last)?.width == 0.0
            {
                *last = kern(widths[spanned.end - 1]);
            }
        }
        Ok(())
    }
}
