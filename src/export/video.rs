//! Video, through the `ffmpeg` program.

use std::fs::File;
use std::io::Write;
use std::sync::atomic::AtomicBool;

use super::ffmpeg::Ffmpeg;
use super::frame_rate::FrameRate;
use super::job::{Codec, Job};
use super::pipeline::{Picture, Sink};
use super::pixels::Layout;
use super::soundtrack::{self, FORMAT};
use super::staging::Staging;
use crate::diagnostic::Result;
use crate::sound::Cue;

/// Tuned on flat colours and sharp edges. The searches that pay off on camera footage are dropped, and so is deblocking,
/// which smears edges into flat areas. A fixed quantiser needs no lookahead, which would double the time. Chroma gets a finer
/// one, which keeps the ends of fades true.
const H264: &str = "-c:v libx264 -preset veryfast -tune psnr -qp 26 -x264-params \
    subme=1:me=dia:weightp=0:weightb=0:scenecut=0:b-adapt=0:no-deblock=1:chroma-qp-offset=-3";
/// More parameters for pictures past 4K. The encoder then holds a few of them, and not a few for each core.
const FEW_PICTURES: &str = ":sliced-threads=1:bframes=1";
const PIXELS_OF_4K: u32 = 4096 * 2160;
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

pub(super) struct Video<'a> {
    layout: Layout,
    ffmpeg: Ffmpeg<'a>,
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
        let audible = soundtrack::is_audible(job, cues);
        if audible {
            let fault = |why| staging.fault(0, why);
            let mut file = File::create(staging.folder().join(SOUNDTRACK)).map_err(fault)?;
            soundtrack::mix(job, cues, cancel, &mut |second| file.write_all(&second).map_err(fault))?;
        }
        let arguments = arguments(job, codec, layout, alpha, audible);
        Ok(Self { layout, ffmpeg: Ffmpeg::start("video", arguments, staging, cancel)? })
    }
}

impl Sink for Video<'_> {
    fn layout(&self) -> Layout {
        self.layout
    }

    fn write(&mut self, pictures: &[Picture]) -> Result<()> {
        self.ffmpeg.write(pictures)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.ffmpeg.finish()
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
    let soundtrack = if audible { format!("{FORMAT} -i {SOUNDTRACK} -c:a {sound_encoding}") } else { String::new() };
    let encoding = match codec {
        Codec::H264 => {
            let more = if width * height > PIXELS_OF_4K { FEW_PICTURES } else { "" };
            format!("{H264}{more} -movflags +faststart -f mp4")
        }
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
