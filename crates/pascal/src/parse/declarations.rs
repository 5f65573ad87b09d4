//! Blocks, and the declarations in them.

use uplevel_source::Diagnostic;

use super::{Parsed, Parser};
use crate::lex::Token;
use crate::syntax::{
    Block, Body, Declaration, Expr, ExprKind, Heading, Initial, Passing, Routine, Section, Type, TypeKind,
};
use crate::unsupported;

/// The order of a block's parts in the standard.
const PARTS: [Token; 5] = [Token::Label, Token::Const, Token::Type, Token::Var, Token::Procedure];

impl Parser<'_> {
    /// block = { labels | constants | types | variables | routine } "begin" statements "end"    (6.2.1)
    pub(super) fn block(&mut self) -> Parsed<Block> {
        let start = self.span();
        let mut declarations = Vec::new();
        let mut earliest_part = 0;
        loop {
            self.refuse_object_pascal()?;
            let token = match self.peek() {
                Token::Function => Token::Procedure,
                _ if self.is_word("resourcestring") => Token::Const,
                token => token,
            };
            let Some(part) = PARTS.iter().position(|&opener| opener == token) else { break };
            if self.iso && part < earliest_part {
                let error = Diagnostic::error(format!("this `{}` part is out of order", token.spelling()));
                let help = "standard Pascal has at most one each of `label`, `const`, `type` and `var`, in \
                            that order, and then the routines";
                return Err(error.primary(self.span(), "").help(help).into());
            }
            earliest_part = (part + 1).min(PARTS.len() - 1);
            if token == Token::Procedure {
                declarations.push(Declaration::Routine(Box::new(self.nested(Self::routine)?)));
                continue;
            }
            self.advance();
            match token {
                Token::Label => {
                    declarations.push(Declaration::Labels(self.separated(Token::Comma, Self::label)?));
                    self.expect(Token::Semicolon)?;
                }
                Token::Const => declarations.extend(self.definitions(Self::constant_definition)?),
                Token::Var => declarations.extend(self.definitions(Self::variable_declaration)?),
                _ => declarations.push(Declaration::Types(self.definitions(|parser| {
                    let name = parser.name()?;
                    if parser.peek() == Token::Less {
                        return Err(unsupported("generics are", name.span).into());
                    }
                    parser.expect(Token::Equal)?;
                    _ = !parser.iso && parser.eat(Token::Type);
                    Ok((name, parser.type_denoter()?))
                })?)),
            }
        }
        let begin = self.span();
        if !self.eat(Token::Begin) {
            return Err(self.expected("`begin` or a declaration"));
        }
        let body = Body { first_token: self.at, depth: self.depth };
        if self.skips_bodies {
            self.skip_body()?;
        } else {
            self.statements_until(begin, Token::End)?;
        }
        Ok(Block { declarations, body, body_span: self.since(begin), span: self.since(start) })
    }

    fn skip_body(&mut self) -> Parsed<()> {
        let mut open = 1;
        while open > 0 {
            match self.peek() {
                Token::Begin | Token::Case | Token::Try => open += 1,
                Token::End => open -= 1,
                Token::Stop => return Err(self.missing(Token::End)),
                _ => {}
            }
            self.at += 1;
        }
        Ok(())
    }

    fn refuse_object_pascal(&self) -> Parsed<()> {
        let what = match self.word() {
            _ if matches!(self.ahead(1), Token::Colon | Token::Comma) => return Ok(()),
            "operator" if self.ahead(1) != Token::Equal || self.ahead(2) == Token::Open => {
                "operator overloading is"
            }
            _ if self.ahead(1) == Token::Equal => return Ok(()),
            "constructor" | "destructor" | "class" => "classes are",
            "generic" => "generics are",
            "threadvar" => "threads are",
            "asm" => "assembly code is",
            _ => return Ok(()),
        };
        Err(unsupported(what, self.span()).into())
    }

    /// One or more, each with its `;`.
    fn definitions<T>(&mut self, mut definition: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut all = Vec::new();
        while all.is_empty() || (self.at_name() && !self.is_word("resourcestring")) {
            self.refuse_object_pascal()?;
            if matches!(self.ahead(1), Token::Name(_) | Token::Open) && !all.is_empty() {
                break;
            }
            all.push(definition(self)?);
            self.expect(Token::Semicolon)?;
            while self.at_calling_hint() && self.ahead(1) == Token::Semicolon {
                self.at += 2;
            }
        }
        Ok(all)
    }

    /// name "=" constant | name ":" type "=" initial    (6.3)
    fn constant_definition(&mut self) -> Parsed<Declaration> {
        let name = self.name()?;
        if !self.iso && self.eat(Token::Colon) {
            let ty = self.type_denoter()?;
            self.expect(Token::Equal)?;
            return Ok(Declaration::TypedConstant(name, ty, self.initial()?));
        }
        self.expect(Token::Equal)?;
        Ok(Declaration::Constant(name, if self.iso { self.constant()? } else { self.expression()? }))
    }

    /// names ":" type [ "=" initial | "absolute" variable ]    (6.5.1)
    fn variable_declaration(&mut self) -> Parsed<Declaration> {
        let names = self.separated(Token::Comma, Self::name)?;
        self.expect(Token::Colon)?;
        let ty = self.type_denoter()?;
        if names.len() == 1 && self.eat_word("absolute") {
            return Ok(Declaration::Overlay { name: names[0], ty, target: self.expression()? });
        }
        let is_initialised = !self.iso && names.len() == 1 && self.eat(Token::Equal);
        let initial = is_initialised.then(|| self.initial()).transpose()?;
        Ok(Declaration::Variables { names, ty, initial })
    }

    /// initial = expression | "(" initial { "," initial } ")" | "(" { name ":" initial ";" } ")"
    fn initial(&mut self) -> Parsed<Initial> {
        let start = self.span();
        if !self.eat(Token::Open) {
            return Ok(Initial::Value(self.expression()?));
        }
        if self.ahead(1) == Token::Colon || self.peek() == Token::Close {
            let mut fields = Vec::new();
            while self.at_name() {
                let name = self.name()?;
                self.expect(Token::Colon)?;
                fields.push((name, self.nested(Self::initial)?));
                if !self.eat(Token::Semicolon) {
                    break;
                }
            }
            self.expect(Token::Close)?;
            return Ok(Initial::Fields(fields, self.since(start)));
        }
        let mut elements = self.separated(Token::Comma, |parser| parser.nested(Self::initial))?;
        self.expect(Token::Close)?;
        let span = self.since(start);
        // The parentheses may turn out to hold only the first operand of an expression.
        if self.operator().is_some() && elements.len() == 1 {
            let Some(inner) = elements.pop().and_then(lone_value) else { return Err(self.expected("`;`")) };
            let first = Expr { kind: ExprKind::Parenthesised(Box::new(inner)), span };
            return Ok(Initial::Value(self.operations_after(first, 0)?));
        }
        Ok(Initial::Elements(elements, span))
    }

    /// routine = ( "procedure" | "function" ) name heading ";" ( block | "forward" ) ";"    (6.6.1, 6.6.2)
    fn routine(&mut self) -> Parsed<Routine> {
        let is_function = self.peek() == Token::Function;
        self.advance();
        let name = self.name()?;
        match self.peek() {
            Token::Dot if !self.iso => return Err(unsupported("methods are", name.span).into()),
            Token::Less if !self.iso => return Err(unsupported("generics are", name.span).into()),
            _ => {}
        }
        let heading = self.heading(is_function)?;
        if !self.at_calling_hint() {
            self.expect(Token::Semicolon)?;
        }
        let mut is_forward = false;
        loop {
            match self.peek() {
                Token::Name(word) if self.lexed.symbols.text(word) == "forward" && !is_forward => {
                    is_forward = true
                }
                _ if self.is_word("external") => {
                    return Err(unsupported("external routines are", self.span()).into());
                }
                _ if self.is_word("assembler") => {
                    return Err(unsupported("assembly code is", self.span()).into());
                }
                _ if self.at_calling_hint() => {}
                _ => break,
            }
            self.advance();
            if self.iso || self.peek() == Token::Semicolon {
                self.expect(Token::Semicolon)?;
            }
        }
        if is_forward {
            return Ok(Routine { name, heading, block: None });
        }
        let block = Some(self.block()?);
        self.expect(Token::Semicolon)?;
        Ok(Routine { name, heading, block })
    }

    /// Words after a heading that change nothing that a program can see.
    fn at_calling_hint(&self) -> bool {
        matches!(
            self.word(),
            "overload" | "inline" | "cdecl" | "stdcall" | "register" | "pascal" | "far" | "near" | "noreturn"
        )
    }

    /// heading = [ "(" section { ";" section } ")" ] [ ":" type-name ]    (6.6.3.1)
    pub(super) fn heading(&mut self, is_function: bool) -> Parsed<Heading> {
        let start = self.previous_span();
        let mut sections = Vec::new();
        if self.eat(Token::Open) {
            if self.iso || self.peek() != Token::Close {
                sections = self.separated(Token::Semicolon, |parser| parser.nested(Self::section))?;
            }
            if self.peek() == Token::Comma {
                return Err(self.missing(Token::Close).help("groups of parameters are parted by `;`").into());
            }
            self.expect(Token::Close)?;
        }
        let result = (is_function && self.eat(Token::Colon)).then(|| self.type_name()).transpose()?;
        Ok(Heading { is_function, sections, result, span: self.since(start) })
    }

    /// section = [ "var" | "const" | "out" ] names ":" parameter-type [ "=" constant ] | routine-heading
    fn section(&mut self) -> Parsed<Section> {
        let start = self.span();
        if let token @ (Token::Procedure | Token::Function) = self.peek() {
            self.advance();
            let names = vec![self.name()?];
            let heading = Box::new(self.heading(token == Token::Function)?);
            let ty = Type { kind: TypeKind::Routine { heading, nested: true }, span: self.since(start) };
            return Ok(Section { passing: Passing::Value, names, ty: Some(ty), default: None });
        }
        let passing = match (self.peek(), self.word(), self.ahead(1)) {
            (Token::Var, ..) => Passing::Var,
            (Token::Const, ..) if !self.iso => Passing::Const,
            (_, "constref", Token::Name(_)) => Passing::Const,
            (_, "out", Token::Name(_)) => Passing::Out,
            _ => Passing::Value,
        };
        if passing != Passing::Value {
            self.advance();
        }
        let names = self.separated(Token::Comma, Self::name)?;
        if !self.iso && passing != Passing::Value && self.peek() != Token::Colon {
            return Ok(Section { passing, names, ty: None, default: None });
        }
        self.expect(Token::Colon)?;
        let ty = Some(self.parameter_type()?);
        let default = (!self.iso && self.eat(Token::Equal)).then(|| self.expression()).transpose()?;
        Ok(Section { passing, names, ty, default })
    }
}

fn lone_value(initial: Initial) -> Option<Expr> {
    match initial {
        Initial::Value(value) => Some(value),
        Initial::Elements(mut elements, _) if elements.len() == 1 => elements.pop().and_then(lone_value),
        _ => None,
    }
}
