//! The Triangle Abstract Machine as an engine, and its object files and listings as programs.

use std::borrow::Cow;
use std::sync::Arc;

use uplevel_binding::Meaning;
use uplevel_lir as lir;
use uplevel_runtime::{CapturingHost, Ending, Host};
use uplevel_snapshot::{Moment, Series, take_snapshots};
use uplevel_source::{Diagnostic, Severity, Sources, quantity};
use uplevel_storage::{Frames, Links, Plan, Unit};
use uplevel_tam::{self as tam, Code, Compiled, Costs, Generated, Stores, Watcher};

use crate::program::on_deep_stack;
use crate::report::Reporter;
use crate::{Checks, Choices, Counts, Engine, Failure, Input, Language, Program, Report, Run};

/// What can be chosen about a run on TAM.
#[derive(Clone, Copy, Debug, Default)]
pub struct TamChoices {
    /// The sizes of the code store and the data store.
    pub stores: Stores,
    /// Whether a run counts its costs, which slows it.
    pub counts: bool,
}

/// What only TAM needs to know of a program.
pub(crate) struct ForTam {
    /// Where the program came as an object file or a listing.
    given: Option<Code>,
    /// The tree says so too, but an object file cannot.
    looks_ahead: bool,
    meaning: Meaning,
}

impl ForTam {
    pub(crate) fn of(input: &Input) -> ForTam {
        ForTam { given: None, looks_ahead: input.looks_ahead(), meaning: input.meaning.clone() }
    }
}

/// Why TAM cannot do what is chosen, or why nothing else can.
pub fn tam_conflict(
    language: Language,
    engine: Engine,
    choices: &Choices,
    meaning: &Meaning,
) -> Option<String> {
    if engine != Engine::Tam {
        let why = match language.is_tam_code() {
            true => "this needs a source program: TAM code has no variables, and only TAM can run it",
            false if choices.tam.stores == Stores::default() => return None,
            false => "--code-store and --data-store are settings of TAM, and of no other engine",
        };
        return Some(why.to_owned());
    } else if language != Language::Triangle && !language.is_tam_code() {
        return Some(format!(
            "TAM is the machine of Triangle, and has no code for a {} program",
            language.title()
        ));
    }
    let chosen = [
        (
            "--org",
            choices.organisation.as_ref().is_some_and(|organisation| organisation.name != language.preset()),
        ),
        ("--frames", choices.frames.is_some_and(|frames| frames != Frames::Stack)),
        ("--links", choices.links.is_some_and(|links| links != Links::Static)),
        ("--arg-regs", choices.argument_registers.is_some()),
        ("--saves", choices.saves.is_some()),
        ("--pass", meaning.leeway().modes_change),
        ("--scope", meaning.leeway().scope_is_dynamic),
        ("--trace", meaning.trace),
        ("--memcheck", choices.checks == Checks::Memory),
        ("--heap", choices.heap.policy.is_some()),
        ("--gc", choices.heap.collector.is_some()),
        ("--heap-size", choices.heap.bytes.is_some()),
        ("--gc-stress", choices.heap.gc_stress),
    ];
    let (flag, _) = chosen.into_iter().find(|&(_, is_chosen)| is_chosen)?;
    Some(format!(
        "TAM has one organisation, that of its book, so it cannot follow {flag}; the model machine can"
    ))
}

/// A program as the Java tools store it.
pub struct ObjectFile {
    /// The whole file.
    pub bytes: Vec<u8>,
    /// Where it asks more than the Java interpreter has.
    pub warnings: Option<Report>,
}

/// The code, and the plan that its addresses come from.
struct Prepared<'a> {
    plan: Plan,
    code: Cow<'a, Code>,
    warnings: Vec<Diagnostic>,
}

impl Program {
    pub(crate) fn of_tam_code(input: &Input) -> Result<Program, Failure> {
        let (mut sources, (name, bytes)) = (Sources::default(), &input.files[0]);
        let read = match input.language {
            Language::Tam => tam::read_object(name, bytes, &mut sources),
            _ => tam::read_listing(sources.add(name, bytes)),
        };
        let sources = Arc::new(sources);
        let (tree, code) = read.map_err(|errors| Failure::Refused(Report::new(sources.clone(), errors)))?;
        let warnings =
            code.loose_ends().into_iter().filter(|end| end.severity == Severity::Warning).collect();
        let for_tam = ForTam { given: Some(code), ..ForTam::of(input) };
        Ok(Program {
            language: input.language,
            warnings: Report::new(sources.clone(), warnings),
            sources,
            tree,
            for_tam,
        })
    }

    pub(crate) fn refuse_tam_conflict(&self, engine: Engine, choices: &Choices) -> Result<(), Failure> {
        let conflict = tam_conflict(self.language, engine, choices, &self.for_tam.meaning);
        conflict.map_or(Ok(()), |why| Err(self.refused(vec![Diagnostic::error(why)])))
    }

    fn tam_code(&self, choices: &Choices) -> Result<Prepared<'_>, Failure> {
        on_deep_stack(|| {
            let plan = self.plan(Engine::Tam, choices)?;
            let (code, warnings) = match &self.for_tam.given {
                Some(code) => (Cow::Borrowed(code), Vec::new()),
                None => {
                    let Generated { code, warnings } =
                        tam::generate(&self.tree, &plan).map_err(|errors| self.refused(errors))?;
                    (Cow::Owned(code), warnings)
                }
            };
            Ok(Prepared { plan, code, warnings })
        })
    }

    /// Code that is whole and fits its store.
    fn runnable_tam_code(&self, choices: &Choices) -> Result<Prepared<'_>, Failure> {
        let prepared = self.tam_code(choices)?;
        let cut_off = prepared.code.loose_ends().into_iter().find(|end| end.severity == Severity::Error);
        match cut_off.or_else(|| choices.tam.stores.refusal(&prepared.code)) {
            Some(error) => Err(self.refused(vec![error])),
            None => Ok(prepared),
        }
    }

    pub(crate) fn check_for_tam(&self, choices: &Choices) -> Result<(), Failure> {
        self.runnable_tam_code(choices).map(drop)
    }

    /// For a Triangle program or a listing.
    pub fn object_file(&self, choices: &Choices) -> Result<ObjectFile, Failure> {
        let Prepared { code, warnings, .. } = self.runnable_tam_code(choices)?;
        let warnings = (!warnings.is_empty()).then(|| Report::new(self.sources.clone(), warnings));
        Ok(ObjectFile { bytes: code.object_file(), warnings })
    }

    /// The TAM listing as the Java disassembler has it, or else with routines, source lines and names.
    pub fn tam_listing(&self, choices: &Choices, annotated: bool) -> Result<String, Failure> {
        let code = self.tam_code(choices)?.code;
        Ok(if annotated { code.annotated_listing(&self.tree, self.sources.main()) } else { code.listing() })
    }

    fn tam_options(&self, choices: &Choices) -> tam::Options {
        let checks_indexes = choices.checks != Checks::Off;
        let Choices { tam: TamChoices { stores, .. }, limits, .. } = *choices;
        tam::Options { stores, checks_indexes, looks_ahead: self.for_tam.looks_ahead, limits }
    }

    pub(crate) fn run_on_tam(&self, choices: &Choices, host: &mut dyn Host) -> Run {
        let mut counts = None;
        let status = self.runnable_tam_code(choices).and_then(|Prepared { code, .. }| {
            let options = self.tam_options(choices);
            let ending = if choices.tam.counts {
                let (ending, costs) = tam::run_counting(&code, options, host);
                counts = Some(counts_of(costs));
                ending
            } else {
                tam::run(&code, options, host)
            };
            self.conclude_on_tam(ending, choices)
        });
        Run { status, counts, leaks: None }
    }

    pub(crate) fn snapshots_on_tam(
        &self,
        moment: &Moment,
        choices: &Choices,
        host: &mut CapturingHost,
        max_steps: u64,
    ) -> Result<Series, Failure> {
        let Prepared { plan, code, .. } = self.runnable_tam_code(choices)?;
        let compiled = Compiled { file: self.sources.main(), tree: &self.tree, plan: &plan, code: &code };
        let watcher = Watcher { compiled, options: self.tam_options(choices) };
        on_deep_stack(|| take_snapshots(&watcher, &self.tree, &self.sources, moment, host, max_steps))
            .map_err(|missed| self.missed(missed, |ending| self.conclude_on_tam(ending, choices)))
    }

    fn conclude_on_tam(&self, ending: Ending, choices: &Choices) -> Result<i32, Failure> {
        // A recursion is folded, so its chain has fewer links than calls.
        let exhausted_by_recursion = match &ending {
            Ending::Fault(fault, chain) if fault.is_exhausted_stack() => {
                Some((chain.links.len() as u64) < chain.depth)
            }
            _ => None,
        };
        let names = self.tree.routines.values().map(|routine| routine.name.clone());
        let functions = names.map(|name| lir::Function { name, ..Default::default() }).collect();
        let tables = lir::Program { functions, ..Default::default() };
        let mut concluded =
            Reporter { sources: &self.sources, tables: &tables, null: "", has_pointers: false }
                .conclude(ending);
        if let Some(recursed) = exhausted_by_recursion
            && let Err(Failure::Fault(report)) = &mut concluded
        {
            // Advice on variables would be wrong here, where the globals are on the stack too.
            let help = &mut report.diagnostics[0].help;
            help.retain(|_| recursed);
            let words = quantity(choices.tam.stores.data_words() as u64, "word");
            help.push(format!("the data store holds {words}; `--data-store` sets that"));
        }
        concluded
    }
}

fn counts_of(costs: Costs) -> Counts {
    let Costs { instructions, loads, stores, link_loads, calls, peak_stack, peak_heap } = costs;
    Counts {
        instructions,
        loads,
        stores,
        link_loads,
        calls,
        peak_stack,
        peak_heap,
        unit: Unit::Cell,
        ..Counts::default()
    }
}
