//! Sounds, and the words that are said in them.

use mlua::{IntoLua, Value};

use super::film::FILM;
use super::scheduling::{note_run, wait_to};
use crate::diagnostic::{Diagnostic, Seconds};
use crate::scene::build::Playback;
use crate::scene::kind::builtin::Empty;
use crate::scene::kind::{Role, ShapeSpec};
use crate::scene::schema::{Key, ValueType, key, property};
use crate::scene::steps::StepKind;
use crate::scene::value::PropertyValue;
use crate::scene::{Fault, Outcome};
use crate::script::runtime::call::Call;
use crate::script::runtime::construct::create;
use crate::script::runtime::convert::{self, argument};
use crate::script::runtime::cursor;
use crate::script::runtime::function::{Body, Function};
use crate::script::runtime::host::Context;
use crate::script::runtime::signature::Signature;
use crate::script::runtime::values::RunHandle;
use crate::sound::Sound;
use crate::transcript::{Bookmark, Line, Transcript};

const VOLUME: Key = property(
    "volume",
    ValueType::Size,
    "1",
    "the factor by which the sound is made louder or softer; assign or tween it on the clip",
);
const OFFSET: Key = key("offset", ValueType::Size, "0", "the delay from the cursor to its start, in seconds");
const FROM: Key = key("from", ValueType::Size, "0", "the time in the file at which it starts, in seconds");
const TO: Key =
    key("to", ValueType::Size, "", "the time in the file at which it ends, in seconds").or("the file's end");
const LOOP: Key = key(
    "loop",
    ValueType::Flag,
    "false",
    "whether it repeats until it is stopped or the scene ends; it then adds no length",
);
const FADE: Key =
    key("fade", ValueType::Pair, "0", "the seconds over which it fades in and out: one number, or `{in, out}`");

/// A caption that is given no length stays for as long as it takes to read, at so many characters a second.
const READING_RATE: f64 = 15.0;

pub const FUNCTIONS: &[Function] = &[
    FILM,
    Function {
        name: "audio",
        help: "Starts a sound file at the cursor, and gives its clip.",
        example: &[
            r#"local music = audio{ "music.wav", loop = true, volume = 0.5 }"#,
            "play(tween{ music, volume = 0, duration = 3 })",
        ],
        body: Body::Table {
            signature: Signature::of(&[VOLUME, OFFSET, FROM, TO, LOOP, FADE]).with_entries("string", 1),
            result: "Clip",
            run: audio,
        },
    },
    Function {
        name: "transcript",
        help: "Adds the timed words of an SRT, WebVTT or Whisper JSON file to the transcript, counted from the \
               cursor, for `captions` and `wait_for`. It does not lengthen the scene.",
        example: &[r#"transcript{ "intro.srt" }"#, "add(captions{})", "wait(3)"],
        body: Body::Table {
            signature: Signature::of(&[OFFSET, FROM, TO]).with_entries("string", 1),
            result: "()",
            run: transcript,
        },
    },
    Function {
        name: "caption",
        help: "Adds a line to the transcript at the cursor, for so many seconds or for as long as it takes to \
               read. `captions` shows it. It does not lengthen the scene.",
        example: &["add(captions{})", r#"caption("Here is a circle.", 2)"#, "play(appear{ circle{}, duration = 2 })"],
        body: Body::Plain { luau_type: "(line: string, seconds: number?): ()", run: caption },
    },
    Function {
        name: "wait_for",
        help: "Moves the cursor to where these words next begin in the transcript, after the last that were waited for. \
               Case and punctuation do not count.",
        example: &[r#"transcript{ "intro.srt" }"#, r#"wait_for("make a square")"#, "play(appear{ square{} })"],
        body: Body::Plain { luau_type: "(words: string): ()", run: wait_for },
    },
];

/// The part of a file that `from` and `to` leave.
fn excerpt(call: &Call<'_>, length: f64) -> Outcome<[f64; 2]> {
    let from = call.number(&FROM)?;
    let to = call.maybe(&TO, PropertyValue::number)?.unwrap_or(f64::INFINITY);
    if to <= from {
        return Err(Fault::new("`to` must be after `from`").hint("both are times in the file").at_key(TO.name));
    }
    if from >= length && from > 0.0 {
        return Err(Fault::new(format!("`from` is past the file's end, at {}", Seconds(length))).at_key(FROM.name));
    }
    Ok([from, to])
}

fn audio(call: &Call<'_>) -> Outcome<Value> {
    let context = call.context;
    let fade = call.pair(&FADE)?.to_array();
    if fade.iter().any(|&seconds| seconds < 0.0) {
        return Err(Fault::new("`fade` must be 0 or more").at_key(FADE.name));
    }
    let (offset, repeats) = (call.number(&OFFSET)?, call.flag(&LOOP)?);
    let file = call.file()?;
    let sound = context.host.time_limit.excuse(|| Sound::load(&file))?;
    sound.warning().into_iter().for_each(|warning| context.warn(warning));
    let excerpt = excerpt(call, sound.duration())?.map(|time| time.min(sound.duration()));
    let fader = create(call, ShapeSpec::new(Empty(Role::Value), &[VOLUME]))?;
    let stack = context.call_stack();
    context.recorder().identify(fader, &stack);
    let run = context.builder()?.play_sound(Playback { sound, excerpt, fade, fader }, offset, repeats)?;
    note_run(context, StepKind::Sound, run, stack)?;
    Ok(RunHandle(run).into_lua(context.lua)?)
}

fn transcript(call: &Call<'_>) -> Outcome<Value> {
    let context = call.context;
    let file = call.file()?;
    let whole = context.host.time_limit.excuse(|| Transcript::load(&file))?;
    let excerpt = excerpt(call, whole.lines().iter().map(|line| line.end).fold(0.0, f64::max))?;
    let later = call.number(&OFFSET)? - excerpt[0] + context.builder()?.model.recorder.cursor();
    context.recorder().say(whole.lines().iter().filter_map(|line| line.excerpt(excerpt, later)))?;
    Ok(Value::Nil)
}

fn caption(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    let text = convert::text("a caption's line", argument(arguments, 0))?;
    let seconds = match argument(arguments, 1) {
        Value::Nil => (text.chars().count() as f64 / READING_RATE).max(1.0),
        seconds => convert::number_that("a caption's seconds", "above 0", seconds, |seconds| seconds > 0.0)?,
    };
    let recorder = &mut context.builder()?.model.recorder;
    recorder.spend(16 * text.len())?;
    recorder.say([Line::new(&text, recorder.cursor(), recorder.cursor() + seconds)])?;
    Ok(Value::Nil)
}

fn wait_for(context: Context<'_>, arguments: &[Value]) -> Outcome<Value> {
    cursor::check_may_move(context)?;
    let words = convert::text("what `wait_for` takes", argument(arguments, 0))?;
    let recorder = context.recorder();
    let (transcript, now) = (recorder.script_transcript(), recorder.cursor());
    let find = |from| transcript.find(&words, from).map_err(|error| Fault::from(error).bad_value());
    let (time, hint) = match find(context.host.waited_for.get())? {
        Some((time, after)) => {
            context.host.waited_for.set(after);
            (time, "shorten what comes before")
        }
        None => (
            find(Bookmark::default())?.ok_or_else(|| unsaid(transcript, &words))?.0,
            "they are not said again after the last words that were waited for",
        ),
    };
    drop(recorder);
    if time < now - 1e-6 {
        let message =
            format!("\"{words}\" has passed: it is said at {}, and the cursor is at {}", Seconds(time), Seconds(now));
        context.warn(Diagnostic::warning(message).with_hint(hint));
    }
    wait_to(context, StepKind::WaitForWords, time)
}

fn unsaid(transcript: &Transcript, words: &str) -> Fault {
    let fault = Fault::new(format!("\"{words}\" is not in the transcript")).bad_value();
    match transcript.nearest(words) {
        _ if transcript.lines().is_empty() => {
            fault.hint("this file has none yet: call `transcript` or `caption` first")
        }
        Some(near) => fault.hint(format!("did you mean \"{near}\"?")),
        None => fault,
    }
}
