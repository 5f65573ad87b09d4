//! Files, through `FILE *` and through descriptors.
//!
//! A descriptor is a position in the table of open files, and a `FILE *` is that number plus one. It points
//! to nothing, so a program that looks behind it is stopped.

use std::io::{self, SeekFrom};

use super::memory::{store_text, text};
use super::{EOF, Errno, Place, int, set_errno};
use crate::host::place_in_first_gap;
use crate::streams::StreamId;
use crate::{Access, Address, Arguments, Context, Engine, Fault, Host, Outcome, Runtime, Stop};

/// The value of a `FILE *`.
pub(super) type Handle = u64;

pub(super) const INPUT: Handle = 1;
pub(super) const OUTPUT: Handle = 2;
pub(super) const ERROR: Handle = 3;

#[derive(Clone)]
struct Open {
    stream: StreamId,
    is_at_end: bool,
    has_failed: bool,
}

impl Open {
    fn new(stream: StreamId) -> Open {
        Open { stream, is_at_end: false, has_failed: false }
    }
}

#[derive(Clone)]
pub(super) struct Files(Vec<Option<Open>>);

impl Default for Files {
    fn default() -> Files {
        Files(
            [StreamId::INPUT, StreamId::OUTPUT, StreamId::ERROR].map(|stream| Some(Open::new(stream))).into(),
        )
    }
}

impl Files {
    #[inline]
    fn find(&mut self, handle: Handle) -> Option<&mut Open> {
        self.0.get_mut(handle.wrapping_sub(1) as usize)?.as_mut()
    }

    #[inline]
    fn get(&mut self, handle: Handle) -> Result<&mut Open, Fault> {
        self.find(handle).ok_or_else(|| not_open(handle))
    }

    fn add(&mut self, stream: StreamId) -> Handle {
        place_in_first_gap(&mut self.0, Open::new(stream)) as Handle + 1
    }
}

/// Under the memory checker a `FILE *` is not given out again for a long time, so that a stale one is noticed.
fn add_file<E: Engine>(cx: &mut Context<E>, stream: StreamId) -> Handle {
    const MOST_UNUSED: usize = 1000;
    let files = &mut cx.runtime.c.files;
    if !cx.engine.is_checked() || files.0.len() >= MOST_UNUSED {
        return files.add(stream);
    }
    files.0.push(Some(Open::new(stream)));
    files.0.len() as Handle
}

#[cold]
fn not_open(handle: Handle) -> Fault {
    let message = match handle {
        0 => "the file is NULL: `fopen` gives that when it cannot open a file",
        _ => "this is not an open file; it may have been closed already",
    };
    Fault::library(message.to_owned())
}

/// A failure is the program's to deal with, through `errno`.
fn attempt<T, E: Engine>(cx: &mut Context<E>, result: io::Result<T>) -> Result<Option<T>, Stop> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(error) => Ok(set_errno(cx, Errno::of(&Stop::unless_survivable(error)?)).map(|()| None)?),
    }
}

/// 0 or -1.
fn status<T, E: Engine>(cx: &mut Context<E>, result: io::Result<T>) -> Outcome {
    Ok(attempt(cx, result)?.map_or(EOF, |_| 0))
}

/// Whether it worked.
#[inline]
pub(super) fn write<E: Engine>(cx: &mut Context<E>, handle: Handle, bytes: &[u8]) -> Result<bool, Stop> {
    let file = cx.runtime.c.files.get(handle)?;
    let written = cx.runtime.streams.write(file.stream, bytes, cx.host);
    conclude_write(cx, handle, written)
}

fn write_from_memory<E: Engine>(
    cx: &mut Context<E>,
    handle: Handle,
    start: Address,
    length: u64,
) -> Result<bool, Stop> {
    let file = cx.runtime.c.files.get(handle)?;
    let written = cx.runtime.streams.write(file.stream, cx.engine.bytes(start, length)?, cx.host);
    conclude_write(cx, handle, written)
}

#[inline]
fn conclude_write<E: Engine>(
    cx: &mut Context<E>,
    handle: Handle,
    written: io::Result<()>,
) -> Result<bool, Stop> {
    let Err(error) = written else { return Ok(true) };
    let error = Stop::unless_survivable(error)?;
    cx.runtime.c.files.get(handle)?.has_failed = true;
    set_errno(cx, Errno::of(&error))?;
    Ok(false)
}

/// Some unread input. It is empty at the end or on a failure, and the file then remembers which.
#[inline]
pub(super) fn buffered<'a>(
    runtime: &'a mut Runtime,
    host: &mut dyn Host,
    handle: Handle,
) -> Result<&'a [u8], Stop> {
    let file = runtime.c.files.get(handle)?;
    let filled = if file.is_at_end { Ok(&[][..]) } else { runtime.streams.fill(file.stream, host) };
    file.is_at_end = filled.as_ref().is_ok_and(|bytes| bytes.is_empty());
    file.has_failed |= filled.is_err();
    filled.or_else(|error| Stop::unless_survivable(error).map(|_| &[][..]))
}

#[inline]
pub(super) fn consume(runtime: &mut Runtime, handle: Handle, count: usize) {
    if let Some(file) = runtime.c.files.find(handle) {
        runtime.streams.consume(file.stream, count);
    }
}

/// [`Streams::try_take`](crate::streams::Streams::try_take) for a file. It never waits and never fails.
#[inline(always)]
pub(super) fn try_take<T>(
    runtime: &mut Runtime,
    handle: Handle,
    take: impl FnOnce(&[u8]) -> Option<(usize, T)>,
) -> Option<T> {
    runtime.streams.try_take(runtime.c.files.find(handle).filter(|file| !file.is_at_end)?.stream, take)
}

#[inline(always)]
pub(super) fn get_byte<E: Engine>(cx: &mut Context<E>, handle: Handle) -> Outcome {
    #[cold]
    #[inline(never)]
    fn after_filling<E: Engine>(cx: &mut Context<E>, handle: Handle) -> Outcome {
        let byte = buffered(cx.runtime, cx.host, handle)?.first().copied();
        consume(cx.runtime, handle, 1);
        Ok(byte.map_or(EOF, u64::from))
    }
    let file = cx.runtime.c.files.find(handle).filter(|file| !file.is_at_end);
    match file.and_then(|file| cx.runtime.streams.try_read(file.stream)) {
        Some(byte) => Ok(byte.into()),
        None => after_filling(cx, handle),
    }
}

#[inline(always)]
pub(super) fn put_byte<E: Engine>(cx: &mut Context<E>, handle: Handle, byte: u64) -> Outcome {
    #[cold]
    #[inline(never)]
    fn with_flushing<E: Engine>(cx: &mut Context<E>, handle: Handle, byte: u8) -> Outcome {
        Ok(if write(cx, handle, &[byte])? { byte.into() } else { EOF })
    }
    match cx.runtime.c.files.find(handle) {
        Some(file) if cx.runtime.streams.try_append(file.stream, byte as u8) => Ok(byte & 0xff),
        _ => with_flushing(cx, handle, byte as u8),
    }
}

/// Reads up to `most` bytes, but not past `delimiter`, and hands them to `store`.
fn read_with<E: Engine>(
    cx: &mut Context<E>,
    handle: Handle,
    most: u64,
    delimiter: Option<u8>,
    store: impl FnOnce(&mut Context<E>, &[u8]) -> Outcome,
) -> Outcome {
    let mut read = std::mem::take(&mut cx.runtime.c.scratch);
    read.clear();
    while let room @ 1.. = most - read.len() as u64
        && (delimiter.is_none() || read.last().copied() != delimiter)
        && let bytes @ [_, ..] = buffered(cx.runtime, cx.host, handle)?
    {
        let bytes = &bytes[..(bytes.len() as u64).min(room) as usize];
        let end = delimiter.and_then(|delimiter| memchr::memchr(delimiter, bytes));
        let count = end.map_or(bytes.len(), |at| at + 1);
        read.extend_from_slice(&bytes[..count]);
        consume(cx.runtime, handle, count);
    }
    let result = store(cx, &read);
    cx.runtime.c.scratch = read;
    result
}

pub(super) fn gets<E: Engine>(cx: &mut Context<E>, &[buffer, ..]: &Arguments) -> Outcome {
    read_with(cx, INPUT, u64::MAX, Some(b'\n'), |cx, line| match line {
        [] => Ok(0),
        [line @ .., b'\n'] | line => Ok(store_text(cx.engine, buffer, line)?),
    })
}

pub(super) fn fgets<E: Engine>(cx: &mut Context<E>, &[buffer, size, handle, ..]: &Arguments) -> Outcome {
    let Ok(most) = u64::try_from(i64::from(size as i32) - 1) else { return Ok(0) };
    let whole_line = try_take(cx.runtime, handle, |bytes| {
        let length = memchr::memchr(b'\n', &bytes[..bytes.len().min(most as usize)])? + 1;
        Some((length, store_text(cx.engine, buffer, &bytes[..length])))
    });
    if let Some(stored) = whole_line {
        return Ok(stored?);
    }
    read_with(cx, handle, most, Some(b'\n'), |cx, line| match line {
        [] if most > 0 => Ok(0),
        _ => Ok(store_text(cx.engine, buffer, line)?),
    })
}

/// `getdelim`. Buffers grow as glibc's do, since programs print their size.
pub(super) fn get_delimited<E: Engine>(
    cx: &mut Context<E>,
    buffer: Address,
    size: Address,
    delimiter: u8,
    handle: Handle,
) -> Outcome {
    const FIRST_BYTES: u64 = 120;
    read_with(cx, handle, u64::MAX, Some(delimiter), |cx, line| {
        let (mut block, needed) = (cx.engine.word(buffer)?, line.len() as u64 + 1);
        let room = if block == 0 { 0 } else { cx.engine.word(size)? };
        if room < needed {
            let room = if room == 0 { FIRST_BYTES } else { room };
            let room = if room < needed { needed.max(2 * room) } else { room };
            let blocks = &mut cx.runtime.blocks;
            block =
                blocks.resize(cx.engine, block, room)?.ok_or_else(|| blocks.exhausted(cx.engine, room))?;
            cx.engine.set_word(buffer, block)?;
            cx.engine.set_word(size, room)?;
        }
        if line.is_empty() {
            return Ok(EOF);
        }
        store_text(cx.engine, block, line)?;
        Ok(line.len() as u64)
    })
}

fn read_to_memory<E: Engine>(cx: &mut Context<E>, handle: Handle, start: Address, most: u64) -> Outcome {
    let mut done = 0;
    while done < most
        && let bytes @ [_, ..] = buffered(cx.runtime, cx.host, handle)?
    {
        let count = (bytes.len() as u64).min(most - done) as usize;
        cx.engine.store(start.wrapping_add(done), &bytes[..count])?;
        consume(cx.runtime, handle, count);
        done += count as u64;
    }
    Ok(done)
}

pub(super) fn fread<E: Engine>(
    cx: &mut Context<E>,
    &[start, size, count, handle, ..]: &Arguments,
) -> Outcome {
    Ok(read_to_memory(cx, handle, start, size.saturating_mul(count))?.checked_div(size).unwrap_or(0))
}

pub(super) fn fwrite<E: Engine>(
    cx: &mut Context<E>,
    &[start, size, count, handle, ..]: &Arguments,
) -> Outcome {
    let length = size.saturating_mul(count);
    Ok(if length > 0 && write_from_memory(cx, handle, start, length)? { count } else { 0 })
}

pub(super) fn getw<E: Engine>(cx: &mut Context<E>, &[handle, ..]: &Arguments) -> Outcome {
    read_with(cx, handle, 4, None, |_, bytes| {
        Ok(bytes.try_into().map_or(EOF, |word| int(i32::from_le_bytes(word))))
    })
}

pub(super) fn putw<E: Engine>(cx: &mut Context<E>, &[word, handle, ..]: &Arguments) -> Outcome {
    Ok(if write(cx, handle, &(word as u32).to_le_bytes())? { 0 } else { EOF })
}

pub(super) fn puts<E: Engine>(cx: &mut Context<E>, &[start, ..]: &Arguments) -> Outcome {
    let length = text(cx.engine, start)?.len() as u64;
    Ok(if write_from_memory(cx, OUTPUT, start, length)? && write(cx, OUTPUT, b"\n")? {
        length + 1
    } else {
        EOF
    })
}

pub(super) fn fputs<E: Engine>(cx: &mut Context<E>, &[start, handle, ..]: &Arguments) -> Outcome {
    let length = text(cx.engine, start)?.len() as u64;
    Ok(if write_from_memory(cx, handle, start, length)? { 1 } else { EOF })
}

pub(super) fn ungetc<E: Engine>(cx: &mut Context<E>, &[byte, handle, ..]: &Arguments) -> Outcome {
    let file = cx.runtime.c.files.get(handle)?;
    if byte as i32 == -1 {
        return Ok(EOF);
    }
    file.is_at_end = false;
    cx.runtime.streams.push_back(file.stream, byte as u8)?;
    Ok(byte & 0xff)
}

/// Drops the rest of a line that was typed. Input from a file or a pipe is left alone.
pub(super) fn fpurge<E: Engine>(cx: &mut Context<E>, &[handle, ..]: &Arguments) -> Outcome {
    if cx.host.is_watched() {
        consume(cx.runtime, handle, u32::MAX as usize);
    }
    Ok(0)
}

/// `None`, with `errno` set, if the file cannot be opened. An `is_exclusive` one must be new.
fn open_stream<E: Engine>(
    cx: &mut Context<E>,
    path: Address,
    access: Option<Access>,
    is_exclusive: bool,
) -> Result<Option<StreamId>, Stop> {
    let path = if path == 0 { &[] } else { text(cx.engine, path)? };
    let opened = match access {
        None => Err(io::ErrorKind::InvalidInput.into()),
        Some(_) if is_exclusive && cx.host.open(path, Access { read: true, ..Access::default() }).is_ok() => {
            Err(io::ErrorKind::AlreadyExists.into())
        }
        Some(access) => cx.runtime.streams.open(path, access, cx.host),
    };
    attempt(cx, opened)
}

fn open_in_mode<E: Engine>(
    cx: &mut Context<E>,
    path: Address,
    mode: Address,
) -> Result<Option<StreamId>, Stop> {
    let mode = text(cx.engine, mode)?;
    let (both, plain) = (mode.contains(&b'+'), Access::default());
    let access = match mode.first() {
        Some(b'r') => Some(Access { read: true, write: both, ..plain }),
        Some(b'w') => Some(Access { read: both, write: true, create: true, truncate: true, ..plain }),
        Some(b'a') => Some(Access { read: both, write: true, create: true, append: true, ..plain }),
        _ => None,
    };
    let stream = open_stream(cx, path, access, mode.contains(&b'x'))?;
    if let Some((stream, Access { append: true, read: false, .. })) = stream.zip(access) {
        // Only `ftell` can tell, so a file that cannot seek is no worse off.
        _ = cx.runtime.streams.seek(stream, SeekFrom::End(0), cx.host);
    }
    Ok(stream)
}

pub(super) fn fopen<E: Engine>(cx: &mut Context<E>, &[path, mode, ..]: &Arguments) -> Outcome {
    Ok(open_in_mode(cx, path, mode)?.map_or(0, |stream| add_file(cx, stream)))
}

/// If the new file cannot be opened, the old one stays but gives no more input.
pub(super) fn freopen<E: Engine>(cx: &mut Context<E>, &[path, mode, handle, ..]: &Arguments) -> Outcome {
    let old = cx.runtime.c.files.get(handle)?.stream;
    cx.runtime.streams.flush(old, cx.host)?;
    if path == 0 {
        return Ok(handle);
    }
    let Some(stream) = open_in_mode(cx, path, mode)? else {
        cx.runtime.c.files.get(handle)?.is_at_end = true;
        return Ok(0);
    };
    cx.runtime.streams.close(old, cx.host)?;
    *cx.runtime.c.files.get(handle)? = Open::new(stream);
    Ok(handle)
}

pub(super) fn tmpfile<E: Engine>(cx: &mut Context<E>, _: &Arguments) -> Outcome {
    let stream = cx.runtime.streams.open_scratch(cx.host);
    Ok(attempt(cx, stream)?.map_or(0, |stream| add_file(cx, stream)))
}

/// A name in the current folder that no file has.
pub(super) fn tmpnam<E: Engine>(cx: &mut Context<E>, &[buffer, ..]: &Arguments) -> Outcome {
    loop {
        cx.runtime.c.temporary_names += 1;
        let name = format!("scratch{}", cx.runtime.c.temporary_names);
        if cx.host.open(name.as_bytes(), Access { read: true, ..Access::default() }).is_err() {
            let buffer = if buffer == 0 { Place::TemporaryName.address(cx) } else { buffer };
            return Ok(store_text(cx.engine, buffer, name.as_bytes())?);
        }
    }
}

/// The standard files stay usable, as they seem to under glibc.
pub(super) fn close<E: Engine>(cx: &mut Context<E>, handle: Handle) -> Outcome {
    let stream = cx.runtime.c.files.get(handle)?.stream;
    if handle <= ERROR {
        let flushed = cx.runtime.streams.flush(stream, cx.host);
        return status(cx, flushed);
    }
    cx.runtime.c.files.0[handle as usize - 1] = None;
    let closed = cx.runtime.streams.close(stream, cx.host);
    status(cx, closed)
}

pub(super) fn fflush<E: Engine>(cx: &mut Context<E>, &[handle, ..]: &Arguments) -> Outcome {
    if handle == 0 {
        return Ok(cx.runtime.streams.flush_all(cx.host).map(|()| 0)?);
    }
    let flushed = cx.runtime.streams.flush(cx.runtime.c.files.get(handle)?.stream, cx.host);
    Ok(if conclude_write(cx, handle, flushed)? { 0 } else { EOF })
}

/// The new position, or -1.
pub(super) fn seek<E: Engine>(cx: &mut Context<E>, handle: Handle, offset: u64, origin: u64) -> Outcome {
    let file = cx.runtime.c.files.get(handle)?;
    let to = match (origin as i32, offset as i64) {
        (0, 0..) => Ok(SeekFrom::Start(offset)),
        (1, offset) => Ok(SeekFrom::Current(offset)),
        (2, offset) => Ok(SeekFrom::End(offset)),
        _ => Err(io::ErrorKind::InvalidInput.into()),
    };
    let position = to.and_then(|to| cx.runtime.streams.seek(file.stream, to, cx.host));
    file.is_at_end &= position.is_err();
    Ok(attempt(cx, position)?.unwrap_or(EOF))
}

/// 0 or -1.
pub(super) fn fseek<E: Engine>(cx: &mut Context<E>, handle: Handle, offset: u64, origin: u64) -> Outcome {
    Ok(if seek(cx, handle, offset, origin)? == EOF { EOF } else { 0 })
}

pub(super) fn tell<E: Engine>(cx: &mut Context<E>, handle: Handle) -> Outcome {
    let position = cx.runtime.streams.position(cx.runtime.c.files.get(handle)?.stream, cx.host);
    Ok(attempt(cx, position)?.unwrap_or(EOF))
}

pub(super) fn fgetpos<E: Engine>(cx: &mut Context<E>, &[handle, place, ..]: &Arguments) -> Outcome {
    let position = tell(cx, handle)?;
    cx.engine.set_word(place, position)?;
    Ok(if position == EOF { EOF } else { 0 })
}

pub(super) fn feof<E: Engine>(cx: &mut Context<E>, &[handle, ..]: &Arguments) -> Outcome {
    Ok(cx.runtime.c.files.get(handle)?.is_at_end.into())
}

pub(super) fn ferror<E: Engine>(cx: &mut Context<E>, &[handle, ..]: &Arguments) -> Outcome {
    Ok(cx.runtime.c.files.get(handle)?.has_failed.into())
}

pub(super) fn clearerr<E: Engine>(cx: &mut Context<E>, &[handle, ..]: &Arguments) -> Outcome {
    let file = cx.runtime.c.files.get(handle)?;
    *file = Open::new(file.stream);
    Ok(0)
}

pub(super) fn remove<E: Engine>(cx: &mut Context<E>, &[path, ..]: &Arguments) -> Outcome {
    let removed = cx.host.remove(text(cx.engine, path)?);
    status(cx, removed)
}

pub(super) fn rename<E: Engine>(cx: &mut Context<E>, &[from, to, ..]: &Arguments) -> Outcome {
    let renamed = cx.host.rename(text(cx.engine, from)?, text(cx.engine, to)?);
    status(cx, renamed)
}

/// The flags of `creat`.
pub(super) const CREATE_FLAGS: u64 = 0o1101;

/// `flags` are those of fcntl.h.
pub(super) fn open<E: Engine>(cx: &mut Context<E>, path: Address, flags: u64) -> Outcome {
    let [create, is_exclusive, truncate, append] =
        [0o100, 0o200, 0o1000, 0o2000].map(|flag| flags & flag != 0);
    let access = Access { read: flags & 3 != 1, write: flags & 3 != 0 || create, create, truncate, append };
    Ok(open_stream(cx, path, Some(access), is_exclusive)?
        .map_or(EOF, |stream| cx.runtime.c.files.add(stream) - 1))
}

/// Unlike a wrong `FILE *`, a wrong descriptor is an error that the program can test for.
pub(super) fn with_descriptor<E: Engine>(
    cx: &mut Context<E>,
    descriptor: u64,
    act: impl FnOnce(&mut Context<E>, Handle) -> Outcome,
) -> Outcome {
    let handle = u64::from(descriptor as u32) + 1;
    if cx.runtime.c.files.find(handle).is_some() {
        return act(cx, handle);
    }
    set_errno(cx, Errno::BAD_FILE)?;
    Ok(EOF)
}

pub(super) fn read_descriptor<E: Engine>(
    cx: &mut Context<E>,
    &[descriptor, start, most, ..]: &Arguments,
) -> Outcome {
    with_descriptor(cx, descriptor, |cx, handle| {
        // Standard input gives what it has, without waiting for the rest.
        let ready = if handle == INPUT { buffered(cx.runtime, cx.host, handle)?.len() as u64 } else { most };
        let count = read_to_memory(cx, handle, start, most.min(ready))?;
        let file = cx.runtime.c.files.get(handle)?;
        Ok(if std::mem::replace(file, Open::new(file.stream)).has_failed { EOF } else { count })
    })
}

pub(super) fn write_descriptor<E: Engine>(
    cx: &mut Context<E>,
    &[descriptor, start, length, ..]: &Arguments,
) -> Outcome {
    with_descriptor(cx, descriptor, |cx, handle| {
        let is_written = write_from_memory(cx, handle, start, length)? && fflush(cx, &[handle; _])? == 0;
        Ok(if is_written { length } else { EOF })
    })
}
