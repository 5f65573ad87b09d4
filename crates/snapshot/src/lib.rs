//! The state of a stopped program as plain data, the moments at which to take it, and the layout of a program
//! that has not run. Knows no engine and no drawing.
//!
//! Addresses, offsets and sizes here are in the organisation's unit, as they are shown.

mod finder;
mod layout;
mod moment;
mod state;
mod values;

pub use finder::{Event, Finder};
pub use layout::{ControlCell, FieldLayout, Layout, NonLocal, Place, Reason, RoutineLayout, VariableLayout};
pub use moment::{Activation, Moment};
pub use state::{
    Addressing, Block, BlockState, Cell, CellRole, Frame, Register, Routine, Snapshot, Variable,
};
pub use uplevel_storage::{Growth, Radix, Unit};
pub use values::{Inspect, Reader, UNSET, Value};
