//! Tiger's types, and the HIR types that stand for them.

use rustc_hash::FxHashMap;
use uplevel_hir::{self as hir, IntegerType, Packing, Program, Reading, TypeId, TypeKind, View};

use crate::syntax::Name;

/// Two types are the same exactly when they are equal: each `{...}` and `array of` has its own index.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    Int,
    String,
    Record(usize),
    Array(usize),
    /// No value.
    Unit,
    /// Of `nil`, until its context tells which record type it has.
    Nil,
    /// Of whatever holds an error that has been reported. It fits everywhere.
    Error,
}

impl Type {
    /// The type that values of both types have, if there is one.
    pub(super) fn common(self, other: Type) -> Option<Type> {
        match (self, other) {
            (Type::Error, _) | (_, Type::Error) => Some(Type::Error),
            (record @ Type::Record(_), Type::Nil) | (Type::Nil, record @ Type::Record(_)) => Some(record),
            _ => (self == other).then_some(self),
        }
    }
}

/// What a record type and an array type both are: a named reference to an object.
#[derive(Clone, Copy)]
pub(super) struct Object<'a> {
    pub(super) name: Name<'a>,
    pub(super) reference: TypeId,
    pub(super) target: TypeId,
}

pub(super) struct RecordType<'a> {
    pub(super) object: Object<'a>,
    pub(super) fields: Vec<(Name<'a>, Type)>,
    pub(super) positions: FxHashMap<&'a str, usize>,
}

#[derive(Clone, Copy)]
pub(super) struct ArrayType<'a> {
    pub(super) object: Object<'a>,
    pub(super) element: Type,
}

pub(super) struct Types<'a> {
    int: TypeId,
    string: TypeId,
    pub(super) records: Vec<RecordType<'a>>,
    pub(super) arrays: Vec<ArrayType<'a>>,
}

impl<'a> Types<'a> {
    pub(super) fn new(program: &mut Program) -> Self {
        let mut integer = |name, bytes, signed, reading| {
            program
                .types
                .push(hir::Type::new(name, TypeKind::Integer(IntegerType { bytes, signed, reading })))
        };
        let int = integer("int", 4, true, Reading::Number);
        let element = integer("character", 1, false, Reading::Character);
        let text = program.types.push(hir::Type {
            packing: Packing::Natural,
            view: View::Text,
            ..hir::Type::new("string", TypeKind::Sequence { element })
        });
        let string = program.types.push(hir::Type::new("string", TypeKind::Reference(text)));
        Types { int, string, records: Vec::new(), arrays: Vec::new() }
    }

    pub(super) fn hir(&self, ty: Type) -> TypeId {
        match ty {
            Type::Int => self.int,
            // A `nil` that no context settles is dropped, so any reference type will do.
            Type::String | Type::Nil => self.string,
            Type::Record(record) => self.records[record].object.reference,
            Type::Array(array) => self.arrays[array].object.reference,
            Type::Unit | Type::Error => TypeId::UNIT,
        }
    }

    /// A record type whose fields, which may refer to it, come later from [`Self::set_fields`].
    pub(super) fn add_record(&mut self, program: &mut Program, name: Name<'a>) -> Type {
        let object = Object::new(program, name);
        self.records.push(RecordType { object, fields: Vec::new(), positions: FxHashMap::default() });
        Type::Record(self.records.len() - 1)
    }

    pub(super) fn set_fields(&mut self, program: &mut Program, record: usize, fields: Vec<(Name<'a>, Type)>) {
        let hir_fields =
            fields.iter().map(|&(name, ty)| hir::Field { name: name.text.into(), ty: self.hir(ty) });
        program.types[self.records[record].object.target].kind = TypeKind::Record(hir_fields.collect());
        let record = &mut self.records[record];
        record.positions =
            fields.iter().enumerate().map(|(position, (name, _))| (name.text, position)).collect();
        record.fields = fields;
    }

    /// An array type whose element type comes later from [`Self::set_element`].
    pub(super) fn add_array(&mut self, program: &mut Program, name: Name<'a>) -> Type {
        self.arrays.push(ArrayType { object: Object::new(program, name), element: Type::Error });
        Type::Array(self.arrays.len() - 1)
    }

    pub(super) fn set_element(&mut self, program: &mut Program, array: usize, element: Type) {
        program.types[self.arrays[array].object.target].kind =
            TypeKind::Sequence { element: self.hir(element) };
        self.arrays[array].element = element;
    }

    /// The name in the declaration of a record or array type.
    pub(super) fn declaration(&self, ty: Type) -> Option<Name<'a>> {
        match ty {
            Type::Record(record) => Some(self.records[record].object.name),
            Type::Array(array) => Some(self.arrays[array].object.name),
            _ => None,
        }
    }
}

impl<'a> Object<'a> {
    fn new(program: &mut Program, name: Name<'a>) -> Self {
        let target = program.types.push(hir::Type::new(name.text, TypeKind::Unit));
        let reference = program.types.push(hir::Type::new(name.text, TypeKind::Reference(target)));
        Object { name, reference, target }
    }
}
