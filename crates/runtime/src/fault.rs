//! The ways in which a run can stop early, and their wording.

use std::{fmt, io};

use uplevel_lir::Violation;

use crate::{Address, Cutoff, Mistake, Shortage};

/// Free Pascal's number for a misuse of the heap.
pub(crate) const INVALID_POINTER: u32 = 204;

#[derive(Debug)]
pub enum Stop {
    Exit(i32),
    Fault(Fault),
    /// Input or output failed.
    Host(io::Error),
}

/// A mistake of the running program, or what else ends it at some place of its source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// `low` and `high` are the bounds that `value` broke. All three mean nothing if the check had no bounds.
    Check {
        violation: Violation,
        value: i64,
        low: i64,
        high: i64,
    },
    WildAddress(Address),
    /// The memory checker found it.
    Mistake(Box<Mistake>),
    HeapExhausted(Box<Shortage>),
    /// The stack is exhausted because the heap has taken the rest of their room.
    StackMetHeap,
    Cutoff(Cutoff),
    /// A library routine refused its arguments. `code` is the language's own number for that, or 0.
    Library {
        code: u32,
        message: Box<str>,
    },
}

impl Fault {
    pub fn of(violation: Violation) -> Fault {
        Fault::Check { violation, value: 0, low: 0, high: 0 }
    }

    pub fn is_exhausted_stack(&self) -> bool {
        matches!(self, Fault::Check { violation: Violation::Stack, .. } | Fault::StackMetHeap)
    }

    pub(crate) fn can_be_caught(&self) -> bool {
        !self.is_exhausted_stack() && !matches!(self, Fault::Mistake(_) | Fault::Cutoff(_))
    }

    /// What a load or store at `address` runs into.
    pub fn at_address(address: Address) -> Fault {
        if address < 4096 { Fault::of(Violation::Null) } else { Fault::WildAddress(address) }
    }

    /// The processor refused an address without saying which.
    pub fn of_no_address() -> Fault {
        let message = "a pointer or a return address has been overwritten with what is no address".into();
        Fault::Library { code: INVALID_POINTER, message }
    }

    pub fn of_write_to_constant() -> Fault {
        Fault::library(
            "this writes to a string literal or another constant, which cannot be changed".to_owned(),
        )
    }

    /// The heap is handed what it never gave out, or finds itself damaged.
    pub(crate) fn of_heap(message: &str) -> Fault {
        Fault::Library { code: INVALID_POINTER, message: message.into() }
    }

    /// Whether the mistake may have been made earlier, where the memory checker would find it.
    pub fn may_be_a_symptom(&self) -> bool {
        matches!(
            self,
            Fault::WildAddress(_)
                | Fault::Check { violation: Violation::Null, .. }
                | Fault::Library { code: INVALID_POINTER, .. }
        )
    }

    pub(crate) fn library(message: String) -> Fault {
        Fault::Library { code: 0, message: message.into() }
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Stop {
        Stop::Fault(fault)
    }
}

impl From<Cutoff> for Stop {
    fn from(cutoff: Cutoff) -> Stop {
        Stop::Fault(Fault::Cutoff(cutoff))
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Stop {
        Stop::unless_survivable(error).map_or_else(|stop| stop, Stop::Host)
    }
}

/// Inside the error of a stream, it says that the run cannot go on.
#[derive(Debug)]
struct Fatal(Stop);

impl fmt::Display for Fatal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the run cannot go on")
    }
}

impl std::error::Error for Fatal {}

impl Stop {
    /// As the error of a stream, which no library may hand to the program.
    pub(crate) fn into_error(self) -> io::Error {
        io::Error::other(Fatal(self))
    }

    /// Gives back an error that the program may be told of.
    pub(crate) fn unless_survivable(error: io::Error) -> Result<io::Error, Stop> {
        error.downcast().map_or_else(Ok, |Fatal(stop)| Err(stop))
    }

    /// The stop, once the last output has been handed over. If that failed too, a fault is the more important news.
    pub fn after(self, flushed: Result<(), Stop>) -> Stop {
        match (self, flushed) {
            (Stop::Exit(_), Err(failure)) => failure,
            (stop, _) => stop,
        }
    }
}

impl Fault {
    /// The fault in words; `null` is what the language calls the null pointer.
    pub fn describe<'a>(&'a self, null: &'a str) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| match self {
            Fault::Check { violation, value, low, high } => match violation {
                Violation::Null => write!(f, "this is {null}, so it points to nothing"),
                Violation::ZeroDivisor => write!(f, "division by zero"),
                Violation::Index if high < low => {
                    write!(f, "index {value} is out of bounds: the array is empty")
                }
                Violation::Index => write!(f, "index {value} is outside the array's bounds {low}..{high}"),
                Violation::Range => write!(f, "the value {value} is outside the range {low}..{high}"),
                Violation::Overflow => write!(f, "overflow: the result {value} is outside {low}..{high}"),
                Violation::Stack => write!(f, "the stack is exhausted"),
                Violation::NotFinite => write!(f, "the result is not a real number that can be held"),
            },
            Fault::WildAddress(address) => write!(f, "the program may not use the address {address:#x}"),
            Fault::Mistake(mistake) => f.write_str(mistake.kind()),
            Fault::HeapExhausted(shortage) => write!(f, "{shortage}"),
            Fault::StackMetHeap => write!(f, "the stack is exhausted, having met the heap"),
            Fault::Cutoff(cutoff) => write!(f, "{cutoff}"),
            Fault::Library { message, .. } => f.write_str(message),
        })
    }
}
