//! The views of a stretch of a run, for a page that has no core.

use std::collections::HashMap;
use std::io::{self, Read};

use serde::Serialize;
use uplevel_machine::Grain;
use uplevel_source::Diagnostic;

use super::protocol::{Catalog, Loaded, Look, Motion, Run, State, View};
use super::travel::Travel;
use super::{Session, Setup};
use crate::program::on_deep_stack;
use crate::{Failure, Report};

/// A track ends when its pictures have so many rows, however few the pictures are.
const MOST_ROWS: usize = 250_000;

/// The steps that are wanted.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    pub from: u64,
    pub to: u64,
    /// Of each grain.
    pub most_pictures: usize,
}

#[derive(Serialize)]
pub struct Recording {
    catalog: Catalog,
    loaded: Loaded,
    look: Look,
    run: Run,
    /// The first and the last step that it holds, and whether those are the run's.
    pub steps: [u64; 2],
    pub is_whole: bool,
    /// By statement, and by each finer grain that fits.
    tracks: Vec<(Grain, Vec<Picture>)>,
    /// The different lines of all the SVG.
    lines: Vec<String>,
}

#[derive(Serialize)]
struct Picture {
    #[serde(flatten)]
    view: View,
    lines: Vec<usize>,
}

/// `input` is read only if the program asks for some.
pub fn record(
    mut setup: Setup,
    look: Look,
    stretch: Stretch,
    input: impl Read,
) -> Result<Recording, Failure> {
    setup.input = None;
    on_deep_stack(|| Recorder { session: Session::new(setup), input, stretch }.record(look))
}

struct Recorder<R> {
    session: Session,
    input: R,
    stretch: Stretch,
}

impl<R: Read> Recorder<R> {
    fn record(mut self, look: Look) -> Result<Recording, Failure> {
        let unusable = |message: String| Failure::Host(io::Error::other(message));
        let project = self.session.setup.given().ok_or_else(|| unusable("there is no program".to_owned()))?;
        (self.session.project, self.session.look) = (project, look);
        let (pane, loaded) = self.session.open(&Default::default()).map_err(unusable)?;
        self.session.panes = vec![Some(pane?)];

        let (statements, is_cut) = self.track(Grain::Statement, self.stretch.to)?;
        let (Some(first), Some(last)) = (statements.first(), statements.last()) else {
            let Stretch { from, to, .. } = self.stretch;
            let error = Diagnostic::error(format!("no statement runs between the steps {from} and {to}"));
            return Err(Failure::Refused(Report::new(Default::default(), vec![error])));
        };
        if first.step < self.stretch.from {
            let error = Diagnostic::error(format!("the run has only {} steps", first.step));
            return Err(Failure::Refused(Report::new(Default::default(), vec![error])));
        }
        let (steps, is_whole) =
            ([first.step, last.step], first.place.point <= 1 && last.state == State::Over);
        let mut tracks = vec![(Grain::Statement, statements)];
        for grain in [Grain::Sequence, Grain::Instruction].into_iter().filter(|_| !is_cut) {
            match self.track(grain, steps[1])? {
                (views, false) => tracks.push((grain, views)),
                _ => break,
            }
        }

        let (mut numbers, mut lines) = (HashMap::new(), Vec::new());
        let mut picture = |mut view: View| {
            let svg = std::mem::take(&mut view.svg);
            let number = |line: &str| {
                *numbers.entry(line.to_owned()).or_insert_with(|| {
                    lines.push(line.to_owned());
                    lines.len() - 1
                })
            };
            Picture { view, lines: svg.lines().map(number).collect() }
        };
        let tracks =
            tracks.into_iter().map(|(grain, views)| (grain, views.into_iter().map(&mut picture).collect()));
        let tracks = tracks.collect();
        let catalog = Catalog { menus: Vec::new(), examples: Vec::new(), ..self.session.catalog() };
        let run = self.session.leader().expect("it was loaded").run();
        Ok(Recording { catalog, loaded, look, run, steps, is_whole, tracks, lines })
    }

    /// Also returns whether there were too many pictures.
    fn track(&mut self, grain: Grain, to: u64) -> Result<(Vec<View>, bool), Failure> {
        let Session { panes, look, .. } = &mut self.session;
        look.grain = grain;
        panes.iter_mut().flatten().for_each(|pane| pane.foresee(*look));
        let (mut views, mut motion) = (Vec::new(), Motion::Near { step: self.stretch.from });
        let mut rows = 0;
        while let Some(view) = self.go(motion, to)?.filter(|view| view.step <= to) {
            if views.len() == self.stretch.most_pictures || rows > MOST_ROWS {
                return Ok((views, true));
            }
            let is_over = view.state == State::Over;
            rows += view.rows.len();
            views.push(view);
            if is_over {
                break;
            }
            motion = Motion::In { back: false };
        }
        Ok((views, false))
    }

    /// `None` if the motion leads past the step `to`.
    fn go(&mut self, motion: Motion, to: u64) -> Result<Option<View>, Failure> {
        let Session { panes, look, .. } = &mut self.session;
        let start = panes[0].as_ref().map(|pane| pane.cursor).unwrap_or_default();
        let mut travel = Travel::start(motion.clone(), panes, 0, *look);
        while let Some(reached) = travel.go_on(panes) {
            if reached > to {
                return Ok(None);
            }
        }
        let pane = panes[0].as_mut().expect("it was loaded");
        let view = pane.view(*look);
        if view.state != State::Waiting {
            return Ok(Some(view));
        }
        let mut bytes = Vec::new();
        self.input.read_to_end(&mut bytes).map_err(Failure::Host)?;
        pane.timeline(|timeline| timeline.add_input(&bytes, true));
        pane.foresee(*look);
        pane.cursor = start;
        self.go(motion, to)
    }
}
