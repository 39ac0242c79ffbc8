//! How a clip's bar looks. Its progress is drawn inside it, so that its timing reads at a glance.

use egui::{Color32, Mesh, Painter, Pos2, Rangef, Rect, Shape, Stroke, StrokeKind, pos2, vec2};

use super::Arrangement;
use super::axis::Axis;
use crate::scene::{Clip, ObjectId, Timeline};
use crate::studio::icons::Icon;
use crate::studio::scene::Scene;
use crate::studio::theme::{self, ACCENT, LINE, MUTED, PANEL, RADIUS, RAISED};
use crate::studio::widgets;
use crate::timing::{Layer, Mute};

/// A bar narrower than this, in points, is plain.
const NARROWEST_DETAILED: f32 = 28.0;
/// Points between the samples of the progress curve.
const CURVE_STEP: f32 = 3.0;
/// Repeats and keys closer than this, in points, are not told apart.
const CLOSEST: f32 = 6.0;
/// A folded bar shows this many of its children.
const MINIATURES: usize = 6;

/// Where the switch that folds a bar goes, if there is room. It stays in view while any of the bar does.
pub fn fold_switch(rect: Rect, across: Rangef) -> Option<Rect> {
    let left = rect.left().max(across.min);
    (rect.right() - left >= NARROWEST_DETAILED).then(|| rect.with_min_x(left).with_max_x(left + 18.0))
}

/// The colour of an object's bars. The parts of a text have that of the whole.
pub fn tint(timeline: &Timeline, id: ObjectId) -> Color32 {
    theme::object_color(timeline.written_object(id).index())
}

/// The seconds of one run through a clip's layers: a `forever` bar holds many.
fn period(clip: &Clip) -> f64 {
    if clip.forever && clip.duration > 0.0 { clip.duration } else { clip.end - clip.start }
}

/// The times between which a clip moves.
pub fn slot(clip: &Clip) -> [f64; 2] {
    let slot = if clip.mute.contains(Layer::Allocation) || clip.forever { [0.0, 1.0] } else { clip.timing.slot };
    slot.map(|share| clip.start + share * (clip.end - clip.start))
}

/// When a clip's first pass meets a key of its tracks.
pub fn time_of_key(clip: &Clip, key: f64) -> f64 {
    let [from, to] = slot(clip);
    let pass = if clip.forever { period(clip) } else { to - from } / clip.timing.times;
    let share = key / clip.last_key();
    from + pass * if clip.timing.reverse { 1.0 - share } else { share }
}

/// The keys of a clip's tracks that are in its bar and far enough apart to be told, each with its diamond's centre.
pub fn diamonds(clip: &Clip, rect: Rect, axis: &Axis) -> Vec<(f64, Pos2)> {
    let mut diamonds: Vec<(f64, Pos2)> = Vec::new();
    let way = if clip.timing.reverse { -1.0 } else { 1.0 };
    let x_of = |key: f64| axis.x(time_of_key(clip, key));
    let inside = rect.x_range();
    for keys in clip
        .tracks
        .iter()
        .map(|track| track.track.places())
        .filter(|_| clip.last_key() > 0.0 && inside.span() >= NARROWEST_DETAILED)
    {
        let mut edge = f32::min(way * inside.min, way * inside.max) - 1.0;
        while let Some(&key) = keys
            .get(keys.partition_point(|&key| way * x_of(key) < edge))
            .filter(|&&key| inside.expand(1.0).contains(x_of(key)))
        {
            diamonds.push((key, pos2(inside.shrink(3.0).clamp(x_of(key)), rect.bottom() - 4.0)));
            edge = way * x_of(key) + CLOSEST;
        }
    }
    diamonds.sort_by(|a, b| a.0.total_cmp(&b.0));
    diamonds.dedup_by_key(|diamond| diamond.0);
    diamonds
}

pub struct Bar<'a> {
    pub scene: &'a Scene,
    pub arrangement: &'a Arrangement,
    pub index: usize,
    pub rect: Rect,
    pub axis: &'a Axis,
    pub is_selected: bool,
    pub is_pointed_at: bool,
    pub has_grip: bool,
    /// The colour of its object.
    pub tint: Option<Color32>,
    pub fold: Option<Rect>,
}

impl Bar<'_> {
    fn clip(&self) -> &Clip {
        &self.scene.timeline.clips()[self.index]
    }

    pub fn paint(&self, painter: &Painter) {
        let clip = self.clip();
        let rect = self.rect;
        let is_folded = self.arrangement.is_folded(self.index);
        let is_heading = !is_folded && self.arrangement.can_fold(self.index);
        let plain = match is_heading {
            _ if rect.width() < NARROWEST_DETAILED => self.tint.map_or(LINE, |tint| LINE.lerp_to_gamma(tint, 0.4)),
            true => PANEL.lerp_to_gamma(RAISED, 0.45),
            false => RAISED.lerp_to_gamma(self.tint.unwrap_or(LINE), 0.26),
        };
        let fill = match (self.is_selected, self.is_pointed_at) {
            (true, _) => plain.lerp_to_gamma(self.tint.unwrap_or(ACCENT), 0.18),
            (false, true) => plain.lerp_to_gamma(MUTED, 0.1),
            (false, false) => plain,
        };
        let [from, to] = slot(clip);
        let moving = self.axis.range(from, to).intersection(rect.x_range());
        let is_slotted = from > clip.start || to < clip.end;
        painter.rect_filled(
            if is_slotted { Rect::from_x_y_ranges(moving, rect.y_range()) } else { rect },
            RADIUS,
            fill,
        );
        if rect.width() >= NARROWEST_DETAILED {
            let color = fill.lerp_to_gamma(self.tint.unwrap_or(MUTED), 0.4);
            if is_folded {
                self.miniatures(painter, color);
            } else if !is_heading || !clip.timing.is_straight() {
                self.curve(painter, color);
            }
            self.passes(painter);
            self.keys(painter);
            self.label(painter, is_heading, is_folded);
        }
        if self.is_selected || is_slotted || is_heading {
            painter.rect_stroke(
                rect,
                RADIUS,
                (1.0, if self.is_selected { theme::TEXT } else { LINE }),
                StrokeKind::Inside,
            );
        }
        if self.has_grip && (self.is_selected || self.is_pointed_at) {
            let grip = Rect::from_center_size(rect.right_center() - vec2(4.5, 0.0), vec2(2.0, 10.0));
            painter.rect_filled(grip, 1, if self.is_selected { ACCENT } else { MUTED });
        }
    }

    fn curve(&self, painter: &Painter, color: Color32) {
        let clip = self.clip();
        let room = self.rect.shrink2(vec2(2.0, 3.5));
        let passes = clip.timing.times.max(1.0);
        if period(clip) / passes * self.axis.scale() < f64::from(4.0 * CURVE_STEP) {
            return;
        }
        let steps = (room.width() / CURVE_STEP).ceil();
        let point = |step: usize| {
            let x = room.left() + room.width() * step as f32 / steps;
            let runs = (self.axis.time(x) - clip.start) / period(clip);
            let progress = self.scene.timeline.progress_at(self.index, if clip.forever { runs.fract() } else { runs });
            pos2(x, self.rect.y_range().shrink(1.0).clamp(room.bottom() - progress as f32 * room.height()))
        };
        let points: Vec<Pos2> = (0..=steps as usize).map(point).filter(|point| point.is_finite()).collect();
        let mut under = Mesh::default();
        for (step, point) in (0..).zip(&points) {
            under.colored_vertex(*point, color.gamma_multiply(0.45));
            under.colored_vertex(pos2(point.x, self.rect.bottom() - 1.0), Color32::TRANSPARENT);
            under.indices.extend(
                (step > 0).then(|| [2, 1, 0, 3, 1, 2].map(|corner| 2 * step - 2 + corner)).into_iter().flatten(),
            );
        }
        painter.add(under);
        painter.line(points, Stroke::new(1.0, color));
    }

    /// Thin bars for a few of the children that are folded away, which show their stagger.
    fn miniatures(&self, painter: &Painter, color: Color32) {
        let children = self.arrangement.children(self.index);
        let room = self.rect.shrink2(vec2(2.0, 2.0));
        let count = children.len().min(MINIATURES);
        for rank in 0..count {
            let child = &self.scene.timeline.clips()[children[rank * (children.len() - 1) / (count - 1).max(1)]];
            let [from, to] = slot(child);
            let y = room.top() + room.height() * (rank as f32 + 0.5) / count as f32;
            painter.hline(
                self.axis.range(from, to).intersection(room.x_range()),
                y.floor() + 0.5,
                (1.0, color.gamma_multiply(0.7)),
            );
        }
    }

    /// A cut between each pass and the next.
    fn passes(&self, painter: &Painter) {
        let clip = self.clip();
        let [from, to] = slot(clip);
        let times = if clip.mute.contains(Layer::Repeat) { 1.0 } else { clip.timing.times };
        let pass = if clip.forever { period(clip) } else { (to - from) / times };
        if pass * self.axis.scale() >= f64::from(CLOSEST) {
            let first = ((self.axis.visible()[0] - from) / pass).max(1.0) as u64;
            let cuts = (first..).map(|count| self.axis.x(from + count as f64 * pass));
            for x in cuts.take_while(|&x| x < self.rect.right().min(self.axis.x(to)) - 1.0) {
                painter.vline(x, self.rect.y_range(), (1.0, PANEL));
            }
        }
    }

    fn keys(&self, painter: &Painter) {
        for (_, center) in diamonds(self.clip(), self.rect, self.axis) {
            let corners = [(0.0, -3.5), (3.5, 0.0), (0.0, 3.5), (-3.5, 0.0)].map(|(dx, dy)| center + vec2(dx, dy));
            painter.add(Shape::convex_polygon(
                corners.into(),
                if self.is_selected { theme::TEXT } else { MUTED },
                Stroke::NONE,
            ));
        }
    }

    fn label(&self, painter: &Painter, is_heading: bool, is_folded: bool) {
        let clip = self.clip();
        let color = if is_heading && !self.is_selected { MUTED } else { theme::TEXT };
        let mut room =
            self.rect.with_min_x(self.rect.left().max(self.axis.across.min) + 6.0).with_max_x(self.rect.right() - 6.0);
        if let Some(fold) = self.fold {
            if is_folded { Icon::Next } else { Icon::Down }.paint(painter, fold.center() + vec2(1.0, 0.0), MUTED);
            room.min.x = fold.right() + 1.0;
        }
        if room.width() >= NARROWEST_DETAILED {
            let notes = [
                (clip.timing.times != 1.0).then(|| format!("×{}", clip.timing.times)),
                clip.timing.reverse.then(|| "reversed".to_owned()),
                clip.forever.then(|| "∞".to_owned()),
                (clip.mute != Mute::NONE).then(|| "muted".to_owned()),
            ];
            let text = notes.into_iter().flatten().fold(clip.label.clone(), |text, note| format!("{text}  {note}"));
            widgets::fit_text(painter, room, &text, theme::SMALL, color);
        }
    }
}
