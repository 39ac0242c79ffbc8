//! The aids that are painted over the picture: the grid, the safe areas, and the selected object's bounds and motion path.

use std::ops::RangeInclusive;

use egui::{Align2, Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2, pos2, vec2};
use glam::{DAffine2, DVec2};

use crate::scene::ObjectId;
use crate::shape::plot::nice_step;
use crate::studio::scene::{Scene, moving_span};
use crate::studio::session::Session;
use crate::studio::theme;
use crate::timing::Color;

/// Grid lines are at least this many points apart.
const GRID_SPACING: f64 = 32.0;
/// A longer path is shown only about the playhead, for between two and three times this many frames.
const PATH_STRETCH: u64 = 200;

fn ink_on(background: Color) -> Color32 {
    if (background.r + background.g + background.b) * background.a > 1.5 { Color32::BLACK } else { Color32::WHITE }
}

/// Paints in the scene's coordinates.
pub struct Overlay<'a> {
    pub painter: &'a Painter,
    pub to_screen: DAffine2,
}

impl Overlay<'_> {
    pub fn at(&self, point: DVec2) -> Pos2 {
        // Far beyond any screen, yet where the tessellator's arithmetic still holds.
        let point = self.to_screen.transform_point2(point).clamp(DVec2::splat(-1e6), DVec2::splat(1e6)).as_vec2();
        pos2(point.x, point.y)
    }

    /// Lines at round coordinates across `area`, light or dark to stand out from `background`.
    pub fn grid(&self, area: Rect, background: Color) {
        let painter = self.painter.with_clip_rect(area);
        let corners = [area.left_top(), area.right_top(), area.left_bottom(), area.right_bottom()]
            .map(|corner| self.in_scene(corner));
        let (low, high) =
            corners.into_iter().fold((corners[0], corners[0]), |(low, high), at| (low.min(at), high.max(at)));
        let step = nice_step(GRID_SPACING / self.to_screen.x_axis.length());
        if !((high - low) / step).is_finite() {
            return;
        }
        let ink = ink_on(background);
        let decimals = (-step.log10()).ceil().max(0.0) as usize;
        for (axis, nudge) in [(0, vec2(3.0, -2.0)), (1, vec2(3.0, -1.0))] {
            for line in (low[axis] / step).ceil() as i64..=(high[axis] / step).floor() as i64 {
                let place = line as f64 * step;
                let ends =
                    [low, high].map(|end| self.at(if axis == 0 { end.with_x(place) } else { end.with_y(place) }));
                painter.line_segment(ends, (1.0, ink.gamma_multiply(if line == 0 { 0.35 } else { 0.1 })));
                if line % 2 == 0 {
                    painter.text(
                        ends[0] + nudge,
                        Align2::LEFT_BOTTOM,
                        format!("{place:.decimals$}"),
                        theme::SMALL_MONO,
                        ink.gamma_multiply(0.55),
                    );
                }
            }
        }
    }

    /// The safe areas of a frame that lies on `frame`, light or dark to stand out from `background`.
    pub fn guides(painter: &Painter, frame: Rect, background: Color) {
        let ink = ink_on(background).gamma_multiply(0.5);
        let outline = |rect: Rect, label: &str| {
            painter.rect_stroke(rect, 0, (1.0, ink), egui::StrokeKind::Middle);
            painter.text(rect.left_top() + vec2(4.0, 3.0), Align2::LEFT_TOP, label, theme::SMALL, ink);
        };
        if frame.width() < frame.height() {
            // What the buttons and captions of the apps for short films leave free.
            outline(
                Rect::from_min_max(frame.lerp_inside([0.06, 0.12]), frame.lerp_inside([0.88, 0.8])),
                "Clear of buttons",
            );
        } else {
            // As in SMPTE ST 2046-1.
            outline(frame.scale_from_center(0.93), "");
            outline(frame.scale_from_center(0.9), "Title safe");
            outline(Rect::from_center_size(frame.center(), vec2(frame.height() * 9.0 / 16.0, frame.height())), "9:16");
        }
        for way in [Vec2::X, Vec2::Y] {
            painter.line_segment([-6.0, 6.0].map(|reach| frame.center() + way * reach), (1.0, ink));
        }
    }

    /// The round distance in the scene that a pointer can just tell apart.
    pub fn least_step(&self) -> f64 {
        nice_step(2.0 / self.to_screen.x_axis.length())
    }

    /// The scene's point that is at a place in the window.
    pub fn in_scene(&self, at: Pos2) -> DVec2 {
        self.to_screen.inverse().transform_point2(DVec2::new(at.x.into(), at.y.into()))
    }

    /// Outlines a box from a little way off, and gives the outline's corners.
    pub fn outline_box(&self, corners: [DVec2; 4]) -> [Pos2; 4] {
        const ROOM: f32 = 3.0;
        let corners = corners.map(|corner| self.at(corner));
        let along = |to: Pos2, otherwise: Vec2| {
            if to.distance(corners[0]) > 1e-3 { (to - corners[0]).normalized() } else { otherwise }
        };
        let right = along(corners[1], along(corners[3], -Vec2::Y).rot90() * -1.0);
        let up = along(corners[3], right.rot90());
        let ways = [-right - up, right - up, right + up, up - right];
        let corners: [Pos2; 4] = std::array::from_fn(|index| corners[index] + ways[index] * ROOM);
        self.painter.add(Shape::closed_line(corners.into(), Stroke::new(1.0, theme::ACCENT)));
        corners
    }

    /// A line across the picture at this x (axis 0) or y (axis 1), which something has snapped to.
    pub fn snap_line(&self, axis: usize, place: f64) {
        let area = self.painter.clip_rect();
        let center = self.in_scene(area.center());
        let reach = center.distance(self.in_scene(area.min));
        let ends = [-reach, reach].map(|way| {
            self.at(if axis == 0 { DVec2::new(place, center.y + way) } else { DVec2::new(center.x + way, place) })
        });
        self.painter.line_segment(ends, (1.0, theme::OK));
    }

    /// A dot for each frame, so that the easing shows as their spacing, and a ring where the object is `now`.
    pub fn motion_path(&self, path: &[DVec2], now: DVec2) {
        let mut points: Vec<Pos2> = path.iter().map(|&point| self.at(point)).collect();
        points.dedup_by(|later, earlier| later.distance(*earlier) < 1.5);
        if points.len() < 2 {
            return;
        }
        // The dark edges keep it visible over a picture of any colour.
        let edge = theme::BACKDROP.gamma_multiply(0.6);
        let links =
            points.array_windows().map(|&ends| Shape::line_segment(ends, (1.0, theme::ACCENT.gamma_multiply(0.5))));
        self.painter.extend(links);
        self.painter.extend(points.iter().map(|&point| Shape::circle_filled(point, 2.75, edge)));
        self.painter.extend(points.iter().map(|&point| Shape::circle_filled(point, 1.75, theme::ACCENT)));
        self.painter.circle(self.at(now), 4.5, theme::PLAYHEAD, (1.5, theme::BACKDROP));
    }
}

/// An object's place at each frame, kept while it cannot have changed.
#[derive(Default)]
pub struct MotionPath {
    of: Option<(u64, ObjectId, RangeInclusive<u64>)>,
    points: Vec<DVec2>,
}

impl MotionPath {
    /// Its path over the selected clip, or over the whole scene if no clip is selected.
    pub fn of(&mut self, session: &Session, scene: &Scene, id: ObjectId) -> &[DVec2] {
        let transport = &session.transport;
        let timeline = scene.seen();
        let span =
            session.selection.clip().map_or([0.0, timeline.duration()], |index| moving_span(timeline.clips(), index));
        let [first, last] = span.map(|time| transport.frame_at(time));
        let stretch = transport.frame_at(session.time()).clamp(first, last) / PATH_STRETCH;
        let frames = match last - first {
            length if length <= 3 * PATH_STRETCH => first..=last,
            _ => first.max(stretch.saturating_sub(1) * PATH_STRETCH)..=last.min((stretch + 2) * PATH_STRETCH),
        };
        let of = Some((session.document.version, id, frames.clone()));
        if self.of != of {
            let time_of = |frame| (frame as f64 / transport.fps()).clamp(span[0], span[1]);
            self.points =
                frames.map(|frame| timeline.position(id, time_of(frame))).filter(|at| at.is_finite()).collect();
            self.of = of;
        }
        &self.points
    }
}
