//! Moves variables from slots to registers, and small aggregates field by field, once nothing needs their address.

use rustc_hash::FxHashMap;
use uplevel_lir::{
    Address, Base, Frame, Function, Instruction, Local, Op, Operand, Program, Reg, SlotId, Type, Use,
};

use super::ssa;

const LARGEST_BYTES: u64 = 64;

/// The scalars in which a slot is used, by offset.
#[derive(Clone, Default)]
struct Fields(Vec<(i64, Type)>);

impl Fields {
    /// Fails if the field overlaps another.
    fn add(&mut self, offset: i64, ty: Type) -> bool {
        let end = |offset: i64, ty: Type| offset.saturating_add(ty.bytes() as i64);
        let overlapping = self
            .0
            .iter()
            .find(|&&(other, other_ty)| other < end(offset, ty) && offset < end(other, other_ty));
        overlapping.copied().map_or_else(
            || {
                self.0.push((offset, ty));
                true
            },
            |field| field == (offset, ty),
        )
    }
}

type Candidates = FxHashMap<SlotId, Fields>;

/// `statics` are slots with fixed addresses that only this function uses, and it runs once.
pub(crate) fn promote(function: &mut Function, program: &mut Program, statics: &[SlotId]) -> bool {
    if function.slots.is_empty() && statics.is_empty() {
        return false;
    }
    let mut candidates = find_candidates(function, program, statics);
    if split_copies(function, &mut candidates) {
        candidates = find_candidates(function, program, statics);
    }
    for op in function.ops() {
        if let Op::Copy { to, from, .. } = op {
            [to, from].into_iter().filter_map(slot_at).for_each(|slot| _ = candidates.remove(&slot));
        }
    }
    if candidates.is_empty() {
        return false;
    }
    replace_slots(function, &candidates);
    function.slots.retain(|slot| !candidates.contains_key(slot));
    for &slot in candidates.keys() {
        (program.slots[slot].bytes, program.slots[slot].scalar) = (0, None);
    }
    ssa::repair(function);
    true
}

fn slot_at(address: &Address) -> Option<SlotId> {
    if let (Base::Slot(slot), None) = (address.base, address.index) { Some(slot) } else { None }
}

/// The small slots that are only loaded, stored and copied, at fixed offsets.
fn find_candidates(function: &Function, program: &Program, statics: &[SlotId]) -> Candidates {
    let gives_frame = function.ops().any(|op| matches!(op, Op::FrameOf { frame: Frame::Own, .. }));
    let is_free = |&&id: &&SlotId| {
        program.slots[id].bytes <= LARGEST_BYTES && !(program.slots[id].captured && gives_frame)
    };
    let mut candidates: Candidates =
        function.slots.iter().chain(statics).filter(is_free).map(|&slot| (slot, Fields::default())).collect();
    function.counters.iter().for_each(|slot| _ = candidates.remove(slot));

    let access = |candidates: &mut Candidates, slot: SlotId, offset: i64, ty: Option<Type>| {
        let fits = |fields: &mut Fields, ty: Type| {
            (0..=program.slots[slot].bytes as i64 - ty.bytes() as i64).contains(&offset)
                && fields.add(offset, ty)
        };
        if candidates.get_mut(&slot).is_some_and(|fields| !ty.is_some_and(|ty| fits(fields, ty))) {
            candidates.remove(&slot);
        }
    };
    let exclude = |candidates: &mut Candidates, used: Use| {
        if let Use::Address(Address { base: Base::Slot(slot), .. }) = used {
            candidates.remove(slot);
        }
    };
    for local in function.environment.iter().chain(&function.parameters) {
        if let &Local::Slot(slot) = local {
            access(&mut candidates, slot, 0, program.slots[slot].scalar);
        }
    }
    for block in function.blocks.values() {
        for instruction in &block.body {
            match &instruction.op {
                Op::Load { ty, address, .. } | Op::Store { ty, address, .. } if address.index.is_none() => {
                    slot_at(address)
                        .into_iter()
                        .for_each(|slot| access(&mut candidates, slot, address.offset, Some(*ty)));
                }
                Op::Copy { to, from, .. } => {
                    [to, from]
                        .into_iter()
                        .filter(|address| address.index.is_some())
                        .for_each(|address| exclude(&mut candidates, Use::Address(address)));
                }
                op => op.uses(|used| exclude(&mut candidates, used)),
            }
            if let Op::Call(call) = &instruction.op
                && let Some(Local::Slot(result)) = call.result
            {
                candidates.remove(&result);
            }
        }
        block.exit.op.uses(|used| exclude(&mut candidates, used));
    }
    candidates
}

/// The scalars in which a copy moves its bytes: the fields that are known at either end, and words for the rest.
fn pieces(candidates: &Candidates, ends: [&Address; 2], bytes: u64, fill_gaps: bool) -> Fields {
    let mut pieces = Fields::default();
    for address in ends {
        let known =
            slot_at(address).and_then(|slot| candidates.get(&slot)).into_iter().flat_map(|fields| &fields.0);
        for &(offset, ty) in known.filter(|&&(offset, ty)| {
            (0..=bytes as i64 - ty.bytes() as i64).contains(&(offset - address.offset))
        }) {
            pieces.add(offset - address.offset, ty);
        }
    }
    for ty in [Type::I64, Type::I32, Type::U16, Type::U8].into_iter().filter(|_| fill_gaps) {
        (0..bytes / ty.bytes()).for_each(|position| _ = pieces.add((position * ty.bytes()) as i64, ty));
    }
    pieces
}

/// Turns each copy to or from a candidate into loads and then stores.
fn split_copies(function: &mut Function, candidates: &mut Candidates) -> bool {
    let splits = |candidates: &Candidates, op: &Op| match *op {
        Op::Copy { to, from, bytes } if bytes <= LARGEST_BYTES => [to, from]
            .iter()
            .filter_map(slot_at)
            .any(|slot| candidates.contains_key(&slot))
            .then_some((to, from, bytes)),
        _ => None,
    };
    let copies: Vec<_> = function.ops().filter_map(|op| splits(candidates, op)).collect();
    // A slot that is only copied learns its fields from its partners, forward and then backward.
    for (to, from, bytes) in copies.iter().chain(copies.iter().rev()) {
        for (offset, ty) in pieces(candidates, [to, from], *bytes, false).0 {
            for end in [to, from] {
                slot_at(end)
                    .and_then(|slot| candidates.get_mut(&slot))
                    .map(|fields| fields.add(end.offset.wrapping_add(offset), ty));
            }
        }
    }
    for block in function.blocks.values_mut().filter(|_| !copies.is_empty()) {
        for Instruction { op, site } in std::mem::take(&mut block.body) {
            let Some((to, from, bytes)) = splits(candidates, &op) else {
                block.body.push(Instruction { op, site });
                continue;
            };
            let mut stores = Vec::new();
            for (offset, ty) in pieces(candidates, [&to, &from], bytes, true).0 {
                let held = function.registers.push(ty.widened());
                block
                    .body
                    .push(Instruction { op: Op::Load { to: held, ty, address: from.plus(offset) }, site });
                stores.push(Instruction {
                    op: Op::Store { ty, address: to.plus(offset), from: Operand::Reg(held) },
                    site,
                });
            }
            block.body.append(&mut stores);
        }
    }
    !copies.is_empty()
}

fn replace_slots(function: &mut Function, candidates: &Candidates) {
    let Function { blocks, registers, environment, parameters, .. } = function;
    let mut homes: FxHashMap<(SlotId, i64), Reg> = FxHashMap::default();
    let mut home = |slot: SlotId, offset: i64, ty: Type| {
        *homes.entry((slot, offset)).or_insert_with(|| registers.push(ty.widened()))
    };
    for local in environment.iter_mut().chain(parameters) {
        if let Local::Slot(slot) = *local
            && let Some(fields) = candidates.get(&slot)
        {
            *local = Local::Reg(home(slot, 0, fields.0[0].1));
        }
    }
    let promoted = |address: &Address| slot_at(address).filter(|slot| candidates.contains_key(slot));
    for block in blocks.values_mut() {
        for Instruction { op, site } in std::mem::take(&mut block.body) {
            let mut push = |op: Op| block.body.push(Instruction { op, site });
            match op {
                Op::Load { to, ty, address } if let Some(slot) = promoted(&address) => {
                    push(Op::Move { to, from: Operand::Reg(home(slot, address.offset, ty)) });
                }
                Op::Store { ty, address, from } if let Some(slot) = promoted(&address) => {
                    push(Op::Move { to: home(slot, address.offset, ty), from });
                }
                Op::Begin { local: Local::Slot(slot), .. } if let Some(fields) = candidates.get(&slot) => {
                    for &(offset, ty) in &fields.0 {
                        push(Op::Move {
                            to: home(slot, offset, ty),
                            from: Operand::Constant(ty.widened(), 0),
                        });
                    }
                }
                op => push(op),
            }
        }
    }
}
