//! Replaces a load by the value that is known to lie there, from an earlier load or store.

use cranelift_entity::SecondaryMap;
use uplevel_lir::{Address, BlockId, Function, Op, Operand, Type};

use crate::analysis::effects::{Aliases, Classes, Summaries};
use crate::analysis::graph::predecessors;
use crate::edit::substitute;

/// Values kept longer would only crowd the registers.
const MOST_KNOWN: usize = 16;

#[derive(Clone, Copy, PartialEq)]
struct Known {
    address: Address,
    ty: Type,
    value: Operand,
    depends_on: Classes,
}

impl Known {
    /// Whether it is surely apart from a store that differs from it only in the offset.
    fn is_beside(&self, address: &Address, ty: Type) -> bool {
        let distance = address.offset.wrapping_sub(self.address.offset);
        (self.address.base, self.address.index) == (address.base, address.index)
            && (distance >= self.ty.bytes() as i64 || distance <= -(ty.bytes() as i64))
    }
}

pub(crate) fn forward_loads(function: &mut Function, summaries: &Summaries) -> bool {
    let (aliases, sources) = (Aliases::new(function, summaries), predecessors(function));
    let mut blocks = std::mem::take(&mut function.blocks);
    let mut at_exit: SecondaryMap<BlockId, Vec<Known>> = SecondaryMap::new();
    let mut same_as = SecondaryMap::new();
    let mut changed = false;
    for (id, block) in &mut blocks {
        // A latch is not yet done, so nothing is known at the head of a loop.
        let mut known = sources[id].first().map_or(Vec::new(), |&first| at_exit[first].clone());
        known.retain(|fact| sources[id].iter().all(|&from| at_exit[from].contains(fact)));
        for instruction in &mut block.body {
            instruction.op.uses_mut(|used| substitute(used, &|reg| same_as[reg]));
            let changes = aliases.effect(function, &instruction.op).changes;
            let (address, ty, value) = match instruction.op {
                Op::Load { to, ty, address } => {
                    if let Some(fact) = known.iter().find(|fact| (fact.address, fact.ty) == (address, ty)) {
                        instruction.op = Op::Move { to, from: fact.value };
                        (same_as[to], changed) = (Some(fact.value), true);
                        continue;
                    }
                    (address, ty, Operand::Reg(to))
                }
                Op::Store { ty, address, from } => {
                    known.retain(|fact| fact.depends_on & changes == 0 || fact.is_beside(&address, ty));
                    (address, ty, from)
                }
                // Loading again after a call is cheaper than saving a register across it.
                Op::Call(_) | Op::Primitive { .. } => {
                    known.clear();
                    continue;
                }
                _ => {
                    known.retain(|fact| fact.depends_on & changes == 0);
                    continue;
                }
            };
            known.drain(..known.len().saturating_sub(MOST_KNOWN - 1));
            known.push(Known {
                address,
                ty,
                value,
                depends_on: aliases.access(function, &address, Some(ty)).depends_on,
            });
        }
        at_exit[id] = known;
    }
    function.blocks = blocks;
    changed
}
