//! The selected clip as the inspector shows it.

use super::editor::CallEditor;
use super::{View, layers};
use crate::scene::Clip;
use crate::studio::scene::{containers, moving_span};
use crate::studio::timeline::bar;
use crate::timing::{Layer, Mute, Timing, Trace};

/// A written clip, with its newest layers and its numbers at the playhead.
pub struct SelectedClip<'a> {
    pub view: &'a View<'a>,
    pub index: usize,
    pub clip: &'a Clip,
    /// The clip whose clock goes through the layers after allocation: this one, or one of its shares.
    pub mover: usize,
    /// With the edits that the loaded scene does not have yet.
    pub timing: Timing,
    /// The layers that are off for it, by either switch.
    pub mute: Mute,
    /// Of the written clip.
    pub own_trace: Trace,
    /// Of the mover.
    pub trace: Trace,
}

impl<'a> SelectedClip<'a> {
    /// `editor` is that of the `selected` clip's call. A clip with shares is followed in its first.
    pub fn new(view: &'a View<'a>, selected: usize, editor: &CallEditor) -> Self {
        let clips = view.timeline.clips();
        let index = view.timeline.written_clip(selected);
        let clip = &clips[index];
        let is_first_share = |next: &usize| clips[*next].is_stagger_child && clips[*next].parent == Some(next - 1);
        let mover = (selected + 1..clips.len()).take_while(is_first_share).last().unwrap_or(selected);
        let timing = layers::newest(editor, &clip.timing);
        let mute = view.mute | view.clip_mutes.get(&clip.key).copied().unwrap_or_default();
        let own_trace = timing.trace(view.timeline.trace(index, view.time).clock, mute);
        let selected_clip = Self { view, index, clip, mover, timing, mute, own_trace, trace: own_trace };
        Self { trace: selected_clip.trace_at(view.time), ..selected_clip }
    }

    /// The scene time at which its tracks are at `key`, if it runs straight.
    pub fn time_of_key(&self, key: f64) -> f64 {
        let [from, to] = bar::slot(self.clip);
        bar::time_of_key(self.clip, key.min(self.clip.last_key())).max(from).min(to)
    }

    /// The seconds in which it moves.
    pub fn span(&self) -> [f64; 2] {
        moving_span(self.view.timeline.clips(), self.index)
    }

    /// Whether the playhead is where an edit of it would show.
    pub fn is_at_playhead(&self) -> bool {
        let [start, end] = self.span();
        let outermost = &self.view.timeline.clips()[self.containers().last().unwrap_or(self.index)];
        start <= self.view.time && (self.view.time <= end || outermost.forever)
    }

    /// The indices of the clips that it is in, innermost first.
    pub fn containers(&self) -> impl Iterator<Item = usize> {
        containers(self.view.timeline.clips(), self.index)
    }

    /// The mover's numbers at `time`.
    pub fn trace_at(&self, time: f64) -> Trace {
        // A share's clock has been through the slot already.
        let mute = if self.mover == self.index { self.mute } else { self.mute.with(Layer::Allocation) };
        self.timing.trace(self.view.timeline.trace(self.mover, time).clock, mute)
    }
}
