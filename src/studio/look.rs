//! Looking round a space, which changes only the studio's picture until that view is written into the file.

use std::sync::Arc;

use glam::DVec2;

use super::session::Session;
use super::tuning::Tool;
use crate::diagnostic::{Diagnostic, Result};
use crate::scene::property::Property;
use crate::scene::{ObjectId, ObjectKey, Timeline};
use crate::script::edit::Literal;
use crate::script::kinds::space::{TILT, TURN};

/// How far the eye of one space has been taken from where the scene has it.
#[derive(Clone, Copy)]
pub struct Look {
    space: ObjectKey,
    /// The radians that are added to its tilt and to its turn.
    offsets: DVec2,
    /// Whether the file has it, so that the next scene that loads will.
    is_written: bool,
}

impl Look {
    fn offsets(&self, timeline: &Timeline) -> Option<[(ObjectId, Property, f64); 2]> {
        let space = timeline.object_with(self.space)?;
        let spec = Some(&timeline.objects()[space.index()].spec).filter(|spec| spec.traits.is_space)?;
        Some([(TILT, self.offsets.x), (TURN, self.offsets.y)].map(|(key, by)| (space, spec.property_of(&key), by)))
    }
}

impl Session {
    /// Adds to the tilt and to the turn at which a space is seen.
    pub fn look_round(&mut self, space: ObjectId, by: DVec2) {
        let Some(space) = self.document.scene.as_ref().and_then(|scene| scene.timeline.key_of(space)) else { return };
        let before = self.look.filter(|look| look.space == space).map_or(DVec2::ZERO, |look| look.offsets);
        self.look = Some(Look { space, offsets: before + by, is_written: false });
        self.show_look();
    }

    /// Goes back to the scene's own view, and says whether it had been left.
    pub fn drop_look(&mut self) -> bool {
        let had_one = self.look.take().is_some();
        self.show_look();
        had_one
    }

    /// Takes the look over to a newly loaded scene.
    pub fn carry_look_over(&mut self) {
        self.look.take_if(|look| look.is_written);
        self.show_look();
    }

    fn show_look(&mut self) {
        let Some(scene) = &mut self.document.scene else { return };
        match self.look.and_then(|look| look.offsets(&scene.timeline)) {
            Some(offsets) => {
                Arc::make_mut(scene.looked_at.get_or_insert_with(|| scene.timeline.clone())).set_look(offsets.into())
            }
            None if scene.looked_at.is_none() => return self.look = None,
            None => (self.look, scene.looked_at) = (None, None),
        }
        self.document.version += 1;
    }

    /// The tilt and the turn that the picture shows at the playhead, while they are not the scene's.
    pub fn looked_from(&self) -> Option<[f64; 2]> {
        let timeline = &self.document.scene.as_ref()?.timeline;
        Some(
            self.look?
                .offsets(timeline)?
                .map(|(space, property, by)| timeline.read(space, property, self.transport.time()).number() + by),
        )
    }

    /// Writes the view into the calls that decide it at the playhead.
    pub fn write_look(&mut self) -> Result<()> {
        let (Some(look), Some(angles)) = (self.look, self.looked_from()) else {
            return Err(Diagnostic::error("there is no view to write").with_hint("drag a space to look round it first"));
        };
        let written = self.tune(|tuner, view| {
            let mut requests = Vec::new();
            for ((space, property, by), angle) in look.offsets(view.timeline).into_iter().flatten().zip(angles) {
                if by != 0.0 {
                    let edit = tuner.property_edit(view, space, property, Tool::Field)?.remove(0);
                    let request =
                        requests.push_mut(edit.request(Literal::Number(angle.to_degrees().round().to_radians())));
                    if tuner.explain(view.script(), request, false).is_impossible {
                        return Err(format!("{} is worked out by the script", edit.words));
                    }
                }
            }
            tuner.propose(view.script(), requests, false);
            tuner.commit();
            Ok(())
        });
        written.transpose().map_err(|why: String| Diagnostic::error(format!("this view cannot be written: {why}")))?;
        self.look = Some(Look { is_written: true, ..look });
        Ok(())
    }
}
