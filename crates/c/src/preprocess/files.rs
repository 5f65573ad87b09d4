//! Finding and reading the files that `#include` names. Each is read once for the whole program.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use uplevel_source::{Diagnostic, MAX_SOURCE_BYTES, Sources, Span, near_miss, printable};

use super::{MAX_TOKENS, Preprocessor, Reading};
use crate::lex::lex;
use crate::library::{HEADERS, why_missing};
use crate::token::{Names, Token};
use crate::{Fatal, Options, error};

const MAX_INCLUDE_DEPTH: usize = 200;

pub(crate) struct Files<'a> {
    pub sources: &'a mut Sources,
    pub options: &'a Options<'a>,
    pub comments: Vec<Span>,
    included: FxHashMap<Rc<str>, Rc<Vec<Token>>>,
}

impl<'a> Files<'a> {
    pub(crate) fn new(sources: &'a mut Sources, options: &'a Options<'a>) -> Self {
        Files { sources, options, comments: Vec::new(), included: FxHashMap::default() }
    }

    pub(super) fn unit(&mut self, index: usize, names: &mut Names) -> Fatal<Reading> {
        let file = &self.sources.files()[index];
        let tokens = lex(file.text(), |range| file.span(range), names, &mut self.comments)?;
        Ok(Reading::new(Rc::new(tokens), file.name().into(), None))
    }

    fn open(&mut self, path: &str, span: Span, names: &mut Names) -> Fatal<Option<Reading>> {
        if let Some((path, tokens)) = self.included.get_key_value(path) {
            return Ok(Some(Reading::new(tokens.clone(), path.clone(), None)));
        }
        let earlier: usize = self.sources.files().iter().map(|file| file.text().len()).sum();
        let bytes = match (self.options.read_file)(path) {
            Ok(bytes) if earlier + bytes.len() <= MAX_SOURCE_BYTES => bytes,
            Err(error) if error.kind() != ErrorKind::FileTooLarge => return Ok(None),
            _ => {
                let most = MAX_SOURCE_BYTES >> 20;
                return Err(error(
                    span,
                    format!("with this file the program is larger than the limit of {most} MiB"),
                )
                .into());
            }
        };
        self.sources.add(path, &bytes);
        let reading = self.unit(self.sources.files().len() - 1, names)?;
        self.included.insert(reading.path.clone(), reading.tokens.clone());
        Ok(Some(reading))
    }
}

/// Text of our own. Messages about it point at `stand_in`.
pub(super) fn bundled(text: &str, stand_in: Span, names: &mut Names) -> Fatal<Reading> {
    let tokens = lex(text, |_| stand_in, names, &mut Vec::new())?;
    Ok(Reading::new(Rc::new(tokens), "".into(), Some(stand_in)))
}

/// One spelling for each file, as far as the text can tell.
fn joined(folder: &Path, name: &str) -> String {
    let mut path = PathBuf::new();
    for part in folder.join(name).components() {
        match (part, path.components().next_back()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => _ = path.pop(),
            _ => path.push(part),
        }
    }
    path.to_string_lossy().into_owned()
}

impl Preprocessor<'_, '_> {
    /// The program's own file of this name. The library never sees those.
    pub(super) fn find_file(&mut self, name: &str, is_quoted: bool, span: Span) -> Fatal<Option<Reading>> {
        if self.reading().stand_in.is_some() {
            return Ok(None);
        }
        let including = self.reading().path.clone();
        let beside = Path::new(&*including).parent().filter(|_| is_quoted);
        for folder in beside.into_iter().chain(self.files.options.include_folders.iter().map(Path::new)) {
            if let Some(reading) = self.files.open(&joined(folder, name), span, self.names)? {
                return Ok(Some(reading));
            }
        }
        Ok(None)
    }

    pub(super) fn include(&mut self, name: &str, is_quoted: bool, span: Span) -> Fatal<()> {
        if self.readings.len() > MAX_INCLUDE_DEPTH || self.tokens_included > MAX_TOKENS {
            let help = "if a header includes itself, guard it with `#ifndef` or `#pragma once`";
            let message = match self.readings.len() > MAX_INCLUDE_DEPTH {
                true => format!("files are included more than {MAX_INCLUDE_DEPTH} levels deep"),
                false => format!("the included files come to more than {MAX_TOKENS} tokens"),
            };
            return Err(error(span, message).help(help).into());
        }
        if let Some(reading) = self.find_file(name, is_quoted, span)? {
            if !self.read_once.contains(&reading.path) {
                self.enter(reading);
            }
            return Ok(());
        }
        // Programs written on Windows spell these names in any case.
        let header = HEADERS.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        let header = header.ok_or_else(|| missing(name, is_quoted, span))?;
        // Only assert.h means something new each time.
        if !self.unit.headers.contains(&header.name) || header.name == "assert.h" {
            self.unit.headers.push(header.name);
            let reading = bundled(header.text, span, self.names)?;
            self.enter(reading);
        }
        Ok(())
    }

    fn enter(&mut self, reading: Reading) {
        self.tokens_included += reading.tokens.len();
        self.readings.push(reading);
    }
}

fn missing(name: &str, is_quoted: bool, span: Span) -> Diagnostic {
    let shown = printable(name);
    if let Some(reason) = why_missing(name) {
        return error(span, format!("`{shown}` is not available: {reason}"));
    }
    let error = error(span, format!("the header `{shown}` cannot be found"));
    match near_miss(name, HEADERS.iter().map(|header| header.name)) {
        Some(meant) => error.suggest(Some(meant)),
        None if is_quoted => error.help("put it beside this file, or name its folder with `-I`"),
        None => error.help(format!("for a header of your own, write `#include \"{shown}\"`")),
    }
}
