//! The world outside a running program.

use std::io;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

pub trait Host {
    /// Takes all the bytes at once; the runtime does the buffering.
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()>;

    /// Waits for some input, and gives 0 at its end.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize>;

    /// Whether someone watches the output as it comes, and so wants each line at once.
    fn is_watched(&self) -> bool;
}

/// A host that keeps the output, and keeps the input too so that a run can be repeated.
pub struct CapturingHost<R> {
    source: R,
    input: Vec<u8>,
    consumed: usize,
    /// Both streams, in the order of writing, up to [`Self::KEPT_OUTPUT`] bytes.
    pub output: Vec<u8>,
}

impl<R: io::Read> CapturingHost<R> {
    pub const KEPT_OUTPUT: usize = 16 << 20;

    pub fn new(source: R) -> Self {
        CapturingHost { source, input: Vec::new(), consumed: 0, output: Vec::new() }
    }

    /// Makes ready for another run with the same input.
    pub fn rewind(&mut self) {
        self.consumed = 0;
        self.output.clear();
    }
}

impl<R: io::Read> Host for CapturingHost<R> {
    fn write(&mut self, _: Stream, bytes: &[u8]) -> io::Result<()> {
        self.output.extend(bytes.iter().take(Self::KEPT_OUTPUT - self.output.len()));
        Ok(())
    }

    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.consumed == self.input.len() {
            let count = self.source.read(buffer)?;
            self.input.extend_from_slice(&buffer[..count]);
        }
        let count = io::Read::read(&mut &self.input[self.consumed..], buffer)?;
        self.consumed += count;
        Ok(count)
    }

    fn is_watched(&self) -> bool {
        false
    }
}
