//! Text to tokens.

use logos::Logos;
use uplevel_source::{SourceFile, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(skip r"[ \t\r\n]+")]
pub(crate) enum Kind {
    #[regex("[A-Za-z][A-Za-z0-9]*")]
    Identifier,
    #[regex("[0-9]+")]
    Integer,
    #[regex("'(?s:.)'")]
    Character,
    #[regex(r"[-+*/=<>\\&@%^?]+")]
    Operator,

    #[token("array")]
    Array,
    #[token("begin")]
    Begin,
    #[token("const")]
    Const,
    #[token("do")]
    Do,
    #[token("else")]
    Else,
    #[token("end")]
    End,
    #[token("func")]
    Func,
    #[token("if")]
    If,
    #[token("in")]
    In,
    #[token("let")]
    Let,
    #[token("of")]
    Of,
    #[token("proc")]
    Proc,
    #[token("record")]
    Record,
    #[token("then")]
    Then,
    #[token("type")]
    Type,
    #[token("var")]
    Var,
    #[token("while")]
    While,

    #[token(".")]
    Dot,
    #[token(":")]
    Colon,
    #[token(";")]
    Semicolon,
    #[token(",")]
    Comma,
    #[token(":=")]
    Becomes,
    #[token("~")]
    Tilde,
    #[token("(")]
    OpenParenthesis,
    #[token(")")]
    CloseParenthesis,
    #[token("[")]
    OpenBracket,
    #[token("]")]
    CloseBracket,
    #[token("{")]
    OpenBrace,
    #[token("}")]
    CloseBrace,

    #[regex(r"![^\n]*", allow_greedy = true)]
    Comment,
    /// Text that starts no token. No rule accepts it, so it is reported unless an error comes earlier.
    Invalid,
    EndOfText,
}

pub(crate) const RESERVED_WORDS: [&str; 17] = [
    "array", "begin", "const", "do", "else", "end", "func", "if", "in", "let", "of", "proc", "record",
    "then", "type", "var", "while",
];

impl Kind {
    /// Whether a command that is not empty can start with this.
    pub(crate) fn starts_command(self) -> bool {
        matches!(self, Kind::Identifier | Kind::Begin | Kind::Let | Kind::If | Kind::While)
    }

    pub(crate) fn follows_command(self) -> bool {
        matches!(self, Kind::Semicolon | Kind::End | Kind::Else | Kind::In | Kind::EndOfText)
    }

    pub(crate) fn starts_declaration(self) -> bool {
        matches!(self, Kind::Const | Kind::Var | Kind::Type | Kind::Proc | Kind::Func)
    }

    pub(crate) fn starts_operand(self) -> bool {
        use Kind::*;
        matches!(self, Identifier | Integer | Character | OpenParenthesis | OpenBracket | OpenBrace)
    }

    pub(crate) fn ends_operand(self) -> bool {
        use Kind::*;
        matches!(self, Identifier | Integer | Character | CloseParenthesis | CloseBracket | CloseBrace)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub span: Span,
}

pub(crate) struct Lexed {
    /// The last is `EndOfText`, which stands directly after the one before it.
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
}

pub(crate) fn lex(file: &SourceFile) -> Lexed {
    let mut tokens = Vec::new();
    let mut comments = Vec::new();
    for (kind, range) in Kind::lexer(program_text(file.text())).spanned() {
        match kind.unwrap_or(Kind::Invalid) {
            Kind::Comment => {
                let length = file.text()[range.clone()].trim_end_matches('\r').len();
                comments.push(file.span(range.start..range.start + length));
            }
            kind => tokens.push(Token { kind, span: file.span(range) }),
        }
    }
    let end = tokens.last().map_or(file.span(0..0), |last| last.span.after());
    tokens.push(Token { kind: Kind::EndOfText, span: end });
    Lexed { tokens, comments }
}

/// A NUL ends the text.
fn program_text(text: &str) -> &str {
    text.split_once('\0').map_or(text, |(before, _)| before).trim_ascii_end()
}
