//! Shapes that are made from the outlines of others.

use std::sync::Arc;

use crate::scene::kind::ShapeSpec;
use crate::scene::kind::builtin::Figure;
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create, object};
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::read;
use crate::shape::Art;
use crate::shape::boolean::{Operation, combine};

macro_rules! boolean {
    ($name:literal, $operation:ident, $help:literal) => {
        Function {
            name: $name,
            help: $help,
            example: &[
                concat!("local shape = ", $name, "{ square{ size = 2 }, circle{ radius = 1.2, at = {0.8, 0.5} } }"),
                r#"shape.fill = "teal""#,
                "add(shape)",
            ],
            body: Body::Kind {
                signature: object(&[]).with_entries("Objects", usize::MAX),
                make: |call| boolean(call, Operation::$operation),
            },
        }
    };
}

pub const UNION: Function =
    boolean!("union", Union, "A new shape that covers all that any of these shapes covers, as they are at the cursor.");
pub const INTERSECTION: Function = boolean!(
    "intersection",
    Intersect,
    "A new shape that covers what all of these shapes cover, as they are at the cursor."
);
pub const DIFFERENCE: Function = boolean!(
    "difference",
    Difference,
    "A new shape: the first of these shapes with the others cut out, as they are at the cursor."
);
pub const EXCLUSION: Function = boolean!(
    "exclusion",
    Xor,
    "A new shape that covers what an odd number of these shapes cover, as they are at the cursor."
);

fn boolean(call: &Call<'_>, operation: Operation) -> Outcome<ObjectId> {
    let what = format!("what `{}` takes", call.name);
    let objects = read::placed_objects(call.context, &what, &call.entries)?;
    if objects.is_empty() {
        return Err(Fault::new(format!("`{}` needs shapes as its entries", call.name)));
    }
    let operands: Vec<_> = objects.iter().map(|&id| call.context.recorder().sampler().outlines(id)).collect();
    create(call, ShapeSpec::new(Figure(Arc::new(Art::of(combine(&operands, operation)?))), &[]))
}
