//! The syntax tree: what was written, with no names resolved.

use uplevel_hir::Comparison;
use uplevel_source::Span;

use crate::lex::Symbol;

/// An identifier, or a label.
#[derive(Clone, Copy)]
pub(crate) struct Name {
    pub(crate) symbol: Symbol,
    pub(crate) span: Span,
}

pub(crate) struct Program {
    pub(crate) name: Option<Name>,
    pub(crate) parameters: Vec<Name>,
    pub(crate) units: Vec<Name>,
    pub(crate) block: Block,
}

pub(crate) struct Block {
    pub(crate) declarations: Vec<Declaration>,
    pub(crate) body: Body,
    /// From `begin` to `end`.
    pub(crate) body_span: Span,
    pub(crate) span: Span,
}

/// Where to parse a block's statements from.
#[derive(Clone, Copy)]
pub(crate) struct Body {
    pub(crate) first_token: usize,
    pub(crate) depth: u32,
}

pub(crate) enum Declaration {
    Labels(Vec<Name>),
    Constant(Name, Expr),
    TypedConstant(Name, Type, Initial),
    /// One `type` part, within which a pointer may name a later type.
    Types(Vec<(Name, Type)>),
    Variables {
        names: Vec<Name>,
        ty: Type,
        initial: Option<Initial>,
    },
    /// `name: ty absolute target`
    Overlay {
        name: Name,
        ty: Type,
        target: Expr,
    },
    Routine(Box<Routine>),
}

/// The value of a typed constant or an initialised variable.
pub(crate) enum Initial {
    Value(Expr),
    Elements(Vec<Initial>, Span),
    Fields(Vec<(Name, Initial)>, Span),
}

pub(crate) struct Routine {
    pub(crate) name: Name,
    pub(crate) heading: Heading,
    /// `None` for a forward declaration.
    pub(crate) block: Option<Block>,
}

pub(crate) struct Heading {
    pub(crate) is_function: bool,
    pub(crate) sections: Vec<Section>,
    pub(crate) result: Option<Type>,
    pub(crate) span: Span,
}

/// Parameters that share a way of passing and a type.
pub(crate) struct Section {
    pub(crate) passing: Passing,
    pub(crate) names: Vec<Name>,
    pub(crate) ty: Option<Type>,
    pub(crate) default: Option<Expr>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Passing {
    Value,
    Var,
    Const,
    Out,
}

pub(crate) struct Type {
    pub(crate) kind: TypeKind,
    pub(crate) span: Span,
}

pub(crate) enum TypeKind {
    Named(Name),
    /// `string[capacity]`
    String(Box<Expr>),
    Enumeration(Vec<(Name, Option<Expr>)>),
    Subrange(Box<Expr>, Box<Expr>),
    Pointer(Name),
    Array {
        packed: bool,
        index: Box<Type>,
        element: Box<Type>,
    },
    /// `array of element`: an open array as a parameter, and otherwise a dynamic one.
    Unbounded(Box<Type>),
    Conformant {
        packed: bool,
        low: Name,
        high: Name,
        index: Name,
        element: Box<Type>,
    },
    Record {
        packed: bool,
        fields: Fields,
    },
    Set {
        packed: bool,
        member: Box<Type>,
    },
    File(Option<Box<Type>>),
    /// `nested` if a value carries its environment, as the standard's routine parameters do.
    Routine {
        heading: Box<Heading>,
        nested: bool,
    },
    /// `class(parent)`, with nothing of its own.
    Exception(Name),
}

pub(crate) struct Fields {
    pub(crate) fixed: Vec<(Vec<Name>, Type)>,
    pub(crate) variants: Option<Box<VariantPart>>,
}

pub(crate) struct VariantPart {
    pub(crate) tag: Option<Name>,
    pub(crate) ty: Type,
    pub(crate) variants: Vec<(Vec<Range>, Fields)>,
}

/// `first` or `first..last`.
pub(crate) struct Range {
    pub(crate) first: Expr,
    pub(crate) last: Option<Expr>,
}

pub(crate) struct Statement {
    pub(crate) kind: StatementKind,
    pub(crate) span: Span,
}

pub(crate) enum StatementKind {
    Empty,
    Labelled(Name, Box<Statement>),
    /// With an operator for `+=` and its kin.
    Assign {
        target: Expr,
        operator: Option<Operator>,
        value: Expr,
    },
    Call(Expr),
    Goto(Name),
    Compound(Vec<Statement>),
    If {
        condition: Expr,
        then: Box<Statement>,
        otherwise: Option<Box<Statement>>,
    },
    Case {
        selector: Expr,
        arms: Vec<(Vec<Range>, Statement)>,
        otherwise: Option<Vec<Statement>>,
    },
    While {
        condition: Expr,
        body: Box<Statement>,
    },
    Repeat {
        body: Vec<Statement>,
        condition: Expr,
    },
    For {
        counter: Name,
        first: Expr,
        last: Expr,
        downward: bool,
        body: Box<Statement>,
    },
    ForIn {
        counter: Name,
        collection: Expr,
        body: Box<Statement>,
    },
    With {
        records: Vec<Expr>,
        body: Box<Statement>,
    },
    TryFinally {
        body: Vec<Statement>,
        cleanup: Vec<Statement>,
    },
    TryExcept {
        body: Vec<Statement>,
        handlers: Vec<Handler>,
        otherwise: Option<Vec<Statement>>,
    },
    Raise(Option<Expr>),
}

/// `on variable: class do body`
pub(crate) struct Handler {
    pub(crate) variable: Option<Name>,
    pub(crate) class: Name,
    pub(crate) body: Statement,
}

pub(crate) struct Expr {
    pub(crate) kind: ExprKind,
    pub(crate) span: Span,
}

pub(crate) enum ExprKind {
    Integer(i128),
    Real(f64),
    Text(Vec<u8>),
    Nil,
    Name(Name),
    /// In parentheses a variable is only a value.
    Parenthesised(Box<Expr>),
    /// `[...]`: a set, or the elements of an array.
    List(Vec<Range>),
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Dereference(Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    /// `value:width:decimals`, as an argument.
    Formatted {
        value: Box<Expr>,
        width: Box<Expr>,
        decimals: Option<Box<Expr>>,
    },
    AddressOf(Box<Expr>),
    Not(Box<Expr>),
    Signed {
        negative: bool,
        operand: Box<Expr>,
    },
    Binary(Operator, Box<Expr>, Box<Expr>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Div,
    Mod,
    Power,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    SymmetricDifference,
    In,
    Compare(Comparison),
}

impl Operator {
    pub(crate) fn spelling(self) -> &'static str {
        match self {
            Operator::Add => "+",
            Operator::Subtract => "-",
            Operator::Multiply => "*",
            Operator::Divide => "/",
            Operator::Div => "div",
            Operator::Mod => "mod",
            Operator::Power => "**",
            Operator::And => "and",
            Operator::Or => "or",
            Operator::Xor => "xor",
            Operator::ShiftLeft => "shl",
            Operator::ShiftRight => "shr",
            Operator::SymmetricDifference => "><",
            Operator::In => "in",
            Operator::Compare(Comparison::Equal) => "=",
            Operator::Compare(Comparison::NotEqual) => "<>",
            Operator::Compare(Comparison::Less) => "<",
            Operator::Compare(Comparison::LessOrEqual) => "<=",
            Operator::Compare(Comparison::Greater) => ">",
            Operator::Compare(Comparison::GreaterOrEqual) => ">=",
        }
    }
}
