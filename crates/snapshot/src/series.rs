//! Gathers the snapshots of a moment, in one run or two, from whichever engine can be watched.

use std::io;

use uplevel_hir::Program;
use uplevel_runtime::{CapturingHost, Ending};
use uplevel_source::{Diagnostic, SourceFile, Sources, quantity};

use crate::{Finder, Moment, Snapshot};

/// A series stops at this many snapshots, or sooner at this [`bulk`].
const LONGEST_SERIES: usize = 1000;
const MOST_BULK: usize = 250_000;

pub struct Series<Fault = Ending> {
    pub snapshots: Vec<Snapshot>,
    /// Why the run was not followed to its end, where that bears on the pictures.
    pub caveat: Option<String>,
    /// The one that is the moment, if an engine can say more of it than a caption does.
    pub fault: Option<Fault>,
}

impl Series {
    pub fn explained<Fault>(self, explain: impl FnOnce(Ending) -> Option<Fault>) -> Series<Fault> {
        Series { snapshots: self.snapshots, caveat: self.caveat, fault: self.fault.and_then(explain) }
    }
}

pub enum Missed {
    /// The moment names nothing, or never comes. Where the run ended in a fault, that follows.
    Never(Box<Diagnostic>, Option<Ending>),
    Host(io::Error),
}

/// How a run went that did not stop at the last snapshot that was wanted.
pub enum Unfinished {
    Ended(Ending),
    OutOfSteps,
    SeriesTooLong(usize),
}

impl Unfinished {
    pub fn in_words(&self, max_steps: u64) -> String {
        match self {
            Unfinished::Ended(Ending::Exit(..)) => "the program ends".to_owned(),
            Unfinished::Ended(_) => "the program stops with a fault".to_owned(),
            Unfinished::OutOfSteps => {
                format!("the run is given up after {max_steps} steps (see `--max-steps`)")
            }
            Unfinished::SeriesTooLong(length) => {
                format!("the series is cut off after {}", quantity(*length as u64, "picture"))
            }
        }
    }

    fn into_fault(self) -> Option<Ending> {
        match self {
            Unfinished::Ended(fault @ Ending::Fault(..)) => Some(fault),
            _ => None,
        }
    }
}

/// Numbers of steps, which ascend, each with a caption.
pub type Schedule = Vec<(u64, String)>;

/// An engine with its program. Each method makes a run from the start.
pub trait Watched {
    /// Tells the finder of the events that it watches, and takes the snapshots that it asks for.
    fn follow(&self, finder: &mut Finder, album: &mut Album) -> io::Result<Option<Unfinished>>;

    /// Takes a snapshot after each number of steps.
    fn run_to_steps(&self, schedule: Schedule, album: &mut Album) -> io::Result<Option<Unfinished>>;
}

/// What a watched run works with.
pub struct Album<'a, 'h> {
    pub host: &'a mut CapturingHost<'h>,
    pub max_steps: u64,
    /// A calling sequence starts before anything tells which activation it is for. So a first run only notes
    /// when its steps end, with their captions.
    pub schedule: Option<Schedule>,
    pub fault: Option<Ending>,
    file: &'a SourceFile,
    snapshots: Vec<Snapshot>,
    bulk: usize,
}

impl Album<'_, '_> {
    /// The output that the host has been given goes into the snapshot.
    pub fn add(&mut self, snapshot: Snapshot) {
        let output = self.file.text_of(&self.host.output).into_owned();
        self.bulk += bulk(self.snapshots.push_mut(Snapshot { output, ..snapshot }));
    }

    /// How the run is to end, if it must after the snapshot that the finder has just asked for.
    pub fn close(&self, finder: &Finder) -> Option<Option<Unfinished>> {
        match finder.is_series() {
            true => (self.snapshots.len() == LONGEST_SERIES || self.bulk > MOST_BULK)
                .then_some(Some(Unfinished::SeriesTooLong(self.snapshots.len()))),
            false => Some(None),
        }
    }
}

/// The cells outside the heap, whose listing has a limit of its own, and what else takes as much memory as they do.
fn bulk(snapshot: &Snapshot) -> usize {
    let frames = snapshot.frames.iter().chain(snapshot.extras.idle_frames.iter().flatten());
    let cells = frames.map(|frame| &frame.cells).chain([&snapshot.static_cells, &snapshot.main_cells]);
    cells.map(Vec::len).sum::<usize>() + snapshot.code.len() / 16 + snapshot.output.len() / 1024
}

pub fn take_snapshots(
    engine: &impl Watched,
    program: &Program,
    sources: &Sources,
    moment: &Moment,
    host: &mut CapturingHost,
    max_steps: u64,
) -> Result<Series, Missed> {
    let mut finder =
        Finder::new(moment, program, sources).map_err(|error| Missed::Never(error.into(), None))?;
    let schedule = matches!(moment, Moment::Sequence(_)).then(Vec::new);
    let mut album = Album {
        host,
        max_steps,
        schedule,
        fault: None,
        file: sources.main(),
        snapshots: Vec::new(),
        bulk: 0,
    };
    let unfinished = run(engine, &mut finder, &mut album).map_err(Missed::Host)?;

    let snapshots = album.snapshots;
    let (how, fault) = match unfinished {
        None => return Ok(Series { snapshots, caveat: None, fault: album.fault }),
        Some(Unfinished::Ended(Ending::Host(error))) => return Err(Missed::Host(error)),
        Some(Unfinished::Ended(Ending::Exit(..))) if !snapshots.is_empty() => {
            return Ok(Series { snapshots, caveat: None, fault: None });
        }
        Some(unfinished) => (unfinished.in_words(max_steps), unfinished.into_fault()),
    };
    if snapshots.is_empty() {
        return Err(Missed::Never(finder.never_came(&how).into(), fault));
    }
    Ok(Series { snapshots, caveat: Some(how), fault: None })
}

fn run(engine: &impl Watched, finder: &mut Finder, album: &mut Album) -> io::Result<Option<Unfinished>> {
    let unfinished = match finder.step() {
        Some(step) => engine.run_to_steps(vec![(step, "between two instructions".to_owned())], album)?,
        None => engine.follow(finder, album)?,
    };
    if let Some(schedule) = album.schedule.take() {
        album.host.rewind();
        Ok(unfinished.or(engine.run_to_steps(schedule, album)?))
    } else if let Some(second) = finder.second_run() {
        *finder = second;
        album.host.rewind();
        Ok(unfinished.filter(|how| matches!(how, Unfinished::OutOfSteps)).or(engine.follow(finder, album)?))
    } else {
        Ok(unfinished)
    }
}
