//! The endpoints that are listed by hand, in EndpointSlices and Endpoints.

use std::net::IpAddr;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use manifest::{EndpointPort, EndpointSlice, Endpoints, Kind, Meta, Resource, Text};

use super::{Endpoint, EndpointHost, Pod};
use crate::Settings;

struct Listed<'a> {
    address: &'a Text,
    ready: bool,
    ports: &'a [EndpointPort],
    /// Kubernetes rewrites it from the Service's selector, if there is one.
    follows_selector: bool,
}

pub(super) struct Slices<'a> {
    /// By the Service's namespace and name.
    listed: HashMap<[&'a str; 2], Vec<Listed<'a>>>,
    pods: HashMap<IpAddr, Rc<Pod>>,
}

impl<'a> Slices<'a> {
    pub fn new(resources: &'a [Rc<Resource>], pods: &[Rc<Pod>]) -> Self {
        let mut slices = Slices {
            listed: HashMap::default(),
            pods: HashMap::default(),
        };
        for resource in resources {
            match &resource.kind {
                Kind::EndpointSlice(slice) => slices.add_slice(&resource.meta, slice),
                Kind::Endpoints(endpoints) => slices.add_endpoints(&resource.meta, endpoints),
                _ => {}
            }
        }
        if !slices.listed.is_empty() {
            (slices.pods).extend(pods.iter().map(|pod| (pod.ip, pod.clone())));
        }
        slices
    }

    fn add_slice(&mut self, meta: &'a Meta, slice: &'a EndpointSlice) {
        let Some(service) = meta.labels.text("kubernetes.io/service-name") else {
            return;
        };
        let manager = meta.labels.text("endpointslice.kubernetes.io/managed-by");
        let listed = self.listed.entry([&meta.namespace, service]).or_default();
        for endpoint in &slice.endpoints {
            let ready = endpoint
                .conditions
                .as_ref()
                .and_then(|it| it.ready.as_ref());
            listed.extend(endpoint.addresses.iter().map(|address| Listed {
                address,
                ready: ready.is_none_or(|ready| ready.value),
                ports: &slice.ports,
                follows_selector: manager == Some("endpointslice-controller.k8s.io"),
            }));
        }
    }

    fn add_endpoints(&mut self, meta: &'a Meta, endpoints: &'a Endpoints) {
        let listed = self
            .listed
            .entry([&meta.namespace, &meta.name])
            .or_default();
        for subset in &endpoints.subsets {
            for (addresses, ready) in [
                (&subset.addresses, true),
                (&subset.not_ready_addresses, false),
            ] {
                listed.extend(addresses.iter().map(|address| Listed {
                    address: &address.ip,
                    ready,
                    ports: &subset.ports,
                    follows_selector: true,
                }));
            }
        }
    }

    /// Adds to `members` those that are listed for the Service's port of this name.
    pub fn complete(
        &self,
        members: &mut Vec<Endpoint>,
        service: &Meta,
        port: &str,
        has_selector: bool,
        settings: &Settings,
    ) {
        let Some(listed) = self.listed.get(&[&*service.namespace, &**service.name]) else {
            return;
        };
        let mut known: HashSet<_> = members.iter().map(Endpoint::address).collect();
        for one in listed
            .iter()
            .filter(|one| !(has_selector && one.follows_selector))
        {
            let endpoint = self.endpoint(one, &service.namespace, port, settings);
            members.extend(endpoint.filter(|it| known.insert(it.address())));
        }
    }

    fn endpoint(
        &self,
        listed: &Listed,
        namespace: &str,
        port: &str,
        settings: &Settings,
    ) -> Option<Endpoint> {
        let is_wanted = |it: &&EndpointPort| it.name.as_ref().map_or("", |name| name) == port;
        let port = listed.ports.iter().find(is_wanted)?.port.as_ref()?.value;
        let ip = listed.address.parse().ok()?;
        let endpoint = match self.pods.get(&ip).filter(|pod| pod.namespace == namespace) {
            Some(pod) => Endpoint::of_pod(pod, settings),
            None => Endpoint::bare(EndpointHost::Ip(ip), port, listed.address.span),
        };
        Some(Endpoint {
            port,
            ready: listed.ready,
            ..endpoint
        })
    }
}
