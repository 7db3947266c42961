//! An Envoy whose configuration is given as it is, with no mesh around it.

mod dial;
mod identity;

use std::cell::OnceCell;
use std::net::{IpAddr, Ipv4Addr};
use std::rc::Rc;

use engine::{Proxy, Rejection};
use smol_str::{SmolStr, StrExt};
use source::Order;
use translate::{ClusterName, Translation};
use xds::{Layer, Node, Snapshot};

use crate::{Envoy, Rejected, dns};
pub use identity::IstioNode;

/// Endpoints that are names get addresses from here on, in a range that no real network routes.
const FIRST_NAMED: u32 = Ipv4Addr::new(198, 18, 0, 1).to_bits();

pub struct Standalone {
    pub as_written: Rc<Translation>,
    /// What runs: the same, with a name for everything that a trace refers to.
    pub translation: Rc<Translation>,
    pub istio: Option<IstioNode>,
    /// Whether its clusters are named as istiod names them.
    pub is_istios: bool,
    /// What Envoy would refuse before it even looks at the resources.
    refusals: Vec<Rejection>,
    /// The names among the endpoints, sorted.
    names: Vec<SmolStr>,
    running: OnceCell<Result<Rc<Envoy>, Rejected>>,
}

impl Standalone {
    pub fn new(mut snapshot: Snapshot, refusals: Vec<Rejection>) -> Standalone {
        let as_written = untranslated(snapshot.clone());
        snapshot.name_everything();
        Standalone {
            istio: snapshot.bootstrap.as_ref().and_then(IstioNode::of),
            is_istios: snapshot
                .clusters
                .iter()
                .any(|cluster| ClusterName::parse(Layer::Cluster.name_of(cluster)).is_some()),
            names: endpoint_names(&snapshot),
            translation: untranslated(snapshot),
            as_written,
            refusals,
            running: OnceCell::new(),
        }
    }

    /// In the state that the requests so far have left it in.
    pub fn envoy(&self) -> Result<Rc<Envoy>, Rejected> {
        self.running.get_or_init(|| self.start()).clone()
    }

    fn start(&self) -> Result<Rc<Envoy>, Rejected> {
        let started = match self.refusals.is_empty() {
            true => Proxy::new(self.snapshot()),
            false => Err(self.refusals.clone()),
        };
        Envoy::started(None, self.translation.clone(), started)
    }

    /// Puts a proxy that has taken updates in the place of the running one.
    pub(crate) fn show(&mut self, envoy: Rc<Envoy>) {
        self.as_written = envoy.translation.clone();
        self.translation = envoy.translation.clone();
        self.running = OnceCell::from(Ok(envoy));
    }

    pub(crate) fn stop(&mut self) {
        self.running.take();
    }

    /// Where requests come from unless they say: a sidecar's own app, or else the same machine.
    pub fn client(&self) -> IpAddr {
        let sidecar = self.istio.as_ref().filter(|node| node.is_sidecar);
        sidecar.map_or(Ipv4Addr::LOCALHOST.into(), |node| node.ip)
    }

    /// Every name that the proxy looks up exists.
    pub(crate) fn look_up(&self, name: &str) -> IpAddr {
        match self.names.binary_search(&name.to_ascii_lowercase_smolstr()) {
            _ if name == "localhost" => Ipv4Addr::LOCALHOST.into(),
            Ok(index) => Ipv4Addr::from_bits(FIRST_NAMED.wrapping_add(index as u32)).into(),
            Err(_) => dns::OUTSIDE.into(),
        }
    }

    pub(crate) fn has_name(&self, name: &str) -> bool {
        self.names.contains(&name.to_ascii_lowercase_smolstr())
    }

    fn snapshot(&self) -> &Snapshot {
        &self.translation.snapshot
    }
}

pub(crate) fn untranslated(snapshot: Snapshot) -> Rc<Translation> {
    let mut translation = Translation::default();
    translation.snapshot = snapshot;
    Rc::new(translation)
}

fn endpoint_names(snapshot: &Snapshot) -> Vec<SmolStr> {
    let inline = snapshot.clusters.iter();
    let inline = inline.filter_map(|cluster| cluster.get("load_assignment"));
    let groups = inline.flat_map(|assignment| assignment.each("endpoints"));
    let host = |endpoint: &Node| {
        let host = endpoint.text("endpoint.address.socket_address.address")?;
        let is_name = host.parse::<IpAddr>().is_err();
        is_name.then(|| host.to_ascii_lowercase_smolstr())
    };
    let endpoints = groups.flat_map(|group| group.each("lb_endpoints"));
    let mut names: Vec<_> = endpoints.filter_map(host).collect();
    names.order_by(Ord::cmp);
    names.dedup();
    names
}
