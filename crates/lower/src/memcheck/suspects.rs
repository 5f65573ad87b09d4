//! Which registers, slots and results can ever have a shadow other than zero. The rest need none.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use uplevel_lir::{
    Address, Argument, Base, Callee, Exit, Function, FunctionId, Local, Op, Operand, Probe, Program, Reg,
    SlotId, Type, Use,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Holder {
    Reg(FunctionId, Reg),
    Slot(SlotId),
    Result(FunctionId),
    /// Whatever a pointer or a routine value leads to. It is always suspect.
    Unknown,
}

impl Holder {
    pub(super) fn of_local(function: FunctionId, local: Local) -> Holder {
        match local {
            Local::Reg(reg) => Holder::Reg(function, reg),
            Local::Slot(slot) => Holder::Slot(slot),
        }
    }
}

/// Tells what holds the shadows of one function's operands. `None` is something that is always set and untagged.
pub(super) struct Holders {
    function: FunctionId,
    /// What each register points into, where that is plain.
    targets: SecondaryMap<Reg, Option<Option<Holder>>>,
}

impl Holders {
    pub(super) fn new(id: FunctionId, function: &Function) -> Holders {
        let mut holders = Holders { function: id, targets: SecondaryMap::new() };
        for (reg, _) in function.registers.iter().filter(|&(_, &ty)| ty == Type::Ref) {
            holders.targets[reg] = Some(None);
        }
        for op in function.ops() {
            if let Op::AddressOf { to, address } = op {
                holders.targets[*to] = Some(holders.at(address));
            }
        }
        holders
    }

    pub(super) fn at(&self, address: &Address) -> Option<Holder> {
        match address.base {
            Base::Slot(slot) | Base::Outer(_, slot) => Some(Holder::Slot(slot)),
            Base::Constant(_) => None,
            Base::Pointer(reg) => self.targets[reg].unwrap_or(Some(Holder::Unknown)),
        }
    }

    pub(super) fn of(&self, argument: Argument) -> Option<Holder> {
        match argument {
            Argument::Scalar(Operand::Reg(reg)) => Some(Holder::Reg(self.function, reg)),
            Argument::Scalar(Operand::Constant(..)) => None,
            Argument::Bytes(address) => self.at(&address),
        }
    }
}

#[derive(Default)]
struct Flows(FxHashMap<Holder, Vec<Holder>>);

impl Flows {
    fn add(&mut self, from: Option<Holder>, to: Option<Holder>) {
        if let (Some(from), Some(to)) = (from, to) {
            self.0.entry(from).or_default().push(to);
        }
    }

    fn suspect(&mut self, holder: Holder) {
        self.add(Some(Holder::Unknown), Some(holder));
    }

    /// A slot whose address is used for anything but reaching into it can be written from anywhere.
    fn expose(&mut self, holders: &Holders, used: Use) {
        if !matches!(used, Use::Address(_)) {
            used.registers(|&reg| self.add(Some(Holder::Unknown), holders.targets[reg].flatten()));
        }
    }

    fn op(&mut self, program: &Program, holders: &Holders, op: &Op) {
        let id = holders.function;
        let reg = |reg: Reg| Some(Holder::Reg(id, reg));
        op.uses(|used| self.expose(holders, used));
        match *op {
            Op::Move { to, .. } | Op::Unary { to, .. } | Op::Binary { to, .. } | Op::Compare { to, .. } => {
                op.for_each_use(|from| self.add(reg(from), reg(to)));
            }
            Op::AddressOf { to, address: Address { base: Base::Pointer(from), .. } } => {
                self.add(reg(from), reg(to))
            }
            Op::Load { to, ref address, .. } => self.add(holders.at(address), reg(to)),
            Op::Store { ref address, from, .. } => {
                self.add(holders.of(Argument::Scalar(from)), holders.at(address))
            }
            Op::Copy { ref to, ref from, .. } => self.add(holders.at(from), holders.at(to)),
            Op::Begin { local, is_set: false, .. } | Op::Probe(Probe::Unset { local, .. }) => {
                self.suspect(Holder::of_local(id, local))
            }
            Op::Probe(Probe::Take { pointer, .. }) => self.suspect(Holder::Reg(id, pointer)),
            Op::Primitive { result: Some(to), .. } if program.functions[id].registers[to] == Type::Ptr => {
                self.suspect(Holder::Reg(id, to));
            }
            Op::CodeOf { function, .. } => {
                let parameters = program.functions[function].parameters.iter();
                parameters.for_each(|&parameter| self.suspect(Holder::of_local(function, parameter)));
                self.suspect(Holder::Result(function));
            }
            Op::Call(ref call) => {
                let result = call.result.map(|result| Holder::of_local(id, result));
                let Callee::Function(callee) = call.callee else {
                    return self.add(Some(Holder::Unknown), result);
                };
                self.add(Some(Holder::Result(callee)), result);
                for (&argument, &parameter) in
                    call.arguments.iter().zip(&program.functions[callee].parameters)
                {
                    self.add(holders.of(argument), Some(Holder::of_local(callee, parameter)));
                }
            }
            _ => {}
        }
    }
}

pub(super) fn find(program: &Program) -> FxHashSet<Holder> {
    let mut flows = Flows::default();
    for (id, function) in &program.functions {
        let holders = Holders::new(id, function);
        function.ops().for_each(|op| flows.op(program, &holders, op));
        for exit in function.blocks.values().map(|block| &block.exit.op) {
            exit.uses(|used| flows.expose(&holders, used));
            if let Exit::Return(result) = *exit {
                let from = result.map_or(Some(Holder::Unknown), |result| holders.of(result));
                flows.add(from, Some(Holder::Result(id)));
            }
        }
    }
    let (mut suspects, mut pending) = (FxHashSet::default(), vec![Holder::Unknown]);
    while let Some(holder) = pending.pop() {
        if suspects.insert(holder) {
            pending.extend(flows.0.get(&holder).into_iter().flatten());
        }
    }
    suspects
}

/// Drops the demands for values that are always set. Most are, and each would hold up the model machine.
pub(crate) fn drop_idle_demands(program: &mut Program) {
    let suspects = find(program);
    for (id, function) in &mut program.functions {
        let is_idle = |op: &Op| matches!(*op, Op::Probe(Probe::Demand { value, .. }) if !suspects.contains(&Holder::Reg(id, value)));
        function
            .blocks
            .values_mut()
            .for_each(|block| block.body.retain(|instruction| !is_idle(&instruction.op)));
    }
}
