//! Scalar types and what each operation on them computes.
//!
//! A value is held in 64 bits: an `I32` sign-extended, a float as its bit pattern. Comparisons of
//! integers, signed or not, then need not know the width.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    // The four narrow types exist in memory only; a register holds them as `I32`.
    I8,
    U8,
    I16,
    U16,
    I32,
    I64,
    F32,
    F64,
    /// An address that no collector follows.
    Ptr,
    /// Null, or the address of the header of a collected or constant object.
    Ref,
    /// Sixteen bytes of equal scalars, on each of which an operation works. Only optimised code has these.
    Vector(Lane),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Lane {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Lane {
    pub fn of(scalar: Type) -> Option<Lane> {
        match scalar {
            Type::I8 | Type::U8 => Some(Lane::I8),
            Type::I16 | Type::U16 => Some(Lane::I16),
            Type::I32 => Some(Lane::I32),
            Type::I64 => Some(Lane::I64),
            Type::F32 => Some(Lane::F32),
            Type::F64 => Some(Lane::F64),
            Type::Ptr | Type::Ref | Type::Vector(_) => None,
        }
    }

    pub fn scalar(self) -> Type {
        match self {
            Lane::I8 => Type::I8,
            Lane::I16 => Type::I16,
            Lane::I32 => Type::I32,
            Lane::I64 => Type::I64,
            Lane::F32 => Type::F32,
            Lane::F64 => Type::F64,
        }
    }

    pub fn count(self) -> u64 {
        16 / self.scalar().bytes()
    }
}

impl Type {
    pub fn bytes(self) -> u64 {
        match self {
            Type::I8 | Type::U8 => 1,
            Type::I16 | Type::U16 => 2,
            Type::I32 | Type::F32 => 4,
            Type::I64 | Type::F64 | Type::Ptr | Type::Ref => 8,
            Type::Vector(_) => 16,
        }
    }

    /// The type of a register that holds such a value.
    pub fn widened(self) -> Type {
        if self.bytes() < 4 { Type::I32 } else { self }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// The type of a vector's lanes, or else the type itself.
    pub fn scalar(self) -> Type {
        if let Type::Vector(lane) = self { lane.scalar() } else { self }
    }

    /// The value whose low bytes are those of `bits`.
    #[inline(always)]
    pub fn extend(self, bits: u64) -> u64 {
        match self {
            Type::I8 => bits as i8 as u64,
            Type::U8 => u64::from(bits as u8),
            Type::I16 => bits as i16 as u64,
            Type::U16 => u64::from(bits as u16),
            Type::I32 => bits as i32 as u64,
            Type::F32 => u64::from(bits as u32),
            Type::I64 | Type::F64 | Type::Ptr | Type::Ref | Type::Vector(_) => bits,
        }
    }

    /// An `F32` widens exactly.
    #[inline(always)]
    pub fn to_float(self, bits: u64) -> f64 {
        if self == Type::F32 { f64::from(f32::from_bits(bits as u32)) } else { f64::from_bits(bits) }
    }

    /// Rounding a double's sum, product, quotient or root to single precision gives the correctly rounded
    /// single result, so `F32` needs no arithmetic of its own.
    #[inline(always)]
    pub fn from_float(self, value: f64) -> u64 {
        if self == Type::F32 { u64::from((value as f32).to_bits()) } else { value.to_bits() }
    }

    #[inline(always)]
    fn unsigned(self, bits: u64) -> u64 {
        if self == Type::I32 { u64::from(bits as u32) } else { bits }
    }

    #[inline(always)]
    fn wrap(self, bits: u64) -> u64 {
        if self == Type::I32 { bits as i32 as u64 } else { bits }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Negate,
    Complement,
    /// Keeps only the bytes of this narrow type.
    Narrow(Type),
    /// Between any two register types but `Ref`; integers count as signed. A float loses its fraction; one
    /// that does not fit becomes the least integer, as on x86-64.
    Convert,
    /// As `Convert`, with integers counting as unsigned. A float goes through a signed `I64` and wraps.
    ConvertUnsigned,
    Absolute,
    SquareRoot,
    /// To the nearest whole number, halves to even.
    Nearest,
}

const BEYOND_I64: f64 = -(i64::MIN as f64);

#[inline(always)]
fn truncate(value: f64) -> u64 {
    (if value < BEYOND_I64 { value as i64 } else { i64::MIN }) as u64
}

impl UnaryOp {
    #[inline(always)]
    pub fn apply(self, to: Type, from: Type, bits: u64) -> u64 {
        let float = || from.to_float(bits);
        match (self, from.is_float(), to) {
            (UnaryOp::Negate, false, _) => to.wrap(bits.wrapping_neg()),
            (UnaryOp::Negate, true, _) => to.from_float(-float()),
            (UnaryOp::Complement, ..) => !bits,
            (UnaryOp::Narrow(narrow), ..) => narrow.extend(bits),
            (UnaryOp::Absolute, ..) => to.from_float(float().abs()),
            (UnaryOp::SquareRoot, ..) => to.from_float(as_on_x86(float().sqrt(), [float()])),
            (UnaryOp::Nearest, ..) => to.from_float(float().round_ties_even()),
            (UnaryOp::Convert | UnaryOp::ConvertUnsigned, true, Type::F32 | Type::F64) => {
                to.from_float(float())
            }
            (UnaryOp::Convert, true, Type::I32) => {
                (if float() < -f64::from(i32::MIN) { float() as i32 } else { i32::MIN }) as u64
            }
            (UnaryOp::Convert, true, _) => truncate(float()),
            (UnaryOp::Convert, false, Type::F32) => u64::from((bits as i64 as f32).to_bits()),
            (UnaryOp::Convert, false, Type::F64) => (bits as i64 as f64).to_bits(),
            (UnaryOp::Convert, false, _) => to.wrap(bits),
            (UnaryOp::ConvertUnsigned, true, Type::I32) => to.wrap(truncate(float())),
            (UnaryOp::ConvertUnsigned, true, _) if float() >= BEYOND_I64 => {
                truncate(float() - BEYOND_I64) ^ (1 << 63)
            }
            (UnaryOp::ConvertUnsigned, true, _) => truncate(float()),
            (UnaryOp::ConvertUnsigned, false, Type::F32) => u64::from((from.unsigned(bits) as f32).to_bits()),
            (UnaryOp::ConvertUnsigned, false, Type::F64) => (from.unsigned(bits) as f64).to_bits(),
            (UnaryOp::ConvertUnsigned, false, _) => to.wrap(from.unsigned(bits)),
        }
    }
}

/// Integer results wrap, those of division too. Shifts take their count modulo the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    DivideUnsigned,
    Remainder,
    RemainderUnsigned,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    AddFloat,
    SubtractFloat,
    MultiplyFloat,
    DivideFloat,
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        use BinaryOp::{AddFloat, DivideFloat, MultiplyFloat, SubtractFloat};
        matches!(self, AddFloat | SubtractFloat | MultiplyFloat | DivideFloat)
    }

    /// Of integers: the operands can change places, and be grouped in any way.
    pub fn is_commutative(self) -> bool {
        matches!(self, BinaryOp::Add | BinaryOp::Multiply | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)
    }

    pub fn divides_integers(self) -> bool {
        use BinaryOp::{Divide, DivideUnsigned, Remainder, RemainderUnsigned};
        matches!(self, Divide | DivideUnsigned | Remainder | RemainderUnsigned)
    }

    /// `None` for a division of integers by zero.
    #[inline(always)]
    pub fn apply(self, ty: Type, left: u64, right: u64) -> Option<u64> {
        let count = || right & (ty.bytes() * 8 - 1);
        let floats = |op: fn(f64, f64) -> f64| {
            let (left, right) = (ty.to_float(left), ty.to_float(right));
            Some(ty.from_float(as_on_x86(op(left, right), [left, right])))
        };
        let bits = match self {
            BinaryOp::Add => left.wrapping_add(right),
            BinaryOp::Subtract => left.wrapping_sub(right),
            BinaryOp::Multiply => left.wrapping_mul(right),
            BinaryOp::Divide | BinaryOp::Remainder if right == 0 => return None,
            BinaryOp::Divide => (left as i64).wrapping_div(right as i64) as u64,
            BinaryOp::Remainder => (left as i64).wrapping_rem(right as i64) as u64,
            BinaryOp::DivideUnsigned => ty.unsigned(left).checked_div(ty.unsigned(right))?,
            BinaryOp::RemainderUnsigned => ty.unsigned(left).checked_rem(ty.unsigned(right))?,
            BinaryOp::And => left & right,
            BinaryOp::Or => left | right,
            BinaryOp::Xor => left ^ right,
            BinaryOp::ShiftLeft => left << count(),
            BinaryOp::ShiftRight => (left as i64 >> count()) as u64,
            BinaryOp::ShiftRightUnsigned => ty.unsigned(left) >> count(),
            BinaryOp::AddFloat => return floats(|a, b| a + b),
            BinaryOp::SubtractFloat => return floats(|a, b| a - b),
            BinaryOp::MultiplyFloat => return floats(|a, b| a * b),
            BinaryOp::DivideFloat => return floats(|a, b| a / b),
        };
        Some(ty.wrap(bits))
    }
}

/// Processors differ in the sign that they give a new NaN, and a program can print it.
#[inline(always)]
fn as_on_x86<const N: usize>(result: f64, operands: [f64; N]) -> f64 {
    let is_new = || result.is_nan() && !operands.iter().any(|operand| operand.is_nan());
    if !cfg!(target_arch = "x86_64") && is_new() { result.copysign(-1.0) } else { result }
}

/// Of floats, only `NotEqual` holds when one is not a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Below,
    BelowOrEqual,
    Above,
    AboveOrEqual,
}

impl Comparison {
    #[inline(always)]
    pub fn holds(self, ty: Type, left: u64, right: u64) -> bool {
        if ty.is_float() {
            self.orders(ty.to_float(left), ty.to_float(right))
        } else if self.is_unsigned() {
            self.orders(left, right)
        } else {
            self.orders(left as i64, right as i64)
        }
    }

    pub fn is_unsigned(self) -> bool {
        matches!(
            self,
            Comparison::Below | Comparison::BelowOrEqual | Comparison::Above | Comparison::AboveOrEqual
        )
    }

    #[inline(always)]
    fn orders<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Comparison::Equal => left == right,
            Comparison::NotEqual => left != right,
            Comparison::Less | Comparison::Below => left < right,
            Comparison::LessOrEqual | Comparison::BelowOrEqual => left <= right,
            Comparison::Greater | Comparison::Above => left > right,
            Comparison::GreaterOrEqual | Comparison::AboveOrEqual => left >= right,
        }
    }

    /// The comparison that gives the same with its operands exchanged.
    pub fn mirrored(self) -> Comparison {
        match self {
            Comparison::Equal | Comparison::NotEqual => self,
            Comparison::Less => Comparison::Greater,
            Comparison::LessOrEqual => Comparison::GreaterOrEqual,
            Comparison::Greater => Comparison::Less,
            Comparison::GreaterOrEqual => Comparison::LessOrEqual,
            Comparison::Below => Comparison::Above,
            Comparison::BelowOrEqual => Comparison::AboveOrEqual,
            Comparison::Above => Comparison::Below,
            Comparison::AboveOrEqual => Comparison::BelowOrEqual,
        }
    }

    /// The comparison that holds of two integers exactly when this one does not.
    pub fn opposite(self) -> Comparison {
        match self {
            Comparison::Equal => Comparison::NotEqual,
            Comparison::NotEqual => Comparison::Equal,
            Comparison::Less => Comparison::GreaterOrEqual,
            Comparison::LessOrEqual => Comparison::Greater,
            Comparison::Greater => Comparison::LessOrEqual,
            Comparison::GreaterOrEqual => Comparison::Less,
            Comparison::Below => Comparison::AboveOrEqual,
            Comparison::BelowOrEqual => Comparison::Above,
            Comparison::Above => Comparison::BelowOrEqual,
            Comparison::AboveOrEqual => Comparison::Below,
        }
    }
}
