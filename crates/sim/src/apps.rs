//! The programs at the end of the way.

use std::fmt;
use std::net::{IpAddr, SocketAddr};
use std::rc::Rc;

use engine::Address;
use foldhash::HashMap;
use translate::{Mesh, Pod};

use crate::{Behaviour, Network, split_authority};

/// Displays as `NS/POD`, or outside the cluster as `IP:PORT`.
#[derive(Clone, Debug)]
pub enum App {
    Pod(Rc<Pod>),
    Outside(SocketAddr),
}

impl App {
    pub fn at(mesh: &Mesh, address: SocketAddr) -> App {
        let pod = mesh.pod_at(address.ip()).cloned();
        pod.map_or(App::Outside(address), App::Pod)
    }
}

impl fmt::Display for App {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            App::Pod(pod) => write!(f, "{}/{}", pod.namespace, pod.name),
            App::Outside(address) => address.fmt(f),
        }
    }
}

/// How the app at each address answers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Apps {
    by_address: HashMap<SocketAddr, Behaviour>,
    by_pod: HashMap<IpAddr, Behaviour>,
    by_workload: HashMap<IpAddr, Behaviour>,
}

impl Apps {
    /// `key` is `IP:PORT`, `NS/POD`, `NS/WORKLOAD`, or a standalone proxy's endpoint `NAME:PORT`.
    /// Returns whether it names anything.
    #[must_use]
    pub fn set(&mut self, network: &Network, key: &str, behaviour: Behaviour) -> bool {
        let mesh = network.mesh();
        let named = || {
            let (name, port) = split_authority(key).ok()?;
            network.locate(&Address::Name(name, port?))
        };
        if let Some(address) = key.parse().ok().or_else(named) {
            self.by_address.insert(address, behaviour);
            return true;
        }
        let Some((namespace, name)) = key.split_once('/') else {
            return false;
        };
        if let Some(pod) = mesh.pod(namespace, name) {
            self.by_pod.insert(pod.ip, behaviour);
            return true;
        }
        let mut found = false;
        let pods = mesh.pods().iter();
        for pod in pods.filter(|pod| pod.namespace == namespace && pod.workload == name) {
            self.by_workload.insert(pod.ip, behaviour);
            found = true;
        }
        found
    }

    /// The narrowest setting wins.
    pub fn behaviour(&self, address: SocketAddr) -> Behaviour {
        let set = (self.by_address.get(&address))
            .or_else(|| self.by_pod.get(&address.ip()))
            .or_else(|| self.by_workload.get(&address.ip()));
        set.copied().unwrap_or_default()
    }
}
