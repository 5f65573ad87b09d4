//! Puts a faster copy in front of a counting loop whose body is straight-line code: unrolled, on vectors where it
//! can be, and without the checks that its first and last turns vouch for.
//!
//! Guards before the copy test all that it assumes, and lead to the old loop if anything is in doubt. The copy
//! stops short of the last turn. So every fault still happens in its right place, and code after the loop
//! finds its values where it always did.

mod guards;
mod survey;
mod unroll;
mod vectorise;

use rustc_hash::FxHashMap;
use uplevel_lir::{
    Address, BinaryOp, BlockId, Comparison, Exit, Function, Index, Instruction, Op, Operand, Reg, Test, Type,
    UnaryOp,
};

use super::{ssa, tidy};
use crate::analysis::effects::{Aliases, Summaries};
use crate::analysis::graph::Graph;
use crate::analysis::loops::{Loops, has_loops};
use crate::edit::{Cursor, add_block, as_integer, integer, phis_mut, substitute};
use survey::{Kind, Survey};

/// A loop that is entered only once seldom runs long enough to pay for its copy.
pub(crate) fn add_fast_loops(function: &mut Function, summaries: &Summaries, is_repeated: bool) -> bool {
    if !has_loops(function) || !tidy::add_preheaders(function) {
        return false;
    }
    let (graph, aliases) = (Graph::new(function), Aliases::new(function, summaries));
    let loops = Loops::new(function, &graph).inner_first;
    let worthwhile = loops.iter().filter(|cycle| is_repeated || cycle.depth > 1);
    let surveys: Vec<Survey> =
        worthwhile.filter_map(|cycle| Survey::of(function, &graph, cycle, &aliases)).collect();
    for survey in &surveys {
        let vectors = vectorise::Plan::of(function, survey);
        if vectors.is_some() || unroll::pays(survey) {
            add_fast_loop(function, survey, vectors);
        }
    }
    ssa::repair(function);
    true
}

fn add_fast_loop(function: &mut Function, survey: &Survey, vectors: Option<vectorise::Plan>) {
    let site = function.blocks[survey.header].exit.site;
    let rejoin = add_block(function, Exit::Jump(survey.header), site);
    // Each phi of the old loop starts from a variable, which the copy moves on.
    let mut carried = Vec::new();
    let Function { blocks, registers, .. } = &mut *function;
    for (phi, incoming) in phis_mut(&mut blocks[survey.header]) {
        let entering = incoming
            .iter_mut()
            .find(|(from, _)| *from == survey.preheader)
            .expect("the preheader leads here");
        let variable = registers.push(registers[phi]);
        carried.push((phi, variable, std::mem::replace(entering, (rejoin, Operand::Reg(variable))).1));
    }
    let mut cursor = Cursor { function, block: survey.preheader, site };
    carried.iter().for_each(|&(_, to, from)| cursor.push(Op::Move { to, from }));
    let carried = carried.into_iter().map(|(phi, variable, _)| (phi, variable)).collect();

    let (uniform, positions) = Default::default();
    let mut copy =
        FastLoop { cursor, survey, rejoin, carried, uniform, positions, step: integer(Type::I64, 0) };
    let turns = vectors.as_ref().map_or(unroll::TURNS, vectorise::Plan::turns);
    let stop = copy.guard(turns, vectors.is_some());
    match vectors {
        Some(plan) => vectorise::emit(&mut copy, &plan, stop),
        None => unroll::emit(&mut copy, stop),
    }
    let counter = survey.counter.reg;
    let from = copy.position(counter, 0, copy.cursor.function.registers[counter]);
    copy.cursor.push(Op::Move { to: copy.carried[&counter], from });
    copy.cursor.finish(Exit::Jump(rejoin));
}

struct FastLoop<'a> {
    cursor: Cursor<'a>,
    survey: &'a Survey,
    /// Leads to the old loop.
    rejoin: BlockId,
    /// The variable for each phi of the old loop.
    carried: FxHashMap<Reg, Reg>,
    /// The value of each register that is the same in every turn.
    uniform: FxHashMap<Reg, Operand>,
    /// An `I64` variable for each register that goes in step with the counter.
    positions: Vec<(Reg, Reg)>,
    step: Operand,
}

impl FastLoop<'_> {
    fn convert(&mut self, from: Operand, ty: Type) -> Operand {
        match as_integer(from) {
            Some(value) => integer(ty, value),
            None if self.cursor.function.type_of(from) == ty => from,
            None => Operand::Reg(self.cursor.define(ty, |to| Op::Unary { op: UnaryOp::Convert, to, from })),
        }
    }

    fn steps(&mut self, turns: u64) -> Operand {
        self.cursor.binary(BinaryOp::Multiply, self.step, integer(Type::I64, turns as i64))
    }

    /// The value that a stepping register has so many turns on.
    fn position(&mut self, reg: Reg, turns: u64, ty: Type) -> Operand {
        let variable = self
            .positions
            .iter()
            .find(|&&(stepping, _)| stepping == reg)
            .expect("it is a stepping register")
            .1;
        let distance = self.steps(turns);
        let position = self.cursor.binary(BinaryOp::Add, Operand::Reg(variable), distance);
        self.convert(position, ty)
    }

    /// An address of the old loop, so many turns on, as far as it is uniform or stepping.
    fn address(&mut self, mut address: Address, turns: u64) -> Address {
        let stepping =
            address.index.filter(|index| self.survey.kind(Operand::Reg(index.reg)) == Kind::Stepping);
        substitute(uplevel_lir::UseMut::Address(&mut address), &|reg| self.uniform.get(&reg).copied());
        if let Some(Index { reg, stride }) = stepping
            && let Operand::Reg(reg) = self.position(reg, turns, Type::I64)
        {
            address.index = Some(Index { reg, stride });
        }
        address
    }

    /// Adds a copy of an instruction with a new result, which goes into `values`.
    fn copy(&mut self, instruction: &Instruction<Op>, values: &mut FxHashMap<Reg, Operand>) {
        let mut op = instruction.op.clone();
        op.uses_mut(|used| substitute(used, &|reg| values.get(&reg).copied()));
        if let Some(result) = op.result_mut() {
            let registers = &mut self.cursor.function.registers;
            let fresh = registers.push(registers[*result]);
            values.insert(std::mem::replace(result, fresh), Operand::Reg(fresh));
        }
        self.cursor.function.blocks[self.cursor.block].body.push(Instruction { op, site: instruction.site });
    }

    /// Emits the loop itself: `body` makes `turns` turns, and is run again while the counter is not past `stop`.
    fn repeat(&mut self, turns: u64, stop: Operand, body: impl FnOnce(&mut Self)) {
        self.cursor.continue_after(Exit::Jump);
        let top = self.cursor.block;
        body(self);
        let distance = self.steps(turns);
        for (_, variable) in self.positions.clone() {
            self.cursor.push(Op::Binary {
                op: BinaryOp::Add,
                to: variable,
                left: Operand::Reg(variable),
                right: distance,
            });
        }
        let comparison =
            if self.survey.is_upward { Comparison::LessOrEqual } else { Comparison::GreaterOrEqual };
        let test =
            Test { comparison, left: self.position(self.survey.counter.reg, 0, Type::I64), right: stop };
        self.cursor.continue_after(|otherwise| Exit::Branch { test, then: top, otherwise });
    }
}
