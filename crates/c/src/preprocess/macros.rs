//! Defining and replacing macros (C17 6.10.3).
//!
//! A replacement is pushed back in front of the input, above a mark. The macro cannot be replaced again
//! until that mark is read.

use std::rc::Rc;

use uplevel_source::{MAX_NESTING, Span, quantity, too_deeply_nested};

use super::{MAX_TOKENS, Preprocessor};
use crate::token::{Kind, Symbol, Token};
use crate::{Fatal, error, lex, warning};

/// Each use of a string is a copy of it, so a long one counts as many tokens.
const CHARACTERS_FOR_A_TOKEN: usize = 8;

pub(super) enum Macro {
    Written(Definition),
    Line,
    File,
    Counter,
    Pragma,
}

pub(super) struct Definition {
    span: Span,
    /// `None` for a macro that is used without parentheses.
    parameters: Option<Vec<Symbol>>,
    /// The last parameter takes all the remaining arguments.
    is_variadic: bool,
    body: Vec<Token>,
}

pub(super) enum Pending {
    Token(Token),
    EndOfReplacement(Symbol),
}

impl Definition {
    fn parameter(&self, token: Token) -> Option<usize> {
        let name = token.name()?;
        self.parameters.as_ref()?.iter().position(|&parameter| parameter == name)
    }

    fn is_same_as(&self, other: &Definition) -> bool {
        self.parameters == other.parameters
            && self.body.iter().map(|token| token.kind).eq(other.body.iter().map(|token| token.kind))
    }
}

/// The arguments of one use of a macro, as written and, once that is needed, expanded.
struct Arguments {
    written: Vec<Vec<Token>>,
    expanded: Vec<Option<Vec<Token>>>,
}

impl Preprocessor<'_, '_> {
    pub(super) fn define_computed_macros(&mut self) {
        for (name, computed) in [
            ("__LINE__", Macro::Line),
            ("__FILE__", Macro::File),
            ("__COUNTER__", Macro::Counter),
            ("_Pragma", Macro::Pragma),
        ] {
            self.macros[self.names.intern(name)] = Some(Rc::new(computed));
        }
    }

    /// `line` starts with the macro's name.
    pub(super) fn define(&mut self, name: Symbol, line: &[Token]) -> Fatal<()> {
        let span = line[0].span;
        let mut definition = Definition { span, parameters: None, is_variadic: false, body: Vec::new() };
        let mut body = &line[1..];
        if body.first().is_some_and(|token| token.fixed() == "(" && !token.after_space) {
            let malformed = || error(span, "a macro's parameters are names between commas, closed by `)`");
            let closing = body.iter().position(|token| token.fixed() == ")").ok_or_else(malformed)?;
            let mut parameters = Vec::new();
            for written in body[1..closing].split(|token| token.fixed() == ",").filter(|_| closing > 1) {
                let parameter = match written {
                    _ if definition.is_variadic => None,
                    [dots] if dots.fixed() == "..." => Some(self.names.intern("__VA_ARGS__")),
                    [name, dots] if dots.fixed() == "..." => name.name(),
                    [name] => name.name(),
                    _ => None,
                };
                parameters.push(parameter.ok_or_else(malformed)?);
                definition.is_variadic = written.last().is_some_and(|last| last.fixed() == "...");
            }
            definition.parameters = Some(parameters);
            body = &body[closing + 1..];
        }
        if let Some(edge) = body.first().into_iter().chain(body.last()).find(|token| token.fixed() == "##") {
            return Err(error(edge.span, "`##` needs a token on each side").into());
        }
        let is_number = |token: &Token| matches!(token.kind, Kind::Number(_));
        let surplus = match body {
            [sign, number, ..] if sign.fixed() == "=" && is_number(number) => Some(sign),
            [number, end] if is_number(number) && end.fixed() == ";" => Some(end),
            _ => None,
        };
        self.diagnostics.extend(surplus.map(|token| {
            warning(token.span, format!("this `{}` becomes part of each use of the macro", token.fixed()))
                .help("a constant is defined as `#define NAME 10`")
        }));
        definition.body = body.to_vec();
        if let Some(Macro::Written(earlier)) = self.macros[name].as_deref()
            && !earlier.is_same_as(&definition)
            && self.readings.last().is_some_and(|reading| reading.stand_in.is_none())
        {
            let message = format!("the macro `{}` is defined again, differently", &self.names[name]);
            self.diagnostics.push(warning(span, message).secondary(earlier.span, "first defined here"));
        }
        self.macros[name] = Some(Rc::new(Macro::Written(definition)));
        Ok(())
    }

    pub(super) fn next_unexpanded(&mut self) -> Fatal<Token> {
        let mut token = loop {
            match self.pending.pop() {
                Some(Pending::Token(token)) => break token,
                Some(Pending::EndOfReplacement(name)) => self.is_being_replaced[name] = false,
                None => break self.next_from_files()?,
            }
        };
        token.is_spent |=
            token.name().is_some_and(|name| *self.is_being_replaced.get(name).unwrap_or(&false));
        Ok(token)
    }

    pub(super) fn next_expanded(&mut self) -> Fatal<Token> {
        loop {
            let token = self.next_unexpanded()?;
            let Some(name) = token.name().filter(|_| !token.is_spent) else { return Ok(token) };
            let Some(Some(found)) = self.macros.get(name).cloned() else { return Ok(token) };
            let computed = match &*found {
                Macro::Written(definition) if self.replace(name, token, definition)? => continue,
                Macro::Written(_) => return Ok(token),
                Macro::Pragma => {
                    self.pragma_operator(token.span)?;
                    continue;
                }
                Macro::Line => {
                    let line = i64::from(self.files.sources.locate(token.span).line);
                    (line + self.reading().renumbering.0).max(0).to_string()
                }
                Macro::File => match self.reading().renumbering.1 {
                    Some(name) => self.names[name].to_owned(),
                    None => format!("\"{}\"", escaped(self.files.sources.locate(token.span).file)),
                },
                Macro::Counter => {
                    self.counter += 1;
                    (self.counter - 1).to_string()
                }
            };
            return Ok(Token { kind: lex::token(&computed, self.names).0, ..token });
        }
    }

    /// Makes `tokens` the next input, followed by an `End` that the caller must read.
    pub(super) fn push_input(&mut self, tokens: &[Token]) {
        let end = Token::new(Kind::End, tokens.last().map_or(Span::default(), |last| last.span));
        self.pending.push(Pending::Token(end));
        self.pending.extend(tokens.iter().rev().copied().map(Pending::Token));
    }

    /// Expands `tokens` as if nothing followed them.
    pub(super) fn expand_all(&mut self, tokens: &[Token]) -> Fatal<Vec<Token>> {
        self.argument_depth += 1;
        if self.argument_depth > MAX_NESTING {
            return Err(too_deeply_nested(tokens.first().map_or(Span::default(), |first| first.span)).into());
        }
        self.push_input(tokens);
        let mut expanded = Vec::with_capacity(tokens.len());
        loop {
            match self.next_expanded()? {
                Token { kind: Kind::End, .. } => break,
                token => expanded.push(token),
            }
        }
        self.argument_depth -= 1;
        Ok(expanded)
    }

    /// False if the macro needs arguments and none follow.
    fn replace(&mut self, name: Symbol, used: Token, definition: &Definition) -> Fatal<bool> {
        let (mut span, mut written) = (used.span, Vec::new());
        if let Some(parameters) = &definition.parameters {
            let next = self.next_unexpanded()?;
            if next.fixed() != "(" {
                self.pending.push(Pending::Token(next));
                return Ok(false);
            }
            let closing;
            (written, closing) = self.arguments(name, used.span, definition, parameters.len())?;
            let file = self.files.sources.file_of(span);
            if closing.start >= span.start && std::ptr::eq(file, self.files.sources.file_of(closing)) {
                span = span.to(closing);
            }
        }
        let mut arguments = Arguments { expanded: vec![None; written.len()], written };
        let mut replacement = self.substitute(definition, &definition.body, &mut arguments, span)?;
        if let Some(first) = replacement.first_mut() {
            first.after_space = used.after_space;
        }
        self.is_being_replaced[name] = true;
        self.pending.push(Pending::EndOfReplacement(name));
        self.pending.extend(replacement.into_iter().rev().map(Pending::Token));
        Ok(true)
    }

    fn grow(&mut self, tokens: usize, span: Span) -> Fatal<()> {
        self.growth += tokens;
        if self.growth > MAX_TOKENS {
            return Err(error(span, format!("macros grow to more than {MAX_TOKENS} tokens here")).into());
        }
        Ok(())
    }

    /// The arguments after a `(`, and the span of the `)`.
    fn arguments(
        &mut self,
        name: Symbol,
        span: Span,
        definition: &Definition,
        wanted: usize,
    ) -> Fatal<(Vec<Vec<Token>>, Span)> {
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        let closing = loop {
            let token = self.next_unexpanded()?;
            self.grow(1, span)?;
            match token.fixed() {
                _ if token.kind == Kind::End => {
                    let message = format!("the arguments of `{}` are never closed by `)`", &self.names[name]);
                    return Err(error(span, message).into());
                }
                ")" if depth == 0 => break token.span,
                "," if depth == 0 && !(definition.is_variadic && arguments.len() + 1 == wanted) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            current.push(token);
        };
        if wanted > 0 || !current.is_empty() || !arguments.is_empty() {
            arguments.push(current);
        }
        if definition.is_variadic && arguments.len() + 1 == wanted {
            arguments.push(Vec::new());
        }
        if arguments.len() != wanted {
            let (name, wanted) = (&self.names[name], quantity(wanted as u64, "argument"));
            let message = format!("the macro `{name}` takes {wanted}, but is given {}", arguments.len());
            return Err(error(span, message).secondary(definition.span, "defined here").into());
        }
        Ok((arguments, closing))
    }

    /// Tokens of the body take the span of the macro's use; those of the arguments keep their own.
    fn substitute(
        &mut self,
        definition: &Definition,
        body: &[Token],
        arguments: &mut Arguments,
        span: Span,
    ) -> Fatal<Vec<Token>> {
        let mut result: Vec<Token> = Vec::with_capacity(body.len());
        let (mut at, mut is_pasted, mut left_is_empty) = (0, false, true);
        while let Some(&token) = body.get(at) {
            at += 1;
            if token.fixed() == "##" {
                is_pasted = true;
                continue;
            }
            let start = result.len();
            let next = body.get(at).copied();
            if let Some(index) = definition.parameter(token) {
                let is_rest = definition.is_variadic && index + 1 == arguments.written.len();
                if is_pasted && is_rest && !left_is_empty && result[start - 1].fixed() == "," {
                    // GNU C: `, ## __VA_ARGS__` drops the comma if there are no further arguments.
                    result.pop_if(|_| arguments.written[index].is_empty());
                    result.extend(&arguments.written[index]);
                    (is_pasted, left_is_empty) = (false, arguments.written[index].is_empty());
                    continue;
                } else if is_pasted || next.is_some_and(|next| next.fixed() == "##") {
                    result.extend(&arguments.written[index]);
                } else {
                    if arguments.expanded[index].is_none() {
                        arguments.expanded[index] = Some(self.expand_all(&arguments.written[index])?);
                    }
                    result.extend(arguments.expanded[index].iter().flatten());
                }
            } else if token.fixed() == "#" && definition.parameters.is_some() {
                let index = next.and_then(|next| definition.parameter(next));
                let index =
                    index.ok_or_else(|| error(token.span, "a parameter of the macro must follow `#`"))?;
                result.push(self.stringified(&arguments.written[index], span)?);
                at += 1;
            } else if definition.is_variadic
                && self.names.spelling(token) == "__VA_OPT__"
                && let Some(length) = parenthesised_length(&body[at..])
            {
                let optional = &body[at + 1..at + length - 1];
                if optional.iter().any(|inner| inner.kind == token.kind) {
                    return Err(error(token.span, "one `__VA_OPT__` cannot hold another").into());
                }
                if arguments.written.last().is_some_and(|rest| !rest.is_empty()) {
                    result.extend(self.substitute(definition, optional, arguments, span)?);
                }
                at += length;
            } else {
                result.push(Token { span, ..token });
            }
            let is_empty = result.len() == start;
            let weights = result[start..].iter().map(|&token| match token.kind {
                Kind::String(text) => 1 + self.names[text].len() / CHARACTERS_FOR_A_TOKEN,
                _ => 1,
            });
            self.grow(weights.sum::<usize>() + 1, span)?;
            if !is_empty {
                result[start].after_space = token.after_space;
                if is_pasted && !left_is_empty {
                    let right = result.remove(start);
                    result[start - 1] = self.pasted(result[start - 1], right, span)?;
                }
            }
            left_is_empty = is_empty && (left_is_empty || !is_pasted);
            is_pasted = false;
        }
        Ok(result)
    }

    fn stringified(&mut self, tokens: &[Token], span: Span) -> Fatal<Token> {
        let mut text = String::from('"');
        for (position, &token) in tokens.iter().enumerate() {
            if token.after_space && position > 0 {
                text.push(' ');
            }
            match token.kind {
                Kind::String(literal) | Kind::Character(literal) => text += &escaped(&self.names[literal]),
                _ => text += self.names.spelling(token),
            }
        }
        text.push('"');
        self.grow(text.len(), span)?;
        Ok(Token::new(Kind::String(self.names.intern(&text)), span))
    }

    fn pasted(&mut self, left: Token, right: Token, span: Span) -> Fatal<Token> {
        let text = [self.names.spelling(left), self.names.spelling(right)].concat();
        self.grow(text.len(), span)?;
        match lex::token(&text, self.names) {
            (kind, length) if length == text.len() => Ok(Token { kind, span, is_spent: false, ..left }),
            _ => Err(error(span, format!("`##` makes `{text}` here, which is not one token")).into()),
        }
    }

    /// `_Pragma ( string-literal )`
    fn pragma_operator(&mut self, span: Span) -> Fatal<()> {
        let mut next = || self.next_unexpanded().map(|token| token.kind);
        let (Kind::Fixed("("), Kind::String(text), Kind::Fixed(")")) = (next()?, next()?, next()?) else {
            return Err(error(span, "a string in parentheses must follow `_Pragma`").into());
        };
        let text = &self.names[text];
        let text = text[1..text.len() - 1].replace("\\\"", "\"").replace("\\\\", "\\");
        let tokens = lex::lex(&text, |_| span, self.names, &mut Vec::new())?;
        self.pragma(&tokens[..tokens.len() - 1]);
        Ok(())
    }
}

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

/// The number of tokens from an opening parenthesis at the start to its partner.
fn parenthesised_length(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    let closing = tokens.iter().position(|token| {
        match token.fixed() {
            "(" => depth += 1,
            ")" => depth -= 1,
            _ => {}
        }
        depth <= 0
    })?;
    (closing > 0).then_some(closing + 1)
}
