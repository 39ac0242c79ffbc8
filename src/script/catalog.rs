//! How the scene functions are described. Validation, defaults, did-you-mean, the type definitions and the reference
//! page all come from these descriptions.

use std::f64::consts::{PI, TAU};

use mlua::{MultiValue, Value};

use super::animation;
use super::call::Call;
use super::functions::{animations, containers, frames, helpers, keyframes, motion, objects, scheduling, setup};
use super::host::{Context, Outcome};
use crate::scene::ObjectId;

pub const CONSTANTS: [(&str, f64); 3] = [("PI", PI), ("TAU", TAU), ("DEG", PI / 180.0)];

/// The functions, under the headings of the reference page.
pub const SECTIONS: [(&str, &[Function]); 9] = [
    ("The scene", setup::FUNCTIONS),
    ("Objects", objects::FUNCTIONS),
    ("Animations", animations::FUNCTIONS),
    ("Containers", containers::FUNCTIONS),
    ("Playing", scheduling::FUNCTIONS),
    ("Frame by frame", frames::FUNCTIONS),
    ("Keyframes", keyframes::FUNCTIONS),
    ("Motion and simulation", motion::FUNCTIONS),
    ("Values", helpers::FUNCTIONS),
];

pub fn functions() -> impl Iterator<Item = &'static Function> {
    SECTIONS.into_iter().flat_map(|section| section.1)
}

/// What a key takes.
#[derive(Clone, Copy, Debug)]
pub enum Type {
    Number,
    /// From 0 up.
    Size,
    /// Above 0.
    Positive,
    /// A whole number within these.
    Count(u32, u32),
    Flag,
    Text,
    Point,
    /// Two numbers.
    Range,
    /// One number for both axes, or two.
    Pair,
    Numbers,
    Points,
    Color,
    Paint,
    Object,
    /// A point, or an object.
    End,
    Side,
    Anchor,
    Quat,
    Shadow,
    Font,
    Weight,
    /// Anything that a track can hold.
    Any,
    Choice(fn() -> Vec<&'static str>),
    /// This, or a function that gives one for each target.
    Each(&'static Type),
    /// Read by the function itself; this is its Luau type.
    Other(&'static str),
}

pub const CURVE: Type = Type::Other("Curve");
pub const SPOT: Type = Type::Other("Point | Object | \"screen\"");

/// The names of a table of choices.
pub fn names<T>(choices: &[(&'static str, T)]) -> Vec<&'static str> {
    choices.iter().map(|choice| choice.0).collect()
}

#[derive(Clone, Copy, Debug)]
pub struct Key {
    pub name: &'static str,
    pub kind: Type,
    /// In Luau; [`REQUIRED`], or empty for none.
    pub default: &'static str,
    pub help: &'static str,
}

pub const REQUIRED: &str = "(required)";

pub const fn key(name: &'static str, kind: Type, default: &'static str, help: &'static str) -> Key {
    Key { name, kind, default, help }
}

/// What the table of a call may hold.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The Luau type of its entries without a key, and how many there may be.
    pub entries: (&'static str, usize),
    pub keys: &'static [Key],
    /// Keys that it has in common with others, under their name in the reference.
    pub shared: &'static [(&'static str, &'static [Key])],
    /// The Luau type of the values of its target's properties, if it takes those as keys too.
    pub properties: Option<&'static str>,
}

impl Shape {
    pub const fn of(keys: &'static [Key]) -> Self {
        Self { entries: ("", 0), keys, shared: &[], properties: None }
    }

    pub const fn with_entries(self, kind: &'static str, most: usize) -> Self {
        Self { entries: (kind, most), ..self }
    }

    pub const fn with_properties(self, kind: &'static str) -> Self {
        Self { properties: Some(kind), ..self }
    }

    pub fn all_keys(&self) -> impl Iterator<Item = &'static Key> + use<> {
        self.keys.iter().chain(self.shared.iter().flat_map(|shared| shared.1))
    }

    pub fn key(&self, name: &str) -> Option<&'static Key> {
        self.all_keys().find(|key| key.name == name)
    }
}

/// How a function is called, and what runs then.
#[derive(Clone, Copy)]
pub enum Body {
    /// With these arguments and result, as Luau types.
    Plain(&'static str, fn(Context<'_>, &[Value]) -> Outcome<Value>),
    /// With a table, giving this Luau type.
    Table(Shape, &'static str, fn(&Call<'_>) -> Outcome<Value>),
    Object(Shape, fn(&Call<'_>) -> Outcome<ObjectId>),
    Animation(Shape, fn(&Call<'_>) -> Outcome<animation::Draft>),
}

#[derive(Clone, Copy)]
pub struct Function {
    pub name: &'static str,
    pub help: &'static str,
    pub body: Body,
}

pub const fn function(name: &'static str, help: &'static str, body: Body) -> Function {
    Function { name, help, body }
}

impl Function {
    pub fn shape(&self) -> Option<&Shape> {
        match &self.body {
            Body::Plain(..) => None,
            Body::Table(shape, ..) | Body::Object(shape, _) | Body::Animation(shape, _) => Some(shape),
        }
    }

    pub fn call(&'static self, context: Context<'_>, mut arguments: MultiValue) -> Outcome<Value> {
        let arguments = arguments.make_contiguous();
        let call = |shape| Call::from_arguments(context, self.name, shape, arguments);
        match &self.body {
            Body::Plain(_, run) => run(context, arguments),
            Body::Table(shape, _, run) => run(&call(shape)?),
            Body::Object(shape, make) => {
                let id = make(&call(shape)?)?;
                context.builder().identify(id, &context.call_stack());
                Ok(super::values::object(id))
            }
            Body::Animation(shape, _) => animation::build(self, &call(shape)?, Vec::new()),
        }
    }
}
