//! Lowers the Gateway API to the Gateways and VirtualServices that the generators take, as istiod
//! does. What is made keeps the spans of what was written.

mod attach;
mod backends;
mod cluster;
mod filters;
mod listeners;
mod matches;
mod merge;
mod rules;
mod status;

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use manifest::{Kind, Meta, Resource, Text};
use smol_str::{SmolStr, format_smolstr};
use source::{Diagnostic, Order, Span, Spanned};

use self::cluster::Cluster;
pub(crate) use self::filters::REPLACES_PREFIX;
pub(crate) use self::listeners::{is_deployed_by_istio, served_by_istio, service_hosts};
pub use self::status::{Condition, ParentStatus, RouteStatus};
use crate::mesh::age;
use crate::scope::routing::{MESH_GATEWAY, Routing, Rule};
use crate::{Fate, Mesh, Outcome, Pod, Reason, ResourceId, Service, Settings};

/// What is known about the lowered resources besides their `spec`.
#[derive(Debug, Default)]
pub(crate) struct GatewayApi {
    pub statuses: Vec<RouteStatus>,
    /// By the name of a lowered VirtualService.
    tables: HashMap<SmolStr, Provenance>,
}

#[derive(Debug, Default)]
struct Provenance {
    /// For each `http` rule, its route and its place among that route's rules.
    rules: Vec<(ResourceId, usize)>,
    /// The parent, if it is a Service of another namespace.
    foreign_parent: Option<Span>,
}

/// Adds the lowered resources, each in its place by age.
pub(crate) fn lower(
    resources: &mut Vec<Rc<Resource>>,
    services: &[Rc<Service>],
    settings: &Settings,
    found: &mut Vec<Diagnostic>,
) -> GatewayApi {
    let mut api = GatewayApi::default();
    let is_ours = |it: &Rc<Resource>| {
        matches!(
            it.kind,
            Kind::KubernetesGateway(_) | Kind::HttpRoute(_) | Kind::GrpcRoute(_)
        )
    };
    if !resources.iter().any(is_ours) {
        return api;
    }
    let cluster = Cluster::new(resources, services, settings);
    let mut made = Vec::new();
    for resource in resources.iter() {
        if let Kind::KubernetesGateway(spec) = &resource.kind {
            made.extend(listeners::lower(&resource.meta, spec, &cluster, found));
        }
    }
    let mut tables = merge::Tables::default();
    let mut routes: Vec<_> = resources.iter().filter(|it| is_ours(it)).collect();
    // istiod compares the names with a `~` after them, so `shop-a` comes before `shop`.
    routes.order_by_key(|&it| {
        (
            age(it),
            &it.meta.namespace,
            format!("{}~", it.meta.name.value),
        )
    });
    for resource in routes {
        api.statuses
            .extend(status::settle(resource, &cluster, &mut tables, found));
    }
    for (resource, provenance) in tables.finish() {
        api.tables
            .insert(resource.meta.name.value.clone(), provenance);
        made.push(resource);
    }
    resources.extend(made.into_iter().map(Rc::new));
    resources.order_by(|a, b| seniority(a).cmp(&seniority(b)));
    api
}

fn seniority(it: &Resource) -> ((bool, Option<&str>), &str, &str) {
    (age(it), it.meta.name.as_str(), it.meta.namespace.as_str())
}

impl GatewayApi {
    /// Credits each rule of a lowered VirtualService to the route that it is written in.
    pub fn credit(&self, owner: &ResourceId, rules: &mut [Rule]) {
        let sources = self.provenance(owner).map_or(&[][..], |it| &it.rules);
        for (rule, (route, index)) in rules.iter_mut().zip(sources) {
            (rule.delegate, rule.index) = (Some(route.clone()), *index);
        }
    }

    /// A route on another namespace's Service counts only for callers in the route's own.
    pub fn bars(&self, owner: &ResourceId, namespace: &str) -> Option<Reason> {
        let parent = self.provenance(owner)?.foreign_parent?;
        (owner.namespace != namespace).then_some(Reason::ForOtherCallers { parent })
    }

    fn provenance(&self, owner: &ResourceId) -> Option<&Provenance> {
        self.tables.get(owner.lowered_as.as_ref()?)
    }
}

/// Keeps those lowered VirtualServices that are bound to this proxy. A route that is in none of
/// them gets its fate.
pub(crate) fn keep_attached(
    mesh: &Mesh,
    proxy: &Pod,
    routings: &mut Vec<Routing>,
    fates: &mut Vec<Fate>,
) {
    let statuses = mesh.route_statuses();
    if statuses.is_empty() {
        return;
    }
    let here = gateways_of(mesh, proxy);
    routings.retain(|it| {
        it.id.lowered_as.is_none()
            || it
                .spec
                .gateways
                .iter()
                .any(|name| here.contains(&name.value))
    });
    let rules = routings.iter().flat_map(|it| &it.http);
    let attached: HashSet<_> = rules
        .filter_map(|rule| Some(rule.delegate.as_ref()?.span))
        .collect();
    for status in statuses
        .iter()
        .filter(|it| !attached.contains(&it.route.span))
    {
        let parent = status
            .parents
            .first()
            .map_or(status.route.span, |it| it.span);
        let reason = status
            .fatal
            .map_or(Reason::NotAttached { parent }, |cause| {
                Reason::UnusableRoute { cause }
            });
        fates.push(status.route.fate(Outcome::LeftOut(reason)));
    }
}

/// The names by which a VirtualService is bound to this proxy.
fn gateways_of(mesh: &Mesh, proxy: &Pod) -> HashSet<SmolStr> {
    if !proxy.is_gateway() {
        return HashSet::from_iter([MESH_GATEWAY.into()]);
    }
    let targets = mesh.targets(proxy);
    let own = mesh
        .gateways()
        .filter(|it| it.passes_over(proxy, &targets).is_none());
    own.map(|it| format_smolstr!("{}/{}", it.config.id.namespace, it.config.id.istio_name()))
        .collect()
}

/// A resource that istiod makes from the one of this kind and `meta`.
fn made_from(kind: &'static str, meta: &Meta, name: SmolStr, span: Span, spec: Kind) -> Resource {
    let meta = Meta {
        name: at(name, meta.name.span),
        made_from: Some((kind, meta.name.value.clone())),
        ..meta.clone()
    };
    Resource {
        meta,
        span,
        kind: spec,
    }
}

fn at<T>(value: T, span: Span) -> Spanned<T> {
    Spanned { value, span }
}

fn text(value: &str, span: Span) -> Text {
    at(value.into(), span)
}

/// Why a condition is false.
#[derive(Clone, PartialEq)]
struct Fault {
    /// The Gateway API's name for it.
    reason: &'static str,
    span: Span,
    cause: String,
}

impl Fault {
    fn new(reason: &'static str, span: Span, cause: impl Into<String>) -> Self {
        Fault {
            reason,
            span,
            cause: cause.into(),
        }
    }
}
