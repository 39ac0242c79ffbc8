//! The commands and their options. The comments here are the text of `--help`.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand};

use crate::script::{Arg, LoadOptions};
use crate::timing::Layer;

/// A live animation studio: write a scene, save, see it at once
#[derive(Parser)]
#[command(name = "inbetween", version, args_conflicts_with_subcommands = true)]
#[command(after_help = "A TIME is seconds, the name of a mark, or `end`.")]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// The scene to open in the studio; with none, the built-in examples
    pub file: Option<PathBuf>,
    /// Open paused at this time
    #[arg(long, value_name = "TIME")]
    pub at: Option<String>,
    #[command(flatten)]
    pub access: Access,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Show the picture alone, pausing at marks
    Present {
        /// The scene
        file: PathBuf,
        /// Begin paused at this time
        #[arg(long, value_name = "TIME")]
        at: Option<String>,
        /// Fill the screen
        #[arg(long, short)]
        fullscreen: bool,
        #[command(flatten)]
        access: Access,
    },
    #[command(flatten)]
    Headless(Headless),
}

/// The commands that open no window.
#[derive(Subcommand)]
pub(super) enum Headless {
    /// Write a starter scene, with type definitions for editors and notes for coding assistants; nothing is overwritten
    New {
        /// The scene to make, such as intro.luau
        file: PathBuf,
    },
    /// Load a scene and report its length, warnings and errors
    Check {
        /// The scene
        file: PathBuf,
        /// Report as JSON, with marks and named animations
        #[arg(long)]
        json: bool,
        /// Also warn of text that, where the cursor rests, is cut by the frame, overlaps other text or is too small to read
        #[arg(long)]
        layout: bool,
        #[command(flatten)]
        access: Access,
    },
    /// Print the state of the named objects, one line of JSON a time
    Sample {
        /// The scene
        file: PathBuf,
        /// Seconds, names of marks, or `end`
        #[arg(long, value_name = "TIME,…", required = true, value_delimiter = ',', allow_hyphen_values = true)]
        at: Vec<String>,
        #[command(flatten)]
        muting: Muting,
        #[command(flatten)]
        access: Access,
    },
    /// Export a video, a GIF, a still, a contact sheet, frames or subtitles
    Render(Render),
    /// Print the values of a curve, or the curve as a CSS easing
    #[command(group = clap::ArgGroup::new("result").required(true))]
    Ease {
        /// Such as back_out or "spring(damping = 8)"
        curve: String,
        /// Print its value at each of these, one a line
        #[arg(long, value_name = "T,…", group = "result", value_delimiter = ',', allow_hyphen_values = true)]
        #[arg(value_parser = finite)]
        at: Vec<f64>,
        /// Print it as a CSS easing
        #[arg(long, group = "result")]
        css: bool,
    },
    /// Write a keyframe file as .xml or .csv, without its redundant keys
    Convert {
        /// A .csv, .tsv, .xml or After Effects .txt file
        input: PathBuf,
        /// A .xml, .csv or .tsv file
        output: PathBuf,
        /// How far a track may move for a key to be dropped, in the track's own units
        #[arg(long, value_name = "X", value_parser = not_negative, allow_negative_numbers = true)]
        tolerance: Option<f64>,
    },
    /// Print the manual, or one page, heading, function or key of it
    Manual {
        /// Such as `shift`, `fill` or `timing`; `contents` lists them
        topic: Vec<String>,
    },
    /// Print the type definitions of the scene language, for luau-lsp
    Definitions,
    /// Print the script that completes these commands in a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub(super) struct Render {
    /// The scene
    pub file: PathBuf,
    /// .mp4, .webm, .mov, .gif, .json or .lottie (Lottie), .svg, .html, .srt, .vtt, frames/%04d.png, or - for raw RGBA on standard output; with --at, .png or .svg
    #[arg(long, short, value_name = "OUT", allow_hyphen_values = true)]
    pub output: PathBuf,
    /// Export this one moment: seconds, the name of a mark, or `end`. Several make a contact sheet
    #[arg(long, value_name = "TIME,…", conflicts_with_all = ["from", "to", "looped"], allow_negative_numbers = true)]
    pub at: Option<String>,
    /// Make a contact sheet of the end of each `play`, labelled with times and lines
    #[arg(long, conflicts_with_all = ["looped", "fps"])]
    pub sheet: bool,
    /// Begin here [default: 0]
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    pub from: Option<String>,
    /// End here [default: end]
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    pub to: Option<String>,
    /// In pixels; in a contact sheet, of each picture [default: the scene's]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Frames a second, such as 30, 29.97 or 30000/1001 [default: the scene's]
    #[arg(long, value_name = "N", value_parser = frame_rate, allow_negative_numbers = true)]
    pub fps: Option<f64>,
    /// Drop the background (not for .mp4)
    #[arg(long)]
    pub transparent: bool,
    /// Leave out the closing frame, so that the export repeats without a stutter
    #[arg(long = "loop")]
    pub looped: bool,
    #[command(flatten)]
    pub muting: Muting,
    #[command(flatten)]
    pub access: Access,
}

// What a scene is given from outside.
#[derive(Args)]
pub(super) struct Access {
    /// Let `code{ file = … }` show the files in this folder, besides those of the scene's project; may be repeated
    #[arg(long = "allow", value_name = "FOLDER", value_parser = PathBufValueParser::new().try_map(existing))]
    pub allowed_folders: Vec<PathBuf>,
    /// Give the scene `scene.args.NAME`, which is a number if it reads as one; may be repeated
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = setting)]
    settings: Vec<(String, String)>,
}

impl Access {
    pub fn args(&self) -> Arg {
        Arg::typed(self.settings.iter().map(|(name, value)| (name.as_str(), value.as_str())))
    }

    pub fn load_options(self) -> LoadOptions {
        LoadOptions { args: self.args(), allowed_folders: self.allowed_folders, ..LoadOptions::default() }
    }
}

#[derive(Args, Default)]
pub(super) struct Muting {
    /// Timing layers that pass their input through
    #[arg(long, value_name = "LAYER,…", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(Layer::ALL.map(Layer::name)).try_map(|name| name.parse::<Layer>()))]
    pub mute: Vec<Layer>,
}

fn existing(path: PathBuf) -> std::io::Result<PathBuf> {
    path.metadata().map(|_| path)
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text
        .split_once('=')
        .filter(|(name, _)| !name.trim().is_empty())
        .ok_or("expected NAME=VALUE, such as cut=tall")?;
    Ok((name.trim().into(), value.into()))
}

fn finite(text: &str) -> Result<f64, &'static str> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or("expected a finite number")
}

fn not_negative(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|&number| number >= 0.0).ok_or("expected a number that is 0 or more")
}

fn positive(text: &str) -> Result<f64, &'static str> {
    finite(text).ok().filter(|&number| number > 0.0).ok_or("expected a number above 0")
}

fn frame_rate(text: &str) -> Result<f64, &'static str> {
    let (frames, seconds) = text.split_once('/').unwrap_or((text, "1"));
    Ok(positive(frames)? / positive(seconds)?)
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|&pixels| pixels > 0);
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("expected a width and a height in pixels, such as 1280x720")
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_definition_is_consistent() {
        Arguments::command().debug_assert();
    }

    #[test]
    fn a_name_that_is_no_command_is_a_scene_for_the_studio() {
        let Arguments { command, file, at, .. } = Arguments::parse_from(["inbetween", "a.luau", "--at", "intro"]);
        assert!(command.is_none());
        assert_eq!((file, at), (Some("a.luau".into()), Some("intro".into())));
    }
}
