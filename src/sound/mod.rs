//! Sound files, and their mix at any moment of a scene.
//!
//! A [`Sound`] holds no samples. They are decoded a second at a time when they are mixed, and kept in a small cache.

mod mix;
mod mp4;
#[cfg(feature = "playback")]
pub(crate) mod player;
mod reader;
mod resample;
mod stream;
mod survey;
#[cfg(test)]
pub(crate) mod tests;
mod waveform;

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};

pub use mix::{Cue, mix};

use self::reader::Reader;
use self::survey::Survey;
use self::waveform::Waveform;
use crate::assets::Asset;
use crate::cache::Cache;
use crate::diagnostic::{Diagnostic, Result, Seconds};

/// Frames a second of every sound and every mix.
pub const RATE: u32 = 48_000;

const MOST_HOURS: f64 = 4.0;
const FULL_SCALE: f32 = i16::MAX as f32;

/// One second of a sound, or what is left of it.
type Second = Arc<[[i16; 2]]>;

static SECONDS: Cache<(Asset, u64), Second> = Cache::new(8 << 20, |frames| size_of_val(&**frames));

/// The files that are open, the least recently used first. Reading on is much quicker than seeking.
static READERS: Mutex<Vec<(Asset, Reader)>> = Mutex::new(Vec::new());
const MOST_READERS: usize = 12;
/// A reader goes on through this many seconds that are not wanted, rather than seek.
const MOST_PASSED: u64 = 4;

/// A sound file, which is heard in stereo.
pub struct Sound {
    file: Asset,
    survey: Survey,
    /// Whether damage has been met that loading did not find.
    has_late_damage: AtomicBool,
    waveform: RwLock<Waveform>,
    is_traced: AtomicBool,
}

impl Sound {
    /// Finds the length of a file, unless that has been done.
    pub fn load(file: &Asset) -> Result<Arc<Self>> {
        let load = || {
            let survey = survey::survey(file, MOST_HOURS * 3600.0).map_err(|failure| failure.of(file))?;
            let (has_late_damage, waveform, is_traced) = Default::default();
            Ok(Arc::new(Self { file: file.clone(), survey, has_late_damage, waveform, is_traced }))
        };
        // Most of that is the waveform, once it is traced.
        file.cached("", |sound: &Arc<Self>| sound.survey.length as usize / 64, load)
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f64 {
        self.survey.length as f64 / f64::from(RATE)
    }

    /// Says that its file is cut short or damaged, if loading found that.
    pub fn warning(&self) -> Option<Diagnostic> {
        self.survey
            .is_damaged
            .then(|| self.damage(&format!("is cut short or damaged: {} of it play", Seconds(self.duration()))))
    }

    /// Says that its file is damaged, if only mixing has found that. Loading decodes just the start of a long file.
    pub fn late_warning(&self) -> Option<Diagnostic> {
        let is_late = self.has_late_damage.load(Ordering::Relaxed) && !self.survey.is_damaged;
        is_late.then(|| self.damage("is damaged: a part of it is silent"))
    }

    fn damage(&self, what: &str) -> Diagnostic {
        Diagnostic::warning(format!("the sound `{}` {what}", self.file.path().display()))
            .with_hint("save or download it again")
    }

    /// Whether [`Self::trace`] has begun.
    pub fn is_traced(&self) -> bool {
        self.is_traced.load(Ordering::Relaxed)
    }

    /// Reads all of it for the peaks and the onsets of its cues, unless that has begun already. `on_second` is told of
    /// each second that is done.
    pub fn trace(&self, on_second: &mut dyn FnMut(u64)) {
        if self.is_traced.swap(true, Ordering::Relaxed) || self.survey.length == 0 {
            return;
        }
        let Ok(mut reader) = self.reader(0) else { return };
        while let Ok(frames) = self.read(&mut reader)
            && !frames.is_empty()
        {
            self.waveform.write().unwrap_or_else(PoisonError::into_inner).extend(&frames, self.sample_scale());
            on_second(reader.second);
        }
    }

    fn waveform(&self) -> RwLockReadGuard<'_, Waveform> {
        self.waveform.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// What a decoded sample is multiplied by, so that full scale is 1.
    fn sample_scale(&self) -> f32 {
        self.survey.gain / FULL_SCALE
    }

    fn reader(&self, second: u64) -> Result<Reader> {
        Reader::open(&self.file, &self.survey, second).map_err(|failure| failure.of(&self.file))
    }

    /// The reader's next second, as far as the sound goes.
    fn read(&self, reader: &mut Reader) -> Result<Vec<[i16; 2]>> {
        let left = self.survey.length.saturating_sub(reader.second * u64::from(RATE));
        let frames = reader.read();
        self.file.check_unchanged()?;
        let mut frames = frames.map_err(|failure| failure.of(&self.file))?;
        frames.truncate(left as usize);
        self.has_late_damage.fetch_or(reader.is_damaged(), Ordering::Relaxed);
        Ok(frames)
    }

    fn second(&self, second: u64) -> Result<Second> {
        let readers = || READERS.lock().unwrap_or_else(PoisonError::into_inner);
        SECONDS.try_get((self.file.clone(), second), || {
            let is_near = |(file, reader): &mut (Asset, Reader)| {
                *file == self.file && (reader.second..=reader.second + MOST_PASSED).contains(&second)
            };
            let near = readers().extract_if(.., is_near).next();
            self.file.check_unchanged()?;
            let mut reader = near.map_or_else(|| self.reader(second), |near| Ok(near.1))?;
            let mut frames = Vec::new();
            while reader.second <= second {
                frames = self.read(&mut reader)?;
            }
            if frames.len() == RATE as usize {
                let mut readers = readers();
                readers.push((self.file.clone(), reader));
                let excess = readers.len().saturating_sub(MOST_READERS);
                readers.drain(..excess);
            }
            Ok(frames.into())
        })
    }
}

impl fmt::Debug for Sound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Sound({} s)", self.duration())
    }
}
