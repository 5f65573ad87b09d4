//! From a convention and the size of each part to offsets in a frame.

use std::ops::Range;

use crate::{Growth, Links, Organisation, Part, WORD};

/// Where an argument is as a routine is entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    Register(u8),
    /// So many bytes above the lowest address of the arguments.
    Memory(u64),
}

#[derive(Clone, Debug, Default)]
pub struct ArgumentPlaces {
    pub arrivals: Vec<Arrival>,
    /// Of those in memory.
    pub bytes: u64,
}

impl Organisation {
    /// Each item is the size of an aggregate, or `None` for a scalar. The first scalars get the registers.
    pub fn place_arguments(&self, aggregates: impl Iterator<Item = Option<u64>>) -> ArgumentPlaces {
        let mut places = ArgumentPlaces::default();
        let mut registers = 0..self.registers.arguments;
        for aggregate in aggregates {
            if aggregate.is_none()
                && let Some(register) = registers.next()
            {
                places.arrivals.push(Arrival::Register(register));
            } else {
                places.arrivals.push(Arrival::Memory(places.bytes));
                places.bytes += aggregate.unwrap_or(WORD).next_multiple_of(WORD);
            }
        }
        places
    }

    /// Lays out a frame. The link cells take a word each if it `is_called`, which the main program is not;
    /// `bytes_of` gives the other parts' sizes.
    pub fn frame_layout(&self, is_called: bool, bytes_of: impl Fn(Part) -> u64) -> FrameLayout {
        let mut parts = Vec::new();
        let (mut grown, mut frame_pointer) = (0, 0);
        for &part in &self.frame.parts {
            let bytes = match part {
                Part::FramePointer => {
                    frame_pointer = grown;
                    0
                }
                Part::StaticLink if self.strategy.links == Links::None => 0,
                Part::StaticLink | Part::DynamicLink | Part::ReturnAddress => WORD * u64::from(is_called),
                _ => bytes_of(part).next_multiple_of(if self.frame.aligned { 2 * WORD } else { WORD }),
            };
            parts.push((part, grown..grown + bytes as i64));
            grown += bytes as i64;
        }
        for (_, range) in &mut parts {
            *range = range.start - frame_pointer..range.end - frame_pointer;
        }
        FrameLayout { growth: self.memory.stack_growth, parts }
    }
}

/// A *height* is a distance from the frame pointer in the direction of growth; an *offset* is a difference
/// of addresses. Both are in bytes.
#[derive(Clone, Debug)]
pub struct FrameLayout {
    growth: Growth,
    parts: Vec<(Part, Range<i64>)>,
}

impl FrameLayout {
    /// The heights of each part, in the order of growth.
    pub fn parts(&self) -> impl Iterator<Item = (Part, Range<i64>)> {
        self.parts.iter().cloned()
    }

    pub fn heights(&self, part: Part) -> Option<Range<i64>> {
        self.parts().find(|&(known, _)| known == part).map(|(_, heights)| heights)
    }

    pub fn start(&self) -> i64 {
        self.parts.first().map_or(0, |(_, heights)| heights.start)
    }

    pub fn end(&self) -> i64 {
        self.parts.last().map_or(0, |(_, heights)| heights.end)
    }

    /// The height up to which the caller builds the frame: past the arguments, the result and the static link.
    pub fn handed_over(&self) -> i64 {
        let written = self
            .parts()
            .filter(|(part, _)| matches!(part, Part::Arguments | Part::Result | Part::StaticLink));
        written
            .filter(|(_, heights)| !heights.is_empty())
            .map(|(_, heights)| heights.end)
            .max()
            .unwrap_or(self.start())
    }

    /// The offset of a part's lowest byte, if the frame has that part and it is not empty.
    pub fn offset_of(&self, part: Part) -> Option<i64> {
        let heights = self.heights(part).filter(|heights| !heights.is_empty())?;
        Some(self.growth.offset(heights.start, (heights.end - heights.start) as u64))
    }

    /// The offset of something `bytes` long that starts `position` bytes of growth into a part.
    pub fn offset_in(&self, part: Part, position: u64, bytes: u64) -> i64 {
        let heights = self.heights(part).expect("the convention has a part for all that it must hold");
        self.growth.offset(heights.start + position as i64, bytes)
    }
}
