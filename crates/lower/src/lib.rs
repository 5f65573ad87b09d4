//! From the typed tree and its storage plan to the low-level IR: access paths, links, checks and clean-up.
//! Knows no engine.

mod aggregate;
mod builder;
mod call;
mod control;
mod links;
mod module;
mod object;
mod place;
mod routine;
mod scalar;
mod types;
mod unwind;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use uplevel_hir::{self as hir, ExprId, RoutineId, TypeId, VariableId};
use uplevel_lir::{self as lir, FunctionId, Local, ShapeId, SlotId};
use uplevel_storage::Plan;

pub use types::scalar_type;

/// The IR, and what in the tree each part of it stands for.
#[derive(Clone, Debug, Default)]
pub struct Lowered {
    pub program: lir::Program,
    pub routines: PrimaryMap<FunctionId, RoutineId>,
    pub functions: SecondaryMap<RoutineId, Option<FunctionId>>,
    /// A scalar that does not escape is a register here, whatever home the plan gives it.
    pub variables: SecondaryMap<VariableId, Option<Local>>,
    /// The type of each slot that holds an intermediate value.
    pub temporaries: SecondaryMap<SlotId, Option<TypeId>>,
    /// The expression that allocates objects of each shape; none for strings.
    pub allocations: SecondaryMap<ShapeId, Option<ExprId>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Checks {
    #[default]
    On,
    /// No tests of indexes, null pointers or divisors.
    Off,
}

pub fn lower(program: &hir::Program, plan: &Plan, checks: Checks) -> Lowered {
    let lowered = module::Module::new(program, plan, checks).lower_all();
    debug_assert_eq!(lir::verify(&lowered.program), Ok(()));
    lowered
}
