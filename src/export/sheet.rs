//! A contact sheet: several moments in one picture, each labelled with its time and its line.

use std::path::Path;
use std::sync::atomic::AtomicBool;

use glam::{DAffine2, DVec2};
use image::{Rgba, RgbaImage, imageops};
use rustc_hash::FxHashMap;

use super::job::{Format, Job, Output};
use super::{CheckedJob, check_cancel};
use crate::diagnostic::{Diagnostic, Result, Seconds};
use crate::frame::{DrawPath, FRAME_HEIGHT, Frame, Item};
use crate::render::{Gpu, Offscreen};
use crate::scene::Timeline;
use crate::scene::beats::Beat;
use crate::shape::{self, DrawStyle, Paint, TextStyle, encode_png};
use crate::timing::Color;

/// More pictures than this are too small to judge.
const MOST_PLAYS: usize = 48;
/// Unless a size is given, the pictures of a row share about this width.
const USUAL_WIDTH: f64 = 1920.0;
/// No picture is shrunk so far that its longer side is below this.
const LEAST_SIDE: f64 = 400.0;
const MOST_PIXELS: u64 = 1 << 28;
/// In pixels.
const GAP: u32 = 8;
const LABEL_HEIGHT: u32 = 28;
const LABEL_SIZE: f64 = 16.0;
const BACKGROUND: [u8; 4] = [0x3a, 0x3e, 0x45, 0xff];

/// One picture of the sheet.
struct Cell {
    time: f64,
    label: String,
}

/// The moments that a sheet shows.
pub(crate) enum Moments {
    At(Vec<f64>),
    /// The end of each `play` within the job's span.
    Plays,
}

/// Fails unless the output can hold a sheet.
pub(crate) fn check_output(output: &Output) -> Result<&Path> {
    match (output, Format::of(output, true, false)) {
        (Output::File(path), Ok(Format::Png)) => Ok(path),
        _ => Err(Diagnostic::error("a contact sheet is a .png file").with_hint("name one after -o, such as sheet.png")),
    }
}

/// Writes the sheet to the job's output, and gives the notes for the user. `size` is that of each picture.
pub(crate) fn write(
    timeline: &Timeline,
    job: &Job,
    moments: Moments,
    size: Option<[u32; 2]>,
    cancel: &AtomicBool,
) -> Result<Vec<Diagnostic>> {
    let path = check_output(&job.output)?;
    let mut notes = CheckedJob::new(timeline, &Job { at: Some(0.0), ..job.clone() })?.notes;
    let cells = cells(timeline, job, moments, &mut notes);
    let columns = columns(cells.len(), job.size);
    let size = size.unwrap_or_else(|| usual_size(job.size, columns));
    let pitch = [size[0] + GAP, size[1] + LABEL_HEIGHT + GAP].map(u64::from);
    let [width, height] = [columns as u64 * pitch[0], cells.len().div_ceil(columns) as u64 * pitch[1]];
    if width * height > MOST_PIXELS {
        let error = Diagnostic::error(format!("a sheet of {width}x{height} is past the limit of {MOST_PIXELS} pixels"));
        return Err(error.with_hint("`--size` is that of each picture in it"));
    }

    let gpu = Gpu::headless()?;
    let (mut pictures, mut labels) = (Offscreen::new(&gpu, size)?, Offscreen::new(&gpu, [size[0], LABEL_HEIGHT])?);
    let mut sheet = RgbaImage::from_pixel(width as u32 + GAP, height as u32 + GAP, Rgba(BACKGROUND));
    for (index, Cell { time, label }) in cells.iter().enumerate() {
        check_cancel(cancel)?;
        let [left, top] = [(index % columns) as u64 * pitch[0], (index / columns) as u64 * pitch[1]]
            .map(|offset| (offset + u64::from(GAP)) as i64);
        imageops::replace(&mut sheet, &labels.draw(&label_frame(label, size[0]))?, left, top);
        let picture = pictures.draw(&job.frame(timeline, *time))?;
        imageops::overlay(&mut sheet, &picture, left, top + i64::from(LABEL_HEIGHT));
    }
    super::write_whole(path, &encode_png(&sheet, sheet.dimensions().into()), timeline.inputs())?;
    Ok(notes)
}

fn cells(timeline: &Timeline, job: &Job, moments: Moments, notes: &mut Vec<Diagnostic>) -> Vec<Cell> {
    let beats = timeline.beats();
    let cell = |time: f64, beat: Option<&Beat<'_>>| {
        let line = beat.and_then(Beat::place).map(|place| match place.file.file_name() {
            Some(name) if timeline.inputs().first() != Some(&place.file) => {
                format!("   {}, line {}", name.display(), place.line)
            }
            _ => format!("   line {}", place.line),
        });
        Cell { time, label: format!("{}{}", Seconds(time), line.unwrap_or_default()) }
    };
    // Of the calls that are running, the latest to start is the one in the innermost part.
    let running_at = |time: f64| {
        let running = beats.iter().filter(|beat| time <= beat.end && (beat.start < time || beat.start == 0.0));
        running.min_by(|a, b| b.start.total_cmp(&a.start))
    };
    if let Moments::At(times) = moments {
        return times.into_iter().map(|time| cell(time, running_at(time.min(timeline.duration())))).collect();
    }
    let mut plays: Vec<&Beat<'_>> =
        beats.iter().filter(|beat| beat.is_play && (job.from..=job.to).contains(&beat.end)).collect();
    plays.dedup_by(|a, b| (a.end - b.end).abs() < 1e-4);
    if plays.is_empty() {
        return vec![cell(job.to, running_at(job.to))];
    }
    let shown = thinned(&plays);
    if shown.len() < plays.len() {
        let note = Diagnostic::warning(format!("the sheet shows {} of {} plays", shown.len(), plays.len()));
        notes.push(note.with_hint("`--from` and `--to` pick a span"));
    }
    shown.into_iter().map(|index| cell(plays[index].closing_time(), Some(plays[index]))).collect()
}

/// The indices of at most [`MOST_PLAYS`] plays, in order. The calls that run most often lose theirs first.
fn thinned(plays: &[&Beat<'_>]) -> Vec<usize> {
    let mut by_call: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    plays.iter().enumerate().for_each(|(index, beat)| by_call.entry(beat.call()).or_default().push(index));
    let fits = |most: &usize| by_call.values().map(|runs| runs.len().min(*most)).sum::<usize>() <= MOST_PLAYS;
    let most = (1..=MOST_PLAYS).rev().find(fits).unwrap_or(1);
    let mut kept: Vec<usize> = by_call.values().flat_map(|runs| evenly(runs, most)).collect();
    kept.sort_unstable();
    evenly(&kept, MOST_PLAYS).collect()
}

/// At most so many of a list that is not empty, evenly spread, with its last.
fn evenly(all: &[usize], most: usize) -> impl Iterator<Item = usize> {
    let (count, last) = (all.len().min(most), all.len() - 1);
    (0..count).rev().map(move |from_end| all[last - from_end * last / (count - 1).max(1)])
}

/// The number of columns that gives the sheet a shape near 16:9, with rows that are as full as can be.
fn columns(count: usize, [width, height]: [u32; 2]) -> usize {
    let wanted = (count as f64 * 16.0 / 9.0 * f64::from(height) / f64::from(width)).sqrt().ceil() as usize;
    count.div_ceil(count.div_ceil(wanted.clamp(1, count)))
}

fn usual_size(scene: [u32; 2], columns: usize) -> [u32; 2] {
    let scene = DVec2::from(scene.map(f64::from));
    let scale = (USUAL_WIDTH / columns as f64 / scene.x).max(LEAST_SIDE / scene.max_element()).min(1.0);
    (scene * scale).round().max(DVec2::ONE).as_uvec2().into()
}

/// The strip above a picture of this width. A label that is too long for it is set smaller.
fn label_frame(label: &str, width: u32) -> Frame {
    let art = shape::text(label, &TextStyle::default()).art;
    let (width, pixel) = (f64::from(width), FRAME_HEIGHT / f64::from(LABEL_HEIGHT));
    let em = LABEL_SIZE.min(width / art.frame.width());
    let start = DVec2::new(art.frame.x0, art.baseline.unwrap_or_default());
    let camera = DAffine2::from_translation(DVec2::new(-width / 2.0, -LABEL_SIZE * 0.4) * pixel)
        * DAffine2::from_scale(DVec2::splat(em * pixel))
        * DAffine2::from_translation(-start);
    let letters = art.pieces.iter().map(|piece| {
        let (outline, style) = (piece.outline.clone(), DrawStyle::Fill(piece.rule));
        let paint = Paint::Solid(Color::WHITE);
        Item::Path(DrawPath { outline, transform: piece.transform, style, paint, opacity: 1.0, owner: 0 })
    });
    Frame { background: Color::from_bytes(BACKGROUND), camera, items: letters.collect() }
}
