//! The simulated memory: its bytes, and their [shadows](uplevel_lir::UNSET).

use std::io;
use std::ops::Range;

use uplevel_lir::{Type, UNSET};
use uplevel_runtime::{Address, Fault, no_addresses, repeat_shadow};

use crate::Compiled;
use crate::map::{MemoryMap, PAGE_BYTES};
use crate::replay::pages::Writes;

const READABLE_FROM: u32 = PAGE_BYTES as u32;

pub(crate) struct Memory {
    bytes: Box<[u8]>,
    /// With the top bits inverted, so that what was never touched is not set. Empty in a run that keeps no track.
    shadows: Box<[u8]>,
    writable_from: u32,
    /// Told of every write in a run that keeps track.
    pub writes: Writes,
}

/// Untouched pages cost nothing, so a large memory is as quick to make as a small one.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(length: usize) -> io::Result<Box<[T]>> {
    bytemuck::try_zeroed_slice_box(length)
        .map_err(|()| no_addresses(length * size_of::<T>(), "the model machine"))
}

impl Memory {
    pub(crate) fn new(compiled: Compiled, map: &MemoryMap, tracked: bool) -> io::Result<Memory> {
        let length = map.zones.end as usize;
        let (bytes, shadows) = (zeroed(length)?, zeroed(if tracked { length } else { 0 })?);
        let mut memory = Memory { bytes, shadows, writable_from: 0, writes: Writes::default() };
        for (constant, bytes) in &compiled.ir().constants {
            let start = map.constants[constant] as usize;
            memory.bytes[start..start + bytes.len()].copy_from_slice(bytes);
        }
        memory.mark(map.constants_start() as usize..map.zones.start as usize, 0);
        memory.writable_from = map.workspace.try_into().map_err(|_| io::ErrorKind::OutOfMemory)?;
        Ok(memory)
    }

    pub(crate) fn layers(&mut self) -> [&mut [u8]; 2] {
        [&mut self.bytes, &mut self.shadows]
    }

    #[inline(always)]
    fn range(&self, address: Address, length: u64, lowest: u32) -> Result<Range<usize>, Fault> {
        // Two numbers that are not negative as signed ones cannot overflow, so no test asks whether they do.
        let is_sane = address as i64 >= i64::from(lowest) && length as i64 >= 0;
        if is_sane && address + length <= self.bytes.len() as u64 {
            Ok(address as usize..(address + length) as usize)
        } else {
            Err(Fault::at_address(address))
        }
    }

    #[inline(always)]
    pub(crate) fn mark(&mut self, range: Range<usize>, shadow: u64) {
        if let Some(shadows) = self.shadows.get_mut(range.clone()) {
            repeat_shadow(shadows, shadow ^ UNSET);
            self.writes.note(range);
        }
    }

    #[inline(always)]
    pub(crate) fn read(&self, address: Address, length: u64) -> Result<&[u8], Fault> {
        Ok(&self.bytes[self.range(address, length, READABLE_FROM)?])
    }

    #[inline(always)]
    pub(crate) fn write(&mut self, address: Address, length: u64, is_set: bool) -> Result<&mut [u8], Fault> {
        let range = self.range(address, length, self.writable_from)?;
        self.mark(range.clone(), if is_set { 0 } else { UNSET });
        Ok(&mut self.bytes[range])
    }

    /// Of bytes that can be read.
    #[inline(always)]
    pub(crate) fn is_set(&self, address: Address, length: u64) -> bool {
        self.set_length(address, length) == length
    }

    /// How many of the bytes come before the first that is not set.
    pub(crate) fn set_length(&self, address: Address, length: u64) -> u64 {
        let shadows = self.shadows.get(address as usize..(address + length) as usize).unwrap_or_default();
        shadows.iter().position(|&shadow| shadow & UNSET as u8 == 0).map_or(length, |at| at as u64)
    }

    /// Of at most eight bytes.
    #[inline(always)]
    pub(crate) fn shadow(&self, address: Address, length: u64) -> u64 {
        let mut word = UNSET.to_le_bytes();
        if let Some(shadows) = self.shadows.get(address as usize..(address + length) as usize) {
            word[..length as usize].copy_from_slice(shadows);
        }
        u64::from_le_bytes(word) ^ UNSET
    }

    /// The value, and with `TRACK` its shadow.
    #[inline(always)]
    pub(crate) fn load<const TRACK: bool>(&self, ty: Type, address: Address) -> Result<(u64, u64), Fault> {
        let (bits, shadow) = match ty.bytes() {
            8 => return self.load_bytes::<8, TRACK>(address),
            4 => self.load_bytes::<4, TRACK>(address)?,
            2 => self.load_bytes::<2, TRACK>(address)?,
            _ => self.load_bytes::<1, TRACK>(address)?,
        };
        Ok((ty.extend(bits), shadow))
    }

    #[inline(always)]
    fn load_bytes<const N: usize, const TRACK: bool>(&self, address: Address) -> Result<(u64, u64), Fault> {
        let mut word = [0; 8];
        word[..N].copy_from_slice(self.read(address, N as u64)?);
        Ok((u64::from_le_bytes(word), if TRACK { self.shadow(address, N as u64) } else { 0 }))
    }

    #[inline(always)]
    pub(crate) fn store<const TRACK: bool>(
        &mut self,
        ty: Type,
        address: Address,
        bits: u64,
        shadow: u64,
    ) -> Result<(), Fault> {
        match ty.bytes() {
            8 => self.store_bytes::<8, TRACK>(address, bits, shadow),
            4 => self.store_bytes::<4, TRACK>(address, bits, shadow),
            2 => self.store_bytes::<2, TRACK>(address, bits, shadow),
            _ => self.store_bytes::<1, TRACK>(address, bits, shadow),
        }
    }

    #[inline(always)]
    fn store_bytes<const N: usize, const TRACK: bool>(
        &mut self,
        address: Address,
        bits: u64,
        shadow: u64,
    ) -> Result<(), Fault> {
        let range = self.range(address, N as u64, self.writable_from)?;
        if TRACK && let Some(shadows) = self.shadows.get_mut(range.clone()) {
            shadows.copy_from_slice(&(shadow ^ UNSET).to_le_bytes()[..N]);
            self.writes.note(range.clone());
        }
        self.bytes[range].copy_from_slice(&bits.to_le_bytes()[..N]);
        Ok(())
    }

    /// Shadows go along.
    #[inline(always)]
    pub(crate) fn copy<const TRACK: bool>(
        &mut self,
        to: Address,
        from: Address,
        length: u64,
    ) -> Result<(), Fault> {
        let (to, from) =
            (self.range(to, length, self.writable_from)?, self.range(from, length, READABLE_FROM)?);
        self.bytes.copy_within(from.clone(), to.start);
        if TRACK && !self.shadows.is_empty() {
            self.shadows.copy_within(from, to.start);
            self.writes.note(to);
        }
        Ok(())
    }

    #[inline(always)]
    pub(crate) fn unset<const TRACK: bool>(
        &mut self,
        address: Address,
        length: u64,
        cleared: bool,
        is_set: bool,
    ) -> Result<(), Fault> {
        let range = self.range(address, length, self.writable_from)?;
        if TRACK {
            self.mark(range.clone(), if is_set { 0 } else { UNSET });
        }
        if cleared {
            self.bytes[range].fill(0);
        }
        Ok(())
    }
}
