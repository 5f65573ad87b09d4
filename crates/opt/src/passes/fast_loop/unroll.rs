//! The body of a fast loop as several turns of scalar code.

use uplevel_lir::{Op, Operand};

use super::FastLoop;
use super::survey::{Kind, Survey};
use crate::edit::{append_moves, as_reg};

pub(super) const TURNS: u64 = 4;
/// In a longer body the counting and its checks are too small a part.
const MOST_WORK: usize = 10;

/// A division takes longer than all that unrolling saves.
pub(super) fn pays(survey: &Survey) -> bool {
    let work = || {
        survey.body.iter().filter(|(_, kind)| *kind == Kind::Varying).map(|(instruction, _)| &instruction.op)
    };
    (1..=MOST_WORK).contains(&work().count())
        && !work().any(|op| matches!(op, Op::Binary { op, .. } if op.divides_integers()))
}

pub(super) fn emit(copy: &mut FastLoop, stop: Operand) {
    let survey = copy.survey;
    copy.repeat(TURNS, stop, |copy| {
        for turn in 0..TURNS {
            let mut values = copy.uniform.clone();
            values.extend(survey.phis.iter().map(|(phi, _)| (*phi, Operand::Reg(copy.carried[phi]))));
            for (reg, _) in copy.positions.clone() {
                values.insert(reg, copy.position(reg, turn, copy.cursor.function.registers[reg]));
            }
            for (instruction, _) in survey.body.iter().filter(|(_, kind)| *kind == Kind::Varying) {
                let mut instruction = instruction.clone();
                if let Op::Load { address, .. } | Op::Store { address, .. } = &mut instruction.op {
                    *address = copy.address(*address, turn);
                }
                copy.copy(&instruction, &mut values);
            }
            let next =
                |value: Operand| as_reg(value).and_then(|reg| values.get(&reg).copied()).unwrap_or(value);
            let moves: Vec<_> =
                survey.phis.iter().map(|&(phi, value)| (copy.carried[&phi], next(value))).collect();
            append_moves(copy.cursor.function, copy.cursor.block, &moves, copy.cursor.site);
        }
    });
}
