//! Writing a result to a file.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use uplevel_driver::Language;

use crate::sources::{has_extension, is_c};
use crate::{Error, interrupt, terminal};

/// Writes what `render` gives to the file, or else to standard output.
pub(crate) fn deliver(output: Option<&Path>, render: impl FnOnce(bool) -> String) -> Result<(), Error> {
    let Some(path) = output else { return Ok(terminal::print(render)?) };
    write(path, render(false).as_bytes())
}

/// `-` is standard output.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    if path == "-" {
        return Ok(terminal::print_bytes(bytes)?);
    }
    let permissions = fs::metadata(path).map(|existing| existing.permissions()).ok();
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(cannot_write(path, &io::ErrorKind::PermissionDenied.into()));
    }
    write_whole(path, bytes, permissions).map_err(|error| cannot_write(path, &error))
}

/// It may take the place of an executable that is running.
pub(crate) fn write_executable(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let write = || write_whole(path, bytes, Some(fs::metadata(std::env::current_exe()?)?.permissions()));
    write().map_err(|error| cannot_write(path, &error))
}

/// The file appears whole or not at all. A device or a pipe is written as it is, and a link is followed.
fn write_whole(path: &Path, bytes: &[u8], permissions: Option<fs::Permissions>) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    let written = interrupt::put_off(|| {
        let mut file = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        file.as_file_mut().write_all(bytes)?;
        permissions.map_or(Ok(()), |permissions| file.as_file().set_permissions(permissions))?;
        file.persist(&path).map(drop).map_err(io::Error::from)
    });
    interrupt::obey();
    written
}

pub(crate) fn make_folder(path: &Path) -> Result<(), Error> {
    fs::create_dir_all(path).map_err(|error| cannot_write(path, &error))
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    io::Error::new(error.kind(), format!("cannot write {}: {error}", path.display())).into()
}

/// A result must never replace a program or an organisation, be it this one or one that a slip of the shell has named.
pub(crate) fn refuse_to_overwrite(sources: &[PathBuf], output: Option<&Path>) -> Result<(), Error> {
    let Some((output, existing)) = output.and_then(|path| Some((path, path.canonicalize().ok()?))) else {
        return Ok(());
    };
    let reason = if sources.iter().any(|source| source.canonicalize().is_ok_and(|source| source == existing))
    {
        "is a source file, and will not be overwritten"
    } else if Language::of_file(&existing).is_some_and(|language| language != Language::Tam)
        || is_c(&existing)
        || has_extension(&existing, "toml")
    {
        "is named like a source file, and will not be overwritten; if it is none, remove it first"
    } else {
        return Ok(());
    };
    Err(Error::Usage(format!("{} {reason}", output.display())))
}
