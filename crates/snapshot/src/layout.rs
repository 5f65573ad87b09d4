//! Every frame and every variable's home, known without running the program.

use std::fmt;

use serde::Serialize;

use crate::{Addressing, CellRole};

#[derive(Clone, Debug, Serialize)]
pub struct Layout {
    pub organisation: String,
    pub title: String,
    #[serde(flatten)]
    pub addressing: Addressing,
    pub globals: Vec<VariableLayout>,
    /// In the order of their declarations.
    pub routines: Vec<RoutineLayout>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RoutineLayout {
    pub name: String,
    /// `None` for a routine of the main program.
    pub parent: Option<String>,
    pub level: u32,
    pub line: u32,
    /// What the routine adds to the stack, leaving out its arguments and any operands that come and go.
    pub frame_size: u64,
    /// The parameters, then the locals.
    pub variables: Vec<VariableLayout>,
    pub cells: Vec<ControlCell>,
    pub non_locals: Vec<NonLocal>,
}

#[derive(Clone, Debug, Serialize)]
pub struct VariableLayout {
    pub name: String,
    pub role: CellRole,
    #[serde(rename = "type")]
    pub type_name: String,
    /// Whether its home holds the address of the value.
    pub by_reference: bool,
    pub line: u32,
    pub size: u64,
    pub escapes: bool,
    pub why: Option<Reason>,
    pub home: Place,
    /// Where a parameter is as the routine is entered.
    pub arrives: Option<Place>,
    pub fields: Vec<FieldLayout>,
}

/// Why a variable escapes.
#[derive(Clone, Debug, Serialize)]
pub struct Reason {
    pub cause: String,
    pub line: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct FieldLayout {
    /// With the variable's name: `t.y`.
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: String,
    pub size: u64,
    pub home: Place,
}

/// A part of a frame that holds no variable.
#[derive(Clone, Debug, Serialize)]
pub struct ControlCell {
    pub role: CellRole,
    /// The register that it saves, if any.
    pub name: String,
    pub size: u64,
    pub home: Place,
}

/// How a routine reaches a variable that is not its own.
#[derive(Clone, Debug, Serialize)]
pub struct NonLocal {
    pub name: String,
    /// `None` for a global.
    pub owner: Option<String>,
    /// Of the first use.
    pub line: u32,
    /// The static links followed; none for a global.
    pub hops: u32,
    pub home: Place,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Place {
    Memory { base: String, offset: i64 },
    Register { register: String },
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Place::Memory { base, offset } => write!(f, "{offset}[{base}]"),
            Place::Register { register } => f.write_str(register),
        }
    }
}
