//! Our values as Luau sees them.

use std::sync::Arc;

use glam::{DQuat, DVec2};
use mlua::{IntoLua, Lua, MetaMethod, UserData, UserDataFields, UserDataMethods, Value};

use super::convert::{self, from_object, from_point, from_vector, with_userdata};
use super::hooks::Read;
use super::host::{Context, called};
use crate::diagnostic::Diagnostic;
use crate::scene::build::{ConstraintId, assign};
use crate::scene::kind::builtin::HELD_VALUE;
use crate::scene::value::{Anchor, PaintSlot, PropertyValue};
use crate::scene::{Fault, ObjectId, Outcome, RunId, Site};
use crate::shape::Paint;
use crate::timing::{self, Color, Curve, Track};

pub fn to_lua(lua: &Lua, value: PropertyValue) -> Outcome<Value> {
    Ok(match value {
        PropertyValue::Plain(timing::Value::Number(number)) => Value::Number(number),
        PropertyValue::Plain(timing::Value::Vec2(pair)) => from_point(pair),
        PropertyValue::Plain(timing::Value::Vec3(triple)) => from_vector(triple),
        PropertyValue::Plain(timing::Value::Text(text)) => (*text).into_lua(lua)?,
        PropertyValue::Plain(timing::Value::Bool(flag)) => Value::Boolean(flag),
        PropertyValue::Plain(timing::Value::Quat(turn)) => QuatValue(turn).into_lua(lua)?,
        PropertyValue::Plain(timing::Value::Color(color))
        | PropertyValue::Paint(PaintSlot { paint: Some(Paint::Solid(color)), .. }) => {
            ColorValue(color).into_lua(lua)?
        }
        PropertyValue::Paint(PaintSlot { paint: None, .. }) => "none".into_lua(lua)?,
        PropertyValue::Paint(gradient) => GradientValue(gradient).into_lua(lua)?,
        PropertyValue::Objects(ids) => ids.iter().copied().map(from_object).collect::<Vec<_>>().into_lua(lua)?,
        PropertyValue::Numbers(numbers) | PropertyValue::Values(numbers) => numbers.to_vec().into_lua(lua)?,
        PropertyValue::Points(points) => points.iter().copied().map(from_vector).collect::<Vec<_>>().into_lua(lua)?,
        PropertyValue::Object(id) => from_object(id),
        PropertyValue::Between(between) => to_lua(lua, between.from.clone())?,
        PropertyValue::Anchor(anchor) => {
            anchor_name(anchor).map_or(Ok(from_point(anchor.offset)), |name| name.into_lua(lua))?
        }
        PropertyValue::Shadow(shadow) => {
            let table = lua.create_table()?;
            table.raw_set("color", ColorValue(shadow.color))?;
            table.raw_set("blur", shadow.blur)?;
            table.raw_set("offset", from_point(shadow.offset))?;
            Value::Table(table)
        }
        PropertyValue::Filter(filter) => filter.to_string().into_lua(lua)?,
        PropertyValue::Font(font) => (*font.name).into_lua(lua)?,
        PropertyValue::Nothing => Value::Nil,
        PropertyValue::Skew(_)
        | PropertyValue::Samples(_)
        | PropertyValue::Warp(_)
        | PropertyValue::Presence(_)
        | PropertyValue::Shown(_)
        | PropertyValue::Morph(_)
        | PropertyValue::Dims(_)
        | PropertyValue::Exit(_) => unreachable!("scripts cannot name {value:?}"),
    })
}

fn anchor_name(anchor: Anchor) -> Option<&'static str> {
    let names = if anchor.baseline == 1.0 { &convert::BASELINES[..] } else { &convert::SIDES };
    let named = names.iter().find(|(_, side)| *side == anchor.side.to_array() && anchor.offset == DVec2::ZERO);
    named.map(|(name, _)| *name)
}

/// Names a type for `typeof`, and refuses members other than these.
pub fn declare<T: UserData + 'static>(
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
            Ok(with_userdata(&other, |Self(other)| other == color))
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
                with_userdata(&other, |Self(other)| Self(*turn * *other))
                    .ok_or_else(|| convert::mismatch("the other factor", "a quaternion", &other))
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
            called(lua, |_| Ok(curve.at(convert::number("t", &t)?)))
        });
    }
}

#[derive(Clone)]
pub struct TrackValue {
    pub track: Arc<Track<timing::Value>>,
    /// Where its keys are written, if that is in the script.
    pub keys_site: Option<(Site, Option<&'static str>)>,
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
            called(lua, |_| to_lua(lua, this.track.at(convert::number("the key", &key)?).into()))
        });
    }
}

/// What `play`, `start` and `audio` give, which scripts call a clip.
pub struct RunHandle(pub RunId);

impl RunHandle {
    fn fader(&self, context: Context<'_>) -> Outcome<ObjectId> {
        context.recorder().fader_of(self.0).ok_or_else(|| Fault::new("only the clip of an `audio` has a `volume`"))
    }
}

impl UserData for RunHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        declare(fields, "clip", &["start", "finish", "stop", "volume"]);
        fields.add_field_method_get("volume", |lua, this| {
            called(lua, |context| {
                let fader = this.fader(context)?;
                context.host.hooks.borrow_mut().note_read(Read::Property(fader, HELD_VALUE));
                Ok(context.recorder().sampler().value(fader, HELD_VALUE).number())
            })
        });
        fields.add_field_method_set("volume", |lua, this, volume: Value| {
            called(lua, |context| {
                let (fader, volume) = (this.fader(context)?, convert::size("volume", &volume)?);
                context.host.hooks.borrow_mut().note_change();
                assign::assign(&mut context.recorder(), fader, HELD_VALUE, volume.into())
            })
        });
        fields.add_field_method_get("start", |lua, Self(run)| {
            called(lua, |context| Ok(context.recorder().run(*run).start))
        });
        fields.add_field_method_get("finish", |lua, Self(run)| {
            called(lua, |context| Ok(context.recorder().run(*run).finish_or_start()))
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_method("stop", |lua, Self(run), ()| {
            called(lua, |context| {
                context.builder()?.stop(*run);
                Ok(())
            })
        });
    }
}

/// Something that goes on until it is stopped.
pub enum Handle {
    Constraints(Vec<ConstraintId>),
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
                    Self::Constraints(all) => all.iter().for_each(|&one| context.model().release(one)),
                    Self::Always(index) => _ = context.host.hooks.borrow_mut().always.remove(index),
                }
                Ok(())
            })
        });
    }
}

pub struct GradientValue(pub PaintSlot);

impl UserData for GradientValue {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        declare(fields, "gradient", &[]);
    }
}
