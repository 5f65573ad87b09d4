//! One run on the model machine for each choice on an axis, all with the same input.

mod text;

use serde::Serialize;
use uplevel_binding::Meaning;
use uplevel_machine::{Counts, Trial};
use uplevel_runtime::{CapturingHost, Cutoff};
use uplevel_snapshot::{FinalValue, Trace};
use uplevel_storage::{Collector, Organisation, PRESETS, Policy};

use crate::names::{self, Named};
use crate::{Choices, Failure, Input, Program};

pub use text::comparison_text;

/// Of a run that is given up, only this much output is kept.
const ENDLESS_OUTPUT_BYTES: usize = 4096;

/// What [`compare`] varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// The passing mode of every parameter.
    Pass,
    /// Static or dynamic scope.
    Scope,
    /// The way to non-local variables.
    Links,
    /// Static or stack frames.
    Frames,
    /// Who saves registers.
    Saves,
    /// How many arguments travel in registers.
    ArgumentRegisters,
    /// The presets.
    Organisation,
    /// Which hole a new block gets.
    Heap,
    /// For Tiger's heap.
    Collector,
}

/// One choice of a comparison.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    /// Its name, as its flag spells it.
    pub choice: &'static str,
    /// What came of it.
    #[serde(flatten)]
    pub outcome: Outcome,
}

/// What came of one choice.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Outcome {
    /// The choice cannot hold the program.
    Refused {
        /// The reason, on one line.
        refused: String,
    },
    /// The program ran, if not always to its end.
    Ran {
        /// What it did.
        #[serde(flatten)]
        answer: Answer,
        /// What that cost.
        counts: Box<Counts>,
        /// The settings on which books differ that would change the answer.
        depends_on: Vec<Dependence>,
        /// If the meaning asked for one.
        #[serde(skip_serializing_if = "Option::is_none")]
        trace: Option<Trace>,
    },
}

/// All that a program can be seen to do.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Answer {
    /// Its standard output.
    pub output: String,
    /// The last values of its globals, and in C of `main`'s variables.
    pub globals: Vec<FinalValue>,
    /// How it ended.
    #[serde(flatten)]
    pub end: End,
}

/// How a compared run ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    /// By itself, with this exit status.
    Status(i32),
    /// With this run-time error.
    Fault(String),
    /// At this limit.
    GivenUp(String),
}

/// Another answer, for another setting of the copy-back.
#[derive(Clone, Debug, Serialize)]
pub struct Dependence {
    /// The flag and its choice.
    pub setting: String,
    /// What the program does under that.
    #[serde(flatten)]
    pub answer: Answer,
}

/// What one row is run with.
#[derive(Clone)]
struct Setup {
    meaning: Meaning,
    choices: Choices,
}

impl Setup {
    fn each<T: Copy>(&self, named: Named<T>, set: impl Fn(&mut Setup, T)) -> Vec<(&'static str, Setup)> {
        let varied = |&(name, choice)| {
            let mut setup = self.clone();
            set(&mut setup, choice);
            (name, setup)
        };
        named.iter().map(varied).collect()
    }

    fn along(&self, axis: Axis) -> Vec<(&'static str, Setup)> {
        match axis {
            Axis::Pass => self.each(names::PASS, |setup, pass| setup.meaning.pass = Some(pass)),
            Axis::Scope => self.each(names::SCOPE, |setup, scope| setup.meaning.scope = scope),
            Axis::Links => self.each(names::LINKS, |setup, links| setup.choices.links = Some(links)),
            Axis::Frames => self.each(names::FRAMES, |setup, frames| setup.choices.frames = Some(frames)),
            Axis::Saves => self.each(names::SAVES, |setup, saves| setup.choices.saves = Some(saves)),
            Axis::ArgumentRegisters => self.each(names::ARGUMENT_REGISTERS, |setup, count| {
                setup.choices.argument_registers = Some(count)
            }),
            Axis::Heap => self.each(Policy::NAMED, |setup, policy| setup.choices.heap.policy = Some(policy)),
            Axis::Collector => {
                self.each(Collector::NAMED, |setup, gc| setup.choices.heap.collector = Some(gc))
            }
            Axis::Organisation => {
                let with =
                    |name| Choices { organisation: Organisation::preset(name), ..self.choices.clone() };
                PRESETS
                    .iter()
                    .map(|&(name, _)| (name, Setup { choices: with(name), ..self.clone() }))
                    .collect()
            }
        }
    }

    /// Each differs from this one in one setting of the copy-back, and has that setting's flag.
    fn alternatives(&self) -> Vec<(String, Setup)> {
        let addresses =
            self.each(names::COPY_BACK_ADDRESS, |setup, when| setup.meaning.copy_back_address = when);
        let orders = self.each(names::COPY_BACK_ORDER, |setup, order| setup.meaning.copy_back_order = order);
        let flagged = |flag: &'static str| move |(name, setup)| (format!("{flag} {name}"), setup);
        let all = addresses
            .into_iter()
            .map(flagged("--copy-back-address"))
            .chain(orders.into_iter().map(flagged("--copy-back-order")));
        all.filter(|(_, other): &(_, Setup)| self.meaning.copies_back() && other.meaning != self.meaning)
            .collect()
    }
}

struct Runner<'a, 'i, 'h> {
    input: &'a Input<'i>,
    host: &'a mut CapturingHost<'h>,
    /// The last that was compiled, and its meaning.
    program: Option<(Meaning, Program)>,
}

/// How far a comparison has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The one that is about to run.
    pub choice: &'static str,
    /// How many choices have run.
    pub done: usize,
    /// How many there are.
    pub total: usize,
}

/// One run on the model machine for each choice on `axis`, all with the same input.
///
/// Fails only where the program cannot be compiled under any of the choices. Set a limit on steps in `choices`,
/// since a program may never end under some of them.
pub fn compare(
    input: &Input,
    choices: &Choices,
    axis: Axis,
    host: &mut CapturingHost,
    mut report: impl FnMut(Progress),
) -> Result<Vec<Row>, Failure> {
    let setups =
        Setup { meaning: Meaning { trace: false, ..input.meaning.clone() }, choices: choices.measuring() }
            .along(axis);
    let mut runner = Runner { input, host, program: None };
    let (mut rows, mut first_refusal, total) = (Vec::new(), None, setups.len());
    for (choice, setup) in setups {
        report(Progress { choice, done: rows.len(), total });
        let outcome = match runner.outcome(&setup) {
            Ok(outcome) => outcome,
            Err(Failure::Refused(report)) => {
                let refused = report.summary();
                first_refusal.get_or_insert(report);
                Outcome::Refused { refused }
            }
            Err(failure) => return Err(failure),
        };
        rows.push(Row { choice, outcome });
    }
    first_refusal
        .filter(|_| runner.program.is_none())
        .map_or(Ok(rows), |report| Err(Failure::Refused(report)))
}

impl Runner<'_, '_, '_> {
    fn outcome(&mut self, setup: &Setup) -> Result<Outcome, Failure> {
        let (answer, counts, _) = self.run(setup)?;
        let mut depends_on = Vec::new();
        for (setting, other) in setup.alternatives() {
            match self.run(&other) {
                Ok((other, ..)) if !other.is_like(&answer) => {
                    depends_on.push(Dependence { setting, answer: other })
                }
                Ok(_) | Err(Failure::Refused(_)) => {}
                Err(failure) => return Err(failure),
            }
        }
        // Notes take instructions, so they have a run of their own.
        let traced = Setup { meaning: Meaning { trace: true, ..setup.meaning.clone() }, ..setup.clone() };
        let trace = self.input.meaning.trace.then(|| self.run(&traced)).transpose()?.map(|(.., trace)| trace);
        Ok(Outcome::Ran { answer, counts: Box::new(counts), depends_on, trace })
    }

    fn run(&mut self, setup: &Setup) -> Result<(Answer, Counts, Trace), Failure> {
        if self.program.as_ref().is_none_or(|(meaning, _)| *meaning != setup.meaning) {
            let program = Program::compile(&Input { meaning: setup.meaning.clone(), ..self.input.clone() })?;
            self.program = Some((setup.meaning.clone(), program));
        }
        let (_, program) = self.program.as_ref().expect("it was just compiled");
        self.host.rewind();
        let (run, Trial { counts, variables: globals, trace }) =
            program.try_out(&setup.choices, self.host)?;
        let end = match run.status {
            Ok(status) => End::Status(status),
            Err(Failure::Fault(report)) if let Some(Cutoff::Steps(steps)) = report.cutoff => {
                self.host.output.truncate(ENDLESS_OUTPUT_BYTES);
                End::GivenUp(format!("it has not ended after {steps} steps"))
            }
            Err(Failure::Fault(report)) => End::Fault(report.summary()),
            Err(failure) => return Err(failure),
        };
        let output = program.sources.main().text_of(&self.host.output).into_owned();
        Ok((Answer { output, globals, end }, counts, trace))
    }
}

impl Answer {
    /// Two runs that are given up stop at different points.
    fn is_like(&self, other: &Answer) -> bool {
        self == other || matches!((&self.end, &other.end), (End::GivenUp(_), End::GivenUp(_)))
    }
}
