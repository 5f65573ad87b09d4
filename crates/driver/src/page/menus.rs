//! The page's menus: what each offers, what choosing does, and what is in force.

use uplevel_source::prose_list;
use uplevel_storage::{Collector, Organisation, PRESETS, Policy};

use super::protocol::{Flags, Menu};
use crate::names::{self, Named};
use crate::{Checks, Choices, Engine, Input, Language, Program};

const HEAP_SIZES: Named<u64> =
    &[("256", 256), ("512", 512), ("1K", 1 << 10), ("4K", 4 << 10), ("64K", 64 << 10), ("1M", 1 << 20)];
const CHECKS: Named<bool> = &[("on", true), ("off", false)];

fn names_of<T>(named: &[(&'static str, T)]) -> Vec<&'static str> {
    named.iter().map(|&(name, _)| name).collect()
}

fn name_of<T: PartialEq>(named: Named<T>, value: T) -> &'static str {
    named.iter().find(|(_, known)| *known == value).map_or("", |&(name, _)| name)
}

pub(super) fn chosen<T: Copy>(named: &[(&'static str, T)], flag: &str, choice: &str) -> Result<T, String> {
    let found = named.iter().find(|&&(name, _)| name == choice).map(|&(_, value)| value);
    found.ok_or_else(|| {
        format!("`{flag}` cannot be `{choice}`; choose {}", prose_list(&names_of(named), "or"))
    })
}

pub(super) fn all() -> Vec<Menu> {
    let menus = [
        ("org", names_of(PRESETS)),
        ("links", names_of(names::LINKS)),
        ("frames", names_of(names::FRAMES)),
        ("pass", names_of(names::PASS)),
        ("scope", names_of(names::SCOPE)),
        ("arg-regs", names_of(names::ARGUMENT_REGISTERS)),
        ("saves", names_of(names::SAVES)),
        ("heap", names_of(Policy::NAMED)),
        ("gc", names_of(Collector::NAMED)),
        ("heap-size", names_of(HEAP_SIZES)),
        ("checks", names_of(CHECKS)),
        ("dialect", Language::Pascal.dialects().to_vec()),
    ];
    let can_vary = |flag: &str| names::AXES.iter().any(|&(axis, _)| axis == flag);
    menus.map(|(flag, choices)| Menu { flag, choices, can_vary: can_vary(flag) }).into()
}

/// A flag that does not apply to the language is passed over, so a choice outlasts a change of language.
pub(super) fn apply(flags: &Flags, input: &mut Input, choices: &mut Choices) -> Result<(), String> {
    for (flag, choice) in flags.iter().filter(|(flag, _)| applies(flag, input.language)) {
        match flag.as_str() {
            "org" => {
                chosen(PRESETS, flag, choice)?;
                choices.organisation = Organisation::preset(choice);
            }
            "links" => choices.links = Some(chosen(names::LINKS, flag, choice)?),
            "frames" => choices.frames = Some(chosen(names::FRAMES, flag, choice)?),
            "pass" => input.meaning.pass = Some(chosen(names::PASS, flag, choice)?),
            "scope" => input.meaning.scope = chosen(names::SCOPE, flag, choice)?,
            "arg-regs" => choices.argument_registers = Some(chosen(names::ARGUMENT_REGISTERS, flag, choice)?),
            "saves" => choices.saves = Some(chosen(names::SAVES, flag, choice)?),
            "heap" => choices.heap.policy = Some(chosen(Policy::NAMED, flag, choice)?),
            "gc" => choices.heap.collector = Some(chosen(Collector::NAMED, flag, choice)?),
            "heap-size" => choices.heap.bytes = Some(chosen(HEAP_SIZES, flag, choice)?),
            "checks" => choices.checks = if chosen(CHECKS, flag, choice)? { Checks::On } else { Checks::Off },
            "dialect" => {
                let dialects: Vec<_> = input.language.dialects().iter().map(|&name| (name, name)).collect();
                input.dialect = Some(chosen(&dialects, flag, choice)?);
            }
            _ => return Err(format!("there is no choice `{flag}`")),
        }
    }
    Ok(())
}

fn applies(flag: &str, language: Language) -> bool {
    match flag {
        "gc" => language.is_collected(),
        "heap" | "heap-size" => language.is_collected() || language.has_pointers(),
        "dialect" => language == Language::Pascal,
        _ => true,
    }
}

/// Empty where no one word says it.
pub(super) fn in_force(input: &Input, choices: &Choices, program: Option<&Program>) -> Flags {
    let organisation = choices.organisation(input.language, Engine::Machine);
    let settings = program.map(|program| program.settings(Engine::Machine, choices));
    let number = |number: Option<u64>| number.map(|number| number.to_string()).unwrap_or_default();
    let all = [
        ("org", organisation.name.as_str()),
        ("links", name_of(names::LINKS, organisation.strategy.links)),
        ("frames", name_of(names::FRAMES, organisation.strategy.frames)),
        ("pass", input.meaning.pass.map_or("", |pass| name_of(names::PASS, pass))),
        ("scope", name_of(names::SCOPE, input.meaning.scope)),
        ("arg-regs", &number(choices.argument_registers.map(u64::from))),
        ("saves", choices.saves.map_or("", |saves| name_of(names::SAVES, saves))),
        ("heap", settings.map_or("", |settings| settings.policy.name())),
        ("gc", settings.map_or("", |settings| settings.collector.name())),
        ("heap-size", &number(choices.heap.bytes)),
        ("checks", name_of(CHECKS, choices.checks != Checks::Off)),
        ("dialect", input.dialect.or(input.language.dialects().first().copied()).unwrap_or_default()),
    ];
    let applying = all.into_iter().filter(|(flag, _)| applies(flag, input.language));
    applying.map(|(flag, choice)| (flag.to_owned(), choice.to_owned())).collect()
}
