//! A checked program, and all that can be done with it.

use std::sync::Arc;
use std::{fmt, io};

use uplevel_binding::bind;
use uplevel_hir as hir;
use uplevel_lower::{Lowered, expand_probes, lower};
use uplevel_machine::{Code, Compiled, Counts, Trial, Watcher};
use uplevel_opt::{Observer, optimise};
use uplevel_runtime::{CapturingHost, Ending, Host};
use uplevel_snapshot::{History, Layout, Missed, Moment, Series, Trace, Unfinished, take_snapshots};
use uplevel_source::{Diagnostic, Sources};
use uplevel_storage::Plan;

use crate::report::Reporter;
use crate::tam::ForTam;
use crate::{Choices, Engine, Input, Language, Report, heap};

/// Enough for the stages that recurse over a tree of the greatest depth allowed. Only what is used takes memory.
#[cfg(not(target_family = "wasm"))]
const COMPILER_STACK_BYTES: usize = 256 << 20;

/// A program that has passed its front end. It can be run and looked at any number of times, under any choices.
pub struct Program {
    pub(crate) language: Language,
    pub(crate) sources: Arc<Sources>,
    pub(crate) tree: hir::Program,
    pub(crate) warnings: Report,
    pub(crate) for_tam: ForTam,
}

/// Why there is no result.
#[derive(Debug)]
pub enum Failure {
    /// The program, or what was asked of it, is wrong.
    Refused(Report),
    /// The program made a mistake as it ran.
    Fault(Report),
    /// Input or output failed, or memory could not be had.
    Host(io::Error),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Failure::Refused(report) | Failure::Fault(report) => f.write_str(report.render(false).trim_end()),
            Failure::Host(error) => error.fmt(f),
        }
    }
}

impl std::error::Error for Failure {}

impl Failure {
    /// What to tell the user.
    pub fn into_report(self) -> Report {
        match self {
            Failure::Refused(report) | Failure::Fault(report) => report,
            Failure::Host(error) => Report::of_message(error.to_string()),
        }
    }

    fn into_fault(self) -> Option<Report> {
        if let Failure::Fault(report) = self { Some(report) } else { None }
    }
}

/// The end of a run. Its output has gone to the [`Host`].
pub struct Run {
    /// The program's exit status.
    pub status: Result<i32, Failure>,
    /// Native code does not count.
    pub counts: Option<Counts>,
    /// Under memory checking, the blocks that were never freed.
    pub leaks: Option<Report>,
}

impl From<Failure> for Run {
    fn from(failure: Failure) -> Run {
        Run { status: Err(failure), counts: None, leaks: None }
    }
}

/// The stages that can be printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// The typed tree.
    Hir,
    /// The low-level IR.
    Lir,
    /// Each function after each pass of the optimiser that changed it.
    Passes,
    /// Native code.
    Assembly,
    /// The model machine's code.
    Machine,
}

/// A browser's stack cannot be exchanged.
#[cfg(target_family = "wasm")]
pub(crate) fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(not(target_family = "wasm"))]
pub(crate) fn on_deep_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::grow(COMPILER_STACK_BYTES, work)
}

/// Where the stack cannot be had, `stacker` would panic.
#[cfg(not(target_family = "wasm"))]
fn try_deep_stack() -> io::Result<()> {
    let reserved =
        std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(COMPILER_STACK_BYTES + (16 << 20));
    reserved.map_err(|_| uplevel_runtime::no_addresses(COMPILER_STACK_BYTES, "the compiler's stack"))
}

impl Program {
    /// Parses and checks the input. A refusal has all the errors that were found.
    pub fn compile(input: &Input) -> Result<Program, Failure> {
        #[cfg(not(target_family = "wasm"))]
        try_deep_stack().map_err(Failure::Host)?;
        if input.language.is_tam_code() {
            return Program::of_tam_code(input);
        }
        let for_tam = ForTam::of(input);
        let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
        for (name, bytes) in &input.files {
            sources.add(name, bytes);
        }
        let tree = on_deep_stack(|| {
            let mut tree = input.to_tree(&mut sources, &mut diagnostics)?;
            bind(&mut tree, &sources, &input.meaning).map_err(|errors| diagnostics = errors).ok()?;
            Some(tree)
        });
        let sources = Arc::new(sources);
        let report = Report::new(sources.clone(), diagnostics);
        match tree {
            Some(tree) => Ok(Program { language: input.language, sources, tree, warnings: report, for_tam }),
            None => Err(Failure::Refused(report)),
        }
    }

    /// Those of the front end, if there are any.
    pub fn warnings(&self) -> Option<&Report> {
        (!self.warnings.diagnostics.is_empty()).then_some(&self.warnings)
    }

    /// Whether the chosen organisation can hold the program.
    pub fn check(&self, engine: Engine, choices: &Choices) -> Result<(), Failure> {
        match engine {
            Engine::Native => on_deep_stack(|| self.plan(engine, choices)).map(drop),
            Engine::Tam => self.check_for_tam(choices),
            Engine::Machine => self.with_code(choices, |_| Ok(())),
        }
    }

    /// Runs the program to its end, with the streams and files of `host`.
    ///
    /// A limit on steps or memory puts the model machine in the place of native code.
    pub fn run(&self, engine: Engine, choices: &Choices, host: &mut dyn Host) -> Run {
        if engine == Engine::Tam {
            return self.run_on_tam(choices, host);
        }
        if engine == Engine::Native
            && !choices.is_counted()
            && let Some(run) = self.run_natively(choices, host)
        {
            return run;
        }
        let run = self.with_code(choices, |code| {
            let finished = uplevel_machine::run(code, host, self.settings(Engine::Machine, choices));
            let counts = (engine == Engine::Machine).then_some(finished.counts);
            Ok(Run { counts, ..self.reporter(code.compiled().lowered).finish(finished.ending) })
        });
        run.unwrap_or_else(Run::from)
    }

    /// Runs a program whose meaning asks for a trace, on the model machine.
    pub fn run_traced(&self, choices: &Choices, host: &mut dyn Host) -> Result<(Run, Trace), Failure> {
        self.try_out(choices, host).map(|(run, trial)| (run, trial.trace))
    }

    pub(crate) fn try_out(&self, choices: &Choices, host: &mut dyn Host) -> Result<(Run, Trial), Failure> {
        self.with_code(choices, |code| {
            let settings = self.settings(Engine::Machine, choices);
            let (ending, trial) = uplevel_machine::try_out(code, host, settings).map_err(Failure::Host)?;
            Ok((self.reporter(code.compiled().lowered).finish(ending), trial))
        })
    }

    /// With `sequences`, each routine also has the steps of a call and a return.
    pub fn layout(&self, choices: &Choices, sequences: bool) -> Result<Layout, Failure> {
        self.with_code(choices, |code| Ok(code.layout(sequences)))
    }

    /// Runs the program on TAM or else on the model machine, for at most `max_steps`, until the moment.
    pub fn snapshots(
        &self,
        engine: Engine,
        moment: &Moment,
        choices: &Choices,
        host: &mut CapturingHost,
        max_steps: u64,
    ) -> Result<Series<Report>, Failure> {
        if engine == Engine::Tam {
            return Ok(self.snapshots_on_tam(moment, choices, host, max_steps)?.explained(|_| None));
        }
        let mut watch = |choices: &Choices| {
            host.rewind();
            self.with_code(choices, |code| {
                let watcher = Watcher { code, settings: self.settings(Engine::Machine, choices) };
                let conclude = |ending| self.conclude(ending, code.compiled().lowered);
                match take_snapshots(&watcher, &self.tree, &self.sources, moment, host, max_steps) {
                    Ok(series) => Ok(series.explained(|ending| conclude(ending).err()?.into_fault())),
                    Err(missed) => Err(self.missed(missed, conclude)),
                }
            })
        };
        let choices = choices.watched();
        match watch(&choices) {
            // Where nothing stops the run, the first use of a value that is not set is its error.
            Err(never @ Failure::Refused(_)) if *moment == Moment::Error && choices.tolerates_unset => {
                watch(&Choices { tolerates_unset: false, ..choices }).map_err(|_| never)
            }
            outcome => outcome,
        }
    }

    /// Follows a run on the model machine, up to the step `until` or else for at most `max_steps`.
    pub fn history(
        &self,
        choices: &Choices,
        host: &mut dyn Host,
        until: Option<u64>,
        max_steps: u64,
    ) -> Result<History, Failure> {
        let choices = &choices.watched();
        self.with_code(choices, |code| {
            let watcher = Watcher { code, settings: self.settings(Engine::Machine, choices) };
            let (mut history, ending) =
                watcher.history(host, until.unwrap_or(max_steps)).map_err(Failure::Host)?;
            let unfinished = match ending {
                Some(Ending::Host(error)) => return Err(Failure::Host(error)),
                Some(Ending::Exit(..)) => None,
                Some(fault) => Some(Unfinished::Ended(fault)),
                None => until.is_none().then_some(Unfinished::OutOfSteps),
            };
            history.caveats.extend(unfinished.map(|how| how.in_words(max_steps)));
            Ok(history)
        })
    }

    pub(crate) fn missed(
        &self,
        missed: Missed,
        conclude: impl FnOnce(Ending) -> Result<i32, Failure>,
    ) -> Failure {
        match missed {
            Missed::Host(error) => Failure::Host(error),
            Missed::Never(diagnostic, ending) => {
                let report = Report::new(self.sources.clone(), vec![*diagnostic]);
                Failure::Refused(match ending.map(conclude) {
                    Some(Err(Failure::Fault(fault))) => report.followed_by(fault),
                    _ => report,
                })
            }
        }
    }

    /// The IR is that which `engine` would be given.
    pub fn emit(&self, form: Form, engine: Engine, choices: &Choices) -> Result<String, Failure> {
        match form {
            Form::Hir => Ok(self.tree.to_string()),
            Form::Lir if engine == Engine::Machine => {
                Ok(on_deep_stack(|| self.lower(engine, choices))?.1.program.to_string())
            }
            Form::Lir => Ok(self.optimised(choices, &mut |_, _| {})?.program.to_string()),
            Form::Passes => {
                let mut text = String::new();
                self.optimised(choices, &mut |pass, function| {
                    text += &format!("after {pass}: {function}\n")
                })?;
                Ok(text)
            }
            Form::Assembly => self.assembly(choices),
            Form::Machine => self.with_code(choices, |code| Ok(code.to_string())),
        }
    }

    pub(crate) fn refused(&self, diagnostics: Vec<Diagnostic>) -> Failure {
        Failure::Refused(Report::new(self.sources.clone(), diagnostics))
    }

    pub(crate) fn plan(&self, engine: Engine, choices: &Choices) -> Result<Plan, Failure> {
        self.refuse_tam_conflict(engine, choices)?;
        self.check_collector(self.settings(engine, choices).collector)
            .map_err(|error| self.refused(vec![error]))?;
        Plan::new(&self.tree, choices.organisation(self.language, engine))
            .map_err(|errors| self.refused(errors))
    }

    pub(crate) fn lower(&self, engine: Engine, choices: &Choices) -> Result<(Plan, Lowered), Failure> {
        let plan = self.plan(engine, choices)?;
        let mut lowered = lower(&self.tree, &plan, choices.checks);
        heap::before_optimising(&mut lowered, self.settings(engine, choices));
        if engine == Engine::Machine {
            heap::after_optimising(&mut lowered.program, self.settings(engine, choices));
        }
        Ok((plan, lowered))
    }

    pub(crate) fn optimised(&self, choices: &Choices, observer: Observer) -> Result<Lowered, Failure> {
        on_deep_stack(|| {
            let (_, mut lowered) = self.lower(Engine::Native, choices)?;
            expand_probes(&mut lowered.program);
            optimise(&mut lowered.program, choices.effort, observer);
            heap::after_optimising(&mut lowered.program, self.settings(Engine::Native, choices));
            Ok(lowered)
        })
    }

    fn with_code<T>(
        &self,
        choices: &Choices,
        work: impl FnOnce(&Code) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        on_deep_stack(|| {
            let (plan, lowered) = self.lower(Engine::Machine, choices)?;
            let compiled =
                Compiled { sources: &self.sources, tree: &self.tree, plan: &plan, lowered: &lowered };
            work(&uplevel_machine::assemble(compiled).map_err(|error| self.refused(vec![error]))?)
        })
    }

    fn conclude(&self, ending: Ending, lowered: &Lowered) -> Result<i32, Failure> {
        self.reporter(lowered).conclude(ending)
    }

    pub(crate) fn reporter<'a>(&'a self, lowered: &'a Lowered) -> Reporter<'a> {
        let (null, has_pointers) = (self.tree.notation.null, self.language.has_pointers());
        Reporter { sources: &self.sources, tables: &lowered.program, null, has_pointers }
    }
}
