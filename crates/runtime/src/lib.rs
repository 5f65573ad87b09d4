//! What a running program calls: each language's library, the heap and its collector.
//!
//! It is written once, over the [`Engine`] that holds the program's memory and the [`Host`] that stands
//! for the world outside, and does not know which engine that is. All its state lies in the program's
//! memory or in the cloneable [`Runtime`].

mod console;
mod engine;
mod fault;
mod guard;
mod heap;
mod host;
mod library;
mod primitives;
mod trace;

use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use uplevel_lir::{Primitive, Shape, ShapeId};

pub use engine::{Address, Engine, Memory};
pub use fault::{Fault, Stop};
pub use heap::{FREE_OFFSET, HeapCounts, LIMIT_OFFSET};
pub use host::{CapturingHost, Host, Stream};
pub use primitives::primitive;
pub use trace::{CallChain, ChainLink, Ending};

use console::Console;
use guard::Guard;
use heap::CopyingHeap;

/// The room that every engine gives the stack.
pub const STACK_BYTES: u64 = 128 << 20;

/// The size of the workspace: zeroed memory of the program that the engine sets aside for the runtime.
pub const WORKSPACE_BYTES: u64 = heap::WORKSPACE_BYTES + library::tiger::WORKSPACE_BYTES;

/// A primitive's arguments, held as the IR holds values. Those beyond its own count mean nothing.
pub type Arguments = [u64; Primitive::MAX_ARGUMENTS];

#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The most memory that the heap may take. Without it, the heap grows as far as the engine allows.
    pub heap_bytes: Option<u64>,
    /// Collect at every allocation, and overwrite what is left behind.
    pub gc_stress: bool,
}

#[derive(Clone)]
pub struct Runtime {
    workspace: Address,
    console: Console,
    heap: CopyingHeap,
    guard: Guard,
    triangle: library::triangle::LastRead,
}

/// What a primitive works with.
struct Context<'a, E> {
    runtime: &'a mut Runtime,
    engine: &'a mut E,
    host: &'a mut dyn Host,
}

type Outcome = Result<u64, Stop>;

impl Runtime {
    pub fn new(workspace: Address, shapes: &PrimaryMap<ShapeId, Shape>, settings: Settings) -> Runtime {
        Runtime {
            workspace,
            console: Console::default(),
            heap: CopyingHeap::new(workspace, Arc::new(shapes.clone()), settings),
            guard: Guard::default(),
            triangle: Default::default(),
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
    ) -> Result<u64, Stop> {
        let mut context = Context { runtime: self, engine, host };
        primitives::routine(number)(&mut context, arguments).or_else(|stop| self.guard.catch(stop, engine))
    }

    /// Hands over the output that is still buffered. An engine calls this whenever the program stops.
    pub fn flush(&mut self, host: &mut dyn Host) -> Result<(), Stop> {
        self.console.flush(host)
    }

    pub fn heap_counts(&self, memory: &impl Memory) -> HeapCounts {
        self.heap.counts(memory)
    }

    /// The stretch that the heap's objects fill, one after the other.
    pub fn heap_objects(&self, memory: &impl Memory) -> std::ops::Range<Address> {
        self.heap.objects(memory)
    }
}
