use std::collections::BTreeSet;

use uplevel_machine::{Beyond, Goal, Outcome, Search};

use super::protocol::{Motion, Place, State, View};
use super::*;

/// So that a short run has many checkpoints, and has them thinned.
const DENSE: Keeping = Keeping { interval: 16, most_checkpoints: 24, most_bytes: 1 << 20 };

const FILES: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <time.h>
int main(void) {
  FILE *f = fopen("a", "w+");
  int n, sum = 0, *kept = 0;
  while (scanf("%d", &n) == 1) {
    free(kept);
    kept = calloc(n, 1000);
    kept[n] = rand() + clock();
    fprintf(f, "%d\n", n);
    fflush(f);
    printf("%d ", n);
  }
  rename("a", "b");
  rewind(f);
  while (fscanf(f, "%d", &n) == 1) sum += n;
  fclose(f);
  fclose(fopen("b", "w"));
  printf("%d %d", sum, remove("b"));
}"#;

const LISTS: &str = "let type list = {value: int, next: list}
  var kept: list := nil
in for i := 1 to 60 do (
  kept := list {value = ord(getchar()), next = if i / 4 * 4 = i then nil else kept};
  if kept.value > 0 then print(chr(kept.value)))
end";

fn project(name: &str, source: &str, input: &str, flags: &[(&str, &str)]) -> Project {
    let flags = flags.iter().map(|&(flag, choice)| (flag.into(), choice.into())).collect();
    Project {
        name: name.into(),
        source: source.into(),
        input: input.into(),
        has_all_input: true,
        panes: vec![flags],
    }
}

fn fresh_pane(project: &Project, keeping: Keeping) -> Pane {
    let setup = Setup::default();
    let pane = setup.with_input(project, &project.panes[0], |input, choices| {
        let tape = Tape::new(setup.host(project, Vec::new()));
        Pane::new(Program::compile(input).unwrap(), &choices.watched(), tape, keeping).unwrap()
    });
    pane.unwrap()
}

fn state_at(pane: &mut Pane, step: u64) -> (Vec<u8>, String) {
    pane.timeline(|run| (run.raw_state(step), format!("{:?}", run.sight(step))))
}

/// The one run only ever goes forwards, and has all its input from the start.
fn assert_back_is_as_forward(project: &Project, output: &str, random: &mut fastrand::Rng) {
    let mut wanderer = fresh_pane(project, DENSE);
    let mut lines = project.input.split_inclusive('\n');
    let end = wanderer.timeline(|run| {
        while !run.seek(u64::MAX).is_over {
            assert_eq!(run.frontier().1, Beyond::Input);
            run.seek(random.u64(..=run.frontier().0));
            let line = lines.next();
            run.add_input(line.unwrap_or_default().as_bytes(), line.is_none());
        }
        run.seek(u64::MAX)
    });
    assert!(end.collections > 0 || !project.name.ends_with(".tig"));

    let mut straight = fresh_pane(project, Keeping { interval: 1 << 40, ..DENSE });
    straight.add_text(&project.input, true);
    let steps: BTreeSet<u64> = (0..40).map(|_| random.u64(..end.step)).chain([0, end.step]).collect();
    let mut expected: Vec<_> = steps.into_iter().map(|step| (step, state_at(&mut straight, step))).collect();
    straight.cursor.step = end.step;
    let transcript = straight.view(Look::default()).transcript;
    let printed = transcript.iter().filter(|(kind, _)| *kind == "output").map(|(_, text)| text.as_str());
    assert_eq!(printed.collect::<String>(), output);

    random.shuffle(&mut expected);
    for (step, (bytes, sight)) in expected {
        let (found_bytes, found_sight) = state_at(&mut wanderer, step);
        assert_eq!(found_sight, sight, "{:?}", project.panes);
        assert!(found_bytes == bytes, "memory differs at step {step} under {:?}", project.panes);
        // Neither watching a collection nor seeking a write may leave a trace.
        wanderer.timeline(|run| {
            if let Outcome::Found(after) = run.search(&mut Search::new(Goal::Collection, step, false), SLICE)
            {
                assert!(!run.collection_before(after).is_empty());
            }
            run.search(&mut Search::new(Goal::Cells(0x3000..0x3100, 0), step, true), SLICE);
        });
    }
}

#[test]
fn going_back_gives_the_state_that_going_forward_gave() {
    let random = &mut fastrand::Rng::with_seed(11);
    for flags in [[("org", "x86-64"), ("heap", "best-fit")], [("org", "chen"), ("checks", "off")]] {
        let project = project("files.c", FILES, "3 1\n4\n1 5\n9", &flags);
        assert_back_is_as_forward(&project, "3 1 4 1 5 9 23 0", random);
    }
    for collector in ["refcount", "mark-sweep", "mark-compact", "copying", "generational"] {
        let project =
            project("lists.tig", LISTS, "one\ntwo\nthree", &[("gc", collector), ("heap-size", "1K")]);
        assert_back_is_as_forward(&project, "one\ntwo\nthree", random);
    }
}

struct Visitor(Session);

impl Visitor {
    fn of(project: Project) -> Visitor {
        let mut session = Session::new(Setup { keeping: DENSE, ..Setup::default() });
        session.answer(Request::Load { project, place: Place::default(), look: Look::default() });
        session.answer(Request::Resume);
        Visitor(session)
    }

    fn go(&mut self, motion: Motion) -> View {
        let mut reply = self.0.answer(Request::Go { motion });
        loop {
            match reply {
                Reply::Views { mut views, .. } => return views.remove(0).unwrap(),
                Reply::Busy { .. } => reply = self.0.answer(Request::Resume),
                other => panic!("{other:?}"),
            }
        }
    }

    fn run_to(&mut self, lines: &[u32]) -> View {
        self.go(Motion::Breakpoint { back: false, lines: lines.to_vec() })
    }
}

#[test]
fn steps_back_retrace_the_steps_on_at_every_grain() {
    for grain in [Grain::Statement, Grain::Sequence, Grain::Instruction] {
        let source = "let type box = {n: int} function f(n: int): box = box {n = n} in for i := 1 to 7 do (f(i); ()) end";
        let mut visitor =
            Visitor::of(project("boxes.tig", source, "", &[("heap-size", "256"), ("gc", "generational")]));
        visitor.0.look.grain = grain;
        let mut trail = vec![visitor.go(Motion::Near { step: 0 })];
        while trail[trail.len() - 1].state != State::Over {
            trail.push(visitor.go(Motion::In { back: false }));
        }
        assert_eq!(trail.iter().any(|view| view.state == State::Collecting), grain != Grain::Statement);
        for on in trail.iter().rev().skip(1) {
            let back = visitor.go(Motion::In { back: true });
            assert_eq!((back.step, &back.caption, &back.rows), (on.step, &on.caption, &on.rows));
        }
    }
}

const NESTED: &str = "program p;
procedure outer;
var x: integer;
  procedure middle;
    procedure inner;
    begin
      writeln(x)
    end;
  begin inner end;
var i: integer;
begin
  x := 41;
  for i := 1 to 3000 do;
  middle
end;
begin outer end.";

#[test]
fn a_name_lights_its_cell_whose_last_write_is_found_under_each_kind_of_link() {
    for (links, roles) in [
        ("static", &["static link", "static link"][..]),
        ("display", &["display"]),
        ("frame-display", &["display"]),
        ("lift", &["lifted"]),
    ] {
        let mut visitor = Visitor::of(project("p.pas", NESTED, "", &[("links", links)]));
        let view = visitor.run_to(&[7]);
        let used = NESTED.find("x)").unwrap() as u32;
        let names = visitor.0.leader().unwrap().names();
        let light = &view.lights[&names.iter().find(|name| name[0] == used).unwrap()[2]];
        let row = |key: &String| view.rows.iter().find(|row| row[0] == *key).unwrap();
        assert_eq!(
            light.cells.iter().map(|key| &row(key)[4..]).collect::<Vec<_>>(),
            [["x", "41"]],
            "{links}"
        );
        assert_eq!(light.links.iter().map(|key| &row(key)[3]).collect::<Vec<_>>(), roles);

        let written = visitor.go(Motion::LastWrite { pane: 0, key: light.cells[0].clone() });
        assert_eq!(written.line, Some(12));
        assert_eq!(visitor.go(Motion::In { back: false }).changed, light.cells);
    }
}

#[test]
fn the_last_write_of_a_register_is_not_that_of_a_callee() {
    let source = "let function f(n: int): int = if n = 0 then 0 else f(n - 1) + n\nvar a := 6\nin a := a * 7;\nf(3);\nprinti(a) end";
    let mut visitor = Visitor::of(project("r.tig", source, "", &[]));
    let [key, ..] = visitor.run_to(&[5]).rows.into_iter().find(|row| row[4] == "a").unwrap();
    assert!(key.starts_with("register:"));
    assert_eq!(visitor.go(Motion::LastWrite { pane: 0, key }).line, Some(3));
}

#[test]
fn a_memory_mistake_ends_the_run_and_can_be_stepped_back_from() {
    let source = "#include <stdlib.h>\nint main(void) {\nint *p = malloc(4);\nfree(p);\n*p = 1;\n}";
    let mut visitor = Visitor::of(project("freed.c", source, "", &[]));
    for _ in 0..2 {
        assert!(visitor.run_to(&[]).fault.unwrap().contains("freed.c:5"));
        let before = visitor.go(Motion::In { back: true });
        assert_eq!((&*before.caption, before.fault), ("line 5 is about to run", None));
    }
}

#[test]
fn checkpoints_stay_within_their_memory() {
    let source = "char a[40000]; int main(void) { for (;;) for (int i = 0; i < 40000; i += 500) a[i]++; }";
    let mut pane =
        fresh_pane(&project("endless.c", source, "", &[]), Keeping { most_checkpoints: 1000, ..DENSE });
    assert_eq!(pane.timeline(|run| run.seek(300_000).step), 300_000);
    assert!(pane.run().kept_bytes < DENSE.most_bytes + 200_000);
}

#[test]
fn a_bad_request_is_told_what_is_wrong() {
    let mut session = Session::new(Setup::default());
    let load = |project: &str| format!(r#"{{"ask":"load","project":{project},"place":{{}},"look":{{}}}}"#);
    for (request, complaint) in [
        ("{".to_owned(), "that is no request"),
        (r#"{"ask":"go","motion":{"to":"in","back":true}}"#.to_owned(), "no program is loaded"),
        (load(r#"{"name":"a.py","panes":[{}]}"#), "cannot tell the language of a.py"),
        (load(r#"{"name":"a.c","panes":[{"links":"far"}]}"#), "`links` cannot be `far`"),
    ] {
        assert!(session.answer_json(&request).contains(complaint), "{request}");
    }
}

#[test]
fn a_load_that_fails_ends_the_motion_of_the_program_before() {
    let mut session = Session::new(Setup::default());
    let load = |flags| Request::Load {
        project: project("p.tig", "print(\"a\")", "", flags),
        place: Place::default(),
        look: Look::default(),
    };
    assert!(matches!(session.answer(load(&[])), Reply::Loaded { .. }));
    assert!(matches!(session.answer(load(&[("links", "weak")])), Reply::Error { .. }));
    let reply = session.answer(Request::Resume);
    assert!(matches!(&reply, Reply::Error { message } if message == "no program is loaded"), "{reply:?}");
}
