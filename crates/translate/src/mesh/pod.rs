//! A pod, whether it was written or a workload made it.

use std::net::IpAddr;

use manifest::{ContainerPort, Labels};
use smol_str::SmolStr;
use source::Span;

use super::Locality;
use crate::Settings;

pub(super) const WORKLOAD_NAME: &str = "service.istio.io/workload-name";
pub(crate) const CANONICAL_NAME: &str = "service.istio.io/canonical-name";
pub(crate) const CANONICAL_REVISION: &str = "service.istio.io/canonical-revision";

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pod {
    pub name: SmolStr,
    pub namespace: SmolStr,
    /// The Deployment or the like that made it, or else its own name.
    pub workload: SmolStr,
    pub labels: Labels,
    pub annotations: Labels,
    pub ip: IpAddr,
    pub service_account: SmolStr,
    /// The ports that its containers declare.
    pub ports: Vec<ContainerPort>,
    pub ready: bool,
    pub locality: Locality,
    /// Empty if it is not known.
    pub node: SmolStr,
    /// Its own DNS name, and the name of the headless Service under which it has it.
    pub dns_name: Option<(SmolStr, SmolStr)>,
    pub role: Role,
    /// The Pod or workload as written.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// An app with a proxy beside it.
    Sidecar,
    /// A proxy alone.
    Gateway,
    /// An app alone.
    Plain,
}

impl Settings {
    pub(super) fn identity(&self, namespace: &str, account: &str) -> SmolStr {
        source::joined(&[
            "spiffe://",
            &self.trust_domain,
            "/ns/",
            namespace,
            "/sa/",
            account,
        ])
    }
}

impl Pod {
    pub fn has_sidecar(&self) -> bool {
        self.role == Role::Sidecar
    }

    /// The SPIFFE name in its certificate.
    pub fn identity(&self, settings: &Settings) -> SmolStr {
        settings.identity(&self.namespace, &self.service_account)
    }

    /// The value of the first of these labels that it has.
    pub(crate) fn label(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| self.labels.text(name))
    }

    pub(super) fn key(&self) -> (&str, &str) {
        (&self.namespace, &self.name)
    }
}
