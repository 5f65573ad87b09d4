//! Arithmetic that is not done in line.

use uplevel_lir::Violation;

use super::{INVALID_OPERATION, failure};
use crate::{Arguments, Context, Engine, Fault, Outcome};

const REAL_OVERFLOW: u32 = 205;
const INTEGER_OVERFLOW: u32 = 215;

pub(super) fn real(bits: u64) -> f64 {
    f64::from_bits(bits)
}

/// Finite arguments must give a finite result.
#[inline]
fn checked(name: &str, arguments: &[f64], result: f64) -> Outcome {
    if result.is_finite() || !arguments.iter().all(|argument| argument.is_finite()) {
        return Ok(result.to_bits());
    }
    let call = format!(
        "{name}({})",
        arguments.iter().map(|argument| format!("{argument:?}")).collect::<Vec<_>>().join(", ")
    );
    Err(match result.is_nan() || arguments[0] == 0.0 {
        true => failure(INVALID_OPERATION, format!("`{call}` has no value")),
        false => failure(REAL_OVERFLOW, format!("`{call}` is too large for a real number")),
    })
}

#[inline]
pub(super) fn of_one(given: &Arguments, name: &str, function: impl Fn(f64) -> f64) -> Outcome {
    checked(name, &[real(given[0])], function(real(given[0])))
}

#[inline]
pub(super) fn of_two(given: &Arguments, name: &str, function: impl Fn(f64, f64) -> f64) -> Outcome {
    checked(name, &[real(given[0]), real(given[1])], function(real(given[0]), real(given[1])))
}

pub(super) fn round_to<E: Engine>(_: &mut Context<E>, &[bits, exponent, ..]: &Arguments) -> Outcome {
    let (value, exponent) = (real(bits), exponent as i64);
    let scale = libm::exp10(exponent.unsigned_abs() as f64);
    let rounded = if exponent < 0 {
        (value * scale).round_ties_even() / scale
    } else {
        (value / scale).round_ties_even() * scale
    };
    checked("roundto", &[value, exponent as f64], rounded)
}

pub(super) fn integer_power<E: Engine>(_: &mut Context<E>, &[base, exponent, ..]: &Arguments) -> Outcome {
    Ok(u32::try_from(exponent).map_or(0, |exponent| base.wrapping_pow(exponent)))
}

/// A sum, difference or product under `{$Q+}`, as `operation` is 0, 1 or 2.
pub(super) fn exact<E: Engine>(
    _: &mut Context<E>,
    &[left, right, operation, is_unsigned, ..]: &Arguments,
) -> Outcome {
    let wide = |bits: u64| if is_unsigned != 0 { i128::from(bits) } else { i128::from(bits as i64) };
    let result = [i128::checked_add, i128::checked_sub, i128::checked_mul][operation as usize](
        wide(left),
        wide(right),
    );
    let bits = result.filter(|&result| wide(result as u64) == result).map(|result| result as u64);
    bits.ok_or_else(|| failure(INTEGER_OVERFLOW, "overflow: the result does not fit 64 bits"))
}

pub(super) fn divide<E: Engine>(
    cx: &mut Context<E>,
    &[dividend, divisor, quotient, remainder, ..]: &Arguments,
) -> Outcome {
    if divisor == 0 {
        return Err(Fault::of(Violation::ZeroDivisor).into());
    }
    cx.engine.set_word(quotient, (dividend as i64).wrapping_div(divisor as i64) as u64)?;
    cx.engine.set_word(remainder, (dividend as i64).wrapping_rem(divisor as i64) as u64)?;
    Ok(0)
}
