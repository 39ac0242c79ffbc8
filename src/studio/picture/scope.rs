//! Where the parts of a scene lie in its picture.

use glam::{DAffine2, DVec2};

use super::pick;
use crate::frame::Frame;
use crate::scene::ClipKey;
use crate::studio::parts::PartPath;
use crate::studio::scene::Scene;

/// The frame of the part at `path`, with a camera that puts it where the scene shows it. `None` while it is not running.
pub fn frame_of(scene: &Scene, path: &[ClipKey], time: f64) -> Option<Frame> {
    let (mut scene, mut time, mut place) = (scene, time, DAffine2::IDENTITY);
    for &key in path {
        let part = scene.parts_during(time).find(|part| part.key == key)?;
        place *= scene.timeline.frame_from_embedded(part.embed, time);
        (scene, time) = (&part.scene, time - part.offset?);
    }
    let frame = scene.timeline.frame(time);
    Some(Frame { camera: place * frame.camera, ..frame })
}

/// The part that a press at a point of the frame is meant for.
///
/// It goes into the parts of a film, and into those on the way to the `current` one. Any other embed is an object.
pub fn part_under(whole: &Scene, current: &[ClipKey], time: f64, point: DVec2) -> PartPath {
    let mut path = PartPath::new();
    while let Some((frame, (scene, offset))) = frame_of(whole, &path, time).zip(whole.part_at(&path)) {
        let hit = pick::owner_at(&frame, frame.camera.inverse().transform_point2(point), 0.0, &|_| true);
        let Some(part) =
            scene.parts_during(time - offset).rfind(|part| Some(part.embed.0) == hit && part.offset.is_some())
        else {
            break;
        };
        if !scene.timeline.clips()[part.clip].is_of_film() && current.get(path.len()) != Some(&part.key) {
            break;
        }
        path.push(part.key);
    }
    path
}
