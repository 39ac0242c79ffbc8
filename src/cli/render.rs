//! `inbetween render`: an export, with a progress bar and Ctrl-C.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressStyle};

use super::arguments::Render;
use super::{CommandResult, Failure, load, tell};
use crate::diagnostic::Diagnostic;
use crate::export::sheet::{self, Moments};
use crate::export::{self, Format, Job, Output};
use crate::signals;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub(super) fn run(options: Render) -> CommandResult {
    let output = Output::from(options.output.clone());
    if options.sheet {
        sheet::check_output(&output).map_err(Failure::Usage)?;
    }
    Format::of(&output, options.at.is_some() || options.sheet, options.transparent).map_err(Failure::Usage)?;
    if output == Output::Stdout && io::stdout().is_terminal() {
        let refusal = Diagnostic::error("raw frames would garble the terminal");
        return Err(Failure::Usage(refusal.with_hint("pipe them into a program, or name a file after -o")));
    }

    let timeline = load(&options.file, &options.muting, options.access)?;
    let time = |text: Option<String>| text.map(|text| timeline.time_of(&text)).transpose();
    let moments = options.at.map(|list| timeline.times_of(&list)).transpose()?.unwrap_or_default();
    let whole = Job::new(&timeline, options.output);
    let job = Job {
        size: options.size.unwrap_or(whole.size),
        fps: options.fps.unwrap_or(whole.fps),
        from: time(options.from)?.unwrap_or(whole.from),
        to: time(options.to)?.unwrap_or(whole.to),
        at: moments.first().copied(),
        transparent: options.transparent,
        looped: options.looped,
        ..whole
    };

    // Only files need tidying. With none, a signal may end the program at once, even while a pipe is full.
    if output != Output::Stdout {
        signals::on_termination(|| INTERRUPTED.store(true, Ordering::Relaxed))?;
    }
    if options.sheet || moments.len() > 1 {
        sheet::check_output(&output).map_err(Failure::Usage)?;
        let moments = if moments.is_empty() { Moments::Plays } else { Moments::At(moments) };
        sheet::write(&timeline, &job, moments, options.size, &INTERRUPTED)?.iter().for_each(tell);
        return Ok(());
    }
    // It hides itself when standard error is not a terminal.
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left").expect("a valid template");
    let bar = ProgressBar::no_length().with_style(style);
    let notes = export::run(&timeline, &job, &INTERRUPTED, &mut |done, total| {
        bar.update(|state| state.set_len(total as u64));
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    notes?.iter().for_each(tell);
    if let (Output::File(path), false) = (&output, bar.is_hidden()) {
        tell(format_args!("wrote {} in {:.1} s", path.display(), bar.elapsed().as_secs_f64()));
    }
    Ok(())
}
