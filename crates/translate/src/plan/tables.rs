//! The route configurations that the listeners ask for.

use std::collections::BTreeMap;
use std::ptr;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use smol_str::SmolStr;
use source::Span;

use super::virtual_hosts::{self, VirtualHost};
use super::{Listener, TableId};
use crate::scope::{Scope, Unknown};
use crate::{Fate, Outcome, Part, Port, Reason, Resolution, Service};

pub(crate) struct Table<'a> {
    pub id: TableId,
    pub origin: Span,
    pub hosts: Vec<VirtualHost<'a>>,
    /// What other hosts get. `None` if the address has chosen the one host.
    pub unknown: Option<Unknown>,
    /// The ExternalName Services that have this port, and the hosts that they stand for.
    pub aliases: Rc<HashMap<&'a str, &'a SmolStr>>,
}

pub(super) fn plan<'a>(
    scope: &'a Scope,
    listeners: &[Listener],
    fates: &mut Vec<Fate>,
) -> Vec<Table<'a>> {
    let mut services = services_by_port(scope);
    let wanted: BTreeMap<_, _> = (listeners.iter())
        .filter_map(|listener| Some((listener.table()?, listener.origin)))
        .collect();
    let mut by_port = BTreeMap::new();
    let mut tables = Vec::new();
    for (id, origin) in wanted {
        let (on_port, aliases) = by_port.entry(id.port).or_insert_with(|| {
            let sharing = services.remove(&id.port).unwrap_or_default();
            let on_port = |egress| virtual_hosts::on_port(scope, egress, id.port, &sharing);
            let hosts = scope.egress_on(id.port).map(on_port).unwrap_or_default();
            (hosts, Rc::new(aliases(&sharing)))
        });
        tables.push(Table {
            id: id.clone(),
            origin,
            hosts: pick(id, on_port),
            unknown: id.host.is_none().then(|| scope.unknown.clone()),
            aliases: aliases.clone(),
        });
    }
    fates.extend(unplaced_hosts(scope, &tables));
    for table in &mut tables {
        table.hand_over_fates(fates);
    }
    tables
}

fn services_by_port<'a>(scope: &Scope<'a>) -> BTreeMap<u16, Vec<(&'a Service, &'a Port)>> {
    let mut by_port = BTreeMap::<_, Vec<(&Service, &Port)>>::new();
    for egress in &scope.egress {
        let decides = |port: &&Port| {
            scope
                .egress_on(port.number)
                .is_some_and(|one| ptr::eq(one, egress))
        };
        for &service in &egress.services {
            for port in service.captured_ports().filter(decides) {
                let sharing = by_port.entry(port.number).or_default();
                // Of several ServiceEntries for one host and port, the last names the domains.
                sharing.pop_if(|(last, _)| last.host == service.host);
                sharing.push((service, port));
            }
        }
    }
    by_port
}

fn aliases<'a>(services: &[(&'a Service, &Port)]) -> HashMap<&'a str, &'a SmolStr> {
    let mut aliases = HashMap::default();
    for (service, _) in services {
        if let Resolution::Alias(target) = &service.resolution {
            aliases.insert(service.host.as_str(), target);
        }
    }
    aliases
}

fn pick<'a>(id: &TableId, on_port: &BTreeMap<SmolStr, VirtualHost<'a>>) -> Vec<VirtualHost<'a>> {
    let Some(host) = &id.host else {
        return on_port.values().cloned().collect();
    };
    // The address has already chosen the Service, so `Host` no longer matters.
    let mut only = on_port.get(host).cloned();
    if let Some(host) = &mut only {
        host.domains = vec!["*".into()];
    }
    only.into_iter().collect()
}

impl Table<'_> {
    fn hand_over_fates(&mut self, fates: &mut Vec<Fate>) {
        let name = self.id.name();
        for mut fate in (self.hosts.iter_mut()).flat_map(|host| std::mem::take(&mut host.fates)) {
            if let Some(place) = &mut fate.place {
                place.route_config = name.clone();
            }
            fates.push(fate);
        }
    }
}

/// The hosts with `http` rules for which no table has a virtual host, copies aside.
fn unplaced_hosts(scope: &Scope, tables: &[Table]) -> Vec<Fate> {
    let placed: HashSet<_> = (tables.iter().flat_map(|table| &table.hosts))
        .filter(|host| !host.is_copy)
        .flat_map(|host| host.fates.iter().map(|fate| fate.span))
        .collect();
    let mut fates = Vec::new();
    for routing in &scope.routings {
        if routing.barred.is_some() || routing.spec.http.is_empty() {
            continue;
        }
        for host in routing
            .hosts
            .iter()
            .filter(|host| !placed.contains(&host.span))
        {
            let reason = if scope.has_service(host) {
                Reason::NoHttpPort { host: host.span }
            } else {
                Reason::NoService { host: host.span }
            };
            let part = Part::Host(host.value.clone());
            fates.push((routing.id).fate_of(part, host.span, Outcome::LeftOut(reason)));
        }
    }
    fates
}
