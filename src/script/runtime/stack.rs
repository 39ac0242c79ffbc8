//! The arguments of `obj.key` and `obj.key = value`, read straight from Luau's stack.
//!
//! mlua registers each string and table that it hands to Rust, and goes through that register again for each entry of a
//! table. In a frame loop, that costs more than the assignment itself.

#![allow(unsafe_code)]

use std::ffi::c_int;

use glam::DVec3;
use mlua::state::RawLua;
use mlua::{FromLua, FromLuaMulti, Lua, MultiValue, Value, ffi};

/// The longest name that is copied. Every key of an object fits.
const LONGEST_NAME: usize = 23;
/// The keys whose lists of two or three numbers are read here. Other keys may need the table itself.
const POINT_KEYS: [&str; 2] = ["at", "scale"];

/// What is looked up in an object.
pub enum Member {
    Name(ShortName),
    /// A part's number, a long name, or a mistake.
    Other(Value),
}

/// A copy of a short ASCII string.
pub struct ShortName {
    bytes: [u8; LONGEST_NAME],
    length: u8,
}

impl ShortName {
    #[inline]
    fn new(name: &[u8]) -> Option<Self> {
        let mut bytes = [0; LONGEST_NAME];
        bytes.get_mut(..name.len())?.copy_from_slice(name);
        name.is_ascii().then_some(Self { bytes, length: name.len() as u8 })
    }

    pub fn as_str(&self) -> &str {
        // SAFETY: `new` has checked that it is ASCII.
        unsafe { str::from_utf8_unchecked(&self.bytes[..usize::from(self.length)]) }
    }
}

impl FromLua for Member {
    fn from_lua(value: Value, _: &Lua) -> mlua::Result<Self> {
        let name = value.as_string().and_then(|name| ShortName::new(&name.as_bytes()));
        Ok(name.map_or(Self::Other(value), Self::Name))
    }

    #[inline]
    unsafe fn from_stack(index: c_int, lua: &RawLua) -> mlua::Result<Self> {
        let mut length = 0;
        // SAFETY: mlua gives a valid index. A string is read in place, which cannot fail, and the stack keeps it alive.
        unsafe {
            if ffi::lua_type(lua.state(), index) == ffi::LUA_TSTRING {
                let start = ffi::lua_tolstring(lua.state(), index, &mut length);
                if let Some(name) = ShortName::new(std::slice::from_raw_parts(start.cast(), length)) {
                    return Ok(Self::Name(name));
                }
            }
            Value::from_stack(index, lua).map(Self::Other)
        }
    }
}

/// What is assigned to a member.
pub enum Assigned {
    /// A list of finite numbers for one of the [`POINT_KEYS`], and whether it has a third.
    Point(DVec3, bool),
    Other(Value),
}

/// The arguments of `__newindex`.
pub struct Assignment {
    pub object: Value,
    pub member: Member,
    pub value: Assigned,
}

impl Assignment {
    fn of((object, member, value): (Value, Member, Value)) -> Self {
        Self { object, member, value: Assigned::Other(value) }
    }
}

impl FromLuaMulti for Assignment {
    fn from_lua_multi(arguments: MultiValue, lua: &Lua) -> mlua::Result<Self> {
        FromLuaMulti::from_lua_multi(arguments, lua).map(Self::of)
    }

    #[inline]
    unsafe fn from_stack_multi(count: c_int, lua: &RawLua) -> mlua::Result<Self> {
        // SAFETY: mlua gives the number of arguments, which lie on top of the stack with spare room above them.
        unsafe {
            // A script can get at the metamethod, and call it with any arguments.
            if count != 3 {
                return FromLuaMulti::from_stack_multi(count, lua).map(Self::of);
            }
            let member = Member::from_stack(-2, lua)?;
            let takes_point = matches!(&member, Member::Name(name) if POINT_KEYS.contains(&name.as_str()));
            let value = match takes_point.then(|| point_on_top(lua.state())).flatten() {
                Some(point) => point,
                None => Assigned::Other(Value::from_stack(-1, lua)?),
            };
            Ok(Self { object: Value::from_stack(-3, lua)?, member, value })
        }
    }
}

/// The top value, if that is a list of two or three finite numbers.
///
/// # Safety
///
/// The stack must hold a value, and have room for another.
#[inline]
unsafe fn point_on_top(state: *mut ffi::lua_State) -> Option<Assigned> {
    // SAFETY: none of these calls allocates or runs a metamethod, and each entry that is pushed is popped.
    unsafe {
        let is_table = ffi::lua_type(state, -1) == ffi::LUA_TTABLE;
        let count = is_table.then(|| ffi::lua_objlen(state, -1)).filter(|count| matches!(count, 2 | 3))?;
        let mut point = DVec3::ZERO;
        for axis in 0..count {
            let is_number = ffi::lua_rawgeti_(state, -1, axis as c_int + 1) == ffi::LUA_TNUMBER;
            point[axis] = if is_number { ffi::lua_tonumber(state, -1) } else { f64::NAN };
            ffi::lua_pop(state, 1);
        }
        point.is_finite().then_some(Assigned::Point(point, count == 3))
    }
}
