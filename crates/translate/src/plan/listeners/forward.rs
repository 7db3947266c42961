//! Where a connection that is not read as HTTP goes, and on what terms.

use std::time::Duration;

use manifest::{Destination, RouteDestination, Tunnel};
use smol_str::{SmolStr, format_smolstr};
use source::{Span, Spanned};

use super::Opening;
use crate::mesh::Dialect;
use crate::scope::Scope;
use crate::{ClusterName, Resolution, ResourceId, Service};

pub(crate) struct Forward {
    pub to: Upstreams,
    /// MongoDB's protocol is decoded on the way, for statistics.
    pub mongo: bool,
    pub idle_timeout: Option<Spanned<Duration>>,
    pub longest: Option<Spanned<Duration>>,
    /// The setting that keeps a client's address with one endpoint.
    pub hashes_source: Option<Span>,
    pub tunnel: Option<Tunnel>,
}

pub(crate) enum Upstreams {
    One(Spanned<ClusterName>),
    /// A name for statistics, and the clusters with their weights.
    Split(SmolStr, Vec<(Spanned<ClusterName>, Spanned<i32>)>),
}

/// To the service itself, as without any rule.
pub(super) fn to_service(scope: &Scope, service: &Service, opening: Opening) -> Forward {
    let value = ClusterName::whole(&service.host, opening.number);
    let to = Upstreams::One(Spanned {
        value,
        span: opening.span,
    });
    on_terms(to, scope, Some(service), "", opening)
}

/// To a subset of the service, for AUTO_PASSTHROUGH. Also returns the server name that asks for it.
pub(in crate::plan) fn relayed(
    scope: &Scope,
    service: &Service,
    subset: &str,
    opening: Opening,
) -> (SmolStr, Forward) {
    let value = ClusterName {
        subset: subset.into(),
        ..ClusterName::whole(&service.host, opening.number)
    };
    let (name, span) = (value.sni(), opening.span);
    let to = Upstreams::One(Spanned { value, span });
    let forward = on_terms(to, scope, Some(service), subset, opening);
    (
        name,
        Forward {
            tunnel: None,
            ..forward
        },
    )
}

/// `None` if the rule has no destination. The first one's DestinationRule sets the terms for all.
pub(in crate::plan) fn by_rule(
    scope: &Scope,
    routes: &[RouteDestination],
    owner: &ResourceId,
    opening: Opening,
) -> Option<Forward> {
    let resolve = |route: &RouteDestination| cluster(scope, &route.destination, owner, opening);
    let (first, service) = resolve(routes.first()?);
    if routes.len() == 1 {
        let subset = first.subset.clone();
        return Some(on_terms(
            Upstreams::One(first),
            scope,
            service,
            &subset,
            opening,
        ));
    }
    let shares = routes.iter().filter_map(|route| {
        let weight = route.weight.clone().filter(|weight| weight.value > 0)?;
        Some((resolve(route).0, weight))
    });
    let name = format_smolstr!("{}.{}", owner.name, owner.namespace);
    Some(on_terms(
        Upstreams::Split(name, shares.collect()),
        scope,
        service,
        "",
        opening,
    ))
}

fn cluster<'a>(
    scope: &Scope<'a>,
    destination: &Destination,
    owner: &ResourceId,
    opening: Opening,
) -> (Spanned<ClusterName>, Option<&'a Service>) {
    let host = scope
        .settings
        .full_host(&destination.host, &owner.namespace);
    let service = find(scope, &host);
    let written = destination.port.as_ref().map(|port| {
        let number = port.number.as_deref().copied().unwrap_or_default();
        u16::try_from(number).unwrap_or_default()
    });
    let value = ClusterName {
        host: match service.map(|it| &it.resolution) {
            Some(Resolution::Alias(target)) => target.clone(),
            _ => host,
        },
        port: written.unwrap_or_else(|| usual_port(scope, service, opening)),
        subset: destination.subset.as_deref().cloned().unwrap_or_default(),
    };
    (
        Spanned {
            value,
            span: destination.span,
        },
        service,
    )
}

pub(super) fn find<'a>(scope: &Scope<'a>, host: &str) -> Option<&'a Service> {
    [&scope.services, &scope.brought_in]
        .into_iter()
        .find_map(|services| {
            let index = services.binary_search_by(|it| it.host.as_str().cmp(host));
            services.get(index.ok()?).copied()
        })
}

/// A service's only port, or else the one that was called.
fn usual_port<'a>(scope: &Scope<'a>, service: Option<&'a Service>, opening: Opening) -> u16 {
    match service.map(|it| scope.ports(it)).as_deref() {
        Some([only]) => only.number,
        _ => opening.number,
    }
}

/// Port-level settings never count here, and a subset's only for hashing and tunnels.
fn on_terms(
    to: Upstreams,
    scope: &Scope,
    service: Option<&Service>,
    subset: &str,
    opening: Opening,
) -> Forward {
    let rule = service.and_then(|it| scope.destination_rules.for_client(it, scope.proxy));
    let policy = rule.and_then(|rule| rule.policy);
    let own = rule.and_then(|rule| rule.subset(subset)?.traffic_policy.as_deref());
    let limits = policy.and_then(|it| it.connection_pool.as_ref()?.tcp.as_ref());
    let by_source = rule.and_then(|rule| rule.connection_hash(subset)?.use_source_ip.as_ref());
    let tunnelling = if subset.is_empty() { policy } else { own };
    Forward {
        to,
        mongo: opening.dialect == Dialect::Mongo,
        idle_timeout: limits.and_then(|it| it.idle_timeout.clone()),
        longest: limits.and_then(|it| it.max_connection_duration.clone()),
        hashes_source: by_source.filter(|on| on.value).map(|on| on.span),
        tunnel: tunnelling.and_then(|it| it.tunnel.clone()),
    }
}
