//! The interpreter.

mod costs;
mod frames;
mod heap;
mod processor;
mod runs;
#[cfg(test)]
mod tests;
mod trap;
mod word;

use std::io;

use uplevel_lir::Violation;
use uplevel_runtime::{Ending, Fault, Host, Limits, STACK_BYTES, Stop, TriangleConsole, no_addresses};
use uplevel_source::{Diagnostic, Span};
use uplevel_storage::WORD;

use crate::Code;
use crate::code::IndexCheck;
use crate::instruction::Primitive;
pub use costs::{Costs, run_counting};
pub(crate) use frames::Activation;
use heap::Heap;
use processor::{Constants, Flow, Processor, Registers};
use runs::Runs;
use trap::Trap;
pub(crate) use word::Word;

/// Of the Java interpreter's code store, and of its data store.
pub(crate) const JAVA_STORE_SIZE: usize = 1024;

/// The sizes of the stores. Neither may pass [`Self::LARGEST`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stores {
    /// In instructions. Without it, the Java interpreter's, or what the program needs if that is more.
    pub code: Option<u32>,
    /// In words. Without it, as many as the other engines' stacks hold.
    pub data: Option<u32>,
}

impl Stores {
    pub const LARGEST: u32 = 1 << 30;

    pub fn data_words(self) -> usize {
        self.data.map_or((STACK_BYTES / WORD) as usize, |words| words as usize)
    }

    /// The error for code that does not fit.
    pub fn refusal(self, code: &Code) -> Option<Diagnostic> {
        let (room, count) = (self.code?, code.instructions.len());
        let first_beyond = code.sites.get(room as usize)?;
        let message = format!("the program has {count} instructions, and the code store holds {room}");
        Some(Diagnostic::error(message).primary(first_beyond.span, "the limit is passed here"))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub stores: Stores,
    pub checks_indexes: bool,
    /// Whether `eol` and `eof` tell of the next character, and `getint` leaves the one after the number.
    pub looks_ahead: bool,
    pub limits: Limits,
}

impl Options {
    /// The limit on memory, where it makes the data store smaller.
    fn tight_memory(self) -> Option<u64> {
        self.limits.memory.filter(|&most| most / WORD < self.stores.data_words() as u64)
    }
}

pub(crate) struct Machine<'a> {
    pub code: &'a Code,
    pub registers: Registers,
    pub heap: Heap,
    pub console: TriangleConsole,
    /// The instructions run so far, counting one that faults.
    pub steps: u64,
    data: Vec<u64>,
    constants: Constants,
    options: Options,
    runs: Runs,
    /// The addresses before which [`Self::advance`] pauses.
    pauses: Vec<bool>,
    /// The element whose index has stopped the run.
    pub failed_index: Option<Span>,
}

/// Runs code that fits its store until it stops.
pub fn run(code: &Code, options: Options, host: &mut dyn Host) -> Ending {
    match Machine::new(code, options, |_| false) {
        Ok(mut machine) => machine.finish(host, Machine::advance),
        Err(error) => Ending::Host(error),
    }
}

fn checks_at(code: &Code, address: usize, options: Options) -> &[IndexCheck] {
    if options.checks_indexes { &code.sites[address].index_checks } else { &[] }
}

impl<'a> Machine<'a> {
    pub(crate) fn new(code: &'a Code, options: Options, pauses: impl Fn(usize) -> bool) -> io::Result<Self> {
        let code_top = code.instructions.len();
        let words =
            options.tight_memory().map_or(options.stores.data_words(), |most| (most / WORD).max(1) as usize);
        let data = bytemuck::try_zeroed_vec(words)
            .map_err(|()| no_addresses(words * size_of::<u64>(), "TAM's data store"))?;
        let primitives_base = options.stores.code.map_or(JAVA_STORE_SIZE, |room| room as usize).max(code_top);
        let pauses: Vec<bool> = (0..code_top).map(pauses).chain([false]).collect();
        Ok(Machine {
            code,
            registers: Registers::default(),
            heap: Heap::new(words),
            console: TriangleConsole::new(options.looks_ahead, options.limits),
            steps: 0,
            data,
            constants: Constants { code_top, primitives_base, clears: code.is_generated },
            options,
            runs: Runs::new(code, options, |address| pauses[address]),
            pauses,
            failed_index: None,
        })
    }

    pub(crate) fn word(&self, address: usize) -> Option<Word> {
        self.data.get(address).map(|&word| Word(word))
    }

    /// `HB`.
    pub(crate) fn data_words(&self) -> usize {
        self.data.len()
    }

    /// The primitive that a code address stands for.
    pub(crate) fn primitive_at(&self, address: i32) -> Option<Primitive> {
        Primitive::numbered(i64::from(address) - self.constants.primitives_base as i64)
    }

    pub(crate) fn address_of(&self, primitive: Primitive) -> usize {
        self.constants.primitives_base + primitive as usize
    }

    /// Runs on to the next pause, or until `last_step` instructions are done.
    pub(crate) fn advance(&mut self, host: &mut dyn Host, last_step: u64) -> Result<(), Stop> {
        while self.steps < last_step {
            self.step(host)?;
            let fuel = last_step - self.steps;
            self.steps += fuel - self.with_processor(|processor, runs| runs.burn(processor, fuel));
            if self.pauses[self.registers.next] {
                break;
            }
        }
        Ok(())
    }

    /// Runs one instruction. One that faults leaves the registers as they were.
    pub(crate) fn step(&mut self, host: &mut dyn Host) -> Result<(), Stop> {
        let before = self.registers;
        self.steps += 1;
        self.attempt(host).map_err(|failure| {
            self.registers = before;
            match failure {
                Failure::Trap(trap) => self.fault(trap).into(),
                Failure::Stop(stop) => stop,
            }
        })
    }

    /// Has `advance` go on, never past the step that it is given, until the run stops or is cut off.
    fn finish(
        &mut self,
        host: &mut dyn Host,
        mut advance: impl FnMut(&mut Self, &mut dyn Host, u64) -> Result<(), Stop>,
    ) -> Ending {
        loop {
            let last_step = self.options.limits.next_check(self.steps, host.is_interrupted());
            if let Err(stop) = last_step.map_err(Stop::from).and_then(|last| advance(self, host, last)) {
                return self.end(stop, host);
            }
        }
    }

    /// Hands over the last output.
    pub(crate) fn end(&mut self, stop: Stop, host: &mut dyn Host) -> Ending {
        match stop.after(self.console.flush(host).map_err(Stop::from)) {
            Stop::Fault(fault) => Ending::Fault(fault, self.call_chain()),
            Stop::Host(error) => Ending::Host(error),
            Stop::Exit(status) => Ending::Exit(status, Vec::new()),
        }
    }

    fn with_processor<T>(&mut self, work: impl FnOnce(&mut Processor, &Runs) -> T) -> T {
        let (stack, heap) = self.data.split_at_mut(self.heap.top);
        let mut processor = Processor { stack, heap, registers: self.registers, constants: &self.constants };
        let result = work(&mut processor, &self.runs);
        self.registers = processor.registers;
        result
    }

    fn top_word(&mut self) -> Result<Word, Trap> {
        self.with_processor(|processor, _| processor.peek(0))
    }

    fn attempt(&mut self, host: &mut dyn Host) -> Result<(), Failure> {
        let address = self.registers.next;
        let instruction = *self.code.instructions.get(address).ok_or(Trap::PastTheEnd)?;
        let site = &self.code.sites[address];
        for check in checks_at(self.code, address, self.options) {
            let value = check.literal.map_or_else(|| self.top_word().map(|word| word.value().into()), Ok)?;
            if !(0..=check.last.into()).contains(&value) {
                self.failed_index = Some(check.span);
                let fault =
                    Fault::Check { violation: Violation::Index, value, low: 0, high: check.last.into() };
                return Err(Failure::Stop(fault.into()));
            }
        }
        let flow = self.with_processor(|processor, _| match processor.perform(instruction) {
            Err(Trap::Overflow(offset)) if site.is_long_offset => processor
                .binary(|left, right| Ok(Word::result(offset as i32, left, right)))
                .map(|()| Flow::Next),
            flow => flow,
        });
        match flow? {
            Flow::Next => {}
            Flow::Outside(primitive) => self.outside(primitive, host)?,
            Flow::Jump(target) => {
                self.registers.next = target;
                return Ok(());
            }
            Flow::Halt => return Err(Failure::Stop(Stop::Exit(0))),
        }
        self.registers.next += 1;
        Ok(())
    }

    fn outside(&mut self, primitive: Primitive, host: &mut dyn Host) -> Result<(), Failure> {
        let result = match primitive {
            Primitive::Eol => Word::number(self.console.on(host).eol()?.into()),
            Primitive::Eof => Word::number(self.console.on(host).eof()?.into()),
            Primitive::Geteol => return Ok(self.console.on(host).geteol()?),
            Primitive::Puteol => return Ok(self.console.on(host).put(b'\n'.into())?),
            Primitive::Put | Primitive::Putint => {
                let value = self.pop()?.value().into();
                let mut text = self.console.on(host);
                return Ok(if primitive == Primitive::Put { text.put(value) } else { text.putint(value) }?);
            }
            Primitive::Get | Primitive::Getint => {
                let address = self.pop()?.index();
                let mut text = self.console.on(host);
                let value =
                    Word::number(if primitive == Primitive::Get { text.get() } else { text.getint() }?);
                return Ok(self.with_processor(|processor, _| processor.write(address, value))?);
            }
            Primitive::New => {
                let (floor, size) = (self.registers.top, self.pop()?.value());
                let words = usize::try_from(size).map_err(|_| Trap::NegativeSize(size))?;
                let start =
                    self.heap.allocate(words, floor, self.registers.next).ok_or(Trap::HeapFull(words))?;
                self.data[start..start + words].iter_mut().for_each(|word| *word = Word(*word).forgotten().0);
                Word::data_address(start)
            }
            Primitive::Dispose => {
                let address = self.pop()?.index();
                self.heap.dispose(address);
                return Ok(());
            }
            inside => unreachable!("the processor performs `{}`", inside.name()),
        };
        Ok(self.with_processor(|processor, _| processor.push(result))?)
    }

    fn pop(&mut self) -> Result<Word, Trap> {
        self.top_word().inspect(|_| self.registers.top -= 1)
    }
}

enum Failure {
    Trap(Trap),
    Stop(Stop),
}

impl From<Trap> for Failure {
    fn from(trap: Trap) -> Failure {
        Failure::Trap(trap)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Stop(error.into())
    }
}
