use super::*;

const SHIFT: &str = "shift{ sq, by = {4, 0}, duration = 2 }";

fn samples(timeline: &Timeline) -> Vec<serde_json::Value> {
    (0..=12).map(|step| timeline.report(timeline.duration() * f64::from(step) / 12.0)).collect()
}

/// A call in one of the many ways that it can be written.
fn random_call(random: &mut fastrand::Rng, target: &str) -> String {
    let quote = random.choice(['"', '\'']).unwrap();
    let equals = random.choice([" = ", "=", " --[[ = ]] = "]).unwrap();
    let optional = [
        format!("ease{equals}{quote}ease-in{quote}"),
        format!("[{quote}duration{quote}]{equals}1.50"),
        format!("slot{equals}{{ .1; 9e-1 }}"),
        format!("effects{equals}{{ turns{equals}-1 }}"),
        format!("times{equals}2"),
    ];
    let mut entries: Vec<_> = optional.into_iter().filter(|_| random.bool()).collect();
    entries.extend([target.into(), format!("by{equals}{{ #{quote}é, }}{quote}, 1 }}")]);
    random.shuffle(&mut entries);
    let gap = random.choice([" ", "", "\n\t", " -- ease = 'né', }\n  ", " --[=[ ]] 🎬 }, ]=] "]).unwrap();
    let separator = random.choice([",", ";"]).unwrap();
    let trailing = random.choice(["", separator]).unwrap();
    let table = format!("{{{gap}{}{trailing}{gap}}}", entries.join(&format!("{separator}{gap}")));
    match random.u8(..3) {
        0 => format!("shift{table}"),
        1 => format!("shift({table})"),
        _ => format!("shift{table}:with{{}}"),
    }
}

#[test]
fn the_saved_files_sample_as_the_preview_did_and_undo_restores_every_byte() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..16 {
        let [first, second, third] = ["a", "b", "it"].map(|target| random_call(&mut random, target));
        let scene = format!(
            "-- shift{{ 日本語 }}\nlocal a, b = square{{ name = 'ä' }}, dot{{ name = 'b' }} play({first}, {second})\nplay(require('./lib')(a))"
        );
        let bom = random.choice(["", "\u{feff}"]).unwrap();
        let line_end = random.choice(["\n", "\r\n"]).unwrap();
        let texts = [scene, format!("return function(it) return {third} end\n")];
        let texts = texts.map(|text| format!("{bom}{}", text.replace('\n', line_end)));
        let mut user = User::with_files(&[("scene.luau", &texts[0]), ("lib.luau", &texts[1])]);
        let read = |user: &mut User| {
            ["scene.luau", "lib.luau"].map(|name| fs::read_to_string(user.desk().folder.path().join(name)).unwrap())
        };

        for _ in 0..3 {
            let clips = user.desk().scene.timeline.clips();
            let shifts: Vec<_> = (0..clips.len()).filter(|&index| !clips[index].is_container).collect();
            let selected = random.choice(shifts);
            user.act(|desk| desk.selected = selected);
            let before = samples(&user.desk().scene.timeline);
            let control = random.choice(["First handle", "duration", "slot start", "times", "jump slider"]).unwrap();
            let end = user.pull(control, [random.i8(16..30).into(), -2.0]);
            let previewed = samples(&user.desk().scene.timeline);
            assert_ne!(previewed, before, "{control} in {texts:?}");
            user.release(end);
            assert!(user.desk().tuner.overrides().is_empty(), "{control} in {texts:?}");
            assert_eq!(samples(&load(user.desk().path(), HashMap::new(), Vec::new()).timeline), previewed);
        }
        for (saved, original) in read(&mut user).iter().zip(&texts) {
            for kept in ["\u{feff}", "--[=[ ]] 🎬 }, ]=]", "日本語"] {
                assert_eq!(saved.matches(kept).count(), original.matches(kept).count());
            }
            assert_eq!(saved.matches('\r').count(), if line_end == "\n" { 0 } else { saved.matches('\n').count() });
        }
        (0..3).for_each(|_| user.desk().tuner.undo());
        assert_eq!(read(&mut user), texts);
    }
}

#[test]
fn every_kind_of_clip_is_shown_and_takes_an_easing_and_a_duration() {
    let scene = "local a, b, word = square{}, dot{}, text{ 'ab' }
        start(forever(rotate{ b, by = 1, ease = function(t) return t * t end }))
        local first = play(move{ a, to = {0, 2}, effects = { jump = function() return 1 end } }:with{ name = 'copy' })
        play(rewind(first), pause(0), appear{ word })
        play(sequence{ together{}, flick{ a, velocity = {1, 0} }, reverse = true })
        play(keys{ word, text = { {0, 'a'}, {1, 'b'} } }, keys{ a, fill = { {1, 'red'} } }, keys{ b, x = track{ values = {1, 2} } })
        play(rewind(play(scale{ b, by = 2 }), { duration = 2 }))";
    let mut user = User::with_files(&[("scene.luau", scene)]);
    for index in 0..user.desk().scene.timeline.clips().len() {
        user.act(|desk| desk.selected = Some(index));
        user.click("Ease");
        user.enter("Curve", &format!("steps({})", index + 2));
        user.enter("duration", "0.75");
        let label = user.clip().label.clone();
        assert_eq!((user.ease(), user.clip().duration), (format!("steps({})", index + 2), 0.75), "{label}");
        assert_eq!(user.messages(), "");
    }
}

#[test]
fn a_line_that_makes_many_clips_says_so_and_changes_them_all() {
    let mut user = User::with_files(&[("scene.luau", "for i = 1, 3 do\nplay(shift{ dot{}, by = {i, 0} }) end")]);
    assert!(user.sees("scene.luau:2 · this line makes 3 clips"));
    user.enter("duration", "2");
    assert_eq!(user.desk().scene.timeline.duration(), 6.0);
}

#[test]
fn a_computed_value_stays_an_unsaved_preview_with_its_text_to_copy() {
    for (animation, reason) in [
        ("shift{ sq, by = {4, 0}, duration = math.sqrt(4) }", "the script computes it"),
        ("shift(table.clone({ sq, by = {4, 0} }))", "no table"),
    ] {
        let mut user = User::playing(animation);
        user.enter("duration", "4");
        user.enter("duration", "3");
        assert_eq!((user.clip().duration, user.saved()), (3.0, animation.into()));
        assert!(user.sees(reason));
        user.click("Copy");
        assert_eq!(user.desk().copied, "duration = 3");
        user.act(|desk| desk.tuner.undo());
        assert_eq!(user.clip().duration, 4.0);
        user.click("Discard");
        assert!(user.desk().tuner.overrides().is_empty() && !user.sees("Unsaved"));
    }
}

#[test]
fn an_unsaved_preview_is_not_saved_with_another_edit_and_ends_when_an_editor_saves() {
    let mut user = User::playing("shift{ sq, by = {4, 0}, duration = math.sqrt(4) }");
    user.enter("duration", "3");
    user.enter("times", "2");
    assert_eq!(user.saved(), "shift{ sq, by = {4, 0}, duration = math.sqrt(4), times = 2 }");
    user.act(|desk| desk.tuner.files_changed());
    assert_eq!(user.clip().duration, 3.0);

    let typed = user.file().replace("math.sqrt(4)", "2 + 3");
    fs::write(user.desk().path(), typed).unwrap();
    user.act(|desk| desk.tuner.files_changed());
    assert_eq!(user.clip().duration, 5.0);
    assert!(user.messages().contains("duration = 3"));
}

#[test]
fn a_read_only_file_is_previewed() {
    let mut user = User::playing(SHIFT);
    let mut permissions = fs::metadata(user.desk().path()).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(user.desk().path(), permissions).unwrap();
    user.enter("Curve", "hold");
    assert_eq!((user.ease(), user.saved()), ("hold".into(), SHIFT.into()));
    assert!(user.sees("scene.luau is read-only") && user.sees("ease = \"hold\""));
}

#[test]
fn what_an_editor_saves_during_a_drag_is_kept() {
    for watcher_is_quick in [false, true] {
        let mut user = User::playing(SHIFT);
        let end = user.pull("duration", [30.0, 0.0]);
        let theirs = user.file().replace("{4, 0}", "{5, 0}");
        fs::write(user.desk().path(), &theirs).unwrap();
        if watcher_is_quick {
            user.act(|desk| desk.tuner.files_changed());
            user.hover(end + Vec2::new(10.0, 0.0));
        }
        user.release(end);
        assert_eq!((user.file(), user.clip().duration), (theirs, 2.0));
        assert!(user.messages().contains("saved by another program"));
    }
}

#[test]
fn undo_and_redo_survive_an_editors_save_elsewhere() {
    let mut user = User::playing(SHIFT);
    user.enter("duration", "3");
    user.enter("times", "2");
    let typed = |text: &str| {
        text.replace("play(", "play(shift{ dot{}, by = {0, 1}, duration = 3 })\nplay(").replace("4, 0", "5, 0")
    };
    fs::write(user.desk().path(), typed(&user.file())).unwrap();
    let edited = user.file();
    (0..2).for_each(|_| user.act(|desk| desk.tuner.undo()));
    assert_eq!(user.file(), typed(&format!("local sq = square{{ name = \"sq\" }}\nplay({SHIFT})\n")));

    fs::write(user.desk().path(), format!("-- more\n{}", user.file())).unwrap();
    (0..2).for_each(|_| user.act(|desk| desk.tuner.redo()));
    assert_eq!((user.file(), user.messages()), (format!("-- more\n{edited}"), String::new()));
}

#[test]
fn undo_passes_over_an_entry_that_an_editor_has_changed_and_goes_on_to_the_one_before() {
    let mut user = User::playing(SHIFT);
    user.enter("times", "2");
    user.enter("duration", "3");
    let theirs = user.file().replace("duration = 3", "duration = 35");
    fs::write(user.desk().path(), &theirs).unwrap();
    user.act(|desk| desk.tuner.undo());
    assert_eq!(user.file(), theirs);
    assert!(user.messages().contains("cannot undo `duration = 3`"));
    user.act(|desk| desk.tuner.undo());
    assert_eq!(user.saved(), "shift{ sq, by = {4, 0}, duration = 35 }");
}

#[test]
fn undo_follows_a_key_of_a_track_when_an_editor_puts_another_before_it() {
    let mut user = User::playing("keys{ sq, rotation = { {0, 0}, {1, 1}, {2, 3} } }");
    user.enter("key value x", "5");
    let theirs = user.file().replace("{0, 0}, ", "{0, 0}, {0.5, 5}, ");
    fs::write(user.desk().path(), &theirs).unwrap();
    user.act(|desk| desk.tuner.undo());
    assert_eq!(user.file(), theirs.replace("{1, 5}", "{1, 1}"));
}

#[test]
fn an_outdated_picture_edits_its_own_call_or_none() {
    for (inserted, is_certain) in [("shift{ sq, by = {0, 1} }", true), (SHIFT, false)] {
        let mut user = User::playing(SHIFT);
        user.desk().is_busy = true;
        let theirs = user.file().replace("play(", &format!("play({inserted}, "));
        fs::write(user.desk().path(), &theirs).unwrap();
        user.drag("duration", [30.0, 0.0]);
        let expected = if is_certain { theirs.replace("duration = 2", "duration = 2.3") } else { theirs };
        assert_eq!(user.file(), expected);
        assert_eq!(user.messages().matches("was not written").count(), usize::from(!is_certain));
    }
}

#[test]
fn an_unsaved_preview_outlasts_a_save_elsewhere_but_not_one_of_what_it_is_computed_from() {
    let scene = "local BEAT = 1\nplay(shift{ square{}, by = {4, 0}, duration = math.abs(BEAT * 2) })\n";
    let mut user = User::with_files(&[("scene.luau", scene)]);
    user.enter("duration", "3");
    let save = |user: &mut User, old: &str, new: &str| {
        fs::write(user.desk().path(), user.file().replace(old, new)).unwrap();
        user.act(|desk| desk.tuner.files_changed());
        user.desk().scene.timeline.clips().iter().map(|clip| clip.duration).collect::<Vec<_>>()
    };
    assert_eq!(save(&mut user, "play(", "play(shift{ dot{}, by = {1, 0}, duration = BEAT })\nplay("), [1.0, 3.0]);
    assert_eq!(save(&mut user, "BEAT = 1", "BEAT = 2"), [2.0, 4.0]);
    assert!(user.messages().contains("duration = 3"));
}

#[test]
fn an_edit_says_which_other_lines_it_reaches() {
    let scene = "local step = shift{ square{}, by = {1, 0} }\nplay(step)\nplay(step:with{ reverse = true })
        local wave = track{ {0, 0}, {1, 1} }\nplay(keys{ dot{}, x = wave })\nplay(keys{ dot{}, y = wave })";
    let mut user = User::with_files(&[("scene.luau", scene)]);
    assert!(user.sees("Edits also reach :with at scene.luau:3"));
    user.act(|desk| desk.selected = Some(1));
    assert!(!user.sees("also reach"));
    user.act(|desk| desk.selected = Some(2));
    assert!(user.sees("Edits of its keys also reach scene.luau:6"));
}
