//! Whether connections are encrypted, and with whose certificates.

use std::rc::Rc;

use manifest::{ClientTls, Subset, Text, TlsMode};
use smol_str::{SmolStr, format_smolstr};
use source::Order;

use super::passes_through;
use crate::mesh::peers::{PeerPolicies, PeerRuling};
use crate::mesh::{MergedRule, Policy, Resolution};
use crate::{Endpoint, Pod, Port, SendCause, Service, Settings};

#[derive(Clone, Copy)]
pub(crate) enum Transport<'a> {
    Plain,
    /// Istio's mTLS to whoever has a sidecar.
    Automatic,
    /// Istio's mTLS to everyone.
    IstioMutual(&'a ClientTls),
    /// TLS with the user's own certificates or authorities.
    Originated(&'a ClientTls),
    /// TLS is asked for with a Secret that this proxy may not read, so it sends plain text.
    CredentialWithheld(&'a Text),
}

/// Which endpoints are marked as taking automatic mTLS.
#[derive(Clone, Copy)]
pub(crate) enum Marking<'a> {
    /// Those with a sidecar, unless a PeerAuthentication disables it for them.
    ByPolicy(&'a PeerPolicies),
    /// A DestinationRule's `tls` decides, even one that the cluster itself does not follow.
    ByRule(&'a ClientTls),
}

/// A proxy that is to call a service.
pub(crate) struct Caller<'a> {
    pub proxy: &'a Pod,
    pub settings: &'a Settings,
    pub peers: &'a PeerPolicies,
    pub service: &'a Service,
    pub rule: Option<&'a MergedRule<'a>>,
}

impl Marking<'_> {
    /// Why the endpoint is not marked, if it is not.
    pub fn unmarked(self, service: &Service, endpoint: &Endpoint) -> Option<SendCause> {
        match self {
            Marking::ByRule(tls) if tls.effective_mode() != TlsMode::IstioMutual => {
                Some(SendCause::Rule(tls.span))
            }
            _ if !endpoint.has_sidecar => Some(SendCause::ServerHasNoSidecar(endpoint.span)),
            Marking::ByRule(_) => None,
            Marking::ByPolicy(peers) => refusal(peers, service, endpoint).map(SendCause::Policy),
        }
    }
}

/// The ruling by which an endpoint's sidecar takes no mutual TLS.
pub(in crate::plan) fn refusal(
    peers: &PeerPolicies,
    service: &Service,
    endpoint: &Endpoint,
) -> Option<PeerRuling> {
    let namespace = match endpoint.namespace.is_empty() {
        true => &service.namespace,
        false => &endpoint.namespace,
    };
    let policies = peers.for_workload(namespace, &endpoint.labels);
    policies.on(Some(endpoint.port)).disabling()
}

impl<'a> Caller<'a> {
    pub fn transport(
        &self,
        port: &Port,
        subset: Option<&'a Subset>,
        policy: &Policy<'a>,
    ) -> Transport<'a> {
        let Some(tls) = policy.tls else {
            return match self.not_automatic(port, subset) {
                None => Transport::Automatic,
                Some(_) => Transport::Plain,
            };
        };
        match tls.effective_mode() {
            TlsMode::Disable => Transport::Plain,
            TlsMode::IstioMutual => Transport::IstioMutual(tls),
            TlsMode::Simple | TlsMode::Mutual => match secret_name(tls) {
                Some(name) if !self.may_read_secrets() => Transport::CredentialWithheld(name),
                _ => Transport::Originated(tls),
            },
        }
    }

    /// A sidecar may only if the rule picks it out.
    fn may_read_secrets(&self) -> bool {
        !self.proxy.has_sidecar() || self.rule.is_some_and(|rule| rule.has_selector())
    }

    /// Why automatic mTLS is not set up for the cluster, if it is not.
    pub fn not_automatic(&self, port: &Port, subset: Option<&'a Subset>) -> Option<SendCause> {
        let service = self.service;
        if service.mesh_external {
            return Some(SendCause::OutsideMesh(service.id.span));
        }
        if let Some(span) = self.settings.auto_mtls_off {
            return Some(SendCause::AutomaticOff(span));
        }
        let own = self.rule.and_then(|rule| rule.own_policy(subset));
        let is_dialled = service.resolution == Resolution::Passthrough
            || passes_through(own.and_then(|policy| policy.load_balancer.as_ref()));
        // Envoy knows nothing of an address that the app picked, so it is mTLS to all or to none.
        let mut members = service.members(port).peekable();
        if is_dialled && (members.peek().is_none() || !members.all(|one| one.has_sidecar)) {
            return Some(SendCause::NotAllHaveSidecars(service.id.span));
        }
        // Here istiod looks no further than the namespace, whatever a workload's policy says.
        let wide = self.peers.of_namespace(&service.namespace);
        wide.disabling().map(SendCause::Policy)
    }

    pub fn marking(&self, port: &Port, subset: Option<&'a Subset>) -> Marking<'a> {
        let written = self
            .rule
            .and_then(|it| it.endpoint_tls(subset, port.number));
        written.map_or(Marking::ByPolicy(self.peers), Marking::ByRule)
    }

    /// Whether Envoy is told of the endpoints, and so can treat each in its own way.
    pub fn knows_endpoints(&self, port: &Port, subset: Option<&'a Subset>) -> bool {
        let passes = |subset| {
            let policy = self.rule.map(|it| it.cluster_policy(subset, port.number));
            passes_through(policy.and_then(|it| it.load_balancer))
        };
        self.service.resolution != Resolution::Passthrough && !passes(subset) && !passes(None)
    }
}

fn secret_name(tls: &ClientTls) -> Option<&Text> {
    let is_secret = |name: &&Text| !name.is_empty() && !name.starts_with("configmap://");
    tls.credential_name.as_ref().filter(is_secret)
}

/// The names that a certificate of the service may have, in order.
pub(super) fn identities(service: &Service, settings: &Settings) -> Rc<[SmolStr]> {
    let members = service.ports.iter().flat_map(|port| service.members(port));
    let listed = service
        .subject_alt_names
        .iter()
        .map(|name| name.value.clone());
    let mut names: Vec<_> = members
        .filter_map(|one| one.identity.clone())
        .chain(listed)
        .collect();
    names.order_by(SmolStr::cmp);
    names.dedup();
    for name in names.clone() {
        let path = name
            .strip_prefix("spiffe://")
            .and_then(|rest| rest.split_once("/ns/"));
        let Some((_, path)) = path else { continue };
        for alias in &settings.trust_domain_aliases {
            names.push(format_smolstr!("spiffe://{}/ns/{path}", alias.value));
        }
    }
    names.order_by(SmolStr::cmp);
    names.dedup();
    names.into()
}
