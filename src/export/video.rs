//! Video, through the `ffmpeg` program.
//!
//! ffmpeg runs inside the staging folder and sees only our own file names, so a user's name is never an option or a URL.

use std::fs::File;
use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};

use super::job::{Codec, Job};
use super::pipeline::{Picture, Sink};
use super::pixels::Layout;
use super::staging::Staging;
use crate::diagnostic::{Diagnostic, Result};
use crate::sound::{self, Cue, RATE};

/// Tuned on flat colours and sharp edges. The searches that pay off on camera footage are dropped, and so is deblocking,
/// which smears edges into flat areas. The lookahead stays: it keeps held pictures and the ends of fades true.
const H264: &str = "-c:v libx264 -preset veryfast -tune psnr -crf 23 -x264-params \
    subme=1:weightp=0:weightb=0:scenecut=0:b-adapt=0:trellis=1:no-deblock=1:aq-mode=1:aq-strength=0.3:qpmax=32";
const VP9: &str = "-c:v libvpx-vp9 -crf 20 -b:v 0 -deadline realtime -cpu-used 6 -row-mt 1";
/// A fixed quantiser spares the encoder its search for one, which is most of its time.
const PRORES: &str = "-c:v prores_ks -profile:v 4444 -qscale:v 2 -vendor apl0";
/// ProRes repeats the tags in every frame, and decoders believe those.
const TO_BT709: &str =
    "scale=out_color_matrix=bt709:out_range=tv,setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709";
const BT709: &str = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";
const SOUNDTRACK: &str = "soundtrack";

pub(super) struct Video<'a> {
    staging: &'a Staging,
    layout: Layout,
    ffmpeg: Child,
    /// Reads what ffmpeg says, so that it never waits on a full pipe.
    complaints: Option<JoinHandle<Vec<u8>>>,
}

impl<'a> Video<'a> {
    pub fn new(staging: &'a Staging, job: &Job, codec: Codec, alpha: bool, cues: &[Cue]) -> Result<Self> {
        let layout = match codec {
            Codec::ProRes => Layout::Rgba,
            Codec::Vp9 if alpha => Layout::Yuva420,
            Codec::Vp9 | Codec::H264 => Layout::Yuv420,
        };
        let audible = cues.iter().any(|cue| cue.start < job.to && cue.start + cue.length > job.from);
        if audible {
            write_soundtrack(staging, job, cues).map_err(|why| staging.fault(0, why))?;
        }
        let mut ffmpeg = Command::new("ffmpeg")
            .args(arguments(job, codec, layout, alpha, audible).split_whitespace())
            .current_dir(staging.folder())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|why| {
                let why = if why.kind() == io::ErrorKind::NotFound { "it is not installed".into() } else { why.to_string() };
                Diagnostic::error(format!("video needs the program `ffmpeg`, which did not start: {why}")).with_hint(
                    "`apt install ffmpeg`, `brew install ffmpeg` or `winget install ffmpeg`; GIF, PNG and SVG do without it",
                )
            })?;
        #[cfg(target_os = "linux")]
        if let Some(frames) = &ffmpeg.stdin {
            // Under half the time for each frame. The usual pipe works too, so a refusal is no fault.
            rustix::pipe::fcntl_setpipe_size(frames, 1 << 20).ok();
        }
        let complaints = ffmpeg.stderr.take().map(|mut stderr| {
            thread::spawn(move || {
                let mut said = Vec::new();
                stderr.read_to_end(&mut said).ok();
                said
            })
        });
        Ok(Self { staging, layout, ffmpeg, complaints })
    }

    /// Closes the pipe and waits for ffmpeg, which must have taken every frame and succeeded.
    fn close(&mut self, took_every_frame: bool) -> Result<()> {
        let status = self.ffmpeg.wait().map_err(|why| self.staging.fault(0, why))?;
        let said = self.complaints.take().and_then(|reader| reader.join().ok()).unwrap_or_default();
        if status.success() && took_every_frame {
            return Ok(());
        }
        let said = String::from_utf8_lossy(&said);
        let said: String = said.lines().take(4).flat_map(|line| ["\n  ", line]).collect();
        Err(self.staging.fault(0, format_args!("ffmpeg stopped ({status}){said}")))
    }
}

impl Sink for Video<'_> {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn write(&mut self, pictures: &[Picture]) -> Result<()> {
        let frames = self.ffmpeg.stdin.as_mut();
        let taken = frames.is_some_and(|frames| pictures.iter().all(|picture| frames.write_all(picture).is_ok()));
        if taken { Ok(()) } else { self.close(false) }
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        self.close(true)
    }
}

/// ffmpeg must be gone before its folder is removed.
impl Drop for Video<'_> {
    fn drop(&mut self) {
        self.ffmpeg.kill().and_then(|()| self.ffmpeg.wait()).ok();
    }
}

/// ffmpeg's command line. No word in it has a space.
fn arguments(job: &Job, codec: Codec, layout: Layout, alpha: bool, audible: bool) -> String {
    let Job { size: [width, height], fps, .. } = job;
    // Saying what comes in keeps ffmpeg from converting it again.
    let pixels = match layout {
        Layout::Rgba => "rgba".into(),
        Layout::Yuv420 => format!("yuv420p {BT709}"),
        Layout::Yuva420 => format!("yuva420p {BT709}"),
    };
    let soundtrack = if audible { format!("-f s16le -ar {RATE} -ac 2 -i {SOUNDTRACK}") } else { String::new() };
    let encoding = match codec {
        Codec::H264 => format!("{H264} -c:a aac -b:a 192k -movflags +faststart -f mp4"),
        Codec::Vp9 => format!("{VP9} -c:a libopus -b:a 160k -f webm"),
        Codec::ProRes => {
            let planes = if alpha { "yuva444p10le" } else { "yuv444p10le" };
            format!("-vf {TO_BT709},format={planes} {PRORES} -c:a pcm_s16le -f mov")
        }
    };
    // Without -xerror, a disk that fills while the file is being closed counts as success.
    format!(
        "-v error -xerror -f rawvideo -pix_fmt {pixels} -s {width}x{height} -framerate {fps} -i - {soundtrack} \
         {BT709} {encoding} 0"
    )
}

/// The mix under every frame, as 16-bit samples.
fn write_soundtrack(staging: &Staging, job: &Job, cues: &[Cue]) -> io::Result<()> {
    let mut file = File::create(staging.folder().join(SOUNDTRACK))?;
    let total = (job.frames() as f64 / job.fps * f64::from(RATE)).round() as usize;
    let second = RATE as usize;
    for first in (0..total).step_by(second) {
        let mut samples = vec![0.0; 2 * second.min(total - first)];
        sound::mix(cues, job.from + (first / second) as f64, &mut samples);
        let bytes = samples.iter().flat_map(|sample| ((sample * f32::from(i16::MAX)).round() as i16).to_le_bytes());
        file.write_all(&bytes.collect::<Vec<_>>())?;
    }
    Ok(())
}
