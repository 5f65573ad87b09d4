//! Declarators and type names (C17 6.7.6, 6.7.7).

use uplevel_hir::Role;
use uplevel_source::{MAX_NESTING, Span, too_deeply_nested};

use super::Parser;
use super::specifiers::{Attributes, Specifiers};
use crate::check::{Meaning, StorageClass};
use crate::tree::{BoundId, ExprId, Name, ObjectId};
use crate::types::{Kind, Length, MAX_TYPE_BYTES, Signature, Type};
use crate::{Fatal, error};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    Required,
    Abstract,
    /// The name is optional, and an array or a function becomes a pointer.
    Parameter,
}

pub(super) struct Declarator {
    pub name: Option<Name>,
    pub ty: Type,
    /// If it declares a function.
    pub parameters: Option<Parameters>,
    pub attributes: Attributes,
}

#[derive(Default)]
pub(super) struct Parameters {
    pub objects: Vec<ObjectId>,
    /// Of the arrays of variable length that they point to.
    pub bounds: Vec<BoundId>,
    pub is_variadic: bool,
    /// False for an empty list or one of bare names.
    pub is_prototype: bool,
}

enum Derivation {
    Pointer { qualifiers: u8 },
    Array { size: Size, qualifiers: u8, span: Span },
    Function(Parameters, Span),
}

#[derive(Clone, Copy)]
enum Size {
    Omitted,
    Star,
    Given(ExprId),
}

impl Parser<'_> {
    /// type-name: specifiers [ abstract-declarator ]
    pub(super) fn type_name(&mut self) -> Fatal<Type> {
        if !self.is_at_declaration() {
            return Err(self.expected("a type").into());
        }
        let specifiers = self.specifiers()?;
        if specifiers.class.is_some() {
            self.check.error(specifiers.span, "a storage class cannot be part of a type");
        }
        Ok(self.declarator(&specifiers, Naming::Abstract)?.ty)
    }

    pub(super) fn declarator(&mut self, specifiers: &Specifiers, naming: Naming) -> Fatal<Declarator> {
        let (mut derivations, mut attributes) = (Vec::new(), specifiers.attributes);
        let name = self.derivations(naming, &mut derivations, &mut attributes)?;
        if self.eat("asm") {
            self.skip_parentheses()?;
        }
        self.attributes(&mut attributes)?;
        let span = name.map_or(specifiers.span, |name| name.span);
        let (mut ty, mut parameters, earlier_bounds) = (specifiers.ty, None, self.new_bounds.len());
        while let Some(derivation) = derivations.pop() {
            parameters = None;
            ty = match derivation {
                Derivation::Pointer { qualifiers } => self.qualified_pointer(ty, qualifiers),
                Derivation::Array { size, qualifiers, span }
                    if naming == Naming::Parameter && derivations.is_empty() =>
                {
                    self.length(size);
                    let element = self.checked_element(ty, span);
                    self.qualified_pointer(element, qualifiers)
                }
                Derivation::Array { size, span, .. } => self.array(ty, size, name, derivations.len(), span),
                Derivation::Function(list, span) => self.function_type(ty, parameters.insert(list), span),
            };
            self.limit_type(ty, span)?;
        }
        match self.check.tree.types[ty] {
            Kind::Array(element, _) if naming == Naming::Parameter => ty = self.qualified_pointer(element, 0),
            Kind::Function(_) if naming == Naming::Parameter => ty = self.qualified_pointer(ty, 0),
            _ => {}
        }
        // Types are built from the last dimension to the first.
        self.new_bounds[earlier_bounds..].reverse();
        Ok(Declarator { name, ty, parameters, attributes })
    }

    pub(super) fn limit_type(&self, ty: Type, span: Span) -> Fatal<()> {
        let types = &self.check.tree.types;
        if types.depth(ty) > MAX_NESTING {
            Err(too_deeply_nested(span).into())
        } else if types.size(ty).is_some_and(|bytes| bytes > MAX_TYPE_BYTES) {
            Err(error(span, "this is too large for any memory").into())
        } else {
            Ok(())
        }
    }

    fn qualified_pointer(&mut self, target: Type, qualifiers: u8) -> Type {
        let pointer = self.check.tree.types.pointer_to(target);
        self.check.tree.types.qualified(pointer, qualifiers)
    }

    /// declarator: { `*` qualifiers } ( name | `(` declarator `)` ) { `[` size `]` | `(` parameters `)` }
    ///
    /// Lists the derivations from the name outwards.
    fn derivations(
        &mut self,
        naming: Naming,
        derivations: &mut Vec<Derivation>,
        attributes: &mut Attributes,
    ) -> Fatal<Option<Name>> {
        let mut pointers = Vec::new();
        self.attributes(attributes)?;
        while self.eat("*") {
            pointers.push(Derivation::Pointer { qualifiers: self.qualifiers(attributes)? });
        }
        let name = if self.is_at("(") && (naming == Naming::Required || !self.is_at_parameters()?) {
            self.parenthesised(|this| this.derivations(naming, derivations, attributes))?
        } else {
            match naming {
                Naming::Required => Some(self.name()?),
                Naming::Parameter if self.is_at("&") => return Err(self.expected("a name").into()),
                Naming::Parameter => self.optional_name(),
                Naming::Abstract => None,
            }
        };
        loop {
            let opening = self.peek().span;
            if self.eat("[") {
                self.eat("static");
                let qualifiers = self.qualifiers(attributes)?;
                self.eat("static");
                let size = match self.peek().fixed() {
                    "]" => Size::Omitted,
                    "*" if self.ahead(1).fixed() == "]" => {
                        self.advance();
                        Size::Star
                    }
                    _ => Size::Given(self.nested(Self::assignment)?),
                };
                self.close("]", opening)?;
                derivations.push(Derivation::Array { size, qualifiers, span: self.since(opening) });
            } else if self.is_at("(") {
                let parameters = self.parenthesised(Self::parameters)?;
                derivations.push(Derivation::Function(parameters, self.since(opening)));
            } else {
                derivations.extend(pointers.into_iter().rev());
                return Ok(name);
            }
        }
    }

    /// At a `(` where no name is needed: whether it opens parameters, and not an inner declarator.
    fn is_at_parameters(&mut self) -> Fatal<bool> {
        let start = self.position;
        self.advance();
        while self.eat("__attribute__") {
            self.skip_parentheses()?;
        }
        let is_list = self.is_at(")") || self.is_at_declaration();
        self.position = start;
        Ok(is_list)
    }

    fn checked_element(&mut self, element: Type, span: Span) -> Type {
        let error = match self.check.tree.types[element] {
            Kind::Array(_, Length::Unknown) => error(span, "only the first size of an array can be left out"),
            _ if !self.check.tree.types.is_complete(element) => self.check.incomplete(element, span),
            _ => return element,
        };
        self.check.report(error);
        Type::ERROR
    }

    /// The length of an array, if it is a constant. A wrong size is reported, and counts as 1.
    fn length(&mut self, size: Size) -> Option<u64> {
        let Size::Given(expr) = size else { return None };
        let (tree, ty) = (&self.check.tree, self.check.ty(expr));
        let error = match tree.integer_constant(expr) {
            _ if ty == Type::ERROR => return Some(1),
            _ if !tree.types.is_integer(ty) => {
                self.check.unsuitable(expr, "the size of an array must be a whole number")
            }
            Some(..0) => error(tree[expr].span, "the size of an array cannot be negative"),
            length => return length.map(|length| length as u64),
        };
        self.check.report(error);
        Some(1)
    }

    fn array(&mut self, element: Type, size: Size, name: Option<Name>, dimension: usize, span: Span) -> Type {
        let element = self.checked_element(element, span);
        let length = match (size, self.length(size)) {
            _ if element.is(Type::ERROR) => return Type::ERROR,
            (Size::Omitted, _) => Length::Unknown,
            (_, Some(length)) if !self.check.tree.types.has_variable_length(element) => Length::Fixed(length),
            _ if self.check.scopes.is_at_file_level() => {
                let error = error(span, "outside a function, the size of an array must be a constant");
                self.check.report(error.help("even a `const` variable is not one; use `#define` or `enum`"));
                return Type::ERROR;
            }
            _ => {
                let name =
                    name.unwrap_or_else(|| Name { symbol: self.check.tree.names.intern("array"), span });
                let length = if let Size::Given(expr) = size {
                    Some(self.check.convert(expr, Type::LONG))
                } else {
                    None
                };
                let bound = self.check.new_bound(name, dimension, length);
                self.new_bounds.push(bound);
                Length::Variable(bound)
            }
        };
        self.check.tree.types.of(Kind::Array(element, length))
    }

    pub(super) fn function_type(&mut self, mut result: Type, list: &Parameters, span: Span) -> Type {
        if matches!(self.check.tree.types[result], Kind::Array(..) | Kind::Function(_)) {
            let error = error(span, "a function cannot return an array or a function");
            self.check.report(error.help("return a pointer to it"));
            result = Type::ERROR;
        }
        let parameters =
            list.objects.iter().map(|&id| self.check.tree.objects[id].ty.unqualified()).collect();
        let Parameters { is_variadic, is_prototype, .. } = *list;
        self.check.tree.types.function(Signature {
            result: result.unqualified(),
            parameters,
            is_variadic,
            is_prototype,
        })
    }

    /// [ `void` | name { `,` name } | parameter { `,` parameter } [ `,` `...` ] ]
    fn parameters(&mut self) -> Fatal<Parameters> {
        let is_prototype = self.is_at_declaration();
        let mut list = Parameters { is_prototype, ..Parameters::default() };
        if self.is_at(")") {
            return Ok(list);
        }
        // The parameters get their function only if a body follows.
        let (function, outer_bounds) = (self.check.function.take(), self.new_bounds.len());
        self.check.scopes.open();
        loop {
            if is_prototype && self.eat("...") {
                list.is_variadic = true;
                break;
            } else if is_prototype {
                let is_first = list.objects.is_empty();
                list.objects.extend(self.parameter(is_first)?);
            } else {
                let name = self.optional_name().ok_or_else(|| self.expected("a parameter"))?;
                list.objects.push(self.declare_parameter(name, Type::INT));
            }
            if !self.eat(",") {
                break;
            }
        }
        self.check.scopes.close();
        self.check.function = function;
        list.bounds = self.new_bounds.split_off(outer_bounds);
        Ok(list)
    }

    /// parameter: specifiers [ declarator | abstract-declarator ]
    fn parameter(&mut self, is_first: bool) -> Fatal<Option<ObjectId>> {
        if !self.is_at_declaration() {
            let error = self.expected("the type of a parameter");
            let is_bare_name = self.peek().name().is_some();
            return Err(if is_bare_name {
                error.help("each parameter needs a type of its own")
            } else {
                error
            }
            .into());
        }
        let specifiers = self.specifiers()?;
        if specifiers.class.is_some_and(|class| class != StorageClass::Register) {
            self.check.error(specifiers.span, "a parameter can have no storage class but `register`");
        }
        let Declarator { name, mut ty, .. } = self.declarator(&specifiers, Naming::Parameter)?;
        if ty.is(Type::VOID) {
            if is_first && name.is_none() && self.is_at(")") {
                return Ok(None);
            }
            self.check.report(self.check.incomplete(ty, specifiers.span));
            ty = Type::ERROR;
        }
        let name =
            name.unwrap_or_else(|| Name { symbol: self.check.tree.names.intern(""), span: specifiers.span });
        let object = self.declare_parameter(name, ty);
        self.check.tree.objects[object].is_register = specifiers.class.is_some();
        Ok(Some(object))
    }

    fn declare_parameter(&mut self, name: Name, ty: Type) -> ObjectId {
        let object = self.check.new_object(name, ty, Role::Parameter, false);
        if !self.check.text(name.symbol).is_empty() {
            self.check.bind(name, Meaning::Object(object, ty));
        }
        object
    }
}
