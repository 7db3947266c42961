//! The indexes that the rules share, so that none scans the mesh for each resource.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};
use manifest::{Gateway, Kind, Labels, Meta, Resource, Text, VirtualService, WorkloadSelector};
use smol_str::{SmolStr, format_smolstr};
use source::{Diagnostic, Span};
use translate::lookup::full_gateway;
use translate::{Mesh, Pod, Service};

use super::Coverage;
use super::entrance::Entrance;

/// The name under `gateways` that stands for sidecars.
pub(super) const MESH: &str = "mesh";
/// In place of a namespace.
pub(super) const ANYWHERE: &str = "";

/// One pod of each workload, by namespace and label. The empty label stands for any.
type PodsByLabel<'a> = HashMap<[&'a str; 3], Vec<&'a Pod>>;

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
    pods: OnceCell<PodsByLabel<'a>>,
    /// The codes and places of what is reported already.
    told: HashSet<(&'static str, Span)>,
}

impl<'a> Survey<'a> {
    pub fn new(mesh: &'a Mesh, coverage: Coverage<'a>, validation: &[Diagnostic]) -> Self {
        let told = validation.iter().chain(mesh.diagnostics());
        let mut survey = Survey {
            mesh,
            coverage,
            written: Vec::new(),
            routings: Vec::new(),
            gateways: Vec::new(),
            services: Vec::new(),
            entrances: HashMap::default(),
            pods: OnceCell::new(),
            told: told.map(|it| (it.code, it.span)).collect(),
        };
        for resource in mesh.in_force() {
            survey.add(resource);
        }
        for service in mesh.services() {
            if service.is_kubernetes() && survey.is_written(service.span) {
                survey.services.push(service);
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

    pub fn is_told(&self, code: &'static str, span: Span) -> bool {
        self.told.contains(&(code, span))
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
        let pods = self.pods.get_or_init(|| pods_by_label(self.mesh));
        pods.get(&key).map_or(&[], Vec::as_slice)
    }

    /// Where a policy that is written in `namespace` applies.
    pub fn reach(&self, namespace: &'a str) -> &'a str {
        match self.mesh.settings().root_namespace == namespace {
            true => ANYWHERE,
            false => namespace,
        }
    }

    /// One pod of each workload that a policy in `home` is for.
    pub fn governed(&self, selector: Option<&'a WorkloadSelector>, home: &'a str) -> Vec<&'a Pod> {
        match selector {
            Some(selector) => self.selected(&selector.match_labels, self.reach(home)),
            None => self.pods_in(self.reach(home)).to_vec(),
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

fn pods_by_label(mesh: &Mesh) -> PodsByLabel<'_> {
    let (mut pods, mut workloads) = (PodsByLabel::default(), HashSet::default());
    for pod in mesh.pods().iter().filter(|pod| workloads.insert(pod.span)) {
        let labels = (pod.labels.iter()).map(|it| (it.key.as_str(), it.value.as_str()));
        for (key, value) in labels.chain([("", "")]) {
            for namespace in [pod.namespace.as_str(), ANYWHERE] {
                pods.entry([namespace, key, value]).or_default().push(pod);
            }
        }
    }
    pods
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
