//! A frame in the terms that Lottie and SVG share. Anything else becomes a picture.
//!
//! Entries lie on the *stage*: the scene in pixels, with y down, before the camera moves it.

use std::sync::Arc;

use glam::{DAffine2, DMat2, DVec2};
use kurbo::{BezPath, ParamCurveArclen, PathEl, PathSeg, Rect};

use super::Abilities;
use super::images::Images;
use super::motion::{enlargement, is_invertible};
use crate::diagnostic::Result;
use crate::export::rasterize::Rasterizer;
use crate::frame::{DrawPath, FRAME_HEIGHT, Frame, Instances, Item, Layer};
use crate::shape::{
    self, Blend, Cap, DrawStyle, FillRule, Gradient, GradientGeometry, Join, LayerEffects, Mask, Measure, Outline,
    Paint, Pixels, Spread, StrokeStyle, to_affine,
};
use crate::timing::Color;

/// More particles than this would stall a player.
const MOST_COPIES: usize = 10_000;

/// What stays the same of a thing for as long as it is one thing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// Its numbers are its paint's, and for a stroke then its width, its trim, its dashes and their offset.
    Shape(Style, PaintForm),
    /// One of the [`Images`], on the unit square.
    Image(usize),
    /// A group that only fades, so that it changes nothing while it is opaque.
    Fade,
    /// Its numbers are its blur; its shadow's blur, offset and colour; and each filter's matrix.
    Group(Effects),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Style {
    Fill(FillRule),
    Stroke { cap: Cap, join: Join, miter_hundredths: u32, dashes: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PaintForm {
    /// Red, green and blue.
    Solid,
    /// `x1, y1, x2, y2, 0, 0` or `cx, cy, fx, fy, r, fr`, and then each stop's offset, red, green, blue and alpha.
    Gradient { is_radial: bool, spread: Spread, stops: usize },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Effects {
    pub has_blur: bool,
    pub has_shadow: bool,
    pub filters: usize,
    /// If it has a mask: whether that goes by luminance.
    pub mask: Option<bool>,
    pub blend: Option<Blend>,
}

pub struct Entry {
    pub owner: u32,
    /// Tells apart things of one owner that are alike: its particles, or the stretches of a stroke.
    pub copy: u32,
    pub form: Form,
    pub outline: Option<Outline>,
    pub transform: DAffine2,
    pub opacity: f64,
    pub numbers: Vec<f64>,
    pub children: Vec<Entry>,
    pub mask: Vec<Entry>,
    /// The node of the recording that it is.
    pub node: Option<usize>,
}

impl Entry {
    fn new(owner: u32, form: Form, opacity: f32) -> Self {
        let (transform, opacity) = (DAffine2::IDENTITY, opacity.into());
        let (numbers, children, mask) = Default::default();
        Self { owner, copy: 0, form, outline: None, transform, opacity, numbers, children, mask, node: None }
    }
}

impl Form {
    /// Whether it mixes with what lies under it, which any group around it would hide.
    pub fn blends(self) -> bool {
        matches!(self, Self::Group(Effects { blend: Some(blend), .. }) if blend != Blend::Normal)
    }
}

/// Turns frames into entries.
pub struct Converter {
    abilities: Abilities,
    size: [u32; 2],
    stage_from_scene: DAffine2,
    /// The frame at hand, without its items.
    view: Frame,
    pub images: Images,
    rasterizer: Rasterizer,
    /// The items that were made pictures in this frame.
    pictures: Vec<(Item, Option<DrawPath>)>,
    /// The same for the frame before, unless the camera has moved since.
    reusable_pictures: Vec<(Item, Option<DrawPath>)>,
    /// Each owner of which something has become a picture, with what that was.
    pub pictured: Vec<(u32, &'static str)>,
}

impl Converter {
    pub fn new(abilities: Abilities, size: [u32; 2]) -> Self {
        let unit = f64::from(size[1]) / FRAME_HEIGHT;
        Self {
            abilities,
            size,
            stage_from_scene: DAffine2::from_scale(DVec2::new(unit, -unit)),
            view: Frame::default(),
            images: Images::default(),
            rasterizer: Rasterizer::new(size),
            pictures: Vec::new(),
            reusable_pictures: Vec::new(),
            pictured: Vec::new(),
        }
    }

    /// The entries of a frame, and the camera: the way from the stage to the picture's pixels.
    pub fn convert(&mut self, frame: &Frame) -> Result<(Vec<Entry>, DAffine2)> {
        // A camera that is zoomed to nothing sees nothing.
        if !is_invertible(frame.camera) {
            return self.convert(&Frame { camera: self.view.camera, ..Frame::default() });
        }
        self.reusable_pictures = std::mem::take(&mut self.pictures);
        if frame.camera != self.view.camera {
            self.reusable_pictures.clear();
        }
        self.view.camera = frame.camera;
        let picture = Rect::new(0.0, 0.0, self.size[0].into(), self.size[1].into());
        let entries = self.items(&frame.items, Some(picture))?;
        Ok((entries, frame.to_pixels(self.size) * self.stage_from_scene.inverse()))
    }

    /// `seen` holds all the pixels that count, unless a blur or a shadow brings in others.
    fn items(&mut self, items: &[Item], seen: Option<Rect>) -> Result<Vec<Entry>> {
        let mut entries = Vec::with_capacity(items.len());
        for item in items {
            match item {
                Item::Path(path) => self.path(path, &mut entries)?,
                Item::Instances(copies) if copies.placements.len() * copies.draw_paths.len() > MOST_COPIES => {
                    self.picture(item.clone(), "so many particles", &mut entries)?
                }
                Item::Instances(copies) => self.copies(copies, &mut entries)?,
                Item::Layer(layer) => self.layer(layer, seen, &mut entries)?,
                Item::Space(_) => self.picture(item.clone(), "a space", &mut entries)?,
            }
        }
        Ok(entries)
    }

    fn note(&mut self, owner: u32, what: &'static str) {
        if !self.pictured.contains(&(owner, what)) {
            self.pictured.push((owner, what));
        }
    }

    fn picture(&mut self, item: Item, what: &'static str, entries: &mut Vec<Entry>) -> Result<()> {
        let Some(owner) = item.owner() else { return Ok(()) };
        let known = self.reusable_pictures.iter().find(|known| known.0 == item).map(|known| known.1.clone());
        let picture = known.map_or_else(|| self.rasterizer.picture(item.clone(), self.view.camera), Ok)?;
        if let Some(picture) = &picture {
            self.note(owner, what);
            self.path(&DrawPath { owner, ..picture.clone() }, entries)?;
        }
        self.pictures.push((item, picture));
        Ok(())
    }

    fn copies(&mut self, copies: &Instances, entries: &mut Vec<Entry>) -> Result<()> {
        for (copy, placement) in (1..).zip(&copies.placements) {
            let scale = DVec2::splat(placement.scale.into());
            let place = DAffine2::from_scale_angle_translation(scale, 0.0, placement.at.as_dvec2());
            let start = entries.len();
            for path in &copies.draw_paths {
                let mut path = DrawPath { opacity: path.opacity * placement.opacity, ..path.clone() };
                path.magnify(place);
                self.path(&path, entries)?;
            }
            entries[start..].iter_mut().for_each(|entry| entry.copy += copy << 12);
        }
        Ok(())
    }

    fn layer(&mut self, layer: &Layer, seen: Option<Rect>, entries: &mut Vec<Entry>) -> Result<()> {
        let LayerEffects { blur, shadow, filter, mask, opacity, blend } = &layer.effects;
        let mut opacity = opacity * filter.opacity();
        let to_pixels = self.view.to_pixels(self.size);
        let mask = mask.as_ref().filter(|mask| seen.is_none_or(|seen| !mask.shows_all(to_pixels, seen)));
        let mut effects = Effects {
            has_blur: *blur > 0.0,
            has_shadow: shadow.is_some(),
            filters: filter.matrices().count(),
            mask: mask.map(|mask| mask.luminance),
            blend: *blend,
        };
        let has_blend = |item: &Item| matches!(item, Item::Layer(own) if own.effects.blend.is_some_and(|blend| blend != Blend::Normal));
        let holds_blend = layer.items.iter().any(has_blend);
        effects.blend = effects.blend.or(holds_blend.then_some(Blend::Normal));

        let mut children = Vec::new();
        if self.abilities.filters || effects.filters == 0 {
            children = self.items(&layer.items, seen.filter(|_| !effects.has_blur && !effects.has_shadow))?;
        } else {
            // Its mask, its opacity and its own blend stay outside the picture, which then lasts while those change.
            let inner =
                LayerEffects { blur: *blur, shadow: *shadow, filter: filter.clone(), ..LayerEffects::default() };
            self.picture(
                Item::Layer(Box::new(Layer { items: layer.items.clone(), effects: inner })),
                "a filter",
                &mut children,
            )?;
            effects = Effects { has_blur: false, has_shadow: false, filters: 0, ..effects };
            opacity = layer.effects.opacity;
        }

        let masking = mask.map(|mask| self.items(&mask.content, None)).transpose()?;
        let Some(first) =
            children.first().filter(|_| opacity > 0.0 && masking.as_ref().is_none_or(|it| !it.is_empty()))
        else {
            return Ok(());
        };
        let plain = Effects { has_blur: false, has_shadow: false, filters: 0, mask: None, blend: None };
        let mut entry =
            Entry::new(first.owner, if effects == plain { Form::Fade } else { Form::Group(effects) }, opacity);
        let unit = to_pixels.x_axis.length();
        entry.numbers.extend(effects.has_blur.then_some(blur * unit));
        if let Some(shadow) = shadow.filter(|_| effects.has_shadow) {
            let offset = to_pixels.transform_vector2(shadow.offset);
            entry.numbers.extend([shadow.blur * unit, offset.x, offset.y].into_iter().chain(channels(shadow.color)));
        }
        entry.numbers.extend(filter.matrices().take(effects.filters).flat_map(|it| it.to_cols_array().map(f64::from)));
        entries.push(Entry { children, mask: masking.unwrap_or_default(), ..entry });
        Ok(())
    }

    fn path(&mut self, path: &DrawPath, entries: &mut Vec<Entry>) -> Result<()> {
        let transform = self.stage_from_scene * path.transform;
        if !is_invertible(transform)
            || path.opacity * path.paint.alpha() <= 0.0
            || path.outline.path().segments().next().is_none()
        {
            return Ok(());
        }
        match (&path.paint, &path.style) {
            (Paint::Image(bitmap), style) => {
                if matches!(bitmap.pixels, Pixels::Drawn(_)) {
                    self.note(path.owner, "an emoji, or an SVG's filter or pattern");
                }
                if matches!(style, DrawStyle::Fill(_))
                    && path.outline.as_rect().is_some_and(|own| own.inflate(1e-6, 1e-6).contains_rect(UNIT_SQUARE))
                {
                    let form = Form::Image(self.images.add(bitmap, self.view.to_pixels(self.size) * path.transform));
                    entries.push(Entry { transform, ..Entry::new(path.owner, form, path.opacity) });
                    return Ok(());
                }
                let outline = Outline::new(kurbo::Shape::to_path(&UNIT_SQUARE, 0.0));
                let whole = DrawPath { outline, style: DrawStyle::Fill(FillRule::NonZero), ..path.clone() };
                let shown = DrawPath { paint: Paint::Solid(Color::WHITE), opacity: 1.0, ..path.clone() };
                let mask = Some(Mask { content: vec![Item::Path(shown)], luminance: false });
                let effects = LayerEffects { mask, ..LayerEffects::default() };
                self.layer(&Layer { items: vec![Item::Path(whole)], effects }, None, entries)
            }
            (Paint::Gradient(gradient), _) if !self.abilities.all_gradients && !is_plain(gradient) => {
                self.picture(Item::Path(path.clone()), "a gradient that repeats or has a focus", entries)
            }
            (_, DrawStyle::Stroke(stroke)) if !stroke.scales => {
                let (even, rest) = split_stretch(path.transform);
                let mut path = rest.map_or_else(|| path.clone(), |rest| respaced(path, rest));
                path.style = DrawStyle::Stroke(StrokeStyle { scales: true, ..stroke.magnified(even.inverse()) });
                self.path(&path, entries)
            }
            (Paint::Gradient(gradient), style)
                if is_radial(gradient) && split_stretch(gradient.transform).1.is_some() =>
            {
                match style {
                    DrawStyle::Fill(_) => self.path(&respaced(path, gradient.transform.inverse()), entries),
                    DrawStyle::Stroke(_) => {
                        self.picture(Item::Path(path.clone()), "an oval gradient on a stroke", entries)
                    }
                }
            }
            (_, DrawStyle::Fill(rule)) => {
                entries.push(Entry { transform, ..painted(path, Style::Fill(*rule)) });
                Ok(())
            }
            (_, DrawStyle::Stroke(stroke)) => {
                entries.extend(
                    stroked(path, stroke, self.abilities).into_iter().map(|entry| Entry { transform, ..entry }),
                );
                Ok(())
            }
        }
    }
}

const UNIT_SQUARE: Rect = Rect::new(0.0, 0.0, 1.0, 1.0);

fn channels(color: Color) -> [f64; 4] {
    [color.r, color.g, color.b, color.a].map(|part| f64::from(part).clamp(0.0, 1.0))
}

fn is_radial(gradient: &Gradient) -> bool {
    matches!(gradient.geometry, GradientGeometry::Radial { .. })
}

fn is_plain(gradient: &Gradient) -> bool {
    let has_focus = matches!(gradient.geometry,
        GradientGeometry::Radial { focus, focal_radius, center, .. } if focus != center || focal_radius > 0.0);
    gradient.spread == Spread::Pad && !has_focus
}

/// Splits a transform into one that keeps angles, and the stretch that comes before that, if there is any.
fn split_stretch(transform: DAffine2) -> (DAffine2, Option<DAffine2>) {
    let across = transform.x_axis.normalize_or(DVec2::X) * enlargement(transform);
    let even = DMat2::from_cols(across, across.perp() * transform.matrix2.determinant().signum());
    // Rounded, so that the outline stays the very same while it is turned.
    let rest = (even.inverse() * transform.matrix2).to_cols_array().map(|number| (number * 1e7).round() / 1e7);
    let rest = Some(DMat2::from_cols_array(&rest)).filter(|rest| !rest.abs_diff_eq(DMat2::IDENTITY, 1e-4));
    (DAffine2::from_mat2_translation(even, transform.translation), rest.map(DAffine2::from_mat2))
}

/// The same picture from an outline that has been put under `change`.
fn respaced(path: &DrawPath, change: DAffine2) -> DrawPath {
    let changed = |outline: &Outline| Outline::volatile(to_affine(change) * outline.path());
    let mut outline = changed(&path.outline);
    if let Some((whole, span)) = path.outline.trimmed_from() {
        let length = |share: f64| Measure::new(&(to_affine(change) * shape::trim(whole, [0.0, share]).path())).length();
        let total = length(1.0);
        outline = outline.as_trim_of(changed(whole), span.map(|share| length(share) / total));
    }
    let paint = match &path.paint {
        Paint::Gradient(own) => {
            Paint::Gradient(Arc::new(Gradient { transform: change * own.transform, ..(**own).clone() }))
        }
        other => other.clone(),
    };
    DrawPath { outline, transform: path.transform * change.inverse(), paint, ..path.clone() }
}

/// The entry of a path whose paint is a colour, or a gradient that is linear or round.
fn painted(path: &DrawPath, style: Style) -> Entry {
    let (paint, alpha, numbers) = match &path.paint {
        Paint::Gradient(gradient) => {
            let Gradient { geometry, transform, stops, spread } = &**gradient;
            let layout = match *geometry {
                GradientGeometry::Linear { from, to } => {
                    // Under a stretch its level lines are no longer square to its axis, so the axis is found again.
                    let rise = transform.matrix2.inverse().transpose() * (to - from) / from.distance_squared(to);
                    let from = transform.transform_point2(from);
                    [from, from + rise / rise.length_squared(), DVec2::ZERO]
                }
                GradientGeometry::Radial { focus, focal_radius, center, radius } => {
                    let radii = DVec2::new(radius, focal_radius) * enlargement(*transform);
                    [transform.transform_point2(center), transform.transform_point2(focus), radii]
                }
            };
            let layout =
                layout.into_iter().flat_map(|pair| if pair.is_finite() { pair } else { DVec2::ZERO }.to_array());
            let stop = |stop: &(f32, Color)| [f64::from(stop.0)].into_iter().chain(channels(stop.1));
            let form = PaintForm::Gradient { is_radial: is_radial(gradient), spread: *spread, stops: stops.len() };
            (form, 1.0, layout.chain(stops.iter().flat_map(stop)).collect())
        }
        Paint::Solid(color) => (PaintForm::Solid, color.a, channels(*color)[..3].to_vec()),
        Paint::Image(_) => unreachable!("an image is no shape"),
    };
    let entry = Entry::new(path.owner, Form::Shape(style, paint), (path.opacity * alpha).min(1.0));
    Entry { outline: Some(path.outline.clone()), numbers, ..entry }
}

/// The entries of a stroke that scales with its outline.
fn stroked(path: &DrawPath, stroke: &StrokeStyle, abilities: Abilities) -> Vec<Entry> {
    const WHOLE: [f64; 2] = [0.0, 1.0];
    /// A dashed stroke that grows is cut into stretches of so many segments, so that only its last one changes.
    const STRETCH: usize = 12;
    let StrokeStyle { width, cap, join, miter_limit, ref dash, .. } = *stroke;
    let entry = |outline: &Outline, trim: [f64; 2], dashes: &[f64]| {
        let style = Style::Stroke { cap, join, miter_hundredths: (miter_limit * 100.0) as u32, dashes: dashes.len() };
        let copy = u32::from(trim != WHOLE && !abilities.trims);
        let mut entry = Entry { copy, outline: Some(outline.clone()), ..painted(path, style) };
        entry.numbers.extend([width].iter().chain(&trim).chain(dashes));
        entry
    };
    let trimmed = path.outline.trimmed_from();
    let Some(dash) = dash.as_ref().filter(|dash| dash.lengths.iter().sum::<f64>() > 0.0) else {
        let (whole, span) = trimmed.unwrap_or((&path.outline, WHOLE));
        return vec![entry(whole, span, &[])];
    };
    let dashed = |outline: &Outline, trim: [f64; 2], stretch: f64, before: f64| {
        let offset = (dash.offset + before) % dash.lengths.iter().sum::<f64>();
        entry(outline, trim, &dash.lengths.iter().chain([&offset]).map(|length| length * stretch).collect::<Vec<_>>())
    };
    let contours: Vec<_> = dash.contours(path.outline.path(), 1.0).collect();
    let is_even = contours.iter().all(|contour| contour.1 == contours[0].1);
    match trimmed {
        Some((whole, span)) if abilities.trims && is_even => vec![dashed(whole, span, contours[0].1, 0.0)],
        Some((_, [0.0, _])) if contours.len() == 1 && contours[0].0.last() != Some(&PathEl::ClosePath) => {
            let (segments, mut before): (Vec<_>, _) = (path.outline.path().segments().collect(), 0.0);
            let stretch = |(own, copy): (&[PathSeg], u32)| {
                let outline = Outline::volatile(BezPath::from_path_segments(own.iter().copied()));
                let entry = Entry { copy, ..dashed(&outline, WHOLE, 1.0, before) };
                before += own.iter().map(|segment| segment.arclen(1e-6)).sum::<f64>();
                entry
            };
            segments.chunks(STRETCH).zip(0..).map(stretch).collect()
        }
        _ if is_even => vec![dashed(&path.outline, WHOLE, contours[0].1, 0.0)],
        _ => contours
            .iter()
            .map(|&(own, stretch)| dashed(&Outline::volatile(own.iter().copied().collect()), WHOLE, stretch, 0.0))
            .collect(),
    }
}
