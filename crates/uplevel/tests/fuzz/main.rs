//! No input panics the tool: seeded mutants of the project's own files go through every parser and engine.
//!
//! A seed decides a whole case. Cases run in a worker process, so that a panic, a signal, a hang or a huge
//! allocation is reported with its seed, and the search goes on.
//!
//! | variable | means |
//! | --- | --- |
//! | `UPLEVEL_FUZZ_SECONDS` | search for so long |
//! | `UPLEVEL_FUZZ_FIRST` | the first seed |
//! | `UPLEVEL_FUZZ_REPLAY` | run this one seed with no worker, and keep its inputs |
//! | `UPLEVEL_FUZZ_PROGRAMS` | one more folder of programs to mutate |

mod case;
mod corpus;
mod engines;
mod flags;
mod mutate;
mod page;
mod pictures;
mod programs;
mod supervisor;
mod texts;
mod tokens;
mod vocabulary;

use std::time::Duration;

use case::Case;
use corpus::Corpus;

const USUAL_CASES: u64 = 300;
/// Tells a worker its first seed.
const WORKER: &str = "UPLEVEL_FUZZ_WORKER";

fn number(variable: &str) -> Option<u64> {
    std::env::var(variable).ok().map(|text| text.parse().expect(variable))
}

fn run(case: &mut Case) {
    match case.random.u8(..20) {
        0 => texts::heap_exercise(case),
        1 | 2 => programs::tam_code(case),
        3 => page::session(case),
        _ => programs::source_program(case),
    }
}

#[test]
fn no_input_panics() {
    if let Some(seed) = number("UPLEVEL_FUZZ_REPLAY") {
        return run(&mut Case::new(&Corpus::read(), seed, true));
    } else if let Some(first) = number(WORKER) {
        let corpus = Corpus::read();
        return (first..=u64::MAX).for_each(|seed| run(&mut Case::new(&corpus, seed, false)));
    }
    let first = number("UPLEVEL_FUZZ_FIRST").unwrap_or(0);
    let search = match number("UPLEVEL_FUZZ_SECONDS") {
        Some(seconds) => supervisor::search(first..u64::MAX, Duration::from_secs(seconds)),
        None => supervisor::search(first..first + USUAL_CASES, Duration::MAX),
    };
    println!("{:#?}", search.stages);
    assert!(search.findings.is_empty(), "give UPLEVEL_FUZZ_REPLAY one of the seeds {:?}", search.findings);
    for stage in ["refused", "compiled", "machine", "tam", "figure", "native run", "page"] {
        assert!(search.stages.contains_key(stage), "no case came to the stage `{stage}`");
    }
}
