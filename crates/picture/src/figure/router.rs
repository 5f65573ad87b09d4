//! Finds an arrow's way between boxes, by A* on the grid: short, with few bends and crossings, and along no
//! other arrow unless both have one target.

use std::collections::BinaryHeap;

use super::{GRID, Point, Rect};

/// What a step of the grid costs, and what the others add to it.
const STEP: u32 = 2;
const BEND: u32 = 8;
const CROSSING: u32 = 16;
const OVERLAP: u32 = 60;
/// For running right beside a box.
const GRAZE: u32 = 2;
/// Each time that a hurried figure has taken so many steps of search, its other arrows head more greedily for their ends.
const STEPS_FOR_MORE_GREED: u32 = 4_000;
const MOST_GREED: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Heading {
    Right,
    Down,
    Left,
    Up,
}

const HEADINGS: [Heading; 4] = [Heading::Right, Heading::Down, Heading::Left, Heading::Up];

impl Heading {
    fn step(self, [x, y]: Point, steps: i32) -> Point {
        let [across, down] = [[1, 0], [0, 1], [-1, 0], [0, -1]][self as usize];
        [x + across * steps * GRID, y + down * steps * GRID]
    }

    /// Arrows may share a way only if they go along it in one direction to one target.
    fn traffic(self, target: u32) -> u32 {
        4 * target + self as u32
    }

    fn is_against(self, other: Heading) -> bool {
        self != other && self.axis() == other.axis()
    }

    fn axis(self) -> usize {
        self as usize % 2
    }
}

/// A point on an edge at which an arrow may start or end, the way that it goes there, and what that costs.
#[derive(Clone, Copy)]
pub(super) struct Port {
    pub at: Point,
    pub heading: Heading,
    pub cost: u32,
}

#[derive(Clone, Copy, Default)]
struct Junction {
    is_blocked: bool,
    is_beside_box: bool,
    /// The traffic through it across, and down; 0 for none.
    taken: [u32; 2],
}

/// What one search knows of a junction that is reached with one heading.
#[derive(Clone, Copy, Default)]
struct Visit {
    search: u32,
    cost: u32,
    /// The heading at the junction before it; none at the start.
    came: Option<Heading>,
}

/// A junction and heading that a search has still to go on from, packed so that the queue compares one number.
/// The least estimate goes first, and among equals the one that has come furthest, which keeps the search narrow.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Lead(u128);

impl Lead {
    fn new(estimate: u32, cost: u32, [x, y]: [u32; 2], heading: Heading) -> Lead {
        let words = [!estimate, cost, x, 4 * y + heading as u32];
        Lead(words.into_iter().fold(0, |packed, word| packed << 32 | u128::from(word)))
    }

    fn parts(self) -> (u32, u32, [u32; 2], Heading) {
        let [estimate, cost, x, last] = [96, 64, 32, 0].map(|shift| (self.0 >> shift) as u32);
        (!estimate, cost, [x, last / 4], HEADINGS[last as usize % 4])
    }
}

pub(super) struct Router {
    area: Rect,
    junctions: Vec<Junction>,
    visits: Vec<Visit>,
    search: u32,
    steps: u32,
    most_greed: u32,
}

impl Router {
    pub(super) fn new(area: Rect, boxes: impl Iterator<Item = Rect>, is_hurried: bool) -> Router {
        let count = ((area.width / GRID + 1) * (area.height / GRID + 1)) as usize;
        let mut router = Router {
            area,
            junctions: vec![Junction::default(); count],
            visits: vec![Visit::default(); 4 * count],
            search: 0,
            steps: 0,
            most_greed: if is_hurried { MOST_GREED } else { 1 },
        };
        for rect in boxes {
            for y in (rect.y - GRID..=rect.bottom() + GRID).step_by(GRID as usize) {
                for x in (rect.x - GRID..=rect.right() + GRID).step_by(GRID as usize) {
                    let Some(at) = router.index([x, y]) else { continue };
                    router.junctions[at].is_beside_box = true;
                    router.junctions[at].is_blocked |=
                        (rect.x..=rect.right()).contains(&x) && (rect.y..=rect.bottom()).contains(&y);
                }
            }
        }
        router
    }

    fn index(&self, [x, y]: Point) -> Option<usize> {
        let area = self.area;
        let is_inside = (area.x..=area.right()).contains(&x) && (area.y..=area.bottom()).contains(&y);
        is_inside.then(|| ((y - area.y) / GRID * (area.width / GRID + 1) + (x - area.x) / GRID) as usize)
    }

    /// Keeps other arrows off a port at which one to `target` is going to start.
    pub(super) fn reserve(&mut self, port: Port, target: u32) {
        if let Some(at) = self.index(port.heading.step(port.at, 1)) {
            self.junctions[at].taken[port.heading.axis()] = port.heading.traffic(target);
        }
    }

    fn toll(&self, at: usize, heading: Heading, target: u32) -> u32 {
        let junction = self.junctions[at];
        let [along, across] = [heading.axis(), 1 - heading.axis()].map(|axis| junction.taken[axis]);
        let toll = |applies: bool, toll: u32| if applies { toll } else { 0 };
        toll(along != 0 && along != heading.traffic(target), OVERLAP)
            + toll(across != 0 && across / 4 != target, CROSSING)
            + toll(junction.is_beside_box, GRAZE)
    }

    /// The corners of the best way from any of `starts` to any of `ends`. `target` is not 0.
    pub(super) fn route(&mut self, starts: &[Port], ends: &[Port], target: u32) -> Option<Vec<Point>> {
        self.search += 1;
        let lasts: Vec<Point> = ends.iter().map(|end| end.heading.step(end.at, -1)).collect();
        let bound = |axis: usize| {
            Some([lasts.iter().map(|at| at[axis]).min()?, lasts.iter().map(|at| at[axis]).max()?])
        };
        let bounds = [bound(0)?, bound(1)?];
        let away = |at: Point| {
            [0, 1].map(|axis| (bounds[axis][0] - at[axis]).max(at[axis] - bounds[axis][1]).max(0))
        };
        let greed = (1 + self.steps / STEPS_FOR_MORE_GREED).min(self.most_greed);
        let estimate = |at: Point| {
            let [across, down] = away(at);
            ((across + down) / GRID) as u32 * STEP * greed + if across > 0 && down > 0 { BEND } else { 0 }
        };

        let (mut open, corner) = (BinaryHeap::with_capacity(256), [self.area.x, self.area.y]);
        let offer = |router: &mut Router,
                     open: &mut BinaryHeap<_>,
                     from: Point,
                     heading: Heading,
                     cost: u32,
                     came| {
            let at = heading.step(from, 1);
            let Some(index) = router.index(at).filter(|&index| !router.junctions[index].is_blocked) else {
                return;
            };
            let cost = cost + STEP + router.toll(index, heading, target);
            let visit = &mut router.visits[4 * index + heading as usize];
            if visit.search != router.search || cost < visit.cost {
                *visit = Visit { search: router.search, cost, came };
                let place = [0, 1].map(|axis| (at[axis] - corner[axis]) as u32);
                open.push(Lead::new(cost + estimate(at), cost, place, heading));
            }
        };
        for start in starts {
            offer(self, &mut open, start.at, start.heading, start.cost, None);
        }
        let mut best: Option<(u32, Port, Heading)> = None;
        while let Some((least, cost, place, heading)) = open.pop().map(Lead::parts) {
            let at = [0, 1].map(|axis| corner[axis] + place[axis] as i32);
            let index = self.index(at)?;
            self.steps = self.steps.saturating_add(1);
            if best.is_some_and(|(best, ..)| best <= least) {
                break;
            } else if self.visits[4 * index + heading as usize].cost < cost {
                continue;
            } else if greed > 1 {
                // A greedy search would come back here by many slightly better ways.
                self.visits[4 * index + heading as usize].cost = 0;
            }
            // A bend lies on both axes. One just before the end costs twice, for it crowds the arrow's head.
            let turn = |router: &Router, to: Heading| {
                if to == heading { 0 } else { BEND + router.toll(index, to, target) }
            };
            if away(at) == [0, 0] {
                for (end, _) in ends
                    .iter()
                    .zip(&lasts)
                    .filter(|&(end, &last)| last == at && !end.heading.is_against(heading))
                {
                    let total = cost + end.cost + 2 * turn(self, end.heading);
                    if best.is_none_or(|(best, ..)| total < best) {
                        best = Some((total, *end, heading));
                    }
                }
            }
            for next in HEADINGS.into_iter().filter(|&next| !next.is_against(heading)) {
                let cost = cost + turn(self, next);
                offer(self, &mut open, at, next, cost, Some(heading));
            }
        }
        let (_, end, heading) = best?;
        self.take(end, heading, target)
    }

    /// Follows the way back from its end, and marks it as taken.
    fn take(&mut self, end: Port, heading: Heading, target: u32) -> Option<Vec<Point>> {
        let (mut corners, mut at) = (vec![end.at], end.heading.step(end.at, -1));
        let (mut leaving, mut arriving) = (end.heading, Some(heading));
        while let Some(heading) = arriving {
            let index = self.index(at)?;
            self.junctions[index].taken[heading.axis()] = heading.traffic(target);
            self.junctions[index].taken[leaving.axis()] = leaving.traffic(target);
            corners.extend((heading != leaving).then_some(at));
            (leaving, arriving) = (heading, self.visits[4 * index + heading as usize].came);
            at = heading.step(at, -1);
        }
        corners.push(at);
        corners.reverse();
        Some(corners)
    }
}
