//! The calling sequence.
//!
//! The caller saves its live caller-saved registers, writes the arguments and the static link at the top of
//! the stack, and jumps. The callee stores the dynamic link, sets the frame pointer, and saves the return
//! address and the callee-saved registers that it uses. On return it leaves the top of the stack as it found
//! it. An aggregate result is left where it is, and the caller copies it at once from the address returned.

use uplevel_hir::RoutineId;
use uplevel_lir::{Argument, Base, Call, Callee, FunctionId, Local, Operand, Passed, SiteId, Type};
use uplevel_snapshot::Event;
use uplevel_storage::{Arrival, Part, WORD};

use super::emit::Emitter;
use super::frame::{Handover, callee_signature, in_frame};
use crate::code::{Location, Remark, WayBack};
use crate::instruction::{Cell, Instruction};
use crate::registers::Register;

fn on_top(offset: i64) -> Cell {
    Cell { base: Register::TOP, offset: offset as i32 }
}

impl Emitter<'_, '_> {
    fn store_word(&mut self, from: Register, cell: Cell, role: &'static str) {
        self.push_remarked(Instruction::Store { ty: Type::I64, from, cell }, Some(Remark::Role(role)));
    }

    fn load_word(&mut self, to: Register, cell: Cell, role: &'static str) {
        self.push_remarked(Instruction::Load { ty: Type::I64, to, cell }, Some(Remark::Role(role)));
    }

    /// The routine that this function is, if the user wrote it.
    fn own_routine(&self) -> Option<RoutineId> {
        (!self.function.is_library).then(|| self.code.compiled.lowered.routines[self.id])
    }

    /// Sets the frame pointer from the top of the stack, which is at this height above it.
    fn frame_from_top(&mut self, height: i64) {
        self.push(Instruction::Address { to: Register::FRAME, cell: on_top(self.growth().along(-height)) });
    }

    pub(super) fn prologue(&mut self, first_site: SiteId) {
        self.new_point(first_site, 0);
        let layout = self.frame().layout.clone();
        let top_offset = self.growth().along(layout.handed_over());
        if let Some(link) = layout.offset_of(Part::DynamicLink) {
            self.store_word(Register::FRAME, on_top(link - top_offset), "dynamic link");
        }
        self.frame_from_top(layout.handed_over());
        self.top = Some(layout.handed_over());
        self.move_top(self.top_at(first_site));
        if let Some(offset) = layout.offset_of(Part::ReturnAddress) {
            self.store_word(Register::RETURN_ADDRESS, in_frame(offset), "return address");
        }
        for (register, cell) in self.frame().saved.clone() {
            self.store_word(register, cell, "save");
        }
        let own = Handover::new(self.code.compiled.organisation(), &self.function.signature);
        for (&parameter, arrival) in self.function.parameters.iter().zip(own.arguments.arrivals) {
            if let Arrival::Register(number) = arrival {
                self.put(parameter, Register::argument(number));
            }
        }
        if let Some(routine) = self.own_routine() {
            self.mark(Event::Entered(routine));
        }
    }

    pub(super) fn epilogue(&mut self, result: Option<Argument>) {
        let result_cell = self.frame().layout.offset_of(Part::Result).map(in_frame);
        match (result, self.function.signature.result) {
            (Some(Argument::Scalar(operand)), _) => {
                self.read_into(operand, Register::RESULT);
                let is_there = |reg| {
                    Some(self.location(Local::Reg(reg))) == result_cell.map(Location::Memory)
                        && self.stored_type(reg) == self.function.registers[reg]
                };
                if let Some(cell) =
                    result_cell.filter(|_| !matches!(operand, Operand::Reg(reg) if is_there(reg)))
                {
                    self.store_word(Register::RESULT, cell, "result");
                }
            }
            (Some(Argument::Bytes(address)), passed) => {
                let cell = self.cell(address, 0);
                self.push(Instruction::Address { to: Register::RESULT, cell });
                if let (Some(home), Some(Passed::Bytes(bytes))) =
                    (result_cell.filter(|&home| home != cell), passed)
                {
                    let to = self.address_of(home, Register::scratch(0));
                    self.push(Instruction::Copy { to, from: Register::RESULT, bytes: bytes as u32 });
                    self.push(Instruction::Move { to: Register::RESULT, from: to });
                }
            }
            // The caller will copy from there, so it must be an address that can be read.
            (None, Some(Passed::Bytes(_))) => {
                let from = self.constant(Type::Ptr, self.code.map.statics, Register::RESULT);
                self.push(Instruction::Move { to: Register::RESULT, from });
            }
            (None, Some(Passed::Scalar(_))) => {
                self.push(Instruction::UnsetRegister { register: Register::RESULT })
            }
            (None, None) => {}
        }
        if let Some(routine) = self.own_routine() {
            self.mark(Event::Returning(routine));
        }
        if self.id == FunctionId::MAIN {
            return self.push(Instruction::Halt);
        }
        for (register, cell) in self.frame().saved.clone() {
            self.load_word(register, cell, "restore");
        }
        let layout = self.frame().layout.clone();
        if let Some(offset) = layout.offset_of(Part::ReturnAddress) {
            self.load_word(Register::RETURN_ADDRESS, in_frame(offset), "return address");
        }
        self.move_top(layout.handed_over());
        if let Some(offset) = layout.offset_of(Part::DynamicLink) {
            self.load_word(Register::FRAME, in_frame(offset), "dynamic link");
        }
        self.push(Instruction::Return);
    }

    pub(super) fn call(&mut self, call: &Call, site: SiteId) {
        let compiled = self.code.compiled;
        let organisation = compiled.organisation();
        let signature = callee_signature(compiled.ir(), &call.callee);
        let handover = Handover::new(organisation, signature);
        let (saves, saves_end) = &self.usage.saves[self.calls_made];
        self.calls_made += 1;
        let way_back = self.make_room_for_call(*saves_end, handover.bytes() as i64);
        let point = &mut self.code.points[self.point];
        (point.saved, point.way_back) = (saves.as_slice().into(), way_back);
        self.hand_over_aggregates(call, &signature.parameters, &handover, way_back);
        for &(reg, cell) in saves {
            let from = self.read(Operand::Reg(reg), Register::scratch(0));
            self.store_word(from, cell, "save");
        }
        self.hand_over_scalars(call, &handover);
        match call.callee {
            Callee::Function(function) => {
                self.function_references.push((self.pc(), function));
                self.push(Instruction::Call { target: 0, reach: 0 });
            }
            Callee::Code(code, _) => {
                let code = self.read(Operand::Reg(code), Register::scratch(0));
                self.push(Instruction::CallIndirect { code });
            }
        }

        if let (Some(Passed::Scalar(ty)), Some(offset)) =
            (signature.result, handover.offset_from_top(organisation, Part::Result))
        {
            let load = Instruction::Load { ty, to: Register::RESULT, cell: on_top(offset) };
            self.push_remarked(load, Some(Remark::Role("result")));
        }
        self.come_back(way_back, handover.bytes() as i64);
        for &(reg, cell) in saves {
            if let Location::Register(to) = self.location(Local::Reg(reg)) {
                self.load_word(to, cell, "restore");
            }
        }
        match (call.result, signature.result) {
            (Some(Local::Slot(slot)), Some(Passed::Bytes(bytes))) => {
                let to = self
                    .address_of(self.code.slots[slot].expect("every slot has a cell"), Register::scratch(0));
                self.push(Instruction::Copy { to, from: Register::RESULT, bytes: bytes as u32 });
            }
            (Some(local), _) => self.put(local, Register::RESULT),
            (None, _) => {}
        }
        self.move_top(self.top_at(site));
        self.new_point(site, self.number + 1);
        self.mark(Event::Resumed);
    }

    fn has_dynamic_link(&self) -> bool {
        self.frame().layout.heights(Part::DynamicLink).is_some()
    }

    /// Raises the top of the stack above the saved values, which end at `saves_end`, and what is handed over.
    fn make_room_for_call(&mut self, saves_end: u64, handed_over: i64) -> WayBack {
        if !self.frame().grows {
            let top = self.height(saves_end) + if self.frame().pushes { handed_over } else { 0 };
            self.move_top(top);
            return WayBack::Below(top);
        }
        let pushed = self.pushed_by_growing_frame(handed_over);
        self.push(Instruction::Address { to: Register::TOP, cell: on_top(self.growth().along(pushed)) });
        let offset = self.growth().offset(-pushed, WORD);
        if !self.has_dynamic_link() {
            self.store_word(Register::FRAME, on_top(offset), "frame pointer");
        }
        WayBack::Pushed(offset)
    }

    fn pushed_by_growing_frame(&self, handed_over: i64) -> i64 {
        handed_over + if self.has_dynamic_link() { 0 } else { WORD as i64 }
    }

    fn come_back(&mut self, way_back: WayBack, handed_over: i64) {
        match way_back {
            _ if self.has_dynamic_link() => {}
            WayBack::Below(top) => self.frame_from_top(top),
            WayBack::Pushed(offset) => self.load_word(Register::FRAME, on_top(offset), "frame pointer"),
        }
        if self.frame().grows {
            let pushed = self.pushed_by_growing_frame(handed_over);
            self.push(Instruction::Address { to: Register::TOP, cell: on_top(self.growth().along(-pushed)) });
        }
    }

    /// Temporaries may lie where the arguments go. Like the bytes of one overlapping copy, those that move
    /// down go from the lowest, and those that move up from the highest; all else follows them.
    fn hand_over_aggregates(
        &mut self,
        call: &Call,
        parameters: &[Passed],
        handover: &Handover,
        way_back: WayBack,
    ) {
        let lowest =
            handover.offset_from_top(self.code.compiled.organisation(), Part::Arguments).unwrap_or(0);
        let mut copies = Vec::new();
        for (at, &argument) in call.arguments.iter().enumerate() {
            let (Argument::Bytes(from), Arrival::Memory(offset), Passed::Bytes(bytes)) =
                (argument, handover.arguments.arrivals[at], parameters[at])
            else {
                continue;
            };
            let to = lowest + offset as i64;
            let distance = match (from.base, way_back) {
                (Base::Slot(slot), WayBack::Below(top))
                    if self.code.compiled.lowered.temporaries[slot].is_some() =>
                {
                    self.code.slots[slot].map(|cell| self.growth().along(top) + to - i64::from(cell.offset))
                }
                _ => None,
            };
            let turn = match distance {
                Some(0) if from == from.base.into() => continue,
                Some(..0) => (0, to),
                Some(_) => (1, -to),
                None => (2, to),
            };
            copies.push((turn, on_top(to), from, bytes));
        }
        copies.sort_by_key(|&(turn, ..)| turn);
        for (_, to, from, bytes) in copies {
            self.copy(to, from, bytes, Some(Remark::Role("argument")));
        }
    }

    fn hand_over_scalars(&mut self, call: &Call, handover: &Handover) {
        let organisation = self.code.compiled.organisation();
        let lowest = handover.offset_from_top(organisation, Part::Arguments).unwrap_or(0);
        for (&argument, &arrival) in call.arguments.iter().zip(&handover.arguments.arrivals) {
            match (argument, arrival) {
                (Argument::Scalar(operand), Arrival::Register(number)) => {
                    self.read_into(operand, Register::argument(number))
                }
                (Argument::Scalar(operand), Arrival::Memory(offset)) => {
                    let from = self.read(operand, Register::scratch(0));
                    self.store_word(from, on_top(lowest + offset as i64), "argument");
                }
                (Argument::Bytes(_), _) => {}
            }
        }
        if let (Some(link), Some(offset)) =
            (call.environment, handover.offset_from_top(organisation, Part::StaticLink))
        {
            let from = self.read(link, Register::scratch(0));
            self.store_word(from, on_top(offset), "static link");
        }
    }
}
