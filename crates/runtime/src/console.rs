//! Standard input and output, buffered.

use crate::{Context, Host, Stop, Stream};

const BUFFER_BYTES: usize = 64 << 10;

/// Invariant: the output is flushed before the program waits for input, so a prompt is always seen.
#[derive(Clone, Default)]
pub(crate) struct Console {
    output: Vec<u8>,
    input: Vec<u8>,
    consumed: usize,
    input_ended: bool,
}

impl Console {
    #[inline]
    pub(crate) fn write(&mut self, bytes: &[u8], host: &mut dyn Host) -> Result<(), Stop> {
        match bytes {
            [byte] => self.output.push(*byte),
            _ => self.output.extend_from_slice(bytes),
        }
        if self.output.len() >= BUFFER_BYTES || (bytes.contains(&b'\n') && host.is_watched()) {
            self.flush(host)?;
        }
        Ok(())
    }

    pub(crate) fn write_error(&mut self, bytes: &[u8], host: &mut dyn Host) -> Result<(), Stop> {
        self.flush(host)?;
        Ok(host.write(Stream::Error, bytes)?)
    }

    #[inline(never)]
    pub(crate) fn flush(&mut self, host: &mut dyn Host) -> Result<(), Stop> {
        let written = if self.output.is_empty() { Ok(()) } else { host.write(Stream::Output, &self.output) };
        self.output.clear();
        Ok(written?)
    }

    /// The next byte of input, which stays unread; `None` at the end.
    #[inline]
    pub(crate) fn peek(&mut self, host: &mut dyn Host) -> Result<Option<u8>, Stop> {
        if self.consumed == self.input.len() && !self.input_ended {
            self.refill(host)?;
        }
        Ok(self.input.get(self.consumed).copied())
    }

    #[inline]
    pub(crate) fn read(&mut self, host: &mut dyn Host) -> Result<Option<u8>, Stop> {
        let byte = self.peek(host)?;
        self.consumed += usize::from(byte.is_some());
        Ok(byte)
    }

    #[inline(never)]
    fn refill(&mut self, host: &mut dyn Host) -> Result<(), Stop> {
        self.flush(host)?;
        // The buffer doubles while reads fill it, so a program that reads one number touches one page.
        let size = (self.input.len() * 2).clamp(1024, BUFFER_BYTES);
        self.input.resize(size, 0);
        let count = host.read(&mut self.input)?;
        self.input.truncate(count);
        self.consumed = 0;
        self.input_ended = count == 0;
        Ok(())
    }
}

impl<E> Context<'_, E> {
    #[inline]
    pub(crate) fn print(&mut self, bytes: &[u8]) -> Result<(), Stop> {
        self.runtime.console.write(bytes, self.host)
    }

    pub(crate) fn print_integer(&mut self, value: i64) -> Result<(), Stop> {
        self.print(itoa::Buffer::new().format(value).as_bytes())
    }

    #[inline]
    pub(crate) fn read_byte(&mut self) -> Result<Option<u8>, Stop> {
        self.runtime.console.read(self.host)
    }
}
