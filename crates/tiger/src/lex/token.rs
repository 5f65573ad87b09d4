//! The kinds of token.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x0c]+")]
pub(crate) enum Token {
    #[regex("[A-Za-z][A-Za-z0-9_]*")]
    Name,
    #[regex("[0-9]+")]
    Integer,
    /// The pattern finds only the opening quote; `string::literal` reads the rest.
    #[token("\"")]
    String,

    #[token("array")]
    Array,
    #[token("break")]
    Break,
    #[token("do")]
    Do,
    #[token("else")]
    Else,
    #[token("end")]
    End,
    #[token("for")]
    For,
    #[token("function")]
    Function,
    #[token("if")]
    If,
    #[token("in")]
    In,
    #[token("let")]
    Let,
    #[token("nil")]
    Nil,
    #[token("of")]
    Of,
    #[token("then")]
    Then,
    #[token("to")]
    To,
    #[token("type")]
    Type,
    #[token("var")]
    Var,
    #[token("while")]
    While,

    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token(";")]
    Semicolon,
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
    #[token(".")]
    Dot,
    #[token("+")]
    Plus,
    #[token("-")]
    Minus,
    #[token("*")]
    Star,
    #[token("/")]
    Slash,
    #[token("=")]
    Equal,
    #[token("<>")]
    NotEqual,
    #[token("<")]
    Less,
    #[token("<=")]
    LessOrEqual,
    #[token(">")]
    Greater,
    #[token(">=")]
    GreaterOrEqual,
    #[token("&")]
    And,
    #[token("|")]
    Or,
    #[token(":=")]
    Becomes,

    #[token("/*")]
    OpenComment,
    /// An operator of other languages. No legal program holds these characters side by side.
    #[regex(r"==|!=|=<|=>|&&|\|\||\+\+|[-+*/]=|[%!]")]
    ForeignOperator,
    /// Where the tokens stop: at the end of the text, or at a lexical error.
    Stop,
}

pub(crate) const KEYWORDS: [(&str, Token); 17] = [
    ("array", Token::Array),
    ("break", Token::Break),
    ("do", Token::Do),
    ("else", Token::Else),
    ("end", Token::End),
    ("for", Token::For),
    ("function", Token::Function),
    ("if", Token::If),
    ("in", Token::In),
    ("let", Token::Let),
    ("nil", Token::Nil),
    ("of", Token::Of),
    ("then", Token::Then),
    ("to", Token::To),
    ("type", Token::Type),
    ("var", Token::Var),
    ("while", Token::While),
];

impl Token {
    pub(crate) fn is_keyword(self) -> bool {
        KEYWORDS.iter().any(|&(_, keyword)| keyword == self)
    }

    pub(crate) fn starts_declaration(self) -> bool {
        matches!(self, Token::Type | Token::Var | Token::Function)
    }

    pub(crate) fn starts_expression(self) -> bool {
        use Token::*;
        matches!(
            self,
            Name | Integer | String | Nil | Break | Minus | OpenParenthesis | Let | If | While | For
        )
    }
}
