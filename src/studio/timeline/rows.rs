//! The rows of bars: finding the ones in view, and what the pointer does to them.

use egui::{
    CursorIcon, PointerButton, Rect, Response, Role, ScrollArea, Sense, Ui, WidgetInfo, scroll_area::ScrollSource, vec2,
};

use super::axis::Axis;
use super::bar::{self, Bar};
use super::duration_drag::DurationDrag;
use crate::scene::Clip;
use crate::studio::command::Command;
use crate::studio::scene::Scene;
use crate::studio::theme::{self, ROW};
use crate::studio::widgets::{Controls, time_text};

/// Bars narrower than this, in points, are merged with their neighbours.
const NARROWEST: f32 = 4.0;
/// Points above the first row.
const TOP_MARGIN: f32 = 4.0;
/// The width of the grip at a bar's end.
const GRIP: f32 = 8.0;

/// One pass over the bars in view.
pub struct Rows<'a> {
    pub scene: &'a Scene,
    pub axis: Axis,
    pub selected: Option<usize>,
    /// Two rows that are shown in each other's place, so that a dragged bar stays under the pointer.
    pub swapped: Option<[usize; 2]>,
    pub commands: &'a mut Vec<Command>,
    /// A bar's end was taken hold of.
    pub grabbed: Option<DurationDrag>,
    /// A drag that began on a bar is going on, which scrubs like any other.
    pub is_dragged: bool,
}

impl Rows<'_> {
    /// Shows the rows, scrolling to the clip `reveals` if there is one.
    pub fn show(&mut self, ui: &mut Ui, reveals: Option<usize>) {
        let rows = self.scene.arrangement.rows();
        let source = ScrollSource { scroll_bar: true, mouse_wheel: true, ..ScrollSource::NONE };
        let area =
            ScrollArea::vertical().auto_shrink(false).min_scrolled_height(0.0).scroll_source(source).animated(false);
        area.show_viewport(ui, |ui, view| {
            let count = self.swapped.iter().flatten().fold(rows.len(), |count, row| count.max(row + 1));
            ui.set_height(count as f32 * ROW + TOP_MARGIN);
            let top = ui.max_rect().top() + TOP_MARGIN;
            let across = self.axis.across;
            let lane =
                |row: usize| Rect::from_x_y_ranges(across, top + row as f32 * ROW..=top + (row + 1) as f32 * ROW);
            if let Some(row) = reveals.and_then(|index| self.scene.arrangement.row_of(index)) {
                ui.scroll_to_rect_animation(lane(row), None, egui::style::ScrollAnimation::none());
            }
            let first = ((view.top() - TOP_MARGIN) / ROW) as usize;
            for row in (first..count).take((view.height() / ROW) as usize + 2) {
                let shown = match self.swapped {
                    Some([one, other] | [other, one]) if row == one => other,
                    _ => row,
                };
                self.row(ui, lane(row).shrink2(vec2(0.0, 1.0)), rows.get(shown).map_or(&[], Vec::as_slice));
            }
        });
    }

    fn row(&mut self, ui: &Ui, lane: Rect, row: &[usize]) {
        let clips = self.scene.timeline.clips();
        let axis = self.axis;
        let [from, to] = axis.visible();
        let mut rest = &row[row.partition_point(|&index| clips[index].end < from)..];
        while let Some(&index) = rest.first().filter(|&&index| clips[index].start <= to) {
            let crowd_ends = clips[index].start + axis.seconds(NARROWEST);
            let count = rest.partition_point(|&index| clips[index].end < crowd_ends).max(1);
            let (run, later) = rest.split_at(count);
            let range = axis.range(clips[index].start, clips[run[count - 1]].end);
            let rect = lane.with_min_x(range.min + 0.5).with_max_x((range.max - 0.5).max(range.min + 2.0));
            if count == 1 && (range.span() >= NARROWEST || self.selected == Some(index)) {
                self.bar(ui, rect, index);
            } else {
                let is_selected = self.selected.is_some_and(|selected| run.contains(&selected));
                ui.painter().rect_filled(rect, 0, if is_selected { theme::ACCENT } else { theme::LINE });
                let is_clicked = ui.input(|input| input.pointer.primary_clicked()) && ui.rect_contains_pointer(rect);
                self.commands.extend(is_clicked.then_some(Command::SelectClip(index)));
            }
            rest = later;
        }
    }

    fn bar(&mut self, ui: &Ui, rect: Rect, index: usize) {
        let scene = self.scene;
        let is_selected = self.selected == Some(index);
        let clip = &scene.timeline.clips()[index];
        let id = ui.scope_id().with(("bar", clip.key));
        let response = ui.interact(rect, id, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, is_selected, format!("Bar {}", clip.label)));
        self.is_dragged |= response.dragged_by(PointerButton::Primary);
        if response.clicked() || response.secondary_clicked() {
            self.commands.push(Command::SelectClip(index));
        }
        self.commands.extend(response.double_clicked().then_some(Command::LoopSelection));

        let fold = bar::fold_switch(rect, self.axis.across).filter(|_| !scene.arrangement.children(index).is_empty());
        if let Some(fold) = fold {
            let switch = ui.interact(fold, id.with("fold"), Sense::CLICK);
            let verb = if scene.arrangement.is_folded(index) { "Unfold" } else { "Fold" };
            switch.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} {}", clip.label)));
            self.commands.extend(switch.clicked().then_some(Command::ToggleFold(clip.key)));
        }
        let has_grip = DurationDrag::suits(clip) && rect.width() >= 2.0 * GRIP;
        if has_grip {
            let grip = ui.interact(rect.with_min_x(rect.right() - GRIP), id.with("end"), Sense::DRAG);
            grip.widget_info(|| WidgetInfo::labeled(Role::Splitter, true, format!("End of {}", clip.label)));
            let origin = ui.input(|input| input.pointer.press_origin());
            if let Some(origin) = origin.filter(|_| grip.drag_started_by(PointerButton::Primary)) {
                let row = scene.arrangement.row_of(index).unwrap_or_default();
                self.grabbed = Some(DurationDrag::new(clip, row, origin.x, self.axis.span));
                self.commands.push(Command::SelectClip(index));
            }
            grip.on_hover_cursor(CursorIcon::ResizeColumn);
        }
        let is_pointed_at = response.contains_pointer();
        Bar { scene, index, rect, axis: &self.axis, is_selected, is_pointed_at, has_grip, fold }.paint(ui.painter());
        self.explain(response, clip);
    }

    fn explain(&mut self, response: Response, clip: &Clip) {
        response.context_menu(|ui| {
            let mut controls = Controls(self.commands);
            controls.item(ui, Command::LoopSelection);
            controls.item(ui, Command::EditSelection);
        });
        response.on_hover_ui_at_pointer(|ui| {
            ui.label(&clip.label);
            ui.weak(format!("{} to {} · {}", time_text(clip.start), time_text(clip.end), clip.timing.ease));
        });
    }
}
