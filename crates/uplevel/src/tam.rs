//! The commands and flags of the Triangle Abstract Machine.

use std::path::PathBuf;

use clap::{Args, value_parser};
use uplevel_driver::{Engine, Language, Meaning, Stores, TamChoices, tam_conflict};

use crate::arguments::ProgramArguments;
use crate::{Error, output, sources, terminal};

#[derive(Args)]
#[command(next_help_heading = None)]
pub(crate) struct StoreArguments {
    /// The size of TAM's code store; the Java interpreter has 1024 [default: what the program needs]
    #[arg(long, help_heading = "TAM", value_name = "INSTRUCTIONS", value_parser = value_parser!(u32).range(1..=Stores::LARGEST.into()))]
    code_store: Option<u32>,
    /// The size of TAM's data store; the Java interpreter has 1024 [default: 16777216]
    #[arg(long, help_heading = "TAM", value_name = "WORDS", value_parser = value_parser!(u32).range(1..=Stores::LARGEST.into()))]
    data_store: Option<u32>,
}

impl StoreArguments {
    pub(crate) fn choices(&self) -> TamChoices {
        TamChoices {
            stores: Stores { code: self.code_store, data: self.data_store },
            ..TamChoices::default()
        }
    }
}

/// The engine that was `chosen`, or else TAM where the file or a flag calls for it.
pub(crate) fn engine(
    arguments: &ProgramArguments,
    chosen: Option<Engine>,
    trace: bool,
) -> Result<Option<Engine>, Error> {
    // Reading the files reports a wrong language, after a file that is missing.
    let (Ok(language), choices) = (sources::language(arguments), arguments.choices()?) else {
        return Ok(chosen);
    };
    let is_implied = language.is_tam_code() || choices.tam.stores != Stores::default();
    let engine = chosen.or(is_implied.then_some(Engine::Tam));
    let meaning = Meaning { trace, ..arguments.organisation.meaning() };
    match engine.and_then(|engine| tam_conflict(language, engine, &choices, &meaning)) {
        Some(conflict) => Err(Error::Usage(conflict)),
        None => Ok(engine),
    }
}

/// For a command that has nothing to do with TAM.
pub(crate) fn refuse(arguments: &ProgramArguments) -> Result<(), Error> {
    engine(arguments, Some(Engine::Machine), false).map(drop)
}

pub(crate) fn build(arguments: &ProgramArguments, output: Option<PathBuf>) -> Result<(), Error> {
    engine(arguments, Some(Engine::Tam), false)?;
    let source_name = || PathBuf::from(arguments.files[0].file_name().unwrap_or_default());
    let path = output.unwrap_or_else(|| source_name().with_extension(Language::Tam.extension()));
    output::refuse_to_overwrite(&arguments.files, Some(&path))?;
    let object = sources::compile(arguments)?.object_file(&arguments.choices()?)?;
    if let Some(warnings) = object.warnings {
        terminal::complain(|colour| warnings.render(colour));
    }
    output::write(&path, &object.bytes)
}

/// The file is a listing, whatever its name.
pub(crate) fn assemble(mut arguments: ProgramArguments, output: Option<PathBuf>) -> Result<(), Error> {
    arguments.lang.get_or_insert(Language::TamListing);
    build(&arguments, output)
}

pub(crate) fn disassemble(
    arguments: &ProgramArguments,
    annotate: bool,
    output: Option<PathBuf>,
) -> Result<(), Error> {
    engine(arguments, Some(Engine::Tam), false)?;
    output::refuse_to_overwrite(&arguments.files, output.as_deref())?;
    let listing = sources::compile(arguments)?.tam_listing(&arguments.choices()?, annotate)?;
    output::deliver(output.as_deref(), |_| listing)
}
