//! Declarations and function definitions (C17 6.7, 6.9).

use std::mem::take;

use uplevel_hir::Role;
use uplevel_source::{Span, printable};

use super::Parser;
use super::declarators::{Declarator, Naming, Parameters};
use super::specifiers::Specifiers;

use crate::check::{Meaning, StorageClass};
use crate::token::Kind as TokenKind;
use crate::tree::{Body, Definition, FunctionId, Initial, Name, Object, Statement, StatementKind};
use crate::types::{Kind, TagName, Type};
use crate::{Fatal, error, warning};

impl Parser<'_> {
    pub(super) fn external_declaration(&mut self) -> Fatal<()> {
        while self.eat("__extension__") {}
        if self.is_at("asm") {
            return Err(self.unsupported().into());
        } else if !self.is_at_declaration() && self.peek().name().is_none() && !self.is_at("*") {
            return Err(self.outside_function().into());
        }
        self.declaration(&mut Vec::new())
    }

    /// `_Static_assert` `(` constant [ `,` string ] `)` `;`
    pub(super) fn static_assertion(&mut self) -> Fatal<()> {
        self.advance();
        let (condition, text) = self.parenthesised(|this| {
            Ok((this.conditional()?, if this.eat(",") { Some(this.assignment()?) } else { None }))
        })?;
        if self.check.required_integer(condition, "a static assertion") == Some(0) {
            let text = text.and_then(|text| self.check.tree.string(text)?.split_last());
            let reason = text.map(|(_, text)| format!(": {}", printable(&String::from_utf8_lossy(text))));
            let message = format!("this static assertion fails{}", reason.unwrap_or_default());
            self.check.error(self.check.span(condition), message);
        }
        self.expect(";").map(drop)
    }

    /// declaration: specifiers [ declarator [ `=` initialiser ] { `,` declarator [ `=` initialiser ] } ] `;`
    /// | specifiers declarator { declaration } block
    pub(super) fn declaration(&mut self, items: &mut Vec<Statement>) -> Fatal<()> {
        if self.is_at("_Static_assert") {
            return self.static_assertion();
        }
        let outer_bounds = self.new_bounds.len();
        let specifiers = self.specifiers()?;
        if self.eat(";") {
            self.new_bounds.truncate(outer_bounds);
            return Ok(());
        }
        let mut is_first = true;
        loop {
            let Declarator { name, ty, parameters, attributes } =
                self.declarator(&specifiers, Naming::Required)?;
            let name = name.expect("a name was required");
            if specifiers.is_implicit {
                let message = format!("`{}` is given no type, so it is `int`", self.check.text(name.symbol));
                self.check.warn(name.span, message);
            }
            for bound in self.new_bounds.split_off(outer_bounds) {
                items.push(Statement { kind: StatementKind::DeclareBound(bound), span: name.span });
            }
            let has_old_declarations = |list: &Parameters| !list.is_prototype && !list.objects.is_empty();
            match parameters {
                Some(list)
                    if is_first
                        && (self.is_at("{") || has_old_declarations(&list) && self.is_at_declaration()) =>
                {
                    let function = self.function_definition(&specifiers, name, ty, list)?;
                    items.push(Statement { kind: StatementKind::DeclareFunction(function), span: name.span });
                    return Ok(());
                }
                _ => self.declare(
                    &specifiers,
                    name,
                    ty,
                    if is_first { specifiers.span } else { name.span },
                    items,
                )?,
            }
            if let Some(Meaning::Object(object, _)) =
                self.check.scopes.names.find(name.symbol).map(|found| found.meaning)
            {
                let object = &mut self.check.tree.objects[object];
                object.least_align = object.least_align.max(attributes.least_align);
            }
            if !self.eat(",") {
                return self.expect(";").map(drop);
            }
            is_first = false;
        }
    }

    /// One declared name, and its initialiser. `start` is where its part of the declaration begins.
    fn declare(
        &mut self,
        specifiers: &Specifiers,
        name: Name,
        mut ty: Type,
        start: Span,
        items: &mut Vec<Statement>,
    ) -> Fatal<()> {
        use StorageClass::{Auto, Extern, Register, Static, Typedef};
        let (types, class) = (&self.check.tree.types, specifiers.class);
        let (is_outermost, is_function) =
            (self.check.scopes.is_at_file_level(), types.signature(ty).is_some());
        let refusal = match class {
            Some(Auto | Register) if is_outermost => "outside a function nothing can be `auto` or `register`",
            Some(Auto | Register | Static) if is_function && !is_outermost => {
                "inside a block, a function can only be declared `extern`"
            }
            Some(Static | Extern) if types.has_variable_length(ty) => {
                "the size of a static array must be a constant"
            }
            Some(Typedef) if self.is_at("=") => "a type cannot have an initial value",
            Some(Extern) if self.is_at("=") && !is_outermost => {
                "inside a block, `extern` cannot have an initial value"
            }
            _ if self.is_at("=") && is_function => "a function cannot have an initial value",
            _ => "",
        };
        if !refusal.is_empty() {
            self.check.error(name.span, refusal);
            self.check.scopes.names.bind(name, Meaning::Enumerator(0, Type::ERROR));
            return self.optional_initialiser(Type::ERROR, false).map(drop);
        }
        if types.is_variably_modified(ty) {
            self.jumps.enter_variable_scope(name);
        }
        if class == Some(Typedef) {
            self.name_after_typedef(name, ty);
            self.check.bind(name, Meaning::Typedef(ty));
        } else if is_outermost || is_function || class == Some(Extern) {
            if let Meaning::Object(object, declared) = self.check.declare_linked(name, ty, class)
                && (class != Some(Extern) || self.is_at("="))
            {
                let (initial, ty) = self.optional_initialiser(declared, true)?;
                self.check.define_object(object, name, ty, initial);
            }
        } else {
            let object = self.check.new_object(name, ty, Role::Variable, class == Some(Static));
            self.check.tree.objects[object].is_register = class == Some(Register);
            self.check.bind(name, Meaning::Object(object, ty));
            let initial;
            (initial, ty) = self.optional_initialiser(ty, class == Some(Static))?;
            if !self.check.tree.types.is_complete(ty) {
                self.check.report(self.check.incomplete(ty, name.span));
                ty = Type::ERROR;
            }
            self.check.tree.objects[object].ty = ty;
            self.check.scopes.names.bind(name, Meaning::Object(object, ty));
            if class == Some(Static) {
                self.check.tree.objects[object].initial = Some(initial.unwrap_or_default());
            } else {
                items.push(Statement {
                    kind: StatementKind::Declare(object, initial),
                    span: self.since(start),
                });
            }
        }
        Ok(())
    }

    fn optional_initialiser(&mut self, ty: Type, is_static: bool) -> Fatal<(Option<Initial>, Type)> {
        if !self.eat("=") {
            return Ok((None, ty));
        }
        self.initialiser(ty, is_static).map(|(initial, ty)| (Some(initial), ty))
    }

    /// A type with no tag is shown by the first name that it gets.
    fn name_after_typedef(&mut self, name: Name, ty: Type) {
        let types = &mut self.check.tree.types;
        let shown = match types[ty] {
            Kind::Record(id) => &mut types.records[id].name,
            Kind::Enum(id) => &mut types.enums[id].name,
            _ => return,
        };
        if *shown == TagName::None {
            *shown = TagName::Typedef(name.symbol);
        }
    }

    fn function_definition(
        &mut self,
        specifiers: &Specifiers,
        name: Name,
        mut ty: Type,
        mut list: Parameters,
    ) -> Fatal<FunctionId> {
        let result = self.check.tree.types.signature(ty).expect("it has parameters").result;
        if specifiers.class == Some(StorageClass::Typedef) {
            self.check.error(specifiers.span, "a `typedef` cannot have a body");
        } else if result != Type::VOID && !self.check.tree.types.is_complete(result) {
            self.check.report(self.check.incomplete(result, name.span));
        }
        if !list.is_prototype {
            self.old_parameter_declarations(&mut list)?;
            ty = self.function_type(result, &list, name.span);
        }
        let function = self.check.define_function(name, ty, specifiers.class, specifiers.is_inline);
        let outer_function = self.check.function.replace(function);
        let (outer_hoisted, outer_jumps) = (take(&mut self.hoisted), take(&mut self.jumps));

        self.check.scopes.open();
        let mut statements = self.adopt_parameters(&mut list, name.span);
        let opening = self.expect("{")?;
        self.nested(|this| this.block_items(opening, &mut statements))?;
        self.check.scopes.close();
        self.check_jumps();
        if self.check.tree.types.is_scalar(result) && self.check.text(name.symbol) != "main" {
            self.check.return_last_calls(&mut statements, function);
        }

        let (span, is_inline, has_return) =
            (self.since(opening), specifiers.is_inline, self.jumps.has_return);
        self.check.tree.functions[function].body =
            Body::Defined(Definition { parameters: list.objects, statements, span, has_return, is_inline });
        (self.check.function, self.hoisted, self.jumps) = (outer_function, outer_hoisted, outer_jumps);
        Ok(function)
    }

    /// Makes the parameters the current function's, and gives the statements that work out their bounds.
    fn adopt_parameters(&mut self, list: &mut Parameters, span: Span) -> Vec<Statement> {
        for &id in &list.objects {
            let Object { name, mut ty, .. } = self.check.tree.objects[id];
            if !self.check.tree.types.is_complete(ty) {
                self.check.report(self.check.incomplete(ty, name.span));
                ty = Type::ERROR;
            }
            self.check.tree.objects[id].owner = self.check.function;
            self.check.scopes.names.bind(name, Meaning::Object(id, ty));
        }
        if list.is_variadic {
            let ty = self.check.tree.types.pointer_to(Type::VOID);
            let object = self.check.temporary("...", ty, span);
            self.check.tree.objects[object].role = Role::Parameter;
            self.jumps.further_arguments = Some(object);
            list.objects.push(object);
        }
        let declare = |&id| {
            let bound = &self.check.tree.bounds[id];
            let (ends, is_star) = ([bound.low, bound.high], bound.length.is_none());
            ends.into_iter().for_each(|end| self.check.tree.objects[end].owner = self.check.function);
            if is_star {
                self.check.error(span, "`[*]` belongs in a prototype; a definition needs the size");
            }
            Statement { kind: StatementKind::DeclareBound(id), span }
        };
        list.bounds.iter().map(declare).collect()
    }

    /// The declarations between the names of an old-style definition and its body.
    fn old_parameter_declarations(&mut self, list: &mut Parameters) -> Fatal<()> {
        let (function, outer_bounds) = (self.check.function.take(), self.new_bounds.len());
        self.check.scopes.open();
        while !self.is_at("{") && self.peek().kind != TokenKind::End {
            let specifiers = self.specifiers()?;
            loop {
                let Declarator { name, ty, .. } = self.declarator(&specifiers, Naming::Parameter)?;
                let objects = &mut self.check.tree.objects;
                let is_named = |&&id: &&_| name.is_some_and(|name| objects[id].name.symbol == name.symbol);
                let Some((&object, name)) = list.objects.iter().find(is_named).zip(name) else {
                    let error = error(
                        self.since(specifiers.span),
                        "this declares no parameter of the function above",
                    );
                    return Err(error.help("a prototype ends with `;`, and a body starts with `{`").into());
                };
                objects[object].ty = ty;
                self.check.bind(name, Meaning::Object(object, ty));
                if !self.eat(",") {
                    break;
                }
            }
            self.expect(";")?;
        }
        for &id in &list.objects {
            let name = self.check.tree.objects[id].name;
            if self.check.scopes.names.find_in_innermost(name.symbol).is_none() {
                let message = format!("`{}` is given no type, so it is `int`", self.check.text(name.symbol));
                self.check.report(warning(name.span, message));
            }
        }
        self.check.scopes.close();
        self.check.function = function;
        list.bounds = self.new_bounds.split_off(outer_bounds);
        Ok(())
    }
}
