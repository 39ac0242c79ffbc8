//! What the definitions and the reference both say of keys: their types, their defaults, and the tables that are shared.

use crate::scene::kind::builtin;
use crate::scene::object::Object;
use crate::scene::property::Property;
use crate::scene::schema::{Key, REQUIRED, Usage, ValueType};
use crate::script::functions::keyframes::TABLE_OPTIONS;
use crate::script::functions::scheduling::START;
use crate::script::kinds::axes::AXIS;
use crate::script::runtime::animation::{EFFECTS, TIMING};
use crate::script::runtime::construct::object;
use crate::script::runtime::read::SHADOW;
use crate::script::runtime::signature::Signature;

/// A table of keys that is described once, apart from the functions that take it.
pub struct SharedKeys {
    pub type_name: &'static str,
    pub heading: &'static str,
    /// Where the keys are written.
    pub help: &'static str,
    pub signature: Signature,
}

pub const SHARED: [SharedKeys; 7] = [
    SharedKeys {
        type_name: "ObjectKeys",
        heading: "Keys of every object",
        help: "Every function under [Objects](#objects) takes these beside its own, except `value`.",
        signature: object(&[]),
    },
    SharedKeys {
        type_name: "TimingKeys",
        heading: "Keys of every animation",
        help: "[Timing](timing.md#the-five-layers) shows how the five layers turn time into progress.",
        signature: Signature::of(TIMING),
    },
    SharedKeys {
        type_name: "Effects",
        heading: "Keys of `effects`",
        help: "These go in a table of their own, as in `shift{ obj, by = {4, 0}, effects = { jump = 1 } }`.",
        signature: EFFECTS,
    },
    SharedKeys {
        type_name: "Shadow",
        heading: "Keys of `shadow`",
        help: "These go in a table of their own, as in `square{ shadow = { blur = 0.2 } }`.",
        signature: SHADOW,
    },
    SharedKeys {
        type_name: "AxisKeys",
        heading: "Keys of an axis",
        help: "These go after the range of an axis, as in `axes{ x = {0, 10, title = \"time\"} }`.",
        signature: AXIS,
    },
    SharedKeys {
        type_name: "StartKeys",
        heading: "Keys of `start`",
        help: "These go in its second argument. Give only one of `at`, `after` and `with`.",
        signature: START,
    },
    SharedKeys {
        type_name: "TableKeys",
        heading: "Options of `load_tracks`",
        help: "These go in its second argument.",
        signature: TABLE_OPTIONS,
    },
];

pub fn quoted(names: impl IntoIterator<Item = &'static str>) -> String {
    names.into_iter().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(" | ")
}

pub fn luau_type(takes: ValueType) -> String {
    match takes {
        ValueType::Number | ValueType::Size | ValueType::BoxHeight | ValueType::Positive | ValueType::Count(..) => {
            "number"
        }
        ValueType::Flag => "boolean",
        ValueType::Text | ValueType::Font => "string",
        ValueType::Point | ValueType::Range => "Point",
        ValueType::Pair | ValueType::Triple => "number | Point",
        ValueType::Halo => "string | Color | boolean",
        ValueType::Numbers | ValueType::Values => "number | { number }",
        ValueType::Points => "{ Point }",
        ValueType::Color => "string | Color",
        ValueType::Paint => "string | Color | Gradient",
        ValueType::Object => "Object",
        ValueType::End => "Point | Object",
        ValueType::Side => "Side",
        ValueType::Anchor => "Side | Point | \"baseline\" | \"baseline_left\" | \"baseline_right\"",
        ValueType::Quat => "Quat",
        ValueType::Filter | ValueType::Formula => "string",
        ValueType::Shadow => "Shadow | boolean",
        ValueType::Weight => "number | \"normal\" | \"bold\"",
        ValueType::Any => "any",
        ValueType::Other(luau) => luau,
        ValueType::Choice(choices) => return quoted(choices()),
        ValueType::Each(kind) => return format!("{0} | ((number, Object) -> ({0}))", luau_type(*kind)),
    }
    .to_owned()
}

/// What happens when a key is left out, in Markdown. The default of a common property is its value in the table of properties.
pub fn default_in_words(key: &Key) -> String {
    // No kind has a property of its own with a common one's name.
    let common = Property::common(key.name).filter(|_| key.is_property());
    let value = common
        .map(|(property, _)| Object::plain("", builtin::camera()).first_state().get(property))
        .unwrap_or_default();
    match (key.default, value.as_number(), value.as_point()) {
        _ if key.usage == Usage::Entry => "(its first entry)".to_owned(),
        _ if !key.implied.is_empty() => key.implied.to_owned(),
        (_, Some(number), _) => format!("`{number}`"),
        (_, _, Some(pair)) => format!("`{{{}, {}}}`", pair.x, pair.y),
        (plain @ ("" | REQUIRED), ..) => plain.to_owned(),
        (luau, ..) => format!("`{luau}`"),
    }
}
