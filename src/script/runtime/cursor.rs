//! Moves the cursor, and runs the `always` bodies on the way.

use mlua::{Function, IntoLuaMulti};

use super::hooks::{Always, BodyState};
use super::host::Context;
use super::live;
use crate::scene::{Fault, Outcome};
use crate::script::EarlyFrame;

/// A time this near to a frame, in frames, counts as that frame.
pub const FRAME_SLACK: f64 = 1e-6;

pub fn check_may_move(context: Context<'_>) -> Outcome<()> {
    if is_in_body(context) {
        return Err(
            Fault::new("a body that runs at each frame may not move the cursor").hint("`start` and `now` work here")
        );
    }
    Ok(())
}

pub fn is_in_body(context: Context<'_>) -> bool {
    context.host.hooks.borrow().body != BodyState::Outside
}

/// Calls a body that runs at each frame, and gives whether it called `stop()`.
pub fn run_body(context: Context<'_>, body: &Function, arguments: impl IntoLuaMulti) -> Outcome<bool> {
    let outer = std::mem::replace(&mut context.host.hooks.borrow_mut().body, BodyState::Running);
    let ran = body.call::<()>(arguments);
    let state = std::mem::replace(&mut context.host.hooks.borrow_mut().body, outer);
    Ok(ran.map(|()| state == BodyState::Stopping)?)
}

/// Starts an `always`, and gives its index.
pub fn add_always(context: Context<'_>, body: Function) -> Outcome<usize> {
    let hooks = &context.host.hooks;
    if !is_in_body(context) {
        run_always_if_stale(context)?;
    }
    let index = hooks.borrow().always_count;
    hooks.borrow_mut().always_count += 1;
    hooks.borrow_mut().always.insert(index, Always { body, called_at: context.recorder().cursor() });
    if !is_in_body(context) {
        run_always(context, index)?;
    }
    Ok(index)
}

/// Runs the `always` bodies from the one with this index.
fn run_always(context: Context<'_>, first: usize) -> Outcome<()> {
    let hooks = &context.host.hooks;
    let time = context.recorder().cursor();
    let indices: Vec<usize> = hooks.borrow().always.range(first..).map(|(&index, _)| index).collect();
    for index in indices {
        let before = hooks.borrow_mut().always.get_mut(&index).map(|always| Always {
            body: always.body.clone(),
            called_at: std::mem::replace(&mut always.called_at, time),
        });
        let Some(Always { body, called_at }) = before else { continue };
        if run_body(context, &body, (time, time - called_at))? {
            hooks.borrow_mut().always.remove(&index);
        }
    }
    hooks.borrow_mut().ran_at = Some(time);
    Ok(())
}

/// Runs the `always` bodies, unless they have seen the scene as it is at the cursor.
pub fn run_always_if_stale(context: Context<'_>) -> Outcome<()> {
    let is_current = context.host.hooks.borrow().ran_at == Some(context.recorder().cursor());
    if is_current { Ok(()) } else { run_always(context, 0) }
}

/// Takes the cursor to `to`, with the `always` bodies and the live functions at each frame before it.
fn travel(context: Context<'_>, to: f64) -> Outcome<()> {
    let advance_to = |time: f64, is_at_rest: bool| -> Outcome<()> {
        if live::are_any(context) {
            context.builder()?.approach(time)?;
            if is_at_rest { live::note_rest(context) } else { live::pass(context)? }
        }
        context.builder()?.advance_to(time)?;
        context.host.time_limit.cursor_moved(time);
        let is_due = |early: &mut EarlyFrame| context.builder().is_ok_and(|builder| builder.has_passed(early.0));
        if let Some(EarlyFrame(time, take)) = context.host.early_frame.borrow_mut().take_if(is_due) {
            context.builder()?.frame(time).map(take);
        }
        Ok(())
    };
    let cursor = context.recorder().cursor();
    let has_bodies = || !context.host.hooks.borrow().always.is_empty();
    if to <= cursor || !(has_bodies() || live::are_any(context)) {
        return advance_to(to, false);
    }
    run_always_if_stale(context)?;
    // Frames lie on the viewer's clock.
    let fps = context.recorder().settings().fps;
    let offset = cursor - context.recorder().to_viewer_time(cursor);
    let mut frame = ((cursor - offset) * fps + FRAME_SLACK).floor() + 1.0;
    loop {
        live::pass(context)?;
        let now = context.recorder().cursor();
        // An animation that starts between two frames must find the live objects as they are then.
        let stop = context
            .builder()?
            .next_binding()
            .filter(|&time| time > now && live::are_any(context))
            .map_or(to, |time| time.min(to));
        let is_at_rest = !has_bodies() && live::all_rest(context);
        let time = offset + frame / fps;
        if !is_at_rest && time < stop - FRAME_SLACK / fps {
            advance_to(time, false)?;
        } else {
            advance_to(stop, is_at_rest)?;
            if stop >= to {
                return Ok(());
            }
        }
        let reached = ((context.recorder().cursor() - offset) * fps + 1e-4).floor();
        if reached >= frame {
            run_always(context, 0)?;
            frame = reached + 1.0;
        }
    }
}

pub fn move_to(context: Context<'_>, to: f64) -> Outcome<()> {
    travel(context, to)?;
    run_always_if_stale(context)
}

/// A step of a frame loop. The `always` bodies wait for what the loop assigns at the next frame.
pub fn step(context: Context<'_>, seconds: f64) -> Outcome<()> {
    let to = context.recorder().step(seconds)?;
    travel(context, to)
}

/// When the script has ended, the cursor runs on to the last clip's end.
pub fn run_out(context: Context<'_>) -> Outcome<()> {
    let end = context.recorder().end();
    move_to(context, end)?;
    live::pass(context)?;
    context.builder()?.check()
}
