//! A closed pipe, an interrupt and a full disk.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::Read;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;

use crate::support::{ENGINES, assert_has, example, finish, program};

const TALKATIVE: [(&str, &str); 5] = [
    ("p.tri", "while true do putint(1)"),
    ("p.tig", "while 1 do (print(\"x\"); flush())"),
    (
        "p.pas",
        "{$mode objfpc} uses sysutils; {$I-} begin while true do try write(1); flush(output) except end end.",
    ),
    ("p.c", "#include <stdio.h>\nint main(void) { for (;;) putchar('x'), fclose(stdout); }"),
    ("p.c", "#include <stdio.h>\nint main(void) { for (;;) putchar('x'), fputs(\"\", stderr); }"),
];
const PRINTING: [&str; 7] = [
    "run",
    "layout",
    "draw --at 19",
    "draw --at 19 --format png",
    "compare --vary links",
    "disassemble",
    "check --json",
];

#[test]
fn a_closed_pipe_ends_any_command_quietly() {
    let runs = TALKATIVE
        .iter()
        .flat_map(|&(name, source)| ENGINES.map(|engine| (program(name, source), format!("run {engine}"))));
    for (program, words) in runs.chain(PRINTING.map(|words| (example("nesting.tri"), words.to_owned()))) {
        let (_, writer) = std::io::pipe().unwrap();
        let outcome = finish(program.command(&words).stdout(writer), b"");
        assert_eq!((outcome.status, outcome.errors.as_str()), (141, ""), "{} {words}", program.name);
    }
}

#[test]
fn a_full_disk_is_reported() {
    let runs = TALKATIVE.map(|(name, source)| (program(name, source), "run"));
    for (program, words) in runs.into_iter().chain(PRINTING.map(|words| (example("nesting.tri"), words))) {
        let outcome = finish(program.command(words).stdout(File::create("/dev/full").unwrap()), b"");
        assert_eq!(outcome.status, 74, "{} {words}", program.name);
        assert_has(&outcome.errors, &["cannot write the output: No space left"]);
    }
}

#[test]
fn a_result_that_cannot_be_written_whole_leaves_the_old_file() {
    let nesting = example("nesting.tri");
    let folder = nesting.folder.path();
    for words in ["draw --at 19 --format svg", "build", "view", "build --emit machine"] {
        fs::write(folder.join("result"), "earlier").unwrap();
        let script = format!("trap '' XFSZ; ulimit -f 1; exec \"$0\" {words} nesting.tri -o result");
        let mut command = Command::new("sh");
        let finished = command
            .current_dir(folder)
            .args(["-c", &script, env!("CARGO_BIN_EXE_uplevel")])
            .output()
            .unwrap();
        assert_eq!(finished.status.code(), Some(74), "{words}");
        assert_has(&String::from_utf8_lossy(&finished.stderr), &["cannot write result"]);
        assert_eq!(fs::read_to_string(folder.join("result")).unwrap(), "earlier");
        assert_eq!(fs::read_dir(folder).unwrap().count(), 2);
    }
}

/// Tests that run as a shell's background job would hand down that interrupts are ignored.
#[expect(unsafe_code)]
fn heeding_interrupts(mut command: Command) -> Command {
    let heed = || {
        // SAFETY: the default action runs no code of ours.
        unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
        Ok(())
    };
    // SAFETY: `signal` may be called between a fork and its exec.
    unsafe { command.pre_exec(heed) };
    command
}

#[test]
fn an_interrupt_keeps_the_output_and_says_where_the_program_was() {
    // Each says that it has started, and then loops, waits for input or sleeps on line 2.
    let c = |body: &str| {
        format!(
            "#include <stdio.h>\nint main(void) {{ puts(\"\"); fflush(stdout); printf(\"kept\"); {body} }}"
        )
    };
    let waiting = [
        ("p.c", c("for (;;);"), &ENGINES[..]),
        ("p.c", c("for (;;) getchar();"), &ENGINES),
        ("p.pas", "{$mode objfpc} uses sysutils; begin writeln; flush(output);\nwrite('kept'); while true do try sleep(100000) except end end.".into(), &ENGINES),
        ("p.tri", "let var c: Char in begin puteol();\nget(var c); put('k'); put('e'); put('p'); put('t'); while true do ; end".into(), &["--engine tam"]),
    ];
    for (name, source, engines) in waiting {
        for engine in engines {
            let program = program(name, &source);
            let mut child = heeding_interrupts(program.command(&format!("run {engine}"))).spawn().unwrap();
            let _open_input = child.stdin.take().filter(|_| name != "p.tri");
            child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
            // It has then had the processor for long enough to be in its loop, or it waits.
            let state = || fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
            let ticks = || state().split(' ').nth(13).unwrap().parse::<u64>().unwrap();
            let start = ticks();
            while ticks() < start + 3 && !state().contains(") S ") {
                std::thread::yield_now();
            }
            assert!(
                Command::new("sh")
                    .args(["-c", &format!("kill -INT {}", child.id())])
                    .status()
                    .unwrap()
                    .success()
            );
            let finished = child.wait_with_output().unwrap();
            assert_eq!(
                (finished.status.signal(), &finished.stdout[..]),
                (Some(2), &b"kept"[..]),
                "{source} {engine}"
            );
            assert_has(
                &String::from_utf8_lossy(&finished.stderr),
                &["the run is interrupted", &format!("--> {name}:2:")],
            );
        }
    }
}
