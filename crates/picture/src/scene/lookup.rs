//! From what a snapshot names to the rows of its scene, and back.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Row, Scene, Target};

/// Finds rows by address, without looking at all of them.
pub struct RowIndex<'a> {
    rows: Vec<&'a Row>,
    /// Positions in order of first address, each with the greatest end up to there.
    by_start: Vec<(usize, u64)>,
}

impl<'a> RowIndex<'a> {
    pub fn new(rows: impl IntoIterator<Item = &'a Row>) -> Self {
        let rows: Vec<&Row> = rows.into_iter().collect();
        let mut by_start: Vec<(usize, u64)> = rows.iter().map(|row| row.addresses.end).enumerate().collect();
        by_start.sort_by_key(|&(at, _)| rows[at].addresses.start);
        for next in 1..by_start.len() {
            by_start[next].1 = by_start[next].1.max(by_start[next - 1].1);
        }
        RowIndex { rows, by_start }
    }

    fn holders(&self, address: u64) -> impl Iterator<Item = usize> {
        let started = self.by_start.partition_point(|&(at, _)| self.rows[at].addresses.start <= address);
        let near = self.by_start[..started].iter().rev().take_while(move |&&(_, end)| address < end);
        near.map(|&(at, _)| at).filter(move |&at| self.rows[at].addresses.contains(&address))
    }

    /// The row that shows a byte of a cell, be it one for much that is folded.
    pub fn row_at(&self, address: u64, byte: u64) -> Option<&'a Row> {
        let nearest = self.holders(address).min_by_key(|&at| (self.rows[at].byte.abs_diff(byte), at));
        nearest.map(|at| self.rows[at])
    }

    /// The position of the row that a link leads to.
    pub(crate) fn position_of(&self, target: Target) -> Option<usize> {
        let Target::Data(address, byte) = target else {
            return self.rows.iter().position(|row| row.code.map(Target::Code) == Some(target));
        };
        // Of the values that share the cell, the last to start at or before the byte.
        let start = |at: usize| (self.rows[at].addresses.start, self.rows[at].byte);
        self.holders(address)
            .max_by_key(|&at| (Some(start(at)).filter(|&start| start <= (address, byte)), Reverse(at)))
    }
}

impl Scene {
    /// The row of a register or of an entry of the display.
    pub fn row_named(&self, place: &str) -> Option<&Row> {
        self.rows().find(|row| row.place == place && row.addresses.is_empty())
    }
}

impl Row {
    /// The addresses that it shows, and the byte of the first at which it starts.
    pub fn extent(&self) -> Option<(Range<u64>, u64)> {
        (!self.addresses.is_empty()).then(|| (self.addresses.clone(), self.byte))
    }

    pub fn has_arrow(&self) -> bool {
        !self.links.is_empty()
    }
}
