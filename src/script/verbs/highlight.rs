//! Draws the eye to an object, and leaves it as it was.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::{DAffine2, DVec2};
use rustc_hash::FxHashSet;

use crate::scene::action::{Action, Tween};
use crate::scene::animation::{Verb, VerbTraits};
use crate::scene::build::{Binder, Blueprint, Target, parts};
use crate::scene::dim::Dim;
use crate::scene::kind::ShapeSpec;
use crate::scene::kind::builtin::Figure;
use crate::scene::property::Property;
use crate::scene::schema::{Key, ValueType, key, names};
use crate::scene::space::{Conversion, Destination, Extent};
use crate::scene::value::{PaintSlot, PropertyValue};
use crate::scene::{ObjectId, Outcome};
use crate::script::kinds::{line, rect};
use crate::script::runtime::animation::{Draft, animation};
use crate::script::runtime::call::Call;
use crate::script::runtime::function::{Body, Function};
use crate::shape::{Art, Outline, Paint, Piece, PieceRole, primitive};

/// Between an object and the box or line that highlights it.
const GAP: f64 = 0.12;
/// The opacity that `dim_others` takes away.
const DIMMING: f64 = 0.8;
const RAYS: u32 = 12;
/// The share of a ray, and of an outline, that is lit at once.
const LIT: [f64; 2] = [0.8, 0.3];
/// The angle by which a wiggle swings, and the factor by which it swells.
const WIGGLE: f64 = 0.1;
const WIGGLE_SWELL: f64 = 1.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Manner {
    Tint,
    Box,
    Underline,
    DimOthers,
    Flash,
    Trail,
    Wiggle,
}

const MANNERS: [(&str, Manner); 7] = [
    ("color", Manner::Tint),
    ("box", Manner::Box),
    ("underline", Manner::Underline),
    ("dim_others", Manner::DimOthers),
    ("flash", Manner::Flash),
    ("trail", Manner::Trail),
    ("wiggle", Manner::Wiggle),
];

const MANNER: Key = key(
    "style",
    ValueType::Choice(|| names(&MANNERS)),
    "\"color\"",
    "how it is marked: a tint, a box, an underline, all else dimmed, rays, a light along it, or a shake",
);
const COLOR: Key = key("color", ValueType::Color, "\"#ffd166\"", "the colour of the tint or the mark");
const LENGTH: Key = key("length", ValueType::Size, "0.4", "for `\"flash\"`: the length of the rays, in units");

pub const HIGHLIGHT: Function = Function {
    name: "highlight",
    help: "Draws attention to objects for a moment, and leaves them as they were.",
    example: &[r#"local obj = tex{ "e = mc^2" }"#, r#"play(highlight{ obj, color = "red" })"#],
    body: Body::Verb { signature: animation(&[MANNER, COLOR, LENGTH]), draft },
};

fn draft(call: &Call<'_>) -> Outcome<Draft> {
    let manner = call.choice(&MANNER, &MANNERS)?;
    call.refuse(&COLOR, manner == Manner::DimOthers, "with `\"dim_others\"`")?;
    call.refuse(&COLOR, manner == Manner::Wiggle, "with `\"wiggle\"`")?;
    call.refuse(&LENGTH, manner != Manner::Flash, "unless `style` is `\"flash\"`")?;
    let paint = PropertyValue::Paint(PaintSlot::solid(call.color(&COLOR)?));
    Ok(Draft::new(Highlight { manner, paint, ray_length: call.number(&LENGTH)? }, call.targets()?))
}

#[derive(Debug)]
struct Highlight {
    manner: Manner,
    paint: PropertyValue,
    ray_length: f64,
}

impl Verb for Highlight {
    fn traits(&self) -> VerbTraits {
        VerbTraits { is_joint: self.manner == Manner::DimOthers, ..VerbTraits::PLAIN }
    }

    fn bind(&self, binder: &mut Binder<'_>) -> Outcome<()> {
        match self.manner {
            Manner::Tint => binder.each(|binder, target| self.tint(binder, target)),
            Manner::Box | Manner::Underline | Manner::Flash | Manner::Trail => {
                binder.each(|binder, target| self.draw_mark(binder, target))
            }
            Manner::Wiggle => binder.each(|binder, target| {
                binder.write(target, Property::Rotation, Action::Wiggle(WIGGLE))?;
                binder.write(target, Property::Scale, Action::Dip(WIGGLE_SWELL))
            }),
            Manner::DimOthers => dim_others(binder),
        }
    }
}

impl Highlight {
    /// Tints the fill of everything in the target, or its stroke where it has no fill that can be tinted.
    fn tint(&self, binder: &mut Binder<'_>, target: &Target) -> Outcome<()> {
        for id in binder.inheritors_with_own_paints(target.id, Property::Fill)? {
            let scene = binder.scene();
            let is_filled = matches!(
                scene.read(id, Property::Fill),
                PropertyValue::Paint(PaintSlot { paint: Some(Paint::Solid(_) | Paint::Gradient(_)), .. })
            );
            let Destination { property, conversion } =
                scene.destination(id, if is_filled { Property::Fill } else { Property::Stroke });
            let fallback = scene.start_of_tween(id, property);
            let tween =
                Tween { to: self.paint.clone(), conversion, fallback, space: binder.color_space(), pulses: true };
            binder.write_at(id, property, target.when, Action::Tween(Box::new(tween)))?;
        }
        Ok(())
    }

    /// Draws a mark on and off again, above all else.
    fn draw_mark(&self, binder: &mut Binder<'_>, target: &Target) -> Outcome<()> {
        let scene = binder.scene();
        // The mark of a member of a space lies over the space, where the member is seen.
        let space = scene.space_of(target.id);
        let Extent { center, half } = space
            .map_or_else(|| scene.bounds(target.id), |space| scene.bounds_seen_by(space, target.id, DAffine2::IDENTITY))
            .into();
        let mut given = vec![
            (Property::Stroke, self.paint.clone()),
            (Property::Z, f64::from(f32::MAX).into()),
            (Property::Fixed, scene.is_fixed(target.id).into()),
        ];
        let figure = |pieces: Vec<Piece>| ShapeSpec::new(Figure(Arc::new(Art::new(pieces))), &[]);
        let (spec, lit) = match self.manner {
            Manner::Flash => {
                let ray = |index: u32| {
                    let way = DVec2::from_angle(TAU * f64::from(index) / f64::from(RAYS));
                    let start = center + way * (half * 1.25 + GAP);
                    primitive::line(start, start + way * self.ray_length).pieces
                };
                (figure((0..RAYS).flat_map(ray).collect()), Some(LIT[0]))
            }
            Manner::Trail => {
                let width = scene.state(target.id).style.stroke_pixels();
                given.extend([
                    (Property::StrokeWidth, (width + 3.0).into()),
                    (Property::Join, Arc::<str>::from("round").into()),
                ]);
                let outlines = scene
                    .seen_outlines(target.id)
                    .into_iter()
                    .filter(|piece| !matches!(piece.role, PieceRole::Head(_)));
                (
                    figure(outlines.map(|piece| Piece::new(Outline::new(piece.path()), DAffine2::IDENTITY)).collect()),
                    Some(LIT[1]),
                )
            }
            Manner::Box => {
                given.push((Property::At, center.into()));
                (rect::spec((half + GAP) * 2.0, GAP / 2.0), None)
            }
            _ => {
                let end = |side: f64| center + DVec2::new(side * half.x, -half.y - GAP);
                (line::spec(end(-1.0), end(1.0)), None)
            }
        };
        let site = Some(binder.animation().stack.site);
        let mark = binder.model.create(Blueprint { site, ..Blueprint::plain("highlight", spec, given) })?;
        binder.accompany(mark, target)?;
        let Some(share) = lit else { return binder.write_at(mark, Property::Shown, target.when, Action::Flash) };
        binder.write_at(mark, Property::Trim, target.when, Action::Sweep(share))?;
        // A light that runs swells from nothing, so that it does not come on as a dot.
        let width = binder.scene().state(mark).style.stroke_pixels();
        let swell = Tween {
            to: width.into(),
            conversion: Conversion::None,
            fallback: None,
            space: binder.color_space(),
            pulses: true,
        };
        binder.write_at(mark, Property::StrokeWidth, target.when, Action::Set(0.0.into()))?;
        binder.write_at(mark, Property::StrokeWidth, target.when, Action::Tween(Box::new(swell)))
    }
}

/// Dims each largest object that is no target and holds none.
fn dim_others(binder: &mut Binder<'_>) -> Outcome<()> {
    let lit: FxHashSet<ObjectId> =
        binder.targets().iter().flat_map(|target| binder.model.recorder.tree(target.id, &|_| true)).collect();
    let scene = binder.scene();
    let wholes: FxHashSet<ObjectId> = lit.iter().flat_map(|&id| scene.ancestors(id)).collect();
    for root in binder.model.stage.roots(&binder.model.recorder) {
        if !lit.contains(&root) && !wholes.contains(&root) {
            binder.write_at(root, Property::Opacity, binder.when(), Action::Dip(1.0 - DIMMING))?;
        }
    }
    let spared: Arc<FxHashSet<ObjectId>> = Arc::new(&lit | &wholes);
    for &whole in wholes.difference(&lit) {
        parts::make_all(&mut binder.model.recorder, whole)?;
        let dim = Dim { factor: 1.0 - DIMMING, spared: spared.clone() };
        binder.write_at(whole, Property::Dims, binder.when(), Action::Dim(Box::new(dim)))?;
    }
    Ok(())
}
