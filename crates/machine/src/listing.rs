//! The code as text, with the source line above the instructions that it became.

use std::fmt::{self, Display, Formatter};

use uplevel_lir::{Operand, Type};
use uplevel_snapshot::Event;
use uplevel_source::printable;

use crate::code::{Code, Remark};
use crate::instruction::{Cell, Instruction, Pc};
use crate::registers::{FIRST_CONSTANT, Register};

impl Display for Code<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let compiled = self.compiled;
        let organisation = compiled.organisation();
        let unit = organisation.memory.unit.name();
        writeln!(f, "; organisation {}: offsets and sizes count {unit}s", organisation.name)?;
        let (mut marks, mut remarks) = (self.marks.iter().peekable(), self.remarks.iter().peekable());
        let mut shown_line = None;
        for pc in 0..self.instructions.len() as Pc {
            let function = self.function_at(pc);
            if self.entries[function] == pc {
                writeln!(f, "\n{}:", compiled.ir().functions[function].name)?;
                shown_line = None;
            }
            while let Some(mark) = marks.next_if(|mark| mark.pc == pc) {
                let Event::Statement(span) = mark.event else { continue };
                let line = compiled.sources.locate(span).line;
                if shown_line.replace(line) != Some(line) {
                    writeln!(
                        f,
                        "       ; {line}: {}",
                        printable(compiled.sources.file_of(span).line_text(line).trim())
                    )?;
                }
            }
            let text = format!("{:5}  {}", self.shown_code(pc), self.instruction_text(pc));
            match remarks.next_if(|&&(at, _)| at == pc) {
                Some((_, Remark::Variable(variable))) => {
                    writeln!(f, "{text:<42} ; {}", compiled.tree.variables[*variable].name)?
                }
                Some((_, Remark::Role(role))) => writeln!(f, "{text:<42} ; {role}")?,
                None => writeln!(f, "{text}")?,
            }
        }
        Ok(())
    }
}

impl Code<'_> {
    pub(crate) fn instruction_text(&self, pc: Pc) -> String {
        let (mnemonic, operands) = self.instruction(self.instructions[pc as usize]);
        format!("{mnemonic:<9} {}", operands.join(", ")).trim_end().to_owned()
    }

    /// Bytes in the organisation's unit, where they make whole units.
    fn amount(&self, bytes: i64) -> String {
        let unit = self.compiled.addressing().unit.bytes() as i64;
        if bytes % unit == 0 { (bytes / unit).to_string() } else { format!("{bytes}b") }
    }

    fn operand(&self, register: Register) -> String {
        let Some(number) = register.0.checked_sub(FIRST_CONSTANT) else {
            return self.register_name(register);
        };
        match self.constants[usize::from(number)] {
            (Type::Ref, uplevel_lir::DEAD_REFERENCE) => "dead".to_owned(),
            (Type::Ptr | Type::Ref, 0) => self.compiled.tree.notation.null.to_owned(),
            (Type::Ptr, address)
                if self
                    .compiled
                    .lowered
                    .display
                    .is_some_and(|slot| self.map.hidden[slot] == Some(address)) =>
            {
                self.compiled.organisation().registers.display.clone()
            }
            (Type::Ptr, address) => match self.map.shown(address) {
                Some(shown) => self.compiled.addressing().show(shown),
                None if (self.map.constants_start()..self.map.zones.start).contains(&address) => {
                    format!("constants+{}", self.amount((address - self.map.constants_start()) as i64))
                }
                None => format!("{address:#x}"),
            },
            (ty, bits) => Operand::Constant(ty, bits).to_string(),
        }
    }

    fn instruction(&self, instruction: Instruction) -> (String, Vec<String>) {
        let r = |register: Register| self.operand(register);
        // The machine's own top is always the stack's edge.
        let bias = |register: Register| {
            if register == Register::TOP { self.compiled.organisation().top_bias() } else { 0 }
        };
        let at = |Cell { base, offset }: Cell| {
            format!("{}[{}]", self.amount(i64::from(offset) - bias(base)), r(base))
        };
        let label = |target: Pc| self.shown_code(target).to_string();
        let routine = |target: Pc| {
            format!("{} ({})", label(target), self.compiled.ir().functions[self.function_at(target)].name)
        };
        // Whole words need no mention, and in a machine of cells nothing is smaller.
        let counts_cells = self.compiled.addressing().unit.least_room() > 1;
        let sized = |name: &str, ty: Type| match ty.bytes() == 8 || counts_cells {
            true => name.to_owned(),
            false => format!("{name}.{ty}"),
        };
        let plain = |name: &str, operands: Vec<String>| (name.to_owned(), operands);
        match instruction {
            Instruction::Nothing => plain("nop", vec![]),
            Instruction::Set { to, value } => plain("move", vec![r(to), (value as i64).to_string()]),
            Instruction::Move { to, from } => plain("move", vec![r(to), r(from)]),
            Instruction::Unary { op, to, from, .. } => (op.to_string(), vec![r(to), r(from)]),
            Instruction::Binary { op, to, left, right, .. } => {
                (op.to_string(), vec![r(to), r(left), r(right)])
            }
            Instruction::Compare { comparison, to, left, right, .. } => {
                (comparison.to_string(), vec![r(to), r(left), r(right)])
            }
            Instruction::Address { to, cell } => plain("address", vec![r(to), at(cell.plus(bias(to)))]),
            Instruction::FindFrame { to, code } => plain("frame", vec![r(to), r(code)]),
            Instruction::Index { to, base, index, stride } => {
                plain("index", vec![r(to), r(base), r(index), self.amount(i64::from(stride))])
            }
            Instruction::Code { to, target } => plain("code", vec![r(to), routine(target)]),
            Instruction::Load { ty, to, cell } => (sized("load", ty), vec![r(to), at(cell)]),
            Instruction::LoadLink { to, cell } => plain("load", vec![r(to), at(cell)]),
            Instruction::Store { ty, from, cell } => (sized("store", ty), vec![r(from), at(cell)]),
            Instruction::Copy { to, from, bytes } => {
                plain("copy", vec![r(to), r(from), self.amount(i64::from(bytes))])
            }
            Instruction::Unset { cell, bytes, is_set: true, .. } if !counts_cells => {
                plain("zero", vec![at(cell), bytes.to_string()])
            }
            Instruction::Unset { cell, bytes, .. } if counts_cells => {
                plain("unset", vec![at(cell), self.amount(bytes.next_multiple_of(8).into())])
            }
            Instruction::Unset { cell, bytes, .. } => plain("unset", vec![at(cell), bytes.to_string()]),
            Instruction::UnsetRegister { register } => plain("unset", vec![r(register)]),
            Instruction::Top { offset } => plain(
                "address",
                vec![r(Register::TOP), at(Cell { base: Register::FRAME, offset }.plus(bias(Register::TOP)))],
            ),
            Instruction::Reserve { to, bytes } => {
                plain("reserve", vec![r(to), format!("{} bytes", r(bytes))])
            }
            Instruction::CheckBetween { violation, value, low, high } => {
                plain("check", vec![r(value), format!("{violation} {}..{}", r(low), r(high))])
            }
            Instruction::CheckBelow { violation, value, limit } => {
                plain("check", vec![r(value), format!("{violation} below {}", r(limit))])
            }
            Instruction::CheckNonZero { value, .. } => plain("check", vec![r(value), "not zero".to_owned()]),
            Instruction::CheckFinite { value, .. } => plain("check", vec![r(value), "finite".to_owned()]),
            Instruction::Jump { target } => plain("jump", vec![label(target)]),
            Instruction::Branch { comparison, unless, ty, left, right, target } => {
                let name = match unless {
                    false => format!("jump.{comparison}"),
                    true if ty.is_float() => format!("jump.n{comparison}"),
                    true => format!("jump.{}", comparison.opposite()),
                };
                (name, vec![r(left), r(right), label(target)])
            }
            Instruction::Call { target, .. } => plain("call", vec![routine(target)]),
            Instruction::CallIndirect { code } => plain("call", vec![r(code)]),
            Instruction::Return => plain("return", vec![]),
            Instruction::Primitive { call } => {
                let call = &self.primitive_calls[call as usize];
                let arguments: Vec<String> = call.arguments.iter().map(|&argument| r(argument)).collect();
                let applied = format!("{}({})", call.primitive.name, arguments.join(", "));
                plain("primitive", call.result.map(|(to, _)| r(to)).into_iter().chain([applied]).collect())
            }
            Instruction::Halt => plain("halt", vec![]),
        }
    }
}
