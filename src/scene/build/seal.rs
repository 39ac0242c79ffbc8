//! Makes a recorded timeline ready to be sampled.

use std::path::PathBuf;

use super::Builder;
use crate::scene::datum::PropertyValue;
use crate::scene::property::Property;
use crate::scene::timeline::Root;
use crate::scene::{ObjectId, Timeline};
use crate::sound::Cue;

impl Builder {
    /// The finished scene, which ends at the cursor and was made from the files in `inputs`.
    pub fn finish(mut self, inputs: Vec<PathBuf>) -> Timeline {
        let timeline = Timeline { inputs, ..std::mem::take(&mut self.timeline) };
        self.seal(timeline, self.cursor)
    }

    /// The scene as far as it has been scheduled.
    pub(super) fn snapshot(&self) -> Timeline {
        self.seal(self.timeline.clone(), self.end())
    }

    fn seal(&self, mut timeline: Timeline, end: f64) -> Timeline {
        let Timeline { objects, clips, cuts, marks, cues, .. } = &mut timeline;
        for object in objects.iter_mut() {
            for index in 0..object.channels.len() {
                let first = object.first_state().get(object.channels[index].prop);
                object.channels[index].fold(f64::INFINITY, &first, clips);
            }
        }
        for clip in &mut clips.list {
            let finish = clips.runs[clip.clock.run].finish().min(end).max(clip.start);
            let bar_end = if clip.forever { finish } else { clip.end.min(finish) };
            clip.start = cuts.to_shown(clip.start);
            clip.end = cuts.to_shown(bar_end);
        }
        marks.iter_mut().for_each(|mark| mark.1 = cuts.to_shown(mark.1));
        for (run, sound, volume) in &self.sounds {
            let run = &clips.runs[*run];
            cues.extend(cuts.kept(run.start, run.finish()).map(|(from, to)| Cue {
                sound: sound.clone(),
                start: cuts.to_shown(from),
                offset: from - run.start,
                length: to - from,
                volume: *volume,
            }));
        }
        timeline.duration = timeline.cuts.to_shown(end);
        timeline.roots = roots(&timeline);
        timeline
    }
}

/// The objects with no parent that are ever on screen.
fn roots(timeline: &Timeline) -> Vec<Root> {
    let mut spans = vec![[f64::INFINITY, f64::NEG_INFINITY]; timeline.objects.len()];
    for (object, index) in timeline.objects.iter().zip(0..) {
        let Some(channel) = object.channel(Property::Presence) else { continue };
        let (last, mut unsettled) = channel.split_at(f64::MAX);
        let stays = unsettled.next().is_some() || matches!(last, Some(PropertyValue::Presence(_)));
        let span = &mut spans[timeline.ancestors(ObjectId(index)).last().unwrap_or(ObjectId(index)).index()];
        for op in channel.ops() {
            *span = [span[0].min(op.when.begin), span[1].max(if stays { f64::INFINITY } else { op.when.settle })];
        }
    }
    let roots = spans.into_iter().zip(0..).map(|([from, to], index)| Root { id: ObjectId(index), span: from..=to });
    roots.filter(|root| !root.span.is_empty()).collect()
}
