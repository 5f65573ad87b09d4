//! What the allocator and the frame table need to know of a function: where each value lives.
//!
//! Instructions are numbered in order, exits included. Number `n` reads at position `2n` and writes at `2n + 1`.

use std::collections::BTreeSet;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use uplevel_lir::{Function, FunctionId, Liveness, Local, Op, Program, Reg, ScopeId, SiteId, Type};
use uplevel_runtime::RELEASING;

/// Positions, both included.
#[derive(Clone, Copy, Debug)]
pub(super) struct Interval {
    pub first: u32,
    pub last: u32,
}

impl Interval {
    fn cover(interval: &mut Option<Interval>, first: u32, last: u32) {
        let known = interval.get_or_insert(Interval { first, last });
        (known.first, known.last) = (known.first.min(first), known.last.max(last));
    }

    pub(super) fn spans(self, instruction: u32) -> bool {
        self.first <= 2 * instruction && 2 * instruction < self.last
    }
}

pub(super) fn sites(function: &Function) -> impl Iterator<Item = SiteId> {
    function.blocks.values().flat_map(|block| block.body.iter().map(|i| i.site).chain([block.exit.site]))
}

/// The scopes that each function's instructions are under, and from where to where.
pub(super) struct ScopeExtents {
    intervals: SecondaryMap<ScopeId, Option<Interval>>,
    pub owners: SecondaryMap<ScopeId, Option<FunctionId>>,
    pub of_function: SecondaryMap<FunctionId, Vec<ScopeId>>,
}

impl ScopeExtents {
    pub(super) fn new(program: &Program) -> ScopeExtents {
        let (mut intervals, mut owners) = (SecondaryMap::new(), SecondaryMap::new());
        for (id, function) in &program.functions {
            for (site, number) in sites(function).zip(0..) {
                if let Some(scope) = program.sites[site].scope {
                    Interval::cover(&mut intervals[scope], 2 * number + 1, 2 * number + 1);
                    owners[scope] = Some(id);
                }
            }
        }
        let mut of_function: SecondaryMap<FunctionId, Vec<ScopeId>> = SecondaryMap::new();
        for (id, scope) in program.scopes.iter().rev() {
            let (Some(Interval { first, last }), Some(owner)) = (intervals[id], owners[id]) else { continue };
            of_function[owner].push(id);
            if let Some(outer) = scope.outer {
                Interval::cover(&mut intervals[outer], first, last);
                owners[outer] = Some(owner);
            }
        }
        ScopeExtents { intervals, owners, of_function }
    }
}

/// Of the registers that `liveness` follows, those with a further use just before the instruction with this number.
pub(crate) fn live_before(function: &Function, liveness: &Liveness, mut number: usize) -> BTreeSet<Reg> {
    let mut live: SecondaryMap<Reg, bool> = SecondaryMap::new();
    for (id, block) in &function.blocks {
        if let Some(rest) = block.body.get(number..) {
            liveness.at_exit(id).iter().for_each(|&reg| live[reg] = true);
            block.exit.op.for_each_use(|reg| live[reg] = true);
            for instruction in rest.iter().rev() {
                instruction.op.defined().into_iter().for_each(|reg| live[reg] = false);
                instruction.op.for_each_use(|reg| live[reg] = true);
            }
            break;
        }
        number -= block.body.len() + 1;
    }
    live.keys().filter(|&reg| live[reg]).collect()
}

pub(super) struct CallSite {
    pub number: u32,
    pub site: SiteId,
    /// The temporaries with a use after the call.
    pub pending: Vec<Reg>,
}

pub(super) struct Lives {
    /// A variable's interval covers its whole scope, so that pictures can always show it.
    pub intervals: SecondaryMap<Reg, Option<Interval>>,
    /// In order.
    pub calls: Vec<CallSite>,
    /// For each instruction, the references that are live just before it, or during it if it gives them away.
    pub references: Vec<Arc<[Reg]>>,
}

impl Lives {
    pub(super) fn new(
        program: &Program,
        id: FunctionId,
        extents: &ScopeExtents,
        is_variable: impl Fn(Reg) -> bool,
        has_cell: impl Fn(Reg) -> bool,
    ) -> (Lives, Liveness) {
        let function = &program.functions[id];
        let is_reference = |reg: Reg| function.registers[reg] == Type::Ref;
        // A jump to a label can pass through code outside a variable's scope, so the scope alone is not enough.
        let followed = |reg: Reg| !has_cell(reg) || is_reference(reg);
        let liveness = Liveness::of(function, followed);
        let mut number = sites(function).count() as u32;
        let mut intervals: SecondaryMap<Reg, Option<Interval>> = SecondaryMap::new();
        let (mut calls, mut references) = (Vec::new(), Vec::<Arc<[Reg]>>::new());
        let mut note_references = |live: &BTreeSet<Reg>| {
            let now = live.iter().copied().filter(|&reg| is_reference(reg));
            let unchanged = references.last().filter(|last| last.iter().copied().eq(now.clone())).cloned();
            references.push(unchanged.unwrap_or_else(|| now.collect()));
        };

        for (block_id, block) in function.blocks.iter().rev() {
            number -= 1;
            let mut live: BTreeSet<Reg> = liveness.at_exit(block_id).iter().copied().collect();
            live.iter().for_each(|&reg| Interval::cover(&mut intervals[reg], 2 * number + 1, 2 * number + 1));
            let read =
                |reg: Reg, number: u32, live: &mut BTreeSet<Reg>, intervals: &mut SecondaryMap<_, _>| {
                    Interval::cover(&mut intervals[reg], 2 * number, 2 * number);
                    live.extend(followed(reg).then_some(reg));
                };
            block.exit.op.for_each_use(|reg| read(reg, number, &mut live, &mut intervals));
            note_references(&live);
            for instruction in block.body.iter().rev() {
                number -= 1;
                if let Some(reg) = instruction.op.defined() {
                    Interval::cover(&mut intervals[reg], 2 * number + 1, 2 * number + 1);
                    live.remove(&reg);
                }
                let is_call = matches!(instruction.op, Op::Call(_));
                if is_call {
                    let pending = live.iter().copied().filter(|&reg| !is_variable(reg)).collect();
                    calls.push(CallSite { number, site: instruction.site, pending });
                }
                let gives_away = is_call
                    || matches!(instruction.op, Op::Primitive { primitive, .. } if primitive.name == RELEASING);
                if gives_away {
                    note_references(&live);
                }
                instruction.op.for_each_use(|reg| read(reg, number, &mut live, &mut intervals));
                if !gives_away {
                    note_references(&live);
                }
            }
            live.iter().for_each(|&reg| Interval::cover(&mut intervals[reg], 2 * number, 2 * number));
        }

        for &scope in &extents.of_function[id] {
            if let (Local::Reg(reg), Some(Interval { first, last })) =
                (program.scopes[scope].local, extents.intervals[scope])
            {
                Interval::cover(&mut intervals[reg], first, last);
            }
        }
        for &local in &function.parameters {
            if let Local::Reg(reg) = local {
                Interval::cover(&mut intervals[reg], 0, 0);
            }
        }
        calls.reverse();
        references.reverse();
        (Lives { intervals, calls, references }, liveness)
    }
}
