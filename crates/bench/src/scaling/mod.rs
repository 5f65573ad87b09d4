//! Grows programs along one dimension at a time, and finds where each command's time and memory grow fastest.

use std::fmt;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, ensure};
use wait4::Wait4;

use crate::table::megabytes;

pub(crate) const NAME: &str = "scaling";

const SOURCES: &[&str] = &["c", "pas", "tig", "tri"];
/// Each command with the extensions that it takes. The file goes after its first word.
const COMMANDS: [(&str, &[&str]); 22] = [
    ("check", SOURCES),
    ("run", &["c", "pas", "tig", "tri", "dis"]),
    ("run --engine machine", SOURCES),
    ("run --memcheck", SOURCES),
    ("run --engine tam", &["tri"]),
    ("build -o out", SOURCES),
    ("layout", SOURCES),
    ("layout --json", SOURCES),
    ("layout -o out.svg", SOURCES),
    ("draw --at end", &["c", "pas", "tig", "tri", "dis"]),
    ("draw --at deepest --format json", SOURCES),
    ("draw --at deepest -o out.svg", SOURCES),
    ("draw --at end -o out.png", SOURCES),
    ("draw --at calls", SOURCES),
    ("draw --figure tree -o out.svg", SOURCES),
    ("draw --figure lifetimes -o out.svg", SOURCES),
    ("compare --vary links", SOURCES),
    ("compare --vary pass", SOURCES),
    ("view -o out.html", SOURCES),
    ("disassemble", &["tri", "dis"]),
    ("assemble -o out.tam", &["dis"]),
    (HEAP, &[HEAP]),
];
/// Its file holds its arguments.
const HEAP: &str = "heap";
/// A dimension with this prefix is a program with errors, which only `check` is given.
const WRONG: &str = "wrong-";

const MOST_SECONDS: u32 = 10;
const MOST_KIBIBYTES: u32 = 4 << 20;
/// Growth is counted from here at least: a shorter time is mostly noise.
const SHORTEST: Duration = Duration::from_millis(10);

struct Dimension {
    name: &'static str,
    usual: usize,
    pattern: &'static str,
}

impl Dimension {
    fn all() -> impl Iterator<Item = Dimension> {
        include_str!("dimensions.txt").split("\n== ").skip(1).map(|entry| {
            let (head, pattern) = entry.split_once('\n').expect("an entry has a text");
            let (name, usual) = head.split_once(' ').expect("an entry has a size");
            Dimension { name, usual: usual.parse().expect("a size is a number"), pattern }
        })
    }

    fn text(&self, size: usize) -> String {
        let mut text = String::new();
        for (at, part) in self.pattern.replace("$n", &size.to_string()).split(['«', '»']).enumerate() {
            let steps = if at % 2 == 0 { 1 } else { size };
            text.extend(
                (0..steps).map(|h| part.replace("$h", &h.to_string()).replace("$i", &(h + 1).to_string())),
            );
        }
        text
    }

    fn suits(&self, command: &str, extensions: &[&str]) -> bool {
        extensions.iter().any(|extension| self.name.ends_with(&format!(".{extension}")))
            && (command == "check" || !self.name.starts_with(WRONG))
    }
}

struct Cost {
    /// Of the processor, so that the machine's load counts for little.
    time: Duration,
    peak_bytes: u64,
    /// None if a cap or a crash ended it.
    status: Option<i32>,
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ms, {}", self.time.as_millis(), megabytes(self.peak_bytes))?;
        match self.status {
            Some(0) => Ok(()),
            Some(status) => write!(f, " (status {status})"),
            None => write!(f, " (stopped)"),
        }
    }
}

/// The costs of one command at the usual size, at ten times that, and at a hundred times.
struct Growth {
    dimension: Dimension,
    costs: [Cost; 3],
}

impl Growth {
    /// Over the last tenfold step, where 10 is linear.
    fn of_time(&self) -> f64 {
        let [_, before, after] = &self.costs;
        after.status.map_or(f64::INFINITY, |_| after.time.div_duration_f64(before.time.max(SHORTEST)))
    }

    fn of_memory(&self) -> f64 {
        self.costs[2].peak_bytes as f64 / self.costs[1].peak_bytes as f64
    }

    fn print(&self, command: &str) {
        let (Dimension { name, usual, .. }, [one, ten, hundred]) = (&self.dimension, &self.costs);
        let (time, memory) = (self.of_time(), self.of_memory());
        println!(
            "| `{command}` | {name} | {usual} | {one} | {ten} | {hundred} | {time:.0}x | {memory:.0}x |"
        );
    }
}

/// Prints each command's worst dimension, or every one whose `command: dimension` holds one of the filters.
pub(crate) fn measure(uplevel: &Path, filters: &[String], scratch: &Path) -> Result<()> {
    println!("\nGrowth of processor time and memory; in the last two columns, 10x is linear\n");
    println!("| command | dimension | usual size | at that | at 10 times | at 100 times | time | memory |");
    println!("| --- | --- |{}", " ---: |".repeat(6));
    let mut any = false;
    for (command, extensions) in COMMANDS {
        let mut growths = Vec::new();
        for dimension in Dimension::all().filter(|dimension| dimension.suits(command, extensions)) {
            let label = format!("{command}: {}", dimension.name);
            if !filters.is_empty() && !filters.iter().any(|filter| label.contains(filter)) {
                continue;
            }
            let [one, ten, hundred] =
                [1, 10, 100].map(|times| run(uplevel, command, &dimension, times, scratch));
            let growth = Growth { dimension, costs: [one?, ten?, hundred?] };
            if filters.is_empty() {
                growths.push(growth)
            } else {
                growth.print(command)
            }
            any = true;
        }
        let worse = |growth: &Growth| growth.of_time().max(growth.of_memory());
        if let Some(worst) = growths.iter().max_by(|a, b| worse(a).total_cmp(&worse(b))) {
            worst.print(command);
        }
    }
    ensure!(any, "no command or dimension matches");
    Ok(())
}

fn run(uplevel: &Path, words: &str, dimension: &Dimension, times: usize, scratch: &Path) -> Result<Cost> {
    let text = dimension.text(dimension.usual * times);
    fs::write(scratch.join(dimension.name), &text)?;
    let operands = if words == HEAP { &text } else { dimension.name };
    // The memory checker reserves far more addresses than it uses.
    let memory =
        if words.contains("--memcheck") { "unlimited".to_owned() } else { MOST_KIBIBYTES.to_string() };
    let mut words = words.split(' ');
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!("ulimit -t {MOST_SECONDS}; ulimit -v {memory}; exec \"$0\" \"$@\""));
    command.arg(uplevel).args(words.next()).args(operands.split_whitespace()).args(words);
    command.current_dir(scratch).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let finished = command.spawn()?.wait4()?;
    let usage = finished.rusage;
    Ok(Cost { time: usage.utime + usage.stime, peak_bytes: usage.maxrss, status: finished.status.code() })
}

#[cfg(test)]
mod tests {
    use super::Dimension;

    #[test]
    fn a_marked_part_is_written_once_for_each_step() {
        let dimension = Dimension { name: "t.c", usual: 1, pattern: "v0«, v$i = v$h»; v$n" };
        assert_eq!(dimension.text(2), "v0, v1 = v0, v2 = v1; v2");
    }
}
