//! The native engine, where there is one: running a program at once, or keeping it for an executable.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use uplevel_lir as lir;
pub use uplevel_native::interrupt as interrupt_native_code;
use uplevel_native::{Image, Target};
use uplevel_runtime::{Host, Settings};
use uplevel_source::Sources;

use crate::report::Reporter;
use crate::{Choices, Engine, Failure, Program, Run};

/// Machine code with all that its run-time errors need. Its bytes are for the same build of uplevel only.
#[derive(Serialize, Deserialize)]
pub struct Executable {
    image: Image,
    tables: lir::Program,
    sources: Arc<Sources>,
    null: String,
    has_pointers: bool,
    settings: Settings,
}

impl Program {
    pub(crate) fn run_natively(&self, choices: &Choices, host: &mut dyn Host) -> Option<Run> {
        Some(
            self.for_machine(Target::ThisMachine, choices)
                .map_or_else(Run::from, |executable| executable.run(host)),
        )
    }

    fn for_machine(&self, target: Target, choices: &Choices) -> Result<Executable, Failure> {
        let tables = self.optimised(choices, &mut |_, _| {})?.program;
        let image = uplevel_native::compile(&tables, target);
        Ok(Executable {
            image,
            tables,
            sources: self.sources.clone(),
            null: self.tree.notation.null.to_owned(),
            has_pointers: self.language.has_pointers(),
            settings: self.settings(Engine::Native, choices),
        })
    }

    /// Code that also runs on other x86-64 processors than this one.
    pub fn executable(&self, choices: &Choices) -> Result<Executable, Failure> {
        self.for_machine(Target::AnyMachine, choices)
    }

    pub(crate) fn assembly(&self, choices: &Choices) -> Result<String, Failure> {
        Ok(uplevel_native::listing(&self.optimised(choices, &mut |_, _| {})?.program, Target::AnyMachine))
    }
}

impl Executable {
    /// Runs it in this process. C code, and code without checks, is not confined.
    pub fn run(&self, host: &mut dyn Host) -> Run {
        let reporter = Reporter {
            sources: &self.sources,
            tables: &self.tables,
            null: &self.null,
            has_pointers: self.has_pointers,
        };
        reporter.finish(uplevel_native::run(&self.image, &self.tables, host, self.settings))
    }

    /// For [`Self::from_bytes`].
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("plain data can be written")
    }

    /// The bytes are run as machine code, so they must come from [`Self::to_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Option<Executable> {
        postcard::from_bytes(bytes).ok()
    }
}
