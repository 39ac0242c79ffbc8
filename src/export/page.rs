//! One HTML file that plays a scene: its animated SVG, its sound, and the player of `assets/page`.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use base64::Engine;
use serde_json::json;

use super::animated_svg::{self, escaped};
use super::bake::Baked;
use super::ffmpeg::Ffmpeg;
use super::job::Job;
use super::soundtrack::{self, FORMAT};
use super::staging::Staging;
use crate::diagnostic::Result;
use crate::scene::Timeline;
use crate::sound::Cue;

const STYLE: &str = include_str!("../../assets/page/player.css");
const CONTROLS: &str = include_str!("../../assets/page/controls.html");
const SCRIPT: &str = include_str!("../../assets/page/player.js");

/// The sound of a job as MP3, which every browser plays. At a constant rate it seeks exactly.
pub(super) fn sound(staging: &Staging, job: &Job, cues: &[Cue<'_>], cancel: &AtomicBool) -> Result<Vec<u8>> {
    const NAME: &str = "sound";
    let arguments = format!("-v error -xerror {FORMAT} -i - -c:a libmp3lame -b:a 128k -fflags +bitexact -f mp3 {NAME}");
    let mut ffmpeg = Ffmpeg::start("sound", arguments, staging, cancel)?;
    soundtrack::mix(job, cues, cancel, &mut |second| ffmpeg.write(&[Arc::new(second)]))?;
    ffmpeg.finish()?;
    std::fs::read(staging.folder().join(NAME)).map_err(|why| staging.fault(0, why))
}

pub(super) fn document(timeline: &Timeline, job: &Job, baked: &Baked, sound: Option<Vec<u8>>, title: &str) -> String {
    let lines = job.lines(timeline);
    let scene = json!({
        "duration": if job.looped { f64::from(baked.frames) } else { f64::from(baked.frames - 1) } / baked.fps,
        "fps": baked.fps,
        "loops": job.looped,
        "marks": baked.marks,
        "captions": lines.lines().iter().map(|line| json!([line.start, line.end, **line.text()])).collect::<Vec<_>>(),
        "drawsCaptions": timeline.has_captions(),
        "sound": sound.map(|file| base64::prelude::BASE64_STANDARD.encode(file)),
    });
    // With no `<` in it, nothing that a scene says can end its element.
    let scene = scene.to_string().replace('<', "\\u003c");
    let (title, picture, background) = (escaped(title), animated_svg::document(baked, false), baked.background);
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>{title}</title>\n\
         <link rel=\"icon\" href=\"data:,\">\n<style>\n:root {{ --background: {background} }}\n{STYLE}</style>\n\
         <main>\n<div id=\"picture\" role=\"img\" aria-label=\"{title}\">\n{picture}</div>\n{CONTROLS}</main>\n\
         <script type=\"application/json\" id=\"scene\">{scene}</script>\n<script>\n{SCRIPT}</script>\n</html>\n"
    )
}
