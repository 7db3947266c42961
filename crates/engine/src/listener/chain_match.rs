//! How closely a filter chain fits a connection.
//!
//! Envoy keeps the closest chains on each criterion in turn and never goes back. That is the same
//! as taking the greatest list of scores, and then finding no chain if that list holds a miss.

use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use smol_str::{SmolStr, StrExt};

use crate::access_log::Visit;
use crate::cidr::Cidr;
use crate::compile::{Compiler, Config};
use crate::trace::Criterion;

const MISS: u32 = 0;
const UNSET: u32 = 1;
const EXACT: u32 = u32::MAX;

const CRITERIA: [Criterion; 9] = [
    Criterion::DestinationPort,
    Criterion::DestinationIp,
    Criterion::ServerName,
    Criterion::Transport,
    Criterion::ApplicationProtocol,
    Criterion::DirectSourceIp,
    Criterion::SourceType,
    Criterion::SourceIp,
    Criterion::SourcePort,
];

/// What a listener knows of a connection.
pub(super) struct Facts<'a> {
    pub source: SocketAddr,
    pub destination: SocketAddr,
    pub server_name: Option<&'a str>,
    pub transport: &'static str,
    pub protocols: &'a [SmolStr],
}

impl Facts<'_> {
    pub fn visit(&self, started: Duration) -> Visit {
        Visit {
            started,
            client: self.source,
            local: self.destination,
            server_name: self.server_name.map(SmolStr::from),
            request: None,
            termination: None,
        }
    }
}

/// A score for each of `CRITERIA`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit([u32; CRITERIA.len()]);

impl Fit {
    pub fn is_whole(self) -> bool {
        !self.0.contains(&MISS)
    }

    /// Where this chain fell out, and whether only because another was closer.
    pub fn dropped_at(self, closest: Fit) -> Option<(Criterion, bool)> {
        let mut scores = CRITERIA.into_iter().zip(self.0).zip(closest.0);
        let ((criterion, own), _) = scores.find(|((_, own), best)| *own == MISS || own < best)?;
        Some((criterion, own != MISS))
    }
}

#[derive(Default)]
pub(super) struct ChainMatch {
    port: Option<u16>,
    destinations: Vec<Cidr>,
    server_names: Vec<SmolStr>,
    transport: Option<SmolStr>,
    protocols: Vec<SmolStr>,
    direct_sources: Vec<Cidr>,
    local_source: Option<bool>,
    sources: Vec<Cidr>,
    source_ports: Vec<u16>,
}

impl ChainMatch {
    pub fn compile(config: Config<'_>, cx: &mut Compiler<'_>) -> ChainMatch {
        let names = config.strings("server_names");
        let server_names: Vec<_> = names
            .map(|name| name.to_ascii_lowercase_smolstr())
            .collect();
        for name in &server_names {
            if name.contains('*') && !name.starts_with("*.") {
                let message = format!(
                    "the server name \"{name}\" may have a wildcard only as \"*.\" at its start"
                );
                cx.reject(config.origin_of("server_names"), message);
            }
        }
        ChainMatch {
            port: config.number("destination_port"),
            destinations: Cidr::compile_all(config, "prefix_ranges", cx),
            server_names,
            transport: config.string("transport_protocol"),
            protocols: config.strings("application_protocols").collect(),
            direct_sources: Cidr::compile_all(config, "direct_source_prefix_ranges", cx),
            local_source: match config.word("source_type") {
                "SAME_IP_OR_LOOPBACK" => Some(true),
                "EXTERNAL" => Some(false),
                _ => None,
            },
            sources: Cidr::compile_all(config, "source_prefix_ranges", cx),
            source_ports: config.numbers("source_ports"),
        }
    }

    /// Whether some connection fits both equally well, which Envoy does not allow.
    pub fn overlaps(&self, other: &ChainMatch) -> bool {
        self.port == other.port
            && self.transport == other.transport
            && self.local_source == other.local_source
            && share(&self.destinations, &other.destinations)
            && share(&self.server_names, &other.server_names)
            && share(&self.protocols, &other.protocols)
            && share(&self.direct_sources, &other.direct_sources)
            && share(&self.sources, &other.sources)
            && share(&self.source_ports, &other.source_ports)
    }

    /// The first of the scores, which is quick to work out and rules most chains out.
    pub fn port_fit(&self, port: u16) -> u32 {
        match self.port {
            None => UNSET,
            Some(own) if own == port => EXACT,
            Some(_) => MISS,
        }
    }

    pub fn fit(&self, facts: &Facts<'_>) -> Fit {
        let (source, destination) = (facts.source, facts.destination);
        let local = source.ip().is_loopback() || source.ip() == destination.ip();
        Fit([
            self.port_fit(destination.port()),
            longest_prefix(&self.destinations, destination.ip()),
            best(&self.server_names, |name| {
                server_name_score(name, facts.server_name?)
            }),
            best(self.transport.as_slice(), |name| {
                (name == facts.transport).then_some(EXACT)
            }),
            // The client's order of preference decides.
            best(&self.protocols, |name| {
                let place = facts.protocols.iter().position(|offered| offered == name)?;
                Some(EXACT - place as u32)
            }),
            longest_prefix(&self.direct_sources, source.ip()),
            equal(self.local_source.as_slice(), &local),
            longest_prefix(&self.sources, source.ip()),
            equal(&self.source_ports, &source.port()),
        ])
    }
}

fn share<T: PartialEq>(one: &[T], other: &[T]) -> bool {
    one.is_empty() && other.is_empty() || one.iter().any(|item| other.contains(item))
}

fn best<T>(wanted: &[T], score: impl Fn(&T) -> Option<u32>) -> u32 {
    if wanted.is_empty() {
        return UNSET;
    }
    wanted.iter().filter_map(score).max().unwrap_or(MISS)
}

fn equal<T: PartialEq>(wanted: &[T], got: &T) -> u32 {
    best(wanted, |one| (one == got).then_some(EXACT))
}

fn longest_prefix(ranges: &[Cidr], address: IpAddr) -> u32 {
    best(ranges, |range| {
        range.contains(address).then_some(UNSET + range.length)
    })
}

fn server_name_score(pattern: &str, name: &str) -> Option<u32> {
    let Some(suffix) = pattern.strip_prefix('*') else {
        return pattern.eq_ignore_ascii_case(name).then_some(EXACT);
    };
    let start = name
        .len()
        .checked_sub(suffix.len())
        .filter(|start| *start > 0)?;
    let fits = name.get(start..)?.eq_ignore_ascii_case(suffix);
    fits.then_some(UNSET + suffix.len() as u32)
}
