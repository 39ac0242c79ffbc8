//! Films: the bars of their parts, tuning those, playing one alone, and the words that are said.

use super::*;
use crate::timing::Layer;

const FILM: &str = "scene{ fps = 10 }\nfilm{ 'one.luau', 'two.luau' }\n";
const ONE: &str = "print('one')\nplay(appear{ circle{}, name = 'first', duration = 2 })\n";
const TWO: &str = "print('two')
local sq = square{ name = 'sq', fill = 'red', at = {-4, 0} }
add(sq)
wait(1)
play(shift{ sq, name = 'cross', by = {8, 0}, duration = 2, ease = 'linear' })
wait(1)
";

fn film(top: &str) -> Rig {
    let voice = "1\n00:00:03,730 --> 00:00:05,000\nNow\n";
    let files = [("scene.luau", top), ("one.luau", ONE), ("two.luau", TWO), ("voice.srt", voice)];
    Rig::launch(
        &files.map(|(name, text)| (name, text.as_bytes())),
        Launch { at: Some("0".into()), ..Launch::default() },
    )
}

impl Rig {
    fn text_of(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn edit_part(&mut self, name: &str, text: &str) {
        self.save(name, text);
        self.harness.state_mut().reload_after_save();
        self.settle();
    }
}

#[test]
fn a_parts_bars_lie_under_its_own_and_a_drag_goes_into_its_file() {
    let mut rig = film(FILM);
    let (part, bar, second) = (rig.rect("Bar two"), rig.rect("Bar cross"), rig.second());
    assert!(bar.top() > part.bottom() && (bar.left() - part.left() - second.x).abs() < 1.0);
    rig.click("Bar cross");
    assert_eq!(rig.time(), 4.0);
    rig.enter("duration", "1.5");
    assert!(rig.text_of("two.luau").contains("duration = 1.5"));
    rig.drag_and_drop(rig.rect("Bar cross").center(), -rig.second() / 2.0);
    assert_eq!(
        rig.text_of("two.luau"),
        TWO.replace("duration = 2", "duration = 1.5").replacen("wait(1)", "wait(0.5)", 1)
    );
    assert_eq!((rig.source().as_str(), rig.scene().timeline.duration()), (FILM, 5.0));
    (0..2).for_each(|_| rig.command(Command::Undo));
    assert_eq!(rig.text_of("two.luau"), TWO);

    rig.click("Fold two");
    assert!(!rig.shows("Bar cross") && rig.shows("Bar first"));
}

#[test]
fn an_object_of_a_part_is_picked_and_dragged_where_the_film_shows_it() {
    let mut rig = film(FILM);
    rig.command(Command::Seek(2.5));
    rig.click_at(rig.on_picture(-4.0, 0.0));
    assert_eq!(rig.session().scene().unwrap().name_of(rig.session().selection.object().unwrap()), "sq");
    rig.drag_and_drop(rig.on_picture(-4.0, 0.0), rig.on_picture(0.0, 2.0) - rig.on_picture(0.0, 0.0));
    assert_eq!(rig.text_of("two.luau"), TWO.replace("{-4, 0}", "{-4, 2}"));
}

#[test]
fn a_part_plays_alone_across_saves_and_the_playhead_keeps_its_picture() {
    let mut rig = film(FILM);
    rig.command(Command::Seek(3.5));
    rig.key(Key::P);
    assert_eq!((rig.time(), rig.session().transport.duration()), (1.5, 4.0));
    rig.edit_part("two.luau", &format!("{TWO}wait(1)"));
    rig.edit("nonsense(");
    assert_eq!((rig.time(), rig.session().transport.duration()), (1.5, 5.0));
    rig.edit(&format!("{FILM}wait(1)"));
    rig.press(Modifiers::SHIFT, Key::P);
    assert_eq!((rig.time(), rig.session().transport.duration()), (3.5, 8.0));
    rig.key(Key::P);
    rig.edit("film{ 'one.luau' }");
    assert_eq!((rig.session().document.alone(), rig.session().transport.duration()), (&[][..], 2.0));
}

#[test]
fn a_save_runs_one_part_and_a_broken_one_keeps_its_picture() {
    let mut rig = film(FILM);
    assert_eq!(rig.session().document.printed, ["one", "two"]);
    let picture = rig.scene().timeline.frame(3.5);
    rig.edit_part("two.luau", "print('two') oops()");
    assert_eq!(rig.session().document.error().unwrap().place.as_ref().unwrap().file, rig.path("two.luau"));
    rig.edit_part("one.luau", &format!("{ONE}wait(1)"));
    assert!(!rig.session().document.printed.contains(&"two".into()) && rig.session().document.error().is_some());
    assert_eq!(rig.scene().timeline.frame(4.5), picture);

    rig.edit_part("two.luau", TWO);
    rig.click("Bar first");
    let key = rig.session().scene().unwrap().timeline.clips()[0].key;
    rig.command(Command::ToggleClipMute(key, Layer::Easing));
    assert!(rig.session().is_muted() && !rig.session().document.printed.contains(&"two".into()));
    assert!(rig.session().scene().unwrap().timeline.clips()[0].mute.contains(Layer::Easing));
}

#[test]
fn a_drag_in_a_part_snaps_to_the_words_of_the_film() {
    let mut rig = film(&FILM.replace("film", "transcript{ 'voice.srt' } film"));
    rig.drag_and_drop(rig.rect("Bar cross").center(), rig.second() * 0.72);
    assert_eq!(rig.text_of("two.luau"), TWO.replacen("wait(1)", "wait(1.73)", 1));
}

#[test]
fn a_paused_picture_is_blurred_only_while_something_moves() {
    let mut rig = Rig::new(&format!("{}wait(1)", PLAIN.replace("fps = 10", "fps = 10, motion_blur = 0.5")));
    let mut moments = |time: f64| {
        rig.command(Command::Seek(time));
        let Studio { picture, session, .. } = rig.harness.state_mut();
        assert_eq!(picture.next_request(session).unwrap().moments_left, None);
        std::thread::sleep(picture.due().unwrap().saturating_duration_since(std::time::Instant::now()));
        let left: Vec<_> = std::iter::from_fn(|| picture.next_request(session)?.moments_left).collect();
        assert_eq!(picture.due(), None);
        left
    };
    let moving = moments(1.0);
    assert!(moving.len() > 4 && moving.last() == Some(&0));
    assert!(moments(4.5).is_empty());
}
