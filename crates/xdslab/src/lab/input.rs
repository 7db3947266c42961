//! A scenario's files and the assumed one, as resources or as Envoy's own configuration.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::HashSet;
use manifest::{Contents, Kind, Library, Resource};
use source::Sources;
use translate::assume::{assume, client_namespace};
use translate::{Settings, size};

use super::envoy::EnvoyInput;
use super::usage::{ports, usage};
use crate::scenario::splice::{Difference, Splice};
use crate::{ASSUMED_FILE, File, Scenario};

pub(crate) struct Input {
    pub files: Vec<File>,
    pub assumed: String,
    /// Holds the assumed file after the scenario's own.
    pub sources: Sources,
    /// Empty while `envoy` is in use.
    pub contents: Contents,
    pub envoy: EnvoyInput,
    /// The resources of the scenario's own files.
    written: Vec<Rc<Resource>>,
    /// All the resources, if some are too large to be in `contents`.
    with_oversized: Option<Vec<Rc<Resource>>>,
    library: Library,
    doorkeeper: size::Doorkeeper,
    keep_last_good: bool,
}

impl Input {
    pub fn new(keep_last_good: bool) -> Input {
        Input {
            files: Vec::new(),
            assumed: String::new(),
            sources: Sources::default(),
            contents: Contents::default(),
            envoy: EnvoyInput::default(),
            written: Vec::new(),
            with_oversized: None,
            library: Library::default(),
            doorkeeper: size::Doorkeeper::default(),
            keep_last_good,
        }
    }

    /// `difference` leads to the scenario's files. Returns whether any text has changed.
    pub fn update(&mut self, scenario: &Scenario, difference: &Difference) -> bool {
        let edited = self.take_difference(&scenario.files, difference);
        let assumed = Input::assume(&[self], scenario);
        self.take_assumed(assumed, edited)
    }

    /// Returns whether they are new. [`Input::take_assumed`] must follow.
    pub fn take_files(&mut self, files: &[File]) -> bool {
        self.take_difference(files, &Difference::between(&self.files, files))
    }

    fn take_difference(&mut self, files: &[File], difference: &Difference) -> bool {
        match difference {
            Difference::None => return false,
            Difference::Spliced(splice) if difference.is_slight() => self.take_typing(splice),
            _ => {
                // So large a change is not likely to leave what is assumed as it is.
                (self.files, self.assumed) = (files.to_vec(), String::new());
                self.cut();
                self.read_written();
            }
        }
        true
    }

    /// Most keystrokes change one resource, and then cost the same in a mesh of any size.
    fn take_typing(&mut self, splice: &Splice) {
        let Some(text) = splice.apply(&mut self.files) else {
            return;
        };
        let (file, replaced) = (splice.file, splice.start..splice.end);
        match self.sources.amend(file, text, replaced, splice.text.len()) {
            Some(place) if self.amend_resource(place) => return,
            Some(_) => {}
            None => self.cut(),
        }
        self.read_written();
    }

    fn amend_resource(&mut self, place: usize) -> bool {
        if self.envoy.is_in_use() || self.with_oversized.is_some() {
            return false;
        }
        let amended = self.library.amend(&self.sources, place, &mut self.contents);
        let Some([old, new]) = amended else {
            return false;
        };
        if !self.doorkeeper.admits_all(&self.contents.resources) {
            return false;
        }
        let held = self.written.iter_mut().find(|it| Rc::ptr_eq(it, &old));
        held.map(|it| *it = new).is_some()
    }

    /// Returns whether any text has changed, counting files that were just `edited`.
    pub fn take_assumed(&mut self, assumed: String, edited: bool) -> bool {
        let reassumed = assumed != self.assumed;
        if reassumed {
            self.read_with(assumed);
        }
        if self.envoy.is_in_use() && (edited || reassumed) {
            self.envoy.read_assumed(&self.sources, self.files.len());
        }
        edited || reassumed
    }

    /// The name of the file that a location points into.
    pub fn file_name(&self, index: usize) -> &str {
        self.files
            .get(index)
            .map_or(ASSUMED_FILE, |file| &file.name)
    }

    /// The YAML of what these versions of one input lack together. Where they disagree, as on a
    /// subset's labels, the earliest describes the cluster.
    pub fn assume(versions: &[&Input], scenario: &Scenario) -> String {
        if !scenario.assume {
            return String::new();
        }
        if versions.iter().any(|it| it.envoy.is_in_use()) {
            let envoys: Vec<_> = versions.iter().map(|it| &it.envoy).collect();
            return EnvoyInput::assume(&envoys, &ports(scenario));
        }
        let written = match versions {
            [only] => Cow::Borrowed(&only.written),
            _ => Cow::Owned(Input::written_in_any(versions)),
        };
        let settings = Settings::of(&written);
        let usage = usage(scenario, client_namespace(&written), &settings);
        assume(&written, &usage, &settings)
    }

    fn written_in_any(versions: &[&Input]) -> Vec<Rc<Resource>> {
        let mut services = HashSet::default();
        let mut written = Vec::new();
        for resource in versions.iter().flat_map(|it| &it.written) {
            let id = (&resource.meta.namespace, &resource.meta.name.value);
            if !matches!(resource.kind, Kind::Service(_)) || services.insert(id) {
                written.push(resource.clone());
            }
        }
        written
    }

    /// After a cut. The assumed file stays as it is, since most edits leave it so.
    fn read_written(&mut self) {
        let files = self.files.len();
        // Manifests come first, so that their trees need not all be held to tell what the input is.
        self.load_manifests();
        let was_envoys = self.envoy.is_in_use();
        self.envoy
            .read_written(&self.sources, &self.files, self.keep_last_good);
        if self.envoy.is_in_use() != was_envoys {
            self.load_manifests();
        }
        // An old assumption must not hide a resource that has just been written.
        let mut diagnostics = self.contents.diagnostics.iter();
        if !self.assumed.is_empty() && diagnostics.any(|it| it.code == "duplicate-resource") {
            self.read_with(String::new());
        }
        let is_assumed = |id: &_| self.sources.lines(*id).is_some_and(|it| it.file >= files);
        let last_first = self.sources.documents().iter().rev().map(|it| it.id);
        let assumed = last_first.take_while(is_assumed);
        let assumed: HashSet<_> = assumed.flat_map(|it| self.sources.versions(it)).collect();
        let is_own = |it: &&Rc<Resource>| !assumed.contains(&it.meta.name.span.document);
        let all = self.with_oversized.as_ref();
        let all = all.unwrap_or(&self.contents.resources);
        self.written = all.iter().filter(is_own).cloned().collect();
        // What is assumed must not depend on what was assumed before.
        if self.with_oversized.is_some() {
            size::admit(&mut self.written);
        }
    }

    fn read_with(&mut self, assumed: String) {
        self.assumed = assumed;
        self.cut();
        self.load_manifests();
    }

    fn cut(&mut self) {
        let own = self.files.iter().map(|file| file.text.as_str());
        let texts: Vec<_> = own.chain([self.assumed.as_str()]).collect();
        self.sources.update(&texts);
    }

    fn load_manifests(&mut self) {
        if self.envoy.is_in_use() {
            (self.library, self.contents) = Default::default();
        } else {
            self.contents = self.library.load(&self.sources, self.keep_last_good);
        }
        let all = self.contents.resources.clone();
        let refusals = self.doorkeeper.admit(&mut self.contents.resources);
        self.with_oversized = (!refusals.is_empty()).then_some(all);
        self.contents.diagnostics.extend(refusals);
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
