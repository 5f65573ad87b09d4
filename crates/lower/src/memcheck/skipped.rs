//! The variables whose declarations a jump passes over. They exist where it lands, and are not set.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use uplevel_hir::{ExprId, ExprKind, LabelId, Mode, Program, Role, VariableId};

/// In one routine. Without a limit, code would grow as jumps times declarations.
const MOST_NOTED: usize = 4096;

/// For each jump or switch that passes over some, in order of declaration.
pub(crate) fn skipped_variables(program: &Program, body: ExprId) -> FxHashMap<ExprId, Vec<VariableId>> {
    let mut walk = Walk::default();
    walk.visit(program, body, None);
    let leads_back = |&(jump, at): &(ExprId, usize)| match program.exprs[jump].kind {
        ExprKind::Goto(label) => walk.labels.get(&label).is_some_and(|&(place, _)| place < at),
        ref kind => matches!(kind, ExprKind::SaveLabel { .. }),
    };
    // A variable keeps its value when control goes back within its block and then passes over it.
    let may_come_again = walk.jumps.iter().any(leads_back);

    let (mut skipped, mut noted) = (FxHashMap::<_, Vec<_>>::default(), 0);
    for &(jump, at) in &walk.jumps {
        let labels = match &program.exprs[jump].kind {
            ExprKind::Goto(label) if !may_come_again => vec![*label],
            ExprKind::Switch { cases, otherwise, .. } => {
                cases.iter().map(|case| case.label).chain([*otherwise]).collect()
            }
            _ => continue,
        };
        let mut passed = FxHashSet::default();
        for (_, mut innermost) in labels.iter().filter_map(|label| walk.labels.get(label).copied()) {
            while let Some(next) =
                innermost.filter(|&next| !walk.declarations[next].scope.contains(&at) && passed.insert(next))
            {
                innermost = walk.declarations[next].outer;
            }
        }
        noted += passed.len();
        if noted > MOST_NOTED {
            break;
        }
        let mut passed: Vec<usize> = passed.into_iter().collect();
        passed.sort_unstable();
        passed
            .into_iter()
            .for_each(|next| skipped.entry(jump).or_default().push(walk.declarations[next].variable));
    }
    skipped
}

struct Declaration {
    variable: VariableId,
    /// The positions that it covers.
    scope: Range<usize>,
    outer: Option<usize>,
}

/// A position counts expressions in written order.
#[derive(Default)]
struct Walk {
    position: usize,
    declarations: Vec<Declaration>,
    /// The position of each, and the innermost declaration that covers it.
    labels: FxHashMap<LabelId, (usize, Option<usize>)>,
    jumps: Vec<(ExprId, usize)>,
}

impl Walk {
    fn visit(&mut self, program: &Program, expr: ExprId, outer: Option<usize>) {
        self.position += 1;
        let (kind, mut innermost) = (&program.exprs[expr].kind, outer);
        match kind {
            ExprKind::Label(label) => _ = self.labels.insert(*label, (self.position, outer)),
            ExprKind::Goto(_) | ExprKind::Switch { .. } | ExprKind::SaveLabel { .. } => {
                self.jumps.push((expr, self.position))
            }
            _ => {}
        }
        kind.for_each_part(|part| {
            self.visit(program, part, innermost);
            if let (ExprKind::Block(_), &ExprKind::Declare { variable, .. }) =
                (kind, &program.exprs[program.without_mark(part)].kind)
                && program.variables[variable].mode == Mode::Value
                && program.variables[variable].role != Role::Temporary
            {
                self.declarations.push(Declaration {
                    variable,
                    scope: self.position..usize::MAX,
                    outer: innermost,
                });
                innermost = Some(self.declarations.len() - 1);
            }
        });
        while let Some(ending) = innermost.filter(|_| innermost != outer) {
            self.declarations[ending].scope.end = self.position + 1;
            innermost = self.declarations[ending].outer;
        }
    }
}
