//! The small languages: organisation files, moments and heap exercises.

use uplevel_driver::exercise::Exercise;
use uplevel_driver::{Failure, Moment, Organisation, Policy, read_organisation};

use crate::case::Case;
use crate::mutate::{mutate, mutate_with};
use crate::tokens::{Kind, split};
use crate::vocabulary::Vocabulary;

/// A mutant that is well formed, unless none is.
pub(crate) fn organisation(case: &mut Case) -> Option<Organisation> {
    let (mut bytes, mut last) = (case.corpus.pick("toml", &mut case.random).bytes.clone(), None);
    for _ in 0..case.random.u8(1..16) {
        let mutant = mutate(case, &bytes, "toml");
        case.stage("organisation");
        case.keep("mutant.toml", &mutant);
        if let Some(read) = case.accept(read_organisation("mutant.toml", &mutant).map_err(Failure::Refused)) {
            (bytes, last) = (mutant, Some(read));
        }
    }
    case.keep("mutant.toml", &bytes);
    last
}

pub(crate) fn mutate_line(case: &mut Case, line: &str, sibling: &str) -> String {
    String::from_utf8_lossy(&mutate_with(case, line.as_bytes(), sibling, Vocabulary::default())).into_owned()
}

/// It names a line or a routine of the source.
pub(crate) fn moment(case: &mut Case, source: &[u8]) -> Moment {
    let source = String::from_utf8_lossy(source);
    let tokens = split(&source, None);
    let called = tokens.windows(2).filter(|pair| pair[0].kind == Kind::Word && pair[1].text == "(");
    let routine = case.random.choice(called.collect::<Vec<_>>()).map_or("main", |pair| &pair[0].text);
    let (line, time) = (case.random.usize(..source.lines().count() + 2), case.random.u8(1..4));
    let most_steps = case.pick(&[30, 300, 3000]);
    let step = format!("step:{}", case.random.u32(..most_steps));
    let moments = format!(
        "end end error error deepest calls gc:{time} {step} {step} {step} {line} {line}:{time} {routine}:{time} \
         {routine}({time},_) return:{routine} sequence:{routine}:{time} mark:{routine}"
    );
    loop {
        let mut text = case.pick(&moments.split(' ').collect::<Vec<_>>()).to_owned();
        if case.one_in(4) {
            text = mutate_line(case, &text, &moments);
        }
        case.stage("moment");
        case.note(&format!("--at {text}"));
        if let Ok(moment) = text.parse() {
            return moment;
        }
    }
}

/// The smallest hole, the holes and the requests.
const EXERCISES: [&str; 4] = [
    "1 100K,500K,200K,300K,600K 212K,417K,112K,426K,free:2,90K",
    "4K 1M A=100K,B=240K,C=64K,free:A,free:C,D=1K,free:B",
    "8 40@0,100@64,16@200,1000@4096 a=16,b=100,free:a,c=7,free:b,a=900,free:c",
    "2 12,5,9 3,4,9,free:1,free:3,1,1",
];

pub(crate) fn heap_exercise(case: &mut Case) {
    let mut text = case.pick(&EXERCISES).to_owned();
    for _ in 0..30 {
        let sibling = case.pick(&EXERCISES);
        let mutant = mutate_line(case, &text, sibling);
        case.stage("heap exercise");
        case.note(&mutant);
        let Some(exercise) = exercise(&mutant, case.random.bool()) else { continue };
        for &(name, policy) in Policy::NAMED {
            assert!(exercise.answer(policy).map_or(true, |answer| answer.text().starts_with(name)));
        }
        text = mutant;
    }
}

fn exercise(text: &str, takes_high_end: bool) -> Option<Exercise> {
    fn list<T: std::str::FromStr>(text: &str) -> Option<Vec<T>> {
        text.split(',').map(|item| item.parse().ok()).collect()
    }
    let &[smallest, holes, requests] = &text.split(' ').collect::<Vec<_>>()[..] else { return None };
    Exercise::new(&list(holes)?, &list(requests)?, smallest.parse().ok(), takes_high_end).ok()
}
