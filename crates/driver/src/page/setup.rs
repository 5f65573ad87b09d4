//! From what the command line and the page have chosen to what the compiler is given.

use std::io;

use uplevel_binding::Meaning;
use uplevel_machine::Keeping;
use uplevel_runtime::CapturingHost;
use uplevel_source::{Sources, prose_list};

use super::menus;
use super::protocol::{Flags, Project};
use crate::{Checks, Choices, Input, Language};

type ReadFile = fn(&[u8]) -> io::Result<Vec<u8>>;

/// What a page starts from. The default is the playground's: no program, and no files.
#[derive(Clone, Default)]
pub struct Setup {
    /// The first is the one in the editor.
    pub files: Vec<(String, Vec<u8>)>,
    pub language: Option<Language>,
    pub dialect: Option<String>,
    pub meaning: Meaning,
    pub choices: Choices,
    pub include_folders: Vec<String>,
    pub defines: Vec<String>,
    pub arguments: Vec<Vec<u8>>,
    /// All of the standard input, if it is not to be typed.
    pub input: Option<Vec<u8>>,
    pub read_file: Option<ReadFile>,
    pub keeping: Keeping,
}

impl Setup {
    pub(super) fn given(&self) -> Option<Project> {
        let (name, bytes) = self.files.first()?;
        let mut sources = Sources::default();
        let file = sources.add(name, bytes);
        Some(Project {
            name: name.clone(),
            source: file.text().replace("\r\n", "\n"),
            input: file.text_of(self.input.as_deref().unwrap_or_default()).into_owned(),
            has_all_input: self.input.is_some(),
            panes: vec![Flags::new()],
        })
    }

    /// The command line's choices hold for its own program, and not for an example.
    fn for_project(&self, project: &Project) -> Setup {
        match self.files.first() {
            Some((name, _)) if *name == project.name => self.clone(),
            _ => Setup { keeping: self.keeping, ..Setup::default() },
        }
    }

    pub(super) fn host(&self, project: &Project, input: Vec<u8>) -> CapturingHost<'static> {
        let (setup, mut host) = (self.for_project(project), CapturingHost::new(std::io::Cursor::new(input)));
        host.read_file = setup.read_file.unwrap_or(host.read_file);
        if !setup.arguments.is_empty() {
            host.arguments = setup.arguments;
        }
        host
    }

    /// The bytes that were given, while the page has not changed their text.
    pub(super) fn unchanged_input(&self, project: &Project) -> Option<Vec<u8>> {
        let is_unchanged = |given: Project| given.name == project.name && given.input == project.input;
        self.input.clone().filter(|_| self.given().is_some_and(is_unchanged))
    }

    pub(super) fn with_input<T>(
        &self,
        project: &Project,
        flags: &Flags,
        work: impl FnOnce(&Input, Choices) -> T,
    ) -> Result<T, String> {
        let setup = self.for_project(project);
        let language = setup.language.map_or_else(|| language_of(&project.name), Ok)?;
        // The program keeps the encoding of its file, since that decides the bytes of its strings.
        let mut sources = Sources::default();
        let bytes = match setup.files.first() {
            Some((name, bytes)) => sources.add(name, bytes).bytes_of(&project.source).into_owned(),
            None => project.source.clone().into_bytes(),
        };
        let others = setup.files.iter().skip(1).cloned();
        let mut input = Input {
            language,
            files: std::iter::once((project.name.clone(), bytes)).chain(others).collect(),
            dialect: setup.dialect.as_deref(),
            meaning: setup.meaning.clone(),
            memory_is_checked: setup.choices.checks == Checks::Memory,
            include_folders: &setup.include_folders,
            defines: &setup.defines,
            read_file: &|path| setup.read_file.ok_or(io::ErrorKind::NotFound)?(path.as_bytes()),
        };
        let mut choices = setup.choices.clone();
        menus::apply(flags, &mut input, &mut choices)?;
        Ok(work(&input, choices))
    }
}

fn language_of(name: &str) -> Result<Language, String> {
    let sources = || Language::ALL.into_iter().filter(|language| !language.is_tam_code());
    Language::of_file(name.as_ref()).filter(|language| !language.is_tam_code()).ok_or_else(|| {
        let known: Vec<String> = sources().map(|language| format!(".{}", language.extension())).collect();
        format!("cannot tell the language of {name}: end its name with {}", prose_list(&known, "or"))
    })
}
