//! The `sysutils` routines that lay numbers out: `format`, `floattostr`, `floattostrf` and `formatfloat`.

use super::mathematics::real;
use super::reals::{Decimal, special};
use super::{exceptions, text};
use crate::{Arguments, Context, Engine, Outcome};

/// No field is wider than this, and none has more digits.
const WIDEST: usize = 1 << 15;

/// An argument of `format`.
#[derive(Clone)]
pub(super) enum Offer {
    Integer { value: i64, is_narrow: bool },
    Real(f64),
    Text(Vec<u8>),
}

#[derive(Clone, Copy)]
enum Style {
    General,
    Exponent,
    Fixed,
    /// With commas between the thousands.
    Number,
}

fn grouped(number: &str) -> String {
    let whole = number.find('.').unwrap_or(number.len());
    let mut result = String::new();
    for (position, digit) in number.char_indices() {
        if position > 0 && position < whole && (whole - position).is_multiple_of(3) {
            result.push(',');
        }
        result.push(digit);
    }
    result
}

fn fixed_digits(value: f64, decimals: usize) -> Decimal {
    let digits = Decimal::new(value, 17);
    let kept = digits.point + decimals as i64;
    digits.generously_rounded(kept)
}

/// `digits` is the number of decimals, or the least number of digits in an exponent.
fn in_style(value: f64, style: Style, precision: usize, digits: usize) -> String {
    if let Some(word) = special(value) {
        return word.to_owned();
    }
    let precision = precision.clamp(2, 17);
    let decimal = match style {
        Style::General | Style::Exponent => Decimal::new(value, 17).generously_rounded(precision as i64),
        Style::Fixed | Style::Number => fixed_digits(value, digits.min(18)),
    };
    let magnitude = match style {
        Style::General if (-4..=precision as i64).contains(&decimal.point) => {
            decimal.fixed(decimal.decimals())
        }
        Style::General => format!("{}E{}", decimal.mantissa(decimal.significant() - 1), decimal.point - 1),
        Style::Exponent if decimal.point == 1 && digits == 0 => decimal.mantissa(precision - 1),
        Style::Exponent => decimal.scientific(precision - 1, 'E', digits.min(4)),
        Style::Fixed => decimal.fixed(digits.min(18)),
        Style::Number => grouped(&decimal.fixed(digits.min(18))),
    };
    if value < 0.0 && !decimal.is_zero() { format!("-{magnitude}") } else { magnitude }
}

pub(super) fn general<E: Engine>(cx: &mut Context<E>, &[to, shape, bits, ..]: &Arguments) -> Outcome {
    text::store(cx, to, shape, in_style(real(bits), Style::General, 15, 0).as_bytes())
}

pub(super) fn styled<E: Engine>(
    cx: &mut Context<E>,
    &[to, shape, bits, style, precision, digits]: &Arguments,
) -> Outcome {
    let style =
        [Style::General, Style::Exponent, Style::Fixed].get(style as usize).copied().unwrap_or(Style::Number);
    text::store(cx, to, shape, in_style(real(bits), style, precision as usize, digits as usize).as_bytes())
}

/// `formatfloat`. A picture has up to three sections: for positive numbers, for negative ones and for zero.
pub(super) fn by_picture<E: Engine>(
    cx: &mut Context<E>,
    &[to, shape, at, picture_shape, bits, _]: &Arguments,
) -> Outcome {
    let (value, picture) = (real(bits), text::bytes(cx.engine, at, picture_shape)?);
    let sections: Vec<&[u8]> = picture.split(|&byte| byte == b';').collect();
    let own = sections
        .get(if value < 0.0 {
            1
        } else if value == 0.0 {
            2
        } else {
            0
        })
        .filter(|section| !section.is_empty());
    let result = match own.unwrap_or(&sections[0]) {
        section if section.is_empty() || !value.is_finite() => {
            in_style(value, Style::General, 15, 0).into_bytes()
        }
        section => fill_section(section, value, own.is_none()),
    };
    text::store(cx, to, shape, &result)
}

fn fill_section(section: &[u8], value: f64, shows_sign: bool) -> Vec<u8> {
    let is_digit = |byte: &u8| matches!(byte, b'0' | b'#' | b'.');
    let unquoted =
        |part: &[u8]| part.iter().copied().filter(|byte| !matches!(byte, b'"' | b'\'')).collect::<Vec<u8>>();
    let (Some(first), Some(last)) = (section.iter().position(is_digit), section.iter().rposition(is_digit))
    else {
        return unquoted(section);
    };
    let mut parts = section[first..=last].splitn(2, |byte| matches!(byte, b'e' | b'E'));
    let (number, exponent) = (parts.next().unwrap_or_default(), parts.next());
    let (whole, fraction) =
        number.split_at(number.iter().position(|&byte| byte == b'.').unwrap_or(number.len()));
    let places = |part: &[u8]| part.iter().filter(|byte| matches!(byte, b'0' | b'#')).count().min(WIDEST);
    let least_whole = whole.iter().position(|&byte| byte == b'0').map_or(0, |zero| places(&whole[zero..]));
    let least_decimals =
        fraction.iter().rposition(|&byte| byte == b'0').map_or(0, |zero| places(&fraction[..=zero]));
    let (mut digits, mut suffix) = (fixed_digits(value, places(fraction)), String::new());
    if let Some(exponent) = exponent {
        digits = Decimal::new(value, 17).generously_rounded((places(whole).max(1) + places(fraction)) as i64);
        let power = digits.point - places(whole).max(1) as i64;
        digits.point -= power;
        let sign = if power < 0 {
            "-"
        } else if exponent.starts_with(b"+") {
            "+"
        } else {
            ""
        };
        suffix = format!(
            "{}{sign}{:02$}",
            char::from(section[first + number.len()]),
            power.abs(),
            places(exponent).min(4)
        );
    }
    let body = digits.fixed(digits.decimals().max(least_decimals));
    let body = body.trim_start_matches('0');
    let body = "0".repeat(least_whole.saturating_sub(body.find('.').unwrap_or(body.len()))) + body;
    let body = if section.contains(&b',') { grouped(&body) } else { body };
    let sign: &[u8] = if shows_sign && value < 0.0 && !digits.is_zero() { b"-" } else { b"" };
    let mut before = unquoted(&section[..first]);
    before.retain(|&byte| byte != b',');
    [sign, &before, body.as_bytes(), suffix.as_bytes(), &unquoted(&section[last + 1..])].concat()
}

fn offer<E>(cx: &mut Context<E>, offer: Offer) -> Outcome {
    cx.runtime.pascal.offers.push(offer);
    Ok(0)
}

pub(super) fn offer_integer<E: Engine>(cx: &mut Context<E>, &[value, is_narrow, ..]: &Arguments) -> Outcome {
    offer(cx, Offer::Integer { value: value as i64, is_narrow: is_narrow != 0 })
}

pub(super) fn offer_real<E: Engine>(cx: &mut Context<E>, &[bits, ..]: &Arguments) -> Outcome {
    offer(cx, Offer::Real(real(bits)))
}

pub(super) fn offer_text<E: Engine>(cx: &mut Context<E>, &[at, shape, ..]: &Arguments) -> Outcome {
    offer(cx, Offer::Text(text::bytes(cx.engine, at, shape)?.to_vec()))
}

/// Takes the last `count` offers.
pub(super) fn format<E: Engine>(
    cx: &mut Context<E>,
    &[to, shape, at, pattern_shape, count, _]: &Arguments,
) -> Outcome {
    let offers = &mut cx.runtime.pascal.offers;
    let (offers, pattern) = (
        offers.split_off(offers.len().saturating_sub(count as usize)),
        text::bytes(cx.engine, at, pattern_shape)?,
    );
    match (Formatter { rest: pattern, offers: &offers, next: 0 }).run() {
        Some(result) => text::store(cx, to, shape, &result),
        None => {
            let message = [b"Invalid argument index in format \"", pattern, b"\""].concat();
            Err(exceptions::conversion_error(cx, message))
        }
    }
}

struct Formatter<'a> {
    rest: &'a [u8],
    offers: &'a [Offer],
    next: usize,
}

impl<'a> Formatter<'a> {
    fn run(mut self) -> Option<Vec<u8>> {
        let mut result = Vec::new();
        while let Some(&byte) = self.rest.split_off_first() {
            if byte != b'%' || self.eat(b'%') { result.push(byte) } else { result.extend(self.field()?) }
        }
        Some(result)
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest.first() == Some(&byte) && self.rest.split_off_first().is_some()
    }

    fn take(&mut self) -> Option<&'a Offer> {
        self.next += 1;
        self.offers.get(self.next - 1)
    }

    fn number(&mut self) -> Option<usize> {
        if self.eat(b'*') {
            let &Offer::Integer { value, .. } = self.take()? else { return None };
            return Some((value.unsigned_abs() as usize).min(WIDEST));
        }
        let digits =
            self.rest.split_off(..self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
        Some(str::from_utf8(digits).ok()?.parse::<usize>().ok()?.min(WIDEST))
    }

    /// [ index ":" ] [ "-" ] [ width ] [ "." precision ] letter
    fn field(&mut self) -> Option<Vec<u8>> {
        let mut width = self.number();
        if self.eat(b':') {
            self.next = width.take().unwrap_or(0);
        }
        let on_left = width.is_none() && self.eat(b'-');
        let width = width.or_else(|| self.number()).unwrap_or(0);
        let precision = self.eat(b'.').then(|| self.number().unwrap_or(0));
        let least = precision.unwrap_or(0);
        let text = match (self.rest.split_off_first()?.to_ascii_lowercase(), self.take()?) {
            (b's', Offer::Text(text)) => text[..precision.unwrap_or(usize::MAX).min(text.len())].to_vec(),
            (letter, &Offer::Integer { value, is_narrow }) => {
                let bits = if is_narrow { u64::from(value as u32) } else { value as u64 };
                match letter {
                    b'd' => format!("{}{:0least$}", if value < 0 { "-" } else { "" }, value.unsigned_abs()),
                    b'u' => format!("{bits:0least$}"),
                    b'x' => format!("{bits:0least$X}"),
                    b'p' => format!("{bits:016X}"),
                    _ => return None,
                }
                .into_bytes()
            }
            (letter, &Offer::Real(value)) => match letter {
                b'e' => in_style(value, Style::Exponent, precision.unwrap_or(17), 3),
                b'g' => in_style(value, Style::General, precision.unwrap_or(17), 3),
                b'f' => in_style(value, Style::Fixed, 17, precision.unwrap_or(2)),
                b'n' => in_style(value, Style::Number, 17, precision.unwrap_or(2)),
                b'm' => in_style(value, Style::Number, 17, precision.unwrap_or(2)) + "$",
                _ => return None,
            }
            .into_bytes(),
            _ => return None,
        };
        let padding = vec![b' '; width.saturating_sub(text.len())];
        Some(if on_left { [text, padding] } else { [padding, text] }.concat())
    }
}
