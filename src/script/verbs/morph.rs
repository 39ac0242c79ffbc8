//! Turns one object into another.
//!
//! While it runs, the morph is drawn in the source's place. At the end the source leaves and the target comes on, with
//! the source's place in the drawing order.

use std::sync::Arc;

use glam::DMat3;

use crate::scene::action::Action;
use crate::scene::animation::{Each, EntranceRule, Verb, VerbTraits};
use crate::scene::build::{Binder, Stage, Target};
use crate::scene::effects::JumpPath;
use crate::scene::kind::builtin::Empty;
use crate::scene::kind::{Role, ShapeSpec};
use crate::scene::morph::Morph;
use crate::scene::morph_ends::MorphEnds;
use crate::scene::motion::Movement;
use crate::scene::object::Object;
use crate::scene::presence::{Arrival, Cause, DrawOrder, Entrance, Reveal, Shown};
use crate::scene::property::{Pose, Property};
use crate::scene::schema::{Key, REQUIRED, ValueType, key, names};
use crate::scene::spatial::SpaceMorph;
use crate::scene::value::Stored;
use crate::scene::{Fault, ObjectId, Outcome, Sampler};
use crate::script::runtime::animation::{Draft, movement, on_targets};
use crate::script::runtime::call::Call;
use crate::script::runtime::convert;
use crate::script::runtime::formulas;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::signature::Signature;
use crate::shape::MorphStyle;

const MANNERS: [(&str, MorphStyle); 4] =
    [("auto", MorphStyle::Auto), ("flip", MorphStyle::Flip), ("match", MorphStyle::Match), ("fade", MorphStyle::Fade)];

const TO: Key = key("to", ValueType::Each(&ValueType::Object), REQUIRED, "the object that it becomes");
const MANNER: Key = key(
    "style",
    ValueType::Choice(|| names(&MANNERS)),
    "",
    "`\"auto\"` reshapes outlines, `\"flip\"` turns it over, `\"match\"` moves equal symbols, `\"fade\"` cross-fades",
)
.or("`\"match\"` between formulas, text and code, else `\"auto\"`");
const KEEP: Key =
    key("keep", ValueType::Flag, "false", "whether the first object stays on screen, so that a copy of it morphs");
const MAP: Key = key(
    "map",
    ValueType::Other("{ [string]: string }"),
    "",
    "for `\"match\"`: a table from pieces of the old source to the pieces that they become, or to `\"\"` for those that must fade",
)
.or("only equal symbols are paired");

pub const MORPH: Function = Function {
    name: "morph",
    help: "Turns an object into another. At the end the first leaves the screen, and the other comes on.",
    example: &[r#"local obj = square{ fill = "teal" }"#, "play(morph{ obj, to = star{ at = {2, 1} } })"],
    body: Body::Verb { signature: movement(&[TO, MANNER, KEEP, MAP]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    const PAIRS: Signature = Signature::of(&[]).open_to("string");
    let style = call.maybe_choice(&MANNER, &MANNERS)?;
    call.refuse(&MAP, style.is_some_and(|style| style != MorphStyle::Match), "unless `style` is `\"match\"`")?;
    let map = call.optional(&MAP, |map| {
        let pairs = Call::nested(call.context, MAP.name, &PAIRS, map)?.others.into_iter();
        let spelled = |source: &str| formulas::spelled_out(call.context, source);
        let hint = "to pick one occurrence, write a neighbour with it on both sides, as in [\"+ a\"] = \"+ x\"";
        let text = |to| convert::text("each value of `map`", &to).map_err(|fault| fault.hint(hint));
        pairs.map(|(from, to)| Ok((spelled(&from)?, spelled(&text(to)?)?))).collect()
    })?;
    on_targets(call, |targets| {
        let to = call.each_with(&TO, targets, |to| convert::object(TO.name, to))?;
        let has_picture = |id| call.context.recorder().object(id).spec.traits.has_picture();
        if !targets.iter().enumerate().all(|(index, &source)| to.of(index) != source && has_picture(to.of(index))) {
            return Err(Fault::new("`to` must be another object, with a picture").at_key(TO.name));
        }
        Ok(Morphing { to, style, keep: call.flag(&KEEP)?, map: map.unwrap_or_default() })
    })
}

#[derive(Debug)]
struct Morphing {
    to: Each<ObjectId>,
    style: Option<MorphStyle>,
    keep: bool,
    map: Vec<(String, String)>,
}

impl Verb for Morphing {
    fn traits(&self) -> VerbTraits {
        VerbTraits { entrance: EntranceRule::Always, ..VerbTraits::PLAIN }
    }

    fn brings_on(&self) -> Vec<ObjectId> {
        match &self.to {
            Each::All(to) => vec![*to],
            Each::PerTarget(all) => all.clone(),
        }
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        binder.each(|binder, source| self.morph(binder, source, self.to.of(source.index)))
    }
}

impl Morphing {
    fn morph(&self, binder: &mut Binder<'_>, source: &Target, to: ObjectId) -> Outcome<()> {
        let scene = binder.scene();
        let is_on = scene.presence(source.id).is_on();
        let is_second = is_morphing_already(&scene, source);
        // The source draws the morph, unless it draws itself or another morph, or its groups' effects must wear off.
        let needs_stand_in = is_on && (self.keep || is_second || MorphEnds::leaves_effects(&scene, source.id, to));
        let ends = MorphEnds::measure(&scene, [source.id, to], needs_stand_in)?;
        let style = self.style.unwrap_or(if ends.are_text() { MorphStyle::Match } else { MorphStyle::Auto });
        if style != MorphStyle::Match && !self.map.is_empty() {
            return Err(Fault::new("`map` does nothing here: it is for formulas, text and code").at_key(MAP.name));
        }
        let space = scene.space_of(source.id);
        // A target that is in no group and not on screen comes into the space of its source.
        let is_loose = scene.parent(to).is_none()
            && scene.space_of(to).is_none()
            && !scene.presence(to).is_on()
            && !scene.is_fixed(to);
        let has_space =
            |id| binder.model.recorder.tree(id, &|_| true).iter().any(|&one| scene.object(one).spec.traits.is_space);
        if has_space(source.id) || has_space(to) || (scene.space_of(to) != space && !(is_loose && space.is_some())) {
            return self.cross_fade(binder, source, to);
        }
        if space.is_some() && is_loose {
            binder.model.recorder.make_guest(to, source.id, source.when.begins);
        }
        let scene = binder.scene();
        let in_space = space.and_then(|_| SpaceMorph::new(&scene, [source.id, to], style, &self.map));
        let is_selection = scene.object(source.id).owner().is_some();
        if space.is_some() && (in_space.is_none() || (is_selection && !self.keep)) {
            return self.cross_fade(binder, source, to);
        }
        let order = ends.source_order();
        let level = ends.target_level;
        let bytes = ends.bytes();
        let morph = Arc::new(Morph {
            fades_in: self.keep || is_second,
            in_space,
            ..ends.plan(&scene, style, &self.map, binder.color_space())
        });
        binder.model.recorder.spend(bytes)?;

        let step = |is_drawn| Action::Morph { morph: morph.clone(), is_drawn };
        let drawer = if needs_stand_in { stand_in(binder, source)? } else { source.id };
        binder.write_at(drawer, Property::Morph, source.when, step(true))?;
        let usual_path = if style == MorphStyle::Match { JumpPath::Semicircle } else { JumpPath::Parabola };
        let [from, goal] = morph.start.anchors;
        for (mut property, mut action) in binder.effect_actions(drawer, source.index, goal - from, usual_path) {
            // The source's own movements count for less as the morph goes on, which a jump must not.
            if let Action::Move(movement) = &mut action
                && let Movement::Displace { parent_from_scene, .. } = &mut **movement
            {
                *parent_from_scene = DMat3::IDENTITY;
                property = Property::Swing;
            }
            binder.write_at(drawer, property, source.when, action.until_done())?;
        }
        if !self.keep {
            if needs_stand_in && !is_second {
                binder.write_at(source.id, Property::Morph, source.when, step(false))?;
            }
            binder.leave_when_done(source, Some(to))?;
        }
        if is_on {
            bring_on_when_done(binder, source, to, order, level)?;
        }
        if binder.model.recorder.object(source.id).is_clip_shape && !self.keep {
            binder.model.recorder.mark_clip_shape(to);
        }
        Ok(())
    }

    /// For objects that cannot be morphed into one another: each fades where it is.
    fn cross_fade(&self, binder: &mut Binder<'_>, source: &Target, to: ObjectId) -> Outcome<()> {
        let manner = |id: ObjectId| Shown { reveal: Reveal::Fade, by: Some(id), ..Shown::FULL };
        let order = binder.scene().presence(source.id).arrival().unwrap_or_default().order;
        for id in Stage::entering(&binder.model.recorder, to, to, false) {
            binder.accompany(id, source)?;
        }
        let recorder = &mut binder.model.recorder;
        let level = recorder.object(to).level();
        recorder.write_through(to, Property::Shown, source.when, &Action::Appear(manner(to)))?;
        if !self.keep {
            recorder.write_through(
                source.id,
                Property::Shown,
                source.when,
                &Action::Disappear(manner(source.id)).until_done(),
            )?;
            binder.leave_when_done(source, Some(to))?;
        }
        bring_on_when_done(binder, source, to, order, level)
    }
}

/// Whether another morph of this source starts at the same moment.
fn is_morphing_already(scene: &Sampler<'_>, source: &Target) -> bool {
    let operations = scene.object(source.id).operations(Property::Morph);
    let mut at_start = operations
        .iter()
        .rev()
        .skip_while(|other| other.when.opens > source.when.opens)
        .take_while(|other| other.when.opens == source.when.opens);
    at_start.any(|other| matches!(other.action, Action::Morph { .. }) && other.when.settles > source.when.opens)
}

/// An object in no group, at the source's anchor, that is on screen while the morph runs.
fn stand_in(binder: &mut Binder<'_>, source: &Target) -> Outcome<ObjectId> {
    let pose = Pose { at: binder.scene().location(source.id), ..Pose::DEFAULT };
    let blank = Object::plain("morph", ShapeSpec::new(Empty(Role::Shape), &[]));
    let id = binder.model.recorder.push(Object { pose, site: Some(binder.animation().stack.site), ..blank })?;
    binder.model.recorder.make_guest(id, source.id, 0.0);
    binder.accompany(id, source)?;
    Ok(id)
}

/// Puts the target on screen as the morph has shown it, at the source's place in the drawing `order`.
fn bring_on_when_done(
    binder: &mut Binder<'_>,
    source: &Target,
    to: ObjectId,
    order: DrawOrder,
    level: u16,
) -> Outcome<()> {
    let when = binder.at_end(source);
    let is_hidden = binder.scene().shown(to) <= 0.0;
    for id in Stage::entering(&binder.model.recorder, to, to, false) {
        let arrival = Arrival { order, ..binder.model.stage.arrival(&binder.model.recorder, id, when, when.opens) };
        let entrance = Entrance {
            arrival,
            cause: Cause { level, ..binder.cause(source, to) },
            run_start: binder.run_start(),
            is_deliberate: true,
        };
        binder.write_at(id, Property::Presence, when, Action::Enter(entrance).when_done())?;
        // Parts that are hidden stay so, unless all are.
        let shown = Shown::from_value(binder.scene().value(id, Property::Shown)).fraction;
        if is_hidden || (0.0 < shown && shown < 1.0) {
            binder.write_at(id, Property::Shown, when, Action::Set(Shown::FULL.to_value()).when_done())?;
        }
    }
    Ok(())
}
