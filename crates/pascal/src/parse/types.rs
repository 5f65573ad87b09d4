//! Types, as declarations and parameter lists write them.

use super::{Parsed, Parser};
use crate::lex::Token;
use crate::syntax::{Fields, Type, TypeKind, VariantPart};
use crate::unsupported;

impl Parser<'_> {
    /// type = name | enumeration | subrange | "^" name | [ "packed" ] structured | routine-type    (6.4.1)
    pub(super) fn type_denoter(&mut self) -> Parsed<Type> {
        let start = self.span();
        let kind = self.nested(Self::type_kind)?;
        Ok(Type { kind, span: self.since(start) })
    }

    fn type_kind(&mut self) -> Parsed<TypeKind> {
        let packed = self.eat(Token::Packed) || (self.ahead(1).is_reserved() && self.eat_word("bitpacked"));
        self.refuse_object_types()?;
        Ok(match self.peek() {
            Token::Array => {
                self.advance();
                if !self.iso && self.eat(Token::Of) {
                    return Ok(TypeKind::Unbounded(Box::new(self.type_denoter()?)));
                }
                self.expect(Token::OpenBracket)?;
                self.dimensions(packed)?
            }
            Token::Record => {
                self.advance();
                let fields = self.fields()?;
                if matches!(self.peek(), Token::Procedure | Token::Function) && !self.iso {
                    return Err(unsupported("methods are", self.span()).into());
                }
                self.expect(Token::End)?;
                TypeKind::Record { packed, fields }
            }
            Token::Set => {
                self.advance();
                self.expect(Token::Of)?;
                TypeKind::Set { packed, member: Box::new(self.type_denoter()?) }
            }
            Token::File => {
                self.advance();
                if !self.iso && self.peek() != Token::Of {
                    return Ok(TypeKind::File(None));
                }
                self.expect(Token::Of)?;
                TypeKind::File(Some(Box::new(self.type_denoter()?)))
            }
            _ if packed => return Err(self.expected("`array`, `record`, `set` or `file`")),
            Token::Caret => {
                self.advance();
                TypeKind::Pointer(self.name()?)
            }
            Token::Open if self.iso || matches!(self.ahead(1), Token::Name(_)) => self.enumeration()?,
            token @ (Token::Procedure | Token::Function) if !self.iso => {
                self.advance();
                let heading = Box::new(self.heading(token == Token::Function)?);
                if self.peek() == Token::Of {
                    return Err(unsupported("methods are", self.span()).into());
                }
                TypeKind::Routine { heading, nested: self.eat_word("is") && self.eat_word("nested") }
            }
            _ if self.is_word("class") && self.ahead(1) == Token::Open => self.exception_class()?,
            _ if self.is_word("string") && self.ahead(1) == Token::OpenBracket => {
                self.at += 2;
                let capacity = self.expression()?;
                self.expect(Token::CloseBracket)?;
                TypeKind::String(Box::new(capacity))
            }
            Token::Name(_) if !self.starts_subrange() => self.type_name()?.kind,
            token if token.is_reserved() || token == Token::Semicolon => return Err(self.expected("a type")),
            _ => {
                let low = self.constant()?;
                self.expect(Token::Range)?;
                TypeKind::Subrange(Box::new(low), Box::new(self.constant()?))
            }
        })
    }

    fn starts_subrange(&self) -> bool {
        use Token::{Div, Minus, Mod, Open, Plus, Range, Star};
        match self.ahead(1) {
            Range | Open | Plus | Minus | Star | Div | Mod => true,
            Token::Name(word) => matches!(self.lexed.symbols.text(word), "shl" | "shr"),
            _ => false,
        }
    }

    fn refuse_object_types(&self) -> Parsed<()> {
        let is_plain_name =
            matches!(self.ahead(1), Token::Semicolon | Token::Close | Token::CloseBracket | Token::End);
        let what = match self.word() {
            "class" if self.ahead(1) == Token::Open => return Ok(()),
            "class" if !is_plain_name || self.lexed.mode.is_modern() => "classes are",
            _ if is_plain_name => return Ok(()),
            "object" => "objects are",
            "interface" => "interfaces are",
            "specialize" => "generics are",
            "reference" if self.ahead(1) == Token::To => "anonymous routines are",
            word if !word.is_empty() && self.ahead(1) == Token::Less => "generics are",
            _ => return Ok(()),
        };
        Err(unsupported(what, self.span()).into())
    }

    /// "class" "(" name ")" [ "end" ]
    fn exception_class(&mut self) -> Parsed<TypeKind> {
        let class = self.span();
        self.at += 2;
        let parent = self.name()?;
        if self.eat(Token::Close) && (self.eat(Token::End) || self.peek() == Token::Semicolon) {
            return Ok(TypeKind::Exception(parent));
        }
        Err(unsupported("classes are", class).into())
    }

    /// enumeration = "(" name [ "=" constant ] { "," name [ "=" constant ] } ")"    (6.4.2.3)
    fn enumeration(&mut self) -> Parsed<TypeKind> {
        self.advance();
        let values = self.separated(Token::Comma, |parser| {
            let name = parser.name()?;
            let is_numbered = !parser.iso && (parser.eat(Token::Equal) || parser.eat(Token::Becomes));
            Ok((name, is_numbered.then(|| parser.expression()).transpose()?))
        })?;
        self.expect(Token::Close)?;
        Ok(TypeKind::Enumeration(values))
    }

    /// type { "," type } "]" "of" type, which is short for arrays of arrays    (6.4.3.2)
    fn dimensions(&mut self, packed: bool) -> Parsed<TypeKind> {
        let index = Box::new(self.type_denoter()?);
        let element = if self.eat(Token::Comma) {
            let start = self.span();
            Type { kind: self.nested(|parser| parser.dimensions(packed))?, span: self.since(start) }
        } else {
            self.expect(Token::CloseBracket)?;
            self.expect(Token::Of)?;
            self.type_denoter()?
        };
        Ok(TypeKind::Array { packed, index, element: Box::new(element) })
    }

    /// fields = { names ":" type ";" } [ variant-part ], where the last ";" may be left out    (6.4.3.3)
    fn fields(&mut self) -> Parsed<Fields> {
        let mut fixed = Vec::new();
        while self.at_name() {
            if matches!(self.word(), "private" | "public" | "class" | "constructor" | "strict")
                && !matches!(self.ahead(1), Token::Colon | Token::Comma)
            {
                return Err(unsupported("methods are", self.span()).into());
            }
            let names = self.separated(Token::Comma, Self::name)?;
            self.expect(Token::Colon)?;
            fixed.push((names, self.type_denoter()?));
            if matches!(self.peek(), Token::End | Token::Close) {
                break;
            }
            self.expect(Token::Semicolon)?;
        }
        let variants = self.eat(Token::Case).then(|| self.nested(Self::variant_part)).transpose()?;
        Ok(Fields { fixed, variants: variants.map(Box::new) })
    }

    /// variant-part = "case" [ name ":" ] type-name "of" { constants ":" "(" fields ")" ";" }
    fn variant_part(&mut self) -> Parsed<VariantPart> {
        let tag = (self.ahead(1) == Token::Colon).then(|| self.name()).transpose()?;
        self.at += usize::from(tag.is_some());
        let ty = if self.iso { self.type_name()? } else { self.type_denoter()? };
        self.expect(Token::Of)?;
        let mut variants = Vec::new();
        loop {
            let constants = self.case_constants()?;
            self.expect(Token::Open)?;
            variants.push((constants, self.fields()?));
            self.expect(Token::Close)?;
            if !self.eat(Token::Semicolon) || matches!(self.peek(), Token::End | Token::Close) {
                return Ok(VariantPart { tag, ty, variants });
            }
        }
    }

    pub(super) fn type_name(&mut self) -> Parsed<Type> {
        if !self.at_name() {
            let help = "only the name of a type can stand here; give this type a name in a `type` part";
            let error = self.expected("the name of a type");
            return Err(if self.peek() == Token::Stop { error } else { error.help(help).into() });
        }
        self.refuse_object_types()?;
        if self.ahead(1) == Token::Dot && crate::check::is_unit(self.word()) {
            self.at += 2;
        }
        let name = self.name()?;
        Ok(Type { kind: TypeKind::Named(name), span: name.span })
    }

    /// parameter-type = type-name | "array" "of" type-name | [ "packed" ] "array" "[" schema    (6.6.3.7.1)
    pub(super) fn parameter_type(&mut self) -> Parsed<Type> {
        let start = self.span();
        let packed = self.eat(Token::Packed);
        let kind = match (self.peek(), self.ahead(1)) {
            (Token::Array, Token::Of) if !self.iso => {
                self.at += 2;
                if self.peek() == Token::Const {
                    return Err(unsupported("`array of const` is", start.to(self.span())).into());
                }
                TypeKind::Unbounded(Box::new(self.type_name()?))
            }
            (Token::Array, Token::OpenBracket) if matches!(self.ahead(2), Token::Name(_)) => {
                self.at += 2;
                self.nested(|parser| parser.schema(packed))?
            }
            (Token::File, _) if !self.iso && self.ahead(1) != Token::Of => self.type_kind()?,
            (Token::Name(_), _) if packed => return Err(self.expected("`array`")),
            _ => return self.type_name(),
        };
        Ok(Type { kind, span: self.since(start) })
    }

    /// schema = name ".." name ":" type-name ( ";" schema | "]" "of" parameter-type )
    fn schema(&mut self, packed: bool) -> Parsed<TypeKind> {
        let low = self.name()?;
        self.expect(Token::Range)?;
        let high = self.name()?;
        self.expect(Token::Colon)?;
        let index = self.name()?;
        let element = if !packed && self.eat(Token::Semicolon) {
            let start = self.span();
            Type { kind: self.nested(|parser| parser.schema(false))?, span: self.since(start) }
        } else {
            self.expect(Token::CloseBracket)?;
            self.expect(Token::Of)?;
            if packed || self.ahead(1) == Token::Of { self.type_name()? } else { self.parameter_type()? }
        };
        Ok(TypeKind::Conformant { packed, low, high, index, element: Box::new(element) })
    }
}
