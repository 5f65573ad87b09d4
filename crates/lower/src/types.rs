//! From the tree's types to the IR's.

use uplevel_hir::{self as hir, IntegerType, Mode, TypeId, TypeKind};
use uplevel_lir::{Passed, Signature, Type};

use crate::module::Module;

/// How a value of this type lies in memory; `None` for the unit type and for aggregates.
pub fn scalar_type(ty: &hir::Type) -> Option<Type> {
    Some(match &ty.kind {
        TypeKind::Integer(IntegerType { bytes, signed, .. }) => match (bytes, signed) {
            (1, true) => Type::I8,
            (1, false) => Type::U8,
            (2, true) => Type::I16,
            (2, false) => Type::U16,
            (4, _) => Type::I32,
            _ => Type::I64,
        },
        TypeKind::Float { bytes: 4 } => Type::F32,
        TypeKind::Float { .. } => Type::F64,
        TypeKind::Pointer(_) | TypeKind::Code(_) => Type::Ptr,
        TypeKind::Reference(_) => Type::Ref,
        _ => return None,
    })
}

/// Floats count as signed, and addresses as unsigned.
pub(crate) fn is_signed(ty: &hir::Type) -> bool {
    matches!(ty.kind, TypeKind::Integer(IntegerType { signed: true, .. }) | TypeKind::Float { .. })
}

impl Module<'_> {
    pub(crate) fn stored(&self, ty: TypeId, mode: Mode) -> Option<Type> {
        if mode == Mode::Reference { Some(Type::Ptr) } else { scalar_type(&self.program.types[ty]) }
    }

    pub(crate) fn passed(&self, ty: TypeId, mode: Mode) -> Passed {
        match self.stored(ty, mode) {
            Some(scalar) => Passed::Scalar(scalar.widened()),
            None => Passed::Bytes(self.plan.layouts.bytes(ty)),
        }
    }

    pub(crate) fn signature(&self, signature: &hir::Signature, environment: bool) -> Signature {
        Signature {
            environment,
            parameters: signature.parameters.iter().map(|p| self.passed(p.ty, p.mode)).collect(),
            result: (signature.result != TypeId::UNIT).then(|| self.passed(signature.result, Mode::Value)),
        }
    }
}
