//! Pan and zoom. A zoomed picture is not enlarged pixels: the part in view is drawn again, through a changed camera.

use egui::{Rect, Vec2, pos2};
use glam::{DAffine2, DVec2, UVec2};

use crate::frame::Frame;

const ZOOMS: std::ops::RangeInclusive<f64> = 0.1..=256.0;

/// How the user has moved the picture from its fitted place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    zoom: f64,
    /// From the centre of the stage to that of the picture, in points.
    offset: DVec2,
}

impl Default for Viewport {
    fn default() -> Self {
        Self { zoom: 1.0, offset: DVec2::ZERO }
    }
}

fn wide(vector: Vec2) -> DVec2 {
    DVec2::new(vector.x.into(), vector.y.into())
}

impl Viewport {
    pub fn zoom(&self) -> f64 {
        self.zoom
    }

    /// Zooms, keeping still what lies at `pivot` from the stage's centre.
    pub fn zoom_about(&mut self, pivot: Vec2, factor: f32) {
        let zoom = (self.zoom * f64::from(factor)).clamp(*ZOOMS.start(), *ZOOMS.end());
        if zoom != self.zoom {
            *self = Self { zoom, offset: wide(pivot) + (self.offset - wide(pivot)) * zoom / self.zoom };
        }
    }

    /// Moves the picture, but not so far from `room` that it is lost.
    pub fn pan(&mut self, by: Vec2, room: Rect) {
        let farthest = wide(room.size().abs()) * self.zoom.max(1.0) / 2.0;
        self.offset = (self.offset + wide(by)).clamp(-farthest, farthest);
    }

    /// Where a picture of this aspect lies on `stage`; `None` if not a pixel of it does.
    pub fn placement(&self, stage: Rect, margin: f32, aspect: f64, pixels_per_point: f32) -> Option<ViewportRect> {
        let scale = f64::from(pixels_per_point);
        let room = wide(stage.shrink(margin).size()) * scale;
        let height = (room.y.min(room.x / aspect) * self.zoom + 1e-6).floor();
        // Rounded down, so that nothing beyond the frame shows.
        let size = DVec2::new((height * aspect + 1e-6).floor(), height);
        let origin = ((wide(stage.center().to_vec2()) + self.offset) * scale - size / 2.0).round();
        let [low, high] = [stage.min, stage.max].map(|corner| (wide(corner.to_vec2()) * scale).round());
        let from = origin.max(low);
        let to = (origin + size).min(high);
        from.cmplt(to).all().then_some(ViewportRect { origin, size, from, to, scale })
    }
}

/// The picture's place in the window, in whole pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewportRect {
    /// The whole frame.
    origin: DVec2,
    size: DVec2,
    /// The corners of the part in view.
    from: DVec2,
    to: DVec2,
    /// Pixels a point.
    scale: f64,
}

impl ViewportRect {
    /// The part in view, in points.
    pub fn shown(&self) -> Rect {
        let [min, max] = [self.from, self.to].map(|corner| (corner / self.scale).as_vec2());
        Rect::from_min_max(pos2(min.x, min.y), pos2(max.x, max.y))
    }

    /// The whole frame's height in pixels.
    pub fn whole_height(&self) -> u32 {
        self.size.y as u32
    }

    /// The whole frame, in points.
    pub fn whole(&self) -> Rect {
        Self { from: self.origin, to: self.origin + self.size, ..*self }.shown()
    }

    /// The part in view, in pixels.
    pub fn size(&self) -> [u32; 2] {
        (self.to - self.from).as_uvec2().into()
    }

    /// Where the part in view begins, in pixels.
    pub fn corner(&self) -> UVec2 {
        self.from.as_uvec2()
    }

    fn to_window(self, camera: DAffine2) -> DAffine2 {
        DAffine2::from_translation(self.origin)
            * Frame { camera, ..Frame::default() }.to_pixels(self.size.as_uvec2().into())
    }

    /// From the scene's coordinates to the window's points.
    pub fn to_screen(self, frame: &Frame) -> DAffine2 {
        DAffine2::from_scale(DVec2::splat(1.0 / self.scale)) * self.to_window(frame.camera)
    }

    /// The camera that fills a picture of [`Self::size`] with the part in view. With all in view it is `camera` itself,
    /// so that the picture is the export's to the byte.
    pub fn reframe(&self, camera: DAffine2) -> DAffine2 {
        if self.to - self.from == self.size {
            return camera;
        }
        let plain = Frame { camera: DAffine2::IDENTITY, ..Frame::default() };
        plain.to_pixels(self.size()).inverse() * DAffine2::from_translation(-self.from) * self.to_window(camera)
    }
}

#[cfg(test)]
mod tests {
    use egui::vec2;

    use super::*;

    const STAGE: Rect = Rect { min: pos2(10.0, 20.0), max: pos2(810.0, 620.0) };

    #[test]
    fn the_fitted_picture_has_the_screens_own_pixels() {
        let placement = Viewport::default().placement(STAGE, 0.0, 16.0 / 9.0, 2.0).unwrap();
        assert_eq!(placement.size(), [1600, 900]);
        assert_eq!(placement.shown(), Rect::from_min_max(pos2(10.0, 95.0), pos2(810.0, 545.0)));
        assert_eq!(Viewport::default().placement(STAGE, 400.0, 16.0 / 9.0, 2.0), None);
    }

    #[test]
    fn zooming_keeps_the_point_under_the_pointer_in_the_drawing_and_in_the_aids() {
        let frame = Frame { camera: DAffine2::from_angle_translation(0.3, DVec2::X), ..Frame::default() };
        let mut viewport = Viewport::default();
        let pointer = DVec2::new(610.0, 220.0);
        let point =
            viewport.placement(STAGE, 0.0, 1.5, 1.5).unwrap().to_screen(&frame).inverse().transform_point2(pointer);
        viewport.zoom_about(vec2(200.0, -100.0), 4.0);
        let placement = viewport.placement(STAGE, 0.0, 1.5, 1.5).unwrap();
        assert_eq!(placement.size(), [1200, 900]);
        assert!(placement.to_screen(&frame).transform_point2(point).distance(pointer) < 2.0);
        let drawn = Frame { camera: placement.reframe(frame.camera), ..Frame::default() }.to_pixels(placement.size());
        assert!(drawn.transform_point2(point).distance((pointer - DVec2::new(10.0, 20.0)) * 1.5) < 3.0);
    }
}
