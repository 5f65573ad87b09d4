//! The grammar of declarations.

use super::{BRACE, PARENTHESIS, Parsed, Parser};
use crate::lex::Token;
use crate::syntax::{
    Declaration, FunctionDeclaration, Name, TypeDeclaration, TypeDefinition, TypedName, VariableDeclaration,
};

impl<'a> Parser<'a> {
    /// {dec}, where dec = type | function | variable
    pub(super) fn declarations(&mut self) -> Parsed<Vec<Declaration<'a>>> {
        let mut declarations = Vec::new();
        loop {
            declarations.push(match self.token() {
                Token::Type => Declaration::Types(self.batch(Self::type_declaration)?),
                Token::Function => Declaration::Functions(self.batch(Self::function_declaration)?),
                Token::Var => Declaration::Variable(self.variable_declaration()?),
                _ => return Ok(declarations),
            });
        }
    }

    /// The longest run of declarations that start with the current keyword.
    fn batch<T>(&mut self, declaration: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let keyword = self.token();
        std::iter::from_fn(|| self.at(keyword).then(|| declaration(self))).collect()
    }

    /// type = "type" ID "=" (ID | "{" fields "}" | "array" "of" ID)
    fn type_declaration(&mut self) -> Parsed<TypeDeclaration<'a>> {
        self.advance();
        let name = self.expect(Token::Name, "a name for the type")?;
        self.expect(Token::Equal, "`=` and the type's definition")?;
        let definition = if self.at(Token::OpenBrace) {
            TypeDefinition::Record(self.list(BRACE, |parser| parser.typed_name("a field name"))?)
        } else if self.accept(Token::Array) {
            self.expect(Token::Of, "`of` after `array`")?;
            TypeDefinition::Array(self.type_name()?)
        } else {
            TypeDefinition::Alias(self.expect(Token::Name, "a type name, `{` or `array of`")?)
        };
        Ok(TypeDeclaration { name, definition })
    }

    /// function = "function" ID "(" fields ")" [":" ID] "=" exp
    fn function_declaration(&mut self) -> Parsed<FunctionDeclaration<'a>> {
        let start = self.advance().span;
        let name = self.expect(Token::Name, "a name for the function")?;
        if !self.at(Token::OpenParenthesis) {
            return Err(self.missing(Token::OpenParenthesis, "`(` after the function's name"));
        }
        let parameters = self.list(PARENTHESIS, |parser| parser.typed_name("a parameter name"))?;
        let result = self.annotation()?;
        self.expect(Token::Equal, "`=` and the function's body")?;
        let body = self.expression()?;
        Ok(FunctionDeclaration { name, parameters, result, body, span: self.since(start) })
    }

    /// variable = "var" ID [":" ID] ":=" exp
    fn variable_declaration(&mut self) -> Parsed<VariableDeclaration<'a>> {
        let start = self.advance().span;
        let name = self.expect(Token::Name, "a name for the variable")?;
        let ty = self.annotation()?;
        self.expect(Token::Becomes, "`:=` and the variable's first value")?;
        let value = self.expression()?;
        Ok(VariableDeclaration { name, ty, value, span: self.since(start) })
    }

    /// fields = [ID ":" ID {"," ID ":" ID}]; this reads one of them.
    fn typed_name(&mut self, expected: &str) -> Parsed<TypedName<'a>> {
        let name = self.expect(Token::Name, expected)?;
        self.expect(Token::Colon, "`:` and a type")?;
        Ok(TypedName { name, ty: self.type_name()? })
    }

    /// [":" ID]
    fn annotation(&mut self) -> Parsed<Option<Name<'a>>> {
        self.accept(Token::Colon).then(|| self.type_name()).transpose()
    }

    fn type_name(&mut self) -> Parsed<Name<'a>> {
        if self.at(Token::Name) { Ok(self.advance()) } else { Err(self.missing_type_name()) }
    }
}
