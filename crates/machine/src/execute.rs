//! The interpreter.

use std::io;

use uplevel_lir::{FunctionId, SiteId, Type, Violation};
use uplevel_runtime::{
    Address, Arguments, Ending, Engine, Fault, Host, Runtime, STACK_BYTES, Settings, Stop,
};
use uplevel_storage::{Globals, Growth, Unit, WORD};

use crate::code::{Code, PrimitiveCall};
use crate::instruction::{CODE_ORIGIN, Cell, Instruction, Pc};
use crate::memory::{Memory, zeroed};
use crate::registers::{FILE_LENGTH, FIRST_CONSTANT, Register};
use crate::stack::Walk;

/// What a run cost. A primitive is one instruction, and its own loads and stores are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub instructions: u64,
    pub loads: u64,
    pub stores: u64,
    /// The loads that follow a static link.
    pub link_loads: u64,
    pub calls: u64,
    /// What the two peaks count.
    pub unit: Unit,
    pub peak_stack: u64,
    pub peak_heap: u64,
    pub collections: u64,
}

pub struct Finished {
    pub ending: Ending,
    pub counts: Counts,
}

/// Runs a program to its end.
pub fn run(code: &Code, host: &mut dyn Host, settings: Settings) -> Finished {
    let mut machine = match Machine::new(code, settings, false) {
        Ok(machine) => machine,
        Err(error) => return Finished { ending: Ending::Host(error), counts: Counts::default() },
    };
    let Err(stop) = machine.advance::<false>(host, &Breaks::NONE) else {
        unreachable!("nothing makes it pause")
    };
    Finished { ending: machine.end(stop, host), counts: machine.counts() }
}

/// Where a watched run pauses: before an instruction whose flags meet the mask, or after `last_step` steps.
pub(crate) struct Breaks<'a> {
    pub flags: &'a [u8],
    pub mask: u8,
    pub last_step: u64,
}

impl Breaks<'_> {
    const NONE: Breaks<'static> = Breaks { flags: &[], mask: 0, last_step: u64::MAX };
}

pub(crate) struct Machine<'a> {
    pub state: State<'a>,
    pub runtime: Runtime,
    counts: Counts,
}

/// All of the machine that the runtime works on.
pub(crate) struct State<'a> {
    pub code: &'a Code<'a>,
    pub pc: Pc,
    pub registers: Box<[u64; FILE_LENGTH]>,
    /// Which registers hold a value that was never set; kept only in a watched run.
    pub unset: Box<[bool; FILE_LENGTH]>,
    pub memory: Memory,
    /// How much of the shared room the heap has claimed.
    pub heap_bytes: u64,
    /// The most that any live frame may still grow by without a check.
    greatest_reach: u64,
}

fn file<T: bytemuck::Zeroable>() -> io::Result<Box<[T; FILE_LENGTH]>> {
    Ok(zeroed(FILE_LENGTH)?.try_into().unwrap_or_else(|_| unreachable!("it has that length")))
}

impl<'a> Machine<'a> {
    pub(crate) fn new(code: &'a Code<'a>, settings: Settings, watched: bool) -> io::Result<Machine<'a>> {
        let mut registers = file::<u64>()?;
        for (register, &(_, value)) in
            registers[usize::from(FIRST_CONSTANT)..].iter_mut().zip(&code.constants)
        {
            *register = value;
        }
        registers[Register::TOP.index()] = code.map.stack_base();
        registers[Register::STATIC_BASE.index()] = match code.compiled.organisation().memory.globals {
            Globals::MainFrame => code.main_frame(),
            Globals::Static => code.map.statics,
        };
        let memory = Memory::new(code.compiled, &code.map, watched)?;
        let reaches =
            code.frames.iter().filter(|&(id, frame)| id == FunctionId::MAIN || frame.reach <= STACK_BYTES);
        let reaches = reaches.map(|(_, frame)| frame.reach);
        let greatest_reach = reaches.max().unwrap_or(0);
        let state = State { code, pc: 0, registers, unset: file()?, memory, heap_bytes: 0, greatest_reach };
        let runtime = Runtime::new(code.map.workspace, &code.compiled.ir().shapes, settings);
        Ok(Machine { state, runtime, counts: Counts::default() })
    }

    pub(crate) fn steps(&self) -> u64 {
        self.counts.instructions
    }

    fn counts(&self) -> Counts {
        let (unit, heap) =
            (self.state.code.compiled.addressing().unit, self.runtime.heap_counts(&self.state));
        let (peak_stack, peak_heap) = (self.counts.peak_stack / unit.bytes(), heap.peak_bytes / unit.bytes());
        Counts { unit, peak_stack, peak_heap, collections: heap.collections, ..self.counts }
    }

    pub(crate) fn end(&mut self, stop: Stop, host: &mut dyn Host) -> Ending {
        let flushed = self.runtime.flush(host);
        let mut walk = Walk::new(&self.state, self.state.code.point_at(self.state.pc));
        Ending::new(stop, flushed, std::iter::from_fn(|| Some(walk.next(&self.state)?.point.site)))
    }

    /// Runs at least one instruction, and goes on until a pause or a stop. At a stop the machine stands at the
    /// instruction that caused it. With `WATCH` it also keeps track of values that were never set.
    pub(crate) fn advance<const WATCH: bool>(
        &mut self,
        host: &mut dyn Host,
        breaks: &Breaks,
    ) -> Result<(), Stop> {
        loop {
            let call = match self.state.compute::<WATCH>(&mut self.counts, breaks)? {
                Some(call) => &self.state.code.primitive_calls[call as usize],
                None => return Ok(()),
            };
            self.primitive(call, host)?;
            self.state.pc += 1;
            if WATCH && breaks.flags[self.state.pc as usize] & breaks.mask != 0 {
                return Ok(());
            }
        }
    }

    fn primitive(&mut self, call: &PrimitiveCall, host: &mut dyn Host) -> Result<(), Stop> {
        let mut arguments = Arguments::default();
        for (argument, register) in arguments.iter_mut().zip(&call.arguments) {
            *argument = self.state.registers[register.index()];
        }
        let value = self.runtime.call(call.primitive.number, &arguments, &mut self.state, host)?;
        if let Some((to, ty)) = call.result {
            (self.state.registers[to.index()], self.state.unset[to.index()]) = (ty.extend(value), false);
        }
        Ok(())
    }
}

impl State<'_> {
    fn stack_bytes(&self) -> u64 {
        self.registers[Register::TOP.index()].abs_diff(self.code.map.stack_base())
    }

    /// Runs up to a pause, or up to a primitive, whose entry in the table it returns.
    fn compute<const WATCH: bool>(
        &mut self,
        counts: &mut Counts,
        breaks: &Breaks,
    ) -> Result<Option<u32>, Stop> {
        let State { code, registers, unset, memory, .. } = self;
        let (instructions, stack_base) = (&code.instructions[..], code.map.stack_base());
        let stack_room = (code.frames[FunctionId::MAIN].reach + STACK_BYTES)
            .min(code.map.shared_bytes() - self.heap_bytes);
        let (mut pc, mut steps) = (self.pc as usize, counts.instructions);

        macro_rules! value {
            ($register:expr) => {
                registers[$register.index()]
            };
        }
        macro_rules! address {
            ($cell:expr) => {{
                let Cell { base, offset } = $cell;
                value!(base).wrapping_add_signed(i64::from(offset))
            }};
        }
        // A result was never set if one of the registers that it came from was not.
        macro_rules! assign {
            ($to:expr, $value:expr $(, $from:expr)*) => {{
                let value = $value;
                if WATCH {
                    unset[$to.index()] = false $(| unset[$from.index()])*;
                }
                value!($to) = value;
            }};
        }

        let outcome = 'run: loop {
            macro_rules! attempt {
                ($result:expr) => {
                    match $result {
                        Ok(value) => value,
                        Err(fault) => break 'run Err(Stop::Fault(fault)),
                    }
                };
            }
            macro_rules! load {
                ($ty:expr, $to:expr, $cell:expr) => {{
                    let (value, is_set) = attempt!(memory.load::<WATCH>($ty, address!($cell)));
                    if WATCH {
                        unset[$to.index()] = !is_set;
                    }
                    value!($to) = value;
                    counts.loads += 1;
                }};
            }
            macro_rules! call {
                ($target:expr, $reach:expr) => {{
                    let fits = value!(Register::TOP).abs_diff(stack_base) + $reach <= stack_room;
                    attempt!(if fits { Ok(()) } else { Err(Fault::StackExhausted) });
                    assign!(Register::RETURN_ADDRESS, CODE_ORIGIN + pc as u64 + 1);
                    counts.calls += 1;
                    $target as usize
                }};
            }

            steps += 1;
            let mut next = pc + 1;
            match instructions[pc] {
                Instruction::Nothing => {}
                Instruction::Set { to, value } => assign!(to, value),
                Instruction::Move { to, from } => assign!(to, value!(from), from),
                Instruction::Unary { op, to_type, from_type, to, from } => {
                    assign!(to, op.apply(to_type, from_type, value!(from)), from);
                }
                Instruction::Binary { op, ty, to, left, right } => {
                    let result = op.apply(ty, value!(left), value!(right));
                    assign!(
                        to,
                        attempt!(result.ok_or_else(|| Fault::of(Violation::ZeroDivisor))),
                        left,
                        right
                    );
                }
                Instruction::Compare { comparison, ty, to, left, right } => {
                    assign!(to, u64::from(comparison.holds(ty, value!(left), value!(right))), left, right);
                }
                Instruction::Address { to, cell } => assign!(to, address!(cell), cell.base),
                Instruction::Index { to, base, index, stride } => {
                    assign!(
                        to,
                        value!(base).wrapping_add(value!(index).wrapping_mul(u64::from(stride))),
                        base
                    );
                }
                Instruction::Code { to, target } => assign!(to, CODE_ORIGIN + u64::from(target)),
                Instruction::Load { ty, to, cell } => load!(ty, to, cell),
                Instruction::LoadLink { to, cell } => {
                    load!(Type::Ptr, to, cell);
                    counts.link_loads += 1;
                }
                Instruction::Store { ty, from, cell } => {
                    attempt!(memory.store::<WATCH>(
                        ty,
                        address!(cell),
                        value!(from),
                        WATCH && !unset[from.index()]
                    ));
                    counts.stores += 1;
                }
                Instruction::Copy { to, from, bytes } => {
                    attempt!(memory.copy(value!(to), value!(from), u64::from(bytes)));
                    let words = u64::from(bytes).div_ceil(WORD);
                    (counts.loads, counts.stores) = (counts.loads + words, counts.stores + words);
                }
                Instruction::Unset { cell, bytes, cleared } => {
                    attempt!(memory.unset(address!(cell), u64::from(bytes), cleared));
                }
                Instruction::UnsetRegister { register } => {
                    (value!(register), unset[register.index()]) = (0, true)
                }
                Instruction::Top { offset } => {
                    value!(Register::TOP) = address!(Cell { base: Register::FRAME, offset });
                    counts.peak_stack = counts.peak_stack.max(value!(Register::TOP).abs_diff(stack_base));
                }
                Instruction::Reserve { to, bytes } => {
                    let (top, bytes) =
                        (value!(Register::TOP), value!(bytes).min(stack_room).next_multiple_of(WORD));
                    let grown = top.abs_diff(stack_base) + bytes;
                    attempt!(if grown + self.greatest_reach <= stack_room {
                        Ok(())
                    } else {
                        Err(Fault::StackExhausted)
                    });
                    value!(Register::TOP) = top.wrapping_add_signed(code.map.growth.along(bytes as i64));
                    assign!(to, top.min(value!(Register::TOP)));
                    attempt!(memory.unset(value!(to), bytes, false));
                    counts.peak_stack = counts.peak_stack.max(grown);
                }
                Instruction::CheckBetween { violation, value, low, high } => {
                    attempt!(within(
                        violation,
                        value!(value) as i64,
                        value!(low) as i64,
                        value!(high) as i64
                    ));
                }
                Instruction::CheckBelow { violation, value, limit } => {
                    attempt!(within(violation, value!(value) as i64, 0, value!(limit) as i64 - 1));
                }
                Instruction::CheckNonZero { violation, value } => {
                    attempt!(require(value!(value) != 0, violation))
                }
                Instruction::CheckFinite { ty, value } => {
                    attempt!(require(ty.to_float(value!(value)).is_finite(), Violation::NotFinite));
                }
                Instruction::Jump { target } => next = target as usize,
                Instruction::Branch { comparison, unless, ty, left, right, target } => {
                    if comparison.holds(ty, value!(left), value!(right)) != unless {
                        // Keeps this a branch: a conditional move would make every fetch wait for the operands.
                        std::hint::cold_path();
                        next = target as usize;
                    }
                }
                Instruction::Call { target, reach } => next = call!(target, u64::from(reach)),
                Instruction::CallIndirect { code: address } => {
                    let target = attempt!(
                        code.pc_of(value!(address)).ok_or_else(|| Fault::at_address(value!(address)))
                    );
                    next = call!(target, code.frames[code.function_at(target)].reach);
                }
                Instruction::Return => {
                    let address = value!(Register::RETURN_ADDRESS);
                    next = attempt!(code.pc_of(address).ok_or_else(|| Fault::at_address(address))) as usize;
                }
                Instruction::Primitive { call } => break Ok(Some(call)),
                Instruction::Halt => break Err(Stop::Exit(0)),
            }
            pc = next;
            if WATCH && (breaks.flags[pc] & breaks.mask != 0 || steps >= breaks.last_step) {
                break Ok(None);
            }
        };
        (self.pc, counts.instructions) = (pc as Pc, steps);
        outcome
    }
}

#[inline(always)]
fn require(holds: bool, violation: Violation) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::of(violation)) }
}

#[inline(always)]
fn within(violation: Violation, value: i64, low: i64, high: i64) -> Result<(), Fault> {
    if (low..=high).contains(&value) { Ok(()) } else { Err(Fault::Check { violation, value, low, high }) }
}

impl uplevel_runtime::Memory for State<'_> {
    #[inline]
    fn bytes(&self, address: Address, length: u64) -> Result<&[u8], Fault> {
        self.memory.read(address, length)
    }

    #[inline]
    fn bytes_mut(&mut self, address: Address, length: u64) -> Result<&mut [u8], Fault> {
        self.memory.write(address, length, true)
    }

    fn copy(&mut self, to: Address, from: Address, length: u64) -> Result<(), Fault> {
        self.memory.copy(to, from, length)
    }
}

impl Engine for State<'_> {
    fn heap_room(&mut self) -> u64 {
        self.code
            .map
            .shared_bytes()
            .saturating_sub(self.stack_bytes() + self.greatest_reach)
            .max(self.heap_bytes)
    }

    fn forget(&mut self, address: Address, length: u64) {
        let _ = self.memory.unset(address, length, false);
    }

    fn current_site(&self) -> Option<SiteId> {
        Some(self.code.point_at(self.pc).site).filter(|&site| !self.code.compiled.is_in_library(site))
    }

    fn claim_heap(&mut self, distance: u64, length: u64) -> Address {
        self.heap_bytes = self.heap_bytes.max(distance + length);
        match self.code.map.growth {
            Growth::Up => self.code.map.heap_base() - distance - length,
            Growth::Down => self.code.map.heap_base() + distance,
        }
    }

    fn update_roots(
        &mut self,
        mut update: impl FnMut(&mut Self, Address) -> Result<Address, Fault>,
    ) -> Result<(), Fault> {
        let code = self.code;
        let mut walk = Walk::new(self, code.point_at(self.pc));
        while let Some(activation) = walk.next(self) {
            for root in walk.roots(code, activation) {
                let moved = update(self, root.read(self, Type::Ref).0)?;
                root.write(self, moved)?;
            }
        }
        Ok(())
    }
}
