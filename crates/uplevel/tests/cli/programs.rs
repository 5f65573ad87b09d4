//! Whole programs print what a real compiler makes them print, on every engine and under every preset.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{PRESETS, program, project};

pub(crate) fn sources(folder: &Path) -> Vec<PathBuf> {
    let mut sources: Vec<PathBuf> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    sources.retain(|path| {
        ["tri", "tig", "pas", "c"].iter().any(|extension| path.extension() == Some(extension.as_ref()))
    });
    sources.sort();
    sources
}

pub(crate) fn flags_of(source: &Path) -> String {
    let files = [source.with_file_name("flags"), source.with_extension("flags")];
    files.map(|file| fs::read_to_string(file).unwrap_or_default()).join(" ")
}

pub(crate) fn failure(source: &Path, flags: &str) -> Option<String> {
    let beside = |extension: &str| fs::read(source.with_extension(extension)).ok();
    let words = |extension: &str| String::from_utf8(beside(extension).unwrap_or_default()).unwrap();
    let (name, text) = (source.file_name().unwrap().to_str().unwrap(), fs::read(source).unwrap());
    let program = program(name, &text).with_input(beside("in").unwrap_or_default());
    let outcome = program.attempt(&format!("run {flags} {}", flags_of(source)));

    let ended_rightly = if beside("reject").is_some() {
        outcome.status == 1 && outcome.errors.contains(&format!("{name}:"))
    } else if beside("trap").is_some() {
        let line = String::from_utf8_lossy(&text).lines().position(|line| line.contains("/* FAULT */"));
        let place = line.map_or(format!("--> {name}:"), |line| format!("--> {name}:{}:", line + 1));
        outcome.status == 70
            && outcome.errors.split_once("runtime error").is_some_and(|(_, report)| report.contains(&place))
    } else {
        beside("out").is_some() && outcome.status == words("exit").trim().parse().unwrap_or(0)
    };
    let is_right = ended_rightly && beside("out").is_none_or(|expected| expected == outcome.bytes);
    (!is_right)
        .then(|| format!("{name} {flags}: status {}\n{}{}", outcome.status, outcome.output, outcome.errors))
}

fn all_pass(sources: &[PathBuf], flags: &[&str]) {
    assert!(!sources.is_empty());
    let failures: Vec<String> =
        sources.iter().flat_map(|source| flags.iter().filter_map(|flags| failure(source, flags))).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn pass_everywhere(language: &str) {
    all_pass(
        &sources(&project().join("crates/uplevel/tests/programs").join(language)),
        &[&["--engine native"], &PRESETS[..4]].concat(),
    );
}

#[test]
fn triangle() {
    pass_everywhere("triangle");
    all_pass(&sources(&project().join("crates/uplevel/tests/programs/triangle")), &["--engine tam"]);
}

#[test]
fn tiger() {
    pass_everywhere("tiger");
}

#[test]
fn pascal() {
    pass_everywhere("pascal");
}

#[test]
fn c() {
    pass_everywhere("c");
}

#[test]
fn examples() {
    let mut examples = sources(&project().join("examples"));
    examples.retain(|source| source.with_extension("out").exists());
    all_pass(&examples, &["--engine native", "--engine machine"]);
}

#[test]
fn benchmarks_on_small_inputs() {
    let folders = fs::read_dir(project().join("bench")).unwrap().map(|entry| entry.unwrap().path());
    let sources: Vec<PathBuf> =
        folders.filter(|folder| folder.is_dir()).flat_map(|folder| sources(&folder)).collect();
    assert!(!sources.is_empty());
    for source in sources {
        let beside = |name: &str| fs::read(source.with_file_name(name)).unwrap();
        let program = program(source.file_name().unwrap().to_str().unwrap(), fs::read(&source).unwrap());
        let outcome = program.with_input(beside("small.in")).attempt("run");
        assert!(outcome.bytes == beside("small.out"), "{}: {}", source.display(), outcome.errors);
    }
}
