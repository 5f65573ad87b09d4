//! Reads the layout of every frame from the frame tables.

use uplevel_hir::{Mode, Role, RoutineId, TypeId, VariableId};
use uplevel_snapshot::{
    CellRole, ControlCell, FieldLayout, Layout, NonLocal, Place, Reason, RoutineLayout, VariableLayout,
};
use uplevel_storage::{Arrival, Escape, EscapeCause, FrameSize, Home, Part, WORD};

use crate::code::{Code, Location};
use crate::instruction::Cell;
use crate::registers::Register;

/// The most fields that are listed for one variable.
const MOST_FIELDS: usize = 64;

struct Survey<'a> {
    code: &'a Code<'a>,
}

impl Code<'_> {
    pub fn layout(&self) -> Layout {
        let (tree, organisation) = (self.compiled.tree, self.compiled.organisation());
        let survey = Survey { code: self };
        let mut routines: Vec<RoutineId> = tree.bodies().skip(1).map(|(routine, _)| routine).collect();
        routines.retain(|&routine| !tree.routines[routine].is_library);
        routines.sort_by_key(|&routine| tree.routines[routine].span);
        Layout {
            organisation: organisation.name.clone(),
            title: organisation.title.clone(),
            addressing: self.compiled.addressing(),
            globals: survey.variables(RoutineId::MAIN),
            routines: routines.into_iter().filter_map(|routine| survey.routine(routine)).collect(),
        }
    }
}

impl Survey<'_> {
    fn units(&self, bytes: u64) -> u64 {
        bytes.div_ceil(self.code.compiled.addressing().unit.bytes())
    }

    fn place(&self, location: Location) -> Place {
        match location {
            Location::Register(register) => Place::Register { register: self.code.register_name(register) },
            Location::Memory(Cell { base, offset }) => {
                let unit = self.code.compiled.addressing().unit.bytes() as i64;
                Place::Memory {
                    base: self.code.register_name(base),
                    offset: i64::from(offset).div_euclid(unit),
                }
            }
        }
    }

    /// `None` for a variable in code that can never run.
    fn location(&self, variable: VariableId) -> Option<Location> {
        let compiled = self.code.compiled;
        self.code.location(
            compiled.lowered.functions[compiled.tree.variables[variable].owner]?,
            compiled.lowered.variables[variable]?,
        )
    }

    fn routine(&self, id: RoutineId) -> Option<RoutineLayout> {
        let compiled = self.code.compiled;
        let (routine, plan, table) = (
            &compiled.tree.routines[id],
            &compiled.plan.routines[id],
            &self.code.frames[compiled.lowered.functions[id]?],
        );
        let mut cells = Vec::new();
        let mut frame_bytes = 0;
        for (part, heights) in table.layout.parts() {
            let bytes = (heights.end - heights.start) as u64;
            let in_callers_frame = heights.end <= table.layout.handed_over()
                && table.layout.heights(Part::OutgoingArguments).is_some();
            frame_bytes += match part {
                Part::Locals if compiled.organisation().frame.size == FrameSize::Varying => plan.locals_bytes,
                _ if part == Part::Arguments || in_callers_frame => 0,
                _ => bytes,
            };
            let (Some(role), Some(offset)) = (CellRole::of_part(part), table.layout.offset_of(part)) else {
                continue;
            };
            let cell = |name, bytes, cell| ControlCell {
                role,
                name,
                size: self.units(bytes),
                home: self.place(Location::Memory(cell)),
            };
            match part {
                Part::Result
                    if plan.variables.iter().any(|&v| compiled.plan.variables[v].home == Home::Result) => {}
                Part::SavedRegisters => {
                    cells.extend(
                        table
                            .saved
                            .iter()
                            .map(|&(register, at)| cell(self.code.register_name(register), WORD, at)),
                    );
                }
                _ => cells.push(cell(
                    String::new(),
                    bytes,
                    Cell { base: Register::FRAME, offset: offset as i32 },
                )),
            }
        }
        let non_locals = plan.non_locals.iter().filter_map(|used| {
            let variable = &compiled.tree.variables[used.variable];
            if variable.role == Role::Temporary {
                return None;
            }
            let is_global = variable.owner == RoutineId::MAIN;
            let hops =
                if is_global { 0 } else { plan.level.hops_to(compiled.plan.routines[variable.owner].level) };
            let mut home = self.place(self.location(used.variable)?);
            if let (Place::Memory { base, .. }, 1..) = (&mut home, hops) {
                *base = match &compiled.organisation().registers.outer_frames {
                    Some(prefix) => format!("{prefix}{hops}"),
                    None => format!("{base} of {}", compiled.tree.routines[variable.owner].name),
                };
            }
            let (name, line) = (variable.name.clone(), compiled.sources.locate(used.span).line);
            Some(NonLocal { name, owner: self.name_unless_main(variable.owner), line, hops, home })
        });
        Some(RoutineLayout {
            name: routine.name.clone(),
            parent: routine.parent.and_then(|parent| self.name_unless_main(parent)),
            level: plan.level.0,
            line: compiled.sources.locate(routine.span).line,
            frame_size: self.units(frame_bytes),
            variables: self.variables(id),
            cells,
            non_locals: non_locals.collect(),
        })
    }

    fn name_unless_main(&self, routine: RoutineId) -> Option<String> {
        (routine != RoutineId::MAIN).then(|| self.code.compiled.tree.routines[routine].name.clone())
    }

    fn variables(&self, routine: RoutineId) -> Vec<VariableLayout> {
        let plan = &self.code.compiled.plan.routines[routine];
        let arrivals = plan.arguments.arrivals.iter().copied().map(Some).chain(std::iter::repeat(None));
        plan.variables
            .iter()
            .zip(arrivals)
            .filter_map(|(&variable, arrival)| self.variable(variable, arrival))
            .collect()
    }

    fn variable(&self, id: VariableId, arrival: Option<Arrival>) -> Option<VariableLayout> {
        let compiled = self.code.compiled;
        let variable =
            Some(&compiled.tree.variables[id]).filter(|variable| variable.role != Role::Temporary)?;
        let (location, escape) = (self.location(id)?, compiled.plan.variables[id].escape);
        let mut fields = Vec::new();
        if let (Location::Memory(cell), Mode::Value) = (location, variable.mode) {
            self.add_fields(&variable.name, variable.ty, cell, &mut fields);
        }
        Some(VariableLayout {
            name: variable.name.clone(),
            role: CellRole::of_variable(variable),
            type_name: compiled.tree.types[variable.ty].name.clone(),
            by_reference: variable.mode == Mode::Reference,
            line: compiled.sources.locate(variable.span).line,
            size: self.units(compiled.plan.layouts.of_variable(compiled.tree, id).0),
            escapes: escape.is_some(),
            why: escape.map(|escape| self.reason(escape)),
            home: self.place(location),
            arrives: arrival.map(|arrival| match arrival {
                Arrival::Register(number) => self.place(Location::Register(Register::argument(number))),
                Arrival::Memory(_) => self.place(location),
            }),
            fields,
        })
    }

    fn add_fields(&self, whole: &str, ty: TypeId, cell: Cell, fields: &mut Vec<FieldLayout>) {
        let (types, layouts) = (&self.code.compiled.tree.types, &self.code.compiled.plan.layouts);
        for (position, field) in types[ty].fields().iter().enumerate() {
            if fields.len() == MOST_FIELDS {
                return;
            }
            let cell =
                Cell { offset: cell.offset.wrapping_add(layouts.field_offset(ty, position) as i32), ..cell };
            if field.name.is_empty() {
                self.add_fields(whole, field.ty, cell, fields);
                continue;
            }
            let name = format!("{whole}.{}", field.name);
            let (size, home) = (self.units(layouts.bytes(field.ty)), self.place(Location::Memory(cell)));
            fields.push(FieldLayout {
                name: name.clone(),
                type_name: types[field.ty].name.clone(),
                size,
                home,
            });
            self.add_fields(&name, field.ty, cell, fields);
        }
    }

    fn reason(&self, escape: Escape) -> Reason {
        let compiled = self.code.compiled;
        let cause = match escape.cause {
            EscapeCause::UsedBy(routine) => format!("used by {}", compiled.tree.routines[routine].name),
            EscapeCause::PassedByReference => "passed by reference".to_owned(),
            EscapeCause::AddressTaken => "its address is taken".to_owned(),
        };
        Reason { cause, line: compiled.sources.locate(escape.span).line }
    }
}
