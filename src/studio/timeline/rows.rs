//! The rows of bars: finding the ones in view, and what the pointer does to them.

use egui::scroll_area::ScrollSource;
use egui::{Id, Rect, Role, ScrollArea, Sense, StrokeKind, Ui, WidgetInfo, vec2};

use super::axis::Axis;
use super::bar::{self, Bar};
use super::drag::{Grip, Grips, TimeDrag};
use super::{Arrangement, stretch};
use crate::scene::{Clip, ClipKey, ObjectId};
use crate::studio::command::Command;
use crate::studio::scene::Scene;
use crate::studio::selection::Selection;
use crate::studio::theme::{self, ROW};
use crate::studio::widgets::{self, Controls, time_text};

/// Bars narrower than this, in points, are merged with their neighbours.
const NARROWEST: f32 = 4.0;
/// Points above the first row.
const TOP_MARGIN: f32 = 4.0;
/// The width of the grip at a bar's end.
pub const GRIP: f32 = 8.0;

/// One pass over the bars in view.
pub struct Rows<'a> {
    pub scene: &'a Scene,
    pub arrangement: &'a Arrangement,
    /// The way to `scene`, if that is a part.
    pub path: &'a [ClipKey],
    /// On that scene's clock.
    pub axis: Axis,
    pub selection: &'a Selection,
    pub drag: Option<&'a TimeDrag>,
    pub grips: &'a mut Grips,
    pub commands: &'a mut Vec<Command>,
}

impl Rows<'_> {
    /// Shows the rows, scrolling to the clip `reveals` if there is one.
    pub fn show(&mut self, ui: &mut Ui, reveals: Option<usize>) {
        let rows = self.arrangement.rows();
        let swapped = self.swapped();
        let source = ScrollSource { scroll_bar: true, mouse_wheel: true, ..ScrollSource::NONE };
        let area =
            ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).scroll_source(source).animated(false);
        area.show_viewport(ui, |ui, view| {
            let count = swapped.iter().flatten().fold(rows.len(), |count, row| count.max(row + 1));
            ui.set_height(count as f32 * ROW + TOP_MARGIN);
            let whole = ui.max_rect();
            let top = whole.top() + TOP_MARGIN;
            let lane = |row: usize| {
                Rect::from_x_y_ranges(whole.x_range(), top + row as f32 * ROW..=top + (row + 1) as f32 * ROW)
            };
            if let Some(row) = reveals.and_then(|index| self.arrangement.row_of(index)) {
                ui.scroll_to_rect_animation(lane(row), None, egui::style::ScrollAnimation::none());
            }
            let first = ((view.top() - TOP_MARGIN) / ROW) as usize;
            let in_view = (first..count).take((view.height() / ROW) as usize + 2);
            let left = self.axis.across.min;
            in_view.clone().for_each(|row| self.title(ui, lane(row).with_max_x(left), self.arrangement.title(row)));
            ui.shrink_clip_rect(Rect::everything_right_of(left));
            for row in in_view {
                self.lane(ui, lane(row).with_min_x(left).shrink2(vec2(0.0, 1.0)), row);
            }
        });
    }

    /// The drag, if it is in this scene.
    fn own_drag(&self) -> Option<&TimeDrag> {
        self.drag.filter(|drag| drag.part == self.path)
    }

    /// The selection, if it is in this scene.
    fn own_selection(&self) -> Option<&Selection> {
        Some(self.selection).filter(|selection| selection.part == self.path)
    }

    /// A dragged bar's row trades places with the row that it was taken hold of in, so that it stays under the pointer.
    fn swapped(&self) -> Option<[usize; 2]> {
        self.own_drag().and_then(|drag| Some([self.arrangement.row_of(drag.clip_in(self.scene)?)?, drag.row?]))
    }

    /// Gives a command that is about a clip or an object of this scene.
    fn send(&mut self, command: Command) {
        self.commands.extend([Command::FocusPart(self.path.into()), command]);
    }

    /// Shows what lies in one row: the scene's own bars, and those of its parts.
    fn lane(&mut self, ui: &Ui, lane: Rect, row: usize) {
        let row = match self.swapped() {
            Some([one, other] | [other, one]) if row == one => other,
            _ => row,
        };
        let [from, to] = self.axis.visible();
        for part in &self.scene.parts {
            let (clip, arrangement) = (&self.scene.timeline.clips()[part.clip], &*part.scene.arrangement);
            let own_row = self.arrangement.row_of_part(part.clip).and_then(|first| row.checked_sub(first));
            let Some((row, offset)) = own_row.zip(part.offset).filter(|_| clip.start < to && from < clip.end) else {
                continue;
            };
            let path = &[self.path, &[part.key]].concat();
            let is_dragged = self.drag.is_some_and(|drag| drag.part == *path && drag.row == Some(row));
            if row < arrangement.rows().len() || is_dragged {
                let band = Rect::from_x_y_ranges(self.axis.range(clip.start, clip.end), lane.y_range().expand(1.0));
                ui.painter().rect_filled(band.shrink2(vec2(0.5, 0.0)), 0, theme::RAISED.gamma_multiply(0.3));
                let Self { selection, drag, .. } = *self;
                let (scene, axis) = (&part.scene, self.axis.shifted(offset));
                let mut rows = Rows {
                    scene,
                    arrangement,
                    path,
                    axis,
                    selection,
                    drag,
                    grips: self.grips,
                    commands: self.commands,
                };
                rows.lane(ui, lane, row);
            }
        }
        self.grips.part = self.path.into();
        self.row(ui, lane, row);
    }

    fn title(&mut self, ui: &Ui, rect: Rect, objects: &[ObjectId]) {
        let Some(&first) = objects.first() else { return };
        let name = self.scene.names.of_all(&self.scene.timeline, objects);
        let is_selected = self.own_selection().and_then(Selection::object) == Some(first);
        let response = ui.interact(rect, ui.scope_id().with(("row", first, objects.len())), Sense::CLICK);
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_selected, format!("Row {name}")));
        if response.clicked() {
            self.send(Command::SelectObject(Some(first)));
        }
        let painter = ui.painter();
        painter.hline(ui.max_rect().x_range(), rect.top(), (1.0, theme::RAISED.gamma_multiply(0.6)));
        painter.circle_filled(rect.left_center() + vec2(14.0, 0.0), 4.0, bar::tint(&self.scene.timeline, first));
        let color = if is_selected {
            theme::ACCENT
        } else if response.hovered() {
            theme::TEXT
        } else {
            theme::MUTED
        };
        widgets::fit_text(painter, rect.with_min_x(rect.left() + 24.0), &name, theme::SMALL, color);
    }

    fn row(&mut self, ui: &Ui, lane: Rect, number: usize) {
        let clips = self.scene.timeline.clips();
        let row = self.arrangement.rows().get(number).map_or(&[][..], Vec::as_slice);
        let axis = self.axis;
        let [from, to] = axis.visible();
        let mut rest = &row[row.partition_point(|&index| clips[index].end < from)..];
        while let Some(&index) = rest.first().filter(|&&index| clips[index].start <= to) {
            let crowd_ends = clips[index].start + axis.seconds(NARROWEST);
            let count = rest.partition_point(|&index| clips[index].end < crowd_ends).max(1);
            let (run, later) = rest.split_at(count);
            let range = axis.range(clips[index].start, clips[run[count - 1]].end);
            let rect = lane.with_min_x(range.min + 0.5).with_max_x((range.max - 0.5).max(range.min + 2.0));
            let selected = self.own_selection().and_then(Selection::clip);
            if count == 1 && (range.span() >= NARROWEST || selected == Some(index)) {
                self.bar(ui, rect, number, index);
            } else {
                let is_selected = selected.is_some_and(|selected| run.contains(&selected));
                ui.painter().rect_filled(rect, 0, if is_selected { theme::ACCENT } else { theme::LINE });
                if ui.input(|input| input.pointer.primary_clicked()) && ui.rect_contains_pointer(rect) {
                    self.send(Command::SelectClip(index));
                }
            }
            rest = later;
        }
    }

    fn bar(&mut self, ui: &Ui, rect: Rect, row: usize, index: usize) {
        let Self { scene, arrangement, .. } = *self;
        let is_selected = self.own_selection().is_some_and(|selection| selection.has_clip(index));
        let clip = &scene.timeline.clips()[index];
        let id = ui.scope_id().with(("bar", self.path, clip.key, arrangement.owner(row)));
        let response = ui.interact(rect, id, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_selected, format!("Bar {}", clip.label)));
        let title =
            || format!("{} · {} to {} · {}", clip.label, time_text(clip.start), time_text(clip.end), clip.timing.ease);
        if clip.is_of_film() {
            response.clone().on_hover_text_at_pointer(title());
        } else {
            // Dragging one bar of a stagger moves the clip that was written.
            self.grips.watch(ui, &response, title, Grip::Bar(scene.timeline.written_clip(index)));
        }
        if response.clicked() || response.secondary_clicked() {
            self.send(widgets::select_command(ui, index));
        }
        let runs_part = scene.parts.iter().any(|part| part.clip == index);
        self.commands.extend(response.double_clicked().then_some(if runs_part {
            Command::PlayPartAlone
        } else {
            Command::LoopSelection
        }));
        let has_grip = stretch::is_stretchable(clip) && !clip.is_of_film() && rect.width() >= 2.0 * GRIP;
        if has_grip {
            self.grips.add(
                ui,
                rect.with_min_x(rect.right() - GRIP),
                id.with("end"),
                || format!("End of {}", clip.label),
                Grip::End(index),
            );
        }
        let fold = bar::fold_switch(rect, self.axis.across).filter(|_| arrangement.can_fold(index));
        if let Some(fold) = fold {
            let switch = ui.interact(fold, id.with("fold"), Sense::CLICK);
            let verb = if arrangement.is_folded(index) { "Unfold" } else { "Fold" };
            switch.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} {}", clip.label)));
            self.commands.extend(switch.clicked().then_some(Command::ToggleFold(clip.key)));
        }
        if has_grip && rect.width() >= 5.0 * GRIP && clip.maker != "pause" {
            self.inner_grips(ui, rect, id, index, clip);
        }
        let tint =
            arrangement.owner(row).or(clip.targets.first().copied()).map(|target| bar::tint(&scene.timeline, target));
        let is_pointed_at = response.contains_pointer();
        Bar { scene, arrangement, index, rect, axis: &self.axis, is_selected, is_pointed_at, has_grip, tint, fold }
            .paint(ui.painter());
        // A bar that the drag has moved is outlined, with a line from where it started.
        if let Some(shift) = self.own_drag().and_then(|drag| drag.shift_of(clip)).filter(|_| !is_selected) {
            let way = self.axis.range(clip.start - shift.max(0.0), clip.start - shift.min(0.0));
            ui.painter().rect_stroke(
                rect,
                theme::RADIUS,
                (1.0, theme::PLAYHEAD.gamma_multiply(0.7)),
                StrokeKind::Inside,
            );
            ui.painter().hline(way, rect.bottom(), (2.0, theme::PLAYHEAD));
        }
        response.context_menu(|ui| {
            let mut controls = Controls(self.commands);
            if runs_part {
                controls.item(ui, Command::PlayPartAlone);
            }
            controls.item(ui, Command::LoopSelection);
            controls.item(ui, Command::EditSelection);
        });
    }

    /// The edges of a bar's slot, and its keys.
    fn inner_grips(&mut self, ui: &Ui, rect: Rect, id: Id, index: usize, clip: &Clip) {
        for (side, (time, name)) in bar::slot(clip).into_iter().zip(["start", "end"]).enumerate() {
            let x = self.axis.x(time);
            // At the bar's own end, the duration's grip comes first.
            if rect.x_range().expand(1.0).contains(x) && x < rect.right() - GRIP / 2.0 {
                let edge = rect.with_min_x((x - GRIP / 2.0).max(rect.left())).with_max_x(x + GRIP / 2.0);
                self.grips.add(
                    ui,
                    edge,
                    id.with(name),
                    || format!("Slot's {name} of {}", clip.label),
                    Grip::Slot(index, side),
                );
            }
        }
        for (number, (key, center)) in bar::diamonds(clip, rect, &self.axis).into_iter().enumerate() {
            let label = || format!("Key at {} of {}", time_text(key), clip.label);
            self.grips.add(
                ui,
                Rect::from_center_size(center, vec2(GRIP + 2.0, GRIP + 2.0)),
                id.with(("key", number)),
                label,
                Grip::Key(index, key),
            );
        }
    }
}
