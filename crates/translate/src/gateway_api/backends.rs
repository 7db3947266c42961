//! Where a route's backends lead, and what is wrong with those that lead nowhere.

use manifest::gateway_api::{Backend, BackendRef, Blank, FilterType, or};
use manifest::{Destination, HttpRouteDestination, PortSelector};
use smol_str::{SmolStr, format_smolstr};

use super::rules::Lowering;
use super::{Fault, at, filters};

/// The reason for a backend that is written so that istiod cannot go on.
const UNREADABLE: &str = "InvalidDestination";

/// One that istiod cannot even name has no host.
pub(super) struct Resolved {
    pub destination: Destination,
    pub fault: Option<Fault>,
}

impl Lowering<'_> {
    /// A broken backend keeps its share of the requests, and fails them.
    pub fn destinations(
        &mut self,
        backends: &[BackendRef],
    ) -> Result<Vec<HttpRouteDestination>, Fault> {
        const EFFECT: &str = ", so requests sent here get a 500 (NC: no such cluster)";
        let mut destinations = Vec::new();
        for backend in backends
            .iter()
            .filter(|it| it.weight.as_deref() != Some(&0))
        {
            let Resolved { destination, fault } = self.resolve(&backend.target(), EFFECT)?;
            self.faults.extend(fault);
            let mut headers = None;
            for filter in &backend.filters {
                if !matches!(
                    filter.kind.value,
                    FilterType::RequestHeaders | FilterType::ResponseHeaders
                ) {
                    return Err(Fault::new(
                        "InvalidFilter",
                        filter.kind.span,
                        "on a backend, Istio takes only filters that change headers",
                    ));
                }
                filters::change_headers(filter, &mut headers)?;
            }
            let weight = Some(backend.weight.clone().unwrap_or(at(1, backend.span)));
            destinations.push(HttpRouteDestination {
                span: backend.span,
                destination,
                weight,
                headers,
            });
        }
        Ok(destinations)
    }

    /// `effect` ends the sentence about a fault.
    pub fn resolve(&mut self, backend: &Backend, effect: &str) -> Result<Resolved, Fault> {
        let (home, kind, cluster) = (
            self.route.meta.namespace.as_str(),
            self.route.kind.name(),
            self.cluster,
        );
        let (namespace, name, span) = (
            or(&backend.namespace, home),
            backend.name.as_str(),
            backend.span,
        );
        let fault = |reason, cause: String| Fault::new(reason, span, cause + effect);
        let nowhere = |fault| {
            Ok(Resolved {
                destination: Blank::blank(span),
                fault: Some(fault),
            })
        };
        let (group, to_kind) = backend.group_and_kind();
        if self.needs_grants && !cluster.grants(kind, home, [to_kind, namespace, name]) {
            return nowhere(fault(
                "RefNotPermitted",
                format!(
                    "no ReferenceGrant in {namespace} lets {kind}s of {home} use the {to_kind} {name}"
                ),
            ));
        }
        let host: SmolStr = match (group, to_kind) {
            ("", "Service") if name.contains('.') => {
                return Err(Fault::new(
                    UNREADABLE,
                    backend.name.span,
                    format!("a backend takes a Service's name, not a host such as {name}"),
                ));
            }
            ("", "Service") | ("multicluster.x-k8s.io", "ServiceImport") => {
                format_smolstr!("{name}.{namespace}.svc.{}", cluster.settings.cluster_domain)
            }
            ("networking.istio.io", "Hostname") if backend.namespace.is_some() => {
                return Err(Fault::new(
                    UNREADABLE,
                    span,
                    "a backend of the kind Hostname cannot have a `namespace`",
                ));
            }
            ("networking.istio.io", "Hostname") => name.into(),
            _ => {
                return nowhere(fault(
                    "InvalidKind",
                    format!("Istio cannot send to a {to_kind} of the group `{group}`"),
                ));
            }
        };
        let port = (backend.port.clone())
            .ok_or_else(|| Fault::new(UNREADABLE, span, "this backend has no `port`"))?;
        let service = cluster.service(namespace, &host);
        if service.is_some_and(|it| {
            !it.ports.is_empty()
                && it
                    .ports
                    .iter()
                    .all(|own| u32::from(own.number) != port.value)
        }) {
            let cause = format!("{name} has no port {}{effect}", port.value);
            self.unnoticed.push(Fault::new("IST0101", port.span, cause));
        }
        let missing = || match to_kind {
            "Hostname" => Fault::new(
                "BackendNotFound",
                span,
                format!("no ServiceEntry or Service in {namespace} has the host {name}"),
            ),
            _ => fault(
                "BackendNotFound",
                format!("the namespace {namespace} has no Service {name}"),
            ),
        };
        Ok(Resolved {
            fault: service.is_none().then(missing),
            destination: Destination {
                span,
                host: at(host.clone(), backend.name.span),
                subset: None,
                port: Some(PortSelector {
                    span: port.span,
                    number: Some(port),
                }),
            },
        })
    }
}
