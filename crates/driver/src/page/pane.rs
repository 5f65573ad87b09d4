//! One program under one organisation: its run, where the page stands in it, and what is seen there.

use std::rc::Rc;

use self_cell::self_cell;
use uplevel_lower::Lowered;
use uplevel_machine::{Beyond, Code, Compiled, Goal, Grain, Keeping, Outcome, Search, Sight, Timeline};
use uplevel_picture::{Figure, Medium, Options, Scene, svg};
use uplevel_runtime::{Stream, Tape};
use uplevel_snapshot::{BlockState, Snapshot};
use uplevel_storage::Plan;

use super::backdrop::Backdrop;
use super::lights::lights;
use super::protocol::{Look, Place, Run, State, View};
use super::source::{self, Offsets};
use crate::{Choices, Engine, Failure, Program};

/// The start of a run is looked through beforehand, so that its pictures have room for what is to come.
const FORESEEN_STOPS: usize = 300;
const FORESEEN_STEPS: u64 = 20_000;
/// Room for more would push the live objects out of sight.
const FORESEEN_GARBAGE: usize = 4;
/// No further back is a stop looked for, to mark the changes since.
const MOST_STEPS_TO_LAST_STOP: u64 = 1 << 15;

struct Built {
    program: Program,
    plan: Plan,
    lowered: Lowered,
}

self_cell!(
    struct Assembled {
        owner: Built,
        #[covariant]
        dependent: Code,
    }
);

self_cell!(
    struct Running {
        owner: Assembled,
        #[not_covariant]
        dependent: Timeline,
    }
);

/// The steps of a collection come just before the state that follows its instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Cursor {
    pub step: u64,
    pub phase: Option<usize>,
}

impl Cursor {
    pub(super) fn at(step: u64) -> Cursor {
        Cursor { step, phase: None }
    }
}

pub(super) struct Pane {
    running: Running,
    offsets: Offsets,
    pub cursor: Cursor,
    /// Changes are marked from here; without it, from the stop before the cursor.
    pub since: Option<Cursor>,
    /// The last collection that was watched, by the step after it.
    collection: (u64, Vec<Snapshot>),
    backdrop: Backdrop,
    fault: Option<String>,
    leaks: Option<String>,
    /// What was last shown, and where.
    pub figure: Figure,
    shown: Option<(Cursor, Rc<Sight>)>,
    /// What its changes were marked from, which a step back shows next.
    earlier: Option<(Cursor, Rc<Sight>)>,
}

impl Pane {
    pub(super) fn new(
        program: Program,
        choices: &Choices,
        tape: Tape,
        keeping: Keeping,
    ) -> Result<Pane, Failure> {
        let (plan, lowered) = program.lower(Engine::Machine, choices)?;
        let (settings, offsets) = (program.settings(Engine::Machine, choices), Offsets::of(&program.sources));
        let assembled =
            Assembled::try_new(Built { program, plan, lowered }, |Built { program, plan, lowered }| {
                let compiled = Compiled { sources: &program.sources, tree: &program.tree, plan, lowered };
                uplevel_machine::assemble(compiled).map_err(|error| program.refused(vec![error]))
            })?;
        let running = Running::try_new(assembled, |assembled| {
            Timeline::new(assembled.borrow_dependent(), settings, tape, keeping).map_err(Failure::Host)
        })?;
        Ok(Pane {
            running,
            offsets,
            cursor: Cursor::default(),
            since: None,
            collection: (0, Vec::new()),
            backdrop: Backdrop::default(),
            fault: None,
            leaks: None,
            figure: Figure::default(),
            shown: None,
            earlier: None,
        })
    }

    pub(super) fn timeline<T>(&mut self, work: impl FnOnce(&mut Timeline) -> T) -> T {
        self.running.with_dependent_mut(|_, timeline| work(timeline))
    }

    fn code(&self) -> &Code<'_> {
        self.running.borrow_owner().borrow_dependent()
    }

    pub(super) fn add_text(&mut self, text: &str, is_last: bool) {
        let bytes = self.code().compiled().sources.main().bytes_of(text);
        self.timeline(|timeline| timeline.add_input(&bytes, is_last));
    }

    pub(super) fn listing(&self) -> Vec<(Option<u64>, String)> {
        let number = |line: &str| line.split_whitespace().next()?.parse().ok();
        self.code().to_string().lines().map(|line| (number(line), line.to_owned())).collect()
    }

    pub(super) fn names(&self) -> Vec<[u32; 3]> {
        let Compiled { tree, sources, .. } = self.code().compiled();
        source::names(tree, sources, &self.offsets)
    }

    pub(super) fn run(&mut self) -> Run {
        self.timeline(|timeline| {
            let (steps, beyond) = timeline.frontier();
            let beyond = match beyond {
                Beyond::Unknown => "unknown",
                Beyond::Input => "input",
                Beyond::Nothing => "nothing",
            };
            Run { steps, beyond, profile: timeline.profile().clone(), kept_bytes: timeline.kept_bytes() }
        })
    }

    /// The steps of the collection that ends at `step`, if one does.
    pub(super) fn phases(&mut self, step: u64) -> &[Snapshot] {
        if self.collection.0 != step {
            self.collection = (step, self.timeline(|timeline| timeline.collection_before(step)));
        }
        &self.collection.1
    }

    /// Lays out the pictures anew.
    pub(super) fn foresee(&mut self, look: Look) {
        (self.backdrop, self.shown, self.earlier) = Default::default();
        let (mut step, grain) = (0, look.grain.min(Grain::Sequence));
        for _ in 0..FORESEEN_STOPS {
            let mut search = Search::new(Goal::any_stop(grain), step, false);
            step = match self.timeline(|timeline| timeline.search(&mut search, FORESEEN_STEPS)) {
                Outcome::Found(found) if found <= FORESEEN_STEPS => found,
                _ => break,
            };
            let snapshot = self.timeline(|timeline| timeline.sight(step)).snapshot;
            let garbage = snapshot.heap.blocks.iter().filter(|block| block.state == BlockState::Garbage);
            if garbage.count() > FORESEEN_GARBAGE || !self.backdrop.foresee(scene_of(&snapshot, look)) {
                break;
            }
        }
    }

    /// The steps of a collection share one layout.
    fn foresee_collection(&mut self, look: Look) {
        let step = self.cursor.step;
        if self.shown.as_ref().is_some_and(|(last, _)| last.step == step && last.phase.is_some()) {
            return;
        } else if self.backdrop.is_full() {
            self.forget_layout();
        }
        self.phases(step);
        for snapshot in self.collection.1.iter().rev() {
            if !self.backdrop.foresee(scene_of(snapshot, look)) {
                break;
            }
        }
    }

    pub(super) fn forget_layout(&mut self) {
        self.backdrop = Backdrop::default();
    }

    fn sight(&mut self, cursor: Cursor) -> Rc<Sight> {
        let kept = self.shown.iter().chain(&self.earlier).find(|(at, _)| *at == cursor);
        // The run may since have turned out to wait there.
        let kept = kept.map(|(_, sight)| sight.clone());
        let kept =
            kept.filter(|_| self.timeline(|timeline| timeline.frontier()) != (cursor.step, Beyond::Input));
        kept.unwrap_or_else(|| Rc::new(self.decode(cursor)))
    }

    fn decode(&mut self, cursor: Cursor) -> Sight {
        let Some(phase) = cursor.phase else { return self.timeline(|timeline| timeline.sight(cursor.step)) };
        let snapshot = self.phases(cursor.step)[phase].clone();
        Sight { snapshot, ..self.timeline(|timeline| timeline.sight(cursor.step - 1)) }
    }

    /// From where changes are marked.
    fn earlier_cursor(&mut self, grain: Grain) -> Option<Cursor> {
        let Cursor { step, phase } = self.cursor;
        match (self.since, phase) {
            (Some(since), _) => Some(since),
            (None, Some(phase @ 1..)) => Some(Cursor { step, phase: Some(phase - 1) }),
            (None, _) => {
                let mut search = Search::new(Goal::any_stop(grain), step, true);
                match self.timeline(|timeline| timeline.search(&mut search, MOST_STEPS_TO_LAST_STOP)) {
                    Outcome::Found(stop) => Some(Cursor::at(stop)),
                    _ => None,
                }
            }
        }
    }

    /// What a row that is shown holds, as a goal whose last write can be sought.
    pub(super) fn cell(&self, key: &str, look: Look, depth: u32) -> Option<Goal> {
        let snapshot = &self.shown.as_ref()?.1.snapshot;
        let scene = scene_of(snapshot, look);
        let row = scene.rows().find(|row| row.key == key)?;
        if let Some((cells, byte)) = row.extent() {
            return Some(Goal::Cells(cells, byte));
        }
        let register = snapshot.extras.register_file.iter().find(|used| used.register == row.place)?;
        let routine = register.routine.clone()?;
        let newer = snapshot.frames.iter().rev().take_while(|frame| frame.routine != routine).count();
        Some(Goal::Register { name: row.place.clone(), routine, deepest: depth.saturating_sub(newer as u32) })
    }

    pub(super) fn view(&mut self, look: Look) -> View {
        if self.cursor.phase.is_some() {
            self.foresee_collection(look);
        }
        let earlier = self.earlier_cursor(look.grain).map(|cursor| (cursor, self.sight(cursor)));
        let sight = self.sight(self.cursor);
        let Sight { progress, snapshot, span, instruction, transcript, .. } = &*sight;
        let (ending, frontier) = self.timeline(|timeline| (timeline.take_ending(), timeline.frontier()));
        let Built { program, lowered, .. } = self.running.borrow_owner().borrow_owner();
        if let Some(run) = ending.map(|ending| program.reporter(lowered).finish(ending)) {
            self.leaks = run.leaks.map(|report| report.render(false));
            self.fault = run.status.err().map(|failure| failure.into_report().render(false));
        }

        let mut scene = scene_of(snapshot, look);
        if let Some((_, earlier)) = &earlier {
            scene.mark_changes(&scene_of(&earlier.snapshot, look));
        }
        let file = program.sources.main();
        let piece = |(stream, bytes): &(Option<Stream>, Vec<u8>)| {
            let kind =
                stream.map_or("input", |stream| if stream == Stream::Error { "error" } else { "output" });
            (kind, file.text_of(bytes).into_owned())
        };
        let groups = scene.zones.iter().flat_map(|zone| zone.groups.iter().map(move |group| (zone, group)));
        let rows = groups.flat_map(|(zone, group)| {
            let label = if group.label.is_empty() { &zone.title } else { &group.label };
            let rows = group.rows.iter();
            rows.map(move |row| {
                [&row.key, label, &row.place, &row.role_name, &row.name, &row.value].map(String::clone)
            })
        });
        let in_editor = span.and_then(|span| self.offsets.span(span));
        let mut view = View {
            step: self.cursor.step,
            place: Place { point: progress.point, offset: self.cursor.step - progress.point_step },
            depth: progress.depth,
            state: match self.cursor.phase {
                Some(_) => State::Collecting,
                None if progress.is_over => State::Over,
                None if frontier == (progress.step, Beyond::Input) => State::Waiting,
                None => State::Running,
            },
            caption: look.labels.translate(&snapshot.moment),
            span: in_editor,
            line: (snapshot.file == file.name()).then_some(snapshot.line),
            instruction: *instruction,
            svg: String::new(),
            changed: scene.rows().filter(|row| row.is_changed).map(|row| row.key.clone()).collect(),
            lights: lights(self.code().compiled(), snapshot, &scene),
            rows: rows.collect(),
            transcript: transcript.pieces.iter().map(piece).collect(),
            is_transcript_cut: transcript.is_cut,
            fault: self.fault.clone().filter(|_| progress.is_over),
            leaks: self.leaks.clone().filter(|_| progress.is_over),
        };
        self.figure = self.backdrop.draw(scene);
        self.figure.title.clone_from(&view.caption);
        view.svg = svg(&self.figure);
        (self.shown, self.earlier) = (Some((self.cursor, sight)), earlier);
        view
    }
}

/// The page has the title in its own words, and a title that wraps would move all below it.
fn scene_of(snapshot: &Snapshot, look: Look) -> Scene {
    let options =
        Options { labels: look.labels, detail: look.detail, is_hurried: true, ..Options::default() };
    Scene { title: String::new(), source: String::new(), ..Scene::of(snapshot, &options, Medium::Figure) }
}
