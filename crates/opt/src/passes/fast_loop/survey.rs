//! Whether a loop can have a fast copy, and how each of its values changes from turn to turn.

use rustc_hash::FxHashMap;
use uplevel_lir::{
    Address, Base, BinaryOp, BlockId, Bounds, Comparison, Function, Instruction, Op, Operand, Reg, Type,
    UnaryOp, Use,
};

use crate::analysis::effects::{Access, Aliases};
use crate::analysis::graph::Graph;
use crate::analysis::induction::Counter;
use crate::analysis::loops::Loop;
use crate::edit::{as_integer, as_reg, is_pure, phi_count, phis, value_from};

const LONGEST_BODY: usize = 40;
/// A loop that is known to make fewer turns is left alone.
const FEWEST_TURNS: i64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// The same in every turn, if no store of the loop reaches what it was loaded from.
    Uniform,
    /// The counter plus something uniform.
    Stepping,
    Varying,
}

pub(super) struct Survey {
    pub header: BlockId,
    pub preheader: BlockId,
    pub counter: Counter,
    pub is_upward: bool,
    /// Each phi but the counter, and its value for the next turn.
    pub phis: Vec<(Reg, Operand)>,
    /// A check is stepping if its value is and its bounds are uniform.
    pub body: Vec<(Instruction<Op>, Kind)>,
    /// The loads and stores, by their position in the body.
    pub accesses: Vec<MemoryAccess>,
    kinds: FxHashMap<Reg, Kind>,
}

#[derive(Clone, Copy)]
pub(super) struct MemoryAccess {
    pub address: Address,
    pub ty: Type,
    pub is_store: bool,
    /// How its address changes.
    pub kind: Kind,
    /// Whether the copy makes it once, before the first turn.
    pub is_hoisted: bool,
    classes: Access,
}

impl MemoryAccess {
    pub(super) fn may_change(&self, other: &MemoryAccess) -> bool {
        self.is_store && self.classes.changes & other.classes.depends_on != 0
    }
}

impl Survey {
    /// Whether the two are plainly inside one collected object.
    pub(super) fn share_object(&self, function: &Function, one: &MemoryAccess, other: &MemoryAccess) -> bool {
        let (Base::Pointer(one), Base::Pointer(other)) = (one.address.base, other.address.base) else {
            return false;
        };
        let source = |reg: Reg| {
            self.body.iter().find_map(|(instruction, _)| match instruction.op {
                Op::Load { to, address, .. } if to == reg => Some(address),
                _ => None,
            })
        };
        function.registers[one] == Type::Ref
            && (one == other || source(one).is_some_and(|from| source(other) == Some(from)))
    }

    pub(super) fn of(function: &Function, graph: &Graph, cycle: &Loop, aliases: &Aliases) -> Option<Survey> {
        let counter =
            Counter::of(function, graph, cycle).filter(|counter| counter.decider == cycle.header)?;
        // Only arithmetic may follow the test, so that all the rest is known to run at least once.
        let mut after_test = cycle.blocks[1..].iter().flat_map(|&latch| &function.blocks[latch].body);
        if cycle.blocks.len() > 2 || !after_test.all(|instruction| is_pure(&instruction.op)) {
            return None;
        }
        let blocks = cycle.blocks.iter().map(|&block| &function.blocks[block]);
        let body: Vec<_> =
            blocks.flat_map(|block| &block.body[phi_count(block)..]).take(LONGEST_BODY + 1).collect();
        let is_plain = |op: &Op| {
            is_pure(op) || matches!(op, Op::Binary { .. } | Op::Load { .. } | Op::Store { .. } | Op::Check(_))
        };
        let is_upward = as_integer(counter.step).is_none_or(|step| step > 0);
        let nears_limit = match counter.comparison {
            Comparison::Less | Comparison::LessOrEqual => is_upward,
            Comparison::Greater | Comparison::GreaterOrEqual => !is_upward,
            _ => {
                counter.comparison == Comparison::NotEqual && matches!(as_integer(counter.step), Some(1 | -1))
            }
        };
        let distance = as_integer(counter.limit)
            .zip(as_integer(counter.start))
            .map(|(limit, start)| limit.abs_diff(start));
        if body.len() > LONGEST_BODY
            || !body.iter().all(|i| is_plain(&i.op))
            || !nears_limit
            || distance.is_some_and(|d| d < FEWEST_TURNS as u64)
        {
            return None;
        }

        let others = phis(&function.blocks[cycle.header]).filter(|&(phi, _)| phi != counter.reg);
        let phis: Vec<_> =
            others.map(|(phi, incoming)| (phi, value_from(incoming, cycle.latches[0]))).collect();
        let kinds = phis
            .iter()
            .map(|&(phi, _)| (phi, Kind::Varying))
            .chain([(counter.reg, Kind::Stepping)])
            .collect();
        let body = body.into_iter().map(|instruction| (instruction.clone(), Kind::Uniform)).collect();
        let (header, preheader, accesses) = (cycle.header, cycle.way_in(graph)?, Vec::new());
        let mut survey = Survey { header, preheader, counter, is_upward, phis, body, accesses, kinds };
        // Kinds only ever rise, as loads are found to meet stores that no guard can keep from them.
        while survey.classify(function, aliases) {}
        [counter.step, counter.limit]
            .iter()
            .all(|&operand| survey.kind(operand) == Kind::Uniform)
            .then_some(survey)
    }

    pub(super) fn kind(&self, operand: Operand) -> Kind {
        as_reg(operand).and_then(|reg| self.kinds.get(&reg).copied()).unwrap_or(Kind::Uniform)
    }

    fn address_kind(&self, address: &Address) -> Kind {
        let mut base = Kind::Uniform;
        Use::Address(&Address { index: None, ..*address })
            .registers(|&reg| base = self.kind(Operand::Reg(reg)));
        if base == Kind::Uniform {
            address.index.map_or(base, |index| self.kind(Operand::Reg(index.reg)))
        } else {
            Kind::Varying
        }
    }

    /// Returns whether any kind changed.
    fn classify(&mut self, function: &Function, aliases: &Aliases) -> bool {
        let earlier = std::mem::take(&mut self.accesses);
        let mut changed = earlier.is_empty()
            && self.body.iter().any(|(instruction, _)| matches!(instruction.op, Op::Store { .. }));
        for at in 0..self.body.len() {
            let op = &self.body[at].0.op;
            let mut greatest = Kind::Uniform;
            op.for_each_use(|reg| greatest = greatest.max(self.kind(Operand::Reg(reg))));
            let uniform =
                |operands: &[Operand]| operands.iter().all(|&operand| self.kind(operand) == Kind::Uniform);
            let keeps_kind = match *op {
                Op::Load { address, ty, .. } | Op::Store { address, ty, .. } => {
                    let (is_store, classes) =
                        (matches!(op, Op::Store { .. }), aliases.access(function, &address, Some(ty)));
                    let mut access = MemoryAccess {
                        address,
                        ty,
                        is_store,
                        kind: self.address_kind(&address),
                        is_hoisted: false,
                        classes,
                    };
                    access.is_hoisted = !is_store
                        && access.kind == Kind::Uniform
                        && earlier
                            .iter()
                            .all(|store| !store.may_change(&access) || store.kind == Kind::Stepping);
                    self.accesses.push(access);
                    access.is_hoisted
                }
                _ if greatest == Kind::Uniform => true,
                Op::Binary { op: BinaryOp::Add, left, right, .. } => uniform(&[left]) || uniform(&[right]),
                Op::Binary { op: BinaryOp::Subtract, right, .. } => uniform(&[right]),
                Op::Unary { op: UnaryOp::Convert, to, .. } => {
                    matches!(function.registers[to], Type::I32 | Type::I64)
                }
                Op::Check(check) => match check.bounds {
                    Bounds::Between(low, high) => uniform(&[low, high]),
                    Bounds::Below(limit) => uniform(&[limit]),
                    Bounds::NonZero | Bounds::Finite => false,
                },
                _ => false,
            };
            let kind = if keeps_kind { greatest } else { Kind::Varying };
            self.kinds.extend(op.defined().map(|reg| (reg, kind)));
            changed |= std::mem::replace(&mut self.body[at].1, kind) != kind;
        }
        changed
    }
}
