//! What holds for resources of every kind: identity, age and visibility.

use std::rc::Rc;

use foldhash::HashMap;
use manifest::{Resource, Text};
use source::Order;
use source::{Diagnostic, Level, Span};

use crate::{Naming, ResourceId};

/// A resource of a known kind.
pub(crate) struct Config<'a, Spec> {
    pub id: ResourceId,
    pub spec: &'a Spec,
}

impl<'a, Spec> Config<'a, Spec> {
    pub(crate) fn new(resource: &Resource, spec: &'a Spec) -> Self {
        let id = identify(resource);
        Config { id, spec }
    }
}

pub(crate) fn identify(Resource { meta, kind, .. }: &Resource) -> ResourceId {
    let own_name = || meta.name.value.clone();
    let (kind, name) = (meta.made_from.clone()).unwrap_or_else(|| (kind.name(), own_name()));
    ResourceId(Rc::new(Naming {
        kind,
        namespace: meta.namespace.clone(),
        name,
        span: meta.name.span,
        lowered_as: meta.made_from.is_some().then(own_name),
    }))
}

/// What a cluster holds once all are applied in order, oldest first.
pub(super) fn in_force(applied: &[Rc<Resource>], found: &mut Vec<Diagnostic>) -> Vec<Rc<Resource>> {
    let mut latest = HashMap::default();
    latest.reserve(applied.len());
    let mut resources: Vec<Rc<Resource>> = Vec::with_capacity(applied.len());
    for resource in applied {
        let place = *latest.entry(key(resource)).or_insert(resources.len());
        let Some(held) = resources.get_mut(place) else {
            resources.push(resource.clone());
            continue;
        };
        let id = identify(held);
        *held = resource.clone();
        let message = format!("{id} is written again further on, and that one replaces this");
        found.push(Diagnostic::new(
            Level::Warning,
            "replaced",
            id.span,
            message,
        ));
    }
    let mut ranked: Vec<_> = resources.iter().map(|it| (age(it), key(it), it)).collect();
    ranked.order_by(|one, other| (&one.0, &one.1).cmp(&(&other.0, &other.1)));
    ranked.into_iter().map(|(.., it)| it.clone()).collect()
}

/// A resource before and after.
pub(super) type Edit<'a> = (&'a Resource, &'a Resource);

/// What [`in_force`] gives for `new`, from what it gave for `old`, and the resources that were edited.
/// `None` unless those are few, and have kept their places, names and ages.
pub(super) fn with_edits<'a>(
    in_force: &[Rc<Resource>],
    old: &'a [Rc<Resource>],
    new: &'a [Rc<Resource>],
) -> Option<(Vec<Rc<Resource>>, Vec<Edit<'a>>)> {
    const MOST_EDITED: usize = 8;
    if old.len() != new.len() || old.len() != in_force.len() {
        return None;
    }
    let (mut resources, mut edited) = (in_force.to_vec(), Vec::new());
    for (old, new) in old
        .iter()
        .zip(new)
        .filter(|(old, new)| !Rc::ptr_eq(old, new))
    {
        if edited.len() == MOST_EDITED || key(old) != key(new) || age(old) != age(new) {
            return None;
        }
        *resources.iter_mut().find(|it| Rc::ptr_eq(it, old))? = new.clone();
        edited.push((&**old, &**new));
    }
    Some((resources, edited))
}

fn key(Resource { meta, kind, .. }: &Resource) -> [&str; 3] {
    [&meta.name, &meta.namespace, kind.distinct_name()]
}

/// One that has no creation time is yet to be created, so it is the youngest.
pub(crate) fn age(resource: &Resource) -> (bool, Option<&str>) {
    let time = resource.meta.creation_time.as_ref();
    (time.is_none(), time.map(|time| time.as_str()))
}

/// Whether an `exportTo` list in the namespace `owner` lets the namespace `viewer` see.
pub(crate) fn exports(list: &[Text], owner: &str, viewer: &str) -> bool {
    let admits = |entry: &Text| match entry.as_str() {
        "*" => true,
        "." => owner == viewer,
        namespace => namespace == viewer,
    };
    list.is_empty() || list.iter().any(admits)
}

/// From a list's first item to its last.
pub(crate) fn span_of(list: &[Text]) -> Option<Span> {
    Some(list.first()?.span.through(list.last()?.span))
}
