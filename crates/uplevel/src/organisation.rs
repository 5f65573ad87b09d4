//! The flags that choose an organisation, and the command that lists the presets.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use clap::Args;
use uplevel_driver::{
    Choices, CopyBackAddress, CopyBackOrder, Frames, Links, Meaning, Organisation, PRESETS, ParameterChoice,
    Pass, Saves, Scope, names, near_miss, prose_list, read_organisation,
};

use crate::arguments::one_of;
use crate::{Error, sources};

const HEADING: &str = "Organisation";

#[derive(Args)]
pub(crate) struct OrganisationArguments {
    /// A preset (see `uplevel orgs`) or a TOML file [default: that of the language's book]
    #[arg(long, help_heading = HEADING, value_name = "PRESET|FILE")]
    org: Option<PathBuf>,
    /// A pipe can be read only once.
    #[arg(skip)]
    read: OnceCell<Organisation>,
    /// Whether a routine has one frame at a fixed address, or one on the stack for each call
    #[arg(long, help_heading = HEADING, value_parser = one_of(names::FRAMES))]
    frames: Option<Frames>,
    /// How a routine reaches the variables of the routines around it
    #[arg(long, help_heading = HEADING, value_parser = one_of(names::LINKS))]
    links: Option<Links>,
    /// How parameters are passed: value, reference, result, value-result, name or need; for all of them, or as
    /// ROUTINE.PARAMETER=MODE for one
    #[arg(long, help_heading = HEADING, value_name = "MODE", value_delimiter = ',', value_parser = passing)]
    pass: Vec<Passing>,
    /// When a copy-back finds its variable
    #[arg(long, help_heading = HEADING, value_name = "WHEN", value_parser = one_of(names::COPY_BACK_ADDRESS), default_value = "call")]
    copy_back_address: CopyBackAddress,
    /// The order in which parameters are copied back
    #[arg(long, help_heading = HEADING, value_name = "ORDER", value_parser = one_of(names::COPY_BACK_ORDER), default_value = "left-to-right")]
    copy_back_order: CopyBackOrder,
    /// Which declaration a non-local name means; under `dynamic` a routine parameter has shallow binding
    #[arg(long, help_heading = HEADING, value_parser = one_of(names::SCOPE), default_value = "static")]
    scope: Scope,
    /// How many arguments travel in registers
    #[arg(long, help_heading = HEADING, value_name = "K")]
    arg_regs: Option<u8>,
    /// Who saves the registers that hold values across a call
    #[arg(long, help_heading = HEADING, value_parser = one_of(names::SAVES))]
    saves: Option<Saves>,
}

#[derive(Clone)]
enum Passing {
    All(Pass),
    One(ParameterChoice),
}

impl OrganisationArguments {
    pub(crate) fn choices(&self) -> Result<Choices, Error> {
        if let Some(given) = self.org.as_ref().filter(|_| self.read.get().is_none()) {
            let _ = self.read.set(preset_or_file(given)?);
        }
        let OrganisationArguments { frames, links, saves, arg_regs: argument_registers, .. } = *self;
        let organisation = self.read.get().cloned();
        Ok(Choices { organisation, frames, links, saves, argument_registers, ..Choices::default() })
    }

    pub(crate) fn meaning(&self) -> Meaning {
        let OrganisationArguments { copy_back_address, copy_back_order, scope, .. } = *self;
        let mut meaning = Meaning { copy_back_address, copy_back_order, scope, ..Meaning::default() };
        for passing in &self.pass {
            match passing {
                Passing::All(pass) => meaning.pass = Some(*pass),
                Passing::One(choice) => meaning.parameters.push(choice.clone()),
            }
        }
        meaning
    }
}

fn passing(text: &str) -> Result<Passing, String> {
    let (subject, mode) = text.split_once('=').map_or((None, text), |(subject, mode)| (Some(subject), mode));
    let Some(&(_, pass)) = names::PASS.iter().find(|&&(name, _)| name == mode) else {
        let modes: Vec<&str> = names::PASS.iter().map(|&(name, _)| name).collect();
        return Err(format!("the modes are {}", prose_list(&modes, "and")));
    };
    let Some(subject) = subject else { return Ok(Passing::All(pass)) };
    let (routine, parameter) = subject.split_once('.').ok_or("name a parameter as ROUTINE.PARAMETER=MODE")?;
    Ok(Passing::One(ParameterChoice { routine: routine.to_owned(), parameter: parameter.to_owned(), pass }))
}

fn preset_or_file(given: &Path) -> Result<Organisation, Error> {
    let name = given.to_string_lossy();
    if let Some(preset) = Organisation::preset(&name) {
        return Ok(preset);
    }
    let bytes = sources::read_bounded(given).map_err(|error| {
        Error::Usage(match name.contains(['.', '/', '\\']) {
            true => format!("cannot read {name}: {error}"),
            false if given.with_extension("toml").exists() => {
                format!("there is no preset `{name}`; did you mean `{name}.toml`?")
            }
            false => no_such_preset(&name),
        })
    })?;
    read_organisation(&name, &bytes).map_err(Error::Organisation)
}

fn no_such_preset(name: &str) -> String {
    let all: Vec<&str> = PRESETS.iter().map(|&(name, _)| name).collect();
    let advice = match near_miss(name, all.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the presets are {}", prose_list(&all, "and")),
    };
    format!("there is no preset `{name}`; {advice}")
}

/// The list of presets, or the file of one.
pub(crate) fn presets_text(name: Option<&str>) -> Result<String, Error> {
    let Some(name) = name else {
        let line =
            |&(name, _): &(&str, _)| Some(format!("{name:<13} {}\n", Organisation::preset(name)?.title));
        return Ok(PRESETS.iter().filter_map(line).collect());
    };
    let preset = PRESETS.iter().find(|&&(known, _)| known == name);
    preset.map(|&(_, text)| text.to_owned()).ok_or_else(|| Error::Usage(no_such_preset(name)))
}
