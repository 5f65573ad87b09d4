//! The optimiser: from the IR to better IR, in SSA form. Knows no language and no engine.
//!
//! It does what Cranelift does not: inlining, moving variables from memory to registers, and work on loops.
//! A program prints the same and faults at the same place after it, and floating-point results do not change.
//! Time is spent only on code that can run many times.

mod analysis;
mod edit;
mod passes;
mod verify;

use uplevel_lir::{Function, FunctionId, Program};

use analysis::calls::CallGraph;
use analysis::effects::Summaries;
use analysis::loops::{has_loops, is_tangled};
use passes::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Effort {
    /// Only the change to SSA form.
    Least,
    #[default]
    Full,
}

/// Is told of each pass as it finishes with a function.
pub type Observer<'a> = &'a mut dyn FnMut(&'static str, &Function);

/// A function that nothing calls any more is left with no blocks.
pub fn optimise(program: &mut Program, effort: Effort, observer: Observer) {
    let mut optimiser = Optimiser { program, observer };
    for id in optimiser.program.functions.keys() {
        optimiser.on(id, |unit| {
            unit.pass("ssa", |function, _| ssa::construct(function));
            if effort == Effort::Full {
                unit.clean_up();
            }
        });
    }
    if effort == Effort::Full {
        optimiser.across_functions();
        optimiser.within_functions();
    }
    debug_assert_eq!(uplevel_lir::verify(program), Ok(()));
}

struct Optimiser<'a> {
    program: &'a mut Program,
    observer: Observer<'a>,
}

/// One function, taken out of its program to be changed.
struct Unit<'a> {
    function: Function,
    program: &'a mut Program,
    observer: Observer<'a>,
}

impl Optimiser<'_> {
    fn on(&mut self, id: FunctionId, work: impl FnOnce(&mut Unit)) {
        // Calls of the function, its own too, must still find its signature.
        let stand_in = self.program.functions[id].without_body();
        let function = std::mem::replace(&mut self.program.functions[id], stand_in);
        let mut unit = Unit { function, program: self.program, observer: self.observer };
        work(&mut unit);
        self.program.functions[id] = unit.function;
    }

    /// Callees come first, so that what is inlined is already simple.
    fn across_functions(&mut self) {
        let mut calls = CallGraph::new(self.program);
        let summaries = Summaries::new(self.program, &calls);
        for id in globals::replace_constants(self.program, &summaries) {
            self.on(id, |unit| unit.clean_up());
        }
        let mut inliner = inline::Inliner::new(self.program);
        for id in calls.callees_first.clone() {
            let is_repeated = calls.is_repeated[id];
            self.on(id, |unit| {
                for _ in 0..inline::ROUNDS {
                    if !unit.pass("inline", |function, program| {
                        inliner.inline_others(function, id, program, &mut calls)
                    }) {
                        break;
                    }
                    unit.clean_up();
                }
                if is_repeated {
                    unit.improve("recursion", |function, program| recursion::to_loop(function, id, program));
                }
                unit.improve("rotate", |function, _| rotate::rotate_loops(function));
                if is_repeated {
                    unit.improve("inline recursion", |function, program| {
                        inliner.inline_itself(function, id, program, &mut calls)
                    });
                }
            });
            inliner.finished(id, self.program);
        }
    }

    fn within_functions(&mut self) {
        let calls = CallGraph::new(self.program);
        calls.drop_unreachable(self.program);
        let own_statics = globals::used_only_by_main(self.program);
        self.on(FunctionId::MAIN, |unit| {
            unit.improve("promote globals", |function, program| {
                promote::promote(function, program, &own_statics)
            })
        });

        let summaries = Summaries::new(self.program, &calls);
        for &id in &calls.callees_first {
            let is_repeated = calls.is_repeated[id];
            self.on(id, |unit| {
                let runs_once = !is_repeated && !has_loops(&unit.function);
                unit.function.is_hurried = runs_once || is_tangled(&unit.function);
                if unit.function.is_hurried {
                    return;
                }
                unit.improve("forward", |function, _| forward::forward_loads(function, &summaries));
                unit.improve("select", |function, _| select::replace_branches(function));
                unit.improve("hoist", |function, program| hoist::hoist(function, program, &summaries));
                unit.improve("ranges", |function, _| ranges::use_ranges(function));
                unit.improve("fast loops", |function, _| {
                    fast_loop::add_fast_loops(function, &summaries, is_repeated)
                });
            });
        }
    }
}

impl Unit<'_> {
    /// A pass returns whether it changed anything. It takes and leaves SSA form, with blocks in reverse postorder.
    fn pass(&mut self, name: &'static str, pass: impl FnOnce(&mut Function, &mut Program) -> bool) -> bool {
        let changed = pass(&mut self.function, self.program);
        if changed {
            (self.observer)(name, &self.function);
            debug_assert_eq!(verify::verify(&self.function), Ok(()), "after {name}:\n{}", self.function);
        }
        changed
    }

    fn improve(&mut self, name: &'static str, pass: impl FnOnce(&mut Function, &mut Program) -> bool) {
        if self.pass(name, pass) {
            self.clean_up();
        }
    }

    /// The cheap passes, each of which gives the others something to do.
    fn clean_up(&mut self) {
        const MOST_ROUNDS: usize = 4;
        for _ in 0..MOST_ROUNDS {
            let mut again = self.pass("simplify", |function, program| simplify::simplify(function, program));
            self.pass("dead code", |function, _| dead::remove_dead_code(function));
            again |= self.pass("promote", |function, program| promote::promote(function, program, &[]));
            again |= self.pass("unbox", |function, _| unbox::unbox_records(function));
            again |= self.pass("thread", |function, _| thread::thread_jumps(function));
            if !again {
                break;
            }
        }
        self.pass("tidy", |function, _| tidy::tidy(function));
    }
}
