//! Chooses which services of a large mesh are shown. It sees no xDS, so it can run before any is made.

use manifest::{Kind, Resource};
use smol_str::SmolStr;
use source::{Order, Sources, Span};
use translate::lookup::{covers, destinations};
use translate::{Mesh, Service};

use super::Selection;
use super::browsing::{Page, Search};
use crate::explain::Lines;
use crate::{Lab, Request};

/// A mesh with no more services than this is shown whole.
const MOST_IN_A_SMALL_MESH: usize = 50;
/// How many services the cursor may bring in, and how many are on a page.
const MOST_SERVICES: usize = 8;
const MOST_SERVICES_UNFOLDED: usize = 25;

#[derive(Debug, Default)]
pub(super) struct Spotlight {
    /// The hosts of the services that the cursor touches, in a mesh of any size.
    pub pointed: Vec<SmolStr>,
    /// None for a small mesh, of which everything is shown.
    pub scope: Option<Scope>,
}

#[derive(Debug)]
pub(super) struct Scope {
    /// In full, in the order in which they are drawn.
    pub hosts: Vec<SmolStr>,
    /// How many services are left out.
    pub others: usize,
    /// How many match the search. Without one, all do.
    pub matches: usize,
    /// Which of those are among `hosts`.
    pub page: Page,
}

impl Spotlight {
    /// `request` is the shown one. Of the lab, only the mesh and the places of its text are read.
    pub fn new(lab: &Lab, selection: &Selection, request: Option<&Request>) -> Spotlight {
        let (mesh, cursor) = (lab.network.mesh(), selection.browsing.cursor);
        let pointed = cursor.and_then(|it| touched(mesh, &lab.input.sources, it));
        let pointed = pointed.unwrap_or_default();
        let is_large = mesh.services().nth(MOST_IN_A_SMALL_MESH).is_some();
        let called = || request.and_then(|it| lab.service_dialled(it));
        Spotlight {
            scope: is_large.then(|| Scope::new(mesh, selection, &pointed, called())),
            pointed,
        }
    }
}

impl Scope {
    fn new(
        mesh: &Mesh,
        selection: &Selection,
        pointed: &[SmolStr],
        called: Option<SmolStr>,
    ) -> Scope {
        let mut found: Vec<&Service> = mesh.services().map(|it| &**it).collect();
        found.dedup_by(|one, other| one.host == other.host);
        let (count, search) = (found.len(), Search::new(&selection.browsing.search));
        if !search.is_empty() {
            found.retain(|it| search.finds(&[&it.host, &it.namespace]));
            found.order_by_key(|it| (!search.names(&it.name), !search.names(&it.namespace)));
        }
        let is_lit = !pointed.is_empty() || called.is_some();
        let page = match selection.unfold {
            true => (selection.browsing).page_of(found.len(), MOST_SERVICES_UNFOLDED),
            false if is_lit && search.is_empty() => Page::default(),
            false => selection.browsing.page_of(found.len(), MOST_SERVICES),
        };
        // What is on the page keeps its place there.
        let mut hosts: Vec<_> =
            (found[page.items.clone()].iter().map(|it| it.host.clone())).collect();
        for host in pointed.iter().rev() {
            if !hosts.contains(host) {
                hosts.insert(0, host.clone());
            }
        }
        hosts.extend(called.filter(|it| !hosts.contains(it)));
        Scope {
            others: count - hosts.len(),
            matches: found.len(),
            hosts,
            page,
        }
    }
}

/// The services that the resource under the cursor defines, configures or serves.
fn touched(mesh: &Mesh, sources: &Sources, cursor: Lines) -> Option<Vec<SmolStr>> {
    let resource = resource_at(mesh, sources, cursor)?;
    let written = resource.span;
    let is_rule = matches!(
        resource.kind,
        Kind::VirtualService(_) | Kind::DestinationRule(_)
    );
    let (own, routed) = names_within(mesh, written);
    let mut hosts = Vec::new();
    for service in mesh.services() {
        let is_served = || {
            let mut endpoints = service.ports.iter().flat_map(|it| service.endpoints(it));
            service.pods.iter().any(|pod| written.contains(pod.span))
                || endpoints.any(|it| written.contains(it.span))
        };
        let is_named = own.iter().any(|it| covers(it, &service.host));
        if is_named || !is_rule && (written.contains(service.span) || is_served()) {
            hosts.push(service.host.clone());
        }
    }
    // A gateway's rules are for hosts that are no services, and may lead to hundreds that are.
    if hosts.is_empty() {
        let is_above = |span| (sources.locate(span)).is_some_and(|it| it.end.line < cursor.first);
        let above = routed.partition_point(|(span, _)| is_above(*span));
        let first = above.min(routed.len().saturating_sub(MOST_SERVICES));
        hosts.extend(routed.into_iter().skip(first).map(|(_, host)| host));
    }
    let mut distinct = Vec::new();
    for host in hosts {
        if distinct.len() < MOST_SERVICES && !distinct.contains(&host) {
            distinct.extend(mesh.service(&host).map(|_| host));
        }
    }
    Some(distinct)
}

/// The last resource that starts at or above the cursor, so that a `---` changes nothing.
fn resource_at<'a>(mesh: &'a Mesh, sources: &Sources, cursor: Lines) -> Option<&'a Resource> {
    let documents = sources.documents();
    let has_begun = |id| {
        (sources.lines(id)).is_some_and(|it| (it.file, it.first) <= (cursor.file, cursor.first))
    };
    let begun = documents.partition_point(|it| has_begun(it.id));
    let document = documents.get(begun.checked_sub(1)?)?.id;
    // A List holds many, and a broken document stands in its last good version.
    let versions = sources.versions(document);
    let is_here =
        |it: &&Resource| versions.contains(&it.span.document) && it.meta.made_from.is_none();
    let here = mesh.in_force().iter().map(|it| &**it).filter(is_here);
    let distance = |resource: &&Resource| {
        let line = sources.locate(resource.span).map_or(0, |it| it.start.line);
        (line > cursor.first, line.abs_diff(cursor.first))
    };
    here.min_by_key(distance)
}

/// The hosts that the rules in `written` are for, and those that they lead to. What istiod makes of
/// an HTTPRoute keeps its spans.
fn names_within(mesh: &Mesh, written: Span) -> (Vec<SmolStr>, Vec<(Span, SmolStr)>) {
    let (mut own, mut routed) = (Vec::new(), Vec::new());
    let may_be_within = |it: &&Resource| it.span == written || it.meta.made_from.is_some();
    for resource in mesh.in_force().iter().map(|it| &**it).filter(may_be_within) {
        let full = |host: &manifest::Text| {
            let host_in_full = || mesh.settings().full_host(host, &resource.meta.namespace);
            (written.contains(host.span) && host.value != "*").then(host_in_full)
        };
        match &resource.kind {
            Kind::DestinationRule(spec) => own.extend(full(&spec.host)),
            Kind::VirtualService(spec) => {
                own.extend(spec.hosts.iter().filter_map(full));
                for (to, _) in destinations(spec) {
                    routed.extend(full(&to.host).map(|host| (to.host.span, host)));
                }
            }
            _ => {}
        }
    }
    (own, routed)
}
