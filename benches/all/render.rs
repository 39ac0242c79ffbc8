//! Whole frames: sampling a scene, preparing the draw, and waiting for the device.

use inbetween::render::{Drawing, Gpu, Renderer};
use inbetween::scene::Timeline;

use crate::measure::{median, timed};
use crate::scenes::{self, SIZE};

/// The scenes of a usual size, and one of large shapes and effects.
pub fn frames() {
    run(&[
        "hello",
        "long",
        "text",
        "shapes",
        "morph",
        "cards",
        "shadows",
        "arrows",
        "warp",
        "live-field",
        "orbit",
        "glass",
        "ripple",
        "cloud",
        "terrain",
    ]);
}

/// The scenes of very many moving shapes.
pub fn crowds() {
    run(&["crowd-10k", "crowd-100k"]);
}

/// One frame's milliseconds, and what was drawn.
struct Sample {
    sampling: f64,
    whole: f64,
    drawing: Drawing,
}

fn run(names: &[&str]) {
    let (gpu, opening) = timed(|| Gpu::headless().unwrap());
    println!(
        "{}, opened in {opening:.0} ms. Milliseconds a frame at {SIZE:?}: medians, but for the first and the 95th percentile.\n",
        gpu.adapter.get_info().name
    );
    println!(
        "| Scene | First | Sampling | Preparing | Own work | Frame in play | 95th | Seek | Full redraw | Tessellated later |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    for name in names {
        let timeline = scenes::load(name);
        let mut times = scenes::times(&timeline);
        let mut player = Player::new(&gpu, &timeline);
        let first = player.show(times[0]).whole;
        let play: Vec<_> = times[1..].iter().map(|&time| player.show(time)).collect();
        let redraw = median(times.iter().step_by(4).map(|&time| {
            player.renderer.forget();
            player.show(time).whole
        }));
        let mut random = fastrand::Rng::with_seed(0);
        times.fill_with(|| random.f64() * timeline.duration());
        let seek = median(times.iter().step_by(2).map(|&time| player.show(time).whole));
        let preparing = |sample: &Sample| sample.drawing.preparation.as_secs_f64() * 1000.0;
        let mut wholes: Vec<_> = play.iter().map(|sample| sample.whole).collect();
        wholes.sort_by(f64::total_cmp);
        println!(
            "| {name} | {first:.1} | {:.2} | {:.2} | {:.2} | {:.2} | {:.2} | {seek:.2} | {redraw:.2} | {} |",
            median(play.iter().map(|sample| sample.sampling)),
            median(play.iter().map(preparing)),
            median(play.iter().map(|sample| sample.sampling + preparing(sample))),
            wholes[wholes.len() / 2],
            wholes[wholes.len() * 95 / 100],
            play.iter().map(|sample| sample.drawing.tessellated).sum::<usize>(),
        );
    }
}

struct Player<'a> {
    gpu: &'a Gpu,
    timeline: &'a Timeline,
    renderer: Renderer,
    target: wgpu::Texture,
}

impl<'a> Player<'a> {
    fn new(gpu: &'a Gpu, timeline: &'a Timeline) -> Self {
        let renderer = Renderer::new(&gpu.device, &gpu.queue);
        Self { gpu, timeline, target: renderer.target(SIZE).unwrap(), renderer }
    }

    fn show(&mut self, time: f64) -> Sample {
        let ((sampling, drawing), whole) = timed(|| {
            let (frame, sampling) = timed(|| self.timeline.frame(time));
            let drawing = self.renderer.draw(&frame, &self.target).unwrap();
            let ((), dropping) = timed(|| drop(frame));
            self.gpu.finish().unwrap();
            (sampling + dropping, drawing)
        });
        Sample { sampling, whole, drawing }
    }
}
