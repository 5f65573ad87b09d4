//! Arguments, files and streams.

use std::fs;
use std::io::{Read, Write};

use crate::support::{ENGINES, example, finish, program, uplevel};

#[test]
fn the_language_comes_from_the_extension_in_any_case_or_from_the_flag() {
    assert_eq!(program("P.TRI", "putint(1)").output("run"), "1");
    assert_eq!(program("p.txt", "printi(2)").output("run --lang tiger"), "2");
    assert!(program("p.txt", "printi(2)").errors("run", 2).contains("cannot tell the language of p.txt"));
}

#[test]
fn wrong_usage_has_status_2() {
    let frames = example("frames.tri");
    assert!(frames.errors("run --org tam --engine native", 2).contains("need the model machine"));
    assert!(frames.errors("layout --org apel", 2).contains("appel"));
    assert!(frames.errors("run --dialect iso", 2).contains("has no dialect `iso`"));
    assert!(frames.errors("run other.tri", 2).contains("one program at a time"));
    let missing = finish(uplevel(frames.folder.path()).args(["run", "missing.tri"]), b"");
    assert!(missing.status == 2 && missing.errors.starts_with("error: cannot read missing.tri"));
}

#[test]
fn check_prints_nothing_for_a_right_program_and_every_error_of_a_wrong_one() {
    assert_eq!(example("frames.tri").errors("check", 0), "");
    let errors = program("p.tri", "putint(x);\nput(1)").errors("check", 1);
    assert!(errors.contains("p.tri:1:") && errors.contains("p.tri:2:"), "{errors}");
}

#[test]
fn a_prompt_is_seen_before_the_program_waits() {
    for engine in ENGINES {
        let asking = program("p.tig", "(print(\"name? \"); print(getline()))");
        let mut child = asking.command(&format!("run {engine}")).spawn().unwrap();
        let mut prompt = [0; 6];
        child.stdout.as_mut().unwrap().read_exact(&mut prompt).unwrap();
        child.stdin.take().unwrap().write_all(b"Ada\n").unwrap();
        assert_eq!((&prompt, &child.wait_with_output().unwrap().stdout[..]), (b"name? ", &b"Ada"[..]));
    }
}

#[test]
fn a_result_goes_to_a_file_but_never_over_a_source() {
    let frames = example("frames.tri");
    frames.output("draw --at 13 -o picture.txt");
    assert_eq!(
        fs::read_to_string(frames.folder.path().join("picture.txt")).unwrap(),
        frames.output("draw --at 13")
    );
    assert!(frames.errors("build --emit lir -o ./frames.tri", 2).contains("will not be overwritten"));
    assert_eq!(frames.output("run"), "42\n");
}

#[test]
fn the_deepest_nesting_allowed_runs() {
    let sum = format!("putint({}0{})", "1 + (".repeat(4900), ")".repeat(4900));
    let blocks = format!("printi({}a{})", "let var a := 7 in ".repeat(9900), " end".repeat(9900));
    for engine in ENGINES {
        assert_eq!(program("p.tri", &sum).output(&format!("run {engine}")), "4900");
        assert_eq!(program("p.tig", &blocks).output(&format!("run {engine}")), "7");
    }
}
