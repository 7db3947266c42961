//! What holds for resources of every kind: identity, age and visibility.

use std::collections::BTreeMap;
use std::rc::Rc;

use manifest::{Resource, Text};
use source::Order;
use source::{Diagnostic, Level, Span};

use crate::ResourceId;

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
    ResourceId {
        kind,
        namespace: meta.namespace.clone(),
        name,
        span: meta.name.span,
        lowered_as: meta.made_from.is_some().then(own_name),
    }
}

/// What a cluster holds once all are applied in order, oldest first.
pub(super) fn in_force(applied: &[Rc<Resource>], found: &mut Vec<Diagnostic>) -> Vec<Rc<Resource>> {
    let mut latest = BTreeMap::new();
    for resource in applied {
        let meta = &resource.meta;
        let key = (
            &meta.name.value,
            &meta.namespace,
            resource.kind.distinct_name(),
        );
        if let Some(replaced) = latest.insert(key, resource) {
            let id = identify(replaced);
            let message = format!("{id} is written again further on, and that one replaces this");
            found.push(Diagnostic::new(
                Level::Warning,
                "replaced",
                id.span,
                message,
            ));
        }
    }
    let mut resources: Vec<_> = latest.into_values().cloned().collect();
    // The sort is stable, so ties fall to name, then namespace.
    resources.order_by(|one, other| age(one).cmp(&age(other)));
    resources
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
