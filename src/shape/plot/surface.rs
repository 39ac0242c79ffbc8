//! A function of two numbers, sampled on a grid.

use std::sync::Arc;

use glam::{DVec2, Vec3};

use super::Palette;
use crate::shape::space::{Faces, Grid, Mesh};

/// The points of a surface in its art, row by row.
#[derive(Debug)]
pub struct Patch {
    /// The cells each way.
    pub steps: [usize; 2],
    /// One that is not finite is a gap.
    pub points: Vec<Vec3>,
    /// One for each point, or none.
    pub colors: Vec<[u8; 4]>,
}

impl Patch {
    /// What lies `fraction` of the way to another on the same grid.
    pub(super) fn mix(&self, to: &Self, fraction: f64) -> Self {
        let share = fraction as f32;
        let point = |(from, to): (&Vec3, &Vec3)| {
            let (mixed, nearer) = (from.lerp(*to, share), if share < 0.5 { *from } else { *to });
            if mixed.is_finite() { mixed } else { nearer }
        };
        let part = |from: u8, to: u8| (f32::from(from) + (f32::from(to) - f32::from(from)) * share + 0.5) as u8;
        let color = |(from, to): (&[u8; 4], &[u8; 4])| std::array::from_fn(|index| part(from[index], to[index]));
        Self {
            steps: self.steps,
            points: self.points.iter().zip(&to.points).map(point).collect(),
            colors: self.colors.iter().zip(&to.colors).map(color).collect(),
        }
    }

    /// Its mesh. A palette colours that by elevation: over this range, or else from its lowest point to its highest.
    pub fn mesh(&self, palette: Option<&Palette>, range: Option<DVec2>) -> Arc<Mesh> {
        let plain = Mesh::new(self.points.clone(), self.colors.clone(), Faces::Grid(Grid::even(self.steps)));
        let Some(palette) = palette else { return plain.shared() };
        let [low, high] = range.map_or(plain.bounds().map(|corner| corner.z), Into::into);
        plain.colored(|point| palette.at(if low == high { 0.5 } else { (point.z - low) / (high - low) })).shared()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.points[..]) + size_of_val(&self.colors[..])
    }
}
