//! Input that is Envoy's own configuration, which needs no translating.

mod assume;
mod listeners;
mod sum;
mod together;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use engine::Rejection;
use sim::Standalone;
use source::{Diagnostic, Document, DocumentId, Level, Sources};
use xds::{Found, Snapshot};

use crate::File;
use sum::Sum;

/// Reads each document once.
#[derive(Default)]
pub(crate) struct EnvoyInput {
    pieces: BTreeMap<DocumentId, Rc<Piece>>,
    /// The pieces of the scenario's files that are in use. `None` if the input is not Envoy's.
    written: Option<Vec<Rc<Piece>>>,
    /// The last of those that had no error. Holding them keeps their spans locatable.
    last_good: Vec<Rc<Piece>>,
    /// Of the text as it stands, even if an earlier version is in use.
    pub diagnostics: Vec<Diagnostic>,
    pub stale: bool,
    /// The written pieces together.
    own: Sum,
    /// With what was assumed.
    snapshot: Snapshot,
}

struct Piece {
    document: Rc<Document>,
    /// `None` unless the document is Envoy's.
    found: Option<Found>,
}

impl Piece {
    fn read(document: &Rc<Document>) -> Rc<Piece> {
        let mut found = document.root().and_then(xds::read_document);
        if let Some(found) = &mut found {
            found.diagnostics = without_repeats(std::mem::take(&mut found.diagnostics));
        }
        let document = document.clone();
        Rc::new(Piece { document, found })
    }

    fn is_manifest(&self) -> bool {
        let root = self.document.root();
        root.is_some_and(|root| root.get("kind").or(root.get("apiVersion")).is_some())
    }

    fn diagnostics(&self) -> Vec<Diagnostic> {
        let root = match (&self.found, self.document.tree()) {
            (Some(found), _) => return found.diagnostics.clone(),
            (None, Err(error)) => return vec![error.clone()],
            (None, Ok(root)) => root,
        };
        let (code, message) = match self.is_manifest() {
            true => (
                MIXED,
                "this manifest is left out, because the input also has Envoy's own configuration; give either manifests or Envoy's configuration, not both",
            ),
            false => (
                "not-envoy",
                "this is no Envoy configuration: expected a bootstrap, a config dump, a discovery response, or listeners, routes, clusters or endpoints",
            ),
        };
        let span = root.entries().first().map_or(root.span, |it| it.key_span);
        vec![Diagnostic::new(Level::Error, code, span, message)]
    }
}

const MIXED: &str = "mixed-input";

fn is_fatal(found: &Diagnostic) -> bool {
    found.level == Level::Error && found.code != MIXED
}

/// For text that does not parse, so that its requests are refused and not sent through a mesh.
fn looks_like_envoys(file: &File) -> bool {
    let telltales = [
        "static_resources",
        "virtual_hosts",
        "virtualHosts",
        "envoy.admin.v3",
    ];
    telltales.iter().any(|word| file.text.contains(word)) && !file.text.contains("apiVersion")
}

impl EnvoyInput {
    pub fn is_in_use(&self) -> bool {
        self.written.is_some()
    }

    /// Reads the documents of the scenario's `files`, and decides whether the input is Envoy's.
    pub fn read_written(&mut self, sources: &Sources, files: &[File], keep_last_good: bool) {
        let is_versioned = |it: &Rc<Document>| it.is_versioned();
        let is_envoys = |it: &Rc<Document>| {
            !it.is_versioned() && it.root().and_then(xds::read_document).is_some()
        };
        // The usual case needs no piece, of which a large mesh would have thousands.
        let all = sources.documents();
        if !self.is_in_use() && all.iter().any(is_versioned) && !all.iter().any(is_envoys) {
            return;
        }
        self.pieces
            .retain(|id, _| sources.current(*id) == Some(*id));
        let pieces = self.pieces_in(sources, &|file| file < files.len());
        let is_edit = |old: &Rc<Piece>| sources.current(old.document.id).is_some();
        let can_stand_in =
            keep_last_good && !self.last_good.is_empty() && self.last_good.iter().all(is_edit);
        let has_syntax_error = pieces.iter().any(|piece| piece.document.root().is_none());
        let was_meant =
            || can_stand_in || (has_syntax_error && files.iter().any(looks_like_envoys));
        let is_envoys = pieces.iter().any(|piece| piece.found.is_some())
            || (!pieces.iter().any(|piece| piece.is_manifest()) && was_meant());
        if !is_envoys {
            *self = EnvoyInput::default();
            return;
        }
        self.diagnostics = pieces.iter().flat_map(|it| it.diagnostics()).collect();
        let is_broken = self.diagnostics.iter().any(is_fatal);
        self.stale = is_broken && can_stand_in;
        if !is_broken {
            self.last_good.clone_from(&pieces);
        }
        let written = if self.stale {
            self.last_good.clone()
        } else {
            pieces
        };
        self.own = Sum::default();
        let found = written.iter().filter_map(|piece| piece.found.as_ref());
        found.for_each(|found| self.own.add(found));
        self.own.tidy();
        self.written = Some(written);
    }

    /// The YAML of what these versions of the input lack. `ports` are those that requests go to.
    pub fn assume(versions: &[&EnvoyInput], ports: &BTreeSet<u16>) -> String {
        let sums: Vec<_> = versions.iter().map(|it| &it.own).collect();
        assume::assume(&together::together(&sums), ports)
    }

    /// Adds the documents of the assumed file, which has this index.
    pub fn read_assumed(&mut self, sources: &Sources, index: usize) {
        let mut sum = self.own.clone();
        for piece in self.pieces_in(sources, &|file| file == index) {
            piece.found.iter().for_each(|found| sum.add(found));
        }
        self.snapshot = sum.snapshot;
    }

    pub fn standalone(&self) -> Option<Standalone> {
        let errors = self
            .diagnostics
            .iter()
            .filter(|found| is_fatal(found))
            .filter(|_| !self.stale);
        let refusals = errors.map(|found| Rejection {
            message: found.message.clone(),
            origin: found.span.into(),
        });
        self.is_in_use()
            .then(|| Standalone::new(self.snapshot.clone(), refusals.collect()))
    }

    /// Whether the bootstrap has a setting that is not modelled, and that no trace would show.
    pub fn has_unmodelled_setting(&self) -> bool {
        let fields = self.snapshot.bootstrap.iter().flat_map(|it| it.fields());
        let settings = fields
            .filter(|(name, _)| name != "static_resources")
            .fold(xds::Message::new(), |all, (name, value)| {
                all.entry(name.clone(), value.clone())
            });
        !xds::unmodelled_in(&settings.into(), xds::BOOTSTRAP).is_empty()
    }

    fn pieces_in(
        &mut self,
        sources: &Sources,
        is_wanted: &dyn Fn(usize) -> bool,
    ) -> Vec<Rc<Piece>> {
        let documents = sources.documents().iter();
        let wanted =
            documents.filter(|it| sources.lines(it.id).is_some_and(|at| is_wanted(at.file)));
        let piece = |document: &Rc<Document>| {
            let slot = self.pieces.entry(document.id);
            slot.or_insert_with(|| Piece::read(document)).clone()
        };
        wanted.map(piece).collect()
    }
}

/// A dump has the same notice on thousands of resources. Errors all stay, as each needs mending.
fn without_repeats(all: Vec<Diagnostic>) -> Vec<Diagnostic> {
    const SHOWN: usize = 3;
    let mut kept: Vec<Diagnostic> = Vec::new();
    // For each message, how often it has come, and where the last that is shown stands.
    let mut seen: BTreeMap<String, (usize, usize)> = BTreeMap::new();
    for found in all {
        let (count, last) = seen.entry(found.message.clone()).or_default();
        *count += usize::from(found.level != Level::Error);
        if *count <= SHOWN {
            *last = kept.len();
            kept.push(found);
        }
    }
    for (count, last) in seen.into_values().filter(|(count, _)| *count > SHOWN) {
        kept[last].message += &format!(" (and {} more like it)", count - SHOWN);
    }
    kept
}
