//! Times whole processes of uplevel and of its peers, in turns, and checks every output.

mod checker;
mod collectors;
mod figures;
mod generate;
mod measure;
mod options;
mod page;
mod scaling;
mod table;
mod tools;
mod workload;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

use table::Table;
use tools::Tools;
use workload::{Size, Workload};

const CHECKED_NAME: &str = "checked.pas";
const CHECKED_LINES: usize = 10_000;

/// Times uplevel beside the other tools that are installed, and checks every output.
#[derive(Parser)]
struct Arguments {
    /// Only the programs whose file names hold one of these, such as `fib` or `.tri`; or the tables `memcheck`,
    /// `options` or `figures`; or first `scaling`, which is run only so, and then any commands or dimensions to list
    filters: Vec<String>,
    /// Only this size of input
    #[arg(long, value_enum)]
    size: Option<Size>,
    /// How often each tool runs each large input; small ones run five times as often. The best time counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Time this executable, in place of a fresh release build
    #[arg(long, value_name = "PATH")]
    bin: Option<PathBuf>,
    /// The Java class path of Watt and Brown's Triangle tools, version 2.1
    #[arg(long, value_name = "CLASSPATH")]
    triangle_tools: Option<PathBuf>,
    /// Only write the sources of the `generated` benchmark into this folder
    #[arg(long, value_name = "FOLDER", exclusive = true)]
    generate: Option<PathBuf>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(folder) = &arguments.generate {
        return workload::write_generated(folder).map(drop);
    }
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    let uplevel = arguments.bin.map_or_else(|| build_release(&project), |bin| Ok(bin.canonicalize()?))?;
    let scratch = tempfile::tempdir()?;
    if let Some((_, filters)) = arguments.filters.split_first().filter(|(first, _)| *first == scaling::NAME) {
        return scaling::measure(&uplevel, filters, scratch.path());
    }
    let tools = Tools::find(uplevel, arguments.triangle_tools.map(std::path::absolute).transpose()?);

    let is_wanted = |name: &str, size: Size| {
        let is_named = arguments.filters.iter().any(|filter| name.contains(filter));
        (is_named || arguments.filters.is_empty()) && arguments.size.is_none_or(|wanted| wanted == size)
    };
    let of_size = || -> Result<Vec<Workload>> {
        let mut all = Workload::all(&project.join("bench"), scratch.path())?;
        all.retain(|workload| arguments.size.is_none_or(|wanted| wanted == workload.size));
        Ok(all)
    };
    let mut workloads = of_size()?;
    workloads.retain(|workload| is_wanted(&workload.name(), workload.size));
    let wants_checker = is_wanted(checker::NAME, Size::Small) || is_wanted(checker::NAME, Size::Large);
    let wants_options = is_wanted(options::NAME, Size::Large);
    let wants_check = is_wanted(CHECKED_NAME, Size::Small);
    let wants_figures = is_wanted(figures::NAME, Size::Small);
    let wants_page = is_wanted(page::NAME, Size::Large);
    ensure!(
        wants_checker || wants_options || wants_check || wants_figures || wants_page || !workloads.is_empty(),
        "no benchmark matches"
    );
    for group in workloads.chunk_by(|a, b| (a.language, a.size) == (b.language, b.size)) {
        let mut table = Table::new(group[0].language, group[0].size);
        for workload in group {
            let rounds = workload.size.rounds(arguments.rounds);
            let results = measure::in_turns(workload, &tools.contestants(workload), rounds);
            table.add(&workload.name(), results.with_context(|| workload.name())?);
        }
        table.finish();
    }
    collectors::compare(&workloads, &tools, arguments.rounds)?;
    if wants_checker {
        checker::compare(&of_size()?, &tools, arguments.rounds)?;
    }
    if wants_options {
        options::compare(&of_size()?, &tools, arguments.rounds)?;
    }
    if wants_check {
        time_checking(&tools, scratch.path(), Size::Small.rounds(arguments.rounds))?;
    }
    if wants_page {
        page::time(&tools.uplevel, scratch.path())?;
    }
    if wants_figures {
        figures::time(&tools, &project, scratch.path(), Size::Small.rounds(arguments.rounds))?;
    }
    Ok(())
}

fn time_checking(tools: &Tools, scratch: &Path, rounds: u32) -> Result<()> {
    let source = scratch.join(CHECKED_NAME);
    std::fs::write(&source, generate::program(CHECKED_LINES).pascal)?;
    let mut table = Table::titled(&format!("Pascal, finding the errors in {CHECKED_LINES} lines"));
    table.add(CHECKED_NAME, measure::commands_in_turns(&tools.pascal_checkers(&source), rounds)?);
    Ok(())
}

fn build_release(project: &Path) -> Result<PathBuf> {
    let built = Command::new(env!("CARGO"))
        .args(["build", "--release", "-p", "uplevel"])
        .current_dir(project)
        .status()?;
    ensure!(built.success(), "the release build failed");
    // This program lies in a profile's folder of the same build folder.
    Ok(std::env::current_exe()?.with_file_name("../release/uplevel").canonicalize()?)
}
