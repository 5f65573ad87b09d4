//! Runs a mutant on the model machine and natively, and compares the two.

use bstr::{BString, ByteSlice};
use uplevel_driver::{
    Checks, Choices, Effort, Engine, Failure, Input, Language, Organisation, Program, compare,
    comparison_text, names,
};

use crate::case::Case;
use crate::programs::Specimen;

pub(crate) const MOST_STEPS: u64 = 100_000;

/// What was printed, and the exit status or the fault.
#[derive(Debug, PartialEq)]
struct Answer {
    output: BString,
    end: Result<i32, String>,
}

impl Answer {
    fn has_fault(&self, word: &str) -> bool {
        self.end.as_ref().is_err_and(|fault| fault.contains(word))
    }
}

fn run(case: &mut Case, specimen: &Specimen, engine: Engine, choices: &Choices) -> Option<Answer> {
    let mut host = specimen.host();
    let run = specimen.program.run(engine, choices, &mut host);
    assert!(run.leaks.is_none_or(|leaks| !leaks.render(false).is_empty()));
    let end = match &run.status {
        Ok(status) => Some(Ok(*status)),
        Err(Failure::Fault(report)) => Some(Err(report.summary())),
        Err(_) => None,
    };
    case.accept(run.status);
    Some(Answer { output: host.output.into(), end: end? })
}

fn within(steps: u64, choices: &Choices) -> Choices {
    let mut limited = choices.clone();
    limited.limits.steps = Some(steps);
    limited
}

fn on_machine(case: &mut Case, specimen: &Specimen, choices: &Choices) -> Option<Answer> {
    case.stage("machine");
    run(case, specimen, Engine::Machine, &within(MOST_STEPS, choices))
}

/// Native code is not confined and has no limit, so it runs only what the memory checker has seen to its end.
pub(crate) fn machine_and_native(case: &mut Case, specimen: &Specimen, choices: &Choices) {
    let checks = if choices.checks == Checks::Off { Checks::Off } else { Checks::On };
    let plain = on_machine(case, specimen, &Choices { checks, ..choices.clone() });
    let checked = on_machine(case, specimen, &Choices { checks: Checks::Memory, ..choices.clone() });
    // The checker lets a pointer be a number, and a function be called as another type.
    let is_suspect = specimen.input.language == Language::C
        && (specimen.program.warnings().is_some() || specimen.source().contains_str("(*)"));
    // Only the model machine lets an `except` part catch a wild access that nothing checked.
    let may_hide_fault =
        checks == Checks::Off && specimen.source().to_ascii_lowercase().contains_str("except");
    // A fault that comes without the memory checker too is none of its findings.
    let is_sound = |answer: &Answer| {
        checked.as_ref() == Some(answer)
            && (answer.end.is_ok() || checks == Checks::On)
            && !["--max-", "exhausted", "address", "NULL"].iter().any(|word| answer.has_fault(word))
            && !is_suspect
            && !may_hide_fault
    };
    case.stage("native code");
    let Some(expected) = plain.filter(is_sound) else {
        case.accept(specimen.program.executable(choices));
        return;
    };
    case.stage("native run");
    let Some(native) = run(case, specimen, Engine::Native, choices) else { return };
    let answers = [&expected, &native];
    if native != expected
        && !native.has_fault("exhausted")
        && !follows_a_number(specimen, &native)
        && !observes_addresses(case, specimen, choices, answers)
    {
        let same = expected.output.lines().zip(native.output.lines()).take_while(|(a, b)| a == b).count();
        let [expected, native] =
            answers.map(|answer| (answer.output.lines().nth(same).map(ByteSlice::as_bstr), &answer.end));
        panic!("the engines differ after {same} lines:\nmachine {expected:.300?}\nnative  {native:.300?}");
    }
}

/// Whether the fault is at an address that the program spells out. The model machine may have memory there.
fn follows_a_number(specimen: &Specimen, answer: &Answer) -> bool {
    let source = String::from_utf8_lossy(specimen.source());
    let mut numbers = source.split(|c: char| !c.is_ascii_digit()).filter_map(|word| word.parse::<u64>().ok());
    numbers.any(|number| answer.has_fault(&format!("address {number:#x} ")))
}

/// Whether the answer changes with the places of data or of code. Only C and Pascal can see those.
fn observes_addresses(case: &mut Case, specimen: &Specimen, choices: &Choices, known: [&Answer; 2]) -> bool {
    if !matches!(specimen.input.language, Language::C | Language::Pascal) {
        return false;
    }
    // A few bits of an address can be the same in all the runs below.
    if specimen.source().contains_str("_t)&") {
        return true;
    }
    let [usual, moved, in_cells] =
        [("x86-64", 0), ("x86-64", 0x1234_5670), ("tam", 0)].map(|(name, address)| {
            let mut organisation = Organisation::preset(name).unwrap();
            organisation.memory.load_address = address;
            on_machine(case, specimen, &Choices { organisation: Some(organisation), ..choices.clone() })
        });
    let effort = if choices.effort == Effort::Full { Effort::Least } else { Effort::Full };
    moved != usual
        || in_cells != usual
        || (specimen.input.language == Language::C && observes_constants(case, specimen, choices, known[0]))
        || run(case, specimen, Engine::Native, &Choices { effort, ..choices.clone() })
            .is_some_and(|third| !known.contains(&&third))
}

/// No organisation moves the code or the constants, but a function in front of the others does.
fn observes_constants(case: &mut Case, specimen: &Specimen, choices: &Choices, known: &Answer) -> bool {
    let mut input = specimen.input.clone();
    input.files.insert(
        0,
        ("front.c".to_owned(), b"char *front(void) { return \"text\"; } char *(*kept)(void) = front;".into()),
    );
    let Ok(program) = Program::compile(&input) else { return false };
    let shifted = Specimen { input, program, typed: specimen.typed.clone() };
    on_machine(case, &shifted, choices).is_some_and(|answer| answer.output != known.output)
}

pub(crate) fn comparison(case: &mut Case, specimen: &Specimen, choices: &Choices) {
    let ((name, axis), mut input): (_, Input) = (case.pick(names::AXES), specimen.input.clone());
    input.meaning.trace = case.random.bool();
    case.stage("comparison");
    case.note(&format!("--vary {name}, traced: {}", input.meaning.trace));
    if let Some(rows) =
        case.accept(compare(&input, &within(MOST_STEPS / 10, choices), axis, &mut specimen.host(), drop))
    {
        assert!(comparison_text(axis, &rows, false).contains(rows[0].choice));
        serde_json::to_string(&rows).unwrap();
    }
}
