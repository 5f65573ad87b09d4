//! Stands for the native engine on a platform that has none. No [`Executable`] can exist there.

#![expect(missing_docs, reason = "the items are described where they work")]

use std::io;

use uplevel_runtime::Host;

use crate::{Choices, Failure, Program, Run};

pub enum Executable {}

/// Does nothing here.
pub fn interrupt_native_code() {}

fn unsupported() -> Failure {
    Failure::Host(io::Error::new(io::ErrorKind::Unsupported, "native code is made only on x86-64 Linux"))
}

impl Program {
    pub(crate) fn run_natively(&self, _: &Choices, _: &mut dyn Host) -> Option<Run> {
        None
    }

    pub fn executable(&self, _: &Choices) -> Result<Executable, Failure> {
        Err(unsupported())
    }

    pub(crate) fn assembly(&self, _: &Choices) -> Result<String, Failure> {
        Err(unsupported())
    }
}

impl Executable {
    pub fn run(&self, _: &mut dyn Host) -> Run {
        match *self {}
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        match *self {}
    }

    pub fn from_bytes(_: &[u8]) -> Option<Executable> {
        None
    }
}
