//! Lines that start with `#`.

use uplevel_source::{Diagnostic, Span, near_miss, printable};

use super::Preprocessor;
use crate::token::{Kind, Symbol, Token};
use crate::{Fatal, error, warning};

const DIRECTIVES: [&str; 13] = [
    "define", "elif", "else", "endif", "error", "if", "ifdef", "ifndef", "include", "line", "pragma",
    "undef", "warning",
];

/// An `#if` whose `#endif` has not come yet.
pub(super) struct Conditional {
    span: Span,
    was_taken: bool,
    has_else: bool,
}

impl Conditional {
    pub(super) fn never_closed(&self) -> Diagnostic {
        error(self.span, "this conditional has no `#endif`")
    }
}

impl Preprocessor<'_, '_> {
    fn rest_of_line(&mut self) -> Vec<Token> {
        let reading = self.reading();
        let length = reading.tokens[reading.position..].iter().take_while(|token| !token.starts_line).count();
        let take = |_| {
            let token = reading.peek();
            reading.position += 1;
            token
        };
        (0..length).map(take).collect()
    }

    pub(super) fn directive(&mut self, hash: Span) -> Fatal<()> {
        let line = self.rest_of_line();
        let Some((&first, operands)) = line.split_first() else { return Ok(()) };
        let span = hash.to(first.span);
        let written = self.names.spelling(first);
        let Some(&directive) = DIRECTIVES.iter().find(|&&known| known == written) else {
            return match (first.kind, written) {
                (Kind::Number(_), _) => self.renumber(&line, span),
                (_, "ident") => Ok(()),
                _ => Err(error(span, format!("`#{}` is not a directive", printable(written)))
                    .suggest(near_miss(written, DIRECTIVES))
                    .into()),
            };
        };
        match directive {
            "define" => self.define(self.macro_name(operands, span)?, operands)?,
            "undef" => {
                let name = self.macro_name(operands, span)?;
                self.macros[name] = None;
            }
            "include" => {
                let span = operands.first().zip(operands.last()).map_or(span, |(a, b)| a.span.to(b.span));
                let (name, is_quoted) = self.header_name(operands, span)?;
                self.include(&name, is_quoted, span)?;
            }
            "line" => {
                let operands = self.expand_all(operands)?;
                self.renumber(&operands, span)?;
            }
            "error" => return Err(error(span, printable(&format!("#{}", self.text_of(&line)))).into()),
            "warning" => {
                self.diagnostics.push(warning(span, printable(&format!("#{}", self.text_of(&line)))))
            }
            "pragma" => self.pragma(operands),
            _ => self.conditional(directive, operands, span)?,
        }
        Ok(())
    }

    fn macro_name(&self, operands: &[Token], span: Span) -> Fatal<Symbol> {
        let name = operands.first().and_then(|token| token.name());
        Ok(name.ok_or_else(|| error(span, "the name of a macro must follow this"))?)
    }

    /// Tokens as text, with one space wherever there was any.
    pub(super) fn text_of(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for &token in tokens {
            if token.after_space && !text.is_empty() {
                text.push(' ');
            }
            text += self.names.spelling(token);
        }
        text
    }

    /// The name, and whether it is in quotes.
    pub(super) fn header_name(&mut self, operands: &[Token], span: Span) -> Fatal<(String, bool)> {
        let text = match operands.first().map(|token| token.kind) {
            Some(Kind::Name(_)) => {
                let operands = self.expand_all(operands)?;
                self.text_of(&operands)
            }
            Some(Kind::Stray(text)) => return Err(super::stray(&self.names[text], operands[0].span).into()),
            _ => self.text_of(operands),
        };
        let between = |opening, closing| Some(text.strip_prefix(opening)?.split_once(closing)?.0.trim());
        match (between('"', '"'), between('<', '>')) {
            (Some(name), _) => Ok((name.to_owned(), true)),
            (_, Some(name)) => Ok((name.to_owned(), false)),
            _ => Err(error(span, "a header's name is written as `<name.h>` or `\"name.h\"`").into()),
        }
    }

    fn conditional(&mut self, directive: &str, operands: &[Token], span: Span) -> Fatal<()> {
        let mut open = match directive {
            "if" | "ifdef" | "ifndef" => Conditional { span, was_taken: false, has_else: false },
            _ => (self.reading().conditionals.pop())
                .ok_or_else(|| error(span, format!("this `#{directive}` has no `#if`")))?,
        };
        let holds = match directive {
            "endif" => return Ok(()),
            _ if open.has_else => {
                return Err(error(span, format!("`#{directive}` cannot follow `#else`")).into());
            }
            _ if open.was_taken => false,
            "else" => true,
            "ifdef" => self.macros[self.macro_name(operands, span)?].is_some(),
            "ifndef" => self.macros[self.macro_name(operands, span)?].is_none(),
            _ => self.condition(operands, span)?,
        };
        open.was_taken |= holds;
        open.has_else = directive == "else";
        self.reading().conditionals.push(open);
        if !holds {
            self.skip_group();
        }
        Ok(())
    }

    /// Moves to the `#elif`, `#else` or `#endif` that ends the current group.
    fn skip_group(&mut self) {
        let tokens = self.reading().tokens.clone();
        let mut depth = 0;
        let mut at = self.reading().position;
        while tokens[at].kind != Kind::End {
            if tokens[at].starts_line && tokens[at].fixed() == "#" && !tokens[at + 1].starts_line {
                match self.names.spelling(tokens[at + 1]) {
                    "if" | "ifdef" | "ifndef" => depth += 1,
                    "elif" | "else" | "endif" if depth == 0 => break,
                    "endif" => depth -= 1,
                    _ => {}
                }
            }
            at += 1;
        }
        self.reading().position = at;
    }

    fn renumber(&mut self, operands: &[Token], span: Span) -> Fatal<()> {
        let number = operands.first().and_then(|&token| self.names.spelling(token).parse::<u32>().ok());
        let number = number.ok_or_else(|| error(span, "a line number must follow this"))?;
        let next_line = i64::from(self.files.sources.locate(span).line) + 1;
        let renumbering = &mut self.reading().renumbering;
        renumbering.0 = i64::from(number) - next_line;
        if let Some(Kind::String(name)) = operands.get(1).map(|token| token.kind) {
            renumbering.1 = Some(name);
        }
        Ok(())
    }

    /// Pragmas that are not known are ignored, as the standard asks.
    pub(super) fn pragma(&mut self, operands: &[Token]) {
        let words = operands.iter().filter(|token| token.fixed().is_empty());
        let words: Vec<String> =
            words.map(|&word| self.names.spelling(word).trim_matches('"').to_owned()).collect();
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["once"] => {
                let path = self.reading().path.clone();
                self.read_once.push(path);
            }
            ["push_macro", name] => {
                let name = self.names.intern(name);
                self.saved_macros.push((name, self.macros[name].clone()));
            }
            ["pop_macro", name] => {
                let name = self.names.intern(name);
                if let Some(at) = self.saved_macros.iter().rposition(|(saved, _)| *saved == name) {
                    self.macros[name] = self.saved_macros.remove(at).1;
                }
            }
            ["pack", ref arguments @ ..] => {
                let current = self.unit.packings.last().and_then(|&(_, packing)| packing);
                let given = arguments.last().and_then(|word| word.parse::<u64>().ok());
                let given = given.filter(|bytes| bytes.is_power_of_two());
                let packing = match arguments.first() {
                    Some(&"push") => {
                        self.saved_packings.push(current);
                        given.or(current)
                    }
                    Some(&"pop") => self.saved_packings.pop().flatten(),
                    _ => given,
                };
                self.unit.packings.push((self.unit.tokens.len(), packing));
            }
            _ => {}
        }
    }
}
