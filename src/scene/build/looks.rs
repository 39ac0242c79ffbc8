//! The animations that change how objects look: revealing, repainting, highlighting and morphing.

use std::sync::Arc;

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::bind::{Leaf, Share};
use super::{Blueprint, Builder};
use crate::scene::action::Action;
use crate::scene::animation::Highlight;
use crate::scene::channel::When;
use crate::scene::datum::{MorphStep, Morphing, PaintSlot, PropertyValue, Reveal, Shown};
use crate::scene::effects::JumpPath;
use crate::scene::form::{Form, Kind, center_and_half};
use crate::scene::property::Property;
use crate::scene::sampler::inverse;
use crate::scene::{Fault, ObjectId};
use crate::shape::Piece;
use crate::shape::morph::{MorphPlan, MorphStyle};
use crate::timing::Color;

/// Between an object and the box or line that highlights it.
const HIGHLIGHT_GAP: f64 = 0.12;
/// The opacity that `dim_others` takes away.
const DIMMING: f64 = 0.8;

/// From 0 to 1 and back, resting at 1 long enough to be seen.
fn there_and_back(p: f64) -> f64 {
    (3.0 * p.min(1.0 - p)).clamp(0.0, 1.0)
}

impl Builder {
    pub(super) fn reveal(&mut self, share: &Share, reveal: Reveal, appears: bool) -> Result<(), Fault> {
        let by = (!share.is_whole).then_some(share.target);
        let action = Action::formula(move |value, progress| match value {
            _ if appears => PropertyValue::Shown(Shown { share: progress.p, reveal, by }),
            PropertyValue::Shown(shown) if progress.p != 0.0 => {
                PropertyValue::Shown(Shown { share: shown.share * (1.0 - progress.p), reveal, by })
            }
            unchanged => unchanged,
        });
        if share.is_whole {
            self.write(share.target, Property::Shown, share.when, action)
        } else {
            self.write_through(share.target, Property::Shown, share.when, &action)
        }
    }

    /// The objects that a new paint is written to. Pieces with paints of their own become parts, to mix from those.
    fn paintable(&mut self, leaf: &Leaf, id: ObjectId) -> Result<Vec<ObjectId>, Fault> {
        for heir in self.heirs(id, Property::Fill) {
            let sampler = self.at_start(leaf);
            let has_own = |piece: &Piece| piece.fill.is_some() || piece.stroke.is_some();
            if self.object(heir).form.kind.has_glyphs()
                && sampler.geometry(heir, &sampler.state(heir)).art.pieces.iter().any(has_own)
            {
                self.parts(heir)?;
            }
        }
        Ok(self.heirs(id, Property::Fill))
    }

    /// Mixes a fill or a stroke towards `to`, by the `amount` that the progress gives.
    pub(super) fn repaint(
        &mut self,
        leaf: &Leaf,
        share: &Share,
        prop: Property,
        to: &PaintSlot,
        amount: fn(f64) -> f64,
    ) -> Result<(), Fault> {
        for heir in self.paintable(leaf, share.target)? {
            self.repaint_one(leaf, heir, share.when, prop, to.clone(), amount)?;
        }
        Ok(())
    }

    fn repaint_one(
        &mut self,
        leaf: &Leaf,
        id: ObjectId,
        when: When,
        prop: Property,
        to: PaintSlot,
        amount: fn(f64) -> f64,
    ) -> Result<(), Fault> {
        let own = self.at_start(leaf).own_paint(id, prop);
        let oklab = leaf.animation.oklab;
        let action = Action::formula(move |value, progress| {
            let amount = amount(progress.p);
            let from = match value {
                PropertyValue::PaintSlot(coat) if coat.yields && own.is_some() && amount != 0.0 => {
                    PropertyValue::PaintSlot(PaintSlot { paint: own.clone(), ..PaintSlot::default() })
                }
                other => other,
            };
            from.mix(&PropertyValue::PaintSlot(to.clone()), amount, oklab)
        });
        self.write(id, prop, when, action)
    }

    pub(super) fn highlight(
        &mut self,
        leaf: &Leaf,
        share: &Share,
        style: Highlight,
        color: Color,
    ) -> Result<(), Fault> {
        let coat = PaintSlot::solid(color);
        if style == Highlight::Color {
            for heir in self.paintable(leaf, share.target)? {
                let is_filled = matches!(
                    self.at_start(leaf).read(heir, Property::Fill),
                    PropertyValue::PaintSlot(PaintSlot { paint: Some(_), .. })
                );
                if is_filled || !matches!(self.object(heir).form.kind, Kind::Picture(_)) {
                    let prop = if is_filled { Property::Fill } else { Property::Stroke };
                    self.repaint_one(leaf, heir, share.when, prop, coat.clone(), there_and_back)?;
                }
            }
            return Ok(());
        }
        let (center, half) = center_and_half(self.at_start(leaf).bounds(share.target));
        let mut given = vec![(Property::Stroke, PropertyValue::PaintSlot(coat))];
        let form = if style == Highlight::Box {
            given.push((Property::At, PropertyValue::Vec2(center)));
            let keys = vec![
                (Property::Size, PropertyValue::Vec2((half + HIGHLIGHT_GAP) * 2.0)),
                (Property::Radius, PropertyValue::Number(HIGHLIGHT_GAP / 2.0)),
            ];
            Form { kind: Kind::Rect, keys }
        } else {
            let end = |side: f64| PropertyValue::Vec2(center + DVec2::new(side * half.x, -half.y - HIGHLIGHT_GAP));
            Form { kind: Kind::Line, keys: vec![(Property::From, end(-1.0)), (Property::To, end(1.0))] }
        };
        given.push((Property::Z, PropertyValue::Number(f64::from(f32::MAX))));
        let mark = self.create(Blueprint {
            maker: "highlight",
            site: Some(leaf.animation.stack.site),
            name: None,
            form,
            given,
            carrier: None,
        })?;
        let presence = PropertyValue::Presence(self.arrival(mark, share.when, share.when.order));
        let on_screen = move |_, progress: crate::scene::clip::Progress| {
            if there_and_back(progress.p) > 0.0 { presence.clone() } else { PropertyValue::Nothing }
        };
        self.write(mark, Property::Presence, share.when, Action::formula(on_screen))?;
        let drawn = Action::formula(|_, progress| {
            PropertyValue::Shown(Shown { share: there_and_back(progress.p), ..Shown::FULL })
        });
        self.write(mark, Property::Shown, share.when, drawn)
    }

    pub(super) fn dim_others(&mut self, leaf: &Leaf) -> Result<(), Fault> {
        let lit: FxHashSet<ObjectId> =
            leaf.shares.iter().flat_map(|share| self.heirs(share.target, Property::Presence)).collect();
        let wholes: FxHashSet<ObjectId> = lit.iter().flat_map(|&id| self.timeline.ancestors(id)).collect();
        let roots: FxHashSet<ObjectId> =
            self.staged.iter().map(|&id| self.timeline.ancestors(id).last().unwrap_or(id)).collect();
        let mut others: Vec<ObjectId> = roots.into_iter().collect();
        while let Some(other) = others.pop() {
            if lit.contains(&other) {
                continue;
            }
            if wholes.contains(&other) {
                others.extend(self.parts(other)?);
            } else {
                let action = Action::multiplying(|progress| 1.0 - DIMMING * there_and_back(progress.p));
                self.write(other, Property::Opacity, leaf.when, action)?;
            }
        }
        Ok(())
    }

    pub(super) fn morph(
        &mut self,
        leaf: &Leaf,
        share: &Share,
        to: ObjectId,
        style: Option<MorphStyle>,
        keep: bool,
        map: &[(String, String)],
    ) -> Result<(), Fault> {
        let sampler = self.at_start(leaf);
        let from = share.target;
        let source = sampler.pieces(from);
        let goal = sampler.pieces(to);
        let is_written = |pieces: &[Piece]| pieces.iter().any(|piece| piece.token.is_some());
        let style = style.unwrap_or(if is_written(&source) && is_written(&goal) {
            MorphStyle::Match
        } else {
            MorphStyle::Auto
        });
        let travel = sampler.position(to) - sampler.position(from);
        let from_scene = inverse(sampler.world(from));
        let kept = if keep { source.clone() } else { Vec::new() };
        self.spend(source.iter().chain(&goal).map(|piece| 4 * size_of_val(piece.outline.path().elements())).sum())?;
        let morphing = Arc::new(Morphing {
            plan: MorphPlan::new(source, goal, style, map),
            from_scene,
            travel,
            kept,
            oklab: leaf.animation.oklab,
        });
        // Before it moves the source looks as it did, which also lets a morph wait for its slot.
        let carry = Action::formula(move |value, progress| match progress.p {
            p if progress.done || p == 0.0 => value,
            p => PropertyValue::Morph(MorphStep(morphing.clone(), p)),
        });
        self.write(from, Property::Morph, share.when, carry)?;
        self.write(from, Property::At, share.when, Action::Add(self.to_offset(leaf, from) * travel).until_done())?;
        let usual_path = if style == MorphStyle::Match { JumpPath::Semicircle } else { JumpPath::Parabola };
        self.add_adapted_effects(leaf, share, travel, usual_path, Action::until_done)?;

        if !keep {
            self.set_when_done(leaf, share, from, Property::Presence, PropertyValue::Nothing)?;
            self.departed.insert(from);
        }
        for heir in self.heirs(to, Property::Presence) {
            self.departed.remove(&heir);
            let arrive = Action::ComeOn(self.arrival(heir, share.when, leaf.end));
            let arrive = Action::formula(
                move |value, progress| if progress.done { arrive.apply(value, progress, 0.0) } else { value },
            );
            self.write(heir, Property::Presence, When { order: leaf.end, ..share.when }, arrive)?;
        }
        self.set_when_done(leaf, share, to, Property::Shown, PropertyValue::Shown(Shown::FULL))
    }
}
