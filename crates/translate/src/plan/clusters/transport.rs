//! Whether connections are encrypted, and with whose certificates.

use std::rc::Rc;

use manifest::{ClientTls, Subset, Text, TlsMode};
use smol_str::{SmolStr, format_smolstr};
use source::Order;

use super::{Callee, passes_through};
use crate::mesh::{Policy, Resolution};
use crate::{Port, Service, Settings};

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

impl<'a> Callee<'a> {
    pub(super) fn transport(
        &self,
        port: &Port,
        subset: Option<&'a Subset>,
        policy: &Policy<'a>,
    ) -> Transport<'a> {
        let Some(tls) = policy.tls else {
            return match self.expects_mtls(port, subset) {
                true => Transport::Automatic,
                false => Transport::Plain,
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
        !self.scope.proxy.has_sidecar() || self.rule.is_some_and(|rule| rule.has_selector())
    }

    /// Whether automatic mTLS is set up for the cluster.
    fn expects_mtls(&self, port: &Port, subset: Option<&'a Subset>) -> bool {
        if self.service.mesh_external || self.scope.settings.auto_mtls_off.is_some() {
            return false;
        }
        let own = self.rule.and_then(|rule| rule.own_policy(subset));
        let is_dialled = self.service.resolution == Resolution::Passthrough
            || passes_through(own.and_then(|policy| policy.load_balancer.as_ref()));
        // Envoy knows nothing of an address that the app picked, so it is mTLS to all or to none.
        let mut members = self.service.members(port).peekable();
        !is_dialled || (members.peek().is_some() && members.all(|one| one.has_sidecar))
    }

    pub(super) fn marks_sidecars(&self, port: &Port, subset: Option<&'a Subset>) -> bool {
        let mode = self
            .rule
            .and_then(|rule| rule.endpoint_tls_mode(subset, port.number));
        mode.is_none_or(|mode| mode == TlsMode::IstioMutual)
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
