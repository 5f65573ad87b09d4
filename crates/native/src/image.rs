//! A compiled program: position-independent bytes, and the tables that tell what its code is doing.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use uplevel_lir::{FunctionId, Program, SiteId};

use crate::frames::SlotPlaces;

/// `jmp [rip]` and then the address to jump to, which the loader fills in. The code reaches the runtime
/// through it, so it needs no other absolute address.
pub(crate) const GATE_JUMP: [u8; 6] = [0xff, 0x25, 0, 0, 0, 0];
pub(crate) const GATE_BYTES: usize = 16;
pub(crate) const PAGE_BYTES: usize = 4096;

pub struct Image<'a> {
    pub(crate) program: &'a Program,
    /// The gate, the constants and the code. Zeroed static data follows, from the next page on.
    pub(crate) text: Vec<u8>,
    pub(crate) entry: usize,
    pub(crate) slots: SlotPlaces,
    /// From each function's frame pointer to its area of slots.
    pub(crate) area_offsets: SecondaryMap<FunctionId, i64>,
    pub(crate) largest_frame: u64,
    /// The site of each stretch of code, in order. Prologues have none.
    pub(crate) sites: Vec<(Range<u32>, SiteId)>,
    /// In order of return address; a call with no references in temporaries has none.
    pub(crate) stack_maps: Vec<StackMap>,
}

pub(crate) struct StackMap {
    pub return_address: u32,
    /// From the frame pointer to each reference.
    pub offsets: Vec<i32>,
}

impl Image<'_> {
    pub(crate) fn data_offset(&self) -> usize {
        self.text.len().next_multiple_of(PAGE_BYTES)
    }

    pub(crate) fn site_at(&self, offset: u32) -> Option<SiteId> {
        let (code, site) = self.sites.get(self.sites.partition_point(|(code, _)| code.end <= offset))?;
        code.contains(&offset).then_some(*site)
    }

    pub(crate) fn references_at(&self, return_address: u32) -> &[i32] {
        let found = self.stack_maps.binary_search_by_key(&return_address, |map| map.return_address);
        found.map_or(&[], |at| &self.stack_maps[at].offsets)
    }
}
