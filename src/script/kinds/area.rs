//! The area under a plot.

use std::sync::Arc;

use glam::DVec2;

use super::plot;
use crate::scene::kind::Plot;
use crate::scene::kind::{Built, DefaultPaint, Kind, Origin, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::value::PropertyValue;
use crate::scene::{ObjectId, Outcome, Sampler, limits};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create_in, object};
use crate::script::runtime::convert;
use crate::script::runtime::function::{Body, Function};
use crate::timing::Color;

const FILL: Color = Color::from_bytes([0x7d, 0xb4, 0xff, 0x66]);

const X: Key = property("x", ValueType::Range, "", "from where to where").or("the whole plot");
const BARS: Key =
    property("bars", ValueType::Count(1, limits::CORNERS), "", "draws so many rectangles, which are its parts")
        .or("one area");

pub const AREA: Function = Function {
    name: "area",
    help: "The area under a plot.",
    body: Body::Kind {
        signature: object(&[X, BARS]).with_entries("Object", 1),
        example: "area{ plot{ math.cos, x = {-1.5, 1.5} }, bars = 4 }",
        make: area,
    },
};

fn area(call: &Call<'_>) -> Outcome<ObjectId> {
    let plot = convert::object("the plot", call.first("a plot")?)?;
    create_in(call, ShapeSpec::new(Area(plot::graph_of(call, plot)?), call.signature.keys), Some(plot))
}

#[derive(Debug)]
struct Area(Arc<Plot>);

impl Kind for Area {
    fn traits(&self) -> Traits {
        Traits {
            origin: Origin::Points,
            default_paint: DefaultPaint::Fill(FILL),
            has_parts: true,
            is_volatile: true,
            ..Traits::SHAPE
        }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        let Plot { graph, art_from_units } = &*self.0;
        let range = spec.get(&X).as_point().map_or(graph.range(), |range| range.to_array());
        let bars = spec.get(&BARS).as_number().map(|bars| (bars.round() as u32).clamp(1, limits::CORNERS));
        Ok(graph.area(range, bars, *art_from_units).into())
    }

    fn implied(&self, _: &Sampler<'_>, _: ObjectId, key: &Key) -> Option<PropertyValue> {
        (key.name == X.name).then(|| DVec2::from(self.0.graph.range()).into())
    }
}
