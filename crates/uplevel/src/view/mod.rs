//! `view`: the page, served to this computer or written as one file.

mod server;

use std::io;
use std::path::{Path, PathBuf};

use base64::Engine as _;
use clap::Args;
use serde_json::{Value, json};
use uplevel_driver::page::protocol::Look;
use uplevel_driver::page::{Setup, Stretch, record};
use uplevel_driver::picture::Labels;

use crate::arguments::{ProgramArguments, one_of};
use crate::figure_arguments::LABELS;
use crate::{Error, host, output, sources, tam, terminal};

/// `npm run build` in `web` makes it.
const PAGE: &str = include_str!("../../page/page.html");
/// Where the page is told how it reaches the core.
const START: &str = r#"{"way":"playground"}"#;

#[derive(Args)]
pub(crate) struct ViewArguments {
    #[command(flatten)]
    program: ProgramArguments,
    /// Print the address, and open no browser
    #[arg(long, help_heading = "Page")]
    no_open: bool,
    /// The port to listen on [default: any that is free]
    #[arg(long, help_heading = "Page", conflicts_with = "output")]
    port: Option<u16>,
    /// The page's language [default: the browser's; with -o, en]
    #[arg(long, help_heading = "Page", value_parser = one_of(LABELS))]
    labels: Option<Labels>,
    /// Write one file that needs nothing else, and serve nothing
    #[arg(short, long, help_heading = "Page", value_name = "PATH")]
    output: Option<PathBuf>,
    /// The first step that the file holds
    #[arg(long, help_heading = "Page", value_name = "STEP", requires = "output", default_value_t = 0)]
    from: u64,
    /// The last step that the file holds
    #[arg(
        long,
        help_heading = "Page",
        value_name = "STEP",
        requires = "output",
        default_value_t = 1_000_000_000
    )]
    to: u64,
    /// The most statements that the file holds
    #[arg(long, help_heading = "Page", value_name = "N", requires = "output", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    pictures: u32,
}

pub(crate) fn view(arguments: &ViewArguments) -> Result<(), Error> {
    let ViewArguments { program, output, labels, .. } = arguments;
    tam::refuse(program)?;
    let setup = setup(program)?;
    let Some(path) = output else { return server::serve(arguments, setup) };
    output::refuse_to_overwrite(&program.files, Some(path))?;
    if path.extension().is_some()
        && !["html", "htm"].iter().any(|extension| sources::has_extension(path, extension))
    {
        return Err(Error::Usage(
            "the page is HTML, so end its name with .html; `uplevel draw` makes pictures".to_owned(),
        ));
    }
    let stretch =
        Stretch { from: arguments.from, to: arguments.to, most_pictures: arguments.pictures as usize };
    let recording =
        record(setup, Look { labels: labels.unwrap_or_default(), ..Look::default() }, stretch, io::stdin())?;
    let json = serde_json::to_vec(&recording).expect("plain data has a JSON form");
    let packed = base64::prelude::BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec(&json, 7));
    output::write(path, page(&json!({ "way": "file", "recording": packed })).as_bytes())?;
    if !recording.is_whole {
        let [first, last] = recording.steps;
        terminal::complain(|_| {
            format!(
                "note: the page holds the steps {first} to {last} of the run; see --from, --to and --pictures\n"
            )
        });
    }
    Ok(())
}

/// `start` holds none of a user's text but in base 64, so it cannot end its element.
fn page(start: &Value) -> String {
    PAGE.replacen(START, &start.to_string(), 1)
}

fn setup(program: &ProgramArguments) -> Result<Setup, Error> {
    let input = sources::input(program, false)?;
    sources::confine(program, Some(Path::new(".")));
    Ok(Setup {
        files: input.files,
        language: Some(input.language),
        dialect: program.dialect.clone(),
        meaning: input.meaning,
        choices: program.choices()?,
        include_folders: program.include_folders.clone(),
        defines: program.defines.clone(),
        arguments: program.command_line(),
        read_file: Some(match program.no_files {
            true => |path| sources::read_header(&host::path_of(path)),
            false => |path| sources::read_confined(&host::path_of(path)),
        }),
        ..Setup::default()
    })
}
