//! Keeps the flow graph small and in order.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use uplevel_lir::{BlockId, Exit, Function, Op};

use crate::analysis::graph::{Graph, predecessors};
use crate::analysis::loops::Loops;
use crate::edit::{add_block, entry, move_phi_entries, phi_count, phis_mut, value_from};

/// Goes straight to where an empty block leads, and joins blocks that always follow each other.
pub(crate) fn tidy(function: &mut Function) -> bool {
    let changed = skip_empty_blocks(function);
    if changed {
        renumber(function);
    }
    if join_blocks(function) {
        renumber(function);
        return true;
    }
    changed
}

fn skip_empty_blocks(function: &mut Function) -> bool {
    let mut sources = predecessors(function);
    let mut changed = false;
    for id in function.blocks.keys().skip(1) {
        let block = &function.blocks[id];
        let (Exit::Jump(target), true) = (block.exit.op.clone(), block.body.is_empty()) else { continue };
        let has_phis = phi_count(&function.blocks[target]) > 0;
        for source in std::mem::take(&mut sources[id]) {
            // A phi cannot tell two edges from one block apart.
            if target == id || (has_phis && sources[target].contains(&source)) {
                sources[id].push(source);
                continue;
            }
            let exit = &mut function.blocks[source].exit.op;
            exit.retarget(|old| if old == id { target } else { old });
            if let Exit::Branch { then, otherwise, .. } = *exit
                && then == otherwise
            {
                *exit = Exit::Jump(target);
            }
            for (_, incoming) in phis_mut(&mut function.blocks[target]) {
                incoming.push((source, value_from(incoming, id)));
            }
            sources[target].push(source);
            changed = true;
        }
    }
    changed
}

fn join_blocks(function: &mut Function) -> bool {
    let sources = predecessors(function);
    let mut changed = false;
    for id in function.blocks.keys() {
        while let Exit::Jump(next) = function.blocks[id].exit.op
            && sources[next].len() == 1
            && next != id
        {
            let mut body = std::mem::take(&mut function.blocks[next].body);
            for instruction in &mut body {
                if let Op::Phi { to, incoming } = &instruction.op {
                    instruction.op = Op::Move { to: *to, from: incoming[0].1 };
                }
            }
            let exit = function.blocks[next].exit.clone();
            function.blocks[next].exit.op = Exit::Return(None);
            function.blocks[id].body.append(&mut body);
            function.blocks[id].exit = exit;
            move_phi_entries(function, next, id);
            changed = true;
        }
    }
    changed
}

/// Puts the blocks in reverse postorder, and drops those that cannot be reached and phi values for lost edges.
pub(crate) fn renumber(function: &mut Function) {
    let mut postorder = Vec::with_capacity(function.blocks.len());
    let mut is_seen = vec![false; function.blocks.len()];
    let mut pending = vec![(entry(), false)];
    while let Some((block, is_finished)) = pending.pop() {
        if is_finished {
            postorder.push(block);
        } else if !std::mem::replace(&mut is_seen[block.as_u32() as usize], true) {
            pending.push((block, true));
            function.blocks[block].exit.op.for_each_target(|target| pending.push((target, false)));
        }
    }
    let mut numbers: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::with_capacity(is_seen.len());
    let mut old: Vec<_> =
        std::mem::take(&mut function.blocks).into_iter().map(|(_, block)| Some(block)).collect();
    let mut blocks = PrimaryMap::with_capacity(postorder.len());
    for &block in postorder.iter().rev() {
        numbers[block] = old[block.as_u32() as usize].take().map(|contents| blocks.push(contents));
    }
    function.blocks = blocks;
    for block in function.blocks.values_mut() {
        block.exit.op.retarget(|target| numbers[target].expect("what a reached block leads to is reached"));
    }
    let mut leads_to: SecondaryMap<BlockId, Option<BlockId>> = SecondaryMap::new();
    let sources = predecessors(function);
    for (id, block) in &mut function.blocks {
        sources[id].iter().for_each(|&source| leads_to[source] = Some(id));
        for (_, incoming) in phis_mut(block) {
            incoming.retain_mut(|(from, _)| {
                numbers[*from].filter(|&new| leads_to[new] == Some(id)).inspect(|&new| *from = new).is_some()
            });
        }
    }
}

/// Gives each loop one way in, from a block that leads nowhere else. Returns whether there are loops.
pub(crate) fn add_preheaders(function: &mut Function) -> bool {
    let graph = Graph::new(function);
    let loops = Loops::new(function, &graph).inner_first;
    let count = function.blocks.len();
    for cycle in &loops {
        if cycle.way_in(&graph).is_some_and(|from| matches!(function.blocks[from].exit.op, Exit::Jump(_))) {
            continue;
        }
        let header = cycle.header;
        let preheader = add_block(function, Exit::Jump(header), function.blocks[header].exit.site);
        for &from in graph.predecessors[header].iter().filter(|from| !cycle.latches.contains(from)) {
            function.blocks[from]
                .exit
                .op
                .retarget(|target| if target == header { preheader } else { target });
        }
        for at in 0..phi_count(&function.blocks[header]) {
            let mut phi = function.blocks[header].body[at].clone();
            let (Op::Phi { to, incoming: inner }, Op::Phi { to: entering, incoming: outer }) =
                (&mut function.blocks[header].body[at].op, &mut phi.op)
            else {
                unreachable!("these are the phis")
            };
            inner.retain(|(from, _)| cycle.latches.contains(from));
            outer.retain(|(from, _)| !cycle.latches.contains(from));
            if let [(_, only)] = outer[..] {
                inner.push((preheader, only));
            } else {
                *entering = function.registers.push(function.registers[*to]);
                inner.push((preheader, uplevel_lir::Operand::Reg(*entering)));
                function.blocks[preheader].body.push(phi);
            }
        }
    }
    if function.blocks.len() > count {
        renumber(function);
    }
    !loops.is_empty()
}
