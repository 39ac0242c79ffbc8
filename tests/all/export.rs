//! Every format, written by the program and read back by ffmpeg's own decoders.

use std::sync::atomic::AtomicBool;

use image::RgbaImage;
use inbetween::export::{self, Job};
use inbetween::render::{self, Gpu};
use inbetween::script;
use serde_json::{Value, json};

use crate::common::{Folder, Ran};

/// One second in which a square crosses a flat green picture.
const MOVING: &str = r##"
scene{ size = {160, 90}, fps = 10, background = "#008800" }
local box = square{ size = 2, fill = "white", at = {-5, 0} }
play(shift{ box, by = {10, 0}, ease = "linear" })
"##;
const GREEN: [u8; 4] = [0, 0x88, 0, 255];
const WHITE: [u8; 4] = [255; 4];

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

fn render(folder: &Folder, arguments: &str) -> Ran {
    folder.run(&words(&format!("render scene.luau {arguments}")))
}

fn tool(folder: &Folder, program: &str, arguments: &str) -> Ran {
    Ran::of(&mut folder.program(program, &words(&format!("-v error {arguments}")))).ok()
}

fn streams(folder: &Folder, file: &str) -> Value {
    tool(folder, "ffprobe", &format!("-of json -show_streams {file}")).json()["streams"].take()
}

fn split(bytes: &[u8], [width, height]: [u32; 2]) -> Vec<RgbaImage> {
    let frames = bytes.chunks(4 * (width * height) as usize);
    frames.map(|frame| RgbaImage::from_raw(width, height, frame.to_vec()).unwrap()).collect()
}

fn decode(folder: &Folder, file: &str) -> Vec<RgbaImage> {
    let stream = &streams(folder, file)[0];
    // ffmpeg's built-in VP9 decoder ignores alpha.
    let decoder = if file.ends_with(".webm") { "-c:v libvpx-vp9" } else { "" };
    let exact = "-vsync passthrough -sws_flags accurate_rnd+full_chroma_int";
    let raw = tool(folder, "ffmpeg", &format!("{decoder} -i {file} {exact} -f rawvideo -pix_fmt rgba -")).stdout;
    split(&raw, ["width", "height"].map(|side| stream[side].as_u64().unwrap() as u32))
}

#[track_caller]
fn assert_pixel(picture: &RgbaImage, [x, y]: [u32; 2], want: [u8; 4], tolerance: u8, context: &str) {
    let got = picture.get_pixel(x, y).0;
    assert!((0..4).all(|i| got[i].abs_diff(want[i]) <= tolerance), "{context}: {got:?} at {x},{y}, not {want:?}");
}

#[test]
fn every_moving_format_has_each_frame_in_its_place_and_true_colours() {
    let folder = Folder::with_scene(MOVING);
    for file in ["a.mp4", "a.webm", "a.mov", "a.gif", "frames/%04d.png"] {
        let ran = render(&folder, &format!("-o {file}")).ok();
        assert_eq!((ran.text(), ran.stderr.as_str()), ("", ""), "it is quiet in a pipe");
        let frames = decode(&folder, file);
        assert_eq!(frames.len(), 11, "{file}");
        for (frame, center) in frames.iter().zip((30..).step_by(10)) {
            assert_pixel(frame, [80, 8], GREEN, 3, file);
            assert_pixel(frame, [center, 45], WHITE, 12, file);
            assert_pixel(frame, [center - 15, 45], GREEN, 24, file);
            assert_pixel(frame, [center + 15, 45], GREEN, 24, file);
        }
    }
}

#[test]
fn a_flat_colour_is_true_after_it_has_faded_in() {
    let folder = Folder::with_scene(
        "scene{ size = {320, 180} } play(appear{ square{ size = 6, fill = '#008800' }, style = 'fade' }) wait(0.5)",
    );
    for file in ["a.mp4", "a.webm"] {
        render(&folder, &format!("-o {file}")).ok();
        let last = decode(&folder, file).pop().unwrap();
        for (x, y) in (120..200).flat_map(|x| (50..130).map(move |y| (x, y))) {
            assert_pixel(&last, [x, y], GREEN, 3, file);
        }
    }
}

#[test]
fn videos_use_the_promised_codecs_and_say_what_their_colours_are() {
    let folder = Folder::with_scene(MOVING);
    for (file, codec, profile, curve) in [
        ("a.mp4", "h264", "High", "iec61966-2-1"),
        ("a.webm", "vp9", "Profile 0", "iec61966-2-1"),
        ("a.mov", "prores", "4444", "bt709"),
    ] {
        render(&folder, &format!("-o {file} --fps 29.97")).ok();
        let streams = streams(&folder, file);
        assert_eq!(streams.as_array().unwrap().len(), 1, "a silent scene has no sound track");
        let keys = ["codec_name", "profile", "color_space", "color_primaries", "color_transfer", "color_range"];
        assert_eq!(json!(keys.map(|key| &streams[0][key])), json!([codec, profile, "bt709", "bt709", curve, "tv"]));
        assert_eq!(streams[0]["r_frame_rate"], "30000/1001", "{file}");
    }
    render(&folder, "-o a.mp4 --fps 24000/1001").ok();
    let video = &streams(&folder, "a.mp4")[0];
    assert_eq!(
        ["pix_fmt", "chroma_location", "r_frame_rate"].map(|key| &video[key]),
        ["yuv420p", "center", "24000/1001"]
    );
    let mp4 = std::fs::read(folder.path("a.mp4")).unwrap();
    let place = |atom: &[u8]| mp4.windows(4).position(|window| window == atom).unwrap();
    assert!(place(b"moov") < place(b"mdat"), "it plays while it downloads");
}

#[test]
fn transparency_is_straight_with_no_background_in_the_edges() {
    let folder = Folder::with_scene(
        "scene{ size = {160, 90}, fps = 10, background = 'blue' }
         add(circle{ radius = 3, fill = 'white', opacity = 0.5, at = {-4, 0} })
         add(circle{ radius = 3, fill = 'red', at = {4, 0} })
         wait(0.2)",
    );
    for (file, tolerance, edge_tolerance) in [("%d.png", 0, 0), ("a.mov", 1, 4), ("a.webm", 2, 16)] {
        render(&folder, &format!("-o {file} --transparent")).ok();
        let frame = &decode(&folder, file)[1];
        assert_pixel(frame, [40, 45], [255, 255, 255, 128], tolerance, file);
        assert_pixel(frame, [120, 45], [255, 0, 0, 255], tolerance + 1, file);
        assert_eq!(frame.get_pixel(1, 1)[3], 0, "{file}");
        let edges: Vec<_> = frame.enumerate_pixels().filter(|(.., pixel)| (16..112).contains(&pixel[3])).collect();
        assert!(edges.len() > 100, "{file}");
        for (x, y, pixel) in edges {
            let rest = if x < 80 { 255 } else { 0 };
            assert_pixel(frame, [x, y], [255, rest, rest, pixel[3]], edge_tolerance, file);
        }
    }
}

#[test]
fn a_transparent_gif_leaves_no_trail() {
    let folder = Folder::with_scene(&format!("{MOVING} wait(0.2)"));
    render(&folder, "-o a.gif --transparent").ok();
    let last = decode(&folder, "a.gif").pop().unwrap();
    assert_pixel(&last, [130, 45], WHITE, 0, "the square");
    assert_eq!(last.pixels().filter(|pixel| pixel[3] > 0).count(), 20 * 20);
}

#[test]
fn an_odd_size_is_made_even_for_h264_alone_and_the_user_is_told() {
    let folder = Folder::with_scene(MOVING);
    render(&folder, "-o a.mp4 --size 161x91").fails(0, "162x92");
    assert_eq!(decode(&folder, "a.mp4")[0].dimensions(), (162, 92));
    for file in ["a.webm", "a.mov", "a.gif"] {
        assert_eq!(render(&folder, &format!("-o {file} --size 161x91")).ok().stderr, "");
        let first = &decode(&folder, file)[0];
        assert_eq!(first.dimensions(), (161, 91));
        assert_pixel(first, [160, 90], GREEN, 3, file);
    }
}

#[test]
fn a_gif_of_a_one_second_loop_lasts_one_second_at_any_rate() {
    let folder = Folder::with_scene(MOVING);
    for (fps, frames) in [(7.5, 8), (24.0, 24), (30.0, 30), (60.0, 50), (144.0, 50)] {
        render(&folder, &format!("-o a.gif --loop --fps {fps}")).ok();
        let delays = tool(&folder, "ffprobe", "-min_delay 0 -of csv=p=0 -show_entries packet=duration a.gif");
        let delays: Vec<u32> = delays.text().lines().map(|delay| delay.parse().unwrap()).collect();
        assert_eq!((delays.iter().sum::<u32>(), delays.len()), (100, frames), "{fps} fps");
        assert!(delays.iter().all(|&delay| delay >= 2));
    }
}

#[test]
fn a_span_runs_from_its_start_to_a_closing_frame_at_its_end() {
    let folder = Folder::with_scene(MOVING);
    let left_edges = |flags: &str| -> Vec<u32> {
        let frames = split(&render(&folder, &format!("-o - {flags}")).ok().stdout, [160, 90]);
        frames.iter().map(|frame| (0..160).find(|&x| frame.get_pixel(x, 45)[0] > 128).unwrap()).collect()
    };
    assert_eq!(left_edges("--from 0.2 --to 0.45"), [40, 50, 60, 65]);
    assert_eq!(left_edges("--from 0.2 --to 0.45 --loop"), [40, 50, 60]);
    assert_eq!(left_edges("--fps 2"), [20, 70, 120]);
    assert_eq!(left_edges("--at end"), [120]);
    render(&folder, "-o - --from 0.6 --to 0.5").fails(1, "before it starts");
}

#[test]
fn sizes_and_rates_past_the_limits_are_refused() {
    let folder = Folder::with_scene(MOVING);
    for flags in ["--size 30000x30000", "--size 4000000000x2", "--fps 1e9"] {
        for file in ["a.mp4", "a.gif"] {
            render(&folder, &format!("-o {file} {flags}")).fails(1, "limit");
        }
    }
    assert_eq!(folder.names(""), ["scene.luau"]);
}

/// The studio shows `Timeline::frame` through the same renderer as `still`.
#[test]
fn exported_frames_equal_the_renderers_through_motion_and_rest() {
    let folder =
        Folder::with_scene(&format!("{MOVING} wait(1) play(rotate{{ box, by = 1, duration = 0.3 }}) wait(0.2)"));
    let timeline = script::load(&folder.path("scene.luau"), Default::default()).timeline.unwrap();
    let mut reports = Vec::new();
    let job = Job::new(&timeline, folder.path("frames/%02d.png"));
    export::run(&timeline, &job, &AtomicBool::new(false), &mut |done, total| reports.push((done, total))).unwrap();
    assert!(reports.is_sorted() && reports.last() == Some(&(26, 26)), "{reports:?}");

    render(&folder, "-o a.gif").ok();
    let gpu = Gpu::headless().unwrap();
    let gif = decode(&folder, "a.gif");
    for (index, gif_frame) in gif.iter().enumerate() {
        let shown = render::still(&gpu, &timeline.frame(index as f64 / 10.0), [160, 90]).unwrap();
        assert!(folder.picture(&format!("frames/{index:02}.png")) == shown && *gif_frame == shown, "frame {index}");
    }
    assert_eq!(gif.len(), 26);
    render(&folder, "-o still.png --at 2.1").ok();
    assert!(folder.picture("still.png") == folder.picture("frames/21.png"));
}

#[test]
fn frames_left_from_a_longer_sequence_are_pointed_out() {
    let folder = Folder::with_scene(MOVING);
    render(&folder, "-o %d.png --fps 3").ok();
    render(&folder, "-o %d.png --fps 2").fails(0, "`3.png` is left from before");
}

#[test]
fn sounds_are_mixed_in_on_time() {
    let folder = Folder::with_scene(
        "scene{ size = {32, 18} }
         wait(0.5) audio{ 'low.wav' }
         wait(0.25) audio{ 'high.flac', volume = 0.5 }
         wait(1)",
    );
    tool(&folder, "ffmpeg", "-f lavfi -i aevalsrc=0.4*cos(2*PI*400*t):d=0.5:s=44100 low.wav");
    tool(&folder, "ffmpeg", "-f lavfi -i aevalsrc=0.4*cos(2*PI*2000*t):d=0.5:s=22050 high.flac");
    for (file, from) in [("a.mp4", 0.0), ("a.webm", 0.0), ("a.mov", 0.0), ("late.mp4", 0.3)] {
        render(&folder, &format!("-o {file} --from {from}")).ok();
        let raw = tool(&folder, "ffmpeg", &format!("-i {file} -af pan=mono|c0=c0 -ar 48000 -f f32le -")).stdout;
        let samples: Vec<f64> = raw.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes).into()).collect();
        let time = |index: usize| from + index as f64 / 48_000.0;
        let loud = |sample: &f64| sample.abs() > 0.1;
        let heard = [samples.iter().position(loud), samples.iter().rposition(loud)].map(|index| time(index.unwrap()));
        assert!((heard[0] - 0.5).abs() < 0.008 && (heard[1] - 1.25).abs() < 0.008, "{file}: heard {heard:?}");
        assert!((time(samples.len()) - 1.77).abs() < 0.04, "{file} lasts {}", time(samples.len()));

        let both = &samples[((0.8 - from) * 48_000.0) as usize..][..4800];
        for (hertz, want) in [(400.0, 0.4), (2000.0, 0.2)] {
            let turn = |index: usize| glam::DVec2::from_angle(std::f64::consts::TAU * hertz * time(index));
            let sum: glam::DVec2 = both.iter().enumerate().map(|(index, &sample)| turn(index) * sample).sum();
            let level = 2.0 * sum.length() / both.len() as f64;
            assert!((level - want).abs() < 0.02, "{file}: {level} at {hertz} Hz");
        }
    }
}

#[test]
fn an_svg_is_paths_that_another_renderer_draws_as_we_do() {
    let folder = Folder::empty();
    let quarters = |x: u32, y: u32| image::Rgba([if x < 32 { 255 } else { 0 }, if y < 16 { 255 } else { 0 }, 90, 255]);
    RgbaImage::from_fn(64, 32, quarters).save(folder.path("quarters.png")).unwrap();
    folder.write(
        "art.svg",
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10">
            <linearGradient id="g" x2="0.3" spreadMethod="reflect"><stop/><stop offset="1" stop-color="#fff"/></linearGradient>
            <mask id="m"><rect width="10" height="5" fill="url(#g)"/></mask>
            <rect width="10" height="10" fill="gold" mask="url(#m)"/>
            <circle r="1" transform="matrix(3 0 1 1 5 8)" fill="none" stroke="url(#g)" stroke-width="0.6"/>
            <path d="M0 5h2v2h-2zM1 6h2v2h-2z" fill="red" fill-rule="evenodd"/></svg>"##,
    );
    for content in [
        "add(text{ 'a <b> & c', size = 2, fill = 'gold' }) camera.zoom = 1.5 camera.rotation = 0.3",
        "add(square{ size = 6, rotation = 0.4, fill = gradient{ 'red', 'blue' } })",
        "add(circle{ radius = 3, scale = {2, 1}, stroke_width = 40, stroke = gradient{ 'white', '#ff000080', radius = 4 } })",
        "add(line{ from = {-6, 0}, to = {6, 1}, stroke_width = 30, dash = {0.5, 0.8} })",
        "add(circle{ radius = 3, stroke_width = 30, dash = {0.7, 0.4}, cap = 'butt' })",
        "add(square{ size = 6, fill = 'white', clip = circle{ radius = 3, at = {2, 1} } })",
        "add(square{ size = 4, fill = 'white', blur = 0.3 })",
        "add(square{ size = 4, fill = 'white', shadow = { color = 'red', blur = 0.2, offset = {1, -1} } })",
        "add(group{ square{ size = 4, fill = 'red' }, square{ size = 4, fill = 'lime', at = {2, 2} }, opacity = 0.5 })",
        "add(image{ 'quarters.png', rotation = 0.5, opacity = 0.8 })",
        "add(svg{ 'art.svg', height = 8 })",
        "add(particles{ count = 40, shape = star{ fill = 'white' }, size = {0.5, 1}, depth = 0.5 })",
    ] {
        folder.write("scene.luau", format!("scene{{ size = {{480, 270}}, background = 'black' }} {content}"));
        render(&folder, "-o a.svg --at 0").ok();
        render(&folder, "-o a.png --at 0").ok();
        assert_eq!(folder.read("a.svg").contains("<image"), content.contains("image{"), "{content}");
        tool(&folder, "ffmpeg", "-y -i a.svg theirs.png");
        let ours = folder.picture("a.png");
        let theirs = folder.picture("theirs.png");
        assert_eq!(ours.dimensions(), theirs.dimensions());
        let inked = ours.pixels().filter(|pixel| pixel.0 != [0, 0, 0, 255]).count();
        let pairs = ours.pixels().zip(theirs.pixels());
        let off = pairs.filter(|(a, b)| (0..4).any(|i| a[i].abs_diff(b[i]) > 40)).count();
        assert!(inked > 500 && off * 50 < inked, "{content}: {off} of {inked} pixels are off");
    }
}
