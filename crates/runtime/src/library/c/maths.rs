//! math.h, over the `libm` crate, which gives the same results on every host.

use std::num::FpCategory;

use super::{Errno, int, set_errno};
use crate::{Arguments, Context, Engine, Outcome};

/// The NaN that x86 makes of an invalid operation, and glibc prints as `-nan`.
const INVALID: u64 = 0xfff8 << 48;

/// Sets `errno` if finite operands have no finite result. The sign of a new NaN is fixed, since hosts differ.
#[inline]
fn checked<E: Engine>(cx: &mut Context<E>, operands: &[f64], result: f64, invalid: u64) -> Outcome {
    if result.is_nan() && !operands.iter().any(|operand| operand.is_nan()) {
        set_errno(cx, Errno::DOMAIN)?;
        return Ok(invalid);
    } else if result.is_infinite() && operands.iter().all(|operand| operand.is_finite()) {
        set_errno(cx, Errno::RANGE)?;
    }
    Ok(result.to_bits())
}

#[inline]
pub(super) fn unary<E: Engine>(
    cx: &mut Context<E>,
    &[x, ..]: &Arguments,
    function: fn(f64) -> f64,
) -> Outcome {
    let x = f64::from_bits(x);
    checked(cx, &[x], function(x), INVALID)
}

/// For the functions whose NaN has no sign in glibc.
pub(super) fn unary_with_plain_nan<E: Engine>(
    cx: &mut Context<E>,
    &[x, ..]: &Arguments,
    function: fn(f64) -> f64,
) -> Outcome {
    let x = f64::from_bits(x);
    checked(cx, &[x], function(x), f64::NAN.to_bits())
}

#[inline]
pub(super) fn binary<E: Engine>(
    cx: &mut Context<E>,
    &[x, y, ..]: &Arguments,
    function: fn(f64, f64) -> f64,
) -> Outcome {
    let (x, y) = (f64::from_bits(x), f64::from_bits(y));
    checked(cx, &[x, y], function(x, y), INVALID)
}

/// A value out of range gives the least `long`, as the processor's conversion does.
pub(super) fn to_long(&[x, ..]: &Arguments, round: fn(f64) -> f64) -> Outcome {
    let rounded = round(f64::from_bits(x));
    Ok(if rounded.abs() < -(i64::MIN as f64) { rounded as i64 } else { i64::MIN } as u64)
}

pub(super) fn logb(x: f64) -> f64 {
    match x.classify() {
        FpCategory::Nan | FpCategory::Infinite => x * x,
        FpCategory::Zero => f64::NEG_INFINITY,
        _ => libm::ilogb(x).into(),
    }
}

pub(super) fn frexp<E: Engine>(cx: &mut Context<E>, &[x, place, ..]: &Arguments) -> Outcome {
    let (fraction, exponent) = libm::frexp(f64::from_bits(x));
    cx.engine.store(place, &exponent.to_le_bytes())?;
    Ok(fraction.to_bits())
}

pub(super) fn modf<E: Engine>(cx: &mut Context<E>, &[x, place, ..]: &Arguments) -> Outcome {
    let (fraction, whole) = libm::modf(f64::from_bits(x));
    cx.engine.store(place, &whole.to_le_bytes())?;
    Ok(fraction.to_bits())
}

pub(super) fn modff<E: Engine>(cx: &mut Context<E>, &[x, place, ..]: &Arguments) -> Outcome {
    let (fraction, whole) = libm::modff(f32::from_bits(x as u32));
    cx.engine.store(place, &whole.to_le_bytes())?;
    Ok(fraction.to_bits().into())
}

pub(super) fn isinf<E: Engine>(_: &mut Context<E>, &[x, ..]: &Arguments) -> Outcome {
    let x = f64::from_bits(x);
    Ok(if x.is_infinite() { int(x.signum() as i32) } else { 0 })
}

/// `size` is that of the type that `x` was converted from.
pub(super) fn fpclassify<E: Engine>(_: &mut Context<E>, &[x, size, ..]: &Arguments) -> Outcome {
    let x = f64::from_bits(x);
    Ok(match if size == 4 { (x as f32).classify() } else { x.classify() } {
        FpCategory::Nan => 0,
        FpCategory::Infinite => 1,
        FpCategory::Zero => 2,
        FpCategory::Subnormal => 3,
        FpCategory::Normal => 4,
    })
}
