//! The second stage: decides what a proxy gets, as plain data, and says what it leaves out.

mod affinity;
mod clusters;
mod domains;
mod gateway;
mod inbound;
mod listeners;
mod peer_fates;
mod route_cache;
mod rules;
mod tables;
mod virtual_hosts;

pub(crate) use self::affinity::Affinity;
pub(crate) use self::clusters::{Caller, Cluster, Discovery, Group, HttpVersion, Transport};
pub(crate) use self::gateway::{
    GatewayAction, GatewayChain, GatewayHost, GatewayListener, GatewayPlan, GatewayTable, Share,
    gateway,
};
pub(crate) use self::inbound::{Inbound, InboundChain, InboundPort, Opening, Wrapping, inbound};
pub(crate) use self::listeners::{Action, Chain, Condition, Forward, Listener, TableId, Upstreams};
pub(crate) use self::route_cache::{first_to_connect, share_cached_routes};
pub(crate) use self::rules::{Route, catches_all, rule_label};
pub(crate) use self::tables::Table;
pub(crate) use self::virtual_hosts::{Routes, VirtualHost};
use crate::scope::{Scope, Unknown};
use crate::{Fate, Plumbing};

pub(crate) struct Plan<'a> {
    pub listeners: Vec<Listener>,
    pub tables: Vec<Table<'a>>,
    pub clusters: Vec<Cluster<'a>>,
    pub unknown: &'a Unknown,
    pub affinity: Affinity<'a>,
    pub plumbing: Plumbing,
}

pub(crate) fn outbound<'a>(scope: &'a Scope, fates: &mut Vec<Fate>) -> Plan<'a> {
    let listeners = listeners::plan(scope, fates);
    let tables = tables::plan(scope, &listeners, fates);
    let hosts = tables.iter().flat_map(|table| &table.hosts);
    let copies = hosts.filter(|host| host.is_copy).map(VirtualHost::name);
    Plan {
        plumbing: Plumbing {
            copies: copies.collect(),
        },
        affinity: Affinity::new(scope),
        clusters: clusters::plan(scope, fates),
        unknown: &scope.unknown,
        listeners,
        tables,
    }
}
