//! Marks the end of each variable that a pointer was made to: where control passes to a site without its slot.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use uplevel_lir::{
    BlockId, Exit, Function, Instruction, Local, Op, Probe, Program, ScopeId, SiteId, SlotId, ThingId,
};

use crate::{Linkage, Lowered};

#[derive(Default)]
pub(crate) struct Mortals {
    pub(super) things: FxHashMap<SlotId, ThingId>,
    /// A jump from a callee passes through code that is outside the scope of its label.
    pub(super) only_at_return: bool,
}

impl Mortals {
    pub(crate) fn add_deaths(&self, function: &mut Function, out: &Lowered) {
        if self.things.is_empty() {
            return;
        }
        let program = &out.program;
        let scope_of = |site: SiteId| program.sites[site].scope;
        // The scopes from which control comes to each block.
        let mut sources: SecondaryMap<BlockId, Vec<Option<ScopeId>>> = SecondaryMap::new();
        for block in function.blocks.values() {
            block.exit.op.for_each_target(|target| sources[target].push(scope_of(block.exit.site)));
        }
        let death = |site| move |thing| Instruction { op: Op::Probe(Probe::Death(thing)), site };
        for (id, block) in &mut function.blocks {
            let mut before = std::mem::take(&mut sources[id]);
            let mut body = std::mem::take(&mut block.body);
            let leaves = body.iter().rev().take_while(|last| out.linkage[last.site] == Some(Linkage::Leave));
            let leaving = body.split_off(body.len() - leaves.count());
            for (site, instruction) in
                body.into_iter().map(|next| (next.site, Some(next))).chain([(block.exit.site, None)])
            {
                if !self.only_at_return && before != [scope_of(site)] {
                    let dying: BTreeSet<ThingId> =
                        before.drain(..).flat_map(|from| self.lost(program, from, scope_of(site))).collect();
                    block.body.extend(dying.into_iter().map(death(site)));
                    before.push(scope_of(site));
                }
                block.body.extend(instruction);
            }
            if let Exit::Return(_) = block.exit.op {
                let dying = match self.only_at_return {
                    true => self.things.values().copied().collect(),
                    false => self.lost(program, scope_of(block.exit.site), None),
                };
                block.body.extend(dying.into_iter().map(death(block.exit.site)));
            }
            block.body.extend(leaving);
        }
    }

    /// What is on the first chain and not on the second. A link is younger than those outside it, so stepping
    /// out from the younger leads to where the chains join.
    fn lost(&self, program: &Program, from: Option<ScopeId>, to: Option<ScopeId>) -> BTreeSet<ThingId> {
        let (mut links, mut things) = ([from, to], [BTreeSet::new(), BTreeSet::new()]);
        while links[0] != links[1] {
            let [first, second] = links.map(|link| link.map(ScopeId::as_u32));
            let younger = usize::from(first < second);
            let link = program.scopes[links[younger].expect("no link is older than the end of a chain")];
            if let Local::Slot(slot) = link.local {
                things[younger].extend(self.things.get(&slot));
            }
            links[younger] = link.outer;
        }
        &things[0] - &things[1]
    }
}
