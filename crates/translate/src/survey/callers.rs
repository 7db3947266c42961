//! The pods that stand for all callers: a sidecar of each namespace, and a pod of each Gateway.

use std::cell::OnceCell;
use std::rc::Rc;

use foldhash::HashMap;
use manifest::{HttpMatch, Text};
use smol_str::{SmolStr, format_smolstr};

use crate::mesh::exports;
use crate::scope::routing::{MESH_GATEWAY, Routing, export_list, full_gateway};
use crate::scope::{Egress, egress_of};
use crate::{Mesh, Pod, Role};

/// How many namespaces are tried beyond those that a rule names.
const STRANGERS: usize = 3;

pub(super) struct Caller<'a> {
    pub pod: &'a Rc<Pod>,
    /// `mesh`, or a Gateway's `namespace/name`.
    pub gateway: SmolStr,
    egress: OnceCell<Vec<Egress<'a>>>,
}

pub(super) struct Callers<'a> {
    mesh: &'a Mesh,
    /// In the order of their namespaces.
    sidecars: Vec<Caller<'a>>,
    gateways: HashMap<SmolStr, Caller<'a>>,
}

impl<'a> Callers<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        let caller = |pod, gateway| Caller {
            pod,
            gateway,
            egress: OnceCell::new(),
        };
        let (mut sidecars, mut gateway_pods) = (Vec::<Caller>::new(), Vec::new());
        for pod in mesh.pods() {
            match (pod.role, sidecars.last_mut()) {
                (Role::Gateway, _) => gateway_pods.push(pod),
                (Role::Plain, _) => {}
                (_, Some(last)) if last.pod.namespace == pod.namespace => {
                    if pod.name == crate::assume::CLIENT {
                        last.pod = pod;
                    }
                }
                _ => sidecars.push(caller(pod, MESH_GATEWAY.into())),
            }
        }
        let mut gateways = HashMap::default();
        for gateway in mesh.gateways() {
            let id = &gateway.config.id;
            let name = format_smolstr!("{}/{}", id.namespace, id.name);
            let mut pods = gateway_pods.iter();
            if let Some(pod) = pods.find(|pod| gateway.passes_over(pod, &[]).is_none()) {
                gateways.insert(name.clone(), caller(pod, name));
            }
        }
        Callers {
            mesh,
            sidecars,
            gateways,
        }
    }

    pub fn within(&self, namespace: &str) -> Option<&Caller<'a>> {
        let order = |caller: &Caller| caller.pod.namespace.as_str().cmp(namespace);
        self.sidecars
            .get(self.sidecars.binary_search_by(order).ok()?)
    }

    pub fn near(&self, namespace: &str) -> Option<&Caller<'a>> {
        self.within(namespace).or(self.sidecars.first())
    }

    /// Those to which the VirtualService is bound and exported, the likeliest callers first.
    pub fn following(&self, routing: &Routing, for_sidecars: bool) -> Vec<&Caller<'a>> {
        let (spec, home) = (routing.spec, &routing.id.namespace);
        let audience = export_list(
            &spec.export_to,
            &self.mesh.settings().virtual_service_export_to,
        );
        let bound = |name: &Text| self.gateways.get(&full_gateway(name, home));
        let mut all: Vec<_> = spec.gateways.iter().filter_map(bound).collect();
        if for_sidecars {
            all.extend(self.within(home));
            all.extend(audience.iter().filter_map(|name| self.within(name)));
            let strangers = self.sidecars.iter().take(STRANGERS);
            all.extend(strangers.filter(|it| it.pod.namespace != *home));
        }
        all.retain(|caller| exports(audience, home, &caller.pod.namespace));
        all
    }
}

impl<'a> Caller<'a> {
    pub fn egress(&self, mesh: &'a Mesh) -> &[Egress<'a>] {
        self.egress.get_or_init(|| egress_of(mesh, self.pod))
    }

    /// Whether a match in the namespace `home` can hold for its requests to this port.
    pub fn may_meet(&self, condition: &HttpMatch, home: &str, port: Option<u16>) -> bool {
        let wanted = condition.port.as_deref().filter(|wanted| **wanted != 0);
        if wanted
            .zip(port)
            .is_some_and(|(wanted, port)| *wanted != u32::from(port))
        {
            return false;
        }
        if !condition.gateways.is_empty() {
            return self.is_listed(&condition.gateways, home);
        }
        let namespace = condition.source_namespace.as_deref();
        condition.source_labels.selects(&self.pod.labels)
            && namespace.is_none_or(|name| name.is_empty() || *name == self.pod.namespace)
    }

    fn is_listed(&self, gateways: &[Text], home: &str) -> bool {
        (gateways.iter()).any(|name| full_gateway(name, home) == self.gateway)
    }
}
