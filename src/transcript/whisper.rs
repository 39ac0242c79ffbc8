//! Reads the JSON of Whisper and of the programs that are built on it.

use std::path::Path;

use serde_json::Value;

use super::Line;
use crate::diagnostic::{Diagnostic, Place, Result};

/// Words that come in no segments are gathered into lines of about so many bytes, or up to a pause of so many seconds.
const LINE_BYTES: usize = 70;
const PAUSE: f64 = 0.8;

/// A segment or a word.
struct Entry<'j> {
    text: &'j str,
    /// WhisperX gives no times to a number.
    span: Option<[f64; 2]>,
    words: &'j [Value],
}

fn entry(json: &Value) -> Option<Entry<'_>> {
    let pair = |from: &Value, to: &Value| Some([from.as_f64()?, to.as_f64().or(from.as_f64())?]);
    let span =
        pair(&json["start"], &json["end"]).or_else(|| pair(&json["timestamp"][0], &json["timestamp"][1])).or_else(
            || Some(pair(&json["offsets"]["from"], &json["offsets"]["to"])?.map(|milliseconds| milliseconds / 1e3)),
        );
    let words = json["words"].as_array().or(json["tokens"].as_array()).map_or(&[][..], Vec::as_slice);
    Some(Entry { text: json["word"].as_str().or(json["text"].as_str())?, span, words })
}

pub fn read(path: &Path, text: &str) -> Result<Vec<Line>> {
    let json: Value = serde_json::from_str(text).map_err(|error| {
        let excerpt = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default().chars().take(200).collect();
        let place = Place { file: path.into(), line: error.line().max(1), column: error.column().max(1), excerpt };
        let words = error.to_string();
        Diagnostic::error(format!("this is not JSON: {}", words.split(" at line ").next().unwrap_or_default()))
            .at(place)
    })?;
    let fault = |why: String| crate::assets::unreadable(path, why);
    let list = |names: &[&str]| names.iter().find_map(|name| json[name].as_array().filter(|list| !list.is_empty()));
    let check = |list: &'_ [Value], what: &str| -> Result<()> {
        let is_wrong = |json| {
            entry(json)
                .is_none_or(|entry| entry.span.map_or(what == "segment", |[from, to]| !(0.0..=to).contains(&from)))
        };
        list.iter().position(is_wrong).map_or(Ok(()), |index| {
            Err(fault(format!("{what} {} needs its text, and a start that is not after its end", index + 1)))
        })
    };
    let words = list(&["words"]).map_or(&[][..], Vec::as_slice);
    check(words, "word")?;
    let words: Vec<Entry<'_>> = words.iter().filter_map(entry).collect();
    let Some(segments) = list(&["segments", "transcription", "chunks"]).or(json.as_array()) else {
        let missing = || fault("it has no `segments` or `words`, as Whisper's JSON has".into());
        return if words.is_empty() { Err(missing()) } else { Ok(gathered(&words)) };
    };
    check(segments, "segment")?;
    let segments: Vec<Entry<'_>> = segments.iter().filter_map(entry).collect();
    // Asked for the time of each word, some programs give a segment for each.
    let is_word = |segment: &Entry<'_>| {
        segment.words.is_empty() && segment.text.split_whitespace().count() <= 1 && segment.text.is_ascii()
    };
    if segments.len() > 3 && segments.iter().all(is_word) {
        return Ok(gathered(&segments));
    }
    let segment_line = |segment: &Entry<'_>| {
        let span @ [from, to] = segment.span?;
        let own: Vec<Entry<'_>> = segment.words.iter().filter_map(entry).collect();
        let is_before =
            |time: f64| move |word: &Entry<'_>| word.span.is_none_or(|span| span[0].midpoint(span[1]) < time);
        let shared =
            words.get(words.partition_point(is_before(from))..words.partition_point(is_before(to))).unwrap_or_default();
        line(segment.text.trim(), span, if own.is_empty() { shared } else { &own })
    };
    Ok(segments.iter().filter_map(segment_line).collect())
}

/// A line whose text holds these words, in their order.
fn line(text: &str, [from, to]: [f64; 2], words: &[Entry<'_>]) -> Option<Line> {
    let mut anchors = Vec::new();
    let mut passed = 0;
    for word in words {
        let letters = word.text.trim_matches(|c: char| !c.is_alphanumeric());
        // Some lists have tokens that are not spoken, such as `[_BEG_]`.
        let Some(found) = text[passed..].find(letters).filter(|_| !letters.is_empty() && !word.text.starts_with("[_"))
        else {
            continue;
        };
        let start = passed + found;
        passed = start + letters.len();
        anchors.extend(word.span.into_iter().flat_map(|span| [(start, span[0]), (passed, span[1])]));
    }
    let span = anchors.iter().fold([from, to], |[from, to], anchor| [from.min(anchor.1), to.max(anchor.1)]);
    (!text.is_empty()).then(|| Line::timed(text, span, &anchors))
}

/// Lines of these words, broken at the ends of sentences.
fn gathered(words: &[Entry<'_>]) -> Vec<Line> {
    let mut bytes = 0;
    let goes_on = |last: &Entry<'_>, next: &Entry<'_>| {
        let has_pause = last.span.zip(next.span).is_some_and(|(last, next)| next[0] - last[1] > PAUSE);
        let ends = has_pause || bytes > LINE_BYTES || last.text.trim_end().ends_with(['.', '?', '!', '。']);
        bytes = if ends { 0 } else { bytes + last.text.len() + 1 };
        !ends
    };
    let gather = |words: &[Entry<'_>]| {
        let spans = || words.iter().filter_map(|word| word.span);
        let text = words.iter().map(|word| word.text.trim()).collect::<Vec<_>>().join(" ");
        line(text.trim(), [spans().next()?[0], spans().next_back()?[1]], words)
    };
    words.chunk_by(goes_on).filter_map(gather).collect()
}
