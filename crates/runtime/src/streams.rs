//! Buffered streams: standard input, output and error, named files and scratch files.
//!
//! Invariant: a stream holds unread input or unwritten output, never both. Standard output is flushed before
//! the program waits for standard input or writes to standard error, so a prompt is always seen.

use std::io::{self, ErrorKind, SeekFrom};
use std::time::Duration;

use crate::capture::MemoryFile;
use crate::host::place_in_first_gap;
use crate::{Access, Context, Cutoff, File, Host, Limits, Stop, Stream};

/// Files that stay in memory have no limit of the system's to stop a program that never closes one.
const MOST_OPEN: usize = 4096;
const BUFFER_BYTES: usize = 64 << 10;

/// A stream's number. A program keeps it in its own memory, so a wrong one is an error and no panic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StreamId(pub u32);

impl StreamId {
    pub(crate) const INPUT: StreamId = StreamId(0);
    pub(crate) const OUTPUT: StreamId = StreamId(1);
    pub(crate) const ERROR: StreamId = StreamId(2);
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Backing {
    Input,
    Output(Stream),
    /// One of the host's open files.
    File(usize),
}

#[derive(Clone)]
struct Buffered {
    backing: Backing,
    access: Access,
    output: Vec<u8>,
    input: Vec<u8>,
    consumed: usize,
    /// Once standard input has ended it stays so, even on a terminal.
    ended: bool,
    /// For a file with no name, the most that it has held.
    scratch_bytes: Option<u64>,
}

/// What the streams have used of a run's limits.
#[derive(Clone)]
struct Usage {
    limits: Limits,
    output_bytes: u64,
    scratch_bytes: u64,
    /// A stream is flushed once it holds so much, so the write that passes the limit is the one that fails.
    buffer_bytes: usize,
}

impl Usage {
    fn output_left(&self) -> usize {
        self.limits.output.and_then(|most| (most - self.output_bytes).try_into().ok()).unwrap_or(usize::MAX)
    }

    fn count_output(&mut self, bytes: usize) {
        self.output_bytes += bytes as u64;
        self.buffer_bytes = BUFFER_BYTES.min(self.output_left().saturating_add(1));
    }

    /// The run cannot go on without its output, so no program is told of a failure here.
    fn write(&mut self, stream: Stream, bytes: &[u8], host: &mut dyn Host) -> Result<(), Stop> {
        let allowed = &bytes[..bytes.len().min(self.output_left())];
        self.count_output(allowed.len());
        host.write(stream, allowed)?;
        if allowed.len() < bytes.len() { Err(Cutoff::Output(self.output_bytes).into()) } else { Ok(()) }
    }

    /// A file with no name, which has held `length` bytes, is going to reach to `end`.
    fn grow_scratch(&mut self, length: &mut u64, end: u64) -> Result<(), Stop> {
        self.scratch_bytes = self.scratch_bytes.saturating_add(end.saturating_sub(*length));
        *length = end.max(*length);
        let passed = self.limits.memory.filter(|&most| self.scratch_bytes > most);
        passed.map_or(Ok(()), |most| Err(Cutoff::Memory(most).into()))
    }
}

impl Buffered {
    fn new(backing: Backing, access: Access) -> Buffered {
        let (output, input) = Default::default();
        Buffered { backing, access, output, input, consumed: 0, ended: false, scratch_bytes: None }
    }

    fn unread(&self) -> &[u8] {
        &self.input[self.consumed..]
    }

    fn file<'h>(&self, host: &'h mut dyn Host) -> io::Result<&'h mut dyn File> {
        match self.backing {
            Backing::File(number) => Ok(host.open_files().get(number)),
            _ => Err(ErrorKind::NotSeekable.into()),
        }
    }

    #[inline(never)]
    fn flush(&mut self, usage: &mut Usage, host: &mut dyn Host) -> io::Result<()> {
        let written = match self.backing {
            _ if self.output.is_empty() => Ok(()),
            Backing::Output(stream) => usage.write(stream, &self.output, host).map_err(Stop::into_error),
            _ => self.make_room(self.output.len(), usage, host).and_then(|file| file.write_all(&self.output)),
        };
        self.output.clear();
        written
    }

    /// Gives the file, once it may hold so many bytes past its position.
    fn make_room<'h>(
        &mut self,
        bytes: usize,
        usage: &mut Usage,
        host: &'h mut dyn Host,
    ) -> io::Result<&'h mut dyn File> {
        let file = self.file(host)?;
        if let Some(length) = &mut self.scratch_bytes {
            let end = file.stream_position()?.saturating_add(bytes as u64);
            usage.grow_scratch(length, end).map_err(Stop::into_error)?;
        }
        Ok(file)
    }

    /// Brings the file's own position to the one that the program sees.
    #[inline(never)]
    fn settle<'h>(&mut self, usage: &mut Usage, host: &'h mut dyn Host) -> io::Result<&'h mut dyn File> {
        self.flush(usage, host)?;
        let file = self.file(host)?;
        if !self.unread().is_empty() {
            file.seek(SeekFrom::Current(-(self.unread().len() as i64)))?;
        }
        self.consumed = self.input.len();
        Ok(file)
    }
}

#[derive(Clone)]
pub(crate) struct Streams {
    open: Vec<Option<Buffered>>,
    usage: Usage,
}

#[cold]
fn not_open_for(purpose: &str) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, format!("the file is not open{purpose}"))
}

impl Streams {
    pub(crate) fn new(limits: Limits) -> Streams {
        let (read, write) =
            (Access { read: true, ..Access::default() }, Access { write: true, ..Access::default() });
        let standard = [
            (Backing::Input, read),
            (Backing::Output(Stream::Output), write),
            (Backing::Output(Stream::Error), write),
        ];
        let mut usage = Usage { limits, output_bytes: 0, scratch_bytes: 0, buffer_bytes: 0 };
        usage.count_output(0);
        Streams { open: standard.map(|(backing, access)| Some(Buffered::new(backing, access))).into(), usage }
    }

    pub(crate) fn unflushed_output(&self) -> &[u8] {
        let mut open = self.open.iter().flatten();
        open.find(|stream| stream.backing == Backing::Output(Stream::Output))
            .map_or(&[], |stream| &stream.output)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.open.iter().flatten().map(|stream| stream.input.len() + stream.output.len()).sum()
    }

    #[inline]
    fn get(&mut self, id: StreamId) -> io::Result<&mut Buffered> {
        self.with_usage(id).map(|(stream, _)| stream)
    }

    #[inline]
    fn with_usage(&mut self, id: StreamId) -> io::Result<(&mut Buffered, &mut Usage)> {
        let stream = self.open.get_mut(id.0 as usize).and_then(Option::as_mut);
        Ok((stream.ok_or_else(|| not_open_for(""))?, &mut self.usage))
    }

    fn settle<'h>(&mut self, id: StreamId, host: &'h mut dyn Host) -> io::Result<&'h mut dyn File> {
        let (stream, usage) = self.with_usage(id)?;
        stream.settle(usage, host)
    }

    fn add(
        &mut self,
        file: Box<dyn File>,
        access: Access,
        is_scratch: bool,
        host: &mut dyn Host,
    ) -> io::Result<StreamId> {
        if self.open.len() == MOST_OPEN && self.open.iter().all(Option::is_some) {
            return Err(ErrorKind::QuotaExceeded.into());
        }
        let backing = Backing::File(host.open_files().add(file));
        let stream = Buffered { scratch_bytes: is_scratch.then_some(0), ..Buffered::new(backing, access) };
        Ok(StreamId(place_in_first_gap(&mut self.open, stream) as u32))
    }

    pub(crate) fn open(&mut self, path: &[u8], access: Access, host: &mut dyn Host) -> io::Result<StreamId> {
        self.add(host.open(path, access)?, access, false, host)
    }

    /// A file with no name, for reading and writing, that is gone when it is closed.
    pub(crate) fn open_scratch(&mut self, host: &mut dyn Host) -> io::Result<StreamId> {
        let access = Access { read: true, write: true, ..Access::default() };
        self.add(Box::<MemoryFile>::default(), access, true, host)
    }

    /// A standard stream is only flushed.
    pub(crate) fn close(&mut self, id: StreamId, host: &mut dyn Host) -> io::Result<()> {
        let (stream, usage) = self.with_usage(id)?;
        let flushed = stream.flush(usage, host);
        if let Backing::File(number) = stream.backing {
            usage.scratch_bytes = usage.scratch_bytes.saturating_sub(stream.scratch_bytes.unwrap_or(0));
            host.open_files().close(number);
            self.open[id.0 as usize] = None;
        }
        flushed
    }

    #[inline]
    pub(crate) fn write(&mut self, id: StreamId, bytes: &[u8], host: &mut dyn Host) -> io::Result<()> {
        if id != StreamId::OUTPUT {
            self.prepare_to_write(id, host)?;
        }
        let (stream, usage) = self.with_usage(id)?;
        match bytes {
            [byte] => stream.output.push(*byte),
            _ => stream.output.extend_from_slice(bytes),
        }
        let is_awaited = || id == StreamId::OUTPUT && host.is_watched() && bytes.contains(&b'\n');
        if stream.output.len() >= usage.buffer_bytes || id == StreamId::ERROR || is_awaited() {
            stream.flush(usage, host)?;
        }
        Ok(())
    }

    /// Adds a byte to output that is already waiting, unless that would call for a flush or for more room.
    #[inline]
    pub(crate) fn try_append(&mut self, id: StreamId, byte: u8) -> bool {
        let Some(Some(Buffered { output, .. })) = self.open.get_mut(id.0 as usize) else { return false };
        if byte == b'\n'
            || output.is_empty()
            || output.len() == output.capacity()
            || output.len() + 1 >= self.usage.buffer_bytes
        {
            return false;
        }
        output.push(byte);
        true
    }

    /// The next byte, if it is already buffered.
    #[inline]
    pub(crate) fn try_read(&mut self, id: StreamId) -> Option<u8> {
        let stream = self.open.get_mut(id.0 as usize)?.as_mut()?;
        let byte = *stream.input.get(stream.consumed)?;
        stream.consumed += 1;
        Some(byte)
    }

    /// Lets `take` look at the input that is already buffered, and consumes as many bytes as it says.
    #[inline]
    pub(crate) fn try_take<T>(
        &mut self,
        id: StreamId,
        take: impl FnOnce(&[u8]) -> Option<(usize, T)>,
    ) -> Option<T> {
        let stream = self.open.get_mut(id.0 as usize)?.as_mut()?;
        let (count, taken) = take(stream.unread())?;
        stream.consumed += count;
        Some(taken)
    }

    #[inline]
    fn prepare_to_write(&mut self, id: StreamId, host: &mut dyn Host) -> io::Result<()> {
        match self.get(id)? {
            stream if !(stream.access.write || stream.access.append) => Err(not_open_for(" for writing")),
            stream if !stream.unread().is_empty() => self.settle(id, host).map(drop),
            _ if id == StreamId::ERROR => self.flush(StreamId::OUTPUT, host),
            _ => Ok(()),
        }
    }

    pub(crate) fn flush(&mut self, id: StreamId, host: &mut dyn Host) -> io::Result<()> {
        let (stream, usage) = self.with_usage(id)?;
        stream.flush(usage, host)
    }

    /// Tries every stream, so that one failure loses no other's output.
    pub(crate) fn flush_all(&mut self, host: &mut dyn Host) -> io::Result<()> {
        let results: Vec<io::Result<()>> =
            self.open.iter_mut().flatten().map(|stream| stream.flush(&mut self.usage, host)).collect();
        results.into_iter().collect()
    }

    /// The input that is buffered, which stays unread until it is [`consume`](Self::consume)d. It is empty only
    /// at the end of the stream.
    #[inline]
    pub(crate) fn fill(&mut self, id: StreamId, host: &mut dyn Host) -> io::Result<&[u8]> {
        if self.get(id)?.unread().is_empty() {
            self.refill(id, host)?;
        }
        Ok(self.get(id)?.unread())
    }

    #[inline]
    pub(crate) fn consume(&mut self, id: StreamId, count: usize) {
        if let Ok(stream) = self.get(id) {
            stream.consumed = (stream.consumed + count).min(stream.input.len());
        }
    }

    #[inline]
    pub(crate) fn peek(&mut self, id: StreamId, host: &mut dyn Host) -> io::Result<Option<u8>> {
        Ok(self.fill(id, host)?.first().copied())
    }

    #[inline]
    pub(crate) fn read(&mut self, id: StreamId, host: &mut dyn Host) -> io::Result<Option<u8>> {
        let byte = self.peek(id, host)?;
        self.consume(id, 1);
        Ok(byte)
    }

    /// Makes `byte` the next to be read.
    pub(crate) fn push_back(&mut self, id: StreamId, byte: u8) -> io::Result<()> {
        let stream = self.get(id)?;
        if stream.consumed == 0 {
            stream.input.insert(0, byte);
        } else {
            stream.consumed -= 1;
            stream.input[stream.consumed] = byte;
        }
        Ok(())
    }

    #[inline(never)]
    fn refill(&mut self, id: StreamId, host: &mut dyn Host) -> io::Result<()> {
        self.flush(if id == StreamId::INPUT { StreamId::OUTPUT } else { id }, host)?;
        let stream = self.get(id)?;
        if !stream.access.read {
            return Err(not_open_for(" for reading"));
        }
        // The buffer doubles while reads fill it, so a program that reads one number touches one page.
        stream.input.resize((stream.input.len() * 2).clamp(1024, BUFFER_BYTES), 0);
        let count = match stream.backing {
            _ if stream.ended => Ok(0),
            Backing::Input => host.read(&mut stream.input),
            _ => stream.file(host).and_then(|file| file.read(&mut stream.input)),
        };
        let count =
            if host.is_interrupted() { Err(Stop::from(Cutoff::Interrupt).into_error()) } else { count };
        stream.input.truncate(*count.as_ref().unwrap_or(&0));
        stream.consumed = 0;
        stream.ended = count? == 0 && stream.backing == Backing::Input;
        Ok(())
    }

    /// Returns the new position.
    pub(crate) fn seek(&mut self, id: StreamId, to: SeekFrom, host: &mut dyn Host) -> io::Result<u64> {
        self.settle(id, host)?.seek(to)
    }

    pub(crate) fn position(&mut self, id: StreamId, host: &mut dyn Host) -> io::Result<u64> {
        let stream = self.get(id)?;
        let position = stream.file(host)?.stream_position()? + stream.output.len() as u64;
        Ok(position.saturating_sub(stream.unread().len() as u64))
    }

    pub(crate) fn length(&mut self, id: StreamId, host: &mut dyn Host) -> io::Result<u64> {
        let file = self.settle(id, host)?;
        let (position, length) = (file.stream_position()?, file.seek(SeekFrom::End(0))?);
        file.seek(SeekFrom::Start(position))?;
        Ok(length)
    }

    /// Cuts the file off at the current position.
    pub(crate) fn truncate(&mut self, id: StreamId, host: &mut dyn Host) -> io::Result<()> {
        self.settle(id, host)?;
        let (stream, usage) = self.with_usage(id)?;
        let file = stream.make_room(0, usage, host)?;
        let position = file.stream_position()?;
        file.set_length(position)
    }
}

impl<E> Context<'_, E> {
    #[inline]
    pub(crate) fn print(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.runtime.streams.write(StreamId::OUTPUT, bytes, self.host)
    }

    /// What was written is seen first.
    pub(crate) fn sleep(&mut self, time: Duration) -> Result<(), Stop> {
        self.runtime.streams.flush_all(self.host)?;
        self.host.sleep(time);
        if self.host.is_interrupted() { Err(Cutoff::Interrupt.into()) } else { Ok(()) }
    }

    pub(crate) fn print_integer(&mut self, value: i64) -> io::Result<()> {
        self.print(itoa::Buffer::new().format(value).as_bytes())
    }

    #[inline]
    pub(crate) fn read_byte(&mut self) -> io::Result<Option<u8>> {
        self.runtime.streams.read(StreamId::INPUT, self.host)
    }
}
