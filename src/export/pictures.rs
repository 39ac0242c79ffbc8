//! Frames as they are: PNG files, and raw bytes on standard output.

use std::io::{self, Write};
use std::sync::Arc;

use rayon::prelude::*;

use super::pipeline::{Picture, Sink};
use super::staging::Staging;
use crate::diagnostic::{Diagnostic, Result};
use crate::shape::encode_png;

/// A PNG file for each frame.
pub(super) struct Pngs<'a> {
    staging: &'a Staging,
    size: [u32; 2],
    written: usize,
    /// The newest picture with its file, for the frames that repeat it.
    last: (Picture, Vec<u8>),
}

impl<'a> Pngs<'a> {
    pub fn new(staging: &'a Staging, size: [u32; 2]) -> Self {
        Self { staging, size, written: 0, last: Default::default() }
    }
}

impl Sink for Pngs<'_> {
    fn write(&mut self, pictures: &[Picture]) -> Result<()> {
        let runs: Vec<_> = pictures.chunk_by(Arc::ptr_eq).collect();
        let encode = |picture| (!Arc::ptr_eq(picture, &self.last.0)).then(|| encode_png(picture, self.size));
        let files: Vec<_> = runs.par_iter().map(|run| encode(&run[0])).collect();
        for (run, file) in runs.into_iter().zip(files) {
            if let Some(file) = file {
                self.last = (run[0].clone(), file);
            }
            for _ in run {
                self.staging.write(self.written, &self.last.1)?;
                self.written += 1;
            }
        }
        Ok(())
    }
}

/// RGBA bytes on standard output.
pub(super) struct Raw;

impl Sink for Raw {
    fn write(&mut self, pictures: &[Picture]) -> Result<()> {
        let mut stdout = io::stdout().lock();
        let written = pictures.iter().try_for_each(|picture| stdout.write_all(picture));
        written.and_then(|()| stdout.flush()).map_err(|why| stdout_fault(&why))
    }
}

/// The error for a failure to write to standard output.
pub fn stdout_fault(why: &io::Error) -> Diagnostic {
    Diagnostic::error(match why.kind() {
        io::ErrorKind::BrokenPipe => "the program that was reading standard output has closed the pipe".into(),
        _ => format!("cannot write to standard output: {why}"),
    })
}
