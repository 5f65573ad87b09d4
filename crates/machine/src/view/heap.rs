//! Decodes the heap: collected objects, and the blocks that a program frees itself.

use rustc_hash::FxHashSet;
use uplevel_lir::{HEADER_BYTES, Header, Shape};
use uplevel_runtime::{Address, BLOCK_HEADER_BYTES, ManualBlock};
use uplevel_snapshot::{Block, BlockState, CellRole, Inspect, Value};
use uplevel_source::quantity;
use uplevel_storage::WORD;

use super::{TypedPointer, View};

/// So many live blocks are listed, and as many others.
const KEPT_BLOCKS: u64 = 10_000;

#[derive(Default)]
struct Listing {
    blocks: Vec<Block>,
    live: u64,
    others: u64,
}

impl Listing {
    fn add(&mut self, state: BlockState, decode: impl FnOnce() -> Block) {
        let count = if state == BlockState::Live { &mut self.live } else { &mut self.others };
        *count += 1;
        self.blocks.extend((*count <= KEPT_BLOCKS).then(decode));
    }
}

impl<'a> View<'_, 'a> {
    /// The blocks in order of address, and how many are left out.
    pub(super) fn heap(&self, roots: Vec<Address>, pointers: Vec<TypedPointer>) -> (Vec<Block>, u64) {
        let mut listing = Listing::default();
        self.list_objects(roots, &mut listing);
        self.list_blocks(pointers, &mut listing);
        let omitted = listing.live + listing.others - listing.blocks.len() as u64;
        (listing.blocks, omitted)
    }

    fn list_objects(&self, mut pending: Vec<Address>, listing: &mut Listing) {
        let objects = self.machine.runtime.heap_objects(self.state);
        let mut live = FxHashSet::default();
        while let Some(object) = pending.pop() {
            if objects.contains(&object)
                && live.insert(object)
                && let Some((header, shape)) = self.header_at(object)
            {
                let elements = (0..header.length()).filter(|_| shape.elements_are_references);
                let offsets =
                    shape.references.iter().copied().chain(elements.map(|index| HEADER_BYTES + index * WORD));
                pending.extend(offsets.filter_map(|offset| self.state.bits(object + offset, WORD)));
            }
        }

        let mut object = objects.start;
        while let Some((header, shape)) = self.header_at(object).filter(|_| object < objects.end) {
            let state = if live.contains(&object) { BlockState::Live } else { BlockState::Garbage };
            let bytes = shape.bytes(header.length());
            listing.add(state, || self.object(object, header, bytes, state));
            object += bytes;
        }
    }

    fn header_at(&self, object: Address) -> Option<(Header, &'a Shape)> {
        let header = Header(self.state.bits(object, HEADER_BYTES)?);
        Some((header, self.code.compiled.ir().shapes.get(header.shape())?))
    }

    fn object(&self, object: Address, header: Header, bytes: u64, state: BlockState) -> Block {
        let (compiled, reader) = (self.code.compiled, &self.reader);
        let made_by = compiled.lowered.allocations[header.shape()];
        let ty = made_by.and_then(|expr| compiled.tree.type_of(expr).target());
        let (body, length) = (object + HEADER_BYTES, header.length());
        let (note, contents) = match ty {
            Some(ty) if compiled.tree.types[ty].element().is_none() => {
                (String::new(), reader.block_cells(reader.value(body, ty)))
            }
            Some(ty) => (format!("length {length}"), reader.block_cells(reader.sequence(body, ty, length))),
            None => (
                format!("length {length}"),
                Vec::from_iter((length > 0).then(|| reader.string_cell(body, length))),
            ),
        };
        let header_cell = reader.cell(object, HEADER_BYTES, CellRole::Header, "", (note, None));
        Block {
            address: header_cell.address,
            size: bytes / reader.addressing.unit.bytes(),
            state,
            type_name: Some(ty.map_or("string".to_owned(), |ty| compiled.tree.types[ty].name.clone())),
            line: made_by.map(|expr| compiled.sources.locate(compiled.tree.exprs[expr].span).line),
            cells: std::iter::once(header_cell).chain(contents).collect(),
        }
    }

    /// A block has no type of its own, so it is shown as what the pointers to it take it for: the pointer
    /// nearest to its start decides, and of those the first that leads to something with parts.
    fn list_blocks(&self, mut pending: Vec<TypedPointer>, listing: &mut Listing) {
        let blocks: Vec<ManualBlock> = self.machine.runtime.heap_blocks(self.state).collect();
        let mut uses: Vec<Option<(Address, bool, Value)>> = vec![None; blocks.len()];
        pending.reverse();
        while let Some((ty, address)) = pending.pop() {
            let Some(at) = blocks.partition_point(|block| block.address <= address).checked_sub(1) else {
                continue;
            };
            let room = (blocks[at].address + blocks[at].size).saturating_sub(address);
            let is_raw = self.reader.program.types[ty]
                .target()
                .is_some_and(|target| self.reader.layouts.bytes(target) == 1);
            if !blocks[at].is_free
                && uses[at].is_none_or(|(start, was_raw, _)| (address, is_raw) < (start, was_raw))
                && let Some(value) = self.reader.pointee(ty, address, room)
            {
                uses[at] = Some((address, is_raw, value));
                self.reader.for_each_pointer(value, &mut |ty, address| pending.push((ty, address)));
            }
        }
        for (block, used_as) in blocks.iter().zip(uses) {
            let state = if block.is_free { BlockState::Free } else { BlockState::Live };
            listing.add(state, || self.block(block, used_as.map(|(.., value)| value), state));
        }
    }

    fn block(&self, block: &ManualBlock, value: Option<Value>, state: BlockState) -> Block {
        let reader = &self.reader;
        let size = (quantity(block.size, "byte"), None);
        let mut cells = vec![reader.cell(
            block.address - BLOCK_HEADER_BYTES,
            BLOCK_HEADER_BYTES,
            CellRole::Header,
            "",
            size,
        )];
        let untyped_bytes = value.map_or(block.size.max(1), |value| value.address - block.address);
        let role = if block.is_free { CellRole::Unused } else { CellRole::Bytes };
        cells.extend(
            (untyped_bytes > 0)
                .then(|| reader.cell(block.address, untyped_bytes, role, "", Default::default())),
        );
        cells.extend(value.into_iter().flat_map(|value| reader.block_cells(value)));
        Block {
            address: self.state.shown(block.address).unwrap_or(0),
            size: block.size.div_ceil(reader.addressing.unit.bytes()),
            state,
            type_name: value.map(|value| reader.type_name(value)),
            line: block
                .site
                .filter(|&site| self.code.compiled.ir().sites.is_valid(site))
                .map(|site| self.code.compiled.line(site)),
            cells,
        }
    }
}
