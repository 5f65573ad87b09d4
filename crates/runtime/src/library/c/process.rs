//! The program and its surroundings: arguments, the heap, errors, the locale and ways of stopping.

use std::io::{self, ErrorKind};

use super::files::{self, ERROR, INPUT, OUTPUT};
use super::memory::{store_text, text};
use super::{Place, set_errno};
use crate::{Address, Arguments, Context, Engine, Fault, Outcome};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Errno(pub i32);

/// Linux's numbers and words.
const ERRORS: &[(i32, Option<ErrorKind>, &str)] = &[
    (0, None, "Success"),
    (1, None, "Operation not permitted"),
    (2, Some(ErrorKind::NotFound), "No such file or directory"),
    (3, None, "No such process"),
    (4, Some(ErrorKind::Interrupted), "Interrupted system call"),
    (5, None, "Input/output error"),
    (6, None, "No such device or address"),
    (7, None, "Argument list too long"),
    (8, None, "Exec format error"),
    (9, None, "Bad file descriptor"),
    (10, None, "No child processes"),
    (11, Some(ErrorKind::WouldBlock), "Resource temporarily unavailable"),
    (12, Some(ErrorKind::OutOfMemory), "Cannot allocate memory"),
    (13, Some(ErrorKind::PermissionDenied), "Permission denied"),
    (14, None, "Bad address"),
    (16, Some(ErrorKind::ResourceBusy), "Device or resource busy"),
    (17, Some(ErrorKind::AlreadyExists), "File exists"),
    (20, Some(ErrorKind::NotADirectory), "Not a directory"),
    (21, Some(ErrorKind::IsADirectory), "Is a directory"),
    (22, Some(ErrorKind::InvalidInput), "Invalid argument"),
    (24, Some(ErrorKind::QuotaExceeded), "Too many open files"),
    (28, Some(ErrorKind::StorageFull), "No space left on device"),
    (29, Some(ErrorKind::NotSeekable), "Illegal seek"),
    (30, Some(ErrorKind::ReadOnlyFilesystem), "Read-only file system"),
    (32, Some(ErrorKind::BrokenPipe), "Broken pipe"),
    (33, None, "Numerical argument out of domain"),
    (34, None, "Numerical result out of range"),
    (38, Some(ErrorKind::Unsupported), "Function not implemented"),
    (39, Some(ErrorKind::DirectoryNotEmpty), "Directory not empty"),
    (75, None, "Value too large for defined data type"),
    (84, None, "Invalid or incomplete multibyte or wide character"),
];

impl Errno {
    const INPUT_OUTPUT: Errno = Errno(5);
    pub(super) const BAD_FILE: Errno = Errno(9);
    const NO_MEMORY: Errno = Errno(12);
    const INVALID: Errno = Errno(22);
    pub(super) const DOMAIN: Errno = Errno(33);
    pub(super) const RANGE: Errno = Errno(34);

    pub(super) fn of(error: &io::Error) -> Errno {
        let known = ERRORS.iter().find(|(_, kind, _)| *kind == Some(error.kind()));
        known.map_or(Errno::INPUT_OUTPUT, |&(number, ..)| Errno(number))
    }

    fn message(self) -> String {
        let known = ERRORS.iter().find(|(number, ..)| *number == self.0);
        known.map_or_else(|| format!("Unknown error {}", self.0), |&(.., message)| message.to_owned())
    }
}

pub(super) fn strerror<E: Engine>(cx: &mut Context<E>, &[number, ..]: &Arguments) -> Outcome {
    let place = Place::ErrorMessage.address(cx);
    Ok(store_text(cx.engine, place, Errno(number as i32).message().as_bytes())?)
}

pub(super) fn perror<E: Engine>(cx: &mut Context<E>, &[prefix, ..]: &Arguments) -> Outcome {
    let message = Errno(i32::from_le_bytes(cx.engine.load(Place::Errno.address(cx))?)).message();
    let prefix = if prefix == 0 { &[] } else { text(cx.engine, prefix)? };
    let line = [prefix, if prefix.is_empty() { b"" } else { b": " }, message.as_bytes(), b"\n"].concat();
    files::write(cx, ERROR, &line).map(u64::from)
}

/// Null, with `errno` set, if there is no block.
#[inline]
fn or_no_memory<E: Engine>(cx: &mut Context<E>, block: Option<Address>) -> Outcome {
    match (block, cx.runtime.heap_cutoff) {
        (Some(block), _) => Ok(block),
        (None, Some(cutoff)) => Err(cutoff.into()),
        (None, None) => Ok(set_errno(cx, Errno::NO_MEMORY).map(|()| 0)?),
    }
}

#[inline]
pub(super) fn allocate<E: Engine>(cx: &mut Context<E>, size: u64) -> Outcome {
    let block = cx.runtime.blocks.allocate(cx.engine, size)?;
    or_no_memory(cx, block)
}

pub(super) fn calloc<E: Engine>(cx: &mut Context<E>, &[count, size, ..]: &Arguments) -> Outcome {
    const PAGE_BYTES: usize = 4096;
    let bytes = count.saturating_mul(size);
    let block = allocate(cx, bytes)?;
    if block != 0 {
        // A page that was never written takes no memory as long as it is only read.
        for page in cx.engine.bytes_mut(block, bytes)?.chunks_mut(PAGE_BYTES) {
            if page.len() < PAGE_BYTES || page != [0; PAGE_BYTES] {
                page.fill(0);
            }
        }
    }
    Ok(block)
}

pub(super) fn realloc<E: Engine>(cx: &mut Context<E>, &[block, size, ..]: &Arguments) -> Outcome {
    if block != 0 && size == 0 {
        cx.runtime.blocks.free(cx.engine, block)?;
        return Ok(0);
    }
    let block = cx.runtime.blocks.resize(cx.engine, block, size)?;
    or_no_memory(cx, block)
}

pub(super) fn aligned_alloc<E: Engine>(cx: &mut Context<E>, &[align, size, ..]: &Arguments) -> Outcome {
    if !align.is_power_of_two() {
        set_errno(cx, Errno::INVALID)?;
        return Ok(0);
    }
    let block = cx.runtime.blocks.allocate_aligned(cx.engine, size, align)?;
    or_no_memory(cx, block)
}

/// The array of `main`'s arguments, with the strings behind it.
pub(super) fn argv<E: Engine>(cx: &mut Context<E>, _: &Arguments) -> Outcome {
    let arguments = cx.host.arguments().to_vec();
    let array_bytes = 8 * (arguments.len() as u64 + 1);
    let bytes = array_bytes + arguments.iter().map(|argument| argument.len() as u64 + 1).sum::<u64>();
    let array = match bytes <= Place::ARGUMENTS_BYTES {
        true => Place::Arguments.address(cx),
        false => cx.runtime.blocks.allocate_or_fail(cx.engine, bytes)?,
    };
    let mut next = array + array_bytes;
    for (argument, slot) in arguments.iter().zip((array..).step_by(8)) {
        cx.engine.set_word(slot, next)?;
        next = store_text(cx.engine, next, argument)? + argument.len() as u64 + 1;
    }
    cx.engine.set_word(array + array_bytes - 8, 0)?;
    Ok(array)
}

/// There is one locale, whose names are those that every system has.
pub(super) fn setlocale<E: Engine>(cx: &mut Context<E>, &[_, name, ..]: &Arguments) -> Outcome {
    if name != 0 && !matches!(text(cx.engine, name)?, b"" | b"C" | b"POSIX" | b"C.UTF-8") {
        return Ok(0);
    }
    let place = Place::LocaleName.address(cx);
    Ok(store_text(cx.engine, place, b"C")?)
}

/// Sends a control sequence, but only to a terminal.
pub(super) fn control_terminal<E: Engine>(cx: &mut Context<E>, sequence: &str) -> Outcome {
    if cx.host.is_watched() {
        files::write(cx, OUTPUT, sequence.as_bytes())?;
    }
    Ok(0)
}

pub(super) const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";

/// Starts nothing. On a terminal it does what beginners use it for; otherwise no command is found.
pub(super) fn system<E: Engine>(cx: &mut Context<E>, &[command, ..]: &Arguments) -> Outcome {
    const NOT_FOUND: u64 = 127 << 8;
    if command == 0 {
        return Ok(0);
    }
    let command = text(cx.engine, command)?.to_ascii_lowercase();
    let is_word = |word: &[u8]| command.split(|byte| !byte.is_ascii_alphabetic()).any(|found| found == word);
    if !cx.host.is_watched() {
        Ok(NOT_FOUND)
    } else if is_word(b"cls") || is_word(b"clear") {
        control_terminal(cx, CLEAR_SCREEN)
    } else if is_word(b"pause") {
        files::write(cx, OUTPUT, b"Press Enter to continue . . . ")?;
        files::fpurge(cx, &[INPUT; _])?;
        while !matches!(files::get_byte(cx, INPUT)? as i32, -1 | 10) {}
        Ok(0)
    } else {
        Ok(NOT_FOUND)
    }
}

pub(super) fn abort<E: Engine>(_: &mut Context<E>, _: &Arguments) -> Outcome {
    Err(Fault::library("the program called `abort`".to_owned()).into())
}

pub(super) fn assertion_failed<E: Engine>(cx: &mut Context<E>, &[condition, ..]: &Arguments) -> Outcome {
    let condition = String::from_utf8_lossy(text(cx.engine, condition)?);
    Err(Fault::library(format!("the assertion `{condition}` failed")).into())
}
