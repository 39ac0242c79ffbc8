//! Every gesture at random, on a scene that is written with constants, helpers and loops.

use super::*;

const SCENE: &str = "-- Grüße
local lib = require('./lib')
local BEAT, SNAP = 0.5, 'back_out'
local THEME = { ink = '#ffcc00', home = {-3, 1} }
local a = square{ name = 'a', size = 2, fill = THEME.ink, at = THEME.home }
local b = lib.badge('b', {3, -1})
audio{ 'a.wav' }
wait(BEAT)
play(lib.pop(a, BEAT * 2), appear{ b, ease = SNAP })
mark('in') -- keep me
wait(0.75)
start(rotate{ b, by = 30 * DEG, duration = 2 })
play(sequence{
    shift{ a, by = {2, -1}, slot = {0.1, 0.8}, ease = SNAP },
    pause(0.25),
    lib.pop(b, 0.6),
})
wait_until(6)
for i = 1, 2 do
    play(move{ b, to = {i, 2}, duration = BEAT + 0.25 })
    wait(0.5)
end
play(keys{ a, rotation = { {0, 0}, {0.6, 1}, {1.5, 0.5} } })
";

const LIB: &str = "local lib = {}
function lib.badge(name, at) return circle{ name = name, at = at, radius = 1, fill = 'red' } end
function lib.pop(it, seconds) return scale{ it, by = 1.25, duration = seconds } end
return lib
";

const GRIPS: [&str; 10] =
    ["Bar ", "Bar ", "End of ", "Slot's ", "Key at ", "Length of ", "Mark ", "Sound at ", "Corner ", "Turn"];

#[test]
fn the_saved_files_sample_as_the_preview_did_and_undo_restores_every_byte() {
    let seeds = std::env::var("INBETWEEN_SEEDS").map_or(6, |count| count.parse().unwrap());
    let mut writes = 0;
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut random = fastrand::Rng::with_seed(seed);
        let texts = [SCENE, LIB].map(|text| text.replace('\n', if seed % 2 == 0 { "\n" } else { "\r\n" }));
        let files = [("scene.luau", texts[0].as_bytes()), ("lib.luau", texts[1].as_bytes()), ("a.wav", &steady_wav())];
        let mut rig = Rig::launch(&files, Launch { at: Some("2".into()), ..Launch::default() });
        let read = |rig: &Rig| ["scene.luau", "lib.luau"].map(|name| std::fs::read_to_string(rig.path(name)).unwrap());
        let mut versions = vec![read(&rig)];
        for _ in 0..14 {
            rig.command(Command::Seek(random.f64() * rig.scene().timeline.duration()));
            let object = crate::scene::ObjectId(random.u32(1..=2));
            rig.command(Command::SelectObject(Some(object)));
            let at = rig.scene().timeline.position(object, rig.time());
            let grips = random.choice(GRIPS).filter(|_| random.u8(..6) > 0).map(|label| {
                let is_grip = move |node: &egui_kittest::kittest::AccessKitNode<'_>| {
                    node.label().is_some_and(|own| own.starts_with(label))
                };
                rig.harness.query_all_by(is_grip).map(|node| node.rect().center()).collect()
            });
            let Some(from) = random.choice(grips.unwrap_or(vec![rig.on_picture(at.x, at.y)])) else { continue };
            rig.hold(
                random
                    .choice([Modifiers::NONE, Modifiers::NONE, Modifiers::SHIFT, Modifiers::ALT, Modifiers::COMMAND])
                    .unwrap(),
            );
            rig.drag_and_drop(from, Vec2::new(random.i8(-50..60).into(), random.i8(14..30).into()));
            rig.hold(Modifiers::NONE);
            versions.push(read(&rig));
            versions.dedup();
            assert!(
                rig.source().contains("-- keep me") && rig.session().tuner.unsaved().is_empty(),
                "{}",
                rig.source()
            );
        }
        writes += versions.len() - 1;
        for version in versions.iter().rev().skip(1) {
            rig.command(Command::Undo);
            assert_eq!(&read(&rig), version);
        }
        for version in &versions[1..] {
            rig.command(Command::Redo);
            assert_eq!(&read(&rig), version);
        }
    }
    assert!(writes > 7 * seeds as usize, "only {writes} writes were tried");
}
