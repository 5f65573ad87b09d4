//! Which references a collection can meet in temporaries. Only those need a place in a stack map, which costs a
//! store where they are made and a load at every use.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use uplevel_lir::{Callee, Function, FunctionId, Liveness, Op, Program, Reg, Type};

pub(crate) struct Collecting(SecondaryMap<FunctionId, bool>);

impl Collecting {
    /// Finds the functions during which a collection can happen.
    pub(crate) fn new(program: &Program) -> Collecting {
        let mut collecting = Collecting(SecondaryMap::new());
        let mut callers: SecondaryMap<FunctionId, Vec<FunctionId>> = SecondaryMap::new();
        for (id, function) in &program.functions {
            for op in function.ops() {
                if let Op::Call(call) = op
                    && let Callee::Function(callee) = call.callee
                {
                    callers[callee].push(id);
                }
            }
        }
        let mut pending: Vec<FunctionId> = program
            .functions
            .keys()
            .filter(|&id| program.functions[id].ops().any(|op| collecting.during(op)))
            .collect();
        while let Some(function) = pending.pop() {
            if !std::mem::replace(&mut collecting.0[function], true) {
                pending.extend(&callers[function]);
            }
        }
        collecting
    }

    fn during(&self, op: &Op) -> bool {
        match op {
            Op::New { .. } => true,
            Op::Primitive { primitive, .. } => primitive.collects,
            Op::Call(call) => match call.callee {
                Callee::Function(callee) => self.0[callee],
                Callee::Code(..) => true,
            },
            _ => false,
        }
    }

    /// The references of a function that are live while a collection can happen.
    pub(crate) fn roots(&self, function: &Function) -> FxHashSet<Reg> {
        let mut roots = FxHashSet::default();
        if !function.registers.values().any(|&ty| ty == Type::Ref) {
            return roots;
        }
        let is_reference = |reg: Reg| function.registers[reg] == Type::Ref;
        let liveness = Liveness::of(function, is_reference);
        for (id, block) in &function.blocks {
            // Those that are live and not yet known as roots.
            let mut live: FxHashSet<Reg> = liveness.at_exit(id).iter().copied().collect();
            block.exit.op.for_each_use(|reg| live.extend(is_reference(reg).then_some(reg)));
            for op in block.body.iter().rev().map(|instruction| &instruction.op) {
                op.defined().inspect(|reg| _ = live.remove(reg));
                if self.during(op) {
                    roots.extend(live.drain());
                }
                op.for_each_use(|reg| live.extend(is_reference(reg).then_some(reg)));
            }
        }
        roots
    }
}
