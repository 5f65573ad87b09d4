//! Moving the panes through their runs. One leads, and the others follow it to the same point of the program.

use std::collections::VecDeque;

use uplevel_machine::{Goal, Grain, Outcome, Search};

use super::pane::{Cursor, Pane};
use super::protocol::{Look, Motion, Place};

/// About so many steps are run for one request, so that the page can always stop a motion.
pub(super) const SLICE: u64 = 1 << 21;
/// Past so many steps, two pictures have too little in common to share a layout.
const FAR: u64 = 20_000;

/// What follows when a search has found its step.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Then {
    Stay,
    /// The instruction that ended there is yet to run.
    StandBefore,
    /// A collection that ends there is watched from its start.
    WatchCollection,
    GoOn {
        steps: u64,
    },
    FindStop(Grain),
}

struct Leg {
    pane: usize,
    search: Search,
    then: Then,
}

/// A motion under way. No cursor moves until all have found their way.
#[derive(Default)]
pub(super) struct Travel {
    legs: VecDeque<Leg>,
    arrivals: Vec<(usize, Cursor)>,
    grain: Grain,
    marks_from_start: bool,
    pub is_missed: bool,
}

impl Travel {
    fn of(pane: usize, goal: Goal, from: u64, back: bool, then: Then) -> Travel {
        Travel {
            legs: [Leg { pane, search: Search::new(goal, from, back), then }].into(),
            ..Travel::default()
        }
    }

    pub(super) fn to_place(lead: usize, place: Place) -> Travel {
        Travel::of(lead, Goal::Point(place.point.max(1)), 0, false, Then::GoOn { steps: place.offset })
    }

    pub(super) fn start(motion: Motion, panes: &mut [Option<Pane>], lead: usize, look: Look) -> Travel {
        let lead = if let Motion::LastWrite { pane, .. } = motion { pane } else { lead };
        let Some(Some(pane)) = panes.get_mut(lead) else { return Travel::default() };
        let step = pane.cursor.step;
        let depth = pane.timeline(|timeline| timeline.seek(step)).depth;
        let stop = |deepest: u32, back: bool, then: Then| Travel {
            marks_from_start: !back,
            ..Travel::of(lead, Goal::Stop { grain: look.grain, deepest }, step, back, then)
        };
        let travel = match motion {
            Motion::In { back } if look.grain == Grain::Statement && pane.cursor.phase.is_none() => {
                stop(u32::MAX, back, Then::Stay)
            }
            Motion::In { back } => match next_phase(pane, back) {
                Some(cursor) => {
                    Travel { arrivals: vec![(lead, cursor)], marks_from_start: !back, ..Travel::default() }
                }
                None => stop(u32::MAX, back, if back { Then::Stay } else { Then::WatchCollection }),
            },
            Motion::Over { back } => stop(depth, back, Then::Stay),
            Motion::Out { back } if depth > 0 => stop(depth - 1, back, Then::Stay),
            Motion::Out { back } => Travel::of(lead, Goal::Lines(Vec::new()), step, back, Then::Stay),
            Motion::Breakpoint { back, lines } => {
                Travel::of(lead, Goal::Lines(lines), step, back, Then::Stay)
            }
            Motion::Collection => Travel::of(lead, Goal::Collection, step, false, Then::WatchCollection),
            Motion::Step { step } => Travel::of(lead, Goal::Step(step), 0, false, Then::Stay),
            Motion::Near { step } => Travel::of(lead, Goal::Step(step), 0, false, Then::FindStop(look.grain)),
            Motion::LastWrite { key, .. } => match pane.cell(&key, look, depth) {
                Some(goal) => Travel::of(lead, goal, step + 1, true, Then::StandBefore),
                None => Travel { is_missed: true, ..Travel::default() },
            },
        };
        Travel { grain: look.grain, ..travel }
    }

    /// Returns the step that it has come to, or `None` once it has moved the cursors.
    pub(super) fn go_on(&mut self, panes: &mut [Option<Pane>]) -> Option<u64> {
        while let Some(Leg { pane: number, mut search, then }) = self.legs.pop_front() {
            let Some(pane) = &mut panes[number] else { continue };
            let is_back = search.is_backward();
            let mut go_on = |goal, from, then| {
                self.legs.push_front(Leg { pane: number, search: Search::new(goal, from, false), then })
            };
            let cursor = match (pane.timeline(|timeline| timeline.search(&mut search, SLICE)), then) {
                (Outcome::Unfinished, _) => {
                    let reached = search.reached();
                    self.legs.push_front(Leg { pane: number, search, then });
                    return Some(reached);
                }
                (Outcome::Missed(_), Then::StandBefore) => {
                    self.is_missed = true;
                    continue;
                }
                (Outcome::Missed(_), _) if is_back => {
                    go_on(Goal::Step(0), 0, Then::FindStop(self.grain));
                    continue;
                }
                (Outcome::Found(step), Then::GoOn { steps: steps @ 1.. }) => {
                    go_on(Goal::Step(step.saturating_add(steps)), 0, Then::Stay);
                    continue;
                }
                (Outcome::Found(step), Then::FindStop(grain))
                    if !pane.timeline(|run| run.is_stop(step, grain)) =>
                {
                    go_on(Goal::any_stop(grain), step, Then::Stay);
                    continue;
                }
                (Outcome::Found(step), Then::WatchCollection) if !pane.phases(step).is_empty() => {
                    Cursor { step, phase: Some(0) }
                }
                (Outcome::Found(step), Then::StandBefore) => Cursor::at(step - 1),
                (Outcome::Found(step) | Outcome::Missed(step), _) => Cursor::at(step),
            };
            if self.arrivals.is_empty() {
                let point = pane.timeline(|timeline| timeline.seek(cursor.step)).point;
                let follow =
                    |pane| Leg { pane, search: Search::new(Goal::Point(point), 0, false), then: Then::Stay };
                self.legs.extend((0..panes.len()).filter(|&other| other != number).map(follow));
            }
            self.arrivals.push((number, cursor));
        }
        for (number, cursor) in self.arrivals.drain(..) {
            let Some(pane) = &mut panes[number] else { continue };
            if cursor.step.abs_diff(pane.cursor.step) > FAR && cursor.step > FAR {
                pane.forget_layout();
            }
            pane.since = Some(pane.cursor).filter(|&from| self.marks_from_start && from != cursor);
            pane.cursor = cursor;
        }
        None
    }
}

/// The next cursor, if that is within the same instruction.
fn next_phase(pane: &mut Pane, back: bool) -> Option<Cursor> {
    let Cursor { step, phase } = pane.cursor;
    let phase = match (phase, back) {
        (Some(phase), false) => Some(phase + 1).filter(|&next| next < pane.phases(step).len()),
        (Some(phase), true) => Some(phase.checked_sub(1)?),
        (None, true) => Some(pane.phases(step).len().checked_sub(1)?),
        (None, false) => return None,
    };
    Some(Cursor { step, phase })
}
