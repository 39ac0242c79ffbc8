//! Video, through the `ffmpeg` program.
//!
//! ffmpeg runs inside the staging folder and sees only our own file names, so a user's name is never an option or a URL.
//! A pipe to a stalled program blocks for ever, so each pipe has a thread of its own, which the export can abandon.

use std::fs::File;
use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use super::check_cancel;
use super::frame_rate::FrameRate;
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
const BT709: &str = "-colorspace bt709 -color_primaries bt709 -color_range tv";
/// The pixels keep their sRGB values, and each sample of chroma is the mean of four of them.
const FOR_PLAYERS: &str = "-color_trc iec61966-2-1 -chroma_sample_location center";
/// Editors expect this curve in ProRes, and take the values as they are.
const FOR_EDITORS: &str = "-color_trc bt709";
const SOUNDTRACK: &str = "soundtrack";
/// How often a wait for ffmpeg looks for a cancellation.
const CANCEL_PERIOD: Duration = Duration::from_millis(20);
/// How often ffmpeg is asked for its status once it has closed its pipes, which is just before it exits.
const EXIT_PERIOD: Duration = Duration::from_millis(1);

pub(super) struct Video<'a> {
    staging: &'a Staging,
    cancel: &'a AtomicBool,
    layout: Layout,
    /// What ffmpeg was started with.
    arguments: String,
    ffmpeg: Child,
    /// To the thread that feeds ffmpeg. Dropping it closes ffmpeg's input.
    batches: Option<Sender<Vec<Picture>>>,
    /// A message for each batch that ffmpeg has taken whole.
    taken: Receiver<()>,
    /// All that ffmpeg said, once it has finished speaking.
    complaints: Receiver<Vec<u8>>,
}

impl<'a> Video<'a> {
    pub fn new(
        staging: &'a Staging,
        job: &Job,
        codec: Codec,
        alpha: bool,
        cues: &[Cue<'_>],
        cancel: &'a AtomicBool,
    ) -> Result<Self> {
        let layout = match codec {
            Codec::ProRes => Layout::Rgba,
            Codec::Vp9 if alpha => Layout::Yuva420,
            Codec::Vp9 | Codec::H264 => Layout::Yuv420,
        };
        let audible = cues.iter().any(|cue| cue.span[0] < job.to && cue.span[1] > job.from);
        if audible {
            write_soundtrack(staging, job, cues, cancel)?;
        }
        let arguments = arguments(job, codec, layout, alpha, audible);
        let mut ffmpeg = Command::new("ffmpeg")
            .args(arguments.split_whitespace())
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
        let mut stdin = ffmpeg.stdin.take().expect("its input is a pipe");
        let mut stderr = ffmpeg.stderr.take().expect("its errors go to a pipe");
        // Under half the time for each frame. The usual pipe works too, so a refusal is no fault.
        #[cfg(target_os = "linux")]
        rustix::pipe::fcntl_setpipe_size(&stdin, 1 << 20).ok();

        let (batches, waiting) = mpsc::channel::<Vec<Picture>>();
        let (report_taken, taken) = mpsc::channel();
        thread::spawn(move || {
            waiting.iter().try_for_each(|batch| {
                batch.into_iter().try_for_each(|picture| stdin.write_all(&picture)).ok()?;
                report_taken.send(()).ok()
            })
        });
        let (report_complaints, complaints) = mpsc::channel();
        thread::spawn(move || {
            let mut said = Vec::new();
            stderr.read_to_end(&mut said).ok();
            report_complaints.send(said).ok();
        });
        Ok(Self { staging, cancel, layout, arguments, ffmpeg, batches: Some(batches), taken, complaints })
    }

    /// The next message from a pipe's thread, or `None` if that thread has ended. Fails on a cancellation.
    fn wait_for<T>(&self, messages: &Receiver<T>) -> Result<Option<T>> {
        loop {
            match messages.recv_timeout(CANCEL_PERIOD) {
                Err(RecvTimeoutError::Timeout) => check_cancel(self.cancel)?,
                message => return Ok(message.ok()),
            }
        }
    }

    /// Closes the pipe and waits for ffmpeg, which must have taken every frame and succeeded.
    fn close(&mut self, took_every_frame: bool) -> Result<()> {
        self.batches = None;
        let said = self.wait_for(&self.complaints)?.unwrap_or_default();
        let status = loop {
            if let Some(status) = self.ffmpeg.try_wait().map_err(|why| self.staging.fault(0, why))? {
                break status;
            }
            check_cancel(self.cancel)?;
            thread::sleep(EXIT_PERIOD);
        };
        if status.success() && took_every_frame {
            return Ok(());
        }
        // A status of its own means that ffmpeg gave up, and was not killed.
        if let Some(encoder) = status.code().and_then(|_| missing_encoder(&self.arguments)) {
            let fault = self.staging.fault(0, format_args!("this `ffmpeg` was built without the encoder `{encoder}`"));
            return Err(fault.with_hint("install a full build of ffmpeg, or export to another format"));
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
        let is_sent = self.batches.as_ref().is_some_and(|batches| batches.send(pictures.to_vec()).is_ok());
        if is_sent && self.wait_for(&self.taken)?.is_some() { Ok(()) } else { self.close(false) }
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
    let [width, height] = job.size;
    let fps = FrameRate::near(job.fps);
    let tags = format!("{BT709} {}", if codec == Codec::ProRes { FOR_EDITORS } else { FOR_PLAYERS });
    // Saying what comes in keeps ffmpeg from converting it again.
    let pixels = match layout {
        Layout::Rgba => "rgba".into(),
        Layout::Yuv420 => format!("yuv420p {tags}"),
        Layout::Yuva420 => format!("yuva420p {tags}"),
    };
    let sound_encoding = match codec {
        Codec::H264 => "aac -b:a 192k",
        Codec::Vp9 => "libopus -b:a 160k",
        Codec::ProRes => "pcm_s16le",
    };
    let soundtrack = if audible {
        format!("-f s16le -ar {RATE} -ac 2 -i {SOUNDTRACK} -c:a {sound_encoding}")
    } else {
        String::new()
    };
    let encoding = match codec {
        Codec::H264 => format!("{H264} -movflags +faststart -f mp4"),
        Codec::Vp9 => format!("{VP9} -f webm"),
        Codec::ProRes => {
            let planes = if alpha { "yuva444p10le" } else { "yuv444p10le" };
            format!("-vf {TO_BT709},format={planes} {PRORES} -f mov")
        }
    };
    // Without -xerror, a disk that fills while the file is being closed counts as success.
    format!(
        "-v error -xerror -f rawvideo -pix_fmt {pixels} -s {width}x{height} -framerate {fps} -i - {soundtrack} \
         {tags} {encoding} 0"
    )
}

/// An encoder that the arguments name and ffmpeg does not list. Its own complaint would be about some option.
fn missing_encoder(arguments: &str) -> Option<&str> {
    let listing = Command::new("ffmpeg").args(["-v", "error", "-encoders"]).stdin(Stdio::null()).output().ok()?;
    let listing = String::from_utf8(listing.stdout).ok().filter(|listing| listing.contains("Encoders"))?;
    let mut wanted = arguments.split(" -c:").skip(1).filter_map(|option| option.split_whitespace().nth(1));
    wanted.find(|&name| !listing.lines().any(|line| line.split_whitespace().nth(1) == Some(name)))
}

/// The mix under every frame, as 16-bit samples.
fn write_soundtrack(staging: &Staging, job: &Job, cues: &[Cue<'_>], cancel: &AtomicBool) -> Result<()> {
    let fault = |why| staging.fault(0, why);
    let mut file = File::create(staging.folder().join(SOUNDTRACK)).map_err(fault)?;
    let total = (job.frames() as f64 / job.fps * f64::from(RATE)).round() as usize;
    let second = RATE as usize;
    for first in (0..total).step_by(second) {
        check_cancel(cancel)?;
        let mut samples = vec![0.0; 2 * second.min(total - first)];
        sound::mix(cues, job.from + (first / second) as f64, &mut samples)?;
        let bytes = samples.iter().flat_map(|sample| ((sample * f32::from(i16::MAX)).round() as i16).to_le_bytes());
        file.write_all(&bytes.collect::<Vec<_>>()).map_err(fault)?;
    }
    Ok(())
}
