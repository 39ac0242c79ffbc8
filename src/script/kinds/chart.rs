//! What the kinds that are drawn on axes share: their keys, and art that follows the axes' ranges.

use std::fmt::Debug;

use glam::DVec2;
use kurbo::Rect;
use mlua::Value;

use crate::diagnostic::Diagnostic;
use crate::scene::kind::{Built, Geometry, Kind, Origin, Plot, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::state::State;
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome, Sampler};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::blueprint_in;
use crate::script::runtime::live::{self, Sampling};
use crate::script::runtime::{convert, read};
use crate::shape::Art;
use crate::shape::plot::{Chart, Palette};

pub const AXES: Key =
    key("axes", ValueType::Object, "", "the `axes` or `plane` that it is drawn on, and whose units it uses")
        .or("it is in scene units");
pub const X: Key = key("x", ValueType::Range, "", "the range of x that it covers, as `{from, to}`")
    .or("that of its axes, or else of the view");
pub const Y: Key = key("y", ValueType::Range, "", "the range of y that it covers, as `{from, to}`")
    .or("that of its axes, or else of the view");
pub const COLORS: Key = key(
    "colors",
    ValueType::Other("{ string | Color } | string"),
    "",
    "a list of colours, or the name of a colour map",
);

/// The axes that a call names, and what they show at the cursor.
pub fn axes_of(call: &Call<'_>) -> Outcome<(Option<ObjectId>, Option<Chart>)> {
    let Some(id) = call.maybe(&AXES, PropertyValue::object)? else { return Ok((None, None)) };
    let recorder = call.context.recorder();
    if !recorder.object(id).spec.traits.has_chart {
        return Err(Fault::new("`axes` must be an object made by `axes{}` or `plane{}`").at_key(AXES.name));
    }
    Ok((Some(id), recorder.sampler().chart(id)))
}

/// The colours that a call gives under `key`.
pub fn palette(call: &Call<'_>, key: &Key) -> Outcome<Option<Palette>> {
    call.optional(key, |colors| match colors {
        Value::String(name) => {
            let name = name.to_string_lossy();
            Palette::named(&name).ok_or_else(|| Diagnostic::unknown("colour map", &name, Palette::names()).into())
        }
        _ => {
            let entries = convert::list(key.name, "a list of colours, or a name such as \"viridis\"", colors)?;
            entries.first().ok_or_else(|| convert::mismatch(key.name, "at least one colour", colors))?;
            entries.iter().map(|color| read::color(call.context, key.name, color)).collect::<Outcome<_>>().map(Palette)
        }
    })
}

/// The part of the plane that a function is asked about.
#[derive(Clone, Copy)]
pub struct Region {
    given: [Option<DVec2>; 2],
    view: Rect,
}

impl Region {
    pub fn of(call: &Call<'_>, chart: Option<Chart>) -> Outcome<Self> {
        let range = |key: &Key, axis: usize| match call.maybe(key, PropertyValue::pair)? {
            Some(range) if !(range.x < range.y && range.abs().max_element() < 1e100) => {
                Err(Fault::new(format!("`{}` must be {{from, to}}, rising", key.name)).at_key(key.name))
            }
            Some(range) if range.x <= 0.0 && chart.is_some_and(|chart| chart.is_log[axis]) => {
                Err(Fault::new("a range on a log axis must be above 0").at_key(key.name))
            }
            range => Ok(range),
        };
        Ok(Self { given: [range(&X, 0)?, range(&Y, 1)?], view: call.context.recorder().sampler().view() })
    }

    /// All of it, in scaled units.
    pub fn whole(&self, chart: Option<Chart>) -> Rect {
        let Rect { x0, y0, x1, y1 } = self.view;
        let outer = chart.map_or([DVec2::new(x0, x1), DVec2::new(y0, y1)], |chart| chart.ranges);
        chart.unwrap_or(Chart::PLAIN).scaled_box([0, 1].map(|axis| self.given[axis].unwrap_or(outer[axis])))
    }

    /// What the axes show of it.
    pub fn shown(&self, chart: Option<Chart>) -> Rect {
        self.whole(chart).intersect(chart.unwrap_or(Chart::PLAIN).window())
    }
}

/// Art that depends on a chart.
pub trait Charted: Debug + Send + Sync + 'static {
    fn traits(&self) -> Traits;

    fn art(&self, spec: &ShapeSpec, chart: &Chart) -> Art;

    /// Its art, if that moves while it is on screen, after `age` seconds. See [`Sampler::tells_origins`].
    fn moving_art(&self, _spec: &ShapeSpec, _chart: &Chart, _age: f64, _tells_origins: bool) -> Option<Art> {
        None
    }

    /// See [`Kind::plot`].
    fn plot(&self, _spec: &ShapeSpec, _chart: Chart) -> Option<Plot> {
        None
    }

    /// See [`Kind::implied`].
    fn implied(&self, _spec: &ShapeSpec, _chart: &Chart, _key: &Key) -> Option<PropertyValue> {
        None
    }
}

/// The kind that a [`Charted`] is.
#[derive(Debug)]
pub struct OnChart<C> {
    pub kind: C,
    /// The chart that it was made on.
    pub first: Chart,
}

impl<C: Charted> OnChart<C> {
    pub fn spec(kind: C, first: Option<Chart>, keys: &'static [Key]) -> ShapeSpec {
        ShapeSpec::new(Self { kind, first: first.unwrap_or(Chart::PLAIN) }, keys)
    }
}

/// Makes an object on the call's axes, whose samples come from a function.
pub fn create_live(
    call: &Call<'_>,
    kind: impl Charted,
    keys: &'static [Key],
    sampling: Sampling,
    finish: impl FnOnce(ShapeSpec) -> ShapeSpec,
) -> Outcome<ObjectId> {
    let (axes, chart) = axes_of(call)?;
    live::create(call.context, blueprint_in(call, OnChart::spec(kind, chart, keys), axes)?, chart, sampling, finish)
}

/// The function that is a call's first entry.
pub fn function_of(call: &Call<'_>) -> Outcome<mlua::Function> {
    convert::function(&format!("what `{}` draws", call.name), call.first("a function of x and y")?)
}

impl<C: Charted> Kind for OnChart<C> {
    fn traits(&self) -> Traits {
        let traits = self.kind.traits();
        Traits {
            origin: if traits.lies_in_whole { Origin::ArtZero } else { Origin::Points },
            is_live: true,
            is_volatile: true,
            ..traits
        }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(self.first.lay(self.kind.art(spec, &self.first)).into())
    }

    fn live_geometry(&self, scene: &Sampler<'_>, id: ObjectId, state: &State<'_>) -> Option<Geometry> {
        let chart = scene.chart(id).unwrap_or(self.first);
        if let Some(art) = self.kind.moving_art(&state.spec, &chart, scene.age(state), scene.tells_origins) {
            return Some(chart.lay(art).into());
        }
        let geometry = Geometry::from((chart != self.first).then(|| chart.lay(self.kind.art(&state.spec, &chart)))?);
        let is_moving = [id].into_iter().chain(scene.axes_of(id)).any(|id| scene.is_reshaping(scene.object(id)));
        Some(if is_moving { geometry.volatile() } else { geometry })
    }

    fn plot(&self, spec: &ShapeSpec, chart: Option<Chart>) -> Option<Plot> {
        self.kind.plot(spec, chart.unwrap_or(self.first))
    }

    fn implied(&self, scene: &Sampler<'_>, id: ObjectId, key: &Key) -> Option<PropertyValue> {
        self.kind.implied(&scene.state(id).spec, &self.first, key)
    }
}
