//! A scenario's files and the assumed one, as resources.

use std::rc::Rc;

use manifest::{Contents, Library, Resource};
use source::Sources;
use translate::Settings;
use translate::assume::{assume, client_namespace};

use super::usage::usage;
use crate::{ASSUMED_FILE, File, Scenario};

pub(crate) struct Input {
    pub files: Vec<File>,
    pub assumed: String,
    /// Holds the assumed file after the scenario's own.
    pub sources: Sources,
    pub contents: Contents,
    /// The resources of the scenario's own files.
    written: Vec<Rc<Resource>>,
    library: Library,
    keep_last_good: bool,
}

impl Input {
    pub fn new(keep_last_good: bool) -> Input {
        Input {
            files: Vec::new(),
            assumed: String::new(),
            sources: Sources::default(),
            contents: Contents::default(),
            written: Vec::new(),
            library: Library::default(),
            keep_last_good,
        }
    }

    /// Returns whether any text has changed.
    pub fn update(&mut self, scenario: &Scenario) -> bool {
        let edited = self.files != scenario.files;
        if edited {
            self.files.clone_from(&scenario.files);
            // An old assumption must not hide a resource that has just been written.
            self.read_with(String::new());
            self.written.clone_from(&self.contents.resources);
        }
        let assumed = match scenario.assume {
            true => self.assume(scenario),
            false => String::new(),
        };
        let reassumed = assumed != self.assumed;
        if reassumed {
            self.read_with(assumed);
        }
        edited || reassumed
    }

    /// The name of the file that a location points into.
    pub fn file_name(&self, index: usize) -> &str {
        self.files
            .get(index)
            .map_or(ASSUMED_FILE, |file| &file.name)
    }

    fn assume(&self, scenario: &Scenario) -> String {
        let settings = Settings::default();
        let usage = usage(scenario, client_namespace(&self.written), &settings);
        assume(&self.written, &usage, &settings)
    }

    fn read_with(&mut self, assumed: String) {
        self.assumed = assumed;
        let own = self.files.iter().map(|file| file.text.as_str());
        let texts: Vec<_> = own.chain([self.assumed.as_str()]).collect();
        self.sources.update(&texts);
        self.contents = self.library.load(&self.sources, self.keep_last_good);
    }
}

/// Bytes that are not text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct UnreadableText {
    pub line: usize,
    pub message: String,
}

/// Reads a file's bytes as UTF-8, or as the UTF-16 that PowerShell writes.
pub fn decode(bytes: &[u8]) -> Result<String, UnreadableText> {
    source::decode(bytes).map_err(|error| UnreadableText {
        line: error.line,
        message: error.to_string(),
    })
}
