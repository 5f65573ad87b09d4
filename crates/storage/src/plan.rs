//! The storage plan of one program: plain data.

use cranelift_entity::SecondaryMap;
use uplevel_hir::{LabelId, Program, RoutineId, VariableId};
use uplevel_source::{Diagnostic, Span};

use crate::{ArgumentPlaces, Layouts, Links, Organisation, escape, links, placement, refusal};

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
    /// The block that declares it; `None` for a parameter.
    pub block: Option<Span>,
}

/// The first use that a routine makes of a variable that is not its own.
#[derive(Clone, Copy, Debug)]
pub struct NonLocalUse {
    pub variable: VariableId,
    pub span: Span,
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
    /// Whether a call hands it a static link, and whether routines inside it follow that link.
    pub has_link: bool,
    pub link_captured: bool,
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
}

impl Plan {
    /// Fails where the organisation cannot hold the program.
    pub fn new(program: &Program, mut organisation: Organisation) -> Result<Plan, Vec<Diagnostic>> {
        let nests = program
            .routines
            .values()
            .any(|routine| routine.parent.is_some_and(|parent| parent != RoutineId::MAIN));
        if organisation.strategy.links_only_with_nesting && !nests {
            organisation.strategy.links = Links::None;
        }
        let layouts = Layouts::new(program, &organisation);
        let (variables, routines) = Default::default();
        let mut plan = Plan { organisation, layouts, variables, routines, static_bytes: 0 };
        escape::analyse(program, &mut plan);
        refusal::oversized_values(program, &plan)?;
        refusal::out_of_reach(program, &plan)?;
        links::decide(program, &mut plan);
        placement::place(program, &mut plan);
        refusal::oversized_frames(program, &plan)?;
        Ok(plan)
    }
}
