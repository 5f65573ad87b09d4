//! Recognises a moment among the events of a run, whichever engine reports them.

use uplevel_hir::{ExprKind, Program, Role, RoutineId};
use uplevel_runtime::Stop;
use uplevel_source::{Diagnostic, Sources, Span, near_miss, prose_list, quantity};

use crate::{Activation, Moment};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// The statement with this span is about to run.
    Statement(Span),
    /// A routine that the source declares, or the main program, has built its frame.
    Entered(RoutineId),
    /// It has its result and still has its frame.
    Returning(RoutineId),
    /// A call is over, and its caller goes on.
    Resumed,
}

enum Target {
    Statement {
        span: Span,
        time: u64,
    },
    Activation {
        routines: Vec<RoutineId>,
        wanted: Activation,
        at_entry: bool,
        at_return: bool,
    },
    /// Never reached: it notes which call goes deepest, for a second run to stop at.
    Survey,
    /// The call with this number; 0 is the main program.
    Call(u64),
    /// No event tells it: the engine asks [`Finder::step`].
    Step(u64),
    End,
    Error,
    Calls,
    /// No event tells of it, so the engine looks for it by itself.
    Collection(u64),
}

pub struct Finder<'a> {
    program: &'a Program,
    sources: &'a Sources,
    target: Target,
    /// How often what the target names has happened.
    seen: u64,
    /// The live activations among those that are watched.
    depth: u64,
    /// The depth of the activation whose return is awaited.
    returning_from: Option<u64>,
    /// The greatest depth so far, and the number of the call that reached it.
    deepest: (u64, u64),
    /// The caption for the first statement of the activation that was just entered.
    pending: Option<String>,
    /// The routine whose caller has not yet gone on.
    last_returned: Option<RoutineId>,
}

impl<'a> Finder<'a> {
    /// Fails if the moment names something that the program does not have.
    pub fn new(moment: &Moment, program: &'a Program, sources: &'a Sources) -> Result<Self, Diagnostic> {
        let target = match moment {
            Moment::Line { line, time } => {
                Target::Statement { span: on_line(*line, program, sources)?, time: time.get() }
            }
            Moment::Mark { name, time } => {
                Target::Statement { span: marked(name, program, sources)?, time: time.get() }
            }
            Moment::Entry(wanted) | Moment::Return(wanted) | Moment::Sequence(wanted) => Target::Activation {
                routines: named(wanted, program)?,
                wanted: wanted.clone(),
                at_entry: !matches!(moment, Moment::Return(_)),
                at_return: !matches!(moment, Moment::Entry(_)),
            },
            Moment::Step(step) => Target::Step(*step),
            Moment::Deepest => Target::Survey,
            Moment::Error => Target::Error,
            Moment::End => Target::End,
            Moment::Calls => Target::Calls,
            Moment::Collection(number) => Target::Collection(number.get()),
        };
        Ok(Finder::of(target, program, sources))
    }

    fn of(target: Target, program: &'a Program, sources: &'a Sources) -> Self {
        let (returning_from, pending, last_returned) = (None, None, None);
        Finder {
            program,
            sources,
            target,
            seen: 0,
            depth: 0,
            returning_from,
            deepest: (0, 0),
            pending,
            last_returned,
        }
    }

    /// The finder for a second run, where the first could only learn when the moment is.
    pub fn second_run(&self) -> Option<Finder<'a>> {
        let target = if self.deepest.1 == 0 { Target::End } else { Target::Call(self.deepest.1) };
        matches!(self.target, Target::Survey).then(|| Finder::of(target, self.program, self.sources))
    }

    /// Whether an engine must ever report this event, apart from when [`Self::wants_everything`].
    pub fn watches(&self, event: Event) -> bool {
        match (&self.target, event) {
            (Target::Statement { span, .. }, _) => event == Event::Statement(*span),
            (Target::Activation { routines, .. }, Event::Entered(routine) | Event::Returning(routine)) => {
                routines.contains(&routine)
            }
            (Target::Survey | Target::Calls, Event::Entered(_) | Event::Returning(_)) => true,
            (Target::Call(_), Event::Entered(_)) | (Target::Calls, Event::Resumed) => true,
            (Target::End, _) => event == Event::Returning(RoutineId::MAIN),
            _ => false,
        }
    }

    pub fn wants_everything(&self) -> bool {
        self.pending.is_some()
    }

    /// The caption for a snapshot, if the moment is the one at which the run stops, by a fault or by its own wish.
    pub fn caption_of_stop(&self, stop: &Stop) -> Option<String> {
        match (&self.target, stop) {
            (Target::Error | Target::End, Stop::Fault(fault)) => {
                Some(format!("runtime error: {}", fault.describe(self.program.notation.null)))
            }
            (Target::End, Stop::Exit(status)) => {
                Some(format!("the program is about to end with status {status}"))
            }
            _ => None,
        }
    }

    /// Whether another snapshot may be wanted after the one that was just asked for.
    pub fn is_series(&self) -> bool {
        matches!(self.target, Target::Calls) || self.returning_from.is_some_and(|depth| depth <= self.depth)
    }

    /// How many instructions have run at the moment, if that is what names it.
    pub fn step(&self) -> Option<u64> {
        if let Target::Step(step) = self.target { Some(step) } else { None }
    }

    /// The number of the collection whose steps are wanted, if any are.
    pub fn collection(&self) -> Option<u64> {
        if let Target::Collection(number) = self.target { Some(number) } else { None }
    }

    /// The caption for a snapshot, if one is to be taken now. `arguments` gives the values of the parameters
    /// of the routine that was just entered.
    pub fn observe(&mut self, event: Event, arguments: impl FnOnce() -> Vec<String>) -> Option<String> {
        let reached = if matches!(event, Event::Statement(_) | Event::Returning(_)) {
            self.pending.take()
        } else {
            None
        };
        let watched = if self.watches(event) { self.count(event, arguments) } else { None };
        reached.or(watched)
    }

    fn count(&mut self, event: Event, arguments: impl FnOnce() -> Vec<String>) -> Option<String> {
        let name = |routine: RoutineId| &self.program.routines[routine].name;
        match (&self.target, event) {
            (Target::Statement { span, time }, _) => {
                self.seen += 1;
                let again =
                    if *time == 1 { String::new() } else { format!(" for the {} time", ordinal(*time)) };
                (self.seen == *time)
                    .then(|| format!("line {} is about to run{again}", self.sources.locate(*span).line))
            }
            (Target::Activation { wanted, at_entry, at_return, .. }, Event::Entered(routine)) => {
                self.depth += 1;
                let fits = |(wanted, actual): (&String, String)| wanted == "_" || *wanted == actual;
                if wanted.arguments.as_ref().is_none_or(|wanted| wanted.iter().zip(arguments()).all(fits)) {
                    self.seen += 1;
                    if self.seen == wanted.ordinal.get() {
                        self.returning_from = at_return.then_some(self.depth);
                        let caption = format!("{} is about to run its first statement", name(routine));
                        match at_return {
                            true => return at_entry.then_some(caption),
                            false => self.pending = Some(caption),
                        }
                    }
                }
                None
            }
            (Target::Activation { .. }, Event::Returning(routine)) => {
                self.depth -= 1;
                (self.returning_from == Some(self.depth + 1))
                    .then(|| format!("{} is about to return", name(routine)))
            }
            (Target::Survey, Event::Entered(_)) => {
                self.depth += 1;
                if self.depth > self.deepest.0 {
                    self.deepest = (self.depth, self.seen);
                }
                self.seen += 1;
                None
            }
            (Target::Survey, _) => {
                self.depth -= 1;
                None
            }
            (Target::Call(number), Event::Entered(routine)) => {
                self.pending =
                    (self.seen == *number).then(|| format!("the stack is deepest, in {}", name(routine)));
                self.seen += 1;
                None
            }
            (Target::End, _) => Some("the program is about to end".to_owned()),
            (_, Event::Entered(routine)) => {
                let called = || format!("after the call of {}", name(routine));
                self.pending =
                    Some(if routine == RoutineId::MAIN { "at the start".to_owned() } else { called() });
                None
            }
            (_, Event::Returning(routine)) => {
                self.last_returned = Some(routine);
                None
            }
            _ => self.last_returned.take().map(|routine| format!("after the return from {}", name(routine))),
        }
    }

    pub fn saw_collections(&mut self, count: u64) {
        self.seen = count;
    }

    /// The error for a run that is over without the moment; `ending` says how it ended.
    pub fn never_came(&self, ending: &str) -> Diagnostic {
        let times = quantity(self.seen, "time");
        let diagnostic = |what: String| Diagnostic::error(format!("that moment never comes: {what}{ending}"));
        match &self.target {
            Target::Statement { span, .. } => {
                let line = self.sources.locate(*span).line;
                let ran = if self.seen == 0 { "never runs".to_owned() } else { format!("runs only {times}") };
                diagnostic(format!("line {line} {ran} before "))
                    .primary(Span { end: span.start, ..*span }, "")
            }
            Target::Activation { wanted, routines, .. } => {
                let with = if wanted.arguments.is_some() { " with those arguments" } else { "" };
                let called = match self.seen {
                    0 => format!("is never called{with}"),
                    _ if self.returning_from.is_some() => "does not return from that activation".to_owned(),
                    _ => format!("is called{with} only {times}"),
                };
                diagnostic(format!("`{}` {called} before ", wanted.routine))
                    .primary(self.program.routines[routines[0]].span, "")
            }
            Target::Step(step) => diagnostic(format!("there are fewer than {step} steps before ")),
            Target::Collection(_) => diagnostic(format!("garbage is collected {times} before "))
                .help(match self.program.exprs.values().any(|expr| matches!(expr.kind, ExprKind::NewRecord(_) | ExprKind::NewSequence { .. })) {
                    true => "garbage is collected sooner with a small `--heap-size`, or with `--gc-stress`",
                    false => "the program makes no record or array that a collector looks after, as one in Tiger can",
                }),
            Target::Error => diagnostic("there is no fault before ".to_owned()),
            _ => diagnostic(String::new()),
        }
    }
}

fn ordinal(number: u64) -> String {
    let suffix = match (number % 10, number % 100) {
        (_, 11..=13) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{number}{suffix}")
}

/// In source order, an outer statement before an inner one that starts with it.
fn statements(program: &Program) -> Vec<Span> {
    let statements = program.exprs.values().filter(|expr| matches!(expr.kind, ExprKind::Statement(_)));
    let mut spans: Vec<Span> = statements.map(|expr| expr.span).collect();
    spans.sort_unstable_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
    spans
}

fn on_line(line: u32, program: &Program, sources: &Sources) -> Result<Span, Diagnostic> {
    let file = sources.main();
    let mut spans = statements(program);
    spans.retain(|&span| std::ptr::eq(sources.file_of(span), file));
    let next = spans.partition_point(|&span| file.line_of(span) < line);
    if let Some(&span) = spans.get(next).filter(|&&span| file.line_of(span) == line) {
        return Ok(span);
    }
    let near = spans[next.saturating_sub(1)..].iter().take(if next == 0 { 1 } else { 2 });
    let near: Vec<String> = near.map(|&span| format!("line {}", file.line_of(span))).collect();
    let diagnostic = Diagnostic::error(format!("no statement starts on line {line} of {}", file.name()));
    Err(if near.is_empty() {
        diagnostic
    } else {
        diagnostic.help(format!("try {}", prose_list(&near, "or")))
    })
}

fn marked(name: &str, program: &Program, sources: &Sources) -> Result<Span, Diagnostic> {
    let marks = program.comments.iter().flat_map(|&comment| {
        let after_signs = sources.file_of(comment).slice(comment).split('@').skip(1);
        after_signs.filter_map(move |text| {
            Some((text.split(|c: char| !c.is_alphanumeric() && c != '_').next()?, comment))
        })
    });
    let Some((_, comment)) = marks.clone().find(|&(mark, _)| mark == name) else {
        let diagnostic = Diagnostic::error(format!("no comment holds `@{name}`"));
        return Err(diagnostic.suggest(near_miss(name, marks.map(|(mark, _)| mark))));
    };
    let next = statements(program).into_iter().find(|span| span.start >= comment.end);
    next.ok_or_else(|| Diagnostic::error(format!("no statement follows `@{name}`")).primary(comment, ""))
}

/// Letter case counts only where it tells two routines apart.
fn named(wanted: &Activation, program: &Program) -> Result<Vec<RoutineId>, Diagnostic> {
    let declared = || {
        let written = program.routines.iter().skip(1).filter(|(_, routine)| !routine.is_library);
        written.map(|(id, routine)| (id, routine.name.as_str()))
    };
    let matching = |same: fn(&str, &str) -> bool| -> Vec<RoutineId> {
        declared().filter(|(_, name)| same(name, &wanted.routine)).map(|(id, _)| id).collect()
    };
    let mut routines = matching(str::eq);
    if routines.is_empty() {
        routines = matching(str::eq_ignore_ascii_case);
    }
    let Some(&first) = routines.first() else {
        let diagnostic = Diagnostic::error(format!("the program declares no routine `{}`", wanted.routine));
        let words = declared().map(|(_, name)| name).chain(["deepest", "error", "end", "calls"]);
        return Err(diagnostic.suggest(near_miss(&wanted.routine, words)));
    };
    let arity = |routine: RoutineId| {
        program.routines[routine]
            .parameters
            .iter()
            .filter(|&&p| program.variables[p].role == Role::Parameter)
            .count()
    };
    routines.retain(|&routine| {
        wanted.arguments.as_ref().is_none_or(|arguments| arguments.len() == arity(routine))
    });
    if routines.is_empty() {
        let message = format!("`{}` takes {}", wanted.routine, quantity(arity(first) as u64, "argument"));
        return Err(Diagnostic::error(message)
            .primary(program.routines[first].span, "")
            .help("write `_` for any value"));
    }
    Ok(routines)
}
