//! Finds the pod that a name stands for.

use std::rc::Rc;

use manifest::schema::notation::likely_meant;
use sim::Sender;
use translate::assume::CLIENT;
use translate::{Mesh, Pod};

use super::{Lab, LabError, pod_name};

impl Lab {
    /// The pods that requests can start from, as `NS/POD`. A gateway stands for a client outside
    /// it. With Envoy's own configuration, the client's address.
    pub fn senders(&self) -> Vec<String> {
        if self.network.standalone().is_some() {
            return self.sender().into_iter().collect();
        }
        let pods = self.network.mesh().pods().iter();
        pods.map(|pod| pod_name(pod)).collect()
    }

    /// The one of the [`senders`](Self::senders) that requests start from unless they name another.
    pub fn sender(&self) -> Result<String, LabError> {
        Ok(match self.sender_named(None)? {
            Sender::Pod(pod) => pod_name(&pod),
            Sender::Address(ip) => ip.to_string(),
        })
    }

    pub(super) fn sender_named(&self, name: Option<&str>) -> Result<Sender, LabError> {
        let Some(standalone) = self.network.standalone() else {
            return self.pod(name).map(Sender::Pod);
        };
        let usual = self.from.as_ref().and_then(|from| from.parse().ok());
        let ip = match name {
            Some(name) => name
                .parse()
                .map_err(|_| LabError::NotAnAddress(name.to_owned()))?,
            None => usual.unwrap_or(standalone.client()),
        };
        Ok(Sender::Address(ip))
    }
}

/// `name` is a pod's or a workload's, with `NS/` in front unless it is in `home` or unambiguous.
pub(super) fn find<'a>(
    mesh: &'a Mesh,
    name: Option<&str>,
    home: &str,
) -> Result<&'a Rc<Pod>, LabError> {
    if let Some(gateway) = name.is_none().then(|| mesh.default_gateway()).flatten() {
        return Ok(gateway);
    }
    let name = name.unwrap_or(CLIENT);
    let found = match name.split_once('/') {
        Some((namespace, name)) => within(mesh, namespace, name),
        None => within(mesh, home, name).or_else(|| only_one(mesh, name)),
    };
    found.ok_or_else(|| unknown(mesh, name))
}

fn within<'a>(mesh: &'a Mesh, namespace: &str, name: &str) -> Option<&'a Rc<Pod>> {
    let is_replica = |pod: &&Rc<Pod>| pod.namespace == namespace && pod.workload == name;
    (mesh.pod(namespace, name)).or_else(|| mesh.pods().iter().find(is_replica))
}

fn only_one<'a>(mesh: &'a Mesh, name: &str) -> Option<&'a Rc<Pod>> {
    let pods = mesh.pods().iter();
    let mut named = pods.filter(|pod| pod.name == name || pod.workload == name);
    let namespace = &named.next()?.namespace;
    let unambiguous = named.all(|other| other.namespace == *namespace);
    within(mesh, namespace, name).filter(|_| unambiguous)
}

fn unknown(mesh: &Mesh, name: &str) -> LabError {
    const LISTED: usize = 5;
    let names: Vec<_> = mesh.pods().iter().map(|pod| pod_name(pod)).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let hint = match (likely_meant(name, &names), names.split_at_checked(LISTED)) {
        (Some(meant), _) => format!("did you mean `{meant}`?"),
        _ if names.is_empty() => "the input has no pods".to_owned(),
        (_, Some((first, [_, ..]))) => format!("name one such as {}", first.join(", ")),
        _ => format!("name one of {}", names.join(", ")),
    };
    let name = name.to_owned();
    LabError::UnknownPod { name, hint }
}
