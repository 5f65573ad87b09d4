//! Statements (C17 6.8).

use std::collections::BTreeMap;
use std::mem::take;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;
use uplevel_source::{Span, near_miss};

use super::Parser;
use crate::check::Purpose;
use crate::token::{Kind, Symbol};
use crate::tree::{ExprId, ExprKind, LabelId, Loop, Name, ObjectId, Statement, StatementKind, Switch};
use crate::types::Type;
use crate::{Fatal, error};

/// Where the statements of the current function can jump to.
#[derive(Default)]
pub(super) struct Jumps {
    /// The hidden parameter of a variadic function.
    pub further_arguments: Option<ObjectId>,
    /// Some statement returns a value.
    pub has_return: bool,
    labels: FxHashMap<Symbol, UserLabel>,
    gotos: Vec<(Name, VariableScope)>,
    /// For each open loop or switch, the label that was made for leaving it, if any.
    breaks: Vec<Option<LabelId>>,
    continues: Vec<Option<LabelId>>,
    switches: Vec<OpenSwitch>,
    /// Each name whose type has a variable length, and the one that was in scope before it.
    variable_scopes: Vec<(Name, VariableScope)>,
    variable_scope: VariableScope,
}

/// The latest of [`Jumps::variable_scopes`] that is in scope. No jump may enter one.
type VariableScope = Option<usize>;

struct UserLabel {
    id: LabelId,
    place: Option<(Span, VariableScope)>,
}

struct OpenSwitch {
    ty: Type,
    /// By their first value.
    cases: BTreeMap<i64, (i64, LabelId, Span)>,
    default: Option<(LabelId, Span)>,
    variable_scope: VariableScope,
}

impl Jumps {
    pub(super) fn enter_variable_scope(&mut self, name: Name) {
        self.variable_scopes.push((name, self.variable_scope));
        self.variable_scope = Some(self.variable_scopes.len() - 1);
    }

    /// The declaration that a jump between these two places would skip.
    fn skipped(&self, from: VariableScope, to: VariableScope) -> Option<Name> {
        let mut open = std::iter::successors(from, |&scope| self.variable_scopes[scope].1);
        to.filter(|&to| !open.any(|scope| scope == to)).map(|to| self.variable_scopes[to].0)
    }
}

impl Parser<'_> {
    /// The rest of a block after its `{`, in the current scope.
    pub(super) fn block_items(&mut self, opening: Span, items: &mut Vec<Statement>) -> Fatal<()> {
        let outer_hoisted = take(&mut self.hoisted);
        while !self.eat("}") {
            if self.peek().kind == Kind::End {
                return Err(self.unclosed_block(opening).into());
            }
            self.labels(items)?;
            let start = items.len();
            while self.eat("__extension__") {}
            if self.is_at_declaration() {
                self.declaration(items)?;
            } else if !self.is_at("}") {
                self.unlabelled_statement(items)?;
            }
            items.splice(start..start, self.hoisted.drain(..));
        }
        self.hoisted = outer_hoisted;
        Ok(())
    }

    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> Fatal<T>) -> Fatal<T> {
        let variable_scope = self.jumps.variable_scope;
        self.check.scopes.open();
        let result = self.nested(inside)?;
        self.check.scopes.close();
        self.jumps.variable_scope = variable_scope;
        Ok(result)
    }

    /// block: `{` { declaration | statement } `}`
    fn block(&mut self) -> Fatal<Vec<Statement>> {
        let (opening, mut items) = (self.expect("{")?, Vec::new());
        self.scoped(|this| this.block_items(opening, &mut items))?;
        Ok(items)
    }

    /// GNU C: a block as an expression has the value of its last statement.
    pub(super) fn statement_expression(&mut self) -> Fatal<ExprId> {
        let start = self.peek().span;
        if self.check.function.is_none() {
            return Err(error(start, "a block in an expression must be inside a function").into());
        }
        let mut items = self.block()?;
        let value = match items.pop_if(|last| matches!(last.kind, StatementKind::Expression(_))) {
            Some(Statement { kind: StatementKind::Expression(value), .. }) => Some(value),
            _ => None,
        };
        let (ty, span) = (value.map_or(Type::VOID, |value| self.check.ty(value)), self.since(start));
        Ok(self.check.tree.add(ExprKind::Statements(items, value), ty, span))
    }

    /// The statement that another governs, with its labels.
    fn substatement(&mut self) -> Fatal<Vec<Statement>> {
        let mut items = Vec::new();
        self.nested(|this| {
            this.labels(&mut items)?;
            if this.is_at_declaration() && !this.is_at("__attribute__") {
                return Err(error(this.peek().span, "a declaration here must be inside `{` and `}`").into());
            }
            this.unlabelled_statement(&mut items)
        })?;
        Ok(items)
    }

    fn new_label(&mut self, name: &str) -> LabelId {
        let name = self.check.tree.names.intern(name);
        self.check.tree.labels.push(name)
    }

    fn user_label(&mut self, name: Symbol) -> &mut UserLabel {
        let labels = &mut self.check.tree.labels;
        self.jumps.labels.entry(name).or_insert_with(|| UserLabel { id: labels.push(name), place: None })
    }

    /// { name `:` | `case` constant [ `...` constant ] `:` | `default` `:` }
    fn labels(&mut self, items: &mut Vec<Statement>) -> Fatal<()> {
        loop {
            let token = self.peek();
            let label = match token.kind {
                Kind::Name(name) if self.ahead(1).fixed() == ":" => {
                    self.advance();
                    let place = (token.span, self.jumps.variable_scope);
                    if let Some((earlier, _)) = self.user_label(name).place.replace(place) {
                        let message = format!("the label `{}` is used twice", self.check.text(name));
                        self.check.report(error(token.span, message).secondary(earlier, "the first is here"));
                    }
                    self.user_label(name).id
                }
                Kind::Fixed("case" | "default") => self.case()?,
                _ => return Ok(()),
            };
            self.expect(":")?;
            items.push(Statement { kind: StatementKind::Label(label), span: token.span });
        }
    }

    fn case(&mut self) -> Fatal<LabelId> {
        let keyword = self.advance();
        let label = self.new_label(keyword.fixed());
        let Some(&OpenSwitch { ty, variable_scope, .. }) = self.jumps.switches.last() else {
            return Err(
                error(keyword.span, format!("`{}` must be inside a `switch`", keyword.fixed())).into()
            );
        };
        self.check_jump(keyword.span, variable_scope, self.jumps.variable_scope);
        let values = if keyword.fixed() == "case" { Some(self.case_values(ty)?) } else { None };
        let span = self.since(keyword.span);
        let switch = self.jumps.switches.last_mut().expect("it was just there");
        let earlier = match values {
            None => switch.default.replace((label, span)).map(|(_, earlier)| earlier),
            Some(ranges) => ranges.into_iter().find_map(|values| {
                let before = switch.cases.range(..=values.end()).next_back();
                let earlier =
                    before.filter(|(_, (last, ..))| last >= values.start()).map(|(_, &(.., span))| span);
                switch.cases.insert(*values.start(), (*values.end(), label, span));
                earlier
            }),
        };
        if let Some(earlier) = earlier {
            self.check.report(
                error(span, "the `switch` has this case twice").secondary(earlier, "the first is here"),
            );
        }
        Ok(label)
    }

    /// Empty if they are wrong.
    fn case_values(&mut self, ty: Type) -> Fatal<Vec<RangeInclusive<i64>>> {
        let value = |this: &mut Self| -> Fatal<Option<i64>> {
            let expr = this.conditional()?;
            let value = this.check.required_integer(expr, "a `case`");
            Ok(value.zip(this.check.tree.types.integer(ty)).map(|(value, integer)| integer.wrap(value)))
        };
        let first = value(self)?;
        let last = if self.eat("...") { value(self)? } else { first };
        let (first, last) = first.zip(last).unwrap_or((1, 0));
        let is_signed = self.check.tree.types.integer(ty).is_none_or(|integer| integer.is_signed);
        let widened = |value: i64| if is_signed { i128::from(value) } else { i128::from(value as u64) };
        Ok(uplevel_hir::Case::ranges(widened(first), widened(last), is_signed).collect())
    }

    fn check_jump(&mut self, span: Span, from: VariableScope, to: VariableScope) {
        if let Some(skipped) = self.jumps.skipped(from, to) {
            let message =
                format!("this jump skips `{}`, whose size is a variable", self.check.text(skipped.symbol));
            let error = error(span, message).secondary(skipped.span, "declared here");
            self.check.report(error.help("put the declaration and its uses between `{` and `}`"));
        }
    }

    /// At the end of a function, when all its labels are known.
    pub(super) fn check_jumps(&mut self) {
        for (name, from) in take(&mut self.jumps.gotos) {
            if let Some((_, to)) = self.jumps.labels[&name.symbol].place {
                self.check_jump(name.span, from, to);
                continue;
            }
            let text = self.check.text(name.symbol);
            let placed = self.jumps.labels.iter().filter(|(_, label)| label.place.is_some());
            let names = placed.map(|(&label, _)| self.check.text(label));
            let meant = self.check.may_advise().then(|| near_miss(text, names)).flatten();
            self.check
                .report(error(name.span, format!("this function has no label `{text}`")).suggest(meant));
        }
    }

    fn unlabelled_statement(&mut self, items: &mut Vec<Statement>) -> Fatal<()> {
        self.attributes(&mut Default::default())?;
        let start = self.peek().span;
        let mut exit = None;
        let kind = match self.peek().fixed() {
            "{" => StatementKind::Block(self.block()?),
            "if" => self.if_statement()?,
            keyword @ ("while" | "do" | "for") => {
                self.advance();
                let parts;
                (parts, exit) = self.scoped(|this| this.loop_statement(keyword))?;
                StatementKind::Loop(Box::new(parts))
            }
            "switch" => {
                let switch;
                (switch, exit) = self.switch_statement()?;
                StatementKind::Switch(Box::new(switch))
            }
            "else" => {
                let help =
                    "look for a `;` straight after the `if (...)`, or for statements that need `{` and `}`";
                return Err(error(start, "this `else` has no `if`").help(help).into());
            }
            "asm" => return Err(self.unsupported().into()),
            _ => {
                let kind = self.simple_statement()?;
                self.expect(";")?;
                kind
            }
        };
        items.push(Statement { kind, span: self.since(start) });
        items.extend(
            exit.map(|exit| Statement { kind: StatementKind::Label(exit), span: self.previous().span }),
        );
        Ok(())
    }

    /// `goto` name | `break` | `continue` | `return` [ expression ] | [ expression ]
    fn simple_statement(&mut self) -> Fatal<StatementKind> {
        let token = self.peek();
        Ok(match token.fixed() {
            ";" => StatementKind::Empty,
            "goto" => {
                self.advance();
                let name = self.name()?;
                self.jumps.gotos.push((name, self.jumps.variable_scope));
                StatementKind::Goto(self.user_label(name.symbol).id)
            }
            keyword @ ("break" | "continue") => {
                self.advance();
                let (targets, needed) = match keyword {
                    "break" => (&mut self.jumps.breaks, "a loop or a `switch`"),
                    _ => (&mut self.jumps.continues, "a loop"),
                };
                let Some(target) = targets.last_mut() else {
                    self.check.error(token.span, format!("`{keyword}` must be inside {needed}"));
                    return Ok(StatementKind::Empty);
                };
                let tree = &mut *self.check.tree;
                StatementKind::Goto(
                    *target.get_or_insert_with(|| tree.labels.push(tree.names.intern(keyword))),
                )
            }
            "return" => self.return_statement()?,
            _ => StatementKind::Expression(self.value_expression()?),
        })
    }

    fn value_expression(&mut self) -> Fatal<ExprId> {
        let expr = self.expression()?;
        Ok(self.check.value(expr))
    }

    fn return_statement(&mut self) -> Fatal<StatementKind> {
        let keyword = self.advance().span;
        let tree = &self.check.tree;
        let function = &tree.functions[self.check.function.expect("statements are inside functions")];
        let (name, result) =
            (function.name.symbol, tree.types.signature(function.ty).expect("a function").result);
        if self.is_at(";") {
            if result != Type::VOID {
                self.check.warn(keyword, format!("`{}` should return a value", self.check.text(name)));
            }
            return Ok(StatementKind::Return(None));
        }
        let value = self.value_expression()?;
        self.jumps.has_return = true;
        if result != Type::VOID {
            return Ok(StatementKind::Return(Some(self.check.coerce(value, result, Purpose::Result))));
        } else if !matches!(self.check.ty(value), Type::VOID | Type::ERROR) {
            let message = format!("`{}` is `void`, so this value is not returned", self.check.text(name));
            self.check.warn(self.check.span(value), message);
        }
        Ok(StatementKind::Return(Some(self.check.convert(value, Type::VOID))))
    }

    fn condition(&mut self) -> Fatal<ExprId> {
        let expr = self.expression()?;
        Ok(self.check.condition(expr))
    }

    /// `if` `(` expression `)` statement [ `else` statement ]
    fn if_statement(&mut self) -> Fatal<StatementKind> {
        self.advance();
        let condition = self.parenthesised(Self::condition)?;
        let then = self.substatement()?;
        let otherwise = if self.eat("else") { Some(self.substatement()?) } else { None };
        Ok(StatementKind::If(condition, then, otherwise))
    }

    /// `while` `(` expression `)` statement | `do` statement `while` `(` expression `)` `;`
    /// | `for` `(` for-header `)` statement
    ///
    /// Also gives the label that must follow the loop, if a `break` needs one.
    fn loop_statement(&mut self, keyword: &str) -> Fatal<(Loop, Option<LabelId>)> {
        let mut parts = match keyword {
            "for" => self.parenthesised(Self::for_header)?,
            "while" => Loop { condition: Some(self.parenthesised(Self::condition)?), ..Loop::default() },
            _ => Loop { tests_last: true, ..Loop::default() },
        };
        self.jumps.breaks.push(None);
        self.jumps.continues.push(None);
        parts.body = self.substatement()?;
        let (exit, next_turn) = (self.jumps.breaks.pop().flatten(), self.jumps.continues.pop().flatten());
        let span = self.previous().span;
        parts.body.extend(next_turn.map(|label| Statement { kind: StatementKind::Label(label), span }));
        if parts.tests_last {
            self.expect("while")?;
            parts.condition = Some(self.parenthesised(Self::condition)?);
            self.expect(";")?;
        }
        Ok((parts, exit))
    }

    /// for-header: ( declaration | [ expression ] `;` ) [ expression ] `;` [ expression ]
    fn for_header(&mut self) -> Fatal<Loop> {
        let (mut parts, span) = (Loop::default(), self.peek().span);
        if self.is_at_declaration() {
            self.declaration(&mut parts.start)?;
            if !parts.start.iter().any(|item| matches!(item.kind, StatementKind::Declare(..))) {
                self.check.error(self.since(span), "a `for` can only declare ordinary local variables");
            }
        } else if !self.eat(";") {
            parts.start.push(Statement { kind: StatementKind::Expression(self.value_expression()?), span });
            self.expect(";")?;
        }
        parts.condition = if self.is_at(";") { None } else { Some(self.condition()?) };
        self.expect(";")?;
        parts.step = if self.is_at(")") { None } else { Some(self.value_expression()?) };
        Ok(parts)
    }

    /// `switch` `(` expression `)` statement
    fn switch_statement(&mut self) -> Fatal<(Switch, Option<LabelId>)> {
        self.advance();
        let mut value = self.parenthesised(Self::value_expression)?;
        if !self.check.tree.types.is_integer(self.check.ty(value)) && !self.check.is_erroneous(value) {
            value = self
                .check
                .refuse(self.check.unsuitable(value, "`switch` needs a whole number or a character"));
        }
        let value = self.check.promote(value);
        let (ty, variable_scope) = (self.check.ty(value), self.jumps.variable_scope);
        self.jumps.switches.push(OpenSwitch { ty, cases: BTreeMap::new(), default: None, variable_scope });
        self.jumps.breaks.push(None);
        let body = self.substatement()?;
        let mut exit = self.jumps.breaks.pop().flatten();
        let OpenSwitch { cases, default, .. } = self.jumps.switches.pop().expect("it was just opened");
        let otherwise = match default {
            Some((label, _)) => label,
            None => *exit.get_or_insert_with(|| self.new_label("break")),
        };
        let cases = cases.into_iter().map(|(first, (last, label, _))| (first..=last, label)).collect();
        Ok((Switch { value, cases, otherwise, body }, exit))
    }
}
