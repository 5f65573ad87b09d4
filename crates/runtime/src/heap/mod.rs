//! The heaps. A program uses one or the other, so each has the engine's whole heap zone to itself.

pub(crate) mod copying;
pub(crate) mod manual;

#[derive(Clone, Copy, Debug, Default)]
pub struct HeapCounts {
    pub collections: u64,
    /// The most that blocks, live or not, ever took at once.
    pub peak_bytes: u64,
}
