//! The choices about the heap, and what follows from them for one program on one engine.

use uplevel_lir as lir;
use uplevel_lower::Lowered;
use uplevel_runtime::Settings;
use uplevel_source::{Diagnostic, Span};
use uplevel_storage::{Collector, Policy};

use crate::{Choices, Engine, Program};

/// They override those of an organisation.
#[derive(Clone, Copy, Debug, Default)]
pub struct HeapChoices {
    /// Without one, size classes natively and first fit on the model machine.
    pub policy: Option<Policy>,
    /// Without one: mark and sweep if a policy is chosen; else generational natively, and copying on the model
    /// machine.
    pub collector: Option<Collector>,
    /// The most memory that the heap may take. Without it, the heap grows as far as the engine allows.
    pub bytes: Option<u64>,
    /// Collect at every allocation, overwrite what is left behind, and audit the heap.
    pub gc_stress: bool,
    /// Spend time on finding out how much of a collected heap is live, for the counts.
    pub measures_live: bool,
}

impl Choices {
    /// For a run whose counts are going to be shown.
    pub fn measuring(&self) -> Choices {
        Choices { heap: HeapChoices { measures_live: true, ..self.heap }, ..self.clone() }
    }
}

impl Program {
    pub(crate) fn settings(&self, engine: Engine, choices: &Choices) -> Settings {
        let HeapChoices { policy, collector, bytes, gc_stress, measures_live } = choices.heap;
        let strategy =
            choices.organisation.as_ref().map(|organisation| organisation.strategy).unwrap_or_default();
        let policy = policy.or(strategy.heap);
        let is_native = engine == Engine::Native;
        let usual_collector = match (strategy.gc, policy) {
            _ if !self.language.is_collected() => Collector::None,
            (Some(collector), _) => collector,
            (_, Some(_)) => Collector::MarkSweep,
            _ if is_native => Collector::Generational,
            _ => Collector::Copying,
        };
        Settings {
            policy: policy.unwrap_or(if is_native { Policy::SizeClass } else { Policy::FirstFit }),
            collector: collector.unwrap_or(usual_collector),
            heap_bytes: bytes,
            gc_stress,
            measures_live,
            tolerates_unset: choices.tolerates_unset,
            limits: choices.limits,
        }
    }

    /// A collector must know every reference, and must be the only one to free.
    pub(crate) fn check_collector(&self, collector: Collector) -> Result<(), Diagnostic> {
        let Some(hiding_place) = self.language.hiding_place().filter(|_| collector != Collector::None) else {
            return Ok(());
        };
        let language = self.language.title();
        let start = self.tree.routines[uplevel_hir::RoutineId::MAIN].span.start;
        Err(Diagnostic::error(format!("the collector `{}` cannot be used with {language}", collector.name()))
            .primary(Span { start, end: start }, format!("a {language} program frees its own blocks"))
            .help(format!(
                "a precise collector must know every pointer, and {language} can hide one in {hiding_place}"
            ))
            .help("collectors are for Tiger; `--heap` chooses where this program's blocks go"))
    }
}

/// Counts go in before the optimiser, which would lose track of who owns a reference.
pub(crate) fn before_optimising(lowered: &mut Lowered, settings: Settings) {
    if settings.collector == Collector::Refcount {
        uplevel_lower::count_references(lowered);
    }
}

/// Barriers go in after it, so that they stand in the way of no pass.
pub(crate) fn after_optimising(program: &mut lir::Program, settings: Settings) {
    if settings.collector == Collector::Generational {
        uplevel_lower::add_write_barriers(program);
    }
}
