//! A crowd of small copies.

use std::sync::Arc;

use glam::{DAffine2, DVec2, DVec3};
use kurbo::Rect;
use mlua::Value;

use crate::scene::kind::{Built, DefaultPaint, Geometry, Kind, Origin, ShapeSpec, Traits};
use crate::scene::schema::{Key, ValueType, key};
use crate::scene::space::Extent;
use crate::scene::value::PropertyValue;
use crate::scene::{ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{make, object};
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::host::Context;
use crate::script::runtime::{convert, read};
use crate::shape::{Art, LayerEffects, primitive};
use crate::simulate::{ParticleField, Particles, Rise};
use crate::timing::Color;

/// The width of a particle of a plain shape, unless `size` is given.
const SPECK: f64 = 0.06;
/// What `depth = true` means.
const USUAL_DEPTH: f64 = 0.8;

const COUNT: Key = key("count", ValueType::Count(0, 2_000_000), "200", "the number of particles");
const SHAPE: Key = key(
    "shape",
    ValueType::Other("Object | \"circle\" | \"square\" | \"star\""),
    "\"circle\"",
    "the shape of each particle: one of these names, or an object to copy",
);
const AREA: Key = key(
    "area",
    ValueType::Other("Point | Object"),
    "",
    "the box that they start in: `{width, height}` in units, with a depth in a space, or an object's box",
)
.or("the view");
const POINTS: Key = key(
    "points",
    ValueType::Points,
    "",
    "a list of starting points, one for each particle, in place of `count` and `area`",
)
.or("random points in `area`");
const VELOCITY: Key =
    key("velocity", ValueType::Point, "{0, 0}", "the velocity that all particles start with, in units a second");
const SPREAD: Key = key(
    "spread",
    ValueType::Size,
    "0",
    "the greatest speed that is added to a particle in a random direction, in units a second",
);
const SIZE: Key =
    key("size", ValueType::Pair, "", "the width of a particle in units, or `{least, most}` for random widths")
        .or("`0.06`, or the shape's own");
const DEPTH: Key = key(
    "depth",
    ValueType::Other("number | boolean"),
    "0",
    "how much smaller and slower the farthest particles are, from 0 to 1; `true` is 0.8",
);
const WRAP: Key =
    key("wrap", ValueType::Flag, "true", "whether particles that leave the area come back on its opposite side");
const GRAVITY: Key = key(
    "gravity",
    ValueType::Other("number | Point"),
    "{0, 0}",
    "the acceleration in units a second squared: a vector, or a number for a pull downwards",
);
const LIFE: Key =
    key("life", ValueType::Positive, "", "the seconds that a particle lives before it fades and starts again")
        .or("they live for ever");

pub const PARTICLES: Function = Function {
    name: "particles",
    help: "A crowd of small copies of a shape, which move by themselves while it is on screen.",
    example: &["add(particles{ count = 12, area = {3, 2}, size = 0.3 })"],
    body: Body::Kind {
        signature: object(&[COUNT, SHAPE, AREA, POINTS, VELOCITY, SPREAD, SIZE, DEPTH, WRAP, GRAVITY, LIFE]),
        make: particles,
    },
};

fn particles(call: &Call<'_>) -> Outcome<ObjectId> {
    let context = call.context;
    let (art, width) = call.read(&SHAPE, |shape| particle(context, shape))?;
    [COUNT, AREA, WRAP].iter().try_for_each(|key| call.either(&POINTS, key))?;
    let points = call.maybe(&POINTS, Clone::clone)?;
    let points = points.as_ref().map(PropertyValue::points);
    let with_depth =
        |area: Rect, range: DVec2| [DVec3::new(area.x0, area.y0, range.x), DVec3::new(area.x1, area.y1, range.y)];
    let corners = call.optional(&AREA, |area| match area {
        Value::LightUserData(_) => read::placed_object(context, AREA.name, area).map(|id| {
            let recorder = context.recorder();
            with_depth(recorder.sampler().bounds(id), recorder.sampler().elevations(&[id]))
        }),
        _ => convert::triple(AREA.name, area).map(|size| [-0.5, 0.5].map(|side| size.abs() * side)),
    })?;
    let around = points.into_iter().flatten().map(|&point| [point; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let [low, high] =
        corners.or(around).unwrap_or_else(|| with_depth(context.recorder().sampler().view(), DVec2::ZERO));
    let (area, elevations) = (Rect::new(low.x, low.y, high.x, high.y), DVec2::new(low.z, high.z));
    let depth = call.read(&DEPTH, |depth| match depth {
        Value::Boolean(is_deep) => Ok(if *is_deep { USUAL_DEPTH } else { 0.0 }),
        _ => convert::fraction(DEPTH.name, depth),
    })?;
    let gravity = call.read(&GRAVITY, |gravity| match convert::any_number(gravity) {
        Some(_) => Ok(DVec3::NEG_Y * convert::number(GRAVITY.name, gravity)?),
        None => convert::triple(GRAVITY.name, gravity),
    })?;
    let particles = Particles {
        count: call.number(&COUNT)? as usize,
        area,
        velocity: call.pair(&VELOCITY)?,
        spread: call.number(&SPREAD)?,
        size: call.maybe(&SIZE, |size| size.pair().to_array())?.unwrap_or([width; 2]),
        depth,
        wrap: call.flag(&WRAP)?,
        gravity: gravity.truncate(),
        rise: Rise { range: elevations, velocity: call.triple(&VELOCITY)?.z, gravity: gravity.z },
        life: call.maybe(&LIFE, PropertyValue::number)?,
        seed: context.host.random.borrow_mut().u64(..),
    };
    context.recorder().spend(points.map_or(particles.count, <[_]>::len) * 64)?;
    let field = points.map_or_else(|| particles.field(), |points| particles.field_at(points));
    make(call, Crowd { field, art: Arc::new(Art { frame: area, elevations, ..art }) })
}

/// One particle, a unit wide about the origin, and the width that it had.
fn particle(context: Context<'_>, shape: &Value) -> Outcome<(Art, f64)> {
    if !shape.is_light_userdata() {
        let art = match read::typed(context, SHAPE.name, ValueType::Choice(|| vec!["circle", "square", "star"]), shape)?
            .text()
        {
            "square" => primitive::rect(DVec2::ONE, 0.0),
            "star" => primitive::star(5, 0.5, 0.2),
            _ => primitive::ellipse(DVec2::splat(0.5)),
        };
        return Ok((art, SPECK));
    }
    let id = read::placed_object(context, SHAPE.name, shape)?;
    let recorder = context.recorder();
    let mut art = recorder.sampler().snapshot(id).art;
    art.wrap(LayerEffects::faded(recorder.sampler().state(id).pose.opacity as f32));
    let Extent { center, half } = art.frame.into();
    let width = (2.0 * half.max_element()).max(1e-6);
    let unit_from_scene = DAffine2::from_scale(DVec2::splat(width.recip())) * DAffine2::from_translation(-center);
    let pieces = art.pieces.iter().map(|piece| piece.scaled_whole(unit_from_scene)).collect();
    Ok((Art { pieces, ..art.transformed(unit_from_scene) }, width))
}

struct Crowd {
    field: ParticleField,
    /// One particle, framed by the crowd's area.
    art: Arc<Art>,
}

impl std::fmt::Debug for Crowd {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} particles", self.field.len())
    }
}

impl Kind for Crowd {
    fn traits(&self) -> Traits {
        Traits {
            origin: Origin::Points,
            default_paint: DefaultPaint::Fill(Color::WHITE),
            is_boxed_by_frame: true,
            ..Traits::SHAPE
        }
    }

    fn build(&self, _: &ShapeSpec, _: f64) -> Outcome<Built> {
        Ok(Built { geometry: Geometry { art: self.art.clone(), unit: 1.0 }, warnings: Vec::new() })
    }

    fn particles(&self) -> Option<&ParticleField> {
        Some(&self.field)
    }
}
