//! The animations that place objects by others, and the camera by objects.

use glam::{DAffine2, DVec2};
use kurbo::BezPath;

use super::Builder;
use super::bind::{Leaf, Share};
use crate::scene::action::Action;
use crate::scene::animation::Spot;
use crate::scene::channel::When;
use crate::scene::datum::{PropertyValue, Shown};
use crate::scene::form::center_and_half;
use crate::scene::property::Property;
use crate::scene::{Fault, ObjectId, Sampler};
use crate::shape::{Measure, to_affine};
use crate::timing::Mix;

/// How far past the view's edge an object goes, so that its stroke is out of sight too.
const OFFSTAGE_MARGIN: f64 = 0.15;

impl Sampler<'_> {
    /// The centre of a spot, and half its size.
    fn box_of(&self, spot: Spot) -> (DVec2, DVec2) {
        match spot {
            Spot::Point(point) => (point, DVec2::ZERO),
            Spot::Object(id) => center_and_half(self.bounds(id)),
            Spot::Screen => center_and_half(self.view()),
        }
    }

    /// The shift that takes a box just beyond a side of the view.
    fn way_out(&self, (center, half): (DVec2, DVec2), side: DVec2) -> DVec2 {
        let (middle, reach) = self.box_of(Spot::Screen);
        side * ((middle - center) * side + reach + half + OFFSTAGE_MARGIN).max(DVec2::ZERO)
    }
}

impl Builder {
    pub(super) fn stack(&mut self, leaf: &Leaf, share: &Share, to: Spot, side: DVec2, gap: f64) -> Result<(), Fault> {
        let sampler = self.at_start(leaf);
        let (own, own_half) = sampler.box_of(Spot::Object(share.target));
        let (center, half) = sampler.box_of(to);
        let clearance = (own_half + gap) * if to == Spot::Screen { -1.0 } else { 1.0 };
        self.travel(leaf, share, center + side * (half + clearance) - own)
    }

    pub(super) fn align(&mut self, leaf: &Leaf, share: &Share, to: Spot, edge: DVec2) -> Result<(), Fault> {
        let sampler = self.at_start(leaf);
        let (own, own_half) = sampler.box_of(Spot::Object(share.target));
        let (center, half) = sampler.box_of(to);
        let axes = if edge == DVec2::ZERO { DVec2::ONE } else { edge.abs() };
        self.travel(leaf, share, (center + edge * (half - own_half) - own) * axes)
    }

    pub(super) fn layout(
        &mut self,
        leaf: &Leaf,
        to: Option<Spot>,
        side: DVec2,
        across_first: bool,
        gap: DVec2,
        columns: Option<usize>,
    ) -> Result<(), Fault> {
        let sampler = self.at_start(leaf);
        let boxes: Vec<_> = leaf.shares.iter().map(|share| sampler.box_of(Spot::Object(share.target))).collect();
        let beside =
            |(center, half): (DVec2, DVec2), own_half: DVec2, side: DVec2| center + side * (half + own_half + gap);
        let cell = boxes.iter().fold(DVec2::ZERO, |cell, (_, half)| cell.max(*half * 2.0)) + gap;
        let first_way = if columns.is_none() {
            side
        } else if across_first {
            side * DVec2::X
        } else {
            side * DVec2::Y
        };
        let first = match to {
            None => boxes[0].0,
            Some(Spot::Object(other)) => beside(sampler.box_of(Spot::Object(other)), boxes[0].1, first_way),
            Some(spot) => sampler.point_of(spot),
        };
        let mut last = (first, boxes[0].1);
        for (index, (share, &(center, half))) in leaf.shares.iter().zip(&boxes).enumerate() {
            let place = match columns {
                Some(columns) => {
                    let rows = boxes.len().div_ceil(columns);
                    let cells =
                        if across_first { [index % columns, index / columns] } else { [index / rows, index % rows] };
                    let way = DVec2::select(side.cmpeq(DVec2::ZERO), DVec2::new(1.0, -1.0), side);
                    first + way * cell * DVec2::from_array(cells.map(|count| count as f64))
                }
                None if index == 0 => first,
                None => beside(last, half, side),
            };
            last = (place, half);
            self.travel(leaf, share, place - center)?;
        }
        Ok(())
    }

    pub(super) fn move_in(&mut self, leaf: &Leaf, share: &Share, side: DVec2) -> Result<(), Fault> {
        let sampler = self.at_start(leaf);
        let (center, half) = sampler.box_of(Spot::Object(share.target));
        // What `move_out` left beyond the view comes back to where it was.
        let is_away = !sampler.view().overlaps(sampler.bounds(share.target));
        let back = -self.exits.get(&share.target).filter(|_| is_away).copied().unwrap_or_default();
        let way_out = sampler.way_out((center + back, half), side);
        let to_offset = self.to_offset(leaf, share.target);
        let action = Action::adding(move |progress| to_offset * (back + way_out * (1.0 - progress.p)));
        self.write(share.target, Property::At, share.when, action)?;
        self.write_through(share.target, Property::Shown, share.when, &Action::Set(PropertyValue::Shown(Shown::FULL)))?;
        self.add_effects(leaf, share, -way_out)
    }

    pub(super) fn move_out(&mut self, leaf: &Leaf, share: &Share, side: DVec2) -> Result<(), Fault> {
        let sampler = self.at_start(leaf);
        let way_out = sampler.way_out(sampler.box_of(Spot::Object(share.target)), side);
        self.exits.insert(share.target, way_out);
        self.travel(leaf, share, way_out)?;
        self.set_when_done(leaf, share, share.target, Property::Presence, PropertyValue::Nothing)
    }

    /// Sets a property, in the order of the share's end, once its clock has run out at 1.
    pub(super) fn set_when_done(
        &mut self,
        leaf: &Leaf,
        share: &Share,
        id: ObjectId,
        prop: Property,
        to: PropertyValue,
    ) -> Result<(), Fault> {
        let action = Action::formula(move |value, progress| if progress.done { to.clone() } else { value });
        self.write_through(id, prop, When { order: leaf.end, ..share.when }, &action)
    }

    pub(super) fn along(&mut self, leaf: &Leaf, share: &Share, path: ObjectId, turn: bool) -> Result<(), Fault> {
        let pieces = self.at_start(leaf).pieces(path);
        // An arrow's head is no part of its way.
        let count = if self.object(path).form.kind == crate::scene::form::Kind::Arrow { 1 } else { pieces.len() };
        let way: BezPath =
            pieces.iter().take(count).flat_map(|piece| to_affine(piece.transform) * piece.outline.path()).collect();
        if way.segments().next().is_none() {
            return Err(
                Fault::new(format!("`{}` has no outline to go along", self.object(path).label())).at_key("path")
            );
        }
        let way = std::sync::Arc::new(Measure::new(way));
        let placing = self.placing(leaf, share.target);
        if turn {
            let way = way.clone();
            let action = Action::adding(move |progress| DVec2::splat(way.at(progress.p).1.to_angle()));
            self.write(share.target, Property::Rotation, share.when, action)?;
        }
        let action = Action::formula(move |_, progress| PropertyValue::Vec2(placing.to_at(way.at(progress.p).0)));
        self.write(share.target, Property::At, share.when, action)
    }

    pub(super) fn fit(
        &mut self,
        leaf: &Leaf,
        objects: &[ObjectId],
        ranges: [Option<DVec2>; 2],
        margin: f64,
    ) -> Result<(), Fault> {
        let sampler = self.at_start(leaf);
        let camera = ObjectId::CAMERA;
        let upright = DAffine2::from_angle(-sampler.value(camera, Property::Rotation).number());
        let everything = objects.is_empty() && ranges == [None; 2];
        let on_screen = self
            .staged
            .iter()
            .copied()
            .filter(|&id| everything && self.object(id).family().members.is_empty() && sampler.is_visible(id));
        let framed: Vec<ObjectId> = objects.iter().copied().chain(on_screen).collect();
        let (mut center, mut half) = match sampler.bounds_through(&framed, upright).map(center_and_half) {
            Some((center, half)) => (center, half + margin),
            None => (upright.transform_point2(sampler.position(camera)), DVec2::ZERO),
        };
        for (axis, range) in ranges.into_iter().enumerate() {
            if let Some(range) = range {
                center[axis] = range.element_sum() / 2.0;
                half[axis] = (range.y - range.x).abs() / 2.0 + margin;
            }
        }
        let spread = (half * 2.0 / sampler.frame_size()).max_element();
        let to = PropertyValue::Vec2(upright.inverse().transform_point2(center));
        self.write(camera, Property::At, leaf.when, Action::Mix { to, oklab: false })?;
        // It is the view's size that mixes, so that what is framed stays in sight all the way.
        let zoom = Action::formula(move |zoom, progress| match progress.p {
            p if p == 0.0 || spread <= 0.0 => zoom,
            p => PropertyValue::Number(
                zoom.number().recip().mix(&spread, p).max(spread.min(zoom.number().recip()) / 4.0).recip(),
            ),
        });
        self.write(camera, Property::Zoom, leaf.when, zoom)
    }
}
