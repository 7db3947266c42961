//! Finds things in one proxy's configuration, and their places in the text.

use std::net::SocketAddr;

use engine::trace::RouteId;
use engine::{Address, Proxy};
use foldhash::HashMap;
use sim::{Behaviour, Standalone};
use source::{Location, Span};
use translate::{Fate, Mesh, Outcome, Part, Pod, Translation};
use xds::{Node, Origin, Snapshot};

use super::{Layer, Lines, Link, NodeId};
use crate::Lab;
use crate::lab::pod_name;

pub(crate) struct Atlas<'a> {
    pub(super) lab: &'a Lab,
    pub mesh: &'a Mesh,
    /// A proxy has a pod, or is standalone.
    pub pod: Option<&'a Pod>,
    pub standalone: Option<&'a Standalone>,
    pub snapshot: &'a Snapshot,
    translation: &'a Translation,
    /// None if Envoy would refuse the configuration.
    pub(super) proxy: Option<&'a Proxy>,
    /// Each with its place in its layer.
    resources: HashMap<(Layer, &'a str), (usize, &'a Node)>,
    /// By route configuration and virtual host.
    rule_fates: HashMap<(&'a str, &'a str), Vec<&'a Fate>>,
}

impl<'a> Atlas<'a> {
    pub fn new(
        lab: &'a Lab,
        pod: Option<&'a Pod>,
        translation: &'a Translation,
        proxy: Option<&'a Proxy>,
    ) -> Self {
        let snapshot = &translation.snapshot;
        let mut resources = HashMap::default();
        for layer in Layer::WITH_SECRETS {
            for (place, node) in resources_of(snapshot, layer).enumerate() {
                resources.insert(
                    (layer, xds::Layer::from(layer).name_of(node)),
                    (place, node),
                );
            }
        }
        let mut rule_fates: HashMap<_, Vec<_>> = HashMap::default();
        for fate in &translation.fates {
            if let (Part::Rule { .. }, Some(place)) = (&fate.part, &fate.place) {
                rule_fates
                    .entry((&*place.route_config, &*place.virtual_host))
                    .or_default()
                    .push(fate);
            }
        }
        Atlas {
            lab,
            mesh: lab.network.mesh(),
            pod,
            standalone: lab.network.standalone(),
            snapshot,
            translation,
            proxy,
            resources,
            rule_fates,
        }
    }

    pub fn of_envoy(lab: &'a Lab, envoy: &'a sim::Envoy) -> Self {
        Atlas::new(
            lab,
            envoy.pod.as_deref(),
            &envoy.translation,
            Some(&envoy.proxy),
        )
    }

    pub fn layer(&self, layer: Layer) -> impl Iterator<Item = &'a Node> {
        resources_of(self.snapshot, layer)
    }

    /// Whether the configuration is Envoy's own, and shows no sign of having come from istiod.
    pub fn is_plain(&self) -> bool {
        self.standalone.is_some_and(|it| !it.is_istios)
    }

    pub fn lines(&self, origin: Origin) -> Option<Lines> {
        self.lab.lines(origin.span()?)
    }

    pub fn is_assumed(&self, origin: Origin) -> bool {
        origin.span().is_some_and(|span| self.lab.is_assumed(span))
    }

    pub fn link(&self, node: NodeId, origin: Origin) -> Link {
        Link {
            node: Some(node),
            lines: self.lines(origin),
        }
    }

    pub fn line_link(&self, origin: Origin) -> Link {
        Link {
            node: None,
            lines: self.lines(origin),
        }
    }

    pub fn resource(&self, id: &NodeId) -> Option<&'a Node> {
        // An endpoint's id has the name of its cluster, which its assignment need not share.
        let of_cluster = (id.layer == Layer::Endpoint).then(|| self.assignment(&id.resource));
        let named = || self.find(id.layer, &id.resource).map(|(_, node)| node);
        of_cluster.flatten().or_else(named)
    }

    /// With its place among the clusters.
    pub fn cluster(&self, name: &str) -> Option<(usize, &'a Node)> {
        self.find(Layer::Cluster, name)
    }

    fn find(&self, layer: Layer, name: &str) -> Option<(usize, &'a Node)> {
        let resources: &HashMap<(Layer, &str), _> = &self.resources;
        resources.get(&(layer, name)).copied()
    }

    pub fn table_names(&self) -> impl Iterator<Item = &'a str> {
        let tables = self.snapshot.tables();
        tables.map(|table| xds::Layer::Route.name_of(table))
    }

    pub fn resources(&self) -> &'a [std::rc::Rc<manifest::Resource>] {
        &self.lab.input.contents.resources
    }

    pub fn fates(&self) -> &'a [Fate] {
        &self.translation.fates
    }

    pub fn table(&self, name: &str) -> Option<&'a Node> {
        self.find(Layer::Route, name).map(|(_, table)| table)
    }

    pub fn hosts(&self, table: &str) -> &'a [Node] {
        self.table(table).map_or(&[], |it| it.each("virtual_hosts"))
    }

    /// The endpoints that a cluster discovers or holds.
    pub fn assignment(&self, cluster: &str) -> Option<&'a Node> {
        let (_, cluster) = self.cluster(cluster)?;
        match xds::assignment_of(cluster) {
            Some(name) => self.find(Layer::Endpoint, name).map(|(_, node)| node),
            None => cluster.get("load_assignment"),
        }
    }

    pub fn host_id(&self, table: &str, index: usize) -> NodeId {
        let name = self.hosts(table).get(index).map_or("", name_of);
        NodeId::new(Layer::Route, table).part(name)
    }

    pub fn route_id(&self, route: &RouteId) -> NodeId {
        self.host_id(&route.table, route.virtual_host)
            .part(route.route)
    }

    pub fn endpoint_id(&self, cluster: &str, address: &Address) -> NodeId {
        NodeId::new(Layer::Endpoint, cluster).part(address)
    }

    /// Each with why it is there, and its share of the cluster's requests.
    pub fn endpoints(&self, cluster: &str) -> Vec<(Address, Origin, f64)> {
        let assignment = self.assignment(cluster);
        let shares = self.proxy.map(|proxy| proxy.endpoint_shares(cluster));
        let shares: HashMap<Address, f64> = shares.into_iter().flatten().collect();
        let localities = assignment.map_or(&[][..], |it| it.each("endpoints"));
        let endpoint = |node: &Node| {
            let address = address_of(node)?;
            let share = shares.get(&address).copied().unwrap_or(0.0);
            Some((address, node.origin, share))
        };
        localities
            .iter()
            .flat_map(|it| it.each("lb_endpoints"))
            .filter_map(endpoint)
            .collect()
    }

    /// Whether a burst of like requests spreads over the cluster's endpoints by their shares.
    pub fn spreads(&self, cluster: &str) -> bool {
        !self.proxy.is_some_and(|it| it.picks_by_request(cluster))
    }

    pub fn pod_at(&self, address: &Address) -> Option<&'a Pod> {
        self.mesh.pod_at(socket(address)?.ip()).map(|pod| &**pod)
    }

    /// The key in `upstreams` for the app at `address`, and how it answers now.
    pub fn app(&self, address: &Address) -> (String, Behaviour) {
        let key = self
            .pod_at(address)
            .map_or_else(|| address.to_string(), pod_name);
        let network = &self.lab.network;
        let behaviour = network.locate(address).map(|at| network.apps.behaviour(at));
        (key, behaviour.unwrap_or_default())
    }

    pub fn app_misbehaves(&self, address: &Address) -> bool {
        self.app(address).1 != Behaviour::Ok
    }

    fn rule_fates(&self, table: &str, host: &str) -> Vec<&'a Fate> {
        let fates: &HashMap<(&str, &str), _> = &self.rule_fates;
        fates.get(&(table, host)).cloned().unwrap_or_default()
    }

    pub fn dropped_from(&self, table: &str, host: &str) -> Vec<&'a Fate> {
        let mut fates = self.rule_fates(table, host);
        fates.retain(|fate| matches!(fate.outcome, Outcome::LeftOut(_)));
        fates
    }

    pub fn is_written_host(&self, table: &str, host: &Node) -> bool {
        let cites_a_rule =
            |route: &Node| route.at("metadata.filter_metadata.istio.config").is_some();
        match self.standalone {
            None => !self.rule_fates(table, name_of(host)).is_empty(),
            Some(_) => self.is_plain() || host.each("routes").iter().any(cites_a_rule),
        }
    }

    pub fn is_plumbing_host(&self, host: &Node) -> bool {
        self.translation.plumbing.has_virtual_host(name_of(host))
    }

    pub fn is_plumbing_chain(&self, listener: &str, tcp_proxy: &Node) -> bool {
        let plumbing = &self.translation.plumbing;
        plumbing.has_listener(listener)
            || tcp_proxy
                .text("cluster")
                .is_some_and(|it| plumbing.has_cluster(it))
    }
}

impl Lab {
    pub(crate) fn lines(&self, span: Span) -> Option<Lines> {
        let lines = self.input.sources.locate(span).map(Lines::from);
        lines.filter(|it| it.file < self.linked_files)
    }

    pub(crate) fn is_assumed(&self, span: Span) -> bool {
        let at = self.input.sources.locate(span);
        at.is_some_and(|at| Lines::from(at).file == self.input.files.len())
    }
}

impl From<Location> for Lines {
    fn from(Location { file, start, end }: Location) -> Self {
        // A block scalar ends at the start of the next line.
        let last = if end.column == 1 {
            end.line.saturating_sub(1)
        } else {
            end.line
        };
        Lines {
            file,
            first: start.line,
            last: last.max(start.line),
        }
    }
}

fn name_of(node: &Node) -> &str {
    node.text("name").map_or("", |name| name)
}

fn socket(address: &Address) -> Option<SocketAddr> {
    match address {
        Address::Ip(address) => Some(*address),
        _ => None,
    }
}

pub(crate) fn address_of(lb_endpoint: &Node) -> Option<Address> {
    let address = lb_endpoint.at("endpoint.address")?;
    if let Some(path) = address.text("pipe.path") {
        return Some(Address::Local(path.clone()));
    }
    let host = address.text("socket_address.address")?;
    let port = u16::try_from(address.int("socket_address.port_value").unwrap_or(0)).ok()?;
    Some(match host.parse() {
        Ok(ip) => Address::Ip(SocketAddr::new(ip, port)),
        Err(_) => Address::Name(host.clone(), port),
    })
}

/// The routes include the tables inside listeners.
fn resources_of(snapshot: &Snapshot, layer: Layer) -> impl Iterator<Item = &Node> {
    let inline = (layer == Layer::Route).then(|| snapshot.inline_tables());
    snapshot
        .layer(layer.into())
        .iter()
        .chain(inline.into_iter().flatten())
}
