//! Keeps in registers the fields of a new record that is only ever loaded from and stored to, and does not make it.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use uplevel_lir::{Address, Base, Function, Op, Operand, Reg, Type, Use};

use super::ssa;

pub(crate) fn unbox_records(function: &mut Function) -> bool {
    let mut stays_here: SecondaryMap<Reg, bool> = SecondaryMap::new();
    for op in function.ops() {
        if let Op::New { to, .. } = op {
            stays_here[*to] = true;
        }
    }
    let mut look_at = |used: Use| match used {
        Use::Operand(Operand::Reg(reg)) if stays_here[*reg] => stays_here[*reg] = false,
        _ => {}
    };
    for block in function.blocks.values() {
        block.body.iter().for_each(|instruction| instruction.op.uses(&mut look_at));
        block.exit.op.uses(&mut look_at);
    }
    if !stays_here.values().any(|&stays| stays) {
        return false;
    }

    let Function { blocks, registers, .. } = function;
    let mut homes: FxHashMap<(Reg, i64), Reg> = FxHashMap::default();
    let mut home = |address: Address, ty: Type| match address.base {
        Base::Pointer(record) if stays_here[record] => {
            Some(*homes.entry((record, address.offset)).or_insert_with(|| registers.push(ty.widened())))
        }
        _ => None,
    };
    for block in blocks.values_mut() {
        block.body.retain_mut(|instruction| {
            match instruction.op {
                Op::New { to, .. } => return !stays_here[to],
                Op::Load { to, ty, address } if let Some(field) = home(address, ty) => {
                    instruction.op = Op::Move { to, from: Operand::Reg(field) }
                }
                Op::Store { ty, address, from } if let Some(to) = home(address, ty) => {
                    instruction.op = Op::Move { to, from }
                }
                _ => {}
            }
            true
        });
    }
    ssa::repair(function);
    true
}
