//! The files of this folder, for `uplevel examples` and the page.

pub struct Example {
    pub name: &'static str,
    pub text: &'static str,
    pub subject: &'static str,
    /// A command that shows the subject, when run in the examples' folder.
    pub command: &'static str,
    /// If the page offers it: the flags, and their choices, with which it opens there.
    pub on_page: Option<&'static [(&'static str, &'static str)]>,
}

macro_rules! examples {
    (@page) => { None };
    (@page [$($flag:literal $choice:literal)*]) => { Some(&[$(($flag, $choice)),*]) };
    ($($name:literal $subject:literal $command:literal $(page $flags:tt)?,)*) => {
        &[$(Example {
            name: $name,
            text: include_str!($name),
            subject: $subject,
            command: $command,
            on_page: examples!(@page $($flags)?),
        }),*]
    };
}

pub const EXAMPLES: &[Example] = examples![
    "factorial.c" "a frame for each activation" "draw factorial.c --at deepest" page [],
    "zones.c" "code, static data, stack, heap" "draw zones.c --at inner" page [],
    "holes.c" "first fit and best fit" "draw holes.c --at 12 --heap first-fit" page ["heap" "first-fit"],
    "tree.c" "a linked structure" "draw tree.c --at 20 -o tree.svg" page [],
    "churn.c" "fragmentation" "compare churn.c --vary heap",
    "copy.c" "a block one byte too short" "run copy.c --memcheck",
    "smash.c" "a smashed return address" "draw smash.c --at return:mark --unchecked",
    "globals.tri" "static allocation" "layout globals.tri" page [],
    "frames.tri" "stack allocation" "draw frames.tri --at Y:2" page [],
    "nesting.tri" "static and dynamic links" "draw nesting.tri --at 19" page [],
    "sum.tri" "TAM code" "disassemble sum.tri --annotate",
    "fill.tri" "a run-time error" "run fill.tri",
    "dope.pas" "a dope vector" "draw dope.pas --at sum --dialect iso" page ["dialect" "iso"],
    "persist.pas" "static frames" "compare persist.pas --vary frames" page ["frames" "static"],
    "swap.pas" "passing modes" "compare swap.pas --vary pass" page [],
    "binding.pas" "static and dynamic scope" "compare binding.pas --vary scope",
    "fib.pas" "an activation tree" "draw fib.pas --figure tree",
    "ring.pas" "lifetimes" "draw ring.pas --figure lifetimes",
    "meet.pas" "stack and heap meet" "run meet.pas --org small.toml",
    "escapes.tig" "variables that escape" "layout escapes.tig" page [],
    "arguments.tig" "arguments in registers" "compare arguments.tig --vary arg-regs" page [],
    "list.tig" "records on the heap" "draw list.tig --at 7" page [],
    "garbage.tig" "cycles of garbage" "compare garbage.tig --vary gc --heap-size 4K" page ["heap-size" "512"],
    "collect.tig" "one collection" "draw collect.tig --gc copying --heap-size 144 --at gc:1",
    "calls.tig" "saved registers" "compare calls.tig --vary saves",
    "far.tig" "links, displays, lifting" "compare far.tig --vary links",
    "countdown.dis" "TAM code written by hand" "run countdown.dis",
    "exam.toml" "a frame of your own" "layout calls.tig --org exam.toml",
    "small.toml" "a memory of forty cells" "draw meet.pas --org small.toml --at deeper:3",
];
