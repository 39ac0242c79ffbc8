//! Shapes that are made from the outlines of others.

use std::sync::Arc;

use crate::scene::kind::ShapeSpec;
use crate::scene::kind::builtin::Figure;
use crate::scene::{Fault, ObjectId, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::{create, object};
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::{convert, read};
use crate::shape::Art;
use crate::shape::boolean::{Operation, combine};

macro_rules! boolean {
    ($name:literal, $operation:ident, $help:literal) => {
        Function {
            name: $name,
            help: $help,
            body: Body::Kind {
                signature: object(&[]).with_entries("Objects", usize::MAX),
                example: concat!($name, "{ square{ size = 2 }, circle{ radius = 1.2, at = {0.8, 0.5} } }"),
                make: |call| boolean(call, Operation::$operation),
            },
        }
    };
}

pub const UNION: Function =
    boolean!("union", Union, "A new shape of all that these outlines enclose, as they are now.");
pub const INTERSECTION: Function = boolean!("intersection", Intersect, "A new shape of what they all enclose.");
pub const DIFFERENCE: Function = boolean!("difference", Difference, "A new shape of what only the first encloses.");
pub const EXCLUSION: Function = boolean!("exclusion", Xor, "A new shape of what an odd number of them enclose.");

fn boolean(call: &Call<'_>, operation: Operation) -> Outcome<ObjectId> {
    let what = format!("what `{}` takes", call.name);
    let objects = convert::flattened(&call.entries, &|entry| read::placed_object(call.context, &what, entry))?;
    if objects.is_empty() {
        return Err(Fault::new(format!("`{}` needs shapes as its entries", call.name)));
    }
    let operands: Vec<_> = objects.iter().map(|&id| call.context.recorder().sampler().outlines(id)).collect();
    create(call, ShapeSpec::new(Figure(Arc::new(Art::of(combine(&operands, operation)?))), &[]))
}
