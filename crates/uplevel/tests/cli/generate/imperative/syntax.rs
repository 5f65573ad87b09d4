//! What a language must be able to write. Statements end with their separator and a new line.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    F32,
    F64,
}

impl Scalar {
    pub(super) fn is_float(self) -> bool {
        matches!(self, Scalar::F32 | Scalar::F64)
    }

    /// Of an integer type.
    pub(super) fn ends(self) -> (i64, i64) {
        match self {
            Scalar::I8 => (i8::MIN.into(), i8::MAX.into()),
            Scalar::U8 => (0, u8::MAX.into()),
            Scalar::I16 => (i16::MIN.into(), i16::MAX.into()),
            Scalar::U16 => (0, u16::MAX.into()),
            Scalar::I32 => (i32::MIN.into(), i32::MAX.into()),
            Scalar::U32 => (0, u32::MAX.into()),
            _ => (i64::MIN, i64::MAX),
        }
    }
}

/// Of every array.
pub(super) const LENGTH: i64 = 80;

/// How a routine is given an array. Only a pointer can start part-way, and only the others can be checked.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum View {
    Whole,
    Open,
    Pointer,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    Scalar(Scalar),
    Array(Scalar),
    /// The program's one record type.
    Record,
    // Only parameters have the rest.
    Reference(Scalar),
    View(Scalar, View),
    /// From two `I32` to one.
    Function,
}

pub(super) type Declaration = (String, Type);

pub(super) struct Definition {
    pub name: String,
    pub parameters: Vec<Declaration>,
    pub locals: Vec<Declaration>,
    pub nested: String,
    /// A jump leads to its end.
    pub body: String,
    pub result: (Type, String),
}

pub(super) struct Record {
    pub fields: Vec<(String, Scalar)>,
    /// Integer fields that share their bytes, the widest first.
    pub overlaid: Vec<(String, Scalar)>,
    /// Whether unused bytes make it too large for registers.
    pub is_large: bool,
}

/// Operators are named as in C.
pub(super) trait Syntax {
    fn checks_indexes(&self) -> bool;
    fn convert(&self, to: Scalar, value: &str) -> String;
    /// Integer results wrap round.
    fn arithmetic(&self, ty: Scalar, left: &str, operator: &str, right: &str) -> String;
    fn compare(&self, left: &str, operator: &str, right: &str) -> String;
    fn truncate(&self, float: &str) -> String;
    fn referent(&self, reference: &str) -> String;
    fn reference_to(&self, place: &str) -> String;
    fn view_of(&self, array: &str, view: View, start: i64) -> String;
    fn code_of(&self, function: &str) -> String;

    fn assign(&self, place: &str, value: &str) -> String;
    fn print(&self, integer: &str) -> String;
    fn choose(&self, test: &str, then: &str, otherwise: &str) -> String;
    /// The last arm takes all other values.
    fn switch(&self, value: &str, arms: &[String]) -> String;
    fn repeat_while(&self, test: &str, body: &str) -> String;
    /// The counter never steps past `last`.
    fn count(&self, counter: &str, first: &str, last: &str, is_upward: bool, body: &str) -> String;
    fn jump_to_end(&self) -> String;

    fn routine(&self, definition: &Definition) -> String;
    /// `start` is the main program, and uses only globals.
    fn program(&self, record: &Record, globals: &[Declaration], routines: &str, start: &str) -> String;
}
