//! A gateway's route configurations. Unlike a sidecar, it merges all VirtualServices of a host.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use smol_str::{SmolStr, StrExt};
use source::Span;

use super::bindings::Bindings;
use super::server_hosts;
use super::servers::Server;
use super::virtual_hosts::{self, GatewayHost, Share};
use crate::host::HostIndex;
use crate::plan::rules::{self, Audience};
use crate::scope::{Routing, Scope};
use crate::{Fate, Outcome, Reason};

pub(crate) struct GatewayTable<'a> {
    pub name: SmolStr,
    /// The port of its first server.
    pub origin: Span,
    pub hosts: Vec<GatewayHost<'a>>,
}

pub(super) fn plan<'a>(
    scope: &'a Scope,
    servers: &[Server<'a>],
    bindings: &mut Bindings<'a>,
    fates: &mut Vec<Fate>,
) -> Vec<GatewayTable<'a>> {
    let (mut drafts, mut places) = (Vec::new(), HashMap::default());
    for server in servers {
        let Some(name) = server.table() else { continue };
        let place = *places.entry(name.clone()).or_insert(drafts.len());
        if place == drafts.len() {
            drafts.push(Draft::new(name, server));
        }
        drafts[place].add(scope, server, bindings);
    }
    let tables = drafts.into_iter();
    (tables.map(|draft| draft.finish(scope, bindings, fates))).collect()
}

struct Draft<'a, 'b> {
    name: SmolStr,
    first: &'b Server<'a>,
    hosts: Vec<GatewayHost<'a>>,
    by_domain: HashMap<SmolStr, usize>,
    /// By Gateway and VirtualService. The first server to ask settles the port for all.
    shares: HashMap<[SmolStr; 3], Rc<Share<'a>>>,
    /// Those that are bound and admitted, but have no route here.
    idle: Vec<(&'a manifest::Text, Rc<Share<'a>>)>,
}

impl<'a, 'b> Draft<'a, 'b> {
    fn new(name: SmolStr, first: &'b Server<'a>) -> Self {
        Draft {
            name,
            first,
            hosts: Vec::new(),
            by_domain: HashMap::default(),
            shares: HashMap::default(),
            idle: Vec::new(),
        }
    }

    fn add(&mut self, scope: &Scope, server: &Server, bindings: &mut Bindings<'a>) {
        for routing in bindings.of(server) {
            let shared = server_hosts::shared(&server.hosts, routing);
            if shared.is_empty() || routing.http.is_empty() {
                continue;
            }
            let (share, mut seen) = (self.share(scope, server, routing), HashSet::default());
            for (domain, host) in shared {
                if let Some(reason) = share.lack() {
                    bindings.pass_over(host.span, reason);
                    self.idle.push((host, share.clone()));
                    continue;
                }
                bindings.put_to_use(host.span);
                if seen.insert(domain) {
                    let entry = self.host(domain, server, host.span);
                    entry.shares.push(share.clone());
                    entry.claims.push((&routing.id, host));
                }
            }
        }
        for host in server.hosts.iter().filter(|_| server.redirect().is_some()) {
            // istiod leaves the namespace in, so such a domain matches no request.
            self.host(&host.qualified(), server, host.name.span);
        }
    }

    fn share(&mut self, scope: &Scope, server: &Server, routing: &'a Routing) -> Rc<Share<'a>> {
        let key = [
            &server.gateway_name,
            &routing.id.namespace,
            routing.id.istio_name(),
        ]
        .map(SmolStr::clone);
        if let Some(share) = self.shares.get(&key) {
            return share.clone();
        }
        let audience = Audience {
            proxy: scope.proxy,
            gateway: &server.gateway_name,
            port: server.opening.number,
        };
        let selection = rules::select(routing, audience);
        let share = Rc::new(Share {
            owner: &routing.id,
            port: audience.port,
            has_tls: server.spec.tls.is_some(),
            routes: selection.routes,
            verdicts: selection.verdicts,
            number: self.shares.len(),
        });
        if !share.routes.is_empty() {
            self.shares.insert(key, share.clone());
        }
        share
    }

    fn host(&mut self, domain: &str, server: &Server, origin: Span) -> &mut GatewayHost<'a> {
        let domain = domain.to_ascii_lowercase_smolstr();
        let place = *(self.by_domain.entry(domain.clone())).or_insert(self.hosts.len());
        if place == self.hosts.len() {
            let port = server.opening.number;
            self.hosts.push(GatewayHost::new(domain, port, origin));
        }
        let host = &mut self.hosts[place];
        host.redirect = host.redirect.or(server.redirect());
        host
    }

    fn finish(
        mut self,
        scope: &Scope,
        bindings: &Bindings,
        fates: &mut Vec<Fate>,
    ) -> GatewayTable<'a> {
        let mut hosts = virtual_hosts::fold(std::mem::take(&mut self.hosts));
        if hosts.is_empty() {
            let (port, origin) = (self.first.opening.number, self.first.spec.span);
            hosts.push(GatewayHost::black_hole(port, origin));
        }
        for host in &mut hosts {
            host.arrange(&self.name, fates);
        }
        self.show_missed(&hosts, scope, bindings, fates);
        GatewayTable {
            origin: self.first.spec.port.span,
            name: self.name,
            hosts,
        }
    }

    /// Puts the rules that are left out where requests for their hosts end up.
    fn show_missed(
        &self,
        hosts: &[GatewayHost],
        scope: &Scope,
        bindings: &Bindings,
        fates: &mut Vec<Fate>,
    ) {
        let mut index = HostIndex::default();
        for (place, host) in hosts.iter().enumerate() {
            (host.domains.iter()).for_each(|domain| index.insert(domain, (place, 0)));
        }
        let find = |name: &str| Some(index.covering(name).first()?.0);
        let mut shown = HashSet::default();
        for (name, share) in &self.idle {
            if let Some(at) = find(name).filter(|at| shown.insert((*at, share.owner.span))) {
                hosts[at].append(&self.name, &share.verdicts, fates);
            }
        }
        for (routing, reason) in &bindings.unbound {
            for name in &routing.hosts {
                // Under a wildcard, all the mesh's own rules would seem to be missed.
                let is_inner = name.ends_with(scope.settings.cluster_domain.as_str());
                if is_inner && !self.by_domain.contains_key(&name.value) {
                    continue;
                }
                if let Some(at) = find(name).filter(|at| shown.insert((*at, routing.id.span))) {
                    let verdicts = rules::reject_all(routing, reason, 0);
                    hosts[at].append(&self.name, &verdicts, fates);
                }
            }
        }
    }
}

impl Share<'_> {
    /// Why it has no route.
    fn lack(&self) -> Option<Reason> {
        let mut verdicts = self.verdicts.iter().filter(|_| self.routes.is_empty());
        verdicts.find_map(|verdict| match &verdict.fate.outcome {
            Outcome::LeftOut(reason) => Some(reason.clone()),
            _ => None,
        })
    }
}
