//! Who calls whom, and which functions can run many times.

use cranelift_entity::SecondaryMap;
use uplevel_lir::{Callee, FunctionId, Op, Program};

use super::graph::Graph;
use super::loops::{Loops, has_loops};

pub(crate) struct CallGraph {
    /// The functions that can be reached. Around a recursion the order is arbitrary.
    pub callees_first: Vec<FunctionId>,
    /// What each one calls or takes the code of.
    pub mentions: SecondaryMap<FunctionId, Vec<FunctionId>>,
    pub times_mentioned: SecondaryMap<FunctionId, usize>,
    /// Whether a loop, a recursion or a call through a value leads to it.
    pub is_repeated: SecondaryMap<FunctionId, bool>,
}

pub(crate) fn mentioned(op: &Op) -> Option<FunctionId> {
    match op {
        Op::CodeOf { function, .. } => Some(*function),
        Op::Call(call) => {
            if let Callee::Function(function) = call.callee {
                Some(function)
            } else {
                None
            }
        }
        _ => None,
    }
}

impl CallGraph {
    pub(crate) fn new(program: &Program) -> CallGraph {
        let (mentions, times_mentioned, is_repeated) = Default::default();
        let mut calls = CallGraph { callees_first: Vec::new(), mentions, times_mentioned, is_repeated };
        let mut repeated = Vec::new();
        calls.visit(program, FunctionId::MAIN, &mut SecondaryMap::new(), &mut repeated);
        while let Some(function) = repeated.pop() {
            if !std::mem::replace(&mut calls.is_repeated[function], true) {
                repeated.extend(&calls.mentions[function]);
            }
        }
        calls
    }

    /// `is_open` tells, of each function that was met, whether its visit is still under way.
    fn visit(
        &mut self,
        program: &Program,
        id: FunctionId,
        is_open: &mut SecondaryMap<FunctionId, Option<bool>>,
        repeated: &mut Vec<FunctionId>,
    ) {
        is_open[id] = Some(true);
        let function = &program.functions[id];
        let depths = if has_loops(function) {
            Loops::new(function, &Graph::new(function)).depths
        } else {
            SecondaryMap::new()
        };
        for (block, contents) in &function.blocks {
            for instruction in &contents.body {
                let Some(callee) = mentioned(&instruction.op) else { continue };
                self.mentions[id].push(callee);
                self.times_mentioned[callee] += 1;
                if depths[block] > 0
                    || is_open[callee] == Some(true)
                    || matches!(instruction.op, Op::CodeOf { .. })
                {
                    repeated.push(callee);
                }
                if is_open[callee].is_none() {
                    self.visit(program, callee, is_open, repeated);
                }
            }
        }
        is_open[id] = Some(false);
        self.callees_first.push(id);
    }

    pub(crate) fn drop_unreachable(&self, program: &mut Program) {
        for (id, function) in &mut program.functions {
            if id != FunctionId::MAIN && self.times_mentioned[id] == 0 {
                *function = function.without_body();
            }
        }
    }
}
