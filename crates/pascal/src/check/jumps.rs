//! Labels and `goto` (6.8.1), and Free Pascal's `break`, `continue` and `exit`.

use uplevel_hir::{ExprId, ExprKind, LabelId};
use uplevel_source::{Diagnostic, Span};

use super::scopes::Entity;
use super::value::Value;
use super::{Checked, Checker};
use crate::syntax::{Expr, Name};

pub(super) struct LabelState {
    id: LabelId,
    name: Name,
    site: Option<Site>,
    /// Each `goto`, with the `finally` part that it stands in.
    jumps: Vec<(Span, Option<Span>)>,
}

#[derive(Clone, Copy)]
struct Site {
    span: Span,
    /// Where a jump to it may stand; `None` for anywhere in the block.
    region: Option<Span>,
}

/// The labels of an open loop, made when something jumps to them.
#[derive(Default)]
pub(super) struct LoopExits {
    pub(super) next_turn: Option<LabelId>,
    pub(super) end: Option<LabelId>,
}

impl Checker<'_> {
    pub(super) fn declare_label(&mut self, name: Name) {
        let (id, index) = (self.new_label(self.spelling(name)), self.labels.len());
        self.labels.push(LabelState { id, name, site: None, jumps: Vec::new() });
        self.frame().labels.push(index);
        self.declare(name, Entity::Label(index));
    }

    fn label(&mut self, name: Name) -> Checked<usize> {
        if !self.scopes.is_declared(name.symbol) && self.scopes.innermost(name.symbol).is_none() {
            let spelling = self.spelling(name);
            self.scopes.bind(name, Entity::Erroneous);
            let help = format!("put `label {spelling};` at the start of the block");
            return Err(self.error_with_help(
                name.span,
                format!("the label `{spelling}` is not declared"),
                help,
            ));
        }
        match self.look_up(name)? {
            Entity::Label(index) => Ok(index),
            other => Err(self.wrong_kind_of_name(name, &other, "a label")),
        }
    }

    /// The standard allows no jump into a structured statement. Free Pascal allows those that can work.
    pub(super) fn place_label(&mut self, name: Name, sequence: Span, is_outermost: bool) -> Checked<ExprId> {
        let (index, spelling) = (self.label(name)?, self.spelling(name));
        let LabelState { id, name: declared, site, .. } = self.labels[index];
        let error = if self.program.labels[id].owner != self.routine() {
            let error = Diagnostic::error(format!("the label `{spelling}` belongs to an outer block"));
            error.secondary(declared.span, "it is declared here")
        } else if let Some(first) = site {
            Diagnostic::error(format!("the label `{spelling}` is placed twice"))
                .secondary(first.span, "the first place")
        } else {
            let region =
                if self.iso { Some(sequence).filter(|_| !is_outermost) } else { self.frame().closed_region };
            self.labels[index].site = Some(Site { span: name.span, region });
            return Ok(self.action(ExprKind::Label(id)));
        };
        Err(self.report(error.primary(name.span, "")))
    }

    pub(super) fn goto(&mut self, name: Name) -> Checked<ExprId> {
        let (index, jump) = (self.label(name)?, (self.span, self.frame().cleanup_region));
        self.labels[index].jumps.push(jump);
        Ok(self.action(ExprKind::Goto(self.labels[index].id)))
    }

    /// Checks a statement that no jump may enter.
    pub(super) fn closed<T>(&mut self, region: Span, inner: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame().closed_region.replace(region);
        let result = inner(self);
        self.frame().closed_region = outer;
        result
    }

    /// At the end of a block, when all the jumps to its labels are known.
    pub(super) fn check_labels(&mut self) {
        for index in self.frame().labels.clone() {
            let (name, jumps) = (self.labels[index].name, std::mem::take(&mut self.labels[index].jumps));
            let Some(site) = self.labels[index].site else {
                if self.iso || !jumps.is_empty() {
                    self.error(
                        name.span,
                        format!("the label `{}` is on no statement of its block", self.spelling(name)),
                    );
                }
                continue;
            };
            for (jump, cleanup) in jumps {
                if site.region.is_some_and(|region| !region.contains(jump)) {
                    let error = Diagnostic::error("a `goto` cannot lead into a structured statement");
                    self.report(error.primary(jump, "").secondary(site.span, "the label is inside one"));
                } else if cleanup.is_some_and(|cleanup| !cleanup.contains(site.span)) {
                    self.error(jump, "nothing may jump out of a `finally` part");
                }
            }
        }
    }

    pub(super) fn leave_loop(&mut self, to_next_turn: bool) -> Checked<Value> {
        let pick = |exits: &mut LoopExits| if to_next_turn { exits.next_turn } else { exits.end };
        let Some(known) = self.frame().loops.last_mut().map(pick) else {
            return Err(self
                .error(self.span, format!("`{}` can only stand inside a loop", self.file.slice(self.span))));
        };
        let label = known.unwrap_or_else(|| self.new_label(if to_next_turn { "continue" } else { "break" }));
        let exits = self.frame().loops.last_mut().expect("it was just seen");
        *if to_next_turn { &mut exits.next_turn } else { &mut exits.end } = Some(label);
        let jump = self.action(ExprKind::Goto(label));
        Ok(self.computed(jump))
    }

    pub(super) fn exit(&mut self, value: Option<&Expr>) -> Checked<Value> {
        if self.frame().cleanup_region.is_some() {
            return Err(self.error(self.span, "nothing may jump out of a `finally` part"));
        }
        let procedure = self.frame().procedure;
        let (result, mut items) = (procedure.and_then(|index| self.procedures[index].result), Vec::new());
        match (value, result) {
            (Some(value), Some(result)) => {
                let target = self.read(result);
                let value = self.value_for(value, self.type_of(target))?;
                items.push(self.assign(target, value)?);
            }
            (Some(value), None) => {
                return Err(self.error(value.span, "only in a function can `exit` give a value"));
            }
            (None, _) if procedure.is_none() => items.extend(self.exit_with_code()),
            (None, _) => {}
        }
        let result = result.map(|result| self.read(result));
        items.push(self.action(ExprKind::Return(result)));
        let leaving = self.sequence(items);
        Ok(self.computed(leaving))
    }
}
