//! The playhead and how it moves. It is told how much time has passed, and reads no clock itself.

/// The speeds on offer.
pub const SPEEDS: [f64; 6] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0];

/// Times closer than this, in seconds, are the same moment.
pub const INSTANT: f64 = 1e-6;

/// Where the playhead is and where it is going.
#[derive(Clone, Debug, PartialEq)]
pub struct Transport {
    duration: f64,
    fps: f64,
    /// It may lie past the end, so that a save that shortens the scene for a moment does not lose the place.
    /// Infinity stays at the end, however long the scene becomes.
    position: f64,
    run: Option<Playback>,
    speed: f64,
    looping: bool,
    loop_in: Option<f64>,
    loop_out: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Playback {
    /// Times the chosen speed; negative backwards.
    pace: f64,
    /// Where it stops, whatever the loop says.
    hold: Option<f64>,
}

impl Default for Transport {
    fn default() -> Self {
        Self {
            duration: 0.0,
            fps: 60.0,
            position: 0.0,
            run: None,
            speed: 1.0,
            looping: true,
            loop_in: None,
            loop_out: None,
        }
    }
}

impl Transport {
    /// Takes the length and frame rate of a newly loaded scene.
    pub fn set_scene(&mut self, duration: f64, fps: f64) {
        self.duration = duration;
        self.fps = fps;
    }

    pub fn duration(&self) -> f64 {
        self.duration
    }

    pub fn fps(&self) -> f64 {
        self.fps
    }

    /// The playhead, between frames too.
    pub fn position(&self) -> f64 {
        self.position.min(self.duration)
    }

    /// The time that the picture shows: in play, always that of a frame of the export.
    pub fn time(&self) -> f64 {
        match self.run {
            Some(_) if self.position < self.duration => (self.position * self.fps + INSTANT).floor() / self.fps,
            _ => self.position(),
        }
    }

    /// The number of the frame at `time`. The closing frame shows the end.
    pub fn frame_at(&self, time: f64) -> u64 {
        let frames = time * self.fps;
        (if time >= self.duration { (frames - INSTANT).ceil() } else { frames.round() }) as u64
    }

    /// The time of the frame nearest to `time`.
    pub fn nearest_frame(&self, time: f64) -> f64 {
        if time >= self.duration { self.duration } else { self.time_of_frame(self.frame_at(time)) }
    }

    fn time_of_frame(&self, frame: u64) -> f64 {
        (frame as f64 / self.fps).min(self.duration)
    }

    /// Scene seconds a second, negative backwards; `None` when the playhead stands still.
    pub fn rate(&self) -> Option<f64> {
        let fastest = SPEEDS[SPEEDS.len() - 1];
        self.run.filter(|_| self.duration > 0.0).map(|run| (run.pace * self.speed).clamp(-fastest, fastest))
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    pub fn set_speed(&mut self, speed: f64) {
        self.speed = speed;
        self.run = self.run.map(|run| Playback { pace: run.pace.signum(), ..run });
    }

    pub fn is_looping(&self) -> bool {
        self.looping
    }

    pub fn toggle_looping(&mut self) {
        self.looping = !self.looping;
    }

    /// The span between loop in and out, if either is set and the scene reaches into it.
    pub fn loop_range(&self) -> Option<[f64; 2]> {
        self.loop_in.or(self.loop_out)?;
        let from = self.loop_in.unwrap_or(0.0);
        let to = self.loop_out.unwrap_or(f64::INFINITY).min(self.duration);
        (to - from > INSTANT).then_some([from, to])
    }

    /// Sets both ends of the loop, or clears them.
    pub fn set_loop_range(&mut self, range: Option<[f64; 2]>) {
        (self.loop_in, self.loop_out) = range.map(|[from, to]| (from, to)).unzip();
    }

    pub fn set_loop_in(&mut self) {
        let time = self.time();
        (self.loop_in, self.loop_out) = (Some(time), self.loop_out.filter(|&out| out > time));
    }

    pub fn set_loop_out(&mut self) {
        let time = self.time();
        self.loop_in = self.loop_in.filter(|&start| start < time);
        self.loop_out = Some(time);
    }

    /// The span that play keeps within.
    pub fn played_range(&self) -> [f64; 2] {
        match self.run.and_then(|run| run.hold) {
            Some(hold) => [0.0, hold.min(self.duration)],
            None => self.loop_range().unwrap_or([0.0, self.duration]),
        }
    }

    /// Stops at `time`. Infinity is the end, and stays the end over reloads.
    pub fn seek(&mut self, time: f64) {
        self.run = None;
        self.position = if time == f64::INFINITY { time } else { time.clamp(0.0, self.duration) };
    }

    pub fn step(&mut self, frames: i64) {
        self.seek(self.time_of_frame(self.frame_at(self.time()).saturating_add_signed(frames)));
    }

    pub fn pause(&mut self) {
        if self.run.is_some() {
            self.seek(self.time());
        }
    }

    pub fn toggle_play(&mut self) {
        if self.rate().is_some() { self.pause() } else { self.play(1.0) }
    }

    /// Plays forwards (1) or backwards (−1), or twice as fast if it already does.
    pub fn play(&mut self, direction: f64) {
        let pace = self.rate().filter(|rate| rate * direction > 0.0).map_or(direction, |rate| 2.0 * rate / self.speed);
        self.run = Some(Playback { pace, hold: None });
        let [from, to] = self.played_range();
        let (first, last) = if direction > 0.0 { (from, to) } else { (to, from) };
        let goes_on = (from..=to).contains(&self.position()) && (self.position() - last).abs() > INSTANT;
        self.position = if goes_on { self.position() } else { first };
    }

    /// Plays from here and stops exactly at `hold`.
    pub fn play_until(&mut self, hold: f64) {
        self.position = self.position();
        self.run = Some(Playback { pace: 1.0, hold: Some(hold) });
    }

    /// Moves on by `elapsed` real seconds. However long that is, play keeps real time and frames are dropped.
    pub fn advance(&mut self, elapsed: f64) {
        let Some(rate) = self.rate() else { return };
        let [from, to] = self.played_range();
        let next = self.position() + elapsed * rate;
        let is_in_range = if rate > 0.0 { next < to } else { next > from };
        if is_in_range {
            self.position = next.clamp(from, to);
        } else if self.looping && self.run.is_some_and(|run| run.hold.is_none()) {
            self.position = from + (next - from).rem_euclid(to - from);
        } else {
            self.seek(next.clamp(from, to));
        }
    }

    /// Real seconds until the picture next changes.
    pub fn until_next_frame(&self) -> Option<f64> {
        let rate = self.rate()?;
        let into_frame = (self.position() - self.time()).max(0.0);
        Some(if rate > 0.0 { 1.0 / self.fps - into_frame } else { into_frame } / rate.abs())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn transport(duration: f64) -> Transport {
        let mut transport = Transport::default();
        transport.set_scene(duration, 10.0);
        transport
    }

    #[test]
    fn a_slow_frame_is_dropped_and_real_time_is_kept() {
        let mut transport = transport(4.0);
        transport.toggle_play();
        transport.advance(1.27);
        assert_eq!(transport.time(), 1.2);
        assert!((transport.until_next_frame().unwrap() - 0.03).abs() < 1e-9);
        transport.advance(9.0);
        assert_eq!(transport.time(), 2.2);
    }

    #[test]
    fn shuttling_doubles_up_to_the_fastest_speed_and_turns_at_once() {
        let mut transport = transport(4.0);
        let rates = [1.0, 1.0, 1.0, 1.0, -1.0, -1.0].map(|direction| {
            transport.play(direction);
            transport.rate().unwrap()
        });
        assert_eq!(rates, [1.0, 2.0, 4.0, 4.0, -1.0, -2.0]);
        transport.advance(0.5);
        assert_eq!(transport.time(), 3.0);
    }

    #[test]
    fn without_looping_it_stops_at_the_end_and_then_starts_over() {
        let mut transport = transport(1.25);
        transport.toggle_looping();
        transport.toggle_play();
        transport.advance(2.0);
        assert_eq!((transport.time(), transport.rate()), (1.25, None));
        transport.toggle_play();
        assert_eq!((transport.time(), transport.rate()), (0.0, Some(1.0)));
    }

    #[test]
    fn steps_reach_the_closing_frame_and_come_back() {
        let mut transport = transport(1.21);
        transport.step(100);
        assert_eq!((transport.time(), transport.frame_at(1.21)), (1.21, 13));
        transport.step(-1);
        assert_eq!(transport.time(), 1.2);
        transport.step(-100);
        assert_eq!(transport.time(), 0.0);
    }

    #[test]
    fn play_keeps_within_the_loop_range_in_both_directions() {
        let mut transport = transport(4.0);
        transport.set_loop_range(Some([1.0, 2.0]));
        transport.play(1.0);
        transport.advance(1.5);
        assert_eq!(transport.time(), 1.5);
        transport.play(-1.0);
        transport.advance(0.75);
        assert_eq!(transport.position(), 1.75);
    }

    #[test]
    fn the_place_survives_a_shorter_scene_and_the_end_stays_the_end() {
        let mut transport = transport(4.0);
        transport.seek(3.0);
        transport.set_scene(1.0, 10.0);
        assert_eq!(transport.time(), 1.0);
        transport.set_scene(5.0, 10.0);
        assert_eq!(transport.time(), 3.0);
        transport.seek(f64::INFINITY);
        transport.set_scene(7.0, 10.0);
        assert_eq!(transport.time(), 7.0);
    }

    #[test]
    fn a_hold_stops_exactly_there_despite_looping() {
        let mut transport = transport(4.0);
        transport.play_until(1.234);
        transport.advance(3.0);
        assert_eq!((transport.time(), transport.rate()), (1.234, None));
    }
}
