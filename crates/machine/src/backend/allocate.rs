//! The register allocator: one scan over whole intervals, so that a value has one home, as in the books.
//!
//! A value that lives across a call prefers a callee-saved register, and any other a caller-saved one. A leaf
//! leaves its arguments where they arrive; no other value is ever given an argument register, so a call can
//! fill those in any order.

use cranelift_entity::SecondaryMap;
use uplevel_lir::Reg;
use uplevel_storage::RegisterConvention;

use super::analysis::Lives;
use crate::registers::Register;

/// Caller-saved registers that no variable may take, so that expressions always have some.
const KEPT_FOR_TEMPORARIES: u8 = 3;

pub(super) struct Candidate {
    pub reg: Reg,
    pub is_variable: bool,
    pub arrives_in: Option<Register>,
}

/// The register of each candidate that gets one.
pub(super) fn allocate(
    convention: &RegisterConvention,
    lives: &Lives,
    mut candidates: Vec<Candidate>,
) -> SecondaryMap<Reg, Option<Register>> {
    let mut is_pending: SecondaryMap<Reg, bool> = SecondaryMap::new();
    lives.calls.iter().flat_map(|call| &call.pending).for_each(|&reg| is_pending[reg] = true);
    let interval = |reg: Reg| lives.intervals[reg].expect("a candidate is used somewhere");
    candidates.sort_by_key(|candidate| interval(candidate.reg).first);

    let mut registers = SecondaryMap::new();
    let mut taken: Vec<(Register, u32)> = Vec::new();
    for Candidate { reg, is_variable, arrives_in } in candidates {
        if arrives_in.is_some() && lives.calls.is_empty() {
            registers[reg] = arrives_in;
            continue;
        }
        let interval = interval(reg);
        let next_call = lives.calls.get(lives.calls.partition_point(|call| 2 * call.number < interval.first));
        let crosses_call = if is_variable {
            next_call.is_some_and(|call| interval.spans(call.number))
        } else {
            is_pending[reg]
        };

        let reserved = if is_variable { KEPT_FOR_TEMPORARIES } else { 0 };
        let caller_saved = (reserved..convention.caller_saved).map(Register::caller_saved);
        let callee_saved = (0..convention.callee_saved).map(Register::callee_saved);
        taken.retain(|&(_, until)| until >= interval.first);
        let is_free = |register: &Register| taken.iter().all(|(other, _)| other != register);
        registers[reg] = match crosses_call {
            true => callee_saved.chain(caller_saved).find(is_free),
            false => caller_saved.chain(callee_saved).find(is_free),
        };
        taken.extend(registers[reg].map(|register| (register, interval.last)));
    }
    registers
}
