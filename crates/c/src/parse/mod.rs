//! Recursive descent over one translation unit. It stops at the first syntax error.

mod declarations;
mod declarators;
mod expressions;
mod initialisers;
mod messages;
mod specifiers;
mod statements;
mod tags;

use uplevel_source::{Diagnostic, MAX_NESTING, Sources, Span, too_deeply_nested};

use crate::Fatal;
use crate::check::Checker;
use crate::preprocess::Unit;
use crate::token::{Kind, Token};
use crate::tree::{BoundId, ExprId, Name, Statement, Tree};

struct Parser<'a> {
    unit: &'a Unit,
    position: usize,
    sources: &'a Sources,
    check: Checker<'a>,
    depth: u32,
    /// The greatest depth that a part of the tree has reached, since [`Self::measured`] began.
    deepest: u32,
    /// The bounds that declarators have made and that nothing has worked out yet.
    new_bounds: Vec<BoundId>,
    /// Declarations that go before the current item of the block, for objects that its expressions make.
    hoisted: Vec<Statement>,
    jumps: statements::Jumps,
    /// The pieces that ranges in initialisers have made so far.
    repeated_pieces: u64,
}

pub(crate) fn unit(
    unit: &Unit,
    sources: &Sources,
    tree: &mut Tree,
    diagnostics: &mut Vec<Diagnostic>,
) -> Fatal<()> {
    let mut parser = Parser {
        unit,
        position: 0,
        sources,
        check: Checker::new(unit, tree, diagnostics),
        depth: 0,
        deepest: 0,
        new_bounds: Vec::new(),
        hoisted: Vec::new(),
        jumps: Default::default(),
        repeated_pieces: 0,
    };
    while parser.peek().kind != Kind::End {
        if !parser.eat(";") {
            parser.external_declaration()?;
        }
    }
    parser.check.complete_tentative_definitions();
    Ok(())
}

impl Parser<'_> {
    #[inline]
    fn peek(&self) -> Token {
        self.unit.tokens[self.position]
    }

    fn ahead(&self, count: usize) -> Token {
        self.unit.tokens[(self.position + count).min(self.unit.tokens.len() - 1)]
    }

    fn previous(&self) -> Token {
        self.unit.tokens[self.position.saturating_sub(1)]
    }

    fn advance(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(!matches!(token.kind, Kind::End));
        token
    }

    #[inline]
    fn is_at(&self, fixed: &str) -> bool {
        self.peek().fixed() == fixed
    }

    #[inline]
    fn eat(&mut self, fixed: &str) -> bool {
        let is_there = self.is_at(fixed);
        if is_there {
            self.position += 1;
        }
        is_there
    }

    fn expect(&mut self, fixed: &str) -> Fatal<Span> {
        if self.is_at(fixed) { Ok(self.advance().span) } else { Err(self.missing(fixed).into()) }
    }

    /// Expects the partner of the bracket at `opening`.
    fn close(&mut self, closing: &str, opening: Span) -> Fatal<()> {
        if self.eat(closing) { Ok(()) } else { Err(self.unclosed(closing, opening).into()) }
    }

    fn parenthesised<T>(&mut self, inside: impl FnOnce(&mut Self) -> Fatal<T>) -> Fatal<T> {
        let opening = self.expect("(")?;
        let result = self.nested(inside)?;
        self.close(")", opening)?;
        Ok(result)
    }

    fn optional_name(&mut self) -> Option<Name> {
        let symbol = self.peek().name()?;
        Some(Name { symbol, span: self.advance().span })
    }

    fn name(&mut self) -> Fatal<Name> {
        self.optional_name().ok_or_else(|| self.expected("a name").into())
    }

    /// From `start` to the last token read. A macro or an `#include` can put the two out of order or in
    /// different files, and then `start` stands for the whole.
    fn since(&self, start: Span) -> Span {
        let last = self.previous().span;
        let is_one_file = self.sources.files().len() == 1
            || std::ptr::eq(self.sources.file_of(start), self.sources.file_of(last));
        if is_one_file && last.end >= start.end { start.to(last) } else { start }
    }

    fn nested<T>(&mut self, part: impl FnOnce(&mut Self) -> Fatal<T>) -> Fatal<T> {
        self.depth += 1;
        self.reach(0, self.peek().span)?;
        let result = part(self);
        self.depth -= 1;
        result
    }

    fn reach(&mut self, levels: u32, span: Span) -> Fatal<()> {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.depth + levels > MAX_NESTING { Err(too_deeply_nested(span).into()) } else { Ok(()) }
    }

    /// A chain such as `a + b + c` deepens the tree without any recursion here.
    fn limited(&mut self, expr: ExprId) -> Fatal<ExprId> {
        self.reach(self.check.tree[expr].depth, self.previous().span)?;
        Ok(expr)
    }

    /// Parses an expression that holds statements or initialisers, whose depth the tree cannot see.
    fn measured(&mut self, part: impl FnOnce(&mut Self) -> Fatal<ExprId>) -> Fatal<ExprId> {
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let expr = part(self)?;
        self.check.tree.exprs[expr].depth = self.deepest - self.depth;
        self.deepest = self.deepest.max(outer);
        Ok(expr)
    }
}
