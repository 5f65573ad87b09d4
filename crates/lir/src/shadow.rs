//! The form of shadows, on which generated code, the model machine and the checker agree.
//!
//! Each byte of memory or of a register has one byte of shadow, which is copied along with it. Its top bit says
//! that the byte was never set, and the other seven then tell what was not. In the shadow of a pointer they hold
//! its [`Tag`]. All other shadows are zero.

use cranelift_entity::EntityRef;

use crate::{Address, BinaryOp, ThingId, Type};

/// The top bit of each byte.
pub const UNSET: u64 = u64::from_le_bytes([0x80; 8]);

/// Native code keeps the shadow of a byte so far from it. Processors confuse addresses whose low bits are alike.
pub const SHADOW_DISTANCE: i64 = -(1 << 44) + 0x0135_7840;

impl Address {
    pub fn shadow(self) -> Address {
        self.plus(SHADOW_DISTANCE)
    }

    /// What this is the shadow of, if anything.
    pub fn shadowed(self) -> Option<Address> {
        (SHADOW_DISTANCE / 2 * 3..SHADOW_DISTANCE / 2)
            .contains(&self.offset)
            .then(|| self.plus(-SHADOW_DISTANCE))
    }
}

const RADIX: usize = 35;

/// The unset bytes with three of their low seven bits on. A mixture of two has more, and so names nothing.
const DIGITS: [u8; RADIX] = {
    let (mut all, mut byte, mut count) = ([0; RADIX], 0x80_u8, 0);
    while count < RADIX {
        byte += 1;
        if byte.count_ones() == 4 {
            all[count] = byte;
            count += 1;
        }
    }
    all
};

/// The shadow of what a variable or a block holds before it is set. Any four aligned bytes of it name the thing,
/// and so do any two, or any one, in a program with few enough things.
pub fn unset_shadow(thing: ThingId) -> u64 {
    let [a, b, c, d] = [0, 1, 2, 3].map(|place| thing.index() / RADIX.pow(place));
    let half = u32::from_le_bytes([a, a + b, a + c, a + b + d].map(|sum| DIGITS[sum % RADIX]));
    u64::from(half) << 32 | u64::from(half)
}

/// Which of so many things an unset value came from, if its shadow still tells.
pub fn origin_of(shadow: u64, things: usize) -> Option<ThingId> {
    let width = [1, 2, 4].into_iter().find(|&width| things <= RADIX.pow(width))? as usize;
    let bytes = shadow.to_le_bytes();
    let telling = bytes.chunks(width).find(|part| part.iter().all(|byte| byte & UNSET as u8 != 0))?;
    (0..things).map(ThingId::new).find(|&thing| unset_shadow(thing).to_le_bytes().starts_with(telling))
}

/// How the shadows of an operation's operands, merged bit by bit, become that of its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    /// As far as the result is wide.
    Kept,
    /// The upper half goes onto the lower.
    Folded,
    /// Only the top bits stay, since the others could make up a tag that no pointer has.
    Untagged,
}

impl Spread {
    pub fn of_unary(to: Type, from: Type) -> Spread {
        match (to, from) {
            (Type::Ptr, _) | (_, Type::Ptr) => Spread::Untagged,
            (Type::F32, Type::I64) | (Type::F32 | Type::I32, Type::F64) => Spread::Folded,
            _ => Spread::Kept,
        }
    }

    pub fn of_binary(op: BinaryOp) -> Spread {
        if op == BinaryOp::Xor { Spread::Untagged } else { Spread::Kept }
    }

    #[inline(always)]
    pub fn apply(self, shadow: u64, result: Type) -> u64 {
        let shadow = match self {
            Spread::Kept => shadow,
            Spread::Folded => shadow | shadow >> 32,
            Spread::Untagged => shadow & UNSET,
        };
        if result.bytes() == 8 { shadow } else { shadow as u32 as u64 }
    }
}

/// Which object a pointer was made from. From the lowest byte up, with seven bits in each: four bytes number the
/// object's record, two the member that the pointer is narrowed to, and two count the record's reuses. A tag of
/// zero names all the program's memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tag(pub u64);

fn spread(number: u32) -> u64 {
    (0..4).map(|at| u64::from(number >> (7 * at) & 0x7f) << (8 * at)).sum()
}

fn gather(bytes: u64) -> u32 {
    (0..4).map(|at| (bytes >> (8 * at) & 0x7f) << (7 * at)).sum::<u64>() as u32
}

impl Tag {
    pub const RECORDS: u32 = 1 << 28;
    pub const MEMBERS: u32 = 1 << 14;
    pub const MEMBER_SHIFT: u32 = 32;
    pub const MEMBER_BITS: u64 = 0xffff << Tag::MEMBER_SHIFT;
    pub const GENERATION_BITS: u64 = 0xffff << 48;

    #[inline]
    pub fn of_record(record: u32) -> Tag {
        Tag(spread(record))
    }

    /// A thing that lasts for the whole run has a record from the start.
    pub fn of_lasting(thing: ThingId) -> Tag {
        Tag::of_record(thing.as_u32() + 1)
    }

    #[inline]
    pub fn record(self) -> u32 {
        gather(self.0)
    }

    /// 0 for the whole object.
    #[inline]
    pub fn member(self) -> u32 {
        gather((self.0 & Tag::MEMBER_BITS) >> Tag::MEMBER_SHIFT)
    }

    #[inline]
    pub fn with_member(self, member: u32) -> Tag {
        Tag(self.0 & !Tag::MEMBER_BITS | spread(member) << Tag::MEMBER_SHIFT)
    }

    #[inline]
    pub fn generation(self) -> u64 {
        self.0 & Tag::GENERATION_BITS
    }

    /// For the next object with the same record.
    #[inline]
    pub fn successor(self) -> Tag {
        let generation = (gather(self.0 >> 48) + 1) % (1 << 14);
        Tag(self.0 as u32 as u64 | spread(generation) << 48)
    }
}

/// Where native code finds what the checker knows, by offsets in [`Program::ledger`](crate::Program::ledger).
pub mod ledger {
    use super::Tag;

    /// Tells the checker of a call of the library: one word for the call, and one for each argument's shadow.
    /// The result's shadow replaces the first.
    pub const CALL: i64 = 0;
    /// Two words for each member, by its bytes of a tag: its offset, and its size.
    pub const MEMBERS: i64 = 64;
    /// Two words for each record: the object's address with its tag's generation, and its size.
    pub const RECORDS: i64 = 2 << 20;
    /// Enough for any bits in place of a tag.
    pub const BYTES: u64 = RECORDS as u64 + (8 << 32) + 4096;

    /// Adding the lowest byte closes the gap that its top bit leaves.
    #[inline]
    pub fn record(tag: Tag) -> i64 {
        RECORDS + 8 * (i64::from(tag.0 as u32) + i64::from(tag.0 as u8))
    }

    pub fn member(tag: Tag) -> i64 {
        MEMBERS + 16 * ((tag.0 & Tag::MEMBER_BITS) >> Tag::MEMBER_SHIFT) as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unset_shadow_names_its_thing_and_a_mixture_names_none() {
        for (number, telling_bits) in [(8, 8), (34, 8), (35, 16), (1224, 16), (1225, 32), (50_000, 32)] {
            let (thing, things) = (ThingId::new(number), number + 1);
            let shadow = unset_shadow(thing);
            assert_eq!(
                (shadow & UNSET, origin_of(shadow >> (64 - telling_bits), things)),
                (UNSET, Some(thing))
            );
            assert_eq!(origin_of(shadow | unset_shadow(ThingId::new(7)), things), None);
        }
    }

    #[test]
    fn a_tag_keeps_its_parts_apart_and_never_looks_unset() {
        let mut tag = Tag::of_record(Tag::RECORDS - 1);
        for _ in 0..1 << 14 {
            tag = tag.successor().with_member(Tag::MEMBERS - 1);
            assert_eq!((tag.record(), tag.member(), tag.0 & UNSET), (Tag::RECORDS - 1, Tag::MEMBERS - 1, 0));
        }
        assert_eq!(tag.generation(), 0);
    }
}
