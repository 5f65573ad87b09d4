//! The `uplevel` command: arguments, files and the terminal.

mod arguments;
mod commands;
mod error;
mod examples;
mod figure_arguments;
mod figures;
mod heap_arguments;
mod help;
mod host;
#[cfg_attr(unix, expect(unsafe_code))]
mod interrupt;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
mod memory;
mod organisation;
mod output;
mod run;
mod sources;
mod standalone;
mod tam;
mod terminal;
mod verdict;
mod view;

use std::process::ExitCode;

use clap::Parser;

use error::Error;

fn main() -> ExitCode {
    let outcome = match standalone::own_program() {
        Some(program) => program.map_err(Error::from).and_then(|program| run::executable(&program)),
        None => commands::execute(arguments::CommandLine::parse().command),
    };
    let status = outcome.unwrap_or_else(Error::tell);
    interrupt::obey();
    ExitCode::from(status as u8)
}
