//! What a newcomer meets first: the examples, the help, the completions and the man pages.

use std::fs;
use std::path::Path;

use crate::support::{Outcome, assert_has, finish, project, uplevel};

fn attempt(folder: &Path, words: &str) -> Outcome {
    finish(uplevel(folder).args(words.split_whitespace()), b"")
}

fn output(folder: &Path, words: &str) -> String {
    let outcome = attempt(folder, words);
    assert_eq!(outcome.status, 0, "{words}: {}", outcome.errors);
    outcome.output
}

fn commands(folder: &Path) -> Vec<String> {
    let help = output(folder, "--help");
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names =
        listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    names.filter(|&name| name != "help").map(str::to_owned).collect()
}

#[test]
fn every_example_is_bundled_and_its_command_works() {
    let folder = tempfile::tempdir().unwrap();
    output(folder.path(), "examples -o .");
    for path in fs::read_dir(project().join("examples")).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        if ![".out", ".flags", ".rs", "Cargo.toml"].iter().any(|end| name.ends_with(end)) {
            assert_eq!(fs::read(folder.path().join(name)).ok(), fs::read(&path).ok(), "{name}");
        }
    }
    let list = output(folder.path(), "examples");
    let commands: Vec<&str> =
        list.lines().filter_map(|line| Some(line.split_once("  uplevel ")?.1)).collect();
    assert_eq!(commands.len(), fs::read_dir(folder.path()).unwrap().count());
    for command in commands {
        let outcome = attempt(folder.path(), command);
        let is_mistake =
            ["run copy.c", "run fill.tri", "run meet.pas"].iter().any(|run| command.starts_with(run));
        assert_eq!(outcome.status, if is_mistake { 70 } else { 0 }, "{command}: {}", outcome.errors);
    }
}

#[test]
fn writing_the_examples_again_keeps_an_edit() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("tree.c"), "mine").unwrap();
    assert_has(&attempt(folder.path(), "examples -o .").errors, &["tree.c", "left as it is"]);
    assert_eq!(fs::read_to_string(folder.path().join("tree.c")).unwrap(), "mine");
    assert_eq!(
        output(folder.path(), "examples nesting"),
        fs::read_to_string(folder.path().join("nesting.tri")).unwrap()
    );
    assert_has(&attempt(folder.path(), "examples nestin.tri").errors, &["did you mean `nesting.tri`"]);
}

#[test]
fn each_command_has_examples_that_work() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    output(folder, "examples -o examples");
    for command in commands(folder).iter().map(String::as_str).chain([""]) {
        let help = output(folder, &format!("{command} --help"));
        let examples =
            help.split_once("Examples:\n").unwrap_or_else(|| panic!("{command} has no examples")).1;
        for line in examples.lines().filter_map(|line| line.strip_prefix("  uplevel ")) {
            let words = line.split(['>', '|']).next().unwrap().replace('~', "home");
            // Without a file to write, `view` serves until it is stopped.
            if !words.starts_with("view") || words.contains("-o") {
                output(folder, &words);
            }
        }
    }
}

#[test]
fn each_command_has_completions_and_a_man_page() {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    output(folder, "man -o man");
    let scripts =
        ["bash", "zsh", "fish", "powershell"].map(|shell| output(folder, &format!("completions {shell}")));
    for command in commands(folder) {
        scripts.iter().for_each(|script| assert_has(script, &[&command, "memcheck"]));
        let page = fs::read_to_string(folder.join(format!("man/uplevel-{command}.1"))).unwrap();
        assert_has(&page, &[".TH", &format!("uplevel {command}")]);
    }
}
