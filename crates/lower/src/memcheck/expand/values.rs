//! Carries shadows along with values.

use uplevel_lir::{
    Address, Argument, Base, BinaryOp, Call, Callee, Local, Op, Operand, Passed, Pieces, Probe, Reg, Slot,
    Spread, Type, UNSET, UnaryOp,
};

use super::{Expander, shadow_type, word};
use crate::memcheck::suspects::Holder;

const LONGEST_IN_PIECES: u64 = 64;
/// The channel of the result. Those of the arguments follow it.
const RESULT: usize = 0;

fn constant(ty: Type, bits: u64) -> Operand {
    Operand::Constant(ty.widened(), ty.extend(bits))
}

fn size(passed: Passed) -> u64 {
    match passed {
        Passed::Scalar(ty) => ty.bytes(),
        Passed::Bytes(bytes) => bytes,
    }
}

impl Expander<'_> {
    pub(super) fn op(&mut self, op: Op, next: Option<&Op>) {
        match op {
            Op::Probe(probe) => return self.probe(probe),
            Op::Call(call) => return self.call_function(call),
            Op::Primitive { primitive, arguments, result } if let Some(call) = self.library_call.take() => {
                return self.call_library(call, primitive, arguments, result);
            }
            // The program's own access comes first, so that a wild address is the one to fault.
            Op::Load { to, ty, address } if self.is_suspect(self.holders.at(&address)) => {
                let from = self.load(ty, address);
                self.set_shadow(to, |this, _| this.load(shadow_type(ty), address.shadow()));
                return self.emit(Op::Move { to, from });
            }
            Op::Reserve { bytes: from, .. } => {
                self.noted = Some(Operand::Reg(self.define(Type::I64, |to| Op::Move { to, from })));
            }
            _ => {}
        }
        self.emit(op.clone());
        match op {
            Op::Move { to, from } => self.set_shadow(to, |this, _| this.shadow(from)),
            Op::AddressOf { to, address: Address { base: Base::Pointer(from), .. } } => {
                self.set_shadow(to, |this, _| this.shadow(Operand::Reg(from)));
            }
            Op::Unary { to, from, .. } => {
                self.spread(to, &[from], Spread::of_unary(self.registers[to], self.type_of(from)));
            }
            Op::Binary { op, to, left, right } => self.spread(to, &[left, right], Spread::of_binary(op)),
            Op::Compare { to, test } => self.spread(to, &[test.left, test.right], Spread::Folded),
            Op::Store { ty, address, from } if self.is_suspect(self.holders.at(&address)) => {
                let from = self.shadow(from);
                self.emit(Op::Store { ty: shadow_type(ty), address: address.shadow(), from });
            }
            Op::Copy { to, from, bytes } if self.is_suspect(self.holders.at(&to)) => {
                self.copy_shadow(to.shadow(), from, bytes);
            }
            Op::Begin { local, cleared, is_set } => match next {
                Some(&Op::Probe(Probe::Unset { local: same, .. })) if same == local => {}
                _ if !is_set => self.fill_local(local, UNSET),
                _ if cleared => self.fill_local(local, 0),
                _ => {}
            },
            op => op.defined().into_iter().for_each(|to| self.set_shadow(to, |_, ty| constant(ty, 0))),
        }
    }

    fn spread(&mut self, to: Reg, operands: &[Operand], spread: Spread) {
        self.set_shadow(to, |this, ty| {
            let shadows: Vec<Operand> = operands.iter().map(|&operand| this.shadow(operand)).collect();
            let merged = shadows.into_iter().reduce(|left, right| this.binary(BinaryOp::Or, left, right));
            let mut merged = merged.expect("an operation has an operand");
            merged = match (spread, this.type_of(merged)) {
                (Spread::Untagged, ty) => this.binary(BinaryOp::And, merged, constant(ty, UNSET)),
                (Spread::Folded, Type::I64) => {
                    let upper = this.binary(BinaryOp::ShiftRightUnsigned, merged, word(32));
                    this.binary(BinaryOp::Or, merged, upper)
                }
                _ => merged,
            };
            this.convert(UnaryOp::ConvertUnsigned, ty, merged)
        });
    }

    pub(super) fn fill_local(&mut self, local: Local, shadow: u64) {
        match local {
            Local::Reg(reg) => self.set_shadow(reg, |_, ty| constant(ty, shadow)),
            Local::Slot(slot) if self.is_suspect(Some(Holder::Slot(slot))) => {
                self.fill(Address::from(Base::Slot(slot)).shadow(), self.program.slots[slot].bytes, shadow);
            }
            Local::Slot(_) => {}
        }
    }

    /// The pieces in which to move the shadow of an aggregate: the fields of whichever of these is a slot. So those
    /// can still be kept in registers, and no load has to wait for several stores.
    fn pieces(&self, ends: &[Address], bytes: u64) -> Vec<(i64, Type)> {
        let mut pieces = Pieces::default();
        for end in ends.iter().filter_map(|end| end.shadowed()) {
            if let Address { base: Base::Slot(slot), index: None, offset } = end {
                pieces.add_from(self.program.fields_of(slot), offset, bytes);
            }
        }
        pieces.filled_to(bytes).into_iter().map(|(offset, ty)| (offset, shadow_type(ty))).collect()
    }

    /// Between shadows and channels.
    fn copy(&mut self, to: Address, from: Address, bytes: u64) {
        if bytes > LONGEST_IN_PIECES {
            return self.emit(Op::Copy { to, from, bytes });
        }
        let pieces = self.pieces(&[to, from], bytes);
        let loaded: Vec<Operand> =
            pieces.iter().map(|&(offset, ty)| self.load(ty, from.plus(offset))).collect();
        for ((offset, ty), from) in pieces.into_iter().zip(loaded) {
            self.emit(Op::Store { ty, address: to.plus(offset), from });
        }
    }

    fn fill(&mut self, to: Address, bytes: u64, shadow: u64) {
        if bytes > LONGEST_IN_PIECES {
            let start = self.pointer_to(to.shadowed().unwrap_or(to));
            return match to.shadowed() {
                Some(_) => self.call("check.fill", vec![start, word(bytes), word(shadow)], None),
                None => self.call("memory.clear", vec![start, word(bytes)], None),
            };
        }
        for (offset, ty) in self.pieces(&[to], bytes) {
            self.emit(Op::Store { ty, address: to.plus(offset), from: constant(ty, shadow) });
        }
    }

    /// Puts the shadow of what lies at `from` into a shadow or a channel.
    fn copy_shadow(&mut self, to: Address, from: Address, bytes: u64) {
        match self.is_suspect(self.holders.at(&from)) {
            true => self.copy(to, from.shadow(), bytes),
            false => self.fill(to, bytes, 0),
        }
    }

    fn channel(&mut self, number: usize, passed: Passed) -> Address {
        let (channels, slots) = (&mut self.shared.channels, &mut self.program.slots);
        channels.resize_with(channels.len().max(number + 1), || slots.push(Slot::plain(0, None, None)));
        let slot = &mut slots[channels[number]];
        slot.bytes = slot.bytes.max(size(passed));
        Base::Slot(channels[number]).into()
    }

    fn send(&mut self, number: usize, argument: Argument, passed: Passed) {
        let address = self.channel(number, passed);
        match argument {
            Argument::Scalar(value) => {
                let from = self.shadow(value);
                self.emit(Op::Store { ty: self.type_of(from), address, from });
            }
            Argument::Bytes(from) => self.copy_shadow(address, from, size(passed)),
        }
    }

    fn receive(&mut self, number: usize, local: Local, passed: Passed) {
        let from = self.channel(number, passed);
        match (local, passed) {
            (Local::Reg(reg), _) => self.set_shadow(reg, |this, ty| this.load(ty, from)),
            (Local::Slot(slot), _) if !self.is_suspect(Some(Holder::Slot(slot))) => {}
            (Local::Slot(slot), Passed::Bytes(bytes)) => {
                self.copy(Address::from(Base::Slot(slot)).shadow(), from, bytes);
            }
            (Local::Slot(slot), Passed::Scalar(ty)) => {
                let from = self.load(shadow_type(ty), from);
                let ty = shadow_type(self.program.slots[slot].scalar.unwrap_or(ty));
                self.emit(Op::Store { ty, address: Address::from(Base::Slot(slot)).shadow(), from });
            }
        }
    }

    pub(super) fn receive_arguments(&mut self) {
        let function = &self.program.functions[self.id];
        let (environment, parameters) = (function.environment, function.parameters.clone());
        for (at, (local, passed)) in
            parameters.into_iter().zip(function.signature.parameters.clone()).enumerate()
        {
            self.receive(RESULT + 1 + at, local, passed);
        }
        environment.into_iter().for_each(|local| self.fill_local(local, 0));
    }

    pub(super) fn give_result(&mut self, result: Option<Argument>) {
        let passed = self.program.functions[self.id].signature.result;
        match (passed.filter(|_| self.is_suspect(Some(Holder::Result(self.id)))), result) {
            (Some(passed), Some(result)) => self.send(RESULT, result, passed),
            (Some(passed @ Passed::Scalar(ty)), None) => {
                let (ty, address) = (shadow_type(ty), self.channel(RESULT, passed));
                self.emit(Op::Store { ty, address, from: constant(ty, UNSET) });
            }
            // As on the model machine, an aggregate that was never returned counts as set.
            (Some(passed), None) => {
                let address = self.channel(RESULT, passed);
                self.fill(address, size(passed), 0);
            }
            (None, _) => {}
        }
    }

    fn call_function(&mut self, call: Box<Call>) {
        let (callee, signature) = match call.callee {
            Callee::Function(id) => (Some(id), self.program.functions[id].signature.clone()),
            Callee::Code(_, ref signature) => (None, signature.clone()),
        };
        for (at, (&argument, &passed)) in call.arguments.iter().zip(&signature.parameters).enumerate() {
            let parameter = |id| Holder::of_local(id, self.program.functions[id].parameters[at]);
            if self.is_suspect(Some(callee.map_or(Holder::Unknown, parameter))) {
                self.send(RESULT + 1 + at, argument, passed);
            }
        }
        let result = call.result.zip(signature.result);
        self.emit(Op::Call(call));
        match result {
            Some((local, passed))
                if self.is_suspect(Some(callee.map_or(Holder::Unknown, Holder::Result))) =>
            {
                self.receive(RESULT, local, passed);
            }
            Some((local, _)) => self.fill_local(local, 0),
            None => {}
        }
    }
}
