//! The linked tree to HIR.
//!
//! The HIR's main program declares everything with static storage, calls `main` and exits with its result.
//! Every C function is a routine inside it.

mod calls;
mod expressions;
mod initial;
mod inline;
mod places;
mod statements;
mod types;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use uplevel_hir::{
    self as hir, Callee, ExprKind as Node, Mode, Notation, Order, Role, RoutineId, TypeId, Unset,
};
use uplevel_source::{Diagnostic, Span, near_miss};

use crate::tree::{Body, Definition, Function, FunctionId, LabelId, Name, ObjectId, Tree};
use crate::types::Type;
use crate::{MAX_MESSAGES, error, library, withdraw};

const NOTATION: Notation =
    Notation { truth: ["false", "true"], null: "NULL", string_quote: '"', field_value: " = " };

struct Translator<'a> {
    tree: &'a Tree,
    out: hir::Program,
    diagnostics: &'a mut Vec<Diagnostic>,
    leeway: hir::Leeway,
    undefined_names: usize,
    /// Of all the initial values so far.
    image_bytes: u64,
    types: types::Translated,
    variables: SecondaryMap<ObjectId, Option<hir::VariableId>>,
    routines: SecondaryMap<FunctionId, Option<RoutineId>>,
    labels: SecondaryMap<LabelId, Option<hir::LabelId>>,
    /// The primitives that translation itself calls.
    helpers: FxHashMap<&'static str, RoutineId>,
    /// The functions that have a routine and still need its body.
    untranslated: Vec<(FunctionId, &'a Definition)>,
    /// What the latest `longjmp` gives to its `setjmp`.
    jump_value: Option<hir::VariableId>,
    routine: RoutineId,
    /// That of every node that is made.
    span: Span,
    /// What `Previous` and `Operand` stand for in the value of the current `Update`.
    update_parts: [Option<hir::ExprId>; 2],
}

/// `span` is that of the first file. The result is sound only if no error was added to `diagnostics`.
pub(crate) fn program(
    tree: &Tree,
    span: Span,
    leeway: hir::Leeway,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<hir::Program> {
    let is_defined = |id: &FunctionId| matches!(tree.functions[*id].body, Body::Defined(_));
    let Some(main) = tree.external_function("main").filter(is_defined) else {
        diagnostics.push(no_main(tree, span));
        return None;
    };
    let mut translator = Translator {
        tree,
        out: hir::Program {
            allocators: &["c.malloc", "c.calloc", "c.realloc", "c.aligned_alloc", "c.strdup", "c.strndup"],
            ..hir::Program::new(span, Unset::Leftover, NOTATION)
        },
        diagnostics,
        leeway,
        undefined_names: 0,
        image_bytes: 0,
        types: types::Translated::default(),
        variables: SecondaryMap::new(),
        routines: SecondaryMap::new(),
        labels: SecondaryMap::new(),
        helpers: FxHashMap::default(),
        untranslated: Vec::new(),
        jump_value: None,
        routine: RoutineId::MAIN,
        span,
        update_parts: [None; 2],
    };
    translator.out.exprs.reserve(tree.exprs.len() * 3 / 2);
    let mut own: Vec<_> =
        tree.functions.keys().filter(is_defined).filter(|&id| !tree.functions[id].is_library).collect();
    own.sort_by_key(|&id| tree.functions[id].name.span);
    own.into_iter().for_each(|id| _ = translator.routine_of(id));
    translator.untranslated.reverse();

    let mut items = translator.static_storage();
    translator.span = tree.functions[main].name.span;
    items.push(translator.start(main));
    while let Some((function, definition)) = translator.untranslated.pop() {
        translator.function_body(function, definition);
    }
    translator.span = span;
    if let Some(variable) = translator.jump_value {
        items.insert(0, translator.declare(variable, None));
    }
    translator.out.routines[RoutineId::MAIN].body = hir::Body::Source(translator.block(items, TypeId::UNIT));
    translator.out.main_is_implicit = true;
    translator.finish_records();
    Some(translator.out)
}

fn no_main(tree: &Tree, file: Span) -> Diagnostic {
    let error = error(Span { end: file.start, ..file }, "the program has no function `main`");
    let names =
        || tree.functions.values().map(|function| (&tree.names[function.name.symbol], function.name.span));
    match near_miss("main", names().map(|(name, _)| name))
        .and_then(|meant| names().find(|(name, _)| *name == meant))
    {
        Some((_, span)) => error.primary(span, "did you mean `main`?"),
        None => error.help("a program starts at `int main(void)`"),
    }
}

impl<'a> Translator<'a> {
    fn node(&mut self, kind: Node, ty: TypeId) -> hir::ExprId {
        self.out.add(kind, ty, self.span)
    }

    fn at<T>(&mut self, span: Span, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.span, span);
        let made = make(self);
        self.span = outer;
        made
    }

    fn type_of(&self, expr: hir::ExprId) -> TypeId {
        self.out.exprs[expr].ty
    }

    fn integer(&mut self, value: i64, ty: Type) -> hir::ExprId {
        let ty = self.value_type(ty);
        self.node(Node::Integer(value), ty)
    }

    fn block(&mut self, items: Vec<hir::ExprId>, ty: TypeId) -> hir::ExprId {
        self.node(Node::Block(items), ty)
    }

    /// `value`, after `items`.
    fn after(&mut self, mut items: Vec<hir::ExprId>, value: hir::ExprId) -> hir::ExprId {
        if items.is_empty() {
            return value;
        }
        items.push(value);
        self.block(items, self.type_of(value))
    }

    fn declare(&mut self, variable: hir::VariableId, value: Option<hir::ExprId>) -> hir::ExprId {
        self.node(Node::Declare { variable, value }, TypeId::UNIT)
    }

    fn store(&mut self, target: hir::ExprId, value: hir::ExprId) -> hir::ExprId {
        self.node(Node::Assign { target, value, order: Order::Reverse }, TypeId::UNIT)
    }

    fn read(&mut self, variable: hir::VariableId) -> hir::ExprId {
        self.node(Node::Variable(variable), self.out.variables[variable].ty)
    }

    fn temporary(&mut self, name: &str, ty: TypeId) -> hir::VariableId {
        let (name, span, owner) = (name.to_owned(), self.span, self.routine);
        self.out.variables.push(hir::Variable {
            name,
            span,
            owner,
            ty,
            mode: Mode::Value,
            role: Role::Temporary,
        })
    }

    /// A temporary that holds `value`; its declaration goes into `items`.
    fn keep(&mut self, value: hir::ExprId, items: &mut Vec<hir::ExprId>) -> hir::VariableId {
        let variable = self.temporary("value", self.type_of(value));
        items.push(self.declare(variable, Some(value)));
        variable
    }

    fn call_helper(
        &mut self,
        primitive: &'static str,
        arguments: Vec<hir::ExprId>,
        result: TypeId,
    ) -> hir::ExprId {
        let out = &mut self.out;
        let routine = *self.helpers.entry(primitive).or_insert_with(|| {
            let parameter =
                |&argument: &hir::ExprId| hir::Parameter::new(out.exprs[argument].ty, Mode::Value);
            let parameters = arguments.iter().map(parameter).collect();
            out.add_primitive(primitive, primitive, hir::Signature { parameters, result })
        });
        self.node(Node::Call { callee: Callee::Routine(routine), arguments, order: Order::Written }, result)
    }

    fn label(&mut self, label: LabelId) -> hir::LabelId {
        let (tree, labels, owner) = (self.tree, &mut self.out.labels, self.routine);
        let new = || labels.push(hir::Label { name: tree.names[tree.labels[label]].to_owned(), owner });
        *self.labels[label].get_or_insert_with(new)
    }

    /// The first mention of a function queues its body.
    fn routine_of(&mut self, id: FunctionId) -> RoutineId {
        if let Some(routine) = self.routines[id] {
            return routine;
        }
        let Function { name, ty, parent, ref body, is_library } = self.tree.functions[id];
        let parent = parent.map_or(RoutineId::MAIN, |parent| self.routine_of(parent));
        // The signature comes last, since the bounds of its arrays belong to the routine.
        let unknown = hir::Signature { parameters: Vec::new(), result: TypeId::UNIT };
        let text = &self.tree.names[name.symbol];
        let routine = match body {
            Body::Supplied(supply) => self.out.add_primitive(text, supply.primitive, unknown),
            _ => self.out.add_routine(text, name.span, Some(parent), unknown),
        };
        match body {
            Body::Defined(definition) => self.untranslated.push((id, definition)),
            Body::Missing => self.report_undefined(name, true),
            Body::Supplied(_) => {}
        }
        self.routines[id] = Some(routine);
        self.out.routines[routine].is_library = is_library;
        self.out.routines[routine].signature = self.signature(ty);
        routine
    }

    fn report_undefined(&mut self, name: Name, is_function: bool) {
        let (tree, text) = (self.tree, &self.tree.names[name.symbol]);
        self.undefined_names += 1;
        let error = error(self.span, format!("`{text}` is not defined anywhere"));
        if self.undefined_names > MAX_MESSAGES {
            return self.diagnostics.push(error);
        }
        // A function that was never declared has drawn a warning.
        withdraw(self.diagnostics, name.span);
        if let Some(reason) = library::why_no_function(text) {
            return self
                .diagnostics
                .push(Diagnostic { message: format!("`{text}` is not available: {reason}"), ..error });
        }
        let defined = tree.functions.values().filter(|function| matches!(function.body, Body::Defined(_)));
        let candidates =
            defined.map(|function| &tree.names[function.name.symbol]).chain(library::function_names());
        self.diagnostics.push(match is_function.then(|| near_miss(text, candidates)).flatten() {
            None => error.help("if it is in another file, name that file in the command too"),
            meant => error.suggest(meant),
        });
    }

    /// Calls `main` with the arguments that it asks for, and exits with what it gives.
    fn start(&mut self, main: FunctionId) -> hir::ExprId {
        let signature = self.tree.types.signature(self.tree.functions[main].ty).expect("a function");
        let (int, address) = (self.value_type(Type::INT), self.address_type());
        let sources = [("c.argc", int), ("c.argv", address), ("c.envp", address)];
        let arguments = (sources.into_iter().zip(&signature.parameters))
            .map(|((primitive, result), _)| {
                calls::Argument::Translated(self.call_helper(primitive, Vec::new(), result))
            })
            .collect();
        let result = if self.tree.types.is_integer(signature.result) { Type::INT } else { Type::VOID };
        let mut status = self.call_function(main, arguments, result);
        if result == Type::VOID {
            let success = self.integer(0, Type::INT);
            status = self.after(vec![status], success);
        }
        match self.exit_with_actions() {
            Some(exit) => self.call_function(exit, vec![calls::Argument::Translated(status)], Type::VOID),
            None => self.call_helper("exit", vec![status], TypeId::UNIT),
        }
    }

    /// What stands for `exit` in a program that uses `atexit`.
    fn exit_with_actions(&self) -> Option<FunctionId> {
        self.tree.external_function("__exit_after_actions")
    }
}
