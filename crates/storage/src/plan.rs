//! The storage plan of one program: plain data.

use cranelift_entity::SecondaryMap;
use uplevel_hir::{LabelId, Program, RoutineId, VariableId};
use uplevel_source::{Diagnostic, Span};

use crate::{ArgumentPlaces, Frames, Layouts, Organisation, escape, links, placement, refusal};

/// How many routines enclose a piece of code. The main program's body is at level 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(pub u32);

impl Level {
    /// The number of static links between this level's frame and that of `declared`.
    pub fn hops_to(self, declared: Level) -> u32 {
        self.0.checked_sub(declared.0).expect("a visible name is declared at or outside its use")
    }
}

/// Why a variable needs an address, and the first place that makes it so.
#[derive(Clone, Copy, Debug)]
pub struct Escape {
    pub cause: EscapeCause,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EscapeCause {
    UsedBy(RoutineId),
    PassedByReference,
    AddressTaken,
}

/// Positions are in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Home {
    /// The variable has no storage.
    #[default]
    Nowhere,
    /// It may live in a register; the back end chooses.
    Free,
    /// Above the start of the static data.
    Static(u64),
    /// Above the lowest address of the frame's arguments.
    Argument(u64),
    /// The frame's cells for the result.
    Result,
    /// Into the frame's locals, in the direction of growth.
    Local(u64),
}

#[derive(Clone, Debug, Default)]
pub struct VariablePlan {
    pub home: Home,
    pub escape: Option<Escape>,
    /// Whether a routine other than its owner uses it.
    pub captured: bool,
    /// Whether it is an open array that gets its room on the stack, as it is declared.
    pub reserves_room: bool,
    /// Whether it keeps its value from one call to the next.
    pub persists: bool,
    /// Whether it is a reference that comes after very many other variables of its routine.
    pub is_crowded_out: bool,
    /// The block that declares it; `None` for a parameter.
    pub block: Option<Span>,
}

impl VariablePlan {
    pub fn needs_memory(&self) -> bool {
        self.escape.is_some() || self.persists || self.is_crowded_out
    }
}

/// The first use that a routine makes of a variable that is not its own.
#[derive(Clone, Copy, Debug)]
pub struct NonLocalUse {
    pub variable: VariableId,
    pub span: Span,
}

/// An address that lambda lifting passes to a routine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lifted {
    /// That of a variable's own storage.
    Variable(VariableId),
    /// That of the frame to which a jump out leads.
    Frame(RoutineId),
}

impl Lifted {
    pub fn owner(self, program: &Program) -> RoutineId {
        match self {
            Lifted::Variable(variable) => program.variables[variable].owner,
            Lifted::Frame(routine) => routine,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct RoutinePlan {
    pub level: Level,
    /// The parameters, then the locals in the order of their declarations.
    pub variables: Vec<VariableId>,
    pub non_locals: Vec<NonLocalUse>,
    /// The jumps to labels of enclosing routines.
    pub jumps_out: Vec<(LabelId, Span)>,
    /// The routines that it calls or takes as a value.
    pub mentions: Vec<RoutineId>,
    /// Whether it goes where only the run can tell: it calls a routine value, or jumps to a saved label.
    pub goes_anywhere: bool,
    /// Its labels that are saved.
    pub saved_labels: Vec<LabelId>,
    pub taken_as_value: bool,
    /// Whether a call hands it a static link or a display, and whether routines inside it follow that link.
    pub has_link: bool,
    pub link_captured: bool,
    /// Whether it enters its frame in the display, or builds a display of its own.
    pub keeps_display: bool,
    /// In ascending order.
    pub lifted: Vec<Lifted>,
    /// Of the parameters, and then of the arguments that lifting adds.
    pub arguments: ArgumentPlaces,
    /// The most that its locals take at once.
    pub locals_bytes: u64,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub organisation: Organisation,
    pub layouts: Layouts,
    pub variables: SecondaryMap<VariableId, VariablePlan>,
    pub routines: SecondaryMap<RoutineId, RoutinePlan>,
    /// The size of the zone of static data, where the organisation has one.
    pub static_bytes: u64,
    /// How many entries of the one display, from level 1 on, a closure must bring with it.
    pub carried_entries: u32,
    /// Whether what is lifted for a routine value travels with it, as the address of a record.
    pub values_take_record: bool,
}

impl Plan {
    /// Fails where the organisation cannot hold the program.
    pub fn new(program: &Program, mut organisation: Organisation) -> Result<Plan, Vec<Diagnostic>> {
        organisation.settle(program);
        let layouts = Layouts::new(program, &organisation);
        let (variables, routines) = Default::default();
        let mut plan = Plan {
            organisation,
            layouts,
            variables,
            routines,
            static_bytes: 0,
            carried_entries: 0,
            values_take_record: false,
        };
        escape::analyse(program, &mut plan);
        refusal::oversized_values(program, &plan)?;
        match plan.has_static_frames() {
            true => refusal::beyond_static_frames(program, &plan)?,
            false => refusal::out_of_reach(program, &plan)?,
        }
        links::decide(program, &mut plan);
        placement::place(program, &mut plan);
        refusal::oversized_frames(program, &plan)?;
        Ok(plan)
    }

    pub fn has_static_frames(&self) -> bool {
        self.organisation.strategy.frames == Frames::Static
    }

    pub fn takes_record(&self, routine: RoutineId) -> bool {
        self.values_take_record && self.routines[routine].taken_as_value
    }

    /// How many addresses follow a routine's own arguments.
    pub fn added_arguments(&self, routine: RoutineId) -> usize {
        if self.takes_record(routine) { 1 } else { self.routines[routine].lifted.len() }
    }

    /// A level as the organisation's book numbers it. Where the source has no main program, its outermost
    /// routines have level 1.
    pub fn shown_level(&self, program: &Program, level: Level) -> u32 {
        level.0 + if program.main_is_implicit { 0 } else { self.organisation.notation.main_level.into() }
    }
}
