//! Breeds a program, and takes it through all that can be done with one.

use uplevel_driver::{CapturingHost, Checks, Choices, Engine, Form, Input, Language, Program};

use crate::case::Case;
use crate::mutate::{by_byte, library_calls, mutate};
use crate::{engines, flags, pictures};

pub(crate) const SOURCE_LANGUAGES: [Language; 6] =
    [Language::Triangle, Language::Tiger, Language::Pascal, Language::Pascal, Language::C, Language::C];

/// A mutant that compiles.
pub(crate) struct Specimen {
    pub input: Input<'static>,
    pub program: Program,
    pub typed: Vec<u8>,
}

impl Specimen {
    pub(crate) fn source(&self) -> &[u8] {
        &self.input.files[0].1
    }

    /// No mutant reaches a real file.
    pub(crate) fn host(&self) -> CapturingHost<'_> {
        CapturingHost::new(&self.typed[..])
    }
}

/// Each mutant that compiles is the parent of the next, so changes add up.
pub(crate) fn breed(
    case: &mut Case,
    language: Language,
    adjust: impl FnOnce(&mut Input),
) -> Option<Specimen> {
    let (extension, mut last) = (language.extension(), None);
    let parent = case.corpus.pick(extension, &mut case.random);
    let mut input = Input::new(&format!("mutant.{extension}"), parent.bytes.clone(), language);
    input.dialect =
        if case.one_in(8) { case.random.choice(language.dialects()).copied() } else { parent.dialect };
    if matches!(language, Language::Pascal | Language::C) && case.one_in(3) {
        (input.files[0].1, input.dialect) = (library_calls(case, extension), None);
    }
    if language.links_files() && case.one_in(16) {
        let other = String::from_utf8_lossy(&case.corpus.pick(extension, &mut case.random).bytes);
        input.files.push(("other.c".to_owned(), other.replace("main", "other").into_bytes()));
        case.keep("other.c", &input.files[1].1);
    }
    adjust(&mut input);
    case.note(&format!("{}, in the dialect {:?}", parent.name, input.dialect));
    for _ in 0..case.pick(&[3, 8, 20, 40]) {
        let (mut mutant, (name, bytes)) = (input.clone(), &input.files[0]);
        mutant.files[0].1 =
            if language == Language::Tam { by_byte(case, bytes) } else { mutate(case, bytes, extension) };
        case.stage("mutant");
        case.keep(name, &mutant.files[0].1);
        let Some(program) = case.accept(Program::compile(&mutant)) else {
            case.stage("refused");
            continue;
        };
        case.stage("compiled");
        assert!(program.warnings().is_none_or(|warnings| warnings.render(false).contains("warning")));
        // UTF-16 has no tokens that a later change could find, and C with a warning is not run natively.
        if !mutant.files[0].1.starts_with(b"\xff\xfe") && (program.warnings().is_none() || case.one_in(3)) {
            (input, last) = (mutant, Some(program));
        }
    }
    let typed = match case.one_in(4) {
        true => {
            crate::texts::mutate_line(case, &String::from_utf8_lossy(&parent.input), "0 a\n").into_bytes()
        }
        false => parent.input.clone(),
    };
    case.keep(&input.files[0].0, &input.files[0].1);
    case.keep("mutant.in", &typed);
    Some(Specimen { input, program: last?, typed })
}

pub(crate) fn source_program(case: &mut Case) {
    let (language, meaning, checks) =
        (case.pick(&SOURCE_LANGUAGES), flags::meaning(case), flags::checks(case));
    let adjust =
        |input: &mut Input| (input.meaning, input.memory_is_checked) = (meaning, checks == Checks::Memory);
    let Some(specimen) = breed(case, language, adjust) else { return };
    let choices = flags::choices(case, language, checks);
    if case.one_in(8) {
        let form = case.pick(&[Form::Hir, Form::Lir, Form::Assembly, Form::Machine]);
        case.stage("emit");
        case.accept(specimen.program.emit(form, Engine::Machine, &choices));
    }
    engines::machine_and_native(case, &specimen, &choices);
    match case.random.u8(..10) {
        0 => engines::comparison(case, &specimen, &choices),
        1 | 2 => pictures::layout(case, &specimen, &choices),
        3 => pictures::history(case, &specimen, &choices),
        _ => pictures::memory(case, &specimen, Engine::Machine, &choices),
    }
    if language == Language::Triangle {
        on_tam(case, &specimen);
    }
}

pub(crate) fn tam_code(case: &mut Case) {
    let language = case.pick(&[Language::Tam, Language::TamListing]);
    if let Some(specimen) = breed(case, language, |_| {}) {
        on_tam(case, &specimen);
    }
}

fn on_tam(case: &mut Case, specimen: &Specimen) {
    let mut choices = Choices { checks: case.pick(&[Checks::On, Checks::Off]), ..Choices::default() };
    choices.tam.stores.data = Some(case.pick(&[1, 20, 1024, 1024, 100_000, 100_000]));
    choices.tam.stores.code = case.pick(&[None, None, Some(1024)]);
    choices.tam.counts = case.random.bool();
    choices.limits.steps = Some(engines::MOST_STEPS);
    case.stage("tam");
    case.note(&format!("{:?}, {:?}", choices.checks, choices.tam));
    let (program, is_annotated) = (&specimen.program, case.random.bool());
    case.accept(program.tam_listing(&choices, is_annotated));
    case.accept(program.object_file(&choices));
    case.accept(program.run(Engine::Tam, &choices, &mut specimen.host()).status);
    pictures::memory(case, specimen, Engine::Tam, &choices);
}
