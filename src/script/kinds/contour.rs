//! The lines along which a function of the plane has some values.

use std::rc::Rc;

use super::chart::{AXES, Charted, Region, X, Y, axes_of, create_live, function_of};
use crate::scene::kind::{ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, property};
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::batch::{Arguments, Batch};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::object;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::live::{LIVE, SAMPLES};
use crate::shape::plot::{Chart, Contours, Samples};
use crate::shape::{Art, to_affine};

const MOST_LEVELS: usize = 200;

const LEVELS: Key = property(
    "levels",
    ValueType::Values,
    "{0}",
    "the values of the function at which lines are drawn; each value's lines are one part",
);

pub const CONTOUR: Function = Function {
    name: "contour",
    help: "The lines along which a function of x and y has the values in `levels`.",
    example: &["add(contour{ function(x, y) return x^4 + y^4 - 2 end })"],
    body: Body::Kind {
        signature: object(&[LEVELS, X, Y, AXES, LIVE, SAMPLES]).with_entries("(number, number) -> number?", 1),
        make: contour,
    },
};

fn contour(call: &Call<'_>) -> Outcome<ObjectId> {
    let function = function_of(call)?;
    let region = Region::of(call, axes_of(call)?.1)?;
    let sampling = move |batch: Batch<'_>, spec: &ShapeSpec, axes: Option<Chart>| {
        let levels = spec.get(&LEVELS).values();
        if !(1..=MOST_LEVELS).contains(&levels.len()) {
            return Err(Fault::new(format!("`levels` must have from 1 number to the limit of {MOST_LEVELS}"))
                .at_key(LEVELS.name));
        }
        let chart = axes.unwrap_or(Chart::PLAIN);
        let art_from_scaled = chart.art_from_scaled();
        let scaled_from_art = art_from_scaled.inverse();
        let contours = Contours::trace(
            chart,
            to_affine(art_from_scaled).transform_rect_bbox(region.shown(axes)),
            levels,
            |points| {
                let points = points.iter().map(|&point| chart.unscaled(scaled_from_art.transform_point2(point)));
                batch.each(&function, Arguments::XAndY, points, |_, answer| {
                    answer.number("what the function of `contour` gives")
                })
            },
        );
        contours.map(Samples::Contours)
    };
    create_live(call, Contour, call.signature.keys, Rc::new(sampling), |spec| spec)
}

#[derive(Debug)]
struct Contour;

impl Charted for Contour {
    fn traits(&self) -> Traits {
        Traits { has_parts: true, ..Traits::LINE }
    }

    fn art(&self, spec: &ShapeSpec, chart: &Chart) -> Art {
        if let Samples::Contours(contours) = &**spec.get(&SAMPLES).samples() {
            contours.art(chart)
        } else {
            Art::default()
        }
    }
}
