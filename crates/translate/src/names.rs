//! What istiod takes the hosts and gateways that a rule names to mean.

use foldhash::HashSet;
use manifest::{Kind, Resource, Text};
use smol_str::{SmolStr, format_smolstr};

use crate::Mesh;
use crate::mesh::destinations;
use crate::scope::routing::{MESH_GATEWAY, full_gateway};

/// A name that does not say all that it means.
pub struct Name<'a> {
    pub written: &'a Text,
    pub meaning: Meaning,
}

pub enum Meaning {
    /// A short host, in full.
    Host(SmolStr),
    /// `service.namespace`, which DNS would complete to this host, and istiod does not.
    NotCompleted(SmolStr),
    Sidecars,
    /// `name` is `namespace/name`.
    Gateway {
        name: SmolStr,
        exists: bool,
    },
}

pub struct Names<'a> {
    mesh: &'a Mesh,
    gateways: HashSet<SmolStr>,
}

impl<'a> Names<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let ids = mesh.gateways().map(|gateway| gateway.config.id);
        let gateways = ids.map(|id| format_smolstr!("{}/{}", id.namespace, id.istio_name()));
        Names {
            mesh,
            gateways: gateways.collect(),
        }
    }

    /// One for each place where it is written.
    pub fn of<'r>(&self, resource: &'r Resource) -> Vec<Name<'r>> {
        let home = &resource.meta.namespace;
        let (mut hosts, mut gateways) = (Vec::new(), Vec::new());
        match &resource.kind {
            Kind::DestinationRule(spec) => hosts.push(&spec.host),
            Kind::VirtualService(spec) => {
                hosts.extend(&spec.hosts);
                hosts.extend(destinations(spec).map(|(it, _)| &it.host));
                gateways.extend(&spec.gateways);
                for condition in spec.http.iter().flat_map(|rule| &rule.matches) {
                    gateways.extend(&condition.gateways);
                }
                for condition in spec.tls.iter().flat_map(|rule| &rule.matches) {
                    gateways.extend(&condition.gateways);
                }
                for condition in spec.tcp.iter().flat_map(|rule| &rule.matches) {
                    gateways.extend(&condition.gateways);
                }
            }
            _ => {}
        }
        let mut names = Vec::new();
        for written in hosts {
            names.extend((self.host(written, home)).map(|meaning| Name { written, meaning }));
        }
        for written in gateways {
            let meaning = self.gateway(written, home);
            names.push(Name { written, meaning });
        }
        names
    }

    fn host(&self, written: &str, home: &str) -> Option<Meaning> {
        let settings = self.mesh.settings();
        let full = settings.full_host(written, home);
        if full != written {
            return Some(Meaning::Host(full));
        }
        let (name, namespace) = written.trim_end_matches(".svc").split_once('.')?;
        let meant = settings.full_host(name, namespace);
        let is_meant = namespace == home || self.mesh.service(&meant).is_some();
        (is_meant && name != "*" && self.mesh.service(written).is_none())
            .then_some(Meaning::NotCompleted(meant))
    }

    fn gateway(&self, written: &str, home: &str) -> Meaning {
        if written == MESH_GATEWAY {
            return Meaning::Sidecars;
        }
        let name = full_gateway(written, home);
        let exists = self.gateways.contains(&name);
        Meaning::Gateway { name, exists }
    }
}
