//! A shape from SVG path data, or through points.

use super::polygon::{ROUND, joined};
use crate::scene::kind::{Built, Kind, Origin, ShapeSpec, Traits};
use crate::scene::schema::{Key, Usage, ValueType, property};
use crate::scene::value::PropertyValue;
use crate::scene::{ObjectId, Outcome, Sampler};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create, object};
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::shape::space::Polyline;
use crate::shape::{Art, primitive};

const DATA: Key = property("text", ValueType::Text, "", "the SVG path data").used_as(Usage::Entry);
const POINTS: Key = property("points", ValueType::Points, "", "a list of points to join, in place of path data")
    .or_at_first("the points of the path data");
const SMOOTH: Key =
    property("smooth", ValueType::Flag, "false", "whether it curves through its `points`, with no corners");
const CLOSED: Key =
    property("closed", ValueType::Flag, "false", "whether the last of its `points` is joined to the first");

pub const PATH: Function = Function {
    name: "path",
    help: "A shape from SVG path data, in scene units with y up, or a line through points.",
    example: &[r#"add(path{ "M-1 -1 Q0 2 2 0 Z" })"#],
    body: Body::Kind {
        signature: object(&[DATA, POINTS, SMOOTH, CLOSED, ROUND]).with_entries("string", 1),
        make: path,
    },
};

const TRAITS: Traits = Traits { origin: Origin::Points, is_volatile: true, ..Traits::SHAPE };

fn path(call: &Call<'_>) -> Outcome<ObjectId> {
    if call.entries.is_empty() && call.has(&POINTS) {
        call.refuse(&ROUND, call.flag(&SMOOTH)?, "on a smooth path")?;
        return create(call, ShapeSpec::new(Through, &[POINTS, SMOOTH, CLOSED, ROUND]));
    }
    let data = convert::text(DATA.help, call.first("path data, or `points`,")?)?;
    [POINTS, SMOOTH, CLOSED, ROUND].iter().try_for_each(|key| call.refuse(key, true, "when path data is given"))?;
    create(call, ShapeSpec::new(Path, &[DATA, POINTS]).with(&DATA, data))
}

#[derive(Debug)]
struct Through;

impl Kind for Through {
    fn traits(&self) -> Traits {
        TRAITS
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        let (points, is_closed) = (spec.get(&POINTS).points(), spec.get(&CLOSED).flag());
        let art = match spec.get(&SMOOTH).flag() {
            true => {
                Art::through(points, |flat| primitive::smooth(flat, is_closed), || Polyline::smooth(points, is_closed))
            }
            false => joined(points, spec.get(&ROUND).number(), is_closed),
        };
        Ok(art.into())
    }
}

#[derive(Debug)]
struct Path;

impl Kind for Path {
    fn traits(&self) -> Traits {
        TRAITS
    }

    /// As many `points` as the data has move its curves. Any other number are joined by straight lines.
    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        let art = primitive::path(spec.get(&DATA).text())?;
        let PropertyValue::Points(points) = spec.get(&POINTS) else { return Ok(art.into()) };
        let path = art.pieces[0].outline.path();
        let is_closed = path.elements().last() == Some(&kurbo::PathEl::ClosePath);
        let flat = |flat: &[glam::DVec2]| {
            primitive::through_nodes(path, flat).unwrap_or_else(|| primitive::rounded(flat, 0.0, is_closed))
        };
        Ok(Art::through(points, flat, || Polyline::rounded(points, 0.0, is_closed)).into())
    }

    fn may_refuse(&self, _key: &Key, value: &PropertyValue) -> bool {
        value.as_text().is_some()
    }

    fn implied(&self, scene: &Sampler<'_>, id: ObjectId, key: &Key) -> Option<PropertyValue> {
        let art = (key.name == POINTS.name).then(|| primitive::path(scene.state(id).spec.get(&DATA).text()).ok())??;
        Some(PropertyValue::flat_points(primitive::nodes(art.pieces[0].outline.path())))
    }
}
