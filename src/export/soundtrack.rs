//! The sound of an export.

use std::sync::atomic::AtomicBool;

use super::check_cancel;
use super::job::Job;
use crate::diagnostic::{Diagnostic, Result};
use crate::sound::{self, Cue, RATE};

/// What [`mix`] gives, in ffmpeg's words.
pub const FORMAT: &str = "-f s16le -ar 48000 -ac 2";
const _: () = assert!(RATE == 48_000);

pub fn is_audible(job: &Job, cues: &[Cue<'_>]) -> bool {
    cues.iter().any(|cue| cue.span[0] < job.to && cue.span[1] > job.from)
}

/// Gives `take` the mix under every frame, a second at a time.
pub fn mix(
    job: &Job,
    cues: &[Cue<'_>],
    cancel: &AtomicBool,
    take: &mut dyn FnMut(Vec<u8>) -> Result<()>,
) -> Result<()> {
    let total = (job.frames() as f64 / job.fps * f64::from(RATE)).round() as usize;
    let second = RATE as usize;
    for first in (0..total).step_by(second) {
        check_cancel(cancel)?;
        let mut samples = vec![0.0; 2 * second.min(total - first)];
        sound::mix(cues, job.from + (first / second) as f64, &mut samples)?;
        take(
            samples.iter().flat_map(|sample| ((sample * f32::from(i16::MAX)).round() as i16).to_le_bytes()).collect(),
        )?;
    }
    Ok(())
}

/// The damage that mixing has come upon, each once.
pub fn warnings(cues: &[Cue<'_>]) -> impl Iterator<Item = Diagnostic> {
    let mut seen = std::collections::HashSet::new();
    cues.iter().filter_map(|cue| cue.sound.late_warning()).filter(move |note| seen.insert(note.clone()))
}
