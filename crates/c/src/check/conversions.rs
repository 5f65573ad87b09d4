//! Conversions, implicit and written (C17 6.3, 6.5.4, 6.5.16.1).

use uplevel_hir::Comparison;
use uplevel_source::Span;

use super::Checker;
use crate::constant::Constant;
use crate::tree::{ExprId, ExprKind};
use crate::types::{Bits, CONST, Kind, Type};
use crate::{error, warning};

/// Why a value is converted as if by assignment.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Assignment,
    Initialiser,
    Argument,
    Result,
}

impl Purpose {
    fn receiver(self) -> &'static str {
        match self {
            Purpose::Assignment => "the left side is",
            Purpose::Initialiser => "what it initialises is",
            Purpose::Argument => "the parameter is",
            Purpose::Result => "the function returns",
        }
    }
}

impl Checker<'_> {
    /// An expression where its value is wanted: arrays and functions become pointers.
    pub(crate) fn value(&mut self, expr: ExprId) -> ExprId {
        let (ty, span) = (self.tree[expr].ty, self.span(expr));
        match self.tree.types[ty] {
            Kind::Array(element, _) => self.pointer_into(expr, element, span),
            Kind::Function(_) => self.pointer_into(expr, ty, span),
            Kind::Record(_) if !self.tree.types.is_complete(ty) => self.refuse(self.incomplete(ty, span)),
            _ => expr,
        }
    }

    pub(super) fn pointer_into(&mut self, place: ExprId, target: Type, span: Span) -> ExprId {
        let pointer = self.tree.types.pointer_to(target);
        match self.tree[place].kind {
            ExprKind::Dereference(inner) => self.tree.add(ExprKind::Convert(inner), pointer, span),
            _ => self.tree.add(ExprKind::AddressOf(place), pointer, span),
        }
    }

    /// The bit-field whose value an expression has.
    fn bits_of_value(&self, expr: ExprId) -> Option<Bits> {
        match self.tree[expr].kind {
            ExprKind::Assign(inner, _)
            | ExprKind::Update { target: inner, .. }
            | ExprKind::Comma(_, inner) => self.bits_of_value(inner),
            _ => self.tree.bits(expr),
        }
    }

    pub(super) fn promoted_type(&self, expr: ExprId) -> Type {
        let ty = self.ty(expr);
        match (self.bits_of_value(expr), self.tree.types.integer(ty)) {
            (Some(Bits { width: ..32, .. }), _) => Type::INT,
            (Some(Bits { width: 32, .. }), Some(integer)) if integer.is_signed => Type::INT,
            (Some(Bits { width: 32, .. }), _) => Type::UNSIGNED,
            _ => self.tree.types.promoted(ty),
        }
    }

    pub(crate) fn promote(&mut self, expr: ExprId) -> ExprId {
        self.convert(expr, self.promoted_type(expr))
    }

    /// A conversion that is known to be allowed.
    pub(crate) fn convert(&mut self, expr: ExprId, to: Type) -> ExprId {
        if self.ty(expr).is(to) { expr } else { self.converted(expr, to.unqualified(), self.span(expr)) }
    }

    /// Always a new node, so never a place. A literal is converted at once.
    pub(super) fn converted(&mut self, expr: ExprId, to: Type, span: Span) -> ExprId {
        let from = self.ty(expr);
        // Pointers are folded too, for the sake of `offsetof`.
        let is_known = matches!(self.tree[expr].kind, ExprKind::Integer(_) | ExprKind::Float(_))
            || (self.tree.types.is_pointer(from) && self.tree.types.is_integer(to));
        let known = is_known.then(|| self.tree.convert_constant(self.tree.constant(expr)?, from, to));
        let kind = match known.flatten() {
            Some(Constant::Integer(value)) => ExprKind::Integer(value),
            Some(Constant::Float(value)) => ExprKind::Float(value),
            _ => ExprKind::Convert(expr),
        };
        self.tree.add(kind, to, span)
    }

    pub(super) fn is_null_constant(&self, expr: ExprId) -> bool {
        let ty = self.ty(expr);
        (self.tree.types.is_integer(ty) || self.tree.types.target(ty) == Some(Type::VOID))
            && matches!(self.tree.constant(expr), Some(Constant::Integer(0)))
    }

    /// An integer that is zero exactly when `expr` is.
    pub(crate) fn condition(&mut self, expr: ExprId) -> ExprId {
        let expr = self.value(expr);
        let (ty, span) = (self.ty(expr), self.span(expr));
        let zero = match self.tree.types[ty] {
            Kind::Error | Kind::Integer(_) | Kind::Enum(_) => return expr,
            Kind::Float { .. } => ExprKind::Float(0.0),
            Kind::Pointer(_) => ExprKind::Integer(0),
            _ => return self.refuse(self.unsuitable(expr, "a condition must be a number or a pointer")),
        };
        let zero = self.tree.add(zero, ty, span);
        self.tree.add(ExprKind::Compare(Comparison::NotEqual, expr, zero), Type::INT, span)
    }

    /// `( type-name ) cast-expression`
    pub(crate) fn cast(&mut self, expr: ExprId, to: Type, span: Span) -> ExprId {
        let (expr, to) = (self.value(expr), to.unqualified());
        let (types, from) = (&self.tree.types, self.ty(expr));
        let is_allowed = match (types[from], types[to]) {
            (Kind::Error, _) | (_, Kind::Error) => return self.erroneous(span),
            (_, Kind::Void) => true,
            (Kind::Record(_), _) => from == to,
            (Kind::Float { .. }, Kind::Pointer(_)) | (Kind::Pointer(_), Kind::Float { .. }) => false,
            _ => types.is_scalar(from) && types.is_scalar(to),
        };
        if !is_allowed {
            let (from, to) = (self.tree.spell(from), self.tree.spell(to));
            return self.refuse(error(span, format!("`{from}` cannot be cast to `{to}`")));
        }
        self.converted(expr, to, span)
    }

    /// Whether pointers to these two types can be mixed without a cast.
    pub(super) fn targets_agree(&self, left: Type, right: Type) -> bool {
        let types = &self.tree.types;
        match (types[left], types[right]) {
            (Kind::Void, _) | (_, Kind::Void) => true,
            // gcc says nothing about a difference of sign.
            (Kind::Integer(left), Kind::Integer(right)) => left.bytes == right.bytes,
            (Kind::Array(left, length), Kind::Array(right, other)) if length == other => {
                self.targets_agree(left, right)
            }
            _ => types.are_compatible(left.unqualified(), right.unqualified()),
        }
    }

    /// Converts as if by assignment. Pointers mix with each other and with integers, with a warning.
    pub(crate) fn coerce(&mut self, expr: ExprId, to: Type, purpose: Purpose) -> ExprId {
        let (expr, to) = (self.value(expr), to.unqualified());
        let (from, span) = (self.ty(expr), self.span(expr));
        let types = &self.tree.types;
        let label = |this: &Self| {
            let (from, to) = (this.tree.spell(from), this.tree.spell(to));
            format!("this is `{from}`, but {} `{to}`", purpose.receiver())
        };
        let doubt = match (types[from], types[to]) {
            (Kind::Error, _) | (_, Kind::Error) => return self.erroneous(span),
            (Kind::Void, _) => return self.refuse(self.unsuitable(expr, "a value is needed here")),
            _ if from == to || (types.is_arithmetic(from) && types.is_arithmetic(to)) => None,
            (Kind::Pointer(source), Kind::Pointer(target)) if self.targets_agree(source, target) => {
                (source.qualifiers & !target.qualifiers & CONST != 0)
                    .then_some("this pointer loses its `const`")
            }
            (Kind::Pointer(_), Kind::Pointer(_)) => {
                Some("this pointer points to another type than the one needed")
            }
            (Kind::Pointer(_), _) if to == Type::BOOL => None,
            (Kind::Pointer(_), Kind::Integer(_) | Kind::Enum(_)) => {
                Some("a pointer is used as a whole number")
            }
            (Kind::Integer(_) | Kind::Enum(_), Kind::Pointer(_)) => {
                (!self.is_null_constant(expr)).then_some("a whole number is used as a pointer")
            }
            _ => {
                let error = error(span, "this value has the wrong type").primary(span, label(self));
                return self.refuse(self.with_pointer_advice(error, expr, to));
            }
        };
        if let Some(message) = doubt {
            let warning = warning(span, message).primary(span, label(self));
            self.report(self.with_pointer_advice(warning, expr, to));
        }
        self.convert(expr, to)
    }
}
