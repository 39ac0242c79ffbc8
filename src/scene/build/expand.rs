//! From an animation to the tree of its clips: who gets which share of the time.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::Builder;
use crate::diagnostic::Diagnostic;
use crate::scene::animation::{Animation, Verb};
use crate::scene::datum::Reveal;
use crate::scene::{CallStack, Clip, ClipKey, Fault, ObjectId};
use crate::timing::{Layer, Mute, Stagger};

pub(super) struct Tree {
    pub animation: Rc<Animation>,
    pub key: ClipKey,
    pub label: String,
    pub mute: Mute,
    /// In seconds, before a container stretches it.
    pub length: f64,
    /// What this clip acts on itself, each with the index of the target that it is or is a part of.
    pub targets: Vec<(usize, ObjectId)>,
    /// With their windows in its progress.
    pub children: Vec<([f64; 2], Tree)>,
    pub stagger: Option<f64>,
    pub is_share: bool,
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

impl Builder {
    pub(super) fn expand(&mut self, animation: &Rc<Animation>, played_at: &CallStack) -> Result<Tree, Fault> {
        let label = match (&animation.name, &animation.targets[..]) {
            (Some(name), _) => name.to_string(),
            (None, []) => animation.maker.to_owned(),
            (None, [target]) => format!("{} {}", animation.maker, self.object(*target).label()),
            (None, targets) => format!("{} {} objects", animation.maker, targets.len()),
        };
        let target = animation.targets.first().and_then(|&target| self.timeline.key_of(target));
        let key = ClipKey(self.next_key((animation.stack.identity, played_at.identity, target)));
        let mut tree = self.sprout(animation, key, label, self.mute)?;
        let is_spread = animation.stagger.is_some_and(|stagger| stagger > 0.0) || animation.interval.is_some();
        match &animation.verb {
            Verb::Together(children) => self.contain(&mut tree, children, None, played_at)?,
            Verb::Sequence { children, gap } => self.contain(&mut tree, children, Some(*gap), played_at)?,
            _ => self.share_out(&mut tree, is_spread)?,
        }
        if is_spread && (tree.children.len() < 2 || matches!(animation.verb, Verb::Sequence { .. })) {
            let key = if animation.interval.is_some() { "interval" } else { "stagger" };
            let warning =
                Diagnostic::warning(format!("`{key}` is ignored: this `{}` has nothing to stagger", animation.maker));
            let warning = self.warn(warning.with_hint("give it a list of targets, such as { a, b } or `g.parts`"));
            warning.site = Some(animation.stack.site);
            warning.key = Some(key.into());
        }
        Ok(tree)
    }

    fn sprout(&mut self, animation: &Rc<Animation>, key: ClipKey, label: String, mute: Mute) -> Result<Tree, Fault> {
        self.spend(2 * size_of::<Clip>() + size_of::<Tree>())?;
        Ok(Tree {
            animation: animation.clone(),
            key,
            label,
            mute: mute | self.clip_mutes.get(&key).copied().unwrap_or_default(),
            length: animation.duration.unwrap_or(0.0),
            targets: Vec::new(),
            children: Vec::new(),
            stagger: animation.stagger,
            is_share: false,
        })
    }

    /// With a `gap`, the children go one after another.
    fn contain(
        &mut self,
        tree: &mut Tree,
        children: &[Rc<Animation>],
        gap: Option<f64>,
        played_at: &CallStack,
    ) -> Result<(), Fault> {
        let children = children.iter().map(|child| self.expand(child, played_at)).collect::<Result<Vec<_>, _>>()?;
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

    /// Gives each target or part a clip of its own, if their clocks differ.
    fn share_out(&mut self, tree: &mut Tree, is_spread: bool) -> Result<(), Fault> {
        let animation = tree.animation.clone();
        let targets: Vec<(usize, ObjectId)> = animation.targets.iter().copied().enumerate().collect();
        let draws_by_part = matches!(animation.verb, Verb::Appear(Reveal::Draw) | Verb::Disappear(Reveal::Draw))
            && animation.stagger.is_none()
            && !is_spread;
        let reveals = matches!(animation.verb, Verb::Appear(_) | Verb::Disappear(_));
        let has_parts = |target: &(usize, ObjectId)| self.part_count(target.1) > 1;
        match targets[..] {
            [whole] if reveals && (is_spread || draws_by_part) && has_parts(&whole) => {
                self.share_parts(tree, whole, draws_by_part)
            }
            [_, _, ..] if is_spread || (draws_by_part && targets.iter().any(has_parts)) => {
                self.share(tree, targets, draws_by_part)
            }
            _ => {
                tree.targets = targets;
                Ok(())
            }
        }
    }

    fn share_parts(&mut self, tree: &mut Tree, whole: (usize, ObjectId), by_default: bool) -> Result<(), Fault> {
        let parts = self.parts(whole.1)?;
        tree.targets = vec![whole];
        if by_default {
            tree.stagger = Some(drawing_stagger(parts.len()));
        }
        self.share(tree, parts.into_iter().map(|part| (whole.0, part)).collect(), by_default)
    }

    fn share(&mut self, tree: &mut Tree, targets: Vec<(usize, ObjectId)>, draws_by_part: bool) -> Result<(), Fault> {
        let (windows, total) =
            spread(&vec![tree.length; targets.len()], tree.stagger, tree.animation.interval, tree.mute);
        tree.length = total;
        for (index, (window, target)) in windows.into_iter().zip(targets).enumerate() {
            let key = ClipKey(FxBuildHasher.hash_one((tree.key, index)));
            let label = format!("{} {}", self.object(target.1).label(), index + 1);
            let share = self.sprout(&tree.animation, key, label, tree.mute)?;
            let mut share = Tree { targets: vec![target], stagger: None, is_share: true, ..share };
            if draws_by_part && self.part_count(target.1) > 1 {
                self.share_parts(&mut share, target, true)?;
            }
            tree.children.push((window, share));
        }
        Ok(())
    }
}
