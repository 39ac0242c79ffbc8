//! The picture, its aids, and the side panel.

use egui::{Shape, vec2};
use glam::DVec2;

use super::*;
use crate::frame::Frame;
use crate::frame::Item;
use crate::studio::command::Command;
use crate::studio::picture::RenderRequest;
use crate::timing::Layer;

impl Rig {
    /// Where the renderer's output is shown.
    fn picture(&self) -> Rect {
        self.studio().picture.stage().placement.unwrap().shown()
    }

    /// Where a scene point is on screen while the picture is fitted.
    fn at(&self, x: f32, y: f32) -> Pos2 {
        self.picture().center() + vec2(x, -y) * self.picture().height() / 9.0
    }

    fn request(&mut self) -> Option<RenderRequest> {
        let studio = self.harness.state_mut();
        studio.picture.next_request(&studio.session)
    }

    fn drawn(&mut self) -> Frame {
        self.request().unwrap().with_frame(Frame::clone).0
    }

    fn picked(&self) -> Option<String> {
        self.session().selection.object().map(|id| self.scene().timeline.describe(id, 0.0).label)
    }
}

#[test]
fn the_picture_is_asked_for_only_when_it_changes_and_at_the_screens_own_pixels() {
    let mut rig = Rig::new(PLAIN);
    assert_eq!(rig.drawn(), rig.scene().timeline.frame(0.0));
    rig.key(Key::G);
    assert!(rig.request().is_none());
    rig.harness.set_pixels_per_point(2.0).set_size(vec2(1280.0, 720.0));
    rig.settle();
    let size = rig.request().unwrap().size().map(|side| side as f32 / 2.0);
    assert_eq!(Vec2::from(size), rig.picture().size());
}

#[test]
fn a_click_picks_the_topmost_object_and_shows_its_properties_clips_and_line() {
    let mut rig = Rig::new(
        &PLAIN.replace("play(shift", "add(circle{ name = 'ring', radius = 2, at = {-4, 0}, z = 1 })\nplay(shift"),
    );
    rig.click_at(rig.at(-4.0, 0.0));
    assert!(rig.picked().unwrap().contains("sq") && rig.shows("scene.luau:2") && rig.shows("rotation"));
    assert_eq!(rig.selected(), Some("cross"));
    rig.click(&rig.label("turn"));
    assert_eq!(rig.selected(), Some("turn"));
    for (x, picked) in [(-2.0, true), (3.0, false), (-3.0, true)] {
        rig.click_at(rig.at(x, 0.0));
        assert_eq!(rig.picked().map(|label| label.contains("ring")), picked.then_some(true));
    }
}

#[test]
fn a_click_picks_a_whole_text_and_a_second_click_its_glyph() {
    let mut rig = Rig::new("local t = text{ 'HIH', name = 'word', size = 3 } add(t) play(shift{ t[2], by = {0, 1} })");
    for label in ["word", "word[2]"] {
        rig.click_at(rig.at(0.0, 0.0));
        assert_eq!(rig.picked().as_deref(), Some(label));
    }
}

#[test]
fn zooming_and_panning_change_the_camera_and_the_pointer_keeps_its_place() {
    let mut rig = Rig::new(PLAIN);
    let pointer = rig.at(-4.0, 1.0);
    let plain = rig.drawn();
    rig.pinch(pointer, 4.0);
    assert!(rig.studio().picture.pointer.unwrap().distance(DVec2::new(-4.0, 1.0)) < 0.02 && rig.shows("-4.0"));
    let there = rig.drag(PointerButton::Middle, pointer, vec2(60.0, 0.0));
    rig.button(PointerButton::Middle, there, false);
    let mut zoomed = rig.request().unwrap();
    let corner = rig.picture().min;
    let drawn =
        zoomed.with_frame(Frame::clone).0.to_pixels(zoomed.size()).transform_point2(DVec2::new(-4.0, 1.0)).as_vec2();
    assert!((corner + vec2(drawn.x, drawn.y)).distance(there) < 3.0);
    rig.click("Fit the picture");
    assert_eq!(rig.drawn(), plain);
}

#[test]
fn the_grid_has_a_line_through_the_origin() {
    let mut rig = Rig::new(PLAIN);
    let crosses = |rig: &Rig| {
        rig.shapes().any(
            |shape| matches!(shape, Shape::LineSegment { points, .. } if points[0].distance(rig.at(0.0, -4.5)) < 1.0),
        )
    };
    assert!(!crosses(&rig));
    rig.click("Grid");
    assert!(crosses(&rig));
}

#[test]
fn onion_skin_ghosts_only_what_moves() {
    let mut rig = Rig::new(&PLAIN.replace("play(shift", "add(circle{})\nplay(shift"));
    rig.press(Modifiers::SHIFT, Key::ArrowRight);
    rig.click("Onion skin");
    let ghost = |item: &Item| match item {
        Item::Path(path) if path.opacity < 1.0 => Some((path.transform.translation.x * 10.0).round() as i32),
        _ => None,
    };
    let ghosts: Vec<i32> = rig.drawn().items.iter().filter_map(ghost).collect();
    assert_eq!(ghosts, [-12, 12, -8, 8, -4, 4]);
}

#[test]
fn the_motion_path_has_a_dot_for_each_frame_spaced_by_the_easing_until_that_is_muted() {
    let mut rig = Rig::new(&PLAIN.replace("linear", "quad_in"));
    let halfway = |rig: &Rig| {
        let dot = |shape: &Shape| match shape {
            Shape::Circle(dot)
                if dot.fill == theme::ACCENT && dot.radius < 3.0 && rig.picture().contains(dot.center) =>
            {
                Some(dot.center)
            }
            _ => None,
        };
        let dots: Vec<Pos2> = rig.shapes().filter_map(dot).collect();
        // Of its twenty frames, the first may be too close to the start for a dot of its own.
        assert!((20..=21).contains(&dots.len()));
        dots[dots.len() - 11]
    };
    rig.click(&rig.label("cross"));
    assert!(halfway(&rig).distance(rig.at(-2.0, 0.0)) < 1.0);
    let context = rig.harness.ctx.clone();
    rig.harness.state_mut().apply(Command::ToggleMute(Layer::Easing), &context);
    rig.settle();
    assert!(halfway(&rig).distance(rig.at(0.0, 0.0)) < 1.0);
    rig.click("Layers are muted");
    assert!(halfway(&rig).distance(rig.at(-2.0, 0.0)) < 1.0);
}

#[test]
fn every_panel_survives_any_size_of_window() {
    let mut rig = Rig::new(&format!("{PLAIN}value{{ 1, range = {{0, 2}} }} print('said')"));
    [Key::Period, Key::G, Key::Equals].into_iter().for_each(|key| rig.key(key));
    rig.press(Modifiers::COMMAND, Key::J);
    let fitted = rig.picture();
    for size in [[1.0, 1.0], [0.0, 0.0], [2000.0, 60.0], [60.0, 2000.0], [730.0, 200.0], [1280.0, 720.0]] {
        rig.harness.set_size(size.into());
        rig.settle();
        rig.request();
    }
    assert_eq!(rig.picture(), fitted);
}
