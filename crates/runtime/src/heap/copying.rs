//! The collected heap: two equal spaces, bump allocation, and Cheney's copying collector.
//!
//! Invariant: between collections every object lies in the current space, end to end from its start up to
//! the free pointer. During one, `scan <= free`: objects below `scan` point only into to-space, and those
//! from `scan` up to `free` are copied but may still point into from-space. That stretch is the work queue,
//! so the collector needs no stack, and it has finished when the two meet.

use std::ops::Range;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use uplevel_lir::{HEADER_BYTES, Header, Shape, ShapeId};

use crate::{Address, Arguments, Context, Engine, Fault, HeapCounts, Memory, Outcome, Settings};

/// Where the workspace holds the free pointer and the end of the room after it. Generated code may
/// allocate by moving the one toward the other.
pub const FREE_OFFSET: u64 = 0;
pub const LIMIT_OFFSET: u64 = 8;
pub(crate) const WORKSPACE_BYTES: u64 = 16;

const FIRST_SPACE_BYTES: u64 = 256 << 10;
/// While a space is smaller than this, memory is spent freely to make collections rare.
const ROOMY_BYTES: u64 = 16 << 20;
const POISON: u8 = 0xde;

#[derive(Clone)]
pub(crate) struct CopyingHeap {
    workspace: Address,
    shapes: Arc<PrimaryMap<ShapeId, Shape>>,
    settings: Settings,
    /// The current space, and how far from the start of the heap zone it lies.
    space: Range<Address>,
    distance: u64,
    /// The size that the spaces should have from the next collection on.
    next_bytes: u64,
    counts: HeapCounts,
}

impl CopyingHeap {
    pub(crate) fn new(
        workspace: Address,
        shapes: Arc<PrimaryMap<ShapeId, Shape>>,
        settings: Settings,
    ) -> Self {
        let next_bytes = if settings.heap_bytes.is_some() { u64::MAX } else { FIRST_SPACE_BYTES };
        CopyingHeap {
            workspace,
            shapes,
            settings,
            space: 0..0,
            distance: 0,
            next_bytes,
            counts: Default::default(),
        }
    }

    pub(crate) fn objects(&self, memory: &impl Memory) -> Range<Address> {
        self.space.start..memory.word(self.workspace + FREE_OFFSET).unwrap_or(self.space.start)
    }

    pub(crate) fn counts(&self, memory: &impl Memory) -> HeapCounts {
        HeapCounts { peak_bytes: self.counts.peak_bytes.max(length(&self.objects(memory))), ..self.counts }
    }

    /// The largest object that fits without a collection.
    pub(crate) fn free_bytes(&mut self, engine: &mut impl Engine) -> Result<u64, Fault> {
        if self.space.is_empty() {
            self.make_room(engine, 0, &mut [])?;
        }
        Ok(self.space.end - self.objects(engine).end)
    }

    /// A new object with only its header set. `held` are references that the caller still needs.
    #[inline]
    pub(crate) fn allocate(
        &mut self,
        engine: &mut impl Engine,
        shape: ShapeId,
        length: u32,
        held: &mut [Address],
    ) -> Result<Address, Fault> {
        let bytes = self.shapes[shape].bytes(u64::from(length));
        let mut object = engine.word(self.workspace + FREE_OFFSET)?;
        if object + bytes > engine.word(self.workspace + LIMIT_OFFSET)? {
            object = self.make_room(engine, bytes, held)?;
        }
        engine.set_word(self.workspace + FREE_OFFSET, object + bytes)?;
        engine.set_word(object, Header::new(shape, length).0)?;
        Ok(object)
    }

    /// Collects, into larger spaces if need be, until `wanted` bytes are free. Returns the free pointer.
    #[inline(never)]
    fn make_room(
        &mut self,
        engine: &mut impl Engine,
        wanted: u64,
        held: &mut [Address],
    ) -> Result<Address, Fault> {
        let largest_space = (engine.heap_room().min(self.settings.heap_bytes.unwrap_or(u64::MAX)) / 2) & !7;
        loop {
            let roots = self.flip(engine, largest_space, held)?;
            let live = self.objects(engine);
            let needed = length(&live) + wanted;
            // The work of a collection, roots included, is repaid by as much allocation or more.
            let work = needed + roots * 16;
            self.next_bytes = self.next_bytes.max(2 * work + (6 * work).min(ROOMY_BYTES));
            if needed <= length(&self.space) {
                let limit = if self.settings.gc_stress { live.end } else { self.space.end };
                engine.set_word(self.workspace + LIMIT_OFFSET, limit)?;
                return Ok(live.end);
            }
            if needed > largest_space {
                engine.set_word(self.workspace + LIMIT_OFFSET, live.end)?;
                return Err(Fault::HeapExhausted { wanted, in_use: length(&live), halved: true });
            }
        }
    }

    /// The distance and size of the next to-space. Spaces of `n` bytes lie at 0 and at `n`. They grow by
    /// moving from the near one to a new far one, or at least twofold, so to-space never overlaps from-space.
    fn next_space(&self, largest: u64) -> (u64, u64) {
        let bytes = length(&self.space);
        if bytes == 0 {
            return (0, self.next_bytes.min(largest));
        }
        let grown = self.next_bytes.max(2 * bytes).min(largest) & !7;
        if self.next_bytes > bytes && grown > bytes && grown >= self.distance + bytes {
            (grown, grown)
        } else {
            (bytes - self.distance, bytes)
        }
    }

    /// Moves all that can be reached to the other space. Returns the number of roots.
    fn flip<E: Engine>(&mut self, engine: &mut E, largest: u64, held: &mut [Address]) -> Result<u64, Fault> {
        self.counts = self.counts(engine);
        let from = self.objects(engine);
        let (distance, bytes) = self.next_space(largest);
        // Claiming both spaces at once keeps the stack from growing into the one that is idle.
        engine.claim_heap(0, 2 * bytes);
        let start = engine.claim_heap(distance, bytes);

        let mut cheney = Cheney { shapes: &self.shapes, from: from.clone(), free: start };
        let mut roots = 0;
        if !from.is_empty() {
            self.counts.collections += 1;
            for reference in held {
                *reference = cheney.forward(engine, *reference)?;
            }
            engine.update_roots(|engine, reference| {
                roots += 1;
                cheney.forward(engine, reference)
            })?;
            cheney.scan(engine, start)?;
            if self.settings.gc_stress {
                engine.bytes_mut(from.start, length(&from))?.fill(POISON);
            }
        }
        (self.space, self.distance) = (start..start + bytes, distance);
        engine.set_word(self.workspace + FREE_OFFSET, cheney.free)?;
        Ok(roots)
    }
}

fn length(range: &Range<Address>) -> u64 {
    range.end - range.start
}

struct Cheney<'a> {
    shapes: &'a PrimaryMap<ShapeId, Shape>,
    from: Range<Address>,
    free: Address,
}

impl<'a> Cheney<'a> {
    /// Where the object is from now on. Null and constants lie outside from-space and stay as they are.
    #[inline(always)]
    fn forward(&mut self, memory: &mut impl Memory, object: Address) -> Result<Address, Fault> {
        if !self.from.contains(&object) {
            return Ok(object);
        }
        let header = Header(memory.word(object)?);
        if header.is_forwarding_address() {
            return Ok(header.0);
        }
        let bytes = self.shape(header, object)?.bytes(header.length());
        let copy = self.free;
        memory.copy(copy, object, bytes)?;
        memory.set_word(object, copy)?;
        self.free += bytes;
        Ok(copy)
    }

    fn scan(&mut self, memory: &mut impl Memory, mut scan: Address) -> Result<(), Fault> {
        while scan < self.free {
            let header = Header(memory.word(scan)?);
            let shape = self.shape(header, scan)?;
            for &offset in &shape.references {
                self.forward_field(memory, scan + offset)?;
            }
            if shape.elements_are_references {
                for index in 0..header.length() {
                    self.forward_field(memory, scan + HEADER_BYTES + index * 8)?;
                }
            }
            scan += shape.bytes(header.length());
        }
        Ok(())
    }

    #[inline(always)]
    fn forward_field(&mut self, memory: &mut impl Memory, field: Address) -> Result<(), Fault> {
        let moved = self.forward(memory, memory.word(field)?)?;
        memory.set_word(field, moved)
    }

    /// Only an unchecked store out of bounds can have spoilt a header.
    #[inline(always)]
    fn shape(&self, header: Header, object: Address) -> Result<&'a Shape, Fault> {
        match self.shapes.get(header.shape()) {
            Some(shape) => Ok(shape),
            None => Err(Fault::WildAddress(object)),
        }
    }
}

pub(crate) fn new_record<E: Engine>(cx: &mut Context<E>, &[shape, ..]: &Arguments) -> Outcome {
    Ok(cx.runtime.objects.allocate(cx.engine, ShapeId::from_u32(shape as u32), 0, &mut [])?)
}

pub(crate) fn new_sequence<E: Engine>(
    cx: &mut Context<E>,
    &[shape, length, fill, ..]: &Arguments,
) -> Outcome {
    let length = length as i64;
    let Ok(count) = u32::try_from(length) else {
        return Err(Fault::library(format!("an array cannot have {length} elements")).into());
    };
    let heap = &mut cx.runtime.objects;
    let id = ShapeId::from_u32(shape as u32);
    let Shape { element_bytes, elements_are_references, .. } = heap.shapes[id];
    let mut fill = [fill];
    let held = if elements_are_references { &mut fill[..] } else { &mut [] };
    let object = heap.allocate(cx.engine, id, count, held)?;

    let elements = cx.engine.bytes_mut(object + HEADER_BYTES, u64::from(count) * element_bytes)?;
    let [fill] = fill;
    match element_bytes {
        8 => elements.as_chunks_mut().0.fill(fill.to_le_bytes()),
        4 => elements.as_chunks_mut().0.fill((fill as u32).to_le_bytes()),
        2 => elements.as_chunks_mut().0.fill((fill as u16).to_le_bytes()),
        _ => elements.fill(fill as u8),
    }
    Ok(object)
}
