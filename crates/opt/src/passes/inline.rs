//! Puts a callee's code in place of a call that is made many times: all of it, or only its early exit.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use uplevel_lir::{
    Argument, Base, BlockId, Call, Callee, Exit, Frame, Function, FunctionId, Instruction, Local, Op,
    Operand, Passed, Program, Reg, ScopeId, Site, SiteId, Slot, SlotId, Type, UseMut,
};

use super::{ssa, tidy};
use crate::analysis::calls::{CallGraph, mentioned};
use crate::analysis::graph::Graph;
use crate::analysis::loops::Loops;
use crate::edit::{Cursor, add_block, entry, is_pure, move_phi_entries, phi_count, size};

/// A later round finds the calls through values that the one before has made direct.
pub(crate) const ROUNDS: usize = 3;

// Sizes, in instructions: of a callee that is no larger than its call; of one that is worth copying into
// repeated code, and into a loop; and of one that is only moved, having no other caller.
const TINY: usize = 8;
const SMALL: usize = 30;
const MEDIUM: usize = 70;
const ONLY_MOVED: usize = 400;
/// Past this size a caller takes only tiny callees.
const LARGEST_CALLER: usize = 900;
/// A recursive function takes copies of itself up to this size.
const LARGEST_RECURSION: usize = 90;
const DEEPEST_RECURSION: usize = 4;
const LONGEST_EARLY_EXIT: usize = 5;
/// More would make a deep recursion run out of stack too soon.
const MOST_SLOT_BYTES: u64 = 512;

/// What is known of a function that is finished.
#[derive(Clone, Default)]
struct Finished {
    /// `None` if it cannot be inlined.
    size: Option<usize>,
    early_exit: Option<Function>,
}

pub(crate) struct Inliner {
    finished: SecondaryMap<FunctionId, Finished>,
    /// How much more the whole program may grow. Compiling a large program takes long enough already.
    allowance: usize,
    /// The calls that an early exit already stands in front of.
    guarded: SecondaryMap<SiteId, bool>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Whole,
    EarlyExit,
}

fn calls_itself(function: &Function, id: FunctionId) -> usize {
    function.ops().filter(|op| matches!(op, Op::Call(_)) && mentioned(op) == Some(id)).count()
}

/// A frame that inner functions reach into must stay a frame, and so must one with roots in memory.
fn can_dissolve(function: &Function, program: &Program) -> bool {
    let slots = || function.slots.iter().map(|&slot| &program.slots[slot]);
    !function.ops().any(|op| matches!(op, Op::FrameOf { frame: Frame::Own, .. } | Op::Reserve { .. }))
        && slots().all(|slot| slot.scalar != Some(Type::Ref))
        && slots().map(|slot| slot.bytes).sum::<u64>() <= MOST_SLOT_BYTES
}

impl Inliner {
    pub(crate) fn new(program: &Program) -> Inliner {
        let allowance = 3000 + program.functions.values().map(size).sum::<usize>() / 8;
        Inliner { finished: SecondaryMap::new(), allowance, guarded: SecondaryMap::new() }
    }

    pub(crate) fn finished(&mut self, id: FunctionId, program: &Program) {
        let function = &program.functions[id];
        let size =
            (can_dissolve(function, program) && calls_itself(function, id) == 0).then(|| size(function));
        self.finished[id] = Finished { size, early_exit: early_exit(function, id) };
    }

    /// For code that will stand in the program once more than it did.
    fn count_copy(&mut self, body: &Function, calls: &mut CallGraph) {
        self.allowance = self.allowance.saturating_sub(size(body));
        body.ops().filter_map(mentioned).for_each(|other| calls.times_mentioned[other] += 1);
    }

    pub(crate) fn inline_others(
        &mut self,
        function: &mut Function,
        id: FunctionId,
        program: &mut Program,
        calls: &mut CallGraph,
    ) -> bool {
        if function.is_leaf() {
            return false;
        }
        let depths = Loops::new(function, &Graph::new(function)).depths;
        let mut own_size = size(function);
        expand_calls(function, |function, block, call, site| {
            let Callee::Function(callee) = call.callee else { return None };
            let (is_in_loop, is_only) = (depths[block] > 0, calls.times_mentioned[callee] == 1);
            if !is_in_loop && !calls.is_repeated[id] {
                return None;
            }
            let largest = match (is_only, is_in_loop) {
                _ if own_size > LARGEST_CALLER => TINY,
                (true, _) => ONLY_MOVED,
                (false, true) => MEDIUM.min(self.allowance.max(TINY)),
                (false, false) => SMALL.min(self.allowance.max(TINY)),
            };
            let Finished { size: whole, early_exit } = &self.finished[callee];
            let (body, part) = match (whole.filter(|&size| size <= largest), early_exit) {
                (Some(_), _) => (program.functions[callee].clone(), Part::Whole),
                (None, Some(early_exit)) if !self.guarded[site] && self.allowance > 0 => {
                    (early_exit.clone(), Part::EarlyExit)
                }
                _ => return None,
            };
            own_size += size(&body);
            if !(is_only && part == Part::Whole) {
                self.count_copy(&body, calls);
            }
            calls.times_mentioned[callee] = calls.times_mentioned[callee].saturating_sub(1);
            Some(self.copy_in(function, id, program, &body, part, (block, call, site)))
        })
    }

    pub(crate) fn inline_itself(
        &mut self,
        function: &mut Function,
        id: FunctionId,
        program: &mut Program,
        calls: &mut CallGraph,
    ) -> bool {
        if calls_itself(function, id) == 0 || self.allowance == 0 {
            return false;
        }
        let original = function.clone();
        let mut expand =
            |inliner: &mut Inliner, function: &mut Function, program: &mut Program, body: &Function, part| {
                expand_calls(function, |function, block, call, site| {
                    matches!(call.callee, Callee::Function(callee) if callee == id).then(|| {
                        inliner.count_copy(body, calls);
                        inliner.copy_in(function, id, program, body, part, (block, call, site))
                    })
                })
            };
        let mut changed = false;
        for _ in 0..DEEPEST_RECURSION {
            let grown = size(function) + calls_itself(function, id) * size(&original);
            if grown <= LARGEST_RECURSION && can_dissolve(&original, program) {
                changed |= expand(self, function, program, &original, Part::Whole);
            }
        }
        changed
            | early_exit(&original, id)
                .is_some_and(|body| expand(self, function, program, &body, Part::EarlyExit))
    }

    /// Continues `block` with a copy of `body`, and returns the block in which control comes out.
    fn copy_in(
        &mut self,
        function: &mut Function,
        id: FunctionId,
        program: &mut Program,
        body: &Function,
        part: Part,
        (block, call, site): (BlockId, &Call, SiteId),
    ) -> BlockId {
        let mut copy = Copy {
            program,
            call_site: site,
            scope: None,
            regs: SecondaryMap::new(),
            slots: FxHashMap::default(),
            sites: FxHashMap::default(),
        };
        copy.scope = copy.program.sites[site].scope;
        for &slot in &body.slots {
            let own = copy.program.slots.push(Slot {
                owner: Some(id),
                captured: false,
                ..copy.program.slots[slot]
            });
            copy.scope = Some(copy.program.add_scope(Local::Slot(own), copy.scope));
            copy.slots.insert(slot, own);
            function.slots.push(own);
        }
        function.counters.extend(body.counters.iter().map(|counter| copy.slots[counter]));

        let after = add_block(function, Exit::Return(None), site);
        let first = function.blocks.len() as u32;
        let moved = |block: BlockId| BlockId::from_u32(first + block.as_u32());
        let mut cursor = Cursor { function, block, site };
        copy.pass_arguments(&mut cursor, body, call);
        cursor.finish(Exit::Jump(moved(entry())));
        for original in body.blocks.values() {
            cursor.block = add_block(cursor.function, Exit::Return(None), site);
            for Instruction { mut op, site: own_site } in original.body.iter().cloned() {
                // The call that an early exit did not avoid is the same call as before.
                let is_the_call = part == Part::EarlyExit && matches!(op, Op::Call(_));
                cursor.site = if is_the_call { site } else { copy.site(own_site) };
                self.guarded[cursor.site] = is_the_call || self.guarded[own_site];
                copy.op(&mut op, cursor.function, body);
                if let Op::Phi { incoming, .. } = &mut op {
                    incoming.iter_mut().for_each(|(from, _)| *from = moved(*from));
                }
                cursor.push(op);
            }
            let mut exit = original.exit.op.clone();
            cursor.site = copy.site(original.exit.site);
            exit.uses_mut(|used| copy.rename(used, cursor.function, body));
            exit.retarget(moved);
            if let Exit::Return(result) = exit {
                give_result(&mut cursor, call.result, result, body.signature.result);
                exit = Exit::Jump(after);
            }
            cursor.finish(exit);
        }
        after
    }
}

/// `expand` may continue the block of a call with other code, and then returns the block to go on in.
fn expand_calls(
    function: &mut Function,
    mut expand: impl FnMut(&mut Function, BlockId, &Call, SiteId) -> Option<BlockId>,
) -> bool {
    let count = function.blocks.len();
    for id in function.blocks.keys() {
        let (exit, mut current) = (function.blocks[id].exit.clone(), id);
        for instruction in std::mem::take(&mut function.blocks[id].body) {
            let after = if let Op::Call(call) = &instruction.op {
                expand(function, current, call, instruction.site)
            } else {
                None
            };
            match after {
                Some(after) => current = after,
                None => function.blocks[current].body.push(instruction),
            }
        }
        if current != id {
            function.blocks[current].exit = exit;
            move_phi_entries(function, id, current);
        }
    }
    let changed = function.blocks.len() > count;
    if changed {
        ssa::repair(function);
    }
    changed
}

fn give_result(cursor: &mut Cursor, to: Option<Local>, result: Option<Argument>, passed: Option<Passed>) {
    match (to, result, passed) {
        (Some(Local::Reg(to)), Some(Argument::Scalar(from)), _) => cursor.push(Op::Move { to, from }),
        (Some(Local::Reg(to)), None, Some(Passed::Scalar(ty))) => {
            cursor.push(Op::Move { to, from: Operand::Constant(ty, 0) })
        }
        (Some(Local::Slot(slot)), Some(Argument::Bytes(from)), Some(Passed::Bytes(bytes))) => {
            cursor.push(Op::Copy { to: Base::Slot(slot).into(), from, bytes });
        }
        _ => {}
    }
}

/// The names that one copy of a callee has in its caller.
struct Copy<'a> {
    program: &'a mut Program,
    call_site: SiteId,
    /// All the callee's slots live as long as the copy runs.
    scope: Option<ScopeId>,
    regs: SecondaryMap<Reg, Option<Reg>>,
    slots: FxHashMap<SlotId, SlotId>,
    sites: FxHashMap<SiteId, SiteId>,
}

impl Copy<'_> {
    fn reg(&mut self, reg: Reg, function: &mut Function, body: &Function) -> Reg {
        *self.regs[reg].get_or_insert_with(|| function.registers.push(body.registers[reg]))
    }

    fn slot(&self, slot: SlotId) -> SlotId {
        self.slots.get(&slot).copied().unwrap_or(slot)
    }

    fn site(&mut self, id: SiteId) -> SiteId {
        if let Some(&known) = self.sites.get(&id) {
            return known;
        }
        let site = self.program.sites[id];
        let caller = Some(site.caller.map_or(self.call_site, |caller| self.site(caller)));
        let own = self.program.sites.push(Site {
            scope: self.scope,
            caller,
            repeats: site.repeats.map(|(call, slot)| (call, self.slot(slot))),
            ..site
        });
        self.sites.insert(id, own);
        own
    }

    fn rename(&mut self, mut used: UseMut, function: &mut Function, body: &Function) {
        if let UseMut::Address(address) = &mut used
            && let Base::Slot(slot) = &mut address.base
        {
            *slot = self.slot(*slot);
        }
        used.registers_mut(|reg| *reg = self.reg(*reg, function, body));
    }

    fn op(&mut self, op: &mut Op, function: &mut Function, body: &Function) {
        op.uses_mut(|used| self.rename(used, function, body));
        if let Some(reg) = op.result_mut() {
            *reg = self.reg(*reg, function, body);
        }
        let begun = match op {
            Op::Begin { local, .. } => Some(local),
            Op::Call(call) => call.result.as_mut(),
            _ => None,
        };
        if let Some(Local::Slot(slot)) = begun {
            *slot = self.slot(*slot);
        }
    }

    fn pass_arguments(&mut self, cursor: &mut Cursor, body: &Function, call: &Call) {
        let link = body
            .environment
            .zip(call.environment)
            .map(|(local, link)| (local, Argument::Scalar(link), Passed::Scalar(Type::Ptr)));
        let arguments = body.parameters.iter().zip(&call.arguments).zip(&body.signature.parameters);
        for (local, argument, passed) in
            link.into_iter().chain(arguments.map(|((&local, &argument), &passed)| (local, argument, passed)))
        {
            let op = match (local, argument, passed) {
                (Local::Reg(reg), Argument::Scalar(from), _) => {
                    Op::Move { to: self.reg(reg, cursor.function, body), from }
                }
                (Local::Slot(slot), Argument::Scalar(from), Passed::Scalar(ty)) => {
                    let slot = self.slot(slot);
                    Op::Store {
                        ty: self.program.slots[slot].scalar.unwrap_or(ty),
                        address: Base::Slot(slot).into(),
                        from,
                    }
                }
                (Local::Slot(slot), Argument::Bytes(from), Passed::Bytes(bytes)) => {
                    Op::Copy { to: Base::Slot(self.slot(slot)).into(), from, bytes }
                }
                _ => unreachable!("a call fits its callee"),
            };
            cursor.push(op);
        }
    }
}

/// A function that makes the cheap test with which this one starts, and calls it only if it would not return at
/// once. Cranelift saves registers before any test, so the base case of a recursion gains most.
fn early_exit(function: &Function, id: FunctionId) -> Option<Function> {
    let is_cheap = |block: BlockId| {
        let block = &function.blocks[block];
        let rest = &block.body[phi_count(block)..];
        rest.len() <= LONGEST_EARLY_EXIT
            && rest.iter().all(|instruction| is_pure(&instruction.op) && !uses_own_frame(&instruction.op))
    };
    let returns = |block: BlockId| {
        is_cheap(block)
            && matches!(function.blocks[block].exit.op, Exit::Return(None | Some(Argument::Scalar(_))))
    };
    let Exit::Branch { then, otherwise, .. } = function.blocks[entry()].exit.op else { return None };
    let longer = [(then, otherwise), (otherwise, then)]
        .into_iter()
        .find(|&(early, _)| is_cheap(entry()) && returns(early))?
        .1;
    let operand = |local: &Local| if let Local::Reg(reg) = local { Some(Operand::Reg(*reg)) } else { None };
    let arguments = function
        .parameters
        .iter()
        .map(|local| operand(local).map(Argument::Scalar))
        .collect::<Option<_>>()?;
    let environment = function.environment.as_ref().map_or(Some(None), |local| operand(local).map(Some))?;

    let mut test = Function { slots: Vec::new(), counters: Vec::new(), ..function.clone() };
    let result = match function.signature.result {
        Some(Passed::Bytes(_)) => return None,
        Some(Passed::Scalar(ty)) => Some(test.registers.push(ty)),
        None => None,
    };
    let site = function.blocks[entry()].exit.site;
    let block =
        add_block(&mut test, Exit::Return(result.map(|reg| Argument::Scalar(Operand::Reg(reg)))), site);
    let call = Call { callee: Callee::Function(id), environment, arguments, result: result.map(Local::Reg) };
    Cursor { function: &mut test, block, site }.push(Op::Call(Box::new(call)));
    test.blocks[entry()].exit.op.retarget(|target| if target == longer { block } else { target });
    tidy::renumber(&mut test);
    Some(test)
}

fn uses_own_frame(op: &Op) -> bool {
    matches!(op, Op::FrameOf { frame: Frame::Own, .. })
        || matches!(op, Op::AddressOf { address, .. } if matches!(address.base, Base::Slot(_)))
}
