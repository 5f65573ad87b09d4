//! Text to tokens.

mod messages;
mod string;
mod token;

use logos::Logos;
use uplevel_source::{Diagnostic, SourceFile, Span};

pub(crate) use token::{KEYWORDS, Token};

#[derive(Clone, Copy)]
pub(crate) struct Lexeme {
    pub(crate) token: Token,
    pub(crate) span: Span,
}

#[derive(Default)]
pub(crate) struct Lexed {
    /// The last one, and no other, is [`Token::Stop`].
    pub(crate) lexemes: Vec<Lexeme>,
    /// The bytes of each string literal, in order.
    pub(crate) strings: Vec<Vec<u8>>,
    pub(crate) comments: Vec<Span>,
    /// Why the tokens stop early. The parser reports it on getting there, so an earlier error comes first.
    pub(crate) error: Option<Diagnostic>,
}

pub(crate) fn lex(file: &SourceFile) -> Lexed {
    let mut lexed = Lexed::default();
    lexed.error = lexed.read(file).err();
    let span = lexed.lexemes.last().map_or(file.span(0..0), |last| last.span.after());
    lexed.lexemes.push(Lexeme { token: Token::Stop, span });
    lexed
}

impl Lexed {
    fn read(&mut self, file: &SourceFile) -> Result<(), Diagnostic> {
        let mut lexer = Token::lexer(file.text().trim_ascii_end());
        while let Some(token) = lexer.next() {
            let opening = lexer.span();
            let rest = lexer.remainder();
            let token = match token {
                Err(()) => return Err(messages::no_token(file, opening.start)),
                Ok(Token::ForeignOperator) => {
                    return Err(messages::foreign_operator(lexer.slice(), file.span(opening)));
                }
                Ok(Token::OpenComment) => {
                    lexer.bump(
                        comment_length(rest).ok_or_else(|| messages::open_comment(file.span(opening)))?,
                    );
                    None
                }
                // In `a//*c*/b` the first slash divides.
                Ok(Token::Slash) if rest.starts_with('/') && !rest.starts_with("/*") => {
                    lexer.bump(rest.lines().next().map_or(0, str::len));
                    None
                }
                Ok(Token::String) => {
                    let (bytes, end) = string::literal(file, opening.start)?;
                    lexer.bump(end - opening.end);
                    self.strings.push(bytes);
                    Some(Token::String)
                }
                Ok(token) => Some(token),
            };
            let span = file.span(lexer.span());
            match token {
                Some(token) => self.lexemes.push(Lexeme { token, span }),
                None => self.comments.push(span),
            }
        }
        Ok(())
    }
}

fn is_blank(character: char) -> bool {
    character.is_ascii_whitespace()
}

/// How much of the text after a `/*` belongs to that comment, if it is closed. Comments nest.
fn comment_length(text: &str) -> Option<usize> {
    let (mut open, mut at) = (1u32, 0);
    while open > 0 {
        (open, at) = match text.as_bytes().get(at..at + 2)? {
            b"/*" => (open + 1, at + 2),
            b"*/" => (open - 1, at + 2),
            _ => (open, at + 1),
        };
    }
    Some(at)
}
