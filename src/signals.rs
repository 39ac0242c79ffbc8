//! Requests from outside to end the program: Ctrl-C, `kill`, and the closing of its terminal.

use std::time::{Duration, Instant};

use crate::diagnostic::{Diagnostic, Result};

/// A signal that comes this long after the first ends the program at once, in case the clean-up itself is stuck.
/// An earlier one does not, because wrappers such as `timeout` send each signal twice.
const CLEAN_UP_TIME: Duration = Duration::from_secs(3);

/// Calls `stop`, from another thread, in place of ending the program on SIGINT, SIGTERM or SIGHUP.
pub fn on_termination(stop: impl Fn() + Send + 'static) -> Result<()> {
    #[cfg(unix)]
    let is_under_nohup = ignore_hangup();
    let mut first_signal = None;
    let handler = move || {
        if first_signal.get_or_insert_with(Instant::now).elapsed() > CLEAN_UP_TIME {
            std::process::exit(1);
        }
        stop();
    };
    ctrlc::set_handler(handler).map_err(|why| Diagnostic::error(format!("cannot listen for Ctrl-C: {why}")))?;
    #[cfg(unix)]
    if is_under_nohup {
        ignore_hangup();
    }
    Ok(())
}

/// Ignores SIGHUP from now on, and says whether it was ignored already, as `nohup` arranges.
#[cfg(unix)]
#[allow(unsafe_code)]
fn ignore_hangup() -> bool {
    // SAFETY: `SIG_IGN` installs no handler, so no code runs in a signal's context.
    unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN }
}
