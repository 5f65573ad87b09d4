//! Triangle's types, which are equal by structure.
//!
//! Each type that the source writes is an HIR type of its own, so that it keeps its name. Equal ones
//! share a representative, which makes a comparison take constant time.

use rustc_hash::FxHashMap;
use uplevel_hir::{Field, IntegerType, Mode, Program, Reading, Signature, Type, TypeId, TypeKind};

use crate::standard::Scalar;

/// The type of a phrase with an error in it. No Triangle value has the unit type, so it is free for this.
pub(super) const UNKNOWN: TypeId = TypeId::UNIT;

/// A longer name is cut short within another type's name or a message.
const BRIEF_LENGTH: usize = 48;

/// What a type is made of, with each part given by its representative.
#[derive(PartialEq, Eq, Hash)]
enum Structure<'a> {
    Array { length: u64, element: TypeId },
    Record(Vec<(&'a str, TypeId)>),
    Routine { by_reference: Vec<bool>, parameters: Vec<TypeId>, result: TypeId },
}

#[derive(Clone, Copy)]
struct Class {
    representative: TypeId,
    /// How many arrays and records lie around the innermost part.
    depth: u32,
}

pub(super) struct Types<'a> {
    pub boolean: TypeId,
    pub integer: TypeId,
    pub char: TypeId,
    representatives: FxHashMap<Structure<'a>, TypeId>,
    /// Has no entry for the standard types, which represent themselves.
    classes: FxHashMap<TypeId, Class>,
    /// By the record's representative and the field's name.
    field_numbers: FxHashMap<(TypeId, &'a str), usize>,
}

impl<'a> Types<'a> {
    pub(super) fn new(program: &mut Program) -> Self {
        let mut scalar = |name, bytes, signed, reading| {
            program.types.push(Type::new(name, TypeKind::Integer(IntegerType { bytes, signed, reading })))
        };
        Types {
            boolean: scalar("Boolean", 1, false, Reading::Truth),
            integer: scalar("Integer", 8, true, Reading::Number),
            char: scalar("Char", 8, true, Reading::Character),
            representatives: FxHashMap::default(),
            classes: FxHashMap::default(),
            field_numbers: FxHashMap::default(),
        }
    }

    pub(super) fn scalar(&self, scalar: Scalar) -> TypeId {
        match scalar {
            Scalar::Boolean => self.boolean,
            Scalar::Integer => self.integer,
            Scalar::Char => self.char,
        }
    }

    fn class(&self, ty: TypeId) -> Class {
        self.classes.get(&ty).copied().unwrap_or(Class { representative: ty, depth: 0 })
    }

    pub(super) fn representative(&self, ty: TypeId) -> TypeId {
        self.class(ty).representative
    }

    pub(super) fn depth(&self, ty: TypeId) -> u32 {
        self.class(ty).depth
    }

    pub(super) fn agree(&self, first: TypeId, second: TypeId) -> bool {
        first == UNKNOWN || second == UNKNOWN || self.representative(first) == self.representative(second)
    }

    pub(super) fn field_number(&self, record: TypeId, name: &'a str) -> Option<usize> {
        self.field_numbers.get(&(self.representative(record), name)).copied()
    }

    pub(super) fn array(&mut self, program: &mut Program, length: u64, element: TypeId) -> TypeId {
        if element == UNKNOWN {
            return UNKNOWN;
        }
        let name = format!("array {length} of {}", name_as_part(program, element));
        let ty = program.types.push(Type::new(name, TypeKind::Array { element, low: 0, length }));
        let structure = Structure::Array { length, element: self.representative(element) };
        self.classify(ty, structure, self.depth(element) + 1);
        ty
    }

    /// The names of the fields are distinct.
    pub(super) fn record(&mut self, program: &mut Program, fields: &[(&'a str, TypeId)]) -> TypeId {
        if fields.iter().any(|&(_, ty)| ty == UNKNOWN) {
            return UNKNOWN;
        }
        let written =
            fields.iter().map(|&(name, ty)| format!("{}: {}", brief(name), name_as_part(program, ty)));
        let name = format!("record {} end", brief_list(written));
        let parts = fields.iter().map(|&(name, ty)| Field { name: name.to_owned(), ty }).collect();
        let record = program.types.push(Type::new(name, TypeKind::Record(parts)));

        let structure = fields.iter().map(|&(name, ty)| (name, self.representative(ty))).collect();
        let depth = fields.iter().map(|&(_, ty)| self.depth(ty) + 1).max().unwrap_or(1);
        if self.classify(record, Structure::Record(structure), depth) == record {
            let numbered = fields.iter().enumerate().map(|(number, &(name, _))| ((record, name), number));
            self.field_numbers.extend(numbered);
        }
        record
    }

    /// The type of a routine as a parameter.
    pub(super) fn closure(
        &mut self,
        program: &mut Program,
        signature: Signature,
        is_function: bool,
    ) -> TypeId {
        let Signature { parameters, result } = &signature;
        if parameters.iter().any(|parameter| parameter.ty == UNKNOWN) || is_function && *result == UNKNOWN {
            return UNKNOWN;
        }
        let written = brief_list(parameters.iter().map(|parameter| {
            let keyword = if parameter.mode == Mode::Reference { "var " } else { "" };
            format!("{keyword}{}", name_as_part(program, parameter.ty))
        }));
        let name = if is_function {
            format!("func ({written}): {}", name_as_part(program, *result))
        } else {
            format!("proc ({written})")
        };
        let structure = Structure::Routine {
            by_reference: parameters.iter().map(|parameter| parameter.mode == Mode::Reference).collect(),
            parameters: parameters.iter().map(|parameter| self.representative(parameter.ty)).collect(),
            result: self.representative(*result),
        };
        let ty = program.types.push(Type::new(name, TypeKind::Closure(signature)));
        self.classify(ty, structure, 0);
        ty
    }

    /// `original` under another name. A record keeps its first name, since a copy costs as much as its
    /// fields do.
    pub(super) fn alias(&mut self, program: &mut Program, name: &str, original: TypeId) -> TypeId {
        let kind = match &program.types[original].kind {
            TypeKind::Unit | TypeKind::Record(_) => return original,
            kind => kind.clone(),
        };
        let alias = program.types.push(Type::new(name, kind));
        self.classes.insert(alias, self.class(original));
        alias
    }

    /// Gives the representative of the new type `ty`.
    fn classify(&mut self, ty: TypeId, structure: Structure<'a>, depth: u32) -> TypeId {
        let representative = *self.representatives.entry(structure).or_insert(ty);
        self.classes.insert(ty, Class { representative, depth });
        representative
    }
}

fn name_as_part(program: &Program, ty: TypeId) -> &str {
    let name = &program.types[ty].name;
    if name.len() <= BRIEF_LENGTH { name } else { "..." }
}

/// An identifier, cut short if it is long.
pub(super) fn brief(identifier: &str) -> String {
    match identifier.split_at_checked(BRIEF_LENGTH) {
        Some((start, rest)) if !rest.is_empty() => format!("{start}..."),
        _ => identifier.to_owned(),
    }
}

/// The first few items, separated by commas.
pub(super) fn brief_list(mut items: impl Iterator<Item = String>) -> String {
    let mut list = items.next().unwrap_or_default();
    for item in items {
        if list.len() > BRIEF_LENGTH {
            return list + ", ...";
        }
        list += ", ";
        list += &item;
    }
    list
}
