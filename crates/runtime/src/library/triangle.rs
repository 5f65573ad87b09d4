//! Triangle's standard routines, as Watt and Brown's Java interpreter has them.

use crate::primitives::table;
use crate::{Arguments, Context, Engine, Outcome, Stop};

table! {
    "triangle.put" => put,
    "triangle.putint" => putint,
    "triangle.puteol" => puteol,
    "triangle.get" => get,
    "triangle.getint" => getint,
    "triangle.geteol" => geteol,
    "triangle.eol" => eol,
    "triangle.eof" => eof,
}

const END_OF_INPUT: i64 = -1;
const LINE_FEED: i64 = b'\n' as i64;

/// The last byte read, or [`END_OF_INPUT`]. `eol` and `eof` look back at it.
#[derive(Clone, Default)]
pub(crate) struct LastRead(i64);

fn next<E>(cx: &mut Context<E>) -> Result<i64, Stop> {
    let byte = cx.read_byte()?.map_or(END_OF_INPUT, i64::from);
    cx.runtime.triangle = LastRead(byte);
    Ok(byte)
}

fn put<E: Engine>(cx: &mut Context<E>, &[character, ..]: &Arguments) -> Outcome {
    cx.print(&[character as u8])?;
    Ok(0)
}

fn putint<E: Engine>(cx: &mut Context<E>, &[value, ..]: &Arguments) -> Outcome {
    cx.print_integer(value as i64)?;
    Ok(0)
}

fn puteol<E: Engine>(cx: &mut Context<E>, _: &Arguments) -> Outcome {
    cx.print(b"\n")?;
    Ok(0)
}

fn get<E: Engine>(cx: &mut Context<E>, &[target, ..]: &Arguments) -> Outcome {
    let byte = next(cx)?;
    cx.engine.set_word(target, byte as u64)?;
    Ok(0)
}

/// Consumes the byte after the number too. The value wraps at 32 bits.
fn getint<E: Engine>(cx: &mut Context<E>, &[target, ..]: &Arguments) -> Outcome {
    let mut byte = next(cx)?;
    while matches!(byte, 9..=13 | 28..=32) {
        byte = next(cx)?;
    }
    let mut sign = 1;
    while let Ok(mark @ (b'+' | b'-')) = u8::try_from(byte) {
        sign = if mark == b'-' { -1 } else { 1 };
        byte = next(cx)?;
    }
    let mut value: i32 = 0;
    while let Ok(digit @ b'0'..=b'9') = u8::try_from(byte) {
        value = value.wrapping_mul(10).wrapping_add(i32::from(digit - b'0'));
        byte = next(cx)?;
    }
    cx.engine.set_word(target, value.wrapping_mul(sign) as u64)?;
    Ok(0)
}

fn geteol<E: Engine>(cx: &mut Context<E>, _: &Arguments) -> Outcome {
    while !matches!(next(cx)?, LINE_FEED | END_OF_INPUT) {}
    Ok(0)
}

fn eol<E: Engine>(cx: &mut Context<E>, _: &Arguments) -> Outcome {
    Ok(u64::from(cx.runtime.triangle.0 == LINE_FEED))
}

fn eof<E: Engine>(cx: &mut Context<E>, _: &Arguments) -> Outcome {
    Ok(u64::from(cx.runtime.triangle.0 == END_OF_INPUT))
}
