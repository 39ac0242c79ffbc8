//! Rectangles of whole pixels.

use glam::{DVec2, IVec2};
use kurbo::Rect;

/// The pixels from `min` up to, but not including, `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bounds {
    pub min: IVec2,
    pub max: IVec2,
}

impl Bounds {
    pub fn sized(min: IVec2, size: IVec2) -> Self {
        Self { min, max: min + size }
    }

    pub fn around(parts: &[Self]) -> Self {
        parts.iter().copied().fold(Self::default(), Self::union)
    }

    /// The pixels of `self` that the box from `min` to `max` touches.
    #[inline]
    pub fn touched(self, min: DVec2, max: DVec2) -> Self {
        // Counted from the corner, nothing that matters is negative, so truncation rounds down.
        let corner = self.min.as_dvec2();
        let size = self.size().as_dvec2();
        let cut = |point: DVec2| self.min + (point - corner).max(DVec2::ZERO).min(size).as_ivec2();
        Self { min: cut(min), max: cut(max + 1.0) }
    }

    #[inline]
    pub fn size(self) -> IVec2 {
        self.max - self.min
    }

    pub fn area(self) -> i64 {
        self.size().max(IVec2::ZERO).as_i64vec2().element_product()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.min.x >= self.max.x || self.min.y >= self.max.y
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self { min: self.min.min(other.min), max: self.max.max(other.max) },
        }
    }

    pub fn grown(self, by: i32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    pub fn moved(self, by: IVec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    /// The same area in pixels that are `1 << shift` times as wide, rounded outwards.
    pub fn coarser(self, shift: u32) -> Self {
        Self { min: self.min >> shift, max: (self.max + ((1 << shift) - 1)) >> shift }
    }

    /// The inverse of [`Self::coarser`].
    pub fn finer(self, shift: u32) -> Self {
        Self { min: self.min << shift, max: self.max << shift }
    }

    /// Its parts in the squares of a grid that are `1 << shift` pixels wide.
    pub fn cut(self, shift: u32) -> impl Iterator<Item = Self> {
        let Self { min, max } = self.coarser(shift);
        let squares = (min.y..max.y).flat_map(move |y| (min.x..max.x).map(move |x| IVec2::new(x, y)));
        squares.map(move |square| Self::sized(square, IVec2::ONE).finer(shift).intersection(self))
    }

    pub fn corners(self) -> [DVec2; 4] {
        let Self { min, max } = self;
        [min, min.with_x(max.x), max, max.with_x(min.x)].map(|corner| corner.as_dvec2())
    }

    pub fn to_rect(self) -> Rect {
        Rect::new(self.min.x.into(), self.min.y.into(), self.max.x.into(), self.max.y.into())
    }
}
