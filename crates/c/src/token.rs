//! Tokens, and the table that keeps each spelling once.

use std::ops::Index;
use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use uplevel_source::Span;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Symbol(u32);
entity_impl!(Symbol, "symbol");

pub(crate) struct Names {
    symbols: FxHashMap<Rc<str>, Symbol>,
    spellings: PrimaryMap<Symbol, Rc<str>>,
}

impl Default for Names {
    fn default() -> Names {
        const USUAL_COUNT: usize = 400;
        Names {
            symbols: FxHashMap::with_capacity_and_hasher(USUAL_COUNT, Default::default()),
            spellings: PrimaryMap::with_capacity(USUAL_COUNT),
        }
    }
}

impl Names {
    pub(crate) fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| {
            let text: Rc<str> = text.into();
            let symbol = self.spellings.push(text.clone());
            self.symbols.insert(text, symbol);
            symbol
        })
    }

    pub(crate) fn find(&self, text: &str) -> Option<Symbol> {
        self.symbols.get(text).copied()
    }

    pub(crate) fn spelling(&self, token: Token) -> &str {
        match token.kind {
            Kind::Fixed(text) => text,
            Kind::Name(text) | Kind::Number(text) | Kind::Character(text) | Kind::String(text) => &self[text],
            Kind::Stray(text) => &self[text],
            Kind::End => "",
        }
    }
}

impl Index<Symbol> for Names {
    type Output = str;

    fn index(&self, symbol: Symbol) -> &str {
        &self.spellings[symbol]
    }
}

/// Literals keep their whole spelling, prefix and quotes included.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A punctuator or, after preprocessing, a keyword; in its usual spelling.
    Fixed(&'static str),
    Name(Symbol),
    Number(Symbol),
    Character(Symbol),
    String(Symbol),
    /// A character that starts no token, or a quote that is never closed. It is an error only if it
    /// outlasts preprocessing.
    Stray(Symbol),
    End,
}

#[derive(Clone, Copy)]
pub(crate) struct Token {
    pub kind: Kind,
    pub span: Span,
    pub starts_line: bool,
    pub after_space: bool,
    /// A macro's name that was met inside that macro, and so is never replaced.
    pub is_spent: bool,
}

impl Token {
    pub(crate) fn new(kind: Kind, span: Span) -> Token {
        Token { kind, span, starts_line: false, after_space: false, is_spent: false }
    }

    /// The punctuator or keyword; empty for any other token.
    #[inline]
    pub(crate) fn fixed(self) -> &'static str {
        if let Kind::Fixed(text) = self.kind { text } else { "" }
    }

    pub(crate) fn name(self) -> Option<Symbol> {
        if let Kind::Name(name) = self.kind { Some(name) } else { None }
    }
}

macro_rules! keywords {
    ($($keyword:literal $(| $other:literal)*,)*) => {
        pub(crate) const KEYWORDS: &[&str] = &[$($keyword),*];

        /// The usual spelling of a keyword; GNU C has others for some.
        pub(crate) fn keyword(text: &str) -> Option<&'static str> {
            match text {
                $($keyword $(| $other)* => Some($keyword),)*
                _ => None,
            }
        }
    };
}

keywords! {
    "auto", "break", "case", "char", "continue", "default", "do", "double", "else", "enum", "extern",
    "float", "for", "goto", "if", "int", "long", "register", "return", "short", "sizeof", "static",
    "struct", "switch", "typedef", "union", "unsigned", "void", "while",
    "_Alignas", "_Atomic", "_Bool", "_Generic", "_Imaginary", "_Noreturn", "_Static_assert", "__extension__",
    "_Alignof" | "__alignof__" | "__alignof",
    "_Complex" | "__complex__",
    "_Thread_local" | "__thread",
    "__attribute__" | "__attribute",
    "__int128" | "__int128_t" | "__uint128_t",
    "asm" | "__asm__" | "__asm",
    "const" | "__const" | "__const__",
    "inline" | "__inline" | "__inline__",
    "restrict" | "__restrict" | "__restrict__",
    "signed" | "__signed" | "__signed__",
    "typeof" | "__typeof" | "__typeof__",
    "volatile" | "__volatile" | "__volatile__",
}
