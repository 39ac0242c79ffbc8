//! Reads SRT and WebVTT, which differ so little that one reader takes both.

use std::path::Path;

use super::Line;
use crate::diagnostic::{Diagnostic, Place, Result};

/// The tags of SRT. Anything else between angle brackets is text there.
const SRT_TAGS: [&str; 5] = ["i", "b", "u", "s", "font"];
const VTT_TAGS: [&str; 8] = ["i", "b", "u", "c", "v", "lang", "ruby", "rt"];

/// Keeps apart characters that would be markup together. It has no width, and is dropped when a file is read.
pub const JOINER: char = '\u{2060}';

/// A cue as it is written.
struct Cue<'t> {
    span: [f64; 2],
    rows: Vec<&'t str>,
}

pub fn read(path: &Path, text: &str) -> Result<Vec<Line>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // Files that were joined have a byte order mark at each joint.
    let rows: Vec<&str> = text.split('\n').map(|row| row.trim_start_matches('\u{feff}').trim()).collect();
    let is_vtt = rows.iter().find(|row| !row.is_empty()).is_some_and(|row| row.starts_with("WEBVTT"));
    let fault = |index: usize, message: &str| {
        let place = Place { file: path.into(), line: index + 1, column: 1, excerpt: rows[index].into() };
        let example = if is_vtt { "00:01.000 --> 00:03.500" } else { "00:00:01,000 --> 00:00:03,500" };
        Diagnostic::error(message).with_hint(format!("a cue's times look like `{example}`")).at(place)
    };

    let mut cues: Vec<Cue<'_>> = Vec::new();
    // Whether the rows so far in this block belong to no cue, as a comment's do.
    let mut is_aside = true;
    for (index, &row) in rows.iter().enumerate().filter(|(_, row)| !row.is_empty()) {
        let follows_blank = index == 0 || rows[index - 1].is_empty();
        let next = rows[index + 1..].iter().copied().find(|row| !row.is_empty()).unwrap_or_default();
        let is_number = |row: &str| !row.is_empty() && row.bytes().all(|byte| byte.is_ascii_digit());
        let starts_cue = follows_blank || is_number(rows[index - 1]);
        let has_text = cues.last().is_some_and(|cue| !cue.rows.is_empty());
        let keyword = row.split_whitespace().next().unwrap_or_default();
        if looks_timed(row, starts_cue) {
            let span = span(row).ok_or_else(|| fault(index, "these are not the times of a cue"))?;
            if span[1] < span[0] {
                return Err(fault(index, "this cue ends before it starts"));
            }
            cues.push(Cue { span, rows: Vec::new() });
            is_aside = false;
        } else if is_vtt && follows_blank && ["NOTE", "STYLE", "REGION", "WEBVTT"].contains(&keyword) {
            is_aside = true;
        } else if looks_timed(next, true)
            && if rows[index + 1].is_empty() {
                is_number(row) && follows_blank && has_text
            } else {
                is_number(row) || is_vtt && follows_blank
            }
        {
            // It is the number or the name of the next cue.
        } else if is_number(row) && follows_blank && has_text && !is_aside {
            return Err(fault(index, "this cue has a number and no times"));
        } else if let Some(cue) = cues.last_mut().filter(|_| !is_aside) {
            cue.rows.push(row);
        }
    }

    // Automatic captions roll: each cue repeats the last row of the one before, and times the words of its new row.
    let rolls = is_vtt && cues.iter().flat_map(|cue| &cue.rows).any(|row| row.contains("><c>"));
    let mut last_row = String::new();
    let mut lines = Vec::new();
    for Cue { span, rows } in cues {
        let mut text = String::new();
        let mut anchors = Vec::new();
        for (index, row) in rows.into_iter().enumerate() {
            let (start, known) = (text.len(), anchors.len());
            add_row(row, is_vtt, &mut text, &mut anchors);
            let is_repeat = rolls && index == 0 && anchors.len() == known && text[start..] == last_row;
            last_row = text[start..].to_owned();
            if is_repeat || last_row.trim().is_empty() { text.truncate(start) } else { text.push('\n') }
        }
        lines.extend((!text.is_empty()).then(|| Line::timed(text.trim_end(), span, &anchors)));
    }
    Ok(lines)
}

/// Whether a row is meant to hold a cue's times. Where a cue may start, a broken arrow does not hide that.
pub fn looks_timed(row: &str, starts_cue: bool) -> bool {
    let first = row.split([' ', '\t', '-']).next().unwrap_or_default();
    let is_clock = first.contains(':') && first.starts_with(|c: char| c.is_ascii_digit());
    let has_arrow = row
        .split_once("-->")
        .is_some_and(|(from, to)| is_clock || (starts_cue && from.contains(':') || to.trim().split(':').count() > 2));
    has_arrow || (starts_cue && is_clock && row.matches(':').count() >= 2 && first.contains([',', '.']))
}

/// The two times of a row. Settings may follow them.
fn span(row: &str) -> Option<[f64; 2]> {
    let (from, to) = row.split_once("-->")?;
    Some([time(from.trim())?, time(to.split_whitespace().next()?)?])
}

/// Hours, minutes and seconds, or minutes and seconds.
fn time(text: &str) -> Option<f64> {
    let (whole, fraction) = text.split_once([',', '.']).unwrap_or((text, "0"));
    let number = |digits: &str| digits.parse::<u32>().ok().filter(|_| !digits.starts_with('+')).map(f64::from);
    let fields: Vec<f64> = whole.split(':').map(number).collect::<Option<_>>()?;
    let seconds = match fields[..] {
        [minutes, seconds @ ..60.0] => 60.0 * minutes + seconds,
        [hours, minutes @ ..60.0, seconds @ ..60.0] => 3600.0 * hours + 60.0 * minutes + seconds,
        _ => return None,
    };
    Some(seconds + number(fraction)? / 10f64.powi(fraction.len() as i32))
}

/// Adds a row to `text` without its markup. A time within it becomes an anchor.
fn add_row(mut row: &str, is_vtt: bool, text: &mut String, anchors: &mut Vec<(usize, f64)>) {
    /// No tag or entity is longer.
    const LONGEST: usize = 200;
    while let Some(c) = row.chars().next() {
        row = &row[c.len_utf8()..];
        let until =
            |end: u8| row.bytes().take(LONGEST).position(|byte| byte == end).map(|at| (&row[..at], &row[at + 1..]));
        match c {
            '<' if let Some((inside, rest)) = until(b'>')
                && let Some(time) = time(inside) =>
            {
                anchors.push((text.len(), time));
                row = rest;
            }
            '<' if let Some((inside, rest)) = until(b'>')
                && is_tag(inside, is_vtt) =>
            {
                row = rest
            }
            // As in `{\an8}`, which places a cue.
            '{' if let Some((_, rest)) = until(b'}').filter(|(inside, _)| !is_vtt && inside.starts_with("\\a")) => {
                row = rest
            }
            '&' if let Some((name, rest)) = until(b';')
                && let Some(c) = entity(name) =>
            {
                text.push(c);
                row = rest;
            }
            JOINER => {}
            c => text.push(c),
        }
    }
}

fn is_tag(inside: &str, is_vtt: bool) -> bool {
    let name = inside.strip_prefix('/').unwrap_or(inside).split([' ', '.']).next().unwrap_or_default();
    let known = if is_vtt { &VTT_TAGS[..] } else { &SRT_TAGS };
    // In "a <b and c> d" there is no tag.
    let may_have_more = ["font", "v", "lang"].iter().any(|tag| tag.eq_ignore_ascii_case(name));
    known.iter().any(|tag| tag.eq_ignore_ascii_case(name)) && (may_have_more || !inside.contains(' '))
}

pub fn entity(name: &str) -> Option<char> {
    match name {
        "amp" => Some('&'),
        "lt" => Some('<'),
        "gt" => Some('>'),
        "quot" => Some('"'),
        "apos" => Some('\''),
        "nbsp" => Some('\u{a0}'),
        "lrm" => Some('\u{200e}'),
        "rlm" => Some('\u{200f}'),
        _ => {
            let number = name.strip_prefix('#')?;
            let hex = number.strip_prefix(['x', 'X']).map(|digits| u32::from_str_radix(digits, 16));
            char::from_u32(hex.unwrap_or_else(|| number.parse()).ok()?).filter(|c| !c.is_control())
        }
    }
}
