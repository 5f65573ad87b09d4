//! The command line.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, Parser, Subcommand};
use clap_complete::Shell;
use uplevel_driver::exercise::Amount;
use uplevel_driver::{Axis, Checks, Choices, Effort, Engine, Form, Language, names};

use crate::figure_arguments::{DrawArguments, LayoutArguments};
use crate::heap_arguments::{ExerciseArguments, HeapArguments};
use crate::organisation::OrganisationArguments;
use crate::run::{CheckArguments, RunArguments};
use crate::tam::StoreArguments;
use crate::view::ViewArguments;
use crate::{Error, help};

/// Runs Triangle, Tiger, Pascal and C programs under a storage organisation that you choose, see and measure.
#[derive(Parser)]
#[command(args_override_self = true, name = "uplevel", version, max_term_width = 110, after_help = help::OVERVIEW)]
pub(crate) struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Compile a program and run it
    #[command(after_help = help::RUN)]
    Run(RunArguments),
    /// Compile a program and report its errors, without running it
    #[command(after_help = help::CHECK)]
    Check(CheckArguments),
    /// Show every frame and every variable's home, without running the program
    #[command(after_help = help::LAYOUT)]
    Layout(LayoutArguments),
    /// Run a program once for each choice on an axis, and show the outputs and costs side by side
    #[command(after_help = help::COMPARE)]
    Compare {
        #[command(flatten)]
        program: ProgramArguments,
        /// The axis
        #[arg(long, value_name = "AXIS", value_parser = one_of(names::AXES))]
        vary: Axis,
        /// Also list each binding of a parameter, evaluation of a thunk and copy-back
        #[arg(long)]
        trace: bool,
        /// Print JSON instead of a table
        #[arg(long)]
        json: bool,
        /// Give up a run after this many instructions
        #[arg(long, value_name = "N", value_parser = steps, default_value_t = 200_000_000)]
        max_steps: u64,
    },
    /// List the preset organisations, or print one as a file to start your own from
    #[command(after_help = help::ORGS)]
    Orgs {
        /// A preset
        name: Option<String>,
    },
    /// Draw memory at some moment of a run, or the run's activation tree or lifetimes
    #[command(after_help = help::DRAW)]
    Draw(DrawArguments),
    /// Step through a run in a browser, forwards and backwards
    #[command(after_help = help::VIEW)]
    View(ViewArguments),
    /// Work through a list of holes and requests under each heap policy, with no program
    #[command(after_help = help::HEAP)]
    Heap(ExerciseArguments),
    /// Make a standalone executable, or print the program as one of the compiler's stages has it
    #[command(after_help = help::BUILD)]
    Build {
        #[command(flatten)]
        program: ProgramArguments,
        /// The typed tree, the low-level IR, that IR after each pass of the optimiser, native code, the model machine's code, or a TAM object file
        #[arg(long, value_parser = one_of(&[("hir", Emit::Text(Form::Hir)), ("lir", Emit::Text(Form::Lir)), ("passes", Emit::Text(Form::Passes)), ("asm", Emit::Text(Form::Assembly)), ("machine", Emit::Text(Form::Machine)), ("tam", Emit::Tam)]))]
        emit: Option<Emit>,
        /// Write to this file [default for an executable: the source's name without its extension; for TAM: with .tam]
        #[arg(short, long, value_name = "PATH")]
        output: Option<PathBuf>,
    },
    /// List the TAM code of an object file or of a Triangle program
    #[command(after_help = help::DISASSEMBLE, mut_args = for_tam_only)]
    Disassemble {
        #[command(flatten)]
        program: ProgramArguments,
        /// Add the routines, the source lines and the names, as comments
        #[arg(long)]
        annotate: bool,
        /// Write to this file
        #[arg(short, long, value_name = "PATH")]
        output: Option<PathBuf>,
    },
    /// Make a TAM object file from a listing
    #[command(after_help = help::ASSEMBLE, mut_args = for_tam_only)]
    Assemble {
        #[command(flatten)]
        program: ProgramArguments,
        /// Write to this file [default: the listing's name, ending in .tam]
        #[arg(short, long, value_name = "PATH")]
        output: Option<PathBuf>,
    },
    /// List the example programs, print one, or write them into a folder
    #[command(after_help = help::EXAMPLES)]
    Examples {
        /// An example
        name: Option<String>,
        /// Write into this folder, leaving any file that is already there
        #[arg(short, long, value_name = "FOLDER")]
        output: Option<PathBuf>,
    },
    /// Print the script that completes uplevel's commands and flags in a shell
    #[command(after_help = help::COMPLETIONS)]
    Completions {
        /// The shell
        shell: Shell,
    },
    /// Print the man page, or write those of all the commands
    #[command(after_help = help::MAN)]
    Man {
        /// Write every page into this folder
        #[arg(short, long, value_name = "FOLDER")]
        output: Option<PathBuf>,
    },
}

/// The other flags of a program have no bearing on TAM code.
fn for_tam_only(argument: Arg) -> Arg {
    let applies = ["files", "lang", "dialect", "annotate", "output", "code_store"]
        .contains(&argument.get_id().as_str());
    argument.hide(!applies)
}

pub(crate) const ENGINES: &[(&str, Engine)] =
    &[("native", Engine::Native), ("machine", Engine::Machine), ("tam", Engine::Tam)];

#[derive(Clone, Copy)]
pub(crate) enum Emit {
    Text(Form),
    Tam,
}

#[derive(Args)]
pub(crate) struct ProgramArguments {
    /// The source file; for C, all the files of the program
    #[arg(required = true, value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Its language, if the extension does not tell
    #[arg(long, value_parser = one_of(&Language::ALL.map(|language| (language.name(), language))))]
    pub lang: Option<Language>,
    /// For Pascal: fpc (the default) or iso. For Triangle and TAM: java (the default) or look-ahead
    #[arg(long)]
    pub dialect: Option<String>,
    /// For C: a folder in which to look for headers
    #[arg(short = 'I', value_name = "FOLDER")]
    pub include_folders: Vec<String>,
    /// For C: a macro to define
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,
    /// The program's own arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
    /// Leave out the checks of indexes, nil and divisors
    #[arg(long)]
    unchecked: bool,
    /// Check every access, lifetime and use of a value, and list leaks
    #[arg(long, conflicts_with = "unchecked")]
    pub memcheck: bool,
    /// Compile native code without inlining or work on loops
    #[arg(long)]
    unoptimised: bool,
    /// Let the program open no file, and include only the .h and .c files beside its sources or under -I
    #[arg(long, help_heading = "Grading")]
    pub no_files: bool,

    #[command(flatten)]
    pub organisation: OrganisationArguments,
    #[command(flatten)]
    heap: HeapArguments,
    #[command(flatten)]
    stores: StoreArguments,
}

impl ProgramArguments {
    /// The program's name, then its arguments.
    pub(crate) fn command_line(&self) -> Vec<Vec<u8>> {
        let words =
            [self.files[0].as_os_str()].into_iter().chain(self.arguments.iter().map(OsString::as_os_str));
        words.map(OsStr::as_encoded_bytes).map(Vec::from).collect()
    }

    pub(crate) fn choices(&self) -> Result<Choices, Error> {
        Ok(Choices {
            checks: match (self.unchecked, self.memcheck) {
                (true, _) => Checks::Off,
                (_, true) => Checks::Memory,
                _ => Checks::On,
            },
            effort: if self.unoptimised { Effort::Least } else { Effort::Full },
            heap: self.heap.choices(),
            tam: self.stores.choices(),
            ..self.organisation.choices()?
        })
    }
}

pub(crate) fn bytes(text: &str) -> Result<u64, String> {
    text.parse::<Amount>().map(|amount| amount.value)
}

pub(crate) fn steps(text: &str) -> Result<u64, String> {
    text.replace('_', "").parse().map_err(|_| "give a whole number in digits, such as 10_000_000".to_owned())
}

pub(crate) fn one_of<T: Copy + Send + Sync + 'static>(
    named: &[(&'static str, T)],
) -> impl TypedValueParser<Value = T> + use<T> {
    let named = named.to_vec();
    PossibleValuesParser::new(named.iter().map(|&(name, _)| name))
        .map(move |given| named.iter().find(|&&(name, _)| name == given).expect("it is one of them").1)
}
