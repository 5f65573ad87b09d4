//! Gives each register one definition, with phis at the dominance frontiers of the old ones.

use cranelift_entity::SecondaryMap;
use uplevel_lir::{BlockId, Function, Instruction, Liveness, Local, Op, Operand, Reg, UseMut};

use super::tidy::renumber;
use crate::analysis::graph::Graph;
use crate::edit::{as_reg, entry, phis_mut, successors};

/// A register whose phis would have more operands gets them only where it is live.
const MOST_UNPRUNED: usize = 64;

/// The registers that have a value on entry.
pub(crate) fn arguments(function: &Function) -> impl Iterator<Item = Reg> {
    function.environment.iter().chain(&function.parameters).filter_map(|local| match local {
        Local::Reg(reg) => Some(*reg),
        Local::Slot(_) => None,
    })
}

/// For code as it is lowered. What only the model machine needs is dropped.
pub(crate) fn construct(function: &mut Function) -> bool {
    for block in function.blocks.values_mut() {
        block.body.retain(|instruction| !matches!(instruction.op, Op::Statement));
        for instruction in &mut block.body {
            if let Op::Begin { local: Local::Reg(to), .. } = instruction.op {
                instruction.op = Op::Move { to, from: Operand::Constant(function.registers[to], 0) };
            }
        }
    }
    repair(function);
    true
}

#[derive(Clone, Default)]
struct Occurrences {
    defined_in: Vec<BlockId>,
    /// Whether it has several definitions, or a use that its definition may not reach.
    needs_renaming: bool,
    crosses_blocks: bool,
}

/// For code in any order, in which some registers have several definitions. One that is read before it is set is zero.
pub(crate) fn repair(function: &mut Function) {
    renumber(function);
    let graph = Graph::new(function);
    let occurrences = survey(function, &graph);
    if occurrences.values().any(|reg| reg.needs_renaming) {
        place_phis(function, &graph, &occurrences);
        rename(function, &graph, &occurrences);
    }
}

fn survey(function: &Function, graph: &Graph) -> SecondaryMap<Reg, Occurrences> {
    let mut all: SecondaryMap<Reg, Occurrences> = SecondaryMap::with_capacity(function.registers.len());
    let read = |found: &mut Occurrences, block: BlockId| {
        found.crosses_blocks |= found.defined_in.last() != Some(&block);
        found.needs_renaming |= !found.defined_in.first().is_some_and(|&home| graph.dominates(home, block));
    };
    arguments(function).for_each(|reg| all[reg].defined_in.push(entry()));
    for (id, block) in &function.blocks {
        for instruction in &block.body {
            if !matches!(instruction.op, Op::Phi { .. }) {
                instruction.op.for_each_use(|reg| read(&mut all[reg], id));
            }
            if let Some(reg) = instruction.op.defined() {
                all[reg].needs_renaming |= !all[reg].defined_in.is_empty();
                all[reg].defined_in.push(id);
            }
        }
        block.exit.op.for_each_use(|reg| read(&mut all[reg], id));
    }
    for &(from, value) in
        function.blocks.values().flat_map(crate::edit::phis).flat_map(|(_, incoming)| incoming)
    {
        as_reg(value).into_iter().for_each(|reg| read(&mut all[reg], from));
    }
    all
}

fn place_phis(function: &mut Function, graph: &Graph, occurrences: &SecondaryMap<Reg, Occurrences>) {
    let mut frontiers: SecondaryMap<BlockId, Vec<BlockId>> = SecondaryMap::new();
    for join in function.blocks.keys().filter(|&block| graph.predecessors[block].len() > 1) {
        for &from in &graph.predecessors[join] {
            let mut block = Some(from);
            while let Some(inner) =
                block.filter(|&inner| block != graph.parent(join) && frontiers[inner].last() != Some(&join))
            {
                frontiers[inner].push(join);
                block = graph.parent(inner);
            }
        }
    }

    let (mut seen, mut search): (SecondaryMap<BlockId, u32>, u32) = Default::default();
    let (mut added, mut pending, mut joins) =
        (SecondaryMap::<BlockId, Vec<Reg>>::new(), Vec::new(), Vec::new());
    // False if it gives up for want of `liveness`.
    let mut place = |reg: Reg, liveness: Option<&Liveness>| {
        let mut operands = 0;
        search += 1;
        pending.clone_from(&occurrences[reg].defined_in);
        joins.clear();
        while let Some(block) = pending.pop() {
            for &join in
                frontiers[block].iter().filter(|&&join| std::mem::replace(&mut seen[join], search) != search)
            {
                let sources = &graph.predecessors[join];
                operands += sources.len();
                match liveness {
                    None if operands > MOST_UNPRUNED => return false,
                    Some(live)
                        if sources.iter().any(|&from| live.at_exit(from).binary_search(&reg).is_err()) => {}
                    _ => pending.push(*joins.push_mut(join)),
                }
            }
        }
        joins.iter().for_each(|&join| added[join].push(reg));
        true
    };
    let wanting = occurrences.iter().filter(|(_, found)| found.needs_renaming && found.crosses_blocks);
    let costly: Vec<Reg> = wanting.map(|(reg, _)| reg).filter(|&reg| !place(reg, None)).collect();
    if !costly.is_empty() {
        let liveness = Liveness::of(function, |reg| costly.binary_search(&reg).is_ok());
        costly.iter().for_each(|&reg| _ = place(reg, Some(&liveness)));
        added.values_mut().for_each(|regs| regs.sort_unstable());
    }
    for (join, regs) in added.iter_mut().filter(|(_, regs)| !regs.is_empty()) {
        let block = &mut function.blocks[join];
        // A phi that is there already hides whatever else reaches the block.
        let existing: Vec<Reg> = crate::edit::phis(block).map(|(reg, _)| reg).collect();
        regs.retain(|reg| !existing.contains(reg));
        let site = block.exit.site;
        let incoming =
            |reg: Reg| graph.predecessors[join].iter().map(|&from| (from, Operand::Reg(reg))).collect();
        block.body.splice(
            0..0,
            regs.iter().map(|&to| Instruction { op: Op::Phi { to, incoming: incoming(to) }, site }),
        );
    }
}

fn rename(function: &mut Function, graph: &Graph, occurrences: &SecondaryMap<Reg, Occurrences>) {
    let mut current: SecondaryMap<Reg, Option<Reg>> = SecondaryMap::new();
    arguments(function).for_each(|reg| current[reg] = Some(reg));
    // What to put back on leaving the subtree of each open block.
    let mut undo: Vec<(BlockId, Reg, Option<Reg>)> = Vec::new();
    // The register that stands for each one that is read before it is set.
    let mut zeros: SecondaryMap<Reg, Option<Reg>> = SecondaryMap::new();
    let Function { blocks, registers, .. } = function;

    for id in graph.preorder() {
        while let Some((_, reg, earlier)) = undo.pop_if(|(block, ..)| !graph.dominates(*block, id)) {
            current[reg] = earlier;
        }
        let mut read = |used: UseMut,
                        current: &SecondaryMap<Reg, Option<Reg>>,
                        registers: &mut cranelift_entity::PrimaryMap<_, _>| {
            used.registers_mut(|reg| {
                if occurrences[*reg].needs_renaming {
                    *reg = current[*reg].unwrap_or_else(|| {
                        *zeros[*reg].get_or_insert_with(|| registers.push(registers[*reg]))
                    });
                }
            });
        };
        for instruction in &mut blocks[id].body {
            if !matches!(instruction.op, Op::Phi { .. }) {
                instruction.op.uses_mut(|used| read(used, &current, registers));
            }
            if let Some(reg) = instruction.op.result_mut().filter(|reg| occurrences[**reg].needs_renaming) {
                let fresh = registers.push(registers[*reg]);
                undo.push((id, *reg, current[*reg].replace(fresh)));
                *reg = fresh;
            }
        }
        blocks[id].exit.op.uses_mut(|used| read(used, &current, registers));
        for target in successors(&blocks[id].exit.op) {
            for (_, incoming) in phis_mut(&mut blocks[target]) {
                for (_, value) in incoming.iter_mut().filter(|(from, _)| *from == id) {
                    read(UseMut::Operand(value), &current, registers);
                }
            }
        }
    }

    let site = blocks[entry()].exit.site;
    let zeros = zeros
        .values()
        .flatten()
        .map(|&to| Instruction { op: Op::Move { to, from: Operand::Constant(registers[to], 0) }, site });
    blocks[entry()].body.splice(0..0, zeros);
}
