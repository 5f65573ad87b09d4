//! From the types that a program writes to those of the table (6.4).

use std::rc::Rc;

use uplevel_hir::{self as hir, Packing, Reading, TypeId, View};
use uplevel_source::{Diagnostic, MAX_NESTING, Span, too_deeply_nested};

use super::scopes::Entity;
use super::types::{FileKind, Kind, Record, RecordField, VariantPart};
use super::{Checked, Checker, Reported};
use crate::syntax::{self, Expr, Fields, Name, Type, TypeKind};
use crate::unsupported;

/// Pointer types whose targets are looked up at the end of the declarations that they stand in.
pub(super) type Pointers = Vec<(TypeId, Name)>;

/// A record type while its fields are read.
struct Draft<'p> {
    record: Record,
    start: u32,
    pointers: &'p mut Pointers,
}

impl Checker<'_> {
    pub(super) fn type_definitions(&mut self, definitions: &[(Name, Type)]) {
        let mut pointers = Pointers::new();
        for (name, written) in definitions {
            match written.kind {
                TypeKind::Exception(parent) => self.exception_class(*name, parent),
                TypeKind::Record { packed, ref fields } if !self.iso => {
                    let ty = self.unfinished_record(self.spelling(*name));
                    self.declare(*name, Entity::Type(ty));
                    self.finish_record(ty, packed, fields, written.span, &mut pointers);
                }
                _ => {
                    let first_new = self.program.types.next_key();
                    let ty = self.denoted(written, &mut pointers);
                    if ty >= first_new && !matches!(written.kind, TypeKind::Named(_)) {
                        self.program.types[ty].name = self.spelling(*name).to_owned();
                    }
                    self.declare(*name, Entity::Type(ty));
                }
            }
        }
        self.resolve_pointers(pointers);
    }

    /// A type outside a `type` part. It is the unknown one after an error.
    pub(super) fn lone_type(&mut self, written: &Type) -> TypeId {
        let mut pointers = Pointers::new();
        let ty = self.denoted(written, &mut pointers);
        self.resolve_pointers(pointers);
        ty
    }

    fn resolve_pointers(&mut self, pointers: Pointers) {
        for (pointer, name) in pointers {
            let target = self.named_type(name).unwrap_or(self.basic.unknown);
            self.program.types[pointer].kind = hir::TypeKind::Pointer(target);
            self.settle_type(pointer, Kind::Pointer(target));
        }
    }

    pub(super) fn named_type(&mut self, name: Name) -> Checked<TypeId> {
        let entity = self.look_up(name)?;
        match self.at(name.span, |this| this.with_string_switch(name, entity)) {
            Entity::Type(ty) if self.kind(ty) == Kind::Unknown => Err(Reported),
            Entity::Type(ty) => Ok(ty),
            Entity::Class(_) => Err(self.report(unsupported("variables of a class are", name.span))),
            other => Err(self.wrong_kind_of_name(name, &other, "a type")),
        }
    }

    fn denoted(&mut self, written: &Type, pointers: &mut Pointers) -> TypeId {
        self.at(written.span, |this| this.try_denoted(written, pointers)).unwrap_or(self.basic.unknown)
    }

    /// A type that is to be stored inside another.
    fn part(&mut self, written: &Type, pointers: &mut Pointers) -> Checked<TypeId> {
        let ty = self.denoted(written, pointers);
        match self.kind(ty) {
            Kind::Unknown => Err(Reported),
            Kind::Unfinished => {
                let help = format!("use a pointer, `^{}`", self.type_name(ty));
                Err(self.error_with_help(written.span, "a record cannot hold a record of its own type", help))
            }
            _ if self.facts(ty).depth >= MAX_NESTING => {
                self.report(too_deeply_nested(written.span));
                Err(Reported)
            }
            _ => Ok(ty),
        }
    }

    fn ordinal_part(&mut self, written: &Type, role: &str, pointers: &mut Pointers) -> Checked<TypeId> {
        let ty = self.part(written, pointers)?;
        self.require_ordinal_type(ty, role, written.span)
    }

    pub(super) fn require_ordinal_type(&mut self, ty: TypeId, role: &str, span: Span) -> Checked<TypeId> {
        if self.ordinal(ty).is_some() {
            return Ok(ty);
        }
        let message = format!("{role} must have an ordinal type, and `{}` is not one", self.type_name(ty));
        let help = "the ordinal types are the integers, `char`, `boolean`, enumerations and their subranges";
        Err(self.error_with_help(span, message, help))
    }

    fn try_denoted(&mut self, written: &Type, pointers: &mut Pointers) -> Checked<TypeId> {
        Ok(match &written.kind {
            TypeKind::Named(name) => self.named_type(*name)?,
            TypeKind::String(capacity) => {
                let value = self.ordinal_constant(capacity, self.basic.integer)?;
                match u8::try_from(value) {
                    Ok(capacity @ 1..) => self.short_string_type(capacity),
                    _ => return Err(self.error(capacity.span, "a string's capacity must lie in 1..255")),
                }
            }
            TypeKind::Enumeration(values) => self.enumeration(values),
            TypeKind::Subrange(low, high) => self.subrange(low, high)?,
            TypeKind::Pointer(target) => {
                let (name, unknown) = (format!("^{}", self.spelling(*target)), self.basic.unknown);
                let ty = self.new_type(&name, Kind::Pointer(unknown), hir::TypeKind::Pointer(unknown));
                pointers.push((ty, *target));
                ty
            }
            TypeKind::Array { packed, index, element } => {
                let index = self.ordinal_part(index, "an index", pointers);
                let element = self.part(element, pointers)?;
                self.array_type(index?, element, *packed)
            }
            TypeKind::Unbounded(element) => match self.denoted(element, pointers) {
                element if self.kind(element) == Kind::Unknown => return Err(Reported),
                element => self.dynamic_type(element),
            },
            TypeKind::Record { packed, fields } => {
                let ty = self.unfinished_record("record");
                self.finish_record(ty, *packed, fields, written.span, pointers);
                ty
            }
            TypeKind::Set { packed, member } => {
                let member = self.ordinal_part(member, "a member of a set", pointers)?;
                self.declared_set_type(member, *packed)?
            }
            TypeKind::File(None) => self.file_type("file", FileKind::Untyped),
            TypeKind::File(Some(component)) => {
                let ty = self.part(component, pointers)?;
                if self.facts(ty).is_managed {
                    let what =
                        if self.facts(ty).holds_file { "files" } else { "long strings or dynamic arrays" };
                    return Err(self.error(component.span, format!("a file cannot hold {what}")));
                }
                self.file_type(&format!("file of {}", self.type_name(ty)), FileKind::Of(ty))
            }
            TypeKind::Routine { heading, nested } => self.routine_type(heading, *nested)?,
            TypeKind::Exception(_) => return Err(self.report(unsupported("classes are", written.span))),
            TypeKind::Conformant { .. } => unreachable!("the parser allows a schema only for a parameter"),
        })
    }

    pub(super) fn dynamic_type(&mut self, element: TypeId) -> TypeId {
        let name = format!("array of {}", self.type_name(element));
        let ty = self.new_type(&name, Kind::Dynamic(element), hir::TypeKind::Pointer(element));
        self.program.types[ty].view = View::PrefixedArray;
        self.observe(element);
        ty
    }

    fn enumeration(&mut self, values: &[(Name, Option<Expr>)]) -> TypeId {
        let mut numbered: Vec<(String, i64)> = Vec::new();
        for (name, written) in values {
            let next = numbered.last().map_or(0, |last| last.1 + 1);
            let given =
                written.as_ref().and_then(|number| self.ordinal_constant(number, self.basic.longint).ok());
            numbered
                .push((self.spelling(*name).to_owned(), given.map_or(next, |number| (number as i32).into())));
        }
        let numbers: Vec<i128> = numbered.iter().map(|value| value.1.into()).collect();
        let bounds =
            numbers.iter().fold((i128::MAX, i128::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        let name =
            format!("({})", numbered.iter().map(|value| value.0.as_str()).collect::<Vec<_>>().join(", "));
        let ty = self.host_type(&name, bounds, 4, Reading::Enumeration(numbered));
        for ((name, _), number) in values.iter().zip(numbers) {
            self.declare(*name, Entity::Constant(self.value_of(super::value::Form::Ordinal(number), ty)));
        }
        ty
    }

    fn subrange(&mut self, low: &Expr, high: &Expr) -> Checked<TypeId> {
        let first = self.constant(low)?;
        let (Some(least), Some(host)) = (first.ordinal(), self.host(first.ty)) else {
            return Err(self.wrong_value(&first, "an ordinal constant"));
        };
        let greatest = self.ordinal_constant(high, host)?;
        if greatest < least {
            return Err(
                self.error(self.span, "this range is empty: its lower bound is above its upper bound")
            );
        }
        Ok(self.subrange_type(host, least, greatest))
    }

    fn unfinished_record(&mut self, name: &str) -> TypeId {
        self.new_type(name, Kind::Unfinished, hir::TypeKind::Record(Vec::new()))
    }

    fn finish_record(
        &mut self,
        ty: TypeId,
        packed: bool,
        fields: &Fields,
        span: Span,
        pointers: &mut Pointers,
    ) {
        let mut draft = Draft { record: Record { packed, ..Record::default() }, start: span.start, pointers };
        let parts = self.field_list(fields, &mut draft, None);
        self.program.types[ty].kind = hir::TypeKind::Record(parts);
        if packed && !self.iso {
            self.program.types[ty].packing = Packing::Tight;
        }
        self.types.records.push(Rc::new(draft.record));
        self.settle_type(ty, Kind::Record(self.types.records.len() - 1));
    }

    fn field_list(
        &mut self,
        fields: &Fields,
        draft: &mut Draft,
        within: Option<(usize, usize)>,
    ) -> Vec<hir::Field> {
        let mut parts = Vec::new();
        let mut add = |this: &mut Self, draft: &mut Draft, name: Name, ty, is_tag| {
            match draft.record.by_name.insert(name.symbol, draft.record.fields.len()) {
                Some(first) => _ = this.declared_twice(name, draft.record.fields[first].name.span),
                None => this.refuse_earlier_use(name, draft.start, this.spelling(name)),
            }

            draft.record.fields.push(RecordField { name, position: parts.len(), is_tag, within });
            parts.push(hir::Field { name: this.spelling(name).to_owned(), ty });
            draft.record.fields.len() - 1
        };
        for (names, written) in &fields.fixed {
            let ty = self.part(written, draft.pointers).unwrap_or(self.basic.unknown);
            names.iter().for_each(|&name| _ = add(self, draft, name, ty, false));
        }
        if let Some(part) = &fields.variants {
            let tag_type = self.ordinal_part(&part.ty, "a tag", draft.pointers).unwrap_or(self.basic.unknown);
            let tag_field = part.tag.map(|tag| add(self, draft, tag, tag_type, true));
            let variants = self.variant_constants(part, tag_type);
            let selections =
                variants.iter().zip(0..).filter(|_| tag_field.is_some()).flat_map(|(ranges, position)| {
                    ranges.iter().map(move |&(low, high)| (low as i64..=high as i64, position))
                });
            let selections = selections.collect();
            draft.record.variant_parts.push(VariantPart {
                position: parts.len(),
                tag_type,
                tag_field,
                within,
                variants,
            });
            let ty = self.variants(part, draft);
            self.program.types[ty].variants = selections;
            parts.push(hir::Field { name: String::new(), ty });
            let active = hir::Field { name: "active variant".to_owned(), ty: self.basic.integer };
            parts.extend(self.watches_undefined().then_some(active));
        }
        parts
    }

    fn variants(&mut self, part: &syntax::VariantPart, draft: &mut Draft) -> TypeId {
        let number = draft.record.variant_parts.len() - 1;
        let packing = if draft.record.packed && !self.iso { Packing::Tight } else { Packing::Natural };
        let overlay = |this: &mut Self, held| {
            let ty = this.new_type("variant", Kind::Unfinished, held);
            this.program.types[ty].packing = packing;
            this.settle_type(ty, Kind::Untyped);
            ty
        };
        let mut members = Vec::new();
        for (position, (_, fields)) in part.variants.iter().enumerate() {
            let parts = self.field_list(fields, draft, Some((number, position)));
            members.push(hir::Field { name: String::new(), ty: overlay(self, hir::TypeKind::Record(parts)) });
        }
        let union = overlay(self, hir::TypeKind::Union(members));
        if self.facts(union).is_managed && !self.facts(union).holds_file {
            self.error(part.ty.span, "a variant cannot hold a long string or a dynamic array");
        }
        union
    }

    /// The standard wants each value of the tag's type named exactly once (6.4.3.3).
    fn variant_constants(&mut self, part: &syntax::VariantPart, tag_type: TypeId) -> Vec<Vec<(i128, i128)>> {
        let lists = part.variants.iter().map(|variant| variant.0.as_slice());
        let Ok(variants) = self.case_ranges(lists, tag_type, self.iso) else { return Vec::new() };
        let (low, high) = self.bounds(tag_type);
        let mut values: Vec<i128> = variants.iter().flatten().map(|range| range.0).collect();
        values.sort_unstable();
        let problem = match (values.iter().find(|value| !(low..=high).contains(value)), self.iso) {
            (_, false) => None,
            (Some(&outside), _) => Some((outside, "is not a value of the tag's type")),
            _ => (low..=high)
                .find(|value| values.binary_search(value).is_err())
                .map(|value| (value, "has no variant")),
        };
        if let Some((value, problem)) = problem {
            let error = Diagnostic::error(format!("`{}` {problem}", self.ordinal_text(tag_type, value)));
            let help = "in standard Pascal the variants name exactly the values of the tag's type";
            self.report(error.primary(part.ty.span, "").help(help));
        }
        variants
    }
}
