//! Memory checking in the IR: where the probes go, and what native code does in their place.

mod deaths;
mod expand;
mod probes;
mod skipped;
mod suspects;
mod things;

pub use expand::expand_probes;
pub(crate) use probes::Probing;
pub(crate) use suspects::drop_idle_demands;
pub(crate) use things::Things;
