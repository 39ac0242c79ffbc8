//! The studio from outside, in a real window: how soon the screen shows a start, a save, a key or a drag.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::common::Folder;
use crate::desktop::{Window, area_of, upper_handle};
use crate::measure::{median, timed};

pub const COLORS: [[u8; 3]; 2] = [[0xfe, 0x01, 0x02], [0x02, 0x01, 0xfe]];
/// The colour of the export dialog's main button.
const ACCENT: [u8; 3] = [0x7d, 0xb4, 0xff];
/// A pixel of the picture.
const PROBE: [u32; 2] = [460, 300];
const TRIES: usize = 20;
/// Between tries, so that each finds the window at rest.
const PAUSE: Duration = Duration::from_millis(300);
const AT_END: [&str; 3] = ["scene.luau", "--at", "end"];

fn css([red, green, blue]: [u8; 3]) -> String {
    format!("'#{red:02x}{green:02x}{blue:02x}'")
}

/// `scene`, ending under a square of this colour that covers the frame.
pub fn covered(scene: &str, color: [u8; 3]) -> String {
    format!("{scene}\nadd(square{{ size = 400, z = 1e6, fixed = true, fill = {} }})\n", css(color))
}

/// `scene` under a cover that has the first colour at the start and the second from one second on.
fn two_toned(scene: &str) -> String {
    let [first, last] = COLORS.map(css);
    format!(
        "local cover = square{{ size = 400, z = 1e6, fill = {first} }} add(cover) wait(1) cover.fill = {last}\n{scene}"
    )
}

/// Milliseconds from the start of `cause` until `has_shown` says so.
fn delay_until(window: &Window, has_shown: impl Fn() -> bool, cause: impl FnOnce()) -> f64 {
    let began = Instant::now();
    let wait = || {
        cause();
        while !has_shown() {
            assert!(began.elapsed().as_secs() < 60, "the picture never changed: {}", window.stderr());
            sleep(Duration::from_millis(1));
        }
    };
    timed(wait).1
}

/// Milliseconds from the start of `cause` until the picture has this colour.
pub fn delay(window: &Window, color: [u8; 3], cause: impl FnOnce()) -> f64 {
    delay_until(window, || window.rows(PROBE[1]..PROBE[1] + 1).get_pixel(PROBE[0], 0).0 == color, cause)
}

/// Saves in place and by rename in turn, each time with the other colour.
fn save_delay(window: &Window, folder: &Folder, scene: &str, round: usize) -> f64 {
    let color = COLORS[round % 2];
    let name = if round % 4 < 2 { "scene.luau" } else { "scene.new" };
    delay(window, color, || fs::rename(folder.write(name, covered(scene, color)), folder.path("scene.luau")).unwrap())
}

pub fn spread(mut measure: impl FnMut(usize) -> f64, tries: usize) -> String {
    let rested = |round| {
        sleep(PAUSE);
        measure(round)
    };
    let figures: Vec<f64> = (0..tries).map(rested).collect();
    format!("{:.0} ms (worst {:.0})", median(figures.iter().copied()), figures.iter().copied().fold(0.0, f64::max))
}

fn processor_seconds(window: &Window) -> f64 {
    let threads = fs::read_dir(format!("/proc/{}/task", window.process_id())).unwrap();
    let counts = threads.filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("schedstat")).ok());
    counts.filter_map(|counts| counts.split(' ').next()?.parse::<f64>().ok()).sum::<f64>() / 1e9
}

pub fn source(name: &str) -> String {
    fs::read_to_string(crate::common::repository(&format!("benches/scenes/{name}.luau"))).unwrap()
}

/// Open and save to picture, and the processor's use at rest.
pub fn saves() {
    for name in ["hello", "long", "text", "shapes", "morph", "ripple", "lecture"] {
        let scene = source(name);
        let folder = Folder::with_scene(&covered(&scene, COLORS[1]));
        let window = Window::start(&folder, &AT_END);
        let opened = delay(&window, COLORS[1], || {});
        let saved = spread(|round| save_delay(&window, &folder, &scene, round), TRIES);
        sleep(Duration::from_secs(1));
        let before = processor_seconds(&window);
        sleep(Duration::from_secs(2));
        let resting = (processor_seconds(&window) - before).max(0.0) / 2.0 * 100.0;
        let memory = window.resident_megabytes();
        println!(
            "{name}.luau: opens in {opened:.0} ms; a save shows in {saved}; {resting:.1}% of a core at rest; {memory} MB"
        );
    }
    for time in ["10", "115"] {
        let scene = |color| covered("", color) + &source("lecture");
        let folder = Folder::with_scene(&scene(COLORS[1]));
        let window = Window::start(&folder, &["scene.luau", "--at", time]);
        delay(&window, COLORS[1], || {});
        let save = |round: usize| {
            delay(&window, COLORS[round % 2], || _ = folder.write("scene.luau", scene(COLORS[round % 2])))
        };
        println!("lecture.luau with the playhead at {time} s: a save shows in {}", spread(save, TRIES));
    }
}

/// Memory while the lecture plays round and round.
pub fn hour() {
    let folder = Folder::with_scene(&source("lecture"));
    let window = Window::open(&folder, &["scene.luau"]);
    for minute in 1..=60 {
        sleep(Duration::from_secs(60));
        if minute == 1 || minute % 10 == 0 {
            println!("after {minute} minutes of play: {} MB", window.resident_megabytes());
        }
    }
}

/// Memory over many reloads.
pub fn reloads() {
    let scene = source("long");
    let folder = Folder::with_scene(&covered(&scene, COLORS[1]));
    let window = Window::open(&folder, &AT_END);
    for round in 0..1000 {
        save_delay(&window, &folder, &scene, round);
        if matches!(round + 1, 1 | 100 | 1000) {
            println!("long.luau after save {}: {} MB", round + 1, window.resident_megabytes());
        }
    }
}

/// How soon the picture follows a key while the studio is busy. Each figure includes starting `xdotool`.
pub fn answers() {
    let measure = |doing: &str, scene: &str, begin: &dyn Fn(&Window, &Folder)| {
        let folder = Folder::with_scene(&two_toned(scene));
        let window = Window::open(&folder, &AT_END);
        delay(&window, COLORS[1], || {});
        begin(&window, &folder);
        let press = |round: usize| {
            delay(&window, COLORS[round % 2], || window.xdotool(["key --delay 0 Home", "key --delay 0 End"][round % 2]))
        };
        println!("a key shows in {} {doing}", spread(press, TRIES / 2));
    };
    measure("at rest", "wait(1)", &|_, _| {});
    measure("while a script runs", "wait(1)", &|_, folder| _ = folder.write("scene.luau", "while true do end"));
    let flock = "local o = {} for i = 1, 1000 do o[i] = dot{ at = rel(math.random(), math.random()) } end
        play(flock{ o, duration = 300 })";
    measure("while 1,000 boids are simulated", flock, &|_, _| {});
    measure(
        "during an mp4 export",
        "play(rotate{ square{ z = 2e6, at = {5, 0} }, by = 100, duration = 600 })",
        &|window, folder| {
            window.xdotool("key ctrl+e sleep 1");
            let [left, top, width, height] = area_of(&window.screen(), ACCENT).expect("the export dialog is open");
            window.xdotool(&format!(
                "mousemove {} {} click 1 sleep 1 key Escape",
                left + width - 12,
                top + height - 12
            ));
            assert!(folder.names("").len() > 1, "the export has not begun");
        },
    );
    let clips = "local o = square{} for i = 1, 100000 do play(shift{ o, by = {0, 0}, duration = 0.1 }) end";
    measure("with 100,000 clips on the timeline", clips, &|_, _| {});

    // The picture itself cannot follow so soon, so the key is the one that lays the grid over it.
    let folder = Folder::with_scene(&(covered("", COLORS[0]) + &source("terrain")));
    let window = Window::open(&folder, &["scene.luau"]);
    delay(&window, COLORS[0], || {});
    sleep(Duration::from_secs(3));
    let row = || window.rows(PROBE[1]..PROBE[1] + 1).pixels().filter(|pixel| pixel.0 == COLORS[0]).count();
    let press = |_| {
        let before = row();
        delay_until(&window, || row() != before, || window.xdotool("key --delay 0 g"))
    };
    println!("a key shows in {} while terrain.luau plays", spread(press, TRIES / 2));
}

/// How soon the picture follows each kind of drag. The figures include starting `xdotool`.
pub fn drags() {
    const SEA_GREEN: [u8; 3] = [0x2e, 0x8b, 0x57];
    /// The middle and the end of the second bar, once the timeline is zoomed in four steps.
    const BAR: [[u32; 2]; 2] = [[192, 612], [248, 612]];
    // A Bézier easing has solid handles, which can be found on the screen.
    let folder = Folder::with_scene(&format!("scene{{ ease = 'ease-in-out' }}\n{}", source("long")));
    let window = Window::open(&folder, &["scene.luau", "--at", "0"]);
    window.xdotool("sleep 1 key --delay 300 equal equal equal equal period period m");
    let [left, top, width, height] = window.wait_for("the turning square", |screen| area_of(screen, SEA_GREEN));
    let handle = window.wait_for("a handle", upper_handle);
    let center = [left + width / 2, top + height / 2];
    // The square has turned by a sixteenth of a turn, and its handles with it.
    let around = |angle: f64, distance: f64| {
        let offset = glam::DVec2::from_angle(-angle.to_radians()) * distance;
        [0, 1].map(|axis| (f64::from(center[axis]) + offset[axis]).round() as u32)
    };
    let half = f64::from(width) / 2.0 / (22.5f64.to_radians().cos() + 22.5f64.to_radians().sin()) + 3.0;
    let drags = [
        ("an easing's handle", handle, 60),
        ("a bar", BAR[0], 30),
        ("a bar's end", BAR[1], 30),
        ("an object", center, 12),
        ("a corner", around(67.5, half * 2f64.sqrt()), 20),
        ("the knob that turns", around(112.5, half + 22.0), 20),
    ];
    // Only the square's own pixels count, and not its handles.
    let row = center[1] - height / 4;
    let slice = || window.rows(row..row + 1).pixels().map(|pixel| pixel.0 == SEA_GREEN).collect::<Vec<bool>>();
    for (name, [x, y], reach) in drags {
        window.xdotool(&format!(
            "mousemove {x} {y} sleep 0.3 mousedown 1 sleep 0.1 mousemove {} {y} sleep 0.5",
            x + reach
        ));
        let follow = |round: usize| {
            let before = slice();
            let pointer = [x - reach, x + reach][round % 2];
            delay_until(&window, || slice() != before, || window.xdotool(&format!("mousemove {pointer} {y}")))
        };
        println!("long.luau follows a drag of {name} in {}", spread(follow, TRIES));
        window.xdotool("key Escape sleep 0.2 mouseup 1 sleep 0.3");
    }
}
