//! The heap whose blocks the program frees itself: size classes, with one free list each.
//!
//! Invariant: blocks lie end to end from the start of the zone, each a header word and then its contents,
//! which are aligned to 16 bytes. A block keeps its class for good. A free one holds the next of its list in
//! its first word.

use uplevel_lir::SiteId;

use crate::{Address, Arguments, Context, Engine, Fault, Memory, Outcome};

pub const BLOCK_HEADER_BYTES: u64 = 8;
const GRAIN: u64 = 16;
/// Classes are a grain apart up to this size, and four to each doubling above it.
const FINE_BYTES: u64 = 1024;
const SIZE_BITS: u32 = 35;
const CLASSES: usize = 64 + 4 * (SIZE_BITS as usize - 9) + 1;

/// The lowest bits are the size asked for, then come a tag that tells live from free, and the site.
#[derive(Clone, Copy)]
struct BlockHeader(u64);

const LIVE: u64 = 0b1011;
const FREE: u64 = 0b0110;
const TAG_BITS: u32 = 4;

impl BlockHeader {
    fn new(size: u64, tag: u64, site: Option<SiteId>) -> BlockHeader {
        let site = site.map_or(0, |site| u64::from(site.as_u32()) + 1);
        let site = if site >> (64 - SIZE_BITS - TAG_BITS) == 0 { site } else { 0 };
        BlockHeader(site << (SIZE_BITS + TAG_BITS) | tag << SIZE_BITS | size)
    }

    fn size(self) -> u64 {
        self.0 & ((1 << SIZE_BITS) - 1)
    }

    fn tag(self) -> u64 {
        self.0 >> SIZE_BITS & ((1 << TAG_BITS) - 1)
    }

    fn site(self) -> Option<SiteId> {
        Some(SiteId::from_u32((self.0 >> (SIZE_BITS + TAG_BITS)).checked_sub(1)? as u32))
    }
}

/// The class of a request, and the bytes that its blocks take with their header.
#[inline]
fn class_of(size: u64) -> (usize, u64) {
    let needed = (size + BLOCK_HEADER_BYTES).next_multiple_of(GRAIN);
    if needed <= FINE_BYTES {
        return ((needed / GRAIN) as usize, needed);
    }
    let doublings = (needed - 1).ilog2();
    let quarters = needed.div_ceil(1 << (doublings - 2));
    (64 + 4 * (doublings - FINE_BYTES.ilog2()) as usize + quarters as usize - 4, quarters << (doublings - 2))
}

#[derive(Clone, Copy, Debug)]
pub struct ManualBlock {
    /// Of the contents.
    pub address: Address,
    /// As asked for.
    pub size: u64,
    pub is_free: bool,
    pub site: Option<SiteId>,
}

#[derive(Clone)]
pub(crate) struct ManualHeap {
    free_lists: [Address; CLASSES],
    /// How much of the zone is taken, and the addresses of that part.
    claimed: u64,
    low: Address,
    high: Address,
    most_bytes: u64,
}

impl ManualHeap {
    pub(crate) fn new(most_bytes: Option<u64>) -> ManualHeap {
        // Starting a word into the zone puts the contents of each block on a grain.
        let (claimed, most_bytes) = (BLOCK_HEADER_BYTES, most_bytes.unwrap_or(u64::MAX));
        ManualHeap { free_lists: [0; CLASSES], claimed, low: u64::MAX, high: 0, most_bytes }
    }

    pub(crate) fn claimed_bytes(&self) -> u64 {
        self.claimed - BLOCK_HEADER_BYTES
    }

    pub(crate) fn exhausted(&self, wanted: u64) -> Fault {
        Fault::HeapExhausted { wanted, in_use: self.claimed_bytes(), halved: false }
    }

    /// The address of `size` bytes that are not set; `None` if there is no room.
    #[inline]
    pub(crate) fn allocate(&mut self, engine: &mut impl Engine, size: u64) -> Result<Option<Address>, Fault> {
        if size >> SIZE_BITS != 0 {
            return Ok(None);
        }
        let (class, bytes) = class_of(size);
        let block = match self.free_lists[class] {
            0 if self.claimed + bytes > engine.heap_room().min(self.most_bytes) => return Ok(None),
            0 => {
                let start = engine.claim_heap(self.claimed, bytes);
                (self.claimed, self.low, self.high) =
                    (self.claimed + bytes, self.low.min(start), self.high.max(start + bytes));
                start + BLOCK_HEADER_BYTES
            }
            first => {
                self.free_lists[class] = engine.word(first)?;
                first
            }
        };
        let header = BlockHeader::new(size, LIVE, engine.current_site());
        engine.set_word(block.wrapping_sub(BLOCK_HEADER_BYTES), header.0)?;
        engine.forget(block, size);
        Ok(Some(block))
    }

    /// As [`Self::allocate`], at a multiple of `align`. The room that is skipped becomes small free blocks.
    pub(crate) fn allocate_aligned(
        &mut self,
        engine: &mut impl Engine,
        size: u64,
        align: u64,
    ) -> Result<Option<Address>, Fault> {
        if align <= GRAIN || size >> SIZE_BITS != 0 {
            return self.allocate(engine, size);
        }
        let bytes = class_of(size).1;
        while (self.claimed + bytes).saturating_add(align) <= engine.heap_room().min(self.most_bytes) {
            let is_aligned =
                (engine.claim_heap(self.claimed, bytes) + BLOCK_HEADER_BYTES).is_multiple_of(align);
            let size = if is_aligned { size } else { 0 };
            // With its list out of sight, the block comes from the end of the zone.
            let list = std::mem::take(&mut self.free_lists[class_of(size).0]);
            let block = self.allocate(engine, size)?;
            self.free_lists[class_of(size).0] = list;
            match block {
                Some(skipped) if !is_aligned => self.free(engine, skipped)?,
                _ => return Ok(block),
            }
        }
        Ok(None)
    }

    /// As [`Self::allocate`], for a language in which the lack of room is a fault.
    #[inline]
    pub(crate) fn allocate_or_fail(&mut self, engine: &mut impl Engine, size: u64) -> Result<Address, Fault> {
        self.allocate(engine, size)?.ok_or_else(|| self.exhausted(size))
    }

    #[inline]
    fn live_header(&self, memory: &impl Memory, block: Address) -> Result<BlockHeader, Fault> {
        let is_inside = (self.low..self.high).contains(&block) && block.is_multiple_of(GRAIN);
        let header = BlockHeader(if is_inside { memory.word(block - BLOCK_HEADER_BYTES)? } else { 0 });
        match header.tag() {
            LIVE => Ok(header),
            FREE => Err(Fault::library("this block of the heap was already freed".to_owned())),
            _ => Err(Fault::library(
                "this is not the start of a block of the heap, or its header was overwritten".to_owned(),
            )),
        }
    }

    /// Null is no block, and nothing happens.
    #[inline]
    pub(crate) fn free(&mut self, memory: &mut impl Memory, block: Address) -> Result<(), Fault> {
        if block != 0 {
            let header = self.live_header(memory, block)?;
            let list = &mut self.free_lists[class_of(header.size()).0];
            memory.set_word(block - BLOCK_HEADER_BYTES, header.0 ^ (LIVE ^ FREE) << SIZE_BITS)?;
            memory.set_word(block, std::mem::replace(list, block))?;
        }
        Ok(())
    }

    /// Keeps the contents, and moves them only if the class changes. With no room it leaves the block alone.
    pub(crate) fn resize(
        &mut self,
        engine: &mut impl Engine,
        block: Address,
        size: u64,
    ) -> Result<Option<Address>, Fault> {
        if block == 0 {
            return self.allocate(engine, size);
        }
        let old = self.live_header(engine, block)?.size();
        if size >> SIZE_BITS == 0 && class_of(size) == class_of(old) {
            let header = BlockHeader::new(size, LIVE, engine.current_site());
            engine.set_word(block - BLOCK_HEADER_BYTES, header.0)?;
            engine.forget(block + old, size.saturating_sub(old));
            return Ok(Some(block));
        }
        let Some(moved) = self.allocate(engine, size)? else { return Ok(None) };
        engine.copy(moved, block, old.min(size))?;
        self.free(engine, block)?;
        Ok(Some(moved))
    }

    /// In order of address, as far as the headers are whole.
    pub(crate) fn blocks<'a>(&'a self, memory: &'a impl Memory) -> impl Iterator<Item = ManualBlock> + 'a {
        let at = |start: Address| {
            let header = BlockHeader(memory.word(start).ok().filter(|_| start < self.high)?);
            let (size, is_free) = (header.size(), header.tag() == FREE);
            let block =
                ManualBlock { address: start + BLOCK_HEADER_BYTES, size, is_free, site: header.site() };
            (is_free || header.tag() == LIVE).then_some(block)
        };
        std::iter::successors(at(self.low), move |block| {
            at(block.address - BLOCK_HEADER_BYTES + class_of(block.size).1)
        })
    }
}

pub(crate) fn allocate<E: Engine>(cx: &mut Context<E>, &[size, ..]: &Arguments) -> Outcome {
    Ok(cx.runtime.blocks.allocate_or_fail(cx.engine, size)?)
}

pub(crate) fn free<E: Engine>(cx: &mut Context<E>, &[block, ..]: &Arguments) -> Outcome {
    cx.runtime.blocks.free(cx.engine, block)?;
    Ok(0)
}

pub(crate) fn resize<E: Engine>(cx: &mut Context<E>, &[block, size, ..]: &Arguments) -> Outcome {
    let blocks = &mut cx.runtime.blocks;
    Ok(blocks.resize(cx.engine, block, size)?.ok_or_else(|| blocks.exhausted(size))?)
}
