//! Which routines get a static link, and whose link inner routines follow.

use cranelift_entity::SecondaryMap;
use uplevel_hir::{Program, RoutineId};

use crate::{Links, Plan};

pub(crate) fn decide(program: &Program, plan: &mut Plan) {
    let strategy = plan.organisation.strategy;
    if strategy.links == Links::None {
        return;
    }
    let mut mentioned_by: SecondaryMap<RoutineId, Vec<RoutineId>> = SecondaryMap::new();
    // Each pair is a routine and an enclosing one whose frame it must find.
    let mut needs: Vec<(RoutineId, RoutineId)> = Vec::new();
    // The routines that must have a link, whose callers are not yet told.
    let mut linked: Vec<RoutineId> = Vec::new();
    for id in program.routines.keys() {
        let routine = &plan.routines[id];
        routine.mentions.iter().for_each(|&other| mentioned_by[other].push(id));
        needs.extend(routine.non_locals.iter().map(|used| (id, program.variables[used.variable].owner)));
        needs.extend(routine.jumps_out.iter().map(|&(label, _)| (id, program.labels[label].owner)));
        // Every call of a routine value passes an environment, since it cannot know what it calls.
        if routine.taken_as_value || (!strategy.lean && id != RoutineId::MAIN) {
            linked.push(id);
        }
    }

    loop {
        if let Some(routine) = linked.pop() {
            if !std::mem::replace(&mut plan.routines[routine].has_link, true)
                && let Some(parent) = program.routines[routine].parent
            {
                needs.extend(mentioned_by[routine].iter().map(|&user| (user, parent)));
            }
        } else if let Some((user, outer)) = needs.pop() {
            // The main program's frame has a fixed address, so no link is followed to it.
            let mut on_the_way = user;
            while outer != RoutineId::MAIN && on_the_way != outer {
                linked.push(on_the_way);
                plan.routines[on_the_way].link_captured |= on_the_way != user;
                on_the_way = program.routines[on_the_way].parent.expect("`outer` encloses `user`");
            }
        } else {
            return;
        }
    }
}
