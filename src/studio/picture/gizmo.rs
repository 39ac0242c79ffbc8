//! Moving, turning and sizing the selected object on the picture, and dragging the end of its motion path.

use std::sync::Arc;

use egui::{Color32, CursorIcon, Id, Modifiers, Pos2, Rect, RectAlign, Response, Role, Sense, Ui, Vec2, WidgetInfo};
use glam::DVec2;

use super::overlay::Overlay;
use crate::scene::decider::Passing;
use crate::scene::property::Property;
use crate::scene::{ObjectId, Timeline};
use crate::script::Source;
use crate::script::edit::Literal;
use crate::studio::scene::{Scene, moving_span};
use crate::studio::session::Session;
use crate::studio::theme;
use crate::studio::tuning::{PropertyEdit, Script, Tool, Tuner, View};
use crate::studio::widgets;

/// The side of a handle's hit area, in points.
const HANDLE: f32 = 14.0;
/// Points from an object's box to the knob that turns it.
const KNOB_DISTANCE: f32 = 22.0;
/// Points within which a move snaps.
const SNAP_REACH: f64 = 5.0;
/// A move snaps to the boxes of at most this many objects.
const MOST_BOXES: usize = 200;
/// A turn snaps to multiples of the first of these degrees, from as far as the second.
const SNAP_ANGLE: [f64; 2] = [15.0, 3.0];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    Move,
    Turn,
    Size,
    /// The end of the selected clip's motion path, which is reached at this time.
    PathEnd(f64),
}

impl Handle {
    fn property(self, timeline: &Timeline, id: ObjectId) -> Property {
        match self {
            Self::Move | Self::PathEnd(_) => Property::At,
            Self::Turn => Property::Rotation,
            // A person would change a circle's `radius`, and not give it a `scale`.
            Self::Size => {
                let object = &timeline.objects()[id.index()];
                let own = object.spec.own("size").or(object
                    .spec
                    .own("radius")
                    .filter(|_| matches!(object.maker, "circle" | "dot" | "arc" | "sphere")));
                let is_plain = |own: &Property| {
                    object.maker != "cuboid"
                        && !timeline.is_changed(id, *own)
                        && timeline.decider(id, *own, 0.0, Passing::default()).is_ok()
                };
                own.map(|(own, _)| own).filter(is_plain).unwrap_or(Property::Scale)
            }
        }
    }

    fn time(self, playhead: f64) -> f64 {
        if let Self::PathEnd(end) = self { end } else { playhead }
    }

    fn edit(self, session: &mut Session, id: ObjectId) -> Result<Vec<PropertyEdit>, String> {
        let seen = session.scene().map(|scene| scene.seen().clone());
        let edit = |tuner: &mut Tuner, view: &View| {
            let view = View { timeline: seen.as_deref().unwrap_or(view.timeline), time: self.time(view.time), ..*view };
            let tool = if matches!(self, Self::PathEnd(_)) { Tool::PathEnd } else { Tool::Handle };
            tuner.property_edit(&view, id, self.property(view.timeline, id), tool)
        };
        session.tune(edit).unwrap_or_else(|| Err("there is no scene".into()))
    }

    /// What dragging it would write, or why it cannot.
    pub fn hover_lines(self, session: &mut Session, id: ObjectId) -> Vec<(String, Color32)> {
        let edit = self.edit(session, id);
        let Some((scene, _)) = session.selection.focus(&session.document) else { return Vec::new() };
        match edit.and_then(with_value) {
            Ok((edits, value)) => {
                let lines = |edit: &PropertyEdit| {
                    let explanation = session.tuner.explain(scene.script(), &edit.request(value.clone()), false);
                    widgets::explained(format!("Drag to change {}", edit.words), &explanation)
                };
                edits.iter().flat_map(lines).collect()
            }
            Err(why) => refusal(&why),
        }
    }
}

fn with_value(edits: Vec<PropertyEdit>) -> Result<(Vec<PropertyEdit>, Literal), String> {
    let value = edits[0].value.clone().filter(|value| value.as_pair().is_some()).ok_or("it is not a number")?;
    Ok((edits, value))
}

fn refusal(why: &str) -> Vec<(String, Color32)> {
    vec![(format!("Cannot be dragged: {why}"), theme::PLAYHEAD)]
}

fn scaled(value: &Literal, factor: f64) -> Literal {
    match value {
        Literal::Number(number) => Literal::Number(number * factor),
        Literal::List(items) => Literal::List(items.iter().map(|item| scaled(item, factor)).collect()),
        other => other.clone(),
    }
}

fn rounded(value: f64, step: f64) -> f64 {
    ((value / step).round() * step * 1e6).round() / 1e6 + 0.0
}

/// Paints the selected object's box and handles, and gives the handles for the pointer to take.
pub fn handles(
    ui: &Ui,
    overlay: &Overlay,
    session: &Session,
    scene: &Scene,
    id: ObjectId,
    shows_path: bool,
) -> Vec<(Handle, Response)> {
    let timeline = scene.seen();
    let time = session.time();
    let mut handles = Vec::new();
    let mut add = |handle, at: Pos2, name: String, cursor| {
        let area = Rect::from_center_size(at, Vec2::splat(HANDLE)).intersect(overlay.painter.clip_rect());
        let response = ui.interact(area, Id::unique(("handle", &name)), Sense::DRAG).on_hover_cursor(cursor);
        response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, &name));
        let color = if response.hovered() || response.dragged() { theme::TEXT } else { theme::ACCENT };
        handles.push((handle, response));
        color
    };
    let painter = overlay.painter;
    if let Some(corners) = timeline.corners(id, time).filter(|corners| corners.iter().all(|corner| corner.is_finite()))
    {
        let corners = overlay.outline_box(corners);
        // A small object would be all handles, and could not be taken hold of.
        let is_roomy = corners[0].distance(corners[2]) >= 2.0 * HANDLE;
        for (number, &corner) in corners.iter().enumerate().filter(|(number, _)| is_roomy || *number == 1) {
            let corner = if is_roomy { corner } else { corner + (corner - corners[3]).normalized() * HANDLE / 2.0 };
            let color = add(Handle::Size, corner, format!("Corner {}", number + 1), CursorIcon::ResizeNwSe);
            painter.rect(
                Rect::from_center_size(corner, Vec2::splat(7.0)),
                1,
                color,
                (1.0, theme::BACKDROP),
                egui::StrokeKind::Outside,
            );
        }
        let top = corners[2].lerp(corners[3], 0.5);
        let knob = top + (corners[3] - corners[0]).normalized() * KNOB_DISTANCE;
        painter.line_segment([top, knob], (1.0, theme::ACCENT));
        painter.circle(knob, 4.5, add(Handle::Turn, knob, "Turn".into(), CursorIcon::Grab), (1.0, theme::BACKDROP));
    }
    let leads =
        |&index: &usize| shows_path && matches!(timeline.clips()[index].maker, "shift" | "move" | "tween" | "keys");
    if let Some([start, end]) = session.selection.clip().filter(leads).map(|index| moving_span(timeline.clips(), index))
    {
        // Just before the end, since what follows begins at the end itself.
        let end = end - 1e-6;
        let [from, now, to] = [start, time, end].map(|time| overlay.at(timeline.position(id, time)));
        if from != to && now.distance(to) > HANDLE {
            let color = add(Handle::PathEnd(end), to, "End of the path".into(), CursorIcon::Grab);
            painter.circle(to, 5.5, theme::BACKDROP, (2.0, color));
        }
    }
    handles
}

/// A drag in progress. Each step reloads the scene, so it plans from the scene that it began in.
pub struct ObjectDrag {
    timeline: Arc<Timeline>,
    sources: Vec<Source>,
    handle: Handle,
    /// Where the property is written, and its value at the start.
    edit: Result<(Vec<PropertyEdit>, Literal), String>,
    /// These are in the scene's coordinates.
    pressed: DVec2,
    anchor: DVec2,
    /// For x and for y: the object's centre and edges, and those of the boxes that it snaps to.
    own_lines: [[f64; 3]; 2],
    other_lines: [Vec<[f64; 3]>; 2],
    id: ObjectId,
    time: f64,
    corrector: MoveCorrector,
}

/// Corrects a move by where its previews have put the object. A group turns about its centre, for one, and that centre
/// moves with each member.
struct MoveCorrector {
    /// The movement that was last wanted, and the one that was asked for to get it.
    wanted: DVec2,
    asked: DVec2,
    /// The turn and the stretch from the one to the other, as a complex number.
    correction: DVec2,
    /// How far the last preview of that movement missed.
    missed: Option<f64>,
}

impl MoveCorrector {
    /// No correction stretches a movement more than this, in case no edit can move the object.
    const MOST: f64 = 4.0;
    const NONE: Self = Self { wanted: DVec2::ZERO, asked: DVec2::ZERO, correction: DVec2::X, missed: None };

    fn measure(&mut self, moved: DVec2, step: f64) {
        let miss = self.wanted.distance(moved);
        let correction = DVec2::new(moved.dot(self.asked), moved.perp_dot(self.asked)) / moved.length_squared();
        if miss > step && self.missed.is_none_or(|missed| miss < missed) && correction.length() <= Self::MOST {
            (self.missed, self.correction) = (Some(miss), correction);
        }
    }

    /// The movement to ask for, if that is not the `wanted` one.
    fn corrected(&mut self, wanted: DVec2) -> Option<DVec2> {
        if std::mem::replace(&mut self.wanted, wanted) != wanted {
            self.missed = None;
        }
        let corrected = (self.correction != DVec2::X).then(|| self.correction.rotate(wanted));
        self.asked = corrected.unwrap_or(wanted);
        corrected
    }
}

fn lines(bounds: kurbo::Rect) -> [[f64; 3]; 2] {
    [[bounds.center().x, bounds.x0, bounds.x1], [bounds.center().y, bounds.y0, bounds.y1]]
}

impl ObjectDrag {
    pub fn new(session: &mut Session, id: ObjectId, handle: Handle, pressed: DVec2) -> Option<Self> {
        let edit = handle.edit(session, id).and_then(with_value);
        let scene = session.scene()?;
        let timeline = scene.seen().clone();
        let time = handle.time(session.time());
        let anchor = timeline.position(id, time);
        let frame = kurbo::Rect::from_center_size((0.0, 0.0), <(f64, f64)>::from(timeline.settings().frame_size()));
        let boxes: Vec<_> = [frame].into_iter().chain(timeline.boxes(time, id, MOST_BOXES)).map(lines).collect();
        let own =
            timeline.describe(id, time).bounds.unwrap_or(kurbo::Rect::new(anchor.x, anchor.y, anchor.x, anchor.y));
        let other_lines = [0, 1].map(|axis| boxes.iter().map(|lines| lines[axis]).collect());
        Some(Self {
            timeline,
            sources: scene.sources.clone(),
            handle,
            edit,
            pressed,
            anchor,
            own_lines: lines(own),
            other_lines,
            id,
            time,
            corrector: MoveCorrector::NONE,
        })
    }

    /// Follows the pointer. Returns itself until the button is let go.
    pub fn follow(mut self, ui: &Ui, overlay: &Overlay, session: &mut Session) -> Option<Self> {
        let is_current = session.is_current();
        let Session { document, timeline, tuner, selection, .. } = session;
        let snaps = timeline.snaps;
        let (pointer, is_down, held) =
            ui.input(|input| (input.pointer.interact_pos(), input.pointer.primary_down(), input.modifiers));
        if let Some(pointer) = pointer {
            let lines = match &self.edit {
                Ok((edits, value)) => {
                    let (mut new, words, tolerance) =
                        self.value_at(overlay.in_scene(pointer), value, overlay, snaps != held.command, held);
                    if let (Handle::Move | Handle::PathEnd(_), None, Some((old, wanted))) =
                        (self.handle, edits[0].axis, value.as_pair().zip(new.as_pair()))
                    {
                        if let Some((scene, _)) = selection.focus(document).filter(|_| is_current && is_down) {
                            self.corrector
                                .measure(scene.seen().position(self.id, self.time) - self.anchor, overlay.least_step());
                        }
                        new = self.corrector.corrected(wanted - old).map_or(new, |by| Literal::pair(old + by));
                    }
                    let script = Script { timeline: &self.timeline, sources: &self.sources };
                    let mut lines = vec![(words, theme::TEXT)];
                    let mut requests = Vec::new();
                    let mut is_possible = true;
                    for edit in edits.iter().filter(|edit| edit.own_share(new.clone()) != *value) {
                        let mut edit = edit.clone();
                        edit.allow(tolerance);
                        let request = edit.request(new.clone());
                        let explanation = tuner.explain(script, &request, held.alt && requests.is_empty());
                        lines.extend(widgets::explained(edit.words.clone(), &explanation));
                        is_possible &= !explanation.is_impossible;
                        requests.push(request);
                    }
                    tuner.propose(script, if is_possible { requests } else { Vec::new() }, held.alt);
                    lines
                }
                Err(why) => refusal(why),
            };
            // At the edge that is farther from the pointer, so that it does not cover the object.
            let stage = overlay.painter.clip_rect();
            match pointer.y < stage.center().y {
                true => widgets::note(ui, stage.center_bottom(), RectAlign::TOP, &lines),
                false => widgets::note(ui, stage.center_top(), RectAlign::BOTTOM, &lines),
            }
        }
        if !is_down {
            tuner.commit();
        }
        is_down.then_some(self)
    }

    /// The property's value with the pointer at `point`, that in words, and how far the written numbers may miss it.
    fn value_at(
        &self,
        point: DVec2,
        value: &Literal,
        overlay: &Overlay,
        snaps: bool,
        held: Modifiers,
    ) -> (Literal, String, f64) {
        let old = value.as_pair().unwrap_or_default();
        let [from, to] = [self.pressed, point].map(|point| point - self.anchor);
        match self.handle {
            Handle::Turn => {
                let degrees = (old.x + from.perp_dot(to).atan2(from.dot(to))).to_degrees();
                let snapped = Some(rounded(degrees, SNAP_ANGLE[0]))
                    .filter(|round| held.shift || snaps && (round - degrees).abs() <= SNAP_ANGLE[1]);
                let degrees = snapped.unwrap_or(degrees.round());
                (
                    if from == to { value.clone() } else { Literal::Number(degrees.to_radians()) },
                    format!("{degrees}°"),
                    5e-4,
                )
            }
            Handle::Size => {
                let factor =
                    Some(to.dot(from) / from.length_squared()).filter(|factor| factor.is_finite()).unwrap_or(1.0);
                let factor = rounded(factor, if snaps { 0.05 } else { 0.01 }).max(0.05);
                (scaled(value, factor), format!("× {factor}"), old.abs().min_element() * factor / 100.0)
            }
            Handle::Move | Handle::PathEnd(_) => {
                let per_point = 1.0 / overlay.to_screen.x_axis.length();
                let mut by = to - from;
                if held.shift {
                    by *= if by.x.abs() > by.y.abs() { DVec2::X } else { DVec2::Y };
                }
                let mut has_snapped = false;
                let new = DVec2::from_array([0, 1].map(|axis| {
                    let meeting = |own: f64, other: f64| {
                        Some((other - own, other))
                            .filter(|(shift, _)| snaps && (shift - by[axis]).abs() <= SNAP_REACH * per_point)
                    };
                    let [center, low, high] = self.own_lines[axis];
                    let boxes = || self.other_lines[axis].iter();
                    let distance = |meeting: &(f64, f64)| (meeting.0 - by[axis]).abs();
                    let nearer = |a: &(f64, f64), b: &(f64, f64)| distance(a).total_cmp(&distance(b));
                    let centers = boxes().filter_map(|other| meeting(center, other[0])).min_by(nearer);
                    let edges = boxes()
                        .flat_map(|other| &other[1..])
                        .flat_map(|&other| [low, high].map(|own| meeting(own, other)));
                    match centers.or_else(|| edges.flatten().min_by(nearer)) {
                        _ if by[axis].abs() < per_point
                            || self
                                .edit
                                .as_ref()
                                .is_ok_and(|(edits, _)| edits.iter().all(|edit| edit.axis == Some(1 - axis))) =>
                        {
                            old[axis]
                        }
                        Some((shift, line)) => {
                            overlay.snap_line(axis, line);
                            has_snapped = true;
                            old[axis] + shift
                        }
                        None => old[axis] + rounded(by[axis], overlay.least_step()),
                    }
                }));
                let own = old + self.timeline.own_from_seen(self.id, self.time) * (new - old);
                (
                    if new == old { value.clone() } else { Literal::pair(new) },
                    format!("{}, {}", rounded(own.x, 0.01), rounded(own.y, 0.01)),
                    overlay.least_step() * if has_snapped { 0.1 } else { 0.5 },
                )
            }
        }
    }
}
