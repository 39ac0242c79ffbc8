//! A picture from a function, or from rows of numbers.

use std::rc::Rc;
use std::sync::Arc;

use glam::DVec2;
use image::RgbaImage;
use mlua::Value;

use super::chart::{self, AXES, Charted, OnChart, Region, X, Y, axes_of, create_live};
use crate::scene::kind::{DefaultPaint, ShapeSpec, Traits};
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::batch::{Answer, Arguments, Batch};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create_in, object};
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::host::Context;
use crate::script::runtime::live::{LIVE, SAMPLES};
use crate::script::runtime::{convert, read};
use crate::shape::plot::{Chart, Palette, Raster, Samples};
use crate::shape::{Art, rect_size};
use crate::timing::Color;

const LONGEST_SIDE: f64 = 2048.0;
/// Pixels to a scene unit, for a picture that is made once, and for one that is made again whenever something changes.
const FINE: f64 = 40.0;
const COARSE: f64 = 12.0;

const COLORS: Key =
    Key { help: "the colours that numbers are shown in: a list, or the name of a colour map", ..chart::COLORS }
        .or("`\"viridis\"`");
const RANGE: Key = key(
    "range",
    ValueType::Range,
    "{0, 1}",
    "the numbers that get the first and the last of `colors`, as `{first, last}`",
);
const STEPS: Key = key("steps", ValueType::Pair, "", "the number of pixels across, or `{across, up}`")
    .or("40 to a scene unit, or 12 if it follows a value");
const PIXELATED: Key = key("pixelated", ValueType::Flag, "", "whether its pixels are sharp squares, and not blended")
    .or("`true` for rows, and `false` for a function");

pub const PIXELS: Function = Function {
    name: "pixels",
    help: "A picture from a function of x and y that gives a colour or a number, or from a list of rows of \
           those, top row first.",
    example: &["add(pixels{ function(x: number, y: number) return x * x + y * y end, x = {-1.5, 1.5}, y = {-1, 1} })"],
    body: Body::Kind {
        signature: object(&[X, Y, AXES, COLORS, RANGE, STEPS, PIXELATED, LIVE])
            .with_entries("((number, number) -> any) | { { any } }", 1),
        make: pixels,
    },
};

/// How numbers become colours.
struct Coloring {
    palette: Palette,
    range: DVec2,
}

impl Coloring {
    /// Nil and NaN are clear.
    fn bytes(&self, context: Context<'_>, answer: Answer) -> Outcome<[u8; 4]> {
        let color = match answer {
            Answer::Number(number) if !number.is_nan() => {
                self.palette.at((number - self.range.x) / (self.range.y - self.range.x))
            }
            Answer::Number(_) | Answer::Other(Value::Nil) => Color::TRANSPARENT,
            Answer::Other(color @ (Value::String(_) | Value::UserData(_))) => {
                read::color(context, "each of the pixels", &color)?
            }
            other => return Err(other.mismatch("each of the pixels", "a colour or a number")),
        };
        Ok(color.to_bytes())
    }
}

fn picture(width: usize, pixels: Vec<[u8; 4]>) -> RgbaImage {
    RgbaImage::from_raw(width as u32, (pixels.len() / width) as u32, pixels.into_flattened())
        .expect("its rows are whole")
}

fn pixels(call: &Call<'_>) -> Outcome<ObjectId> {
    let palette = chart::palette(call, &COLORS)?.or_else(|| Palette::named("viridis")).expect("that is a colour map");
    let coloring = Coloring { palette, range: call.pair(&RANGE)? };
    if coloring.range.x == coloring.range.y {
        return Err(Fault::new("`range` must be two different numbers").at_key(RANGE.name));
    }
    let (axes, first) = axes_of(call)?;
    let region = Region::of(call, first)?;
    let entry = call.first("a function, or rows of numbers,")?;
    let kind = Pixels { pixelated: call.maybe(&PIXELATED, PropertyValue::flag)?.unwrap_or(!entry.is_function()) };
    let Value::Function(function) = entry.clone() else {
        [STEPS, LIVE].iter().try_for_each(|key| call.refuse(key, true, "without a function"))?;
        let samples = Samples::Raster(Raster::new(from_rows(call.context, entry, &coloring)?, region.whole(first)));
        call.context.recorder().spend(samples.bytes())?;
        return create_in(
            call,
            OnChart::spec(kind, first, &[SAMPLES]).with(&SAMPLES, PropertyValue::Samples(Arc::new(samples))),
            axes,
        );
    };
    let steps = call.maybe(&STEPS, Clone::clone)?;
    if steps.as_ref().is_some_and(|steps| steps.pair().min_element() < 1.0 || steps.pair().max_element() > LONGEST_SIDE)
    {
        return Err(Fault::new(format!("`steps` must be from 1 to the limit of {LONGEST_SIDE}")).at_key(STEPS.name));
    }
    let sampling = move |batch: Batch<'_>, spec: &ShapeSpec, axes: Option<Chart>| {
        let (area, chart) = (region.shown(axes), axes.unwrap_or(Chart::PLAIN));
        let size = rect_size(area);
        let seen = size * chart.art_from_scaled().transform_vector2(DVec2::ONE);
        let draw = |counts: DVec2| {
            let counts = counts.round().max(DVec2::ONE).min(DVec2::splat(LONGEST_SIDE));
            let point = |index: u32| {
                let pixel = DVec2::new(f64::from(index) % counts.x, -(f64::from(index) / counts.x).floor() - 1.0);
                chart.unscaled(DVec2::new(area.x0, area.y1) + (pixel + 0.5) / counts * size)
            };
            let points = (0..counts.element_product() as u32).map(point);
            let pixels =
                batch.each(&function, Arguments::XAndY, points, |_, answer| coloring.bytes(batch.context, answer))?;
            Ok(Samples::Raster(Raster::new(picture(counts.x as usize, pixels), area)))
        };
        match &steps {
            Some(steps) => draw(steps.as_number().map_or(steps.pair(), |across| seen / seen.x * across)),
            None => {
                // A few calls show whether it reads anything.
                draw(DVec2::splat(4.0))?;
                let has_read = batch.context.host.hooks.borrow().reads.as_ref().is_some_and(|reads| !reads.is_empty());
                let follows = spec.get(&LIVE).flag() && has_read;
                draw(seen * if follows || axes != first { COARSE } else { FINE })
            }
        }
    };
    create_live(call, kind, &[LIVE, SAMPLES], Rc::new(sampling), |spec| spec)
}

fn from_rows(context: Context<'_>, rows: &Value, coloring: &Coloring) -> Outcome<RgbaImage> {
    const WANTED: &str = "a function, or a list of rows";
    let rows = convert::list("what `pixels` draws", WANTED, rows)?;
    let mut pixels = Vec::new();
    let mut width = 0;
    for (row, number) in rows.iter().zip(1..) {
        let cells = convert::list("each row of `pixels`", "a list of numbers or colours", row)?;
        width = if number == 1 { cells.len() } else { width };
        if cells.len() != width {
            return Err(
                Fault::new(format!("row {number} has {} entries, and the first has {width}", cells.len())).bad_value()
            );
        }
        if width.max(rows.len()) as f64 > LONGEST_SIDE {
            return Err(Fault::new(format!("the rows are past the limit of {LONGEST_SIDE} a side")));
        }
        for cell in cells {
            pixels
                .push(coloring.bytes(context, convert::any_number(&cell).map_or(Answer::Other(cell), Answer::Number))?);
        }
    }
    if pixels.is_empty() {
        Err(Fault::new("the rows of `pixels` are empty").bad_value())
    } else {
        Ok(picture(width, pixels))
    }
}

#[derive(Debug)]
struct Pixels {
    pixelated: bool,
}

impl Charted for Pixels {
    fn traits(&self) -> Traits {
        Traits { default_paint: DefaultPaint::None, unused: &[Property::Fill], ..Traits::SHAPE }
    }

    fn art(&self, spec: &ShapeSpec, chart: &Chart) -> Art {
        if let Samples::Raster(raster) = &**spec.get(&SAMPLES).samples() {
            raster.art(chart, self.pixelated)
        } else {
            Art::default()
        }
    }
}
