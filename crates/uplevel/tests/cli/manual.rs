//! Each `console` block of the README and the manual shows what its command prints today, and no link is dead.

use std::fs;
use std::path::PathBuf;

use crate::support::{finish, project, uplevel};

fn pages() -> Vec<PathBuf> {
    let manual = fs::read_dir(project().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others = ["README.md", "ARCHITECTURE.md"].map(|name| project().join(name));
    manual.filter(|path| path.is_file()).chain(others).collect()
}

#[test]
fn the_commands_print_what_is_shown() {
    let mut commands = 0;
    for page in pages() {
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

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| -> String {
        let kept = heading.trim().chars().filter(|&c| c.is_alphanumeric() || c == ' ' || c == '-');
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        for link in prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = |text: String| {
                text.lines()
                    .any(|line| line.starts_with('#') && anchor(line.trim_start_matches('#')) == heading)
            };
            let is_sound =
                target.exists() && (heading.is_empty() || has_heading(fs::read_to_string(&target).unwrap()));
            assert!(is_sound || link.starts_with("https://"), "{}: {link}", page.display());
        }
    }
}
