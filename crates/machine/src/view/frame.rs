//! Decodes one activation: its variables, and every cell of its frame.

use rustc_hash::{FxHashMap, FxHashSet};
use uplevel_hir::{Mode, Role, TypeKind, VariableId};
use uplevel_lir::{FunctionId, Local, Type};
use uplevel_lower::scalar_type;
use uplevel_runtime::Address;
use uplevel_snapshot::{Cell, CellRole, Frame, Inspect, Reader, UNSET, Value, Variable};
use uplevel_storage::{FrameSize, Part, WORD};

use super::{TypedPointer, View};
use crate::code::{Code, Location};
use crate::stack::{Activation, Spot, Walk};

/// A reference with no further use is no root, so what it holds may be stale.
const DEAD: &str = "dead";

/// An activation, and where its values were found.
pub(super) struct Found<'a> {
    pub activation: Activation<'a>,
    locals: Vec<(Local, Spot)>,
    /// Where its frame ends: the next one starts there, or else the stack does.
    end: Address,
}

impl<'a> Found<'a> {
    pub(super) fn new(
        code: &Code,
        walk: &Walk,
        activation: Activation<'a>,
        locals: impl Iterator<Item = Local>,
        end: Address,
    ) -> Self {
        let locals = locals.filter_map(|local| Some((local, walk.spot(code, activation, local)?))).collect();
        Found { activation, locals, end }
    }

    fn variables(&self, code: &Code) -> impl Iterator<Item = (VariableId, Local, Spot)> {
        self.locals
            .iter()
            .filter_map(|&(local, spot)| Some((code.variable(self.activation.function, local)?, local, spot)))
    }
}

/// What decoding the frames finds for the parts that are decoded later.
#[derive(Default)]
pub(super) struct Gathered {
    /// The cells in which calls have saved older frames' variables.
    saved: FxHashMap<Address, Cell>,
    pub pointers: Vec<TypedPointer>,
}

impl View<'_, '_> {
    pub(super) fn frame(&self, found: &Found, depth: u64, gathered: &mut Gathered) -> Frame {
        let (compiled, activation) = (self.code.compiled, found.activation);
        let routine = compiled.lowered.routines[activation.function];
        let bounds = self.bounds(found);
        let reader = Reader { bounds: &bounds, ..self.reader };
        let (mut variables, mut cells) = (Vec::new(), Vec::new());
        for (id, local, spot) in found.variables(self.code) {
            let variable = self.variable(&reader, activation, id, local, spot);
            self.gather_pointers(&reader, id, spot, &mut gathered.pointers);
            match (&variable.register, spot) {
                (Some(register), Spot::Memory(address)) => {
                    let name =
                        format!("{register} ({} of {})", variable.name, compiled.tree.routines[routine].name);
                    let content = (variable.value.clone(), variable.points_to);
                    gathered
                        .saved
                        .insert(address, reader.cell(address, WORD, CellRole::SavedRegister, &name, content));
                }
                (None, Spot::Memory(address)) => {
                    cells.extend(self.variable_cells(&reader, id, &variable, address))
                }
                _ => {}
            }
            if let Some(elements) = self.reserved_elements(&reader, found, id, spot) {
                cells.extend(reader.cells(elements, CellRole::Element, &variable.name));
            }
            variables.extend((compiled.tree.variables[id].role != Role::Temporary).then_some(variable));
        }
        for &(local, spot) in &found.locals {
            if let (Local::Slot(slot), Spot::Memory(address)) = (local, spot)
                && let Some(ty) = compiled.lowered.temporaries[slot]
            {
                cells.extend(reader.cells(reader.value(address, ty), CellRole::Temporary, ""));
            }
        }
        self.add_undeclared(found, &mut variables, &mut cells);
        self.add_control_cells(activation, &mut cells);
        self.add_saved_cells(activation, &mut gathered.saved, &mut cells);
        self.fill_gaps(activation.start(self.code), found.end, &mut cells);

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

    /// Leaves out what the compiler added to the parameters that the user wrote.
    pub(super) fn argument_values(&self, found: &Found) -> Vec<String> {
        let bounds = self.bounds(found);
        let reader = Reader { bounds: &bounds, ..self.reader };
        let written = found
            .variables(self.code)
            .filter(|&(id, ..)| reader.program.variables[id].role == Role::Parameter);
        written.map(|(id, _, spot)| self.content(&reader, id, spot).0).collect()
    }

    fn bounds(&self, found: &Found) -> Vec<(VariableId, i64)> {
        let tree = self.code.compiled.tree;
        let bound = |(id, _, spot): (VariableId, Local, Spot)| {
            let ty = Some(&tree.variables[id]).filter(|variable| variable.role == Role::Bound)?.ty;
            Some((id, self.reader.integer_value(spot.bits(self.state, scalar_type(&tree.types[ty])?), ty)?))
        };
        found.variables(self.code).filter_map(bound).collect()
    }

    /// The value of a variable in memory, be it its own or the one that it is another name for.
    fn value_in_memory(&self, reader: &Reader, id: VariableId, spot: Spot) -> Option<Value> {
        let variable = &reader.program.variables[id];
        let address = match (variable.mode, spot) {
            (Mode::Reference, _) => spot.bits(self.state, Type::Ptr)?,
            (Mode::Value, Spot::Memory(address)) => address,
            (Mode::Value, Spot::Register(_)) => return None,
        };
        Some(reader.value(address, variable.ty))
    }

    /// The value of a variable as its language writes it, and where its own storage points.
    fn content(&self, reader: &Reader, id: VariableId, spot: Spot) -> (String, Option<u64>) {
        let variable = &reader.program.variables[id];
        let text =
            || self.value_in_memory(reader, id, spot).map_or(UNSET.to_owned(), |value| reader.text(value));
        match (variable.mode, scalar_type(&reader.program.types[variable.ty])) {
            (Mode::Reference, _) => (text(), reader.pointer(spot.bits(self.state, Type::Ptr)).1),
            (Mode::Value, Some(ty)) => reader.scalar(spot.bits(self.state, ty), variable.ty),
            (Mode::Value, None) => (text(), None),
        }
    }

    fn gather_pointers(&self, reader: &Reader, id: VariableId, spot: Spot, pointers: &mut Vec<TypedPointer>) {
        let ty = reader.program.variables[id].ty;
        match self.value_in_memory(reader, id, spot) {
            Some(value) => reader.for_each_pointer(value, &mut |ty, address| pointers.push((ty, address))),
            None if matches!(reader.program.types[ty].kind, TypeKind::Pointer(_)) => {
                pointers.extend(spot.bits(self.state, Type::Ptr).map(|address| (ty, address)));
            }
            None => {}
        }
    }

    /// The elements of an open array for which this frame has reserved room.
    fn reserved_elements(&self, reader: &Reader, found: &Found, id: VariableId, spot: Spot) -> Option<Value> {
        let value = self
            .value_in_memory(reader, id, spot)
            .filter(|_| self.code.compiled.plan.variables[id].reserves_room)?;
        let start = found.activation.start(self.code);
        (start.min(found.end)..start.max(found.end)).contains(&value.address).then_some(value)
    }

    fn variable(
        &self,
        reader: &Reader,
        activation: Activation,
        id: VariableId,
        local: Local,
        spot: Spot,
    ) -> Variable {
        let registers = &self.code.compiled.ir().functions[activation.function].registers;
        let is_dead = matches!(local, Local::Reg(reg) if registers[reg] == Type::Ref && !activation.point.live_references.contains(&reg));
        let (value, points_to) =
            if is_dead { (DEAD.to_owned(), None) } else { self.content(reader, id, spot) };
        let address = if let Spot::Memory(address) = spot { Some(address) } else { None };
        Variable { value, points_to, ..self.unset_variable(activation.function, id, address) }
    }

    fn variable_cells(
        &self,
        reader: &Reader,
        id: VariableId,
        variable: &Variable,
        address: Address,
    ) -> Vec<Cell> {
        let declared = &reader.program.variables[id];
        let cell = |content| vec![reader.cell(address, WORD, variable.role, &variable.name, content)];
        match declared.mode {
            Mode::Reference => cell(reader.pointer(self.state.bits(address, WORD))),
            Mode::Value if matches!(reader.program.types[declared.ty].kind, TypeKind::Reference(_)) => {
                cell((variable.value.clone(), variable.points_to))
            }
            Mode::Value => reader.cells(reader.value(address, declared.ty), variable.role, &variable.name),
        }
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
            name: if declared.role == Role::Temporary { String::new() } else { declared.name.clone() },
            role: CellRole::of_variable(declared),
            address: address.and_then(|address| self.state.shown(address)),
            register,
            value: UNSET.to_owned(),
            points_to: None,
        }
    }

    /// A frame of fixed size already holds the variables that an open block has still to declare.
    fn add_undeclared(&self, found: &Found, variables: &mut Vec<Variable>, cells: &mut Vec<Cell>) {
        let (compiled, activation) = (self.code.compiled, found.activation);
        if compiled.organisation().frame.size != FrameSize::Fixed {
            return;
        }
        let here = compiled.ir().sites[activation.point.site].span;
        let in_scope: FxHashSet<Local> = found.locals.iter().map(|&(local, _)| local).collect();
        let walk = Walk::new(self.state, self.point);
        for &id in &compiled.plan.routines[compiled.lowered.routines[activation.function]].variables {
            let is_ahead = compiled.plan.variables[id].block.is_some_and(|block| block.contains(here))
                && compiled.tree.variables[id].role != Role::Temporary;
            let local = compiled.lowered.variables[id].filter(|local| is_ahead && !in_scope.contains(local));
            let Some(location) = local.and_then(|local| self.code.location(activation.function, local))
            else {
                continue;
            };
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

    fn add_control_cells(&self, activation: Activation, cells: &mut Vec<Cell>) {
        let (code, layout) = (self.code, &self.code.frames[activation.function].layout);
        for (part, heights) in layout.parts() {
            let (Some(offset), Some(role)) = (layout.offset_of(part), CellRole::of_part(part)) else {
                continue;
            };
            let address = activation.frame.wrapping_add_signed(offset);
            let word = self.state.bits(address, WORD);
            let content = match (part, word.and_then(|word| code.pc_of(word))) {
                (Part::Result, _) if cells.iter().all(|cell| cell.role != role) => (UNSET.to_owned(), None),
                (Part::ReturnAddress, Some(pc @ 1..)) => {
                    (format!("code {pc}, line {}", code.compiled.line(code.point_at(pc - 1).site)), None)
                }
                (Part::StaticLink | Part::DynamicLink | Part::ReturnAddress, _) => {
                    match word.and_then(|word| self.state.shown(word)) {
                        Some(target) => (self.reader.addressing.show(target), Some(target)),
                        None => self.reader.pointer(word),
                    }
                }
                _ => continue,
            };
            cells.push(self.reader.cell(address, (heights.end - heights.start) as u64, role, "", content));
        }
    }

    /// The values that this activation keeps for its callers, and its own that it has saved for a call.
    fn add_saved_cells(
        &self,
        activation: Activation,
        variables: &mut FxHashMap<Address, Cell>,
        cells: &mut Vec<Cell>,
    ) {
        let code = self.code;
        let registers = &code.compiled.ir().functions[activation.function].registers;
        let pending = activation.point.saved.iter().filter(|_| activation.is_waiting);
        let pending =
            pending.map(|&(reg, cell)| (cell, CellRole::Temporary, String::new(), Some(registers[reg])));
        let kept = code.frames[activation.function].saved.iter();
        let kept =
            kept.map(|&(register, cell)| (cell, CellRole::SavedRegister, code.register_name(register), None));
        for (cell, role, name, ty) in pending.chain(kept) {
            let address = activation.frame.wrapping_add_signed(i64::from(cell.offset));
            let content = match (ty, self.state.bits(address, WORD)) {
                (None, _) => (String::new(), None),
                (Some(_), None) => (UNSET.to_owned(), None),
                (Some(Type::Ptr | Type::Ref), Some(0)) => (code.compiled.tree.notation.null.to_owned(), None),
                (Some(Type::Ptr | Type::Ref), bits) => self.reader.pointer(bits),
                (Some(ty), Some(bits)) if ty.is_float() => (format!("{:?}", ty.to_float(bits)), None),
                (Some(_), Some(bits)) => ((bits as i64).to_string(), None),
            };
            cells.push(
                variables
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
                    points_to_code: None,
                });
            }
            free = free.max(end);
        }
        cells.extend(gaps);
        cells.sort_by_key(|cell| cell.address);
    }
}
