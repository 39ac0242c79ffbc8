//! Makes a recorded timeline ready to be sampled.

use crate::scene::object::Object;
use crate::scene::presence::Presence;
use crate::scene::property::Property;
use crate::scene::timeline::Root;
use crate::scene::value::PropertyValue;
use crate::scene::{ObjectId, Sampler, Timeline};

/// Folds every channel to its end, and puts clips, steps and marks on the viewer's clock. The scene ends at `end`.
pub(super) fn seal(mut timeline: Timeline, end: f64) -> Timeline {
    let Timeline { objects, clips, .. } = &mut timeline;
    for object in objects.iter_mut() {
        for index in 0..object.channels.len() {
            let first = object.first_state().get(object.channels[index].property);
            object.channels[index].fold(f64::INFINITY, &first, clips);
        }
    }
    if timeline.embed_count > 0 {
        timeline.marks = timeline.all_marks();
        timeline.passes = timeline.find_passes(end);
    }
    timeline.seal_transcript();
    let Timeline { clips, cuts, marks, steps, .. } = &mut timeline;
    for clip in &mut clips.list {
        let finish = clips.runs[clip.clock.run.index()].finish().min(end).max(clip.start);
        let bar_end = if clip.forever { finish } else { clip.end.min(finish) };
        clip.start = cuts.to_viewer_time(clip.start);
        clip.end = cuts.to_viewer_time(bar_end);
    }
    for time in steps.iter_mut().flat_map(|step| [&mut step.cursor, &mut step.start, &mut step.end]) {
        *time = cuts.to_viewer_time(*time);
    }
    marks.iter_mut().for_each(|mark| mark.1 = cuts.to_viewer_time(mark.1));
    timeline.duration = timeline.cuts.to_viewer_time(end);
    timeline.roots = roots(&timeline);
    if timeline.has_spaces {
        move_guests_to_spaces(&mut timeline);
    }
    timeline
}

/// The objects with no parent that are ever on screen.
pub(super) fn roots(timeline: &Timeline) -> Vec<Root> {
    let mut spans = vec![[f64::INFINITY, f64::NEG_INFINITY]; timeline.objects.len()];
    for (id, object) in timeline.objects_with_ids() {
        let Some(channel) = object.channel(Property::Presence) else { continue };
        let (last, mut unsettled) = channel.split_at(f64::MAX);
        let stays = unsettled.next().is_some() || matches!(last, Some(PropertyValue::Presence(Presence::On(_))));
        for whole in timeline.lineage(id) {
            // What joins a group later is a root until just before then.
            let until = match &timeline.objects[whole.index()] {
                Object { parent: None, .. } => f64::INFINITY,
                Object { joining: Some(joining), .. } => joining.time.next_down(),
                _ => continue,
            };
            let [from, to] = &mut spans[whole.index()];
            for operation in channel.operations() {
                *from = from.min(operation.when.begins);
                *to = to.max(if stays { f64::INFINITY } else { operation.when.settles }).min(until);
            }
        }
    }
    let roots = spans.into_iter().zip(0..).map(|([from, to], index)| Root { id: ObjectId(index), span: from..=to });
    roots.filter(|root| !root.span.is_empty()).collect()
}

/// Makes each root that is a guest in a space be drawn by that space, whose span then covers its own.
fn move_guests_to_spaces(timeline: &mut Timeline) {
    let mut roots = std::mem::take(&mut timeline.roots);
    let mut hosts = Vec::new();
    for root in &mut roots {
        let Some(guest) = &timeline.objects[root.id.index()].guest else { continue };
        let (start, end) = root.span.clone().into_inner();
        let space_at = |time: f64| Sampler::new(timeline, time, None).space_of(root.id);
        let Some(space) = space_at(end) else { continue };
        // What it is a guest of may have joined the space late.
        let joinings = timeline.lineage(guest.of).filter_map(|id| timeline.objects[id.index()].joining.as_ref());
        let times = joinings.map(|joining| joining.time).chain([start, guest.since, end]);
        let since = times.filter(|&time| time >= start && space_at(time).is_some()).fold(end, f64::min);
        root.span = start..=since.next_down();
        hosts.push((space, Root { id: root.id, span: since..=end }));
    }
    for (space, guest) in hosts {
        let top = timeline.root_of(space);
        match roots.binary_search_by_key(&top, |root| root.id) {
            Ok(index) => {
                let span = &mut roots[index].span;
                *span = span.start().min(*guest.span.start())..=span.end().max(*guest.span.end());
            }
            Err(index) => roots.insert(index, Root { id: top, span: guest.span.clone() }),
        }
        timeline.guests.entry(space).or_default().push(guest);
    }
    timeline.roots = roots;
}
