//! Runs the contestants in turns, so that a change in the machine's load falls on all alike.

use std::ffi::OsString;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

use crate::tools::Contestant;
use crate::workload::{Size, Workload};

pub(crate) struct Measured {
    pub name: &'static str,
    /// The best time by the clock, and the most memory that a run had resident.
    pub time: Duration,
    pub peak_bytes: u64,
}

impl Measured {
    fn of(contestant: &Contestant) -> Measured {
        Measured { name: contestant.name, time: Duration::MAX, peak_bytes: 0 }
    }

    fn record(&mut self, time: Duration, peak_bytes: u64) {
        self.time = self.time.min(time);
        self.peak_bytes = self.peak_bytes.max(peak_bytes);
    }
}

/// On a large input a peer's compilation is left out of its time. That of uplevel never is.
pub(crate) fn in_turns(
    workload: &Workload,
    contestants: &[Contestant],
    rounds: u32,
) -> Result<Vec<Measured>> {
    let mut entries = Vec::new();
    for contestant in contestants {
        entries.push((contestant, tempfile::tempdir()?, Measured::of(contestant)));
    }
    for round in 0..rounds {
        for (contestant, folder, measured) in &mut entries {
            let is_small = workload.size == Size::Small;
            let compile = contestant.compile.as_ref().filter(|_| is_small || round == 0);
            let compiled =
                compile.map(|command| run(command, folder.path(), &workload.input())).transpose()?;
            let (time, peak_bytes) = run(&contestant.run, folder.path(), &workload.input())?;
            let is_right = workload.expects(&folder.path().join(OUTPUT), contestant.trim)?;
            ensure!(is_right, "{} gave the wrong output", contestant.name);

            let compile_time = compiled.filter(|_| is_small).map_or(Duration::ZERO, |(time, _)| time);
            measured.record(compile_time + time, peak_bytes);
        }
    }
    Ok(entries.into_iter().map(|(.., measured)| measured).collect())
}

/// Times commands that read no input, and whose success is all that they have to show.
pub(crate) fn commands_in_turns(contestants: &[Contestant], rounds: u32) -> Result<Vec<Measured>> {
    let folder = tempfile::tempdir()?;
    let no_input = folder.path().join("input");
    File::create(&no_input)?;
    let mut results: Vec<Measured> = contestants.iter().map(Measured::of).collect();
    for _ in 0..rounds {
        for (contestant, measured) in contestants.iter().zip(&mut results) {
            let (time, peak_bytes) = run(&contestant.run, folder.path(), &no_input)?;
            measured.record(time, peak_bytes);
        }
    }
    Ok(results)
}

const OUTPUT: &str = "output";

fn run(words: &[OsString], folder: &Path, input: &Path) -> Result<(Duration, u64)> {
    let mut command = Command::new(&words[0]);
    let errors = folder.join("errors");
    command.args(&words[1..]).current_dir(folder).stdin(File::open(input)?);
    command.stdout(File::create(folder.join(OUTPUT))?).stderr(File::create(&errors)?);
    let start = Instant::now();
    let finished = command.spawn().with_context(|| format!("cannot start {command:?}"))?.wait4()?;
    let time = start.elapsed();
    ensure!(finished.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&fs::read(errors)?));
    Ok((time, finished.rusage.maxrss))
}
