//! The views of a stretch of a run, for a page that has no core.

use std::collections::HashMap;
use std::io::{self, Read};

use serde::Serialize;
use uplevel_machine::Grain;
use uplevel_source::Diagnostic;

use super::pane::Pane;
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
    on_deep_stack(|| {
        Recorder { session: Session::new(setup), input, stretch, lines: Lines::default() }.record(look)
    })
}

struct Recorder<R> {
    session: Session,
    input: R,
    stretch: Stretch,
    lines: Lines,
}

/// The different lines of the SVG so far, and the number of each.
#[derive(Default)]
struct Lines(HashMap<String, usize>);

impl Lines {
    fn picture(&mut self, mut view: View) -> Picture {
        let mut number = |line: &str| {
            let next = self.0.len();
            self.0.get(line).copied().unwrap_or_else(|| *self.0.entry(line.to_owned()).or_insert(next))
        };
        let lines = std::mem::take(&mut view.svg).lines().map(&mut number).collect();
        Picture { view, lines }
    }

    fn in_order(self) -> Vec<String> {
        let mut numbered: Vec<(String, usize)> = self.0.into_iter().collect();
        numbered.sort_unstable_by_key(|&(_, number)| number);
        numbered.into_iter().map(|(line, _)| line).collect()
    }
}

impl<R: Read> Recorder<R> {
    fn record(mut self, look: Look) -> Result<Recording, Failure> {
        let unusable = |message: String| Failure::Host(io::Error::other(message));
        let project = self.session.setup.given().ok_or_else(|| unusable("there is no program".to_owned()))?;
        (self.session.project, self.session.look) = (project, look);
        let (pane, loaded) = self.session.open(&Default::default()).map_err(unusable)?;
        self.session.panes = vec![Some(pane?)];

        let (statements, is_cut) = self.track(Grain::Statement, self.stretch.to)?;
        let (Some(Picture { view: first, .. }), Some(Picture { view: last, .. })) =
            (statements.first(), statements.last())
        else {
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
        let rows: usize = statements.iter().map(|picture| picture.view.rows.len()).sum();
        let most = self.stretch.most_pictures.min(MOST_ROWS * statements.len() / rows.max(1));
        let mut tracks = vec![(Grain::Statement, statements)];
        for grain in [Grain::Sequence, Grain::Instruction] {
            if is_cut || self.has_more_stops(most, grain, steps[1]) {
                break;
            }
            match self.track(grain, steps[1])? {
                (pictures, false) => tracks.push((grain, pictures)),
                _ => break,
            }
        }

        let catalog = Catalog { menus: Vec::new(), examples: Vec::new(), ..self.session.catalog() };
        let run = self.session.leader().expect("it was loaded").run();
        Ok(Recording { catalog, loaded, look, run, steps, is_whole, tracks, lines: self.lines.in_order() })
    }

    /// Counting the stops is far cheaper than drawing them.
    fn has_more_stops(&mut self, most: usize, grain: Grain, to: u64) -> bool {
        self.session.look.grain = grain;
        let (mut motion, mut last) = (Motion::Near { step: self.stretch.from }, None);
        (0..=most).all(|_| {
            let stop = self
                .reach(std::mem::replace(&mut motion, Motion::In { back: false }), to)
                .map(|pane| pane.cursor);
            stop.is_some_and(|stop| stop.step <= to && last.replace(stop) != Some(stop))
        })
    }

    /// Also returns whether there were too many pictures.
    fn track(&mut self, grain: Grain, to: u64) -> Result<(Vec<Picture>, bool), Failure> {
        let Session { panes, look, .. } = &mut self.session;
        look.grain = grain;
        panes.iter_mut().flatten().for_each(|pane| pane.foresee(*look));
        let (mut pictures, mut motion) = (Vec::new(), Motion::Near { step: self.stretch.from });
        let mut rows = 0;
        while let Some(view) = self.go(motion, to)?.filter(|view| view.step <= to) {
            if pictures.len() == self.stretch.most_pictures || rows > MOST_ROWS {
                return Ok((pictures, true));
            }
            let is_over = view.state == State::Over;
            rows += view.rows.len();
            pictures.push(self.lines.picture(view));
            if is_over {
                break;
            }
            motion = Motion::In { back: false };
        }
        Ok((pictures, false))
    }

    /// `None` if the motion leads past the step `to`.
    fn reach(&mut self, motion: Motion, to: u64) -> Option<&mut Pane> {
        let Session { panes, look, .. } = &mut self.session;
        let mut travel = Travel::start(motion, panes, 0, *look);
        while let Some(reached) = travel.go_on(panes) {
            if reached > to {
                return None;
            }
        }
        panes[0].as_mut()
    }

    /// As [`Self::reach`], and gives the program its input if it waits for that.
    fn go(&mut self, motion: Motion, to: u64) -> Result<Option<View>, Failure> {
        let (start, look) =
            (self.session.leader().map(|pane| pane.cursor).unwrap_or_default(), self.session.look);
        let Some(view) = self.reach(motion.clone(), to).map(|pane| pane.view(look)) else { return Ok(None) };
        if view.state != State::Waiting {
            return Ok(Some(view));
        }
        let mut bytes = Vec::new();
        self.input.read_to_end(&mut bytes).map_err(Failure::Host)?;
        let pane = self.session.leader().expect("it was loaded");
        pane.timeline(|timeline| timeline.add_input(&bytes, true));
        pane.foresee(look);
        pane.cursor = start;
        self.go(motion, to)
    }
}
