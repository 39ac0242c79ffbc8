//! Laws of the timing model, on random nested trees, against a plain fold that is written from the manual alone.

use fastrand::Rng;
use inbetween::timing::Curve;

use crate::scenes::{assert_near, numbers, timeline};

const CURVES: [&str; 7] = ["linear", "smooth", "quad_in", "back_out", "bounce_out", "back_and_forth", "reverse"];

#[derive(Clone)]
enum Does {
    Shift(f64),
    Move(f64),
    Together(Vec<Node>, f64),
    Sequence(Vec<Node>, f64),
}

#[derive(Clone)]
struct Node {
    does: Does,
    duration: Option<f64>,
    slot: [f64; 2],
    reverse: bool,
    times: f64,
    alternate: bool,
    behavior: &'static str,
    ease: &'static str,
}

fn pick<T: Copy>(random: &mut Rng, usual: T, others: &[T]) -> T {
    if random.u8(0..3) == 0 { others[random.usize(..others.len())] } else { usual }
}

impl Node {
    fn random(random: &mut Rng, depth: u32) -> Self {
        let children = |random: &mut Rng| (0..random.u8(2..4)).map(|_| Self::random(random, depth - 1)).collect();
        let does = match random.u8(0..if depth == 0 { 3 } else { 9 }) {
            0 => Does::Move(random.i8(-4..5).into()),
            1 | 2 => Does::Shift(random.i8(1..5).into()),
            3..6 => Does::Together(children(random), pick(random, 0.0, &[0.25, 0.5])),
            _ => Does::Sequence(children(random), pick(random, 0.0, &[0.25, 0.5])),
        };
        Self {
            does,
            duration: pick(random, None, &[Some(0.5), Some(1.5), Some(3.0)]),
            slot: pick(random, [0.0, 1.0], &[[0.13, 0.9], [0.31, 1.0], [0.0, 0.6]]),
            reverse: pick(random, false, &[true, false]),
            times: pick(random, 1.0, &[2.0, 1.5, 1.0]),
            alternate: random.bool(),
            behavior: pick(random, "linear", &["back_and_forth_linear", "linear"]),
            ease: pick(random, "linear", &CURVES),
        }
    }

    fn luau(&self) -> String {
        let list = |children: &[Node]| children.iter().map(Self::luau).collect::<Vec<_>>().join(", ");
        let head = match &self.does {
            Does::Shift(by) => format!("shift{{ sq, by = {{{by}, 0}}"),
            Does::Move(to) => format!("move{{ sq, to = {{{to}, 0}}"),
            Does::Together(children, stagger) => format!("together{{ {}, stagger = {stagger}", list(children)),
            Does::Sequence(children, gap) => format!("sequence{{ {}, gap = {gap}", list(children)),
        };
        let Self { slot: [from, to], reverse, times, alternate, behavior, ease, .. } = self;
        let duration = self.duration.map_or("nil".to_owned(), |seconds| seconds.to_string());
        format!(
            "{head}, duration = {duration}, slot = {{{from}, {to}}}, reverse = {reverse}, times = {times}, \
             alternate = {alternate}, behavior = '{behavior}', ease = '{ease}' }}"
        )
    }

    fn natural_length(&self) -> f64 {
        match &self.does {
            Does::Together(children, _) => children.iter().map(Self::length).fold(0.0, f64::max),
            Does::Sequence(children, gap) => children.iter().map(|child| child.length() + gap).sum::<f64>() - gap,
            _ => 1.0,
        }
    }

    fn length(&self) -> f64 {
        self.duration.unwrap_or_else(|| self.natural_length())
    }

    fn progress(&self, clock: f64) -> f64 {
        let x = ((clock.clamp(0.0, 1.0) - self.slot[0]) / (self.slot[1] - self.slot[0])).clamp(0.0, 1.0);
        let x = if self.reverse { 1.0 - x } else { x } * self.times;
        let pass = (x.ceil() - 1.0).max(0.0);
        let x = if self.alternate && pass % 2.0 == 1.0 { 1.0 - (x - pass) } else { x - pass };
        [self.behavior, self.ease].iter().fold(x, |x, curve| curve.parse::<Curve>().unwrap().at(x))
    }

    /// Each animation that has begun: where its slot opens, what it does and its progress.
    fn begun(&self, clock: f64, start: f64, length: f64, found: &mut Vec<(f64, Does, f64)>) {
        let p = self.progress(clock);
        let total = self.natural_length();
        let start = start + self.slot[0] * length;
        let length = (self.slot[1] - self.slot[0]) * length;
        let mut enter = |child: &Node, from: f64, share: f64| {
            child.begun((p.clamp(0.0, 1.0) - from) / share, start + from * length, share * length, found);
        };
        match &self.does {
            Does::Together(children, stagger) => children.iter().enumerate().for_each(|(index, child)| {
                let from = index as f64 * stagger / (children.len() - 1) as f64;
                enter(child, from, (1.0 - stagger) * child.length() / total);
            }),
            Does::Sequence(children, gap) => {
                let mut from = 0.0;
                for child in children {
                    if p.max(0.0) >= from / total - 1e-12 {
                        enter(child, from / total, child.length() / total);
                    }
                    from += child.length() + gap;
                }
            }
            leaf => found.push((start, leaf.clone(), p)),
        }
    }
}

/// Trees that are started one after another, overlapping.
struct Script(Vec<(f64, Node)>);

impl Script {
    fn random(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        Self((0..4).map(|index| (f64::from(index) * 1.377, Node::random(&mut random, 3))).collect())
    }

    fn luau(&self) -> String {
        let starts = self.0.iter().map(|(start, node)| format!("wait_until({start}) start({})\n", node.luau()));
        format!("local sq = square{{ name = 'sq' }}\n{}", starts.collect::<String>())
    }

    fn x_at(&self, time: f64) -> f64 {
        let mut begun = Vec::new();
        for (start, node) in self.0.iter().filter(|(start, _)| *start <= time) {
            node.begun((time - start) / node.length(), *start, node.length(), &mut begun);
        }
        begun.sort_by_key(|(start, ..)| (start * 1e7).round() as i64);
        begun.into_iter().fold(0.0, |x, (_, does, p)| match does {
            Does::Shift(by) => x + by * p,
            Does::Move(to) => x + (to - x) * p,
            _ => x,
        })
    }
}

#[test]
fn the_sampler_equals_a_plain_fold_over_everything() {
    for seed in 0..150 {
        let script = Script::random(seed);
        let timeline = timeline(&script.luau());
        let mut random = Rng::with_seed(seed);
        for time in (0..25).map(|_| random.f64() * timeline.duration()) {
            let found = numbers(&timeline, time, "sq.at")[0];
            let expected = script.x_at(time);
            assert!((found - expected).abs() < 1e-3, "seed {seed} at {time}: {found}, not {expected}");
        }
    }
}

#[test]
fn reverse_mirrors_time() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let tree = Node::random(&mut random, 3).luau();
        let [forwards, backwards] = [false, true].map(|reverse| {
            timeline(&format!("local sq = square{{ name = 'sq' }} play(together{{ {tree}, reverse = {reverse} }})"))
        });
        for time in (0..10).map(|_| random.f64() * forwards.duration()) {
            assert_near(&backwards, forwards.duration() - time, "sq.at", &numbers(&forwards, time, "sq.at"));
        }
    }
}

#[test]
fn rewind_retraces_a_clip_and_restores_its_first_state() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let node = Node::random(&mut random, 3);
        let timeline = timeline(&format!(
            "local sq = square{{ name = 'sq', at = {{1, 2}} }} play(rewind(play({}))) wait(1)",
            node.luau()
        ));
        let length = node.length();
        for time in (0..10).map(|_| random.f64() * length) {
            assert_near(&timeline, 2.0 * length - time, "sq.at", &numbers(&timeline, time, "sq.at"));
        }
        assert_eq!(numbers(&timeline, 2.0 * length + 0.5, "sq.at"), numbers(&timeline, 0.0, "sq.at"), "seed {seed}");
    }
}

#[test]
fn a_long_run_of_short_steps_does_not_drift() {
    let timeline = timeline(
        "local sq = square{ name = 'sq' }
         for i = 1, 11000 do play(shift{ sq, by = {0.001, 0}, duration = 1 / 11, effects = { scale = 3, alpha = 0.1, jump = 1 } }) end",
    );
    assert_eq!(timeline.duration(), 1000.0);
    assert!((numbers(&timeline, 1000.0, "sq.at")[0] - 11.0).abs() < 1e-10);
    assert_eq!(numbers(&timeline, 1000.0, "sq.scale"), [1.0, 1.0]);
    assert_eq!(numbers(&timeline, 1000.0, "sq.opacity"), [1.0]);
}
