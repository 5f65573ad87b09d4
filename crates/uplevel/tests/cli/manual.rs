//! Each `console` block of the README and the manual shows what its command prints today.

use std::fs;

use crate::support::{finish, project, uplevel};

#[test]
fn the_commands_print_what_is_shown() {
    let pages = fs::read_dir(project().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut commands = 0;
    let pages = pages.filter(|path| path.is_file());
    for page in pages.chain([project().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let blocks =
            text.split("```console\n$ uplevel ").skip(1).map(|rest| rest.split_once("```").unwrap().0);
        for (command, shown) in blocks.map(|block| block.split_once('\n').unwrap()) {
            let outcome = finish(uplevel(&project()).args(command.split_whitespace()), b"");
            let printed = outcome.output + &outcome.errors;
            assert!(
                printed.trim_end() == shown.trim_end(),
                "{}: `uplevel {command}` prints\n{printed}",
                page.display()
            );
            commands += 1;
        }
    }
    assert!(commands > 0);
}
