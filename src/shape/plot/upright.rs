//! The third of three axes, and the labels of all three, which face the eye.

use std::sync::Arc;

use glam::{DAffine2, DVec2, DVec3};

use super::axes::TITLE_SIZE;
use super::{Axes, Chart, TickLabels};
use crate::shape::space::{AxisLabel, Body, frame_along};
use crate::shape::{Art, PieceRole, primitive, to_vector};

impl Axes {
    /// The third axis as a number line of its own.
    pub(super) fn upright_line(&self) -> Option<Self> {
        let (range, length) = self.first.upright?;
        let plain = Chart::PLAIN;
        let first = Chart { ranges: [range, plain.ranges[1]], size: plain.size.with_x(length), ..plain };
        Some(Self { first, axes: vec![self.upright.clone()], is_polar: false, ..self.clone() })
    }

    /// The third axis and its ticks, to stroke. From above it is a point.
    pub fn standing_line(&self, chart: &Chart) -> Art {
        let Some(line) = self.upright_line() else { return Art::default() };
        let foot = chart.to_art(chart.crossing());
        // Its ticks lie between the other two axes, so that they show from the front and from the side.
        let frame = frame_along(foot.extend(0.0), DVec3::Z, DVec3::new(0.5, -1.0, 0.0));
        let body = Body::Plane(Arc::new(line.line(&line.first, 0)), frame);
        let above = Art { frame: primitive::line(foot, foot).frame, ..Art::default() };
        above.with_body(body, DVec2::new(-0.5, 0.5) * line.first.size.x)
    }

    /// The labels from `above`, with those that take their place in a space if there is a third axis.
    pub(super) fn with_standing_labels(&self, above: Art, chart: &Chart, own: &TickLabels) -> Art {
        let Some(line) = self.upright_line() else { return above };
        let origin = chart.to_space(chart.crossing().extend(chart.floor()));
        let centred = |art: &Art| Arc::new(art.transformed(DAffine2::from_translation(-to_vector(art.frame.center()))));
        let (mut titles, mut numbers) = (Vec::new(), Vec::new());
        for (axis, axes, chart, index) in [(0, self, chart, 0), (1, self, chart, 1), (2, &line, &line.first, 0)] {
            let on_axis = |point: DVec2| origin + DVec3::AXES[axis] * (point[index] - origin[axis]);
            titles.extend(axes.axes[index].title.as_ref().map(|title| AxisLabel {
                art: centred(&title.transformed(DAffine2::from_scale(DVec2::splat(TITLE_SIZE)))),
                at: on_axis(Self::place(chart, index, chart.ranges[index].y)),
                axis,
                is_title: true,
            }));
            let is_numbered = self.is_numbered || own.0[axis].is_some();
            let set = if is_numbered { axes.numbers(chart, index, own.0[axis].as_deref()) } else { Vec::new() };
            let pin = |art: &Art| match art.pieces[0].role {
                PieceRole::Pinned(pin) => on_axis(art.pieces[0].transform.transform_point2(pin.as_dvec2())),
                _ => unreachable!("a number keeps to its tick"),
            };
            let mut labels: Vec<_> =
                set.iter().map(|art| AxisLabel { art: centred(art), at: pin(art), axis, is_title: false }).collect();
            labels.retain(|label| label.at.distance(origin) > 0.025);
            // Where they crowd, every other one stays, and then every fourth.
            let step = labels.array_windows().map(|[a, b]| a.at.distance(b.at)).fold(f64::MAX, f64::min);
            numbers.extend(
                labels
                    .into_iter()
                    .map(|label| (((label.at.distance(origin) / step).round() as u32).trailing_zeros().min(3), label)),
            );
        }
        numbers.sort_by_key(|number| std::cmp::Reverse(number.0));
        titles.extend(numbers.into_iter().map(|number| number.1));
        above.with_body(Body::Labels(titles), DVec2::ZERO)
    }
}
