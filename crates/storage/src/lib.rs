//! Where a program's values live: the [`Organisation`] that the user chose, and the [`Plan`] that follows
//! from it for one program. Knows nothing of instructions.

mod escape;
mod frame;
mod layout;
mod links;
mod organisation;
mod placement;
mod plan;
mod refusal;

pub use frame::{ArgumentPlaces, Arrival, FrameLayout};
pub use layout::{Layouts, MAX_OBJECT_BYTES, WORD};
pub use organisation::{
    FrameConvention, FrameSize, Globals, Growth, Links, MemoryConvention, Organisation, Part, Radix,
    RegisterConvention, RegisterNames, Strategy, Unit,
};
pub use plan::{Escape, EscapeCause, Home, Level, NonLocalUse, Plan, RoutinePlan, VariablePlan};
