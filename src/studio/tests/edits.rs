//! An edit belongs to the clip that it was begun on, and nothing that was typed or previewed is lost in silence.

use egui::vec2;

use super::*;
use crate::scene::Clip;
use crate::studio::command::Command;
use crate::timing::Mute;

const HERO: &str = "local hero = square{ name = 'hero', fill = 'red' }\nplay(rotate{ hero, by = 2 })\n";
const ABOVE: &str = "play(rotate{ hero, by = 1 })\nplay(";

impl Rig {
    fn clips(&self) -> &[Clip] {
        self.scene().timeline.clips()
    }

    fn select(&mut self, name: &str) {
        self.click_at(self.bar(name).center());
    }

    fn is_closing(&mut self) -> bool {
        self.harness.step();
        self.harness.output().viewport_output[&egui::ViewportId::ROOT].commands.contains(&egui::ViewportCommand::Close)
    }
}

#[test]
fn typed_text_goes_to_its_own_clip_however_the_field_is_left() {
    let scene = "local a, b = square{}, dot{}
play(shift{ {a, b}, name = 'first', by = {1, 0}, interval = 0.5 })
play(shift{ {a, b}, name = 'other', by = {1, 0}, interval = 0.5 })";
    let ways_out: [fn(&mut Rig); 5] = [
        |rig| rig.select("other"),
        |rig| rig.click("Animations"),
        |rig| rig.click_at(rig.rect("Picture").left_top() + vec2(30.0, 30.0)),
        |rig| rig.click("Export…"),
        |rig| rig.key(Key::Tab),
    ];
    for leave in ways_out {
        for (field, text, written) in [
            ("duration", "1.25", "interval = 0.5, duration = 1.25"),
            ("slot end", "0.75", "interval = 0.5, slot = {0, 0.75}"),
            ("interval", "0.25", "interval = 0.25"),
            ("Curve", "back_out", "interval = 0.5, ease = 'back_out'"),
        ] {
            let mut rig = Rig::new(scene);
            rig.select("first");
            rig.fill(field, text);
            leave(&mut rig);
            assert_eq!(rig.source(), scene.replacen("interval = 0.5", written, 1));
        }
    }
}

#[test]
fn text_that_is_refused_says_so_though_its_field_is_gone() {
    let mut rig = Rig::new(PLAIN);
    rig.select("cross");
    rig.fill("Curve", "bouncy");
    rig.select("turn");
    assert!(rig.shows("Curve cannot be `bouncy`") && !rig.shows("Saved"));
    assert_eq!(rig.source(), PLAIN);
}

#[test]
fn a_drag_does_not_pass_to_a_clip_that_is_selected_meanwhile() {
    for control in ["duration", "First handle", "jump slider"] {
        let scene = PLAIN.replace("rotate{ sq, name = \"turn\", by = 1", "shift{ sq, name = \"turn\", by = {0, 1}");
        let mut rig = Rig::sized(&scene, [1280.0, 1200.0]);
        rig.select("cross");
        let there = rig.drag(PointerButton::Primary, rig.rect(control).center(), vec2(20.0, 0.0));
        rig.key(Key::Period);
        rig.harness.hover_at(there + vec2(20.0, 0.0));
        rig.button(PointerButton::Primary, there + vec2(20.0, 0.0), false);
        let changed: Vec<bool> = rig.source().lines().zip(scene.lines()).map(|(new, old)| new != old).collect();
        assert_eq!(changed, [false, false, true, false, false], "{control}");
    }
}

#[test]
fn the_selection_its_mute_and_its_loop_stay_with_a_clip_when_its_like_is_written_above() {
    let mut rig = Rig::sized(HERO, [1280.0, 1200.0]);
    rig.key(Key::Period);
    rig.click("easing for this clip");
    rig.key(Key::X);
    let theirs = HERO.replace("play(", ABOVE);
    rig.edit(&theirs);
    assert_eq!(rig.session().selection.clip(), Some(1));
    assert_eq!(rig.clips().iter().map(|clip| clip.mute != Mute::NONE).collect::<Vec<_>>(), [false, true]);
    assert_eq!(rig.session().transport.loop_range(), Some([1.0, 2.0]));
    rig.click("Preset linear");
    assert_eq!(rig.source(), theirs.replace("by = 2", "by = 2, ease = 'linear'"));
}

#[test]
fn a_clip_that_a_helper_makes_is_known_by_the_helpers_caller() {
    let scene = "local hero = square{}\nlocal function turn(by) play(rotate{ hero, by = by }) end\nturn(2)\n";
    let mut rig = Rig::new(scene);
    rig.key(Key::Period);
    rig.edit(&scene.replace("turn(2)", "turn(1)\nturn(2)"));
    assert_eq!(rig.session().selection.clip(), Some(1));
}

#[test]
fn a_clip_that_could_be_either_of_two_is_deselected() {
    let mut rig = Rig::new(HERO);
    rig.key(Key::Period);
    rig.edit(&format!("{HERO}play(rotate{{ hero, by = 2 }})\n"));
    assert!(rig.session().selection.clip().is_none() && rig.shows("No clip is selected"));

    let scene = "for _, name in { 'a', 'b' } do play(rotate{ square{ name = name }, by = 1 }) end";
    let mut rig = Rig::new(scene);
    rig.key(Key::Period);
    rig.edit(&scene.replace("'a'", "'c', 'a'"));
    assert_eq!((rig.session().selection.clip(), rig.session().selection.object()), (None, None));
}

#[test]
fn a_selected_object_stays_selected_when_another_is_made_before_it() {
    let scene = "add(square{ fill = 'red', size = 3 })\nwait(1)";
    let mut rig = Rig::new(scene);
    rig.click_at(rig.rect("Picture").center());
    rig.edit(&format!("add(square{{ at = {{5, 0}} }})\n{scene}"));
    let site = rig.session().selection.site(rig.scene()).unwrap();
    assert_eq!(rig.scene().place(site).unwrap().line, 2);
}

#[test]
fn the_loop_follows_its_clip_until_it_is_set_by_hand() {
    let mut rig = Rig::new(&format!("{HERO}wait(5)"));
    rig.key(Key::Period);
    rig.key(Key::X);
    rig.click("Preset spring");
    let spring = rig.clips()[0].end;
    assert!(spring != 1.0 && rig.session().transport.loop_range() == Some([0.0, spring]));
    rig.enter("duration", "3");
    assert_eq!(rig.session().transport.loop_range(), Some([0.0, 3.0]));
    rig.harness.state_mut().apply(Command::SetLoopRange([1.0, 2.0]), &egui::Context::default());
    rig.enter("duration", "4");
    assert_eq!(rig.session().transport.loop_range(), Some([1.0, 2.0]));
}

#[test]
fn a_dragged_end_stays_under_the_pointer() {
    for scene in [
        "local a = square{} for i = 1, 3 do play(rotate{ a, name = if i == 3 then 'it' else nil, by = 1 }) end wait(4)",
        "play(sequence{ pause(1), rotate{ square{}, name = 'it', by = 1 }, pause(2), duration = 8 })",
        "for i = 1, 3 do start(rotate{ square{}, name = if i == 3 then 'it' else nil, by = 1 }, { at = i }) end wait(7)",
    ] {
        let mut rig = Rig::new(scene);
        let grip = rig.rect("End of it");
        let there = rig.drag(PointerButton::Primary, grip.center(), vec2(150.0, 0.0));
        (0..4).for_each(|_| rig.settle());
        assert!(rig.rect("End of it").center().distance(there) < 8.0, "{:?} in {scene}", rig.rect("End of it"));
    }
}

#[test]
fn an_unsaved_preview_shows_on_its_own_clip_and_is_mentioned_by_export_and_quit() {
    let mut rig = Rig::new(&PLAIN.replacen("duration = 2", "duration = math.sqrt(4)", 1));
    rig.select("cross");
    rig.enter("duration", "3");
    assert!(rig.shows("Unsaved at scene.luau:3"));
    rig.select("turn");
    assert!(!rig.shows("Unsaved"));
    rig.click("1 unsaved preview");
    assert!(rig.shows("Unsaved at scene.luau:3"));

    rig.click("Export…");
    assert!(rig.shows("The export includes 1 unsaved preview"));
    rig.key(Key::Escape);
    rig.harness.key_press_modifiers(Modifiers::COMMAND, Key::Q);
    assert!(!rig.is_closing());
    rig.settle();
    rig.click("Keep working");
    assert_eq!(rig.clips()[0].duration, 3.0);

    rig.save("other.luau", "wait(7)");
    let other = rig.path("other.luau");
    rig.harness.state_mut().apply(Command::Open(other), &egui::Context::default());
    rig.settle();
    assert!(rig.shows("duration = 3"));
    rig.click("Discard and open");
    assert_eq!(rig.session().transport.duration(), 7.0);
    rig.harness.input_mut().events.push(Event::Key {
        key: Key::Q,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::COMMAND,
    });
    assert!(rig.is_closing());
}

#[test]
fn an_edit_that_a_stale_editor_overwrites_is_offered_again() {
    let mut rig = Rig::new(PLAIN);
    rig.select("turn");
    rig.enter("duration", "3");
    rig.enter("duration", "4");
    let stale = format!("-- Typed in a buffer that was never reloaded.\n{PLAIN}");
    rig.edit(&stale);
    assert!(rig.shows("Your editor saved older text over `duration = 4` at scene.luau:6"));
    rig.click("Apply again");
    let mended = stale.replace("by = 1, duration = 2", "by = 1, duration = 4");
    assert!(rig.source() == mended && !rig.shows("older text"));

    rig.edit(&stale);
    rig.click("Keep the editor's");
    assert!(rig.source() == stale && !rig.shows("older text"));

    // An editor that has had the studio's value puts the old one back on purpose.
    rig.enter("duration", "4");
    rig.edit(&format!("{mended}\n"));
    rig.edit(&stale);
    assert!(!rig.shows("older text"));
}

#[test]
fn what_now_applies_is_not_offered_for_tuning() {
    let mut rig = Rig::new(
        "local a = square{ fill = 'red', size = 3 } now(shift{ a, name = 'placed', by = {0.1, 0} }) add(a) wait(1)",
    );
    rig.key(Key::Period);
    rig.click_at(rig.rect("Picture").center());
    assert!(rig.session().selection.object().is_some());
    assert!(rig.session().selection.clip().is_none() && !rig.shows("placed"));
}
