//! Files and habits that people bring from other tools.

use std::f32::consts::TAU;

use inbetween::assets::Asset;
use inbetween::sound::{self, Cue, RATE, Sound};

use crate::common::{Folder, Ran};

fn ffmpeg(folder: &Folder, arguments: &str) {
    Ran::of(&mut folder.program("ffmpeg", &format!("-v error -y {arguments}").split(' ').collect::<Vec<_>>())).ok();
}

/// A second that is silent for its first half. `channels` is as ffmpeg's `aevalsrc` has them, with `T` for the tone.
fn tone(folder: &Folder, channels: &str, rate: u32, encoding: &str, file: &str) {
    let source = channels.replace('T', "0.5*sin(2*PI*500*t)*gte(t\\,0.5)");
    ffmpeg(folder, &format!("-f lavfi -i aevalsrc={source}:s={rate}:d=1 {encoding} {file}"));
}

fn heard(folder: &Folder, file: &str) -> (Vec<[f32; 2]>, Option<String>) {
    let sound = Sound::load(&Asset::open(&folder.path(file)).unwrap()).unwrap_or_else(|error| panic!("{error}"));
    let warning = sound.warning().map(|warning| warning.message);
    let mut frames = vec![[0.0; 2]; RATE as usize];
    sound::mix(&[Cue::new(&sound, 0.0)], 0.0, frames.as_flattened_mut()).unwrap();
    (frames, warning)
}

const ENCODINGS: [(u32, &str, &str); 14] = [
    (44_100, "-c:a aac -movflags +faststart", "a.m4a"),
    (16_000, "-c:a aac -movflags +faststart", "b.m4a"),
    (48_000, "-c:a alac -movflags +faststart", "c.m4a"),
    (22_050, "-c:a pcm_s24be", "a.aiff"),
    (96_000, "-c:a pcm_f32le", "a.wav"),
    (44_100, "-c:a adpcm_ms", "b.wav"),
    (44_100, "-rf64 always", "c.wav"),
    (44_100, "-c:a libmp3lame", "a.mp3"),
    (44_100, "-c:a flac", "a.flac"),
    (44_100, "-c:a libvorbis -page_duration 50000", "a.ogg"),
    (48_000, "-c:a libopus -page_duration 50000", "a.opus"),
    (48_000, "-c:a libopus", "a.webm"),
    (8000, "-c:a pcm_mulaw", "d.wav"),
    (44_100, "-c:a pcm_s16le", "a.caf"),
];

#[test]
fn every_sound_format_plays_on_time_and_is_reported_when_it_is_cut_short() {
    let folder = Folder::empty();
    let mut unreported = Vec::new();
    for (rate, encoding, file) in ENCODINGS {
        tone(&folder, "T", rate, encoding, file);
        let (frames, warning) = heard(&folder, file);
        let want = |index: usize| 0.5 * (TAU * 500.0 * index as f32 / RATE as f32).sin();
        let onset = frames.iter().position(|frame| frame[0].abs() > 0.2).unwrap();
        assert!(onset.abs_diff(24_006) < 24 && warning.is_none(), "{file}: at {onset}, {warning:?}");
        assert!((30_000..40_000).all(|index| (frames[index][1] - want(index)).abs() < 0.08), "{file}");

        let bytes = std::fs::read(folder.path(file)).unwrap();
        let cut = folder.write(&format!("cut-{file}"), &bytes[..bytes.len() * 9 / 10]);
        let loaded = Sound::load(&Asset::open(&cut).unwrap());
        let report = loaded.map_or_else(Some, |sound| sound.warning());
        unreported.extend(report.is_none_or(|report| !report.message.contains("cut short")).then_some(file));
    }
    assert_eq!(unreported, [""; 0]);
}

#[test]
fn a_wav_from_a_pipe_and_an_mp3_with_no_length_are_not_cut_short() {
    let folder = Folder::empty();
    tone(&folder, "T", 22_050, "-seekable 0", "a.wav");
    tone(&folder, "T", 44_100, "-q:a 4 -write_xing 0", "a.mp3");
    tone(&folder, "T", 44_100, "-c:a aac", "a.aac");
    assert_eq!(["a.wav", "a.mp3", "a.aac"].map(|file| heard(&folder, file).1), [None, None, None]);
}

#[test]
fn surround_channels_go_to_their_sides_and_never_clip() {
    let folder = Folder::empty();
    let peaks = |channels: &str, encoding: &str, file: &str| {
        tone(&folder, channels, 48_000, encoding, file);
        let (frames, _) = heard(&folder, file);
        [0, 1].map(|side| {
            (frames[30_000..40_000].iter().fold(0.0f32, |peak, frame| peak.max(frame[side])) * 20.0).round() / 20.0
        })
    };
    assert_eq!(peaks("0|0|0|0|T|0:c=5.1", "-c:a aac", "a.m4a"), [0.35, 0.0]);
    assert_eq!(peaks("0|0|T|0|0|0:c=5.1", "-c:a libvorbis", "a.ogg"), [0.35, 0.35]);
    assert_eq!(peaks("0|0|0|0|0|T:c=5.1", "-c:a alac", "b.m4a"), [0.0, 0.35]);
    assert_eq!(peaks("0|0|0|T:c=quad", "-c:a pcm_s16le", "a.wav"), [0.0, 0.35]);
    assert_eq!(peaks("0|0|T|0:c=quad", "-c:a flac", "a.flac"), [0.35, 0.0]);
    assert_eq!(peaks("T|T|T|T|T|T:c=5.1", "-c:a pcm_s16le", "b.wav"), [1.0, 1.0]);
    let flat = heard(&folder, "b.wav").0.windows(4).any(|run| run.iter().all(|frame| frame[0] > 0.9995));
    assert!(!flat);
}

#[test]
fn what_is_too_high_to_hear_does_not_fold_down() {
    let folder = Folder::empty();
    ffmpeg(&folder, "-f lavfi -i aevalsrc=0.9*sin(2*PI*26000*t):s=96000:d=1 a.wav");
    assert!(heard(&folder, "a.wav").0[2000..40_000].iter().all(|frame| frame[0].abs() < 0.001));
}

#[test]
fn a_playlist_is_no_sound() {
    let folder = Folder::with_scene("audio{ 'list.mp3' }");
    tone(&folder, "T", 8000, "-c:a pcm_s16le", "other.wav");
    folder.write("list.mp3", "ffconcat version 1.0\nfile other.wav\n");
    folder.run(&["check", "scene.luau"]).fails(1, "its format is not known");
}

#[test]
fn joined_mp3s_play_whole_and_a_videos_late_sound_comes_late() {
    let folder = Folder::empty();
    tone(&folder, "T", 44_100, "-c:a libmp3lame", "a.mp3");
    let joined = folder.write("b.mp3", std::fs::read(folder.path("a.mp3")).unwrap().repeat(2));
    assert!(Sound::load(&Asset::open(&joined).unwrap()).unwrap().duration() > 1.95);
    ffmpeg(&folder, "-f lavfi -i color=s=16x16:d=2 -itsoffset 0.25 -i a.mp3 late.mp4");
    assert!(heard(&folder, "late.mp4").0.iter().position(|frame| frame[0].abs() > 0.2).unwrap().abs_diff(36_006) < 96);
}

#[test]
fn a_morph_that_fades_keeps_blending() {
    let folder = Folder::with_scene(
        "scene{ size = {32, 18}, background = '#ffff00' } local look = { fill = '#00ffff', blend = 'multiply' }
         play(morph{ square{ size = 3, style = look }, to = circle{ radius = 2, style = look }, style = 'match' })",
    );
    for time in ["0.3", "0.5", "0.7"] {
        folder.run(&["render", "scene.luau", "--at", time, "-o", "a.png"]).ok();
        assert_eq!(folder.picture("a.png")[(16, 9)].0[1..], [255, 0, 255], "at {time}");
    }
}

#[test]
fn require_resolves_as_in_luau() {
    let folder = Folder::with_scene(
        "assert(require('./pack') == 'own beside') assert(require('./old') == 'lua') assert(require('@Lib/tool') == 'tool')\n\
         assert(require('@again/tool') == 'tool')",
    );
    for (name, text) in [
        ("pack/init.luau", "return require('@self/child') .. ' ' .. require('./child')"),
        ("pack/child.luau", "#!/usr/bin/env luau\nreturn 'own'"),
        ("child.luau", "return 'beside'"),
        ("old/init.lua", "return 'lua'"),
        ("far/away/tool.luau", "return 'tool'"),
        (".luaurc", r#"{ "aliases": { "lib": "./far/away", "again": "@lib", }, } // with a comment"#),
    ] {
        folder.write(name, text);
    }
    folder.run(&["check", "scene.luau"]).ok();
    folder.write("scene.luau", "require('@libs/tool')");
    folder.run(&["check", "scene.luau"]).fails(1, "did you mean `lib`?");
}

#[test]
fn habits_from_other_tools_get_the_hint_that_fits() {
    for (scene, hint) in [
        ("square{}:next_to(1)", "stack{"),
        ("print(UP)", "\"up\""),
        ("play(Create(square{}))", "`appear`"),
        ("square{ strokeWidth = 1 }", "`stroke_width`"),
        ("square{ zIndex = 1 }", "`z`"),
        ("play(shift{ square{}, by = {1, 0}, ease = 'easeOutBack' })", "`back_out`"),
        ("audio{ 'a.wav', fade_out = 1 }", "did you mean `fade`?"),
        ("square{ filter = 'blur(2px)' }", "`blur`, in units"),
        ("text{ 'a', lang = 'not a tag' }", "zh-TW"),
        ("wait(0.1) wait(0.2) start(pause(1), { at = 0.1 })", "cursor at 0.3 s"),
        (r"tex{ [[\mbbox]] }", r"`\mbox`"),
        (r"tex{ [[\qqqqzz]] }", r"\newcommand"),
        (r"tex{ [[x \in [0,1]]] }", "[=["),
        (r#"tex{ "\xi" }"#, "[["),
        (r#"tex{ "\theta" }"#, "[["),
        (r#"tex{ "a\,b" }"#, "[["),
        (r#"tex{ "a &= b \\ c &= d" }"#, "[["),
        (r#"local f = tex{ "x" } local function set(it) f.text = it .. "1" end set("2\pi ")"#, "[["),
        (r#"tex{ string.format("%d \cdot x", 2) }"#, "[["),
        (r#"tex{ `{1} \sin x` }"#, "[["),
        ("tex{ [[\r\n  a +\r\n  b \\frca]] }", "scene.luau:3:5"),
        (r#"tex{ [[\alpha]] }:part("\alpha")"#, "[["),
        ("scene{ macros = 'x' }", "only define"),
    ] {
        Folder::with_scene(scene).run(&["check", "scene.luau"]).fails(1, hint);
    }
    let right = r#"tex{ "2\\pi r \\\\ a\n+ b" } text{ "C:\pictures \pi" } tex{ [[2\pi r]] } tex{ "x\\ y" }"#;
    Folder::with_scene(right).run(&["check", "scene.luau"]).ok();
}

#[test]
fn after_effects_positions_are_in_the_pixels_of_their_composition() {
    let folder = Folder::with_scene(
        "local it = dot{ at = {1, 1} }\n\
         play(keys{ it, after_effects = { Position = track{ {0, {0, 0}}, {1, {1920, 540}} } }, composition = {3840, 2160} })\n\
         assert(it.at == vec(0, 2.25))",
    );
    folder.run(&["check", "scene.luau"]).ok();
}

/// Each is drawn by us, written as SVG, and read again, which goes through the filters and the patterns of resvg.
#[test]
fn blends_filters_emoji_and_square_pixels_survive_an_svg() {
    let modes = inbetween::shape::Blend::NAMES.map(|mode| format!("'{}'", mode.0)).join(", ");
    let folder = Folder::with_scene(&format!(
        "scene{{ size = {{320, 180}}, background = '#406080' }}
         add(rect{{ size = {{16, 1}}, at = {{0, 3}}, fill = '#e09020' }}, text{{ '🎬', size = 3, at = {{4, -2}} }})
         for i, mode in {{ {modes} }} do add(rect{{ size = {{0.8, 2}}, at = {{0.9 * i - 8, 2.5}}, fill = '#30c0a0c0', blend = mode }}) end
         add(image{{ 'four.png', pixelated = true, at = {{-4, -2}}, filter = 'sepia(0.5) hue-rotate(90deg) contrast(2) opacity(0.8)' }})"
    ));
    image::RgbImage::from_fn(2, 2, |x, y| image::Rgb([200 * x as u8, 200 * y as u8, 90]))
        .save(folder.path("four.png"))
        .unwrap();
    folder.run(&["render", "scene.luau", "--at", "0", "-o", "ours.png"]).ok();
    folder.run(&["render", "scene.luau", "--at", "0", "-o", "ours.svg"]).ok();
    // A filter that changes nothing has resvg draw all of it, blends included.
    let whole = "<filter id='f'><feImage/><feOffset in='SourceGraphic'/></filter><g filter='url(#f)'>";
    folder.write(
        "ours.svg",
        folder.read("ours.svg").replace("</defs>", &format!("</defs>{whole}")).replace("</svg>", "</g></svg>"),
    );
    folder.write("again.luau", "scene{ size = {320, 180} } add(svg{ 'ours.svg', fit = 'frame' })");
    folder.run(&["render", "again.luau", "--at", "0", "-o", "again.png"]).ok();
    let [ours, again] = ["ours.png", "again.png"].map(|name| folder.picture(name));
    let differs = |x: u32, y: u32| ours[(x, y)].0.iter().zip(again[(x, y)].0).any(|(a, b)| a.abs_diff(b) > 4);
    for (index, mode) in (1..).zip(inbetween::shape::Blend::NAMES) {
        assert!(!differs(18 * index, 30) && !differs(18 * index, 50), "{}", mode.0);
    }
    assert!(![(78, 128), (82, 128), (78, 132), (82, 132), (240, 140)].iter().any(|&(x, y)| differs(x, y)));
    assert!(
        ours[(78, 128)] == ours[(45, 95)] && ours[(78, 128)] != ours[(82, 132)] && ours[(240, 140)] != ours[(310, 170)]
    );
}
