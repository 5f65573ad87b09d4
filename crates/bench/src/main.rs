//! Times whole processes of uplevel and of its peers, in turns, and checks every output.

mod measure;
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

/// Times uplevel beside the other tools that are installed, and checks every output.
#[derive(Parser)]
struct Arguments {
    /// Only the programs whose file names hold one of these, such as `fib` or `.tri`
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
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let project = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    let uplevel = arguments.bin.map_or_else(|| build_release(&project), |bin| Ok(bin.canonicalize()?))?;
    let tools = Tools::find(uplevel, arguments.triangle_tools.map(std::path::absolute).transpose()?);

    let mut workloads = Workload::all(&project.join("bench"))?;
    workloads.retain(|workload| {
        let is_named = arguments.filters.iter().any(|filter| workload.name().contains(filter));
        (is_named || arguments.filters.is_empty()) && arguments.size.is_none_or(|size| size == workload.size)
    });
    ensure!(!workloads.is_empty(), "no benchmark matches");
    for group in workloads.chunk_by(|a, b| (a.language, a.size) == (b.language, b.size)) {
        let mut table = Table::new(group[0].language, group[0].size);
        for workload in group {
            let rounds = arguments.rounds * if workload.size == Size::Small { 5 } else { 1 };
            let results = measure::in_turns(workload, &tools.contestants(workload), rounds);
            table.add(&workload.name(), results.with_context(|| workload.name())?);
        }
        table.finish();
    }
    Ok(())
}

fn build_release(project: &Path) -> Result<PathBuf> {
    let built = Command::new(env!("CARGO")).args(["build", "--release", "-p", "uplevel"]).current_dir(project).status()?;
    ensure!(built.success(), "the release build failed");
    // This program lies in a profile's folder of the same build folder.
    Ok(std::env::current_exe()?.with_file_name("../release/uplevel").canonicalize()?)
}
