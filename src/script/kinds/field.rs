//! A vector field, as arrows or as a flow.

use std::rc::Rc;

use glam::DVec2;
use kurbo::Rect;

use super::chart::{self, AXES, Charted, Region, X, Y, axes_of, create_live, function_of};
use crate::scene::kind::{DefaultPaint, ShapeSpec, Traits};
use crate::scene::property::Property;
use crate::scene::schema::{Key, Usage, ValueType, key, property};
use crate::scene::state::PIXEL;
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::batch::{Arguments, Batch};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::object;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::live::{LIVE, SAMPLES};
use crate::shape::plot::{Chart, ColorScale, Palette, Samples, VectorGrid, nice_step};
use crate::shape::{Art, StrokeStyle, rect_size, to_vector};
use crate::timing::Color;

const MOST_ARROWS: f64 = 100_000.0;
/// In scene units: the least room between arrows that are given no step, and that between the samples of a flow.
const LEAST_SPACING: f64 = 0.45;
const FLOW_SAMPLES: f64 = 0.16;
const STREAK_PIXELS: f64 = 3.0;
const USUAL_COLORS: [[u8; 4]; 4] =
    [[0x4f, 0x8f, 0xe0, 0xff], [0x6f, 0xd0, 0xa0, 0xff], [0xf5, 0xd5, 0x60, 0xff], [0xf5, 0x70, 0x60, 0xff]];

const STEP: Key = key(
    "step",
    ValueType::Pair,
    "",
    "the distance between arrows or streaks, in the axes' units: one number, or `{x, y}`",
)
.or("about half a scene unit");
const COLORS: Key = Key {
    help: "a list of colours from weak to strong, or a colour map's name; `fill` or `stroke` gives one colour",
    ..chart::COLORS
}
.or("blue to red");
const RANGE: Key = property(
    "range",
    ValueType::Range,
    "",
    "the lengths of vector that count as weakest and strongest, as `{least, most}`",
)
.or("from 0 to a length that suits the field when it is made");
const SPEED: Key = key(
    "speed",
    ValueType::Size,
    "1.2",
    "the speed of the streaks where the field is strongest, in scene units a second",
)
.used_as(Usage::Fixed);

pub const FIELD: Function = Function {
    name: "field",
    help: "A vector field: arrows that show a function from x and y to a vector. Each arrow is a part.",
    example: &["add(field{ function(x, y) return vec(-y, x) end, x = {-2, 2}, y = {-1, 1}, step = 1 })"],
    body: Body::Kind {
        signature: object(&[X, Y, AXES, STEP, COLORS, RANGE, LIVE, SAMPLES]).with_entries("(number, number) -> any", 1),
        make: |call| field(call, false),
    },
};

pub const FLOW: Function = Function {
    name: "flow",
    help: "Streaks that stream along a vector field, which is a function from x and y to a vector. They move \
           while it is on screen.",
    example: &["add(flow{ function(x, y) return vec(-y, x) end, x = {-2, 2}, y = {-1, 1} })", "wait(2)"],
    body: Body::Kind {
        signature: object(&[X, Y, AXES, STEP, COLORS, RANGE, SPEED, LIVE, SAMPLES])
            .with_entries("(number, number) -> any", 1),
        make: |call| field(call, true),
    },
};

fn dimensions(area: Rect) -> DVec2 {
    rect_size(area)
}

fn field(call: &Call<'_>, flows: bool) -> Outcome<ObjectId> {
    let function = function_of(call)?;
    let first = axes_of(call)?.1;
    let region = Region::of(call, first)?;
    let given = call.maybe(&STEP, PropertyValue::pair)?;
    if given.is_some_and(|step| {
        !(step.min_element() > 0.0 && (dimensions(region.shown(first)) / step + 1.0).element_product() <= MOST_ARROWS)
    }) {
        return Err(
            Fault::new("`step` must be above 0, and leave no more arrows than the limit of 100,000").at_key(STEP.name)
        );
    }
    let scale_of = |chart: Option<Chart>| chart.unwrap_or(Chart::PLAIN).art_from_scaled().transform_vector2(DVec2::ONE);
    let sampling = move |batch: Batch<'_>, _: &ShapeSpec, axes: Option<Chart>| {
        let (area, chart) = (region.shown(axes), axes.unwrap_or(Chart::PLAIN));
        let (corner, size) = (to_vector(area.origin()), dimensions(area));
        let (origin, step, counts) = if flows {
            let cells = (size * scale_of(axes) / FLOW_SAMPLES).ceil().clamp(DVec2::ONE, DVec2::splat(200.0));
            (corner, size / cells, cells + 1.0)
        } else {
            let round = (LEAST_SPACING / scale_of(axes)).max(size / 200.0).map(nice_step);
            let step = given.filter(|step| (size / step).element_product() <= MOST_ARROWS).unwrap_or(round);
            let first = (corner / step - 1e-6).ceil();
            (first * step, step, ((corner + size) / step + 1e-6).floor() - first + 1.0)
        };
        let grid = VectorGrid::sample(origin, step, counts.as_usizevec2(), |points| {
            let points = points.iter().map(|&point| chart.unscaled(point));
            batch.each(&function, Arguments::XAndY, points, |_, answer| {
                answer.point("what the function of a field gives")
            })
        });
        grid.map(Samples::Vectors)
    };
    let colors = chart::palette(call, &COLORS)?.unwrap_or_else(|| Palette(USUAL_COLORS.map(Color::from_bytes).into()));
    let spacing = flows.then(|| given.map_or(LEAST_SPACING, |step| (step * scale_of(first)).element_product().sqrt()));
    let with_range = |spec: ShapeSpec| {
        let usual = grid_of(&spec).usual_strength();
        if spec.get(&RANGE).is_unset() { spec.with(&RANGE, DVec2::new(0.0, usual)) } else { spec }
    };
    create_live(call, Field { colors, spacing }, call.signature.keys, Rc::new(sampling), with_range)
}

fn grid_of(spec: &ShapeSpec) -> &VectorGrid {
    if let Samples::Vectors(grid) = &**spec.get(&SAMPLES).samples() {
        grid
    } else {
        unreachable!("a field's samples are vectors")
    }
}

#[derive(Debug)]
struct Field {
    colors: Palette,
    /// For a flow, the room between its streaks in the scene.
    spacing: Option<f64>,
}

impl Field {
    fn color_scale(&self, spec: &ShapeSpec) -> ColorScale<'_> {
        ColorScale {
            colors: &self.colors,
            range: spec.get(&RANGE).as_point().unwrap_or_else(|| DVec2::Y * grid_of(spec).usual_strength()),
        }
    }
}

impl Charted for Field {
    fn traits(&self) -> Traits {
        const OF_A_STROKE: &[Property] =
            &[Property::StrokeWidth, Property::Dash, Property::Cap, Property::Join, Property::Trim];
        let traits = if self.spacing.is_some() {
            Traits { is_boxed_by_frame: true, ..Traits::LINE }
        } else {
            Traits { needs_stroke_width: false, unused: OF_A_STROKE, ..Traits::SOLID }
        };
        Traits { default_paint: DefaultPaint::None, has_parts: true, ..traits }
    }

    fn art(&self, spec: &ShapeSpec, chart: &Chart) -> Art {
        self.moving_art(spec, chart, 0.0, false).unwrap_or_else(|| grid_of(spec).arrows(chart, &self.color_scale(spec)))
    }

    fn moving_art(&self, spec: &ShapeSpec, chart: &Chart, age: f64, tells_origins: bool) -> Option<Art> {
        let motion = [self.spacing?, spec.get(&SPEED).number(), age];
        Some(grid_of(spec).streaks(
            chart,
            &self.color_scale(spec),
            &StrokeStyle::round(STREAK_PIXELS * PIXEL),
            motion,
            tells_origins,
        ))
    }
}
