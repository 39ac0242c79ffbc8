//! `inbetween check`: what a scene is and what is wrong with it, for people and for programs.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::arguments::{Access, Muting};
use super::{CommandResult, Failure, load, print};
use crate::diagnostic::Seconds;
use crate::diagnostic::{Diagnostic, Place};
use crate::scene::Timeline;
use crate::script;

pub(super) fn summarise(file: &Path, access: Access) -> CommandResult {
    let timeline = load(file, &Muting::default(), access)?;
    let [width, height] = timeline.settings().size;
    let fps = (timeline.settings().fps * 1000.0).round() / 1000.0;
    let seconds = Seconds(timeline.duration());
    print(format_args!("{}: {seconds}, {width}x{height} at {fps} fps", file.display()))
}

/// The report has the same keys when the scene has errors; what is then unknown is null or empty.
pub(super) fn report(file: &Path, access: Access) -> CommandResult {
    let loaded = script::load(file, access.load_options());
    let timeline = loaded.timeline.as_ref();
    let marks = timeline.into_iter().flat_map(Timeline::marks);
    print(json!({
        "duration": timeline.map(Timeline::duration),
        "fps": timeline.map(|timeline| whole_if_possible(timeline.settings().fps)),
        "size": timeline.map(|timeline| timeline.settings().size),
        "marks": marks.map(|(name, time)| (name.clone(), json!(time))).collect::<Map<_, _>>(),
        "clips": timeline.map(named_clips).unwrap_or_default(),
        "diagnostics": loaded.diagnostics.iter().map(diagnostic).collect::<Vec<_>>(),
    }))?;
    if timeline.is_some() { Ok(()) } else { Err(Failure::Reported) }
}

fn whole_if_possible(number: f64) -> Value {
    if number.fract() == 0.0 { json!(number as u64) } else { json!(number) }
}

fn named_clips(timeline: &Timeline) -> Vec<Value> {
    let clips = timeline.clips().iter().enumerate().filter(|(_, clip)| !clip.is_stagger_child);
    let entries = clips.filter_map(|(index, clip)| {
        let name = clip.name.as_deref()?;
        Some(
            json!({ "name": name, "start": clip.start, "duration": clip.end - clip.start, "css": timeline.css(index) }),
        )
    });
    entries.collect()
}

fn diagnostic(diagnostic: &Diagnostic) -> Value {
    let place = diagnostic.place.as_deref();
    let call =
        |place: &Place| json!({ "file": place.file.to_string_lossy(), "line": place.line, "column": place.column });
    json!({
        "severity": diagnostic.severity.to_string(),
        "message": diagnostic.message,
        "hint": diagnostic.hint,
        "file": place.map(|place| place.file.to_string_lossy()),
        "line": place.map(|place| place.line),
        "column": place.map(|place| place.column),
        "trace": diagnostic.trace.iter().map(call).collect::<Value>(),
    })
}
