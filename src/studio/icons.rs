//! Icons, drawn as lines and polygons so that they are sharp at any scale.

use std::f32::consts::PI;

use egui::{Color32, Painter, Pos2, Rect, Shape, Stroke, Vec2, vec2};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icon {
    Play,
    Pause,
    Start,
    End,
    Previous,
    Next,
    Down,
    Loop,
    Magnet,
    Pin,
    Search,
    Plus,
    Minus,
    Fit,
    Undo,
    Redo,
    Grid,
    Guides,
    OnionSkin,
    MotionPath,
    Close,
    Warning,
    Error,
    Done,
}

impl Icon {
    /// Paints it about `center`, within 16 points.
    pub fn paint(self, painter: &Painter, center: Pos2, color: Color32) {
        // Each icon that points backwards is the mirror image of one that points on.
        let flip = if matches!(self, Self::Start | Self::Previous | Self::Undo) { -1.0 } else { 1.0 };
        let at = |&(x, y): &(f32, f32)| center + vec2(x * flip, y);
        let stroke = Stroke::new(1.5, color);
        let line = |points: &[(f32, f32)]| _ = painter.line(points.iter().map(at).collect(), stroke);
        let solid = |points: &[(f32, f32)]| {
            let mut points: Vec<Pos2> = points.iter().map(at).collect();
            if flip < 0.0 {
                points.reverse();
            }
            painter.add(Shape::convex_polygon(points, color, Stroke::NONE));
        };
        let block = |from, to| _ = painter.rect_filled(Rect::from_two_pos(at(&from), at(&to)), 0, color);
        let dot = |point, radius| _ = painter.circle_filled(at(&point), radius, color);
        let arc = |(x, y): (f32, f32), radius: f32, from: f32, to: f32| {
            let point =
                |step: u8| vec2(x, y) + radius * Vec2::angled(PI * (from + (to - from) * f32::from(step) / 12.0));
            (0..=12).map(|step| point(step).into()).collect::<Vec<(f32, f32)>>()
        };
        match self {
            Self::Play => solid(&[(-4.0, -6.0), (6.0, 0.0), (-4.0, 6.0)]),
            Self::Pause => {
                block((-5.0, -6.0), (-2.0, 6.0));
                block((2.0, -6.0), (5.0, 6.0));
            }
            Self::Start | Self::End => {
                solid(&[(-5.0, -5.0), (3.0, 0.0), (-5.0, 5.0)]);
                block((3.0, -5.0), (5.0, 5.0));
            }
            Self::Previous | Self::Next => line(&[(-2.0, -4.0), (2.0, 0.0), (-2.0, 4.0)]),
            Self::Down => line(&[(-4.0, -2.0), (0.0, 2.0), (4.0, -2.0)]),
            Self::Loop => {
                line(&[arc((-3.0, 0.0), 3.5, 0.9, 1.5), vec![(3.0, -3.5)]].concat());
                line(&[arc((3.0, 0.0), 3.5, -0.1, 0.5), vec![(-3.0, 3.5)]].concat());
                solid(&[(2.5, -6.5), (6.5, -3.5), (2.5, -0.5)]);
                solid(&[(-2.5, 6.5), (-6.5, 3.5), (-2.5, 0.5)]);
            }
            Self::Guides => {
                for (x, y) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
                    line(&[(3.0 * x, 5.5 * y), (6.5 * x, 5.5 * y), (6.5 * x, 2.0 * y)]);
                }
                dot((0.0, 0.0), 1.5);
            }
            Self::Magnet => {
                let bend = [vec![(4.0, -2.0)], arc((0.0, 1.0), 4.0, 0.0, 1.0), vec![(-4.0, -2.0)]].concat();
                painter.line(bend.iter().map(at).collect(), Stroke::new(2.0, color));
                block((-5.0, -6.0), (-3.0, -3.0));
                block((3.0, -6.0), (5.0, -3.0));
            }
            Self::Pin => {
                solid(&[(-2.5, -6.5), (2.5, -6.5), (2.5, 0.0), (-2.5, 0.0)]);
                line(&[(-5.0, 0.5), (5.0, 0.5)]);
                line(&[(0.0, 0.5), (0.0, 7.0)]);
            }
            Self::Search => {
                painter.circle_stroke(at(&(-1.5, -1.5)), 4.5, stroke);
                line(&[(2.0, 2.0), (6.0, 6.0)]);
            }
            Self::Minus => line(&[(-5.0, 0.0), (5.0, 0.0)]),
            Self::Plus => {
                Self::Minus.paint(painter, center, color);
                line(&[(0.0, -5.0), (0.0, 5.0)]);
            }
            Self::Fit => {
                for (x, y) in [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)] {
                    line(&[(2.5 * x, 5.0 * y), (6.0 * x, 5.0 * y), (6.0 * x, 1.5 * y)]);
                }
            }
            Self::Undo | Self::Redo => {
                line(&[vec![(1.0, 5.5)], arc((-2.0, 1.5), 4.0, 0.5, 1.5), vec![(5.5, -2.5)]].concat());
                line(&[(2.5, -5.5), (5.5, -2.5), (2.5, 0.5)]);
            }
            Self::Grid => {
                for offset in [-2.5, 2.5] {
                    line(&[(offset, -6.0), (offset, 6.0)]);
                    line(&[(-6.0, offset), (6.0, offset)]);
                }
            }
            Self::OnionSkin => {
                for (x, strength) in [(-4.0, 0.25), (-0.5, 0.5), (3.5, 1.0)] {
                    painter.circle_filled(at(&(x, 0.0)), 4.0, color.gamma_multiply(strength));
                }
            }
            Self::MotionPath => {
                [(-6.5, 5.0), (-5.0, 1.0), (-2.5, -2.5), (1.0, -4.0)].into_iter().for_each(|point| dot(point, 1.1));
                dot((5.5, -2.5), 2.5);
            }
            Self::Close => {
                line(&[(-4.0, -4.0), (4.0, 4.0)]);
                line(&[(-4.0, 4.0), (4.0, -4.0)]);
            }
            Self::Warning | Self::Error => {
                if self == Self::Error {
                    painter.circle_stroke(center, 6.5, stroke);
                } else {
                    painter.add(Shape::closed_line(
                        [(0.0, -6.5), (7.0, 6.0), (-7.0, 6.0)].iter().map(at).collect(),
                        stroke,
                    ));
                }
                line(&[(0.0, -3.0), (0.0, 1.0)]);
                dot((0.0, 3.2), 1.0);
            }
            Self::Done => line(&[(-4.5, 0.0), (-1.5, 3.5), (4.5, -4.0)]),
        }
    }
}
