//! Expressions. Statements are expressions of the unit type.

use std::ops::RangeInclusive;

use cranelift_entity::entity_impl;
use uplevel_source::Span;

use crate::{LabelId, RoutineId, TypeId, VariableId};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExprId(u32);
entity_impl!(ExprId, "expr");

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: TypeId,
    pub span: Span,
}

/// Parts are evaluated in the order in which they are listed, unless an [`Order`] says otherwise.
///
/// A *place* is a `Variable`, `Field`, `Element`, `Dereference` or `Reinterpret`. Where a value is needed,
/// a place is read. Where a place is needed, any other value is first put in a temporary, which lasts
/// until the end of the enclosing call or statement. A *condition* is an integer, true unless zero.
#[derive(Clone, Debug)]
pub enum ExprKind {
    Integer(i64),
    Float(f64),
    /// Bytes that never change: all those of an aggregate that is not freely packed, or a reference to a
    /// sequence of them. Their address lasts for the whole run.
    Bytes(Vec<u8>),
    /// The null pointer, reference or code.
    Null,
    /// A value of any type with all bytes zero; only as the value of a `Declare`.
    Zero,
    /// A routine as a closure or as code.
    Routine(RoutineId),
    /// An array or record, from all its parts.
    Aggregate(Vec<ExprId>),

    Variable(VariableId),
    Field {
        record: ExprId,
        field: usize,
    },
    /// If `checked`, an index out of bounds is a fault.
    Element {
        array: ExprId,
        index: ExprId,
        checked: bool,
    },
    /// What a pointer or reference leads to. If `checked`, null is a fault.
    Dereference {
        pointer: ExprId,
        checked: bool,
    },
    /// The storage of a place, taken to have this expression's type.
    Reinterpret(ExprId),

    AddressOf(ExprId),
    /// The pointer moved on by `count` of the values that it points to.
    Advance {
        pointer: ExprId,
        count: ExprId,
    },
    /// The bytes that the organisation gives a value of a type.
    SizeOf(TypeId),
    Unary {
        op: UnaryOp,
        operand: ExprId,
    },
    /// Both operands have the type of the result. Division by an integer zero is a fault.
    Binary {
        op: BinaryOp,
        left: ExprId,
        right: ExprId,
        overflow: Overflow,
    },
    /// 1 or 0, of any integer type. Aggregates can be tested for equality where storage starts as zero.
    Compare {
        op: Comparison,
        left: ExprId,
        right: ExprId,
    },
    /// 1 or 0. The right condition is skipped if the left is false.
    And(ExprId, ExprId),
    /// 1 or 0. The right condition is skipped if the left is true.
    Or(ExprId, ExprId),
    /// A scalar as another scalar type. Integers wrap, and floats lose their fraction.
    Convert(ExprId),
    /// The integer `value`; a fault unless it lies in `range`.
    Within {
        value: ExprId,
        range: RangeInclusive<i64>,
    },

    /// A reference to a new record with these fields.
    NewRecord(Vec<ExprId>),
    /// A reference to a new sequence of `length` times the one scalar `fill`. A negative length is a fault.
    NewSequence {
        length: ExprId,
        fill: ExprId,
    },
    /// The length of the sequence that a reference leads to.
    Length(ExprId),

    /// The argument for a parameter passed by reference is a place.
    Call {
        callee: Callee,
        arguments: Vec<ExprId>,
        order: Order,
    },
    /// In reverse order, the value is evaluated before the place is found.
    Assign {
        target: ExprId,
        value: ExprId,
        order: Order,
    },
    /// Finds the scalar place `target` once, and stores `value`, in which `Previous` reads it.
    Update {
        target: ExprId,
        value: ExprId,
    },
    Previous,

    /// A scope. Its value is that of its last item, or none if its type is unit; other values are dropped.
    Block(Vec<ExprId>),
    /// An item of a block: the variable lives from here to the block's end. A variable of reference mode
    /// becomes a name for the place `value`; with none it is an open array, and gets new room on the stack.
    Declare {
        variable: VariableId,
        value: Option<ExprId>,
    },
    /// An item of a block: where a routine's declaration stands.
    DeclareRoutine(RoutineId),
    /// An item of a block: a clean-up action that runs however the rest of the block is left.
    Defer(ExprId),
    /// A step that a user can stop before. It has the value of what it holds, which may be a `Declare`.
    Statement(ExprId),

    If {
        condition: ExprId,
        then: ExprId,
        otherwise: Option<ExprId>,
    },
    /// Runs `body` as long as `condition` holds, which is tested before the first turn only if `test_first`.
    Loop {
        condition: ExprId,
        body: ExprId,
        test_first: bool,
    },
    /// Evaluates both bounds once, then counts the `Variable` `counter` from one to the other. The counter
    /// never passes `last`, and is not touched if there is no turn.
    For {
        counter: ExprId,
        first: ExprId,
        last: ExprId,
        downward: bool,
        body: ExprId,
    },
    /// Jumps to the label of the case that holds the integer `value`, else to `otherwise`. The labels are
    /// under the same clean-up actions as the switch.
    Switch {
        value: ExprId,
        cases: Vec<Case>,
        otherwise: LabelId,
    },
    /// Where a label stands.
    Label(LabelId),
    /// Jumps to a label of this routine or of one that encloses it.
    Goto(LabelId),
    /// Stores a label of this routine, with this activation, in the 16 bytes of the place `target`.
    SaveLabel {
        label: LabelId,
        target: ExprId,
    },
    /// Jumps to the label that was saved in a place, from any depth of calls.
    GotoSaved(ExprId),
    /// Leaves the routine, with a value of its result type.
    Return(Option<ExprId>),
    /// Runs `body`. A failed check or primitive inside it, at any depth of calls, leads to `handler`.
    Try {
        body: ExprId,
        handler: ExprId,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    Routine(RoutineId),
    /// A closure or code, evaluated before the arguments.
    Value(ExprId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Written,
    Reverse,
}

#[derive(Clone, Debug)]
pub struct Case {
    /// Not empty, and apart from those of the other cases.
    pub values: RangeInclusive<i64>,
    pub label: LabelId,
}

impl Case {
    /// The values from `low` to `high` that 64 bits can hold. Unsigned ones may need two ranges.
    pub fn ranges(low: i128, high: i128, is_signed: bool) -> impl Iterator<Item = RangeInclusive<i64>> {
        let (least, most) = (i128::from(i64::MIN), i128::from(i64::MAX));
        let domains =
            if is_signed { vec![(least, most)] } else { vec![(0, most), (most + 1, u64::MAX.into())] };
        let parts = domains.into_iter().map(move |(first, last)| (low.max(first), high.min(last)));
        parts.filter(|(first, last)| first <= last).map(|(first, last)| first as i64..=last as i64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Negate,
    /// 1 if the condition is false, else 0.
    Not,
    /// Every bit inverted.
    Complement,
    /// Of a float, as are the next two.
    Absolute,
    SquareRoot,
    /// The nearest whole number; a half goes to the even one.
    Nearest,
    /// The value itself, which counts as set whatever it was made from.
    Settle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    /// Integers round toward zero; the least one divided by -1 is itself.
    Divide,
    /// Has the sign of the dividend.
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    /// Shifts take their count modulo 32, or 64 for a type of 8 bytes.
    ShiftLeft,
    /// Keeps the sign of a signed type.
    ShiftRight,
}

/// What becomes of a result that is too large.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overflow {
    /// An integer wraps round, and a float becomes infinite.
    Wrap,
    /// A float result that is infinite or not a number is a fault.
    NotFinite,
    /// A result outside `-limit..=limit` is a fault. The type is wide enough for the exact result.
    Beyond { limit: i64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl ExprKind {
    /// Calls `visit` on each direct part, in written order.
    pub fn for_each_part(&self, mut visit: impl FnMut(ExprId)) {
        use ExprKind::*;
        match self {
            Integer(_) | Float(_) | Bytes(_) | Null | Zero | Routine(_) | Variable(_) | SizeOf(_)
            | Previous => {}
            DeclareRoutine(_) | Label(_) | Goto(_) => {}
            Field { record: part, .. }
            | Dereference { pointer: part, .. }
            | Reinterpret(part)
            | AddressOf(part)
            | Unary { operand: part, .. }
            | Convert(part)
            | Within { value: part, .. }
            | Length(part)
            | Defer(part)
            | SaveLabel { target: part, .. }
            | GotoSaved(part)
            | Statement(part)
            | Switch { value: part, .. } => visit(*part),
            Element { array: first, index: second, .. }
            | Advance { pointer: first, count: second }
            | Binary { left: first, right: second, .. }
            | Compare { left: first, right: second, .. }
            | And(first, second)
            | Or(first, second)
            | NewSequence { length: first, fill: second }
            | Assign { target: first, value: second, .. }
            | Update { target: first, value: second }
            | Try { body: first, handler: second }
            | Loop { condition: first, body: second, .. } => [*first, *second].into_iter().for_each(visit),
            Aggregate(parts) | NewRecord(parts) | Block(parts) => parts.iter().copied().for_each(visit),
            Declare { value, .. } | Return(value) => value.iter().copied().for_each(visit),
            If { condition, then, otherwise } => {
                [*condition, *then].into_iter().chain(*otherwise).for_each(visit)
            }
            For { counter, first, last, body, .. } => {
                [*counter, *first, *last, *body].into_iter().for_each(visit)
            }
            Call { callee, arguments, .. } => {
                if let Callee::Value(value) = callee {
                    visit(*value);
                }
                arguments.iter().copied().for_each(visit);
            }
        }
    }

    pub fn is_place(&self) -> bool {
        use ExprKind::{Dereference, Element, Field, Reinterpret, Variable};
        matches!(self, Variable(_) | Field { .. } | Element { .. } | Dereference { .. } | Reinterpret(_))
    }
}
