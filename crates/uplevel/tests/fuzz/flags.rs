//! Random choices of meaning and organisation. A replay shows them as the command's flags.

use uplevel_driver::{
    Checks, Choices, Collector, Effort, Language, Meaning, Organisation, PRESETS, Policy, names,
};

use crate::case::Case;
use crate::texts;

/// One step of a program can fill the heap, or print a field of any width.
pub(crate) const USUAL_HEAP_BYTES: u64 = 4 << 20;
pub(crate) const MOST_OUTPUT_BYTES: u64 = 1 << 18;

/// Makes a choice once in so many times.
fn seldom<T: Copy>(case: &mut Case, times: u32, flag: &str, named: &[(&'static str, T)]) -> Option<T> {
    let (name, choice) = case.one_in(times).then(|| case.pick(named))?;
    case.note(&format!("--{flag} {name}"));
    Some(choice)
}

pub(crate) fn meaning(case: &mut Case) -> Meaning {
    Meaning {
        pass: seldom(case, 4, "pass", names::PASS),
        scope: seldom(case, 4, "scope", names::SCOPE).unwrap_or_default(),
        copy_back_address: seldom(case, 3, "copy-back-address", names::COPY_BACK_ADDRESS).unwrap_or_default(),
        copy_back_order: seldom(case, 3, "copy-back-order", names::COPY_BACK_ORDER).unwrap_or_default(),
        ..Meaning::default()
    }
}

pub(crate) fn checks(case: &mut Case) -> Checks {
    let checks = case.pick(&[Checks::On, Checks::On, Checks::Memory, Checks::Off]);
    case.note(&format!("checks: {checks:?}"));
    checks
}

pub(crate) fn choices(case: &mut Case, language: Language, checks: Checks) -> Choices {
    let presets: Vec<_> = PRESETS.iter().map(|&(name, _)| (name, name)).collect();
    let mut choices = Choices {
        organisation: match case.one_in(4) {
            true => texts::organisation(case),
            false => seldom(case, 2, "org", &presets).and_then(Organisation::preset),
        },
        frames: seldom(case, 6, "frames", names::FRAMES),
        links: seldom(case, 2, "links", names::LINKS),
        saves: seldom(case, 4, "saves", names::SAVES),
        argument_registers: seldom(case, 4, "arg-regs", &[("0", 0), ("1", 1), ("6", 6), ("255", 255)]),
        effort: seldom(case, 8, "unoptimised", &[("", Effort::Least)]).unwrap_or_default(),
        checks,
        ..Choices::default()
    };
    let sizes = [("0", 0), ("1", 1), ("100", 100), ("1K", 1 << 10), ("5000", 5000), ("1M", 1 << 20)];
    choices.heap.bytes = seldom(case, 6, "heap-size", &sizes).or(Some(USUAL_HEAP_BYTES));
    choices.heap.policy = seldom(case, 3, "heap", Policy::NAMED);
    choices.heap.collector =
        seldom(case, if language == Language::Tiger { 2 } else { 50 }, "gc", Collector::NAMED);
    choices.heap.gc_stress = seldom(case, 8, "gc-stress", &[("", ())]).is_some();
    choices.limits.output = Some(MOST_OUTPUT_BYTES);
    choices
}
