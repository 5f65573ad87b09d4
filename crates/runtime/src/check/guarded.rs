//! Runs a primitive with its accesses checked.
//!
//! The library works on bare addresses. An access is laid to the pointer that it starts from, among those that
//! the primitive was given or has loaded; one that starts from none is the library's own business.

use std::cell::Cell;
use std::ops::Range;

use uplevel_lir::{Access, Need, Primitive, SiteId, Tag, ThingId, Type, UNSET, unset_shadow};

use super::{Checker, Deed, Mistake, Reach, Shadowed};
use crate::{
    Address, Arguments, BLOCK_HEADER_BYTES, CallChain, Engine, Fault, HeapZone, Host, Memory, Runtime, Stop,
};

/// What the checker is to make of a primitive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conduct {
    /// It has no bearing on the program.
    Aside,
    /// It may copy, compare or write out what is only partly set.
    Lenient,
    /// All that it reads must be set.
    Strict,
    /// Likewise, and the blocks that it makes are the program's to free.
    Allocates,
}

impl Conduct {
    pub fn of(name: &str) -> Conduct {
        match name {
            "binding.note" => Conduct::Aside,
            "c.malloc" | "c.calloc" | "c.realloc" | "c.aligned_alloc" | "c.strdup" | "c.strndup"
            | "c.getline" | "c.getdelim" | "heap.allocate" | "heap.resize" | "pascal.new"
            | "pascal.new_special" => Conduct::Allocates,
            "c.fwrite" | "c.write" | "c.memcmp" | "c.mktime" | "c.asctime" | "c.strftime" => Conduct::Lenient,
            "pascal.write_text"
            | "pascal.compare_text"
            | "pascal.is_same_text"
            | "pascal.text_length"
            | "pascal.join"
            | "pascal.position" => Conduct::Strict,
            _ if name.starts_with("c.") => Conduct::Strict,
            _ => Conduct::Lenient,
        }
    }
}

#[derive(Clone, Copy)]
pub struct LibraryCall {
    number: u16,
    /// One bit for each argument that is a pointer, and one for the result.
    pointers: u8,
    conduct: Conduct,
    thing: ThingId,
}

const GIVES_POINTER: u8 = 1 << Primitive::MAX_ARGUMENTS;

impl LibraryCall {
    pub fn new(
        primitive: Primitive,
        thing: ThingId,
        arguments: impl Iterator<Item = Type>,
        result: Option<Type>,
    ) -> LibraryCall {
        let pointers =
            arguments.zip(0..).filter(|&(ty, _)| ty == Type::Ptr).map(|(_, at)| 1 << at).sum::<u8>();
        let pointers = if result == Some(Type::Ptr) { pointers | GIVES_POINTER } else { pointers };
        LibraryCall { number: primitive.number, pointers, conduct: Conduct::of(primitive.name), thing }
    }

    pub fn to_word(self) -> u64 {
        u64::from(self.number)
            | u64::from(self.pointers) << 16
            | (self.conduct as u64) << 24
            | u64::from(self.thing.as_u32()) << 32
    }

    pub(super) fn from_word(word: u64) -> LibraryCall {
        let conduct = [Conduct::Aside, Conduct::Lenient, Conduct::Strict, Conduct::Allocates]
            [(word >> 24 & 3) as usize];
        LibraryCall {
            number: word as u16,
            pointers: (word >> 16) as u8,
            conduct,
            thing: ThingId::from_u32((word >> 32) as u32),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Pointer {
    address: Address,
    tag: Tag,
    /// Nothing, if it is dead or has no tag.
    reach: Reach,
}

/// How many of the pointers that a primitive has loaded or made are kept in mind.
const RECENT: usize = 4;
/// A string is looked at in stretches that start so short, since most strings are.
const FIRST_STRETCH: u64 = 96;
const LONGEST_STRETCH: u64 = 4096;

struct Guarded<'a, E> {
    engine: &'a mut E,
    checker: &'a mut Checker,
    call: LibraryCall,
    /// The arguments, and then the recent ones.
    pointers: [Cell<Pointer>; Primitive::MAX_ARGUMENTS + RECENT],
    arguments: usize,
    remembered: Cell<usize>,
    /// While the heap is at work nothing is checked. It holds the tag of the block that was handed back.
    in_heap: Option<Tag>,
}

impl Runtime {
    /// Gives the result, and its shadow if it is a pointer.
    pub fn call_checked(
        &mut self,
        call: LibraryCall,
        (arguments, shadows): (&Arguments, &Arguments),
        engine: &mut impl Shadowed,
        host: &mut dyn Host,
    ) -> Result<(u64, u64), Box<Stop>> {
        let mut checker = self.checker.take().expect("a program with probes has a checker");
        let (pointers, remembered) = Default::default();
        let mut guarded = Guarded {
            engine,
            checker: &mut checker,
            call,
            pointers,
            arguments: 0,
            remembered,
            in_heap: None,
        };
        for at in (0..Primitive::MAX_ARGUMENTS).filter(|at| call.pointers >> at & 1 != 0) {
            guarded.pointers[guarded.arguments].set(guarded.pointer(arguments[at], shadows[at]));
            guarded.arguments += 1;
        }
        let result = self.call(call.number, arguments, &mut guarded, host);
        let result = result.map(|value| {
            (value, if call.pointers & GIVES_POINTER != 0 { guarded.tag_for(value).0 } else { 0 })
        });
        self.checker = Some(checker);
        result
    }
}

impl<E: Shadowed> Guarded<'_, E> {
    fn pointers(&self) -> impl Iterator<Item = Pointer> {
        self.pointers[..self.arguments + self.remembered.get().min(RECENT)].iter().map(Cell::get)
    }

    fn remember(&self, pointer: Pointer) {
        let earlier = self.remembered.replace(self.remembered.get() + 1);
        self.pointers[self.arguments + earlier % RECENT].set(pointer);
    }

    #[inline(always)]
    fn pointer(&self, address: Address, shadow: u64) -> Pointer {
        match shadow {
            1.. if shadow & UNSET == 0 => {
                let reach = self.checker.reach(self.engine, Tag(shadow)).unwrap_or_default();
                Pointer { address, tag: Tag(shadow), reach }
            }
            _ => Pointer { address, ..Pointer::default() },
        }
    }

    /// For an address that the library has worked out.
    #[inline]
    fn tag_for(&self, address: Address) -> Tag {
        let holding = self.pointers().find(|pointer| pointer.reach.holds(address, 1));
        let given =
            || self.pointers().find(|pointer| pointer.address == address && pointer.tag != Tag::default());
        holding.or_else(given).map_or(Tag::default(), |pointer| pointer.tag)
    }

    /// The tag that an access is laid to, and how many bytes it may have. A pointer to the very address comes
    /// before any other, and then the one that allows the most.
    #[inline]
    fn room_at(&self, address: Address) -> (Tag, u64) {
        let mut best = (0, Tag::default(), u64::MAX);
        for Pointer { address: held, tag, reach } in self.pointers() {
            let (rank, room) = match (held == address, reach.holds(address, 0)) {
                (true, true) => (2, reach.end - address),
                (true, false) => (2, if tag == Tag::default() { u64::MAX } else { 0 }),
                (false, true) => (1, reach.end - address),
                (false, false) => continue,
            };
            if (rank, room) > (best.0, best.2) {
                best = (rank, tag, room);
            }
        }
        (best.1, best.2)
    }

    #[cold]
    fn blame(&self, tag: Tag, address: Address, deed: Deed) -> Fault {
        self.checker.blame(self.engine, tag, address, deed, true)
    }

    #[inline(always)]
    fn check(&self, address: Address, bytes: u64, writes: bool) -> Result<Tag, Fault> {
        if self.in_heap.is_some() || bytes == 0 {
            return Ok(Tag::default());
        }
        match self.room_at(address) {
            (tag, _) if tag == Tag::default() && !self.engine.covers(address, bytes) => {
                Err(Fault::at_address(address))
            }
            (tag, _) if writes && self.checker.is_literal(tag) => Err(self.blame(tag, address, Deed::Change)),
            (tag, room) if bytes > room => {
                Err(self.blame(tag, address, Deed::Access(Access { bytes, writes, record_bytes: 0 })))
            }
            (tag, _) => Ok(tag),
        }
    }

    fn is_strict(&self) -> bool {
        self.call.conduct != Conduct::Lenient && self.in_heap.is_none()
    }

    /// The byte at `address` is not set.
    #[cold]
    fn unset(&self, tag: Tag, address: Address, need: Need) -> Result<(), Fault> {
        self.checker.unset_use(|| Mistake {
            victim: self.checker.victim(self.engine, tag, address),
            is_in_library: true,
            ..self.checker.unset(self.engine.shadow(address & !3, 4), need)
        })
    }

    #[inline(always)]
    fn read(&self, address: Address, length: u64) -> Result<(), Fault> {
        let tag = self.check(address, length, false)?;
        match if self.is_strict() { self.engine.set_length(address, length) } else { length } {
            set if set < length => self.unset(tag, address + set, Need::Argument),
            _ => Ok(()),
        }
    }
}

impl<E: Shadowed> Memory for Guarded<'_, E> {
    #[inline]
    fn bytes(&self, address: Address, length: u64) -> Result<&[u8], Fault> {
        self.read(address, length)?;
        self.engine.bytes(address, length)
    }

    #[inline]
    fn stretch(&self, start: Address, offset: u64) -> Result<&[u8], Fault> {
        let ((tag, room), address) = (self.room_at(start), start.wrapping_add(offset));
        if offset >= room {
            return Err(self.blame(tag, address, Deed::Scan));
        }
        let length = match tag == Tag::default() {
            true if !self.engine.covers(address, 1) => return Err(Fault::at_address(address)),
            true => self.engine.stretch(start, offset)?.len() as u64,
            false => room - offset,
        };
        let length = length.min(FIRST_STRETCH + offset).min(LONGEST_STRETCH);
        let set = if self.is_strict() { self.engine.set_length(address, length) } else { length };
        if set == 0 {
            self.unset(tag, address, Need::Text)?;
        }
        self.engine.bytes(address, set.max(1))
    }

    #[inline]
    fn will_write(&mut self, address: Address, length: u64) -> Result<(), Fault> {
        self.check(address, length, true).map(drop)
    }

    #[inline]
    fn bytes_mut(&mut self, address: Address, length: u64) -> Result<&mut [u8], Fault> {
        self.check(address, length, true)?;
        self.engine.fill_shadow(address, length, 0);
        self.engine.bytes_mut(address, length)
    }

    #[inline]
    fn store_unseen(&mut self, address: Address, bytes: &[u8]) -> Result<(), Fault> {
        self.engine.store_unseen(address, bytes)
    }

    #[inline]
    fn copy(&mut self, to: Address, from: Address, length: u64) -> Result<(), Fault> {
        self.check(from, length, false)?;
        self.check(to, length, true)?;
        self.engine.copy(to, from, length)?;
        self.engine.copy_shadow(to, from, length);
        Ok(())
    }

    #[inline]
    fn word(&self, address: Address) -> Result<u64, Fault> {
        let value = self.load(address).map(u64::from_le_bytes)?;
        if self.in_heap.is_none() {
            self.remember(self.pointer(value, self.engine.shadow(address, 8)));
        }
        Ok(value)
    }

    #[inline]
    fn set_word(&mut self, address: Address, value: u64) -> Result<(), Fault> {
        if self.in_heap.is_some() {
            return self.engine.set_word(address, value);
        }
        self.store(address, &value.to_le_bytes())?;
        let tag = self.tag_for(value);
        self.engine.fill_shadow(address, 8, tag.0);
        Ok(())
    }

    fn is_checked(&self) -> bool {
        true
    }

    #[inline]
    fn enter_heap(&mut self, handed_back: Address) -> Result<(), Fault> {
        let given =
            self.pointers().find(|pointer| pointer.address == handed_back && pointer.tag != Tag::default());
        let header = handed_back.wrapping_sub(BLOCK_HEADER_BYTES);
        let is_block = |this: &Self, tag: Tag| {
            this.checker.is_block(tag)
                && this.checker.reach(this.engine, tag).is_some_and(|reach| reach.start == handed_back)
        };
        let tag = match given.map(|pointer| pointer.tag.with_member(0)) {
            _ if handed_back == 0 => None,
            Some(tag) if !is_block(self, tag) => return Err(self.blame(tag, handed_back, Deed::Free)),
            Some(tag) => Some(tag),
            None => {
                let held = self.engine.covers(header, 8).then(|| self.engine.shadow(header, 8));
                held.filter(|shadow| shadow & UNSET == 0).map(Tag).filter(|&tag| is_block(self, tag))
            }
        };
        self.in_heap = Some(tag.unwrap_or_default());
        Ok(())
    }

    #[inline]
    fn leave_heap(&mut self, is_freed: bool, made: Option<Range<Address>>) {
        if let Some(tag) = self.in_heap.take().filter(|&tag| is_freed && tag != Tag::default()) {
            self.checker.free(self.engine, tag, self.call.thing);
            // Its address may be given out again at once.
            let stale = self.pointers.iter().filter(|pointer| pointer.get().tag.with_member(0) == tag);
            stale.for_each(|pointer| pointer.set(Pointer::default()));
        }
        if let Some(block) = made {
            let tag =
                self.checker.allocate(self.engine, self.call.thing, block.start, block.end - block.start);
            self.remember(Pointer {
                address: block.start,
                tag,
                reach: Reach { start: block.start, end: block.end },
            });
        }
    }
}

impl<E: Shadowed> Engine for Guarded<'_, E> {
    fn heap_zone(&self) -> HeapZone {
        self.engine.heap_zone()
    }

    fn heap_room(&mut self) -> u64 {
        self.engine.heap_room()
    }

    fn claim_heap(&mut self, distance: u64, length: u64) -> Address {
        self.engine.claim_heap(distance, length)
    }

    fn will_fill(&mut self, stretch: Range<Address>) {
        self.engine.will_fill(stretch);
    }

    #[inline]
    fn forget(&mut self, address: Address, length: u64) {
        let is_own = self.call.conduct == Conduct::Allocates;
        self.engine.fill_shadow(address, length, if is_own { unset_shadow(self.call.thing) } else { UNSET });
    }

    fn current_site(&self) -> Option<SiteId> {
        self.engine.current_site()
    }

    fn call_chain(&self) -> CallChain {
        self.engine.call_chain()
    }

    fn update_roots(
        &mut self,
        _: impl FnMut(&mut Self, Address) -> Result<Address, Fault>,
    ) -> Result<(), Fault> {
        unreachable!("no primitive that collects takes a pointer")
    }
}
