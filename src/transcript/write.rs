//! Writes SRT and WebVTT. Whatever a line says, it is read back as that text and as no markup.

use super::Transcript;
use super::subtitles::{JOINER, entity, looks_timed};

impl Transcript {
    /// The text of an `.srt` file.
    pub fn to_srt(&self) -> String {
        self.cues(',', srt_row).enumerate().map(|(index, cue)| format!("{}\n{cue}", index + 1)).collect()
    }

    /// The text of a `.vtt` file.
    pub fn to_vtt(&self) -> String {
        let row = |row: &str| row.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        ["WEBVTT\n\n".to_owned()].into_iter().chain(self.cues('.', row)).collect()
    }

    fn cues(&self, point: char, escape: fn(&str) -> String) -> impl Iterator<Item = String> {
        self.lines().iter().filter_map(move |line| {
            let [start, end] = [line.start, line.end].map(|seconds| {
                let ms = (seconds * 1e3).round() as u64;
                format!("{:02}:{:02}:{:02}{point}{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000)
            });
            // An empty row would end the cue.
            let rows = line.text().split(['\n', '\r']).map(|row| row.replace(char::is_control, " "));
            let rows = rows.filter(|row| !row.trim().is_empty()).map(|row| escape(row.trim()) + "\n");
            let text: String =
                rows.map(|row| if looks_timed(&row, true) { format!("{JOINER}{row}") } else { row }).collect();
            (start != end && !text.is_empty()).then(|| format!("{start} --> {end}\n{text}\n"))
        })
    }
}

/// SRT has no escapes, so what players would take for markup is broken up by a character that has no width.
fn srt_row(row: &str) -> String {
    let mut written = String::new();
    for (at, c) in row.char_indices() {
        written.push(c);
        let rest = &row[at + c.len_utf8()..];
        let is_markup = match c {
            '<' => rest.starts_with(|c: char| c.is_alphanumeric() || c == '/') || rest.contains('>'),
            '{' => rest.starts_with('\\') || rest.chars().nth(1) == Some(':'),
            '\\' => rest.starts_with(['N', 'n', 'h']),
            '-' => rest.starts_with("->"),
            '&' => rest.split_once(';').and_then(|(name, _)| entity(name)).is_some(),
            _ => false,
        };
        written.extend(is_markup.then_some(JOINER));
    }
    written
}
