//! CSS's cubic Bézier. Finding the parameter for an x is the cost, so a table of cubics guesses it
//! well enough that one Newton step finishes the job.

const CELLS: usize = 32;
/// A Newton step this short leaves an error near its square.
const CONVERGED: f64 = 2e-6;

/// `((a·s + b)·s + c)·s`: one coordinate of a curve from 0 to 1.
#[derive(Clone, Copy)]
struct Cubic([f64; 3]);

impl Cubic {
    fn with_handles(first: f64, second: f64) -> Self {
        Self([1.0 + 3.0 * (first - second), 3.0 * second - 6.0 * first, 3.0 * first])
    }

    #[inline]
    fn at(self, s: f64) -> f64 {
        let [a, b, c] = self.0;
        (a * s + b) * (s * s) + c * s
    }

    #[inline]
    fn slope(self, s: f64) -> f64 {
        let [a, b, c] = self.0;
        (3.0 * a * s + 2.0 * b) * s + c
    }

    /// The `s` at which this rising cubic is `value`. Newton's method from `guess`, kept inside a shrinking bracket.
    fn solve(self, value: f64, guess: f64) -> f64 {
        let (mut low, mut high, mut s) = (0.0, 1.0, guess.clamp(0.0, 1.0));
        for _ in 0..64 {
            let error = self.at(s) - value;
            if error.abs() <= 4.0 * f64::EPSILON * value {
                break;
            }
            *(if error < 0.0 { &mut low } else { &mut high }) = s;
            let next = s - error / self.slope(s);
            s = if low < next && next < high { next } else { low.midpoint(high) };
        }
        s
    }
}

pub struct Bezier {
    x: Cubic,
    y: Cubic,
    /// For each equal cell of x: the parameter at its start, and how that grows across it.
    guesses: [(f64, Cubic); CELLS],
}

impl Bezier {
    pub fn new([x1, y1, x2, y2]: [f64; 4]) -> Self {
        let x = Cubic::with_handles(x1, x2);
        let mut start = 0.0;
        let guesses = std::array::from_fn(|cell| {
            let end = x.solve((cell + 1) as f64 / CELLS as f64, start + 1.0 / CELLS as f64);
            let rise = end - start;
            // Where the curve stands upright the true rate is infinite; three times the mean keeps the guess rising.
            let [first, last] = [start, end].map(|s| (1.0 / (x.slope(s).abs() * CELLS as f64)).min(3.0 * rise));
            let growth = Cubic([first + last - 2.0 * rise, 3.0 * rise - 2.0 * first - last, first]);
            (std::mem::replace(&mut start, end), growth)
        });
        Self { x, y: Cubic::with_handles(y1, y2), guesses }
    }

    #[inline]
    pub fn at(&self, x: f64) -> f64 {
        let scaled = x * CELLS as f64;
        let cell = (scaled as u32).min(CELLS as u32 - 1);
        let (start, growth) = self.guesses[cell as usize];
        let guess = start + growth.at(scaled - f64::from(cell));
        let step = (self.x.at(guess) - x) / self.x.slope(guess);
        self.y.at(if step.abs() < CONVERGED { guess - step } else { self.x.solve(x, guess) })
    }
}
