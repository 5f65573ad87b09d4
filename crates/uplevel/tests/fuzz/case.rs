//! One case: its source of choices, and what it tells of its progress.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use uplevel_driver::Failure;

use crate::corpus::Corpus;

/// How a worker's lines start.
pub(crate) const SEED: &str = "seed: ";
pub(crate) const STAGE: &str = "stage: ";

pub(crate) struct Case<'a> {
    pub corpus: &'a Corpus,
    pub random: Rng,
    is_replay: bool,
}

impl<'a> Case<'a> {
    pub(crate) fn new(corpus: &'a Corpus, seed: u64, is_replay: bool) -> Self {
        println!("\n{SEED}{seed}");
        Case { corpus, random: Rng::with_seed(seed), is_replay }
    }

    pub(crate) fn stage(&self, name: &str) {
        println!("{STAGE}{name}");
    }

    pub(crate) fn note(&self, text: &str) {
        if self.is_replay {
            println!("    {text}");
        }
    }

    /// A replay leaves the last input of each name in Cargo's scratch folder.
    pub(crate) fn keep(&self, name: &str, bytes: &[u8]) {
        if self.is_replay {
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
            fs::write(&path, bytes).unwrap();
            self.note(&path.to_string_lossy());
        }
    }

    pub(crate) fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    pub(crate) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// A failure is in order if it can be put into words.
    pub(crate) fn accept<T>(&mut self, outcome: Result<T, Failure>) -> Option<T> {
        match outcome {
            Ok(value) => return Some(value),
            Err(Failure::Refused(report) | Failure::Fault(report)) => {
                assert!(!report.summary().is_empty(), "a failure has no error:\n{}", report.render(false));
                assert!(report.render(self.random.bool()).contains("error"));
                self.note(&report.summary());
            }
            Err(Failure::Host(error)) => self.note(&error.to_string()),
        }
        None
    }
}
