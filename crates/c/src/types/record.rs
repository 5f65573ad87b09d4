//! Structures and unions, laid out as the System V ABI for x86-64 says.

use cranelift_entity::entity_impl;
use rustc_hash::FxHashMap;
use uplevel_source::Span;

use super::{CONST, Kind, MAX_TYPE_BYTES, TagName, Type, Types};
use crate::token::Symbol;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct RecordId(u32);
entity_impl!(RecordId, "record");

pub(crate) struct Record {
    pub name: TagName,
    pub is_union: bool,
    /// `None` while it is incomplete.
    pub layout: Option<Layout>,
}

pub(crate) struct Layout {
    /// In the order of their offsets. Bit-fields with no name are left out.
    pub members: Vec<Member>,
    /// The member that has each name, or that holds it without having a name itself.
    pub by_name: FxHashMap<Symbol, usize>,
    pub bytes: u64,
    pub align: u64,
    /// Some member is less aligned than its type asks.
    pub is_packed: bool,
    pub has_const: bool,
    pub depth: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Member {
    pub name: Option<Symbol>,
    pub ty: Type,
    /// For a bit-field, that of the byte with its lowest bit.
    pub offset: u64,
    pub bits: Option<Bits>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Bits {
    /// Less than 8.
    pub shift: u32,
    pub width: u32,
}

impl Bits {
    pub(crate) fn bytes_touched(self) -> u64 {
        u64::from((self.shift + self.width).div_ceil(8))
    }
}

pub(crate) struct MemberDeclaration {
    pub name: Option<Symbol>,
    pub span: Span,
    pub ty: Type,
    pub width: Option<u32>,
    /// What `_Alignas` or an attribute asks for, or else 1.
    pub least_align: u64,
    pub is_packed: bool,
}

impl Types {
    /// `packing` is the greatest alignment that a member may have.
    pub(crate) fn lay_out(
        &self,
        declarations: &[MemberDeclaration],
        is_union: bool,
        packing: Option<u64>,
        least_align: u64,
    ) -> Layout {
        let mut layout = Layout {
            members: Vec::with_capacity(declarations.len()),
            by_name: FxHashMap::default(),
            bytes: 0,
            align: least_align,
            is_packed: false,
            has_const: false,
            depth: 1,
        };
        let mut end_in_bits = 0u128;
        for &MemberDeclaration { name, ty, width, least_align, is_packed, .. } in declarations {
            let natural = self.align(ty);
            let align = if is_packed { 1 } else { natural }.max(least_align).min(packing.unwrap_or(u64::MAX));
            let (unit, free) = (8 * u128::from(natural), if is_union { 0 } else { end_in_bits });
            let (start, length) = match width.map(u128::from) {
                None => {
                    (free.next_multiple_of(8 * u128::from(align)), 8 * u128::from(self.size(ty).unwrap_or(0)))
                }
                Some(0) => (free.next_multiple_of(unit), 0),
                Some(width) if is_packed || packing.is_some() || free % unit + width <= unit => (free, width),
                Some(width) => (free.next_multiple_of(unit), width),
            };
            end_in_bits = end_in_bits.max(start + length).min(8 * u128::from(MAX_TYPE_BYTES + 1));
            if width.is_some() && name.is_none() {
                continue;
            }
            let position = layout.members.len();
            let inner_names = self.layout(ty).filter(|_| name.is_none()).map(|inner| inner.by_name.keys());
            let names = name.into_iter().chain(inner_names.into_iter().flatten().copied());
            layout.by_name.extend(names.map(|name| (name, position)));
            let bits = width.map(|width| Bits { shift: (start % 8) as u32, width });
            layout.members.push(Member { name, ty, offset: (start / 8) as u64, bits });
            layout.align = layout.align.max(align);
            layout.is_packed |= align < natural;
            layout.has_const |= self.holds_const(ty);
            layout.depth = layout.depth.max(self.depth(ty) + 1);
        }
        layout.bytes = (end_in_bits.div_ceil(8) as u64).next_multiple_of(layout.align);
        layout
    }

    /// Whether a value of this type, or any part of one, is `const`.
    pub(crate) fn holds_const(&self, ty: Type) -> bool {
        match self[ty] {
            Kind::Array(element, _) => self.holds_const(element),
            _ => ty.qualifiers & CONST != 0 || self.layout(ty).is_some_and(|layout| layout.has_const),
        }
    }

    /// The positions of the members that lead to the one with this name, outermost first.
    pub(crate) fn path_to_member(&self, mut record: Type, name: Symbol) -> Option<Vec<usize>> {
        let mut path = Vec::new();
        loop {
            let layout = self.layout(record)?;
            let position = *layout.by_name.get(&name)?;
            path.push(position);
            match layout.members[position] {
                Member { name: None, ty, .. } => record = ty,
                _ => return Some(path),
            }
        }
    }
}
