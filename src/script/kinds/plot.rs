//! The graph of a function, a curve, a track or some points.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use mlua::Value;

use crate::scene::kind::Plot;
use crate::scene::kind::{Built, Kind, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create_in, object};
use crate::script::runtime::convert::with_userdata;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::values::{TrackValue, to_lua};
use crate::script::runtime::{convert, read};
use crate::shape::plot::{Axes, Graph};

/// How far up and down a plot with no axes goes: well past the frame, and short of infinity.
const UNBOUNDED_WINDOW: [f64; 2] = [-1000.0, 1000.0];

const X: Key =
    key("x", ValueType::Range, "", "the range of the function's argument").or("that of the axes, curve, track or view");
const AXES: Key = key("axes", ValueType::Object, "", "the axes whose units it is in");
const POINTS: Key = key("points", ValueType::Points, "", "points to join, in place of a function");

pub const PLOT: Function = Function {
    name: "plot",
    help: "The graph of a function that gives y or a point, of a curve or of a track. It breaks at poles and moves with its axes.",
    body: Body::Kind {
        signature: object(&[X, AXES, POINTS]).with_entries("((number) -> any) | string | Track", 1),
        example: "plot{ math.sin, x = {-2, 2} }",
        make: plot,
    },
};

fn plot(call: &Call<'_>) -> Outcome<ObjectId> {
    call.refuse(&POINTS, !call.entries.is_empty(), "when a function is given too")?;
    call.either(&POINTS, &X)?;
    let coordinate_parent = call.maybe(&AXES, PropertyValue::object)?;
    let axes = coordinate_parent.map(|id| {
        let axes = call.context.recorder().object(id).spec.downcast::<Axes>().cloned();
        axes.ok_or_else(|| Fault::new("`axes` must be an object made by `axes{}`").at_key(AXES.name))
    });
    let axes = axes.transpose()?;
    let plot = Plot {
        graph: graph(call, axes.as_ref())?,
        art_from_units: axes.map_or(DAffine2::IDENTITY, |axes| axes.to_art()),
    };
    create_in(call, ShapeSpec::new(PlotLine(Arc::new(plot)), call.signature.keys), coordinate_parent)
}

fn graph(call: &Call<'_>, axes: Option<&Axes>) -> Outcome<Graph> {
    let context = call.context;
    let window = axes.map_or(UNBOUNDED_WINDOW, |axes| [axes.y[0], axes.y[1]]);
    if let Some(points) = call.maybe(&POINTS, |points| points.points().to_vec())? {
        return Ok(Graph::through(points).within(window));
    }
    let given = call.maybe(&X, |x| x.pair().to_array())?;
    let sample =
        |range: [f64; 2], f: &dyn Fn(f64) -> Outcome<DVec2>| Graph::sample(given.unwrap_or(range), Some(window), f);
    match call.first("a function, a curve or a track")? {
        Value::Function(function) => {
            let view = context.recorder().sampler().view();
            let range = axes.map_or([view.x0, view.x1], |axes| [axes.x[0], axes.x[1]]);
            sample(range, &|x| point_from(x, function.call(x)?))
        }
        other if let Some(track) = with_userdata(other, |track: &TrackValue| track.track.clone()) => {
            let point = |key: f64| point_from(key, (to_lua(context.lua, track.at(key).into())?, Value::Nil));
            let is_straight = track.ease().is_linear()
                && track.interpolation() == Default::default()
                && track.keys().all(|key| key.ease.is_none());
            if is_straight && given.is_none() {
                // Sampling could miss a spike between two of its samples.
                Ok(Graph::through(track.places().iter().map(|&key| point(key)).collect::<Outcome<_>>()?).within(window))
            } else {
                sample([track.from(), track.to()], &point)
            }
        }
        other => {
            let curve = read::curve(context, "what `plot` draws", other)?;
            sample([0.0, 1.0], &|t| Ok(DVec2::new(t, curve.at(t))))
        }
    }
}

/// The point that a plot's function gave for `x`. Nil, like a number that is not finite, breaks the line.
fn point_from(x: f64, (first, second): (Value, Value)) -> Outcome<DVec2> {
    const WHAT: &str = "what a plot's function gives";
    let part =
        |value: &Value| convert::any_number(value).ok_or_else(|| convert::mismatch(WHAT, "a number or a point", value));
    Ok(match &first {
        Value::Nil => DVec2::NAN,
        Value::Vector(vector) => DVec2::new(vector.x().into(), vector.y().into()),
        Value::Table(pair) => DVec2::new(part(&pair.raw_get(1)?)?, part(&pair.raw_get(2)?)?),
        _ if second.is_nil() => DVec2::new(x, part(&first)?),
        _ => DVec2::new(part(&first)?, part(&second)?),
    })
}

/// The graph of an object that a call needs to be a plot.
pub fn graph_of(call: &Call<'_>, id: ObjectId) -> Outcome<Arc<Plot>> {
    let recorder = call.context.recorder();
    let object = recorder.object(id);
    object
        .spec
        .kind
        .plot()
        .cloned()
        .ok_or_else(|| Fault::new(format!("`{}` needs a plot, not this `{}`", call.name, object.maker)))
}

#[derive(Debug)]
struct PlotLine(Arc<Plot>);

impl Kind for PlotLine {
    fn traits(&self) -> Traits {
        Traits::LINE
    }

    fn build(&self, _: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(self.0.graph.art(self.0.art_from_units).into())
    }

    fn plot(&self) -> Option<&Arc<Plot>> {
        Some(&self.0)
    }
}
