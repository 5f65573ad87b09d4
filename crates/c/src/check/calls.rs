//! Calls (C17 6.5.2.2), and functions that are used without a declaration.

use rustc_hash::FxHashSet;
use uplevel_hir::BinaryOp;
use uplevel_source::Span;

use super::{Checker, Meaning, Purpose};
use crate::token::Symbol;
use crate::tree::{ExprId, ExprKind, Function, FunctionId, Name, Statement, StatementKind};
use crate::types::{CONST, Signature, Type};
use crate::{library, warning};

impl Checker<'_> {
    pub(crate) fn call(&mut self, callee: ExprId, mut arguments: Vec<ExprId>, span: Span) -> ExprId {
        let written = callee;
        let callee = self.value(callee);
        let types = &self.tree.types;
        let Some(signature) = types.target(self.ty(callee)).and_then(|ty| types.signature(ty)).cloned()
        else {
            if !self.is_erroneous(callee) {
                self.report(self.not_callable(written));
            }
            return self.erroneous(span);
        };
        let parameters = if signature.is_prototype { &signature.parameters[..] } else { &[] };
        let takes_more = signature.is_variadic || !signature.is_prototype;
        if arguments.len() < parameters.len() || (arguments.len() > parameters.len() && !takes_more) {
            return self.refuse(self.wrong_argument_count(written, &signature, arguments.len(), span));
        }
        for (position, argument) in arguments.iter_mut().enumerate() {
            let value = self.value(*argument);
            let ty = match parameters.get(position) {
                Some(&parameter) => parameter,
                None if self.ty(value) == Type::FLOAT => Type::DOUBLE,
                None => self.promoted_type(value),
            };
            *argument = self.coerce(value, ty, Purpose::Argument);
        }
        let result = signature.result;
        if result != Type::VOID && !self.tree.types.is_complete(result) {
            return self.refuse(self.incomplete(result, span));
        }
        if let ExprKind::Function(function) = self.tree[written].kind {
            let name = self.tree.functions[function].name.symbol;
            if signature.is_variadic && self.library_functions.contains_key(&name) {
                self.check_format(name, &arguments[parameters.len() - 1..]);
            } else if let Some(value) = self.folded_string_call(name, &arguments) {
                return self.integer(value, result, span);
            }
        }
        self.tree.add(ExprKind::Call(callee, arguments), result, span)
    }

    /// gcc works these out itself for literals, and its `strcmp` then gives only -1, 0 or 1.
    fn folded_string_call(&self, name: Symbol, arguments: &[ExprId]) -> Option<i64> {
        let text = |expr: ExprId| self.tree.string(expr)?.split(|&byte| byte == 0).next();
        match (self.library_functions.get(&name).map(|_| self.text(name))?, arguments) {
            ("strlen", &[only]) => Some(text(only)?.len() as i64),
            ("strcmp", &[left, right]) => Some(text(left)?.cmp(text(right)?) as i64),
            _ => None,
        }
    }

    /// Whether a static object can have this initial value. Like gcc it takes more than C asks for, such as
    /// `acos(-1)`; what is no plain constant is worked out as the program starts.
    pub(crate) fn is_known_at_start(&self, expr: ExprId) -> bool {
        let (tree, known) = (&*self.tree, |part| self.is_known_at_start(part));
        match tree[expr].kind {
            ExprKind::Convert(a) | ExprKind::Unary(_, a) => known(a),
            ExprKind::Arithmetic(BinaryOp::Divide | BinaryOp::Remainder, _, b)
                if tree.integer_constant(b) == Some(0) =>
            {
                false
            }
            ExprKind::Arithmetic(_, a, b) => known(a) && known(b),
            ExprKind::Object(object)
                if tree[expr].ty.qualifiers == CONST && tree.types.is_scalar(tree[expr].ty) =>
            {
                tree.objects[object].initial.as_ref().is_some_and(|initial| !initial.pieces.is_empty())
            }
            ExprKind::Element(text, index) => tree.string(text).is_some() && known(index),
            ExprKind::Call(callee, ref arguments) => {
                let name = tree.named_function(callee).map(|function| tree.functions[function].name.symbol);
                let entry = name
                    .filter(|name| self.library_functions.contains_key(name))
                    .and_then(|name| library::function(self.text(name)));
                entry.is_some_and(|entry| entry.header == "math.h") && arguments.iter().copied().all(known)
            }
            _ => tree.static_constant(expr).is_some(),
        }
    }

    /// Where a function ends with a call of its own result type and no `return`, gcc's code happens to pass
    /// that result on. Beginners' recursive functions rely on it, so it is done on purpose here.
    pub(crate) fn return_last_calls(&mut self, statements: &mut [Statement], function: FunctionId) {
        let Some(last) = statements.last_mut() else { return };
        match &mut last.kind {
            StatementKind::Block(inner) => self.return_last_calls(inner, function),
            StatementKind::If(_, then, otherwise) => {
                self.return_last_calls(then, function);
                self.return_last_calls(otherwise.as_deref_mut().unwrap_or_default(), function);
            }
            &mut StatementKind::Expression(call) if let ExprKind::Call(callee, _) = self.tree[call].kind => {
                let Function { name, ty, .. } = self.tree.functions[function];
                if self.tree.types.signature(ty).is_none_or(|signature| signature.result != self.ty(call)) {
                    return;
                }
                last.kind = StatementKind::Return(Some(call));
                if self.tree.named_function(callee) == Some(function) {
                    let message = format!("`{}` ends here without a `return`", self.text(name.symbol));
                    self.report(warning(self.span(call), message).help("put `return` before this call"));
                }
            }
            _ => {}
        }
    }

    /// What a name that is not in scope stands for: a library function, or C89's `int name()`.
    pub(super) fn undeclared_function(&mut self, name: Name, is_called: bool) -> Option<Meaning> {
        if let Some(&known) = self.library_functions.get(&name.symbol) {
            return Some(known);
        }
        let entry = library::function(self.text(name.symbol));
        let is_included = |entry: &library::Function| {
            self.unit.headers.contains(&entry.header) || self.text(name.symbol).starts_with("__")
        };
        let is_declared = entry.as_ref().is_some_and(is_included);
        if !is_declared && !is_called {
            return None;
        }
        let Some(entry) = entry.filter(|_| !self.is_own_function(name.symbol)) else {
            return Some(self.declare_implicitly(name));
        };
        let scopes = &self.scopes;
        let mut signature = entry.signature(self.tree, |tag| Some(scopes.tags.find(tag)?.meaning));
        if !is_declared {
            self.report(self.missing_header(name, entry.header));
            // gcc checks the number of arguments only once there is a prototype.
            if !signature.is_variadic {
                signature = Signature { parameters: Vec::new(), is_prototype: false, ..signature };
            }
        }
        let ty = self.tree.types.function(signature);
        let meaning = Meaning::Function(self.external_function(name, ty), ty);
        self.library_functions.insert(name.symbol, meaning);
        Some(meaning)
    }

    /// Whether the unit declares a function of this name outside all braces, perhaps further on.
    pub(super) fn is_own_function(&mut self, name: Symbol) -> bool {
        let tokens = &self.unit.tokens;
        let own = self.own_functions.get_or_insert_with(|| {
            let (mut own, mut depth, mut is_in_initialiser) = (FxHashSet::default(), 0, false);
            for pair in tokens.windows(2) {
                match pair[0].fixed() {
                    "{" | "(" | "[" => depth += 1,
                    "}" | ")" | "]" => depth -= 1,
                    "=" | ";" if depth == 0 => is_in_initialiser = pair[0].fixed() == "=",
                    _ if depth == 0 && !is_in_initialiser && pair[1].fixed() == "(" => {
                        own.extend(pair[0].name())
                    }
                    _ => {}
                }
            }
            own
        });
        own.contains(&name)
    }

    /// The type that a name stands for: by a `typedef`, or as one of the library's names for an integer.
    pub(crate) fn typedef(&self, name: Symbol) -> Option<Type> {
        match self.scopes.names.find(name).map(|binding| binding.meaning) {
            Some(Meaning::Typedef(ty)) => Some(ty),
            None if !self.unit.headers.is_empty() => library::typedef(self.text(name)),
            _ => None,
        }
    }
}
