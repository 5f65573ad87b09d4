//! Messages about a program, with the sources that they quote.

use std::fmt::Write;
use std::sync::Arc;

use uplevel_lir::{self as lir, FunctionId, Origin, Violation};
use uplevel_runtime::{CallChain, ChainLink, Cutoff, Ending, Fault};
use uplevel_source::{Diagnostic, Message, Severity, Sources, printable, quantity};

use crate::{Failure, Run};

/// A file that is no program at all can give an error for every word.
const MOST_SHOWN: usize = 200;

/// Errors, warnings or a fault, ready to be shown.
#[derive(Debug)]
pub struct Report {
    pub(crate) sources: Arc<Sources>,
    /// In the order in which they are shown.
    pub diagnostics: Vec<Diagnostic>,
    /// For a fault, the live activations in words, the newest first.
    pub call_chain: Vec<String>,
    /// For a mistake with memory, a small picture of its object.
    pub sketch: Option<String>,
    /// For a run that was ended from outside, why.
    pub cutoff: Option<Cutoff>,
}

/// What it takes to put the end of a run into words.
pub(crate) struct Reporter<'a> {
    pub sources: &'a Arc<Sources>,
    pub tables: &'a lir::Program,
    /// The language's word for the null pointer.
    pub null: &'a str,
    /// Whether a program in the language manages memory itself.
    pub has_pointers: bool,
}

impl Reporter<'_> {
    pub(crate) fn finish(&self, ending: Ending) -> Run {
        let leaks = match &ending {
            Ending::Exit(_, leaks) if !leaks.is_empty() => {
                Some(Report::new(self.sources.clone(), self.leaks(leaks)))
            }
            _ => None,
        };
        Run { status: self.conclude(ending), counts: None, leaks }
    }

    /// The exit status, or why there is none.
    pub(crate) fn conclude(&self, ending: Ending) -> Result<i32, Failure> {
        match ending {
            Ending::Exit(status, _) => Ok(status),
            Ending::Host(error) => Err(Failure::Host(error)),
            Ending::Fault(fault, chain) => Err(Failure::Fault(Report::of_fault(self, &fault, &chain))),
        }
    }
}

impl Report {
    pub(crate) fn new(sources: Arc<Sources>, diagnostics: Vec<Diagnostic>) -> Report {
        Report { sources, diagnostics, call_chain: Vec::new(), sketch: None, cutoff: None }
    }

    /// An error that is about no place in a source.
    pub fn of_message(message: String) -> Report {
        Report::new(Arc::default(), vec![Diagnostic::error(message)])
    }

    pub(crate) fn followed_by(mut self, later: Report) -> Report {
        self.diagnostics.extend(later.diagnostics);
        Report { call_chain: later.call_chain, sketch: later.sketch, ..self }
    }

    pub(crate) fn of_fault(reporter: &Reporter, fault: &Fault, chain: &CallChain) -> Report {
        let (sources, code) = (reporter.sources.clone(), reporter.tables);
        let is_in_source = |site: &&Origin| !code.functions[site.function].is_library;
        let is_written = |site: &&Origin| site.function != FunctionId::MAIN || !code.main_is_implicit;
        let describe = |&Origin { span, function }: &Origin| {
            let article = if function == FunctionId::MAIN { "the " } else { "" };
            printable(&format!("in {article}{} at {}", code.functions[function].name, sources.locate(span)))
        };
        let mut call_chain = Vec::new();
        for link in &chain.links {
            match link {
                ChainLink::LeftOut(count) => {
                    call_chain.push(format!("… {} left out", quantity(*count, "call")))
                }
                ChainLink::Calls { sites, times } => {
                    let sites: Vec<&Origin> = sites.iter().filter(is_in_source).collect();
                    call_chain.extend(sites.iter().copied().filter(is_written).map(describe));
                    let what = if sites.len() == 1 {
                        "that call".to_owned()
                    } else {
                        format!("those {} calls", sites.len())
                    };
                    call_chain.extend((*times > 1).then(|| format!("… {what} {} more times", times - 1)));
                }
            }
        }

        let place = chain.newest(|site| is_in_source(&site));
        let span = place.unwrap_or_default();
        let mut diagnostic =
            Diagnostic::new(Severity::RuntimeError, fault.describe(reporter.null).to_string());
        match (place, fault) {
            // A run can be cut off before its first statement.
            (None, Fault::Cutoff(_)) => {}
            (None, _) if fault.may_be_a_symptom() => {
                diagnostic.message =
                    "the stack has been overwritten, so that a routine cannot return".to_owned();
            }
            _ => diagnostic = diagnostic.primary(span, ""),
        }
        if fault.is_exhausted_stack() {
            diagnostic.message +=
                &format!(" at a depth of {}", quantity(chain.depth.saturating_sub(1), "call"));
            let recursed = chain.links.iter().any(|link| !matches!(link, ChainLink::Calls { times: 1, .. }));
            diagnostic = diagnostic.help(match recursed {
                true => {
                    "check that the recursion has a case that ends it, and that each call comes nearer to it"
                }
                false => "the variables of a routine take too much room; make the large ones global",
            });
        }
        if fault.may_be_a_symptom() && reporter.has_pointers && code.things.is_none() {
            diagnostic = diagnostic.help("run it with `--memcheck`, which finds the first misuse of memory");
        }
        let (diagnostic, sketch) = match *fault {
            Fault::Mistake(ref mistake) => reporter.mistake(mistake, span),
            Fault::Check { violation: Violation::Index, value, low, high } => {
                reporter.stray_index(diagnostic, span, [value, low, high])
            }
            _ => (diagnostic, None),
        };
        Report {
            sources,
            diagnostics: vec![diagnostic],
            call_chain,
            sketch: sketch.map(|sketch| sketch.text()),
            cutoff: if let Fault::Cutoff(cutoff) = *fault { Some(cutoff) } else { None },
        }
    }

    /// The first error and its place, on one line.
    pub fn summary(&self) -> String {
        let first = self.diagnostics.iter().find(|diagnostic| diagnostic.severity != Severity::Warning);
        let line = |first: &Diagnostic| match &first.primary {
            Some(label) => format!("{} (line {})", first.message, self.sources.locate(label.span).line),
            None => first.message.clone(),
        };
        printable(&first.map(line).unwrap_or_default())
    }

    /// The diagnostics with files, lines and columns, as plain data.
    pub fn messages(&self) -> impl Iterator<Item = Message> {
        self.diagnostics.iter().take(MOST_SHOWN).map(|diagnostic| diagnostic.to_message(&self.sources))
    }

    /// How many diagnostics [`Self::messages`] and [`Self::render`] leave out.
    pub fn left_out(&self) -> usize {
        self.diagnostics.len().saturating_sub(MOST_SHOWN)
    }

    /// With `colour` the text holds ANSI styles.
    pub fn render(&self, colour: bool) -> String {
        let shown = self
            .diagnostics
            .iter()
            .take(MOST_SHOWN)
            .map(|diagnostic| diagnostic.render(&self.sources, colour));
        let mut text = shown.collect::<Vec<_>>().join("\n\n") + "\n";
        if let more @ 1.. = self.left_out() {
            let _ = writeln!(text, "\n… and {}", quantity(more as u64, "more message"));
        }
        text.extend(self.sketch.iter().map(|sketch| format!("\n{sketch}\n")));
        if !self.call_chain.is_empty() {
            let _ = writeln!(text, "call chain, the newest first:\n  {}", self.call_chain.join("\n  "));
        }
        text
    }
}
