//! The further arguments of a variadic call.
//!
//! The caller passes null if there are none, or else the address of some words: first the address of a
//! string with one letter for each argument, and then the arguments.
//!
//! | letter | the word holds |
//! | --- | --- |
//! | `i`, `l` | an integer of 4 bytes, with zeros above it; one of 8 |
//! | `d` | a `double` |
//! | `1`, `2`, `4`, `8` | a pointer to an integer of so many bytes |
//! | `F`, `D` | a pointer to a `float`; to a `double` or a `long double` |
//! | `p` | any other pointer |
//! | `s` | the address of a copy of a structure |
//!
//! A `va_list` is the address of those words, and then the number of arguments that were taken.

use crate::{Address, Arguments, Context, Engine, Fault, Memory, Outcome};

#[derive(Clone, Copy)]
pub(super) struct Further {
    words: Address,
    taken: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Argument {
    pub letter: u8,
    pub bits: u64,
}

impl Further {
    pub(super) fn new(words: Address) -> Further {
        Further { words, taken: 0 }
    }

    pub(super) fn of_list(memory: &impl Memory, list: Address) -> Result<Further, Fault> {
        Ok(Further { words: memory.word(list)?, taken: memory.word(list.wrapping_add(8))? })
    }

    /// Where the argument that was taken last lies.
    fn last_word(&self) -> Address {
        self.words.wrapping_add(self.taken.wrapping_mul(8))
    }

    #[inline(always)]
    fn next_letter(&mut self, memory: &impl Memory) -> Result<Option<u8>, Fault> {
        if self.words == 0 {
            return Ok(None);
        }
        let [letter] = memory.load(memory.word(self.words)?.wrapping_add(self.taken))?;
        if letter == 0 {
            return Ok(None);
        }
        self.taken = self.taken.wrapping_add(1);
        Ok(Some(letter))
    }

    #[inline(always)]
    pub(super) fn next(&mut self, memory: &impl Memory) -> Result<Option<Argument>, Fault> {
        let Some(letter) = self.next_letter(memory)? else { return Ok(None) };
        Ok(Some(Argument { letter, bits: memory.word(self.last_word())? }))
    }

    /// The pointer that a conversion of a format is to read or write through.
    #[inline(always)]
    pub(super) fn next_pointer(&mut self, memory: &impl Memory, conversion: u8) -> Result<Argument, Fault> {
        match self.next(memory)? {
            None => Err(missing_argument(conversion.into())),
            Some(Argument { letter: b'i' | b'd', bits }) if bits != 0 || conversion != b's' => {
                Err(number_for_address(conversion.into()))
            }
            Some(argument) => Ok(argument),
        }
    }

    /// Where `scanf` is to store a number of so many bytes, or with 0 some characters.
    #[inline(always)]
    pub(super) fn next_target(
        &mut self,
        memory: &impl Memory,
        conversion: u8,
        bytes: u32,
    ) -> Result<Address, Fault> {
        let Argument { letter, bits } = self.next_pointer(memory, conversion)?;
        if memory.is_checked() && bytes > 0 {
            check_target(conversion, bytes, letter)?;
        }
        Ok(bits)
    }

    /// A whole number for `printf`, which is to print `bytes` of it with a sign.
    #[inline(always)]
    pub(super) fn next_signed(
        &mut self,
        memory: &impl Memory,
        conversion: u8,
        bytes: u32,
    ) -> Result<i64, Fault> {
        let (Argument { letter, bits }, unused) = (self.next_number(memory, conversion)?, 64 - 8 * bytes);
        let printed = (bits << unused) as i64 >> unused;
        let (meant, right) = match (letter, bytes) {
            (b'i', 8) if memory.is_checked() => (i64::from(bits as i32), "an `int`, which needs `%d`"),
            (b'l', 4) if memory.is_checked() => (bits as i64, "a `long`, which needs `%ld`"),
            _ => return Ok(printed),
        };
        let wrong = || Fault::library(format!("the format would print {meant} as {printed}: it is {right}"));
        (printed == meant).then_some(printed).ok_or_else(wrong)
    }

    /// A number for `printf`. Unless memory is checked, one that is missing is zero.
    #[inline(always)]
    pub(super) fn next_number(&mut self, memory: &impl Memory, conversion: u8) -> Result<Argument, Fault> {
        match self.next(memory)? {
            None if memory.is_checked() => Err(missing_argument(conversion.into())),
            Some(Argument { letter, .. })
                if memory.is_checked() && is_for_reals(conversion) != (letter == b'd') =>
            {
                Err(wrong_number(conversion, letter))
            }
            argument => Ok(argument.unwrap_or(Argument { letter: b'i', bits: 0 })),
        }
    }
}

fn is_for_reals(conversion: u8) -> bool {
    b"aefg".contains(&conversion.to_ascii_lowercase())
}

/// A smaller integer is let through: it only leaves the rest of its variable as it was.
fn check_target(conversion: u8, bytes: u32, letter: u8) -> Result<(), Fault> {
    let (given, right) = match (letter, is_for_reals(conversion), bytes) {
        (b'F', true, 4) | (b'D', true, 8) | (b'p' | b'l', ..) => return Ok(()),
        (b'1'..=b'8', false, _) if bytes <= u32::from(letter - b'0') => return Ok(()),
        (b'F', ..) => ("a `float`", "%f"),
        (b'D', ..) => ("a `double`", "%lf"),
        (b'1', ..) => ("a `char`", "%hhd` or `%c"),
        (b'2', ..) => ("a `short`", "%hd"),
        (b'4', ..) => ("an `int`", "%d"),
        _ => ("a `long`", "%ld"),
    };
    let stored = match (is_for_reals(conversion), bytes) {
        (true, 4) => "a `float`".to_owned(),
        (true, _) => "a `double`".to_owned(),
        (false, _) => format!("a whole number of {bytes} bytes"),
    };
    Err(Fault::library(format!(
        "the format reads {stored}, but is given the address of {given}, which needs `{right}`"
    )))
}

#[cold]
fn wrong_number(conversion: u8, letter: u8) -> Fault {
    let (needed, given) = match letter {
        b'd' => ("a whole number", "a `float` or a `double`, which needs `%f`"),
        b'i' | b'l' => ("a `float` or a `double`", "a whole number"),
        _ => ("a `float` or a `double`", "an address"),
    };
    Fault::library(format!("`%{}` prints {needed}, but is given {given}", char::from(conversion)))
}

#[cold]
fn missing_argument(conversion: char) -> Fault {
    Fault::library(format!("the format has a `%{conversion}` with no argument to go with it"))
}

#[cold]
fn number_for_address(conversion: char) -> Fault {
    Fault::library(format!("`%{conversion}` needs an address, but is given a number"))
}

pub(super) fn start<E: Engine>(cx: &mut Context<E>, &[list, words, ..]: &Arguments) -> Outcome {
    cx.engine.set_word(list, words)?;
    cx.engine.set_word(list.wrapping_add(8), 0)?;
    Ok(0)
}

/// The address of the next argument's value, which is not read, since it need not be set.
pub(super) fn next<E: Engine>(cx: &mut Context<E>, &[list, ..]: &Arguments) -> Outcome {
    let mut further = Further::of_list(cx.engine, list)?;
    let exhausted = || Fault::library("`va_arg` asks for more arguments than the call gave".to_owned());
    let letter = further.next_letter(cx.engine)?.ok_or_else(exhausted)?;
    cx.engine.set_word(list.wrapping_add(8), further.taken)?;
    Ok(if letter == b's' { cx.engine.word(further.last_word())? } else { further.last_word() })
}
