//! A small filled circle, which may ride a plot.

use super::plot;
use crate::scene::kind::{Built, DefaultPaint, Kind, Origin, Ride, ShapeSpec, Traits};
use crate::scene::schema::{Key, Usage, ValueType, key, property};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create, make, object};
use crate::script::runtime::function::{Body, Function};
use crate::shape::primitive;
use crate::timing::Color;

const RADIUS: Key = property("radius", ValueType::Size, "0.08", "the radius of the dot, in units");
const ON: Key = key("on", ValueType::Object, "", "a plot that the dot stays on, at its `x`")
    .or("it stands at `at`")
    .used_as(Usage::Fixed);
const X: Key =
    property("x", ValueType::Number, "0", "the x at which it sits on the plot that `on` names, in that plot's units");

pub const DOT: Function = Function {
    name: "dot",
    help: "A small filled circle. With `on` it stays on a plot, and shifting it changes its `x`.",
    example: &[r#"add(plot{ math.cos, x = {-3, 3}, stroke = "steelblue" })"#, "add(dot{ radius = 0.3, at = {0, 1} })"],
    body: Body::Kind { signature: object(&[RADIUS, ON, X]), make: dot },
};

fn dot(call: &Call<'_>) -> Outcome<ObjectId> {
    match call.maybe(&ON, PropertyValue::object)? {
        Some(plot) => {
            plot::plot_of(call, plot).map_err(|fault| fault.at_key(ON.name))?;
            make(call, Rider)
        }
        None if call.has(&X) => {
            Err(Fault::new("`x` is a place on a plot, so it needs `on`").hint("a dot's place is `at`").at_key(X.name))
        }
        None => create(call, ShapeSpec::new(Dot, &[RADIUS])),
    }
}

#[derive(Debug)]
struct Dot;

impl Kind for Dot {
    fn traits(&self) -> Traits {
        Traits { default_paint: DefaultPaint::Fill(Color::WHITE), is_round: true, keeps_shape: true, ..Traits::SHAPE }
    }

    fn build(&self, spec: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(primitive::ellipse(spec.get(&RADIUS).pair()).into())
    }
}

/// A dot on a plot.
#[derive(Debug)]
struct Rider;

impl Kind for Rider {
    fn traits(&self) -> Traits {
        Traits { origin: Origin::OnPlot, ..Dot.traits() }
    }

    fn build(&self, spec: &ShapeSpec, stroke_width: f64) -> Outcome<Built> {
        Dot.build(spec, stroke_width)
    }

    fn ride(&self, spec: &ShapeSpec) -> Option<Ride> {
        Some(Ride { plot: spec.get(&ON).object(), x: spec.property_of(&X) })
    }
}
