//! Axes, plots, areas and the dots that ride them.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use mlua::Value;

use super::objects::{create, make, object};
use crate::scene::datum::PropertyValue;
use crate::scene::form::{Form, Kind, Plot};
use crate::scene::property::Property;
use crate::scene::{Fault, ObjectId, limits};
use crate::script::call::Call;
use crate::script::catalog::{Body, Function, Type, function, key};
use crate::script::host::Outcome;
use crate::script::read;
use crate::script::values::{self, TrackValue};
use crate::shape::plot::{Axes, Graph};

/// How far up and down a plot with no axes goes: well past the frame, and short of infinity.
const UNBOUNDED_WINDOW: [f64; 2] = [-1000.0, 1000.0];

pub const AXES: Function = function(
    "axes",
    "Axes with ticks and labels. `ax:point(x, y)` gives a scene point.",
    Body::Object(
        object(&[
            key("x", Type::Numbers, "{-6, 6}", "`{from, to, step}`; with no step, a round one"),
            key("y", Type::Numbers, "{-3, 3}", "the same, upwards"),
            key("size", Type::Range, "{12, 6}", "its width and height in units"),
            key("labels", Type::Flag, "true", "whether the ticks have numbers"),
            key("grid", Type::Flag, "false", "whether lines cross it at each tick"),
        ]),
        axes,
    ),
);

pub const PLOT: Function = function(
    "plot",
    "The graph of a function that gives y or a point, of a curve or of a track. It breaks at poles and moves with its axes.",
    Body::Object(
        object(&[
            key("x", Type::Range, "", "the range of the function's argument; that of the axes, curve, track or view"),
            key("axes", Type::Object, "", "the axes whose units it is in"),
            key("points", Type::Points, "", "points to join, in place of a function"),
        ])
        .with_entries("((number) -> any) | string | Track", 1),
        plot,
    ),
);

pub const AREA: Function = function(
    "area",
    "The area under a plot.",
    Body::Object(
        object(&[
            key("x", Type::Range, "", "from where to where; the whole plot"),
            key(
                "bars",
                Type::Count(1, limits::CORNERS as u32),
                "",
                "draws so many rectangles instead, which are its parts",
            ),
        ])
        .with_entries("Object", 1),
        |call| {
            let graph = read::object("the plot", call.first("a plot")?)?;
            let plot = plot_of(call, graph)?;
            let x = call.maybe("x", PropertyValue::pair)?.unwrap_or(plot.graph.range().into());
            create(
                call,
                Form { kind: Kind::Area(plot), keys: vec![(Property::X, PropertyValue::Vec2(x))] },
                Some(graph),
            )
        },
    ),
);

fn plot_of(call: &Call<'_>, id: ObjectId) -> Outcome<Arc<Plot>> {
    let builder = call.context.builder();
    match &builder.form(id).kind {
        Kind::Plot(plot) => Ok(plot.clone()),
        _ => Err(Fault::new(format!("`{}` needs a plot, not this `{}`", call.name, builder.maker(id)))),
    }
}

pub fn dot(call: &Call<'_>) -> Outcome<ObjectId> {
    match call.object("on")? {
        Some(plot) => {
            plot_of(call, plot).map_err(|fault| fault.at_key("on")).and_then(|_| make(call, Kind::Rider(plot)))
        }
        None if call.given("x").is_some() => {
            Err(Fault::new("`x` is a place on a plot, so it needs `on`").hint("a dot's place is `at`").at_key("x"))
        }
        None => make(call, Kind::Ellipse),
    }
}

fn axes(call: &Call<'_>) -> Outcome<ObjectId> {
    let range = |name: &str| {
        call.read(name, |_, value| match read::numbers(name, value)?[..] {
            [from, to] if from < to => Ok([from, to, Axes::nice_step(from, to)]),
            [from, to, step] if from < to && step > 0.0 => Ok([from, to, step]),
            _ => Err(Fault::new(format!("`{name}` must be {{from, to}} or {{from, to, step}}, rising"))),
        })
    };
    let axes = Axes {
        x: range("x")?,
        y: range("y")?,
        size: call.pair("size")?,
        labels: call.flag("labels")?,
        grid: call.flag("grid")?,
    };
    make(call, Kind::Axes(Arc::new(axes)))
}

fn plot(call: &Call<'_>) -> Outcome<ObjectId> {
    let context = call.context;
    let carrier = call.object("axes")?;
    let axes = carrier.map(|id| match &context.builder().form(id).kind {
        Kind::Axes(axes) => Ok(axes.clone()),
        _ => Err(Fault::new("`axes` must be an object made by `axes{}`").at_key("axes")),
    });
    let axes = axes.transpose()?;
    let window = axes.as_ref().map_or(UNBOUNDED_WINDOW, |axes| [axes.y[0], axes.y[1]]);
    let given = call.maybe("x", |x| x.pair().to_array())?;
    let sample =
        |range: [f64; 2], f: &dyn Fn(f64) -> Outcome<DVec2>| Graph::sample(given.unwrap_or(range), Some(window), f);
    let graph = if let PropertyValue::Points(points) = call.datum("points")? {
        Graph::through(points.to_vec()).within(window)
    } else {
        match call.first("a function, a curve or a track")? {
            Value::Function(function) => {
                let view = context.builder().sampler().view();
                sample(axes.as_ref().map_or([view.x0, view.x1], |axes| [axes.x[0], axes.x[1]]), &|x| {
                    point_from(x, function.call(x)?)
                })?
            }
            other if let Some(track) = values::held(other, |track: &TrackValue| track.track.clone()) => {
                let point =
                    |key: f64| point_from(key, (values::to_lua(context.lua, track.at(key).into())?, Value::Nil));
                let is_straight = track.ease().is_linear()
                    && track.interpolation() == Default::default()
                    && track.keys().all(|key| key.ease.is_none());
                if is_straight && given.is_none() {
                    // Sampling could miss a spike between two of its samples.
                    Graph::through(track.places().iter().map(|&key| point(key)).collect::<Outcome<_>>()?).within(window)
                } else {
                    sample([track.from(), track.to()], &point)?
                }
            }
            other => {
                let curve = read::curve(context, "what `plot` draws", other)?;
                sample([0.0, 1.0], &|t| Ok(DVec2::new(t, curve.at(t))))?
            }
        }
    };
    let to_art = axes.map_or(DAffine2::IDENTITY, |axes| axes.to_art());
    create(call, Form::new(Kind::Plot(Arc::new(Plot { graph, to_art }))), carrier)
}

/// The point that a plot's function gave for `x`. Nil, like a number that is not finite, breaks the line.
fn point_from(x: f64, (first, second): (Value, Value)) -> Outcome<DVec2> {
    const NAME: &str = "what a plot's function gives";
    let part =
        |value: &Value| read::any_number(value).ok_or_else(|| read::mismatch(NAME, "a number or a point", value));
    Ok(match &first {
        Value::Nil => DVec2::NAN,
        Value::Vector(vector) => DVec2::new(vector.x().into(), vector.y().into()),
        Value::Table(pair) => DVec2::new(part(&pair.raw_get(1)?)?, part(&pair.raw_get(2)?)?),
        _ if second.is_nil() => DVec2::new(x, part(&first)?),
        _ => DVec2::new(part(&first)?, part(&second)?),
    })
}
