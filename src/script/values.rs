//! Our values as Luau sees them.

use std::rc::Rc;
use std::sync::Arc;

use glam::{DQuat, DVec2, DVec3};
use mlua::{IntoLua, LightUserData, Lua, MetaMethod, UserData, UserDataFields, UserDataMethods, Value, Vector};

use super::animation;
use super::catalog::Function;
use super::host::{Outcome, called};
use super::read;
use crate::diagnostic::Diagnostic;
use crate::scene::animation::{Animation, BodySpec, PinSpec};
use crate::scene::build::Knot;
use crate::scene::datum::{PaintSlot, PropertyValue};
use crate::scene::{Fault, ObjectId, Site};
use crate::shape::Paint;
use crate::timing::{Color, Curve, Track, Value as Keyed};

/// An object is its number, not an address, so a table keyed by objects iterates alike on every run.
pub fn object(id: ObjectId) -> Value {
    Value::LightUserData(LightUserData(std::ptr::without_provenance_mut(id.index() + 1)))
}

pub fn as_object(value: &Value) -> Option<ObjectId> {
    Some(ObjectId(value.as_light_userdata()?.0.addr().checked_sub(1)? as u32))
}

pub fn vector(triple: DVec3) -> Value {
    Value::Vector(Vector::new(triple.x as f32, triple.y as f32, triple.z as f32))
}

pub fn point(pair: DVec2) -> Value {
    vector(pair.extend(0.0))
}

/// What `take` gets from a value that is a `T`.
pub fn held<T: 'static, R>(value: &Value, take: impl FnOnce(&T) -> R) -> Option<R> {
    value.as_userdata()?.borrow::<T>().ok().map(|held| take(&held))
}

pub fn to_lua(lua: &Lua, datum: PropertyValue) -> Outcome<Value> {
    Ok(match datum {
        PropertyValue::Number(number) => Value::Number(number),
        PropertyValue::Vec2(pair) => point(pair),
        PropertyValue::Vec3(triple) => vector(triple),
        PropertyValue::Text(text) => (*text).into_lua(lua)?,
        PropertyValue::Bool(flag) => Value::Boolean(flag),
        PropertyValue::Color(color) | PropertyValue::PaintSlot(PaintSlot { paint: Some(Paint::Solid(color)), .. }) => {
            ColorValue(color).into_lua(lua)?
        }
        PropertyValue::PaintSlot(PaintSlot { paint: None, .. }) => "none".into_lua(lua)?,
        PropertyValue::PaintSlot(coat) => GradientValue(coat).into_lua(lua)?,
        PropertyValue::Quat(turn) => QuatValue(turn).into_lua(lua)?,
        PropertyValue::Numbers(numbers) => numbers.to_vec().into_lua(lua)?,
        PropertyValue::Points(points) => points.iter().map(|&pair| point(pair)).collect::<Vec<_>>().into_lua(lua)?,
        PropertyValue::Object(id) => object(id),
        PropertyValue::Anchor(anchor) => match if anchor.on_baseline { &read::BASELINES[..] } else { &read::SIDES }
            .iter()
            .find(|side| side.1 == anchor.side.to_array())
        {
            Some(side) if anchor.offset == DVec2::ZERO => side.0.into_lua(lua)?,
            _ => point(anchor.offset),
        },
        PropertyValue::Shadow(shadow) => {
            let fields = [
                ("color", PropertyValue::Color(shadow.color)),
                ("blur", PropertyValue::Number(shadow.blur)),
                ("offset", PropertyValue::Vec2(shadow.offset)),
            ];
            let fields = fields.into_iter().map(|(name, datum)| Ok((name, to_lua(lua, datum)?)));
            Value::Table(lua.create_table_from(fields.collect::<Outcome<Vec<_>>>()?)?)
        }
        PropertyValue::Font(_, name) => (*name).into_lua(lua)?,
        PropertyValue::Nothing | PropertyValue::Presence(_) | PropertyValue::Shown(_) | PropertyValue::Morph(_) => {
            Value::Nil
        }
    })
}

/// Names a type for `typeof`, and refuses members other than these.
fn declare<T: UserData + 'static>(
    fields: &mut impl UserDataFields<T>,
    name: &'static str,
    members: &'static [&'static str],
) {
    fields.add_meta_field(MetaMethod::Type, name);
    fields.add_meta_field_with(MetaMethod::Index, move |lua| {
        lua.create_function(move |lua, (_, member): (Value, Value)| {
            called::<()>(lua, |_| {
                Err(Diagnostic::unknown(&format!("member of this {name}"), &member.to_string()?, members).into())
            })
        })
    });
}

pub struct ColorValue(pub Color);

impl UserData for ColorValue {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        declare(fields, "colour", &["r", "g", "b", "a"]);
        for (index, name) in ["r", "g", "b", "a"].into_iter().enumerate() {
            fields.add_field_method_get(name, move |_, Self(color)| Ok([color.r, color.g, color.b, color.a][index]));
        }
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::ToString, |_, Self(color), ()| Ok(color.to_string()));
        methods.add_meta_method(MetaMethod::Eq, |_, Self(color), other: Value| {
            Ok(held(&other, |Self(other)| other == color))
        });
    }
}

pub struct QuatValue(pub DQuat);

impl UserData for QuatValue {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        declare(fields, "quaternion", &["x", "y", "z", "w"]);
        for (index, name) in ["x", "y", "z", "w"].into_iter().enumerate() {
            fields.add_field_method_get(name, move |_, Self(turn)| Ok(turn.to_array()[index]));
        }
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Mul, |lua, Self(turn), other: Value| {
            called(lua, |_| {
                held(&other, |Self(other)| Self(*turn * *other))
                    .ok_or_else(|| read::mismatch("the other factor", "a quaternion", &other))
            })
        });
    }
}

pub struct CurveValue(pub Curve);

impl UserData for CurveValue {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        declare(fields, "curve", &[]);
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::ToString, |_, Self(curve), ()| Ok(curve.to_string()));
        methods.add_meta_method(MetaMethod::Call, |lua, Self(curve), t: Value| {
            called(lua, |_| Ok(curve.at(read::number("t", &t)?)))
        });
    }
}

#[derive(Clone)]
pub struct TrackValue {
    pub track: Arc<Track<Keyed>>,
    /// Where its keys are written, if that is in the script.
    pub written: Option<(Site, Option<&'static str>)>,
}

impl UserData for TrackValue {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        declare(fields, "track", &["from", "to", "keys"]);
        fields.add_field_method_get("from", |_, this| Ok(this.track.from()));
        fields.add_field_method_get("to", |_, this| Ok(this.track.to()));
        fields.add_field_method_get("keys", |lua, this| {
            called(lua, |_| {
                let keys = this.track.keys().map(|key| {
                    let table = lua.create_sequence_from([Value::Number(key.at), to_lua(lua, key.value.into())?])?;
                    table.raw_set("ease", key.ease.map(CurveValue))?;
                    Ok(table)
                });
                keys.collect::<Outcome<Vec<_>>>()
            })
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Call, |lua, this, key: Value| {
            called(lua, |_| to_lua(lua, this.track.at(read::number("the key", &key)?).into()))
        });
    }
}

/// Its user value is the table that it was made from, which `with` builds on.
pub struct AnimationValue {
    pub animation: Rc<Animation>,
    pub maker: &'static Function,
}

impl UserData for AnimationValue {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        declare(fields, "animation", &["with"]);
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_function("with", |lua, (this, keys): (Value, Value)| {
            called(lua, |context| animation::with(context, &this, &keys))
        });
    }
}

/// A run of the timeline.
pub struct ClipValue(pub usize);

impl UserData for ClipValue {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        declare(fields, "clip", &["start", "finish", "stop"]);
        for (index, name) in ["start", "finish"].into_iter().enumerate() {
            fields.add_field_method_get(name, move |lua, Self(run)| {
                called(lua, |context| {
                    let builder = context.builder();
                    Ok(builder.to_shown(<[f64; 2]>::from(builder.run(*run))[index]))
                })
            });
        }
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("stop", |lua, Self(run), ()| {
            called(lua, |context| {
                context.builder().stop(*run);
                Ok(())
            })
        });
    }
}

/// Something that goes on until it is stopped.
pub enum Handle {
    Ties(Vec<Knot>),
    /// The `always` with this index.
    Always(usize),
}

impl UserData for Handle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        declare(fields, "handle", &["stop"]);
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("stop", |lua, this, ()| {
            called(lua, |context| {
                match this {
                    Self::Ties(knots) => knots.iter().for_each(|knot| context.builder().untie(knot)),
                    Self::Always(index) => context.host.hooks.borrow_mut().stop(*index),
                }
                Ok::<_, Fault>(())
            })
        });
    }
}

/// Values that a script only passes on.
macro_rules! opaque {
    ($($value:ident($inner:ty) $name:literal)*) => {$(
        pub struct $value(pub $inner);

        impl UserData for $value {
            fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
                declare(fields, $name, &[]);
            }
        }
    )*};
}

opaque! { GradientValue(PaintSlot) "gradient" BodyValue(BodySpec) "body" PinValue(PinSpec) "pin" }
