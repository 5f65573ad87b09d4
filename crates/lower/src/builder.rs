//! The state of one function under construction, and the means to add instructions to it.

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use uplevel_hir::{self as hir, ExprId, LabelId, Mode, RoutineId, TypeId};
use uplevel_lir::{
    Address, Base, BinaryOp, Block, BlockId, Comparison, Exit, Function, FunctionId, Instruction, Local, Op,
    Operand, Probe, Reg, ScopeId, Site, SiteId, Slot, SlotId, Test, Type, UnaryOp,
};
use uplevel_source::Span;
use uplevel_storage::Plan;

use crate::memcheck::Probing;
use crate::module::Module;
use crate::place::Place;
use crate::unwind::{Region, WaysOut};
use crate::{Linkage, Purpose};

pub(crate) struct Builder<'m, 'a> {
    pub module: &'m mut Module<'a>,
    pub program: &'a hir::Program,
    pub plan: &'a Plan,
    pub routine: RoutineId,
    pub id: FunctionId,
    pub function: Function,
    /// The site of the next instruction.
    pub span: Span,
    pub scope: Option<ScopeId>,
    pub linkage: Option<Linkage>,
    pub saved_entry: Option<SlotId>,
    pub own_display: Option<SlotId>,
    pub labels: FxHashMap<LabelId, BlockId>,
    /// The innermost region round each label.
    pub label_regions: FxHashMap<LabelId, Option<ExprId>>,
    /// The routine itself, then each open clean-up action and `try`, the innermost last.
    pub regions: Vec<Region>,
    pub ways_out: WaysOut,
    /// The target of the innermost `Update`.
    pub updated: Option<Place>,
    pub probing: Probing,
    /// Blocks are numbered as they are asked for, and renumbered at the end in the order of `finished`.
    block_count: usize,
    finished: Vec<(BlockId, Block)>,
    current: BlockId,
    body: Vec<Instruction<Op>>,
}

impl<'m, 'a> Builder<'m, 'a> {
    pub(crate) fn new(module: &'m mut Module<'a>, id: FunctionId) -> Self {
        let (program, plan, routine) = (module.program, module.plan, module.out.routines[id]);
        Builder {
            module,
            program,
            plan,
            routine,
            id,
            function: Function::default(),
            span: program.routines[routine].span,
            scope: None,
            linkage: None,
            saved_entry: None,
            own_display: None,
            labels: FxHashMap::default(),
            label_regions: FxHashMap::default(),
            regions: Vec::new(),
            ways_out: WaysOut::default(),
            updated: None,
            probing: Probing::default(),
            block_count: 1,
            finished: Vec::new(),
            current: BlockId::new(0),
            body: Vec::new(),
        }
    }

    /// Drops the blocks that cannot be reached, and goes straight to where a lone jump leads.
    pub(crate) fn finish(mut self) -> Function {
        let mut position: SecondaryMap<BlockId, usize> = SecondaryMap::new();
        let mut leads_to: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
        // Backward, so that a chain of forward jumps is followed to its end and no cycle is followed.
        for (at, (id, block)) in self.finished.iter().enumerate().rev() {
            position[*id] = at;
            if let (Exit::Jump(next), true) = (&block.exit.op, block.body.is_empty())
                && position[*next] > at
            {
                leads_to[*id] = Some(leads_to[*next].unwrap_or(*next));
            }
        }
        let mut reached = vec![false; self.finished.len()];
        let mut pending = vec![0];
        while let Some(at) = pending.pop() {
            if !std::mem::replace(&mut reached[at], true) {
                self.finished[at].1.exit.op.retarget(|target| {
                    let target = leads_to[target].unwrap_or(target);
                    pending.push(position[target]);
                    target
                });
            }
        }
        let mut blocks = PrimaryMap::new();
        let mut renumbered: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
        for (id, block) in self.finished.into_iter().filter(|(id, _)| reached[position[*id]]) {
            renumbered[id] = Some(blocks.push(block));
        }
        for block in blocks.values_mut() {
            block
                .exit
                .op
                .retarget(|target| renumbered[target].expect("a reached block's targets are reached"));
        }
        Function { blocks, ..self.function }
    }

    fn site(&mut self) -> SiteId {
        let site =
            Site { span: self.span, scope: self.scope, function: self.id, caller: None, repeats: None };
        let out = &mut self.module.out;
        match out.program.sites.last() {
            Some((id, last)) if *last == site && out.linkage[id] == self.linkage => id,
            _ => {
                let id = out.program.sites.push(site);
                out.linkage[id] = self.linkage;
                id
            }
        }
    }

    pub(crate) fn emit(&mut self, op: Op) {
        self.probe_op(&op);
        let site = self.site();
        self.body.push(Instruction { op, site });
    }

    pub(crate) fn new_block(&mut self) -> BlockId {
        self.block_count += 1;
        BlockId::new(self.block_count - 1)
    }

    /// Ends the current block with `exit`, and goes on in `next`.
    pub(crate) fn end_block(&mut self, exit: Exit, next: BlockId) {
        self.probe_exit(&exit);
        let exit = Instruction { op: exit, site: self.site() };
        self.finished.push((self.current, Block { body: std::mem::take(&mut self.body), exit }));
        self.current = next;
    }

    /// Ends the current block. What follows cannot be reached until the next [`Self::arrive`].
    pub(crate) fn leave(&mut self, exit: Exit) {
        let unreachable = self.new_block();
        self.end_block(exit, unreachable);
    }

    /// Falls through into `block`.
    pub(crate) fn arrive(&mut self, block: BlockId) {
        self.end_block(Exit::Jump(block), block);
    }

    /// Jumps to `target` if the test holds, and otherwise goes on.
    pub(crate) fn jump_if(&mut self, comparison: Comparison, left: Operand, right: Operand, target: BlockId) {
        let next = self.new_block();
        self.end_block(
            Exit::Branch { test: Test { comparison, left, right }, then: target, otherwise: next },
            next,
        );
    }

    /// Runs `build` with instructions attributed to `expr`.
    pub(crate) fn at<T>(&mut self, expr: ExprId, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, self.program.exprs[expr].span);
        let result = build(self);
        self.span = outer;
        result
    }

    /// Runs `build`, and then ends the lifetimes that it began.
    pub(crate) fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope;
        let result = build(self);
        self.scope = outer;
        result
    }

    pub(crate) fn bring_into_scope(&mut self, local: Local) {
        self.scope = Some(self.module.out.program.add_scope(local, self.scope));
    }

    /// A slot for an intermediate value, not yet in scope.
    pub(crate) fn new_slot(&mut self, ty: TypeId) -> SlotId {
        let slot = self.module.slot_for(ty, Mode::Value, Some(self.id));
        let slot = self.module.out.program.slots.push(slot);
        self.module.out.temporaries[slot] = Some(ty);
        slot
    }

    /// A temporary for the link strategy, which is left in scope.
    pub(crate) fn room_for(&mut self, purpose: Purpose, bytes: u64) -> Address {
        let slot = self.module.slot_with_purpose(Slot::plain(bytes, None, Some(self.id)), purpose);
        self.bring_into_scope(Local::Slot(slot));
        Base::Slot(slot).into()
    }

    pub(crate) fn new_reg(&mut self, ty: Type) -> Reg {
        self.function.registers.push(ty.widened())
    }

    /// Emits the instruction that `op` makes for a new register.
    pub(crate) fn define(&mut self, ty: Type, op: impl FnOnce(Reg) -> Op) -> Reg {
        let to = self.new_reg(ty);
        self.emit(op(to));
        to
    }

    pub(crate) fn type_of(&self, operand: Operand) -> Type {
        self.function.type_of(operand)
    }

    pub(crate) fn copy_of(&mut self, from: Operand) -> Reg {
        self.define(self.type_of(from), |to| Op::Move { to, from })
    }

    pub(crate) fn in_reg(&mut self, operand: Operand) -> Reg {
        match operand {
            Operand::Reg(reg) => reg,
            Operand::Constant(..) => self.copy_of(operand),
        }
    }

    /// `to := from`. If `from` is newer than `since` and was computed last, nothing else can know of it, and
    /// it is computed straight into `to`.
    pub(crate) fn move_fresh(&mut self, to: Reg, from: Operand, since: Reg) {
        let probes = self.body.iter().rev().take_while(|last| matches!(last.op, Op::Probe(_))).count();
        let probed = self.body.len() - probes;
        let (earlier, probes) = self.body.split_at_mut(probed);
        if let (Operand::Reg(fresh), Some(last)) = (from, earlier.last_mut())
            && fresh >= since
            && let Op::Binary { to: result, .. } | Op::Unary { to: result, .. } | Op::Load { to: result, .. } =
                &mut last.op
            && *result == fresh
        {
            *result = to;
            for probe in probes {
                if let Op::Probe(Probe::Demand { value, .. } | Probe::Widen(value)) = &mut probe.op
                    && *value == fresh
                {
                    *value = to;
                }
            }
        } else {
            self.emit(Op::Move { to, from });
        }
    }

    pub(crate) fn unary(&mut self, op: UnaryOp, ty: Type, from: Operand) -> Operand {
        match from {
            Operand::Constant(source, bits) => Operand::Constant(ty, op.apply(ty, source, bits)),
            Operand::Reg(_) => Operand::Reg(self.define(ty, |to| Op::Unary { op, to, from })),
        }
    }

    pub(crate) fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        let ty = self.type_of(left);
        if let (Operand::Constant(_, left), Operand::Constant(_, right)) = (left, right)
            && let Some(bits) = op.apply(ty, left, right)
        {
            return Operand::Constant(ty, bits);
        }
        Operand::Reg(self.define(ty, |to| Op::Binary { op, to, left, right }))
    }

    pub(crate) fn load(&mut self, ty: Type, address: Address) -> Reg {
        self.define(ty, |to| Op::Load { to, ty, address })
    }
}

pub(crate) fn integer(ty: Type, value: i64) -> Operand {
    Operand::Constant(ty.widened(), ty.extend(value as u64))
}
