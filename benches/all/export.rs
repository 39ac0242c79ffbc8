//! Whole `render` commands at 1080p and 60 fps, beside Manim CE and ManimGL when `MANIM` and `MANIMGL` name their programs.
//!
//! Install each in a virtual environment of its own: `pip install manim`, and `pip install manimgl "setuptools<80"`.
//! On Debian they need libcairo2-dev, libpango1.0-dev, libgl1-mesa-dri, libglu1-mesa and xvfb.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::measure::{median, timed};

const BENCHES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches");
const VIDEOS: [&str; 4] = ["hello", "shapes", "morph", "text"];
/// A command is timed this often, or until it has taken this many seconds in all.
const MOST_RUNS: usize = 5;
const MOST_SECONDS: f64 = 8.0;

enum Tool {
    Ours,
    Manim(PathBuf),
    ManimGl(PathBuf),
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
    fn psnr(&self, scene: &str, video: &Path) -> [f64; 2] {
        let (frames, _) = self.write(scene, Product::Frames);
        // Neither Manim tags its video, and both convert with ffmpeg's default matrix.
        let matrix = if matches!(self, Self::Ours) { "bt709" } else { "bt601" };
        let exact = "flags=accurate_rnd+full_chroma_int+bicubic";
        let by_number = "settb=1/60,setpts=N";
        let graph = format!(
            "[0]{by_number},split[yuv][decode]; [1]{by_number},format=rgb24,split[encode][true_rgb];
             [encode]scale=out_color_matrix={matrix}:{exact},format=yuv420p[true_yuv]; [yuv][true_yuv]psnr;
             [decode]scale=in_color_matrix={matrix}:{exact},format=rgb24[rgb]; [rgb][true_rgb]psnr"
        );
        let mut ffmpeg = Command::new("ffmpeg");
        let said = said_by(
            ffmpeg.arg("-i").arg(video).arg("-i").arg(&frames.path).args(["-lavfi", &graph, "-f", "null", "-"]),
        );
        ["PSNR y:", "PSNR r:"].map(|label| {
            let mut words = said.split_once(label).unwrap().1.split(' ');
            words.find_map(|word| word.strip_prefix("average:")).unwrap().parse().unwrap()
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
    let tools = [Some(Tool::Ours), program("MANIM").map(Tool::Manim), program("MANIMGL").map(Tool::ManimGl)];
    let tools: Vec<_> = tools.into_iter().flatten().collect();
    // The first run of each fills its caches of bytecode, fonts and shaders.
    tools.iter().for_each(|tool| drop(tool.write("text", Product::LastPicture)));

    println!("| Scene | Tool | Seconds | kB | PSNR, YUV | PSNR, RGB |\n|---|---|---|---|---|---|");
    let lead = |scene: &str, product: Product| {
        let row = |tool: &Tool| {
            let (Written { path, _folder }, seconds) = tool.time(scene, product);
            let quality = (product == Product::Mp4).then(|| tool.psnr(scene, &path));
            let quality = quality.map_or("|".into(), |[yuv, rgb]| format!("{yuv:.1} | {rgb:.1}"));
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
