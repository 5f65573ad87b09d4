//! The words that start a declaration (C17 6.7.1 to 6.7.5), and GNU attributes.

use uplevel_source::Span;

use super::Parser;
use crate::Fatal;
use crate::check::StorageClass;
use crate::token::Kind;
use crate::types::{CONST, Type, VOLATILE};

const MAX_ALIGN: i64 = 1 << 28;

#[derive(Clone, Copy)]
pub(super) struct Specifiers {
    pub ty: Type,
    pub class: Option<StorageClass>,
    pub is_inline: bool,
    /// No type was written, which C89 takes as `int`.
    pub is_implicit: bool,
    pub attributes: Attributes,
    pub span: Span,
}

/// Those that bear on layout. All others are read and ignored.
#[derive(Clone, Copy)]
pub(super) struct Attributes {
    pub is_packed: bool,
    pub least_align: u64,
}

impl Default for Attributes {
    fn default() -> Self {
        Attributes { is_packed: false, least_align: 1 }
    }
}

/// The words of a basic type, which may come in any order.
#[derive(Default)]
struct Words {
    base: Option<Type>,
    sign: Option<&'static str>,
    shorts: u32,
    longs: u32,
    is_named: bool,
    has_clash: bool,
}

impl Words {
    fn is_empty(&self) -> bool {
        self.base.is_none() && self.sign.is_none() && self.shorts + self.longs == 0
    }

    fn set_base(&mut self, ty: Type, is_named: bool) {
        self.has_clash |= self.base.replace(ty).is_some();
        self.is_named = is_named;
    }

    fn ty(&self) -> Option<Type> {
        let by_sign = |signed, unsigned| Some(if self.sign == Some("unsigned") { unsigned } else { signed });
        match (self.base.unwrap_or(Type::INT), self.shorts, self.longs) {
            _ if self.has_clash => None,
            (ty, 0, 0) if self.sign.is_none() => Some(ty),
            _ if self.is_named => None,
            (Type::CHAR, 0, 0) => by_sign(Type::SIGNED_CHAR, Type::UNSIGNED_CHAR),
            (Type::INT, 1, 0) => by_sign(Type::SHORT, Type::UNSIGNED_SHORT),
            (Type::INT, 0, 0) => by_sign(Type::INT, Type::UNSIGNED),
            (Type::INT, 0, 1) => by_sign(Type::LONG, Type::UNSIGNED_LONG),
            (Type::INT, 0, 2) => by_sign(Type::LONG_LONG, Type::UNSIGNED_LONG_LONG),
            (Type::DOUBLE, 0, 1) if self.sign.is_none() => Some(Type::LONG_DOUBLE),
            _ => None,
        }
    }
}

fn storage_class(word: &str) -> Option<StorageClass> {
    Some(match word {
        "typedef" => StorageClass::Typedef,
        "extern" => StorageClass::Extern,
        "static" => StorageClass::Static,
        "auto" => StorageClass::Auto,
        "register" => StorageClass::Register,
        _ => return None,
    })
}

impl Parser<'_> {
    /// Whether the token so far ahead starts a type.
    pub(super) fn is_at_type(&self, ahead: usize) -> bool {
        match self.ahead(ahead).kind {
            Kind::Fixed(
                "void" | "_Bool" | "char" | "short" | "int" | "long" | "float" | "double" | "signed"
                | "unsigned" | "struct" | "union" | "enum" | "typeof" | "const" | "volatile" | "restrict"
                | "_Alignas" | "__attribute__" | "_Complex" | "_Imaginary" | "_Atomic" | "_Thread_local"
                | "__int128",
            ) => true,
            Kind::Name(name) => self.check.typedef(name).is_some(),
            _ => false,
        }
    }

    /// An undeclared word followed by a name, perhaps with stars between, can only be meant as a type.
    fn is_at_unknown_type(&self) -> bool {
        self.peek().name().is_some_and(|name| self.check.scopes.names.find(name).is_none()) && {
            let stars = (1..).take_while(|&ahead| self.ahead(ahead).fixed() == "*").count();
            let after = self.ahead(stars + 1);
            after.name().is_some() || (stars > 0 && matches!(after.fixed(), "," | ")"))
        }
    }

    pub(super) fn is_at_declaration(&self) -> bool {
        let word = self.peek().fixed();
        self.is_at_type(0)
            || storage_class(word).is_some()
            || matches!(word, "inline" | "_Noreturn" | "_Static_assert")
            || self.is_at_unknown_type()
    }

    /// declaration-specifiers: { storage-class | type-specifier | qualifier | function-specifier | alignment }
    pub(super) fn specifiers(&mut self) -> Fatal<Specifiers> {
        let start = self.peek().span;
        let (mut words, mut attributes) = (Words::default(), Attributes::default());
        let (mut class, mut is_inline, mut qualifiers) = (None, false, 0);
        loop {
            qualifiers |= self.qualifiers(&mut attributes)?;
            let token = self.peek();
            match token.kind {
                Kind::Fixed("struct" | "union" | "enum") if words.is_empty() => {
                    words.set_base(self.nested(Self::tagged_type)?, true);
                    if self.previous().fixed() == "}" && self.starts_another_declaration() {
                        return Err(self.missing(";").into());
                    }
                    continue;
                }
                Kind::Fixed("typeof") => {
                    self.advance();
                    words.set_base(self.parenthesised(Self::type_or_type_of_expression)?, true);
                    continue;
                }
                Kind::Fixed("_Alignas") => {
                    self.advance();
                    attributes.least_align = attributes.least_align.max(self.parenthesised(Self::alignment)?);
                    continue;
                }
                Kind::Fixed(word @ ("void" | "_Bool" | "char" | "int" | "float" | "double")) => {
                    words.set_base(Type::named(word).expect("a basic type"), false);
                }
                Kind::Fixed(word @ ("signed" | "unsigned")) => {
                    words.has_clash |= words.sign.replace(word).is_some()
                }
                Kind::Fixed("short") => words.shorts += 1,
                Kind::Fixed("long") => words.longs += 1,
                Kind::Fixed("inline") => is_inline = true,
                Kind::Fixed("_Noreturn" | "__extension__") => {}
                Kind::Fixed("_Complex" | "_Imaginary" | "_Atomic" | "_Thread_local" | "__int128") => {
                    return Err(self.unsupported().into());
                }
                Kind::Fixed(word) if storage_class(word).is_some() => {
                    if std::mem::replace(&mut class, storage_class(word)).is_some() {
                        self.check.error(token.span, "a declaration can have only one storage class");
                    }
                }
                Kind::Name(symbol) if words.is_empty() => match self.check.typedef(symbol) {
                    Some(ty) => words.set_base(ty, true),
                    None if self.is_at_unknown_type() => {
                        self.check.report_undeclared(crate::tree::Name { symbol, span: token.span }, true);
                        words.set_base(Type::ERROR, true);
                    }
                    None => break,
                },
                _ => break,
            }
            self.advance();
        }
        let span = self.since(start);
        let ty = words.ty().unwrap_or_else(|| {
            self.check.error(span, "these words do not make one type");
            Type::ERROR
        });
        let ty = self.check.tree.types.qualified(ty, qualifiers);
        Ok(Specifiers { ty, class, is_inline, is_implicit: words.is_empty(), attributes, span })
    }

    /// After a structure's `}`: whether a type follows, and not a name to declare.
    fn starts_another_declaration(&self) -> bool {
        match self.peek().kind {
            Kind::Name(_) => {
                self.is_at_type(0) && (self.ahead(1).name().is_some() || self.ahead(1).fixed() == "*")
            }
            Kind::Fixed("const" | "volatile" | "__attribute__" | "_Alignas") => false,
            Kind::Fixed("typedef") => self.ahead(2).fixed() != ";",
            _ => self.is_at_type(0),
        }
    }

    /// { `const` | `volatile` | `restrict` | attribute }
    pub(super) fn qualifiers(&mut self, attributes: &mut Attributes) -> Fatal<u8> {
        let mut qualifiers = 0;
        loop {
            self.attributes(attributes)?;
            qualifiers |= match self.peek().fixed() {
                "const" => CONST,
                "volatile" => VOLATILE,
                "restrict" => 0,
                _ => return Ok(qualifiers),
            };
            self.advance();
        }
    }

    fn type_or_type_of_expression(&mut self) -> Fatal<Type> {
        if self.is_at_type(0) {
            return self.type_name();
        }
        let expr = self.expression()?;
        Ok(self.check.tree[expr].ty)
    }

    fn alignment(&mut self) -> Fatal<u64> {
        if self.is_at_type(0) {
            let ty = self.type_name()?;
            return Ok(self.check.tree.types.align(ty));
        }
        let expr = self.conditional()?;
        Ok(match self.check.required_integer(expr, "an alignment") {
            Some(bytes @ 1..=MAX_ALIGN) if bytes.count_ones() == 1 => bytes as u64,
            None | Some(0) => 1,
            Some(_) => {
                self.check.error(self.check.span(expr), "an alignment must be a power of two");
                1
            }
        })
    }

    /// { `__attribute__` `((` attribute { `,` attribute } `))` }
    pub(super) fn attributes(&mut self, attributes: &mut Attributes) -> Fatal<()> {
        while self.eat("__attribute__") {
            self.parenthesised(|this| {
                this.parenthesised(|this| {
                    while !this.is_at(")") && this.peek().kind != Kind::End {
                        this.attribute(attributes)?;
                    }
                    Ok(())
                })
            })?;
        }
        Ok(())
    }

    fn attribute(&mut self, attributes: &mut Attributes) -> Fatal<()> {
        let word = self.advance();
        match self.check.tree.names.spelling(word).trim_matches('_') {
            "packed" => attributes.is_packed = true,
            "aligned" => {
                let bytes = if self.is_at("(") { self.parenthesised(Self::alignment)? } else { 16 };
                attributes.least_align = attributes.least_align.max(bytes);
            }
            name @ ("cleanup" | "constructor" | "destructor" | "mode" | "vector_size") => {
                let message = format!("the attribute `{name}` is not supported");
                self.check.error(word.span, message);
            }
            _ => {}
        }
        self.skip_parentheses()
    }

    pub(super) fn skip_parentheses(&mut self) -> Fatal<()> {
        let opening = self.peek().span;
        let mut depth = u32::from(self.eat("("));
        while depth > 0 {
            match self.advance().kind {
                Kind::Fixed("(") => depth += 1,
                Kind::Fixed(")") => depth -= 1,
                Kind::End => return Err(self.unclosed(")", opening).into()),
                _ => {}
            }
        }
        Ok(())
    }
}
