//! The short cuts that large scenes take give what the long way would.

use std::cell::RefCell;
use std::rc::Rc;

use inbetween::diagnostic::Severity;
use inbetween::script::{EarlyFrame, LoadOptions, load};

use crate::common::Folder;
use crate::scenes::{assert_near, reported, sampled, timeline};

#[test]
fn a_large_groups_edges_follow_every_change() {
    timeline(
        "local leader, inner, members = dot{}, square{ size = 0.2 }, {}
         for i = 1, 40 do members[i] = square{ size = 0.1, at = {i / 40, 0} } end
         members[41], members[42] = group{ inner, dot{} }, line{ from = {0, 0}, to = leader }
         follow{ members[7], to = leader }
         local g = group{ members }
         local outer = group{ g }
         for step = 1, 400 do
           local choice, far = math.random(9), math.random() * 20 - 10
           if choice == 1 then leader.x = far
           elseif choice == 2 then inner.x = far
           elseif choice == 3 then outer.rotation = far
           elseif choice == 4 then g.x = far
           elseif choice == 5 then start(shift{ members[20], by = {far, 0} }) wait(0.1)
           elseif choice == 6 then table.insert(members, square{ at = {far, 0} }) g:add(members[#members])
           elseif choice == 7 then members[41]:add(dot{ at = {far, 1} })
           else members[math.random(8, 19)].x = far end
           local left, right = g.left, g.right
           local least, most = math.huge, -math.huge
           for _, member in members do least, most = math.min(least, member.left), math.max(most, member.right) end
           assert(math.abs(left - least) + math.abs(right - most) < 1e-9, `after {choice}: {left} {right}, not {least} {most}`)
         end",
    );
}

#[test]
fn the_way_along_an_outline_follows_every_change() {
    timeline(
        "local leader, plain = dot{ at = {1, 1} }, path{ points = { {0, 0}, {1, 2}, {3, 0} } }
         local tied, inner = line{ from = {0, 0}, to = leader }, group{ plain }
         local other = circle{}
         for step = 1, 300 do
           local subject, far = if step % 3 == 0 then tied else plain, math.random() * 4 + 1
           local _ = subject.length
           local choice = math.random(7)
           if choice == 1 then leader.x = far
           elseif choice == 2 then plain.points = { {0, 0}, {far, 2}, {3, 0} }
           elseif choice == 3 then inner.rotation = far
           elseif choice == 4 then plain.scale = far
           elseif choice == 5 then start(shift{ plain, by = {far, 0} }) wait(0.1)
           elseif choice == 6 and step < 100 then inner = group{ inner, at = {far, 0} }
           else now(shift{ inner, by = {0, 1} }) end
           local at, length = subject:along(0.4), subject.length
           -- Measuring another makes the next reading a fresh one.
           other:along(0)
           assert(at == subject:along(0.4) and length == subject.length, `after {choice}`)
         end",
    );
}

#[test]
fn dim_others_dims_each_other_part_once_and_combines() {
    let scene = timeline(
        "local word, plate, far = text{ 'abcd', name = 'word' }, square{ name = 'plate', opacity = 0.5 }, dot{ name = 'far' }
         add(group{ word, plate, name = 'card' }, far)
         local pair, other = word:part('ab'), word:part('cd')
         play(highlight{ pair, style = 'dim_others', ease = 'linear' }, highlight{ word[1], word[3], style = 'dim_others', ease = 'linear' })
         local stopped = start(highlight{ other, style = 'dim_others', ease = 'linear' })
         wait(0.5) stopped:stop() wait(1)",
    );
    let glyphs = |time| {
        (0..4)
            .map(|index| sampled(&scene, time, &format!("word.parts.{index}.opacity")).as_f64().unwrap() * 100.0)
            .map(f64::round)
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [glyphs(0.5), glyphs(1.0), glyphs(2.4)],
        [[100.0, 20.0, 20.0, 4.0], [100.0; 4], [20.0, 20.0, 100.0, 100.0]]
    );
    for (name, opacity) in [("plate", 0.02), ("far", 0.04), ("word", 1.0), ("card", 1.0)] {
        assert_near(&scene, 0.5, &format!("{name}.opacity"), &[opacity]);
    }
}

#[test]
fn an_early_frame_is_the_one_that_the_finished_scene_has() {
    let folder = Folder::with_scene(
        "local s = square{} start(shift{ s, by = {4, 0}, duration = 5 })
         skip(function() wait(1) end) add(trace{ s }) wait(1)
         play(morph{ text{ 'a' }, to = text{ 'b' } }) print('late') remove(s) wait(1)",
    );
    for time in [0.0, 0.5, 1.5] {
        let early = Rc::new(RefCell::new(None));
        let (taken, seen) = (early.clone(), early.clone());
        let options = LoadOptions {
            early_frame: Some(EarlyFrame(time, Box::new(move |frame| *taken.borrow_mut() = Some(frame)))),
            on_print: Some(Box::new(move |_| assert!(seen.borrow().is_some()))),
            ..LoadOptions::default()
        };
        let finished = load(&folder.path("scene.luau"), options).timeline.unwrap();
        assert_eq!(early.take(), Some(finished.frame(time)), "at {time}");
    }
}

#[test]
fn many_outlines_combine_as_they_would_in_turn() {
    timeline(
        "for _, combine in { union, intersection, difference, exclusion } do
           local all = { circle{ radius = 3 } }
           for i = 1, 8 do table.insert(all, square{ size = if combine == intersection then 5 else 1.5, at = {math.cos(i * 2.3), math.sin(i * 1.7)}, rotation = i }) end
           local in_turn = all[1]
           for i = 2, #all do in_turn = combine{ in_turn, all[i] } end
           local at_once = combine{ all }
           assert(math.abs(at_once.length - in_turn.length) < 1e-3 and math.abs(at_once.left - in_turn.left) < 1e-6)
         end",
    );
}

#[test]
fn a_character_that_no_font_has_is_told_of_when_it_is_typed_after_others() {
    let typed = "local t = text{ '' }\nt.text = string.rep('é', 200)\nt.text ..= '\u{10FFFD}'";
    assert_eq!(reported(typed, Severity::Warning, "U+10FFFD").place.unwrap().line, 3);
}
