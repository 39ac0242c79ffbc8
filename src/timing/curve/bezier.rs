//! CSS's cubic Bézier. Finding the parameter for an x is the cost, so y is tabled as a polynomial of x in each of
//! many cells, and the parameter is sought only where the curve is too steep for that.

const CELLS: u32 = 64;
/// How near a cell's polynomial must be to the curve.
const ACCURACY: f64 = 5e-8;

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

    fn bend(self, s: f64) -> f64 {
        6.0 * self.0[0] * s + 2.0 * self.0[1]
    }

    /// The `s` at which this rising cubic is `value`. Newton's method from `guess`, kept inside a shrinking bracket.
    #[inline(never)]
    fn solve(self, value: f64, guess: f64) -> f64 {
        let mut low = 0.0;
        let mut high = 1.0;
        let mut s = guess.clamp(0.0, 1.0);
        for _ in 0..64 {
            let error = self.at(s) - value;
            if error.abs() <= 1e-14 * value {
                break;
            }
            *(if error < 0.0 { &mut low } else { &mut high }) = s;
            let next = s - error / self.slope(s);
            s = if low < next && next < high { next } else { low.midpoint(high) };
        }
        s
    }
}

#[derive(Clone, Copy)]
enum Cell {
    /// The coefficients of y in the share of the cell, lowest first.
    Gentle([f64; 6]),
    /// The parameters at its ends.
    Steep([f64; 2]),
}

pub struct Bezier {
    x: Cubic,
    y: Cubic,
    cells: [Cell; CELLS as usize],
}

#[inline]
fn quintic([a, b, c, d, e, f]: [f64; 6], t: f64) -> f64 {
    let square = t * t;
    (a + b * t) + square * ((c + d * t) + square * (e + f * t))
}

impl Bezier {
    pub fn new([x1, y1, x2, y2]: [f64; 4]) -> Self {
        let x = Cubic::with_handles(x1, x2);
        let y = Cubic::with_handles(y1, y2);
        let width = 1.0 / f64::from(CELLS);
        // y and its first two derivatives by the share of a cell.
        let jet = |s: f64| {
            let pace = width / x.slope(s);
            let bend = y.bend(s) - y.slope(s) * x.bend(s) / x.slope(s);
            [y.at(s), y.slope(s) * pace, bend * pace * pace]
        };
        let mut end = 0.0;
        let cells = std::array::from_fn(|cell| {
            let start = end;
            end = x.solve((cell + 1) as f64 * width, start + width / x.slope(start).max(0.25));
            // Hermite's polynomial, which shares both jets.
            let [a, b, bend] = jet(start);
            let [end_y, end_slope, end_bend] = jet(end);
            let c = bend / 2.0;
            let p = end_y - a - b - c;
            let q = end_slope - b - bend;
            let r = (end_bend - bend) / 2.0;
            let terms = [a, b, c, 10.0 * p - 4.0 * q + r, 7.0 * q - 15.0 * p - 2.0 * r, 6.0 * p - 3.0 * q + r];
            let fits = |share: f64| {
                let s = start + share * (end - start);
                (quintic(terms, x.at(s) / width - cell as f64) - y.at(s)).abs() < ACCURACY
            };
            // Twice, because an error that is odd about the middle is 0 there.
            if fits(0.35) && fits(0.6) { Cell::Gentle(terms) } else { Cell::Steep([start, end]) }
        });
        Self { x, y, cells }
    }

    #[inline]
    pub fn at(&self, x: f64) -> f64 {
        let scaled = x * f64::from(CELLS);
        let cell = (scaled as u32).min(CELLS - 1);
        let share = scaled - f64::from(cell);
        match self.cells[cell as usize] {
            Cell::Gentle(terms) => quintic(terms, share),
            Cell::Steep([start, end]) => self.y.at(self.x.solve(x, start + share * (end - start))),
        }
    }
}
