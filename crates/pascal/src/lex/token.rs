//! Tokens, and the table of names.

use rustc_hash::FxHashMap;
use uplevel_source::Span;

/// A name, whatever its letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(u32);

impl Symbol {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Default)]
pub(crate) struct Symbols {
    by_text: FxHashMap<Box<str>, Symbol>,
    texts: Vec<Box<str>>,
}

impl Symbols {
    /// `text` is in lower case, here and in [`Self::find`].
    pub(crate) fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| {
            let symbol = Symbol(self.texts.len() as u32);
            self.texts.push(text.into());
            self.by_text.insert(text.into(), symbol);
            symbol
        })
    }

    pub(crate) fn find(&self, text: &str) -> Option<Symbol> {
        self.by_text.get(text).copied()
    }

    pub(crate) fn text(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.index()]
    }

    pub(crate) fn count(&self) -> usize {
        self.texts.len()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Lexeme {
    pub(crate) token: Token,
    pub(crate) span: Span,
}

macro_rules! tokens {
    (words { $($word:ident $word_text:literal)* } marks { $($mark:ident $mark_text:literal)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum Token {
            Name(Symbol),
            Integer(u64),
            /// `$FF` and its kin, which give all 64 bits of a signed number.
            Bits(u64),
            Real(f64),
            /// An index into the lexed strings.
            Text(u32),
            /// The end of the text, or the place of the lexical error.
            Stop,
            $($word,)*
            $($mark,)*
        }

        impl Token {
            pub(crate) const WORDS: &[&str] = &[$($word_text),*];

            pub(crate) fn reserved(word: &str) -> Option<Token> {
                match word {
                    $($word_text => Some(Token::$word),)*
                    _ => None,
                }
            }

            pub(crate) fn is_reserved(self) -> bool {
                matches!(self, $(Token::$word)|*)
            }

            /// Empty for a token that has many spellings.
            pub(crate) fn spelling(self) -> &'static str {
                match self {
                    $(Token::$word => $word_text,)*
                    $(Token::$mark => $mark_text,)*
                    _ => "",
                }
            }
        }
    };
}

tokens! {
    words {
        And "and" Array "array" Begin "begin" Case "case" Const "const" Div "div" Do "do" Downto "downto"
        Else "else" End "end" File "file" For "for" Function "function" Goto "goto" If "if" In "in"
        Label "label" Mod "mod" Nil "nil" Not "not" Of "of" Or "or" Packed "packed" Procedure "procedure"
        Program "program" Record "record" Repeat "repeat" Set "set" Then "then" To "to" Type "type"
        Until "until" Var "var" While "while" With "with"
        Try "try" Except "except" Finally "finally" Raise "raise"
    }
    marks {
        Plus "+" Minus "-" Star "*" Slash "/" Power "**" Equal "=" NotEqual "<>" Less "<" LessOrEqual "<="
        Greater ">" GreaterOrEqual ">=" ShiftLeft "<<" ShiftRight ">>" SymmetricDifference "><"
        Open "(" Close ")" OpenBracket "[" CloseBracket "]" Dot "." Range ".." Comma "," Colon ":"
        Semicolon ";" Caret "^" At "@" Becomes ":=" PlusBecomes "+=" MinusBecomes "-=" StarBecomes "*="
        SlashBecomes "/="
    }
}
