//! Adds services' ports to listeners, one at a time.

use std::collections::BTreeMap;
use std::net::{IpAddr, SocketAddr};

use foldhash::HashMap;
use source::{Span, Spanned};

use super::conflict::{Meeting, meet};
use super::streams::Streams;
use super::{ANYWHERE, Action, Chain, Condition, Family, Listener, Opening, TableId, chain};
use crate::mesh::Dialect;
use crate::scope::{Egress, Scope};
use crate::{
    Fate, INBOUND_CAPTURE_PORT, OUTBOUND_CAPTURE_PORT, Outcome, Part, Port, Reason, Resolution,
    Service, Subnet,
};

/// The proxy itself listens on these, at every address: capture, health and metrics.
const RESERVED_PORTS: [u16; 4] = [OUTBOUND_CAPTURE_PORT, INBOUND_CAPTURE_PORT, 15021, 15090];

pub(super) struct Planner<'a> {
    scope: &'a Scope<'a>,
    streams: Streams<'a>,
    listeners: BTreeMap<SocketAddr, Listener>,
    /// For each listener and condition, the port whose chain has it.
    taken: HashMap<(SocketAddr, chain::Key), Span>,
    fates: Vec<Fate>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(scope: &'a Scope<'a>) -> Self {
        Planner {
            scope,
            streams: Streams::new(scope),
            listeners: BTreeMap::new(),
            taken: HashMap::default(),
            fates: Vec::new(),
        }
    }

    /// The entry for all other ports comes last, and cannot add to what the others made.
    pub(super) fn turn_to(&mut self, egress: &'a Egress<'a>) {
        self.streams.egress = Some(egress);
        if egress.port().is_none() {
            self.listeners
                .values_mut()
                .for_each(|listener| listener.sealed = true);
        }
    }

    pub(super) fn finish(mut self, fates: &mut Vec<Fate>) -> Vec<Listener> {
        fates.append(&mut self.fates);
        fates.extend(self.streams.into_fates());
        self.listeners.into_values().collect()
    }

    /// Bytes name no host, so a headless service is recognised by the addresses of its pods.
    pub(super) fn add_port(&mut self, service: &Service, port: &Port, opening: Opening) {
        let by_pod = service.resolution == Resolution::Passthrough
            && service.addresses.is_empty()
            && (service.is_kubernetes() || service.has_selector)
            && opening.address.is_none()
            && opening.family() != Family::Http;
        if !by_pod {
            return self.add(service, opening);
        }
        for member in service.members(port) {
            let address = member.address().map(|it| it.ip());
            if address.is_some_and(|ip| ip != self.scope.proxy.ip) {
                self.add(service, Opening { address, ..opening });
            }
        }
    }

    /// HTTP names its host, so all services share one listener; other traffic needs an address.
    pub(super) fn add(&mut self, service: &Service, opening: Opening) {
        if matches!(service.resolution, Resolution::Alias(_)) {
            return;
        }
        let shared = opening
            .address
            .or((opening.family() == Family::Http).then_some(ANYWHERE));
        if shared == Some(ANYWHERE) && RESERVED_PORTS.contains(&opening.number) {
            return self.leave_out(
                service,
                opening,
                Reason::ReservedPort { port: opening.span },
            );
        }
        if shared.is_some() || service.addresses.is_empty() {
            return self.add_at(service, opening, shared.unwrap_or(ANYWHERE), None);
        }
        for subnet in &service.addresses {
            match subnet.single() {
                Some(ip) => self.add_at(service, opening, ip, None),
                None => self.add_at(service, opening, ANYWHERE, Some(subnet)),
            }
        }
    }

    fn add_at(
        &mut self,
        service: &Service,
        opening: Opening,
        ip: IpAddr,
        range: Option<&Spanned<Subnet>>,
    ) {
        let address = SocketAddr::new(ip, opening.number);
        let (family, known) = (opening.family(), self.listeners.get(&address));
        let (keeps, origin) = match known {
            None => (None, opening.span),
            Some(known) => match meet(known, opening) {
                Meeting::Replaces => (None, opening.span),
                Meeting::Joins => (Some(known.speaks), known.origin),
                Meeting::Shares => return,
                Meeting::Loses => {
                    let by = known.origin;
                    return self.leave_out(service, opening, Reason::AddressTaken { by });
                }
            },
        };
        let mut chains = Vec::new();
        if family != Family::Http {
            chains = self.streams.chains(service, opening, ip, range);
        }
        // On a shared address HTTP is detected too, so that other traffic can pass.
        let detects =
            family == Family::Both || (ip == ANYWHERE && opening.dialect != Dialect::HttpProxy);
        if family != Family::Bytes {
            chains.push(http_chain(service, opening, ip, detects));
        }
        let chains = self.uncontested(chains, service, opening, address, keeps.is_some());
        let speaks = match keeps {
            Some(speaks) if speaks.0 == family => speaks,
            None if family == Family::Bytes || !detects => (family, opening.dialect),
            _ => (Family::Both, Dialect::Ordinary),
        };
        let earlier = self.listeners.remove(&address).filter(|_| keeps.is_some());
        let mut listener = earlier.unwrap_or(Listener {
            address,
            origin,
            chains: Vec::new(),
            bound: opening.bound,
            speaks,
            sealed: false,
        });
        listener.speaks = speaks;
        listener.chains.extend(chains);
        self.listeners.insert(address, listener);
    }

    /// Envoy refuses two chains with one condition. istiod checks only those that join a listener.
    fn uncontested(
        &mut self,
        chains: Vec<Chain>,
        service: &Service,
        opening: Opening,
        address: SocketAddr,
        joins: bool,
    ) -> Vec<Chain> {
        let mut kept = Vec::new();
        for chain in chains {
            let key = (address, chain.when.key());
            if let Some(&by) = self.taken.get(&key).filter(|_| joins) {
                self.streams
                    .verdicts
                    .record(chain.origin, Outcome::LeftOut(Reason::AddressTaken { by }));
                self.leave_out(service, opening, Reason::AddressTaken { by });
            } else {
                self.taken.insert(key, opening.span);
                self.streams.verdicts.record(chain.origin, Outcome::Applied);
                kept.push(chain);
            }
        }
        kept
    }

    fn leave_out(&mut self, service: &Service, opening: Opening, reason: Reason) {
        // The hosts of one ServiceEntry share its ports.
        if reason != (Reason::AddressTaken { by: opening.span }) {
            let (part, outcome) = (Part::Port(opening.number), Outcome::LeftOut(reason));
            self.fates
                .push(service.id.fate_of(part, opening.span, outcome));
        }
    }
}

fn http_chain(service: &Service, opening: Opening, ip: IpAddr, detects: bool) -> Chain {
    let is_own = opening.family() == Family::Both && ip != ANYWHERE;
    let table = TableId {
        port: opening.number,
        host: is_own.then(|| service.host.clone()),
    };
    Chain {
        when: Condition {
            plain_http: detects,
            ..Condition::default()
        },
        action: Action::Route(table, opening.dialect),
        origin: opening.span,
        rules: None,
    }
}
