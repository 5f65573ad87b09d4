//! An assembled program: its instructions, and the tables that tell what its frames hold at each of them.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use uplevel_hir::{self as hir, VariableId};
use uplevel_lir::{
    self as lir, FunctionId, Liveness, Local, Op, Primitive, Reg, ScopeId, SiteId, SlotId, ThingKind, Type,
};
use uplevel_lower::Lowered;
use uplevel_runtime::LibraryCall;
use uplevel_snapshot::{Addressing, Event};
use uplevel_source::Sources;
use uplevel_storage::{Arrival, FrameLayout, Globals, Growth, Home, Organisation, Part, Plan};

use crate::instruction::{CODE_ORIGIN, Cell, Instruction, Pc};
use crate::map::MemoryMap;
use crate::probe::Probes;
use crate::registers::Register;
use crate::sequence::Step;

/// A program at each stage up to the IR.
#[derive(Clone, Copy)]
pub struct Compiled<'a> {
    pub sources: &'a Sources,
    pub tree: &'a hir::Program,
    pub plan: &'a Plan,
    pub lowered: &'a Lowered,
}

impl<'a> Compiled<'a> {
    pub(crate) fn ir(self) -> &'a lir::Program {
        &self.lowered.program
    }

    pub(crate) fn organisation(self) -> &'a Organisation {
        &self.plan.organisation
    }

    pub(crate) fn addressing(self) -> Addressing {
        let memory = &self.organisation().memory;
        Addressing { unit: memory.unit, radix: memory.radix, stack_growth: memory.stack_growth }
    }

    /// Where variables live in memory, the compiler's own and a result that has no cell are kept like
    /// temporaries: in a register, for as long as they are needed.
    pub(crate) fn is_transient(self, variable: VariableId) -> bool {
        self.plan.variables[variable].home == Home::Free && !self.organisation().registers.hold_variables
    }

    pub(crate) fn is_in_library(self, site: SiteId) -> bool {
        self.ir().functions[self.ir().sites[site].function].is_library
    }

    pub(crate) fn line(self, site: SiteId) -> u32 {
        self.sources.locate(self.ir().sites[site].span).line
    }
}

/// The one home that a value has after the prologue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    Register(Register),
    /// Relative to the frame pointer or the static base.
    Memory(Cell),
}

/// The frame of one function.
pub(crate) struct FrameTable {
    pub layout: FrameLayout,
    /// What its offsets count from: the frame pointer, or a place among the static data.
    pub origin: Cell,
    pub arrivals: Vec<Arrival>,
    /// Whether the return address stays in its register.
    pub keeps_return_address: bool,
    pub locations: SecondaryMap<Reg, Option<Location>>,
    /// The variable that each register of the IR stands for, if any.
    pub variables: SecondaryMap<Reg, Option<VariableId>>,
    /// Of the registers of the IR that have no planned cell, and of references.
    pub liveness: Liveness,
    /// The callee-saved registers that it uses, and their cells.
    pub saved: Vec<(Register, Cell)>,
    /// How far the stack may grow past its top at the call, before the next call is made.
    pub reach: u64,
    /// Whether it reserves room as it runs. Then its other parts have their full size from the start.
    pub grows: bool,
    /// Whether its calls push what they hand over, for want of a part that holds that.
    pub pushes: bool,
}

impl FrameTable {
    pub(crate) fn cell_of(&self, part: Part) -> Option<Cell> {
        Some(self.origin.plus(self.layout.offset_of(part)?))
    }

    /// Where the parts that a caller hands over end.
    pub(crate) fn edge(&self, growth: Growth) -> Cell {
        self.origin.plus(growth.along(self.layout.handed_over()))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct PointId(u32);
entity_impl!(PointId);

/// What a frame holds at some instructions.
#[derive(Clone)]
pub(crate) struct Point {
    pub site: SiteId,
    /// The position, in its function, of the instruction of the IR that is next or under way.
    pub number: u32,
    /// The registers of the IR that hold a reference with a further use.
    pub live_references: Arc<[Reg]>,
    /// During a call: the temporaries that wait for its end, the values that the caller has saved, and how it
    /// finds its frame again.
    pub pending: Box<[Reg]>,
    pub saved: Box<[(Reg, Cell)]>,
    pub way_back: WayBack,
}

/// From the top of the stack at a call to the caller's frame, for a convention with no dynamic link.
#[derive(Clone, Copy)]
pub(crate) enum WayBack {
    /// The top is at this height.
    Below(i64),
    /// A frame that grows as it runs has pushed its pointer, at this offset.
    Pushed(i64),
    Static,
}

/// An event that happens as control reaches an instruction.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub pc: Pc,
    pub event: Event,
    pub point: PointId,
}

pub(crate) struct PrimitiveCall {
    pub primitive: Primitive,
    pub arguments: Vec<Register>,
    pub result: Option<(Register, Type)>,
    /// Present if its accesses are checked.
    pub checked: Option<LibraryCall>,
}

pub struct Code<'a> {
    pub(crate) compiled: Compiled<'a>,
    pub(crate) map: MemoryMap,
    /// What the globals in a zone of their own and the static frames take.
    pub(crate) static_bytes: u64,
    /// The main program comes first.
    pub(crate) instructions: Vec<Instruction>,
    pub(crate) steps: Vec<Option<Step>>,
    pub(crate) point_of: Vec<PointId>,
    pub(crate) points: PrimaryMap<PointId, Point>,
    /// In order of their instructions.
    pub(crate) marks: Vec<Mark>,
    pub(crate) probes: Probes,
    /// What instructions are for, in order, where the listing can say.
    pub(crate) remarks: Vec<(Pc, Remark)>,
    /// The values that follow the registers in the file.
    pub(crate) constants: Vec<(Type, u64)>,
    pub(crate) primitive_calls: Vec<PrimitiveCall>,
    pub(crate) entries: PrimaryMap<FunctionId, Pc>,
    pub(crate) frames: PrimaryMap<FunctionId, FrameTable>,
    /// Relative to the owner's frame pointer, or to the static base.
    pub(crate) slots: SecondaryMap<SlotId, Option<Cell>>,
    pub(crate) slot_variables: SecondaryMap<SlotId, Option<VariableId>>,
    /// How much of a frame's temporaries (in a varying frame, of its locals) is taken under each scope.
    pub(crate) scope_tops: SecondaryMap<ScopeId, u64>,
}

#[derive(Clone, Copy)]
pub(crate) enum Remark {
    Variable(VariableId),
    Role(&'static str),
}

impl<'a> Code<'a> {
    pub fn compiled(&self) -> Compiled<'a> {
        self.compiled
    }

    pub(crate) fn point_at(&self, pc: Pc) -> &Point {
        &self.points[self.point_of[pc as usize]]
    }

    /// The instruction that a code address stands for, if it is one.
    #[inline]
    pub(crate) fn pc_of(&self, address: u64) -> Option<Pc> {
        let pc = address.wrapping_sub(CODE_ORIGIN);
        (pc < self.instructions.len() as u64).then_some(pc as Pc)
    }

    /// The main program's frame pointer.
    pub(crate) fn main_frame(&self) -> u64 {
        let below = -self.frames[FunctionId::MAIN].layout.start();
        let on_stack = self.map.stack_base().wrapping_add_signed(self.map.growth.along(below));
        self.static_frame(FunctionId::MAIN).unwrap_or(on_stack)
    }

    pub(crate) fn static_base(&self) -> u64 {
        match self.compiled.organisation().memory.globals {
            Globals::MainFrame => self.main_frame(),
            Globals::Static => self.map.statics.start,
        }
    }

    /// Of a static variable or a literal.
    pub(crate) fn address_of(&self, kind: ThingKind) -> Option<u64> {
        match kind {
            ThingKind::Static(slot) => {
                let Cell { base, offset } = self.slots[slot]?;
                let base = if base == Register::STATIC_BASE { self.static_base() } else { self.main_frame() };
                Some(base.wrapping_add_signed(offset.into()))
            }
            ThingKind::Literal(constant) => Some(self.map.constants[constant]),
            _ => None,
        }
    }

    pub(crate) fn static_frame(&self, function: FunctionId) -> Option<u64> {
        let Cell { base, offset } = self.frames[function].origin;
        (base == Register::STATIC_BASE).then(|| self.map.statics.start.wrapping_add_signed(offset.into()))
    }

    /// An instruction's address as pictures and listings show it.
    pub(crate) fn shown_code(&self, pc: Pc) -> u64 {
        self.compiled.organisation().memory.load_address + u64::from(pc)
    }

    /// The function that the call at this point names.
    pub(crate) fn named_callee(&self, point: &Point) -> Option<FunctionId> {
        match self.op_at(point)? {
            Op::Call(call) => {
                if let lir::Callee::Function(function) = call.callee {
                    Some(function)
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// `None` at the end of a block.
    pub(crate) fn op_at(&self, point: &Point) -> Option<&'a Op> {
        let blocks = &self.compiled.ir().functions[self.compiled.ir().sites[point.site].function].blocks;
        let mut ops =
            blocks.values().flat_map(|block| block.body.iter().map(|next| Some(&next.op)).chain([None]));
        ops.nth(point.number as usize)?
    }

    pub(crate) fn function_at(&self, pc: Pc) -> FunctionId {
        self.compiled.ir().sites[self.point_at(pc).site].function
    }

    pub(crate) fn location(&self, function: FunctionId, local: Local) -> Option<Location> {
        match local {
            Local::Reg(reg) => self.frames[function].locations[reg],
            Local::Slot(slot) => self.slots[slot].map(Location::Memory),
        }
    }

    pub(crate) fn variable(&self, function: FunctionId, local: Local) -> Option<VariableId> {
        match local {
            Local::Reg(reg) => self.frames[function].variables[reg],
            Local::Slot(slot) => self.slot_variables[slot],
        }
    }

    pub(crate) fn register_name(&self, register: Register) -> String {
        register.name(&self.compiled.organisation().registers)
    }
}
