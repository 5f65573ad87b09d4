//! Tests from source text to the messages that a user sees. Programs that run are tested with the command.

mod files;
mod leniency;
mod lexical;
mod library;
mod limits;
mod names;
mod preprocessing;
mod syntax;
mod types;

use uplevel_c::Options;
use uplevel_hir::Program;
use uplevel_source::{Severity, Sources};

/// The program if it is accepted, and the rendered messages. Files whose names end in `.c` are the
/// translation units; headers are also looked for in the folder `include`.
fn compile(files: &[(&str, &str)], defines: &[String]) -> (Option<Program>, String) {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    for (name, text) in files.iter().filter(|(name, _)| name.ends_with(".c")) {
        sources.add(name, text.as_bytes());
    }
    let read_file = |path: &str| {
        Ok(files
            .iter()
            .find(|(name, _)| *name == path)
            .ok_or(std::io::ErrorKind::NotFound)?
            .1
            .as_bytes()
            .to_vec())
    };
    let options = Options {
        include_folders: &["include".to_owned()],
        defines,
        read_file: &read_file,
        leeway: Default::default(),
    };
    let program = uplevel_c::compile(&mut sources, &options, &mut diagnostics);
    assert_eq!(program.is_none(), diagnostics.iter().any(|found| found.severity == Severity::Error));
    assert!(diagnostics.iter().all(|found| found.primary.is_some()));
    (program, diagnostics.iter().map(|found| found.render(&sources, false) + "\n").collect())
}

fn messages(source: &str) -> String {
    compile(&[("t.c", source)], &[]).1
}
