//! A thread that does not outlive its owner. The program crashes if it exits while another thread unloads the GPU's driver.

use std::thread::JoinHandle;

/// Waits for its thread, if one could be started, when it is dropped.
pub struct Joined(pub Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}
