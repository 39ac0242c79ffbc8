//! A curly brace, between two ends or along the side of some objects.

use glam::DVec2;

use super::annotation::{GAP, OF, annotate, annotated};
use super::ends::{self, Connector, ConnectorKind, middle};
use super::label::{self, LABEL};
use crate::scene::kind::{Built, Geometry, Kind, ShapeSpec, Traits};
use crate::scene::property::STROKE_WIDTH;
use crate::scene::schema::{Key, Usage, ValueType, key};
use crate::scene::space::Extent;
use crate::scene::state::{PIXEL, State};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome, Sampler};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::{Art, primitive};

const ALONG_ENTRIES: &str = "it runs along its entries";
const FROM: Key = Key {
    default: "",
    help: "the point or object at which it starts, in place of entries; it bulges to the right of its way",
    ..ends::FROM
}
.or(ALONG_ENTRIES);
const TO: Key = Key { default: "", ..ends::TO }.or(ALONG_ENTRIES);
const SIDE: Key =
    key("side", ValueType::Side, "\"down\"", "the side of the objects along which it runs").used_as(Usage::Fixed);
const BETWEEN: &[Key] = &[ends::FROM, ends::TO, ENDS_GAP];
const ENDS_GAP: Key = Key { default: "0", ..GAP };

pub const BRACE: Function = Function {
    name: "brace",
    help: "A curly brace along one side of the objects that are its entries, which it follows, or between \
           two ends. `.tip` is its point.",
    example: &["add(brace{ from = {-1.5, 0}, to = {1.5, 0.5} })"],
    body: Body::Kind {
        signature: object(&[SIDE, GAP.or("`0.1` from objects, and `0` from ends"), LABEL, FROM, TO])
            .with_entries("Objects", usize::MAX),
        make: brace,
    },
};

fn brace(call: &Call<'_>) -> Outcome<ObjectId> {
    let has_objects = !call.entries.is_empty();
    [FROM, TO].iter().try_for_each(|end| call.refuse(end, has_objects, "when objects are given"))?;
    call.refuse(&SIDE, !has_objects, "on a brace between two ends")?;
    if call.pair(&SIDE)? == DVec2::ZERO {
        return Err(Fault::new("a brace goes along a side, and the centre is none").at_key(SIDE.name));
    }
    let id = if has_objects {
        annotate(call, Along, &[OF, SIDE, GAP])
    } else {
        create(call, ShapeSpec::new(ConnectorKind(Brace), BETWEEN))
    };
    label::from_call(call, id?)
}

#[derive(Debug)]
struct Brace;

impl Connector for Brace {
    const TRAITS: Traits = Traits::SOLID;

    fn art(spec: &ShapeSpec, from: DVec2, to: DVec2, stroke_width: f64) -> Art {
        let aside = (from - to).perp().normalize_or_zero() * spec.get(&GAP).number();
        primitive::brace(from + aside, to + aside, stroke_width / (STROKE_WIDTH * PIXEL))
    }

    fn bulge(spec: &ShapeSpec, length: f64) -> f64 {
        -primitive::brace_depth(length) - spec.get(&GAP).number()
    }
}

#[derive(Debug)]
struct Along;

fn ends_along(scene: &Sampler<'_>, id: ObjectId, spec: &ShapeSpec) -> [DVec2; 2] {
    let Extent { center, half } = annotated(scene, id, spec).into();
    let out = spec.get(&SIDE).pair().normalize();
    let foot = center + out * half.dot(out.abs());
    [-1.0, 1.0].map(|end| foot + out.perp() * end * half.dot(out.perp().abs()))
}

impl Kind for Along {
    fn traits(&self) -> Traits {
        ConnectorKind(Brace).traits()
    }

    fn build(&self, _: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(Art::default().into())
    }

    fn live_geometry(&self, scene: &Sampler<'_>, id: ObjectId, state: &State<'_>) -> Option<Geometry> {
        let [from, to] = ends_along(scene, id, &state.spec);
        Some(Brace::art(&state.spec, from, to, state.style.stroke_units()).into())
    }

    fn keys_to_mix(&self, scene: &Sampler<'_>, id: ObjectId, state: &State<'_>) -> Option<ShapeSpec> {
        let [from, to] = ends_along(scene, id, &state.spec);
        Some(
            ShapeSpec::new(ConnectorKind(Brace), BETWEEN)
                .with(&FROM, from)
                .with(&TO, to)
                .with(&GAP, state.spec.get(&GAP).clone()),
        )
    }

    fn label_spot(&self, scene: &Sampler<'_>, id: ObjectId) -> Option<[DVec2; 2]> {
        let spec = scene.state(id).spec;
        let ends = ends_along(scene, id, &spec);
        Some([middle(ends, Brace::bulge(&spec, ends[0].distance(ends[1])))[0], spec.get(&SIDE).pair().normalize()])
    }

    fn measure(&self, scene: &Sampler<'_>, id: ObjectId, name: &str) -> Option<PropertyValue> {
        Some(scene.scene_point(id, (name == "tip").then(|| self.label_spot(scene, id))??[0]).into())
    }
}
