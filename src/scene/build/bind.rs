//! Turns an animation, measured at its start, into operations on properties.

use std::rc::Rc;

use glam::DVec2;

use super::Builder;
use crate::diagnostic::Diagnostic;
use crate::scene::action::{Action, factor_at};
use crate::scene::animation::{Animation, Spot, Verb};
use crate::scene::channel::When;
use crate::scene::datum::PropertyValue;
use crate::scene::effects::JumpPath;
use crate::scene::form::Kind;
use crate::scene::property::Property;
use crate::scene::sampler::Placing;

use crate::scene::{Fault, ObjectId, Sampler};
use crate::timing::{Color, Mute};

/// One object's share of an animation.
#[derive(Clone, Copy)]
pub(super) struct Share {
    /// Of the target that it is, or is a part of.
    pub index: usize,
    pub target: ObjectId,
    pub when: When,
    /// When it begins, if its containers run straight.
    pub since: f64,
    /// Whether it is in a sequence, so that it may not have begun.
    pub gated: bool,
    /// Whether its parts have shares of their own.
    pub is_whole: bool,
}

/// The shares that are measured together.
pub(super) struct Leaf {
    pub animation: Rc<Animation>,
    pub run: usize,
    pub mute: Mute,
    pub when: When,
    /// Where its slot closes.
    pub end: f64,
    pub shares: Vec<Share>,
    pub touched: Vec<ObjectId>,
    /// The count of writes when it was measured.
    pub writes_seen: u64,
}

impl Builder {
    /// Reads the scene at a leaf's start.
    pub(super) fn at_start(&self, leaf: &Leaf) -> Sampler<'_> {
        Sampler::new(&self.timeline, leaf.when.order, Some(leaf.run))
    }

    pub(super) fn placing(&self, leaf: &Leaf, id: ObjectId) -> Placing {
        let sampler = self.at_start(leaf);
        sampler.placing(id, &sampler.state(id))
    }

    /// Puts a leaf's targets on screen and binds it.
    pub(super) fn bind_first(&mut self, leaf: &mut Leaf, is_now: bool) -> Result<(), Fault> {
        for share in &leaf.shares {
            if (is_now || self.stencils.contains(&share.target)) && !leaf.animation.verb.introduces() {
                continue;
            }
            if self.departed.remove(&share.target) && !self.at_start(leaf).is_visible(share.target) {
                let message = format!(
                    "`{}` left the screen when it morphed, and this brings it back",
                    self.object(share.target).label()
                );
                self.warn(
                    Diagnostic::warning(message)
                        .with_hint("animate the object that it became, or morph with `keep = true`"),
                )
                .site = Some(leaf.animation.stack.site);
            }
            // It comes on when it begins, wherever its slot opens. What has begun for good needs no clock, and
            // spares later animations their own operation.
            let since = share.since;
            let is_certain = !share.gated && since <= self.cursor;
            let when =
                if is_certain { When::instant(since, share.when.written) } else { When { order: since, ..share.when } };
            let heirs = if share.is_whole { vec![share.target] } else { self.heirs(share.target, Property::Presence) };
            heirs.into_iter().try_for_each(|heir| self.come_on(heir, when))?;
        }
        self.bind(leaf)
    }

    /// Binds a leaf afresh if the scene has changed since it was scheduled.
    pub(super) fn measure_again(&mut self, mut leaf: Leaf) -> Result<(), Fault> {
        if leaf.writes_seen == self.writes || self.timeline.clips.runs[leaf.run].stopped.is_some() {
            return Ok(());
        }
        let own = leaf.when.written..=leaf.shares.last().map_or(leaf.when.written, |share| share.when.written);
        self.revise(&leaf.touched, [leaf.when.order, leaf.end], |op| {
            let is_own =
                op.when.clip.is_some() && own.contains(&op.when.written) && !matches!(op.action, Action::ComeOn(_));
            if is_own {
                op.action = Action::Nothing;
            }
            is_own
        });
        for share in &mut leaf.shares {
            share.when.settle = share.when.settle.max(self.reaches[leaf.run].rewound_until);
        }
        leaf.when.settle = leaf.when.settle.max(self.reaches[leaf.run].rewound_until);
        self.bind(&mut leaf)
    }

    fn bind(&mut self, leaf: &mut Leaf) -> Result<(), Fault> {
        let bound = match &leaf.animation.verb {
            Verb::Rewind(run) => self.rewind(leaf, *run),
            _ if leaf.shares.is_empty() => Ok(()),
            Verb::Layout { to, side, across_first, gap, columns } => {
                self.layout(leaf, *to, *side, *across_first, *gap, *columns)
            }
            Verb::Flock { .. } | Verb::Physics { .. } => self.simulate(leaf),
            verb if verb.is_joint() => self.dim_others(leaf),
            _ => leaf.shares.iter().try_for_each(|share| self.bind_share(leaf, share)),
        };
        leaf.touched = std::mem::take(&mut self.touched);
        self.reaches[leaf.run].objects.extend(&leaf.touched);
        bound.map_err(|fault| fault.at_site(leaf.animation.stack.site))
    }

    fn bind_share(&mut self, leaf: &Leaf, share: &Share) -> Result<(), Fault> {
        let index = share.index;
        match &leaf.animation.verb {
            Verb::Shift(by) => self.travel(leaf, share, by.of(index)),
            Verb::Rotate { by, around } => self.rotate(leaf, share, by.of(index), *around),
            Verb::Scale { by, around } => self.scale(leaf, share, by.of(index), *around),
            Verb::Move(to) => {
                let sampler = self.at_start(leaf);
                let to = sampler.point_of(to.of(index));
                let travel = to - sampler.position(share.target);
                self.tween(leaf, share, Property::At, PropertyValue::Vec2(to))?;
                self.add_effects(leaf, share, travel)
            }
            Verb::Tween(goals) => {
                goals[index].iter().try_for_each(|(prop, to)| self.tween(leaf, share, *prop, to.clone()))
            }
            Verb::Stack { to, side, gap } => self.stack(leaf, share, to.of(index), *side, *gap),
            Verb::Align { to, edge } => self.align(leaf, share, to.of(index), *edge),
            Verb::MoveIn(side) => self.move_in(leaf, share, side.of(index)),
            Verb::MoveOut(side) => self.move_out(leaf, share, side.of(index)),
            Verb::Along { path, turn } => self.along(leaf, share, *path, *turn),
            Verb::Fit { objects, x, y, margin } => self.fit(leaf, objects, [*x, *y], *margin),
            Verb::Appear(reveal) => self.reveal(share, *reveal, true),
            Verb::Disappear(reveal) => self.reveal(share, *reveal, false),
            Verb::Highlight { style, color } => self.highlight(leaf, share, *style, *color),
            Verb::Morph { to, style, keep, map } => self.morph(leaf, share, to.of(index), *style, *keep, map),
            Verb::Keys { bindings, seconds } => (bindings.iter().filter(|binding| binding.object == share.target))
                .try_for_each(|binding| self.play_track(leaf, share, binding, *seconds)),
            Verb::Flick { velocity, friction } => self.flick(leaf, share, velocity.of(index), *friction),
            Verb::Orbit { around, by, radius } => self.orbit(leaf, share, *around, by.of(index), *radius),
            Verb::Drop { velocity, gravity, bounce, drag, floor } => {
                self.fall(leaf, share, velocity.of(index), [*gravity, *bounce, *drag], *floor)
            }
            Verb::Together(_) | Verb::Sequence { .. } | Verb::Pause | Verb::Rewind(_) => Ok(()),
            Verb::Layout { .. } | Verb::Flock { .. } | Verb::Physics { .. } => Ok(()),
        }
    }

    /// Moves it by a scene vector, with its effects.
    pub(super) fn travel(&mut self, leaf: &Leaf, share: &Share, by: DVec2) -> Result<(), Fault> {
        let (prop, offset) = match self.object(share.target).form.kind {
            Kind::Rider(plot) => (Property::X, DVec2::splat(self.at_start(leaf).to_plot(plot).transform_vector2(by).x)),
            _ => (Property::At, self.to_offset(leaf, share.target) * by),
        };
        self.write(share.target, prop, share.when, Action::Add(offset))?;
        self.add_effects(leaf, share, by)
    }

    /// Turns scene vectors into changes of an object's `at`.
    pub(super) fn to_offset(&self, leaf: &Leaf, id: ObjectId) -> glam::DMat2 {
        crate::scene::sampler::inverse(self.at_start(leaf).space(id)).matrix2
    }

    pub(super) fn add_effects(&mut self, leaf: &Leaf, share: &Share, travel: DVec2) -> Result<(), Fault> {
        self.add_adapted_effects(leaf, share, travel, JumpPath::Parabola, |action| action)
    }

    pub(super) fn add_adapted_effects(
        &mut self,
        leaf: &Leaf,
        share: &Share,
        travel: DVec2,
        usual_path: JumpPath,
        adapt: fn(Action) -> Action,
    ) -> Result<(), Fault> {
        let effects = leaf.animation.effects.iter().filter(|_| !leaf.mute.contains(crate::timing::Layer::Effects));
        for (effects, (_, effect, amount)) in
            effects.flat_map(|effects| effects.amounts.iter().map(move |amount| (effects, amount)))
        {
            let to_offset = self.to_offset(leaf, share.target);
            let (prop, action) =
                effect.action(amount.of(share.index), effects.path.unwrap_or(usual_path), travel, to_offset);
            self.write(share.target, prop, share.when, adapt(action))?;
        }
        Ok(())
    }

    fn rotate(&mut self, leaf: &Leaf, share: &Share, by: f64, around: Option<Spot>) -> Result<(), Fault> {
        // In a mirrored group, a turn of its own goes the other way on screen.
        let by = by * self.to_offset(leaf, share.target).determinant().signum();
        self.write(share.target, Property::Rotation, share.when, Action::Add(DVec2::splat(by)))?;
        self.move_around(leaf, share, around, move |arm, p| DVec2::from_angle(by * p).rotate(arm))
    }

    fn scale(&mut self, leaf: &Leaf, share: &Share, by: DVec2, around: Option<Spot>) -> Result<(), Fault> {
        let (prop, by) =
            if share.target == ObjectId::CAMERA { (Property::Zoom, DVec2::splat(by.x)) } else { (Property::Scale, by) };
        self.write(share.target, prop, share.when, Action::Multiply(by))?;
        self.move_around(leaf, share, around, move |arm, p| arm * factor_at(by, p))
    }

    /// Changes the arm from `around` to its anchor.
    fn move_around(
        &mut self,
        leaf: &Leaf,
        share: &Share,
        around: Option<Spot>,
        change: impl Fn(DVec2, f64) -> DVec2 + Send + Sync + 'static,
    ) -> Result<(), Fault> {
        let Some(around) = around else { return Ok(()) };
        let center = self.placing(leaf, share.target).to_at(self.at_start(leaf).point_of(around));
        let action = Action::formula(move |at, progress| match progress.p {
            0.0 => at,
            p => PropertyValue::Vec2(center + change(at.pair() - center, p)),
        });
        self.write(share.target, Property::At, share.when, action)
    }

    fn tween(&mut self, leaf: &Leaf, share: &Share, prop: Property, to: PropertyValue) -> Result<(), Fault> {
        self.check_own(share.target, prop, &to).map_err(|fault| fault.at_key(prop.name()))?;
        let oklab = leaf.animation.oklab;
        let form = self.form(share.target);
        if let Some(axis) = form.axis(prop) {
            let placing = self.placing(leaf, share.target);
            let action = Action::formula(move |at, progress| {
                at.mix(&placing.with_scene_at(at.pair(), &to, Some(axis)), progress.p, false)
            });
            return self.write(share.target, Property::At, share.when, action);
        }
        match self.stored(&self.at_start(leaf), share.target, prop, to) {
            (prop, PropertyValue::PaintSlot(to)) => self.repaint(leaf, share, prop, &to, |p| p),
            (Property::Value, PropertyValue::Text(name))
                if matches!(self.at_start(leaf).value(share.target, prop), PropertyValue::Color(_)) =>
            {
                let to =
                    PropertyValue::Color(Color::parse(&name).map_err(|error| Fault::from(error).at_key(prop.name()))?);
                self.write(share.target, prop, share.when, Action::Mix { to, oklab })
            }
            (prop, to) => self.write_through(share.target, prop, share.when, &Action::Mix { to, oklab }),
        }
    }
}

impl Sampler<'_> {
    pub(super) fn point_of(&self, spot: Spot) -> DVec2 {
        match spot {
            Spot::Point(point) => point,
            Spot::Object(id) => self.position(id),
            Spot::Screen => self.position(ObjectId::CAMERA),
        }
    }
}
