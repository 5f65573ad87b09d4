//! Decodes the stack, the static data and the registers of a stopped machine.

use rustc_hash::{FxHashMap, FxHashSet};
use uplevel_hir::{Mode, Role, RoutineId, TypeKind, VariableId};
use uplevel_lir::{FunctionId, HEADER_BYTES, Header, Local, Type};
use uplevel_lower::scalar_type;
use uplevel_runtime::Address;
use uplevel_snapshot::{
    self as snapshot, Cell, CellRole, Event, Frame, Inspect, Reader, Snapshot, UNSET, Variable,
};
use uplevel_storage::{FrameSize, Globals, Part, WORD};

use crate::code::{Code, Location, Point};
use crate::execute::{Machine, State};
use crate::heap_view;
use crate::registers::Register;
use crate::stack::{Activation, Spot, Walk};

/// So many of the oldest frames are kept, and as many of the newest.
const KEPT_FRAMES: usize = 10_000;

/// A reference with no further use is no root, so what it holds may be stale.
const DEAD: &str = "dead";

impl Inspect for State<'_> {
    fn bits(&self, address: u64, bytes: u64) -> Option<u64> {
        let read = self.memory.read(address, bytes).ok().filter(|_| self.memory.is_set(address, bytes))?;
        Some(read.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    fn shown(&self, address: u64) -> Option<u64> {
        self.code.map.shown(address)
    }

    fn routine_at(&self, code: u64) -> Option<&str> {
        Some(&self.code.compiled.ir().functions[self.code.function_at(self.code.pc_of(code)?)].name)
    }

    fn elements(&self, object: u64) -> Option<(u64, u64)> {
        Some((object + HEADER_BYTES, Header(self.bits(object, HEADER_BYTES)?).length()))
    }
}

pub(crate) struct View<'v, 'a> {
    machine: &'v Machine<'a>,
    state: &'v State<'a>,
    code: &'a Code<'a>,
    /// Where the newest activation stands.
    point: &'a Point,
    reader: Reader<'v>,
}

/// An activation, and where its values were found.
struct Found<'a> {
    activation: Activation<'a>,
    /// 0 for the newest.
    age: u64,
    /// What exists under its scope, the oldest first.
    locals: Vec<(Local, Spot)>,
    /// Where its frame ends: the next one starts there, or else the stack does.
    end: Address,
}

impl<'v, 'a> View<'v, 'a> {
    pub(crate) fn new(machine: &'v Machine<'a>, point: &'a Point) -> Self {
        let (state, code) = (&machine.state, machine.state.code);
        let compiled = code.compiled;
        let reader = Reader {
            program: compiled.tree,
            layouts: &compiled.plan.layouts,
            file: compiled.sources.main(),
            addressing: compiled.addressing(),
            memory: state,
        };
        View { machine, state, code, point, reader }
    }

    /// The values of the newest activation's parameters.
    pub(crate) fn arguments(&self) -> Vec<String> {
        let mut walk = Walk::new(self.state, self.point);
        let activation = walk.next(self.state).expect("there is a newest activation");
        let parameters = &self.code.compiled.ir().functions[activation.function].parameters;
        let value = |&local: &Local| {
            let variable = self.code.variable(activation.function, local)?;
            Some(self.value(variable, walk.spot(self.code, activation, local)?).0)
        };
        parameters.iter().filter_map(value).collect()
    }

    /// Without the program's output.
    pub(crate) fn snapshot(&self, moment: String, event: Option<Event>) -> Snapshot {
        let compiled = self.code.compiled;
        let (mut found, depth, roots) = self.find_activations();
        let main = found.pop_if(|oldest| oldest.activation.function == FunctionId::MAIN);
        let calls = depth - u64::from(main.is_some());

        // Each older frame is decoded before the newer ones, in whose cells its registers are saved.
        let mut saved = FxHashMap::default();
        let main = main.map(|main| self.frame(&main, 0, &mut saved));
        let frames: Vec<Frame> =
            found.iter().rev().map(|found| self.frame(found, calls - found.age, &mut saved)).collect();
        let (globals, main_cells) = main.map(|main| (main.variables, main.cells)).unwrap_or_default();
        let in_statics =
            |cell: &Cell| self.state.shown(self.code.map.shared.start).is_some_and(|end| cell.address < end);
        let (static_cells, main_cells) = main_cells.into_iter().partition(in_statics);

        let (heap, omitted_blocks) = heap_view::blocks(self.machine, &self.reader, roots);
        let ends = [self.code.map.stack_base(), self.state.registers[Register::TOP.index()]];
        let [base, top] = ends.map(|end| self.state.shown(end).unwrap_or(0));
        let span = compiled.ir().sites[self.point.site].span;
        let (file, line) = (compiled.sources.file_of(span), compiled.line(self.point.site));
        Snapshot {
            step: self.machine.steps(),
            file: file.name().to_owned(),
            line,
            source: file.line_text(line).to_owned(),
            moment,
            organisation: compiled.organisation().name.clone(),
            addressing: compiled.addressing(),
            registers: self.registers(frames.last()),
            stack: base.min(top)..base.max(top),
            globals,
            static_cells,
            main_cells,
            omitted_frames: calls - frames.len() as u64,
            frames,
            heap,
            omitted_blocks,
            result: if let Some(Event::Returning(routine)) = event { self.result(routine) } else { None },
            output: String::new(),
        }
    }

    /// The activations that are kept, the newest first; how many there are in all; and all their roots.
    fn find_activations(&self) -> (Vec<Found<'a>>, u64, Vec<Address>) {
        let (code, state) = (self.code, self.state);
        let mut depth = 0;
        let mut walk = Walk::new(state, self.point);
        let mut roots = Vec::new();
        while let Some(activation) = walk.next(state) {
            roots.extend(walk.roots(code, activation).map(|root| root.read(state, Type::Ref).0));
            depth += 1;
        }

        let mut found = Vec::new();
        let mut walk = Walk::new(state, self.point);
        let mut end = state.registers[Register::TOP.index()];
        for age in 0..depth {
            let activation = walk.next(state).expect("the first walk came this far");
            if age < KEPT_FRAMES as u64 || depth - age <= KEPT_FRAMES as u64 + 1 {
                let in_scope =
                    code.compiled.ir().locals(code.compiled.ir().sites[activation.point.site].scope);
                let mut locals: Vec<_> =
                    in_scope.filter_map(|local| Some((local, walk.spot(code, activation, local)?))).collect();
                locals.reverse();
                found.push(Found { activation, age, locals, end });
            }
            end = self.start_of(activation);
        }
        (found, depth, roots)
    }

    /// The edge at which a frame begins.
    fn start_of(&self, activation: Activation) -> Address {
        let start = self.code.frames[activation.function].layout.start();
        activation.frame.wrapping_add_signed(self.code.map.growth.along(start))
    }

    fn link(&self, function: FunctionId, frame: Address, part: Part) -> Option<Address> {
        self.state.bits(frame.wrapping_add_signed(self.code.frames[function].layout.offset_of(part)?), WORD)
    }

    /// `saved` names the variables of older frames by the cell that holds each.
    fn frame(&self, found: &Found, depth: u64, saved: &mut FxHashMap<Address, Cell>) -> Frame {
        let (code, compiled, activation) = (self.code, self.code.compiled, found.activation);
        let routine = compiled.lowered.routines[activation.function];
        let (mut variables, mut cells) = (Vec::new(), Vec::new());
        for &(local, spot) in &found.locals {
            match (code.variable(activation.function, local), local, spot) {
                (Some(id), ..) => {
                    let (variable, own_cells) = self.variable(activation, id, local, spot);
                    match (&variable.register, spot) {
                        (Some(register), Spot::Memory(address)) => {
                            let name = format!(
                                "{register} ({} of {})",
                                variable.name, compiled.tree.routines[routine].name
                            );
                            let content = (variable.value.clone(), variable.points_to);
                            saved.insert(
                                address,
                                self.reader.cell(address, WORD, CellRole::SavedRegister, &name, content),
                            );
                        }
                        _ => cells.extend(own_cells),
                    }
                    variables
                        .extend((compiled.tree.variables[id].role != Role::Temporary).then_some(variable));
                }
                (None, Local::Slot(slot), Spot::Memory(address)) => {
                    let ty = compiled.lowered.temporaries[slot]
                        .expect("a slot in scope is a variable or a temporary");
                    cells.extend(self.reader.cells(address, ty, CellRole::Temporary, ""));
                }
                _ => {}
            }
        }
        self.add_undeclared(found, routine, &mut variables, &mut cells);
        self.add_control_cells(activation, saved, &mut cells);
        self.fill_gaps(self.start_of(activation), found.end, &mut cells);

        let shown_link = |part| {
            self.link(activation.function, activation.frame, part).and_then(|link| self.state.shown(link))
        };
        Frame {
            routine: compiled.tree.routines[routine].name.clone(),
            depth,
            level: compiled.plan.routines[routine].level.0,
            line: compiled.line(activation.point.site),
            base: self.state.shown(activation.frame).unwrap_or(0),
            static_link: shown_link(Part::StaticLink),
            dynamic_link: shown_link(Part::DynamicLink),
            variables,
            cells,
        }
    }

    /// The value of a variable as its language writes it, and where its own storage points.
    fn value(&self, id: VariableId, spot: Spot) -> (String, Option<u64>) {
        let tree = self.code.compiled.tree;
        let variable = &tree.variables[id];
        let bits =
            |ty: Type| Some(spot.read(self.state, ty)).filter(|&(_, is_set)| is_set).map(|(bits, _)| bits);
        match (variable.mode, scalar_type(&tree.types[variable.ty]), spot) {
            (Mode::Reference, ..) => {
                let pointer = self.reader.pointer(bits(Type::Ptr));
                let is_open = matches!(tree.types[variable.ty].kind, TypeKind::OpenArray { .. });
                let target =
                    bits(Type::Ptr).filter(|_| !is_open).map(|target| self.reader.text(target, variable.ty));
                (target.unwrap_or(pointer.0), pointer.1)
            }
            (_, Some(ty), _) => self.reader.scalar(bits(ty), variable.ty),
            (_, None, Spot::Memory(address)) => (self.reader.text(address, variable.ty), None),
            (_, None, Spot::Register(_)) => unreachable!("aggregates lie in memory"),
        }
    }

    fn variable(
        &self,
        activation: Activation,
        id: VariableId,
        local: Local,
        spot: Spot,
    ) -> (Variable, Vec<Cell>) {
        let compiled = self.code.compiled;
        let declared = &compiled.tree.variables[id];
        let registers = &compiled.ir().functions[activation.function].registers;
        let is_dead = matches!(local, Local::Reg(reg) if registers[reg] == Type::Ref && !activation.point.live_references.contains(&reg));
        let (value, points_to) = if is_dead { (DEAD.to_owned(), None) } else { self.value(id, spot) };
        let address = if let Spot::Memory(address) = spot { Some(address) } else { None };
        let variable = Variable { value, points_to, ..self.unset_variable(activation.function, id, address) };
        let cells = address.map_or(Vec::new(), |address| {
            let cell =
                |content| vec![self.reader.cell(address, WORD, variable.role, &variable.name, content)];
            match declared.mode {
                _ if is_dead => cell((DEAD.to_owned(), None)),
                Mode::Reference => cell(self.reader.pointer(self.state.bits(address, WORD))),
                Mode::Value => self.reader.cells(address, declared.ty, variable.role, &variable.name),
            }
        });
        (variable, cells)
    }

    fn unset_variable(&self, function: FunctionId, id: VariableId, address: Option<Address>) -> Variable {
        let compiled = self.code.compiled;
        let declared = &compiled.tree.variables[id];
        let register =
            match compiled.lowered.variables[id].and_then(|local| self.code.location(function, local)) {
                Some(Location::Register(register)) => Some(self.code.register_name(register)),
                _ => None,
            };
        Variable {
            name: declared.name.clone(),
            role: CellRole::of_variable(declared.role, declared.owner == RoutineId::MAIN),
            address: address.and_then(|address| self.state.shown(address)),
            register,
            value: UNSET.to_owned(),
            points_to: None,
        }
    }

    /// A frame of fixed size already holds the variables that an open block has still to declare.
    fn add_undeclared(
        &self,
        found: &Found,
        routine: RoutineId,
        variables: &mut Vec<Variable>,
        cells: &mut Vec<Cell>,
    ) {
        let (compiled, activation) = (self.code.compiled, found.activation);
        if compiled.organisation().frame.size != FrameSize::Fixed {
            return;
        }
        let here = compiled.ir().sites[activation.point.site].span;
        let in_scope: FxHashSet<Local> = found.locals.iter().map(|&(local, _)| local).collect();
        let walk = Walk::new(self.state, self.point);
        for &id in &compiled.plan.routines[routine].variables {
            let declared = &compiled.tree.variables[id];
            let is_ahead = compiled.plan.variables[id].block.is_some_and(|block| block.contains(here));
            let local = compiled.lowered.variables[id].filter(|local| is_ahead && !in_scope.contains(local));
            let Some(location) = local.and_then(|local| self.code.location(activation.function, local))
            else {
                continue;
            };
            if declared.role == Role::Temporary {
                continue;
            }
            let address = if let Location::Memory(cell) = location {
                Some(walk.address(activation, cell))
            } else {
                None
            };
            let variable = self.unset_variable(activation.function, id, address);
            let bytes = compiled.plan.layouts.of_variable(compiled.tree, id).0;
            let unset = (UNSET.to_owned(), None);
            cells.extend(
                address.map(|address| self.reader.cell(address, bytes, variable.role, &variable.name, unset)),
            );
            variables.push(variable);
        }
    }

    fn add_control_cells(
        &self,
        activation: Activation,
        saved: &mut FxHashMap<Address, Cell>,
        cells: &mut Vec<Cell>,
    ) {
        let (code, table) = (self.code, &self.code.frames[activation.function]);
        let at = |offset: i64| activation.frame.wrapping_add_signed(offset);
        for part in [Part::StaticLink, Part::DynamicLink, Part::ReturnAddress] {
            let (Some(offset), Some(role)) = (table.layout.offset_of(part), CellRole::of_part(part)) else {
                continue;
            };
            let word = self.state.bits(at(offset), WORD);
            let content = match word.and_then(|word| code.pc_of(word)).filter(|&pc| pc > 0) {
                Some(pc) => {
                    (format!("code {pc}, line {}", code.compiled.line(code.point_at(pc - 1).site)), None)
                }
                None => {
                    let target = word.and_then(|word| self.state.shown(word));
                    (target.map_or(UNSET.to_owned(), |target| self.reader.addressing.show(target)), target)
                }
            };
            cells.push(self.reader.cell(at(offset), WORD, role, "", content));
        }

        let registers = &code.compiled.ir().functions[activation.function].registers;
        let pending = activation.point.saved.iter().filter(|_| activation.is_waiting);
        let pending =
            pending.map(|&(reg, cell)| (cell, CellRole::Temporary, String::new(), Some(registers[reg])));
        let kept = table
            .saved
            .iter()
            .map(|&(register, cell)| (cell, CellRole::SavedRegister, code.register_name(register), None));
        for (cell, role, name, ty) in pending.chain(kept) {
            let address = at(i64::from(cell.offset));
            let content = match (ty, self.state.bits(address, WORD)) {
                (None, _) => (String::new(), None),
                (Some(_), None) => (UNSET.to_owned(), None),
                (Some(Type::Ptr | Type::Ref), Some(0)) => (code.compiled.tree.notation.null.to_owned(), None),
                (Some(Type::Ptr | Type::Ref), bits) => self.reader.pointer(bits),
                (Some(ty), Some(bits)) if ty.is_float() => (format!("{:?}", ty.to_float(bits)), None),
                (Some(_), Some(bits)) => ((bits as i64).to_string(), None),
            };
            cells.push(
                saved
                    .remove(&address)
                    .unwrap_or_else(|| self.reader.cell(address, WORD, role, &name, content)),
            );
        }
    }

    /// Sorts the cells, and adds one for each stretch of whole words between two edges that nothing uses now.
    fn fill_gaps(&self, edge: Address, other_edge: Address, cells: &mut Vec<Cell>) {
        cells.sort_by_key(|cell| cell.address);
        let (Some(low), Some(high)) =
            (self.state.shown(edge.min(other_edge)), self.state.shown(edge.max(other_edge)))
        else {
            return;
        };
        let word = WORD / self.reader.addressing.unit.bytes();
        let taken = cells
            .iter()
            .filter(|cell| cell.address >= low)
            .map(|cell| (cell.address, cell.address + cell.size));
        let mut gaps = Vec::new();
        let mut free = low;
        for (start, end) in taken.chain([(high, high)]) {
            let (address, until) = (free.next_multiple_of(word), start.min(high) / word * word);
            if address < until {
                let (name, value) = Default::default();
                gaps.push(Cell {
                    address,
                    size: until - address,
                    role: CellRole::Unused,
                    name,
                    value,
                    points_to: None,
                });
            }
            free = free.max(end);
        }
        cells.extend(gaps);
        cells.sort_by_key(|cell| cell.address);
    }

    fn registers(&self, newest: Option<&Frame>) -> Vec<snapshot::Register> {
        let (code, compiled) = (self.code, self.code.compiled);
        let organisation = compiled.organisation();
        let has_statics = organisation.memory.globals == Globals::MainFrame || compiled.plan.static_bytes > 0;
        let pointers = [Register::STATIC_BASE, Register::FRAME, Register::TOP]
            .into_iter()
            .skip(usize::from(!has_statics));
        let mut registers: Vec<(String, Address)> = pointers
            .map(|register| (code.register_name(register), self.state.registers[register.index()]))
            .collect();

        // The outer frames are not stored in registers, but found along the static links as they are needed.
        if let (Some(prefix), Some(newest)) = (&organisation.registers.outer_frames, newest) {
            let mut routine = compiled.lowered.routines[compiled.ir().sites[self.point.site].function];
            let mut frame = Some(self.state.registers[Register::FRAME.index()]);
            for hops in 1..newest.level {
                let function =
                    compiled.lowered.routines.iter().find(|&(_, &known)| known == routine).map(|(id, _)| id);
                frame = frame
                    .zip(function)
                    .and_then(|(frame, function)| self.link(function, frame, Part::StaticLink));
                registers.extend(frame.map(|frame| (format!("{prefix}{hops}"), frame)));
                routine = compiled.tree.routines[routine].parent.unwrap_or(RoutineId::MAIN);
            }
        }
        if self.state.heap_bytes > 0 {
            let base = code.map.heap_base();
            let top = base.wrapping_add_signed(-code.map.growth.along(self.state.heap_bytes as i64));
            registers.extend(organisation.registers.heap_base.clone().map(|name| (name, base)));
            registers.extend(organisation.registers.heap_top.clone().map(|name| (name, top)));
        }
        let shown = |(name, address)| Some(snapshot::Register { name, address: self.state.shown(address)? });
        registers.into_iter().filter_map(shown).collect()
    }

    fn result(&self, routine: RoutineId) -> Option<String> {
        let tree = self.code.compiled.tree;
        let ty = tree.routines[routine].signature.result;
        let (bits, is_set) = Spot::Register(Register::RESULT).read(self.state, Type::I64);
        match scalar_type(&tree.types[ty]) {
            Some(_) => Some(self.reader.scalar(is_set.then_some(bits), ty).0),
            None => tree.types[ty].is_aggregate().then(|| self.reader.text(bits, ty)),
        }
    }
}
