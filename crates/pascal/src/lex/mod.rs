//! Text to tokens (ISO 7185, 6.1). Directives take effect here, so the parser never meets one.

mod directives;
mod literals;
mod token;

use uplevel_source::{Diagnostic, SourceFile, Span, stray_character};

use crate::Dialect;
use directives::Conditions;
pub(crate) use directives::{Mode, Switches};
pub(crate) use token::{Lexeme, Symbol, Symbols, Token};

pub(crate) struct Lexed {
    /// The last is [`Token::Stop`].
    pub(crate) lexemes: Vec<Lexeme>,
    /// Why the tokens stop early. It counts only if the parser gets that far.
    pub(crate) error: Option<Box<Diagnostic>>,
    pub(crate) symbols: Symbols,
    pub(crate) strings: Vec<Vec<u8>>,
    pub(crate) comments: Vec<Span>,
    pub(crate) mode: Mode,
    /// Each setting, with the position from which it holds. The first holds from the start.
    switches: Vec<(u32, Switches)>,
}

impl Lexed {
    pub(crate) fn switches_at(&self, span: Span) -> Switches {
        self.switches[self.switches.partition_point(|&(from, _)| from <= span.start) - 1].1
    }
}

type Scanned<T> = Result<T, Box<Diagnostic>>;

struct Lexer<'a> {
    file: &'a SourceFile,
    text: &'a str,
    at: usize,
    out: Lexed,
    conditions: Conditions,
    folded: String,
    expects_labels: bool,
}

pub(crate) fn lex(file: &SourceFile, dialect: Dialect) -> Lexed {
    let mode = if dialect == Dialect::Iso { Mode::Iso } else { Mode::Fpc };
    let out = Lexed {
        lexemes: Vec::with_capacity(file.text().len() / 4),
        error: None,
        symbols: Symbols::default(),
        strings: Vec::new(),
        comments: Vec::new(),
        mode,
        switches: vec![(0, Switches::of(mode))],
    };
    let mut lexer = Lexer {
        file,
        text: file.text(),
        at: 0,
        out,
        conditions: Conditions::default(),
        folded: String::new(),
        expects_labels: false,
    };
    lexer.out.error = lexer.tokens().err();
    let span = lexer.out.lexemes.last().map_or(file.span(0..0), |last| last.span.after());
    lexer.out.lexemes.push(Lexeme { token: Token::Stop, span });
    lexer.out
}

impl Lexer<'_> {
    fn is_iso(&self) -> bool {
        self.out.mode == Mode::Iso
    }

    /// The byte so far ahead, or 0 past the end.
    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        while self.text.as_bytes().get(self.at).is_some_and(|&byte| test(byte)) {
            self.at += 1;
        }
    }

    fn span_from(&self, start: usize) -> Span {
        self.file.span(start..self.at)
    }

    fn tokens(&mut self) -> Scanned<()> {
        loop {
            self.skip_while(|byte| matches!(byte, b' ' | 9..=13 | 26));
            let start = self.at;
            match (self.peek(0), self.peek(1)) {
                _ if start == self.text.len() => return self.conditions.all_closed(),
                (b'{', _) | (b'(', b'*') => self.comment()?,
                (b'/', b'/') if !self.is_iso() => {
                    self.skip_while(|byte| byte != b'\n' && byte != b'\r');
                    self.out.comments.push(self.span_from(start));
                }
                _ if self.conditions.is_skipping() => self.skip_unused(),
                _ => {
                    let token = self.token()?;
                    let ends_program = token == Token::Dot
                        && self.out.lexemes.last().is_some_and(|last| last.token == Token::End);
                    self.name_label(token);
                    self.out.lexemes.push(Lexeme { token, span: self.span_from(start) });
                    if ends_program && !self.is_iso() {
                        return Ok(());
                    }
                }
            }
        }
    }

    /// Makes a symbol of each number that may be a label, since none can be added once checking has begun.
    fn name_label(&mut self, next: Token) {
        let last = || self.out.lexemes.last().map(|last| last.token);
        let label = match next {
            Token::Label | Token::Goto => return self.expects_labels = true,
            Token::Semicolon => return self.expects_labels = false,
            Token::Integer(number) if self.expects_labels => number,
            Token::Colon if let Some(Token::Integer(number)) = last() => number,
            _ => return,
        };
        self.out.symbols.intern(&label.to_string());
    }

    /// Passes over a piece of a branch that a conditional directive has left out.
    fn skip_unused(&mut self) {
        let is_quote = self.peek(0) == b'\'';
        self.at += 1;
        if is_quote {
            self.skip_while(|byte| byte != b'\'' && byte != b'\n');
            self.at += usize::from(self.peek(0) == b'\'');
        }
    }

    /// In the standard either closer ends either opener. In Free Pascal's own modes comments of one kind
    /// nest.
    fn comment(&mut self) -> Scanned<()> {
        let start = self.at;
        let braces = self.peek(0) == b'{';
        self.at += if braces { 1 } else { 2 };
        let (opener, inside) = (self.span_from(start), self.at);
        let nests = matches!(self.out.mode, Mode::Fpc | Mode::ObjFpc);
        let mut depth = 1;
        let mut inside_end = inside;
        while depth > 0 {
            inside_end = self.at;
            let (change, length) = match (self.peek(0), self.peek(1)) {
                _ if self.at >= self.text.len() => {
                    let closer = if braces { "}" } else { "*)" };
                    let error = Diagnostic::error("this comment is never closed");
                    let error = error.primary(opener, format!("it needs a `{closer}`"));
                    let help = "comments nest, so each one inside it needs a closer of its own";
                    return Err(
                        if self.text[inside..].contains(closer) { error.help(help) } else { error }.into()
                    );
                }
                (b'}', _) if braces || self.is_iso() => (-1, 1),
                (b'*', b')') if !braces || self.is_iso() => (-1, 2),
                (b'{', _) if braces && nests => (1, 1),
                (b'(', b'*') if !braces && nests && self.peek(2) != b')' => (1, 2),
                _ => (0, 1),
            };
            depth += change;
            self.at += length;
        }
        let text = self.text;
        match text[inside..inside_end].strip_prefix('$') {
            Some(directive) if !self.is_iso() => self.directive(directive, self.span_from(start)),
            _ => {
                self.out.comments.push(self.span_from(start));
                Ok(())
            }
        }
    }

    fn token(&mut self) -> Scanned<Token> {
        let extended = !self.is_iso();
        let (token, length) = match (self.peek(0), self.peek(1)) {
            (b'a'..=b'z' | b'A'..=b'Z' | b'_', _) => return self.word(true),
            (b'0'..=b'9', _) => return self.number(),
            (b'\'', _) => return self.string(),
            (b'#', _) if extended => return self.string(),
            (b'&', b'a'..=b'z' | b'A'..=b'Z' | b'_') if extended => {
                self.at += 1;
                return self.word(false);
            }
            (b'$', b'0'..=b'9' | b'a'..=b'f' | b'A'..=b'F') | (b'%', b'0' | b'1') | (b'&', b'0'..=b'7')
                if extended =>
            {
                return self.whole_number().map(Token::Bits);
            }
            (b':', b'=') => (Token::Becomes, 2),
            (b'<', b'>') => (Token::NotEqual, 2),
            (b'<', b'=') => (Token::LessOrEqual, 2),
            (b'>', b'=') => (Token::GreaterOrEqual, 2),
            (b'.', b'.') => (Token::Range, 2),
            (b'(', b'.') => (Token::OpenBracket, 2),
            (b'.', b')') => (Token::CloseBracket, 2),
            (b'+', b'=') if extended => (Token::PlusBecomes, 2),
            (b'-', b'=') if extended => (Token::MinusBecomes, 2),
            (b'*', b'=') if extended => (Token::StarBecomes, 2),
            (b'/', b'=') if extended => (Token::SlashBecomes, 2),
            (b'*', b'*') if extended => (Token::Power, 2),
            (b'<', b'<') if extended => (Token::ShiftLeft, 2),
            (b'>', b'>') if extended => (Token::ShiftRight, 2),
            (b'>', b'<') if extended => (Token::SymmetricDifference, 2),
            (b'@', _) if extended => (Token::At, 1),
            (b'^' | b'@', _) => (Token::Caret, 1),
            (b'+', _) => (Token::Plus, 1),
            (b'-', _) => (Token::Minus, 1),
            (b'*', _) => (Token::Star, 1),
            (b'/', _) => (Token::Slash, 1),
            (b'=', _) => (Token::Equal, 1),
            (b'<', _) => (Token::Less, 1),
            (b'>', _) => (Token::Greater, 1),
            (b'(', _) => (Token::Open, 1),
            (b')', _) => (Token::Close, 1),
            (b'[', _) => (Token::OpenBracket, 1),
            (b']', _) => (Token::CloseBracket, 1),
            (b'.', _) => (Token::Dot, 1),
            (b',', _) => (Token::Comma, 1),
            (b':', _) => (Token::Colon, 1),
            (b';', _) => (Token::Semicolon, 1),
            _ if self.text[self.at..].starts_with('↑') => (Token::Caret, '↑'.len_utf8()),
            _ => return Err(self.stray().into()),
        };
        self.at += length;
        Ok(token)
    }

    fn stray(&self) -> Diagnostic {
        let character = self.text[self.at..].chars().next().expect("the text has not ended");
        let error = stray_character(character, self.file.span(self.at..self.at + character.len_utf8()));
        match character {
            '"' => error.help("strings stand between single quotes: 'like this'"),
            '!' if self.peek(1) == b'=' => error.help("\"not equal\" is written `<>`"),
            '!' => error.help("negation is written `not`"),
            '%' => error.help("the remainder is written `mod`"),
            '&' => error.help("write `and`"),
            '|' => error.help("write `or`"),
            '}' => error.help("no comment is open here"),
            _ if character.is_alphabetic() => error.help("names use only the letters a to z and digits"),
            _ => error,
        }
    }

    fn word(&mut self, may_be_reserved: bool) -> Scanned<Token> {
        let start = self.at;
        self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        self.folded.clear();
        self.folded.push_str(&self.text[start..self.at]);
        self.folded.make_ascii_lowercase();
        if self.is_iso() && self.folded.contains('_') {
            let error = Diagnostic::error("a name cannot hold `_` in standard Pascal");
            return Err(error.primary(self.span_from(start), "use only letters and digits").into());
        }
        let reserved = Token::reserved(&self.folded).filter(|token| match token {
            Token::Try | Token::Except | Token::Finally | Token::Raise => {
                may_be_reserved && self.switches().exceptions
            }
            _ => may_be_reserved,
        });
        Ok(reserved.unwrap_or_else(|| Token::Name(self.out.symbols.intern(&self.folded))))
    }
}
