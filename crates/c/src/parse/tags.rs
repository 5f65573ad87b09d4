//! Structures, unions and enumerations (C17 6.7.2.1 to 6.7.2.3).

use rustc_hash::FxHashMap;
use uplevel_source::Span;

use super::Parser;
use super::declarators::Naming;
use super::specifiers::{Attributes, Specifiers};
use crate::check::Meaning;
use crate::tree::Name;
use crate::types::{EnumId, Enumeration, Kind, Length, MemberDeclaration, Record, RecordId, TagName, Type};
use crate::{Fatal, error};

impl Parser<'_> {
    /// ( `struct` | `union` | `enum` ) ( name | [ name ] `{` ... `}` )
    pub(super) fn tagged_type(&mut self) -> Fatal<Type> {
        let keyword = self.advance().fixed();
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = if self.is_at("{") { None } else { Some(self.name()?) };
        let ty = match tag.and_then(|tag| self.earlier_tag(tag, keyword)) {
            Some(ty) => ty,
            None => {
                let (types, name) =
                    (&mut self.check.tree.types, tag.map_or(TagName::None, |tag| TagName::Tag(tag.symbol)));
                let kind = match keyword {
                    "enum" => {
                        Kind::Enum(types.enums.push(Enumeration { name, values: Vec::new(), base: None }))
                    }
                    _ => Kind::Record(types.records.push(Record {
                        name,
                        is_union: keyword == "union",
                        layout: None,
                    })),
                };
                let ty = types.of(kind);
                tag.into_iter().for_each(|tag| self.check.scopes.tags.bind(tag, ty));
                ty
            }
        };
        match self.check.tree.types[ty] {
            _ if !self.is_at("{") => {}
            Kind::Enum(id) => self.enumerators(id, attributes)?,
            Kind::Record(id) => self.members(id, ty, attributes)?,
            _ => unreachable!("tags name enumerations and records"),
        }
        Ok(ty)
    }

    /// The type that a tag already has, unless this is a declaration of a new one.
    fn earlier_tag(&mut self, tag: Name, keyword: &str) -> Option<Type> {
        let (tags, types) = (&self.check.scopes.tags, &self.check.tree.types);
        let is_declaration = self.is_at("{") || self.is_at(";");
        let earlier =
            if is_declaration { tags.find_in_innermost(tag.symbol) } else { tags.find(tag.symbol) }?;
        let earlier_keyword = match types.record(earlier.meaning) {
            Some(record) if record.is_union => "union",
            Some(_) => "struct",
            None => "enum",
        };
        let text = self.check.text(tag.symbol);
        let message = if earlier_keyword != keyword {
            format!("`{text}` is already the tag of `{earlier_keyword} {text}`")
        } else if self.is_at("{") && types.is_complete(earlier.meaning) {
            format!("`{keyword} {text}` is defined twice")
        } else {
            return Some(earlier.meaning);
        };
        self.check.report(error(tag.span, message).secondary(earlier.span, "the first is here"));
        None
    }

    /// `{` name [ `=` constant ] { `,` name [ `=` constant ] } [ `,` ] `}`
    fn enumerators(&mut self, id: EnumId, mut attributes: Attributes) -> Fatal<()> {
        let opening = self.expect("{")?;
        let (mut values, mut next) = (Vec::new(), 0i64);
        while values.is_empty() || !self.is_at("}") {
            let name = self.name()?;
            self.attributes(&mut Attributes::default())?;
            if self.eat("=") {
                let expr = self.conditional()?;
                next = self.check.required_integer(expr, "the value of an enumerator").unwrap_or(0);
            }
            let ty = self.narrowest(&[Type::INT, Type::UNSIGNED], next, next);
            self.check.bind(name, Meaning::Enumerator(next, ty));
            values.push((name.symbol, next));
            next = next.wrapping_add(1);
            if !self.eat(",") {
                break;
            }
        }
        self.close("}", opening)?;
        self.attributes(&mut attributes)?;
        let (least, most) =
            values.iter().fold((0, 0), |(least, most), &(_, value)| (value.min(least), value.max(most)));
        let candidates = [
            Type::UNSIGNED_CHAR,
            Type::SIGNED_CHAR,
            Type::UNSIGNED_SHORT,
            Type::SHORT,
            Type::UNSIGNED,
            Type::INT,
        ];
        let base = self.narrowest(&candidates[if attributes.is_packed { 0 } else { 4 }..], least, most);
        let enumeration = &mut self.check.tree.types.enums[id];
        (enumeration.values, enumeration.base) = (values, Some(base));
        Ok(())
    }

    /// The first of the integer types that holds both values, or else `long`.
    fn narrowest(&self, candidates: &[Type], least: i64, most: i64) -> Type {
        let holds =
            |ty, value| self.check.tree.types.integer(ty).is_some_and(|integer| integer.wrap(value) == value);
        candidates.iter().copied().find(|&ty| holds(ty, least) && holds(ty, most)).unwrap_or(Type::LONG)
    }

    /// `{` { specifiers [ member-declarator { `,` member-declarator } ] `;` } `}`
    fn members(&mut self, id: RecordId, ty: Type, mut attributes: Attributes) -> Fatal<()> {
        let opening = self.expect("{")?;
        let mut members = Vec::new();
        while !self.eat("}") {
            while self.eat("__extension__") {}
            if self.is_at("_Static_assert") {
                self.static_assertion()?;
            } else if self.is_at_declaration() {
                self.member_declaration(&mut members)?;
            } else if !self.eat(";") {
                return Err(self
                    .expected("the type of a member")
                    .secondary(opening, "the members start here")
                    .into());
            }
        }
        let packings = &self.unit.packings;
        let packing = packings[..packings.partition_point(|&(from, _)| from < self.position)].last();
        self.attributes(&mut attributes)?;
        members.iter_mut().for_each(|member| member.is_packed |= attributes.is_packed);
        let (span, is_union) = (self.since(opening), self.check.tree.types.records[id].is_union);
        self.check_members(&mut members, is_union);
        let types = &mut self.check.tree.types;
        let layout =
            types.lay_out(&members, is_union, packing.and_then(|&(_, bytes)| bytes), attributes.least_align);
        let spans_nine_bytes =
            layout.members.iter().any(|member| member.bits.is_some_and(|b| b.bytes_touched() > 8));
        if types.records[id].layout.is_some() {
            return Err(error(span, "this type is defined again inside its own definition").into());
        }
        types.records[id].layout = Some(layout);
        if spans_nine_bytes {
            self.check.error(span, "a packed bit-field that is spread over nine bytes is not supported");
        }
        self.limit_type(ty, span)
    }

    fn member_declaration(&mut self, members: &mut Vec<MemberDeclaration>) -> Fatal<()> {
        let specifiers = self.specifiers()?;
        if specifiers.class.is_some() {
            self.check.error(specifiers.span, "a member cannot have a storage class");
        }
        if self.eat(";") {
            if self.check.tree.types.record(specifiers.ty).is_some_and(|record| record.name == TagName::None)
            {
                let Specifiers { ty, span, attributes: Attributes { is_packed, least_align }, .. } =
                    specifiers;
                members.push(MemberDeclaration { name: None, span, ty, width: None, least_align, is_packed });
            }
            return Ok(());
        }
        loop {
            members.push(self.member_declarator(&specifiers)?);
            if self.is_at("=") {
                let help = "give the value where a variable of this type is declared";
                return Err(error(self.peek().span, "a member cannot have an initial value")
                    .help(help)
                    .into());
            } else if !self.eat(",") {
                // gcc lets the last `;` be left out.
                return if self.is_at("}") { Ok(()) } else { self.expect(";").map(drop) };
            }
        }
    }

    /// declarator | [ declarator ] `:` constant
    fn member_declarator(&mut self, specifiers: &Specifiers) -> Fatal<MemberDeclaration> {
        let naming = if self.is_at(":") { Naming::Abstract } else { Naming::Required };
        let declarator = self.declarator(specifiers, naming)?;
        let (ty, mut attributes) = (declarator.ty, declarator.attributes);
        let span = declarator.name.map_or(specifiers.span, |name| name.span);
        let width = if self.eat(":") { self.bit_width(ty, declarator.name.is_some(), span)? } else { None };
        self.attributes(&mut attributes)?;
        let Attributes { is_packed, least_align } = attributes;
        Ok(MemberDeclaration {
            name: declarator.name.map(|name| name.symbol),
            span,
            ty,
            width,
            least_align,
            is_packed,
        })
    }

    fn bit_width(&mut self, ty: Type, is_named: bool, span: Span) -> Fatal<Option<u32>> {
        let expr = self.conditional()?;
        let Some(width) = self.check.required_integer(expr, "the width of a bit-field") else {
            return Ok(None);
        };
        let Some(integer) = self.check.tree.types.integer(ty) else {
            if !ty.is(Type::ERROR) {
                self.check.error(span, "a bit-field must have a whole-number type");
            }
            return Ok(None);
        };
        let (least, most) =
            (i64::from(is_named), if ty.is(Type::BOOL) { 1 } else { 8 * i64::from(integer.bytes) });
        if !(least..=most).contains(&width) {
            self.check.error(
                self.check.span(expr),
                format!("this bit-field's width must be from {least} to {most}"),
            );
        }
        Ok(Some(width.clamp(least, most) as u32))
    }

    fn check_members(&mut self, members: &mut [MemberDeclaration], is_union: bool) {
        let (mut seen, count) = (FxHashMap::default(), members.len());
        for (position, member) in members.iter_mut().enumerate() {
            let types = &self.check.tree.types;
            let inner = types.layout(member.ty).filter(|_| member.name.is_none());
            let mut names: Vec<_> =
                inner.into_iter().flat_map(|inner| inner.by_name.keys().copied()).collect();
            names.sort_unstable();
            let may_be_flexible = position > 0 && position + 1 == count && !is_union;
            let is_flexible = may_be_flexible && matches!(types[member.ty], Kind::Array(_, Length::Unknown));
            if types.is_variably_modified(member.ty) {
                let help = "even a `const` variable is not a constant in C; use `#define` or `enum`";
                self.check.report(error(member.span, "the size of a member must be a constant").help(help));
                member.ty = Type::ERROR;
            } else if !types.is_complete(member.ty) && !is_flexible {
                self.check.report(self.check.incomplete(member.ty, member.span));
                member.ty = Type::ERROR;
            }
            for name in names.into_iter().chain(member.name) {
                if let Some(earlier) = seen.insert(name, member.span) {
                    let message = format!("two members are called `{}`", self.check.text(name));
                    self.check.report(error(member.span, message).secondary(earlier, "the first is here"));
                }
            }
        }
    }
}
