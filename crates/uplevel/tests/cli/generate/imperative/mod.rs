//! Programs of arrays, loops and recursions, written in Pascal or in C. Their arithmetic wraps round, and what
//! is called inside an expression changes nothing, so the order of evaluation cannot matter. The last call may
//! be given arguments that lead to a fault.

mod c;
mod code;
mod loops;
mod pascal;
mod routines;
mod syntax;

use super::Generator;
use syntax::Scalar::{self, *};
use syntax::{Declaration, LENGTH, Record, Syntax, Type};

const INTEGERS: [Scalar; 7] = [I8, U8, I16, U16, I32, U32, I64];
const SCALARS: [Scalar; 9] = [I8, U8, I16, U16, I32, U32, I64, F32, F64];

/// Each routine is called for `lap` from 0 to this.
const LAST_LAP: i64 = 2;

struct Context {
    syntax: &'static dyn Syntax,
    record: Record,
    /// Those of the routine that is being written.
    locals: Vec<Declaration>,
    /// The arrays that can be indexed, with the type of their elements.
    arrays: Vec<(String, Scalar)>,
    /// Indexes that follow the counters of the loops around.
    positions: Vec<String>,
    /// Functions that change variables of the routine around them.
    nested: Vec<String>,
    /// Whether loops keep to what vectors can do.
    is_regular: bool,
}

type Builder = Generator<Scalar, Context>;

/// Statements that call a routine: in any lap, and so that it may fault.
struct Calls {
    sound: String,
    faulty: String,
}

pub(crate) fn pascal(seed: u64) -> String {
    program(seed, &pascal::Pascal)
}

pub(crate) fn c(seed: u64) -> String {
    program(seed, &c::C)
}

fn program(seed: u64, syntax: &'static dyn Syntax) -> String {
    let record = Record { fields: Vec::new(), overlaid: Vec::new(), is_large: false };
    let (locals, arrays, positions, nested, is_regular) = Default::default();
    let mut g = Builder::new(seed, Context { syntax, record, locals, arrays, positions, nested, is_regular });
    g.context.record = g.record();
    let elements = [g.pick(&SCALARS), g.pick(&[I32, U32, I64, F32, F64, U8, I16])];
    let elements = &elements[usize::from(elements[0] == elements[1])..];

    // `bad` is the value that a divisor is made to miss, until the last call.
    let mut globals: Vec<Declaration> =
        ["lap", "size", "bad", "k"].map(|name| (name.to_owned(), Type::Scalar(I32))).into();
    let mut start = syntax.assign("size", &g.random.i64(30..=loops::REACH).to_string());
    start += &syntax.assign("bad", "-1");
    g.variables.extend(["lap", "size"].map(|name| (name.to_owned(), I32, false)));
    let mut routines = String::new();
    for &ty in elements {
        globals.push((format!("g{ty:?}"), Type::Scalar(ty)));
        start += &syntax.assign(&format!("g{ty:?}"), &g.constant(ty));
        for array in loops::arrays_of(ty) {
            let mixed = syntax.arithmetic(I64, "k", "*", &g.random.i64(1..1 << 40).to_string());
            let value = g.converted(&mixed, I64, ty);
            let fill = syntax.assign(&format!("{array}[k]"), &value);
            start += &syntax.count("k", "0", &(LENGTH - 1).to_string(), true, &fill);
            globals.push((array, Type::Array(ty)));
        }
        routines += &g.checksum(ty);
    }
    routines += &g.predicate();
    for ty in [I32, I32, elements[0]] {
        routines += &g.helper(ty);
    }

    let (mut lap, mut faults) = (String::new(), Vec::new());
    for _ in 0..g.random.usize(3..=5) {
        let ty = g.pick(elements);
        let (definitions, calls) = match g.random.u8(..8) {
            0 | 1 => g.recursion(),
            2 => g.record_routines(),
            _ => g.kernel(ty),
        };
        routines += &definitions;
        lap += &calls.sound;
        faults.push(calls.faulty);
    }
    start += &syntax.count("lap", "0", &LAST_LAP.to_string(), true, &lap);
    start += &syntax.assign("lap", "1");
    start += &syntax.assign("bad", &g.random.i64(0..12).to_string());
    // Only a call in a loop is optimised in full.
    start += &syntax.count("k", "0", "1", true, &g.random.choice(faults).unwrap());
    syntax.program(&g.context.record, &globals, &routines, &start)
}
