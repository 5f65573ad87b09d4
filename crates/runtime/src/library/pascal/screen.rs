//! The `crt` unit: a screen of 80 by 25 with a cursor.
//!
//! A terminal is driven by ANSI sequences. Other output gets what Free Pascal writes there: no sequences, and
//! a line feed whenever the cursor moves to the next row, as it does at the right edge.

use std::io;

use crate::streams::StreamId;
use crate::{Arguments, Context, Engine, Outcome};

/// The handle of `output`, the one file that `crt` takes over.
pub(super) const CONSOLE: usize = 2;

const COLUMNS: i64 = 80;
const ROWS: i64 = 25;
const LIGHT_GREY: u8 = 7;

/// Positions count from 1, at the top left of the screen.
#[derive(Clone, Copy)]
pub(super) struct Screen {
    column: i64,
    row: i64,
    left: i64,
    top: i64,
    right: i64,
    bottom: i64,
    pub(super) attribute: u8,
}

impl Default for Screen {
    fn default() -> Screen {
        Screen { column: 1, row: 1, left: 1, top: 1, right: COLUMNS, bottom: ROWS, attribute: LIGHT_GREY }
    }
}

impl Screen {
    fn is_whole(self) -> bool {
        (self.left, self.top, self.right, self.bottom) == (1, 1, COLUMNS, ROWS)
    }
}

impl super::State {
    /// What gives a terminal back its own colours and its cursor, if the program may have changed them.
    pub(crate) fn farewell(&self) -> &'static [u8] {
        if self.screen.is_some() { b"\x1b[0m\x1b[?25h" } else { b"" }
    }
}

fn screen<'a, E>(cx: &'a mut Context<E>) -> &'a mut Screen {
    cx.runtime.pascal.screen.get_or_insert_default()
}

/// Sends a sequence to the terminal, if there is one.
pub(super) fn command<E: Engine>(cx: &mut Context<E>, sequence: &str) -> Outcome {
    if cx.host.is_watched() {
        cx.print(sequence.as_bytes())?;
    }
    Ok(0)
}

fn place_cursor<E: Engine>(cx: &mut Context<E>, column: i64, row: i64) -> io::Result<()> {
    let screen = screen(cx);
    let goes_to_next_row = row == screen.row + 1;
    (screen.column, screen.row) = (column, row);
    match cx.host.is_watched() {
        true => cx.print(format!("\x1b[{row};{column}H").as_bytes()),
        false if goes_to_next_row => cx.print(b"\n"),
        false => Ok(()),
    }
}

fn new_line<E: Engine>(cx: &mut Context<E>) -> io::Result<()> {
    let known = *screen(cx);
    if known.row < known.bottom && !(known.is_whole() && cx.host.is_watched()) {
        return place_cursor(cx, known.left, known.row + 1);
    }
    (screen(cx).column, screen(cx).row) = (known.left, known.bottom.min(known.row + 1));
    cx.print(if cx.host.is_watched() { b"\n" } else { b"\n\r" })
}

/// A terminal shows the line end that the user types.
pub(super) fn note_echo<E: Engine>(cx: &mut Context<E>, index: usize) {
    let is_keyboard = cx.file(index).source().is_ok_and(|stream| stream == StreamId::INPUT);
    if let Some(screen) = cx.runtime.pascal.screen.as_mut().filter(|_| is_keyboard && cx.host.is_watched()) {
        (screen.column, screen.row) = (screen.left, screen.bottom.min(screen.row + 1));
    }
}

pub(super) fn write<E: Engine>(cx: &mut Context<E>, bytes: &[u8]) -> io::Result<()> {
    for &byte in bytes {
        let known = *screen(cx);
        match byte {
            b'\n' => new_line(cx)?,
            // A terminal wraps lines at its own width, and knows how wide a character is.
            _ if known.is_whole() && cx.host.is_watched() => {
                screen(cx).column =
                    if byte == b'\r' { 1 } else { known.column + i64::from(byte & 0xc0 != 0x80) };
                cx.print(&[byte])?;
            }
            b'\r' => place_cursor(cx, known.left, known.row)?,
            b'\t' => {
                let count = 9 - ((known.column - 1) & 8);
                screen(cx).column = COLUMNS.min(known.column + count);
                cx.print(&[b' '; 9][..count as usize])?;
            }
            8 => cx.print(&[byte])?,
            _ => {
                cx.print(&[byte])?;
                screen(cx).column += 1;
                if known.column >= known.right {
                    new_line(cx)?;
                }
            }
        }
    }
    Ok(())
}

pub(super) fn clear<E: Engine>(cx: &mut Context<E>, given: &Arguments) -> Outcome {
    let known = *screen(cx);
    if known.is_whole() {
        command(cx, "\x1b[2J")?;
    } else {
        for row in known.top..=known.bottom {
            place_cursor(cx, known.left, row)?;
            clear_line(cx, given)?;
        }
    }
    place_cursor(cx, known.left, known.top)?;
    Ok(0)
}

/// From the cursor to the window's right edge.
pub(super) fn clear_line<E: Engine>(cx: &mut Context<E>, _: &Arguments) -> Outcome {
    let known = *screen(cx);
    if known.is_whole() {
        return command(cx, "\x1b[K");
    }
    // A terminal scrolls when the last cell of the screen is written.
    let last = known.right - i64::from((known.right, known.row) == (COLUMNS, ROWS) && cx.host.is_watched());
    cx.print(&vec![b' '; (last - known.column + 1).max(0) as usize])?;
    place_cursor(cx, known.column, known.row)?;
    Ok(0)
}

/// Within the window; a position outside it is ignored.
pub(super) fn move_cursor<E: Engine>(cx: &mut Context<E>, &[column, row, ..]: &Arguments) -> Outcome {
    let known = *screen(cx);
    let (column, row) = (known.left + i64::from(column as u8) - 1, known.top + i64::from(row as u8) - 1);
    let is_unbounded = known.is_whole() && cx.host.is_watched() && column > 0 && row > 0;
    if is_unbounded
        || ((known.left..=known.right).contains(&column) && (known.top..=known.bottom).contains(&row))
    {
        place_cursor(cx, column, row)?;
    }
    Ok(0)
}

pub(super) fn column<E: Engine>(cx: &mut Context<E>, _: &Arguments) -> Outcome {
    Ok((screen(cx).column - screen(cx).left + 1) as u64)
}

pub(super) fn row<E: Engine>(cx: &mut Context<E>, _: &Arguments) -> Outcome {
    Ok((screen(cx).row - screen(cx).top + 1) as u64)
}

pub(super) fn window<E: Engine>(cx: &mut Context<E>, &[left, top, right, bottom, ..]: &Arguments) -> Outcome {
    let [left, top, right, bottom] = [left, top, right, bottom].map(|edge| i64::from(edge as u8));
    if (1..=right).contains(&left) && (1..=bottom).contains(&top) && right <= COLUMNS && bottom <= ROWS {
        *screen(cx) = Screen { left, top, right, bottom, ..*screen(cx) };
        place_cursor(cx, left, top)?;
    }
    Ok(0)
}

pub(super) fn reset<E: Engine>(cx: &mut Context<E>, given: &Arguments) -> Outcome {
    *screen(cx) = Screen { attribute: screen(cx).attribute, ..Screen::default() };
    clear(cx, given)
}

/// Keeps the bits `kept` of the attribute, and sets the bits `added`.
pub(super) fn recolour<E: Engine>(cx: &mut Context<E>, kept: u8, added: u8) -> Outcome {
    let attribute = screen(cx).attribute & kept | added;
    screen(cx).attribute = attribute;
    // The PC counts blue, green, red from the lowest bit, and ANSI the other way.
    let ansi = |colour: u8| (colour & 7).reverse_bits() >> 5;
    let ink = if attribute & 15 == LIGHT_GREY {
        39
    } else {
        ansi(attribute) + if attribute & 8 == 0 { 30 } else { 90 }
    };
    let paper = if attribute & 0x70 == 0 { 49 } else { 40 + ansi(attribute >> 4) };
    command(cx, &format!("\x1b[{ink};{paper};{}m", if attribute & 0x80 == 0 { 25 } else { 5 }))
}

/// The host cannot tell whether input is waiting, so this waits for some, or for its end.
pub(super) fn key_pressed<E: Engine>(cx: &mut Context<E>, _: &Arguments) -> Outcome {
    cx.runtime.streams.peek(StreamId::INPUT, cx.host)?;
    Ok(1)
}
