//! Sounds in time, transcripts and captions.

use inbetween::assets::Asset;
use inbetween::scene::Timeline;
use inbetween::sound::{self, Cue, RATE, Sound};

use crate::common::{Folder, Ran};
use crate::films::{fault, load};

fn ffmpeg(folder: &Folder, arguments: &str) {
    Ran::of(&mut folder.program("ffmpeg", &format!("-v error -y {arguments}").split(' ').collect::<Vec<_>>())).ok();
}

/// `ramp.wav` lasts four seconds, and each of its samples is a tenth of its time. `part.luau` plays it after one second.
fn project() -> Folder {
    let folder = Folder::empty();
    ffmpeg(&folder, "-f lavfi -i aevalsrc=t/10:s=48000:d=4 ramp.wav");
    folder.write("part.luau", "wait(1) audio{ 'ramp.wav' } caption('In the part', 2)");
    folder.write(
        "voice.srt",
        "1\n00:00:01,000 --> 00:00:03,000\nThe area, the\n\n2\n00:00:04,000 --> 00:00:06,000\nwhole area.\n",
    );
    folder
}

/// Ten times the sample at each time, which for the plain ramp is the time in its file.
fn heard<const N: usize>(timeline: &Timeline, times: [f64; N]) -> [f32; N] {
    times.map(|time| {
        let mut frame = [0.0; 2];
        sound::mix(&timeline.cues(), time, &mut frame).unwrap();
        (frame[0] * 1000.0).round() / 100.0
    })
}

#[test]
fn a_sound_is_trimmed_looped_faded_and_turned_down() {
    let folder = project();
    let times = [0.5, 1.5, 2.5, 3.5];
    for (source, duration, want) in [
        ("audio{ 'ramp.wav', from = 1, to = 3, offset = 1 }", 3.0, [0.0, 1.5, 2.5, 0.0]),
        ("audio{ 'ramp.wav', from = 2, to = 99 }", 2.0, [2.5, 3.5, 0.0, 0.0]),
        ("audio{ 'ramp.wav', from = 1, to = 3, loop = true } wait(3)", 3.0, [1.5, 2.5, 1.5, 0.0]),
        ("audio{ 'ramp.wav', fade = {1, 2} }", 4.0, [0.25, 1.5, 1.875, 0.875]),
        (
            "local a = audio{ 'ramp.wav', loop = true, fade = {0, 1} } wait(3) a:stop() wait(5)",
            8.0,
            [0.5, 1.5, 1.25, 0.0],
        ),
        (
            "local a = audio{ 'ramp.wav', volume = 2 } wait(1) play(tween{ a, volume = 0, duration = 2, ease = 'linear' })",
            4.0,
            [1.0, 2.25, 1.25, 0.0],
        ),
        (
            "local a = audio{ 'ramp.wav' } wait(1) a.volume *= 2 wait(1) play(keys{ a, volume = { {0, 0}, {1, 1} } })",
            4.0,
            [0.5, 3.0, 1.25, 3.5],
        ),
        (
            "local a = audio{ 'ramp.wav' } skip(function() wait(1) end) wait(1) play(tween{ a, volume = 0, ease = 'linear' })",
            3.0,
            [1.5, 1.25, 0.0, 0.0],
        ),
    ] {
        let timeline = load(&folder, source);
        assert_eq!(timeline.duration(), duration, "{source}");
        let got = heard(&timeline, times);
        assert!(got.iter().zip(want).all(|(got, want)| (got - want).abs() < 0.011), "{source}: {got:?}");
    }
    for (source, want) in [
        ("audio{ 'ramp.wav', from = 5 }", "past the file's end, at 4 s"),
        ("audio{ 'ramp.wav', from = 2, to = 1 }", "after `from`"),
        ("audio{ 'ramp.wav', fade = {-1, 0} }", "0 or more"),
        ("wait(audio{ 'ramp.wav', loop = true })", "forever"),
        ("play(pause(1)).volume = 1", "only the clip of an `audio`"),
        ("shift{ audio{ 'ramp.wav' }, by = {1, 0} }", "cannot act"),
    ] {
        assert!(fault(&folder, source).contains(want), "{source}: {}", fault(&folder, source));
    }
}

#[test]
fn a_part_is_heard_only_while_it_runs_forwards_at_its_own_speed() {
    let folder = project();
    for (source, want) in [
        ("play(run{ e })", [1.0, 3.0, 0.0, 0.0]),
        ("e.volume = 2 play(sequence{ pause(0.5), run{ e } })", [1.0, 5.0, 0.0, 0.0]),
        ("play(run{ e, duration = 10, times = 2 })", [1.0, 3.0, 1.0, 3.0]),
        ("start(forever(run{ e })) wait(8)", [1.0, 3.0, 1.0, 0.0]),
        ("play(run{ e, duration = 10, times = 2, alternate = true })", [1.0, 3.0, 0.0, 0.0]),
        ("play(rewind(play(run{ e })))", [1.0, 3.0, 0.0, 0.0]),
        (
            "local c = start(run{ e }) wait(3) c:stop() wait(3) play(tween{ e, time = 5, duration = 2, ease = 'linear' })",
            [1.0, 0.0, 3.0, 0.0],
        ),
        ("start(run{ e }) wait(1) skip(function() wait(1.5) end)", [2.5, 0.0, 0.0, 0.0]),
        ("play(run{ e, reverse = true })", [0.0; 4]),
        ("play(run{ e, duration = 6 })", [0.0; 4]),
        ("play(run{ e, ease = 'smooth' })", [0.0; 4]),
        ("add(e) wait(5)", [0.0; 4]),
    ] {
        let timeline = load(&folder, &format!("local e = embed{{ 'part.luau' }} {source}"));
        assert_eq!(heard(&timeline, [2.0, 4.0, 7.0, 9.0]), want, "{source}");
        assert_eq!(timeline.transcript().lines().is_empty(), want == [0.0; 4], "{source}");
    }
}

#[test]
fn a_long_sound_is_the_same_from_wherever_it_is_read() {
    let folder = Folder::empty();
    ffmpeg(&folder, "-f lavfi -i aevalsrc=0.5*sin(2*PI*(100+4*t)*t):s=44100:d=45 a.wav");
    let encodings =
        ["a.mp3", "a.m4a", "-c:a alac b.m4a", "a.ogg", "a.flac", "a.opus", "a.aiff", "-c:a libvorbis a.mka"];
    ffmpeg(&folder, &format!("-i a.wav {}", encodings.join(" ")));
    for file in encodings.map(|encoding| encoding.rsplit(' ').next().unwrap()) {
        let sound = Sound::load(&Asset::open(&folder.path(file)).unwrap()).unwrap();
        assert!((sound.duration() - 45.0).abs() < 0.03 && sound.warning().is_none(), "{file}: {}", sound.duration());
        let mut worst = 0.0f64;
        for from in [43.9, 33.95, 20.5, 10.99, 2.0] {
            let mut frames = vec![[0.0; 2]; 4800];
            sound::mix(&[Cue::new(&sound, 0.0)], from, frames.as_flattened_mut()).unwrap();
            for (frame, index) in frames.iter().zip(0..) {
                let time = from + f64::from(index) / f64::from(RATE);
                worst = worst.max(
                    (f64::from(frame[0]) - 0.5 * (std::f64::consts::TAU * (100.0 + 4.0 * time) * time).sin()).abs(),
                );
            }
        }
        assert!(worst < 0.08 && sound.late_warning().is_none(), "{file}: off by {worst}");
    }
}

#[test]
fn wait_for_keeps_to_the_words_wherever_they_are_said() {
    let folder = project();
    let times = |source: &str| {
        let timeline =
            load(&folder, &format!("local function at(words) wait_for(words) mark(`{{scene.time}}`) end {source}"));
        timeline.marks().iter().map(|mark| (mark.1 * 100.0).round() / 100.0).collect::<Vec<_>>()
    };
    assert_eq!(times("transcript{ 'voice.srt' } at('area') at('THE whole') at('area!')"), [1.6, 2.4, 5.11]);
    assert_eq!(times("wait(10) transcript{ 'voice.srt', from = 2, offset = 1 } at('the') at('area')"), [11.4, 14.11]);
    assert_eq!(times("transcript{ 'voice.srt' } skip(function() wait_for('area') end) at('whole')"), [2.4]);
    assert_eq!(load(&folder, "transcript{ 'voice.srt' } caption('x', 9)").duration(), 0.0);
    folder.write("bad.srt", "1\n00:00:01,000 --> soon\nHi\n");
    for (source, want) in [
        ("wait_for('a')", "call `transcript`"),
        ("transcript{ 'voice.srt' } wait_for('hole area')", "not in the transcript (did you mean \"whole area.\"?)"),
        ("transcript{ 'voice.srt' } wait(3) wait_for('area')", "warning scene.luau:2: \"area\" has passed"),
        ("transcript{ 'voice.srt' } wait_for('whole') wait_for('the area')", "not said again"),
        ("transcript{ 'voice.srt' } wait_for('…')", "no word"),
        ("transcript{ 'bad.srt' }", "bad.srt, line 2"),
        ("caption('a', 0)", "above 0"),
    ] {
        assert!(fault(&folder, source).contains(want), "{source}: {}", fault(&folder, source));
    }
}

#[test]
fn captions_show_and_write_the_lines_of_the_scene_and_its_parts_less_what_is_skipped() {
    let folder = project();
    let timeline = load(
        &folder,
        "local shown = captions{ name = 'line' } add(shown) caption('a <b> & c', 3) assert(shown.text == 'a <b> & c')
         wait(1) skip(function() wait(0.5) caption('unseen', 0.2) wait(0.5) end) wait(1) film{ 'part.luau' }",
    );
    let line = |time: f64| timeline.report(time)["objects"]["line"].clone();
    assert_eq!([1.5, 2.5, 3.0, 5.0].map(|time| line(time)["text"].clone()), ["a <b> & c", "", "In the part", ""]);
    assert_eq!(line(1.5)["bounds"][1], line(3.0)["bounds"][1]);
    folder.run(&["render", "scene.luau", "-o", "a.vtt"]).ok();
    assert_eq!(
        folder.read("a.vtt"),
        "WEBVTT\n\n00:00:00.000 --> 00:00:02.000\na &lt;b&gt; &amp; c\n\n00:00:03.000 --> 00:00:05.000\nIn the part\n\n"
    );
    folder.run(&["render", "scene.luau", "--from", "part", "--to", "4", "-o", "a.srt"]).ok();
    assert_eq!(folder.read("a.srt"), "1\n00:00:01,000 --> 00:00:02,000\nIn the part\n\n");
    folder.write("scene.luau", "transcript{ 'voice.srt' }");
    folder.run(&["render", "scene.luau", "-o", "voice.srt"]).fails(1, "voice.srt");
    folder.write("scene.luau", "wait(1)");
    folder.run(&["render", "scene.luau", "-o", "b.srt"]).fails(1, "no transcript");
}
