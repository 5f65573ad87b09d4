//! The heap whose blocks the program frees itself: size classes, with one free list each.
//!
//! Invariant: blocks lie end to end from the start of the zone, each a header word and then its contents,
//! which are aligned to 16 bytes. A block keeps its class for good. A free one holds the next of its list in
//! its first word.

use std::ops::Range;

use uplevel_lir::SiteId;

use super::copying;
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

/// What generated code needs in order to take a small block from its free list, or put one back, by itself.
pub mod small_blocks {
    pub const GRAIN: u64 = super::GRAIN;
    /// Up to this size, a block's class is the number of grains that it takes with its header.
    pub const LARGEST: u64 = super::FINE_BYTES - super::BLOCK_HEADER_BYTES;
    /// A header without a site is one of these plus the size.
    pub const LIVE: u64 = super::LIVE << super::SIZE_BITS;
    pub const FREE: u64 = super::FREE << super::SIZE_BITS;
    /// Where the workspace holds the two ends of the part of the zone that is taken.
    pub const LOW_OFFSET: u64 = super::copying::WORKSPACE_BYTES;
    pub const HIGH_OFFSET: u64 = LOW_OFFSET + 8;
    /// Where it holds the first block of each class's list. That of class 0 is always null.
    pub const LISTS_OFFSET: u64 = HIGH_OFFSET + 8;
}
use small_blocks::{HIGH_OFFSET, LISTS_OFFSET, LOW_OFFSET};

pub(crate) const WORKSPACE_END: u64 = LISTS_OFFSET + 8 * CLASSES as u64;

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
    workspace: Address,
    /// How much of the zone is taken.
    claimed: u64,
    most_bytes: u64,
}

impl ManualHeap {
    pub(crate) fn new(workspace: Address, most_bytes: Option<u64>) -> ManualHeap {
        // Starting a word into the zone puts the contents of each block on a grain.
        let (claimed, most_bytes) = (BLOCK_HEADER_BYTES, most_bytes.unwrap_or(u64::MAX));
        ManualHeap { workspace, claimed, most_bytes }
    }

    /// The word that holds the first free block for requests of this size.
    #[inline]
    fn list_for(&self, size: u64) -> Address {
        self.workspace + LISTS_OFFSET + 8 * class_of(size).0 as u64
    }

    #[inline]
    fn taken(&self, memory: &impl Memory) -> Result<Range<Address>, Fault> {
        Ok(memory.word(self.workspace + LOW_OFFSET)?..memory.word(self.workspace + HIGH_OFFSET)?)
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
        let (list, bytes) = (self.list_for(size), class_of(size).1);
        let block = match engine.word(list)? {
            0 if self.claimed + bytes > engine.heap_room().min(self.most_bytes) => return Ok(None),
            0 => {
                let start = engine.claim_heap(self.claimed, bytes);
                let taken = self.taken(engine)?;
                let low = if taken.is_empty() { start } else { taken.start.min(start) };
                engine.set_word(self.workspace + LOW_OFFSET, low)?;
                engine.set_word(self.workspace + HIGH_OFFSET, taken.end.max(start + bytes))?;
                self.claimed += bytes;
                start + BLOCK_HEADER_BYTES
            }
            first => {
                engine.set_word(list, engine.word(first)?)?;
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
            let (list, first) = (self.list_for(size), engine.word(self.list_for(size))?);
            engine.set_word(list, 0)?;
            let block = self.allocate(engine, size)?;
            engine.set_word(list, first)?;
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
        let is_inside = self.taken(memory)?.contains(&block) && block.is_multiple_of(GRAIN);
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
            let list = self.list_for(header.size());
            memory.set_word(block - BLOCK_HEADER_BYTES, header.0 ^ (LIVE ^ FREE) << SIZE_BITS)?;
            memory.set_word(block, memory.word(list)?)?;
            memory.set_word(list, block)?;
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
        let Range { start: low, end: high } = self.taken(memory).unwrap_or_default();
        let at = move |start: Address| {
            let header = BlockHeader(memory.word(start).ok().filter(|_| start < high)?);
            let (size, is_free) = (header.size(), header.tag() == FREE);
            let block =
                ManualBlock { address: start + BLOCK_HEADER_BYTES, size, is_free, site: header.site() };
            (is_free || header.tag() == LIVE).then_some(block)
        };
        std::iter::successors(at(low), move |block| {
            at(block.address - BLOCK_HEADER_BYTES + class_of(block.size).1)
        })
    }
}

#[inline]
pub(crate) fn allocate<E: Engine>(cx: &mut Context<E>, &[size, ..]: &Arguments) -> Outcome {
    Ok(cx.runtime.blocks.allocate_or_fail(cx.engine, size)?)
}

#[inline]
pub(crate) fn free<E: Engine>(cx: &mut Context<E>, &[block, ..]: &Arguments) -> Outcome {
    cx.runtime.blocks.free(cx.engine, block)?;
    Ok(0)
}

pub(crate) fn resize<E: Engine>(cx: &mut Context<E>, &[block, size, ..]: &Arguments) -> Outcome {
    let blocks = &mut cx.runtime.blocks;
    Ok(blocks.resize(cx.engine, block, size)?.ok_or_else(|| blocks.exhausted(size))?)
}
