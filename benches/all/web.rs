//! Each example as Lottie and as animated SVG, beside its mp4.

use std::io::Write;

use crate::common::{Folder, repository};
use crate::measure::{median, timed};

pub fn run() {
    let folder = Folder::empty();
    let mut scenes: Vec<_> =
        std::fs::read_dir(repository("examples")).unwrap().map(|entry| entry.unwrap().path()).collect();
    scenes.retain(|scene| scene.extension().is_some_and(|ending| ending == "luau"));
    scenes.sort();
    let mut ratios = Vec::new();
    println!("{:<18} kB and ms of Lottie and of SVG, both gzipped, and of mp4", "example");
    for scene in scenes {
        let export = |name: &str| {
            let (ran, ms) = timed(|| folder.run(&["render", scene.to_str().unwrap(), "-o", name]));
            let mut file = std::fs::read(folder.path(name)).ok().filter(|_| ran.status == Some(0))?;
            if name != "a.mp4" {
                let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
                file = gzip.write_all(&file).and_then(|()| gzip.finish()).unwrap();
            }
            Some([file.len() as f64 / 1000.0, ms])
        };
        print!("{:<18}", scene.file_stem().unwrap().display());
        let Some(figures) = ["a.json", "a.svg", "a.mp4"].into_iter().map(export).collect::<Option<Vec<_>>>() else {
            println!(" is refused");
            continue;
        };
        figures.iter().for_each(|[kilobytes, ms]| print!(" {kilobytes:>8.0} {ms:>6.0}"));
        println!();
        ratios.push([
            figures[0][0] / figures[2][0],
            figures[1][0] / figures[2][0],
            figures[2][1] / figures[0][1].max(figures[1][1]),
        ]);
    }
    let [lottie, svg, speed] = [0, 1, 2].map(|column| median(ratios.iter().map(|row| row[column])));
    let least = ratios.iter().map(|row| row[2]).fold(f64::INFINITY, f64::min);
    println!(
        "median size against the mp4: Lottie {lottie:.3}, SVG {svg:.3}; speed against it: median {speed:.0}×, least {least:.1}×"
    );
}
