//! `draw` and `layout`: which pictures are made, and where they go.

use std::io::{self, IsTerminal};
use std::path::Path;

use uplevel_driver::picture::{self, Figure, Medium, Options, Scene};
use uplevel_driver::{CapturingHost, Engine, Moment, Program, Snapshot};
use uplevel_print::Fonts;

use crate::arguments::ProgramArguments;
use crate::figure_arguments::{
    DrawArguments, Format, LayoutArguments, LayoutFigure, PictureArguments, RunFigure,
};
use crate::host::capturing_host;
use crate::terminal::as_json;
use crate::{Error, output, sources, tam, terminal};

/// More pictures than this would make one figure too large to read.
const MOST_SIDE_BY_SIDE: usize = 24;

pub(crate) fn draw(arguments: &DrawArguments) -> Result<(), Error> {
    let DrawArguments { program, at, since, figure, picture, .. } = arguments;
    let engine = tam::engine(program, arguments.engine, false)?.unwrap_or(Engine::Machine);
    let out = Destination::new(program, picture, picture.format.or(arguments.json.then_some(Format::Json)))?;
    let misuse = match figure {
        RunFigure::Memory if at.is_empty() => {
            Some("name a moment with --at, such as `--at end` or `--at 19`")
        }
        RunFigure::Memory => {
            since.as_ref().filter(|since| since.is_series()).map(|_| "--since takes one moment, not a series")
        }
        _ if engine == Engine::Tam => {
            Some("only the model machine follows a whole run, so this figure cannot be drawn on TAM")
        }
        _ if at.len() > 1 || since.is_some() || at.iter().any(Moment::is_series) => {
            Some("this figure is of the run up to one moment, so it takes no series and no --since")
        }
        _ if matches!(out.format, Format::Markdown | Format::Latex) => {
            return Err(out.format.refused("this figure", &[Format::Text, Format::Json]));
        }
        _ => None,
    };
    if let Some(misuse) = misuse {
        return Err(Error::Usage(misuse.to_owned()));
    }
    let compiled = sources::compile(program)?;
    let mut runs =
        Runs { arguments, compiled: &compiled, engine, host: capturing_host(program), caveats: Vec::new() };
    match figure {
        RunFigure::Memory => runs.memory(&out)?,
        RunFigure::Tree | RunFigure::Lifetimes => runs.history(&out)?,
    }
    terminal::complain(|_| runs.caveats.iter().map(|caveat| format!("note: {caveat}\n")).collect());
    Ok(())
}

/// The runs that one `draw` makes, each on the same input.
struct Runs<'a> {
    arguments: &'a DrawArguments,
    compiled: &'a Program,
    engine: Engine,
    host: CapturingHost<'static>,
    caveats: Vec<String>,
}

impl Runs<'_> {
    fn snapshots<'m>(
        &mut self,
        moments: impl IntoIterator<Item = &'m Moment>,
    ) -> Result<Vec<Snapshot>, Error> {
        let (choices, mut snapshots) = (self.arguments.program.choices()?, Vec::new());
        for moment in moments {
            let series = self.compiled.snapshots(
                self.engine,
                moment,
                &choices,
                &mut self.host,
                self.arguments.max_steps,
            )?;
            self.host.rewind();
            series.fault.iter().for_each(|report| terminal::complain(|colour| report.render(colour)));
            snapshots.extend(series.snapshots);
            self.caveats.extend(series.caveat);
        }
        Ok(snapshots)
    }

    fn memory(&mut self, out: &Destination) -> Result<(), Error> {
        let DrawArguments { at, since, .. } = self.arguments;
        let (before, snapshots) = (self.snapshots(since)?.pop(), self.snapshots(at)?);
        // In JSON a series is an array, and any other moment one object.
        match out.format {
            Format::Json if out.arguments.folder().is_some() => {
                return out.files(snapshots.iter().map(|one| Ok(as_json(one).into())));
            }
            Format::Json if at.len() > 1 || at[0].is_series() => return out.text(|_| as_json(&snapshots)),
            Format::Json => return out.text(|_| as_json(&snapshots[0])),
            _ => {}
        }
        let medium = if out.format.is_drawn() { Medium::Figure } else { Medium::Text };
        let shown = out.room_for(snapshots.len());
        let scenes = Scene::series(&snapshots[..shown], before.as_ref(), &out.options, medium);
        if scenes.iter().all(|scene| scene.zones.is_empty()) && !out.options.parts.is_empty() {
            self.caveats.push("the parts that --show names hold nothing at that moment".to_owned());
        }
        match medium {
            Medium::Figure => out.figures(Figure::of_series(&scenes), snapshots.len()),
            Medium::Text => out.scenes(&scenes),
        }
    }

    fn history(&mut self, out: &Destination) -> Result<(), Error> {
        let DrawArguments { program, at, max_steps, figure, .. } = self.arguments;
        let until = self.snapshots(at)?.pop().map(|snapshot| snapshot.step);
        let history = self.compiled.history(&program.choices()?, &mut self.host, until, *max_steps)?;
        self.caveats.extend(history.caveats.iter().filter(|_| out.format != Format::Text).cloned());
        let options = &out.options;
        match (out.format, figure) {
            (Format::Json, _) => out.text(|_| as_json(&history)),
            (Format::Text, RunFigure::Tree) => out.text(|_| picture::tree_text(&history, options)),
            (Format::Text, _) => out.text(|_| picture::lifetimes_text(&history, options)),
            (_, RunFigure::Tree) => out.figures(vec![Figure::of_tree(&history, options)], 1),
            _ => out.figures(vec![Figure::of_lifetimes(&history, options)], 1),
        }
    }
}

pub(crate) fn layout(arguments: &LayoutArguments) -> Result<(), Error> {
    let LayoutArguments { program, json, sequence, figure, picture } = arguments;
    tam::refuse(program)?;
    let out = Destination::new(program, picture, picture.format.or(json.then_some(Format::Json)))?;
    if *figure == LayoutFigure::Scopes && !out.format.is_drawn() {
        return Err(out.format.refused("the figure of scopes", &[]));
    } else if *sequence && !matches!(out.format, Format::Text | Format::Json) {
        return Err(Error::Usage(
            "--sequence lists steps as text or JSON; `draw --at sequence:NAME` draws them".to_owned(),
        ));
    }
    let (layout, options) =
        (sources::compile(program)?.layout(&program.choices()?, *sequence)?, &out.options);
    match out.format {
        Format::Json => out.text(|_| as_json(&layout)),
        Format::Text if options.blanks.is_empty() && options.parts.is_empty() => {
            out.text(|colour| picture::layout_text(&layout, options.labels, colour))
        }
        _ if *figure == LayoutFigure::Scopes => out.figures(vec![Figure::of_scopes(&layout, options)], 1),
        format if format.is_drawn() => {
            let scenes = Scene::templates(&layout, options);
            out.figures(
                scenes[..out.room_for(scenes.len())].iter().map(Figure::of_scene).collect(),
                scenes.len(),
            )
        }
        _ => out.scenes(&Scene::templates(&layout, options)),
    }
}

/// Standard output, a file or a folder, and the format.
struct Destination<'a> {
    sources: &'a ProgramArguments,
    arguments: &'a PictureArguments,
    options: Options,
    format: Format,
}

impl<'a> Destination<'a> {
    fn new(
        sources: &'a ProgramArguments,
        arguments: &'a PictureArguments,
        asked: Option<Format>,
    ) -> Result<Self, Error> {
        output::refuse_to_overwrite(&sources.files, arguments.output.as_deref())?;
        let format = arguments.format(asked)?;
        if matches!(format, Format::Png | Format::Pdf)
            && arguments.output.is_none()
            && io::stdout().is_terminal()
        {
            return Err(Error::Usage(format!(
                "a terminal cannot show that format; give `-o FILE.{}`",
                format.extension()
            )));
        }
        Ok(Destination { sources, arguments, options: arguments.options(), format })
    }

    /// How many of so many pictures it takes.
    fn room_for(&self, pictures: usize) -> usize {
        if self.format.is_drawn() && self.arguments.folder().is_none() {
            pictures.min(MOST_SIDE_BY_SIDE)
        } else {
            pictures
        }
    }

    fn text(&self, render: impl FnOnce(bool) -> String) -> Result<(), Error> {
        match self.arguments.folder() {
            Some(_) => self.files([Ok(render(false).into())].into_iter()),
            None => output::deliver(self.arguments.output.as_deref(), render),
        }
    }

    fn scenes(&self, scenes: &[Scene]) -> Result<(), Error> {
        let render = |scenes: &[Scene], colour: bool| match self.format {
            Format::Markdown => picture::markdown_table(scenes),
            Format::Latex => picture::latex_table(scenes, self.arguments.standalone),
            _ => {
                scenes.iter().map(|scene| picture::paint_text(scene, colour)).collect::<Vec<_>>().join("\n\n")
            }
        };
        match self.arguments.folder() {
            Some(_) => self.files(scenes.chunks(1).map(|one| Ok(render(one, false).into()))),
            None => self.text(|colour| render(scenes, colour)),
        }
    }

    /// They are the first of `total`.
    fn figures(&self, mut figures: Vec<Figure>, total: usize) -> Result<(), Error> {
        if self.arguments.folder().is_none() {
            let left_out = total - figures.len();
            if left_out > 0 {
                terminal::complain(|_| {
                    format!(
                        "note: one figure holds {} of the {total} pictures; give -o a folder for all\n",
                        figures.len()
                    )
                });
            }
            figures = vec![Figure::side_by_side(figures, left_out as u64, self.options.labels)];
        }
        let unprintable = |error: uplevel_print::Error| Error::from(io::Error::other(error.to_string()));
        let needs_fonts = matches!(self.format, Format::Png | Format::Pdf);
        let fonts = needs_fonts
            .then(|| Fonts::for_figures(&figures, self.arguments.font.as_deref()))
            .transpose()
            .map_err(unprintable)?;
        let render = |figure: &Figure| match (self.format, &fonts) {
            (Format::Png, Some(fonts)) => uplevel_print::png(figure, fonts).map_err(unprintable),
            (_, Some(fonts)) => uplevel_print::pdf(figure, fonts).map_err(unprintable),
            (Format::Tikz, None) => Ok(picture::tikz(figure, self.arguments.standalone).into()),
            (_, None) => Ok(picture::svg(figure).into()),
        };
        match &self.arguments.output {
            Some(_) if self.arguments.folder().is_some() => self.files(figures.iter().map(render)),
            Some(path) => output::write(path, &render(&figures[0])?),
            None => Ok(terminal::print_bytes(&render(&figures[0])?)?),
        }
    }

    /// Into the folder, named for the program and numbered so that they sort in order.
    fn files(&self, contents: impl ExactSizeIterator<Item = Result<Vec<u8>, Error>>) -> Result<(), Error> {
        let folder = self.arguments.folder().unwrap_or(Path::new("."));
        let stem = self.sources.files[0].file_stem().unwrap_or_default().to_string_lossy();
        let digits = contents.len().to_string().len();
        output::make_folder(folder)?;
        for (number, bytes) in (1..).zip(contents) {
            let path = folder.join(format!("{stem}-{number:0digits$}.{}", self.format.extension()));
            output::refuse_to_overwrite(&self.sources.files, Some(&path))?;
            output::write(&path, &bytes?)?;
        }
        Ok(())
    }
}
