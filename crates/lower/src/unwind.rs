//! Leaving blocks and routines early, with their clean-up actions run: jumps, returns and caught faults.
//!
//! A jump within a routine runs the actions in line, or shares them where there are many. Leaving a routine
//! needs nothing of the engine: the destination goes into a static word, and each caller that finds the word
//! set after a call runs its own actions and returns in turn, until the destination's frame is reached.
//! Programs with no jump out of a routine and no `try` never test the word.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use uplevel_hir::{self as hir, ExprId, ExprKind, LabelId, RoutineId, VariableId};
use uplevel_lir::{
    self as lir, Address, Argument, Base, BinaryOp, BlockId, Bounds, Check, Comparison, Exit, Op, Operand,
    Probe, Reg, ScopeId, Slot, ThingId, Type,
};
use uplevel_storage::Plan;

use crate::builder::{Builder, integer};

/// The destination of a caught fault. That of a jump is its label's number plus one, and 0 is none.
const TO_HANDLER: i64 = -1;
/// The word after the destination holds the frame that a jump leads to.
const FRAME_OFFSET: i64 = 8;
const DESTINATION_BYTES: u64 = 16;
/// Once a routine's jumps have copied so many actions, they share them, or code would grow as jumps times actions.
const MOST_IN_LINE: usize = 256;

pub(crate) struct Unwinding {
    /// The destination word, in a program that needs one.
    word: Option<Address>,
    catches_faults: bool,
    /// The routines that may return with the word set.
    unwinds: SecondaryMap<RoutineId, bool>,
    /// Each routine's labels that other activations jump to.
    landings: SecondaryMap<RoutineId, Vec<LabelId>>,
}

impl Unwinding {
    pub(crate) fn new(program: &hir::Program, plan: &Plan, out: &mut lir::Program) -> Unwinding {
        let catches_faults = program.exprs.values().any(|expr| matches!(expr.kind, ExprKind::Try { .. }));
        let mut landings: SecondaryMap<RoutineId, Vec<LabelId>> = SecondaryMap::new();
        let targets = plan.routines.values().flat_map(|routine| {
            routine.jumps_out.iter().map(|&(label, _)| label).chain(routine.saved_labels.iter().copied())
        });
        let mut is_landing: SecondaryMap<LabelId, bool> = SecondaryMap::new();
        for label in targets {
            if !std::mem::replace(&mut is_landing[label], true) {
                landings[program.labels[label].owner].push(label);
            }
        }
        let jumps_to_saved = program.exprs.values().any(|expr| matches!(expr.kind, ExprKind::GotoSaved(_)));
        let needs_word =
            catches_faults || jumps_to_saved || landings.values().any(|labels| !labels.is_empty());
        let slot = Slot::plain(DESTINATION_BYTES, None, None);
        let word = needs_word.then(|| Base::Slot(out.slots.push(slot)).into());
        let unwinds = match needs_word && !catches_faults {
            true => routines_that_jump_out(program, plan),
            false => SecondaryMap::with_default(catches_faults),
        };
        Unwinding { word, catches_faults, unwinds, landings }
    }

    pub(crate) fn is_jumped_into(&self, routine: RoutineId) -> bool {
        !self.landings[routine].is_empty()
    }
}

/// Those with a jump out, and all that can call one. A routine that was handed a closure can call anything.
fn routines_that_jump_out(program: &hir::Program, plan: &Plan) -> SecondaryMap<RoutineId, bool> {
    let mut callers: SecondaryMap<RoutineId, Vec<RoutineId>> = SecondaryMap::new();
    let mut pending = Vec::new();
    for (id, routine) in plan.routines.iter() {
        routine.mentions.iter().for_each(|&callee| callers[callee].push(id));
        if !routine.jumps_out.is_empty() || routine.goes_anywhere {
            pending.push(id);
        }
    }
    let mut unwinds = SecondaryMap::with_capacity(program.routines.len());
    while let Some(routine) = pending.pop() {
        if !std::mem::replace(&mut unwinds[routine], true) {
            pending.extend(&callers[routine]);
        }
    }
    unwinds
}

/// A stretch of code that cannot be left without doing something.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    /// Its place in the order of opening.
    number: usize,
    /// The `Defer`, `Try` or `Declare` that opens it; `None` for the routine itself.
    opener: Option<ExprId>,
    on_leaving: OnLeaving,
    scope: Option<ScopeId>,
    /// Where the code inside goes when it finds the destination word set.
    pad: Option<BlockId>,
}

#[derive(Clone, Copy)]
enum OnLeaving {
    Return,
    Run(ExprId),
    Release { mark: Reg, thing: Option<ThingId> },
    StopCatching { handler: BlockId },
}

/// What the jumps and returns of one routine have in common.
#[derive(Default)]
pub(crate) struct WaysOut {
    regions_opened: usize,
    actions_in_line: usize,
    /// The code that leaves the region of this number, and all others on the way to the goal.
    shared: FxHashMap<(usize, Goal), BlockId>,
    result: Option<Reg>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Goal {
    Block(BlockId),
    Return(Option<Reg>),
}

impl Builder<'_, '_> {
    fn open_region(&mut self, opener: Option<ExprId>, on_leaving: OnLeaving) {
        let number = self.ways_out.regions_opened;
        self.ways_out.regions_opened += 1;
        self.regions.push(Region { number, opener, on_leaving, scope: self.scope, pad: None });
    }

    pub(crate) fn open_routine_region(&mut self) {
        self.open_region(None, OnLeaving::Return);
    }

    pub(crate) fn close_routine_region(&mut self) {
        self.close_region();
        self.leave_routine(None);
    }

    pub(crate) fn defer(&mut self, defer: ExprId, action: ExprId) {
        self.open_region(Some(defer), OnLeaving::Run(action));
    }

    /// Room on the stack until the end of the block in which `declaration` stands.
    pub(crate) fn reserve(&mut self, declaration: ExprId, variable: VariableId, bytes: Operand) -> Reg {
        let mark = self.define(Type::Ptr, |to| Op::MarkStack { to });
        let room = self.define(Type::Ptr, |to| Op::Reserve { to, bytes });
        let thing = self.probe_reserved(variable, room);
        self.open_region(Some(declaration), OnLeaving::Release { mark, thing });
        room
    }

    pub(crate) fn attempt(&mut self, expr: ExprId, body: ExprId, handler: ExprId) {
        let (handler_block, end) = (self.new_block(), self.new_block());
        let word = Operand::Reg(self.pointer_to(self.word()));
        self.emit_primitive("guard.open", vec![word, integer(Type::I64, TO_HANDLER)], None);
        self.open_region(Some(expr), OnLeaving::StopCatching { handler: handler_block });
        self.effect(body);
        self.close_region();
        self.end_block(Exit::Jump(end), handler_block);
        self.effect(handler);
        self.arrive(end);
    }

    /// Ends the innermost region where control flows out of it, and adds its pad if anything uses that.
    pub(crate) fn close_region(&mut self) {
        let region = self.regions.pop().expect("regions are opened before they are closed");
        self.run_on_leaving(region);
        if let Some(pad) = region.pad {
            let after = self.new_block();
            self.end_block(Exit::Jump(after), pad);
            self.scoped(|builder| builder.fill_pad(region));
            self.arrive(after);
        }
    }

    fn fill_pad(&mut self, region: Region) {
        self.scope = region.scope;
        let word = self.word();
        let destination = Operand::Reg(self.load(Type::I64, word));
        let frame = Operand::Reg(self.load(Type::Ptr, word.plus(FRAME_OFFSET)));
        self.set_destination(integer(Type::I64, 0), None);
        for label in self.module.unwinding.landings[self.routine].clone() {
            if self.label_regions.get(&label) == Some(&region.opener) {
                let (landing, elsewhere) = (self.label(label), self.new_block());
                if self.routine != RoutineId::MAIN {
                    let own = Operand::Reg(self.frame_of(self.routine));
                    self.jump_if(Comparison::NotEqual, frame, own, elsewhere);
                }
                self.jump_if(Comparison::Equal, destination, destination_of(label), landing);
                self.arrive(elsewhere);
            }
        }
        self.run_on_leaving(region);
        if let OnLeaving::StopCatching { handler } = region.on_leaving {
            self.jump_if(Comparison::Equal, destination, integer(Type::I64, TO_HANDLER), handler);
        }
        self.set_destination(destination, Some(frame));
        if self.regions.is_empty() && self.routine == RoutineId::MAIN {
            self.emit_primitive("fault.jump", Vec::new(), None);
        }
        if self.regions.is_empty() {
            return self.leave_routine(None);
        }
        let pad = self.pad();
        self.leave(Exit::Jump(pad));
    }

    /// `region` is already off the stack, so an action that fails is not run again.
    fn run_on_leaving(&mut self, region: Region) {
        match region.on_leaving {
            OnLeaving::Return => {}
            OnLeaving::Release { mark, thing } => {
                thing.into_iter().for_each(|thing| self.emit(Op::Probe(Probe::Death(thing))));
                self.emit(Op::Release { mark });
            }
            OnLeaving::StopCatching { .. } => _ = self.emit_primitive("guard.close", Vec::new(), None),
            OnLeaving::Run(action) => {
                self.forget_labels(action);
                self.effect(action);
            }
        }
    }

    /// An action is lowered once for each way out, and each copy has its own labels.
    fn forget_labels(&mut self, expr: ExprId) {
        match &self.program.exprs[expr].kind {
            ExprKind::Label(label) => _ = self.labels.remove(label),
            kind => kind.for_each_part(|part| self.forget_labels(part)),
        }
    }

    /// Runs what is needed to leave each open region inside the one that `opener` opens, and then `finish`.
    /// With a `goal`, which must tell all that `finish` does, the code is shared by all who have that goal.
    fn leave_regions_inside(
        &mut self,
        opener: Option<ExprId>,
        goal: Option<Goal>,
        finish: impl FnOnce(&mut Self),
    ) {
        let goal = goal.filter(|_| self.ways_out.actions_in_line > MOST_IN_LINE);
        let (mut left, scope) = (Vec::new(), self.scope);
        loop {
            let Some(region) =
                self.regions.pop_if(|region| region.opener.is_some() && region.opener != opener)
            else {
                break finish(self);
            };
            left.push(region);
            if let Some(goal) = goal {
                if let Some(&way) = self.ways_out.shared.get(&(region.number, goal)) {
                    break self.leave(Exit::Jump(way));
                }
                let way = self.new_block();
                self.ways_out.shared.insert((region.number, goal), way);
                self.arrive(way);
                self.scope = region.scope;
            }
            self.run_on_leaving(region);
        }
        self.scope = scope;
        self.ways_out.actions_in_line += left.len();
        self.regions.extend(left.into_iter().rev());
    }

    pub(crate) fn clean_up_and_return(&mut self, mut result: Option<Argument>) {
        let goal = match result {
            None => Some(Goal::Return(None)),
            Some(Argument::Scalar(from)) if self.ways_out.actions_in_line > MOST_IN_LINE => {
                let to = self.ways_out.result.unwrap_or_else(|| self.new_reg(self.type_of(from)));
                self.emit(Op::Move { to, from });
                (self.ways_out.result, result) = (Some(to), Some(Argument::Scalar(Operand::Reg(to))));
                Some(Goal::Return(Some(to)))
            }
            Some(_) => None,
        };
        self.leave_regions_inside(None, goal, |builder| builder.leave_routine(result));
    }

    pub(crate) fn goto(&mut self, label: LabelId) {
        let owner = self.program.labels[label].owner;
        if owner == self.routine {
            let target = self.label(label);
            let jump = |builder: &mut Self| builder.leave(Exit::Jump(target));
            return self.leave_regions_inside(self.label_regions[&label], Some(Goal::Block(target)), jump);
        }
        let frame = Operand::Reg(self.frame_of(owner));
        self.set_destination(destination_of(label), Some(frame));
        let pad = self.pad();
        self.leave(Exit::Jump(pad));
    }

    /// A saved label has the same form as the destination.
    pub(crate) fn save_label(&mut self, label: LabelId, target: ExprId) {
        let address = self.address(target);
        let from = Operand::Reg(self.frame_of(self.routine));
        self.emit(Op::Store { ty: Type::I64, address, from: destination_of(label) });
        self.emit(Op::Store { ty: Type::Ptr, address: address.plus(FRAME_OFFSET), from });
    }

    pub(crate) fn goto_saved(&mut self, place: ExprId) {
        let from = self.address(place);
        self.emit(Op::Copy { to: self.word(), from, bytes: DESTINATION_BYTES });
        let pad = self.pad();
        self.leave(Exit::Jump(pad));
    }

    pub(crate) fn find_label_regions(&mut self, body: ExprId) {
        if !self.program.labels.is_empty() {
            self.find_labels(body, None);
        }
    }

    fn find_labels(&mut self, expr: ExprId, mut region: Option<ExprId>) {
        let program = self.program;
        match &program.exprs[expr].kind {
            ExprKind::Label(label) => _ = self.label_regions.insert(*label, region),
            ExprKind::Try { body, handler } => {
                self.find_labels(*body, Some(expr));
                self.find_labels(*handler, region);
            }
            kind => kind.for_each_part(|part| {
                self.find_labels(part, region);
                let part = program.without_mark(part);
                if matches!(program.exprs[part].kind, ExprKind::Defer(_)) || self.reserves_room(part) {
                    region = Some(part);
                }
            }),
        }
    }

    pub(crate) fn after_call(&mut self, callee: hir::Callee) {
        let unwinding = &self.module.unwinding;
        let may_unwind = match callee {
            hir::Callee::Routine(routine) => unwinding.unwinds[routine],
            hir::Callee::Value(_) => unwinding.word.is_some(),
        };
        if may_unwind {
            self.follow_destination();
        }
    }

    pub(crate) fn after_primitive(&mut self, name: &'static str) {
        if self.module.unwinding.catches_faults {
            self.follow_destination();
        } else if self.module.primitive(name).stops {
            self.leave(Exit::Return(None));
        }
    }

    fn follow_destination(&mut self) {
        let destination = Operand::Reg(self.load(Type::I64, self.word()));
        let pad = self.pad();
        self.jump_if(Comparison::NotEqual, destination, integer(Type::I64, 0), pad);
    }

    /// In a program that catches faults, a check is a branch to a primitive, which the runtime can catch.
    pub(crate) fn check(&mut self, check: Check) {
        self.probe_check(check);
        if !self.module.unwinding.catches_faults {
            return self.emit(Op::Check(check));
        }
        let Check { value, bounds, violation } = check;
        let (failed, passed) = (self.new_block(), self.new_block());
        let zero = integer(self.type_of(value), 0);
        let (low, high) = match bounds {
            Bounds::NonZero => {
                self.jump_if(Comparison::NotEqual, value, zero, passed);
                (zero, zero)
            }
            Bounds::Finite => {
                let difference = self.binary(BinaryOp::SubtractFloat, value, value);
                self.jump_if(Comparison::Equal, difference, zero, passed);
                (zero, zero)
            }
            Bounds::Below(limit) => {
                self.jump_if(Comparison::Below, value, limit, passed);
                (zero, self.binary(BinaryOp::Subtract, limit, integer(self.type_of(limit), 1)))
            }
            Bounds::Between(low, high) => {
                self.jump_if(Comparison::Less, value, low, failed);
                self.jump_if(Comparison::LessOrEqual, value, high, passed);
                (low, high)
            }
        };
        self.arrive(failed);
        self.emit_primitive(
            "fault.check",
            vec![integer(Type::I32, violation.number()), value, low, high],
            None,
        );
        let pad = self.pad();
        self.end_block(Exit::Jump(pad), passed);
    }

    fn pad(&mut self) -> BlockId {
        let innermost = self.regions.len() - 1;
        let pad = self.regions[innermost].pad.unwrap_or_else(|| self.new_block());
        *self.regions[innermost].pad.insert(pad)
    }

    fn word(&self) -> Address {
        self.module.unwinding.word.expect("a program that unwinds has the word")
    }

    fn set_destination(&mut self, destination: Operand, frame: Option<Operand>) {
        self.emit(Op::Store { ty: Type::I64, address: self.word(), from: destination });
        if let Some(from) = frame {
            self.emit(Op::Store { ty: Type::Ptr, address: self.word().plus(FRAME_OFFSET), from });
        }
    }
}

fn destination_of(label: LabelId) -> Operand {
    integer(Type::I64, i64::from(label.as_u32()) + 1)
}
