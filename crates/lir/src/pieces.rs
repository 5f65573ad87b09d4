//! The scalars in which an aggregate is moved.

use crate::Type;

/// Offsets and types, none overlapping another.
#[derive(Clone, Default)]
pub struct Pieces(pub Vec<(i64, Type)>);

impl Pieces {
    /// Returns whether the piece is now there; it is not if it would overlap another.
    pub fn add(&mut self, offset: i64, ty: Type) -> bool {
        let end = |offset: i64, ty: Type| offset.saturating_add(ty.bytes() as i64);
        let overlaps =
            |&&(other, other_ty): &&(i64, Type)| other < end(offset, ty) && offset < end(other, other_ty);
        match self.0.iter().find(overlaps) {
            Some(&piece) => piece == (offset, ty),
            None => {
                self.0.push((offset, ty));
                true
            }
        }
    }

    /// Adds the fields of a whole that lie in its `bytes` from `start` on.
    pub fn add_from(&mut self, fields: &[(i64, Type)], start: i64, bytes: u64) {
        for (offset, ty) in fields.iter().map(|&(offset, ty)| (offset.wrapping_sub(start), ty)) {
            if (0..=bytes as i64 - ty.bytes() as i64).contains(&offset) {
                self.add(offset, ty);
            }
        }
    }

    /// Covers the rest of `bytes` with the widest integers that fit.
    pub fn filled_to(mut self, bytes: u64) -> Vec<(i64, Type)> {
        for ty in [Type::I64, Type::I32, Type::U16, Type::U8] {
            if self.0.iter().map(|(_, ty)| ty.bytes()).sum::<u64>() < bytes {
                (0..bytes / ty.bytes()).for_each(|position| _ = self.add((position * ty.bytes()) as i64, ty));
            }
        }
        self.0
    }
}
