//! Finds the next or the last step at which something holds, a slice of the run at a time.

use std::ops::Range;

use uplevel_snapshot::Event;

use super::{Grain, Timeline};
use crate::instruction::{Instruction, Pc};
use crate::registers::Register;
use crate::sequence::Step;

/// Going back, the stretch of the run that is looked through first. Each further one is longer.
const FIRST_WINDOW: u64 = 1 << 9;

#[derive(Clone, Debug)]
pub enum Goal {
    /// A stop with at most so many unfinished calls.
    Stop {
        grain: Grain,
        deepest: u32,
    },
    /// A statement that starts on one of these lines of the main file.
    Lines(Vec<u32>),
    /// Just after a collection.
    Collection,
    /// Only forwards, as is the next.
    Point(u64),
    Step(u64),
    /// Only backwards, as is the next: just after a write to these addresses, as they are shown, from this byte on.
    Cells(Range<u64>, u64),
    /// Just after a routine set a register, other than by restoring it, with at most so many unfinished calls.
    Register {
        name: String,
        routine: String,
        deepest: u32,
    },
}

impl Goal {
    pub fn any_stop(grain: Grain) -> Goal {
        Goal::Stop { grain, deepest: u32::MAX }
    }
}

#[derive(Clone, Debug)]
pub struct Search {
    goal: Goal,
    is_backward: bool,
    /// How far it has come. This step is not a candidate.
    from: u64,
    window: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Found(u64),
    /// It has come to this end of the run.
    Missed(u64),
    Unfinished,
}

impl Search {
    pub fn new(goal: Goal, from: u64, is_backward: bool) -> Search {
        Search { goal, is_backward, from, window: FIRST_WINDOW }
    }

    pub fn is_backward(&self) -> bool {
        self.is_backward
    }

    pub fn reached(&self) -> u64 {
        self.from
    }
}

impl Timeline<'_> {
    /// Goes on with a search for about so many steps.
    pub fn search(&mut self, search: &mut Search, steps: u64) -> Outcome {
        if search.is_backward { self.search_back(search, steps) } else { self.search_on(search, steps) }
    }

    pub fn is_stop(&mut self, step: u64, grain: Grain) -> bool {
        self.seek(step).is_over || self.is_at(&Goal::any_stop(grain), None)
    }

    fn search_on(&mut self, search: &mut Search, steps: u64) -> Outcome {
        match search.goal {
            Goal::Step(step) if step <= self.frontier + steps => return Outcome::Found(self.seek(step).step),
            Goal::Step(_) => search.from = self.frontier,
            Goal::Lines(ref lines) if lines.is_empty() => search.from = self.frontier,
            Goal::Point(point) => {
                search.from = search.from.max(self.checkpoints.latest_step(|kept| kept.point < point));
                if self.seek(search.from).point >= point {
                    return Outcome::Found(self.now.step);
                }
            }
            _ => {}
        }
        let (limit, is_fine) = (self.seek(search.from).step + steps, is_fine(&search.goal));
        while self.now.step < limit {
            if !self.hop(if is_fine { self.now.step + 1 } else { limit }) {
                return Outcome::Missed(self.now.step);
            }
            // Once a routine has returned, the next call at its depth is another one.
            if let Goal::Stop { deepest, .. } = &mut search.goal
                && *deepest != u32::MAX
            {
                *deepest = self.now.depth.min(*deepest);
            }
            if self.is_at(&search.goal, None) {
                return Outcome::Found(self.now.step);
            }
        }
        search.from = limit;
        Outcome::Unfinished
    }

    fn search_back(&mut self, search: &mut Search, steps: u64) -> Outcome {
        if matches!(&search.goal, Goal::Lines(lines) if lines.is_empty()) {
            return Outcome::Missed(0);
        }
        let limit = search.from.saturating_sub(steps);
        while search.from > limit {
            let window = search.from.saturating_sub(search.window)..search.from;
            if let Some(hop) = self.last_hop(&search.goal, window.clone(), is_fine(&search.goal)) {
                let exact = self.last_hop(&search.goal, hop.start + 1..hop.end + 1, true);
                return Outcome::Found(exact.unwrap_or(hop).end);
            }
            (search.from, search.window) = (window.start, (search.window * 8).min(steps));
        }
        if search.from == 0 { Outcome::Missed(0) } else { Outcome::Unfinished }
    }

    /// The last hop that ends within `window` and at the goal.
    fn last_hop(&mut self, goal: &Goal, window: Range<u64>, is_fine: bool) -> Option<Range<u64>> {
        self.seek(window.start.saturating_sub(1));
        let map = &self.machine.state.code.map;
        if let Goal::Cells(cells, byte) = goal {
            let bytes = map.bytes_shown_as(cells, *byte);
            self.machine.state.memory.writes.watch(bytes.start as usize..bytes.end as usize);
        }
        let register = match goal {
            Goal::Register { name, .. } => {
                let mut set = (0..self.places.len() as Pc).filter_map(|pc| self.set_by(pc));
                set.find(|&register| self.machine.state.code.register_name(register) == *name)
            }
            _ => None,
        };
        let mut last = (window.start == 0 && self.is_at(goal, None)).then_some(0..0);
        while self.now.step + 1 < window.end {
            let (start, pc) = (self.now.step, self.machine.state.pc);
            if !self.hop(if is_fine { start + 1 } else { window.end - 1 }) {
                break;
            } else if self.is_at(goal, register.map(|register| (pc, register))) {
                last = Some(start..self.now.step);
            }
        }
        self.machine.state.memory.writes.watch(0..0);
        last
    }

    /// `just_run` is the last instruction, with the register that the goal names.
    fn is_at(&mut self, goal: &Goal, just_run: Option<(Pc, Register)>) -> bool {
        let code = self.machine.state.code;
        match goal {
            Goal::Stop { grain, deepest } => {
                let is_stop =
                    self.place().grain <= *grain || self.now.has_collected && *grain >= Grain::Sequence;
                is_stop && self.now.depth <= *deepest
            }
            Goal::Lines(lines) => self.place().mark.is_some_and(|mark| {
                let (Event::Statement(span), sources) = (mark.event, code.compiled.sources) else {
                    return false;
                };
                std::ptr::eq(sources.file_of(span), sources.main())
                    && lines.contains(&sources.main().line_of(span))
            }),
            Goal::Collection => self.now.has_collected,
            Goal::Point(point) => self.now.point >= *point,
            Goal::Step(step) => self.now.step == *step,
            Goal::Cells(..) => self.machine.state.memory.writes.take_hit(),
            Goal::Register { routine, deepest, .. } => {
                just_run.filter(|_| self.now.depth <= *deepest).is_some_and(|(pc, register)| {
                    let is_restoring =
                        matches!(code.steps[pc as usize], Some(Step::RestoreCallees | Step::RestoreCallers));
                    let is_arriving =
                        code.steps[pc as usize] == Some(Step::Arguments) && self.now.depth < *deepest;
                    let is_its_own = code.compiled.ir().functions[code.function_at(pc)].name == *routine;
                    self.set_by(pc) == Some(register) && !is_restoring && (is_its_own || is_arriving)
                })
            }
        }
    }

    fn set_by(&self, pc: Pc) -> Option<Register> {
        use Instruction::*;
        let code = self.machine.state.code;
        match code.instructions[pc as usize] {
            Set { to, .. } | Move { to, .. } | Unary { to, .. } | Binary { to, .. } | Compare { to, .. } => {
                Some(to)
            }
            Address { to, .. } | Index { to, .. } | Code { to, .. } | FindFrame { to, .. } => Some(to),
            Load { to, .. } | LoadLink { to, .. } | Reserve { to, .. } | UnsetRegister { register: to } => {
                Some(to)
            }
            Call { .. } | CallIndirect { .. } => Some(Register::RETURN_ADDRESS),
            Primitive { call } => code.primitive_calls[call as usize].result.map(|(to, _)| to),
            _ => None,
        }
    }
}

/// Whether it can hold between two pauses.
fn is_fine(goal: &Goal) -> bool {
    matches!(goal, Goal::Stop { grain: Grain::Sequence | Grain::Instruction, .. } | Goal::Register { .. })
}
