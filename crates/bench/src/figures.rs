//! Times figures in each format, and the way to a late moment beside a plain run.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::measure;
use crate::table::Table;
use crate::tools::Tools;

pub(crate) const NAME: &str = "figures";

const DEEP: &str =
    "int down(int n) { return n ? 1 + down(n - 1) : 0; }\nint main(void) { return down(10000) != 10000; }\n";
const LATE: &str = "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\nint main(void) {\nint n = fib(32);\nreturn n == 0; }\n";

pub(crate) fn time(tools: &Tools, project: &Path, scratch: &Path, rounds: u32) -> Result<()> {
    let [deep, late] = ["deep.c", "late.c"].map(|name| scratch.join(name));
    fs::write(&deep, DEEP)?;
    fs::write(&late, LATE)?;

    let mut table = Table::titled("Figures, from source to file");
    for (name, source, moment) in [
        ("lecture", project.join("examples/nesting.tri"), "19"),
        ("series of 7", project.join("examples/frames.tri"), "calls"),
        ("tree of 30", project.join("examples/tree.c"), "20"),
        ("10,000 deep", deep, "deepest"),
    ] {
        let formats = ["svg", "text", "tikz", "pdf", "png"];
        let contestants = formats.map(|format| {
            tools.command(format, &format!("draw {{}} --at {moment} --format {format}"), &source)
        });
        table.add(name, measure::commands_in_turns(&contestants, rounds)?);
    }
    table.finish();

    let mut table = Table::titled("Figures, after 7 million calls");
    let contestants = [
        ("plain run", "run {} --engine machine"),
        ("checked run", "run {} --engine machine --memcheck"),
        ("at a line", "draw {} --at 4 --format svg"),
        ("at deepest", "draw {} --at deepest --format svg"),
        ("tree", "draw {} --figure tree --format svg"),
    ];
    table.add(
        "fib(32)",
        measure::commands_in_turns(
            &contestants.map(|(name, words)| tools.command(name, words, &late)),
            rounds,
        )?,
    );
    Ok(())
}
