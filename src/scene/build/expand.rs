//! From an animation to the tree of its clips, each with its window in the time of its parent.
//!
//! A container has a child clip for each of its animations. A staggered animation has one for each target or part.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::{Recorder, parts};
use crate::diagnostic::Diagnostic;
use crate::scene::animation::{Animation, Content};
use crate::scene::presence::Reveal;
use crate::scene::{CallStack, Clip, ClipKey, Fault, ObjectId, Outcome};
use crate::timing::{Layer, Mute, Stagger};

/// The timing layers that are switched off.
#[derive(Clone, Debug, Default)]
pub struct Mutes {
    pub everywhere: Mute,
    pub by_clip: HashMap<ClipKey, Mute>,
}

/// A target or a part of one, with the index of that target.
#[derive(Clone, Copy)]
pub(super) struct Actor {
    pub index: usize,
    pub id: ObjectId,
}

/// A clip that has no place in time yet.
pub(super) struct ClipTree {
    pub animation: Rc<Animation>,
    pub key: ClipKey,
    pub label: String,
    pub mute: Mute,
    /// In seconds, before a container stretches it.
    pub length: f64,
    /// What this clip acts on itself.
    pub actors: Vec<Actor>,
    /// With their windows in its progress.
    pub children: Vec<([f64; 2], ClipTree)>,
    pub stagger: Option<f64>,
    pub is_stagger_child: bool,
}

/// Windows for spans of seconds, and the seconds that they take together.
pub(super) fn windows(spans: impl Iterator<Item = [f64; 2]> + Clone) -> (impl Iterator<Item = [f64; 2]>, f64) {
    let total = spans.clone().fold(0.0, |total: f64, span| total.max(span[1]));
    (spans.map(move |span| span.map(|time| if total > 0.0 { time / total } else { 0.0 })), total)
}

/// When each of several things of these lengths runs, if they are staggered or set an interval apart.
fn spread(lengths: &[f64], stagger: Option<f64>, interval: Option<f64>, mute: Mute) -> (Vec<[f64; 2]>, f64) {
    let starts = (0..lengths.len()).map(|index| index as f64 * interval.unwrap_or(0.0));
    let (apart, total) = windows(starts.zip(lengths).map(|(start, length)| [start, start + length]));
    let stagger = stagger.and_then(Stagger::new).filter(|_| lengths.len() > 1);
    let window = |(index, [from, to]): (usize, [f64; 2])| match stagger {
        _ if mute.contains(Layer::Allocation) => [0.0, to - from],
        Some(stagger) => {
            let [start, end] = stagger.slot(index, lengths.len());
            [start, if to == 1.0 { end } else { start + (end - start) * to }]
        }
        None => [from, to],
    };
    (apart.enumerate().map(window).collect(), total)
}

/// The stagger with which `count` parts are drawn: each starts a fifth of a part after the last, or sooner in a crowd.
fn drawing_stagger(count: usize) -> f64 {
    let lag = (0.2 * (count - 1) as f64).min(4.0);
    lag / (1.0 + lag)
}

/// Expands the animations of one `play`, `start` or `now`.
pub(super) struct Expander<'e> {
    pub recorder: &'e mut Recorder,
    pub mutes: &'e Mutes,
    pub played_at: &'e CallStack,
}

impl Expander<'_> {
    pub fn expand(&mut self, animation: &Rc<Animation>) -> Outcome<ClipTree> {
        let label = match (&animation.name, &animation.targets[..]) {
            (Some(name), _) => name.to_string(),
            (None, []) => animation.maker.to_owned(),
            (None, [target]) => format!("{} {}", animation.maker, self.recorder.object(*target).label()),
            (None, targets) => format!("{} {} objects", animation.maker, targets.len()),
        };
        let target = animation.targets.first().and_then(|&target| self.recorder.timeline.key_of(target));
        let key = ClipKey(self.recorder.next_key((animation.stack.identity, self.played_at.identity, target)));
        let mut tree = self.childless(animation, key, label, self.mutes.everywhere)?;
        let is_staggered = animation.stagger.is_some_and(|stagger| stagger > 0.0) || animation.interval.is_some();
        match &animation.content {
            Content::Together(children) => self.add_children(&mut tree, children, None)?,
            Content::Sequence { children, gap } => self.add_children(&mut tree, children, Some(*gap))?,
            Content::Verb(verb) => self.add_actors(&mut tree, verb.traits().reveal, is_staggered)?,
            Content::Pause | Content::Rewind(_) => {}
        }
        if is_staggered && (tree.children.len() < 2 || matches!(animation.content, Content::Sequence { .. })) {
            let key = if animation.interval.is_some() { "interval" } else { "stagger" };
            let warning =
                Diagnostic::warning(format!("`{key}` is ignored: this `{}` has nothing to stagger", animation.maker))
                    .with_hint("give it a list of targets, such as { a, b } or `g.parts`");
            self.recorder.warnings.push(Fault::from(warning).at_key(key).at_call(&animation.stack));
        }
        Ok(tree)
    }

    fn childless(&mut self, animation: &Rc<Animation>, key: ClipKey, label: String, mute: Mute) -> Outcome<ClipTree> {
        self.recorder.spend(2 * size_of::<Clip>() + size_of::<ClipTree>())?;
        Ok(ClipTree {
            animation: animation.clone(),
            key,
            label,
            mute: mute | self.mutes.by_clip.get(&key).copied().unwrap_or_default(),
            length: animation.duration.unwrap_or(0.0),
            actors: Vec::new(),
            children: Vec::new(),
            stagger: animation.stagger,
            is_stagger_child: false,
        })
    }

    /// Fills a container. With a `gap`, the children go one after another.
    fn add_children(&mut self, tree: &mut ClipTree, children: &[Rc<Animation>], gap: Option<f64>) -> Outcome<()> {
        let children = children.iter().map(|child| self.expand(child)).collect::<Outcome<Vec<_>>>()?;
        let lengths: Vec<f64> = children.iter().map(|child| child.length).collect();
        let (windows, total) = match gap {
            None => spread(&lengths, tree.stagger, tree.animation.interval, tree.mute),
            Some(gap) => {
                let (windows, total) = windows(lengths.iter().scan(0.0, move |next, length| {
                    let span = [*next, *next + length];
                    *next = span[1] + gap;
                    Some(span)
                }));
                (windows.collect(), total)
            }
        };
        tree.length = tree.animation.duration.unwrap_or(total);
        tree.children = windows.into_iter().zip(children).collect();
        Ok(())
    }

    /// Gives a verb's clip its targets. If their clocks differ, each target or part gets a clip of its own.
    fn add_actors(&mut self, tree: &mut ClipTree, reveal: Option<Reveal>, is_staggered: bool) -> Outcome<()> {
        let actors: Vec<Actor> =
            tree.animation.targets.iter().enumerate().map(|(index, &id)| Actor { index, id }).collect();
        let draws_by_part = reveal == Some(Reveal::Draw) && tree.stagger.is_none() && !is_staggered;
        match actors[..] {
            [whole] if reveal.is_some() && (is_staggered || draws_by_part) && self.has_parts(whole) => {
                self.stagger_parts(tree, whole, draws_by_part)
            }
            [_, _, ..] if is_staggered || (draws_by_part && actors.iter().any(|&actor| self.has_parts(actor))) => {
                self.stagger(tree, actors, draws_by_part)
            }
            _ => {
                tree.actors = actors;
                Ok(())
            }
        }
    }

    fn has_parts(&self, actor: Actor) -> bool {
        parts::count(self.recorder, actor.id) > 1
    }

    fn stagger_parts(&mut self, tree: &mut ClipTree, whole: Actor, draws_by_part: bool) -> Outcome<()> {
        let parts = parts::all(self.recorder, whole.id)?;
        tree.actors = vec![whole];
        if draws_by_part {
            tree.stagger = Some(drawing_stagger(parts.len()));
        }
        self.stagger(tree, parts.into_iter().map(|id| Actor { id, ..whole }).collect(), draws_by_part)
    }

    fn stagger(&mut self, tree: &mut ClipTree, actors: Vec<Actor>, draws_by_part: bool) -> Outcome<()> {
        let (windows, total) =
            spread(&vec![tree.length; actors.len()], tree.stagger, tree.animation.interval, tree.mute);
        tree.length = total;
        for (index, (window, actor)) in windows.into_iter().zip(actors).enumerate() {
            let key = ClipKey(FxBuildHasher.hash_one((tree.key, index)));
            let label = format!("{} {}", self.recorder.object(actor.id).label(), index + 1);
            let child = self.childless(&tree.animation, key, label, tree.mute)?;
            let mut child = ClipTree { actors: vec![actor], stagger: None, is_stagger_child: true, ..child };
            if draws_by_part && self.has_parts(actor) {
                self.stagger_parts(&mut child, actor, true)?;
            }
            tree.children.push((window, child));
        }
        Ok(())
    }
}
