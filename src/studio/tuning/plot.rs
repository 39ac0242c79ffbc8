//! Paints functions into a rectangle.

use egui::{Color32, Mesh, Painter, Pos2, Rect, Shape, Stroke, Ui, pos2};

use crate::studio::theme;

/// The height for a graph that is `least` high in a small window: it grows with the window, by up to a half.
pub fn height(ui: &Ui, least: f32) -> f32 {
    (least * (ui.ctx().content_rect().height() / 720.0).clamp(1.0, 1.5)).round()
}

/// The range that holds all the finite `values`, and is never empty.
pub fn range_of(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let finite = values.into_iter().filter(|value| value.is_finite());
    match finite.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| [low.min(value), high.max(value)]) {
        [low, high] if high - low > 1e-9 => [low, high],
        [only, _] if only.is_finite() => [only - 0.5, only + 0.5],
        _ => [0.0, 1.0],
    }
}

/// `function` at `steps + 1` even places from 0 to 1.
pub fn sample(steps: usize, function: impl Fn(f64) -> f64) -> Vec<f64> {
    (0..=steps).map(|step| function(step as f64 / steps as f64)).collect()
}

/// Drops the points that lie on the line between their neighbours. A software driver pays for each thin triangle.
fn thinned(points: Vec<Pos2>) -> Vec<Pos2> {
    /// In points.
    const TOLERANCE: f32 = 0.1;
    let mut kept = Vec::new();
    let mut from = 0;
    for to in 2..points.len() {
        let across = (points[to] - points[from]).normalized().rot90();
        if points[from + 1..to].iter().any(|&point| (point - points[from]).dot(across).abs() > TOLERANCE) {
            kept.push(points[from]);
            from = to - 1;
        }
    }
    kept.extend(points.get(from).into_iter().chain(points.last()));
    kept
}

/// A rectangle of the screen that shows a range of x and of y, with y up.
#[derive(Clone, Copy)]
pub struct Plot<'a> {
    pub painter: &'a Painter,
    pub rect: Rect,
    pub x: [f64; 2],
    pub y: [f64; 2],
}

impl<'a> Plot<'a> {
    /// A plot of the unit square, grown upwards and downwards to hold `values`.
    pub fn around(painter: &'a Painter, rect: Rect, values: impl IntoIterator<Item = f64>) -> Self {
        Self { painter, rect, x: [0.0, 1.0], y: range_of(values.into_iter().chain([0.0, 1.0])) }
    }

    pub fn point(&self, x: f64, y: f64) -> Pos2 {
        // Far points are pulled in, so that an absurd value costs no absurd mesh.
        let share = |value: f64, [low, high]: [f64; 2]| ((value - low) / (high - low)).clamp(-10.0, 10.0) as f32;
        self.rect.lerp_inside([share(x, self.x), 1.0 - share(y, self.y)])
    }

    /// The x and y that one point of the screen spans, rightwards and downwards.
    pub fn per_point(&self) -> [f64; 2] {
        [(self.x[1] - self.x[0]) / self.rect.width() as f64, (self.y[0] - self.y[1]) / self.rect.height() as f64]
    }

    /// `values`, which are evenly spaced across the plot, as points.
    fn points(&self, values: &[f64]) -> Vec<Pos2> {
        let step = (self.x[1] - self.x[0]) / (values.len() - 1) as f64;
        let points = values.iter().enumerate().map(|(index, &y)| self.point(self.x[0] + index as f64 * step, y));
        thinned(points.filter(|point| point.is_finite()).collect())
    }

    pub fn line(&self, values: &[f64], width: f32, color: Color32) {
        self.painter.line(self.points(values), Stroke::new(width, color));
    }

    pub fn dashes(&self, values: &[f64], color: Color32) {
        self.painter.extend(Shape::dashed_line(&self.points(values), Stroke::new(1.0, color), 3.0, 3.0));
    }

    /// Tints the area between `values` and y = 0.
    pub fn tint(&self, values: &[f64], color: Color32) {
        let floor = self.point(0.0, 0.0).y;
        let mut mesh = Mesh::default();
        for (point, index) in self.points(values).into_iter().zip((0..).step_by(2)) {
            mesh.colored_vertex(point, color.gamma_multiply(0.12));
            mesh.colored_vertex(pos2(point.x, floor), color.gamma_multiply(0.12));
            if index > 0 {
                mesh.add_triangle(index - 2, index - 1, index);
                mesh.add_triangle(index - 1, index, index + 1);
            }
        }
        self.painter.add(mesh);
    }

    /// A line across the plot at `y`.
    pub fn hline(&self, y: f64, color: Color32) {
        self.painter.hline(self.rect.x_range(), self.point(0.0, y).y, Stroke::new(1.0, color));
    }

    /// A line down the plot at `x`.
    pub fn vline(&self, x: f64, color: Color32) {
        self.painter.vline(self.point(x, 0.0).x, self.rect.y_range(), Stroke::new(1.0, color));
    }

    /// The dot that shows the playhead.
    pub fn dot(&self, x: f64, y: f64, radius: f32) {
        self.painter.circle_filled(self.point(x, y), radius + 1.0, theme::BACKDROP);
        self.painter.circle_filled(self.point(x, y), radius, theme::PLAYHEAD);
    }
}
