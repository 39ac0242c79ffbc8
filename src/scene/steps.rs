//! The calls by which a script spent its time, so that the studio can show them and edit them.

use super::{CallStack, ObjectId, RunId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StepKind {
    Play(RunId),
    Start(RunId),
    Sound,
    Wait,
    /// `wait(clip)`.
    WaitForClip,
    WaitUntil,
    /// `wait_for`.
    WaitForWords,
    Mark,
}

/// One call. Its times are on the viewer's clock once the timeline is sealed.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub kind: StepKind,
    pub stack: CallStack,
    /// Where the cursor was. What is started may start later than that.
    pub cursor: f64,
    pub start: f64,
    pub end: f64,
    /// Its end on the script's clock, which is what `wait_until` takes.
    pub script_end: f64,
}

impl Step {
    pub fn is_wait(&self) -> bool {
        matches!(self.kind, StepKind::Wait | StepKind::WaitForClip | StepKind::WaitUntil | StepKind::WaitForWords)
    }

    pub fn moves_the_cursor(&self) -> bool {
        self.is_wait() || matches!(self.kind, StepKind::Play(_))
    }

    pub fn run(&self) -> Option<RunId> {
        if let StepKind::Play(run) | StepKind::Start(run) = self.kind { Some(run) } else { None }
    }
}

/// A line such as `a.x = 1`, outside any body that runs at each frame.
#[derive(Clone, Debug)]
pub(crate) struct Assignment {
    pub object: ObjectId,
    pub key: &'static str,
    /// On the script's clock.
    pub time: f64,
    pub stack: CallStack,
}
