//! Frame rates as the fractions that video files hold.

use std::fmt;

/// Frames a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum FrameRate {
    /// So many frames in 1.001 seconds, as on NTSC television.
    Broadcast(f64),
    Plain(f64),
}

impl FrameRate {
    /// The rate that people mean by this number: 29.97 is short for 30000/1001, and 23.98 for 24000/1001.
    pub fn near(fps: f64) -> Self {
        let frames = (fps * 1.001).round();
        let is_broadcast =
            frames > 0.0 && (frames % 6.0 == 0.0 || frames == 15.0) && (fps - frames / 1.001).abs() < 0.005;
        if is_broadcast { Self::Broadcast(frames) } else { Self::Plain(fps) }
    }

    pub fn per_second(self) -> f64 {
        match self {
            Self::Broadcast(frames) => frames * 1000.0 / 1001.0,
            Self::Plain(fps) => fps,
        }
    }
}

/// As ffmpeg takes it.
impl fmt::Display for FrameRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Broadcast(frames) => write!(f, "{frames}000/1001"),
            Self::Plain(fps) => write!(f, "{fps}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_short_forms_of_broadcast_rates_become_fractions() {
        let written = [23.976, 23.98, 29.97, 30000.0 / 1001.0, 59.94, 119.88, 30.0, 6.0, 29.9, 12.5, 0.01];
        let meant = "24000/1001 24000/1001 30000/1001 30000/1001 60000/1001 120000/1001 30 6 29.9 12.5 0.01";
        assert_eq!(written.map(|fps| FrameRate::near(fps).to_string()).join(" "), meant);
    }
}
