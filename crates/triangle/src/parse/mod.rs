//! Tokens to a syntax tree, by recursive descent. Stops at the first error.

mod cursor;
mod messages;
mod slips;

use uplevel_source::{Diagnostic, MAX_NESTING, SourceFile, too_deeply_nested};

use self::cursor::Cursor;
use crate::lex::{Kind, Lexed, Token};
use crate::syntax::{
    Actual, ActualKind, Call, Choice, Command, CommandKind, Declaration, DeclarationKind, Expression,
    ExpressionKind, Formal, FormalKind, Name, Selector, TypeDenoter, TypeDenoterKind, Word,
};

type Parsed<T> = Result<T, Box<Diagnostic>>;

/// program = commands
pub(crate) fn parse<'a>(file: &'a SourceFile, lexed: &'a Lexed) -> Parsed<Command<'a>> {
    let mut parser = Parser { cursor: Cursor::new(file, lexed), depth: 0, deepest: 0 };
    let first = parser.cursor.next();
    let commands = parser.commands()?;
    if parser.cursor.next().kind != Kind::EndOfText {
        return parser.fail(messages::text_after_program);
    }
    Ok(Command { kind: CommandKind::Sequence(commands), span: parser.cursor.since(first) })
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    /// How many phrases enclose the next token.
    depth: u32,
    /// The greatest depth of any part of the innermost open phrase. Each link of a chain puts all that
    /// came before it one level deeper, so this can exceed every `depth` so far.
    deepest: u32,
}

impl<'a> Parser<'a> {
    /// commands = command (";" command)*
    fn commands(&mut self) -> Parsed<Vec<Command<'a>>> {
        self.separated(Kind::Semicolon, Self::command)
    }

    /// command = (empty) | call | assignment | "begin" commands "end" | "let" declarations "in" command
    ///         | choice(command) | "while" expression "do" command
    fn command(&mut self) -> Parsed<Command<'a>> {
        self.nested(|parser| {
            let first = parser.cursor.next();
            let kind = match first.kind {
                Kind::Identifier if parser.at_call() => CommandKind::Call(parser.call()?),
                Kind::Identifier => parser.assignment()?,
                Kind::Begin => {
                    parser.cursor.advance();
                    let commands = parser.commands()?;
                    parser.expect(Kind::End, first)?;
                    CommandKind::Sequence(commands)
                }
                Kind::Let => CommandKind::Let(parser.let_in()?, Box::new(parser.command()?)),
                Kind::If => CommandKind::If(parser.choice(Self::command, messages::command_lacks_else)?),
                Kind::While => {
                    parser.cursor.advance();
                    let condition = parser.expression()?;
                    parser.expect(Kind::Do, first)?;
                    CommandKind::While(Box::new(condition), Box::new(parser.command()?))
                }
                kind if kind.follows_command() => CommandKind::Sequence(Vec::new()),
                _ => return parser.fail(messages::expected_command),
            };
            Ok(Command { kind, span: parser.cursor.since(first) })
        })
    }

    /// assignment = name ":=" expression
    fn assignment(&mut self) -> Parsed<CommandKind<'a>> {
        let target = self.name()?;
        if !self.cursor.take(Kind::Becomes) {
            return self.fail(|cursor| messages::name_is_not_a_command(cursor, &target));
        }
        Ok(CommandKind::Assign(target, Box::new(self.expression()?)))
    }

    /// choice(arm) = "if" expression "then" arm "else" arm
    fn choice<Arm>(
        &mut self,
        arm: fn(&mut Self) -> Parsed<Arm>,
        lacks_else: fn(&Cursor, Token) -> Diagnostic,
    ) -> Parsed<Box<Choice<'a, Arm>>> {
        let keyword = self.cursor.advance();
        let condition = self.expression()?;
        self.expect(Kind::Then, keyword)?;
        let then = arm(self)?;
        if !self.cursor.take(Kind::Else) {
            return self.fail(|cursor| lacks_else(cursor, keyword));
        }
        Ok(Box::new(Choice { condition, then, otherwise: arm(self)? }))
    }

    /// expression = "let" declarations "in" expression | choice(expression) | chain
    fn expression(&mut self) -> Parsed<Expression<'a>> {
        self.nested(|parser| {
            let first = parser.cursor.next();
            let kind = match first.kind {
                Kind::Let => ExpressionKind::Let(parser.let_in()?, Box::new(parser.expression()?)),
                Kind::If => {
                    ExpressionKind::If(parser.choice(Self::expression, messages::expression_lacks_else)?)
                }
                _ => return parser.chain(),
            };
            Ok(Expression { kind, span: parser.cursor.since(first) })
        })
    }

    /// chain = primary (OPERATOR primary)*
    fn chain(&mut self) -> Parsed<Expression<'a>> {
        let first = self.primary()?;
        let mut links = Vec::new();
        while self.cursor.next().kind == Kind::Operator {
            self.deepen()?;
            links.push((self.cursor.word(), self.nested(Self::primary)?));
        }
        let Some((_, last)) = links.last() else { return Ok(first) };
        let span = first.span.to(last.span);
        Ok(Expression { kind: ExpressionKind::Chain(Box::new(first), links), span })
    }

    /// primary = INTEGER | CHARACTER | call | name | OPERATOR primary | "(" expression ")"
    ///         | "[" expression ("," expression)* "]"
    ///         | "{" IDENTIFIER "~" expression ("," IDENTIFIER "~" expression)* "}"
    fn primary(&mut self) -> Parsed<Expression<'a>> {
        let first = self.cursor.next();
        let kind = match first.kind {
            Kind::Integer => ExpressionKind::Integer(self.cursor.word()),
            Kind::Character => ExpressionKind::Character(self.character()?),
            Kind::Identifier if self.at_call() => ExpressionKind::Call(self.call()?),
            Kind::Identifier => ExpressionKind::Name(self.name()?),
            Kind::Operator => {
                ExpressionKind::Unary(self.cursor.word(), Box::new(self.nested(Self::primary)?))
            }
            Kind::OpenParenthesis => {
                self.cursor.advance();
                let inner = self.expression()?;
                self.expect(Kind::CloseParenthesis, first)?;
                ExpressionKind::Parenthesised(Box::new(inner))
            }
            Kind::OpenBracket => ExpressionKind::Array(self.enclosed(Self::expression, Kind::CloseBracket)?),
            Kind::OpenBrace => {
                let field = |parser: &mut Self| Ok((parser.field(Kind::Tilde, first)?, parser.expression()?));
                ExpressionKind::Record(self.enclosed(field, Kind::CloseBrace)?)
            }
            _ => return self.fail(messages::expected_expression),
        };
        Ok(Expression { kind, span: self.cursor.since(first) })
    }

    /// CHARACTER = "'" (one byte of the file) "'"
    fn character(&mut self) -> Parsed<u8> {
        let literal = self.cursor.word();
        match *self.cursor.file.bytes_of(&literal.text[1..literal.text.len() - 1]) {
            [byte] => Ok(byte),
            ref bytes => Err(Box::new(messages::wide_character(literal, bytes.len()))),
        }
    }

    /// name = IDENTIFIER ("." IDENTIFIER | "[" expression "]")*
    fn name(&mut self) -> Parsed<Name<'a>> {
        let first = self.cursor.next();
        let base = self.identifier("the name of a variable")?;
        let mut selectors = Vec::new();
        while matches!(self.cursor.next().kind, Kind::Dot | Kind::OpenBracket) {
            self.deepen()?;
            let opener = self.cursor.advance();
            selectors.push(if opener.kind == Kind::Dot {
                Selector::Field(self.identifier("the name of a field")?)
            } else {
                let index = self.expression()?;
                self.expect(Kind::CloseBracket, opener)?;
                Selector::Index { index, brackets: self.cursor.since(opener) }
            });
        }
        Ok(Name { base, selectors, span: self.cursor.since(first) })
    }

    fn at_call(&self) -> bool {
        self.cursor.ahead(1).kind == Kind::OpenParenthesis
    }

    /// call = IDENTIFIER "(" [actual ("," actual)*] ")"
    fn call(&mut self) -> Parsed<Call<'a>> {
        let callee = self.cursor.word();
        let actuals = self.parenthesised(Self::actual)?;
        Ok(Call { callee, actuals, span: callee.span.to(self.cursor.previous().span) })
    }

    /// actual = expression | "var" name | "proc" IDENTIFIER | "func" IDENTIFIER
    fn actual(&mut self) -> Parsed<Actual<'a>> {
        let first = self.cursor.next();
        let kind = if self.cursor.take(Kind::Var) {
            ActualKind::Var(self.nested(Self::name)?)
        } else if self.cursor.take(Kind::Proc) {
            ActualKind::Proc(self.identifier("the name of a procedure")?)
        } else if self.cursor.take(Kind::Func) {
            ActualKind::Func(self.identifier("the name of a function")?)
        } else {
            ActualKind::Value(self.expression()?)
        };
        Ok(Actual { kind, span: self.cursor.since(first) })
    }

    /// "let" declarations "in", where declarations = declaration (";" declaration)*
    fn let_in(&mut self) -> Parsed<Vec<Declaration<'a>>> {
        let keyword = self.cursor.advance();
        let declarations = self.separated(Kind::Semicolon, Self::declaration)?;
        self.expect(Kind::In, keyword)?;
        Ok(declarations)
    }

    /// declaration = "const" IDENTIFIER "~" expression | "var" IDENTIFIER ":" type
    ///             | "type" IDENTIFIER "~" type | "proc" IDENTIFIER formals "~" command
    ///             | "func" IDENTIFIER formals ":" type "~" expression
    fn declaration(&mut self) -> Parsed<Declaration<'a>> {
        if !self.cursor.next().kind.starts_declaration() {
            return self.fail(messages::expected_declaration);
        }
        let keyword = self.cursor.advance();
        let name = self.identifier("a name to declare")?;
        let kind = match keyword.kind {
            Kind::Const => {
                self.expect(Kind::Tilde, keyword)?;
                DeclarationKind::Const(self.expression()?)
            }
            Kind::Var => DeclarationKind::Var(self.annotation(keyword)?),
            Kind::Type => {
                self.expect(Kind::Tilde, keyword)?;
                DeclarationKind::Type(self.type_denoter()?)
            }
            Kind::Proc => {
                let formals = self.formals(keyword)?;
                self.expect(Kind::Tilde, keyword)?;
                DeclarationKind::Proc(formals, self.command()?)
            }
            _ => {
                let formals = self.formals(keyword)?;
                let result = self.annotation(keyword)?;
                self.expect(Kind::Tilde, keyword)?;
                DeclarationKind::Func(formals, result, self.expression()?)
            }
        };
        Ok(Declaration { name, kind, span: self.cursor.since(keyword) })
    }

    /// formals = "(" [formal ("," formal)*] ")"
    fn formals(&mut self, keyword: Token) -> Parsed<Vec<Formal<'a>>> {
        if self.cursor.next().kind != Kind::OpenParenthesis {
            return self.fail(|cursor| messages::missing(cursor, Kind::OpenParenthesis, keyword));
        }
        self.nested(|parser| parser.parenthesised(Self::formal))
    }

    /// formal = IDENTIFIER ":" type | "var" IDENTIFIER ":" type | "proc" IDENTIFIER formals
    ///        | "func" IDENTIFIER formals ":" type
    fn formal(&mut self) -> Parsed<Formal<'a>> {
        let first = self.cursor.next();
        if matches!(first.kind, Kind::Var | Kind::Proc | Kind::Func) {
            self.cursor.advance();
        }
        let name = self.identifier("the name of a parameter")?;
        let kind = match first.kind {
            Kind::Var => FormalKind::Var(self.annotation(first)?),
            Kind::Proc => FormalKind::Proc(self.formals(first)?),
            Kind::Func => FormalKind::Func(self.formals(first)?, self.annotation(first)?),
            _ => FormalKind::Value(self.annotation(first)?),
        };
        Ok(Formal { name, kind, span: self.cursor.since(first) })
    }

    /// ":" type
    fn annotation(&mut self, owner: Token) -> Parsed<TypeDenoter<'a>> {
        self.expect(Kind::Colon, owner)?;
        self.type_denoter()
    }

    /// type = IDENTIFIER | "array" INTEGER "of" type
    ///      | "record" IDENTIFIER ":" type ("," IDENTIFIER ":" type)* "end"
    fn type_denoter(&mut self) -> Parsed<TypeDenoter<'a>> {
        self.nested(|parser| {
            let first = parser.cursor.next();
            let kind = match first.kind {
                Kind::Identifier => TypeDenoterKind::Named(parser.cursor.word()),
                Kind::Array => {
                    parser.cursor.advance();
                    if parser.cursor.next().kind != Kind::Integer {
                        return parser.fail(messages::expected_length);
                    }
                    let length = parser.cursor.word();
                    parser.expect(Kind::Of, first)?;
                    TypeDenoterKind::Array { length, element: Box::new(parser.type_denoter()?) }
                }
                Kind::Record => {
                    let field =
                        |parser: &mut Self| Ok((parser.field(Kind::Colon, first)?, parser.type_denoter()?));
                    TypeDenoterKind::Record(parser.enclosed(field, Kind::End)?)
                }
                _ => return parser.fail(messages::expected_type),
            };
            Ok(TypeDenoter { kind, span: parser.cursor.since(first) })
        })
    }

    /// IDENTIFIER separator
    fn field(&mut self, separator: Kind, opener: Token) -> Parsed<Word<'a>> {
        let name = self.identifier("the name of a field")?;
        self.expect(separator, opener)?;
        Ok(name)
    }

    /// "(" [item ("," item)*] ")"
    fn parenthesised<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.cursor.ahead(1).kind != Kind::CloseParenthesis {
            return self.enclosed(item, Kind::CloseParenthesis);
        }
        self.cursor.advance();
        self.cursor.advance();
        Ok(Vec::new())
    }

    /// (the next token) item ("," item)* closer
    fn enclosed<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>, closer: Kind) -> Parsed<Vec<T>> {
        let opener = self.cursor.advance();
        let items = self.separated(Kind::Comma, item)?;
        if !self.cursor.take(closer) {
            return self.fail(|cursor| messages::unfinished_list(cursor, closer, opener));
        }
        Ok(items)
    }

    /// item (separator item)*
    fn separated<T>(&mut self, separator: Kind, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.cursor.take(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn identifier(&mut self, role: &str) -> Parsed<Word<'a>> {
        if self.cursor.next().kind != Kind::Identifier {
            return self.fail(|cursor| messages::expected_name(cursor, role));
        }
        Ok(self.cursor.word())
    }

    /// Takes a token that the phrase which starts with `owner` must have.
    fn expect(&mut self, wanted: Kind, owner: Token) -> Parsed<()> {
        if self.cursor.take(wanted) {
            Ok(())
        } else {
            self.fail(|cursor| messages::missing(cursor, wanted, owner))
        }
    }

    /// A well-known slip explains an error better than the rule that it happened to break.
    #[cold]
    fn fail<T>(&self, broken_rule: impl FnOnce(&Cursor) -> Diagnostic) -> Parsed<T> {
        Err(Box::new(slips::recognise(&self.cursor).unwrap_or_else(|| broken_rule(&self.cursor))))
    }

    /// Parses a phrase one level deeper.
    fn nested<T>(&mut self, phrase: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let deepest_outside = std::mem::replace(&mut self.deepest, self.depth);
        self.deepen()?;
        self.depth += 1;
        let parsed = phrase(self);
        self.depth -= 1;
        self.deepest = self.deepest.max(deepest_outside);
        parsed
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest > MAX_NESTING {
            return Err(Box::new(too_deeply_nested(self.cursor.next().span)));
        }
        Ok(())
    }
}
