//! The renderer alone.

/// Times opening the device and drawing a first picture.
pub fn run() {
    use crate::measure::{median, timed};
    use inbetween::render::{Gpu, still};
    let first = |_| timed(|| still(&Gpu::headless().unwrap(), &Default::default(), [1920, 1080]).unwrap()).1;
    println!("open the device and read an empty picture: {:.1} ms", median((0..5).map(first)));
}
