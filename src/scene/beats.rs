//! The `play`s and `wait`s of a scene and of its parts, as the viewer meets them.

use rustc_hash::FxHashSet;

use super::action::Action;
use super::property::Property;
use super::{Site, Timeline};
use crate::diagnostic::Place;

/// Seconds before a beat's end, at which what the script does next has not happened yet.
const JUST_BEFORE: f64 = 1e-6;

/// A call that moved the cursor. Its times are on the viewer's clock.
pub(crate) struct Beat<'t> {
    pub start: f64,
    pub end: f64,
    /// Whether it is a `play`, and not a wait.
    pub is_play: bool,
    /// Whether something is taken away at its very end, as by `clear` or a cut to another part.
    is_cut_off: bool,
    /// The scene or the part whose script has the call.
    scene: &'t Timeline,
    site: Site,
}

impl Beat<'_> {
    /// The time that shows how it leaves the picture.
    pub fn closing_time(&self) -> f64 {
        if self.is_cut_off || !self.is_play { self.end - JUST_BEFORE } else { self.end }
    }

    /// The same for all beats of one call, as in a loop.
    pub fn call(&self) -> (*const Timeline, Site) {
        (self.scene, self.site)
    }

    pub fn place(&self) -> Option<Place> {
        self.scene.place_of(self.site)
    }
}

impl Timeline {
    /// Its beats that take time, and those of its parts where they run at their own speed, in the order of their ends.
    /// Of those that end together, a part's comes first.
    pub(crate) fn beats(&self) -> Vec<Beat<'_>> {
        let mut beats = Vec::new();
        for &pass in &self.passes {
            let inner = self.embedded(pass.embed).expect("only an embed has a pass").timeline.beats();
            for ([from, to], shift) in self.shown_of(pass) {
                let shown = inner.iter().filter(|beat| from < beat.end && beat.end < to + JUST_BEFORE);
                beats.extend(shown.map(|beat| Beat {
                    start: beat.start.max(from) + shift,
                    end: beat.end + shift,
                    is_cut_off: beat.is_cut_off || beat.end > to - JUST_BEFORE,
                    ..*beat
                }));
            }
        }
        let removals = self.removals();
        let steps = self.steps.iter().filter(|step| step.moves_the_cursor() && step.cursor < step.end);
        beats.extend(steps.map(|step| Beat {
            start: step.cursor,
            end: step.end,
            is_play: !step.is_wait(),
            is_cut_off: removals.contains(&step.script_end.to_bits())
                || self.cuts.to_script_time(step.end) > step.script_end + JUST_BEFORE,
            scene: self,
            site: step.stack.site,
        }));
        beats.sort_by_key(|beat| (beat.end / JUST_BEFORE).round() as u64);
        beats
    }

    /// The bits of each time, on the script's clock, at which `remove` or `clear` takes something away.
    fn removals(&self) -> FxHashSet<u64> {
        let operations = self.objects.iter().flat_map(|object| object.operations(Property::Presence));
        let times = operations.filter_map(|operation| match operation.action {
            Action::Leave(departure) if departure.cause.run.is_none() => Some(departure.time.to_bits()),
            _ => None,
        });
        times.collect()
    }
}
