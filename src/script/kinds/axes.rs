//! A pair of axes: a group of a grid, two lines and their labels, which all follow its ranges.

use std::rc::Rc;
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use kurbo::Rect;
use mlua::Value;

use super::chart::{Charted, OnChart};
use super::label;
use crate::scene::build::{Blueprint, Recorder};
use crate::scene::kind::{Built, DefaultPaint, Kind, Origin, PaintMode, Role, ShapeSpec, Traits};
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key, property};
use crate::scene::space::Extent;
use crate::scene::value::{PaintSlot, PropertyValue};
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::batch::Batch;
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{blueprint, object};
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::host::Context;
use crate::script::runtime::live::{self, SAMPLES};
use crate::script::runtime::signature::Signature;
use crate::shape::Art;
use crate::shape::plot::{Axes, Axis, Chart, GRID_COLOR, Samples, TickLabels};
use crate::timing::Color;

/// The grid of a plane is what it is there for, so it is stronger.
const PLANE_GRID: Color = Color::new(0.35, 0.65, 0.95, 0.85);
const PLANE_GRID_PIXELS: f64 = 6.0;

const AXIS_TYPE: ValueType = ValueType::Other("{ [any]: any } | false");
const X: Key = key(
    "x",
    AXIS_TYPE,
    "",
    "the x axis, as `{from, to}` or `{from, to, step}`; the table also takes `log`, `title` and `label`",
)
.or("`{-6, 6}`, with ticks at round numbers");
const Y: Key =
    key("y", AXIS_TYPE, "", "the y axis, as `{from, to}` or `{from, to, step}`; `false` leaves a number line")
        .or("`{-3, 3}`, with ticks at round numbers");
const Z: Key = key(
    "z",
    ValueType::Other("{ [any]: any } | number"),
    "",
    "a third axis for a space, as `{from, to, step}`; a plain number is the drawing order, as on any object",
)
.or("no third axis");
const X_RANGE: Key = property(
    "x_range",
    ValueType::Range,
    "",
    "the values that the x axis shows, as `{from, to}`; a change pans or zooms within the same box",
)
.or_at_first("the range of `x`");
const Y_RANGE: Key = property(
    "y_range",
    ValueType::Range,
    "",
    "the values that the y axis shows, as `{from, to}`; a change pans or zooms within the same box",
)
.or_at_first("the range of `y`");
const SIZE: Key = key("size", ValueType::Pair, "", "the lengths of the x, y and z axes, in units")
    .or("`{12, 6}`, or `{8, 8, 5}` with `z`");
const LABELS: Key = key("labels", ValueType::Flag, "true", "whether the ticks are labelled with their numbers");
const GRID: Key = key("grid", ValueType::Flag, "false", "whether a grid line is drawn at each tick");
const POLAR: Key = key(
    "polar",
    ValueType::Flag,
    "false",
    "whether the grid is of rings and rays; points on it are still given as x and y",
);

const LOG: Key =
    key("log", ValueType::Flag, "false", "whether the axis is logarithmic, with ticks at the powers of ten");
const TITLE: Key =
    key("title", ValueType::Text, "", "the name that is written by the axis: text, or maths between `$` signs")
        .or("no title");
const TICK_LABEL: Key = key(
    "label",
    ValueType::Other("(number) -> (string | number)?"),
    "",
    "a function from a tick's value to its label, which gives nil for no label",
)
.or("the value as a number");
pub const AXIS: Signature = Signature::of(&[LOG, TITLE, TICK_LABEL]).with_entries("number", 3);

pub const AXES: Function = Function {
    name: "axes",
    help: "Axes with ticks and labels. Its parts are `\"x\"`, `\"y\"`, `\"z\"`, `\"grid\"` and `\"labels\"`. \
           `stroke` colours the lines and `fill` the labels; either alone colours both.",
    example: &["add(axes{ x = {-2, 2, 1}, y = {-1, 1, 1}, size = {4, 2} })"],
    body: Body::Kind {
        signature: object(&[X, Y, Z, SIZE, LABELS, GRID, POLAR, X_RANGE, Y_RANGE]),
        make: |call| axes(call, false),
    },
};

const WHOLE_VIEW: &str = "all of the view, with a line at each unit";
const PLANE_LABELS: Key = Key { default: "false", ..LABELS };

pub const PLANE: Function = Function {
    name: "plane",
    help: "Axes with a square grid, whose units and origin are those of the scene.",
    example: &["add(plane{ x = {-2, 2}, y = {-1, 2}, labels = true })"],
    body: Body::Kind {
        signature: object(&[X.or(WHOLE_VIEW), Y.or(WHOLE_VIEW), PLANE_LABELS, POLAR, X_RANGE, Y_RANGE]),
        make: |call| axes(call, true),
    },
};

/// What a call says of one axis.
#[derive(Clone, Default)]
struct Written {
    range: Option<DVec2>,
    is_log: bool,
    axis: Axis,
    label: Option<mlua::Function>,
}

fn read_axis(context: Context<'_>, name: &'static str, value: &Value) -> Outcome<Written> {
    let entries = value
        .as_vector()
        .map(|pair| context.lua.create_sequence_from([pair.x(), pair.y()]))
        .transpose()?
        .map(Value::Table);
    let call =
        Call::nested(context, name, &AXIS, entries.as_ref().unwrap_or(value)).map_err(|fault| fault.inside(name))?;
    let numbers: Vec<f64> = call.entries.iter().map(|entry| convert::number(name, entry)).collect::<Outcome<_>>()?;
    let is_log = call.flag(&LOG)?;
    let (range, step) = match numbers[..] {
        [] => (None, None),
        [from, to] if from < to => (Some(DVec2::new(from, to)), None),
        [_, _, _] if is_log => {
            return Err(Fault::new("a step does nothing on a log axis, whose ticks are at the powers of ten"));
        }
        [from, to, step] if from < to && step > 0.0 => (Some(DVec2::new(from, to)), Some(step)),
        _ => return Err(Fault::new(format!("`{name}` must be {{from, to}} or {{from, to, step}}, rising"))),
    };
    let title = call.optional(&TITLE, |title| label::art(context, TITLE.name, title));
    let label = call.optional(&TICK_LABEL, |label| convert::function(TICK_LABEL.name, label));
    let inside = |fault: Fault| fault.inside(name);
    Ok(Written { range, is_log, axis: Axis { step, title: title.map_err(inside)? }, label: label.map_err(inside)? })
}

fn axes(call: &Call<'_>, is_plane: bool) -> Outcome<ObjectId> {
    let context = call.context;
    let is_line = call.given(&Y) == Some(&Value::Boolean(false));
    let is_polar = call.flag(&POLAR)?;
    let read = |keys: [&'static Key; 2]| -> Outcome<Written> {
        call.either(keys[0], keys[1])?;
        let key = if call.has(keys[1]) { keys[1] } else { keys[0] };
        Ok(call.optional(key, |value| read_axis(context, key.name, value))?.unwrap_or_default())
    };
    let mut written = [read([&X, &X_RANGE])?, if is_line { Written::default() } else { read([&Y, &Y_RANGE])? }];
    call.refuse(
        &POLAR,
        is_polar && (is_line || written.iter().any(|axis| axis.is_log)),
        "on a number line or a log axis",
    )?;
    call.refuse(&GRID, is_line, "on a number line")?;
    call.refuse(&Y_RANGE, is_line, "on a number line")?;

    let third = call.given(&Z).filter(|z| !is_plane && (z.is_table() || z.is_vector()));
    let third = third.map(|_| call.read(&Z, |z| read_axis(context, Z.name, z))).transpose()?;
    if let Some(third) = &third {
        call.refuse(&Z, is_line, "on a number line")?;
        if third.is_log {
            return Err(Fault::new("the z axis cannot be a log axis")
                .hint("plot `math.log10` of the height")
                .at_key(Z.name));
        }
    }
    let view = context.recorder().sampler().view();
    let around = |reach: f64| DVec2::new(-reach, reach);
    let radius = written.iter().find_map(|axis| axis.range).map_or(3.0, |range| range.abs().max_element());
    let usual = match (is_plane, is_polar) {
        (true, _) => [DVec2::new(view.x0, view.x1), DVec2::new(view.y0, view.y1)],
        (_, true) => [around(radius); 2],
        _ if third.is_some() => [around(4.0); 2],
        _ => [around(6.0), around(3.0)],
    };
    let mut ranges = [0, 1].map(|axis| written[axis].range.unwrap_or(usual[axis]));
    if is_polar && written[1].range.is_none() && ranges[0].x == 0.0 {
        ranges[0] = around(radius);
    }
    let spans = DVec2::from(ranges.map(|range| range.y - range.x));
    let size = call.maybe(&SIZE, PropertyValue::pair)?;
    let mut size = size.unwrap_or(if is_plane {
        spans
    } else if is_polar {
        spans / spans.y * 6.0
    } else if third.is_some() {
        DVec2::splat(8.0)
    } else {
        DVec2::new(12.0, 6.0)
    });
    if is_line {
        (ranges[1], size.y) = (Chart::PLAIN.ranges[1], Chart::PLAIN.size.y);
    }
    let depth = call
        .maybe(&SIZE, |size| size.as_number().unwrap_or(size.triple().z))?
        .filter(|&depth| depth != 0.0)
        .unwrap_or(5.0);
    if size.min_element() <= 0.0 || depth < 0.0 {
        return Err(Fault::new("`size` must be above 0").at_key(SIZE.name));
    }
    for axis in written.iter_mut().filter(|axis| is_plane && !axis.is_log && spans.max_element() <= 200.0) {
        axis.axis.step.get_or_insert(1.0);
    }
    let upright = third.as_ref().map(|third| (third.range.unwrap_or(around(2.5)), depth));
    let third = third.unwrap_or_default();
    let first = Chart { ranges, is_log: written.each_ref().map(|axis| axis.is_log), size, upright };
    let lines = written.iter().take(2 - usize::from(is_line)).map(|axis| axis.axis.clone()).collect();
    let is_numbered = call.flag(if is_plane { &PLANE_LABELS } else { &LABELS })?;
    let axes = Arc::new(Axes {
        first,
        axes: lines,
        upright: third.axis,
        is_numbered,
        is_polar,
        has_ticks: !is_plane || is_numbered,
    });
    axes.check()?;

    let has_grid = !is_line && (is_plane || is_polar || call.flag(&GRID)?);
    let [x, y] = written.map(|axis| axis.label);
    let members = members(context, &axes, has_grid.then_some(is_plane), [x, y, third.label])?;
    let frame = context.recorder().sampler().bounds_through(&members, DAffine2::IDENTITY).unwrap_or_default();
    let spec = ShapeSpec::new(Whole { first, frame }, if is_line { &[X_RANGE] } else { &[X_RANGE, Y_RANGE] })
        .with(&X_RANGE, ranges[0]);
    let given = call.given.iter().filter(|given| upright.is_none() || given.0.name != Z.name).cloned().collect();
    let call = &Call { given, ..Call::empty(context, call.name, &call.signature) };
    let mut whole = blueprint(call, if is_line { spec } else { spec.with(&Y_RANGE, ranges[1]) })?;
    if is_plane && whole.given.iter().all(|given| given.0 != Property::At) {
        whole.given.push((Property::At, Extent::from(first.window()).center.into()));
    }
    context.model().create_group(whole, members)
}

/// `grid` says whether there is one, and whether it is a plane's.
fn members(
    context: Context<'_>,
    axes: &Arc<Axes>,
    grid: Option<bool>,
    labels: [Option<mlua::Function>; 3],
) -> Outcome<Vec<ObjectId>> {
    let described = |part: Part, given| {
        Blueprint::plain(
            part.name(),
            OnChart::spec(Member { axes: axes.clone(), part }, Some(axes.first), &[SAMPLES]),
            given,
        )
    };
    let mut members = Vec::new();
    if let Some(is_plane) = grid {
        let mut look = vec![(
            Property::Stroke,
            PropertyValue::Paint(PaintSlot::solid(if is_plane { PLANE_GRID } else { GRID_COLOR })),
        )];
        look.extend(is_plane.then(|| (Property::StrokeWidth, PLANE_GRID_PIXELS.into())));
        members.push(context.model().create(described(Part::Grid, look))?);
        context.recorder().set_independent(members[0], &[Property::Fill, Property::Stroke]);
    }
    for axis in 0..axes.axes.len() + usize::from(axes.first.upright.is_some()) {
        members.push(context.model().create(described(Part::Line(axis), Vec::new()))?);
    }
    let own = axes.clone();
    if labels.iter().any(Option::is_some) {
        let sampling = move |batch: Batch<'_>, _: &ShapeSpec, chart: Option<Chart>| {
            let of_axis = |axis: usize| {
                let label = |function: &mlua::Function, value: f64| match function.call(value + 0.0)? {
                    Value::Nil | Value::Boolean(false) => Ok((value, Arc::default())),
                    label => Ok((value, label::art(batch.context, "what `label` gives", &label)?)),
                };
                let values = || own.values(&chart.unwrap_or(own.first), axis).into_iter();
                labels[axis]
                    .as_ref()
                    .map(|function| values().map(|value| label(function, value)).collect::<Outcome<Vec<_>>>())
                    .transpose()
            };
            Ok(Samples::Labels(TickLabels([of_axis(0)?, of_axis(1)?, of_axis(2)?])))
        };
        members.push(live::create(
            context,
            described(Part::Labels, Vec::new()),
            Some(axes.first),
            Rc::new(sampling),
            |spec| spec,
        )?);
    } else if axes.is_numbered || axes.axes.iter().chain([&axes.upright]).any(|axis| axis.title.is_some()) {
        members.push(context.model().create(described(Part::Labels, Vec::new()))?);
    }
    let mut recorder = context.recorder();
    for &member in &members {
        let name = recorder.object(member).maker;
        recorder.set_tag(member, Some(name.into()));
    }
    Ok(members)
}

/// Whether these axes have numbers along this one of them.
pub fn is_numbered(recorder: &Recorder, axes: ObjectId, axis: usize) -> bool {
    let mut members = recorder.object(axes).family().members.iter().map(|&member| &recorder.object(member).spec);
    members.any(|spec| {
        let Some(OnChart { kind: Member { axes, part: Part::Labels }, .. }) = spec.downcast::<OnChart<Member>>() else {
            return false;
        };
        match spec.get(&SAMPLES) {
            PropertyValue::Samples(samples)
                if let Samples::Labels(TickLabels(own)) = &**samples
                    && let Some(own) = &own[axis] =>
            {
                own.iter().any(|label| !label.1.pieces.is_empty())
            }
            _ => axes.is_numbered,
        }
    })
}

#[derive(Debug)]
struct Whole {
    first: Chart,
    /// The box around its members when it was made, which its anchor refers to.
    frame: Rect,
}

impl Kind for Whole {
    fn traits(&self) -> Traits {
        Traits {
            origin: Origin::ArtZero,
            has_chart: true,
            default_paint: DefaultPaint::Fill(Color::WHITE),
            ..Traits::structural(Role::Group)
        }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        self.chart(spec).iter().try_for_each(Chart::check)?;
        Ok(Art { frame: self.frame, ..Art::default() }.into())
    }

    fn may_refuse(&self, _key: &Key, _: &PropertyValue) -> bool {
        true
    }

    fn chart(&self, spec: &ShapeSpec) -> Option<Chart> {
        Some(Chart {
            ranges: [0, 1].map(|axis| spec.values.get(axis).map_or(self.first.ranges[axis], PropertyValue::pair)),
            ..self.first
        })
    }
}

#[derive(Clone, Copy, Debug)]
enum Part {
    Grid,
    Line(usize),
    Labels,
}

impl Part {
    fn name(self) -> &'static str {
        match self {
            Self::Grid => "grid",
            Self::Line(axis) => ["x", "y", "z"][axis],
            Self::Labels => "labels",
        }
    }
}

#[derive(Debug)]
struct Member {
    axes: Arc<Axes>,
    part: Part,
}

impl Charted for Member {
    fn traits(&self) -> Traits {
        let lines = Traits { lies_in_whole: true, default_paint: DefaultPaint::Fill(Color::WHITE), ..Traits::LINE };
        match self.part {
            Part::Labels => Traits {
                paint_mode: PaintMode::Label,
                is_writing: true,
                default_paint: DefaultPaint::Outline,
                unused: Traits::SOLID.unused,
                ..lines
            },
            Part::Grid | Part::Line(_) => lines,
        }
    }

    fn art(&self, spec: &ShapeSpec, chart: &Chart) -> Art {
        match (self.part, spec.get(&SAMPLES)) {
            (Part::Grid, _) => self.axes.grid(chart),
            (Part::Line(2), _) => self.axes.standing_line(chart),
            (Part::Line(axis), _) => self.axes.line(chart, axis),
            (_, PropertyValue::Samples(samples)) if let Samples::Labels(own) = &**samples => {
                self.axes.labels(chart, own)
            }
            (Part::Labels, _) => self.axes.labels(chart, &TickLabels::default()),
        }
    }
}
