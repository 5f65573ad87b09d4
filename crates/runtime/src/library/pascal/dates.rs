//! Dates and times. A `TDateTime` counts days from 30 December 1899. The clock is UTC.

use super::mathematics::real;
use super::{exceptions, text};
use crate::library::calendar::{self, MONTHS, WEEKDAYS};
use crate::{Address, Arguments, Context, Engine, Outcome};

const MILLISECONDS_A_DAY: i64 = 86_400_000;
const START_OF_1970: i64 = 25_569;
const LAST_YEAR: i64 = 9999;

pub(super) fn is_leap_year(year: i64) -> bool {
    year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
}

/// The number of the first day of a month; month 13 is the next January.
fn first_day(year: i64, month: i64) -> i64 {
    START_OF_1970 + calendar::days_to(year, month - 1)
}

pub(super) struct Moment {
    date: [i64; 3],
    /// Hours, minutes, seconds and milliseconds.
    time: [i64; 4],
    /// Sunday is 0.
    pub(super) weekday: usize,
}

impl Moment {
    pub(super) fn of(value: f64) -> Moment {
        let day = (value as i64).clamp(first_day(1, 1), first_day(LAST_YEAR, 13) - 1);
        let (year, earlier_months) = calendar::year_and_month(day - START_OF_1970);
        let month = earlier_months + 1;
        let since_midnight =
            ((value.fract().abs() * MILLISECONDS_A_DAY as f64).round() as i64).min(MILLISECONDS_A_DAY - 1);
        Moment {
            date: [year, month, day - first_day(year, month) + 1],
            time: [
                since_midnight / 3_600_000,
                since_midnight / 60_000 % 60,
                since_midnight / 1000 % 60,
                since_midnight % 1000,
            ],
            weekday: calendar::weekday(day - START_OF_1970) as usize,
        }
    }

    /// By the letters of `formatdatetime`.
    fn write(&self, mut picture: &[u8], result: &mut Vec<u8>) {
        let ([year, month, day], [hour, minute, second, millisecond]) = (self.date, self.time);
        let starts_with = |text: &[u8], word: &[u8]| {
            text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
        };
        let has_halves = (0..picture.len()).any(|at| starts_with(&picture[at..], b"am/pm"));
        let mut follows_hour = false;
        while let Some(&first) = picture.first() {
            let letter = first.to_ascii_lowercase();
            let mut count = picture.iter().take_while(|byte| byte.to_ascii_lowercase() == letter).count();
            let number = |value: i64, digits: usize| {
                format!("{value:00$}", if count > 1 { digits } else { 1 }).into_bytes()
            };
            let name = |name: &str| name.as_bytes()[..if count == 3 { 3 } else { name.len() }].to_vec();
            match (letter, count) {
                (b'y', ..=2) => result.extend(format!("{:02}", year % 100).bytes()),
                (b'y', _) => result.extend(number(year, 4)),
                (b'n', _) => result.extend(number(minute, 2)),
                (b'm', ..=2) => result.extend(number(if follows_hour { minute } else { month }, 2)),
                (b'm', _) => result.extend(name(MONTHS[month as usize - 1])),
                (b'd', ..=2) => result.extend(number(day, 2)),
                (b'd', ..=4) => result.extend(name(WEEKDAYS[self.weekday])),
                (b'd', 5) => self.write(b"d/m/y", result),
                (b'd', _) => self.write(b"dd mmmm yyyy", result),
                (b'h', _) => result.extend(number(if has_halves { (hour + 11) % 12 + 1 } else { hour }, 2)),
                (b's', _) => result.extend(number(second, 2)),
                (b'z', _) => result.extend(number(millisecond, 3)),
                (b't', _) => self.write(if count == 1 { b"hh:nn" } else { b"hh:nn:ss" }, result),
                (b'c', _) => {
                    self.write(if self.time[..3] == [0; 3] { b"ddddd" } else { b"ddddd tt" }, result)
                }
                (b'/', _) => result.extend(b"-".repeat(count)),
                (b'"' | b'\'', _) => {
                    let inside = picture[1..].split(|&byte| byte == first).next().unwrap_or_default();
                    result.extend_from_slice(inside);
                    count = picture.len().min(inside.len() + 2);
                }
                _ if starts_with(picture, b"am/pm") => {
                    result.extend_from_slice(&picture[if hour < 12 { 0..2 } else { 3..5 }]);
                    count = 5;
                }
                _ => result.extend_from_slice(&picture[..count]),
            }
            follows_hour = letter == b'h' || (follows_hour && !letter.is_ascii_alphabetic());
            picture = &picture[count..];
        }
    }
}

pub(super) fn now<E>(cx: &mut Context<E>) -> f64 {
    START_OF_1970 as f64 + cx.host.now().as_millis() as f64 / MILLISECONDS_A_DAY as f64
}

fn store_all<E: Engine>(cx: &mut Context<E>, places: &[Address], values: &[i64]) -> Outcome {
    places.iter().zip(values).try_for_each(|(&place, &value)| cx.engine.set_word(place, value as u64))?;
    Ok(0)
}

pub(super) fn encode_date<E: Engine>(cx: &mut Context<E>, given: &Arguments) -> Outcome {
    let [year, month, day, ..] = given.map(|part| i64::from(part as u16));
    if (1..=LAST_YEAR).contains(&year)
        && (1..=12).contains(&month)
        && (1..=first_day(year, month + 1) - first_day(year, month)).contains(&day)
    {
        return Ok(((first_day(year, month) + day - 1) as f64).to_bits());
    }
    Err(exceptions::conversion_error(
        cx,
        format!("{year}-{month}-{day} is not a valid date specification").into_bytes(),
    ))
}

pub(super) fn encode_time<E: Engine>(cx: &mut Context<E>, given: &Arguments) -> Outcome {
    let [hour, minute, second, millisecond, ..] = given.map(|part| i64::from(part as u16));
    if hour < 24 && minute < 60 && second < 60 && millisecond < 1000 {
        return Ok(((((hour * 60 + minute) * 60 + second) * 1000 + millisecond) as f64
            / MILLISECONDS_A_DAY as f64)
            .to_bits());
    }
    let message = format!("{hour}:{minute}:{second}.{millisecond} is not a valid time specification");
    Err(exceptions::conversion_error(cx, message.into_bytes()))
}

pub(super) fn decode_date<E: Engine>(cx: &mut Context<E>, given: &Arguments) -> Outcome {
    store_all(cx, &given[1..], &Moment::of(real(given[0])).date)
}

pub(super) fn decode_time<E: Engine>(cx: &mut Context<E>, given: &Arguments) -> Outcome {
    store_all(cx, &given[1..], &Moment::of(real(given[0])).time)
}

pub(super) fn get_date<E: Engine>(cx: &mut Context<E>, places: &Arguments) -> Outcome {
    let Moment { date: [year, month, day], weekday, .. } = Moment::of(now(cx));
    store_all(cx, places, &[year, month, day, weekday as i64])
}

pub(super) fn get_time<E: Engine>(cx: &mut Context<E>, places: &Arguments) -> Outcome {
    let [hour, minute, second, millisecond] = Moment::of(now(cx)).time;
    store_all(cx, places, &[hour, minute, second, millisecond / 10])
}

pub(super) fn shown<E: Engine>(
    cx: &mut Context<E>,
    &[to, shape, bits, ..]: &Arguments,
    picture: &[u8],
) -> Outcome {
    let mut result = Vec::new();
    Moment::of(real(bits)).write(if picture.is_empty() { b"c" } else { picture }, &mut result);
    text::store(cx, to, shape, &result)
}

pub(super) fn by_picture<E: Engine>(
    cx: &mut Context<E>,
    &[to, shape, at, picture_shape, bits, _]: &Arguments,
) -> Outcome {
    text::with_copy(cx, at, picture_shape, |cx, picture| shown(cx, &[to, shape, bits, 0, 0, 0], picture))?
}
