//! Moves the test of a loop from its top to its bottom, by making a copy of it in front of the loop. A turn then
//! takes one branch, and what follows the copy is known to run at least once.

use uplevel_lir::{Exit, Function, Op};

use super::{ssa, tidy};
use crate::analysis::graph::Graph;
use crate::analysis::induction::Counter;
use crate::analysis::loops::{Loop, Loops, has_loops};
use crate::edit::{append_phi_moves, copy_phi_entries, phi_count};

const LARGEST_TEST: usize = 12;

pub(crate) fn rotate_loops(function: &mut Function) -> bool {
    if !has_loops(function) || !tidy::add_preheaders(function) {
        return false;
    }
    let graph = Graph::new(function);
    let mut loops = Loops::new(function, &graph).inner_first;
    loops.retain(|cycle| tests_first(function, &graph, cycle));
    for cycle in &loops {
        let preheader = cycle.way_in(&graph).expect("each loop has a preheader");
        append_phi_moves(function, cycle.header, preheader, preheader);
        let header = function.blocks[cycle.header].clone();
        function.blocks[preheader].body.extend_from_slice(&header.body[phi_count(&header)..]);
        function.blocks[preheader].exit = header.exit;
        copy_phi_entries(function, cycle.header, preheader);
    }
    ssa::repair(function);
    true
}

fn tests_first(function: &Function, graph: &Graph, cycle: &Loop) -> bool {
    let header = &function.blocks[cycle.header];
    let test = &header.body[phi_count(header)..];
    let leaves = matches!(header.exit.op, Exit::Branch { then, otherwise, .. } if cycle.contains(then) != cycle.contains(otherwise));
    // A counting loop may test its counter at the bottom and then step it.
    let steps_after_test = |counter: Counter| {
        cycle.latches.iter().all(|&latch| function.blocks[latch].body.len() == 1)
            && !(counter.decider == cycle.header && test.is_empty())
    };
    leaves
        && test.len() <= LARGEST_TEST
        && !test.iter().any(|instruction| matches!(instruction.op, Op::Call(_)))
        && !cycle
            .latches
            .iter()
            .all(|&latch| cycle.staying_test(function, latch).is_some() || latch == cycle.header)
        && !Counter::of(function, graph, cycle).is_some_and(steps_after_test)
}
