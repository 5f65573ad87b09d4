//! What a run may use, and how it is ended from outside.

use std::{fmt, io};

use serde::{Deserialize, Serialize};
use uplevel_source::quantity;

/// A run that would pass one of these is ended with a [`Cutoff`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    /// Instructions. Native code does not count them.
    pub steps: Option<u64>,
    /// Bytes of static data, stack and heap together, which native code does not count either. Files with no
    /// name, which lie in memory, may take as much again.
    pub memory: Option<u64>,
    /// Bytes of standard output and standard error together.
    pub output: Option<u64>,
}

/// Why a run is ended though the program has made no mistake. No program can catch one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cutoff {
    /// With the limit.
    Steps(u64),
    Memory(u64),
    Output(u64),
    /// See [`Host::is_interrupted`](crate::Host::is_interrupted).
    Interrupt,
}

/// An interpreter asks its host about an interrupt after this many steps.
const STEPS_BETWEEN_CHECKS: u64 = 1 << 20;

impl Limits {
    /// For an interpreter that has run so many `steps`: the step at which it must ask again.
    pub fn next_check(self, steps: u64, is_interrupted: bool) -> Result<u64, Cutoff> {
        match self.steps.unwrap_or(u64::MAX) {
            _ if is_interrupted => Err(Cutoff::Interrupt),
            most if steps >= most => Err(Cutoff::Steps(most)),
            most => Ok(most.min(steps + STEPS_BETWEEN_CHECKS)),
        }
    }
}

impl fmt::Display for Cutoff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Cutoff::Steps(most) => {
                write!(f, "the run is given up after {} (see `--max-steps`)", quantity(most, "step"))
            }
            Cutoff::Memory(most) => {
                write!(
                    f,
                    "the program needs more than {} of memory (see `--max-memory`)",
                    quantity(most, "byte")
                )
            }
            Cutoff::Output(most) => {
                write!(f, "the program writes more than {} (see `--max-output`)", quantity(most, "byte"))
            }
            Cutoff::Interrupt => f.write_str("the run is interrupted"),
        }
    }
}

/// The system has refused a reservation, of which only a little would have been used.
pub fn no_addresses(bytes: usize, purpose: &str) -> io::Error {
    let mebibytes = bytes.div_ceil(1 << 20);
    let message =
        format!("cannot reserve {mebibytes} MiB of addresses for {purpose}; is `ulimit -v` too low?");
    io::Error::new(io::ErrorKind::OutOfMemory, message)
}
