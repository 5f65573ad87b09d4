//! The examples that end each command's help, the completions and the man pages.

use std::path::Path;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::arguments::CommandLine;
use crate::{Error, output, terminal};

pub(crate) const OVERVIEW: &str = "Examples:
  uplevel run examples/factorial.c
  uplevel draw examples/factorial.c --at deepest
  uplevel compare examples/nesting.tri --vary links

`uplevel examples -o examples` writes those programs, and `uplevel help COMMAND` tells more.";

pub(crate) const RUN: &str = "Examples:
  uplevel run examples/nesting.tri
  uplevel run examples/holes.c --memcheck
  uplevel run examples/persist.pas --frames static --stats
  uplevel run examples/zones.c --max-steps 1000000 --no-files --json";

pub(crate) const CHECK: &str = "Examples:
  uplevel check examples/dope.pas --dialect iso
  uplevel check examples/factorial.c --json";

pub(crate) const LAYOUT: &str = "Examples:
  uplevel layout examples/escapes.tig
  uplevel layout examples/nesting.tri --org dragon --sequence
  uplevel layout examples/nesting.tri --figure scopes -o scopes.svg";

pub(crate) const COMPARE: &str = "Examples:
  uplevel compare examples/nesting.tri --vary links
  uplevel compare examples/garbage.tig --vary gc --heap-size 4K";

pub(crate) const ORGS: &str = "Examples:
  uplevel orgs
  uplevel orgs dragon";

pub(crate) const DRAW: &str = "Examples:
  uplevel draw examples/nesting.tri --at 19
  uplevel draw examples/nesting.tri --at 19 --links display --blank links -o question.pdf
  uplevel draw examples/factorial.c --figure tree -o calls.svg";

pub(crate) const VIEW: &str = "Examples:
  uplevel view examples/factorial.c
  uplevel view examples/nesting.tri -o nesting.html";

pub(crate) const HEAP: &str = "Examples:
  uplevel heap --holes 100K,500K,200K,300K,600K 212K 417K 112K 426K
  uplevel heap --holes 1024 --heap buddy a=100 b=240 free:a c=64";

pub(crate) const BUILD: &str = "Examples:
  uplevel build examples/factorial.c -o factorial
  uplevel build examples/frames.tri --emit machine
  uplevel build examples/frames.tri --emit tam -o frames.tam";

pub(crate) const DISASSEMBLE: &str = "Examples:
  uplevel disassemble examples/frames.tri --annotate
  uplevel disassemble examples/frames.tri -o frames.dis";

pub(crate) const ASSEMBLE: &str = "Examples:
  uplevel assemble frames.dis -o frames.tam";

pub(crate) const EXAMPLES: &str = "Examples:
  uplevel examples
  uplevel examples nesting.tri
  uplevel examples -o examples";

pub(crate) const COMPLETIONS: &str = "Examples:
  uplevel completions bash > ~/.local/share/bash-completion/completions/uplevel
  uplevel completions fish > ~/.config/fish/completions/uplevel.fish";

pub(crate) const MAN: &str = "Examples:
  uplevel man | man -l -
  uplevel man -o ~/.local/share/man/man1";

pub(crate) fn completions(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "uplevel", &mut script);
    script
}

/// Without a folder, the first page goes to standard output.
pub(crate) fn man_pages(folder: Option<&Path>) -> Result<(), Error> {
    let mut whole = CommandLine::command().disable_help_subcommand(true);
    whole.build();
    for command in [&whole].into_iter().chain(whole.get_subcommands()) {
        let (page, mut text) = (Man::new(command.clone()), Vec::new());
        page.render(&mut text)?;
        let Some(folder) = folder else { return Ok(terminal::print_bytes(&text)?) };
        output::make_folder(folder)?;
        output::write(&folder.join(page.get_filename()), &text)?;
    }
    Ok(())
}
