//! `inbetween check`: what a scene is and what is wrong with it, for people and for programs.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::arguments::{Access, Muting};
use super::{CommandResult, Failure, load, print, tell};
use crate::diagnostic::{Diagnostic, Place, Seconds};
use crate::export::handoff::Handoff;
use crate::scene::{Clip, Timeline};
use crate::script::{self, LoadOptions, Source};
use crate::studio::names::Names;

pub(super) fn summarise(file: &Path, with_layout: bool, access: Access) -> CommandResult {
    let timeline = load(file, &Muting::default(), access)?;
    if with_layout {
        timeline.layout_warnings().iter().for_each(tell);
    }
    let [width, height] = timeline.settings().size;
    let fps = (timeline.settings().fps * 1000.0).round() / 1000.0;
    let seconds = Seconds(timeline.duration());
    print(format_args!("{}: {seconds}, {width}x{height} at {fps} fps", file.display()))
}

/// The report has the same keys when the scene has errors; what is then unknown is null or empty.
pub(super) fn report(file: &Path, with_layout: bool, access: Access) -> CommandResult {
    let on_overrun = super::give_up(|error| _ = print_report(None, &[], &[error]));
    let mut loaded = script::load(file, LoadOptions { on_overrun, ..access.load_options() });
    loaded.diagnostics.extend(loaded.timeline.iter().filter(|_| with_layout).flat_map(Timeline::layout_warnings));
    print_report(loaded.timeline.as_ref(), &loaded.sources, &loaded.diagnostics)
}

fn print_report(timeline: Option<&Timeline>, sources: &[Source], diagnostics: &[Diagnostic]) -> CommandResult {
    let marks = timeline.into_iter().flat_map(Timeline::marks);
    let (named, unnamed) = timeline.map(|timeline| clips(timeline, sources)).unwrap_or_default();
    print(json!({
        "duration": timeline.map(Timeline::duration),
        "fps": timeline.map(|timeline| whole_if_possible(timeline.settings().fps)),
        "size": timeline.map(|timeline| timeline.settings().size),
        "marks": marks.map(|(name, time)| (name.clone(), json!(time))).collect::<Map<_, _>>(),
        "clips": named,
        "unnamed_clips": unnamed,
        "diagnostics": diagnostics.iter().map(diagnostic).collect::<Vec<_>>(),
    }))?;
    if timeline.is_some() { Ok(()) } else { Err(Failure::Reported) }
}

fn whole_if_possible(number: f64) -> Value {
    if number.fract() == 0.0 { json!(number as u64) } else { json!(number) }
}

/// The JSON of the clips that have a name, and of those that have none.
fn clips(timeline: &Timeline, sources: &[Source]) -> (Vec<Value>, Vec<Value>) {
    let names = Names::new(timeline, sources);
    let name_of = |id| names.of(timeline, id);
    let handoff = Handoff::new(timeline, &name_of);
    let is_listed =
        |clip: &Clip| !clip.is_stagger_child && (clip.name.is_some() || !(clip.is_instant || clip.is_container));
    let listed = timeline.clips().iter().enumerate().filter(|(_, clip)| is_listed(clip));
    listed.map(|(index, _)| handoff.json(index)).partition(|clip| clip["name"].is_string())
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
