//! `run` and `check`.

use std::ffi::OsString;
use std::time::Duration;

use clap::Args;
use uplevel_driver::{Choices, Engine, Executable, Failure, Limits};

use crate::arguments::{ENGINES, ProgramArguments, bytes, one_of, steps};
use crate::host::ProcessHost;
use crate::verdict::Verdict;
use crate::{Error, interrupt, sources, tam, terminal};

#[derive(Args)]
pub(crate) struct RunArguments {
    /// What runs it [default: native, or machine where a flag needs it; tam for its code]
    #[arg(long, value_parser = one_of(ENGINES))]
    engine: Option<Engine>,
    /// Print what the run cost on the model machine or on TAM
    #[arg(long)]
    stats: bool,
    /// List each binding of a parameter, evaluation of a thunk and copy-back, after the run
    #[arg(long, conflicts_with = "stats")]
    trace: bool,
    /// End the run after this many instructions of the model machine or of TAM
    #[arg(long, help_heading = "Grading", value_name = "N", value_parser = steps)]
    max_steps: Option<u64>,
    /// End the run when its data, stack and heap need more than this, such as 64M; on the model machine or TAM
    #[arg(long, help_heading = "Grading", value_name = "BYTES", value_parser = bytes)]
    max_memory: Option<u64>,
    /// End the run when it writes more than this to standard output and standard error
    #[arg(long, help_heading = "Grading", value_name = "BYTES", value_parser = bytes)]
    max_output: Option<u64>,
    /// Give the diagnostics and how the run ended as JSON, in the last line of standard error
    #[arg(long, help_heading = "Grading")]
    json: bool,
    #[command(flatten)]
    program: ProgramArguments,
}

#[derive(Args)]
pub(crate) struct CheckArguments {
    /// Check against this engine's limits too
    #[arg(long, value_parser = one_of(ENGINES))]
    engine: Option<Engine>,
    /// Print the diagnostics as JSON, on standard output
    #[arg(long, help_heading = "Grading")]
    json: bool,
    #[command(flatten)]
    program: ProgramArguments,
}

/// Returns the exit status.
pub(crate) fn check(CheckArguments { engine, json, program }: &CheckArguments) -> Result<i32, Error> {
    let mut verdict = Verdict::new(*json);
    let checked = tam::engine(program, *engine, false).and_then(|engine| {
        let choices = program.choices()?;
        Ok(sources::compile_for(&mut verdict, program, false)?
            .check(engine.unwrap_or(choices.engine()), &choices)?)
    });
    verdict.conclude(checked.map(|()| 0), |line| terminal::print(|_| line))
}

/// Returns the exit status.
pub(crate) fn run(arguments: &RunArguments) -> Result<i32, Error> {
    let (mut verdict, mut host) =
        (Verdict::new(arguments.json), ProcessHost::new(arguments.program.command_line()));
    host.denies_files = arguments.program.no_files;
    // Sleeping takes no steps, so it would let a run outlast any limit on them.
    host.skipped_time = arguments.max_steps.map(|_| Duration::ZERO);
    let outcome = arguments.execute(&mut host, &mut verdict);
    verdict.conclude(outcome, |line| {
        host.end_line();
        terminal::complain(|_| line);
        Ok(())
    })
}

impl RunArguments {
    fn choices(&self) -> Result<Choices, Error> {
        let limits = Limits { steps: self.max_steps, memory: self.max_memory, output: self.max_output };
        let mut choices = Choices { limits, ..self.program.choices()? };
        choices.tam.counts = self.stats;
        Ok(if self.stats { choices.measuring() } else { choices })
    }

    fn engine(&self, choices: &Choices) -> Result<Engine, Error> {
        let implied = if self.stats || self.trace { Engine::Machine } else { choices.engine() };
        match tam::engine(&self.program, self.engine, self.trace)? {
            Some(Engine::Native) if implied == Engine::Machine => Err(Error::Usage(
                "--org, --arg-regs, --saves, --stats, --trace, --max-steps and --max-memory need the model machine, \
                 so they cannot go with --engine native"
                    .to_owned(),
            )),
            chosen => Ok(chosen.unwrap_or(implied)),
        }
    }

    fn execute(&self, host: &mut ProcessHost, verdict: &mut Verdict) -> Result<i32, Error> {
        let choices = self.choices()?;
        let (engine, program) =
            (self.engine(&choices)?, sources::compile_for(verdict, &self.program, self.trace)?);
        let mut run = if self.trace {
            let (run, trace) = interrupt::put_off(|| program.run_traced(&choices, host))?;
            host.end_line();
            verdict.trace(trace);
            run
        } else {
            interrupt::put_off(|| program.run(engine, &choices, host))
        };
        if self.stats || run.leaks.is_some() || run.status.is_err() {
            host.end_line();
        }
        if let (Err(Failure::Fault(report)), true) = (&mut run.status, host.has_denied) {
            report.diagnostics[0].help.push("the program was denied a file (see `--no-files`)".to_owned());
        }
        run.counts.into_iter().filter(|_| self.stats).for_each(|counts| verdict.count(counts));
        verdict.warn(run.leaks.as_ref());
        Ok(run.status?)
    }
}

/// Runs the program that this process carries.
pub(crate) fn executable(program: &Executable) -> Result<i32, Error> {
    let mut host = ProcessHost::new(std::env::args_os().map(OsString::into_encoded_bytes).collect());
    let run = interrupt::put_off(|| program.run(&mut host));
    Verdict::default().warn(run.leaks.as_ref());
    Ok(run.status?)
}
