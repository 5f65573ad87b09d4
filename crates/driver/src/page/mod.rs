//! The core's side of the page: a [`Session`] answers requests in JSON, whoever carries them.

mod backdrop;
mod examples;
mod lights;
mod menus;
mod pane;
pub mod protocol;
mod recording;
mod setup;
mod source;
#[cfg(test)]
mod tests;
mod travel;

use uplevel_picture::{dark_style, tikz};
use uplevel_runtime::Tape;
use uplevel_source::Sources;

use crate::program::on_deep_stack;
use crate::{Choices, Failure, Limits, Program, compare, names};
use pane::Pane;
use protocol::{Catalog, Flags, Loaded, Look, Project, Reply, Request};
pub use recording::{Recording, Stretch, record};
pub use setup::Setup;
use travel::{SLICE, Travel};
pub use uplevel_machine::{Grain, Keeping};

const MOST_PANES: usize = 2;
/// A comparison answers in one go, so each of its runs is given up sooner than the command's.
const MOST_COMPARED_STEPS: u64 = 20_000_000;

/// What one page has loaded, and where it stands.
pub struct Session {
    pub setup: Setup,
    project: Project,
    look: Look,
    panes: Vec<Option<Pane>>,
    travel: Travel,
}

impl Session {
    pub fn new(setup: Setup) -> Session {
        Session {
            setup,
            project: Project::default(),
            look: Look::default(),
            panes: Vec::new(),
            travel: Travel::default(),
        }
    }

    pub fn answer_json(&mut self, request: &str) -> String {
        let reply = match serde_json::from_str(request) {
            Ok(request) => self.answer(request),
            Err(error) => Reply::Error { message: format!("that is no request: {error}") },
        };
        serde_json::to_string(&reply).expect("plain data has a JSON form")
    }

    pub fn answer(&mut self, request: Request) -> Reply {
        on_deep_stack(|| self.try_to_answer(request)).unwrap_or_else(|message| Reply::Error { message })
    }

    fn try_to_answer(&mut self, request: Request) -> Result<Reply, String> {
        match request {
            Request::Catalog => return Ok(Reply::Catalog(self.catalog())),
            Request::Load { project, place, look } => {
                let panes = self.load(project, look)?;
                self.travel =
                    self.lead().map_or_else(|_| Travel::default(), |lead| Travel::to_place(lead, place));
                return Ok(Reply::Loaded { panes });
            }
            Request::Compare { axis } => return self.compare(&axis),
            Request::Tikz { pane } => {
                let pane = self.panes.get(pane).and_then(Option::as_ref).ok_or("that pane has no picture")?;
                return Ok(Reply::Text { text: tikz(&pane.figure, true) });
            }
            Request::Explore => {
                self.panes.iter_mut().flatten().for_each(|pane| pane.timeline(|run| run.explore(SLICE)));
                return Ok(Reply::Explored { run: self.leader()?.run() });
            }
            Request::Look { look } => {
                if std::mem::replace(&mut self.look, look) != look {
                    self.panes.iter_mut().flatten().for_each(|pane| pane.foresee(look));
                }
            }
            Request::Input { text, is_last } => {
                self.project.input += &text;
                for pane in self.panes.iter_mut().flatten() {
                    pane.add_text(&text, is_last);
                    pane.foresee(self.look);
                }
            }
            Request::Go { motion } => {
                let lead = self.lead()?;
                self.travel = Travel::start(motion, &mut self.panes, lead, self.look);
            }
            Request::Resume => {}
        }
        if let Some(step) = self.travel.go_on(&mut self.panes) {
            return Ok(Reply::Busy { step, run: self.leader()?.run() });
        }
        let views =
            self.panes.iter_mut().map(|pane| pane.as_mut().map(|pane| pane.view(self.look))).collect();
        let is_missed = std::mem::take(&mut self.travel).is_missed;
        Ok(Reply::Views { views, run: self.leader()?.run(), is_missed })
    }

    fn catalog(&self) -> Catalog {
        Catalog {
            menus: menus::all(),
            examples: examples::all(),
            dark_style: dark_style(".dark"),
            given: self.setup.given(),
        }
    }

    /// The first pane that has a run.
    fn lead(&self) -> Result<usize, &'static str> {
        self.panes.iter().position(Option::is_some).ok_or("no program is loaded")
    }

    fn leader(&mut self) -> Result<&mut Pane, &'static str> {
        let lead = self.lead()?;
        Ok(self.panes[lead].as_mut().expect("the lead has a run"))
    }

    fn load(&mut self, project: Project, look: Look) -> Result<Vec<Loaded>, String> {
        if !(1..=MOST_PANES).contains(&project.panes.len()) {
            return Err("a page has one pane or two".to_owned());
        }
        (self.project, self.look) = (project, look);
        (self.panes, self.travel) = Default::default();
        let opened = self.project.panes.iter().map(|flags| self.open(flags));
        let (panes, loaded) = opened.collect::<Result<(Vec<_>, Vec<_>), _>>()?;
        self.panes = panes.into_iter().map(Result::ok).collect();
        Ok(loaded)
    }

    fn open(&self, flags: &Flags) -> Result<(Result<Pane, Failure>, Loaded), String> {
        let Session { setup, project, .. } = self;
        setup.with_input(project, flags, |input, choices| {
            let program = Program::compile(input);
            let in_force = menus::in_force(input, &choices, program.as_ref().ok());
            let mut loaded = Loaded { language: input.language.name(), in_force, ..Loaded::default() };
            if let Some(warnings) = program.as_ref().ok().and_then(Program::warnings) {
                (loaded.report, loaded.problems) = (warnings.render(false), source::problems(warnings));
            }
            let mut tape = Tape::new(setup.host(project, Vec::new()));
            tape.add_input(&self.input_bytes(input), project.has_all_input);
            let mut pane =
                program.and_then(|program| Pane::new(program, &choices.watched(), tape, setup.keeping));
            match &mut pane {
                Ok(pane) => {
                    pane.foresee(self.look);
                    (loaded.listing, loaded.names) = (pane.listing(), pane.names());
                }
                Err(Failure::Refused(report) | Failure::Fault(report)) => {
                    (loaded.report, loaded.problems) = (report.render(false), source::problems(report));
                }
                Err(Failure::Host(error)) => loaded.report = format!("error: {error}"),
            }
            loaded.is_refused = pane.is_err();
            (pane, loaded)
        })
    }

    /// Typed input is in the encoding of the source.
    fn input_bytes(&self, input: &crate::Input) -> Vec<u8> {
        let (name, bytes) = &input.files[0];
        let typed = || Sources::default().add(name, bytes).bytes_of(&self.project.input).into_owned();
        self.setup.unchanged_input(&self.project).unwrap_or_else(typed)
    }

    fn compare(&self, axis: &str) -> Result<Reply, String> {
        let axis = menus::chosen(names::AXES, "axis", axis)?;
        let flags = self.project.panes.first().ok_or("no program is loaded")?;
        let rows = self.setup.with_input(&self.project, flags, |input, choices| {
            let mut host = self.setup.host(&self.project, self.input_bytes(input));
            let limits = Limits { steps: Some(MOST_COMPARED_STEPS), ..Limits::default() };
            compare(input, &Choices { limits, ..choices }, axis, &mut host, drop)
        })?;
        rows.map(|rows| Reply::Comparison { rows }).map_err(|failure| failure.into_report().summary())
    }
}
