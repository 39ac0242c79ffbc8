//! What is heard and said in a scene, its embedded scenes included.

use std::sync::Arc;

use super::embed::VOLUME;
use super::kind::builtin::HELD_VALUE;
use super::{ObjectId, RunId, Sampler, Timeline};
use crate::sound::{Cue, Sound};
use crate::transcript::Transcript;

/// A sound, which plays for as long as its run.
#[derive(Clone, Debug)]
pub(super) struct PlacedSound {
    pub run: RunId,
    pub playback: Playback,
}

/// What plays of a sound, and how loudly.
#[derive(Clone, Debug)]
pub struct Playback {
    pub sound: Arc<Sound>,
    /// As in [`Cue`].
    pub excerpt: [f64; 2],
    /// The seconds over which it comes in, and goes out.
    pub fade: [f64; 2],
    /// The object that holds its volume.
    pub fader: ObjectId,
}

impl Timeline {
    /// Its sounds, for [`mix`](crate::sound::mix).
    pub fn cues(&self) -> Vec<Cue<'_>> {
        let read = |id, property, time: f64| Sampler::new(self, time, None).value(id, property).number().max(0.0);
        let mut cues = Vec::new();
        for PlacedSound { run, playback: Playback { sound, excerpt, fade, fader } } in &self.sounds {
            let run = self.clips.run(*run);
            let [start, end] = [run.start, run.finish().min(self.cuts.to_script_time(self.duration))];
            let ramp = |passed: f64, length: f64| if length > 0.0 { (passed / length).clamp(0.0, 1.0) } else { 1.0 };
            let volume =
                move |time| read(*fader, HELD_VALUE, time) * ramp(time - start, fade[0]) * ramp(end - time, fade[1]);
            cues.extend(self.cuts.shown([start, end]).map(|(span, cut)| Cue {
                sound,
                span: span.map(|time| time - cut),
                excerpt: *excerpt,
                origin: start - cut,
                volume: Box::new(move |time| volume(time + cut)),
            }));
        }
        for &pass in &self.passes {
            let part = &self.embedded(pass.embed).expect("a pass is of an embed").timeline;
            for ([from, to], later) in self.shown_of(pass) {
                let heard = part.cues().into_iter().filter(|cue| cue.span[0] < to && from < cue.span[1]);
                cues.extend(heard.map(|cue| Cue {
                    span: [cue.span[0].max(from) + later, cue.span[1].min(to) + later],
                    origin: cue.origin + later,
                    volume: Box::new(move |time| {
                        (cue.volume)(time - later) * read(pass.embed, VOLUME, time - later + pass.origin)
                    }),
                    ..cue
                }));
            }
        }
        cues
    }

    /// What is said in it, at the times at which that is shown.
    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// Adds the lines of the embedded scenes to its own, and puts all of them on the viewer's clock too.
    pub(super) fn seal_transcript(&mut self) {
        let mut brought = Vec::new();
        for pass in &self.passes {
            let part = &self.embedded(pass.embed).expect("a pass is of an embed").timeline;
            let own = pass.span.map(|time| time - pass.origin);
            brought.extend(part.transcript().lines().iter().filter_map(|line| line.excerpt(own, pass.origin)));
        }
        self.script_transcript.extend(brought);
        let shown = self.script_transcript.lines().iter().filter_map(|line| {
            let mut pieces = self.cuts.shown([line.start, line.end.max(line.start + 1e-6)]);
            let mut whole = pieces.next().and_then(|(span, cut)| line.excerpt(span, -cut))?;
            whole.end = self.cuts.to_viewer_time(line.end);
            Some(whole)
        });
        self.transcript = shown.collect();
    }
}
