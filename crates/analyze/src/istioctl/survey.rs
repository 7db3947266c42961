//! The indexes that the rules share, so that none scans the mesh for each resource.

use std::collections::{HashMap, HashSet};

use manifest::{Gateway, GatewayServer, Kind, Labels, Meta, Resource, Text, VirtualService};
use smol_str::{SmolStr, format_smolstr};
use source::Span;
use translate::lookup::{covers, full_gateway, patterns};
use translate::{Mesh, Pod, Service};

use super::Coverage;

/// The name under `gateways` that stands for sidecars.
pub(super) const MESH: &str = "mesh";
/// In place of a namespace.
pub(super) const ANYWHERE: &str = "";

pub(super) struct Survey<'a> {
    pub mesh: &'a Mesh,
    pub coverage: Coverage<'a>,
    /// Oldest first, as are the next two. None is assumed, or made from the Gateway API.
    pub written: Vec<&'a Resource>,
    pub routings: Vec<(&'a Meta, &'a VirtualService)>,
    pub gateways: Vec<(&'a Meta, &'a Gateway)>,
    /// The Kubernetes Services that are written.
    pub services: Vec<&'a Service>,
    /// By `namespace/name`, with those that are assumed.
    entrances: HashMap<SmolStr, Entrance<'a>>,
    /// One pod of each workload, by namespace and label. The empty label stands for any.
    pods: HashMap<[&'a str; 3], Vec<&'a Pod>>,
    /// Where the mesh's own findings are.
    told: HashSet<Span>,
}

/// A Gateway, and its servers by host.
pub(super) struct Entrance<'a> {
    pub spec: &'a Gateway,
    offers: Vec<Offer<'a>>,
    by_host: HashMap<&'a str, Vec<Offer<'a>>>,
}

/// One entry of a server's `hosts`.
#[derive(Clone, Copy)]
pub(super) struct Offer<'a> {
    pub server: &'a GatewayServer,
    /// Whose VirtualServices may serve it; `*` is anyone's.
    pub namespace: &'a str,
    pub host: &'a str,
}

impl<'a> Survey<'a> {
    pub fn new(mesh: &'a Mesh, coverage: Coverage<'a>) -> Self {
        let mut survey = Survey {
            mesh,
            coverage,
            written: Vec::new(),
            routings: Vec::new(),
            gateways: Vec::new(),
            services: Vec::new(),
            entrances: HashMap::new(),
            pods: HashMap::new(),
            told: mesh.diagnostics().iter().map(|it| it.span).collect(),
        };
        for resource in mesh.in_force() {
            survey.add(resource);
        }
        for service in mesh.services() {
            if service.is_kubernetes() && survey.is_written(service.span) {
                survey.services.push(service);
            }
        }
        let mut workloads = HashSet::new();
        for pod in mesh.pods().iter().filter(|pod| workloads.insert(pod.span)) {
            let labels = (pod.labels.iter()).map(|it| (it.key.as_str(), it.value.as_str()));
            for (key, value) in labels.chain([("", "")]) {
                for namespace in [pod.namespace.as_str(), ANYWHERE] {
                    let pods = survey.pods.entry([namespace, key, value]);
                    pods.or_default().push(pod);
                }
            }
        }
        survey
    }

    fn add(&mut self, resource: &'a Resource) {
        let meta = &resource.meta;
        if let Kind::Gateway(spec) = &resource.kind {
            (self.entrances).insert(name_of(meta), Entrance::new(spec, &meta.namespace));
        }
        if meta.made_from.is_some() || !self.is_written(resource.span) {
            return;
        }
        self.written.push(resource);
        match &resource.kind {
            Kind::VirtualService(spec) => self.routings.push((meta, spec)),
            Kind::Gateway(spec) => self.gateways.push((meta, spec)),
            _ => {}
        }
    }

    pub fn is_written(&self, span: Span) -> bool {
        (self.coverage.is_written)(span)
    }

    pub fn is_told(&self, span: Span) -> bool {
        self.told.contains(&span)
    }

    /// The Gateway that a VirtualService in `home` means by `written`.
    pub fn gateway(&self, written: &str, home: &str) -> Option<&Entrance<'a>> {
        self.entrances.get(&full_gateway(written, home))
    }

    /// One pod of each workload in `namespace`.
    pub fn pods_in(&self, namespace: &'a str) -> &[&'a Pod] {
        self.pods_with([namespace, "", ""])
    }

    /// One pod of each workload in `namespace` that has these labels.
    pub fn selected(&self, selector: &'a Labels, namespace: &'a str) -> Vec<&'a Pod> {
        let mut fewest = self.pods_in(namespace);
        for label in selector {
            let pods = self.pods_with([namespace, &label.key, label.value.as_str()]);
            if pods.len() < fewest.len() {
                fewest = pods;
            }
        }
        let mut pods = fewest.to_vec();
        pods.retain(|pod| selector.selects(&pod.labels));
        pods
    }

    fn pods_with(&self, key: [&'a str; 3]) -> &[&'a Pod] {
        self.pods.get(&key).map_or(&[], Vec::as_slice)
    }

    /// Where a policy that is written in `namespace` applies.
    pub fn reach(&self, namespace: &'a str) -> &'a str {
        match self.mesh.settings().root_namespace == namespace {
            true => ANYWHERE,
            false => namespace,
        }
    }

    /// Names for where a Gateway runs. Two that share one configure the same proxy.
    pub fn sites(&self, gateway: &'a Gateway) -> Vec<String> {
        let mut sites = vec![labels_text(&gateway.selector)];
        for pod in self.selected(&gateway.selector, ANYWHERE) {
            if pod.is_gateway() {
                sites.push(format!("{}/{}", pod.namespace, pod.workload));
            }
        }
        sites
    }

    /// One pod of each gateway that a VirtualService is bound to.
    pub fn gateway_pods(&self, meta: &Meta, spec: &VirtualService) -> Vec<&'a Pod> {
        let mut pods = Vec::new();
        for gateway in spec
            .gateways
            .iter()
            .filter_map(|it| self.gateway(it, &meta.namespace))
        {
            pods.extend(self.selected(&gateway.spec.selector, ANYWHERE));
        }
        pods.retain(|pod| pod.is_gateway());
        pods
    }

    pub fn full_host(&self, host: &str, meta: &Meta) -> SmolStr {
        self.mesh.settings().full_host(host, &meta.namespace)
    }
}

impl<'a> Entrance<'a> {
    fn new(spec: &'a Gateway, home: &'a str) -> Self {
        let (mut offers, mut by_host) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for server in &spec.servers {
            for host in &server.hosts {
                let offer = Offer::new(server, host, home);
                offers.push(offer);
                by_host.entry(offer.host).or_default().push(offer);
            }
        }
        Entrance {
            spec,
            offers,
            by_host,
        }
    }

    /// Those that have a name in common with `host`.
    pub fn offers(&self, host: &str) -> Vec<Offer<'a>> {
        let mut offers = Vec::new();
        if host.starts_with('*') {
            offers.clone_from(&self.offers);
            offers.retain(|it| covers(host, it.host) || covers(it.host, host));
        } else {
            for pattern in patterns(host) {
                offers.extend_from_slice(
                    self.by_host
                        .get(pattern.as_str())
                        .map_or(&[], Vec::as_slice),
                );
            }
        }
        offers
    }
}

impl<'a> Offer<'a> {
    pub fn new(server: &'a GatewayServer, written: &'a str, home: &'a str) -> Self {
        let (namespace, host) = written.split_once('/').unwrap_or(("*", written));
        let namespace = if namespace == "." { home } else { namespace };
        Offer {
            server,
            namespace,
            host,
        }
    }

    pub fn is_open_to(&self, namespace: &str) -> bool {
        self.namespace == "*" || self.namespace == namespace
    }
}

pub(super) fn name_of(meta: &Meta) -> SmolStr {
    format_smolstr!("{}/{}", meta.namespace, meta.name.value)
}

pub(super) fn labels_text(labels: &Labels) -> String {
    let mut text = String::new();
    for label in labels {
        let comma = if text.is_empty() { "" } else { ", " };
        text.extend([comma, &label.key, "=", label.value.as_str()]);
    }
    text
}

pub(super) fn is_for_sidecars(gateways: &[Text]) -> bool {
    gateways.is_empty() || gateways.iter().any(|name| name.value == MESH)
}

/// Whether a server's requests are read, and so follow `http` rules.
pub(super) fn reads_http(server: &GatewayServer) -> bool {
    let is = |name: &str| server.port.protocol.eq_ignore_ascii_case(name);
    let ends_tls = server.tls.as_ref().is_some_and(|tls| !tls.passes_through());
    ["HTTP", "HTTP2", "GRPC", "GRPC-Web", "HTTP_PROXY"]
        .into_iter()
        .any(is)
        || (is("HTTPS") && ends_tls)
}
