//! A whole program: its routines, variables and labels, and the arenas that hold its tree.

use cranelift_entity::{PrimaryMap, entity_impl};
use uplevel_source::Span;

use crate::{Callee, Counting, Expr, ExprId, ExprKind, Mode, Note, Signature, Type, TypeId, TypeKind};

/// A procedure or function; the main program is one too.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RoutineId(u32);
entity_impl!(RoutineId, "routine");

impl RoutineId {
    /// The main program. Its variables are the globals.
    pub const MAIN: RoutineId = RoutineId(0);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(u32);
entity_impl!(VariableId, "variable");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct LabelId(u32);
entity_impl!(LabelId, "label");

#[derive(Clone, Debug)]
pub struct Routine {
    pub name: String,
    /// The name in the declaration.
    pub span: Span,
    /// The routine that declares this one. `None` for the main program and for primitives.
    pub parent: Option<RoutineId>,
    pub signature: Signature,
    /// One for each parameter of the signature; none for a primitive.
    pub parameters: Vec<VariableId>,
    pub body: Body,
    /// The language supplies it, as a primitive or as source. Reports and layouts speak of its caller instead.
    pub is_library: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Body {
    /// An expression of the result type.
    Source(ExprId),
    /// The runtime's primitive of this name. It takes and gives scalars, and addresses for parameters
    /// passed by reference.
    Primitive(&'static str),
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    /// The name in the declaration.
    pub span: Span,
    pub owner: RoutineId,
    pub ty: TypeId,
    pub mode: Mode,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Variable,
    Parameter,
    /// Set once, by its declaration.
    Constant,
    /// A name for an integer known to the compiler. It has no storage and no declaration in the tree.
    Literal(i64),
    /// Where a function gathers its result.
    Result,
    /// A bound of an open array.
    Bound,
    /// Holds an argument's value in the caller, for a passing mode that needs that.
    Copy,
    /// Under dynamic scope, says which declaration a name stands for, or which one was hidden.
    Binding,
    /// A name that no declaration around it explains, as dynamic scope allows. It has no storage, and no use
    /// of it is left once names are bound.
    Free,
    /// The program makes it without a name, and may point to it.
    Nameless,
    /// Made by the compiler; the program has no name for it.
    Temporary,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub name: String,
    pub owner: RoutineId,
}

/// What a variable holds before it is first set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unset {
    /// Zero bits, padding included, so that whole aggregates can be compared.
    Zero,
    /// Whatever its storage last held.
    Leftover,
}

/// The words in which a language writes values.
#[derive(Clone, Copy, Debug)]
pub struct Notation {
    /// False, then true.
    pub truth: [&'static str; 2],
    pub null: &'static str,
    pub string_quote: char,
    /// Between a field's name and its value.
    pub field_value: &'static str,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub types: PrimaryMap<TypeId, Type>,
    pub routines: PrimaryMap<RoutineId, Routine>,
    pub variables: PrimaryMap<VariableId, Variable>,
    pub labels: PrimaryMap<LabelId, Label>,
    pub exprs: PrimaryMap<ExprId, Expr>,
    /// In source order. A moment can be named by a mark in one.
    pub comments: Vec<Span>,
    pub unset: Unset,
    /// Whether the memory checker is to take any read of what is not set as a mistake, even one that only copies.
    pub forbids_unset_reads: bool,
    /// In order, the temporaries that are never set, and are copied to make a place undefined. Each one's name says
    /// what such a place is.
    pub undefining: Vec<VariableId>,
    pub notation: Notation,
    /// Whether the main routine is not in the source, and only starts a routine that is.
    pub main_is_implicit: bool,
    pub ignores_case: bool,
    /// The globals whose names hold only in one routine or file, under any scope rule.
    pub private: Vec<VariableId>,
    /// The primitives by which a program asks for room on the heap. What a library takes for itself, such as for
    /// strings, is its own business.
    pub allocators: &'static [&'static str],
    pub counted: Vec<Counting>,
    pub notes: Vec<Note>,
}

impl Program {
    /// A program whose main routine, which covers `span`, does nothing yet.
    pub fn new(span: Span, unset: Unset, notation: Notation) -> Self {
        let mut program = Program {
            types: PrimaryMap::from_iter([Type::new("no value", TypeKind::Unit)]),
            routines: PrimaryMap::new(),
            variables: PrimaryMap::new(),
            labels: PrimaryMap::new(),
            exprs: PrimaryMap::new(),
            comments: Vec::new(),
            unset,
            forbids_unset_reads: false,
            undefining: Vec::new(),
            notation,
            main_is_implicit: false,
            ignores_case: false,
            private: Vec::new(),
            allocators: &[],
            counted: Vec::new(),
            notes: Vec::new(),
        };
        let signature = Signature { parameters: Vec::new(), result: TypeId::UNIT };
        program.add_routine("main program", span, None, signature);
        program
    }

    pub fn add(&mut self, kind: ExprKind, ty: TypeId, span: Span) -> ExprId {
        self.exprs.push(Expr { kind, ty, span })
    }

    /// Marks `expr` as a statement.
    pub fn statement(&mut self, expr: ExprId) -> ExprId {
        let Expr { ty, span, .. } = self.exprs[expr];
        self.add(ExprKind::Statement(expr), ty, span)
    }

    /// A routine with no parameter variables and an empty body. Calls can name it before those are filled in.
    pub fn add_routine(
        &mut self,
        name: &str,
        span: Span,
        parent: Option<RoutineId>,
        signature: Signature,
    ) -> RoutineId {
        let body = Body::Source(self.add(ExprKind::Block(Vec::new()), TypeId::UNIT, span));
        self.routines.push(Routine {
            name: name.to_owned(),
            span,
            parent,
            signature,
            parameters: Vec::new(),
            body,
            is_library: false,
        })
    }

    /// The routine that the language calls `name` and the runtime `primitive`.
    pub fn add_primitive(&mut self, name: &str, primitive: &'static str, signature: Signature) -> RoutineId {
        let routine = self.add_routine(name, Span::default(), None, signature);
        self.routines[routine].body = Body::Primitive(primitive);
        self.routines[routine].is_library = true;
        routine
    }

    /// What a statement holds, or else `expr` itself.
    pub fn without_mark(&self, expr: ExprId) -> ExprId {
        match self.exprs[expr].kind {
            ExprKind::Statement(inner) => inner,
            _ => expr,
        }
    }

    /// Calls `visit` on an expression and then on all its parts, at any depth.
    pub fn walk(&self, expr: ExprId, visit: &mut impl FnMut(ExprId)) {
        visit(expr);
        self.exprs[expr].kind.for_each_part(|part| self.walk(part, visit));
    }

    /// Two spellings are one name if this makes them equal.
    pub fn folded(&self, name: &str) -> String {
        if self.ignores_case { name.to_lowercase() } else { name.to_owned() }
    }

    /// The name of the type of the first variable that is declared with this name.
    pub fn type_name_of(&self, name: &str) -> Option<&str> {
        let declared = self
            .variables
            .values()
            .filter(|variable| !matches!(variable.role, Role::Result | Role::Temporary));
        let mut named = declared.filter(|variable| self.folded(&variable.name) == self.folded(name));
        Some(&self.types[named.next()?.ty].name)
    }

    pub fn counting(&self, ty: TypeId) -> Option<&Counting> {
        self.counted.iter().find(|counting| counting.ty == ty)
    }

    /// The routine, and then each one around it.
    pub fn enclosing(&self, routine: RoutineId) -> impl Iterator<Item = RoutineId> {
        std::iter::successors(Some(routine), |&inner| self.routines[inner].parent)
    }

    pub fn type_of(&self, expr: ExprId) -> &Type {
        &self.types[self.exprs[expr].ty]
    }

    pub fn signature_of(&self, callee: Callee) -> &Signature {
        match callee {
            Callee::Routine(routine) => &self.routines[routine].signature,
            Callee::Value(value) => self.type_of(value).signature().expect("only routines are called"),
        }
    }

    /// The main program and the routines that the source declares, with their bodies.
    pub fn bodies(&self) -> impl Iterator<Item = (RoutineId, ExprId)> {
        self.routines.iter().filter_map(|(id, routine)| match routine.body {
            Body::Source(body) => Some((id, body)),
            Body::Primitive(_) => None,
        })
    }
}
