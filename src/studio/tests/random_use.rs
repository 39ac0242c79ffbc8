//! A user who types, clicks, drags, undoes and saves at random, with an editor open beside the studio.
//!
//! Each clip is on a line of its own, which ends in a comment with the line's number. The studio never reads those, so
//! they tell the test, independently, which call a write went to.

use std::collections::BTreeMap;

use egui::vec2;

use super::*;

const STEPS: usize = 60;

/// Each clip's line, by the number in its comment.
type Lines = BTreeMap<u32, String>;

fn lines_of(text: &str) -> Lines {
    let numbered = |line: &str| Some((line.rsplit_once("-- #")?.1.parse().ok()?, line.to_owned()));
    text.lines().filter_map(numbered).collect()
}

/// Text that is in a field which has not been left yet.
struct Typed {
    line: u32,
    text: String,
}

struct User {
    rig: Rig,
    random: fastrand::Rng,
    /// The number of the last line that was made.
    count: u32,
    /// Counts the values typed, so that each is different.
    typed_count: u32,
    typed: Option<Typed>,
    /// The text that the editor last read or saved.
    buffer: String,
    /// The lines that undo or redo may change.
    edited: Vec<u32>,
    writes: usize,
}

impl User {
    fn new(seed: u64) -> Self {
        let lines: String = (1..=4).map(clip_line).collect();
        let buffer = format!("local hero = square{{}}\n{lines}");
        let rig = Rig::sized(&buffer, [1400.0, 1100.0]);
        let random = fastrand::Rng::with_seed(seed);
        Self { rig, random, count: 4, typed_count: 0, typed: None, buffer, edited: Vec::new(), writes: 0 }
    }

    /// The number of the line that made a clip of the loaded scene.
    fn line_of(&self, clip: usize) -> u32 {
        let place = self.rig.scene().place(self.rig.scene().timeline.clips()[clip].site).unwrap();
        *lines_of(&place.excerpt).keys().next().unwrap()
    }

    fn selected_line(&self) -> Option<u32> {
        self.rig.session().selection.clip().map(|clip| self.line_of(clip))
    }

    fn any(&mut self, label: &str) -> Option<Rect> {
        let found: Vec<Rect> = self.rig.harness.query_all_by_label_contains(label).map(|node| node.rect()).collect();
        self.random.choice(found)
    }

    /// Does `gesture`, which may change the `allowed` lines, and the one that text was being typed for.
    fn act(&mut self, mut allowed: Vec<u32>, gesture: impl FnOnce(&mut Self)) {
        let before = self.rig.source();
        let typed = self.typed.take();
        allowed.extend(typed.as_ref().map(|typed| typed.line));
        gesture(self);
        let after = self.rig.source();
        let old = lines_of(&before);
        let new = lines_of(&after);
        assert_eq!(before.lines().count(), after.lines().count());
        for number in old.keys().filter(|number| old[number] != new[number]) {
            assert!(allowed.contains(number), "line #{number} changed, and not {allowed:?}:\n{before}\n{after}");
            self.edited.push(*number);
            self.writes += 1;
        }
        if let Some(Typed { line, text }) = typed {
            let is_written = new.get(&line).is_some_and(|line| line.contains(&text));
            assert!(is_written || self.rig.studio().notices.mention(&text), "`{text}` vanished from #{line}:\n{after}");
        }
    }

    /// Leaves a field by a click that changes nothing else.
    fn leave_field(&mut self) {
        self.act(Vec::new(), |user| user.rig.click("Timing"));
    }

    fn type_text(&mut self) {
        self.leave_field();
        let Some(line) = self.selected_line() else { return };
        self.typed_count += 1;
        let unique = format!("{:02}1", self.typed_count);
        let (field, text) = match self.random.u8(..5) {
            0 => ("duration", format!("1.{unique}")),
            1 => ("times", format!("2.{unique}")),
            2 => ("slot end", format!("0.9{unique}")),
            3 => ("Curve", format!("steps(1{unique})")),
            _ => ("duration", format!("nonsense{unique}")),
        };
        self.act(Vec::new(), |user| user.rig.fill(field, &text));
        self.typed = Some(Typed { line, text });
        if self.random.u8(..4) == 0 {
            self.act(Vec::new(), |user| user.rig.key(Key::Enter));
        }
    }

    fn click_around(&mut self) {
        let label = self.random.choice(["Bar ", "Bar ", "Bar ", "Animations", "Picture", "Ruler"]).unwrap();
        let Some(rect) = self.any(label) else { return };
        self.act(Vec::new(), |user| user.rig.click_at(rect.lerp_inside(vec2(0.3, 0.3))));
    }

    /// Drags a control or a bar's end, perhaps with a key or an editor's save in the middle.
    fn drag(&mut self) {
        self.leave_field();
        let label = self.random.choice(["End of ", "handle", "duration", "Preset cubic_in_out"]).unwrap();
        let Some(rect) = self.any(label) else { return };
        self.rig.button(PointerButton::Primary, rect.center(), true);
        let is_click = label.starts_with("Preset");
        let step = if is_click { Vec2::ZERO } else { vec2(self.random.i8(4..20).into(), 0.0) };
        self.act(Vec::new(), |user| user.move_to(rect.center() + step));
        let began_on = self.selected_line();
        match self.random.u8(..4) {
            0 => self.act(Vec::new(), |user| user.rig.key(Key::Period)),
            1 => self.save_in_editor(),
            _ => {}
        }
        self.act(began_on.into_iter().collect(), |user| {
            user.move_to(rect.center() + step * 2.0);
            user.rig.button(PointerButton::Primary, rect.center() + step * 2.0, false);
            user.move_to(Pos2::ZERO);
        });
    }

    fn move_to(&mut self, place: Pos2) {
        self.rig.harness.hover_at(place);
        self.rig.settle();
    }

    fn undo_or_redo(&mut self) {
        self.leave_field();
        let shift = if self.random.bool() { Modifiers::SHIFT } else { Modifiers::NONE };
        self.act(self.edited.clone(), |user| user.rig.press(Modifiers::COMMAND | shift, Key::Z));
    }

    /// Adds, deletes, moves or changes a line, usually after reloading the buffer.
    fn save_in_editor(&mut self) {
        if self.random.u8(..4) > 0 {
            self.buffer = self.rig.source();
        }
        let mut lines: Vec<String> = self.buffer.split_inclusive('\n').map(str::to_owned).collect();
        let [one, other] = [(); 2].map(|()| self.random.usize(1..lines.len()));
        self.count += 1;
        match self.random.u8(..5) {
            0 if lines.len() > 3 => _ = lines.remove(one),
            1 => lines.swap(one, other),
            2 => lines[one] = lines[one].replace("by = ", "by = 1"),
            _ => lines.insert(one, clip_line(self.count)),
        }
        self.buffer = lines.concat();
        let selected = self.selected_line();
        self.rig.edit(&self.buffer);
        assert_eq!(self.rig.session().document.error(), None);
        let now = self.selected_line();
        assert!(
            selected.is_none() || now.is_none() || now == selected,
            "#{selected:?} became #{now:?}:\n{}",
            self.buffer
        );
        if self.typed.is_some() && now.is_none() {
            // The field has gone with its clip, so the text must have been written or reported.
            self.act(Vec::new(), |_| {});
        }
    }

    fn apply_again(&mut self) {
        self.leave_field();
        if self.rig.shows("Apply again") {
            self.act(self.edited.clone(), |user| user.rig.click("Apply again"));
        }
    }
}

fn clip_line(number: u32) -> String {
    format!("play(rotate{{ hero, by = 0.{number:03} }}) -- #{number}\n")
}

#[test]
fn every_write_goes_to_the_call_that_it_began_on_and_no_typed_value_vanishes() {
    let seeds = std::env::var("INBETWEEN_SEEDS").map_or(6, |count| count.parse().unwrap());
    let mut writes = 0;
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut user = User::new(seed);
        for _ in 0..STEPS {
            match user.random.u8(..12) {
                0..3 => user.type_text(),
                3..6 => user.click_around(),
                6..8 => user.drag(),
                8..10 => user.save_in_editor(),
                10 => user.undo_or_redo(),
                _ => user.apply_again(),
            }
        }
        user.leave_field();
        writes += user.writes;
    }
    assert!(writes > 5 * seeds as usize, "only {writes} writes were tried");
}
