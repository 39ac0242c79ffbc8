//! Whole `render` commands at 1080p and 60 fps, beside the Manims whose programs `MANIM`, `MANIMGL` and `MANIMGX` name.
//!
//! Install each in a virtual environment of its own: `pip install manim`, `pip install manimgl "setuptools<80"`,
//! and on Python 3.13 `pip install manimgx`.
//! On Debian they need libcairo2-dev, libpango1.0-dev, libgl1-mesa-dri, libglu1-mesa and xvfb.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::measure::{median, peak_megabytes, timed};

const BENCHES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches");
const VIDEOS: [&str; 4] = ["hello", "shapes", "morph", "text"];
/// A command is timed this often, or until it has taken this many seconds in all.
const MOST_RUNS: usize = 5;
const MOST_SECONDS: f64 = 8.0;

enum Tool {
    Ours,
    Manim(PathBuf),
    ManimGl(PathBuf),
    ManimGx(PathBuf),
}

#[derive(Clone, Copy, PartialEq)]
enum Product {
    Mp4,
    LastPicture,
    /// Every frame as a PNG, to judge the mp4 by.
    Frames,
}

/// A file that a tool wrote, or the pattern of its numbered files, for as long as the folder lasts.
struct Written {
    path: PathBuf,
    _folder: TempDir,
}

impl Tool {
    fn name(&self) -> &'static str {
        match self {
            Self::Ours => "inbetween",
            Self::Manim(_) => "manim",
            Self::ManimGl(_) => "manimgl",
            Self::ManimGx(_) => "manimgx",
        }
    }

    /// The command, and where in its working folder it writes.
    fn command(&self, scene: &str, product: Product) -> (Command, String) {
        let peer_scenes = format!("{BENCHES}/peers/manim_scenes.py");
        let (mut command, flags, output) = match self {
            Self::Ours => {
                let (flags, output) = match product {
                    Product::Mp4 => ("", "out.mp4"),
                    Product::LastPicture => ("--at end", "out.png"),
                    Product::Frames => ("", "%04d.png"),
                };
                let mut command = Command::new(env!("CARGO_BIN_EXE_inbetween"));
                command.args(["render", &format!("{BENCHES}/scenes/{scene}.luau"), "-o", output]);
                (command, flags, output.to_owned())
            }
            Self::Manim(program) => {
                let (flags, output) = match product {
                    Product::Mp4 => ("", "videos/manim_scenes/1080p60/out.mp4"),
                    Product::LastPicture => ("-s", "images/manim_scenes/out.png"),
                    Product::Frames => ("--format png-sequence", "images/manim_scenes/out/%04d.png"),
                };
                let mut command = Command::new(program);
                command.args(["-qh", "--disable_caching", "--progress_bar", "none", "-o", "out", &peer_scenes, scene]);
                (command, flags, format!("media/{output}"))
            }
            Self::ManimGl(program) => {
                let (flags, output) = match product {
                    Product::Mp4 => ("", "mp4"),
                    Product::LastPicture => ("-s", "png"),
                    Product::Frames => ("--vcodec png --pix_fmt rgb24", "mp4"),
                };
                let mut command = Command::new("xvfb-run");
                command.arg("-a").arg(program).args([&peer_scenes, scene, "-w", "-q", "--hd", "--config_file"]);
                command.arg(format!("{BENCHES}/peers/manimgl.yml"));
                (command, flags, format!("videos/{scene}.{output}"))
            }
            Self::ManimGx(program) => {
                let (verb, flags, output) = match product {
                    Product::Mp4 => ("render", "--preset veryfast", "out.mp4"),
                    Product::LastPicture => ("inspect", "-t end", "out.png"),
                    Product::Frames => ("render", "--preset ultrafast --crf 1", "out.mp4"),
                };
                let mut command = Command::new(program);
                command.args([verb, &peer_scenes, scene, "-o", output]);
                // With no GPU, the software driver that it bundles is many times quicker than the system's.
                if !["/dev/dri", "/dev/nvidia0"].iter().any(|device| Path::new(device).exists()) {
                    command.envs(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"].map(|name| (name, "/nonexistent")));
                }
                (command, flags, output.to_owned())
            }
        };
        command.args(flags.split_whitespace()).env("PEER", self.name()).env("PYTHONDONTWRITEBYTECODE", "1");
        (command, output)
    }

    fn write(&self, scene: &str, product: Product) -> (Written, f64) {
        let folder = tempfile::tempdir().unwrap();
        let (mut command, output) = self.command(scene, product);
        let (_, milliseconds) = timed(|| said_by(command.current_dir(&folder)));
        let path = folder.path().join(output);
        assert!(product == Product::Frames || path.exists(), "{command:?} did not write {}", path.display());
        (Written { path, _folder: folder }, milliseconds / 1000.0)
    }

    /// The product, and the median of the seconds that it takes.
    fn time(&self, scene: &str, product: Product) -> (Written, f64) {
        let (written, first) = self.write(scene, product);
        let mut times = vec![first];
        while times.len() < MOST_RUNS && times.iter().sum::<f64>() < MOST_SECONDS {
            times.push(self.write(scene, product).1);
        }
        (written, median(times))
    }

    /// The video's PSNR against the tool's own frames, in decibels: in its 4:2:0 planes, and decoded to RGB.
    /// ManimGX cannot write lossless frames, so its finest video stands in for them, in those planes only.
    fn psnr(&self, scene: &str, video: &Path) -> [Option<f64>; 2] {
        let (frames, _) = self.write(scene, Product::Frames);
        // Neither CE nor ManimGL tags its video, and both convert with ffmpeg's default matrix.
        let matrix = if matches!(self, Self::Ours) { "bt709" } else { "bt601" };
        let exact = "flags=accurate_rnd+full_chroma_int+bicubic";
        let by_number = "settb=1/60,setpts=N";
        let graph = format!(
            "[0]{by_number},split[yuv][decode]; [1]{by_number},format=rgb24,split[encode][true_rgb];
             [encode]scale=out_color_matrix={matrix}:{exact},format=yuv420p[true_yuv]; [yuv][true_yuv]psnr;
             [decode]scale=in_color_matrix={matrix}:{exact},format=rgb24[rgb]; [rgb][true_rgb]psnr"
        );
        let in_planes = format!("[0]{by_number}[yuv]; [1]{by_number}[true_yuv]; [yuv][true_yuv]psnr");
        let graph = if matches!(self, Self::ManimGx(_)) { in_planes } else { graph };
        let mut ffmpeg = Command::new("ffmpeg");
        let said = said_by(
            ffmpeg.arg("-i").arg(video).arg("-i").arg(&frames.path).args(["-lavfi", &graph, "-f", "null", "-"]),
        );
        ["PSNR y:", "PSNR r:"].map(|label| {
            let mut words = said.split_once(label)?.1.split(' ');
            words.find_map(|word| word.strip_prefix("average:"))?.parse().ok()
        })
    }
}

/// Runs a command that must succeed, and gives its standard error.
fn said_by(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|why| panic!("cannot run {command:?}: {why}"));
    let said = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(output.status.success(), "{command:?} failed: {said}");
    said
}

pub fn run() {
    let program = |variable| std::env::var_os(variable).map(PathBuf::from);
    let tools = [
        Some(Tool::Ours),
        program("MANIM").map(Tool::Manim),
        program("MANIMGL").map(Tool::ManimGl),
        program("MANIMGX").map(Tool::ManimGx),
    ];
    let tools: Vec<_> = tools.into_iter().flatten().collect();
    // The first run of each fills its caches of bytecode, fonts and shaders.
    tools.iter().for_each(|tool| drop(tool.write("text", Product::LastPicture)));

    println!("| Scene | Tool | Seconds | kB | PSNR, YUV | PSNR, RGB |\n|---|---|---|---|---|---|");
    let lead = |scene: &str, product: Product| {
        let row = |tool: &Tool| {
            let (Written { path, _folder }, seconds) = tool.time(scene, product);
            let quality = if product == Product::Mp4 { tool.psnr(scene, &path) } else { [None; 2] };
            let quality = quality.map(|decibels| decibels.map_or(String::new(), |it| format!("{it:.1}"))).join(" | ");
            let kilobytes = fs::metadata(&path).unwrap().len() / 1000;
            println!("| {scene} | {} | {seconds:.2} | {kilobytes} | {quality} |", tool.name());
            seconds
        };
        let times: Vec<_> = tools.iter().map(row).collect();
        times[1..].iter().copied().reduce(f64::min).map(|faster_peer| faster_peer / times[0])
    };
    let leads: Vec<_> = VIDEOS.iter().filter_map(|scene| lead(scene, Product::Mp4)).collect();
    if let Some(still) = lead("long", Product::LastPicture) {
        let mean = leads.iter().product::<f64>().powf(1.0 / leads.len() as f64);
        println!(
            "\nTimes as fast as the faster peer: mp4 {leads:.1?}, geometric mean {mean:.1}; last picture {still:.1}"
        );
    }
}

/// The memory of an export at 8K: the most that the program and its ffmpeg have each held.
pub fn memory() {
    let folder = tempfile::tempdir().unwrap();
    let mut export = Tool::Ours.command("shapes", Product::Mp4).0;
    export.args(["--size", "7680x4320", "--to", "0.6"]).current_dir(&folder).stderr(Stdio::null());
    let (mut export, mut peaks) = (export.spawn().unwrap(), [0; 2]);
    while export.try_wait().unwrap().is_none() {
        let threads = fs::read_dir(format!("/proc/{}/task", export.id())).into_iter().flatten().flatten();
        let mut children = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok());
        let ffmpeg = children.find_map(|children| children.trim().parse().ok());
        for (peak, process) in peaks.iter_mut().zip([Some(export.id()), ffmpeg]) {
            *peak = process.and_then(peak_megabytes).unwrap_or(*peak);
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    assert!(export.wait().unwrap().success());
    println!("shapes at 8K: {} MB, and {} MB in ffmpeg", peaks[0], peaks[1]);
}
