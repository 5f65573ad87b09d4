//! File variables: naming, opening and closing them, and what becomes of an error.
//!
//! A file variable holds a handle, and then its buffer variable. Handle 0 is that of a variable not yet used.

use std::io::{self, ErrorKind, SeekFrom};

use super::{text, truth};
use crate::streams::StreamId;
use crate::{Access, Address, Arguments, Context, Engine, Fault, Outcome, Stop};

const TOO_MANY: &str = "too many files are open";
const ERROR: usize = 3;
/// What is written to this is gathered for `str`.
pub(super) const GATHERED: usize = 4;
/// Added to a handle under `{$I-}`.
const UNCHECKED: u64 = 1 << 32;
pub(super) const BUFFER_OFFSET: u64 = 8;

const RESET: u64 = 0;
const REWRITE: u64 = 1;

pub(super) const READ_PAST_END: u32 = 100;
pub(super) const NOT_ASSIGNED: u32 = 102;
pub(super) const BAD_NUMBER: u32 = 106;

#[derive(Clone, Default)]
pub(super) struct File {
    variable: Address,
    /// Empty for a standard stream; `None` for a scratch file, whose stream stays open as long as its
    /// variable lives.
    name: Option<Vec<u8>>,
    is_in_heading: bool,
    stream: Option<StreamId>,
    pub(super) can_read: bool,
    can_write: bool,
    /// `None` for text.
    pub(super) component_bytes: Option<u64>,
    /// When reading, the buffer variable holds the current component; of a file that is not text, the stream
    /// has then passed it. When writing, it has been set.
    pub(super) is_buffered: bool,
    /// Part of a line has been read or written.
    pub(super) is_mid_line: bool,
}

impl File {
    pub(super) fn buffer(&self) -> Address {
        self.variable + BUFFER_OFFSET
    }

    pub(super) fn is_only_written(&self) -> bool {
        self.can_write && !self.can_read
    }

    /// What one component takes in the stream, which is never nothing.
    pub(super) fn stride(&self) -> u64 {
        self.component_bytes.unwrap_or(1).max(1)
    }

    fn opened(&self) -> Result<StreamId, Trouble> {
        self.stream.filter(|_| self.can_read || self.can_write).ok_or_else(|| {
            Trouble::new(103, "the file is not open; `reset` opens it for reading, and `rewrite` for writing")
        })
    }

    #[inline]
    pub(super) fn source(&self) -> Result<StreamId, Trouble> {
        match self.stream {
            Some(stream) if self.can_read => Ok(stream),
            _ => self
                .opened()
                .and(Err(Trouble::new(104, "the file is open for writing; `reset` it to read it"))),
        }
    }

    #[inline]
    pub(super) fn sink(&self) -> Result<StreamId, Trouble> {
        match self.stream {
            Some(stream) if self.can_write => Ok(stream),
            _ => self
                .opened()
                .and(Err(Trouble::new(105, "the file is open for reading; `rewrite` it to write it"))),
        }
    }
}

#[derive(Clone)]
pub(super) struct Files {
    pub(super) table: Vec<File>,
    unused: Vec<usize>,
    /// The error that `ioresult` has yet to fetch. While there is one, nothing is read or written.
    pending: Option<Fault>,
    /// `filemode`: 0 to open a file of components only for reading.
    pub(super) mode: u8,
    /// One text for each `str` that is being evaluated.
    pub(super) gathered: Vec<Vec<u8>>,
}

impl Files {
    /// The file with this handle and its stream, if it has one and no error is waiting.
    #[inline(always)]
    fn ready(&mut self, handle: u64) -> Option<(&mut File, StreamId)> {
        let file = self.table.get_mut((handle & !UNCHECKED) as usize).filter(|_| self.pending.is_none())?;
        let stream = file.stream?;
        Some((file, stream))
    }

    /// A file whose next component starts at the next byte of its stream.
    #[inline(always)]
    pub(super) fn ready_to_read(&mut self, handle: u64) -> Option<(&mut File, StreamId)> {
        self.ready(handle).filter(|(file, _)| file.can_read && !file.is_buffered)
    }

    #[inline(always)]
    pub(super) fn ready_to_write(&mut self, handle: u64) -> Option<(&mut File, StreamId)> {
        self.ready(handle).filter(|(file, _)| file.can_write)
    }
}

impl Default for Files {
    fn default() -> Files {
        let standard = |stream| File {
            name: Some(Vec::new()),
            stream: Some(stream),
            can_read: stream == StreamId::INPUT,
            can_write: stream != StreamId::INPUT,
            ..File::default()
        };
        let table = vec![
            File::default(),
            standard(StreamId::INPUT),
            standard(StreamId::OUTPUT),
            standard(StreamId::ERROR),
            File::default(),
        ];
        Files { table, unused: Vec::new(), pending: None, mode: 2, gathered: Vec::new() }
    }
}

/// Why an operation on a file failed.
pub(super) enum Trouble {
    /// The program can ask for this with `ioresult`.
    Numbered(Fault),
    Fatal(Stop),
}

impl Trouble {
    #[cold]
    pub(super) fn new(code: u32, message: impl Into<Box<str>>) -> Trouble {
        Trouble::Numbered(Fault::Library { code, message: message.into() })
    }

    fn of_path(error: &io::Error, verb: &str, path: &[u8]) -> Trouble {
        let (code, reason) = match error.kind() {
            ErrorKind::NotFound => (2, "there is no such file or folder"),
            ErrorKind::NotADirectory | ErrorKind::InvalidFilename => (3, "the path is not valid"),
            ErrorKind::QuotaExceeded => (4, TOO_MANY),
            ErrorKind::IsADirectory => (5, "it is a folder"),
            _ => (5, "access is denied"),
        };
        Trouble::new(
            code,
            format!("cannot {verb} `{}`: {reason}", String::from_utf8_lossy(path).escape_debug()),
        )
    }
}

impl<T: Into<Stop>> From<T> for Trouble {
    fn from(cause: T) -> Trouble {
        Trouble::Fatal(cause.into())
    }
}

pub(super) type Attempt<T = u64> = Result<T, Trouble>;

/// Runs an operation on the file with this handle. After an unchecked error its result is `fallback`.
#[inline(never)]
pub(super) fn attempt<E: Engine>(
    cx: &mut Context<E>,
    handle: u64,
    fallback: u64,
    operation: impl FnOnce(&mut Context<E>, usize) -> Attempt,
) -> Outcome {
    let (files, index) = (&mut cx.runtime.pascal.files, (handle & !UNCHECKED) as usize);
    let index = if index < files.table.len() { index } else { 0 };
    let outcome = match files.pending.take_if(|_| index != GATHERED) {
        None => operation(cx, index),
        Some(earlier) => Err(Trouble::Numbered(earlier)),
    };
    match outcome {
        Ok(result) => Ok(result),
        Err(Trouble::Numbered(fault)) if handle & UNCHECKED != 0 => {
            cx.runtime.pascal.files.pending = Some(fault);
            Ok(fallback)
        }
        Err(Trouble::Numbered(fault)) => Err(fault.into()),
        Err(Trouble::Fatal(stop)) => Err(stop),
    }
}

impl<E> Context<'_, E> {
    #[inline]
    pub(super) fn file(&mut self, index: usize) -> &mut File {
        &mut self.runtime.pascal.files.table[index]
    }
}

/// The handle of a variable, if it is really that variable's.
fn known_handle<E: Engine>(cx: &mut Context<E>, variable: Address) -> Result<Option<usize>, Fault> {
    let index = cx.engine.word(variable)? as usize;
    Ok(cx.runtime.pascal.files.table.get(index).filter(|file| file.variable == variable).map(|_| index))
}

fn handle_for<E: Engine>(cx: &mut Context<E>, variable: Address) -> Result<usize, Fault> {
    if let Some(index) = known_handle(cx, variable)? {
        return Ok(index);
    }
    let files = &mut cx.runtime.pascal.files;
    let index = files.unused.pop().unwrap_or(files.table.len());
    files.table.resize_with(files.table.len().max(index + 1), File::default);
    files.table[index].variable = variable;
    cx.engine.set_word(variable, index as u64)?;
    Ok(index)
}

fn shut<E: Engine>(cx: &mut Context<E>, index: usize) -> io::Result<()> {
    let file = cx.file(index);
    (file.can_read, file.can_write) = (false, false);
    file.stream.take().map_or(Ok(()), |stream| cx.runtime.streams.close(stream, cx.host))
}

/// The variable's life has ended.
pub(super) fn forget<E: Engine>(cx: &mut Context<E>, variable: Address) -> Result<(), Stop> {
    if let Some(index) = known_handle(cx, variable)? {
        shut(cx, index)?;
        *cx.file(index) = File::default();
        cx.runtime.pascal.files.unused.push(index);
    }
    Ok(())
}

pub(super) fn standard_file<E: Engine>(cx: &mut Context<E>, &[variable, handle, ..]: &Arguments) -> Outcome {
    // A second name for the same stream is a file of its own, which can be sent elsewhere.
    let index =
        if cx.file(handle as usize).variable == 0 { handle as usize } else { handle_for(cx, variable)? };
    *cx.file(index) = File { variable, ..cx.file(handle as usize).clone() };
    cx.engine.set_word(variable, index as u64)?;
    Ok(0)
}

pub(super) fn bind<E: Engine>(cx: &mut Context<E>, &[variable, position, ..]: &Arguments) -> Outcome {
    let (index, name) = (handle_for(cx, variable)?, cx.host.arguments().get(position as usize).cloned());
    let file = cx.file(index);
    (file.name, file.is_in_heading) = (name, true);
    Ok(0)
}

pub(super) fn assign<E: Engine>(cx: &mut Context<E>, &[variable, at, shape, ..]: &Arguments) -> Outcome {
    let (index, name) = (handle_for(cx, variable)?, text::bytes(cx.engine, at, shape)?.to_vec());
    shut(cx, index)?;
    cx.file(index).name = Some(name);
    Ok(0)
}

/// `reset`, `rewrite` or `append`. A negative size of component stands for text.
pub(super) fn open<E: Engine>(
    cx: &mut Context<E>,
    &[variable, how, component_bytes, unchecked, ..]: &Arguments,
) -> Outcome {
    let handle = handle_for(cx, variable)? as u64 | unchecked;
    super::pins::move_file(cx, handle)?;
    attempt(cx, handle, 0, |cx, index| {
        let component_bytes = (component_bytes as i64 >= 0).then_some(component_bytes);
        let state = &cx.runtime.pascal;
        let goes_both_ways =
            component_bytes.is_some() && !state.is_standard && (how != RESET || state.files.mode & 3 != 0);
        let (read, write) = (how == RESET || goes_both_ways, how != RESET || goes_both_ways);
        let access = Access {
            read,
            write,
            create: how == REWRITE,
            truncate: how == REWRITE,
            append: how != RESET && how != REWRITE,
        };
        let stream = match cx.file(index).name.clone() {
            None => open_scratch(cx, index, how)?,
            Some(name) => {
                shut(cx, index)?;
                open_named(cx, &name, access, index)?
            }
        };
        let file = cx.file(index);
        (file.stream, file.can_read, file.can_write, file.component_bytes) =
            (Some(stream), read, write, component_bytes);
        (file.is_buffered, file.is_mid_line) = (false, false);
        Ok(0)
    })
}

fn open_named<E: Engine>(
    cx: &mut Context<E>,
    name: &[u8],
    access: Access,
    index: usize,
) -> Attempt<StreamId> {
    if name.is_empty() {
        return Ok(if access.read {
            StreamId::INPUT
        } else if index == ERROR {
            StreamId::ERROR
        } else {
            StreamId::OUTPUT
        });
    }
    let opened = cx.runtime.streams.open(name, access, cx.host).or_else(|error| match error.kind() {
        ErrorKind::PermissionDenied if !access.create && access.read => {
            cx.runtime.streams.open(name, Access { write: false, ..access }, cx.host)
        }
        _ => Err(error),
    });
    opened.map_err(|error| Trouble::of_path(&error, "open", name))
}

fn open_scratch<E: Engine>(cx: &mut Context<E>, index: usize, how: u64) -> Attempt<StreamId> {
    let File { stream, is_in_heading, .. } = *cx.file(index);
    match stream {
        _ if how == REWRITE => {
            shut(cx, index)?;
            cx.runtime.streams.open_scratch(cx.host).map_err(|_| Trouble::new(4, TOO_MANY.to_owned()))
        }
        Some(stream) => {
            cx.runtime.streams.seek(
                stream,
                if how == RESET { SeekFrom::Start(0) } else { SeekFrom::End(0) },
                cx.host,
            )?;
            Ok(stream)
        }
        None if is_in_heading => Err(Trouble::new(
            NOT_ASSIGNED,
            "nothing has been written to this file; to read one that exists, name it after `--` in the command",
        )),
        None => Err(Trouble::new(NOT_ASSIGNED, "this file has no name, and nothing has been written to it")),
    }
}

pub(super) fn close<E: Engine>(cx: &mut Context<E>, &[handle, ..]: &Arguments) -> Outcome {
    attempt(cx, handle, 0, |cx, index| {
        let file = cx.file(index);
        file.opened()?;
        (file.can_read, file.can_write) = (false, false);
        if file.name.is_some() {
            shut(cx, index)?;
        }
        Ok(0)
    })
}

/// Runs an operation on the stream of an open file, in which a component takes so many bytes.
fn on_stream<E: Engine>(
    cx: &mut Context<E>,
    handle: u64,
    operation: impl FnOnce(&mut Context<E>, StreamId, u64) -> io::Result<u64>,
) -> Outcome {
    attempt(cx, handle, 0, |cx, index| {
        let (stream, stride) = (cx.file(index).opened()?, cx.file(index).stride());
        unbuffer(cx, index)?;
        operation(cx, stream, stride).or_else(|error| {
            let kind = Stop::unless_survivable(error)?.kind();
            Err(Trouble::new(101, format!("the file does not allow this: {kind}")))
        })
    })
}

/// Takes the stream back to the component that the buffer variable was filled from.
pub(super) fn unbuffer<E: Engine>(cx: &mut Context<E>, index: usize) -> Attempt<()> {
    let file = cx.file(index);
    if file.can_read && file.component_bytes.is_some() && std::mem::take(&mut file.is_buffered) {
        let (stream, back) = (file.source()?, SeekFrom::Current(-(file.stride() as i64)));
        cx.runtime.streams.seek(stream, back, cx.host)?;
    }
    Ok(())
}

pub(super) fn flush<E: Engine>(cx: &mut Context<E>, &[handle, ..]: &Arguments) -> Outcome {
    on_stream(cx, handle, |cx, stream, _| cx.runtime.streams.flush(stream, cx.host).map(|()| 0))
}

pub(super) fn truncate<E: Engine>(cx: &mut Context<E>, &[handle, ..]: &Arguments) -> Outcome {
    on_stream(cx, handle, |cx, stream, _| cx.runtime.streams.truncate(stream, cx.host).map(|()| 0))
}

pub(super) fn seek<E: Engine>(cx: &mut Context<E>, &[handle, position, ..]: &Arguments) -> Outcome {
    on_stream(cx, handle, |cx, stream, stride| {
        let offset =
            position.checked_mul(stride).filter(|&offset| offset < 1 << 32).ok_or(ErrorKind::InvalidInput)?;
        cx.runtime.streams.seek(stream, SeekFrom::Start(offset), cx.host)
    })
}

pub(super) fn position<E: Engine>(cx: &mut Context<E>, &[handle, ..]: &Arguments) -> Outcome {
    on_stream(cx, handle, |cx, stream, stride| Ok(cx.runtime.streams.position(stream, cx.host)? / stride))
}

pub(super) fn size<E: Engine>(cx: &mut Context<E>, &[handle, ..]: &Arguments) -> Outcome {
    on_stream(cx, handle, |cx, stream, stride| Ok(cx.runtime.streams.length(stream, cx.host)? / stride))
}

fn name_of<E>(cx: &mut Context<E>, index: usize) -> Attempt<Vec<u8>> {
    cx.file(index)
        .name
        .clone()
        .ok_or_else(|| Trouble::new(NOT_ASSIGNED, "this file has no name; `assign` gives it one"))
}

pub(super) fn erase<E: Engine>(cx: &mut Context<E>, &[handle, ..]: &Arguments) -> Outcome {
    attempt(cx, handle, 0, |cx, index| {
        let name = name_of(cx, index)?;
        cx.host.remove(&name).map(|()| 0).map_err(|error| Trouble::of_path(&error, "erase", &name))
    })
}

pub(super) fn rename<E: Engine>(cx: &mut Context<E>, &[handle, at, shape, ..]: &Arguments) -> Outcome {
    attempt(cx, handle, 0, |cx, index| {
        let (old, new) = (name_of(cx, index)?, text::bytes(cx.engine, at, shape)?.to_vec());
        cx.host.rename(&old, &new).map_err(|error| Trouble::of_path(&error, "rename", &old))?;
        cx.file(index).name = Some(new);
        Ok(0)
    })
}

pub(super) fn io_result<E: Engine>(cx: &mut Context<E>, _: &Arguments) -> Outcome {
    Ok(match cx.runtime.pascal.files.pending.take() {
        Some(Fault::Library { code, .. }) => code.into(),
        _ => 0,
    })
}

pub(super) fn exists<E: Engine>(cx: &mut Context<E>, &[at, shape, ..]: &Arguments) -> Outcome {
    truth(
        cx.host.open(text::bytes(cx.engine, at, shape)?, Access { read: true, ..Access::default() }).is_ok(),
    )
}

pub(super) fn delete_by_name<E: Engine>(cx: &mut Context<E>, &[at, shape, ..]: &Arguments) -> Outcome {
    truth(cx.host.remove(text::bytes(cx.engine, at, shape)?).is_ok())
}

pub(super) fn rename_by_name<E: Engine>(
    cx: &mut Context<E>,
    &[old, old_shape, new, new_shape, ..]: &Arguments,
) -> Outcome {
    truth(
        cx.host
            .rename(text::bytes(cx.engine, old, old_shape)?, text::bytes(cx.engine, new, new_shape)?)
            .is_ok(),
    )
}
