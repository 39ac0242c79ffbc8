//! Arrows: a shaft to stroke, and heads to fill that sit on any line.

use std::sync::LazyLock;

use glam::{DAffine2, DVec2};
use kurbo::{BezPath, PathEl};

use super::primitive::{along, closed, polyline, segment};
use super::{Art, Measure, Outline, Piece, PieceRole, to_point, to_vector, trim};

/// The most of an arrow's length that a head takes.
const LONGEST_HEAD: f64 = 0.4;
/// The share of a head that lies past the shaft's end. The shaft reaches just into it, so that no seam shows.
const OVERHANG: f64 = 0.85;
/// A head that has had to shrink is at least so many widths of its shaft long.
const LEAST_WIDTHS: f64 = 3.0;

static HEAD: LazyLock<Outline> = LazyLock::new(|| {
    let corners = [(1.0, 0.0), (-0.15, 0.48), (0.05, 0.0), (-0.15, -0.48)];
    Outline::new(closed(polyline(corners.map(DVec2::from))))
});

/// A line with heads.
#[derive(Clone, Debug)]
pub struct Arrow {
    /// From its tail to its tip.
    pub spine: BezPath,
    /// The lengths of the heads at its start and at its end.
    pub heads: [Option<f64>; 2],
    /// As in [`Piece`].
    pub weight: f32,
}

/// The length of the head that suits a stroke.
pub fn usual_head(stroke_width: f64) -> f64 {
    0.11 + 3.6 * stroke_width.abs()
}

impl Arrow {
    /// The arrow that made these pieces.
    pub fn of(pieces: &[Piece]) -> Self {
        let mut arrow = Self { spine: pieces[0].path(), heads: [None; 2], weight: pieces[0].weight };
        for head in &pieces[1..] {
            let PieceRole::Head(end) = head.role else { continue };
            let tip = to_point(head.transform.transform_point2(DVec2::X));
            arrow.heads[usize::from(end)] = Some(head.transform.matrix2.x_axis.length());
            match (end, arrow.spine.elements()) {
                (0, [PathEl::MoveTo(start), rest @ ..]) => {
                    arrow.spine =
                        [PathEl::MoveTo(tip), PathEl::LineTo(*start)].into_iter().chain(rest.to_vec()).collect();
                }
                (_, [_, ..]) => arrow.spine.line_to(tip),
                _ => {}
            }
        }
        arrow
    }

    /// The part between two shares of its length, with the heads at its new ends. Past 1 it goes straight on.
    pub fn trimmed(self, span: [f64; 2]) -> Self {
        let mut spine = trim(&Outline::volatile(self.spine.clone()), span).path().clone();
        if span[1] > 1.0 && !spine.elements().is_empty() {
            spine.line_to(to_point(Measure::new(&self.spine).at(span[1]).0));
        }
        Self { spine, ..self }
    }

    /// The shaft, and then the heads. On a short arrow the heads shrink, and the shaft thins with them.
    pub fn art(&self, stroke_width: f64) -> Art {
        let ends = match self.spine.elements() {
            &[PathEl::MoveTo(from), PathEl::LineTo(to)] => Some([from, to].map(to_vector)),
            _ => None,
        };
        let measure = ends.is_none().then(|| Measure::new(&self.spine));
        let [from, to] = ends.unwrap_or_default();
        let length = measure.as_ref().map_or(from.distance(to), Measure::length);
        let point = |share: f64| measure.as_ref().map_or(from.lerp(to, share), |measure| measure.at(share).0);

        let mut span = [0.0, 1.0];
        let mut weight = self.weight;
        let mut pieces = Vec::with_capacity(3);
        for (end, wanted) in [1, 0].into_iter().filter_map(|end| Some((end, self.heads[end]?))) {
            let size = wanted.min(length * LONGEST_HEAD);
            let tip = point(span[end]);
            span[end] += [1.0, -1.0][end] * if length > 0.0 { OVERHANG * size / length } else { 0.0 };
            let head = (tip - point(span[end])).normalize_or_zero() * size;
            pieces
                .push(Piece { role: PieceRole::Head(end as u8), ..Piece::new(HEAD.clone(), along(tip - head, head)) });
            if size < wanted {
                let fitting = (size / (LEAST_WIDTHS * stroke_width)).max(f64::from(self.weight) * size / wanted);
                weight = weight.min(fitting as f32);
            }
        }
        let shaft = match ends {
            Some(_) => segment(point(span[0]), point(span[1])),
            None => Piece::new(trim(&Outline::volatile(self.spine.clone()), span), DAffine2::IDENTITY),
        };
        pieces.insert(0, Piece { weight, ..shaft });
        Art::new(pieces)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::primitive::way;

    fn arrow(length: f64, bend: f64) -> Arrow {
        Arrow { spine: way(DVec2::ZERO, DVec2::X * length, bend), heads: [Some(0.4); 2], weight: 1.0 }
    }

    #[test]
    fn an_arrow_is_found_again_in_its_pieces() {
        for bend in [0.0, 1.0, -3.0] {
            let art = arrow(3.0, bend).art(0.1);
            let again = Arrow::of(&art.pieces).art(0.1);
            for (head, tip) in [(1, DVec2::X * 3.0), (2, DVec2::ZERO)] {
                assert!(art.pieces[head].transform.transform_point2(DVec2::X).distance(tip) < 1e-6);
                assert!(again.pieces[head].transform.abs_diff_eq(art.pieces[head].transform, 1e-3), "{bend}");
            }
        }
    }

    #[test]
    fn the_shaft_of_a_short_arrow_is_thinner_than_its_heads() {
        assert_eq!(arrow(3.0, 0.0).art(0.1).pieces[0].weight, 1.0);
        let short = arrow(0.2, 0.0).art(0.1);
        assert!(f64::from(short.pieces[0].weight) * 0.1 < short.frame.height() / 2.0);
    }
}
