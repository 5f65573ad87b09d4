//! Scopes and types, checked in one walk that builds the HIR as it goes.
//!
//! A part that has an error gives [`Reported`], and whatever depends on it stays silent.

mod build;
mod calls;
mod conversions;
mod declarations;
mod denoters;
mod exceptions;
mod expressions;
mod headings;
mod integers;
mod jumps;
mod loops;
mod managed;
mod messages;
mod operators;
mod places;
mod routines;
mod scopes;
mod set_words;
mod sets;
mod standard;
mod statements;
mod strings;
mod types;
mod undefined;
mod value;

use rustc_hash::FxHashMap;
use uplevel_hir::{self as hir, Body, ExprId, Leeway, Notation, RoutineId, TypeId, Unset, VariableId};
use uplevel_source::{Diagnostic, Severity, SourceFile, Span};

use crate::lex::{Lexed, Mode, Switches};
use crate::syntax::{self, Name};
use build::Primitives;
use jumps::{LabelState, LoopExits};
use routines::Procedure;
use scopes::Scopes;
use standard::Environment;
pub(crate) use standard::is_unit;
use types::{Basic, Types};

/// Proof that the user has been told of an error.
#[derive(Clone, Copy, Debug)]
struct Reported;

type Checked<T> = Result<T, Reported>;

struct Checker<'a> {
    file: &'a SourceFile,
    lexed: &'a Lexed,
    iso: bool,
    leeway: Leeway,
    first_walk: Option<hir::Program>,
    program: hir::Program,
    types: Types,
    basic: Basic,
    /// The type of a set within 0..255 as its words, once that is needed.
    row_of_words: Option<TypeId>,
    scopes: Scopes,
    procedures: Vec<Procedure>,
    labels: Vec<LabelState>,
    /// The main program, then each routine that encloses the code being checked.
    frames: Vec<Frame>,
    primitives: Primitives,
    environment: Environment,
    /// The counters of the open `for` statements.
    counters: FxHashMap<VariableId, Span>,
    /// Where a routine changes a variable that is not its own, or a call is handed it by reference.
    threats: FxHashMap<VariableId, loops::Threats>,
    /// How many calls of the program's own routines have been met.
    calls: u32,
    /// Given to new nodes.
    span: Span,
    diagnostics: Vec<Diagnostic>,
    /// The first among statements, which silences all else.
    syntax_error: Option<Box<Diagnostic>>,
}

/// What is gathered of one routine.
struct Frame {
    routine: RoutineId,
    /// An index into the procedures; `None` for the main program.
    procedure: Option<usize>,
    declarations: Vec<ExprId>,
    /// What runs between the declarations and the first statement.
    setup: Vec<ExprId>,
    /// Variables that hold parts of the statement being checked, and last as long as it does.
    scratch: Vec<VariableId>,
    labels: Vec<usize>,
    loops: Vec<LoopExits>,
    /// The innermost statement that no jump may enter, and the innermost that none may leave.
    closed_region: Option<Span>,
    cleanup_region: Option<Span>,
    /// How many `finally` parts are open.
    cleanup_depth: usize,
    /// For each open exception handler, the variable that identifies what it caught.
    handlers: Vec<VariableId>,
}

impl Frame {
    fn new(routine: RoutineId, procedure: Option<usize>) -> Frame {
        Frame {
            routine,
            procedure,
            declarations: Vec::new(),
            setup: Vec::new(),
            scratch: Vec::new(),
            labels: Vec::new(),
            loops: Vec::new(),
            closed_region: None,
            cleanup_region: None,
            cleanup_depth: 0,
            handlers: Vec::new(),
        }
    }
}

/// A free name has the type of a declaration that may come later, so it takes a second walk.
fn walk<'a>(
    file: &'a SourceFile,
    lexed: &'a Lexed,
    tree: &syntax::Program,
    leeway: Leeway,
    first_walk: Option<hir::Program>,
) -> Checker<'a> {
    let iso = lexed.mode == Mode::Iso;
    let truth = if iso { ["false", "true"] } else { ["FALSE", "TRUE"] };
    let notation = Notation { truth, null: "nil", string_quote: '\'', field_value: ": " };
    let span = tree.name.map_or(tree.block.body_span, |name| name.span);
    let mut checker = Checker {
        file,
        lexed,
        iso,
        leeway,
        first_walk,
        program: hir::Program {
            ignores_case: true,
            forbids_unset_reads: iso && leeway.memory_is_checked,
            allocators: &["heap.resize", "pascal.new", "pascal.new_special", "pascal.resize_array"],
            ..hir::Program::new(span, Unset::Leftover, notation)
        },
        types: Types::default(),
        basic: Basic::UNMADE,
        row_of_words: None,
        scopes: Scopes::new(lexed.symbols.count()),
        procedures: Vec::new(),
        labels: Vec::new(),
        frames: vec![Frame::new(RoutineId::MAIN, None)],
        primitives: Primitives::default(),
        environment: Environment::default(),
        counters: FxHashMap::default(),
        threats: FxHashMap::default(),
        calls: 0,
        span,
        diagnostics: Vec::new(),
        syntax_error: None,
    };
    checker.main_program(tree);
    if leeway.scope_is_dynamic && checker.first_walk.is_none() && !checker.diagnostics.is_empty() {
        return walk(file, lexed, tree, leeway, Some(checker.program));
    }
    checker
}

pub(crate) fn check(
    file: &SourceFile,
    lexed: &Lexed,
    tree: &syntax::Program,
    leeway: Leeway,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<hir::Program> {
    let Checker { program, diagnostics: mut found, syntax_error, .. } = walk(file, lexed, tree, leeway, None);
    if let Some(error) = syntax_error {
        diagnostics.push(*error);
        return None;
    }
    found.sort_by_key(|diagnostic| diagnostic.primary.as_ref().map(|label| label.span.start));
    found.dedup();
    // Other errors are likely to follow from what is missing, and mending them would not help.
    if let Some(first) = found.iter().position(crate::is_unsupported) {
        found = vec![found.swap_remove(first)];
    }
    let is_refused = found.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    diagnostics.extend(found.into_iter().filter(|found| !is_refused || found.severity == Severity::Error));
    (!is_refused).then_some(program)
}

impl<'a> Checker<'a> {
    fn main_program(&mut self, tree: &syntax::Program) {
        self.make_basic_types();
        self.scopes.open(tree.block.span);
        self.open_environment(tree);
        self.declarations(&tree.block.declarations);
        self.bind_program_parameters(&tree.parameters);
        let mut statements = self.block_statements(&tree.block);
        statements.extend(self.exit_with_code());
        let body = self.finish_body(statements, None, tree.block.body_span);
        self.program.routines[RoutineId::MAIN].body = Body::Source(body);
        self.spread_packing();
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the main program is always open")
    }

    fn routine(&self) -> RoutineId {
        self.frames.last().expect("the main program is always open").routine
    }

    fn switches(&self) -> Switches {
        self.lexed.switches_at(self.span)
    }

    fn at<T>(&mut self, span: Span, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let result = inner(self);
        self.span = outer;
        result
    }

    /// As the program spells it at that place.
    fn spelling(&self, name: Name) -> &'a str {
        self.file.slice(name.span)
    }

    fn folded(&self, name: Name) -> &'a str {
        self.lexed.symbols.text(name.symbol)
    }

    fn report(&mut self, diagnostic: Diagnostic) -> Reported {
        self.diagnostics.push(diagnostic);
        Reported
    }

    fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.report(Diagnostic::error(message).primary(span, ""))
    }

    fn error_with_help(
        &mut self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Reported {
        self.report(Diagnostic::error(message).primary(span, "").help(help))
    }

    fn warn(&mut self, span: Span, message: String, label: String) {
        self.report(Diagnostic::new(Severity::Warning, message).primary(span, label));
    }

    fn type_name(&self, ty: TypeId) -> &str {
        &self.program.types[ty].name
    }
}

/// Checks every item, so that each one's errors are reported.
fn all<T>(items: impl Iterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}
