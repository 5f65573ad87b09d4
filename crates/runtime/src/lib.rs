//! What a running program calls: each language's library, the heap and its collector.
//!
//! It is written once, over the [`Engine`] that holds the program's memory and the [`Host`] that stands
//! for the world outside, and does not know which engine that is. All its state lies in the program's
//! memory or in the cloneable [`Runtime`], but for the open files, which the host keeps.

mod capture;
mod check;
mod engine;
mod fault;
mod guard;
mod heap;
mod host;
mod library;
mod limits;
mod primitives;
mod streams;
mod trace;

use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use uplevel_lir::{Primitive, Shape, ShapeId};

pub use capture::{CapturingHost, Tape, TapeState, Transcript};
pub use check::{
    Checker, Conduct, Death, Deed, Leak, LibraryCall, Mistake, Record, Shadowed, Shadows, Victim,
    repeat_shadow,
};
pub use engine::{Address, DirectEngine, Engine, Memory};
pub use fault::{Fault, Stop};
pub use heap::blocks::exercise::{FitRules, PaperHeap};
pub use heap::blocks::{BLOCK_HEADER_BYTES, small_blocks};
pub use heap::objects::{FREE_OFFSET, LIMIT_OFFSET, NURSERY_BYTES_OFFSET, NURSERY_OFFSET, Object, Reachable};
pub use heap::{
    BlockUse, FreeList, HeapBlock, HeapCounts, HeapMap, HeapZone, Mark, Settings, Shortage, Space, Step,
};
pub use host::{Access, File, Host, OpenFiles, Stream};
pub use library::triangle::{TriangleConsole, TriangleText};
pub use limits::{Cutoff, Limits, no_addresses};
pub use primitives::{ALLOCATING, Entry, FREEING, MAKING_STRINGS, RELEASING, REMEMBERING, entry, primitive};
pub use trace::{CallChain, ChainLink, Ending};

use guard::Guard;
use heap::blocks::Blocks;
use heap::objects::Objects;
use streams::Streams;

/// The room that every engine gives the stack.
pub const STACK_BYTES: u64 = 128 << 20;

/// The size of the workspace: zeroed memory of the program that the engine sets aside for the runtime.
pub const WORKSPACE_BYTES: u64 =
    heap::blocks::WORKSPACE_END + library::tiger::WORKSPACE_BYTES + library::c::WORKSPACE_BYTES;

/// A primitive's arguments, held as the IR holds values. Those beyond its own count mean nothing.
pub type Arguments = [u64; Primitive::MAX_ARGUMENTS];

#[derive(Clone)]
pub struct Runtime {
    workspace: Address,
    streams: Streams,
    objects: Objects,
    blocks: Blocks,
    guard: Guard,
    /// What a lack of room in the heap means, where a limit on the run is its cause.
    heap_cutoff: Option<Cutoff>,
    /// Present if the program has probes.
    pub checker: Option<Box<Checker>>,
    triangle: library::triangle::LastRead,
    pascal: library::pascal::State,
    c: library::c::State,
}

/// What a primitive works with.
struct Context<'a, E> {
    runtime: &'a mut Runtime,
    engine: &'a mut E,
    host: &'a mut dyn Host,
    /// Why the program must stop, once a primitive has found that it must.
    stop: Option<Box<Stop>>,
}

type Outcome = Result<u64, Stop>;

impl Runtime {
    pub fn new(workspace: Address, shapes: &PrimaryMap<ShapeId, Shape>, settings: Settings) -> Runtime {
        Runtime {
            workspace,
            streams: Streams::new(settings.limits),
            blocks: Blocks::new(workspace, settings.policy, settings.heap_bytes),
            objects: Objects::new(workspace, Arc::new(shapes.clone()), settings),
            guard: Guard::default(),
            heap_cutoff: (settings.limits.memory)
                .filter(|&most| settings.heap_bytes.is_none_or(|chosen| most <= chosen))
                .map(Cutoff::Memory),
            checker: None,
            triangle: Default::default(),
            pascal: Default::default(),
            c: Default::default(),
        }
    }

    /// Runs the primitive with this [`Primitive::number`].
    #[inline]
    pub fn call<E: Engine>(
        &mut self,
        number: u16,
        arguments: &Arguments,
        engine: &mut E,
        host: &mut dyn Host,
    ) -> Result<u64, Box<Stop>> {
        self.run(primitives::routine(number), arguments, engine, host)
    }

    #[inline(always)]
    fn run<E: Engine>(
        &mut self,
        routine: impl FnOnce(&mut Context<E>, &Arguments) -> Option<u64>,
        arguments: &Arguments,
        engine: &mut E,
        host: &mut dyn Host,
    ) -> Result<u64, Box<Stop>> {
        let mut context = Context { runtime: self, engine, host, stop: None };
        match routine(&mut context, arguments) {
            Some(result) => {
                // There is no reason to drop, and looking for one would cost every call.
                std::mem::forget(context.stop);
                Ok(result)
            }
            None => Err(context.stop.expect("a primitive that stops says why")),
        }
    }

    /// Hands over the output that is still buffered. [`Self::end`] does so too.
    pub fn flush(&mut self, host: &mut dyn Host) -> Result<(), Stop> {
        if host.is_watched() {
            self.streams.write(streams::StreamId::OUTPUT, self.pascal.farewell(), host)?;
        }
        Ok(self.streams.flush_all(host)?)
    }

    /// The standard output that is still buffered.
    pub fn unflushed_output(&self) -> &[u8] {
        self.streams.unflushed_output()
    }

    /// About how much memory a clone takes, apart from its checker.
    pub fn bytes(&self) -> usize {
        size_of::<Runtime>() + self.streams.bytes()
    }

    pub fn heap_counts(&self, memory: &impl Memory) -> HeapCounts {
        if self.objects.extent().is_empty() { self.blocks.counts() } else { self.objects.counts(memory) }
    }

    /// What the blocks take that the program has still to free.
    pub fn unfreed_bytes(&self) -> u64 {
        self.blocks.used_bytes()
    }

    pub fn heap_map(&self, memory: &impl Memory) -> HeapMap {
        if self.objects.extent().is_empty() {
            self.blocks.manual_map(memory)
        } else {
            self.objects.map(memory)
        }
    }
}
