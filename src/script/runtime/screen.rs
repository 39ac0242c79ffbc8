//! `"screen"` as a target. An animation is a value, so what that stands for is worked out each time that it is played.

use std::rc::Rc;

use super::animation::remade;
use super::host::Context;
use crate::scene::animation::{Animation, Content};
use crate::scene::{ObjectId, Outcome};

/// The animation as it is to be scheduled now. `earlier` are the objects that its sequences have brought on before it.
pub fn resolve(context: Context<'_>, animation: &Rc<Animation>, earlier: &[ObjectId]) -> Outcome<Rc<Animation>> {
    if !animation.names_screen {
        return Ok(animation.clone());
    }
    let content = match &animation.content {
        Content::Together(children) => {
            Content::Together(children.iter().map(|child| resolve(context, child, earlier)).collect::<Outcome<_>>()?)
        }
        Content::Sequence { children, gap } => {
            let mut earlier = earlier.to_vec();
            let next = |child: &Rc<Animation>| {
                let child = resolve(context, child, &earlier)?;
                gather(&child, &mut earlier);
                Ok(child)
            };
            Content::Sequence { children: children.iter().map(next).collect::<Outcome<_>>()?, gap: *gap }
        }
        _ => {
            let original = context.host.screen_calls.borrow()[&Rc::as_ptr(animation)].clone();
            let recorder = context.recorder();
            let scene = recorder.sampler();
            // A part that is named beside its whole would be acted on twice.
            let is_covered = |id: ObjectId| {
                scene.ancestors(id).any(|whole| earlier.contains(&whole) || scene.presence(whole).is_on())
            };
            let others: Vec<ObjectId> = earlier
                .iter()
                .copied()
                .filter(|&id| scene.object(id).spec.traits.has_picture() && !is_covered(id))
                .collect();
            drop(scene);
            drop(recorder);
            return Ok(Rc::new(remade(context, &original, &others)?));
        }
    };
    Ok(Rc::new(Animation { content, ..(**animation).clone() }))
}

/// Adds the objects that an animation puts on screen.
fn gather(animation: &Animation, found: &mut Vec<ObjectId>) {
    found.extend(animation.whole.map_or_else(|| animation.targets.clone(), |whole| vec![whole]));
    found.extend(animation.content.verb().into_iter().flat_map(|verb| verb.brings_on()));
    animation.content.children().unwrap_or_default().iter().for_each(|child| gather(child, found));
}
