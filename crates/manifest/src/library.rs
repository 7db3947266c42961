//! All resources of all documents, read once per document.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use source::{Diagnostic, Document, DocumentId, Level, Sources};

use crate::read::has_refusal;
use crate::{Loaded, Resource, read};

/// Use one library with one [`Sources`]: it goes by their document ids.
#[derive(Debug, Default)]
pub struct Library {
    /// In the order of the documents.
    current: Vec<Rc<Version>>,
    /// The last good versions of broken documents. Holding them keeps their spans locatable.
    last_good: Vec<Rc<Version>>,
    /// The resources of the last load, of which no two share a name.
    distinct: Vec<Rc<Resource>>,
}

#[derive(Debug)]
struct Version {
    document: Rc<Document>,
    loaded: Loaded,
}

impl Version {
    fn is_good(&self) -> bool {
        !has_refusal(&self.loaded.diagnostics)
    }
}

/// What a cluster would hold after all the documents were applied in order.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Contents {
    /// An unchanged document gives the same `Rc`s as before.
    pub resources: Vec<Rc<Resource>>,
    pub diagnostics: Vec<Diagnostic>,
    /// The broken documents for which an earlier version stands in.
    pub stale: Vec<DocumentId>,
}

impl Library {
    /// As [`Self::load`], after [`Sources::amend`] has changed the document at `place`, if that has
    /// one flawless resource whose name stays. Returns it before and after, or else does nothing.
    pub fn amend(
        &mut self,
        sources: &Sources,
        place: usize,
        contents: &mut Contents,
    ) -> Option<[Rc<Resource>; 2]> {
        let (version, document) = (
            self.current.get_mut(place)?,
            sources.documents().get(place)?,
        );
        let old = version.loaded.flawless()?.clone();
        let (document, loaded) = (document.clone(), read(document));
        let new = loaded.flawless().filter(|it| key(it) == key(&old))?.clone();
        *(contents.resources.iter_mut()).find(|it| Rc::ptr_eq(it, &old))? = new.clone();
        *version = Rc::new(Version { document, loaded });
        Some([old, new])
    }

    /// With `keep_last_good`, a document that an edit has broken keeps the resources it last had.
    pub fn load(&mut self, sources: &Sources, keep_last_good: bool) -> Contents {
        let documents = sources.documents();
        // Most versions are still in their places, and need no looking up.
        let (mut in_place, mut previous) = (vec![None; documents.len()], HashMap::default());
        for (place, version) in self.current.drain(..).enumerate() {
            match documents
                .get(place)
                .is_some_and(|it| it.id == version.document.id)
            {
                true => in_place[place] = Some(version),
                false => drop(previous.insert(version.document.id, version)),
            }
        }
        let mut broken = HashSet::default();
        for (document, version) in documents.iter().zip(in_place) {
            let version = version.or_else(|| previous.remove(&document.id));
            let version = version.unwrap_or_else(|| {
                Rc::new(Version {
                    document: document.clone(),
                    loaded: read(document),
                })
            });
            if keep_last_good && !version.is_good() {
                broken.insert(document.id);
            }
            self.current.push(version);
        }
        let gone: BTreeMap<_, _> = previous.into_iter().collect();
        self.last_good
            .extend(gone.into_values().filter(|version| version.is_good()));
        let mut stand_ins: BTreeMap<_, Vec<_>> = BTreeMap::new();
        self.last_good.retain(|version| {
            let heir = sources.current(version.document.id);
            heir.filter(|id| broken.contains(id))
                .map(|id| {
                    stand_ins
                        .entry(id)
                        .or_default()
                        .extend(version.loaded.resources.iter().cloned())
                })
                .is_some()
        });

        let mut shelf = Shelf {
            distinct: Some(&self.distinct),
            ..Shelf::default()
        };
        for version in &self.current {
            let Version { document, loaded } = &**version;
            shelf
                .contents
                .diagnostics
                .extend_from_slice(&loaded.diagnostics);
            if let Some(resources) = stand_ins
                .get(&document.id)
                .filter(|resources| !resources.is_empty())
            {
                shelf.contents.stale.push(document.id);
                resources
                    .iter()
                    .for_each(|resource| shelf.put(resource, true));
            }
            loaded
                .resources
                .iter()
                .for_each(|resource| shelf.put(resource, false));
        }
        let contents = shelf.contents;
        self.distinct.clone_from(&contents.resources);
        contents
    }
}

fn key(Resource { kind, meta, .. }: &Resource) -> [&str; 3] {
    [kind.distinct_name(), &meta.namespace, &meta.name]
}

/// Keeps one resource for each kind, namespace and name.
#[derive(Default)]
struct Shelf<'a> {
    contents: Contents,
    /// Each resource, and whether it is stale.
    held: Vec<(&'a Resource, bool)>,
    /// Resources with distinct names. For as long as the same names come, `places` can stay empty.
    distinct: Option<&'a [Rc<Resource>]>,
    places: HashMap<[&'a str; 3], usize>,
}

impl<'a> Shelf<'a> {
    /// A replacement takes the first one's position, as an update keeps a resource's age.
    fn put(&mut self, resource: &'a Rc<Resource>, is_stale: bool) {
        let place = self.place_of(resource);
        let Contents {
            resources,
            diagnostics,
            ..
        } = &mut self.contents;
        let Some(held) = self.held.get_mut(place) else {
            self.held.push((resource, is_stale));
            return resources.push(resource.clone());
        };
        resources[place] = resource.clone();
        let (replaced, was_stale) = std::mem::replace(held, (resource, is_stale));
        if !was_stale && !is_stale {
            let [kind, _, name] = key(resource);
            let message = format!(
                "a later {kind} is also named `{name}` and replaces this one, as it would with `kubectl apply`"
            );
            diagnostics.push(Diagnostic::new(
                Level::Warning,
                "duplicate-resource",
                replaced.meta.name.span,
                message,
            ));
        }
    }

    fn place_of(&mut self, resource: &'a Rc<Resource>) -> usize {
        let next = self.held.len();
        if let Some(distinct) = self.distinct {
            let is_namesake = |it: &Rc<_>| Rc::ptr_eq(it, resource) || key(it) == key(resource);
            if distinct.get(next).is_some_and(is_namesake) {
                return next;
            }
            self.distinct = None;
            (self.places).extend(self.held.iter().map(|it| key(it.0)).zip(0..));
        }
        *self.places.entry(key(resource)).or_insert(next)
    }
}
