//! A gateway's virtual hosts, and the order of the routes that are merged into each.

use std::cmp::Reverse;
use std::rc::Rc;

use foldhash::HashMap;
use manifest::Text;
use smol_str::{SmolStr, format_smolstr};
use source::{Order, Span};

use crate::plan::rules::Verdict;
use crate::plan::{Route, catches_all, domains};
use crate::{Fate, Outcome, Part, Place, ResourceId, host};

/// What one VirtualService brings to a host.
pub(crate) struct Share<'a> {
    pub owner: &'a ResourceId,
    /// The server's port, as written.
    pub port: u16,
    /// Whether the server has a `tls` block.
    pub has_tls: bool,
    pub routes: Vec<Route<'a>>,
    pub(super) verdicts: Vec<Verdict>,
    /// Tells it from the others in its table.
    pub(super) number: usize,
}

pub(crate) struct GatewayHost<'a> {
    pub name: SmolStr,
    pub domains: Vec<SmolStr>,
    /// The first VirtualService's host, or else the server's.
    pub origin: Span,
    /// The line that sends plain HTTP to HTTPS.
    pub redirect: Option<Span>,
    pub shares: Vec<Rc<Share<'a>>>,
    /// The routes, each as the index of a share and of a route in that.
    pub order: Vec<(usize, usize)>,
    /// It stands in a table that would be empty, and gives every request a 404.
    pub is_black_hole: bool,
    /// The VirtualServices' hosts that it serves.
    pub(super) claims: Vec<(&'a ResourceId, &'a Text)>,
}

/// Hosts that have the very same routes become one, named after the most specific.
pub(super) fn fold(mut hosts: Vec<GatewayHost>) -> Vec<GatewayHost> {
    hosts.order_by_key(|host| {
        let domain = host.domains.first().cloned().unwrap_or_default();
        (host::is_wildcard(&domain), Reverse(domain.len()), domain)
    });
    let (mut folded, mut latest) = (Vec::<GatewayHost>::new(), HashMap::<_, usize>::default());
    for mut host in hosts {
        let shares = Vec::from_iter(host.shares.iter().map(|share| share.number));
        match latest.get(&shares).and_then(|place| folded.get_mut(*place)) {
            Some(twin) if twin.redirect.is_some() == host.redirect.is_some() => {
                twin.domains.append(&mut host.domains);
                twin.claims.append(&mut host.claims);
            }
            _ => {
                latest.insert(shares, folded.len());
                folded.push(host);
            }
        }
    }
    folded.order_by(|one, other| one.name.cmp(&other.name));
    folded
}

impl GatewayHost<'_> {
    pub(super) fn new(domain: SmolStr, port: u16, origin: Span) -> Self {
        GatewayHost {
            name: format_smolstr!("{}:{port}", domains::of_host(&domain)),
            domains: vec![domain],
            origin,
            redirect: None,
            shares: Vec::new(),
            order: Vec::new(),
            is_black_hole: false,
            claims: Vec::new(),
        }
    }

    pub(super) fn black_hole(port: u16, origin: Span) -> Self {
        GatewayHost {
            domains: vec!["*".into()],
            is_black_hole: true,
            ..GatewayHost::new("blackhole".into(), port, origin)
        }
    }

    /// Catch-alls go last, so that one VirtualService's does not hide the routes of the next.
    pub(super) fn arrange(&mut self, table: &SmolStr, fates: &mut Vec<Fate>) {
        let mut positions = vec![Vec::new(); self.shares.len()];
        for last in [false, true] {
            for (at, share) in self.shares.iter().enumerate() {
                for (index, route) in share.routes.iter().enumerate() {
                    if route.condition.is_none_or(catches_all) == last {
                        // A share's catch-all is its last route, so these stay in its order.
                        positions[at].push(self.order.len());
                        self.order.push((at, index));
                    }
                }
            }
        }
        for (owner, host) in &self.claims {
            let fate = owner.fate_of(Part::Host(host.value.clone()), host.span, Outcome::Applied);
            fates.push(self.placed(fate, table, 0));
        }
        for (share, positions) in self.shares.iter().zip(positions) {
            let end = positions.last().map_or(0, |last| last + 1);
            for Verdict { fate, position } in &share.verdicts {
                let position = positions.get(*position).copied().unwrap_or(end);
                fates.push(self.placed(fate.clone(), table, position));
            }
        }
    }

    /// Places rules that make no route after all that do.
    pub(super) fn append(&self, table: &SmolStr, verdicts: &[Verdict], fates: &mut Vec<Fate>) {
        for verdict in verdicts {
            fates.push(self.placed(verdict.fate.clone(), table, self.order.len()));
        }
    }

    fn placed(&self, fate: Fate, table: &SmolStr, position: usize) -> Fate {
        let place = Some(Place {
            route_config: table.clone(),
            virtual_host: self.name.clone(),
            position,
        });
        Fate { place, ..fate }
    }
}
