//! Small means of reading and changing a function, which many passes share.
//!
//! A pass that copies code may leave a register with several definitions, and then calls
//! [`ssa::repair`](crate::passes::ssa::repair). So none has to work out where phis belong.

use uplevel_lir::{
    Base, Block, BlockId, Exit, Function, Instruction, Op, Operand, Reg, SiteId, Type, UseMut,
};

pub(crate) fn entry() -> BlockId {
    BlockId::from_u32(0)
}

pub(crate) fn integer(ty: Type, value: i64) -> Operand {
    Operand::Constant(ty, ty.extend(value as u64))
}

/// The value of a constant that is no float.
pub(crate) fn as_integer(operand: Operand) -> Option<i64> {
    match operand {
        Operand::Constant(ty, bits) if !ty.is_float() => Some(bits as i64),
        _ => None,
    }
}

pub(crate) fn as_reg(operand: Operand) -> Option<Reg> {
    if let Operand::Reg(reg) = operand { Some(reg) } else { None }
}

pub(crate) fn size(function: &Function) -> usize {
    function.blocks.values().map(|block| 1 + block.body.len() - phi_count(block)).sum()
}

pub(crate) fn phi_count(block: &Block) -> usize {
    block.body.iter().take_while(|instruction| matches!(instruction.op, Op::Phi { .. })).count()
}

pub(crate) fn phis(block: &Block) -> impl Iterator<Item = (Reg, &[(BlockId, Operand)])> {
    block.body.iter().map_while(|instruction| match &instruction.op {
        Op::Phi { to, incoming } => Some((*to, &incoming[..])),
        _ => None,
    })
}

pub(crate) fn phis_mut(block: &mut Block) -> impl Iterator<Item = (Reg, &mut Vec<(BlockId, Operand)>)> {
    block.body.iter_mut().map_while(|instruction| match &mut instruction.op {
        Op::Phi { to, incoming } => Some((*to, incoming)),
        _ => None,
    })
}

pub(crate) fn value_from(incoming: &[(BlockId, Operand)], block: BlockId) -> Operand {
    incoming.iter().find(|&&(from, _)| from == block).expect("a phi has a value for each predecessor").1
}

/// Without repeats.
pub(crate) fn successors(exit: &Exit) -> Vec<BlockId> {
    let mut targets = Vec::new();
    exit.for_each_target(|target| targets.push(target));
    if targets.len() > 1 {
        targets.sort_unstable_by_key(|target| target.as_u32());
        targets.dedup();
    }
    targets
}

/// The phis of the blocks that `new` leads to get for it the values that they have for `old`.
pub(crate) fn copy_phi_entries(function: &mut Function, old: BlockId, new: BlockId) {
    for target in successors(&function.blocks[new].exit.op) {
        for (_, incoming) in phis_mut(&mut function.blocks[target]) {
            incoming.push((new, value_from(incoming, old)));
        }
    }
}

/// `new` has taken over the exit of `old`.
pub(crate) fn move_phi_entries(function: &mut Function, old: BlockId, new: BlockId) {
    for target in successors(&function.blocks[new].exit.op) {
        for (_, incoming) in phis_mut(&mut function.blocks[target]) {
            incoming.iter_mut().filter(|(from, _)| *from == old).for_each(|(from, _)| *from = new);
        }
    }
}

/// Appends to `to` what the phis of `block` do when control comes from `from`: all at once.
pub(crate) fn append_phi_moves(function: &mut Function, block: BlockId, from: BlockId, to: BlockId) {
    let site = function.blocks[block].exit.site;
    let moves: Vec<_> =
        phis(&function.blocks[block]).map(|(reg, incoming)| (reg, value_from(incoming, from))).collect();
    append_moves(function, to, &moves, site);
}

/// Reads all the operands before it writes any register.
pub(crate) fn append_moves(function: &mut Function, block: BlockId, moves: &[(Reg, Operand)], site: SiteId) {
    let mut cursor = Cursor { function, block, site };
    let held: Vec<Reg> = moves
        .iter()
        .map(|&(reg, from)| cursor.define(cursor.function.registers[reg], |to| Op::Move { to, from }))
        .collect();
    for (&(to, _), held) in moves.iter().zip(held) {
        cursor.push(Op::Move { to, from: Operand::Reg(held) });
    }
}

pub(crate) fn add_block(function: &mut Function, exit: Exit, site: SiteId) -> BlockId {
    function.blocks.push(Block { body: Vec::new(), exit: Instruction { op: exit, site } })
}

/// Replaces registers. Where only a register can stand, a constant is left out.
pub(crate) fn substitute(used: UseMut, replacement: &impl Fn(Reg) -> Option<Operand>) {
    match used {
        UseMut::Operand(operand) => *operand = as_reg(*operand).and_then(replacement).unwrap_or(*operand),
        UseMut::Address(address) => {
            if let Base::Outer(reg, _) | Base::Pointer(reg) = &mut address.base {
                substitute(UseMut::Reg(reg), replacement);
            }
            if let Some(index) = &mut address.index {
                match replacement(index.reg) {
                    Some(Operand::Reg(reg)) => index.reg = reg,
                    Some(Operand::Constant(_, position)) => {
                        address.offset =
                            address.offset.wrapping_add(position.wrapping_mul(index.stride) as i64);
                        address.index = None;
                    }
                    None => {}
                }
            }
        }
        UseMut::Reg(reg) => *reg = replacement(*reg).and_then(as_reg).unwrap_or(*reg),
    }
}

/// Whether an instruction only computes its result, and cannot fail.
pub(crate) fn is_pure(op: &Op) -> bool {
    match op {
        Op::Binary { op, right, .. } => {
            !op.divides_integers() || as_integer(*right).is_some_and(|divisor| divisor != 0)
        }
        Op::Move { .. }
        | Op::Unary { .. }
        | Op::Compare { .. }
        | Op::Select { .. }
        | Op::Splat { .. }
        | Op::Lane { .. } => true,
        Op::AddressOf { .. } | Op::CodeOf { .. } | Op::FrameOf { .. } => true,
        _ => false,
    }
}

/// Adds instructions at the end of a block.
pub(crate) struct Cursor<'a> {
    pub function: &'a mut Function,
    pub block: BlockId,
    pub site: SiteId,
}

impl Cursor<'_> {
    pub(crate) fn push(&mut self, op: Op) {
        self.function.blocks[self.block].body.push(Instruction { op, site: self.site });
    }

    pub(crate) fn define(&mut self, ty: Type, op: impl FnOnce(Reg) -> Op) -> Reg {
        let to = self.function.registers.push(ty);
        self.push(op(to));
        to
    }

    pub(crate) fn binary(&mut self, op: uplevel_lir::BinaryOp, left: Operand, right: Operand) -> Operand {
        Operand::Reg(self.define(self.function.type_of(left), |to| Op::Binary { op, to, left, right }))
    }

    /// Ends the block, and goes on in a new one that `exit` is told of.
    pub(crate) fn continue_after(&mut self, exit: impl FnOnce(BlockId) -> Exit) {
        let next = add_block(self.function, Exit::Return(None), self.site);
        self.finish(exit(next));
        self.block = next;
    }

    pub(crate) fn finish(&mut self, exit: Exit) {
        self.function.blocks[self.block].exit = Instruction { op: exit, site: self.site };
    }
}
