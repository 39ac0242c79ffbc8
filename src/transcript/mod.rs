//! What is said in a scene, and when: lines of timed words, from subtitle files and from the script.

mod subtitles;
#[cfg(test)]
mod tests;
mod whisper;
mod words;
mod write;

use std::sync::Arc;

use self::words::Speech;
use crate::assets::{Asset, decode};
use crate::diagnostic::{Diagnostic, Result};

const FILE_LIMIT_MIB: u64 = 64;
/// The most bytes in one line.
const LONGEST_LINE: usize = 10_000;

/// One caption.
#[derive(Clone, Debug)]
pub struct Line {
    /// When it comes on, in seconds.
    pub start: f64,
    /// When it goes.
    pub end: f64,
    /// The time that its words' times are counted from. It is before `start` if the line has been cut.
    origin: f64,
    speech: Arc<Speech>,
}

impl Line {
    /// A line whose words share its time by their letters.
    pub fn new(text: &str, start: f64, end: f64) -> Self {
        Self::timed(text, [start, end], &[])
    }

    /// Each of the `anchors` is a byte of the text and the time at which that is reached.
    fn timed(text: &str, [start, end]: [f64; 2], anchors: &[(usize, f64)]) -> Self {
        let anchors = anchors.iter().map(|&(byte, time)| (byte, time - start));
        Self { start, end, origin: start, speech: Arc::new(Speech::new(text, end - start, anchors)) }
    }

    /// What it shows. It may have several rows.
    pub fn text(&self) -> &Arc<str> {
        &self.speech.text
    }

    /// Its words, each with the time at which it begins.
    pub fn words(&self) -> impl Iterator<Item = (f64, &str)> {
        self.tokens().filter(|(_, token)| token.begins_word()).map(|(time, token)| (time, self.speech.word_at(token)))
    }

    fn tokens(&self) -> impl Iterator<Item = (f64, &words::Token)> + Clone {
        let timed = self.speech.tokens.iter().map(|token| (self.origin + token.time, token));
        timed.filter(|(time, _)| (self.start - 1e-6..=self.end).contains(time))
    }

    /// The part of it within `from..to`, moved `later` seconds on. `None` if there is no such part.
    pub fn excerpt(&self, [from, to]: [f64; 2], later: f64) -> Option<Self> {
        let is_within = self.start < to && (from < self.end || from <= self.start);
        let [start, end, origin] = [self.start.max(from), self.end.min(to), self.origin].map(|time| time + later);
        is_within.then(|| Self { start, end, origin, speech: self.speech.clone() })
    }
}

/// Lines, in the order of their starts.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    lines: Vec<Line>,
}

/// A place between two words of a transcript.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Bookmark {
    line: usize,
    token: usize,
}

impl Transcript {
    /// Reads an SRT, WebVTT or Whisper JSON file.
    pub fn load(file: &Asset) -> Result<Arc<Self>> {
        let read = || {
            let path = file.path();
            let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
            let is_known = |path: &std::path::Path| {
                path.extension()
                    .is_some_and(|own| ["srt", "vtt", "json"].iter().any(|known| own.eq_ignore_ascii_case(known)))
            };
            // Its text goes into the picture, so a link must not lead to a file of another kind.
            if !is_known(path) || !path.canonicalize().is_ok_and(|real| is_known(&real)) {
                return Err(file.unreadable("a transcript is an .srt, .vtt or .json file"));
            }
            let bytes = file.bytes(FILE_LIMIT_MIB)?;
            let text = decode(path, &bytes)?;
            let lines = if extension == "json" { whisper::read(path, &text) } else { subtitles::read(path, &text) }?;
            match lines.iter().map(|line| line.text().len()).max() {
                None => Err(file.unreadable("it has no timed lines")),
                Some(length) if length > LONGEST_LINE => {
                    Err(file.unreadable(format_args!("a line is past the limit of {LONGEST_LINE} bytes")))
                }
                Some(_) => Ok(Arc::new(lines.into_iter().collect())),
            }
        };
        file.cached("", |all: &Arc<Self>| all.lines.iter().map(|line| 16 * line.text().len()).sum(), read)
    }

    /// All of them.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The line that shows at a time. Of several, it is the one that began last.
    pub fn line_at(&self, time: f64) -> Option<&Line> {
        /// A sum of times may miss a moment by this much.
        const SLACK: f64 = 1e-8;
        let begun = self.lines.partition_point(|line| line.start <= time + SLACK);
        self.lines[..begun].iter().rfind(|line| time + SLACK < line.end)
    }

    /// Where some words next begin, and the place after them. Case and punctuation do not count.
    pub fn find(&self, words: &str, from: Bookmark) -> Result<Option<(f64, Bookmark)>> {
        let wanted = Speech::new(words, 0.0, []);
        if wanted.tokens.is_empty() {
            return Err(Diagnostic::error("there is no word in this to wait for"));
        }
        let lines = self.lines.iter().enumerate().skip(from.line);
        let tokens = lines.flat_map(|(line, own)| {
            own.tokens().enumerate().map(move |(token, (time, own))| (Bookmark { line, token }, time, own))
        });
        let mut rest = tokens.filter(|token| token.0 >= from);
        loop {
            let here = rest.clone();
            let Some((_, time, _)) = rest.next() else { return Ok(None) };
            if let Some(count) = words::matched(&wanted.tokens, here.clone().map(|token| token.2)) {
                let (last, ..) = here.clone().nth(count - 1).expect("so many were matched");
                return Ok(Some((time, Bookmark { token: last.token + 1, ..last })));
            }
        }
    }

    /// The run of words that is most like these, if one is near.
    pub fn nearest(&self, words: &str) -> Option<String> {
        let count = words.split_whitespace().count().max(1);
        let wanted: String = words.to_lowercase().chars().take(200).collect();
        let all: Vec<&str> = self.lines.iter().flat_map(Line::words).map(|word| word.1).collect();
        let likeness = |run: String| (strsim::normalized_levenshtein(&run.to_lowercase(), &wanted), run);
        let runs =
            (count.max(2) - 1..=count + 1).flat_map(|count| all.windows(count)).map(|run| likeness(run.join(" ")));
        runs.filter(|run| run.0 > 0.6).min_by(|a, b| b.0.total_cmp(&a.0)).map(|run| run.1)
    }
}

/// Lines that start together stay in the order in which they were added.
impl Extend<Line> for Transcript {
    fn extend<T: IntoIterator<Item = Line>>(&mut self, lines: T) {
        let last = self.lines.len().saturating_sub(1);
        self.lines.extend(lines);
        if !self.lines[last..].is_sorted_by_key(|line| line.start) {
            self.lines.sort_by(|a, b| a.start.total_cmp(&b.start));
        }
    }
}

impl FromIterator<Line> for Transcript {
    fn from_iter<T: IntoIterator<Item = Line>>(lines: T) -> Self {
        let mut transcript = Self::default();
        transcript.extend(lines);
        transcript
    }
}
