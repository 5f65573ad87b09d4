//! Reading the source file, and writing a result.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

use uplevel_driver::{Language, MAX_SOURCE_BYTES, Program, prose_list};

use crate::arguments::ProgramArguments;
use crate::{Error, terminal};

pub(crate) fn compile(arguments: &ProgramArguments) -> Result<Program, Error> {
    let name = arguments.file.to_string_lossy();
    let mut bytes = Vec::new();
    File::open(&arguments.file)
        .and_then(|file| file.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::Usage(format!("cannot read {name}: {error}")))?;
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(Error::Usage(format!(
            "{name} is larger than the limit of {} MiB",
            MAX_SOURCE_BYTES >> 20
        )));
    }
    let language = arguments.lang.or_else(|| language_of(&arguments.file)).ok_or_else(|| {
        let extensions =
            prose_list(&Language::ALL.map(|language| format!(".{}", language.extension())), "or");
        Error::Usage(format!(
            "cannot tell the language of {name}: end its name with {extensions}, or give --lang"
        ))
    })?;
    Ok(Program::compile(&name, &bytes, language)?)
}

fn language_of(file: &Path) -> Option<Language> {
    let extension = file.extension()?;
    Language::ALL.into_iter().find(|language| extension.eq_ignore_ascii_case(language.extension()))
}

/// Writes what `render` gives to the file, or else to standard output.
pub(crate) fn deliver(output: Option<&Path>, render: impl FnOnce(bool) -> String) -> Result<(), Error> {
    let Some(path) = output else { return Ok(terminal::print(render)?) };
    fs::write(path, render(false)).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display())).into()
    })
}

/// A result must never replace a program, be it this one or one that a slip of the shell has named.
pub(crate) fn refuse_to_overwrite(source: &Path, output: Option<&Path>) -> Result<(), Error> {
    let Some((output, existing)) = output.and_then(|path| Some((path, path.canonicalize().ok()?))) else {
        return Ok(());
    };
    if language_of(&existing).is_some() || source.canonicalize().is_ok_and(|source| source == existing) {
        return Err(Error::Usage(format!(
            "{} is a source file, and will not be overwritten",
            output.display()
        )));
    }
    Ok(())
}
