//! The programs that the page offers.

use uplevel_examples::{EXAMPLES, Example};

use super::protocol::{Flags, Project};

pub(super) fn all() -> Vec<Project> {
    let project = |&Example { name, text, on_page, .. }: &Example| {
        let flags: Flags = on_page?.iter().map(|&(flag, choice)| (flag.into(), choice.into())).collect();
        Some(Project { name: name.into(), source: text.into(), panes: vec![flags], ..Project::default() })
    };
    EXAMPLES.iter().filter_map(project).collect()
}
