//! The running machine: its state, its pauses, and its dealings with the runtime.

use std::io;

use uplevel_lir::{FunctionId, SiteId, Type};
use uplevel_runtime::{
    Address, Arguments, CallChain, Checker, Cutoff, Ending, Engine, Fault, HeapMap, HeapZone, Host,
    LibraryCall, Limits, Record, Runtime, STACK_BYTES, Settings, Step, Stop,
};
use uplevel_source::Span;
use uplevel_storage::Growth;

use crate::code::{Code, PrimitiveCall};
use crate::counts::{Counts, Tally};
use crate::dispatch::{LONGEST_STRETCH, Program};
use crate::effect::{Control, Registers};
use crate::heap_costs::HeapCosts;
use crate::instruction::{Instruction, Pc};
use crate::memory::{Memory, zeroed};
use crate::probe::Stops;
use crate::registers::{FILE_LENGTH, FIRST_CONSTANT, Register};
use crate::stack::Walk;
use crate::watch::collection::CollectionWatch;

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
    let ending = machine.finish(host, |machine, host, last_step| machine.advance(host, Until(last_step)));
    Finished { ending, counts: machine.counts() }
}

/// Where a run pauses. No instruction asks: a stretch is simply cut short of the next pause.
pub(crate) trait Pauses: Copy {
    /// How many instructions may run from `pc` on, from 1 to [`LONGEST_STRETCH`].
    fn stretch(self, pc: usize, steps: u64) -> usize;
    fn is_due(self, pc: usize, steps: u64) -> bool;
}

/// Pauses after this step only.
#[derive(Clone, Copy)]
struct Until(u64);

impl Pauses for Until {
    fn stretch(self, _: usize, steps: u64) -> usize {
        (self.0 - steps).min(LONGEST_STRETCH as u64) as usize
    }

    fn is_due(self, _: usize, steps: u64) -> bool {
        steps >= self.0
    }
}

pub(crate) struct Machine<'a> {
    pub state: State<'a>,
    pub runtime: Runtime,
    program: Program,
    tally: Tally,
    pub steps: u64,
    /// Present if memory is checked.
    stops: Option<Stops>,
    /// The number of the next probe, if it stands before the next instruction.
    pub next_probe: u32,
}

/// All of the machine that the runtime works on.
pub(crate) struct State<'a> {
    pub code: &'a Code<'a>,
    pub pc: Pc,
    pub registers: Box<Registers>,
    pub memory: Memory,
    pub control: Control<'a>,
    /// How much of the shared room the heap has claimed.
    pub heap_bytes: u64,
    /// The limit on memory is here only if the organisation has more.
    limits: Limits,
    pub collection: CollectionWatch,
    /// The memory checker's, by number.
    pub records: Vec<Record>,
    /// Of the probe that has found a mistake.
    pub blamed: Option<SiteId>,
    /// Where a value that was not set was first used, in a run that goes on after that.
    pub unset_use: Option<Span>,
}

fn file() -> io::Result<Box<Registers>> {
    Ok(zeroed(FILE_LENGTH)?.try_into().unwrap_or_else(|_| unreachable!("it has that length")))
}

impl<'a> Machine<'a> {
    /// A `tracked` machine knows which values were never set, as a snapshot needs.
    pub(crate) fn new(code: &'a Code<'a>, mut settings: Settings, tracked: bool) -> io::Result<Machine<'a>> {
        settings.limits.memory.take_if(|most| *most > code.static_bytes + code.map.heap_room(0));
        let things = code.compiled.ir().things.as_ref();
        let tracked = tracked || things.is_some();
        let mut registers = file()?;
        for (register, &(_, value)) in
            registers[usize::from(FIRST_CONSTANT)..].iter_mut().zip(&code.constants)
        {
            *register = value;
        }
        registers[Register::TOP.index()] = code.map.stack_base();
        registers[Register::STATIC_BASE.index()] = code.static_base();
        let memory = Memory::new(code.compiled, &code.map, tracked)?;
        let reaches =
            code.frames.iter().filter(|&(id, frame)| id == FunctionId::MAIN || frame.reach <= STACK_BYTES);
        let reaches = reaches.map(|(_, frame)| frame.reach);
        let control = Control {
            code,
            shadows: file()?,
            noted: 0,
            stack_base: code.map.stack_base(),
            stack_room: (code.frames[FunctionId::MAIN].reach + STACK_BYTES).min(code.map.stack_room(0)),
            greatest_reach: reaches.max().unwrap_or(0),
            peak_stack: 0,
            fault: None,
        };
        let mut state = State {
            code,
            pc: 0,
            registers,
            memory,
            control,
            heap_bytes: 0,
            limits: settings.limits,
            collection: CollectionWatch::default(),
            records: Vec::new(),
            blamed: None,
            unset_use: None,
        };
        state.control.stack_room = state.control.stack_room.min(state.allowed_beside(0));
        let mut runtime = Runtime::new(code.map.workspace, &code.compiled.ir().shapes, settings);
        runtime.checker = things.map(|things| {
            let addresses = things.values().map(|thing| code.address_of(thing.kind)).collect();
            Box::new(Checker::new(things, addresses, settings, &mut state))
        });
        let stops = things.map(|_| Stops::new(&code.probes, code.instructions.len()));
        let next_probe = stops.as_ref().map_or(0, |stops| stops.first(None, 0));
        let (program, tally) = (Program::new(&code.instructions, tracked), Tally::new(&code.instructions));
        Ok(Machine { state, runtime, program, tally, steps: 0, stops, next_probe })
    }

    pub(crate) fn steps(&self) -> u64 {
        self.steps
    }

    pub(crate) fn counts(&self) -> Counts {
        let (unit, heap) =
            (self.state.code.compiled.addressing().unit, self.runtime.heap_counts(&self.state));
        Counts {
            instructions: self.steps,
            unit,
            peak_stack: self.state.control.peak_stack / unit.bytes(),
            static_data: self.state.code.static_bytes.div_ceil(unit.bytes()),
            peak_heap: heap.peak_bytes / unit.bytes(),
            collections: heap.collections,
            heap: HeapCosts::new(heap, unit),
            ..self.tally.counts(self.state.code)
        }
    }

    pub(crate) fn end(&mut self, stop: Stop, host: &mut dyn Host) -> Ending {
        // Told apart only here, since a call in the instructions' own code would slow them all.
        let constants = self.state.code.map.constants_start()..self.state.code.map.workspace;
        let stop = match stop {
            Stop::Fault(Fault::WildAddress(address)) if constants.contains(&address) => {
                Fault::of_write_to_constant().into()
            }
            stop => stop,
        };
        self.runtime.end(stop, &self.state, host)
    }

    /// Has `advance` go on, never past the step that it is given, until the run stops or is cut off.
    #[inline]
    pub(crate) fn finish(
        &mut self,
        host: &mut dyn Host,
        mut advance: impl FnMut(&mut Self, &mut dyn Host, u64) -> Result<(), Stop>,
    ) -> Ending {
        loop {
            match self.state.limits.next_check(self.steps, host.is_interrupted()) {
                Ok(last_step) if let Err(stop) = advance(self, host, last_step) => {
                    return self.end(stop, host);
                }
                Ok(_) => {}
                Err(cutoff) => {
                    // The cutoff is the more important news.
                    let _ = self.runtime.flush(host);
                    let chain = self.state.chain_along(Walk::from_any_instruction(&self.state));
                    return Ending::Fault(Fault::Cutoff(cutoff), chain);
                }
            }
        }
    }

    /// Runs at least one instruction, and goes on until a pause or a stop. At a stop the machine stands at the
    /// instruction that caused it.
    #[inline]
    pub(crate) fn advance(&mut self, host: &mut dyn Host, pauses: impl Pauses) -> Result<(), Stop> {
        let Some(stops) = self.stops.take() else { return self.advance_past(host, pauses, None) };
        let outcome = self.advance_past(host, pauses, Some(&stops));
        self.stops = Some(stops);
        outcome
    }

    #[inline(always)]
    fn advance_past(
        &mut self,
        host: &mut dyn Host,
        pauses: impl Pauses,
        stops: Option<&Stops>,
    ) -> Result<(), Stop> {
        let mut pc = self.state.pc as usize;
        loop {
            let mut length = pauses.stretch(pc, self.steps);
            if let Some(stops) = stops {
                self.obey_probes(pc as Pc)?;
                length = length.min(stops.stretch(pc));
            }
            let State { registers, memory, control, .. } = &mut self.state;
            let (end, next) = self.program.run(registers, memory, control, pc, length);
            self.steps += (end - pc) as u64;
            self.tally.add(pc..end);
            pc = match next {
                Some(next) => next,
                None => self.interrupted(end - 1, host).map(|()| end)?,
            };
            self.next_probe = stops.map_or(0, |stops| stops.first(Some(end - 1), pc));
            if pauses.is_due(pc, self.steps) {
                self.state.pc = pc as Pc;
                return Ok(());
            }
        }
    }

    #[inline(always)]
    fn obey_probes(&mut self, pc: Pc) -> Result<(), Fault> {
        let probes = self.state.code.probes.all.get(self.next_probe as usize..).unwrap_or_default();
        for probe in probes.iter().take_while(|probe| probe.pc == pc) {
            let checker = self.runtime.checker.as_mut().expect("a program with probes has a checker");
            let outcome = self.state.obey(&probe.action, checker);
            if outcome.is_err() || checker.has_news() {
                (self.state.pc, self.state.blamed) = (pc, Some(probe.site));
                outcome?;
                self.note_unset_use();
            }
        }
        Ok(())
    }

    #[cold]
    fn note_unset_use(&mut self) {
        self.runtime.checker.iter_mut().for_each(|checker| checker.acknowledge());
        let functions = &self.state.code.compiled.ir().functions;
        self.state.unset_use = self.state.call_chain().newest(|site| !functions[site.function].is_library);
        self.state.blamed = None;
    }

    #[inline(always)]
    fn interrupted(&mut self, pc: usize, host: &mut dyn Host) -> Result<(), Stop> {
        let code = self.state.code;
        self.state.pc = pc as Pc;
        if let Instruction::Primitive { call } = code.instructions[pc] {
            return self.primitive(&code.primitive_calls[call as usize], host);
        }
        self.tally.withdraw(pc);
        let (room, heap_bytes) = (self.state.control.stack_room, self.state.heap_bytes);
        let is_hemmed_in = room == code.map.stack_room(heap_bytes) && room < code.map.stack_room(0);
        let limit = self.state.limits.memory.filter(|_| room == self.state.allowed_beside(heap_bytes));
        let fault = self.state.control.fault.take().map(|fault| match limit {
            Some(most) if fault.is_exhausted_stack() => Fault::Cutoff(Cutoff::Memory(most)),
            _ if fault.is_exhausted_stack() && is_hemmed_in => Fault::StackMetHeap,
            _ => fault,
        });
        Err(fault.map_or(Stop::Exit(0), Stop::Fault))
    }

    #[inline(always)]
    fn primitive(&mut self, call: &PrimitiveCall, host: &mut dyn Host) -> Result<(), Stop> {
        let mut arguments = Arguments::default();
        for (argument, register) in arguments.iter_mut().zip(&call.arguments) {
            *argument = self.state.registers[register.index()];
        }
        let (value, shadow) = match call.checked {
            None => (
                self.runtime
                    .call(call.primitive.number, &arguments, &mut self.state, host)
                    .map_err(|stop| *stop)?,
                0,
            ),
            Some(checked) => self.checked_primitive(checked, call, &arguments, host)?,
        };
        if let Some((to, ty)) = call.result {
            self.state.registers[to.index()] = ty.extend(value);
            self.state.control.shadows[to.index()] = shadow;
        }
        Ok(())
    }

    #[inline(never)]
    fn checked_primitive(
        &mut self,
        checked: LibraryCall,
        call: &PrimitiveCall,
        arguments: &Arguments,
        host: &mut dyn Host,
    ) -> Result<(u64, u64), Stop> {
        let mut shadows = Arguments::default();
        for (shadow, register) in shadows.iter_mut().zip(&call.arguments) {
            *shadow = self.state.control.shadows[register.index()];
        }
        let result = self.runtime.call_checked(checked, (arguments, &shadows), &mut self.state, host);
        if self.runtime.checker.as_ref().is_some_and(|checker| checker.has_news()) {
            self.note_unset_use();
        }
        result.map_err(|stop| *stop)
    }
}

impl<'a> State<'a> {
    /// What the limit on memory leaves the stack or the heap, where the other takes so many bytes.
    fn allowed_beside(&self, bytes: u64) -> u64 {
        self.limits.memory.map_or(u64::MAX, |most| most.saturating_sub(self.code.static_bytes + bytes))
    }

    fn chain_along(&self, mut walk: Walk<'a>) -> CallChain {
        let (sites, mut blamed) = (&self.code.compiled.ir().sites, self.blamed);
        CallChain::of(std::iter::from_fn(|| {
            let own = walk.next(self)?.point.site;
            Some(sites[blamed.take().unwrap_or(own)].origin())
        }))
    }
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

    fn store_unseen(&mut self, address: Address, bytes: &[u8]) -> Result<(), Fault> {
        self.memory.write(address, bytes.len() as u64, false).map(|room| room.copy_from_slice(bytes))
    }

    fn copy(&mut self, to: Address, from: Address, length: u64) -> Result<(), Fault> {
        self.memory.copy::<true>(to, from, length)
    }
}

impl Engine for State<'_> {
    fn heap_zone(&self) -> HeapZone {
        let map = &self.code.map;
        // Small, so that the first collections are ones that a picture can hold.
        HeapZone {
            grows_down: map.growth == Growth::Up,
            faces_stack: map.stack == map.heap || self.limits.memory.is_some(),
            first_bytes: 8 << 10,
        }
    }

    fn stack_bytes(&self) -> u64 {
        self.control.stack_bytes(self.registers[Register::TOP.index()])
    }

    fn heap_room(&mut self) -> u64 {
        let stack_bytes = self.stack_bytes() + self.control.greatest_reach;
        self.code.map.heap_room(stack_bytes).min(self.allowed_beside(stack_bytes)).max(self.heap_bytes)
    }

    fn watches(&self, collection: u64, step: Step) -> bool {
        self.collection.wants(collection, step)
    }

    fn observe(&mut self, step: Step, heap: &HeapMap, held: &[Address]) {
        self.record(step, heap, held);
    }

    fn forget(&mut self, address: Address, length: u64) {
        let _ = self.memory.unset::<true>(address, length, false, false);
    }

    fn call_chain(&self) -> CallChain {
        self.chain_along(Walk::new(self, self.code.point_at(self.pc)))
    }

    fn current_site(&self) -> Option<SiteId> {
        Some(self.code.point_at(self.pc).site).filter(|&site| !self.code.compiled.is_in_library(site))
    }

    fn claim_heap(&mut self, distance: u64, length: u64) -> Address {
        self.heap_bytes = self.heap_bytes.max(distance + length);
        let room = self.code.map.stack_room(self.heap_bytes).min(self.allowed_beside(self.heap_bytes));
        self.control.stack_room = self.control.stack_room.min(room);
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
