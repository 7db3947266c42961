//! Listeners: which one takes a connection, and which of its filter chains.

mod chain;
mod chain_match;
mod inspect;
mod tcp;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::rc::Rc;

use smol_str::SmolStr;
use xds::Origin;

pub(crate) use chain::Downstream;
use chain::FilterChain;
use chain_match::{Facts, Fit};
use inspect::Inspectors;

use crate::cluster::address;
use crate::compile::{Compiler, Config, Gap};
use crate::run::Run;
use crate::stats::{Counter, Scope};
use crate::trace::DroppedChain;
use crate::{Address, Event, Flag, Reply};

const LISTENER: &str = "envoy.config.listener.v3.Listener";

/// Each of these keeps its own gaps.
const PARTS: [&str; 3] = ["filter_chains", "default_filter_chain", "listener_filters"];

/// The active listeners.
#[derive(Default)]
pub(crate) struct Listeners {
    by_address: RefCell<BTreeMap<SocketAddr, Rc<Listener>>>,
    /// None takes a connection until the proxy has all its first configuration.
    pub held_back: Cell<bool>,
}

impl Listeners {
    /// Rejects the addresses that another listener has.
    pub fn add(&self, listener: &Rc<Listener>, cx: &mut Compiler<'_>) {
        for (at, origin) in &listener.addresses {
            if let Some(other) = self.by_address.borrow_mut().insert(*at, listener.clone()) {
                cx.reject(*origin, address_taken(&other.name, *at));
            }
        }
    }

    pub fn open(&self, listener: &Rc<Listener>) {
        for (at, _) in &listener.addresses {
            self.by_address.borrow_mut().insert(*at, listener.clone());
        }
    }

    pub fn close(&self, listener: &Listener) {
        for (at, _) in &listener.addresses {
            self.by_address.borrow_mut().remove(at);
        }
    }

    pub fn owner(&self, at: SocketAddr) -> Option<SmolStr> {
        Some(self.by_address.borrow().get(&at)?.name.clone())
    }

    /// The listener on exactly this address, else the wildcard one on its port.
    fn find(&self, ip: IpAddr, port: u16, bound_only: bool) -> Option<Rc<Listener>> {
        let wildcard = match ip {
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let all = self.by_address.borrow();
        let mut found = [ip, wildcard]
            .into_iter()
            .filter_map(|ip| all.get(&SocketAddr::new(ip, port)));
        found
            .find(|listener| listener.bound || !bound_only)
            .cloned()
    }

    pub fn accept(&self, run: &mut Run<'_>) -> Reply {
        let connection = run.call.connection;
        let original = connection.destination;
        let port = connection.captured_to.unwrap_or(original.port());
        let first = self.find(original.ip(), port, true);
        let Some(first) = first.filter(|_| !self.held_back.get()) else {
            run.note(Origin::Parent, || Event::NoListener { port });
            return Reply::Refused;
        };
        if first.hands_off
            && let Some(owner) = self.find(original.ip(), original.port(), false)
            && !Rc::ptr_eq(&owner, &first)
        {
            first.announce(true, run);
            return owner.serve(original, run);
        }
        let restored = first.hands_off || first.inspectors.restores_destination;
        first.serve(
            if restored {
                original
            } else {
                SocketAddr::new(original.ip(), port)
            },
            run,
        )
    }
}

pub(crate) fn address_taken(owner: &str, at: SocketAddr) -> String {
    format!("listener \"{owner}\" already has the address {at}")
}

/// Where a listener takes TCP connections.
fn addresses(config: Config<'_>, cx: &mut Compiler<'_>) -> Vec<(SocketAddr, Origin)> {
    let mut found = Vec::new();
    let owners = std::iter::once(config).chain(config.children("additional_addresses"));
    for written in owners.filter_map(|owner| owner.child("address")) {
        match address(written) {
            Address::Ip(_) if written.word("socket_address.protocol") == "UDP" => {}
            // The system picks a free port for each listener on port 0.
            Address::Ip(at) if at.port() == 0 => {}
            Address::Ip(at) => found.push((at, written.origin)),
            Address::Name(host, _) => {
                cx.reject(written.origin, format!("\"{host}\" is not an IP address"));
            }
            Address::Local(_) => {}
        }
    }
    found
}

pub(crate) struct Listener {
    name: SmolStr,
    pub addresses: Vec<(SocketAddr, Origin)>,
    origin: Origin,
    bound: bool,
    hands_off: bool,
    inspectors: Inspectors,
    chains: Vec<FilterChain>,
    default_chain: Option<FilterChain>,
    stats: Rc<Scope>,
    gaps: Vec<Gap>,
}

impl Listener {
    pub fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> Listener {
        let mark = cx.mark();
        cx.gaps_in(config, LISTENER, &PARTS);
        let outbound = config.word("traffic_direction") == "OUTBOUND";
        let mut chains: Vec<FilterChain> = Vec::new();
        for (index, written) in config.children("filter_chains").enumerate() {
            let chain = FilterChain::compile(written, Some(index), outbound, cx);
            let twin = chains
                .iter()
                .any(|earlier| earlier.matcher.overlaps(&chain.matcher));
            if twin && !config.has("filter_chain_matcher") {
                cx.reject(
                    written.origin,
                    "two filter chains of a listener match the same connections",
                );
            }
            chains.push(chain);
        }
        let needs_chain = config.word("address.socket_address.protocol") != "UDP"
            && !config.has("api_listener")
            && !config.has("fcds_config");
        if needs_chain && chains.is_empty() && !config.has("default_filter_chain") {
            cx.reject(config.origin, "a listener needs a filter chain");
        }
        let at = address(config.child("address").unwrap_or(config)).to_string();
        let default_chain = config.child("default_filter_chain");
        Listener {
            name: config.word("name").into(),
            origin: config.origin,
            bound: config.flag("bind_to_port") != Some(false),
            hands_off: config.is_on("use_original_dst"),
            inspectors: Inspectors::compile(config, cx),
            chains,
            default_chain: default_chain
                .map(|chain| FilterChain::compile(chain, None, outbound, cx)),
            stats: cx.resources.stats.scope(
                "listener",
                config.string("stat_prefix").as_deref().unwrap_or(&at),
            ),
            addresses: addresses(config, cx),
            gaps: cx.gaps_since(mark),
        }
    }

    fn announce(&self, handed_off: bool, run: &mut Run<'_>) {
        run.note(self.origin, || Event::Listener {
            name: self.name.clone(),
            handed_off,
        });
        run.pass(&self.gaps);
    }

    fn serve(&self, destination: SocketAddr, run: &mut Run<'_>) -> Reply {
        self.announce(false, run);
        let facts = self.inspectors.inspect(run.call, destination);
        run.visit = run.call.trace.then(|| Box::new(facts.visit(run.now)));
        let closest = self.closest(&facts);
        let matched = closest
            .filter(|(fit, _)| fit.is_whole())
            .map(|(_, chain)| chain);
        let chosen = matched.or(self.default_chain.as_ref());
        run.note(chosen.map_or(self.origin, |chain| chain.origin), || {
            Event::FilterChain {
                listener: self.name.clone(),
                chosen: chosen.map(|chain| chain.id.clone()),
                dropped: closest
                    .map(|(fit, _)| self.dropped(&facts, fit))
                    .unwrap_or_default(),
            }
        });
        let Some(chain) = chosen else {
            self.stats.count(Counter::NoFilterChain);
            run.log.flags.raise(Flag::NoRoute);
            run.log.details = Some(SmolStr::new_static("filter_chain_not_found"));
            return Reply::Closed;
        };
        self.stats.count(Counter::DownstreamConnections);
        chain.serve(&facts, run)
    }

    fn closest(&self, facts: &Facts<'_>) -> Option<(Fit, &FilterChain)> {
        let by_port = |chain: &FilterChain| chain.matcher.port_fit(facts.destination.port());
        let best = self.chains.iter().map(by_port).max()?;
        let candidates = self.chains.iter().filter(|chain| by_port(chain) == best);
        let fits = candidates.map(|chain| (chain.matcher.fit(facts), chain));
        fits.max_by_key(|(fit, _)| *fit)
    }

    fn dropped(&self, facts: &Facts<'_>, closest: Fit) -> Vec<DroppedChain> {
        let drop = |chain: &FilterChain| {
            let (criterion, outranked) = chain.matcher.fit(facts).dropped_at(closest)?;
            Some(DroppedChain {
                chain: chain.id.clone(),
                origin: chain.origin,
                criterion,
                outranked,
            })
        };
        self.chains.iter().filter_map(drop).collect()
    }
}
