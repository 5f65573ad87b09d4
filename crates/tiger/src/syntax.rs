//! The syntax tree.

use uplevel_hir::{BinaryOp, Comparison};
use uplevel_source::Span;

#[derive(Clone, Copy)]
pub(crate) struct Name<'a> {
    pub(crate) text: &'a str,
    pub(crate) span: Span,
}

impl std::fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.text)
    }
}

pub(crate) struct Expr<'a> {
    pub(crate) kind: ExprKind<'a>,
    pub(crate) span: Span,
}

type Part<'a> = Box<Expr<'a>>;

pub(crate) enum ExprKind<'a> {
    Integer(i32),
    String(&'a [u8]),
    Nil,
    Break,
    Variable(Name<'a>),
    Field {
        record: Part<'a>,
        field: Name<'a>,
    },
    Element {
        array: Part<'a>,
        index: Part<'a>,
    },
    Assign {
        target: Part<'a>,
        value: Part<'a>,
    },
    Negate(Part<'a>),
    Binary {
        operator: Operator,
        symbol: Name<'a>,
        left: Part<'a>,
        right: Part<'a>,
    },
    Call {
        function: Name<'a>,
        arguments: Vec<Expr<'a>>,
    },
    NewRecord {
        ty: Name<'a>,
        fields: Vec<FieldValue<'a>>,
    },
    NewArray {
        ty: Name<'a>,
        size: Part<'a>,
        fill: Part<'a>,
    },
    /// Whatever stands in parentheses: any number of expressions.
    Sequence(Vec<Expr<'a>>),
    Let {
        declarations: Vec<Declaration<'a>>,
        body: Vec<Expr<'a>>,
    },
    If {
        condition: Part<'a>,
        then: Part<'a>,
        otherwise: Option<Part<'a>>,
    },
    While {
        condition: Part<'a>,
        body: Part<'a>,
    },
    For {
        counter: Name<'a>,
        first: Part<'a>,
        last: Part<'a>,
        body: Part<'a>,
    },
}

impl<'a> Expr<'a> {
    pub(crate) fn is_place(&self) -> bool {
        matches!(self.kind, ExprKind::Variable(_) | ExprKind::Field { .. } | ExprKind::Element { .. })
    }

    /// The part that gives this expression its value: the last of a sequence or `let`, at any depth.
    pub(crate) fn outcome(&self) -> &Expr<'a> {
        let mut expr = self;
        while let ExprKind::Sequence(items) | ExprKind::Let { body: items, .. } = &expr.kind
            && let Some(last) = items.last()
        {
            expr = last;
        }
        expr
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Arithmetic(BinaryOp),
    Compare(Comparison),
    And,
    Or,
}

pub(crate) struct FieldValue<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) value: Expr<'a>,
}

/// Adjacent declarations of types, or of functions, are one batch, whose members see each other.
pub(crate) enum Declaration<'a> {
    Types(Vec<TypeDeclaration<'a>>),
    Functions(Vec<FunctionDeclaration<'a>>),
    Variable(VariableDeclaration<'a>),
}

pub(crate) struct TypeDeclaration<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) definition: TypeDefinition<'a>,
}

pub(crate) enum TypeDefinition<'a> {
    Alias(Name<'a>),
    Record(Vec<TypedName<'a>>),
    Array(Name<'a>),
}

pub(crate) struct FunctionDeclaration<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) parameters: Vec<TypedName<'a>>,
    pub(crate) result: Option<Name<'a>>,
    pub(crate) body: Expr<'a>,
    pub(crate) span: Span,
}

pub(crate) struct VariableDeclaration<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) ty: Option<Name<'a>>,
    pub(crate) value: Expr<'a>,
    pub(crate) span: Span,
}

/// A parameter, or a field of a record type.
pub(crate) struct TypedName<'a> {
    pub(crate) name: Name<'a>,
    pub(crate) ty: Name<'a>,
}
