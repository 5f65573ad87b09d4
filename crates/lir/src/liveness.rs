//! Which registers hold a value that may still be read.

use cranelift_entity::SecondaryMap;

use crate::{BlockId, Function, Op, Operand, Reg};

/// Found by walking back from each use, so the cost is the size of the live ranges, not blocks times
/// registers.
pub struct Liveness {
    at_exit: SecondaryMap<BlockId, Vec<Reg>>,
}

impl Liveness {
    /// Only the registers that are `wanted` are followed.
    pub fn of(function: &Function, wanted: impl Fn(Reg) -> bool) -> Liveness {
        let mut predecessors: SecondaryMap<BlockId, Vec<BlockId>> = SecondaryMap::new();
        let mut defined_in: SecondaryMap<Reg, Vec<BlockId>> = SecondaryMap::new();
        let mut read_on_entry_to: SecondaryMap<Reg, Vec<BlockId>> = SecondaryMap::new();
        let mut read_on_exit_from: SecondaryMap<Reg, Vec<BlockId>> = SecondaryMap::new();
        for (id, block) in &function.blocks {
            block.exit.op.for_each_target(|target| predecessors[target].push(id));
            let mut read = |reg: Reg, defined_in: &SecondaryMap<Reg, Vec<BlockId>>| {
                if wanted(reg) && defined_in[reg].last() != Some(&id) {
                    read_on_entry_to[reg].push(id);
                }
            };
            for instruction in &block.body {
                match &instruction.op {
                    Op::Phi { incoming, .. } => incoming.iter().for_each(|&(from, value)| match value {
                        Operand::Reg(reg) if wanted(reg) => read_on_exit_from[reg].push(from),
                        _ => {}
                    }),
                    op => op.for_each_use(|reg| read(reg, &defined_in)),
                }
                if let Some(reg) = instruction.op.defined() {
                    defined_in[reg].push(id);
                }
            }
            block.exit.op.for_each_use(|reg| read(reg, &defined_in));
        }

        let mut at_exit: SecondaryMap<BlockId, Vec<Reg>> = SecondaryMap::new();
        let mut defines: SecondaryMap<BlockId, Option<Reg>> = SecondaryMap::new();
        for reg in function.registers.keys().filter(|&reg| wanted(reg)) {
            defined_in[reg].iter().for_each(|&block| defines[block] = Some(reg));
            let mut pending = std::mem::take(&mut read_on_exit_from[reg]);
            pending.extend(read_on_entry_to[reg].iter().flat_map(|&block| &predecessors[block]));
            while let Some(block) = pending.pop() {
                if at_exit[block].last() != Some(&reg) {
                    at_exit[block].push(reg);
                    if defines[block] != Some(reg) {
                        pending.extend(&predecessors[block]);
                    }
                }
            }
        }
        Liveness { at_exit }
    }

    /// The registers that some successor of the block needs, in ascending order.
    pub fn at_exit(&self, block: BlockId) -> &[Reg] {
        &self.at_exit[block]
    }
}
