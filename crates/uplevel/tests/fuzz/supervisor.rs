//! Runs the cases in one worker at a time, and notices when one dies, hangs or swells.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use crate::WORKER;
use crate::case::{SEED, STAGE};

const LONGEST_STAGE: Duration = Duration::from_secs(30);
/// A program may ask for 1 GiB, and each of a page's two panes keeps that with its shadow and a checkpoint.
const MOST_KIB: u64 = 6 << 20;
const POLL: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(crate) struct Search {
    /// How often each was begun.
    pub stages: BTreeMap<String, u64>,
    pub findings: Vec<u64>,
}

pub(crate) fn search(mut seeds: Range<u64>, time: Duration) -> Search {
    let (mut search, start) = (Search::default(), Instant::now());
    let is_over = |seeds: &Range<u64>| seeds.is_empty() || start.elapsed() >= time;
    while !is_over(&seeds) {
        let errors = tempfile::NamedTempFile::new().unwrap();
        let mut worker = start_worker(seeds.start, errors.reopen().unwrap());
        let trouble = search.follow(&mut worker, &mut seeds, is_over);
        worker.kill().unwrap();
        let status = worker.wait().unwrap();
        if let Some(trouble) = trouble {
            let errors = fs::read(errors.path()).unwrap();
            println!(
                "finding: seed {} {trouble} ({status})\n{}",
                seeds.start,
                String::from_utf8_lossy(&errors)
            );
            search.findings.push(seeds.start);
            seeds.start += 1;
        }
    }
    println!("the next seed is {}, after {} seconds", seeds.start, start.elapsed().as_secs());
    search
}

fn start_worker(first: u64, errors: File) -> Child {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "no_input_panics", "--nocapture"]).env(WORKER, first.to_string());
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(errors).spawn().unwrap()
}

impl Search {
    /// Keeps the start of `seeds` at the worker's case, until that goes wrong or the search is over.
    fn follow(
        &mut self,
        worker: &mut Child,
        seeds: &mut Range<u64>,
        is_over: impl Fn(&Range<u64>) -> bool,
    ) -> Option<String> {
        let ((sender, lines), output) = (mpsc::channel(), BufReader::new(worker.stdout.take().unwrap()));
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let (mut stage, mut since) = (String::new(), Instant::now());
        let trouble = loop {
            match lines.recv_timeout(POLL) {
                Ok(line) => {
                    since = Instant::now();
                    if let Some(seed) = line.strip_prefix(SEED) {
                        seeds.start = seed.parse().unwrap();
                        if is_over(seeds) {
                            return None;
                        }
                    } else if let Some(name) = line.strip_prefix(STAGE) {
                        name.clone_into(&mut stage);
                        *self.stages.entry(stage.clone()).or_default() += 1;
                    }
                }
                Err(RecvTimeoutError::Disconnected) => break "dies",
                Err(_) if since.elapsed() > LONGEST_STAGE => break "hangs",
                Err(_) if resident_kib(worker).is_some_and(|kib| kib > MOST_KIB) => break "swells",
                Err(_) => {}
            }
        };
        Some(format!("{trouble} in the stage `{stage}`"))
    }
}

/// Only Linux tells.
fn resident_kib(worker: &Child) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{}/status", worker.id())).ok()?;
    status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse().ok()
}
