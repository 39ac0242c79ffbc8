//! The command line. Results go to standard output, and all else to standard error.

mod arguments;
mod check;
mod manual;
mod new;
mod render;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::thread;

use clap::{CommandFactory, Parser};

use crate::diagnostic::Diagnostic;
use crate::scene::Timeline;
use crate::script::{self, LoadOptions, Overrun};
use crate::studio::{self, Launch};
use crate::timing::Curve;
use crate::{export, import};
use arguments::{Access, Arguments, Command, Headless, Muting};

/// Why a command did not succeed.
enum Failure {
    /// Something is wrong with the input or the run.
    Fault(Diagnostic),
    /// The same, and the user has been told already.
    Reported,
    /// The arguments contradict each other.
    Usage(Diagnostic),
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Fault(diagnostic)
    }
}

type CommandResult<T = ()> = Result<T, Failure>;

/// Runs the command in this process's arguments. The status is 1 for a fault in the input or the run, 2 for wrong usage.
pub fn main() -> ExitCode {
    let Arguments { command, file, at, access } = Arguments::parse();
    let outcome = match command {
        None => studio::run(Launch {
            file,
            at,
            args: access.args(),
            allowed_folders: access.allowed_folders,
            memory_file: studio::usual_memory_file(),
            ..Launch::default()
        })
        .map_err(Failure::from),
        Some(Command::Present { file, at, fullscreen, access }) => {
            let (args, allowed_folders) = (access.args(), access.allowed_folders);
            studio::run(Launch {
                file: Some(file),
                at,
                present: true,
                fullscreen,
                args,
                allowed_folders,
                memory_file: None,
            })
            .map_err(Failure::from)
        }
        Some(Command::Headless(command)) => {
            // A script needs a deep stack. A window needs the main thread, so only these commands move.
            let worker = thread::Builder::new().stack_size(script::STACK_BYTES).spawn(|| run(command));
            worker.expect("a thread can be started").join().unwrap_or(Err(Failure::Reported))
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(Failure::Reported) => ExitCode::FAILURE,
        Err(Failure::Fault(diagnostic)) => {
            tell(diagnostic);
            ExitCode::FAILURE
        }
        Err(Failure::Usage(diagnostic)) => {
            tell(diagnostic);
            ExitCode::from(2)
        }
    }
}

fn run(command: Headless) -> CommandResult {
    match command {
        Headless::New { file } => new::run(file),
        Headless::Check { file, json: true, layout, access } => check::report(&file, layout, access),
        Headless::Check { file, json: false, layout, access } => check::summarise(&file, layout, access),
        Headless::Sample { file, at, muting, access } => sample(&file, &at, &muting, access),
        Headless::Render(options) => render::run(options),
        Headless::Ease { curve, at, css } => {
            let curve: Curve = curve.parse()?;
            if css { print(curve.to_css()) } else { at.iter().try_for_each(|&progress| print(curve.at(progress))) }
        }
        Headless::Convert { input, output, tolerance } => convert(&input, &output, tolerance),
        Headless::Manual { topic } => manual::run(&topic),
        Headless::Definitions => print(script::definitions().trim_end()),
        Headless::Completions { shell } => {
            // The generator panics on a closed pipe, so it is given none.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "inbetween", &mut script);
            print(String::from_utf8_lossy(&script).trim_end())
        }
    }
}

fn sample(file: &Path, times: &[String], muting: &Muting, access: Access) -> CommandResult {
    let timeline = load(file, muting, access)?;
    let times: Vec<f64> = times.iter().map(|time| timeline.time_of(time)).collect::<Result<_, _>>()?;
    times.into_iter().try_for_each(|time| print(timeline.report(time)))
}

fn convert(input: &Path, output: &Path, tolerance: Option<f64>) -> CommandResult {
    let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let import::Converted { text, kept, dropped } = import::convert(input, &extension, tolerance)?;
    export::write_whole(output, text.as_bytes(), &[input.to_owned()])?;
    tell(format_args!("{}: {kept} keys written, {dropped} dropped", output.display()));
    Ok(())
}

/// Loads a scene and shows its warnings and errors.
fn load(file: &Path, muting: &Muting, access: Access) -> CommandResult<Timeline> {
    let mute = muting.mute.iter().copied().collect();
    let loaded = script::load(file, LoadOptions { mute, on_overrun: give_up(tell), ..access.load_options() });
    loaded.diagnostics.iter().for_each(tell);
    loaded.timeline.ok_or(Failure::Reported)
}

/// Ends the program, after `report`, when a script is stuck in one call.
fn give_up(report: fn(Diagnostic)) -> Option<Overrun> {
    Some(Arc::new(move |error| {
        report(error);
        std::process::exit(1)
    }))
}

/// A line of results. Unlike `println!`, it survives a closed pipe.
fn print(line: impl std::fmt::Display) -> CommandResult {
    Ok(writeln!(io::stdout(), "{line}").map_err(|why| export::stdout_fault(&why))?)
}

/// A line for the user. When standard error is closed there is nobody to tell.
fn tell(line: impl std::fmt::Display) {
    writeln!(io::stderr(), "{line}").ok();
}
