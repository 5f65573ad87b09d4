//! Walks the stack by its return addresses, and finds where each activation's values are now.

use uplevel_lir::{FunctionId, Local, Type};
use uplevel_runtime::{Address, Fault};
use uplevel_storage::Part;

use crate::code::{Code, Location, Point, WayBack};
use crate::execute::State;
use crate::instruction::Cell;
use crate::registers::Register;

#[derive(Clone, Copy)]
pub(crate) struct Activation<'a> {
    pub function: FunctionId,
    pub point: &'a Point,
    pub frame: Address,
    /// Whether it waits for a call, and so has saved its caller-saved registers.
    pub is_waiting: bool,
}

impl Activation<'_> {
    /// The edge at which its frame begins.
    pub(crate) fn start(self, code: &Code) -> Address {
        self.frame.wrapping_add_signed(code.map.growth.along(code.frames[self.function].layout.start()))
    }
}

/// Where a value is at this moment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spot {
    Register(Register),
    Memory(Address),
}

impl Spot {
    /// The value, and whether it was set.
    pub(crate) fn read(self, state: &State, ty: Type) -> (u64, bool) {
        match self {
            Spot::Register(register) => {
                (state.registers[register.index()], !state.control.unset[register.index()])
            }
            Spot::Memory(address) => state.memory.load::<true>(ty, address).unwrap_or((0, false)),
        }
    }

    /// The value, if it was set.
    pub(crate) fn bits(self, state: &State, ty: Type) -> Option<u64> {
        let (bits, is_set) = self.read(state, ty);
        is_set.then_some(bits)
    }

    pub(crate) fn write(self, state: &mut State, reference: Address) -> Result<(), Fault> {
        match self {
            Spot::Register(register) => state.registers[register.index()] = reference,
            Spot::Memory(address) => state.memory.store::<true>(Type::Ref, address, reference, true)?,
        }
        Ok(())
    }
}

/// Goes from the newest activation to the main program's. It borrows no state between steps, so that a
/// collector can change memory as it goes.
pub(crate) struct Walk<'a> {
    newest: Activation<'a>,
    current: Option<Activation<'a>>,
    static_base: Address,
    /// The cells in which newer activations hold the current one's callee-saved registers.
    saved: Vec<(Register, Address)>,
}

impl<'a> Walk<'a> {
    /// `point` is where the newest activation stands.
    pub(crate) fn new(state: &State<'a>, point: &'a Point) -> Walk<'a> {
        let function = state.code.compiled.ir().sites[point.site].function;
        let newest = Activation {
            function,
            point,
            frame: state.registers[Register::FRAME.index()],
            is_waiting: false,
        };
        Walk {
            newest,
            current: None,
            static_base: state.registers[Register::STATIC_BASE.index()],
            saved: Vec::new(),
        }
    }

    /// `None` after the main program, or where a stray store has broken the chain.
    pub(crate) fn next(&mut self, state: &State<'a>) -> Option<Activation<'a>> {
        let Some(callee) = self.current else { return Some(*self.current.insert(self.newest)) };
        let (code, growth) = (state.code, state.code.map.growth);
        let table = &code.frames[callee.function];
        let word = |part: Part| {
            let address = callee.frame.wrapping_add_signed(table.layout.offset_of(part)?);
            Some(Spot::Memory(address).read(state, Type::Ptr).0)
        };
        let call = code.pc_of(word(Part::ReturnAddress)?)?.checked_sub(1)?;
        let point = code.point_at(call);
        let top = callee.frame.wrapping_add_signed(growth.along(table.layout.handed_over()));
        let frame = word(Part::DynamicLink).unwrap_or_else(|| match point.way_back {
            WayBack::Below(height) => top.wrapping_add_signed(growth.along(-height)),
            WayBack::Pushed(offset) => Spot::Memory(top.wrapping_add_signed(offset)).read(state, Type::Ptr).0,
        });
        let is_older = growth.along(callee.frame.wrapping_sub(frame) as i64) > 0;
        if !is_older && code.function_at(call) != FunctionId::MAIN {
            return None;
        }
        for &(register, cell) in &table.saved {
            self.saved.retain(|&(known, _)| known != register);
            self.saved.push((register, self.address(callee, cell)));
        }
        Some(*self.current.insert(Activation {
            function: code.function_at(call),
            point,
            frame,
            is_waiting: true,
        }))
    }

    pub(crate) fn address(&self, activation: Activation, cell: Cell) -> Address {
        let base = if cell.base == Register::STATIC_BASE { self.static_base } else { activation.frame };
        base.wrapping_add_signed(i64::from(cell.offset))
    }

    /// Where a value of the activation that [`Self::next`] last gave is.
    pub(crate) fn spot(&self, code: &Code, activation: Activation, local: Local) -> Option<Spot> {
        Some(match code.location(activation.function, local)? {
            Location::Memory(cell) => Spot::Memory(self.address(activation, cell)),
            Location::Register(register) => {
                let by_callee =
                    self.saved.iter().find(|&&(known, _)| known == register).map(|&(_, address)| address);
                let by_itself = activation.point.saved.iter().find(|&&(reg, _)| Local::Reg(reg) == local);
                let by_itself = by_itself
                    .filter(|_| activation.is_waiting)
                    .map(|&(_, cell)| self.address(activation, cell));
                by_callee.or(by_itself).map_or(Spot::Register(register), Spot::Memory)
            }
        })
    }

    /// The references that the activation which [`Self::next`] last gave can still use.
    pub(crate) fn roots(&self, code: &Code, activation: Activation) -> impl Iterator<Item = Spot> {
        let in_registers = activation.point.live_references.iter().map(|&reg| Local::Reg(reg));
        let in_slots = code.compiled.ir().root_slots(activation.point.site).map(Local::Slot);
        in_registers.chain(in_slots).filter_map(move |local| self.spot(code, activation, local))
    }
}
