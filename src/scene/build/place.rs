//! Gives a tree of clips its times, and lists the clips that act on objects.
//!
//! A clip has these times, on the script's clock. Take the second child of `sequence{ a, b }`, played at 10 s, where
//! each takes a second and `b` has `slot = {0.5, 1}`:
//!
//! | Time | Is | For `b` |
//! |---|---|---|
//! | The bar | Its window in its container | 11 to 12 |
//! | The span | The part of the bar that its slot leaves | 11.5 to 12 |
//! | `opens` | The start of the span, which orders its operations | 11.5 |
//! | `begins` | Before this it does nothing. From here to `opens` it waits at progress 0 | 11 |
//! | `settles` | From here on it does not change | 12 |
//!
//! Under a container that is eased, reversed or repeated, a child may move at any time of that container. So it takes
//! `begins` and `settles` from that container.

use std::sync::Arc;

use super::Recorder;
use super::binder::{LeafClip, Target};
use super::expand::ClipTree;
use crate::scene::animation::{Content, Verb};
use crate::scene::channel::When;
use crate::scene::clip::{ClipId, Clock};
use crate::scene::time::{TICK, snap};
use crate::scene::{Clip, RunId};
use crate::timing::{ColorSpace, Layer, Mix, Timing};

/// Times are rounded to the grid, so `begins` and `settles` keep this margin.
const MARGIN: f64 = 2.0 * TICK;

/// What a clip takes from its containers.
#[derive(Clone)]
pub(super) struct Container {
    run: RunId,
    is_instant: bool,
    /// The index of the container's clip; `None` for a run.
    clip: Option<usize>,
    depth: usize,
    /// The times between which its progress goes from 0 to 1, if it runs straight.
    span: [f64; 2],
    begins: f64,
    /// When its targets come on screen.
    enters: f64,
    /// When the outermost container that does not run straight settles.
    nonlinear_until: Option<f64>,
    is_sequence: bool,
    /// Whether it, or any container around it, is a sequence.
    is_in_sequence: bool,
    /// For a stagger, the layers of its children.
    child_timing: Option<Arc<Timing>>,
    color_space: ColorSpace,
}

impl Container {
    /// What the animations of a run are in.
    pub fn of_run(recorder: &Recorder, id: RunId, is_instant: bool) -> Self {
        let run = recorder.run(id);
        Self {
            run: id,
            is_instant,
            clip: None,
            depth: 0,
            span: [run.start, run.end],
            begins: run.start,
            enters: run.start,
            nonlinear_until: run.forever.then_some(f64::INFINITY),
            is_sequence: false,
            is_in_sequence: false,
            child_timing: None,
            color_space: ColorSpace::default(),
        }
    }
}

fn within([from, to]: [f64; 2], window: [f64; 2]) -> [f64; 2] {
    window.map(|fraction| from.mix(&to, fraction))
}

/// Adds a tree's clips to the timeline, and to `leaves` those that are no containers.
pub(super) fn place(
    recorder: &mut Recorder,
    mut tree: ClipTree,
    window: [f64; 2],
    outer: &Container,
    leaves: &mut Vec<LeafClip>,
) {
    let animation = tree.animation.clone();
    let is_container = animation.content.children().is_some();
    let is_staggered = !is_container && !tree.children.is_empty();
    let timing = outer.child_timing.clone().unwrap_or_else(|| animation.timing.clone());
    let bar = within(outer.span, window);
    let span = if tree.mute.contains(Layer::Allocation) { bar } else { within(bar, timing.slot) };

    let follows_another = outer.is_sequence && window[0] > 0.0;
    let begins_late = follows_another && outer.nonlinear_until.is_none();
    let index = recorder.timeline.clips.list.len();
    let when = When {
        opens: snap(span[0]),
        begins: if begins_late { outer.begins.max(snap(bar[0]) - MARGIN) } else { outer.begins },
        settles: outer.nonlinear_until.unwrap_or((snap(span[1]) + MARGIN).min(recorder.run(outer.run).end)),
        script_order: recorder.next_script_order(),
        clip: Some(ClipId(index as u32)),
    };
    let inner = Container {
        clip: Some(index),
        depth: outer.depth + 1,
        span,
        begins: when.begins,
        enters: if follows_another { snap(bar[0]) } else { outer.enters },
        nonlinear_until: outer.nonlinear_until.or((!is_staggered && !timing.is_straight()).then_some(when.settles)),
        is_sequence: matches!(animation.content, Content::Sequence { .. }),
        is_in_sequence: outer.is_in_sequence || outer.is_sequence,
        child_timing: is_staggered.then(|| Arc::new(Timing { slot: [0.0, 1.0], ..(*timing).clone() })),
        color_space: animation.color_space.unwrap_or(outer.color_space),
        ..*outer
    };
    let clock = Clock { run: outer.run, window, is_inactive_before_window: outer.is_sequence, is_staggered };
    recorder.timeline.clips.list.push(describe(&mut tree, outer, bar, timing, clock));

    let targets = tree.actors.iter().map(|actor| Target {
        id: actor.id,
        index: actor.index,
        when,
        enters: inner.enters,
        is_in_sequence: inner.is_in_sequence,
        has_staggered_parts: is_staggered,
    });
    let is_joint = animation.content.verb().is_some_and(|verb| verb.traits().is_joint);
    match leaves.last_mut() {
        Some(parent) if tree.is_stagger_child && is_joint => parent.targets.extend(targets),
        _ if is_container => {}
        _ => leaves.push(LeafClip {
            targets: targets.collect(),
            animation,
            run: outer.run,
            mute: tree.mute,
            color_space: inner.color_space,
            when,
            end: snap(span[1]),
            touched: Vec::new(),
            revision_seen: 0,
        }),
    }
    for (window, child) in tree.children {
        place(recorder, child, window, &inner, leaves);
    }
}

/// The clip at the top of a tree, as the timeline lists it.
fn describe(tree: &mut ClipTree, outer: &Container, bar: [f64; 2], timing: Arc<Timing>, clock: Clock) -> Clip {
    let animation = &tree.animation;
    let is_from_script = !tree.is_stagger_child;
    Clip {
        key: tree.key,
        label: std::mem::take(&mut tree.label),
        name: animation.name.clone().filter(|_| is_from_script),
        site: animation.stack.site,
        callers: animation.stack.callers.clone(),
        maker: animation.maker,
        copy_of: animation.copy_of.clone(),
        is_instant: outer.is_instant,
        parent: outer.clip,
        depth: outer.depth,
        start: snap(bar[0]),
        end: snap(bar[1]),
        duration: animation.duration.unwrap_or(tree.length),
        timing,
        mute: tree.mute,
        stagger: tree.stagger,
        interval: animation.interval.filter(|_| is_from_script),
        is_container: animation.content.children().is_some(),
        is_stagger_child: tree.is_stagger_child,
        forever: animation.forever && is_from_script,
        effects: animation.effects.as_ref().map(|effects| effects.numbers()),
        tracks: animation.content.verb().filter(|_| is_from_script).map(Verb::tracks).unwrap_or_default(),
        targets: if is_from_script {
            animation.targets.clone()
        } else {
            tree.actors.iter().map(|actor| actor.id).collect()
        },
        clock,
    }
}
