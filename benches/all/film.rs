//! An hour's film of twelve parts, with an hour of narration and 60 photos of 12 megapixels, in a real window.

use std::thread::sleep;
use std::time::Duration;

use crate::common::{Folder, Ran};
use crate::desktop::Window;
use crate::measure::{peak_megabytes, timed};
use crate::studio::{COLORS, covered, delay, source, spread};

const PARTS: usize = 12;
const PHOTOS_IN_A_PART: usize = 5;
const TRIES: usize = 12;

fn ffmpeg(folder: &Folder, arguments: &str) {
    Ran::of(&mut folder.program("ffmpeg", &format!("-v error {arguments}").split(' ').collect::<Vec<_>>())).ok();
}

/// Five minutes: half of the lecture, with a photo that fills the frame in every tenth chapter.
fn part(number: usize) -> String {
    let photo = format!(
        "local photo = chapter % 10 == 0 and image{{ `photo-{{{} + chapter // 10}}.jpg`, fit = 'frame' }}
         if photo then add(photo) end local bars",
        number * PHOTOS_IN_A_PART
    );
    let lecture = source("lecture").replace("1, 100 do", "1, 50 do");
    lecture.replacen("local bars", &photo, 1).replace("remove(result, bars)", "remove(result, bars, photo or {})")
}

fn top() -> String {
    let parts: String = (0..PARTS).map(|number| format!("'part-{number}.luau', ")).collect();
    format!(
        "audio{{ 'voice.mp3', to = 3590 }} transcript{{ 'voice.srt' }} add(captions{{}})\nfilm{{ {parts}transition = 'fade' }}"
    )
}

fn project() -> Folder {
    let folder = Folder::with_scene(&top());
    (0..PARTS).for_each(|number| _ = folder.write(&format!("part-{number}.luau"), covered(&part(number), COLORS[1])));
    let photos = PARTS * PHOTOS_IN_A_PART;
    ffmpeg(
        &folder,
        &format!("-f lavfi -i testsrc2=s=4000x3000,noise=alls=12:allf=t -frames:v {photos} -q:v 4 photo-%d.jpg"),
    );
    ffmpeg(&folder, "-f lavfi -i anoisesrc=d=60:c=pink:r=44100,tremolo=f=3:d=1 -ac 2 -b:a 128k minute.mp3");
    ffmpeg(&folder, "-stream_loop 59 -i minute.mp3 -c copy voice.mp3");
    let clock = |seconds: usize| format!("00:{:02}:{:02},000", seconds / 60, seconds % 60);
    let cue =
        |at: usize| format!("{} --> {}\nThis is what the voice says at second {at}.\n\n", clock(at), clock(at + 2));
    folder.write("voice.srt", (0..3590).step_by(3).map(cue).collect::<String>());
    folder
}

pub fn run() {
    let folder = project();
    println!("`check` takes {:.0} ms", timed(|| folder.run(&["check", "scene.luau"]).ok()).1);
    let last = format!("part-{}.luau", PARTS - 1);
    let saves = |window: &Window, file: &str, text: &str| {
        let save = |round: usize| {
            delay(window, COLORS[round % 2], || _ = folder.write(file, covered(text, COLORS[round % 2])))
        };
        spread(save, TRIES)
    };

    let window = Window::start(&folder, &[&last, "--at", "end"]);
    delay(&window, COLORS[1], || {});
    println!("a part that is open alone: a save shows in {}", saves(&window, &last, &part(PARTS - 1)));
    drop(window);

    let window = Window::start(&folder, &["scene.luau", "--at", "end"]);
    println!("the film opens in {:.0} ms", delay(&window, COLORS[1], || {}));
    // The waveform is traced meanwhile.
    sleep(Duration::from_secs(15));
    println!("a save of that part shows in {}", saves(&window, &last, &part(PARTS - 1)));
    println!("a save of the top file shows in {}", saves(&window, "scene.luau", &top()));

    // Each of these times has another photo.
    for photo in 0..PARTS * PHOTOS_IN_A_PART {
        let time = 60 * photo + 57 - photo / PHOTOS_IN_A_PART / 2;
        window.xdotool(&format!("key ctrl+k sleep 0.2 type {time}"));
        window.xdotool("sleep 0.1 key Return sleep 0.6");
    }
    window.xdotool("key Home space sleep 10");
    println!(
        "after showing every photo and playing: {} MB, and at most {} MB",
        window.resident_megabytes(),
        peak_megabytes(window.process_id()).unwrap()
    );
}
