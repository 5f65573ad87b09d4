//! Runs a program up to a moment, and takes snapshots there.

use uplevel_runtime::{CapturingHost, Ending, Settings, Stop};
use uplevel_snapshot::{Finder, Moment, Snapshot};
use uplevel_source::Diagnostic;

use crate::code::Code;
use crate::execute::{Breaks, Machine};
use crate::view::View;

/// A series stops at this many snapshots.
const LONGEST_SERIES: usize = 1000;

/// The flags of an instruction at which some event happens, and one that the finder always watches.
const ANY_EVENT: u8 = 1;
const WATCHED_EVENT: u8 = 2;

pub struct Series {
    pub snapshots: Vec<Snapshot>,
    /// Why the run was not followed to its end, where that bears on the pictures.
    pub caveat: Option<String>,
}

pub enum Missed {
    /// The moment names nothing, or never comes. Where the run ended in a fault, that follows.
    Never(Box<Diagnostic>, Option<Ending>),
    Host(std::io::Error),
}

/// How a run went that did not stop at the last snapshot that was wanted.
enum Unfinished {
    Ended(Ending),
    OutOfSteps,
    SeriesTooLong,
}

/// The program's output goes into the snapshots.
pub fn take_snapshots(
    code: &Code,
    moment: &Moment,
    host: &mut CapturingHost,
    settings: Settings,
    max_steps: u64,
) -> Result<Series, Missed> {
    let compiled = code.compiled;
    let mut finder = Finder::new(moment, compiled.tree, compiled.sources)
        .map_err(|error| Missed::Never(error.into(), None))?;
    let mut watcher = Watcher { code, host, settings, max_steps, snapshots: Vec::new() };
    let mut unfinished = watcher.run(&mut finder)?;
    if let Some(second) = finder.second_run() {
        finder = second;
        watcher.host.rewind();
        unfinished =
            unfinished.filter(|how| matches!(how, Unfinished::OutOfSteps)).or(watcher.run(&mut finder)?);
    }

    let (how, fault) = match unfinished {
        None => return Ok(Series { snapshots: watcher.snapshots, caveat: None }),
        Some(Unfinished::Ended(Ending::Host(error))) => return Err(Missed::Host(error)),
        Some(Unfinished::Ended(Ending::Exit(_))) if !watcher.snapshots.is_empty() => {
            return Ok(Series { snapshots: watcher.snapshots, caveat: None });
        }
        Some(Unfinished::Ended(Ending::Exit(_))) => ("the program ends".to_owned(), None),
        Some(Unfinished::Ended(fault)) => ("the program stops with a fault".to_owned(), Some(fault)),
        Some(Unfinished::OutOfSteps) => {
            (format!("the run is given up after {max_steps} steps (see `--max-steps`)"), None)
        }
        Some(Unfinished::SeriesTooLong) => {
            (format!("the series is cut off after {LONGEST_SERIES} pictures"), None)
        }
    };
    if watcher.snapshots.is_empty() {
        return Err(Missed::Never(finder.never_came(&how).into(), fault));
    }
    Ok(Series { snapshots: watcher.snapshots, caveat: Some(how) })
}

struct Watcher<'a, 'h> {
    code: &'a Code<'a>,
    host: &'a mut CapturingHost<'h>,
    settings: Settings,
    max_steps: u64,
    snapshots: Vec<Snapshot>,
}

impl<'a> Watcher<'a, '_> {
    fn run(&mut self, finder: &mut Finder) -> Result<Option<Unfinished>, Missed> {
        let code = self.code;
        let mut flags = vec![0; code.instructions.len()];
        // Where the marks of each instruction start.
        let mut first_marks = vec![code.marks.len() as u32; code.instructions.len()];
        for (number, mark) in code.marks.iter().enumerate().rev() {
            flags[mark.pc as usize] |= ANY_EVENT | if finder.watches(mark.event) { WATCHED_EVENT } else { 0 };
            first_marks[mark.pc as usize] = number as u32;
        }
        let mut machine = Machine::new(code, self.settings, true).map_err(Missed::Host)?;
        let stop = loop {
            let pc = machine.state.pc;
            for mark in
                code.marks[first_marks[pc as usize] as usize..].iter().take_while(|mark| mark.pc == pc)
            {
                let point = &code.points[mark.point];
                if let Some(caption) = finder.observe(mark.event, || View::new(&machine, point).arguments()) {
                    self.take(&mut machine, |machine| {
                        View::new(machine, point).snapshot(caption, Some(mark.event))
                    });
                    if !finder.is_series() {
                        return Ok(None);
                    } else if self.snapshots.len() == LONGEST_SERIES {
                        return Ok(Some(Unfinished::SeriesTooLong));
                    }
                }
            }
            if machine.steps() >= self.max_steps {
                return Ok(Some(Unfinished::OutOfSteps));
            }
            let mask = if finder.wants_everything() { ANY_EVENT } else { WATCHED_EVENT };
            if let Err(stop) =
                machine.advance::<true>(self.host, &Breaks { flags: &flags, mask, last_step: self.max_steps })
            {
                break stop;
            }
        };

        let caption = match &stop {
            Stop::Fault(fault) if finder.wants_stop(true) => {
                format!("runtime error: {}", fault.describe(code.compiled.tree.notation.null))
            }
            Stop::Exit(status) if finder.wants_stop(false) => {
                format!("the program is about to end with status {status}")
            }
            _ => return Ok(Some(Unfinished::Ended(machine.end(stop, self.host)))),
        };
        let point = code.point_at(machine.state.pc);
        self.take(&mut machine, |machine| View::new(machine, point).snapshot(caption, None));
        Ok(None)
    }

    fn take(&mut self, machine: &mut Machine<'a>, decode: impl FnOnce(&Machine<'a>) -> Snapshot) {
        // Only a file can fail to take its output, and that does not bear on the picture.
        let _ = machine.runtime.flush(self.host);
        let output = self.code.compiled.sources.main().text_of(&self.host.output).into_owned();
        self.snapshots.push(Snapshot { output, ..decode(machine) });
    }
}
