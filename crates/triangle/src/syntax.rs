//! The syntax tree. Names are slices of the source text.

use uplevel_source::Span;

/// An identifier, an operator or the digits of a number.
#[derive(Clone, Copy)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub(crate) struct Command<'a> {
    pub kind: CommandKind<'a>,
    pub span: Span,
}

pub(crate) enum CommandKind<'a> {
    /// The empty command is a sequence of none.
    Sequence(Vec<Command<'a>>),
    Assign(Name<'a>, Box<Expression<'a>>),
    Call(Call<'a>),
    Let(Vec<Declaration<'a>>, Box<Command<'a>>),
    If(Box<Choice<'a, Command<'a>>>),
    While(Box<Expression<'a>>, Box<Command<'a>>),
}

pub(crate) struct Expression<'a> {
    pub kind: ExpressionKind<'a>,
    pub span: Span,
}

pub(crate) enum ExpressionKind<'a> {
    Integer(Word<'a>),
    Character(u8),
    Name(Name<'a>),
    Call(Call<'a>),
    Unary(Word<'a>, Box<Expression<'a>>),
    /// An operand, then each binary operator with its right operand. They group to the left.
    Chain(Box<Expression<'a>>, Vec<(Word<'a>, Expression<'a>)>),
    Parenthesised(Box<Expression<'a>>),
    Array(Vec<Expression<'a>>),
    Record(Vec<(Word<'a>, Expression<'a>)>),
    Let(Vec<Declaration<'a>>, Box<Expression<'a>>),
    If(Box<Choice<'a, Expression<'a>>>),
}

impl<'a> Expression<'a> {
    pub(crate) fn without_parentheses(&self) -> &Self {
        let mut expression = self;
        while let ExpressionKind::Parenthesised(inner) = &expression.kind {
            expression = inner;
        }
        expression
    }

    pub(crate) fn as_identifier(&self) -> Option<Word<'a>> {
        match &self.kind {
            ExpressionKind::Name(name) if name.selectors.is_empty() => Some(name.base),
            _ => None,
        }
    }
}

/// An `if` whose arms are commands, or expressions.
pub(crate) struct Choice<'a, Arm> {
    pub condition: Expression<'a>,
    pub then: Arm,
    pub otherwise: Arm,
}

/// A variable or constant, or a part of one: the book's V-name.
pub(crate) struct Name<'a> {
    pub base: Word<'a>,
    pub selectors: Vec<Selector<'a>>,
    pub span: Span,
}

pub(crate) enum Selector<'a> {
    Field(Word<'a>),
    Index { index: Expression<'a>, brackets: Span },
}

pub(crate) struct Call<'a> {
    pub callee: Word<'a>,
    pub actuals: Vec<Actual<'a>>,
    pub span: Span,
}

pub(crate) struct Actual<'a> {
    pub kind: ActualKind<'a>,
    pub span: Span,
}

pub(crate) enum ActualKind<'a> {
    Value(Expression<'a>),
    Var(Name<'a>),
    Proc(Word<'a>),
    Func(Word<'a>),
}

pub(crate) struct Declaration<'a> {
    pub name: Word<'a>,
    pub kind: DeclarationKind<'a>,
    pub span: Span,
}

pub(crate) enum DeclarationKind<'a> {
    Const(Expression<'a>),
    Var(TypeDenoter<'a>),
    Type(TypeDenoter<'a>),
    Proc(Vec<Formal<'a>>, Command<'a>),
    Func(Vec<Formal<'a>>, TypeDenoter<'a>, Expression<'a>),
}

pub(crate) struct Formal<'a> {
    pub name: Word<'a>,
    pub kind: FormalKind<'a>,
    pub span: Span,
}

pub(crate) enum FormalKind<'a> {
    Value(TypeDenoter<'a>),
    Var(TypeDenoter<'a>),
    Proc(Vec<Formal<'a>>),
    Func(Vec<Formal<'a>>, TypeDenoter<'a>),
}

pub(crate) struct TypeDenoter<'a> {
    pub kind: TypeDenoterKind<'a>,
    pub span: Span,
}

pub(crate) enum TypeDenoterKind<'a> {
    Named(Word<'a>),
    Array { length: Word<'a>, element: Box<TypeDenoter<'a>> },
    Record(Vec<(Word<'a>, TypeDenoter<'a>)>),
}
