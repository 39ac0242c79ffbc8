//! The graph of a function of two numbers, or any sheet that such a function traces.

use std::rc::Rc;

use glam::{DVec2, DVec3, Vec2};
use mlua::Value;

use super::chart::{self, AXES, Charted, create_live, function_of};
use super::solids::{self, LIT, MOST_TRIANGLES};
use crate::scene::kind::{DefaultPaint, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, key, property};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::batch::{Answer, Arguments, Batch};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::object;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::host::Context;
use crate::script::runtime::live::{self, LIVE, SAMPLES};
use crate::script::runtime::{convert, read};
use crate::shape::Art;
use crate::shape::plot::{Chart, Palette, Patch, Samples};
use crate::shape::space::Solid;
use crate::timing::Color;

/// What it covers with no axes and no range.
const USUAL_RANGE: DVec2 = DVec2::new(-3.0, 3.0);
/// The cells of its grid each way, or fewer if it has fewer steps.
const USUAL_CELLS: f64 = 16.0;

const X: Key = property("x", ValueType::Range, "", "the range of the function's first argument, as `{from, to}`")
    .or("that of its axes, or `{-3, 3}`");
const Y: Key = Key { name: "y", help: "the range of the function's second argument, as `{from, to}`", ..X };
const STEPS: Key = key(
    "steps",
    ValueType::Pair,
    "64",
    "the number of cells in which it is sampled along each argument: one number, or `{x, y}`",
);
const COLORS: Key = key(
    "colors",
    ValueType::Other("{ string | Color } | string | (number, number) -> (string | Color)"),
    "",
    "colours from low to high, a colour map's name, or a function of the same arguments; `fill` tints them",
)
.or("one colour: `fill`, or else blue");
const RANGE: Key = property(
    "range",
    ValueType::Range,
    "",
    "the heights that get the first and the last of `colors`, as `{low, high}`",
)
.or("its lowest and its highest point");
const GRID: Key = key(
    "grid",
    ValueType::Other("boolean | number | Point"),
    "true",
    "whether grid lines are drawn on it, or the number of cells between them; `stroke` is their colour",
);

pub const SURFACE: Function = Function {
    name: "surface",
    help: "A surface to put in a `space`, from a function of two numbers that gives a height or a point. \
           Where it gives nil there is a gap.",
    example: &[
        r#"local saddle = surface{ function(x, y) return x * y / 2 end, x = {-2, 2}, y = {-1.5, 1.5}, steps = 12, colors = "viridis" }"#,
        "add(space{ saddle, tilt = 1, turn = 0.5 })",
    ],
    body: Body::Kind {
        signature: object(&[X, Y, AXES, STEPS, COLORS, RANGE, GRID, LIT, LIVE, SAMPLES])
            .with_entries("(number, number) -> any", 1),
        make: surface,
    },
};

/// The point of a chart's art for what the function gave when it was `asked`.
fn point_from(chart: &Chart, asked: DVec2, answer: Answer) -> Outcome<DVec3> {
    Ok(chart.to_space(match answer {
        Answer::Number(height) => asked.extend(height),
        Answer::Point(point) => point,
        Answer::Other(Value::Nil) => DVec3::NAN,
        other => return Err(other.mismatch("what a surface's function gives", "a height or a point")),
    }))
}

fn surface(call: &Call<'_>) -> Outcome<ObjectId> {
    let function = function_of(call)?;
    let steps = call.pair(&STEPS)?.round();
    if steps.min_element() < 1.0 || 2.0 * steps.element_product() > MOST_TRIANGLES as f64 {
        return Err(Fault::new("`steps` must be 1 or more, and make no more cells than the limit of a million")
            .at_key(STEPS.name));
    }
    let cells = call.read(&GRID, |grid| match grid {
        Value::Boolean(has_grid) => Ok(steps.min(DVec2::splat(USUAL_CELLS)) * f64::from(*has_grid)),
        _ => Some(read::typed(call.context, GRID.name, ValueType::Pair, grid)?.pair())
            .filter(|cells| cells.min_element() >= 1.0)
            .ok_or_else(|| convert::mismatch(GRID.name, "true, false, or 1 cell or more", grid)),
    })?;
    let coloring = call.given(&COLORS).and_then(Value::as_function).cloned();
    let palette = if coloring.is_some() { None } else { chart::palette(call, &COLORS)? };
    call.refuse(&RANGE, palette.is_none(), "unless `colors` is a list or a colour map")?;
    let kind = Surface { has_colors: call.has(&COLORS), palette, cells: cells.as_vec2() };
    let own = function.clone();
    let sampling = move |batch: Batch<'_>, spec: &ShapeSpec, axes: Option<Chart>| {
        let chart = axes.unwrap_or(Chart::PLAIN);
        let [x, y] = [(X, 0), (Y, 1)].map(|(key, axis)| {
            spec.get(&key).as_point().unwrap_or(axes.map_or(USUAL_RANGE, |chart| chart.ranges[axis]))
        });
        let [from, to] = [0, 1].map(|end| chart.scaled(DVec2::new(x[end], y[end])));
        let [columns, rows] = steps.as_usizevec2().to_array();
        let asked = || {
            let shares = (0..=rows)
                .flat_map(|row| (0..=columns).map(move |column| DVec2::new(column as f64, row as f64) / steps));
            shares.map(|share| chart.unscaled(from + (to - from) * share))
        };
        let points = batch
            .each(&own, Arguments::XAndY, asked(), |asked, answer| Ok(point_from(&chart, asked, answer)?.as_vec3()))?;
        let color =
            |_, answer: Answer| Ok(read::color(batch.context, "what `colors` gives", &answer.into_value())?.to_bytes());
        let colors =
            coloring.as_ref().map(|coloring| batch.each(coloring, Arguments::XAndY, asked(), color)).transpose()?;
        Ok(Samples::Surface(Patch { steps: [columns, rows], points, colors: colors.unwrap_or_default() }))
    };
    let id = create_live(call, kind, call.signature.keys, Rc::new(sampling), |spec| spec)?;
    live::keep_function(call.context, function);
    Ok(id)
}

/// For `:point`; `None` if the object is no surface.
pub fn point(context: Context<'_>, id: ObjectId, arguments: &[Value]) -> Option<Outcome<DVec3>> {
    live::call_again(context, id, |batch, function| {
        let [x, y] =
            [("x", 0), ("y", 1)].map(|(name, index)| convert::number(name, convert::argument(arguments, index)));
        let (asked, chart) = (DVec2::new(x?, y?), context.recorder().sampler().chart(id).unwrap_or(Chart::PLAIN));
        let point = batch
            .each(function, Arguments::XAndY, [asked].into_iter(), |asked, answer| point_from(&chart, asked, answer))?
            [0];
        if !point.is_finite() {
            return Err(Fault::new(format!("this surface has no point at {}, {}", asked.x, asked.y)).bad_value());
        }
        Ok(context.recorder().sampler().space_point(id, point))
    })
}

#[derive(Debug)]
struct Surface {
    has_colors: bool,
    palette: Option<Palette>,
    cells: Vec2,
}

impl Charted for Surface {
    fn traits(&self) -> Traits {
        let plain = solids::TRAITS;
        Traits {
            default_paint: if self.has_colors { DefaultPaint::Fill(Color::WHITE) } else { plain.default_paint },
            ..plain
        }
    }

    fn art(&self, spec: &ShapeSpec, chart: &Chart) -> Art {
        let Samples::Surface(patch) = &**spec.get(&SAMPLES).samples() else { return Art::default() };
        let range = spec.get(&RANGE).as_point().map(|range| range.map(|z| chart.elevation(z)));
        let mesh = patch.mesh(self.palette.as_ref(), range);
        Art::of_solid(Solid { mesh, scale: DVec3::ONE, lit: solids::lit(spec), cells: self.cells, faint_grid: 1.0 })
    }

    fn implied(&self, _: &ShapeSpec, chart: &Chart, key: &Key) -> Option<PropertyValue> {
        let axis = [X.name, Y.name].iter().position(|name| *name == key.name)?;
        Some(if *chart == Chart::PLAIN { USUAL_RANGE } else { chart.ranges[axis] }.into())
    }
}
