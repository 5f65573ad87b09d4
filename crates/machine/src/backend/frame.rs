//! Completes each frame: the plan has placed the variables, and this adds temporaries and saved registers.
//!
//! A *position* counts bytes of growth into the part that holds the temporaries. In a frame of varying size
//! that part is the locals, and temporaries take the cells that the plan left for pending operands.

use cranelift_entity::SecondaryMap;
use uplevel_hir::{RoutineId, VariableId};
use uplevel_lir::{self as lir, Callee, FunctionId, Local, Op, Passed, Reg, ScopeId, Signature, SlotId};
use uplevel_lower::Purpose;
use uplevel_storage::{
    ArgumentPlaces, Arrival, FrameKind, FrameLayout, FrameSize, Growth, Home, Links, Organisation, Part, WORD,
};

use super::RegVariables;
use super::allocate::{Candidate, allocate};
use super::analysis::{CallSite, Lives, ScopeExtents};
use crate::code::{Code, Compiled, FrameTable, Location};
use crate::instruction::Cell;
use crate::registers::Register;

/// What the emitter needs of a function besides its frame table.
pub(super) struct Usage {
    pub lives: Lives,
    /// For each call in order: the values that it saves, and the position of the top of the stack above them.
    pub saves: Vec<(Vec<(Reg, Cell)>, u64)>,
    /// The least position of the top of the stack, which covers the values that got no register.
    pub floor: u64,
}

/// The start of a callee's frame, as far as its signature tells it.
pub(super) struct Handover {
    pub arguments: ArgumentPlaces,
    result_bytes: u64,
    layout: FrameLayout,
}

impl Handover {
    pub(super) fn new(organisation: &Organisation, signature: &Signature) -> Handover {
        let arguments =
            organisation.place_arguments(signature.parameters.iter().map(|passed| match passed {
                Passed::Scalar(_) => None,
                Passed::Bytes(bytes) => Some(*bytes),
            }));
        let result_bytes = match signature.result {
            Some(Passed::Scalar(_)) => WORD,
            Some(Passed::Bytes(bytes)) => bytes,
            None => 0,
        };
        let layout = organisation.frame_layout(FrameKind::Called, |part| match part {
            Part::Arguments => arguments.bytes,
            Part::Result => result_bytes,
            _ => 0,
        });
        Handover { arguments, result_bytes, layout }
    }

    pub(super) fn bytes(&self) -> u64 {
        (self.layout.handed_over() - self.layout.start()) as u64
    }

    /// The offset of a part that is handed over, from the edge at which those end.
    pub(super) fn offset_from_top(&self, organisation: &Organisation, part: Part) -> Option<i64> {
        let offset = self.layout.offset_of(part).filter(|_| self.layout.is_handed_over(part))?;
        Some(offset - organisation.memory.stack_growth.along(self.layout.handed_over()))
    }
}

pub(super) fn callee_signature<'a>(program: &'a lir::Program, callee: &'a Callee) -> &'a Signature {
    match callee {
        Callee::Function(function) => &program.functions[*function].signature,
        Callee::Code(_, signature) => signature,
    }
}

pub(super) fn temporaries_part(organisation: &Organisation) -> Part {
    if organisation.frame.size == FrameSize::Varying { Part::Locals } else { Part::Temporaries }
}

/// Where the slots of intermediate values lie, and what each link of a scope takes among the temporaries.
pub(super) struct SlotPositions {
    of_slot: SecondaryMap<SlotId, u64>,
    /// Start and end.
    of_scope: SecondaryMap<ScopeId, Option<(u64, u64)>>,
    /// The bytes taken under each scope; less than its top where there are gaps.
    taken: SecondaryMap<ScopeId, u64>,
}

impl SlotPositions {
    /// Also fills in the code's `scope_tops`.
    pub(super) fn new(
        code: &mut Code,
        extents: &ScopeExtents,
        reg_variables: &RegVariables,
    ) -> SlotPositions {
        let compiled = code.compiled;
        let program = compiled.ir();
        let mut of_scope: SecondaryMap<ScopeId, Option<(u64, u64)>> = SecondaryMap::new();
        // The stretch that the variables declared under each scope take, which a temporary must avoid.
        let mut inner: SecondaryMap<ScopeId, Option<(u64, u64)>> = SecondaryMap::new();
        for (id, scope) in
            program.scopes.iter().rev().filter(|_| temporaries_part(compiled.organisation()) == Part::Locals)
        {
            let variable = extents.owners[id].and_then(|owner| match scope.local {
                Local::Reg(reg) => reg_variables[compiled.lowered.routines[owner]][reg],
                Local::Slot(slot) => code.slot_variables[slot],
            });
            if let Some(variable) = variable
                && let Home::Local(start) = compiled.plan.variables[variable].home
            {
                of_scope[id] = Some((start, start + room(compiled, variable)));
            }
            if let Some(outer) = scope.outer {
                let stretches = [inner[outer], inner[id], of_scope[id]].into_iter().flatten();
                inner[outer] = stretches.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
            }
        }

        let (mut of_slot, mut taken) = (SecondaryMap::new(), SecondaryMap::new());
        for (id, scope) in &program.scopes {
            let (top, taken_outside) =
                scope.outer.map_or((0, 0), |outer| (code.scope_tops[outer], taken[outer]));
            if let Local::Slot(slot) = scope.local
                && code.slot_variables[slot].is_none()
            {
                let bytes = program.slots[slot].bytes.next_multiple_of(WORD);
                let in_the_way = inner[id].filter(|&(start, _)| start < top + bytes);
                of_slot[slot] = in_the_way.map_or(top, |(_, end)| end.next_multiple_of(WORD).max(top));
                of_scope[id] = Some((of_slot[slot], of_slot[slot] + bytes));
            }
            let (start, end) = of_scope[id].unwrap_or((0, 0));
            code.scope_tops[id] = top.max(end.next_multiple_of(WORD));
            taken[id] = taken_outside + (end - start).next_multiple_of(WORD);
        }
        SlotPositions { of_slot, of_scope, taken }
    }

    /// The free cells under a scope from the lowest up: its gaps, and then all those above its top.
    fn free_cells(
        &self,
        code: &Code,
        scope: Option<ScopeId>,
        floor: u64,
    ) -> impl Iterator<Item = u64> + use<> {
        let top = scope.map_or(0, |scope| code.scope_tops[scope]);
        let mut gaps = Vec::new();
        if scope.is_some_and(|scope| self.taken[scope] < top) {
            let chain = std::iter::successors(scope, |&link| code.compiled.ir().scopes[link].outer);
            let mut stretches: Vec<(u64, u64)> = chain.filter_map(|link| self.of_scope[link]).collect();
            stretches.sort_unstable();
            let mut free = 0;
            for (start, end) in stretches {
                gaps.push(free..start / WORD);
                free = free.max(end.div_ceil(WORD));
            }
        }
        gaps.into_iter().flatten().chain(top.max(floor) / WORD..).map(|cell| cell * WORD)
    }
}

fn room(compiled: Compiled, variable: VariableId) -> u64 {
    compiled.plan.layouts.of_variable(compiled.tree, variable).0
}

/// Where something lies, before the frame's parts have their sizes.
#[derive(Clone, Copy)]
enum Wish {
    Register(Register),
    Planned(VariableId),
    Argument(u64),
    Part(Part),
    /// A position and a size.
    Temporary(u64, u64),
}

/// Adds the function's frame table, and the cells of its slots, to the code.
pub(super) fn arrange(
    code: &mut Code,
    id: FunctionId,
    variables: SecondaryMap<Reg, Option<VariableId>>,
    extents: &ScopeExtents,
    positions: &SlotPositions,
) -> Usage {
    let compiled = code.compiled;
    let (organisation, function) = (compiled.organisation(), &compiled.ir().functions[id]);
    let own = Handover::new(organisation, &function.signature);
    let mut is_pinned: SecondaryMap<Reg, bool> = SecondaryMap::new();
    for (reg, variable) in variables.iter() {
        is_pinned[reg] = variable.is_some_and(|variable| !compiled.is_transient(variable));
    }
    for parameter in &function.parameters {
        if let &Local::Reg(reg) = parameter {
            is_pinned[reg] = true;
        }
    }
    let has_cell = |reg: Reg| {
        variables[reg].is_some_and(|variable| compiled.plan.variables[variable].home != Home::Free)
    };
    let (lives, liveness) = Lives::new(compiled.ir(), id, extents, |reg| is_pinned[reg], has_cell);
    let slots_top = extents.of_function[id].iter().map(|&scope| code.scope_tops[scope]).max().unwrap_or(0);
    let locals_bytes = compiled.plan.routines[compiled.lowered.routines[id]].locals_bytes;
    let varying = organisation.frame.size == FrameSize::Varying;
    let spills_start = if varying { slots_top.max(locals_bytes.next_multiple_of(WORD)) } else { slots_top };
    let (wishes, spills_end) =
        place_registers(compiled, id, &own, (&variables, &is_pinned), &lives, spills_start);
    let floor = if spills_end > spills_start { spills_end } else { 0 };

    let register_of = |reg: Reg| match wishes[reg] {
        Some(Wish::Register(register)) => Some(register),
        _ => None,
    };
    let in_caller_saved = |&reg: &Reg| register_of(reg).is_some_and(|register| !register.is_callee_saved());
    let exposed_variables: Vec<Reg> =
        is_pinned.keys().filter(|&reg| is_pinned[reg]).filter(in_caller_saved).collect();
    let saves_at = |call: &CallSite| {
        let scope = compiled.ir().sites[call.site].scope;
        let in_scope = exposed_variables
            .iter()
            .filter(|&&reg| lives.intervals[reg].is_some_and(|i| i.spans(call.number)));
        let saved = in_scope.chain(&call.pending).copied().filter(in_caller_saved);
        let saves: Vec<(Reg, u64)> = saved.zip(positions.free_cells(code, scope, floor)).collect();
        let top = scope.map_or(0, |scope| code.scope_tops[scope]).max(floor);
        let top = saves.last().map_or(top, |&(_, position)| top.max(position + WORD));
        (saves, top)
    };
    let saves: Vec<_> = lives.calls.iter().map(saves_at).collect();
    let temporaries_bytes = saves.iter().map(|&(_, top)| top).fold(spills_end, u64::max);

    let mut callee_saved: Vec<Register> = function.registers.keys().filter_map(register_of).collect();
    callee_saved.retain(|register| register.is_callee_saved() && id != FunctionId::MAIN);
    callee_saved.sort_unstable_by_key(|register| register.0);
    callee_saved.dedup();
    let handovers = function.ops().filter_map(|op| match op {
        Op::Call(call) => {
            Some(Handover::new(organisation, callee_signature(compiled.ir(), &call.callee)).bytes())
        }
        _ => None,
    });
    let outgoing_bytes = handovers.max().unwrap_or(0);
    let grows = function.reserves_stack();
    let pushes = grows || !organisation.frame.parts.contains(&Part::OutgoingArguments);
    let is_static = compiled.plan.has_static_frames();
    let kind = match id {
        FunctionId::MAIN => FrameKind::Main,
        _ if organisation.registers.leaves_keep_return_address && function.is_leaf() => FrameKind::Leaf,
        _ => FrameKind::Called,
    };
    let purposes = &compiled.lowered.purposes;
    let display = function.slots.iter().find(|&&slot| purposes[slot] == Some(Purpose::OwnDisplay));
    let layout = organisation.frame_layout(kind, |part| match part {
        Part::Display => display.map_or(0, |&slot| compiled.ir().slots[slot].bytes),
        Part::Arguments => own.arguments.bytes,
        Part::Result => own.result_bytes,
        // Links lead to the main program's frame, which must not share its address with the next.
        Part::Locals
            if !varying
                && organisation.strategy.links != Links::None
                && id == FunctionId::MAIN
                && organisation.frame.main.is_empty()
                && organisation.memory.stack_growth == Growth::Up =>
        {
            locals_bytes.max(WORD)
        }
        Part::Locals if !varying => locals_bytes,
        Part::Locals | Part::Temporaries => temporaries_bytes,
        Part::SavedRegisters => callee_saved.len() as u64 * WORD,
        _ if pushes => 0,
        _ => outgoing_bytes,
    });

    let origin =
        if is_static { place_static_frame(code, &layout) } else { Cell { base: Register::FRAME, offset: 0 } };
    let cell = |wish: Wish| resolve(compiled, origin, &layout, wish);
    let mut locations = SecondaryMap::new();
    for (reg, wish) in wishes.iter() {
        locations[reg] = wish
            .map(|wish| register_of(reg).map_or_else(|| Location::Memory(cell(wish)), Location::Register));
    }
    let own_variables = compiled.plan.routines[compiled.lowered.routines[id]].variables.iter();
    let fixed = own_variables.filter_map(|&variable| match compiled.lowered.variables[variable]? {
        Local::Slot(slot) => compiled.ir().slots[slot].owner.is_none().then_some(slot),
        Local::Reg(_) => None,
    });
    for slot in function.slots.iter().copied().chain(fixed) {
        let wish = match (code.slot_variables[slot], purposes[slot]) {
            (Some(variable), _) => Wish::Planned(variable),
            (_, Some(Purpose::OwnDisplay)) => Wish::Part(Part::Display),
            (_, Some(Purpose::SavedEntry)) => Wish::Part(Part::StaticLink),
            _ if function.environment == Some(Local::Slot(slot)) => Wish::Part(Part::StaticLink),
            _ => Wish::Temporary(
                positions.of_slot[slot],
                compiled.ir().slots[slot].bytes.next_multiple_of(WORD),
            ),
        };
        code.slots[slot] = Some(cell(wish));
    }
    let in_cells = |(saves, top): (Vec<(Reg, u64)>, u64)| {
        (saves.into_iter().map(|(reg, position)| (reg, cell(Wish::Temporary(position, WORD)))).collect(), top)
    };
    let saves = saves.into_iter().map(in_cells).collect();
    let saved_cell = |number: u64| origin.plus(layout.offset_in(Part::SavedRegisters, number * WORD, WORD));
    let saved = callee_saved.into_iter().zip((0..).map(saved_cell)).collect();
    let pushed = if pushes { outgoing_bytes + WORD } else { 0 };
    let built = if kind == FrameKind::Main { layout.start() } else { layout.handed_over() };
    let reach = if is_static { 0 } else { (layout.end() - built) as u64 + pushed };
    let (arrivals, keeps_return_address) = (own.arguments.arrivals, kind == FrameKind::Leaf);
    code.frames.push(FrameTable {
        layout,
        origin,
        arrivals,
        keeps_return_address,
        locations,
        variables,
        liveness,
        saved,
        reach,
        grows,
        pushes,
    });
    Usage { lives, saves, floor }
}

/// Adds a frame to the static data, and gives the place of its frame pointer.
fn place_static_frame(code: &mut Code, layout: &FrameLayout) -> Cell {
    let organisation = code.compiled.organisation();
    let start = code.static_bytes.next_multiple_of(if organisation.frame.aligned { 2 * WORD } else { WORD });
    code.static_bytes = start + (layout.end() - layout.start()) as u64;
    let lowest = if organisation.memory.stack_growth == Growth::Up { layout.start() } else { -layout.end() };
    Cell { base: Register::STATIC_BASE, offset: 0 }.plus(start as i64 - lowest)
}

/// A wish for each register of the IR that is used, and the end of those that are spilled from `spills` on.
fn place_registers(
    compiled: Compiled,
    id: FunctionId,
    own: &Handover,
    (variables, is_pinned): (&SecondaryMap<Reg, Option<VariableId>>, &SecondaryMap<Reg, bool>),
    lives: &Lives,
    mut spills: u64,
) -> (SecondaryMap<Reg, Option<Wish>>, u64) {
    let function = &compiled.ir().functions[id];
    let mut arrivals: SecondaryMap<Reg, Option<Arrival>> = SecondaryMap::new();
    for (&local, &arrival) in function.parameters.iter().zip(&own.arguments.arrivals) {
        if let Local::Reg(reg) = local {
            arrivals[reg] = Some(arrival);
        }
    }
    let mut wishes: SecondaryMap<Reg, Option<Wish>> = SecondaryMap::new();
    let mut candidates = Vec::new();
    for reg in function.registers.keys() {
        match (variables[reg], arrivals[reg]) {
            (Some(variable), _) if compiled.plan.variables[variable].home != Home::Free => {
                wishes[reg] = Some(Wish::Planned(variable));
            }
            _ if function.environment == Some(Local::Reg(reg)) => {
                wishes[reg] = Some(Wish::Part(Part::StaticLink))
            }
            (_, Some(Arrival::Memory(offset))) => wishes[reg] = Some(Wish::Argument(offset)),
            (_, arrival) if lives.intervals[reg].is_some() => {
                let arrives_in = if let Some(Arrival::Register(number)) = arrival {
                    Some(Register::argument(number))
                } else {
                    None
                };
                candidates.push(Candidate { reg, is_variable: is_pinned[reg], arrives_in });
            }
            _ => {}
        }
    }
    let wanting: Vec<Reg> = candidates.iter().map(|candidate| candidate.reg).collect();
    let registers = allocate(&compiled.organisation().registers, lives, candidates);
    for reg in wanting {
        wishes[reg] = Some(registers[reg].map_or_else(
            || {
                spills += WORD;
                Wish::Temporary(spills - WORD, WORD)
            },
            Wish::Register,
        ));
    }
    (wishes, spills)
}

fn resolve(compiled: Compiled, origin: Cell, layout: &FrameLayout, wish: Wish) -> Cell {
    let in_frame = |offset: i64| origin.plus(offset);
    let argument = |offset: u64| in_frame(layout.offset_of(Part::Arguments).unwrap_or(0) + offset as i64);
    match wish {
        Wish::Planned(variable) => {
            let cell = match compiled.plan.variables[variable].home {
                Home::Local(position) => {
                    in_frame(layout.offset_in(Part::Locals, position, room(compiled, variable)))
                }
                Home::Result => in_frame(layout.offset_of(Part::Result).unwrap_or(0)),
                Home::Argument(offset) => argument(offset),
                Home::Static(offset) => Cell { base: Register::STATIC_BASE, offset: offset as i32 },
                Home::Free | Home::Nowhere => unreachable!("a variable in memory has a planned home"),
            };
            // Where the globals are the main program's frame, the static base is that frame's pointer.
            let is_global = compiled.tree.variables[variable].owner == RoutineId::MAIN;
            if is_global { Cell { base: Register::STATIC_BASE, ..cell } } else { cell }
        }
        Wish::Argument(offset) => argument(offset),
        Wish::Part(part) => in_frame(layout.offset_of(part).expect("the frame has the part that it uses")),
        Wish::Temporary(position, bytes) => {
            in_frame(layout.offset_in(temporaries_part(compiled.organisation()), position, bytes))
        }
        Wish::Register(_) => unreachable!("a register is no cell"),
    }
}
