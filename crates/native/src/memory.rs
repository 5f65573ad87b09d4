//! The running program's memory and stack, as the runtime sees them.

use std::ops::Range;
use std::{ptr, slice};

use memmap2::{MmapMut, MmapOptions};
use uplevel_lir::SiteId;
use uplevel_runtime::{Address, Engine, Fault, Memory};

use crate::Image;

/// Address space, of which only what is touched takes memory.
const HEAP_RESERVATION_BYTES: usize = 16 << 30;
const SMALLEST_RESERVATION_BYTES: usize = 1 << 20;

/// Native code is not confined: an address is trusted, and a wrong one ends in a signal.
pub(crate) struct NativeEngine<'a> {
    pub image: &'a Image<'a>,
    /// Where the image is loaded.
    pub base: Address,
    pub stack: Range<Address>,
    /// The newest frame of generated code, while the runtime runs or after a signal.
    pub top: Option<Frame>,
    heap: Option<MmapMut>,
}

#[derive(Clone, Copy)]
pub(crate) struct Frame {
    /// Just past the first byte of the instruction that it stands at, as a return address is.
    pub resumes_at: Address,
    pub pointer: Address,
}

impl Frame {
    /// The frame that called the one at `pointer`.
    ///
    /// # Safety
    /// Two words at `pointer` must be readable.
    pub(crate) unsafe fn caller_of(pointer: Address) -> Frame {
        // SAFETY: as the caller promises.
        let [pointer, resumes_at] = unsafe { ptr::read_unaligned(pointer as *const [Address; 2]) };
        Frame { resumes_at, pointer }
    }
}

impl<'a> NativeEngine<'a> {
    pub(crate) fn new(image: &'a Image<'a>, base: Address, stack: Range<Address>) -> Self {
        NativeEngine { image, base, stack, top: None, heap: None }
    }

    pub(crate) fn offset_of(&self, code: Address) -> Option<u32> {
        let offset = code.checked_sub(self.base)?;
        (offset <= self.image.text.len() as u64).then_some(offset as u32)
    }

    /// `None` beyond the main program's frame, or where a stray store has broken the chain.
    fn caller(&self, frame: Frame) -> Option<Frame> {
        if !(self.stack.start..self.stack.end - 16).contains(&frame.pointer) {
            return None;
        }
        // SAFETY: the two words lie inside the stack's mapping.
        let caller = unsafe { Frame::caller_of(frame.pointer) };
        (caller.pointer > frame.pointer && self.offset_of(caller.resumes_at).is_some()).then_some(caller)
    }

    fn site_of(&self, frame: Frame) -> Option<SiteId> {
        self.image.site_at(self.offset_of(frame.resumes_at)?.checked_sub(1)?)
    }

    /// Where each activation stands, the newest first. One that is still in its prologue is left out.
    pub(crate) fn sites(&self) -> impl Iterator<Item = SiteId> {
        std::iter::successors(self.top, |&frame| self.caller(frame)).filter_map(|frame| self.site_of(frame))
    }

    /// Takes less address space where the process may not have so much.
    fn heap(&mut self) -> Option<&mut MmapMut> {
        if self.heap.is_none() {
            let sizes = std::iter::successors(Some(HEAP_RESERVATION_BYTES), |bytes| Some(bytes / 2));
            self.heap = sizes
                .take_while(|&bytes| bytes >= SMALLEST_RESERVATION_BYTES)
                .find_map(|bytes| MmapOptions::new().len(bytes).no_reserve_swap().map_anon().ok());
        }
        self.heap.as_mut()
    }
}

/// A slice may not start at null or be absurdly long, even if it is never read.
#[inline]
fn plausible(address: Address, length: u64) -> Result<(), Fault> {
    if address == 0 || length > isize::MAX as u64 { Err(Fault::at_address(address)) } else { Ok(()) }
}

impl Memory for NativeEngine<'_> {
    #[inline]
    fn bytes(&self, address: Address, length: u64) -> Result<&[u8], Fault> {
        plausible(address, length)?;
        // SAFETY: the program names its own memory, or has made a mistake that it chose not to have checked.
        Ok(unsafe { slice::from_raw_parts(address as *const u8, length as usize) })
    }

    #[inline]
    fn bytes_mut(&mut self, address: Address, length: u64) -> Result<&mut [u8], Fault> {
        plausible(address, length)?;
        // SAFETY: as for `bytes`; the borrow of `self` keeps other slices from being alive.
        Ok(unsafe { slice::from_raw_parts_mut(address as *mut u8, length as usize) })
    }

    #[inline]
    fn copy(&mut self, to: Address, from: Address, length: u64) -> Result<(), Fault> {
        /// Two pieces that together cover `N..=2 * N` bytes; for small objects a call would cost more.
        #[inline(always)]
        unsafe fn ends<const N: usize>(to: *mut u8, from: *const u8, length: usize) {
            // SAFETY: both pieces lie inside the stretches, and both are read before either is written.
            unsafe {
                let (head, tail) =
                    (from.cast::<[u8; N]>().read(), from.add(length - N).cast::<[u8; N]>().read());
                to.cast::<[u8; N]>().write(head);
                to.add(length - N).cast::<[u8; N]>().write(tail);
            }
        }
        plausible(to.min(from), length)?;
        let (to, from, length) = (to as *mut u8, from as *const u8, length as usize);
        // SAFETY: as for `bytes`.
        unsafe {
            match length {
                16..=32 => ends::<16>(to, from, length),
                _ => ptr::copy(from, to, length),
            }
        }
        Ok(())
    }
}

impl Engine for NativeEngine<'_> {
    fn heap_room(&mut self) -> u64 {
        self.heap().map_or(0, |heap| heap.len() as u64)
    }

    fn claim_heap(&mut self, distance: u64, _: u64) -> Address {
        self.heap().map_or(0, |heap| heap.as_mut_ptr() as Address) + distance
    }

    fn update_roots(
        &mut self,
        mut update: impl FnMut(&mut Self, Address) -> Result<Address, Fault>,
    ) -> Result<(), Fault> {
        let image = self.image;
        let data = self.base + image.data_offset() as u64;
        let mut next = self.top;
        while let Some(frame) = next {
            let temporaries = self.offset_of(frame.resumes_at).map_or(&[][..], |at| image.references_at(at));
            let temporaries =
                temporaries.iter().map(|&offset| frame.pointer.wrapping_add_signed(i64::from(offset)));
            let slots =
                self.site_of(frame).into_iter().flat_map(|site| image.program.root_slots(site)).map(|slot| {
                    let owner = image.program.slots[slot].owner;
                    let area = owner
                        .map_or(data, |owner| frame.pointer.wrapping_add_signed(image.area_offsets[owner]));
                    area + image.slots.offsets[slot]
                });
            for root in temporaries.chain(slots) {
                let moved = update(self, self.word(root)?)?;
                self.set_word(root, moved)?;
            }
            next = self.caller(frame);
        }
        Ok(())
    }
}
