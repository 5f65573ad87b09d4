//! What the user can choose about a run, and the organisation that follows from it.

use uplevel_lower::Checks;
use uplevel_opt::Effort;
use uplevel_runtime::Settings;
use uplevel_storage::{Links, Organisation};

use crate::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Machine code, with frames as Cranelift lays them out. Where that is not supported, the model machine.
    Native,
    Machine,
}

#[derive(Clone, Debug, Default)]
pub struct Choices {
    /// Without one, that of the language's own book. The fields below override it.
    pub organisation: Option<Organisation>,
    pub links: Option<Links>,
    pub argument_registers: Option<u8>,
    pub checks: Checks,
    /// Of the optimiser, which only native code goes through.
    pub effort: Effort,
    pub settings: Settings,
}

impl Choices {
    /// Whether something is chosen that only the model machine can follow.
    pub fn has_convention(&self) -> bool {
        self.organisation.is_some() || self.argument_registers.is_some()
    }

    pub(crate) fn organisation(&self, language: Language, engine: Engine) -> Organisation {
        let preset = || Organisation::preset(language.preset()).expect("each language's preset exists");
        let mut organisation = match engine {
            Engine::Native => Organisation::lean(),
            Engine::Machine => self.organisation.clone().unwrap_or_else(preset),
        };
        organisation.strategy.links = self.links.unwrap_or(organisation.strategy.links);
        organisation.registers.arguments =
            self.argument_registers.unwrap_or(organisation.registers.arguments);
        organisation
    }
}
