//! One field that finds clips, objects, marks and commands, and goes to a typed time.

use egui::{Align2, Key, Modal, Modifiers, TextEdit, vec2};

use crate::scene::ObjectId;
use crate::studio::command::{BINDINGS, Command, Group};
use crate::studio::document::Document;
use crate::studio::names::called_at;
use crate::studio::scene::Scene;
use crate::studio::theme::{self, ROW};
use crate::studio::tuning::{TimeScale, evaluate};
use crate::studio::widgets::{self, time_text};

const MOST_RESULTS: usize = 12;

struct Found {
    kind: &'static str,
    title: String,
    detail: String,
    command: Command,
}

/// The open search.
#[derive(Default)]
pub struct Search {
    query: String,
    /// What the results are for: the query, and the document's version.
    asked: Option<(String, u64)>,
    found: Vec<Found>,
    /// How many more there are than are listed.
    unlisted: usize,
    lit: usize,
}

/// How well a title answers the words of a query, the least being best; `None` if it does not. A word may also be in
/// `context`, which is not shown.
fn rank(words: &[&str], title: &str, context: impl Fn(&str) -> bool) -> Option<usize> {
    let title = title.to_lowercase();
    let own = || title.split(|letter: char| !letter.is_alphanumeric());
    let of_word = |word: &&str| match title.contains(word) {
        true if own().any(|own| own == *word) => Some(0),
        true if own().any(|own| own.starts_with(word)) => Some(2),
        true => Some(3),
        false => context(word).then_some(1),
    };
    words.iter().map(of_word).sum()
}

/// The seconds that text such as `2.5`, `90f` or `1:02.5` names.
fn typed_time(text: &str, fps: f64) -> Option<f64> {
    let part = |part: &str| evaluate(part, Some(TimeScale { seconds: 1.0, fps })).ok();
    text.split(':').try_fold(0.0, |larger, next| Some(larger * 60.0 + part(next)?)).filter(|time| *time >= 0.0)
}

impl Search {
    fn find(&mut self, context: &egui::Context, scene: Option<&Scene>) {
        let query = self.query.to_lowercase();
        let words: Vec<&str> = query.split_whitespace().collect();
        let mut all: Vec<(usize, Found)> = Vec::new();
        let mut count = 0;
        // Only the best are kept as they come, so that a word that 100,000 clips have costs little.
        let mut offer = |rank: Option<usize>, kind, found: &dyn Fn() -> (String, String, Command)| {
            let Some(rank) = rank else { return };
            count += 1;
            let place = all.partition_point(|(other, _)| *other <= rank);
            if place < MOST_RESULTS {
                let (title, detail, command) = found();
                all.insert(place, (rank, Found { kind, title, detail, command }));
                all.truncate(MOST_RESULTS);
            }
        };
        if let Some(scene) = scene {
            let timeline = &scene.timeline;
            if let Some(time) = typed_time(&query, timeline.settings().fps) {
                offer(Some(0), "time", &|| (format!("Go to {}", time_text(time)), String::new(), Command::Seek(time)));
            }
            for (name, time) in timeline.marks() {
                offer(rank(&words, name, |word| word == "mark"), "mark", &|| {
                    (name.clone(), time_text(*time), Command::Seek(*time))
                });
            }
            for line in timeline.transcript().lines().iter().filter(|_| !words.is_empty()) {
                offer(rank(&words, line.text(), |_| false), "said", &|| {
                    (line.text().replace('\n', " "), time_text(line.start), Command::Seek(line.start))
                });
            }
            for &index in scene.written.iter().filter(|_| !words.is_empty()) {
                let clip = &timeline.clips()[index];
                let is_helper = |word: &str| {
                    clip.callers.iter().any(|&caller| {
                        called_at(&scene.sources, caller).is_some_and(|name| name.eq_ignore_ascii_case(word))
                    })
                };
                offer(rank(&words, &clip.label, is_helper), "clip", &|| {
                    (clip.label.clone(), time_text(clip.start), Command::SelectClip(index))
                });
            }
            let made = (0..)
                .map(ObjectId)
                .zip(timeline.objects())
                .filter(|(_, object)| object.key.is_some() && !words.is_empty());
            for (id, object) in made {
                let name = scene.name_of(id);
                offer(rank(&words, &name, |word| word == object.maker), "object", &|| {
                    (name.clone(), object.maker.into(), Command::SelectObject(Some(id)))
                });
            }
        }
        for binding in BINDINGS
            .iter()
            .filter(|binding| binding.group != Group::Presenting && binding.command != Command::ToggleSearch)
        {
            offer(rank(&words, binding.label, |_| false), "command", &|| {
                (binding.label.into(), binding.key_text(context), binding.command.clone())
            });
        }
        self.found = all.into_iter().map(|(_, found)| found).collect();
        self.unlisted = count - self.found.len();
        self.lit = 0;
    }
}

pub fn show(context: &egui::Context, search: &mut Search, document: &Document, commands: &mut Vec<Command>) {
    let id = egui::Id::unique("search");
    let area = Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, 56.0));
    let frame = egui::Frame::window(&context.global_style()).inner_margin(8);
    let modal = Modal::new(id).area(area).frame(frame).backdrop_color(egui::Color32::TRANSPARENT).show(context, |ui| {
        ui.set_width((context.content_rect().width() - 48.0).clamp(120.0, 520.0));
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let [up, down, enter] = [Key::ArrowUp, Key::ArrowDown, Key::Enter].map(pressed);
        let field = TextEdit::singleline(&mut search.query).hint_text("A clip, an object, a mark, a command or a time");
        ui.add(field.margin(vec2(8.0, 6.0)).desired_width(f32::INFINITY)).accessible_name("Search for").request_focus();
        let asked = Some((search.query.clone(), document.version));
        if search.asked != asked {
            search.asked = asked;
            search.find(context, document.scene.as_ref());
        }
        search.lit =
            (search.lit + usize::from(down)).saturating_sub(up.into()).min(search.found.len().saturating_sub(1));
        ui.spacing_mut().item_spacing.y = 0.0;
        let mut chosen = search.found.get(search.lit).filter(|_| enter);
        for (index, found) in search.found.iter().enumerate() {
            let row = widgets::list_row(ui, ROW, index == search.lit, &format!("{}: {}", found.kind, found.title));
            let inside = row.rect.shrink2(vec2(8.0, 0.0));
            let painter = ui.painter();
            painter.text(inside.left_center(), Align2::LEFT_CENTER, found.kind, theme::SMALL, theme::MUTED);
            let detail = painter.text(
                inside.right_center(),
                Align2::RIGHT_CENTER,
                &found.detail,
                theme::SMALL_MONO,
                theme::MUTED,
            );
            let color = if index == search.lit { theme::ACCENT } else { theme::TEXT };
            widgets::fit_text(
                painter,
                inside.with_min_x(inside.left() + 64.0).with_max_x(detail.left() - 8.0),
                &found.title,
                theme::BODY,
                color,
            );
            chosen = chosen.or(row.clicked().then_some(found));
        }
        ui.add_space(4.0);
        match search.unlisted {
            0 if search.found.is_empty() => _ = ui.weak("Nothing has those words."),
            0 => {}
            more => _ = ui.label(egui::RichText::new(format!("and {more} more")).font(theme::SMALL).weak()),
        }
        chosen.map(|found| found.command.clone())
    });
    if modal.should_close() || modal.inner.is_some() {
        commands.push(Command::ToggleSearch);
        let selects = matches!(modal.inner, Some(Command::SelectClip(_) | Command::SelectObject(_)));
        commands.extend(selects.then(|| Command::FocusPart(Vec::new())));
        commands.extend(modal.inner);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_rank_first_and_times_are_read_as_clocks_show_them() {
        let of = |title| rank(&["card", "12"], title, |_| false);
        assert_eq!(
            ["pop Card 12", "pop card 120", "pop card 312", "pop card 13"].map(of),
            [Some(0), Some(2), Some(3), None]
        );
        assert_eq!(
            ["2.5", "90f", "1:02.5", "title", ""].map(|text| typed_time(text, 60.0)),
            [Some(2.5), Some(1.5), Some(62.5), None, None]
        );
    }
}
