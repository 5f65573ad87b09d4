//! Decodes the heap: collected objects, the blocks that a program frees itself, and the holes between them.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use uplevel_lir::{HEADER_BYTES, SiteId};
use uplevel_runtime::{
    Address, BLOCK_HEADER_BYTES, BlockUse, Engine, HeapBlock, HeapMap, Mark, Object, Reachable, Runtime, Step,
};
use uplevel_snapshot::{self as snapshot, Block, BlockState, Cell, CellRole, Heap, Inspect, Value};
use uplevel_source::quantity;
use uplevel_storage::WORD;

use super::{TypedPointer, View};
use crate::execute::State;
use crate::stack::Walk;

/// So many live blocks are listed, and as many others.
const KEPT_BLOCKS: u64 = 10_000;
/// A picture folds a longer run of garbage than this, at any detail.
const LONGEST_SHOWN_RUN: u64 = 64;

/// What tells how the heap is laid out.
#[derive(Clone, Copy)]
pub(super) enum HeapSource<'v> {
    Runtime(&'v Runtime),
    /// The runtime is in the middle of a collection, and holds these roots of its own.
    Collection(&'v HeapMap, &'v [Address]),
}

#[derive(Default)]
struct Listing {
    blocks: Vec<Block>,
    live: u64,
    others: u64,
}

impl Listing {
    fn add(&mut self, state: BlockState, decode: impl FnOnce(BlockState) -> Option<Block>) {
        let count = if state == BlockState::Live { &mut self.live } else { &mut self.others };
        *count += 1;
        if *count <= KEPT_BLOCKS {
            self.blocks.extend(decode(state));
        }
    }
}

impl<'v, 'a> View<'v, 'a> {
    pub(crate) fn in_collection(state: &'v State<'a>, map: &'v HeapMap, held: &'v [Address]) -> Self {
        View::of_parts(
            state,
            Walk::new(state, state.code.point_at(state.pc)),
            0,
            HeapSource::Collection(map, held),
        )
    }

    /// A step of a collection, in words.
    pub(crate) fn describe(&self, step: Step) -> String {
        let at = |address: Address| self.reader.addressing.show(self.shown(address));
        match step {
            Step::Began(what) => format!("it begins ({what})"),
            Step::MarkedRoots => "what the roots lead to is marked".to_owned(),
            Step::CopiedRoots => "what the roots lead to is copied".to_owned(),
            Step::Scanned(object) => format!("the object at {} is scanned", at(object)),
            Step::Swept(first, count) => {
                format!("the sweep frees {} from {} on", quantity(count, "object"), at(first))
            }
            Step::Released(object) => format!("the object at {} is freed, and lets go of others", at(object)),
            Step::PlannedMoves => "each marked object has its forwarding address".to_owned(),
            Step::Ended => "it has ended".to_owned(),
        }
    }

    fn shown(&self, address: Address) -> u64 {
        self.state.shown(address).unwrap_or(0)
    }

    pub(super) fn heap(&self, mut roots: Vec<Address>, pointers: Vec<TypedPointer>) -> Heap {
        let (map, held) = match self.heap {
            HeapSource::Runtime(runtime) => (Cow::Owned(runtime.heap_map(self.state)), None),
            HeapSource::Collection(map, held) => (Cow::Borrowed(map), Some(held)),
        };
        roots.extend(held.unwrap_or_default());
        roots.retain(|&root| map.holds_object(root));
        let shown_roots = held.map(|_| {
            let mut shown: Vec<u64> = roots.iter().map(|&root| self.shown(root)).collect();
            shown.sort_unstable();
            shown.dedup();
            shown
        });
        let listing = self.listing(&map, roots, pointers);

        let unit = self.reader.addressing.unit;
        let free_list = |list: &uplevel_runtime::FreeList| snapshot::FreeList {
            name: list
                .bytes
                .map_or(list.name.to_owned(), |bytes| format!("{} ({})", list.name, bytes / unit.bytes())),
            holes: list
                .holes
                .iter()
                .take(KEPT_BLOCKS as usize)
                .map(|hole| self.shown(hole + BLOCK_HEADER_BYTES))
                .collect(),
        };
        let space = |space: &uplevel_runtime::Space| snapshot::Space {
            name: space.name,
            extent: self.shown(space.extent.start)..self.shown(space.extent.end),
            filled_to: self.shown(space.filled_to),
        };
        let pointer = |&(name, address): &(&str, Address)| snapshot::Register {
            name: name.to_owned(),
            address: self.shown(address),
        };
        let zone = self.state.heap_zone();
        let room = |stack_bytes| self.code.map.heap_room(stack_bytes) / unit.bytes();
        Heap {
            omitted_blocks: listing.live + listing.others - listing.blocks.len() as u64,
            blocks: listing.blocks,
            policy: map.policy.map(|policy| policy.name()),
            collector: map.collector.map(|collector| collector.name()),
            spaces: map.spaces.iter().map(space).collect(),
            free_lists: map.free_lists.iter().map(free_list).collect(),
            pointers: map.pointers.iter().map(pointer).collect(),
            remembered: map.remembered.iter().map(|&field| self.shown(field)).collect(),
            roots: shown_roots,
            shared_room: zone.faces_stack.then(|| room(0)),
            gap: zone.faces_stack.then(|| room(self.state.stack_bytes() + self.state.heap_bytes)),
        }
    }

    fn listing(&self, map: &HeapMap, roots: Vec<Address>, pointers: Vec<TypedPointer>) -> Listing {
        let shapes = &self.code.compiled.ir().shapes;
        let reachable = Reachable::from(shapes, self.state, roots, |reference| map.holds_object(reference));
        let state_of = |object| if reachable.has(object) { BlockState::Live } else { BlockState::Garbage };
        let next_holes: FxHashMap<Address, Address> = map
            .free_lists
            .iter()
            .flat_map(|list| list.holes.windows(2))
            .map(|pair| (pair[0], pair[1]))
            .collect();

        let mut listing = Listing::default();
        for (block, used_as) in map.blocks.iter().zip(self.uses(&map.blocks, pointers)) {
            match block.used_as {
                BlockUse::Hole => listing
                    .add(BlockState::Free, |_| Some(self.hole(block, next_holes.get(&block.extent.start)))),
                BlockUse::Manual(site) => {
                    listing.add(BlockState::Live, |_| Some(self.manual(block, site, used_as)))
                }
                BlockUse::Object(count) => listing.add(state_of(block.contents()), |state| {
                    Some(self.framed(block, Block { count, ..self.object(map, block.contents(), state)? }))
                }),
            }
        }
        for space in &map.spaces {
            let mut run = 0;
            for object in space.objects(shapes, self.state) {
                let state = state_of(object);
                run = if state == BlockState::Garbage { run + 1 } else { 0 };
                listing.add(state, |state| match self.is_for_picture && run > LONGEST_SHOWN_RUN {
                    true => self.opaque_garbage(object),
                    false => self.object(map, object, state),
                });
            }
        }
        listing
    }

    fn opaque_garbage(&self, address: Address) -> Option<Block> {
        let bytes = Object::or_copy(&self.code.compiled.ir().shapes, self.state, address).ok()?.bytes;
        let cells = Vec::from_iter(self.blank_cell(address, bytes, CellRole::Bytes));
        Some(self.plain_block(address, bytes, BlockState::Garbage, cells))
    }

    /// What a pointer to each holds.
    pub(crate) fn blocks_in_use(&self, map: &HeapMap) -> Vec<Address> {
        let blocks =
            map.blocks.iter().filter(|block| block.used_as != BlockUse::Hole).map(HeapBlock::contents);
        let shapes = &self.code.compiled.ir().shapes;
        blocks.chain(map.spaces.iter().flat_map(|space| space.objects(shapes, self.state))).collect()
    }

    /// One of [`Self::blocks_in_use`], as it is before anything points at it.
    pub(crate) fn block_at(&self, map: &HeapMap, address: Address) -> Option<Block> {
        match map.blocks.iter().find(|block| block.contents() == address) {
            Some(block @ HeapBlock { used_as: BlockUse::Manual(site), .. }) => {
                Some(self.manual(block, *site, None))
            }
            _ => self.object(map, address, BlockState::Live),
        }
    }

    fn plain_block(&self, address: Address, bytes: u64, state: BlockState, cells: Vec<Cell>) -> Block {
        let (address, size) = (self.shown(address), bytes.div_ceil(self.reader.addressing.unit.bytes()));
        Block {
            address,
            size,
            state,
            type_name: None,
            line: None,
            count: None,
            mark: None,
            forwarded_to: None,
            cells,
        }
    }

    fn blank_cell(&self, address: Address, bytes: u64, role: CellRole) -> Option<Cell> {
        (bytes > 0).then(|| self.reader.cell(address, bytes, role, "", Default::default()))
    }

    fn line_of(&self, site: Option<SiteId>) -> Option<u32> {
        let compiled = self.code.compiled;
        site.filter(|&site| compiled.ir().sites.is_valid(site) && !compiled.is_in_library(site))
            .map(|site| compiled.line(site))
    }

    fn object(&self, map: &HeapMap, address: Address, state: BlockState) -> Option<Block> {
        let (compiled, reader) = (self.code.compiled, &self.reader);
        let object = Object::or_copy(&compiled.ir().shapes, self.state, address).ok()?;
        let (shape, body, length) = (object.header.shape(), address + HEADER_BYTES, object.header.length());
        let ty = compiled.lowered.allocations[shape].and_then(|expr| compiled.tree.type_of(expr).target());
        let copy = Some(object.address).filter(|&copy| copy != address);
        let with_length = |cells| ("length", (length.to_string(), None), cells);
        let (name, content, mut cells) = match ty {
            _ if copy.is_some() => {
                let rest = self.blank_cell(body, object.bytes - HEADER_BYTES, CellRole::Unused);
                ("forwarded", reader.pointer(copy), Vec::from_iter(rest))
            }
            Some(ty) if compiled.tree.types[ty].element().is_none() => {
                ("", Default::default(), reader.block_cells(reader.value(body, ty)))
            }
            Some(ty) => with_length(reader.block_cells(reader.sequence(body, ty, length))),
            None => with_length(Vec::from_iter((length > 0).then(|| reader.string_cell(body, length)))),
        };
        cells.insert(0, reader.cell(address, HEADER_BYTES, CellRole::Header, name, content));
        Some(Block {
            type_name: Some(ty.map_or("string", |ty| &compiled.tree.types[ty].name).to_owned()),
            line: self.line_of(compiled.ir().shapes[shape].site),
            mark: map.marks.get(&address).map(|mark| match mark {
                Mark::Reached => snapshot::Mark::Reached,
                Mark::Scanned => snapshot::Mark::Scanned,
            }),
            forwarded_to: copy.or(map.destinations.get(&address).copied()).map(|to| self.shown(to)),
            ..self.plain_block(address, object.bytes, state, cells)
        })
    }

    /// Adds the allocator's header, and what it gave beyond the request if that is more than alignment.
    fn framed(&self, block: &HeapBlock, mut contents: Block) -> Block {
        let (name, value) = match contents.count {
            Some(count) => ("count", count.to_string()),
            None => ("size", quantity(contents.size, self.reader.addressing.unit.name())),
        };
        let header =
            self.reader.cell(block.extent.start, BLOCK_HEADER_BYTES, CellRole::Header, name, (value, None));
        contents.cells.insert(0, header);
        let used_to = block.contents() + block.size.max(1).next_multiple_of(WORD);
        let spare = block.extent.end - used_to;
        contents.cells.extend(self.blank_cell(used_to, spare, CellRole::Unused).filter(|_| spare > WORD));
        contents
    }

    fn hole(&self, block: &HeapBlock, next: Option<&Address>) -> Block {
        let (start, bytes) = (block.contents(), block.extent.end - block.contents());
        let link = match next {
            Some(next) => self.reader.pointer(Some(next + BLOCK_HEADER_BYTES)),
            None => ("none".to_owned(), None),
        };
        let link = self.reader.cell(start, WORD, CellRole::Header, "next hole", link);
        let cells = [link].into_iter().chain(self.blank_cell(start + WORD, bytes - WORD, CellRole::Unused));
        self.framed(
            &HeapBlock { size: bytes, ..block.clone() },
            self.plain_block(start, bytes, BlockState::Free, cells.collect()),
        )
    }

    /// A block has no type of its own, so it is shown as what the pointers to it take it for: the pointer
    /// nearest to its start decides, and of those the first that leads to something with parts.
    fn uses(
        &self,
        blocks: &[HeapBlock],
        mut pending: Vec<TypedPointer>,
    ) -> impl Iterator<Item = Option<Value>> {
        let mut uses: Vec<Option<(Address, bool, Value)>> = vec![None; blocks.len()];
        pending.reverse();
        while let Some((ty, address)) = pending.pop() {
            let Some(at) = blocks.partition_point(|block| block.contents() <= address).checked_sub(1) else {
                continue;
            };
            let room = (blocks[at].contents() + blocks[at].size).saturating_sub(address);
            let is_raw = self.reader.program.types[ty]
                .target()
                .is_some_and(|target| self.reader.layouts.bytes(target) == 1);
            if blocks[at].used_as != BlockUse::Hole
                && uses[at].is_none_or(|(start, was_raw, _)| (address, is_raw) < (start, was_raw))
                && let Some(value) = self.reader.pointee(ty, address, room)
            {
                uses[at] = Some((address, is_raw, value));
                self.reader.for_each_pointer(value, &mut |ty, address| pending.push((ty, address)));
            }
        }
        uses.into_iter().map(|used| used.map(|(.., value)| value))
    }

    fn manual(&self, block: &HeapBlock, site: Option<SiteId>, value: Option<Value>) -> Block {
        let start = block.contents();
        let untyped_bytes = value.map_or(block.size.max(1), |value| value.address - start);
        let typed = value.into_iter().flat_map(|value| self.reader.block_cells(value));
        let cells = self.blank_cell(start, untyped_bytes, CellRole::Bytes).into_iter().chain(typed).collect();
        let contents = Block {
            type_name: value.map(|value| self.reader.type_name(value)),
            line: self.line_of(site),
            ..self.plain_block(start, block.size, BlockState::Live, cells)
        };
        self.framed(block, contents)
    }
}
