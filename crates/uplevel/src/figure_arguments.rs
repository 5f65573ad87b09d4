//! The arguments of `draw` and `layout` that choose a picture and its format.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use uplevel_driver::picture::{Blank, Detail, Labels, Options, Part};
use uplevel_driver::{Engine, Moment, prose_list};

use crate::Error;
use crate::arguments::{ProgramArguments, one_of, steps};

#[derive(Args)]
pub(crate) struct DrawArguments {
    #[command(flatten)]
    pub program: ProgramArguments,
    /// A line (19, 19:3), a routine (fib, fib:5, 'fib(1):5', return:fib:5, sequence:fib:5), mark:NAME,
    /// step:N, gc:N, deepest, error, end or calls. Give it again for a series of your own
    #[arg(long, value_name = "MOMENT")]
    pub at: Vec<Moment>,
    /// Mark the cells that have changed since this moment
    #[arg(long, value_name = "MOMENT")]
    pub since: Option<Moment>,
    /// What to draw
    #[arg(long, value_enum, default_value_t = RunFigure::Memory)]
    pub figure: RunFigure,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    pub json: bool,
    /// What runs it [default: machine; tam for its code]
    #[arg(long, value_parser = one_of(&[("machine", Engine::Machine), ("tam", Engine::Tam)]))]
    pub engine: Option<Engine>,
    /// Give up if the moment has not come after this many instructions
    #[arg(long, value_name = "N", value_parser = steps, default_value_t = 1_000_000_000)]
    pub max_steps: u64,
    #[command(flatten)]
    pub picture: PictureArguments,
}

#[derive(Args)]
pub(crate) struct LayoutArguments {
    #[command(flatten)]
    pub program: ProgramArguments,
    /// Print JSON instead of tables
    #[arg(long, conflicts_with = "format")]
    pub json: bool,
    /// Also list the caller's and the callee's steps in a call and a return
    #[arg(long)]
    pub sequence: bool,
    /// What to draw
    #[arg(long, value_enum, default_value_t = LayoutFigure::Frames)]
    pub figure: LayoutFigure,
    #[command(flatten)]
    pub picture: PictureArguments,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum RunFigure {
    /// Memory at a moment
    Memory,
    /// The activation tree, of the whole run or up to a moment
    Tree,
    /// A bar for each activation and heap block
    Lifetimes,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum LayoutFigure {
    Frames,
    Scopes,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Svg,
    Tikz,
    Png,
    Pdf,
    Markdown,
    Latex,
}

pub(crate) const LABELS: &[(&str, Labels)] =
    &[("en", Labels::English), ("zh", Labels::Chinese), ("pt", Labels::Portuguese)];
const DETAILS: &[(&str, Detail)] = &[
    ("frames", Detail::Frames),
    ("variables", Detail::Variables),
    ("cells", Detail::Cells),
    ("all", Detail::All),
];
const BLANKS: &[(&str, Blank)] =
    &[("links", Blank::Links), ("values", Blank::Values), ("addresses", Blank::Addresses)];
const PARTS: &[(&str, &[Part])] = &[
    ("title", &[Part::Title]),
    ("code", &[Part::Code]),
    ("static", &[Part::Static]),
    ("display", &[Part::Display]),
    ("registers", &[Part::Registers]),
    ("stack", &[Part::Stack]),
    ("dope", &[Part::Dope]),
    ("heap", &[Part::Heap]),
    ("objects", &[Part::Objects]),
    ("links", &[Part::StaticLinks, Part::DynamicLinks]),
    ("static-links", &[Part::StaticLinks]),
    ("dynamic-links", &[Part::DynamicLinks]),
    ("pointers", &[Part::Pointers]),
    ("notes", &[Part::Notes]),
];

#[derive(Args)]
#[command(next_help_heading = "Picture")]
pub(crate) struct PictureArguments {
    /// Markdown and latex are tables of addresses [default: by the extension of -o, svg for a folder, or else text]
    #[arg(long, value_enum)]
    pub format: Option<Format>,
    /// Write to this file; or, if it is a folder or ends in /, each picture to a file of its own
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    /// From a plain box for each frame to every cell
    #[arg(long, default_value = "cells", value_parser = one_of(DETAILS))]
    detail: Detail,
    /// Only these parts
    #[arg(long, value_name = "PARTS", value_delimiter = ',', value_parser = one_of(PARTS))]
    show: Vec<&'static [Part]>,
    /// Leave these cells empty, for an exam
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = one_of(BLANKS))]
    blank: Vec<Blank>,
    /// The language of the picture's own words
    #[arg(long, default_value = "en", value_parser = one_of(LABELS))]
    labels: Labels,
    /// For tikz and latex: a whole document, not a piece to \input
    #[arg(long)]
    pub standalone: bool,
    /// For png and pdf: a font for the characters that the built-in one lacks [default: one of the system's]
    #[arg(long, value_name = "FILE")]
    pub font: Option<PathBuf>,
}

impl Format {
    pub(crate) fn extension(self) -> &'static str {
        match self {
            Format::Text => "txt",
            Format::Json => "json",
            Format::Svg => "svg",
            Format::Tikz | Format::Latex => "tex",
            Format::Png => "png",
            Format::Pdf => "pdf",
            Format::Markdown => "md",
        }
    }

    fn name(self) -> String {
        self.to_possible_value().map_or(String::new(), |value| value.get_name().to_owned())
    }

    fn of_file(path: &Path) -> Option<Format> {
        let extension = path.extension()?.to_str()?;
        let usual =
            Format::value_variants().iter().find(|format| extension.eq_ignore_ascii_case(format.extension()));
        usual.copied().or(Format::from_str(extension, true).ok())
    }

    pub(crate) fn is_drawn(self) -> bool {
        matches!(self, Format::Svg | Format::Tikz | Format::Png | Format::Pdf)
    }

    /// The error for a figure that has only the drawn formats and `others`.
    pub(crate) fn refused(self, figure: &str, others: &[Format]) -> Error {
        let possible =
            Format::value_variants().iter().filter(|format| format.is_drawn() || others.contains(format));
        let names: Vec<String> = possible.map(|format| format.name()).collect();
        Error::Usage(format!("{figure} has no {} form; choose {}", self.name(), prose_list(&names, "or")))
    }
}

/// Those of images that a user may hope for, whatever --format says.
const OTHER_IMAGES: [&str; 8] = ["jpg", "jpeg", "gif", "bmp", "webp", "tiff", "eps", "ps"];

/// The other extensions that mean text.
const PLAIN: [&str; 3] = ["", "out", "log"];

impl PictureArguments {
    pub(crate) fn options(&self) -> Options {
        Options {
            labels: self.labels,
            detail: self.detail,
            parts: self.show.concat(),
            blanks: self.blank.clone(),
            is_hurried: false,
        }
    }

    pub(crate) fn folder(&self) -> Option<&Path> {
        let ends_as_folder = |path: &Path| path.to_string_lossy().ends_with(std::path::is_separator);
        self.output.as_deref().filter(|path| path.is_dir() || ends_as_folder(path))
    }

    /// `asked` is what the flags name, which must agree with the file's name and with the other flags.
    pub(crate) fn format(&self, asked: Option<Format>) -> Result<Format, Error> {
        let file = self.output.as_deref().filter(|_| self.folder().is_none());
        let named = file.and_then(Format::of_file);
        let format =
            asked.or(named).unwrap_or(if self.folder().is_some() { Format::Svg } else { Format::Text });
        let extension = file.and_then(Path::extension).unwrap_or_default().to_string_lossy().to_lowercase();
        let is_image = |format: Format| matches!(format, Format::Svg | Format::Png | Format::Pdf);
        Err(Error::Usage(match named {
            Some(named) if named != format && is_image(named) => {
                format!(
                    "a file that ends in .{extension} would not open as {}; ask for no other format, or rename it",
                    format.name()
                )
            }
            None if OTHER_IMAGES.contains(&extension.as_str())
                || (asked.is_none() && !PLAIN.contains(&extension.as_str())) =>
            {
                format!("cannot write .{extension}; choose .svg, .png, .pdf, .tex, .md, .json or .txt")
            }
            _ if format == Format::Json && !self.blank.is_empty() => {
                "JSON holds everything, so it cannot go with --blank".to_owned()
            }
            _ if self.standalone && format.extension() != "tex" => {
                "--standalone is for the formats tikz and latex".to_owned()
            }
            _ => return Ok(format),
        }))
    }
}
