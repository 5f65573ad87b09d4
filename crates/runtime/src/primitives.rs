//! The table of primitives: every routine that generated code can call, by name.

use uplevel_lir::Primitive;

use crate::library::{common, tiger, triangle};
use crate::{Arguments, Context, Engine, Outcome, guard, heap};

type Routine<E> = fn(&mut Context<E>, &Arguments) -> Outcome;

macro_rules! table {
    ($($name:literal => $routine:path,)*) => {
        const NAMES: &[&str] = &[$($name),*];

        #[inline]
        pub(crate) fn routine<E: Engine>(number: u16) -> Routine<E> {
            let routines: &[Routine<E>] = &const { [$($routine as Routine<E>),*] };
            routines[usize::from(number)]
        }
    };
}

table! {
    "exit" => common::exit,
    "identity" => common::identity,
    "memory.copy" => common::copy,
    "memory.clear" => common::clear,
    "memory.compare" => common::compare,
    "heap.new_record" => heap::new_record,
    "heap.new_sequence" => heap::new_sequence,
    "fault.check" => guard::failed_check,
    "fault.stack" => guard::exhausted_stack,
    "fault.again" => guard::again,
    "guard.open" => guard::open,
    "guard.close" => guard::close,

    "triangle.put" => triangle::put,
    "triangle.putint" => triangle::putint,
    "triangle.puteol" => triangle::puteol,
    "triangle.get" => triangle::get,
    "triangle.getint" => triangle::getint,
    "triangle.geteol" => triangle::geteol,
    "triangle.eol" => triangle::eol,
    "triangle.eof" => triangle::eof,

    "tiger.print" => tiger::print,
    "tiger.printi" => tiger::printi,
    "tiger.printline" => tiger::printline,
    "tiger.print_err" => tiger::print_err,
    "tiger.flush" => tiger::flush,
    "tiger.getchar" => tiger::getchar,
    "tiger.getline" => tiger::getline,
    "tiger.ord" => tiger::ord,
    "tiger.chr" => tiger::chr,
    "tiger.concat" => tiger::concat,
    "tiger.substring" => tiger::substring,
    "tiger.strcmp" => tiger::strcmp,
    "tiger.streq" => tiger::streq,
    "tiger.max_free" => tiger::max_free,
}

/// Names come from the compiler and never from a program, so an unknown one is our bug.
pub fn primitive(name: &str) -> Primitive {
    let number = NAMES.iter().position(|&known| known == name);
    let number = number.unwrap_or_else(|| panic!("the runtime has no primitive `{name}`"));
    Primitive { number: number as u16, name: NAMES[number] }
}
