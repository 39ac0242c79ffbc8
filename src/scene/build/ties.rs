//! Tying properties to other objects, and letting them go.

use super::Builder;
use crate::scene::action::Action;
use crate::scene::channel::When;
use crate::scene::property::Property;
use crate::scene::sampler::Tangle;
use crate::scene::tie::Tie;
use crate::scene::{Fault, Link, ObjectId, limits};

/// Finds a tie again.
#[derive(Clone, Debug)]
pub struct Knot {
    object: ObjectId,
    prop: Property,
    when: When,
    link: Link,
}

impl Builder {
    /// Ties a property from the cursor on.
    pub fn tie(&mut self, object: ObjectId, prop: Property, link: Link) -> Result<Knot, Fault> {
        let when = When { settle: f64::INFINITY, ..self.instant() };
        self.write_through(object, prop, when, &Action::Tie(Box::new(Tie { link: link.clone(), held: None })))?;
        self.check_untangled(object)?;
        Ok(Knot { object, prop, when, link })
    }

    /// Ends a tie; the property keeps the value that it had from it.
    pub fn untie(&mut self, knot: &Knot) {
        let sampler = self.sampler();
        let cursor = self.cursor;
        let held = sampler.linked(knot.object, knot.prop, &sampler.state(knot.object), &knot.link);
        self.revise(&self.heirs(knot.object, knot.prop), [knot.when.order; 2], |op| match &mut op.action {
            Action::Tie(tie) if op.when == knot.when => {
                tie.held = Some(held.clone());
                op.when.settle = cursor;
                true
            }
            _ => false,
        });
    }

    /// Refuses an object whose place depends on itself.
    pub(super) fn check_untangled(&self, id: ObjectId) -> Result<(), Fault> {
        let sampler = self.sampler();
        sampler.bounds(id);
        match sampler.tangle.get() {
            None => Ok(()),
            Some(Tangle::TooDeep) => Err(limits::too_deep("objects that follow one another")),
            Some(Tangle::Cycle) => {
                Err(Fault::new(format!("this makes a cycle: `{}` would depend on itself", self.object(id).label()))
                    .hint("nothing can follow, point at or be driven by itself, its own group, or what follows it"))
            }
        }
    }
}
