//! Runs a program up to a moment, and takes snapshots there.

pub(crate) mod collection;
mod history;

use std::io;

use uplevel_runtime::{Settings, Stop};
use uplevel_snapshot::{Album, Event, Finder, Schedule, Snapshot, Unfinished, Watched};

use crate::code::{Code, Mark};
use crate::dispatch::LONGEST_STRETCH;
use crate::execute::{Machine, Pauses};
use crate::instruction::Pc;
use crate::sequence::Step;
use crate::stack::Walk;
use crate::view::View;

/// Pauses before the instructions at which some events happen, and after a number of steps.
pub(crate) struct Breaks {
    /// For each instruction, whether there is a pause before it, and how many may run from it to the next.
    places: Vec<(bool, u8)>,
    pub last_step: u64,
}

impl Breaks {
    fn new(code: &Code, last_step: u64, is_wanted: impl Fn(Event) -> bool) -> Breaks {
        Breaks::before(
            code,
            last_step,
            code.marks.iter().filter(|mark| is_wanted(mark.event)).map(|mark| mark.pc),
        )
    }

    pub(crate) fn before(code: &Code, last_step: u64, instructions: impl Iterator<Item = Pc>) -> Breaks {
        let mut places = vec![(false, 0); code.instructions.len()];
        instructions.for_each(|pc| places[pc as usize].0 = true);
        let mut following = 0;
        for (pauses, stretch) in places.iter_mut().rev() {
            *stretch = (following + 1).min(LONGEST_STRETCH as u8);
            following = if *pauses { 0 } else { *stretch };
        }
        Breaks { places, last_step }
    }
}

impl Pauses for &Breaks {
    fn stretch(self, pc: usize, steps: u64) -> usize {
        u64::from(self.places[pc].1).min(self.last_step - steps) as usize
    }

    fn is_due(self, pc: usize, steps: u64) -> bool {
        self.places[pc].0 || steps >= self.last_step
    }
}

/// The code's marks, by instruction.
struct Marks<'a> {
    all: &'a [Mark],
    /// Where those of each instruction start.
    firsts: Vec<u32>,
}

impl<'a> Marks<'a> {
    fn of(code: &'a Code) -> Self {
        let mut firsts = vec![code.marks.len() as u32; code.instructions.len()];
        for (number, mark) in code.marks.iter().enumerate().rev() {
            firsts[mark.pc as usize] = number as u32;
        }
        Marks { all: &code.marks, firsts }
    }

    fn at(&self, pc: Pc) -> impl Iterator<Item = &'a Mark> {
        self.all[self.firsts[pc as usize] as usize..].iter().take_while(move |mark| mark.pc == pc)
    }
}

/// A program on the model machine, ready to be watched.
pub struct Watcher<'a> {
    pub code: &'a Code<'a>,
    pub settings: Settings,
}

impl Watched for Watcher<'_> {
    fn follow(&self, finder: &mut Finder, album: &mut Album) -> io::Result<Option<Unfinished>> {
        if let Some(number) = finder.collection() {
            return self.run_to_collection(number, finder, album);
        }
        let code = self.code;
        let at_watched_events = Breaks::new(code, album.max_steps, |event| finder.watches(event));
        let at_all_events = Breaks::new(code, album.max_steps, |_| true);
        let marks = Marks::of(code);
        // A run that only looks for the moment takes no snapshot.
        let tracked = finder.second_run().is_none();
        let mut machine = Machine::new(code, self.settings, tracked)?;
        let stop = loop {
            for mark in marks.at(machine.state.pc) {
                let point = &code.points[mark.point];
                if let Some(caption) =
                    finder.observe(mark.event, || View::new(&machine, point, None).arguments())
                {
                    match &mut album.schedule {
                        Some(schedule) => schedule.extend(steps_of_sequence(&machine, mark)),
                        None => take(&mut machine, album, |machine| {
                            View::new(machine, point, Some(mark.event)).snapshot(caption)
                        }),
                    }
                    if let Some(unfinished) = album.close(finder) {
                        return Ok(unfinished);
                    }
                }
            }
            if machine.steps() >= album.max_steps {
                return Ok(Some(Unfinished::OutOfSteps));
            }
            let breaks = if finder.wants_everything() { &at_all_events } else { &at_watched_events };
            if let Err(stop) = machine.advance(album.host, breaks) {
                break stop;
            }
        };

        let Some(caption) = finder.caption_of_stop(&stop) else {
            return Ok(Some(Unfinished::Ended(machine.end(stop, album.host))));
        };
        let point = code.point_at(machine.state.pc);
        take(&mut machine, album, |machine| View::new(machine, point, None).snapshot(caption));
        album.fault = matches!(stop, Stop::Fault(_)).then(|| machine.end(stop, album.host));
        Ok(None)
    }

    fn run_to_steps(&self, schedule: Schedule, album: &mut Album) -> io::Result<Option<Unfinished>> {
        let mut machine = Machine::new(self.code, self.settings, true)?;
        let mut breaks = Breaks::before(self.code, 0, std::iter::empty());
        for (step, caption) in schedule {
            breaks.last_step = step.min(album.max_steps);
            if machine.steps() < breaks.last_step
                && let Err(stop) = machine.advance(album.host, &breaks)
            {
                return Ok(Some(Unfinished::Ended(machine.end(stop, album.host))));
            } else if machine.steps() < step {
                return Ok(Some(Unfinished::OutOfSteps));
            }
            take(&mut machine, album, |machine| View::before_any_instruction(machine).snapshot(caption));
        }
        Ok(None)
    }
}

fn take<'a>(machine: &mut Machine<'a>, album: &mut Album, decode: impl FnOnce(&Machine<'a>) -> Snapshot) {
    // Only a file can fail to take its output, and that does not bear on the picture.
    let _ = machine.runtime.flush(album.host);
    album.add(decode(machine));
}

/// When each step ends of the call that has just entered a routine, or of the return that it is about to make.
/// Both run straight through, so their instructions count the steps.
fn steps_of_sequence(machine: &Machine, mark: &Mark) -> Schedule {
    let (state, code) = (&machine.state, machine.state.code);
    let callee = Walk::new(state, &code.points[mark.point]).newest();
    let (call, name) = (Walk::call_of(state, callee), &code.compiled.ir().functions[callee.function].name);
    let (what, steps) = match mark.event {
        Event::Entered(_) => ("call of", code.call_sequence(call, callee.function)),
        _ => {
            let exit = (mark.pc..).find(|&pc| code.steps[pc as usize] == Some(Step::Return));
            ("return from", code.return_sequence(call, exit.expect("a routine that is returning returns")))
        }
    };
    let done = steps.iter().filter(|(step, _)| *step <= Step::Result).map(|(_, pcs)| pcs.len() as u64);
    let mut now = machine.steps() - done.sum::<u64>();
    let mut schedule = vec![(now, format!("before the {what} {name}"))];
    for (number, (step, instructions)) in (1..).zip(steps) {
        now += instructions.len() as u64;
        schedule.push((now, format!("{what} {name}, {number}: the {} {}", step.doer(), code.describe(step))));
    }
    schedule
}
