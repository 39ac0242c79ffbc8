//! The graph of a function, a curve, a track or some points.

use std::rc::Rc;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use mlua::Value;

use super::chart::{AXES, Charted, OnChart, axes_of, create_live};
use crate::scene::kind::{Plot, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, key, property};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::batch::{Answer, Arguments, Batch};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create_in, object};
use crate::script::runtime::convert::with_userdata;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::live::{LIVE, SAMPLES};
use crate::script::runtime::read;
use crate::script::runtime::values::TrackValue;
use crate::shape::Art;
use crate::shape::plot::{Chart, Graph, Samples};
use crate::timing;

const X: Key = key("x", ValueType::Range, "", "the range of the function's argument, as `{from, to}`")
    .or("that of the axes, curve, track or view");
const POINTS: Key =
    property("points", ValueType::Points, "", "a list of points to join, in the axes' units, in place of a function")
        .or_at_first("the points that the function gives");

pub const PLOT: Function = Function {
    name: "plot",
    help: "The graph of a function, a curve or a track. A function takes x, and gives y or a point. The line \
           breaks at poles, and moves with its axes.",
    example: &["add(plot{ math.sin, x = {-2, 2} })"],
    body: Body::Kind {
        signature: object(&[X, AXES, POINTS, LIVE]).with_entries("((number) -> any) | string | Track", 1),
        make: plot,
    },
};

fn plot(call: &Call<'_>) -> Outcome<ObjectId> {
    call.refuse(&POINTS, !call.entries.is_empty(), "when a function is given too")?;
    call.either(&POINTS, &X)?;
    let (axes, first) = axes_of(call)?;
    let given = call.maybe(&X, PropertyValue::pair)?.map(|x| [x.min_element(), x.max_element()]);
    if let Some(Value::Function(function)) = call.entries.first().cloned() {
        let view = call.context.recorder().sampler().view();
        let sampling = move |batch: Batch<'_>, _: &ShapeSpec, chart: Option<Chart>| {
            // It is finest where the axes show it, and a dot that they have left behind still has a plot to ride.
            let ends = chart.into_iter().chain(first).flat_map(|chart| chart.ranges[0].to_array());
            let mut knots: Vec<f64> = match given {
                Some([from, to]) => ends.take(2).filter(|end| from < *end && *end < to).chain([from, to]).collect(),
                None if chart.is_some() => ends.collect(),
                None => vec![view.x0, view.x1],
            };
            knots.sort_by(f64::total_cmp);
            knots.dedup();
            knots.resize(knots.len().max(2), knots[0]);
            let points =
                |xs: &[f64]| batch.each(&function, Arguments::X, xs.iter().map(|&x| DVec2::splat(x)), point_from);
            sample(&knots, &chart.unwrap_or(Chart::PLAIN), points).map(Samples::Graph)
        };
        return create_live(call, PlotLine, &[POINTS, LIVE, SAMPLES], Rc::new(sampling), |spec| spec);
    }
    call.refuse(&LIVE, true, "without a function")?;
    let mut spec = OnChart::spec(PlotLine, first, &[POINTS, SAMPLES]);
    if !call.has(&POINTS) {
        let graph = fixed_graph(call, given, &first.unwrap_or(Chart::PLAIN))?;
        spec = spec.with(&SAMPLES, PropertyValue::Samples(Arc::new(Samples::Graph(graph))));
    }
    create_in(call, spec, axes)
}

/// `points` gives points in the chart's units.
fn sample(knots: &[f64], chart: &Chart, points: impl Fn(&[f64]) -> Outcome<Vec<DVec3>>) -> Outcome<Graph> {
    let (window, mut is_flat) = (chart.window(), true);
    let graph = Graph::sample(knots, [window.y0, window.y1], chart.is_log[0], |xs| {
        let points = points(xs)?;
        is_flat &= points.iter().all(|point| point.z == 0.0 || point.z.is_nan());
        Outcome::Ok(points.into_iter().map(|point| chart.scaled(point.truncate())).collect())
    })?;
    if is_flat {
        return Ok(graph);
    }
    let range = chart.upright.map_or(Chart::PLAIN.ranges[1], |upright| upright.0);
    let heights = Graph::sample(knots, range.into(), chart.is_log[0], |xs| {
        Outcome::Ok(xs.iter().zip(points(xs)?).map(|(&x, point)| DVec2::new(x, point.z)).collect())
    });
    Ok(graph.with_heights(heights?))
}

fn through(points: impl Iterator<Item = DVec3>, chart: &Chart) -> Graph {
    Graph::through(points.map(|point| chart.scaled(point.truncate()).extend(point.z)).collect(), chart.is_log[0])
}

/// The graph of a track or a curve.
fn fixed_graph(call: &Call<'_>, given: Option<[f64; 2]>, chart: &Chart) -> Outcome<Graph> {
    let entry = call.first("a function, a curve or a track")?;
    let Some(track) = with_userdata(entry, |track: &TrackValue| track.track.clone()) else {
        let curve = read::curve(call.context, "what `plot` draws", entry)?;
        return sample(&given.unwrap_or([0.0, 1.0]), chart, |all| {
            Ok(all.iter().map(|&t| DVec3::new(t, curve.at(t), 0.0)).collect())
        });
    };
    let point = |&key: &f64| match track.at(key) {
        timing::Value::Number(y) => Ok(DVec3::new(key, y, 0.0)),
        pair @ (timing::Value::Vec2(_) | timing::Value::Vec3(_)) => Ok(PropertyValue::from(pair).triple()),
        other => Err(Fault::new(format!(
            "a plot needs a track of numbers or points, and each of these is {}",
            other.kind_name()
        ))),
    };
    let points = |keys: &[f64]| keys.iter().map(point).collect::<Outcome<Vec<_>>>();
    let is_straight = track.ease().is_linear()
        && track.interpolation() == Default::default()
        && track.keys().all(|key| key.ease.is_none());
    if is_straight && given.is_none() {
        // Sampling could miss a spike between two of its samples.
        Ok(through(points(track.places())?.into_iter(), chart))
    } else {
        sample(&given.unwrap_or([track.from(), track.to()]), chart, points)
    }
}

/// The point that a plot's function gave at `asked.x`. Nil, like a number that is not finite, breaks the line.
fn point_from(asked: DVec2, answer: Answer) -> Outcome<DVec3> {
    match answer {
        Answer::Number(y) => Ok(DVec3::new(asked.x, y, 0.0)),
        Answer::Point(point) => Ok(point),
        Answer::Other(Value::Nil) => Ok(DVec3::NAN),
        other => Err(other.mismatch("what a plot's function gives", "a number or a point")),
    }
}

/// The graph of an object that a call needs to be a plot.
pub fn plot_of(call: &Call<'_>, id: ObjectId) -> Outcome<Plot> {
    let recorder = call.context.recorder();
    let refusal = || Fault::new(format!("`{}` needs a plot, not this `{}`", call.name, recorder.object(id).maker));
    recorder.sampler().plot(id).ok_or_else(refusal)
}

#[derive(Debug)]
struct PlotLine;

fn graph(spec: &ShapeSpec, chart: &Chart) -> Graph {
    let graph = match (spec.get(&POINTS), spec.get(&SAMPLES)) {
        (PropertyValue::Points(points), _) => through(points.iter().copied(), chart),
        (_, PropertyValue::Samples(samples)) if let Samples::Graph(graph) = &**samples => graph.clone(),
        _ => through([].into_iter(), chart),
    };
    graph.within(chart.window())
}

impl Charted for PlotLine {
    fn traits(&self) -> Traits {
        Traits { is_plot: true, ..Traits::LINE }
    }

    fn art(&self, spec: &ShapeSpec, chart: &Chart) -> Art {
        graph(spec, chart).art_on(chart)
    }

    fn plot(&self, spec: &ShapeSpec, chart: Chart) -> Option<Plot> {
        Some(Plot { graph: graph(spec, &chart), chart })
    }

    fn implied(&self, spec: &ShapeSpec, chart: &Chart, key: &Key) -> Option<PropertyValue> {
        (key.name == POINTS.name).then(|| {
            PropertyValue::Points(
                graph(spec, chart).points().map(|point| chart.unscaled(point.truncate()).extend(point.z)).collect(),
            )
        })
    }
}
