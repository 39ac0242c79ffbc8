//! Checks a script's limits at each of its loops and calls.
//!
//! mlua's way into a callback costs several times as much as a short loop's body. So a cheaper test goes before it.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::c_int;
use std::rc::Rc;

use mlua::{Lua, VmState, ffi};

use super::host::Host;

/// The script that runs on this thread, and the interrupt that mlua installed for it.
type Running = Option<(Rc<Host>, ffi::lua_InterruptFunction)>;

thread_local! {
    static RUNNING: RefCell<Running> = const { RefCell::new(None) };
}

/// The limits are checked for as long as this lives.
pub struct Interrupt {
    /// A script on this thread whose callback has started the present one.
    outer: Running,
}

impl Interrupt {
    pub fn install(lua: &Lua, host: &Rc<Host>) -> mlua::Result<Self> {
        let checked = host.clone();
        lua.set_interrupt(move |lua| {
            checked.check_limits(lua).map(|()| VmState::Continue).map_err(mlua::Error::external)
        });
        let interrupt = Self { outer: RUNNING.take() };
        // SAFETY: the callbacks live as long as the state, and only this thread touches them.
        unsafe {
            lua.exec_raw::<()>((), |state| {
                let usual = (*ffi::lua_callbacks(state)).interrupt.replace(filter);
                RUNNING.set(usual.map(|usual| (host.clone(), usual)));
            })?;
        }
        Ok(interrupt)
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        RUNNING.set(self.outer.take());
    }
}

/// Calls mlua's interrupt only when a limit may have been passed. The collector calls it too, with a `phase` from 0 up.
unsafe extern "C-unwind" fn filter(state: *mut ffi::lua_State, phase: c_int) {
    if phase >= 0 {
        return;
    }
    // SAFETY: Luau gives its running state. mlua's interrupt may unwind, and nothing here is borrowed by then.
    unsafe {
        let bytes = ffi::lua_totalbytes(state, -1);
        let due = RUNNING.with_borrow(|running| {
            running.as_ref().filter(|(host, _)| host.needs_check(bytes)).map(|running| running.1)
        });
        if let Some(usual) = due {
            usual(state, phase);
        }
    }
}
