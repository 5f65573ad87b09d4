//! Where slots lie: in the static data, or in one area of their function's frame.

use cranelift_entity::SecondaryMap;
use uplevel_lir::{Function, FunctionId, Local, Program, ScopeId, SlotId};
use uplevel_runtime::{STACK_BYTES, WORKSPACE_BYTES};

/// The static data opens with the lowest address that the stack pointer may have, how much of the second stack
/// is in use, and the runtime's workspace.
pub(crate) const STACK_LIMIT_OFFSET: u64 = 0;
pub(crate) const RESERVED_OFFSET: u64 = 8;
pub(crate) const WORKSPACE_OFFSET: u64 = 16;

/// The address of a frame's area is the environment of the functions inside it.
pub(crate) struct SlotPlaces {
    pub offsets: SecondaryMap<SlotId, u64>,
    pub area_bytes: SecondaryMap<FunctionId, u64>,
    /// Cranelift cannot grow a frame, so room reserved at run time is on a second stack, after the static slots.
    pub second_stack: u64,
    pub static_bytes: u64,
}

impl SlotPlaces {
    /// Slots of a frame are stacked as their scopes are, so those that never live together share their room.
    pub(crate) fn new(program: &Program) -> SlotPlaces {
        let room = |slot: SlotId| program.slots[slot].bytes.next_multiple_of(8);
        let mut offsets: SecondaryMap<SlotId, u64> = SecondaryMap::new();
        let mut tops: SecondaryMap<ScopeId, u64> = SecondaryMap::new();
        // A slot can stand on several chains, and must lie above all that it is ever nested in.
        let mut moved = true;
        while std::mem::take(&mut moved) {
            for (id, scope) in &program.scopes {
                tops[id] = scope.outer.map_or(0, |outer| tops[outer]);
                if let Local::Slot(slot) = scope.local
                    && let Some(owner) = program.slots[slot].owner
                {
                    // A captured link is on no chain, and has the first word.
                    let has_link_slot = matches!(program.functions[owner].environment, Some(Local::Slot(_)));
                    let lowest = tops[id].max(if has_link_slot { 8 } else { 0 });
                    moved |= offsets[slot] < lowest;
                    offsets[slot] = offsets[slot].max(lowest);
                    tops[id] = offsets[slot] + room(slot);
                }
            }
        }

        let mut area_bytes: SecondaryMap<FunctionId, u64> = SecondaryMap::new();
        let mut static_bytes = WORKSPACE_OFFSET + WORKSPACE_BYTES;
        for (id, slot) in &program.slots {
            match slot.owner {
                Some(owner) => area_bytes[owner] = area_bytes[owner].max(offsets[id] + room(id)),
                None => {
                    offsets[id] = static_bytes;
                    static_bytes += room(id);
                }
            }
        }
        let second_stack = static_bytes.next_multiple_of(16);
        if program.functions.values().any(Function::reserves_stack) {
            static_bytes = second_stack + STACK_BYTES;
        }
        SlotPlaces { offsets, area_bytes, second_stack, static_bytes }
    }
}
