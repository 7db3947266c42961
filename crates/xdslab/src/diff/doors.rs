//! The ways into a proxy: a filter chain of a listener, for one server name.

use std::net::SocketAddr;

use foldhash::HashMap;
use xds::{Layer, Node};

use super::overlap::covers;
use super::side::{Pair, Side};

const CHAIN_MATCH: &str = "envoy.config.listener.v3.FilterChainMatch";

#[derive(Clone)]
pub(super) struct Door<'a> {
    pub address: SocketAddr,
    pub server_name: Option<&'a str>,
    /// The rest of the chain's match.
    conditions: String,
    pub listener: &'a Node,
    /// The listener's name in traces.
    pub traced_as: &'a str,
    pub index: Option<usize>,
    pub chain: &'a Node,
    /// The settings of the connection manager or the TCP proxy.
    pub terminal: Option<&'a Node>,
    pub table: Option<&'a Node>,
    is_plumbing: bool,
}

/// Where some connections came in, and where they do now.
pub(super) struct Passage<'a> {
    /// The one of `doors` that says which connections these are.
    pub way: Door<'a>,
    pub version: usize,
    pub doors: [Option<Door<'a>>; 2],
}

pub(super) fn pair_up<'a>(pair: &Pair<'a>) -> Vec<Passage<'a>> {
    let all = pair.sides.each_ref().map(doors);
    let by_address = all.each_ref().map(|doors| {
        let mut by_address = HashMap::<_, Vec<_>>::default();
        doors
            .iter()
            .for_each(|door| by_address.entry(door.address).or_default().push(door));
        by_address
    });
    let mut passages = Vec::new();
    for version in [1, 0] {
        for way in &all[version] {
            let others = &by_address[1 - version];
            let anywhere = SocketAddr::new([0, 0, 0, 0].into(), way.address.port());
            let others = others.get(&way.address).or(others.get(&anywhere));
            let other = others.and_then(|doors| way.counterpart(doors));
            let is_listed = version == 0
                && other.is_some_and(|it| it.is_same_way(way) && it.address == way.address);
            if is_listed || (way.is_plumbing && other.is_none_or(|it| it.is_plumbing)) {
                continue;
            }
            let mut doors = [other.cloned(), other.cloned()];
            doors[version] = Some(way.clone());
            passages.push(Passage {
                way: way.clone(),
                version,
                doors,
            });
        }
    }
    passages
}

fn doors<'a>(side: &Side<'a>) -> Vec<Door<'a>> {
    let tables = side.snapshot.routes.iter();
    let tables: HashMap<_, _> = tables.map(|it| (Layer::Route.name_of(it), it)).collect();
    let mut doors = Vec::new();
    for (listener, original) in side
        .snapshot
        .listeners
        .iter()
        .zip(&side.atlas.snapshot.listeners)
    {
        let Some(address) = side.door_address(listener) else {
            continue;
        };
        let traced_as = Layer::Listener.name_of(original);
        for (index, chain) in xds::filter_chains(listener) {
            let terminal = xds::terminal(chain);
            let discovered = || tables.get(xds::table_of(terminal?)?).copied();
            let rest = chain
                .get("filter_chain_match")
                .map(|it| it.without("server_names"));
            let rest = rest.filter(|it| !it.fields().is_empty());
            let door = Door {
                address,
                server_name: None,
                conditions: rest.map_or(String::new(), |it| {
                    xds::message_to_json(&it, CHAIN_MATCH).to_string()
                }),
                listener,
                traced_as,
                index,
                chain,
                terminal,
                table: terminal
                    .and_then(|it| it.get("route_config"))
                    .or_else(discovered),
                is_plumbing: terminal.is_some_and(|it| side.atlas.is_plumbing_chain(traced_as, it)),
            };
            let names = chain.each("filter_chain_match.server_names");
            for name in names.iter().filter_map(Node::as_text) {
                doors.push(Door {
                    server_name: Some(name),
                    ..door.clone()
                });
            }
            doors.extend(names.is_empty().then_some(door));
        }
    }
    doors
}

impl Side<'_> {
    /// `None` for plumbing, and for a listener that no URL can name.
    pub fn door_address(&self, listener: &Node) -> Option<SocketAddr> {
        let is_plumbing = self
            .plumbing
            .has_listener(Layer::Listener.name_of(listener));
        xds::listener_address(listener).filter(|_| !is_plumbing)
    }
}

impl Door<'_> {
    fn is_same_way(&self, other: &Door) -> bool {
        (self.server_name, &self.conditions, self.index.is_some())
            == (other.server_name, &other.conditions, other.index.is_some())
    }

    /// The one of a listener's `doors` that takes all this door's connections, if one surely does.
    fn counterpart<'d, 'a>(&self, doors: &[&'d Door<'a>]) -> Option<&'d Door<'a>> {
        if let Some(same) = doors.iter().find(|it| it.is_same_way(self)) {
            return Some(same);
        }
        let is_wider = |door: &&&Door| {
            let names = (door.server_name, self.server_name);
            names
                .0
                .is_none_or(|wide| names.1.is_some_and(|own| covers(wide, own)))
        };
        let wider: Vec<_> = doors.iter().filter(is_wider).copied().collect();
        let is_sure =
            |door: &&Door| door.conditions.is_empty() || door.conditions == self.conditions;
        let closeness = |door: &&&Door| {
            (
                door.server_name.map(str::len),
                door.conditions.len(),
                door.index.is_some(),
            )
        };
        wider
            .iter()
            .max_by_key(closeness)
            .copied()
            .filter(|_| wider.iter().all(is_sure))
    }

    pub fn has_tls(&self) -> bool {
        let sniffed = self.chain.text("filter_chain_match.transport_protocol");
        self.server_name.is_some()
            || self.chain.get("transport_socket").is_some()
            || sniffed.is_some_and(|it| it == "tls")
    }

    pub fn is_http(&self) -> bool {
        self.terminal.and_then(xds::table_of).is_some()
    }
}
