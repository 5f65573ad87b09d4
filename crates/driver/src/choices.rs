//! What the user can choose about a run, and the organisation that follows from it.

use uplevel_lower::Checks;
use uplevel_opt::Effort;
use uplevel_runtime::Limits;
use uplevel_source::Sources;
use uplevel_storage::{Frames, Links, Organisation, Saves};

use crate::{HeapChoices, Language, Report, TamChoices};

/// There, even memory that is never touched has its cost.
const MOST_BYTES_IN_BROWSER: u64 = 32 << 20;

/// What runs a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Machine code, with frames as Cranelift lays them out. Where that is not supported, the model machine.
    Native,
    /// The model machine, which follows every part of an organisation, counts, and confines the program.
    Machine,
    /// The Triangle Abstract Machine, which has one organisation and runs only Triangle and its own code.
    Tam,
}

/// All that can be chosen without changing what a program means. The default is the language's own way.
#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// Without one, that of the language's own book. The fields below override it.
    pub organisation: Option<Organisation>,
    /// Whether frames are static or on a stack.
    pub frames: Option<Frames>,
    /// How a routine reaches the variables of those around it.
    pub links: Option<Links>,
    /// How many arguments travel in registers. This, or `saves`, makes the organisation a register machine's.
    pub argument_registers: Option<u8>,
    /// Who saves a register across a call.
    pub saves: Option<Saves>,
    /// Which mistakes end the run with a report.
    pub checks: Checks,
    /// Under memory checking, whether a run goes on after the use of a value that is not set.
    pub tolerates_unset: bool,
    /// Of the optimiser, which only native code goes through.
    pub effort: Effort,
    /// The policy or collector, and the size.
    pub heap: HeapChoices,
    /// For [`Engine::Tam`] only.
    pub tam: TamChoices,
    /// Past one of them the run ends with a fault that has a [`Report::cutoff`].
    pub limits: Limits,
}

impl Choices {
    /// For a run that is looked at: unless checks are off, memory is checked, but a skeleton program still runs.
    pub fn watched(&self) -> Choices {
        match self.checks {
            Checks::On => Choices { checks: Checks::Memory, tolerates_unset: true, ..self.clone() },
            Checks::Off | Checks::Memory => self.clone(),
        }
    }

    /// Whether something is chosen that only the model machine can follow.
    pub fn has_convention(&self) -> bool {
        self.organisation.is_some() || self.argument_registers.is_some() || self.saves.is_some()
    }

    /// Native code, unless something is chosen that it cannot follow or count.
    pub fn engine(&self) -> Engine {
        if self.is_counted() || self.has_convention() { Engine::Machine } else { Engine::Native }
    }

    pub(crate) fn is_counted(&self) -> bool {
        self.limits.steps.or(self.limits.memory).is_some()
    }

    pub(crate) fn organisation(&self, language: Language, engine: Engine) -> Organisation {
        let preset = || Organisation::preset(language.preset()).expect("each language's preset exists");
        let mut organisation = match engine {
            Engine::Native => Organisation::lean(),
            Engine::Tam => return preset(),
            Engine::Machine => self.organisation.clone().unwrap_or_else(preset),
        };
        if cfg!(target_family = "wasm") {
            let memory = &mut organisation.memory;
            memory.size = memory.size.min(MOST_BYTES_IN_BROWSER / memory.unit.bytes());
        }
        let strategy = &mut organisation.strategy;
        strategy.frames = self.frames.unwrap_or(strategy.frames);
        if let Some(links) = self.links {
            (strategy.links, strategy.links_only_with_nesting) = (links, false);
        }
        if self.argument_registers.is_some() || self.saves.is_some() {
            organisation.use_registers(self.argument_registers, self.saves);
        }
        organisation
    }
}

/// Reads an organisation file; `name` is what messages and pictures call it.
pub fn read_organisation(name: &str, bytes: &[u8]) -> Result<Organisation, Report> {
    let mut sources = Sources::default();
    let read = Organisation::read(sources.add(name, bytes));
    read.map_err(|error| Report::new(sources.into(), vec![error]))
}
