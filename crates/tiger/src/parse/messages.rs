//! The wording of syntax errors, and the guesses at what was meant.

use uplevel_source::{Diagnostic, Span};

use super::{Closer, Parser};
use crate::lex::Token;
use crate::syntax::{Declaration, Expr, ExprKind, Name};

const GROUP_WITH_PARENTHESES: &str = "to run several expressions in turn, put them in parentheses: `(a; b)`";

impl Parser<'_> {
    fn text(&self, offset: isize) -> &str {
        self.file.slice(self.peek(offset).span)
    }

    fn same_line(&self, first: isize, second: isize) -> bool {
        self.file.line_of(self.peek(first).span) == self.file.line_of(self.peek(second).span)
    }

    /// The error that explains the current token whatever the parser was looking for, if there is one.
    fn evident_mistake(&self) -> Option<Diagnostic> {
        match self.token() {
            Token::Stop => self.lexed.error.clone(),
            Token::Else => Some(self.stray_else()),
            Token::Semicolon if self.peek(1).token == Token::Else => Some(semicolon_before_else(self.span())),
            _ => self.foreign_word(-1).or_else(|| self.foreign_word(0)),
        }
    }

    /// Keywords of other dialects are legal names here, so one is blamed only where it is used as a keyword.
    fn foreign_word(&self, offset: isize) -> Option<Diagnostic> {
        let has_operand = matches!(
            self.peek(offset + 1).token,
            Token::Name | Token::Integer | Token::String | Token::Nil | Token::OpenBrace
        );
        if !has_operand || !self.same_line(offset, offset + 1) {
            return None;
        }
        let word = self.text(offset);
        let epita = || format!("`{word}` belongs to EPITA's dialect of Tiger, which is not supported");
        let absent = || format!("Tiger has no `{word}`");
        let (message, help) = match word {
            "class" | "method" | "extends" => (epita(), "there are no objects; use records and functions"),
            "new" => (epita(), "a record is made by `t{field = value}`, an array by `t[size] of value`"),
            "import" => (epita(), "a program is one file; copy the declarations into it"),
            "primitive" => (epita(), "the library's functions need no declaration"),
            "return" => (absent(), "a function's result is the value of its body"),
            "and" => (absent(), "write `&`"),
            "or" => (absent(), "write `|`"),
            "mod" => (absent(), "for the remainder of `a` divided by `b`, write `a - a / b * b`"),
            "elif" | "elsif" | "elseif" => (absent(), "write `else if`"),
            "downto" => (absent(), "a `for` loop only counts up; to count down, use `while`"),
            _ => return None,
        };
        Some(Diagnostic::error(message).primary(self.peek(offset).span, "").help(help))
    }

    fn stray_else(&self) -> Diagnostic {
        match self.peek(-1).token {
            Token::Semicolon => semicolon_before_else(self.peek(-1).span),
            Token::Then => self.expected("an expression").help("for a branch that does nothing, write `()`"),
            _ => Diagnostic::error("this `else` has no `if`")
                .primary(self.span(), "")
                .help("an `if` has at most one `else`, straight after the one expression that follows `then`")
                .help(GROUP_WITH_PARENTHESES),
        }
    }

    fn expected(&self, expected: &str) -> Diagnostic {
        let found = match self.token() {
            Token::Stop => "the end of the file".to_owned(),
            Token::String => "a string".to_owned(),
            _ => format!("`{}`", self.text(0)),
        };
        let error =
            Diagnostic::error(format!("expected {expected}, but found {found}")).primary(self.span(), "");
        if self.same_line(-1, 0) { error } else { error.secondary(self.peek(-1).span, "expected after this") }
    }

    pub(super) fn missing(&self, wanted: Token, expected: &str) -> Diagnostic {
        let help = match (wanted, self.token()) {
            (Token::Becomes, Token::Equal) => "write `:=` here; `=` compares".into(),
            (Token::Equal, Token::Becomes) => "write `=` here; `:=` is only for variables".into(),
            (Token::Name, Token::Var) if self.peek(-1).token == Token::OpenParenthesis => {
                "Tiger has no `var` parameters: arguments are passed by value".into()
            }
            (Token::Name, Token::Var | Token::OpenParenthesis) if self.peek(-1).token == Token::For => {
                "the loop declares its own variable: `for i := 1 to 10 do ...`".into()
            }
            (Token::Name, found) if found.is_keyword() && self.same_line(-1, 0) => {
                format!("`{}` is a keyword, so it cannot be a name", self.text(0))
            }
            (Token::Of, Token::OpenBracket) => "an array gets its size when it is made: `t[10] of 0`".into(),
            (Token::OpenParenthesis, _) => "a function with no parameters still needs `()`".into(),
            (Token::Colon, _) => "each name is followed by its own type: `a: int, b: int`".into(),
            _ => return self.evident_mistake().unwrap_or_else(|| self.expected(expected)),
        };
        self.evident_mistake().unwrap_or_else(|| self.expected(expected).help(help))
    }

    pub(super) fn missing_type_name(&self) -> Diagnostic {
        let example = match self.token() {
            Token::Array => "array of int",
            Token::OpenBrace => "{x: int}",
            _ => return self.missing(Token::Name, "a type name"),
        };
        self.expected("a type name").help(format!("give the type a name first, as in `type t = {example}`"))
    }

    pub(super) fn missing_expression(&self) -> Diagnostic {
        self.evident_mistake().unwrap_or_else(|| {
            let error = self.expected("an expression");
            match self.token() {
                Token::Stop if self.position == 0 => Diagnostic::error("the program is empty")
                    .primary(self.span(), "")
                    .help("a program is one expression, such as `print(\"hello\\n\")`"),
                Token::OpenBrace => error
                    .help("a new record starts with its type's name: `t{field = value}`")
                    .help(GROUP_WITH_PARENTHESES),
                Token::Array | Token::OpenBracket => {
                    error.help("a new array starts with its type's name: `t[size] of value`")
                }
                Token::Star if self.text(1) == "/" => error.help("this `*/` closes no comment"),
                Token::Slash if self.text(-1) == "*" => error.help("this `*/` closes no comment"),
                token if token.starts_declaration() => {
                    error.help("declarations stand between `let` and `in`")
                }
                _ => error,
            }
        })
    }

    pub(super) fn text_after_program(&self) -> Diagnostic {
        self.evident_mistake().unwrap_or_else(|| {
            let error = Diagnostic::error("the program goes on after its one expression has ended")
                .primary(self.span(), "this is left over");
            match self.token() {
                Token::Semicolon if self.peek(1).token == Token::Stop => error.help("remove the `;`"),
                Token::End => error.help("this `end` has no `let`; `if` and loops take no `end`"),
                Token::CloseParenthesis => error.help("this `)` has no `(`"),
                token if token == Token::Semicolon || token.starts_expression() => {
                    error.help(GROUP_WITH_PARENTHESES)
                }
                _ => error,
            }
        })
    }

    /// The error for what follows the declarations of the `let` at `opener`, of which `last` is the last.
    pub(super) fn missing_in(&self, opener: Span, last: Option<&Declaration>) -> Diagnostic {
        if let Some(mistake) = self.evident_mistake() {
            return mistake;
        }
        let next = self.peek(1).token;
        if self.at(Token::Semicolon) && (next == Token::In || next.starts_declaration()) {
            return Diagnostic::error("there can be no `;` after a declaration")
                .primary(self.span(), "remove this");
        }
        let error = self.expected("`in` or another declaration");
        let goes_on = self.at(Token::Semicolon) || self.token().starts_expression();
        match last {
            _ if self.at(Token::Name)
                && matches!(next, Token::Becomes | Token::Colon)
                && !in_function(last) =>
            {
                error.help("the declaration of a variable starts with `var`")
            }
            Some(Declaration::Variable(variable))
                if matches!(variable.value.kind, ExprKind::Variable(_)) && self.same_line(-1, 0) =>
            {
                error.help(
                    "a name alone is a variable; calls are written `f(x)`, new records `t{field = value}`",
                )
            }
            Some(Declaration::Functions(_)) if goes_on => {
                error.help("a function's body is one expression").help(GROUP_WITH_PARENTHESES)
            }
            _ => error.secondary(opener, "this `let` needs an `in`"),
        }
    }

    /// The error for an item of a list that is followed by neither `separator` nor `closer`.
    pub(super) fn broken_list(&self, separator: Token, closer: Closer, opener: Span) -> Diagnostic {
        let (separator, wrong_separator) =
            if separator == Token::Comma { ("`,`", Token::Semicolon) } else { ("`;`", Token::Comma) };
        if !self.token().starts_expression() && !self.at(wrong_separator) {
            return self.unclosed(closer, opener);
        }
        self.evident_mistake().unwrap_or_else(|| {
            let error = self.expected(&format!("{separator} or {}", closer.1));
            if self.peek(-1).token == Token::Name && self.same_line(-1, 0) && self.at(Token::String) {
                error.help("the arguments of a call stand in parentheses")
            } else {
                error
            }
        })
    }

    pub(super) fn unclosed(&self, closer: Closer, opener: Span) -> Diagnostic {
        self.evident_mistake().unwrap_or_else(|| {
            let opening = self.file.slice(opener);
            let error = Diagnostic { secondary: Vec::new(), ..self.expected(closer.1) }
                .secondary(opener, format!("this `{opening}` is not closed"));
            match (closer.0, self.token()) {
                (Token::CloseBracket, Token::Comma) => {
                    error.help("each index has its own brackets: `a[i][j]`")
                }
                (Token::End, token) if token.starts_declaration() => {
                    error.help("if this declaration belongs to that `let`, move it before the `in`")
                }
                _ => error,
            }
        })
    }

    pub(super) fn trailing_separator(&self, closer: Closer) -> Diagnostic {
        let separator = self.text(-1);
        Diagnostic::error(format!("there can be no `{separator}` just before {}", closer.1))
            .primary(self.peek(-1).span, "remove this")
            .help(format!("`{separator}` stands between two items, not after the last one"))
    }

    /// The error for a `.` or `[` after an operand that is not a place.
    pub(super) fn selector_after_value(&self, value: &Expr) -> Diagnostic {
        let selector = self.text(0);
        if matches!(value.kind, ExprKind::Integer(_))
            && selector == "."
            && self.peek(1).token == Token::Integer
        {
            return Diagnostic::error("Tiger has only whole numbers")
                .primary(value.span.to(self.peek(1).span), "");
        }
        let error =
            Diagnostic::error(format!("`{selector}` can only follow a variable, a field or an element"))
                .primary(self.span(), "");
        match value.kind {
            ExprKind::Call { .. } | ExprKind::Sequence(_) | ExprKind::NewRecord { .. } => error
                .secondary(value.span, "this is only a value")
                .help("store the value in a variable first, with `let var v := ... in ... end`"),
            _ => error,
        }
    }
}

fn in_function(declaration: Option<&Declaration>) -> bool {
    matches!(declaration, Some(Declaration::Functions(_)))
}

fn semicolon_before_else(semicolon: Span) -> Diagnostic {
    Diagnostic::error("there can be no `;` just before `else`")
        .primary(semicolon, "this ends the `if`; remove it")
}

pub(super) fn misspelt_keyword(written: &str, keyword: &str, span: Span) -> Diagnostic {
    let label = if written.eq_ignore_ascii_case(keyword) { "keywords are written in lower case" } else { "" };
    Diagnostic::error(format!("`{written}` is not a keyword")).primary(span, label).suggest(Some(keyword))
}

pub(super) fn not_assignable(target: &Expr) -> Diagnostic {
    let error = Diagnostic::error("only a variable, a field or an element can be assigned to")
        .primary(target.span, "this is only a value");
    match target.kind {
        ExprKind::Binary { .. } => error.help("to compare, write `=`"),
        _ => error,
    }
}

pub(super) fn chained_comparison(first: Name, second: Name) -> Diagnostic {
    Diagnostic::error("comparisons cannot be chained")
        .primary(second.span, "the second comparison")
        .secondary(first.span, "the first")
        .help(format!("join two comparisons with `&`: `a {first} b & b {second} c`"))
}

pub(super) fn integer_too_large(digits: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::error("this number is too large for an `int`")
        .primary(span, format!("the largest is {}", i32::MAX));
    match digits {
        "2147483648" => error.help("the least `int` is written `-2147483647 - 1`"),
        _ => error,
    }
}
