//! The code for each probe. It only settles that all is well; the checker does the rest, and says what is wrong.

use uplevel_lir::{
    Access, Address, Base, BinaryOp, Bounds, Check, Comparison, Exit, Home, Index, Op, Operand, Primitive,
    Probe, Reg, Tag, Test, ThingId, ThingKind, Type, UNSET, UnaryOp, Violation, ledger, unset_shadow,
};
use uplevel_runtime::LibraryCall;

use super::{Expander, word};

fn number(thing: ThingId) -> Operand {
    word(thing.as_u32().into())
}

impl Expander<'_> {
    pub(super) fn probe(&mut self, probe: Probe) {
        match probe {
            Probe::Demand { value, need } => {
                let Some(shadow) = self.shadow_reg(value) else { return };
                let (ty, shadow) = (self.registers[shadow], Operand::Reg(shadow));
                let left = self.binary(BinaryOp::And, shadow, Operand::Constant(ty, ty.extend(UNSET)));
                let test = Test { comparison: Comparison::Equal, left, right: Operand::Constant(ty, 0) };
                let shadow = self.convert(UnaryOp::ConvertUnsigned, Type::I64, shadow);
                self.require(test, "check.unset", vec![shadow, word(need as u64)]);
            }
            Probe::Assume(value) => self.set_shadow(value, |_, ty| Operand::Constant(ty, 0)),
            Probe::Unset { local, thing } => self.fill_local(local, unset_shadow(thing)),
            Probe::Index { index: value, low, high } => {
                let [low, high] =
                    [low, high].map(|bound| Operand::Constant(self.type_of(value), bound as u64));
                self.emit(Op::Check(Check {
                    value,
                    bounds: Bounds::Between(low, high),
                    violation: Violation::Index,
                }));
            }
            Probe::Access { address, access } => self.access(address, access),
            Probe::Take { pointer, thing } => self.take(pointer, thing),
            Probe::Death(thing) => self.death(thing),
            Probe::Locate(start) => self.noted = Some(self.pointer_to(start)),
            Probe::Narrow { pointer, member } => {
                let Some(tag) = self.shadow_reg(pointer) else { return };
                let start = self.noted.expect("a member is located first");
                self.call("check.narrow", vec![Operand::Reg(tag), start, number(member)], Some(tag));
            }
            Probe::Widen(pointer) if self.shared.has_members => self.set_shadow(pointer, |this, _| {
                let tag = this.shadow(Operand::Reg(pointer));
                this.binary(BinaryOp::And, tag, word(!Tag::MEMBER_BITS | UNSET))
            }),
            Probe::Widen(_) => {}
            Probe::Library(call) => self.library_call = Some(call),
        }
    }

    fn require(&mut self, test: Test, otherwise: &str, arguments: Vec<Operand>) {
        self.emit(Op::Require {
            test,
            otherwise: Box::new((uplevel_runtime::primitive(otherwise), arguments)),
        });
    }

    /// The two words of an entry of the ledger.
    fn entry(&mut self, table: i64, position: Operand, stride: u64) -> [Operand; 2] {
        let Operand::Reg(reg) = position else { unreachable!("it was computed from a tag") };
        let address = Address { index: Some(Index { reg, stride }), ..self.ledger(table) };
        [self.load(Type::I64, address), self.load(Type::I64, address.plus(8))]
    }

    /// The lesser or the greater of two.
    fn choose(&mut self, comparison: Comparison, then: Operand, otherwise: Operand) -> Operand {
        let test = Test { comparison, left: then, right: otherwise };
        Operand::Reg(self.define(Type::I64, |to| Op::Select { to, test, then, otherwise }))
    }

    /// What depends only on the pointer comes first, to be shared and hoisted. A tag of another generation puts
    /// the object's start far away, and one that is not set leads to an empty record.
    fn access(&mut self, address: Address, access: Access) {
        use BinaryOp::{Add, And, ShiftRightUnsigned, Subtract};
        let Base::Pointer(pointer) = address.base else { unreachable!("only pointers are probed") };
        let Some(tag) = self.shadow_reg(pointer).map(Operand::Reg) else { return };
        let [record, low_byte, generation] = [u32::MAX.into(), u8::MAX.into(), Tag::GENERATION_BITS]
            .map(|mask| self.binary(And, tag, word(mask)));
        let position = self.binary(Add, record, low_byte);
        let [start, mut size] = self.entry(ledger::RECORDS, position, 8);
        let mut start = self.binary(Subtract, start, generation);
        if self.shared.has_members && access.record_bytes == 0 {
            let member = self.binary(And, tag, word(Tag::MEMBER_BITS));
            let position = self.binary(ShiftRightUnsigned, member, word(u64::from(Tag::MEMBER_SHIFT) - 1));
            let [offset, length] = self.entry(ledger::MEMBERS, position, 8);
            start = self.binary(Add, start, offset);
            let rest = self.binary(Subtract, size, offset);
            size = self.choose(Comparison::Less, rest, length);
        }
        let last = self.binary(Subtract, size, word(access.bytes - 1));
        let limit = self.choose(Comparison::Greater, last, word(0));

        let at = self.pointer_to(address);
        let number = self.convert(UnaryOp::Convert, Type::I64, at);
        let test =
            Test { comparison: Comparison::Below, left: self.binary(Subtract, number, start), right: limit };
        self.require(test, "check.access", vec![at, tag, word(access.to_word())]);
    }

    fn kind(&self, thing: ThingId) -> ThingKind {
        self.program.things.as_ref().expect("probes name things")[thing].kind
    }

    /// A register that is read before it is set is zero, so a tag needs no first value.
    fn tag_of(&mut self, thing: ThingId) -> Reg {
        *self.tags.entry(thing).or_insert_with(|| self.registers.push(Type::I64))
    }

    /// Has `build` add the code for the case that a tag compares so with zero.
    fn only_if(&mut self, tag: Reg, comparison: Comparison, build: impl FnOnce(&mut Self)) {
        let (then, otherwise) = (self.new_block(), self.new_block());
        let test = Test { comparison, left: Operand::Reg(tag), right: word(0) };
        self.end_block(Exit::Branch { test, then, otherwise });
        self.current = then;
        build(self);
        self.end_block(Exit::Jump(otherwise));
        self.current = otherwise;
    }

    fn take(&mut self, pointer: Reg, thing: ThingId) {
        match self.kind(thing) {
            ThingKind::Local { home: Home::Slot(slot), .. } => {
                let tag = self.tag_of(thing);
                self.only_if(tag, Comparison::Equal, |this| {
                    let start = this.pointer_to(Base::Slot(slot).into());
                    this.call("check.take", vec![number(thing), start], Some(tag));
                });
                self.set_shadow(pointer, |_, _| Operand::Reg(tag));
            }
            ThingKind::Local { .. } => {
                let (bytes, tag) = (self.noted.expect("room was reserved"), self.shadow_reg(pointer));
                self.call("check.reserve", vec![number(thing), Operand::Reg(pointer), bytes], tag);
            }
            _ => self.set_shadow(pointer, |_, _| word(Tag::of_lasting(thing).0)),
        }
    }

    fn death(&mut self, thing: ThingId) {
        let ThingKind::Local { home: Home::Slot(_), .. } = self.kind(thing) else {
            return self.call("check.death", vec![number(thing)], None);
        };
        let tag = self.tag_of(thing);
        self.only_if(tag, Comparison::NotEqual, |this| this.call("check.death", vec![number(thing)], None));
        self.emit(Op::Move { to: tag, from: word(0) });
    }

    pub(super) fn call_library(
        &mut self,
        thing: ThingId,
        primitive: Primitive,
        arguments: Vec<Operand>,
        result: Option<Reg>,
    ) {
        let types = arguments.iter().map(|&argument| self.type_of(argument));
        let call = LibraryCall::new(primitive, thing, types, result.map(|result| self.registers[result]));
        self.emit(Op::Store {
            ty: Type::I64,
            address: self.ledger(ledger::CALL),
            from: word(call.to_word()),
        });
        for (&argument, at) in arguments.iter().zip(1..) {
            if self.type_of(argument) == Type::Ptr {
                let from = self.shadow(argument);
                self.emit(Op::Store { ty: Type::I64, address: self.ledger(ledger::CALL + 8 * at), from });
            }
        }
        let primitive = Primitive { stops: primitive.stops, ..uplevel_runtime::primitive("check.call") };
        self.emit(Op::Primitive { primitive, arguments, result });
        let Some(result) = result else { return };
        self.set_shadow(result, |this, ty| match this.registers[result] {
            Type::Ptr => this.load(ty, this.ledger(ledger::CALL)),
            _ => Operand::Constant(ty, 0),
        });
    }
}
