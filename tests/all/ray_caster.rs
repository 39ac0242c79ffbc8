//! Spaces of random triangles and balls, against a ray caster that knows only the formulas of docs/space.md.

use fastrand::Rng;
use glam::{DVec2, DVec3, DVec4};
use inbetween::render::{self, Gpu};

use crate::scenes::load_as;

const SIZE: [u32; 2] = [480, 270];

enum Form {
    Triangle([DVec3; 3]),
    Ball(DVec3, f64),
}

struct World {
    things: Vec<(Form, [u8; 4])>,
    tilt: f64,
    turn: f64,
    distance: f64,
    perspective: bool,
}

fn written(point: DVec3) -> String {
    format!("{{{}, {}, {}}}", point.x, point.y, point.z)
}

impl World {
    fn random(seed: u64) -> Self {
        let random = &mut Rng::with_seed(seed);
        let point = |random: &mut Rng| DVec3::from([(); 3].map(|()| random.f64() * 7.0 - 3.5));
        let thing = |random: &mut Rng| {
            let form = match random.u8(..5) {
                0 => Form::Ball(point(random) / 2.0, 0.8 + random.f64()),
                _ => Form::Triangle([(); 3].map(|()| point(random))),
            };
            (form, [random.u8(..), random.u8(..), random.u8(..), [64, 64, 128, 192, 255][random.usize(..5)]])
        };
        let things: Vec<_> = (0..random.usize(2..30)).map(|_| thing(random)).collect();
        // The nearest eye is among the things, and cuts them.
        let distance = [20.0, 9.0, 3.0][random.usize(..3)];
        let (tilt, turn, perspective) = (random.f64() * 3.1, random.f64() * 6.3, random.u8(..5) > 0);
        let mut world = Self { things: Vec::new(), tilt, turn, distance, perspective };
        // A ball is a mesh, whose facets show from very near.
        let is_clear = |(form, _): &(Form, [u8; 4])| match form {
            Form::Ball(center, radius) => (world.seen(*center).distance(DVec3::Z * distance) - radius).abs() > 1.0,
            Form::Triangle(_) => true,
        };
        world.things = things.into_iter().filter(is_clear).collect();
        world
    }

    /// The first triangles are meshes, and the rest are polygons.
    fn script(&self, meshes: usize) -> String {
        let member = |(index, (form, color)): (usize, &(Form, [u8; 4]))| {
            let fill = format!("fill = '#{:08x}'", u32::from_be_bytes(*color));
            match form {
                Form::Ball(center, radius) => {
                    format!("sphere{{ at = {}, radius = {radius}, lit = false, {fill} }},", written(*center))
                }
                Form::Triangle(corners) => {
                    let kind = if index < meshes { "mesh{ faces = { {1, 2, 3} }, lit = false," } else { "polygon{" };
                    format!("{kind} points = {{ {} }}, {fill} }},", corners.map(written).join(", "))
                }
            }
        };
        let Self { tilt, turn, distance, perspective, .. } = self;
        let members: String = self.things.iter().enumerate().map(member).collect();
        format!(
            "scene{{ background = 'black' }} add(space{{ {members} tilt = {tilt}, turn = {turn}, distance = {distance}, perspective = {perspective} }})"
        )
    }

    /// A point as right, up and near.
    fn seen(&self, point: DVec3) -> DVec3 {
        let right = point.x * self.turn.cos() + point.y * self.turn.sin();
        let away = point.y * self.turn.cos() - point.x * self.turn.sin();
        let (sin, cos) = self.tilt.sin_cos();
        DVec3::new(right, away * cos + point.z * sin, point.z * cos - away * sin)
    }

    /// The things that the ray through a scene point meets, farthest first.
    fn hits(&self, at: DVec2) -> Vec<usize> {
        let (origin, way) = match self.perspective {
            true => (DVec3::Z * self.distance, at.extend(-self.distance).normalize()),
            false => (at.extend(100.0), DVec3::NEG_Z),
        };
        let mut hits = Vec::new();
        for (index, (form, _)) in self.things.iter().enumerate() {
            match form {
                Form::Triangle(corners) => {
                    let [a, b, c] = corners.map(|corner| self.seen(corner) - origin);
                    let sides = DVec3::new(b.cross(c).dot(way), c.cross(a).dot(way), a.cross(b).dot(way));
                    let is_inside = sides.min_element() > 0.0 || sides.max_element() < 0.0;
                    hits.extend(is_inside.then(|| (a.dot(b.cross(c)) / sides.element_sum(), index)));
                }
                Form::Ball(center, radius) => {
                    let center = self.seen(*center) - origin;
                    let half = (radius * radius - center.reject_from(way).length_squared()).sqrt();
                    hits.extend([-half, half].map(|step| (center.dot(way) + step, index)));
                }
            }
        }
        hits.retain(|hit| hit.0 > 0.0);
        hits.sort_by(|a, b| b.0.total_cmp(&a.0));
        hits.into_iter().map(|hit| hit.1).collect()
    }

    fn color(&self, hits: &[usize]) -> DVec4 {
        hits.iter().fold(DVec4::W * 255.0, |under, &index| {
            let own = DVec4::from(self.things[index].1.map(f64::from));
            under.lerp(own.with_w(255.0), own.w / 255.0)
        })
    }
}

#[test]
fn crossing_glass_has_the_colours_that_rays_find() {
    let gpu = Gpu::headless().unwrap();
    let (mut compared, mut deepest) = (0, 0);
    for seed in 0..60 {
        let world = World::random(seed);
        let script = world.script([0, 4, 99][seed as usize % 3]);
        let timeline = load_as("rays.luau".as_ref(), &script).timeline.unwrap();
        let picture = render::still(&gpu, &timeline.frame(0.0), SIZE).unwrap();
        let scene_point = |pixel: DVec2| {
            (pixel - DVec2::from(SIZE.map(f64::from)) / 2.0) * DVec2::new(9.0, -9.0) / f64::from(SIZE[1])
        };
        let mut wrong = Vec::new();
        for (x, y, found) in picture.enumerate_pixels().filter(|(x, y, _)| x % 7 == 0 && y % 7 == 0) {
            let center = DVec2::new(x.into(), y.into()) + 0.5;
            let hits = world.hits(scene_point(center));
            // Edges and crossings are antialiased, so only pixels that are clear of them have one colour.
            let mut around = (-2..=2).flat_map(|x| (-2..=2).map(move |y| center + DVec2::new(x.into(), y.into())));
            if hits.is_empty() || around.any(|pixel| world.hits(scene_point(pixel)) != hits) {
                continue;
            }
            (compared, deepest) = (compared + 1, deepest.max(hits.len()));
            let wanted = world.color(&hits);
            // A sliver can pass between those rays.
            let mut closely =
                (-20..=20).flat_map(|x| (-20..=20).map(move |y| center + DVec2::new(x.into(), y.into()) / 10.0));
            if !wanted.abs_diff_eq(DVec4::from(found.0.map(f64::from)), 4.0)
                && closely.all(|pixel| world.hits(scene_point(pixel)) == hits)
            {
                wrong.push(format!("{x}, {y}: {:?}, not {wanted:.0} of {hits:?}", found.0));
            }
        }
        assert!(wrong.is_empty(), "seed {seed}: {script}\n{}", wrong.join("\n"));
    }
    assert!(compared > 8000 && deepest >= 8, "{compared} pixels, at most {deepest} deep");
}
