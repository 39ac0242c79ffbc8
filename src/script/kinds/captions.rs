//! Text that shows the line of the transcript that is being said.

use std::sync::Arc;

use glam::DVec2;

use super::text::{self, FONT, ITALIC, LANGUAGE, LETTER_SPACING, TABULAR};
use crate::scene::kind::{Built, Geometry, Kind, ShapeSpec, Traits};
use crate::scene::property::Property;
use crate::scene::schema::Key;
use crate::scene::state::State;
use crate::scene::value::{Anchor, PropertyValue};
use crate::scene::{ObjectId, Outcome, Sampler};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{blueprint, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::{self, Art};
use crate::timing::Color;

const SIZE: Key = Key { default: "", ..text::SIZE }.or("0.38, or less in a narrow frame");
const WEIGHT: Key = Key { default: "500", ..text::WEIGHT };
const ALIGN: Key = Key { default: "\"center\"", ..text::ALIGN };
const WRAP: Key = text::WRAP.or("four fifths of the frame's width");

/// In ems, how far its box reaches above the first baseline and below the last.
const ASCENT: f64 = 0.9;
const DESCENT: f64 = 0.3;

pub const CAPTIONS: Function = Function {
    name: "captions",
    help: "Subtitles: the line of the transcript that is being said, which `.text` reads. Unless its keys \
           say otherwise, it is fixed to the screen, stands near the bottom with the anchor `\"down\"`, and has \
           a black halo.",
    example: &[r#"caption("Hello there", 2)"#, "add(captions{ size = 1, at = {0, -1}, fixed = false })", "wait(1)"],
    body: Body::Kind {
        signature: object(&[SIZE, FONT, WEIGHT, ITALIC, ALIGN, WRAP, LETTER_SPACING, TABULAR, LANGUAGE]),
        make: captions,
    },
};

fn captions(call: &Call<'_>) -> Outcome<ObjectId> {
    let frame = call.context.recorder().settings().frame_size();
    let mut blueprint = blueprint(call, ShapeSpec::new(Captions, call.signature.keys))?;
    for (key, usual) in [(&SIZE, (0.052 * frame.x).min(0.38)), (&WRAP, 0.8 * frame.x)] {
        if blueprint.spec.get(key).is_unset() {
            blueprint.spec = blueprint.spec.with(key, usual);
        }
    }
    // Apps cover the lowest fifth of a tall picture.
    let above_bottom = if frame.x < frame.y { 0.22 } else { 0.06 };
    let usual = [
        (Property::Fixed, true.into()),
        (Property::Halo, Color::from_bytes([0, 0, 0, 255]).into()),
        (Property::Anchor, PropertyValue::Anchor(Anchor { side: DVec2::NEG_Y, ..Anchor::CENTER })),
        (Property::At, DVec2::new(0.0, frame.y * (above_bottom - 0.5)).into()),
    ];
    for (property, value) in usual {
        if blueprint.given.iter().all(|given| given.0 != property) {
            blueprint.given.push((property, value));
        }
    }
    call.context.model().create(blueprint)
}

#[derive(Debug)]
struct Captions;

impl Kind for Captions {
    fn traits(&self) -> Traits {
        Traits { has_parts: false, is_live: true, is_boxed_by_frame: true, ..Traits::WRITING }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        text::style(spec).map(|_| Art::default().into())
    }

    fn live_geometry(&self, scene: &Sampler<'_>, _: ObjectId, state: &State<'_>) -> Option<Geometry> {
        let art = shape::text(scene.line()?.text(), &text::style(&state.spec).ok()?).art;
        // The box goes by the baselines, so that a line stands no higher for having a "g" in it.
        let lowest = art.pieces.iter().map(|piece| piece.transform.translation.y).reduce(f64::min)?;
        let frame = kurbo::Rect { y0: lowest - DESCENT, y1: art.baseline? + ASCENT, ..art.frame };
        Some(Geometry { art: Arc::new(Art { frame, ..Art::clone(&art) }), unit: state.spec.get(&SIZE).number() })
    }

    fn measure(&self, scene: &Sampler<'_>, _: ObjectId, name: &str) -> Option<PropertyValue> {
        (name == "text").then(|| scene.line().map(|line| line.text().clone()).unwrap_or_default().into())
    }
}
