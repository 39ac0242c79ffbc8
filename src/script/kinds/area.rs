//! The area under a plot.

use glam::DVec2;

use super::plot;
use crate::scene::kind::Plot;
use crate::scene::kind::{Built, DefaultPaint, Geometry, Kind, Origin, ShapeSpec, Traits};
use crate::scene::schema::{Key, Usage, ValueType, key, property};
use crate::scene::state::State;
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome, Sampler, limits};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create_in, object};
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::shape::Art;
use crate::timing::Color;

const FILL: Color = Color::from_bytes([0x7d, 0xb4, 0xff, 0x66]);

const X: Key =
    property("x", ValueType::Range, "", "the range of x that it covers, as `{from, to}` in the plot's units")
        .or("the whole plot");
const BARS: Key = property(
    "bars",
    ValueType::Count(1, limits::CORNERS),
    "",
    "the number of rectangles that stand for the area, as in a Riemann sum; they are its parts",
)
.or("one smooth area");

const TO: Key = key("to", ValueType::Object, "", "a second plot on the same axes; the area lies between the two")
    .or("it reaches to the x axis")
    .used_as(Usage::Fixed);

pub const AREA: Function = Function {
    name: "area",
    help: "The area under a plot, or between two plots.",
    example: &["add(area{ plot{ math.cos, x = {-1.5, 1.5} }, bars = 4 })", "add(plot{ math.cos, x = {-1.5, 1.5} })"],
    body: Body::Kind { signature: object(&[X, BARS, TO]).with_entries("Object", 1), make: area },
};

fn area(call: &Call<'_>) -> Outcome<ObjectId> {
    let plot = convert::object("the plot", call.first("a plot")?)?;
    let floor = call.maybe(&TO, PropertyValue::object)?;
    let first = Area {
        plot: plot::plot_of(call, plot)?,
        floor: floor.map(|floor| plot::plot_of(call, floor)).transpose().map_err(|fault| fault.at_key(TO.name))?,
    };
    let axes_of = |plot| call.context.recorder().sampler().axes_of(plot);
    if floor.is_some_and(|floor| axes_of(floor) != axes_of(plot)) {
        return Err(Fault::new("an area lies between two plots on the same axes").at_key(TO.name));
    }
    create_in(call, ShapeSpec::new(first, call.signature.keys), Some(plot))
}

/// Its plots as they were when it was made.
#[derive(Debug, PartialEq)]
struct Area {
    plot: Plot,
    floor: Option<Plot>,
}

impl Area {
    fn now(scene: &Sampler<'_>, id: ObjectId) -> Option<Self> {
        let object = scene.object(id);
        Some(Self {
            plot: scene.plot(object.coordinate_parent?)?,
            floor: object.spec.get(&TO).as_object().and_then(|floor| scene.plot(floor)),
        })
    }

    fn art(&self, spec: &ShapeSpec) -> Art {
        let Plot { graph, chart } = &self.plot;
        let range = spec.get(&X).as_point().map_or(graph.range(), |range| range.to_array());
        let bars = spec.get(&BARS).as_number().map(|bars| (bars.round() as u32).clamp(1, limits::CORNERS));
        let level = chart.scaled(chart.crossing()).y;
        chart.lay(graph.area(
            self.floor.as_ref().map(|floor| &floor.graph),
            range,
            bars,
            level,
            chart.art_from_scaled(),
        ))
    }
}

impl Kind for Area {
    fn traits(&self) -> Traits {
        Traits {
            origin: Origin::Points,
            default_paint: DefaultPaint::Fill(FILL),
            has_parts: true,
            is_live: true,
            is_volatile: true,
            ..Traits::SHAPE
        }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(self.art(spec).into())
    }

    fn live_geometry(&self, scene: &Sampler<'_>, id: ObjectId, state: &State<'_>) -> Option<Geometry> {
        Some(Geometry::from(Self::now(scene, id).filter(|now| now != self)?.art(&state.spec)).volatile())
    }

    fn implied(&self, scene: &Sampler<'_>, id: ObjectId, key: &Key) -> Option<PropertyValue> {
        Some(DVec2::from((key.name == X.name).then(|| Self::now(scene, id))??.plot.graph.range()).into())
    }
}
