//! Decodes the heap of a stopped machine.

use rustc_hash::FxHashSet;
use uplevel_lir::{HEADER_BYTES, Header, Shape};
use uplevel_runtime::Address;
use uplevel_snapshot::{Block, BlockState, CellRole, Inspect, Reader};
use uplevel_storage::WORD;

use crate::execute::{Machine, State};

/// So many live blocks are listed, and as many of garbage.
const KEPT_BLOCKS: u64 = 10_000;

/// The blocks in order of address, and how many are left out.
pub(crate) fn blocks(machine: &Machine, reader: &Reader, roots: Vec<Address>) -> (Vec<Block>, u64) {
    let state = &machine.state;
    let objects = machine.runtime.heap_objects(state);
    let mut live = FxHashSet::default();
    let mut pending = roots;
    while let Some(object) = pending.pop() {
        if objects.contains(&object)
            && live.insert(object)
            && let Some((header, shape)) = header_at(state, object)
        {
            let elements = (0..header.length()).filter(|_| shape.elements_are_references);
            let offsets =
                shape.references.iter().copied().chain(elements.map(|index| HEADER_BYTES + index * WORD));
            pending.extend(offsets.filter_map(|offset| state.bits(object + offset, WORD)));
        }
    }

    let mut blocks = Vec::new();
    let (mut live_count, mut garbage_count) = (0, 0);
    let mut object = objects.start;
    while let Some((header, shape)) = header_at(state, object).filter(|_| object < objects.end) {
        let (block_state, count) = match live.contains(&object) {
            true => (BlockState::Live, &mut live_count),
            false => (BlockState::Garbage, &mut garbage_count),
        };
        *count += 1;
        let bytes = shape.bytes(header.length());
        if *count <= KEPT_BLOCKS {
            blocks.push(block(state, reader, object, header, bytes, block_state));
        }
        object += bytes;
    }
    let omitted = live_count + garbage_count - blocks.len() as u64;
    (blocks, omitted)
}

fn header_at<'a>(state: &State<'a>, object: Address) -> Option<(Header, &'a Shape)> {
    let header = Header(state.bits(object, HEADER_BYTES)?);
    Some((header, state.code.compiled.ir().shapes.get(header.shape())?))
}

fn block(
    state: &State,
    reader: &Reader,
    object: Address,
    header: Header,
    bytes: u64,
    block_state: BlockState,
) -> Block {
    let compiled = state.code.compiled;
    let made_by = compiled.lowered.allocations[header.shape()];
    let ty = made_by.and_then(|expr| compiled.tree.type_of(expr).target());
    let (body, length) = (object + HEADER_BYTES, header.length());
    let (note, contents) = match ty {
        Some(ty) if compiled.tree.types[ty].element().is_none() => {
            (String::new(), reader.cells(body, ty, CellRole::Field, ""))
        }
        Some(ty) => (format!("length {length}"), reader.element_cells(body, ty, length)),
        None => {
            (format!("length {length}"), Vec::from_iter((length > 0).then(|| reader.text_cell(body, length))))
        }
    };
    let header_cell = reader.cell(object, HEADER_BYTES, CellRole::Header, "", (note, None));
    Block {
        address: header_cell.address,
        size: bytes / reader.addressing.unit.bytes(),
        state: block_state,
        type_name: ty.map_or("string".to_owned(), |ty| compiled.tree.types[ty].name.clone()),
        line: made_by.map(|expr| compiled.sources.locate(compiled.tree.exprs[expr].span).line),
        cells: std::iter::once(header_cell).chain(contents).collect(),
    }
}
