//! The heap's part of a scene: its blocks and holes, or a collector's spaces.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use uplevel_snapshot::{Block, BlockState, Growth, Heap, Mark, Register, Snapshot, Space};

use super::{BlockFacts, Builder, Group, LONGEST_TEXT, Row, Zone, aside, extent};
use crate::words::shortened;
use crate::{Blank, Part};

/// For each zone.
const MOST_LIVE_BLOCKS: usize = 32;
/// More garbage or holes than this in a row are folded.
const MOST_GARBAGE: usize = 4;
const MOST_HOLES: usize = 12;
/// Of garbage and holes in each zone, however they alternate.
const MOST_OTHER_GROUPS: usize = 48;
const MOST_LISTED: usize = 8;

/// A copy's original is garbage by now, but it is what a picture of a collection is about.
fn standing(block: &Block) -> BlockState {
    if block.forwarded_to.is_some() { BlockState::Live } else { block.state }
}

impl Builder<'_> {
    fn listed(&self, items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
        let more = items.len().saturating_sub(MOST_LISTED);
        let shown =
            items.take(MOST_LISTED).chain((more > 0).then(|| self.labels.say("… {#} more", &[&more])));
        let text = shown.collect::<Vec<_>>().join(separator);
        if text.is_empty() { self.labels.word("none").into() } else { text }
    }

    pub(super) fn heap(&self) -> Vec<Zone> {
        let Heap { blocks, omitted_blocks, policy, collector, spaces, .. } = &self.snapshot.heap;
        let run_by =
            collector.map(|name| if name == "none" { self.labels.word("no collector") } else { name });
        let mut run_by: Vec<&str> = run_by.into_iter().chain(*policy).collect();
        let (heap, shown) = (self.labels.word("heap"), self.nearest_blocks());
        if spaces.is_empty() {
            run_by.push(self.growing(Growth::Down));
            let groups = self.blocks(blocks, &shown, *omitted_blocks);
            return vec![Zone { part: Part::Heap, title: heap.into(), remark: run_by.join(", "), groups }];
        }
        let zone = |space: &Space| {
            let [first, end] = [space.extent.start, space.extent.end]
                .map(|edge| blocks.partition_point(|block| block.address < edge));
            let listed_to =
                blocks[first..end].last().map_or(space.extent.start, |last| last.address + last.size);
            let mut groups = self.blocks(&blocks[first..end], &shown, 0);
            let unlisted = listed_to..space.filled_to;
            groups.extend((!unlisted.is_empty()).then(|| self.folded_blocks(None, unlisted, None)));
            groups.extend((space.filled_to < space.extent.end).then(|| self.room(space)));
            let title = format!("{heap}: {}", self.labels.translate(space.name));
            Zone { part: Part::Heap, title, remark: run_by.join(", "), groups }
        };
        spaces.iter().map(zone).collect()
    }

    fn facts(&self, state: Option<BlockState>, kind: String, addresses: &Range<u64>) -> BlockFacts {
        let (address, units) = (addresses.start, addresses.end - addresses.start);
        BlockFacts {
            state,
            is_lost: state == Some(BlockState::Garbage),
            place: self.address(address),
            kind,
            size: self.units(units),
            remark: String::new(),
            address,
            units,
            count: 1,
        }
    }

    fn room(&self, space: &Space) -> Group {
        let (addresses, free) = (space.filled_to..space.extent.end, self.labels.word("free"));
        let facts = self.facts(Some(BlockState::Free), free.into(), &addresses);
        let row = Row {
            key: format!("room:{}", space.extent.start),
            place: self.addressing.show(space.filled_to),
            role_name: free.into(),
            value: facts.size.clone(),
            addresses,
            ..Row::default()
        };
        Group { block: Some(facts), ..aside(row) }
    }

    /// `counted` says how many of what, where that is known.
    fn folded_blocks(
        &self,
        counted: Option<(u64, &str)>,
        addresses: Range<u64>,
        state: Option<BlockState>,
    ) -> Group {
        let what = counted.map_or(self.labels.word("more blocks").to_owned(), |(count, noun)| {
            self.labels.count(count, noun)
        });
        let fold = self.fold(&what, addresses.clone());
        let facts = self.facts(state, what, &addresses);
        Group { block: Some(BlockFacts { count: counted.map_or(0, |(count, _)| count), ..facts }), ..fold }
    }

    /// The addresses of the live blocks that are shown: those fewest pointers away from a variable.
    fn nearest_blocks(&self) -> BTreeSet<u64> {
        let Snapshot { static_cells, main_cells, frames, extras, heap, .. } = self.snapshot;
        let cells =
            static_cells.iter().chain(main_cells).chain(frames.iter().rev().flat_map(|frame| &frame.cells));
        let held = extras
            .register_file
            .iter()
            .filter_map(|used| used.points_to)
            .chain(cells.filter_map(|cell| cell.points_to));
        let (mut waiting, mut others) =
            (VecDeque::from_iter(held), heap.blocks.iter().map(|block| block.address));
        let (mut nearest, most) =
            (BTreeSet::new(), self.options.most(MOST_LIVE_BLOCKS) * heap.spaces.len().max(1));
        while nearest.len() < most
            && let Some(address) = waiting.pop_front().or_else(|| others.next())
        {
            let before = heap.blocks[..heap.blocks.partition_point(|block| block.address <= address)].last();
            let block = before.filter(|block| {
                address < block.address + block.size.max(1) && standing(block) == BlockState::Live
            });
            if let Some(block) = block
                && nearest.insert(block.address)
            {
                waiting.extend(block.cells.iter().filter_map(|cell| cell.points_to));
            }
        }
        nearest
    }

    /// What is left out is folded: a long run of garbage or holes, and the live blocks that are not `shown`.
    fn blocks(&self, blocks: &[Block], shown: &BTreeSet<u64>, mut omitted: u64) -> Vec<Group> {
        let cells_of = |blocks: &[Block]| extent(blocks.iter().flat_map(|block| &block.cells));
        let (mut groups, mut others_left) = (Vec::new(), self.options.most(MOST_OTHER_GROUPS));
        let is_shown = |block: &Block| standing(block) == BlockState::Live && shown.contains(&block.address);
        for stretch in blocks.chunk_by(|a, b| is_shown(a) == is_shown(b)) {
            if is_shown(&stretch[0]) {
                groups.extend(stretch.iter().map(|block| self.block(block)));
                continue;
            }
            let mut rest = stretch;
            for run in stretch.chunk_by(|a, b| standing(a) == standing(b)) {
                let (state, before) = (standing(&run[0]), groups.len());
                let (kind, most) = match state {
                    BlockState::Garbage if others_left > 0 => ("garbage block", MOST_GARBAGE),
                    BlockState::Free if others_left > 0 => ("hole", MOST_HOLES),
                    _ => break,
                };
                if run.len() <= self.options.most(most) {
                    groups.extend(run.iter().map(|block| self.block(block)));
                } else {
                    groups.push(self.folded_blocks(
                        Some((run.len() as u64, kind)),
                        cells_of(run),
                        Some(state),
                    ));
                }
                (rest, others_left) = (&rest[run.len()..], others_left.saturating_sub(groups.len() - before));
            }
            let is_last = stretch.as_ptr_range().end == blocks.as_ptr_range().end;
            let count = rest.len() as u64 + if is_last { std::mem::take(&mut omitted) } else { 0 };
            groups.extend(
                (count > 0).then(|| self.folded_blocks(Some((count, "more block")), cells_of(rest), None)),
            );
        }
        groups.extend((omitted > 0).then(|| self.folded_blocks(Some((omitted, "more block")), 0..0, None)));
        groups
    }

    fn block(&self, block: &Block) -> Group {
        let labels = self.labels;
        let kind = match &block.type_name {
            Some(name) => shortened(name, LONGEST_TEXT),
            None => labels.word(if block.state == BlockState::Free { "hole" } else { "a block" }).to_owned(),
        };
        let what = block.line.map_or(kind.clone(), |line| labels.say("{}, from line {}", &[&kind, &line]));
        let before =
            |word: &'static str| (format!("{}: {what}", labels.word(word)), labels.word(word).to_owned());
        let after = |remark: String| (format!("{what}; {remark}"), remark);
        let (label, remark) = match (block.state, block.mark, block.forwarded_to) {
            (BlockState::Free, ..) => {
                let next = block.cells.iter().find_map(|cell| cell.points_to);
                let next = next.map(|next| {
                    self.options.unless_blank(Blank::Values, format!("→ {}", self.address(next)))
                });
                (what.clone(), next.unwrap_or_default())
            }
            (_, None, Some(_)) => before("copied"),
            (_, Some(_), Some(to)) => after(labels.say("marked, goes to {}", &[&self.address(to)])),
            (_, Some(Mark::Reached), None) => after(labels.word("marked, still to scan").into()),
            (_, Some(Mark::Scanned), None) => after(labels.word("marked").into()),
            (BlockState::Garbage, ..) => before("garbage"),
            (BlockState::Live, ..) => (what.clone(), String::new()),
        };
        let facts = self.facts(Some(block.state), kind, &(block.address..block.address + block.size));
        Group {
            key: format!("block:{}", block.address),
            label,
            is_faded: block.state != BlockState::Live,
            rows: self.rows(&block.cells),
            block: Some(BlockFacts { remark, is_lost: standing(block) == BlockState::Garbage, ..facts }),
        }
    }

    /// The collector's pointers, and the start of each free list.
    pub(super) fn heap_pointers(&self) -> Vec<Register> {
        let Heap { pointers, free_lists, .. } = &self.snapshot.heap;
        let starts = free_lists.iter().filter_map(|list| {
            Some(Register { name: self.labels.translate(&list.name), address: *list.holes.first()? })
        });
        pointers.iter().cloned().chain(starts.take(MOST_HOLES)).collect()
    }

    pub(super) fn heap_notes(&self) -> Vec<String> {
        let Heap { blocks, roots, remembered, gap, shared_room, .. } = &self.snapshot.heap;
        let mut notes = Vec::new();
        if let Some(roots) = roots {
            let roots = self.listed(roots.iter().map(|&root| self.root(root)), "; ");
            notes.push(self.labels.say("roots: {}", &[&roots]));
        }
        if !remembered.is_empty() {
            let fields = self.listed(remembered.iter().map(|&field| self.address(field)), ", ");
            notes.push(self.labels.say("remembered fields: {}", &[&fields]));
        }
        if let (Some(gap), Some(room), false) = (gap, shared_room, blocks.is_empty())
            && *gap < room / 2
        {
            notes.push(self.labels.say("between the stack and the heap: {}", &[&self.units(*gap)]));
        }
        notes
    }

    fn root(&self, address: u64) -> String {
        let in_frames = self.snapshot.frames.iter().flat_map(|frame| &frame.variables);
        let holders = self
            .snapshot
            .globals
            .iter()
            .chain(in_frames)
            .filter(|variable| variable.points_to == Some(address));
        let mut names: Vec<&str> = holders.map(|variable| variable.name.as_str()).collect();
        names.dedup();
        let names = if names.is_empty() {
            self.labels.word("a temporary").to_owned()
        } else {
            shortened(&names.join(", "), LONGEST_TEXT)
        };
        format!("{names} → {}", self.options.unless_blank(Blank::Values, self.address(address)))
    }
}
