//! Moves variables from slots to registers, and small aggregates field by field, once nothing needs their address.

use rustc_hash::FxHashMap;
use uplevel_lir::{
    Address, Base, Frame, Function, Instruction, Local, Op, Operand, Pieces, Program, Reg, SlotId, Type, Use,
};

use super::ssa;

const LARGEST_BYTES: u64 = 64;
/// More would make the stack maps grow as references times calls.
const MOST_REFERENCES: usize = 500;

/// The scalars in which each slot is used.
type Candidates = FxHashMap<SlotId, Pieces>;

/// `statics` are slots with fixed addresses that only this function uses, and it runs once.
pub(crate) fn promote(function: &mut Function, program: &mut Program, statics: &[SlotId]) -> bool {
    if function.slots.is_empty() && statics.is_empty() {
        return false;
    }
    let mut candidates = find_candidates(function, program, statics);
    if split_copies(function, program, &candidates) {
        candidates = find_candidates(function, program, statics);
    }
    for op in function.ops() {
        if let Op::Copy { to, from, .. } = op {
            [to, from].into_iter().filter_map(slot_at).for_each(|slot| _ = candidates.remove(&slot));
        }
    }
    let is_reference = |slot: SlotId| program.slots[slot].scalar == Some(Type::Ref);
    if candidates.keys().filter(|&&slot| is_reference(slot)).count() > MOST_REFERENCES {
        candidates.retain(|&slot, _| !is_reference(slot));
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
        function.slots.iter().chain(statics).filter(is_free).map(|&slot| (slot, Pieces::default())).collect();
    function.counters.iter().for_each(|slot| _ = candidates.remove(slot));

    let access = |candidates: &mut Candidates, slot: SlotId, offset: i64, ty: Option<Type>| {
        let fits = |fields: &mut Pieces, ty: Type| {
            let address = Address::from(Base::Slot(slot)).plus(offset);
            (0..=program.slots[slot].bytes as i64 - ty.bytes() as i64)
                .contains(&address.shadowed().unwrap_or(address).offset)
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

/// Turns each copy to or from a candidate into loads and then stores, of the fields that its ends are used in or
/// are made of.
fn split_copies(function: &mut Function, program: &Program, candidates: &Candidates) -> bool {
    let mut changed = false;
    for block in function
        .blocks
        .values_mut()
        .filter(|block| block.body.iter().any(|i| matches!(i.op, Op::Copy { .. })))
    {
        for Instruction { op, site } in std::mem::take(&mut block.body) {
            let (to, from, bytes) = match op {
                Op::Copy { to, from, bytes }
                    if bytes <= LARGEST_BYTES
                        && [to, from]
                            .iter()
                            .filter_map(slot_at)
                            .any(|slot| candidates.contains_key(&slot)) =>
                {
                    (to, from, bytes)
                }
                op => {
                    block.body.push(Instruction { op, site });
                    continue;
                }
            };
            let mut pieces = Pieces::default();
            let ends =
                [to, from].map(|end| slot_at(&end).map(|slot| (slot, end.offset))).into_iter().flatten();
            ends.clone().for_each(|(slot, start)| {
                pieces.add_from(candidates.get(&slot).map_or(&[], |used| &used.0), start, bytes)
            });
            ends.for_each(|(slot, start)| pieces.add_from(program.fields_of(slot), start, bytes));
            let mut stores = Vec::new();
            for (offset, ty) in pieces.filled_to(bytes) {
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
            changed = true;
        }
    }
    changed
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
