//! The files that mutants descend from.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use uplevel_driver::{Language, PRESETS};

const FOLDERS: [&str; 4] =
    ["examples", "bench", "crates/uplevel/tests/programs", "crates/uplevel/tests/objects"];

pub(crate) struct Parent {
    pub name: String,
    pub bytes: Vec<u8>,
    pub input: Vec<u8>,
    pub dialect: Option<&'static str>,
}

pub(crate) struct Corpus(Vec<Parent>);

impl Corpus {
    pub(crate) fn read() -> Corpus {
        let (project, mut corpus) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."), Corpus(Vec::new()));
        let more = std::env::var_os("UPLEVEL_FUZZ_PROGRAMS").map(PathBuf::from);
        for folder in FOLDERS.map(PathBuf::from).into_iter().chain(more) {
            corpus.add(&project, &folder);
        }
        corpus.0.extend(PRESETS.iter().map(|&(name, text)| Parent {
            name: format!("{name}.toml"),
            bytes: text.into(),
            input: Vec::new(),
            dialect: None,
        }));
        corpus
    }

    fn add(&mut self, project: &Path, name: &Path) {
        let path = project.join(name);
        let is_known = |extension| path.extension().is_some_and(|own| own == extension);
        if let Ok(entries) = fs::read_dir(&path) {
            entries.for_each(|entry| self.add(project, &name.join(entry.unwrap().file_name())));
        } else if Language::ALL.map(Language::extension).into_iter().chain(["toml"]).any(is_known) {
            let beside = |extension, shared| {
                fs::read(path.with_extension(extension)).or_else(|_| fs::read(path.with_file_name(shared)))
            };
            let flags = String::from_utf8(beside("flags", "flags").unwrap_or_default()).unwrap();
            let mut dialects = Language::ALL.into_iter().flat_map(Language::dialects).copied();
            self.0.push(Parent {
                name: name.to_string_lossy().into_owned(),
                bytes: fs::read(&path).unwrap(),
                input: beside("in", "small.in").unwrap_or_default(),
                dialect: dialects.find(|dialect| flags.contains(&format!("--dialect {dialect}"))),
            });
        }
    }

    /// By the highest hash, so that a new file changes only the cases that choose it.
    pub(crate) fn pick(&self, extension: &str, random: &mut Rng) -> &Parent {
        let salt = random.u64(..);
        let rank = |parent: &&Parent| {
            let mut hasher = DefaultHasher::new();
            (salt, &parent.name).hash(&mut hasher);
            hasher.finish()
        };
        let of_kind = self.0.iter().filter(|parent| parent.name.rsplit('.').next() == Some(extension));
        of_kind.max_by_key(rank).expect("the project has files of each kind")
    }
}
