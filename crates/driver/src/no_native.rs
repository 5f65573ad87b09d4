//! Stands for the native engine on a platform that has none. No [`Executable`] can exist there.

use std::io;

use uplevel_runtime::Host;

use crate::{Choices, Failure, Program};

pub enum Executable {}

fn unsupported() -> Failure {
    Failure::Host(io::Error::new(io::ErrorKind::Unsupported, "native code is made only on x86-64 Linux"))
}

impl Program {
    pub(crate) fn run_natively(&self, _: &Choices, _: &mut dyn Host) -> Option<Result<i32, Failure>> {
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
    pub fn run(&self, _: &mut dyn Host) -> Result<i32, Failure> {
        match *self {}
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        match *self {}
    }

    pub fn from_bytes(_: &[u8]) -> Option<Executable> {
        None
    }
}
