//! A value with no picture.

use crate::scene::kind::builtin::Empty;
use crate::scene::kind::{Role, ShapeSpec};
use crate::scene::schema::{Key, Usage, ValueType, key, property};
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, ObjectId, Outcome, Slider};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::create;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::properties::NAME;
use crate::script::runtime::read;
use crate::script::runtime::signature::Signature;

/// This must be its first key: see [`crate::scene::kind::builtin::HELD_VALUE`].
const HELD: Key = property("value", ValueType::Any, "", "the value to hold").used_as(Usage::Entry);
const RANGE: Key =
    key("range", ValueType::Range, "", "the ends of a slider for it in the studio, as `{least, most}`").or("no slider");

pub const VALUE: Function = Function {
    name: "value",
    help: "An object with no picture, which holds a number, vector, colour, quaternion or string in \
           `.value`, to be animated or to `drive` others.",
    example: &[
        r#"local share, readout = value{ 0.5, range = {0, 1} }, text{ "" }"#,
        r#"drive{ readout, by = share, text = "%.2f" }"#,
        "add(readout)",
        "play(tween{ share, value = 0.75 })",
    ],
    body: Body::Kind { signature: Signature::of(&[HELD, NAME, RANGE]).with_entries("any", 1), make: value },
};

fn value(call: &Call<'_>) -> Outcome<ObjectId> {
    let first = PropertyValue::from(read::plain("a value", call.first(HELD.help)?)?);
    if let Some(range) = call.maybe(&RANGE, |range| range.pair().to_array())? {
        let Some(value) = first.as_number().filter(|_| range[0] < range[1]) else {
            return Err(Fault::new("`range` is for a number, and goes from less to more").at_key(RANGE.name));
        };
        let label = call.maybe(&NAME, |name| name.text().to_owned())?.unwrap_or("value".to_owned());
        let site = call.context.site();
        call.context.recorder().add_slider(Slider { label, site, value, range });
    }
    create(call, ShapeSpec::new(Empty(Role::Value), call.signature.keys).with(&HELD, first))
}
