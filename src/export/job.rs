//! What to export: the format that a name asks for, and the time of each frame.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::frame_rate::FrameRate;
use crate::diagnostic::{Diagnostic, Result, Seconds};
use crate::frame::Frame;
use crate::scene::Timeline;
use crate::timing::Color;
use crate::transcript::Transcript;

const FPS: RangeInclusive<f64> = 0.01..=1000.0;
/// No graphics device draws more; most draw less, which the renderer checks.
const SIDES: RangeInclusive<u32> = 1..=32_768;
const MOST_HOURS: f64 = 4.0;
/// Browsers slow a GIF down when a frame lasts under two hundredths of a second.
const MOST_GIF_FPS: f64 = 50.0;

/// Where an export goes.
#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    /// A file, whose extension picks the format, or numbered files such as `frames/%04d.png`.
    File(PathBuf),
    /// Raw RGBA frames on standard output.
    Stdout,
}

/// `-` is standard output.
impl From<PathBuf> for Output {
    fn from(path: PathBuf) -> Self {
        if path.as_os_str() == "-" { Self::Stdout } else { Self::File(path) }
    }
}

/// What an export writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A video, through ffmpeg.
    Video(Codec),
    /// An animated GIF.
    Gif,
    /// One moment as pixels.
    Png,
    /// A PNG for each frame.
    Sequence,
    /// One moment as paths.
    Svg,
    /// An SVG that plays by itself.
    AnimatedSvg,
    /// Lottie's JSON.
    Lottie,
    /// The same in a `.lottie` archive.
    DotLottie,
    /// A page with a player.
    Html,
    /// RGBA bytes with straight alpha.
    Raw,
    /// The transcript as SubRip subtitles.
    Srt,
    /// The transcript as WebVTT.
    Vtt,
}

/// How a video is encoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Codec {
    /// In `.mp4`.
    H264,
    /// In `.webm`.
    Vp9,
    /// ProRes 4444, in `.mov`.
    ProRes,
}

/// One export.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// Where it goes.
    pub output: Output,
    /// In pixels. The frame's height fills it.
    pub size: [u32; 2],
    /// Frames a second.
    pub fps: f64,
    /// The time of the first frame.
    pub from: f64,
    /// The time of the closing frame.
    pub to: f64,
    /// The time of a still, in place of `from` and `to`.
    pub at: Option<f64>,
    /// Whether to drop the background.
    pub transparent: bool,
    /// Whether to leave out the closing frame, which in a loop is the first again.
    pub looped: bool,
}

impl Job {
    /// The whole scene, at its own size and frame rate.
    pub fn new(timeline: &Timeline, output: PathBuf) -> Self {
        let settings = timeline.settings();
        Self {
            output: output.into(),
            size: settings.size,
            fps: settings.fps,
            from: 0.0,
            to: timeline.duration(),
            at: None,
            transparent: false,
            looped: false,
        }
    }

    /// The format that it asks for.
    pub fn format(&self) -> Result<Format> {
        Format::of(&self.output, self.at.is_some(), self.transparent)
    }

    /// How many frames it has.
    pub fn frames(&self) -> usize {
        if self.at.is_some() { 1 } else { (self.steps() + usize::from(!self.looped)).max(1) }
    }

    /// The frames before the closing one.
    fn steps(&self) -> usize {
        ((self.to - self.from) * self.fps - 1e-6).ceil() as u32 as usize
    }

    /// The time of frame `index`.
    pub(super) fn time(&self, index: usize) -> f64 {
        self.at.unwrap_or(if index < self.steps() { self.from + index as f64 / self.fps } else { self.to })
    }

    /// What it shows at a time.
    pub(super) fn frame(&self, timeline: &Timeline, time: f64) -> Frame {
        let frame = timeline.frame(time);
        if self.transparent { Frame { background: Color::TRANSPARENT, ..frame } } else { frame }
    }

    /// Its [`lines`](Self::lines), for a file that has nothing else.
    pub(super) fn transcript(&self, timeline: &Timeline) -> Result<Transcript> {
        if timeline.transcript().lines().is_empty() {
            let error = Diagnostic::error("the scene has no transcript to write");
            return Err(error.with_hint("`transcript` and `caption` add lines to it"));
        }
        Ok(self.lines(timeline))
    }

    /// The lines that lie in its span, timed from the start of that. A line may go on past the scene's end.
    pub(super) fn lines(&self, timeline: &Timeline) -> Transcript {
        let span = [self.from, if self.to < timeline.duration() { self.to } else { f64::INFINITY }];
        timeline.transcript().lines().iter().filter_map(|line| line.excerpt(span, -self.from)).collect()
    }

    /// The nearest job that the format can hold.
    pub(super) fn fitted_to(&self, format: Format, notes: &mut Vec<Diagnostic>) -> Result<Self> {
        self.check_ranges()?;
        let mut job = Self { fps: FrameRate::near(self.fps).per_second(), ..self.clone() };
        let even = self.size.map(|side| side.next_multiple_of(2));
        if format == Format::Video(Codec::H264) && even != self.size {
            let [width, height] = self.size;
            let [even_width, even_height] = even;
            let message = format!("H.264 needs an even size, so {width}x{height} became {even_width}x{even_height}");
            notes.push(Diagnostic::warning(message));
            job.size = even;
        }
        if format == Format::Gif {
            job.fps = job.fps.min(MOST_GIF_FPS);
        }
        Ok(job)
    }

    fn check_ranges(&self) -> Result<()> {
        let Self { size: [width, height], fps, from, to, .. } = *self;
        let fault = if !SIDES.contains(&width) || !SIDES.contains(&height) {
            format!("{width}x{height} is past the limit of {} to {} pixels a side", SIDES.start(), SIDES.end())
        } else if !FPS.contains(&fps) {
            format!("{fps} frames a second is past the limit of {} to {}", FPS.start(), FPS.end())
        } else if to < from {
            format!("the export would end at {}, before it starts at {}", Seconds(to), Seconds(from))
        } else if !(..=MOST_HOURS * 3600.0).contains(&(to - from)) {
            format!("an export of {} is past the limit of {MOST_HOURS} hours", Seconds(to - from))
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(fault))
    }
}

impl Format {
    /// The format of this output, if it can hold a still or a run of frames, as asked, and transparency.
    pub fn of(output: &Output, still: bool, transparent: bool) -> Result<Self> {
        let Output::File(path) = output else { return Ok(Self::Raw) };
        let refuse = |why: &str, hint| Err(Diagnostic::error(format!("`{}` {why}", path.display())).with_hint(hint));
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match (extension.as_str(), still) {
            ("png", true) => Ok(Self::Png),
            ("svg", true) => Ok(Self::Svg),
            ("png", false) if Pattern::of(path).is_some() => Ok(Self::Sequence),
            ("png", false) => refuse(
                "holds one picture, and no time is given",
                "pick the moment, as in `--at end`, or number the frames, as in `frames/%04d.png`",
            ),
            ("mp4" | "webm" | "mov" | "gif" | "json" | "lottie" | "html" | "srt" | "vtt", true) => {
                refuse("is not a still", "`--at` writes a .png or .svg; `--from` and `--to` pick a span")
            }
            ("mp4", false) if transparent => refuse("cannot be transparent", ".webm, .mov and .png keep transparency"),
            ("mp4", false) => Ok(Self::Video(Codec::H264)),
            ("webm", false) => Ok(Self::Video(Codec::Vp9)),
            ("mov", false) => Ok(Self::Video(Codec::ProRes)),
            ("gif", false) => Ok(Self::Gif),
            ("svg", false) => Ok(Self::AnimatedSvg),
            ("json", false) => Ok(Self::Lottie),
            ("lottie", false) => Ok(Self::DotLottie),
            ("html", false) => Ok(Self::Html),
            ("srt", false) => Ok(Self::Srt),
            ("vtt", false) => Ok(Self::Vtt),
            _ => refuse(
                "names no known format",
                "end the name in .mp4, .webm, .mov, .gif, .png, .svg, .json, .lottie, .html, .srt or .vtt",
            ),
        }
    }
}

/// A file name with a place for a number, as in `%04d.png`.
pub(super) struct Pattern {
    before: String,
    digits: usize,
    after: String,
}

impl Pattern {
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        name.rmatch_indices('%').find_map(|(at, _)| {
            let (digits, after) = name[at + 1..].split_once('d')?;
            let digits = if digits.is_empty() { 0 } else { digits.parse::<u8>().ok()?.into() };
            Some(Self { before: name[..at].into(), digits, after: after.into() })
        })
    }

    pub fn file_name(&self, index: usize) -> String {
        let Self { before, digits, after } = self;
        format!("{before}{index:0digits$}{after}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_the_last_number_place_in_the_file_name() {
        let seventh = |path: &str| Pattern::of(Path::new(path)).map(|pattern| pattern.file_name(7));
        assert_eq!(seventh("a/%04d.png"), Some("0007.png".into()));
        assert_eq!(seventh("%d.png"), Some("7.png".into()));
        assert_eq!(seventh("50% done %02d 9%.png"), Some("50% done 07 9%.png".into()));
        assert_eq!(seventh("%04d/a.png"), None);
        assert_eq!(seventh("50% red.png"), None);
    }

    #[test]
    fn float_error_adds_no_frame() {
        let frames = |to, fps, looped| {
            Job { output: Output::Stdout, size: [2, 2], fps, from: 0.0, to, at: None, transparent: false, looped }
                .frames()
        };
        assert_eq!(frames(0.1 + 0.2, 10.0, false), 4);
        assert_eq!(frames(0.31, 10.0, false), 5);
        assert_eq!(frames(1.0, 60.0, true), 60);
        assert_eq!([frames(0.0, 60.0, false), frames(0.0, 60.0, true)], [1, 1]);
    }
}
