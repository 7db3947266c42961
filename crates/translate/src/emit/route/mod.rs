//! Routes: a match, an action, and what is done on the way.

mod cors;
mod fault;
mod forward;
mod hashing;
mod headers;
mod matching;
mod percent;
mod reply;
mod retry;

use foldhash::HashMap;
use manifest::{ConsistentHash, Destination, HttpRoute};
use smol_str::{SmolStr, format_smolstr};
use xds::{Message, Node, Origin};

use self::headers::HeaderChanges;
use self::retry::Retries;
use super::config_path;
use super::connection_manager::{CORS_FILTER, FAULT_FILTER};
use super::proto::{filled, istio_metadata, only};
use crate::plan::{Affinity, Route, Share};
use crate::plumbing::{ALLOW_ANY, BLOCK_ALL};
use crate::{ClusterName, Resolution, ResourceId, Service, Settings};

/// What all of a proxy's routes share.
pub(super) struct RouteParts<'a> {
    settings: &'a Settings,
    retries: Retries<'a>,
    affinity: &'a Affinity<'a>,
}

/// Where a rule is being translated.
struct Site<'a> {
    parts: &'a RouteParts<'a>,
    owner: &'a ResourceId,
    port: u16,
    /// Whether a redirect that names no scheme is taken to keep `https`.
    has_tls: bool,
    hosts: Hosts<'a>,
    metadata: Node,
}

/// What is known of destinations' hosts.
enum Hosts<'a> {
    /// A sidecar looks only at the ExternalName Services that have the listener's port.
    Aliases(&'a HashMap<&'a str, &'a SmolStr>),
    /// A gateway looks at every service.
    Services(&'a HashMap<&'a str, &'a Service>),
}

impl<'a> RouteParts<'a> {
    pub(super) fn new(affinity: &'a Affinity<'a>, settings: &'a Settings) -> Self {
        let retries = Retries::new(settings.default_retries.as_ref());
        RouteParts {
            settings,
            retries,
            affinity,
        }
    }

    /// For a Service that no VirtualService steers.
    pub(super) fn default_route(&self, cluster: &ClusterName) -> Node {
        let hash = self.affinity.hash(&cluster.host, "", Some(cluster.port));
        let action = forward::with_timeout(only("cluster", cluster), None)
            .set_all("hash_policy", hash.and_then(hashing::policy))
            .set_some("retry_policy", self.retries.policy(None));
        only("name", "default")
            .set("match", matching::route_match(None, false))
            .set("route", action)
            .set("decorator", decorator(&cluster.host, cluster.port, "/*"))
            .because(Origin::Default(&"Istio's default route to a Service"))
    }

    pub(super) fn written(
        &self,
        owner: &ResourceId,
        port: u16,
        routes: &[Route],
        aliases: &HashMap<&str, &SmolStr>,
    ) -> Vec<Node> {
        let site = self.site(owner, port, Hosts::Aliases(aliases));
        routes.iter().map(|route| site.route(route)).collect()
    }

    pub(super) fn on_gateway(
        &self,
        share: &Share,
        services: &HashMap<&str, &Service>,
    ) -> Vec<Node> {
        let mut site = self.site(share.owner, share.port, Hosts::Services(services));
        site.has_tls = share.has_tls;
        share.routes.iter().map(|route| site.route(route)).collect()
    }

    fn site<'b>(&'b self, owner: &'b ResourceId, port: u16, hosts: Hosts<'b>) -> Site<'b> {
        let path = config_path("virtual-service", owner);
        Site {
            parts: self,
            owner,
            port,
            has_tls: false,
            hosts,
            metadata: istio_metadata(only("config", path)).into(),
        }
    }
}

pub(super) fn block_all() -> Node {
    only("name", BLOCK_ALL)
        .set("match", matching::route_match(None, false))
        .set("direct_response", only("status", 502))
        .into()
}

pub(super) fn allow_any(cluster: Node) -> Node {
    let action = forward::with_timeout(only("cluster", cluster), None);
    only("name", ALLOW_ANY)
        .set("match", matching::route_match(None, false))
        .set("route", action)
        .into()
}

impl Site<'_> {
    fn route(&self, route: &Route) -> Node {
        let Route { rule, condition } = *route;
        let mut headers = HeaderChanges::default();
        headers.add(rule.headers.as_deref());
        // With nothing to choose between, the destination's changes become the route's.
        let sole = match &rule.route[..] {
            [sole] => Some(sole),
            _ => None,
        };
        headers.add(sole.and_then(|sole| sole.headers.as_deref()));
        let (kind, action) = match (&rule.redirect, &rule.direct_response) {
            (Some(redirect), _) => (
                "redirect",
                reply::redirect(redirect, self.port, self.has_tls),
            ),
            (_, Some(response)) => ("direct_response", reply::direct_response(response)),
            _ => ("route", forward::action(self, rule, headers.authority)),
        };
        let by_segment = self.owner.lowered_as.is_some();
        let path = matching::path_pattern(condition, by_segment);
        let named = sole.filter(|sole| !sole.destination.host.is_empty());
        let operation = match named.map(|sole| self.cluster(&sole.destination)) {
            Some(cluster) => decorator(&cluster.host, cluster.port, &path),
            None => decorator(self.owner.istio_name(), self.port, &path),
        };
        let message = Message::new()
            .set_some("name", name(route))
            .set("match", matching::route_match(condition, by_segment))
            .set_some(
                kind,
                Some(action).filter(|_| rule.redirect.as_deref().is_none_or(reply::is_supported)),
            )
            .set("metadata", self.metadata.clone())
            .set("decorator", operation)
            .set_some("typed_per_filter_config", filter_configs(rule))
            .set_some(
                "stat_prefix",
                condition.and_then(|c| filled(&c.stat_prefix)),
            );
        headers.write(message).because(rule.span)
    }

    /// Without a port of its own, a destination gets the listener's, even if its Service lacks it.
    /// Only a gateway sees that a Service has just one.
    fn cluster(&self, destination: &Destination) -> ClusterName {
        let host = (self.parts.settings).full_host(&destination.host, &self.owner.namespace);
        let (mut target, mut port) = (None, self.port);
        match self.hosts {
            Hosts::Aliases(aliases) => target = aliases.get(host.as_str()).copied(),
            Hosts::Services(services) => {
                let service = services.get(host.as_str());
                if let Some(Resolution::Alias(name)) = service.map(|it| &it.resolution) {
                    target = Some(name);
                }
                if let Some([sole]) = service.map(|it| &it.ports[..]) {
                    port = sole.number;
                }
            }
        }
        ClusterName {
            host: target.cloned().unwrap_or(host),
            port: destination.port_number().unwrap_or(port),
            subset: destination.subset.as_deref().cloned().unwrap_or_default(),
        }
    }

    fn hash(&self, destination: &Destination) -> Option<&ConsistentHash> {
        let host = (self.parts.settings).full_host(&destination.host, &self.owner.namespace);
        let subset = destination.subset.as_ref().map_or("", |name| name);
        (self.parts.affinity).hash(&host, subset, destination.port_number())
    }

    fn cluster_node(&self, destination: &Destination) -> Node {
        // A Gateway API backend that is not granted, or of an unknown kind, has no host.
        if destination.host.is_empty() {
            return Node::from("UnknownService").because(destination.span);
        }
        Node::from(&self.cluster(destination)).because(destination.span)
    }
}

fn name(route: &Route) -> Option<Node> {
    let rule = filled(&route.rule.name);
    let Some(suffix) = route.condition.and_then(|one| filled(&one.name)) else {
        return rule.map(Node::from);
    };
    let rule = rule.map_or("", |name| name);
    Some(Node::from(format_smolstr!("{rule}.{}", suffix.value)).because(suffix.span))
}

/// Names the route's spans in traces.
fn decorator(target: &SmolStr, port: u16, path: &str) -> Message {
    only(
        "operation",
        source::joined(&[target, ":", &port.to_string(), path]),
    )
}

fn filter_configs(rule: &HttpRoute) -> Option<Message> {
    let fault = rule.fault.as_deref().map(fault::config);
    let cors = rule.cors_policy.as_deref().map(cors::config);
    (fault.is_some() || cors.is_some()).then(|| {
        Message::new()
            .set_some(CORS_FILTER, cors)
            .set_some(FAULT_FILTER, fault)
    })
}
