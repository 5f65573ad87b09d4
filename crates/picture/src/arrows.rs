//! Arrows between rows, and their lanes beside the rows.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::Serialize;
use uplevel_snapshot::CellRole;

use crate::{Blank, Options, Part, Row, RowIndex};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ArrowKind {
    StaticLink,
    DynamicLink,
    Pointer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Left,
    Right,
}

/// All the arrows of one kind that end at one row; they share a lane.
#[derive(Clone, Debug)]
pub struct Arrow {
    pub kind: ArrowKind,
    pub from: Vec<usize>,
    pub to: usize,
}

impl ArrowKind {
    pub(crate) fn of(role: CellRole) -> ArrowKind {
        match role {
            CellRole::StaticLink | CellRole::Display | CellRole::Lifted => ArrowKind::StaticLink,
            CellRole::DynamicLink => ArrowKind::DynamicLink,
            _ => ArrowKind::Pointer,
        }
    }

    pub fn side(self) -> Side {
        if self == ArrowKind::StaticLink { Side::Left } else { Side::Right }
    }

    pub fn name(self) -> &'static str {
        match self {
            ArrowKind::StaticLink => "static-link",
            ArrowKind::DynamicLink => "dynamic-link",
            ArrowKind::Pointer => "pointer",
        }
    }

    fn part(self) -> Part {
        match self {
            ArrowKind::StaticLink => Part::StaticLinks,
            ArrowKind::DynamicLink => Part::DynamicLinks,
            ArrowKind::Pointer => Part::Pointers,
        }
    }
}

impl Arrow {
    pub fn rows(&self) -> RangeInclusive<usize> {
        let ends = self.from.iter().copied();
        ends.clone().fold(self.to, usize::min)..=ends.fold(self.to, usize::max)
    }
}

/// Those that are shown, and that would give no answer away.
pub(crate) fn between(rows: &[&Row], options: &Options) -> Vec<Arrow> {
    let index = RowIndex::new(rows.iter().copied());
    let mut sources: BTreeMap<(ArrowKind, usize), Vec<usize>> = BTreeMap::new();
    for (from, row) in rows.iter().enumerate().filter(|(_, row)| !row.is_blank) {
        for &(kind, target) in &row.links {
            let is_asked_for = kind != ArrowKind::Pointer && options.blanks(Blank::Links);
            if let Some(to) =
                index.position_of(target).filter(|_| options.shows(kind.part()) && !is_asked_for)
            {
                sources.entry((kind, to)).or_default().push(from);
            }
        }
    }
    sources.into_iter().map(|((kind, to), from)| Arrow { kind, from, to }).collect()
}

/// The lane of each stretch, 0 being the nearest to the rows; none if it would take more than `most`.
/// Short arrows get the inner lanes, so that nested ones do not cross.
pub(crate) fn lanes(stretches: &[(ArrowKind, RangeInclusive<usize>)], most: usize) -> Vec<Option<usize>> {
    let mut order: Vec<usize> = (0..stretches.len()).collect();
    order.sort_by_key(|&at| (stretches[at].0, stretches[at].1.end() - stretches[at].1.start()));
    let mut lanes = vec![None; stretches.len()];
    // The stretches in each lane, which do not overlap: by side and start, their ends.
    let mut taken: Vec<BTreeMap<(Side, usize), usize>> = vec![BTreeMap::new(); most.min(stretches.len())];
    for at in order {
        let (side, own) = (stretches[at].0.side(), &stretches[at].1);
        lanes[at] = taken.iter().position(|lane| {
            lane.range((side, 0)..=(side, *own.end())).next_back().is_none_or(|(_, end)| end < own.start())
        });
        if let Some(lane) = lanes[at] {
            taken[lane].insert((side, *own.start()), *own.end());
        }
    }
    lanes
}
