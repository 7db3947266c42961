//! VirtualServices as a proxy in one namespace sees them, be it a sidecar or a gateway.

mod delegates;
mod merge;

use std::ops::Deref;

use manifest::{HttpRoute, Text, VirtualService};
use smol_str::{SmolStr, StrExt, format_smolstr};
use source::Order;

pub(crate) use self::delegates::Delegates;
use crate::excerpt::Excerpt;
use crate::mesh::{Config, exports, span_of};
use crate::{Mesh, Reason, ResourceId};

/// The name that stands for all sidecars in a list of gateways.
pub(crate) const MESH_GATEWAY: &str = "mesh";

/// A VirtualService that has hosts.
pub(crate) struct Routing<'a> {
    pub id: ResourceId,
    pub spec: &'a VirtualService,
    /// In full and in lower case.
    pub hosts: Vec<Text>,
    /// Its `http` rules, each followed by those that it delegates to.
    pub http: Vec<Rule<'a>>,
    /// Why it is not for this proxy. It is kept so that its rules can be shown where they are missed.
    pub barred: Option<Reason>,
}

pub(crate) struct Rule<'a> {
    pub spec: RuleSpec<'a>,
    /// Its place among its own VirtualService's rules.
    pub index: usize,
    /// The delegate, HTTPRoute or GRPCRoute that it is written in.
    pub delegate: Option<ResourceId>,
    /// Why it makes no route for any proxy.
    pub dropped: Option<Reason>,
}

/// A `Cow` would give every rule the room of an owned one.
pub(crate) enum RuleSpec<'a> {
    Written(&'a HttpRoute),
    /// A delegate's, merged with the rule that delegates, and with its names in full.
    Merged(Box<HttpRoute>),
}

impl Deref for RuleSpec<'_> {
    type Target = HttpRoute;

    fn deref(&self) -> &HttpRoute {
        match self {
            RuleSpec::Written(rule) => rule,
            RuleSpec::Merged(rule) => rule,
        }
    }
}

/// In order of precedence, and barred only by `exportTo`.
pub(crate) fn for_namespace<'a>(mesh: &'a Mesh, namespace: &str) -> Vec<Routing<'a>> {
    within(mesh, namespace, &Excerpt::default())
}

pub(super) fn within<'a>(mesh: &'a Mesh, namespace: &str, excerpt: &Excerpt) -> Vec<Routing<'a>> {
    let (settings, delegates) = (mesh.settings(), Delegates::new(mesh));
    let default = &settings.virtual_service_export_to;
    let mut routings = Vec::new();
    let kept = mesh.virtual_services_where(|meta, spec| {
        !spec.hosts.is_empty() && excerpt.has_rules(meta.name.span)
    });
    for Config { id, spec } in kept {
        let in_full = |host: &Text| Text {
            value: (settings.full_host(host, &id.namespace)).to_ascii_lowercase_smolstr(),
            span: host.span,
        };
        let mut http = delegates.expand(spec, &id.namespace);
        mesh.gateway_api.credit(&id, &mut http);
        routings.push(Routing {
            hosts: spec.hosts.iter().map(in_full).collect(),
            http,
            barred: not_exported(
                export_list(&spec.export_to, default),
                &id.namespace,
                namespace,
            )
            .or_else(|| mesh.gateway_api.bars(&id, namespace)),
            id,
            spec,
        });
    }
    // The narrower the audience, the higher the precedence; age only breaks ties.
    routings.order_by_key(|routing| {
        let public = is_public(export_list(&routing.spec.export_to, default));
        let is_near = routing.id.namespace == namespace;
        // A Gateway API route in the caller's namespace beats even an older VirtualService.
        let is_own_route = is_near && routing.id.lowered_as.is_some();
        (public, !public && !is_near, !is_own_route)
    });
    routings
}

/// A resource's `exportTo`, or else the mesh's default for its kind.
pub fn export_list<'a>(own: &'a [Text], default: &'a [Text]) -> &'a [Text] {
    if own.is_empty() { default } else { own }
}

pub fn is_public(export_to: &[Text]) -> bool {
    export_to.is_empty() || export_to.iter().any(|entry| entry.value == "*")
}

pub(crate) fn not_exported(list: &[Text], owner: &str, viewer: &str) -> Option<Reason> {
    let export_to = span_of(list)?;
    (!exports(list, owner, viewer)).then_some(Reason::NotExported { export_to })
}

pub(crate) fn only_gateways(list: &[Text]) -> Option<Reason> {
    let gateways = span_of(list)?;
    let for_sidecars = list.iter().any(|name| name.value == MESH_GATEWAY);
    (!for_sidecars).then_some(Reason::OnlyGateways { gateways })
}

/// The gateway that a rule in `namespace` means by `written`, as `namespace/name` or `mesh`.
pub fn full_gateway(written: &str, namespace: &str) -> SmolStr {
    if written == MESH_GATEWAY {
        return written.into();
    }
    let (namespace, name) = match (written.split_once('/'), written.split_once('.')) {
        (Some((".", name)), _) => (namespace, name),
        (Some(both), _) => both,
        // The older spelling is a DNS name: `name.namespace.svc.cluster.local`.
        (None, Some((name, rest))) => (rest.split('.').next().unwrap_or(rest), name),
        (None, None) => (namespace, written),
    };
    format_smolstr!("{namespace}/{name}")
}
