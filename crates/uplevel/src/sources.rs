//! Reading a program's files.

use std::fs::File;
use std::io::{self, Read};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use uplevel_driver::{Input, Language, MAX_SOURCE_BYTES, Meaning, Program, prose_list};

use crate::Error;
use crate::arguments::ProgramArguments;
use crate::verdict::Verdict;

/// Prints the warnings too.
pub(crate) fn compile(arguments: &ProgramArguments) -> Result<ManuallyDrop<Program>, Error> {
    compile_for(&mut Verdict::default(), arguments, false)
}

/// The program is never freed, since the process ends with it and that would only take time.
pub(crate) fn compile_for(
    verdict: &mut Verdict,
    arguments: &ProgramArguments,
    trace: bool,
) -> Result<ManuallyDrop<Program>, Error> {
    let program = Program::compile(&input(arguments, trace)?)?;
    verdict.warn(program.warnings());
    Ok(ManuallyDrop::new(program))
}

pub(crate) fn input(arguments: &ProgramArguments, trace: bool) -> Result<Input<'_>, Error> {
    let read = |path: &PathBuf| {
        let name = path.to_string_lossy().into_owned();
        let bytes =
            read_bounded(path).map_err(|error| Error::Usage(format!("cannot read {name}: {error}")))?;
        Ok((name, bytes))
    };
    // A file that is missing is the first thing to say, and then a wrong language.
    let (first, language) = (read(&arguments.files[0])?, language(arguments)?);
    let files = [Ok(first)]
        .into_iter()
        .chain(arguments.files[1..].iter().map(read))
        .collect::<Result<Vec<_>, Error>>()?;
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    crate::memory::prepare_for(files.iter().map(|(_, bytes)| bytes.len()).sum());
    if arguments.no_files {
        confine(arguments, None);
    }
    Ok(Input {
        language,
        files,
        dialect: arguments.dialect.as_deref(),
        meaning: Meaning { trace, ..arguments.organisation.meaning() },
        memory_is_checked: arguments.memcheck,
        include_folders: &arguments.include_folders,
        defines: &arguments.defines,
        read_file: match arguments.no_files {
            true => &|path| read_header(Path::new(path)),
            false => &|path| read_bounded(Path::new(path)),
        },
    })
}

pub(crate) fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_SOURCE_BYTES {
        let message = format!("it is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    Ok(bytes)
}

/// The folders below which [`read_confined`] reads.
static READABLE: OnceLock<Vec<PathBuf>> = OnceLock::new();

/// To the folders of the sources, those of `-I`, and one more. Only the first call counts.
pub(crate) fn confine(arguments: &ProgramArguments, also: Option<&Path>) {
    READABLE.get_or_init(|| {
        let beside_sources =
            arguments.files.iter().filter_map(|file| Some(Path::new(".").join(file.parent()?)));
        let named = arguments.include_folders.iter().map(PathBuf::from).chain(also.map(PathBuf::from));
        beside_sources.chain(named).filter_map(|folder| folder.canonicalize().ok()).collect()
    });
}

pub(crate) fn read_confined(path: &Path) -> io::Result<Vec<u8>> {
    let path = path.canonicalize()?;
    match READABLE.get().into_iter().flatten().any(|folder| path.starts_with(folder)) && path.is_file() {
        true => read_bounded(&path),
        false => Err(io::ErrorKind::PermissionDenied.into()),
    }
}

/// What is read under `--no-files`, where `#include` must not show a program the answers that lie beside it.
pub(crate) fn read_header(path: &Path) -> io::Result<Vec<u8>> {
    match is_c(&path.canonicalize()?) {
        true => read_confined(path),
        false => Err(io::ErrorKind::PermissionDenied.into()),
    }
}

pub(crate) fn is_c(path: &Path) -> bool {
    has_extension(path, "h") || Language::of_file(path) == Some(Language::C)
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

pub(crate) fn language(arguments: &ProgramArguments) -> Result<Language, Error> {
    let first = &arguments.files[0];
    let Some(language) = arguments.lang.or_else(|| Language::of_file(first)) else {
        let extensions =
            prose_list(&Language::ALL.map(|language| format!(".{}", language.extension())), "or");
        let name = first.display();
        return Err(Error::Usage(format!(
            "cannot tell the language of {name}: end its name with {extensions}, or give --lang"
        )));
    };
    let (name, dialects) = (language.title(), language.dialects());
    let is_source = |file: &&PathBuf| language.links_files() && (arguments.lang.is_some() || is_c(file));
    if let Some(other) = arguments.files[1..].iter().find(|file| !is_source(file)) {
        let advice = match Language::of_file(other) {
            Some(_) => "give one program at a time",
            None => "put the program's own arguments after `--`, and its input after `<`",
        };
        let what = if language.links_files() {
            format!("{} is no C file", other.display())
        } else {
            format!("a {name} program is one file")
        };
        return Err(Error::Usage(format!("{what}; {advice}")));
    }
    match &arguments.dialect {
        Some(_) if dialects.is_empty() => Err(Error::Usage(format!("{name} has no dialects to choose from"))),
        Some(dialect) if !dialects.contains(&dialect.as_str()) => Err(Error::Usage(format!(
            "{name} has no dialect `{dialect}`; choose {}",
            prose_list(dialects, "or")
        ))),
        _ => Ok(language),
    }
}
