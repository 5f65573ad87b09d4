//! Room for compiling a large source, where taking memory page by page would cost a third of the time.

/// Below this, clearing one huge page takes longer than the faults that it saves.
const SMALLEST_SOURCE_BYTES: usize = 48 << 10;
const ROOM_FOR_A_BYTE: usize = 128;
const MOST_ROOM: usize = 256 << 20;
const USUAL_MOST_MAPPINGS: i32 = 65536;

/// Only address space is taken, and nothing depends on whether the system follows the advice.
pub(crate) fn prepare_for(source_bytes: usize) {
    if source_bytes < SMALLEST_SOURCE_BYTES {
        return;
    }
    let room = source_bytes.saturating_mul(ROOM_FOR_A_BYTE).min(MOST_ROOM);
    // SAFETY: the advice changes no contents, and is for pages of a block that we own.
    unsafe {
        // The block must come from the heap, and stay part of it when it is freed.
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, -1);
        let block = std::hint::black_box(libc::memalign(4096, room));
        libc::madvise(block, room, libc::MADV_HUGEPAGE);
        libc::free(block);
        libc::mallopt(libc::M_MMAP_MAX, USUAL_MOST_MAPPINGS);
    }
}
